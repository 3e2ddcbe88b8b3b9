//! The rules of the `takeover` commands, for moving from Temporal's worker controller and back.

pub mod forecast;
pub mod releases;
pub mod undo;
