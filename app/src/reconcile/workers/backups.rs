//! Keeps a backup of each version's Deployment, and in a deletion restores those that were taken.

use std::collections::BTreeSet;

use domain::event::Event;
use domain::problem::Problem;
use domain::resource::Key;
use domain::workers::backup::{self, Backup};
use domain::workers::deployment::Workload;
use domain::workers::plan::{Observed, Phase, Plan};
use domain::workers::reason::{BACKUP_FAILED, VERSION_RESTORED};
use domain::workers::remedy::{self, Loss};
use domain::workers::{WorkerKind, controlled_by};
use ports::kubernetes::KubernetesError;
use ports::workers::Workloads;

use super::pass::Pass;

/// Kubernetes' own finalizer for `--cascade=foreground`.
const FOREGROUND: &str = "foregroundDeletion";

/// What the last look at a worker's backups found.
#[derive(Default)]
pub(super) struct Backups {
    /// Their names, if they were all in order. A settled worker then costs no request.
    in_order: Option<BTreeSet<String>>,
    /// The builds that had a Deployment, or were given one.
    running: BTreeSet<String>,
    refusal: Option<String>,
}

impl<K: WorkerKind> Pass<'_, K> {
    /// A refusal is warned of and stops nothing, as the backups serve only a later deletion.
    pub(super) async fn keep_backups(&mut self) -> Result<(), KubernetesError> {
        if self.resource.meta.deleting {
            // The collector would take each Deployment again as it came back. Our own finalizer
            // still keeps the resource until they have gone.
            self.record.release(FOREGROUND).await?;
        }
        let owned = self.owned();
        let known = &mut self.memory.backups;
        known.running = owned
            .iter()
            .map(|version| version.build_id.clone())
            .collect();
        if known.in_order == Some(owned.iter().map(backup::name_for).collect()) {
            return Ok(());
        }
        known.in_order = None;
        match self.put_backups_in_order(&owned).await {
            Ok(names) => {
                self.memory.backups.in_order = Some(names);
                self.memory.backups.refusal = None;
            }
            Err(KubernetesError::Refused(why)) => {
                if self.memory.backups.refusal.replace(why.clone()).is_none() {
                    let message = format!(
                        "Cannot back up or restore this worker's Deployments, so a foreground \
                         deletion leaves pinned workflows with no worker: {why}"
                    );
                    self.record
                        .announce(Event::warning(BACKUP_FAILED, message))
                        .await;
                }
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Gives the names of the backups that remain.
    async fn put_backups_in_order(
        &mut self,
        owned: &[Workload],
    ) -> Result<BTreeSet<String>, KubernetesError> {
        let (resource, workloads) = (self.resource.clone(), &*self.shared.workloads);
        let (meta, key) = (&resource.meta, &resource.meta.key);
        let mut backups = Backup::all_of(key, workloads.backups(key).await?);
        let twin = self
            .workers
            .twins
            .get(key)
            .map(|twin| twin.meta.uid.clone());
        backups.retain(|backup| twin.is_none() || backup.workload.owner != twin);

        let mut wanted = BTreeSet::new();
        if meta.deleting {
            wanted = self.restore_lost(&backups).await?;
        }
        for version in owned {
            let name = backup::name_for(version);
            if backups.iter().any(|backup| backup.name == name) {
                wanted.insert(name);
            } else {
                wanted.insert(self.back_up(version).await?);
            }
        }
        backups.retain(|backup| !wanted.contains(&backup.name));
        // A Deployment may have gone because this resource has just been deleted.
        if !backups.is_empty() && !self.workers.store.is_current(&self.record.stored).await? {
            return Err(KubernetesError::Stale);
        }
        for outdated in backups {
            let backup = key.sibling(&outdated.name);
            workloads.delete_backup(&backup, &outdated.uid).await?;
        }
        Ok(wanted)
    }

    async fn back_up(&self, version: &Workload) -> Result<String, KubernetesError> {
        let workloads = &self.shared.workloads;
        let stored = workloads.get(&self.key().sibling(&version.name)).await?;
        let same = stored.filter(|stored| stored.known.metadata.uid.as_ref() == Some(&version.uid));
        let backup = same
            .as_ref()
            .and_then(backup::of)
            .ok_or(KubernetesError::Stale)?;
        workloads.create_backup(&backup).await?;
        Ok(backup.metadata.name.unwrap_or_default())
    }

    /// Needs nothing of Temporal: the teardown then removes again whatever has no work. Gives the
    /// names of the backups that it used, which stay until the new Deployments have their own.
    async fn restore_lost(
        &mut self,
        backups: &[Backup],
    ) -> Result<BTreeSet<String>, KubernetesError> {
        let mut used = BTreeSet::new();
        for backup in backups {
            let (was, known) = (&backup.workload, &self.memory.backups);
            let was_ours = was.owner.as_ref() == Some(&self.resource.meta.uid);
            if was_ours && !known.running.contains(&was.build_id) {
                self.restore(backup).await?;
                self.memory.backups.running.insert(was.build_id.clone());
                used.insert(backup.name.clone());
            }
        }
        Ok(used)
    }

    async fn restore(&self, backup: &Backup) -> Result<(), KubernetesError> {
        let (workloads, was) = (&self.shared.workloads, &backup.workload);
        let mut free = None;
        for name in backup.deployment_names() {
            match workloads.get(&self.key().sibling(&name)).await? {
                None => free = free.or(Some(name)),
                Some(taken) => {
                    let is_there = Workload::of(&taken.known).is_some_and(|taken| {
                        let is_version = taken.proven || taken.uid == was.uid;
                        is_version && taken.build_id == was.build_id && !taken.deleting
                    });
                    if is_there {
                        return Ok(());
                    }
                }
            }
        }
        let name = free.ok_or(KubernetesError::Stale)?;
        let owner = controlled_by(&self.resource.reference());
        if !workloads.create(&backup.restore(&name, &owner)).await? {
            return Err(KubernetesError::Stale);
        }
        let message = format!(
            "Restored build {} as Deployment {name}, until it has drained.",
            was.build_id
        );
        self.record
            .announce(Event::normal(VERSION_RESTORED, message))
            .await;
        Ok(())
    }

    /// For a deletion that waits for builds which have no Deployment, and can get none.
    pub(super) async fn stranded(
        &self,
        seen: &Observed<'_>,
        plan: &Plan,
    ) -> Result<Option<Problem>, KubernetesError> {
        let (Phase::Draining(builds), known) = (&plan.phase, &self.memory.backups) else {
            return Ok(None);
        };
        let mut lost = builds.clone();
        lost.retain(|build_id| seen.build(build_id).is_none() && !known.running.contains(build_id));
        if lost.is_empty() {
            return Ok(None);
        }
        let workloads = &self.shared.workloads;
        let loss = if workloads
            .is_namespace_deleting(&self.key().namespace)
            .await?
        {
            Loss::NamespaceDeleted
        } else {
            known
                .refusal
                .as_deref()
                .map_or(Loss::NoBackup, Loss::Refused)
        };
        Ok(Some(remedy::stranded(seen.name, &lost, loss)))
    }
}

/// Deletes the backups of the Deployments that `chosen` picks. Where the operator has no right to
/// backups, that holds nothing up.
pub(super) async fn discard(
    workloads: &dyn Workloads,
    worker: &Key,
    chosen: impl Fn(&Workload) -> bool,
) -> Result<(), KubernetesError> {
    let discarded = async {
        for backup in Backup::all_of(worker, workloads.backups(worker).await?) {
            if chosen(&backup.workload) {
                let key = worker.sibling(&backup.name);
                workloads.delete_backup(&key, &backup.uid).await?;
            }
        }
        Ok(())
    };
    match discarded.await {
        Err(KubernetesError::Refused(_)) => Ok(()),
        other => other,
    }
}
