//! How each managed kind reads and writes its object.

mod namespace;
mod nexus_endpoint;
mod removal;
mod schedule;
mod search_attribute;

pub use self::search_attribute::attributes_digest;
