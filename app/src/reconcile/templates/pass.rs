//! One pass over one template.

use std::sync::Arc;

use domain::condition::Finding;
use domain::event::Event;
use domain::problem::{Problem, Reason, Retry};
use domain::resource::{Key, Kind, Resource};
use domain::workers::child::{ApiKind, Child, still_owns_children};
use domain::workers::proof::Labelled;
use domain::workers::template::copies::{self, Copies, Parent, Step};
use domain::workers::template::spec::WorkerResourceTemplateSpec;
use domain::workers::template::status::{CopyReport, WorkerResourceTemplateStatus};
use domain::workers::template::{self, FINALIZER, KIND_UNAVAILABLE, WorkerResourceTemplate, rules};
use ports::kubernetes::KubernetesError;
use serde_json::Value;

use super::Templates;
use crate::reconcile::children::{Obstacle, Slot};
use crate::reconcile::queue::Outcome;
use crate::reconcile::record::{Conclusion, Halt, Record};

type Template = Resource<WorkerResourceTemplate>;

struct Pass<'a> {
    templates: &'a Templates,
    record: Record<'a, WorkerResourceTemplate>,
    status: WorkerResourceTemplateStatus,
    /// Kubernetes refused a copy, which waiting will not change.
    rejected: bool,
    /// Something is unfinished that no watch may tell us of.
    unfinished: bool,
    /// The template is being deleted along with its CRD, which not even a pause holds up.
    uninstalled: bool,
}

pub(super) async fn run(templates: &Templates, template: Arc<Template>) -> Outcome {
    let record = Record::new(&templates.context, &*templates.store, template.clone());
    let uninstalled = match record.is_uninstalled().await {
        Ok(uninstalled) => uninstalled,
        Err(error) => return error.into(),
    };
    let template = match uninstalled {
        true => template,
        false => match templates.in_force(template).await {
            Ok(template) => template,
            Err(error) => return error.into(),
        },
    };
    let mut pass = Pass {
        templates,
        record,
        status: template.status.clone(),
        rejected: false,
        unfinished: false,
        uninstalled,
    };
    let result = match template.meta.paused() && !uninstalled {
        true => Ok((
            Finding::paused(&template.meta, &template.status.conditions),
            Retry::OnChange,
        )),
        false => pass.converge(&template).await,
    };
    let Pass {
        mut record,
        mut status,
        rejected,
        ..
    } = pass;
    let is_clear = result.as_ref().is_ok_and(|(finding, _)| finding.holds);
    if template.meta.deleting && (is_clear || template.spec.is_err()) {
        return record.let_go(FINALIZER).await;
    }
    let (finding, retry) = match result.or_else(Halt::conclude) {
        Ok(conclusion) => conclusion,
        Err(outcome) => return outcome,
    };
    let (generation, now) = (template.meta.generation, templates.context.clock.now());
    status.observed_generation = Some(generation);
    (status.conditions).set_readiness(&finding, rejected, generation, now);
    record.report(&status, (finding, retry)).await
}

