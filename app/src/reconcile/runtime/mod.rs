//! The runtime that every kind's controller runs under.
//!
//! A controller may rely on these:
//! - Two passes over one resource never run at the same time.
//! - `apply` sees only a resource that is neither paused nor being deleted.
//! - A deleted resource stays until `cleanup` or `orphan` is done, if it has the finalizer.
//! - The status and the Events of a pass are written however it ends, unless Kubernetes itself
//!   failed. A status that has not changed costs no write.
//!
//! In return, a controller must be safe to abandon at any `await`. A pass that runs out of time is
//! dropped, just as if the process had crashed.

mod controller;
mod driver;
mod handle;
mod report;
pub(crate) mod stopwatch;
mod writer;

pub(crate) use self::controller::{Controller, FinalizerPolicy};
pub(crate) use self::driver::ControllerDriver;
pub(crate) use self::handle::KindHandle;
pub(crate) use self::report::Halt;
pub use self::report::{Cleanup, Report};
pub(crate) use self::writer::StatusWriter;
