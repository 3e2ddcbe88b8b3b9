//! WorkerPool: workers that have a disk each, and run as a StatefulSet.

pub mod disks;
pub mod live;
pub mod objects;
pub mod service;
pub mod spec;
pub mod status;
pub(super) mod subset;
#[cfg(test)]
mod tests;

use self::spec::WorkerPoolSpec;
use self::status::WorkerPoolStatus;
use super::pod::imported_secrets;
use crate::resource::{ConnectionKind, Kind, Lookup, Resource};

/// Holds a deleted pool until its disks are sure to follow its last retention policy.
pub const FINALIZER: &str = "temporal.io/retention-policy";

#[derive(Clone, Debug)]
pub struct WorkerPool;

impl Kind for WorkerPool {
    const GROUP: &'static str = crate::WORKER_GROUP;
    const VERSION: &'static str = crate::WORKER_VERSION;
    const KIND: &'static str = "WorkerPool";
    const PLURAL: &'static str = "workerpools";
    const CONNECTION_ORDER: &'static [ConnectionKind] = ConnectionKind::NEWER_FIRST;
    type Spec = WorkerPoolSpec;
    type Status = WorkerPoolStatus;

    fn lookups(resource: &Resource<Self>) -> Vec<Lookup> {
        let (Ok(spec), key) = (&resource.spec, &resource.meta.key) else {
            return Vec::new();
        };
        let connection = spec.worker_options.connection_ref.key(key);
        let imported = imported_secrets(&spec.template);
        let secrets = imported.map(|(name, _)| Lookup::secret(key.sibling(name)));
        secrets.chain([Lookup::connection(connection)]).collect()
    }
}