impl Pass<'_> {
    async fn converge(&mut self, template: &Template) -> Result<Conclusion, Halt> {
        let (templates, meta, spec) = (self.templates, &template.meta, template.usable_spec()?);
        let worker = template::parent_of(template).unwrap_or_default();
        let (newer, older) = (
            templates.workers.get(&worker),
            templates.older_workers.get(&worker),
        );
        let parents = Vec::from_iter(
            newer
                .as_deref()
                .map(Parent::of)
                .into_iter()
                .chain(older.as_deref().map(Parent::of)),
        );
        if let Some(owners) = copies::owners(meta, &parents).filter(|_| !meta.deleting) {
            match templates
                .store
                .set_owners(&self.record.stored, &owners)
                .await
            {
                // Some clusters ask for the right to delete it. Its copies do not depend on this.
                Err(KubernetesError::Refused(why)) => {
                    tracing::warn!(why, "the template will outlive its worker")
                }
                written => self.record.stored = written?,
            }
        }

        // A template that is no longer allowed applies nothing, but still removes what it made.
        let allowed = templates.policy.check(spec);
        if !meta.has_finalizer(FINALIZER) {
            allowed.clone()?;
        }
        let owners = Vec::from_iter(parents.iter().map(|parent| parent.reference.uid.as_str()));
        let mut statuses = parents.iter().map(|parent| parent.status);
        let active = statuses.find(|status| status.target_version.is_some());
        let labelled = templates.workloads.versions(&worker);
        let versions =
            Labelled::sort(&labelled, &owners, active.unwrap_or(&Default::default())).versions;
        let strip_prefix = templates.policy.strip_prefix;
        let copies = Copies {
            template,
            spec,
            worker: &worker,
            parents: &parents,
            versions: &versions,
            strip_prefix,
        };
        match self.kind(spec).await? {
            Ok(kind) if self.uninstalled => {
                let left = templates.leave_copies(&copies, &kind).await;
                left.map_err(still_owns_children)?;
                self.status.versions.clear();
                let message = "The CRD is being deleted, so the copies stay with their Deployments. \
                               A new template of this name takes them back.";
                let event = Event::warning(Reason::LEFT_IN_PLACE, message);
                self.record.announce(event).await;
            }
            Ok(kind) => self.carry_out(&copies, &kind, allowed.is_ok()).await?,
            Err(problem) => {
                // The copies went with their CRD.
                self.status.versions.clear();
                if !meta.deleting {
                    return Err(problem.into());
                }
            }
        }
        if !meta.deleting {
            let retry = if self.unfinished {
                Retry::Backoff
            } else {
                Retry::OnChange
            };
            let orphaned = parents
                .is_empty()
                .then(|| copies::parent_not_found(&worker.name));
            return Ok((
                allowed
                    .err()
                    .or(orphaned)
                    .map_or_else(|| self.status.finding(), |p| p.finding()),
                retry,
            ));
        }
        self.status
            .versions
            .retain(|copy| copy.apply_error.is_some());
        Ok((self.status.finding(), Retry::Backoff))
    }

    async fn kind(
        &self,
        spec: &WorkerResourceTemplateSpec,
    ) -> Result<Result<ApiKind, Problem>, KubernetesError> {
        let served = match rules::is_api_version(spec.api_version()) {
            true => {
                self.templates
                    .children
                    .discover(spec.api_version(), spec.kind())
                    .await?
            }
            false => None,
        };
        Ok(rules::usable_kind(spec, served))
    }

    async fn carry_out(
        &mut self,
        copies: &Copies<'_>,
        kind: &ApiKind,
        may_apply: bool,
    ) -> Result<(), Halt> {
        let children = &*self.templates.children;
        let cached = children
            .kept_for(kind, &copies.keeper())
            .await
            .map_err(|error| {
                let remedy = match error {
                    KubernetesError::Failed(_) => {
                        "If this lasts, the operator's log has the cause."
                    }
                    _ => {
                        "An administrator can add it to the chart's \
                         workerResourceTemplate.allowedResources."
                    }
                };
                let message = format!("Cannot watch {kind}: {error}. {remedy}");
                Problem::passing(KIND_UNAVAILABLE, message)
            })?;
        for (build_id, step) in copies.plan(&cached) {
            let key: Key = copies.worker.sibling(&copies.name(&build_id));
            let claim = |child: &Child| copies.claim(child, &build_id);
            let before = self.status.copy(&build_id).cloned().unwrap_or_default();
            let before = CopyReport {
                build_id: build_id.clone(),
                resource_name: key.name.to_string(),
                ..before
            };
            let slot = Slot {
                children,
                kind,
                key,
                claim: &claim,
            };
            let report = match step {
                Step::Apply(copy) if may_apply => {
                    self.record.hold(FINALIZER).await?;
                    Some(self.apply(&slot, &copy, &cached, before).await)
                }
                Step::Remove => self.remove(&slot, before).await,
                Step::Apply(_) | Step::Leave => continue,
            };
            match report {
                Some(report) => self
                    .status
                    .record(report, self.templates.context.clock.now()),
                None => self.status.forget(&build_id),
            }
        }
        Ok(())
    }

    async fn apply(
        &mut self,
        slot: &Slot<'_>,
        copy: &Value,
        cached: &[Child],
        before: CopyReport,
    ) -> CopyReport {
        let (name, generation) = (&slot.key.name, self.record.stored.meta.generation);
        let (message, exists) = match slot
            .keep(copy, cached, before.last_applied_hash.as_deref())
            .await
        {
            Ok(kept) => {
                if kept.event.is_some() && before.last_applied_generation == generation {
                    self.templates
                        .context
                        .telemetry
                        .drift_repaired(WorkerResourceTemplate::KIND);
                }
                if let Some(event) = kept.event {
                    self.record.announce(event).await;
                }
                let last_applied_hash = Some(kept.receipt);
                return CopyReport {
                    last_applied_generation: generation,
                    apply_error: None,
                    last_applied_hash,
                    ..before
                };
            }
            Err(Obstacle::Taken) => {
                let kind = &slot.kind.kind;
                (
                    format!(
                        "{kind} {name} is not this template's, and is left alone. Delete it, or rename the template."
                    ),
                    false,
                )
            }
            Err(Obstacle::Terminating) => (
                format!("{name} is being deleted, and is made again once it has gone."),
                true,
            ),
            Err(Obstacle::Kubernetes { error, exists }) => {
                self.rejected |= matches!(error, KubernetesError::Refused(_));
                (format!("Cannot apply {name}: {error}"), exists)
            }
        };
        self.failed(
            message,
            CopyReport {
                last_applied_hash: before.last_applied_hash.filter(|_| exists),
                ..before
            },
        )
    }

    /// The entry stays until the copy is seen to be gone, as a sunset waits for that.
    async fn remove(&mut self, slot: &Slot<'_>, before: CopyReport) -> Option<CopyReport> {
        let deleted = match slot.read().await {
            Ok(None) => return None,
            Ok(Some(child)) if child.deleting => Ok(()),
            Ok(Some(child)) => {
                let deleted = slot.children.delete(slot.kind, &slot.key, &child.uid).await;
                if deleted.is_ok() {
                    self.record
                        .announce(slot.event(Reason::DELETED, "Deleted"))
                        .await;
                }
                deleted
            }
            Err(error) => Err(error),
        };
        self.unfinished = true;
        Some(match deleted {
            Ok(()) => CopyReport {
                apply_error: None,
                ..before
            },
            Err(error) => self.failed(format!("Cannot delete {}: {error}", slot.key.name), before),
        })
    }

    fn failed(&mut self, message: String, before: CopyReport) -> CopyReport {
        self.unfinished = true;
        CopyReport {
            last_applied_generation: 0,
            apply_error: Some(message),
            ..before
        }
    }
}
