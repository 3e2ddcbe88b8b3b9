//! Applies and removes a template's copies.

use domain::problem::{Problem, Retry};
use domain::reason::Reason;
use domain::resource::Kind;
use domain::workers::child::{ApiKind, Child, Provenance};
use domain::workers::child_failure::ChildFailure;
use domain::workers::template::WorkerResourceTemplate;
use domain::workers::template::copies::{Copies, CopyAction};
use domain::workers::template::status::CopyReport;
use ports::kubernetes::KubernetesError;
use serde_json::Value;

use super::Writer;
use crate::reconcile::Context;
use crate::reconcile::children::{ApplyError, ChildApplier};
use crate::reconcile::runtime::Halt;

/// Records each copy in the status. One that fails stops no other. The result asks for another
/// pass while anything is unfinished, since no watch may tell us how that ends.
pub(super) async fn carry_out(
    context: &Context,
    writer: &mut Writer,
    copies: &Copies<'_>,
    kind: &ApiKind,
) -> Result<Retry, Halt> {
    let cached = context.children.kept_for(kind, &copies.child_owner()).await;
    let cached = cached.map_err(|error| not_watched(kind, &error))?;
    let mut retry = Retry::OnChange;
    let mut excuses = Vec::new();
    for (build_id, action) in copies.plan(&cached) {
        let applier = ChildApplier {
            children: &*context.children,
            kind,
            key: copies.key(&build_id),
            provenance: &|child| copies.provenance(child, &build_id),
        };
        let before = CopyReport {
            build_id: build_id.clone(),
            resource_name: applier.key.name.to_string(),
            ..writer.status.copy(&build_id).cloned().unwrap_or_default()
        };
        let report = match &action {
            CopyAction::Apply(copy) => {
                writer.add_finalizer().await?;
                let (report, failure) =
                    apply(context, writer, &applier, copy, &cached, before).await;
                let excuse = failure
                    .as_ref()
                    .and_then(|failure| failure.excused_for(context.clock.now()));
                excuses.extend(excuse);
                Some(match (failure, excuse) {
                    (Some(failure), None) => report.failing(kind, &applier.key, &failure),
                    _ => report,
                })
            }
            CopyAction::Remove => remove(writer, &applier, before).await,
            CopyAction::Leave => continue,
        };
        let Some(report) = report else {
            writer.status.forget(&build_id);
            continue;
        };
        if action == CopyAction::Remove || report.apply_error.is_some() {
            retry = Retry::Backoff;
        }
        writer.status.record(report, context.clock.now());
    }
    if retry == Retry::OnChange
        && let Some(soonest) = excuses.into_iter().min()
    {
        retry = Retry::After(soonest);
    }
    Ok(retry)
}

fn not_watched(kind: &ApiKind, error: &KubernetesError) -> Problem {
    let remedy = match error {
        KubernetesError::Failed(_) => "If this lasts, the operator's log has the cause.",
        _ => "An administrator can add it to the chart's workerResourceTemplate.allowedResources.",
    };
    let message = format!("Cannot watch {kind}: {error}. {remedy}");
    Problem::transient(Reason::KindUnavailable, message)
}

/// Also returns what the applied copy says is wrong with it.
async fn apply(
    context: &Context,
    writer: &Writer,
    applier: &ChildApplier<'_>,
    copy: &Value,
    cached: &[Child],
    before: CopyReport,
) -> (CopyReport, Option<ChildFailure>) {
    let (kind, name) = (&applier.kind.kind, &applier.key.name);
    let receipt = before.last_applied_hash.as_deref();
    let failed = match applier.apply(writer, copy, cached, receipt).await {
        Ok(applied) => {
            let generation = writer.resource.meta.generation;
            if let Some(event) = applied.event {
                if before.last_applied_generation == generation {
                    let kind = WorkerResourceTemplate::KIND;
                    context.telemetry.drift_repaired(kind);
                }
                writer.announce(event).await;
            }
            return (before.applied(generation, applied.receipt), applied.child.failure);
        }
        Err(ApplyError::NameTaken) => before.absent().failed(format!(
            "{kind} {name} is not this template's, and is left alone. Delete it, or rename the template."
        )),
        Err(ApplyError::Terminating) => before.failed(format!(
            "{name} is being deleted, and is made again once it has gone."
        )),
        Err(ApplyError::Kubernetes { error, exists }) => {
            let before = if exists { before } else { before.absent() };
            CopyReport {
                refused: error.rejection().is_some(),
                ..before.failed(format!("Cannot apply {name}: {error}"))
            }
        }
    };
    (failed, None)
}

/// Returns `None` once the copy is seen to be gone. Its entry stays until then, because a
/// version's sunset waits for that.
async fn remove(
    writer: &Writer,
    applier: &ChildApplier<'_>,
    before: CopyReport,
) -> Option<CopyReport> {
    let (children, kind, key) = (applier.children, applier.kind, &applier.key);
    let deleted = match children.get(kind, key).await {
        Ok(None) => return None,
        Ok(Some(copy)) if (applier.provenance)(&copy) == Provenance::Foreign => return None,
        Ok(Some(copy)) if copy.deleting => Ok(()),
        Ok(Some(copy)) => {
            let deleted = match writer.check_current().await {
                Ok(()) => children.delete(kind, key, &copy.uid).await,
                stale => stale,
            };
            if deleted.is_ok() {
                let event = applier.event(Reason::Deleted, "Deleted");
                writer.announce(event).await;
            }
            deleted
        }
        Err(error) => Err(error),
    };
    Some(match deleted {
        Ok(()) => before.without_error(),
        Err(error) => before.failed(format!("Cannot delete {}: {error}", key.name)),
    })
}

/// Our own copies belong to their Deployments already. One that the worker controller made, and
/// that we have not taken over yet, belongs to the template and would go with it.
pub(super) async fn leave_copies(
    context: &Context,
    copies: &Copies<'_>,
    kind: &ApiKind,
) -> Result<(), KubernetesError> {
    let children = &context.children;
    for version in &copies.versions {
        let key = copies.key(&version.build_id);
        if let Some(copy) = children.get(kind, &key).await?
            && copies.provenance(&copy, &version.build_id) == Provenance::Inherited
        {
            let owner = copies.owner_reference(version);
            children.inherit(kind, &key, &copy.uid, &owner).await?;
        }
    }
    Ok(())
}
