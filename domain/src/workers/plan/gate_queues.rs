//! Which task queues a gate runs on.

use super::{Facts, GateId, Observed, Question, pod_queues};
use crate::workers::desired::DesiredGate;
use crate::workers::live::{QueueKind, TaskQueue};
use crate::workers::status::{RunStatus, TestWorkflow};

fn workflow_queue(name: &str) -> TaskQueue {
    TaskQueue {
        name: name.into(),
        kind: QueueKind::Workflow,
    }
}

/// Returns the gate's first run on each of its task queues, as far as those are known.
pub(super) fn first_runs(
    observed: &Observed,
    facts: &Facts,
    target: &str,
    desired: &DesiredGate,
) -> Vec<GateId> {
    if !desired.task_queues.is_empty() {
        let names = desired.task_queues.iter();
        return names.map(|name| GateId::first(target, name)).collect();
    }
    let mut gates = facts.gates(target).unwrap_or_default();
    gates.retain(|gate| !is_left_out(observed, facts, target, &gate.task_queue));
    gates
}

/// A pod can go at any time, so its own task queue is tested only if the build has no other.
pub(super) fn is_left_out(observed: &Observed, facts: &Facts, target: &str, name: &str) -> bool {
    let is_own = |name: &str| pod_queues::is_named_for_a_pod(observed, target, name);
    let gates = facts.gates(target).unwrap_or_default();
    is_own(name) && gates.iter().any(|gate| !is_own(&gate.task_queue))
}

/// Whether the build is known never to have polled this task queue for workflows.
pub(super) fn is_unlisted(facts: &Facts, gate: &GateId) -> bool {
    let queue = workflow_queue(&gate.task_queue);
    (facts.queues(&gate.build_id)).is_ok_and(|listed| !listed.contains(&queue))
}

/// Whether the run is on a task queue whose pod has gone: nothing polls it, and neither the spec
/// nor the current build has it.
pub(super) fn is_deserted(
    observed: &Observed,
    facts: &Facts,
    target: &str,
    desired: &DesiredGate,
    run: &TestWorkflow,
) -> Result<bool, Question> {
    let queue = workflow_queue(&run.task_queue);
    let is_declared = observed.desired().is_some_and(|worker| {
        let of_groups = worker.groups.iter().flat_map(|group| group.task_queues);
        let mut declared = worker.task_queues.iter().chain(of_groups);
        declared.any(|it| it.covers(&queue))
    });
    let is_unanswered = matches!(run.status, RunStatus::Running | RunStatus::TimedOut);
    let has_others = facts.gates(target).is_ok_and(|gates| gates.len() > 1);
    if is_declared || !desired.task_queues.is_empty() || !is_unanswered || !has_others {
        return Ok(false);
    }
    if !facts.identities(target, &queue)?.is_empty() {
        return Ok(false);
    }
    if let Some(current) = &observed.temporal().current
        && facts.queues(current)?.contains(&queue)
    {
        return Ok(false);
    }
    // Temporal may not list an idle poller, but that one would have taken the run's task.
    if run.status == RunStatus::Running {
        let mut backlogs = facts.backlogs(target)?.iter();
        return Ok(backlogs.any(|it| it.is_of(&queue) && it.tasks > 0));
    }
    Ok(true)
}
