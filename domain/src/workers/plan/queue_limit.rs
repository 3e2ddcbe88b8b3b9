//! Warns of a version that is running out of task queues. Past its limit, Temporal refuses the polls
//! of any new one, while the pods stay ready.

use std::collections::BTreeSet;

use super::{Facts, Observed};
use crate::event::Event;
use crate::reason::Reason;
use crate::workers::status::WorkerDeploymentStatus;

/// Temporal's default limit on the task queues of one version. It does not tell the real one.
const LIMIT: i32 = 100;
const NEAR_LIMIT: i32 = 80;

/// Returns the number of the version's task queues, if that is near the limit. It asks nothing, as
/// the check of the current build's pollers reads the version anyway.
pub(super) fn count(observed: &Observed, facts: &Facts, build_id: &str) -> Option<i32> {
    let Ok(queues) = facts.queues(build_id) else {
        return observed.previous.version(build_id)?.task_queue_count;
    };
    let names = BTreeSet::from_iter(queues.iter().map(|queue| &queue.name));
    let count = i32::try_from(names.len()).ok()?;
    (count >= NEAR_LIMIT).then_some(count)
}

pub(super) fn advice(build_id: &str, count: i32) -> String {
    let state = if count < LIMIT {
        "is near"
    } else {
        "has reached"
    };
    format!(
        "Build {build_id} {state} Temporal's default limit of {LIMIT} task queues, past which the \
         polls of a new one are refused. If each pod has its own, make that worker unversioned. \
         Otherwise raise the server's matching.maxTaskQueuesInDeploymentVersion."
    )
}

pub(super) fn warnings(
    before: &WorkerDeploymentStatus,
    after: &WorkerDeploymentStatus,
) -> Vec<Event> {
    let said = |status: &WorkerDeploymentStatus| {
        let reports = status.versions();
        BTreeSet::from_iter(
            reports.filter_map(|it| Some(advice(&it.build_id, it.task_queue_count?))),
        )
    };
    let (before, after) = (said(before), said(after));
    let new = after.into_iter().filter(|it| !before.contains(it));
    new.map(|message| Event::warning(Reason::TaskQueueLimit, message))
        .collect()
}
