//! The `takeover` commands. They read the cluster once, through whichever CRDs it has, and need no
//! running operator.

mod check;
mod fleet;
mod routing;
mod undo;

pub(crate) use self::check::Check;
pub(crate) use self::fleet::Fleet;
pub(crate) use self::undo::{Undo, check_unwatched};
