//! Keeps a backup of each version's Deployment, and in a deletion restores those that were taken.

use std::collections::BTreeSet;

use domain::event::Event;
use domain::problem::Problem;
use domain::reason::Reason;
use domain::resource::Key;
use domain::workers::backup::{self, Backup, BackupPlan};
use domain::workers::controlled_by;
use domain::workers::deployment::Workload;
use domain::workers::group::WorkloadId;
use domain::workers::plan::{Observed, Phase};
use domain::workers::remedy::{self, Loss};
use ports::kubernetes::KubernetesError;

use super::worker::{StoredWorker, Worker, read_afresh, read_as_seen};
use crate::reconcile::Context;
use crate::reconcile::runtime::StatusWriter;

/// Kubernetes adds this finalizer to a resource that is deleted with `--cascade=foreground`.
const FOREGROUND: &str = "foregroundDeletion";

#[derive(Default)]
pub(super) struct Backups {
    /// The backups' names, once they need no more work. They save a settled worker any request.
    settled: Option<BTreeSet<String>>,
    /// The builds that had a Deployment, or were given one.
    running: BTreeSet<String>,
    rejection: Option<String>,
}

impl Backups {
    /// A rejection gets a Warning and stops nothing, as the backups serve only a later deletion.
    pub(super) async fn keep<K: StoredWorker>(
        &mut self,
        worker: &Worker<'_, K>,
        writer: &mut StatusWriter<K>,
    ) -> Result<(), KubernetesError> {
        if worker.resource.meta.deleting {
            // The garbage collector would take each Deployment again as it came back. Our own
            // finalizer still keeps the resource until they have gone.
            writer.remove_finalizer(FOREGROUND).await?;
            // The cache may still show a Deployment that the collector has taken. These reads
            // correct it, or that build's backup would be discarded with nothing restored.
            read_afresh(worker, &worker.owned()).await?;
        }
        let owned = worker.owned();
        self.running = owned
            .iter()
            .map(|version| version.build_id.clone())
            .collect();
        let names = owned.iter().map(backup::name_for).collect();
        if self.settled.as_ref() == Some(&names) {
            return Ok(());
        }
        self.settled = None;
        match self.update(worker, writer, &owned).await {
            Ok(is_settled) => {
                self.settled = is_settled.then_some(names);
                self.rejection = None;
            }
            Err(error) => {
                let why = error.rejection().ok_or(error.clone())?;
                if self.rejection.replace(why.into()).is_none() {
                    let message = format!(
                        "Cannot back up or restore this worker's Deployments, so a foreground \
                         deletion leaves pinned workflows with no worker: {why}"
                    );
                    writer
                        .announce(Event::warning(Reason::BackupFailed, message))
                        .await;
                }
            }
        }
        Ok(())
    }

    /// Returns `false` if it restored a Deployment, which needs a backup of its own next.
    async fn update<K: StoredWorker>(
        &mut self,
        worker: &Worker<'_, K>,
        writer: &StatusWriter<K>,
        owned: &[Workload],
    ) -> Result<bool, KubernetesError> {
        let (context, key) = (worker.context, worker.key());
        let backups = own_backups(worker).await?;
        let plan = BackupPlan::of(&worker.resource.meta, owned, &backups);
        for backup in &plan.restore {
            if let Some(event) = restore(worker, backup).await? {
                writer.announce(event).await;
            }
            self.running.insert(backup.workload.build_id.clone());
        }
        for version in plan.create {
            let stored = read_as_seen(context, key, version).await?;
            let backup = backup::of(&stored).ok_or(KubernetesError::Conflict)?;
            context.deployments.create_backup(&backup).await?;
        }
        if !plan.delete.is_empty() {
            // A Deployment may have gone because this resource has just been deleted.
            writer.check_current().await?;
        }
        delete(context, key, plan.delete).await?;
        Ok(plan.restore.is_empty())
    }

