//! Which Deployments are a resource's own, and how they pass from one owner to the next.

use domain::event::Event;
use domain::problem::{Problem, Reason};
use domain::workers::deployment::{Blueprint, Workload, hand_over};
use domain::workers::{FINALIZER, WorkerKind, controlled_by, rivalry, takeover};
use ports::kubernetes::KubernetesError;

use super::pass::Pass;
use crate::reconcile::record::{Halt, Record};

/// Kubernetes' own finalizer for `--cascade=orphan`.
const ORPHAN: &str = "orphan";

impl<K: WorkerKind> Pass<'_, K> {
    /// Whoever owns them.
    fn labelled(&self) -> Vec<Workload> {
        let mut workloads = self.shared.workloads.versions(self.key());
        workloads.retain(|workload| !workload.deleting);
        workloads
    }

    pub(super) fn owned(&self) -> Vec<Workload> {
        let mut workloads = self.labelled();
        workloads.retain(|workload| workload.owner.as_ref() == Some(&self.resource.meta.uid));
        workloads
    }

    pub(super) fn check_no_rival(&self) -> Result<(), Problem> {
        let twin = self.workers.twins.get(self.key());
        rivalry::check(&self.resource, twin.as_deref(), &self.labelled())
    }

    /// Takes over the Deployments that the worker controller made, and any that have no owner.
    pub(super) async fn adopt(&self, blueprint: &Blueprint<'_>) -> Result<(), Halt> {
        let labelled = self.labelled();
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
            let key = self.key().sibling(&workload.name);
            let mut deployment = self
                .shared
                .workloads
                .get(&key)
                .await?
                .ok_or(KubernetesError::Stale)?;
            if Workload::of(&deployment)
                .is_none_or(|fresh| (&fresh.uid, &fresh.owner) != (&workload.uid, &workload.owner))
            {
                return Err(KubernetesError::Stale.into());
            }
            // It may have no owner because this resource has just been deleted with `--cascade=orphan`.
            if !self.workers.store.is_current(&self.record.stored).await? {
                return Err(KubernetesError::Stale.into());
            }
            rivalry::check_adoptable(&deployment, blueprint.wanted.temporal_namespace)?;
            let runs_template = their_target.is_none_or(|target| *target == workload.build_id)
                && takeover::runs_template(&deployment, blueprint.wanted.template);
            blueprint.adopt(&mut deployment, &workload.build_id, runs_template);
            self.shared.workloads.replace(&deployment).await?;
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
        for workload in self.labelled() {
            let key = self.key().sibling(&workload.name);
            let Some(mut deployment) = self.shared.workloads.get(&key).await? else {
                continue;
            };
            let owner = Workload::of(&deployment).and_then(|fresh| fresh.owner);
            let ours = owner.as_ref() == Some(&self.resource.meta.uid);
            (orphaned, owned) = (orphaned || owner.is_none(), owned || ours);
            if let Some(heir) = heir.as_mut().filter(|_| ours) {
                // Without the finalizer, deleting both at once would let the garbage collector take the pods.
                heir.hold(FINALIZER).await?;
                hand_over(&mut deployment, &controlled_by(&heir.stored.reference()));
                self.shared.workloads.replace(&deployment).await?;
            }
        }
        let never_in_temporal = self.resource.status.version_conflict_token.is_none();
        Ok(heir.is_some()
            || (!owned && (orphaned || never_in_temporal || self.check_no_rival().is_err())))
    }
}
