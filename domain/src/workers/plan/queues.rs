//! Which task queues a build must poll before it takes traffic.
//!
//! Temporal's own check skips a task queue that is quiet, whose next workflow would then hang.

use super::rollback::is_rollback;
use super::{Facts, Observed, Phase, Question, Work, pod_queues};
use crate::workers::live::{Backlog, TaskQueue};

/// A target that was found to lack no task queue. A version never loses one, so that stays true.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Cleared {
    target: String,
    current: Option<String>,
    generation: i64,
}

fn describe(queue: &TaskQueue) -> String {
    format!("{:?} ({:?})", queue.name, queue.kind)
}

/// Whether the routing goes back to an earlier build, which no task queue may delay.
pub(super) fn is_going_back(observed: &Observed) -> bool {
    let target = observed.goal.target(observed.previous).unwrap_or_default();
    observed.is_aborted() || is_rollback(observed.temporal(), target, observed.now)
}

/// Returns the task queues of the current build that the target has never polled.
fn dropped<'a>(
    facts: &'a Facts,
    target: &str,
    current: &str,
) -> Result<Vec<&'a TaskQueue>, Question> {
    let listed = facts.queues(target)?;
    let before = facts.queues(current)?.iter();
    Ok(before.filter(|queue| !listed.contains(queue)).collect())
}

/// Describes each task queue that the target must poll and does not.
pub(super) fn missing(observed: &Observed, facts: &Facts) -> Result<Vec<String>, Question> {
    let target = observed.goal.target(observed.previous).unwrap_or_default();
    let Some(desired) = observed.desired().filter(|_| !is_going_back(observed)) else {
        return Ok(Vec::new());
    };
    if !desired.task_queues.is_empty() {
        let (listed, declared) = (facts.queues(target)?, desired.task_queues.iter());
        return Ok(declared.filter_map(|it| it.missing_from(listed)).collect());
    }
    let current = observed.temporal().current.as_deref();
    let Some(current) = current.filter(|_| !desired.ignores_missing_queues) else {
        return Ok(Vec::new());
    };
    let mut missing = Vec::new();
    for queue in dropped(facts, target, current)? {
        if pod_queues::is_shared(observed, facts, current, queue)? {
            missing.push(describe(queue));
        }
    }
    Ok(missing)
}

pub(super) fn cleared(
    observed: &Observed,
    facts: &Facts,
    before: Option<&Cleared>,
) -> Option<Cleared> {
    let cleared = Cleared {
        target: observed.goal.target(observed.previous)?.into(),
        current: observed.temporal().current.clone(),
        generation: observed.generation,
    };
    let holds = match missing(observed, facts) {
        Ok(missing) => missing.is_empty(),
        Err(_) => before == Some(&cleared),
    };
    holds.then_some(cleared)
}

/// Returns the phase of a target that is not cleared.
pub(super) fn hold(observed: &Observed, facts: &Facts) -> Phase {
    Phase::AwaitingQueues(missing(observed, facts).unwrap_or_default())
}

pub(super) fn explain(observed: &Observed, build_id: &str, missing: &[String]) -> String {
    if missing.is_empty() {
        return format!("Reading the task queues of build {build_id}.");
    }
    let is_declared = (observed.desired()).is_some_and(|it| !it.task_queues.is_empty());
    let advice = if is_declared {
        "See the log of its pods, or correct workerOptions.taskQueues."
    } else {
        "The current build does. To drop a queue on purpose, set rollout.ignoreMissingTaskQueues \
         to true. If each pod has a queue of its own, list the others in workerOptions.taskQueues."
    };
    format!(
        "Build {build_id} gets no more traffic until it polls task queue {}. {advice}",
        missing.join(", ")
    )
}

/// Returns the dropped task queues that have work, or all of them if none is seen to.
fn busy<'a>(observed: &Observed, facts: &'a Facts) -> Result<Vec<&'a TaskQueue>, Question> {
    let target = observed.goal.target(observed.previous).unwrap_or_default();
    let current = observed.temporal().current.as_deref();
    let Some(current) = current.filter(|_| !observed.ignores_missing_queues()) else {
        return Ok(Vec::new());
    };
    let mut dropped = dropped(facts, target, current)?;
    if dropped.is_empty() {
        return Ok(dropped);
    }
    let backlogs = facts.backlogs(current)?;
    let has_work = |backlog: &Backlog| backlog.tasks > 0 || backlog.is_dispatched;
    let is_busy = |queue: &&TaskQueue| backlogs.iter().any(|it| it.is_of(queue) && has_work(it));
    if dropped.iter().any(is_busy) {
        dropped.retain(is_busy);
    }
    Ok(dropped)
}

/// Temporal's refusal names no task queue, so what would name one is read before the change.
pub(super) fn before_routing(observed: &Observed, facts: &Facts) -> Work {
    Work::ask(busy(observed, facts).err())
}

/// Adds the task queues to a refusal whose remedy is to ignore them.
pub(super) fn name_busy(observed: &Observed, facts: &Facts, why: String) -> String {
    let busy = busy(observed, facts).unwrap_or_default();
    if busy.is_empty() || !why.contains("ignoreMissingTaskQueues") {
        return why;
    }
    let names = Vec::from_iter(busy.into_iter().map(describe)).join(", ");
    format!("{why} The build does not poll task queue {names}.")
}
