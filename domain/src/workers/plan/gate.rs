//! The workflow that a build must pass before it takes traffic.

use jiff::SignedDuration;

use super::{Action, Facts, GateId, Goal, Observed, Question, RolloutMemory, Work, after};
use crate::workers::gate_record::GateRecord;
use crate::workers::naming::gate_workflow_id;
use crate::workers::status::{RunStatus, TestWorkflow, VersionStatus};

/// How soon a pass follows one that only wrote its intent to the status.
const AFTER_INTENT: SignedDuration = SignedDuration::from_millis(500);

/// The latest run on each task queue, while the target has a gate to pass. A finished run is
/// believed from the status, so that it costs no call and outlives Temporal's retention.
pub(super) fn runs(observed: &Observed, facts: &Facts) -> Vec<TestWorkflow> {
    let target = match observed.goal {
        Goal::Run(_, target) if is_awaited(observed, target) => target,
        _ => return Vec::new(),
    };
    let previous = observed.previous_target(target);
    let mut runs = previous.map_or(Vec::new(), |report| report.test_workflows.clone());
    for gate in facts.gates(target).unwrap_or_default() {
        let (run_id, status) = match (facts.gate_record(&gate), facts.gate_run(&gate)) {
            (Some(GateRecord::Ended { run_id, status, .. }), _) => (run_id, *status),
            (None | Some(GateRecord::Started), Ok(Some(run))) => (&run.run_id, run.status),
            // Deleting an abandoned run terminates it, which is no verdict.
            _ => continue,
        };
        runs.retain(|run| run.task_queue != gate.task_queue || run.status != RunStatus::Running);
        if runs.iter().all(|run| run.task_queue != gate.task_queue) {
            runs.push(TestWorkflow {
                workflow_id: gate_workflow_id(observed.name, target, &gate.task_queue),
                run_id: run_id.clone(),
                status,
                task_queue: gate.task_queue,
                error: None,
            });
        }
    }
    for run in runs.iter_mut().filter(|run| run.has_failed()) {
        run.error = error(observed, facts, target, run).ok();
    }
    runs.sort_by(|a, b| a.task_queue.cmp(&b.task_queue));
    runs
}

/// Returns why a run failed. The status keeps the answer, so the run's history is read once.
pub(super) fn error(
    observed: &Observed,
    facts: &Facts,
    target: &str,
    run: &TestWorkflow,
) -> Result<String, Question> {
    if let Some(error) = &run.error {
        return Ok(error.clone());
    }
    // Whatever the spec says now, the version's metadata tells if the run's input was a secret.
    facts.queues(target)?;
    let gate = GateId {
        build_id: target.into(),
        task_queue: run.task_queue.clone(),
    };
    if let Some(GateRecord::Ended { error, .. }) = facts.gate_record(&gate) {
        return Ok(error.clone());
    }
    let (error, is_secret) = (
        facts.gate_errors.get(&gate),
        is_secret(observed, facts, &gate),
    );
    error
        .cloned()
        .ok_or(Question::GateError { gate, is_secret })
}

/// Whether the rollout needs a verdict on this build.
pub(super) fn is_awaited(observed: &Observed, build_id: &str) -> bool {
    matches!(observed.goal, Goal::Run(desired, _) if desired.gate.is_some())
        && observed.rolls_out(build_id)
        && observed.status_of(build_id) != VersionStatus::Current
}

/// Returns the target's gates that have not completed.
fn pending(observed: &Observed, facts: &Facts, target: &str) -> Result<Vec<GateId>, Question> {
    let mut gates = facts.gates(target)?;
    for run in runs(observed, facts) {
        gates
            .retain(|gate| gate.task_queue != run.task_queue || run.status != RunStatus::Completed);
    }
    Ok(gates)
}

/// Returns the target if it has passed its gate. Each routing change asks for the task queues, so a
/// queue that joined late is still tested.
pub(super) fn passed_build(
    observed: &Observed,
    facts: &Facts,
    memory: &RolloutMemory,
) -> Option<String> {
    let (target, runs) = (
        observed.goal.target(observed.previous)?,
        runs(observed, facts),
    );
    let covers_all_queues = match pending(observed, facts, target) {
        Ok(pending) => pending.is_empty(),
        Err(_) => memory.passed_gate.as_deref() == Some(target),
    };
    let all_completed = runs.iter().all(|run| run.status == RunStatus::Completed);
    (covers_all_queues && all_completed && !runs.is_empty()).then(|| target.into())
}

pub(super) fn part(observed: &Observed, facts: &Facts, target: &str) -> Work {
    let previous = observed.previous_target(target);
    let is_announced = previous.is_some_and(|report| report.gate_run_to_delete);
    let start = |gate: GateId| match (facts.gate_run(&gate), is_secret(observed, facts, &gate)) {
        (Err(question), _) => Work::ask([question]),
        // The run is open, or is an abandoned one whose ID is not free yet.
        (Ok(Some(_)), _) => Work::default(),
        // The status must name the build first, or a crash could leave the run behind.
        (Ok(None), true) if !is_announced => Work::wake(after(observed.now, AFTER_INTENT)),
        (Ok(None), record) => Work::act(Action::StartGate { gate, record }),
    };
    match pending(observed, facts, target) {
        Ok(gates) => gates.into_iter().map(start).collect(),
        Err(question) => Work::ask([question]),
    }
}

pub(super) fn is_secret(observed: &Observed, facts: &Facts, gate: &GateId) -> bool {
    observed.has_secret_gate || facts.gate_record(gate).is_some()
}

pub(super) fn awaits_secret_run(observed: &Observed, facts: &Facts, target: &str) -> bool {
    let gates = pending(observed, facts, target).unwrap_or_default();
    gates.iter().any(|gate| is_secret(observed, facts, gate))
}
