//! The one lifecycle of every kind that stands for a Temporal object:
//! resolve dependencies, observe, decide, record intent, act, read back, report.

mod apply;
mod cleanup;
mod controller;
mod dependencies;
mod driver;
mod grants;
mod handle;
mod handover;
mod namesakes;
mod orphan;
mod refusals;
mod state;
mod triggers;
mod waits;

pub(crate) use self::controller::ObjectController;
pub(crate) use self::dependencies::temporal_name;
pub use self::driver::{Driver, read};
pub(crate) use self::driver::{ListScope, SurveyScope};
pub(crate) use self::grants::{guests, has_standing, is_granted};
