//! Workers: the kinds of `temporal.io`, and the rules by which builds are rolled out and retired.

pub mod adoption;
pub mod alteration;
pub mod analysis;
pub mod assignment;
pub mod autoscaler;
pub mod backup;
pub mod binding;
pub mod child;
pub mod child_failure;
pub mod configuration;
pub mod conflict;
pub mod console;
pub mod contest;
pub mod deployment;
pub mod desired;
pub mod destination;
pub mod drainage;
mod failed_release;
#[cfg(test)]
mod fixtures;
pub mod gate_encoding;
pub mod gate_id;
pub mod gate_record;
pub mod group;
mod hand_edit;
pub mod heartbeat;
pub mod inheritance;
pub mod live;
pub mod merge_keys;
pub mod naming;
pub mod plan;
pub mod pod;
pub mod pod_failure;
pub mod pod_progress;
mod pod_schema;
pub mod pool;
pub mod proof;
pub mod remedy;
pub mod rollout_record;
pub mod scaling;
pub mod spec;
pub mod status;
pub mod stored;
pub mod takeover;
pub mod template;
pub mod trial;
pub mod verb;

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};

use self::spec::WorkerDeploymentSpec;
use self::status::WorkerDeploymentStatus;
use crate::resource::{ConnectionKind, Kind, Lookup, ObjectRef, Resource};

/// A worker has this finalizer until it is torn down, and a connection has it while a worker uses it.
pub const FINALIZER: &str = "temporal.io/delete-protection";
/// The worker controller puts this on its older kinds. We remove it along with our own.
pub const MIGRATION_FINALIZER: &str = "temporal.io/migration-guard";
/// With this annotation set to `"true"`, a deletion waits neither for pinned workflows nor for a
/// Service that is down.
pub const SKIP_DRAIN: &str = "temporal.io/skip-drain";
/// With this annotation set to `"true"`, a deleted worker goes at once and leaves its versions
/// running, and a deleted template leaves its copies. It wins over [`SKIP_DRAIN`].
pub const LEAVE_RUNNING: &str = "temporal.io/leave-running";

/// Both kinds of versioned worker implement this, so that one controller serves them.
pub trait WorkerKind: Kind<Spec = WorkerDeploymentSpec, Status = WorkerDeploymentStatus> {
    /// A resource of this kind and the same name maps to the same Worker Deployment.
    type Twin: WorkerKind;
}

#[derive(Clone, Debug)]
pub struct WorkerDeployment;

#[derive(Clone, Debug)]
pub struct TemporalWorkerDeployment;

macro_rules! worker_kind {
    ($kind:ident, $plural:literal, twin: $twin:ty, connections: $order:ident) => {
        impl Kind for $kind {
            const GROUP: &'static str = crate::WORKER_GROUP;
            const VERSION: &'static str = crate::WORKER_VERSION;
            const KIND: &'static str = stringify!($kind);
            const PLURAL: &'static str = $plural;
            const CONNECTION_ORDER: &'static [ConnectionKind] = ConnectionKind::$order;
            type Spec = WorkerDeploymentSpec;
            type Status = WorkerDeploymentStatus;

            fn lookups(resource: &Resource<Self>) -> Vec<Lookup> {
                let specs = resource.spec.iter();
                let present =
                    specs.map(|spec| spec.worker_options.connection_ref.key(&resource.meta.key));
                let secrets = resource
                    .spec
                    .iter()
                    .flat_map(WorkerDeploymentSpec::secret_names);
                let config_maps = (resource.spec.iter())
                    .flat_map(|spec| &spec.versioned_config_maps)
                    .map(|name| configuration::lookup(resource.meta.key.sibling(name)));
                let versions = resource.status.versions();
                let kept = versions.flat_map(|version| &version.connection);
                let kept = kept.map(|name| resource.meta.key.sibling(name));
                BTreeSet::from_iter(present.chain(kept))
                    .into_iter()
                    .map(Lookup::connection)
                    .chain(secrets.map(|name| Lookup::secret(resource.meta.key.sibling(name))))
                    .chain(config_maps)
                    .collect()
            }
        }

        impl WorkerKind for $kind {
            type Twin = $twin;
        }
    };
}

worker_kind!(WorkerDeployment, "workerdeployments", twin: TemporalWorkerDeployment, connections: NEWER_FIRST);
worker_kind!(
    TemporalWorkerDeployment,
    "temporalworkerdeployments",
    twin: WorkerDeployment,
    connections: OLDER_FIRST
);

fn controller_of(child: &ObjectMeta) -> Option<String> {
    let mut owners = child.owner_references.iter().flatten();
    let controller = owners.find(|owner| owner.controller == Some(true))?;
    Some(controller.uid.clone())
}

pub fn controlled_by(owner: &ObjectRef) -> OwnerReference {
    OwnerReference {
        api_version: owner.api_version.clone(),
        kind: owner.kind.into(),
        name: owner.key.name.to_string(),
        uid: owner.uid.clone(),
        controller: Some(true),
        block_owner_deletion: None,
    }
}
