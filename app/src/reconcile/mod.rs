//! The use cases. They see only ports, and keep time only by Tokio's clock and the `Clock` port,
//! so that a simulation runs exactly what production does.

mod batch;
mod children;
pub mod connections;
mod contests;
mod context;
pub(crate) mod drivers;
pub mod faults;
mod hindrances;
pub mod lifecycle;
pub mod operator;
pub mod pools;
pub mod queue;
pub mod resync;
pub mod runtime;
mod secrets;
pub mod sessions;
pub mod shared;
pub mod stores;
pub mod templates;
pub mod workers;

pub use self::context::{Context, Options, Ports};
