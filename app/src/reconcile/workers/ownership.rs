//! Which Deployments are a resource's own, and how they pass from one owner to the next.

use domain::event::Event;
use domain::problem::{Problem, Reason};
use domain::workers::deployment::{Blueprint, Workload, hand_over};
use domain::workers::proof::Labelled;
use domain::workers::reason::PLAN_EXECUTION_FAILED;
use domain::workers::{FINALIZER, WorkerKind, controlled_by, rivalry, takeover};
use ports::kubernetes::KubernetesError;

use super::deployments::read_as_seen;
use super::pass::Pass;
use crate::reconcile::record::{Halt, Record};

/// Kubernetes' own finalizer for `--cascade=orphan`.
const ORPHAN: &str = "orphan";

impl<K: WorkerKind> Pass<'_, K> {
    pub(super) fn labelled(&self) -> Labelled {
        let twin = self.workers.twins.get(self.key());
        let mut owners = vec![self.resource.meta.uid.as_str()];
        owners.extend(twin.as_ref().map(|twin| twin.meta.uid.as_str()));
        let all = self.shared.workloads.versions(self.key());
        Labelled::sort(&all, &owners, &self.resource.status)
    }

    pub(super) fn owned(&self) -> Vec<Workload> {
        let mut workloads = self.labelled().versions;
        workloads.retain(|workload| workload.owner.as_ref() == Some(&self.resource.meta.uid));
        workloads
    }

    pub(super) fn check_no_rival(&self) -> Result<(), Problem> {
        let twin = self.workers.twins.get(self.key());
        rivalry::check(&self.resource, twin.as_deref(), &self.labelled().versions)
    }

    /// Takes over the Deployments that the worker controller made, and any of this worker's that
    /// have no owner.
    pub(super) async fn adopt(&self, blueprint: &Blueprint<'_>) -> Result<(), Halt> {
        let labelled = self.labelled().versions;
        let named = self
            .resource
            .status
            .target_version
            .as_ref()
            .map(|target| &target.build_id);
        let their_target =
            named.filter(|named| labelled.iter().any(|workload| workload.build_id == **named));
        for workload in labelled
            .iter()
            .filter(|w| w.owner.is_none() || w.applied.connection.is_none())
        {
            let workloads = &*self.shared.workloads;
            let stored = read_as_seen(workloads, &self.resource.meta, workload).await?;
            // It may have no owner because this resource has just been deleted with `--cascade=orphan`.
            if !self.workers.store.is_current(&self.record.stored).await? {
                return Err(KubernetesError::Stale.into());
            }
            rivalry::check_adoptable(&stored.known, blueprint.desired.temporal_namespace)?;
            let runs_template = their_target.is_none_or(|target| *target == workload.build_id)
                && takeover::runs_template(&stored.known, blueprint.desired.template);
            let patch = stored
                .patch(|deployment| blueprint.adopt(deployment, &workload.build_id, runs_template));
            match workloads
                .patch(&self.key().sibling(&workload.name), &patch)
                .await
            {
                Err(KubernetesError::Refused(why)) => {
                    let message = format!("Cannot take over Deployment {}: {why}", workload.name);
                    return Err(Problem::passing(PLAN_EXECUTION_FAILED, message).into());
                }
                written => written?,
            }
            let message = format!(
                "Took over the Deployment of build {}, as it runs.",
                workload.build_id
            );
            self.record
                .announce(Event::normal(Reason::ADOPTED, message))
                .await;
        }
        Ok(())
    }

    /// True for a resource that never ran anything, and for one whose Deployments are to live
    /// on: orphaned, or given here to its twin.
    pub(super) async fn has_nothing_to_tear_down(&self) -> Result<bool, KubernetesError> {
        if self.resource.meta.has_finalizer(ORPHAN) {
            return Ok(true);
        }
        let twin = self.workers.twins.get(self.key());
        let twins = &*self.workers.twins;
        let mut heir = twin
            .filter(|twin| rivalry::inherits(&self.resource, twin))
            .map(|twin| Record::new(&self.shared.context, twins, twin));
        // Read afresh: the garbage collector may just have orphaned them.
        let (mut orphaned, mut owned) = (false, false);
        for workload in self.labelled().versions {
            let key = self.key().sibling(&workload.name);
            let Some(stored) = self.shared.workloads.get(&key).await? else {
                continue;
            };
            let owner = Workload::of(&stored.known).and_then(|fresh| fresh.owner);
            let ours = owner.as_ref() == Some(&self.resource.meta.uid);
            (orphaned, owned) = (orphaned || owner.is_none(), owned || ours);
            if let Some(heir) = heir.as_mut().filter(|_| ours) {
                // Without the finalizer, deleting both at once would let the garbage collector take the pods.
                heir.hold(FINALIZER).await?;
                let heir = controlled_by(&heir.stored.reference());
                let patch = stored.patch(|deployment| hand_over(deployment, &heir));
                self.shared.workloads.patch(&key, &patch).await?;
            }
        }
        let never_in_temporal = self.resource.status.version_conflict_token.is_none();
        Ok(heir.is_some()
            || (!owned && (orphaned || never_in_temporal || self.check_no_rival().is_err())))
    }
}
