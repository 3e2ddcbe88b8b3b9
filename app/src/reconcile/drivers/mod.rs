//! How each managed kind reads and writes its object.

mod counts;
mod namespace;
mod nexus_endpoint;
mod schedule;
pub(crate) mod schedule_uses;
mod search_attribute;
mod task_queue;
