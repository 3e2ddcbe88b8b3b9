//! The resources and every rule about them, as pure functions: no I/O, no async and no clock.

pub mod census;
pub mod certificate;
pub mod condition;
pub mod connection;
pub mod digest;
pub mod duration;
pub mod event;
pub mod export;
pub mod json;
mod kinds;
pub mod lifecycle;
pub mod names;
pub mod namespace;
pub mod nexus_endpoint;
pub mod plan;
pub mod problem;
pub mod reason;
pub mod resource;
pub mod schedule;
pub mod schema;
pub mod search_attribute;
pub mod takeover;
pub mod task_queue;
pub mod time;
pub mod workers;

/// The API group of Connection and of the kinds that stand for one Temporal object.
pub const GROUP: &str = "temporal.simonemms.com";
pub const VERSION: &str = "v1beta1";

/// The API group of workers, their templates and pools, and the worker controller's connections.
pub const WORKER_GROUP: &str = "temporal.io";
pub(crate) const WORKER_VERSION: &str = "v1alpha1";
