//! Tells of a version that is running out of task queues. Past its limit, Temporal refuses the polls
//! of any new one, while the pods stay ready.

use std::collections::BTreeSet;

use super::{Facts, Observed, Question};
use crate::event::Event;
use crate::reason::Reason;
use crate::workers::status::WorkerDeploymentStatus;

/// Temporal's default limit on the task queues of one version. It does not tell the real one.
const LIMIT: i32 = 100;
const NEAR_LIMIT: i32 = 80;

const REMEDY: &str = "If each pod has its own, make that worker unversioned. Otherwise raise the \
    server's matching.maxTaskQueuesInDeploymentVersion.";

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

/// Whether a worker of the build runs on a task queue that its full version does not take. The
/// count alone does not show that, as the limit may be higher, and no pod may need a new queue.
pub(super) fn refuses_polls(facts: &Facts, build_id: &str) -> Result<bool, Question> {
    let queues = facts.queues(build_id)?;
    let names = BTreeSet::from_iter(queues.iter().map(|queue| queue.name.as_str()));
    if i32::try_from(names.len()).is_ok_and(|count| count < LIMIT) {
        return Ok(false);
    }
    let running = facts.heartbeats()?.queues_of(build_id);
    Ok(running.into_iter().any(|name| !names.contains(name)))
}

pub(super) fn refusal(build_id: &str) -> String {
    format!(
        "Build {build_id} has reached Temporal's limit of task queues, so the polls of a worker on \
         a new one are refused, and its work waits. {REMEDY}"
    )
}

pub(super) fn advice(build_id: &str, count: i32) -> String {
    let state = if count < LIMIT {
        "is near"
    } else {
        "has reached"
    };
    format!(
        "Build {build_id} {state} Temporal's default limit of {LIMIT} task queues, past which the \
         polls of a new one are refused. {REMEDY}"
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