    /// Returns the problem of a deletion that waits for builds which cannot get a Deployment back.
    pub(super) async fn stranded<K: StoredWorker>(
        &self,
        worker: &Worker<'_, K>,
        seen: &Observed<'_>,
        phase: &Phase,
    ) -> Result<Option<Problem>, KubernetesError> {
        let Phase::Draining(builds) = phase else {
            return Ok(None);
        };
        let mut lost = builds.clone();
        lost.retain(|build_id| seen.build(build_id).is_none() && !self.running.contains(build_id));
        if lost.is_empty() {
            return Ok(None);
        }
        let cluster = &worker.context.cluster;
        let loss = if cluster
            .is_namespace_deleting(&worker.key().namespace)
            .await?
        {
            Loss::NamespaceDeleted
        } else {
            self.rejection
                .as_deref()
                .map_or(Loss::NoBackup, Loss::Refused)
        };
        Ok(Some(remedy::stranded(&worker.resource, &lost, loss)))
    }
}

/// Makes the Deployment again, unless it is there. This needs nothing of Temporal: the teardown
/// then removes whatever has no work.
async fn restore<K: StoredWorker>(
    worker: &Worker<'_, K>,
    backup: &Backup,
) -> Result<Option<Event>, KubernetesError> {
    let deployments = &worker.context.deployments;
    let mut free = None;
    for name in backup.deployment_names() {
        match deployments.get(&worker.key().sibling(&name)).await? {
            None => free = free.or(Some(name)),
            Some(taken) if backup.is_served_by(&taken) => return Ok(None),
            Some(_) => {}
        }
    }
    let name = free.ok_or(KubernetesError::Conflict)?;
    let owner = controlled_by(&worker.resource.reference());
    if !deployments.create(&backup.restore(&name, &owner)).await? {
        return Err(KubernetesError::Conflict);
    }
    let id = backup.workload.id();
    let message = format!("Restored build {id} as Deployment {name}, until it has drained.");
    Ok(Some(Event::normal(Reason::VersionRestored, message)))
}

pub(super) async fn discard_all<K: StoredWorker>(
    worker: &Worker<'_, K>,
) -> Result<(), KubernetesError> {
    let discarded = async {
        delete(
            worker.context,
            worker.key(),
            Vec::from_iter(&own_backups(worker).await?),
        )
        .await
    };
    unless_refused(discarded.await)
}

pub(super) async fn discard(
    context: &Context,
    worker: &Key,
    id: &WorkloadId,
) -> Result<(), KubernetesError> {
    let discarded = async {
        let mut backups = Backup::all_of(worker, context.deployments.backups(worker).await?);
        backups.retain(|backup| backup.workload.id() == *id);
        delete(context, worker, Vec::from_iter(&backups)).await
    };
    unless_refused(discarded.await)
}

/// An operator that has no right to backups must still be able to delete a worker.
fn unless_refused(result: Result<(), KubernetesError>) -> Result<(), KubernetesError> {
    match result {
        Err(KubernetesError::Refused(_)) => Ok(()),
        other => other,
    }
}

/// Returns the backups under this worker's name, except those of its twin's Deployments.
async fn own_backups<K: StoredWorker>(
    worker: &Worker<'_, K>,
) -> Result<Vec<Backup>, KubernetesError> {
    let key = worker.key();
    let mut backups = Backup::all_of(key, worker.context.deployments.backups(key).await?);
    if let Some(twin) = worker.twin() {
        backups.retain(|backup| !backup.workload.is_owned_by(&twin.meta));
    }
    Ok(backups)
}

async fn delete(
    context: &Context,
    worker: &Key,
    backups: Vec<&Backup>,
) -> Result<(), KubernetesError> {
    for backup in backups {
        let key = worker.sibling(&backup.name);
        context.deployments.delete_backup(&key, &backup.uid).await?;
    }
    Ok(())
}
