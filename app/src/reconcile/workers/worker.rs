//! One worker resource, and what the caches hold around it.

use std::sync::Arc;
use std::time::Duration;

use domain::problem::Problem;
use domain::resource::{Key, Resource};
use domain::workers::deployment::Workload;
use domain::workers::proof::Labelled;
use domain::workers::stored::StoredDeployment;
use domain::workers::{WorkerKind, conflict, naming};
use ports::kubernetes::KubernetesError;
use ports::temporal::Scope;

use crate::reconcile::Context;
use crate::reconcile::connections::FoundConnection;
use crate::reconcile::resync::ResyncSchedule;
use crate::reconcile::stores::Stored;

pub(crate) trait StoredWorker: WorkerKind<Twin: Stored> + Stored {}

impl<K: WorkerKind<Twin: Stored> + Stored> StoredWorker for K {}

pub(super) struct Worker<'a, K: StoredWorker> {
    pub context: &'a Context,
    /// The resource as it was when the pass began.
    pub resource: Arc<Resource<K>>,
    /// The name of its Worker Deployment in Temporal.
    pub temporal_name: String,
    polls: ResyncSchedule,
}

impl<'a, K: StoredWorker> Worker<'a, K> {
    pub(super) fn new(
        context: &'a Context,
        resource: &Arc<Resource<K>>,
        polls: ResyncSchedule,
    ) -> Self {
        let key = &resource.meta.key;
        Self {
            context,
            resource: resource.clone(),
            temporal_name: naming::temporal_name(&key.namespace, &key.name),
            polls,
        }
    }

    pub(super) fn key(&self) -> &Key {
        &self.resource.meta.key
    }

    /// Each resource polls Temporal at a moment of its own in the period.
    pub(super) fn until_poll(&self) -> Duration {
        self.polls.until_next_round(self.key())
    }

    /// Returns the resource of the other kind that has the same name.
    pub(super) fn twin(&self) -> Option<Arc<Resource<K::Twin>>> {
        self.context.stores.of::<K::Twin>().get(self.key())
    }

    pub(super) fn labelled(&self) -> Labelled {
        let twin = self.twin();
        let mut owners = vec![self.resource.meta.uid.as_str()];
        owners.extend(twin.as_ref().map(|twin| twin.meta.uid.as_str()));
        let all = self.context.deployments.versions(self.key());
        Labelled::sort(&all, &owners, &self.resource.status)
    }

    pub(super) fn owned(&self) -> Vec<Workload> {
        let mut versions = self.labelled().versions;
        versions.retain(|version| version.is_owned_by(&self.resource.meta));
        versions
    }

    pub(super) fn check_no_conflict(&self) -> Result<(), Problem> {
        conflict::check(
            &self.resource,
            self.twin().as_deref(),
            &self.labelled().versions,
        )
    }

    pub(super) fn connection(&self) -> Result<FoundConnection, Problem> {
        let options = &self.resource.usable_spec()?.worker_options;
        let reference = options.connection_ref.key(self.key());
        self.context.connections.find::<K>(&reference)
    }

    /// Returns the scope for reads. A write also needs our identity.
    pub(super) fn scope(&self) -> Result<Scope<'_>, Problem> {
        Ok(Scope {
            namespace: &self
                .resource
                .usable_spec()?
                .worker_options
                .temporal_namespace,
            name: &self.temporal_name,
            identity: "",
        })
    }
}

/// Reads the Deployment from the API server, and fails as `Conflict` if it is no longer what the
/// decision saw.
pub(super) async fn read_as_seen(
    context: &Context,
    worker: &Key,
    seen: &Workload,
) -> Result<StoredDeployment, KubernetesError> {
    let is_as_seen = |stored: &StoredDeployment| {
        Workload::of(&stored.known).is_some_and(|fresh| {
            (&fresh.uid, fresh.generation, &fresh.owner)
                == (&seen.uid, seen.generation, &seen.owner)
        })
    };
    let stored = context.deployments.get(&worker.sibling(&seen.name)).await?;
    stored.filter(is_as_seen).ok_or(KubernetesError::Conflict)
}

/// The cache may not show yet that we took a Deployment over, or that the collector orphaned it.
pub(super) async fn read_afresh<K: StoredWorker>(
    worker: &Worker<'_, K>,
    versions: &[Workload],
) -> Result<Vec<StoredDeployment>, KubernetesError> {
    let mut found = Vec::new();
    for version in versions {
        let key = worker.key().sibling(&version.name);
        found.extend(worker.context.deployments.get(&key).await?);
    }
    Ok(found)
}
