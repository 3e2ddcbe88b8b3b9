//! What becomes of an object that Temporal lacks.

use jiff::Timestamp;

use crate::event::Event;
use crate::resource::Meta;

#[derive(Debug)]
pub struct Missing<'a, Details> {
    pub meta: &'a Meta,
    /// Whether the resource had created or adopted the object, so that making it is a restore.
    pub was_held: bool,
    pub now: Timestamp,
    /// The kind's status fields. Changes to them are saved before any create.
    pub details: &'a mut Details,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Creation<Desired> {
    AsDeclared,
    /// The object is created with more than the spec says.
    Amended {
        desired: Desired,
        warning: Option<Event>,
    },
    /// The object's work is over, so it is not created. `Managed::remark` tells the user.
    Never,
}
