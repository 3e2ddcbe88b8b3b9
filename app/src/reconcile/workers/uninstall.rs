//! Lets a worker go while its CRD is being deleted, and leaves its pods and Temporal as they are.

use domain::event::Event;
use domain::problem::{Problem, Reason};
use domain::workers::deployment::disown;
use domain::workers::{WorkerKind, template};
use ports::kubernetes::KubernetesError;

use super::pass::Pass;
use crate::reconcile::queue::Outcome;
use crate::reconcile::record::Halt;

impl<K: WorkerKind> Pass<'_, K> {
    /// The manager identity stays. It comes from the Kubernetes namespace, so a new install has it too.
    pub(super) async fn leave_running(&mut self) -> Result<Outcome, Halt> {
        // A foreground deletion may have come first.
        self.keep_backups().await?;
        self.disown_children().await.map_err(|error| match error {
            KubernetesError::Refused(why) => {
                let message = format!(
                    "The CRD is being deleted. This resource stays until its children have lost \
                     their owner references, or its pods would go with it: {why}"
                );
                Problem::passing(Reason::DELETE_FAILED, message).into()
            }
            other => Halt::from(other),
        })?;
        let message = format!(
            "The CRD is being deleted, so the pods keep running and Temporal stays as it is. A new \
             {} of this name takes them back.",
            K::KIND
        );
        let event = Event::warning(Reason::LEFT_IN_PLACE, message);
        self.record.announce(event).await;
        Ok(self.release().await?)
    }

    async fn disown_children(&self) -> Result<(), KubernetesError> {
        let (workloads, uid) = (&self.shared.workloads, &self.resource.meta.uid);
        // Read afresh: a cache may not show yet that we have just taken one over.
        for version in workloads.versions(self.key()) {
            let key = self.key().sibling(&version.name);
            let Some(stored) = workloads.get(&key).await? else {
                continue;
            };
            let mut owners = stored.known.metadata.owner_references.iter().flatten();
            if owners.any(|owner| owner.uid == *uid) {
                let patch = stored.patch(|deployment| disown(deployment, uid));
                workloads.patch(&key, &patch).await?;
            }
        }
        let templates = &self.shared.templates;
        for template in templates.find(&template::lookup(self.key().clone())) {
            let mut owners = template.meta.owners.clone();
            owners.retain(|owner| owner.uid != *uid);
            if owners != template.meta.owners && !template.meta.deleting {
                templates.set_owners(&template, &owners).await?;
            }
        }
        Ok(())
    }
}
