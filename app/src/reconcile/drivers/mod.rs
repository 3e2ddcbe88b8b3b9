//! How each managed kind reads and writes its object.

mod counts;
mod namespace;
mod nexus_endpoint;
mod schedule;
mod search_attribute;
mod task_queue;
