//! Finds the build to roll out, which may be one that the worker controller made.

use std::collections::BTreeSet;

use domain::problem::Problem;
use domain::reason::Reason;
use domain::workers::deployment::{Workload, record_template};
use domain::workers::desired::DesiredWorker;
use domain::workers::inheritance::{self, LINKS, Links};
use domain::workers::{adoption, group};
use ports::kubernetes::KubernetesError;

use super::likeness;
use super::ownership::halt;
use super::worker::{StoredWorker, Worker, read_as_seen};
use crate::reconcile::runtime::{Halt, StatusWriter};

/// The Deployments that were found not to run a template. They save a dry run at each poll while
/// the template's own build cannot be created.
#[derive(Default)]
pub(super) struct Mismatches {
    template_hash: String,
    uids: BTreeSet<String>,
}

/// Returns the target's build ID. If an inherited build runs the template, that is recorded first.
pub(super) async fn find<K: StoredWorker>(
    worker: &Worker<'_, K>,
    writer: &mut StatusWriter<K>,
    desired: &DesiredWorker<'_>,
    mismatches: &mut Mismatches,
) -> Result<String, Halt> {
    let versions = worker.owned();
    let meta = &worker.resource.meta;
    group::check_switch(desired, &worker.labelled().versions)?;
    // The choice is among all of the inherited builds, so it waits until each has been adopted.
    if worker.labelled().versions.iter().any(adoption::is_due) {
        return Ok(Links::of(meta, desired, &versions).target(desired));
    }
    let matched = first_match(worker, desired, &versions, mismatches).await?;
    let links = Links::with_match(meta, desired, &versions, matched);
    let recorded = writer
        .set_annotation(LINKS, links.encode().as_deref())
        .await;
    recorded.map_err(|error| unrecorded(error, "this resource"))?;

    let target = links.target(desired);
    let runs_template = matched.is_some() || links.build_for(desired) == Some(&target);
    let unmarked = |version: &&Workload| version.build_id == target && !version.runs(desired);
    if runs_template && let Some(version) = versions.iter().find(unmarked) {
        // Without this record, the planner would replace the pods.
        let stored = read_as_seen(worker.context, worker.key(), version).await?;
        let patch = stored.patch(|deployment| record_template(deployment, desired));
        let key = worker.key().sibling(&version.name);
        let recorded = worker.context.deployments.patch(&key, &patch).await;
        recorded.map_err(|error| unrecorded(error, &format!("Deployment {}", version.name)))?;
        // The changed Deployment triggers the next pass.
        return Err(Halt::Awaiting);
    }
    Ok(target)
}

async fn first_match<'a, K: StoredWorker>(
    worker: &Worker<'_, K>,
    desired: &DesiredWorker<'_>,
    versions: &'a [Workload],
    mismatches: &mut Mismatches,
) -> Result<Option<&'a Workload>, Halt> {
    let (context, resource) = (worker.context, &worker.resource);
    let Some(sole) = desired.group(None) else {
        return Ok(None);
    };
    if mismatches.template_hash != desired.template_hash {
        mismatches.template_hash.clone_from(&desired.template_hash);
        mismatches.uids.clear();
    }
    for version in inheritance::candidates(&resource.meta, desired, &resource.status, versions) {
        if mismatches.uids.contains(&version.uid) {
            continue;
        }
        let live = read_as_seen(context, worker.key(), version).await?;
        match likeness::difference(&*context.deployments, &live, sole.template).await {
            Ok(None) => return Ok(Some(version)),
            Ok(Some(difference)) => {
                let build = &version.build_id;
                tracing::info!(build, %difference, "an inherited build does not run the template");
                mismatches.uids.insert(version.uid.clone());
            }
            Err(KubernetesError::Refused(why))
                if inheritance::needs_a_verdict(version, &resource.status) =>
            {
                let message = format!(
                    "Cannot tell whether Deployment {} runs the template, so nothing is changed. \
                     Let the operator create a Deployment like it, which it does only as a dry \
                     run: {why}",
                    version.name
                );
                return Err(Problem::transient(Reason::PlanGenerationFailed, message).into());
            }
            // A new build would be refused too, and the sunset must go on, as it may free a quota.
            Err(KubernetesError::Refused(_)) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(None)
}

pub(super) fn unrecorded(error: KubernetesError, place: &str) -> Halt {
    let doing = format!("Cannot record what was taken over in an annotation on {place}");
    halt(error, Reason::PlanExecutionFailed, &doing)
}
