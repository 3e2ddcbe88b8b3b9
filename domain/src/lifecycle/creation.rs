//! What becomes of an object that Temporal lacks.

use jiff::Timestamp;

use crate::event::Event;
use crate::resource::Meta;

/// What is known of a missing object.
#[derive(Debug)]
pub struct Missing<'a, Details> {
    pub meta: &'a Meta,
    /// The resource had created or adopted it, so making it is a restore.
    pub was_held: bool,
    pub now: Timestamp,
    /// The kind's status fields. What is left here is saved before any create.
    pub details: &'a mut Details,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Creation<Desired> {
    AsDeclared,
    /// It is made with more than the spec says.
    Amended {
        desired: Desired,
        warning: Option<Event>,
    },
    /// Its work is over, so it is not made. `Managed::remark` says so.
    Never,
}
