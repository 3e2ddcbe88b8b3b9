//! What others have done to a build: left its pinned work without a pod, or changed its image.

use std::collections::BTreeSet;

use super::pods::TIME_TO_START;
use super::sunset::{self, SunsetState};
use super::{Build, Facts, Observed, Question, Work, after, groups, message, pinned, pods};
use crate::event::Event;
use crate::reason::Reason;
use crate::workers::status::WorkerDeploymentStatus;

fn has_work(observed: &Observed, facts: &Facts, build_id: &str) -> bool {
    match sunset::state(observed, facts, build_id) {
        Some(SunsetState::Pinned) => true,
        Some(SunsetState::Draining) => pinned::shown_count(observed, facts, build_id) > Some(0),
        _ => false,
    }
}

fn has_work_and_no_pod(observed: &Observed, facts: &Facts, build: &Build) -> bool {
    build.workload.progress.available == 0 && has_work(observed, facts, build.id())
}

/// Asks why the pods of such builds are not ready.
pub(super) fn part(observed: &Observed, facts: &Facts) -> Work {
    let with_pods = observed.builds.iter().filter(|b| b.workload.pods > 0);
    let unserved = with_pods.filter(|build| has_work_and_no_pod(observed, facts, build));
    let builds = BTreeSet::from_iter(unserved.map(Build::id)).into_iter();
    Work::ask(builds.map(|build_id| Question::PodFailure(build_id.into())))
}

/// Returns the images that were changed by hand. Those of a group begin with its name and a slash.
pub(super) fn changed_images(observed: &Observed, build_id: &str) -> Vec<String> {
    let mut changed = Vec::new();
    for part in observed.parts(build_id) {
        let group = part
            .group()
            .map(|name| format!("{name}/"))
            .unwrap_or_default();
        let images = part.workload.changed_images.iter();
        changed.extend(images.map(|image| format!("{group}{image}")));
    }
    changed.sort();
    changed
}

/// Returns why an old build, or one of its groups, has no pod for the workflows pinned to it.
pub(super) fn unserved(observed: &Observed, facts: &Facts, build_id: &str) -> Option<String> {
    // The target's Deployments are made again, and a deletion restores the rest from their backups.
    let stays_lost = observed.desired().is_some() && !observed.has_specs_groups(build_id);
    if stays_lost
        && let Some(group) = groups::missing(observed, build_id)
        && has_work(observed, facts, build_id)
    {
        return Some(format!(
            "The Deployment of its group {group} is gone. Apply the build's templates again to \
             run it."
        ));
    }
    let mut parts = observed.needed_parts(build_id).into_iter();
    parts.find_map(|part| lack_of_pods(observed, facts, part))
}

/// Pods that are just starting are no trouble, and neither is a zero that an autoscaler lifts.
fn lack_of_pods(observed: &Observed, facts: &Facts, build: &Build) -> Option<String> {
    if !has_work_and_no_pod(observed, facts, build) {
        return None;
    }
    let (id, workload) = (build.workload.id(), &build.workload);
    if workload.replicas == 0 {
        let is_others_zero = sunset::needs_a_pod(build) && !workload.is_retired();
        return is_others_zero.then(|| {
            format!("Something scaled build {id} to zero, so the operator scales it to 1.")
        });
    }
    let previous = observed.previous.version(build.id());
    let was_unserved = previous.is_some_and(|report| report.unserved.is_some());
    let is_overdue = |since| observed.now >= after(since, TIME_TO_START);
    let is_late = workload.progress.short_since.is_some_and(is_overdue);
    (was_unserved || is_late || pods::is_failing(facts, build)).then(|| message::pods(facts, build))
}

pub(super) fn warnings(
    before: &WorkerDeploymentStatus,
    after: &WorkerDeploymentStatus,
) -> Vec<Event> {
    let mut warnings = Vec::new();
    for report in after.versions() {
        let (id, was) = (&report.build_id, before.version(&report.build_id));
        if let Some(cause) = &report.unserved
            && was.is_none_or(|was| was.unserved.is_none())
        {
            let message = format!("Workflows are pinned to build {id}, which has no pod. {cause}");
            warnings.push(Event::warning(Reason::PinnedWorkUnserved, message));
        }
        let images = &report.changed_images;
        if !images.is_empty() && was.is_none_or(|was| was.changed_images != *images) {
            let message = format!(
                "The image of build {id} was changed by hand: {}. Its pinned workflows replay on \
                 that code. To release other code, change the worker's template.",
                images.join(", ")
            );
            warnings.push(Event::warning(Reason::ImageChanged, message));
        }
    }
    // A build can be both the target and the current version.
    warnings.dedup();
    warnings
}
