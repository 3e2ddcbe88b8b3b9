//! The workflows that a build must pass: `rollout.gate` before it takes traffic, and a step's gate
//! before that step ends. A `step` below is a step's percentage, or `None` for `rollout.gate`.

use std::collections::{BTreeMap, BTreeSet};

use jiff::SignedDuration;

use super::{
    Action, Facts, GateId, Goal, Observed, Phase, Question, Work, after, gate_queues, ramp,
};
use crate::workers::desired::DesiredGate;
use crate::workers::gate_record::GateRecord;
use crate::workers::status::{RunStatus, TestWorkflow, VersionStatus};

/// How soon a pass follows one that only wrote its intent to the status.
const AFTER_INTENT: SignedDuration = SignedDuration::from_millis(500);

/// The gates that have completed on every task queue that was known, by build and step.
pub(super) type Passed = BTreeSet<(String, Option<u8>)>;

/// How far one gate has got on one task queue.
struct Progress {
    latest: Option<TestWorkflow>,
    /// The run that is open or due. There is none once the gate has its verdict.
    awaited: Option<GateId>,
}

/// Returns the gate, if the rollout needs its verdict on the target now.
fn awaited<'a>(observed: &Observed<'a>, step: Option<u8>) -> Option<(&'a str, DesiredGate<'a>)> {
    let Goal::Run(desired, target) = observed.goal else {
        return None;
    };
    let is_due = step.is_none() || step == ramp::open_step(observed).map(|open| open.percentage);
    let is_rising = observed.status_of(target) != VersionStatus::Current && !observed.is_aborted();
    (is_due && is_rising).then_some((target, desired.gate_of(step)?))
}

fn awaited_steps(observed: &Observed) -> Vec<Option<u8>> {
    let open = ramp::open_step(observed).map(|open| open.percentage);
    let mut steps = Vec::from_iter(BTreeSet::from([None, open]));
    steps.retain(|step| awaited(observed, *step).is_some());
    steps
}

/// Whether the rollout needs the verdict of this run.
pub(super) fn is_awaited(observed: &Observed, gate: &GateId) -> bool {
    let runs_there = |desired: DesiredGate| {
        desired.task_queues.is_empty() || desired.task_queues.contains(&gate.task_queue)
    };
    awaited(observed, gate.step)
        .is_some_and(|(target, it)| target == gate.build_id && runs_there(it))
        && gate.retries == observed.course.record.retries
}

pub(super) fn id_of(observed: &Observed, target: &str, run: &TestWorkflow) -> GateId {
    GateId::from_workflow_id(observed.name, target, &run.task_queue, &run.workflow_id)
}

/// A finished run is believed from the status, so that it costs no call and outlives Temporal's
/// retention.
fn progress(observed: &Observed, facts: &Facts, step: Option<u8>) -> Vec<Progress> {
    let Some((target, desired)) = awaited(observed, step) else {
        return Vec::new();
    };
    let mut known = BTreeMap::new();
    for first in gate_queues::first_runs(observed, facts, target, &desired) {
        let gate = GateId {
            step,
            retries: observed.course.record.retries,
            ..first
        };
        known.insert(gate.task_queue.clone(), (gate, None));
    }
    let previous = observed.previous_target(target);
    for run in previous.iter().flat_map(|report| &report.test_workflows) {
        let gate = id_of(observed, target, run);
        let is_left_out = desired.task_queues.is_empty()
            && gate_queues::is_left_out(observed, facts, target, &run.task_queue);
        if gate.step == step && is_awaited(observed, &gate) && !is_left_out {
            known.insert(run.task_queue.clone(), (gate, Some(run.clone())));
        }
    }
    let follow = |(gate, run)| follow(observed, facts, gate, run, desired.attempts);
    let is_deserted = |run: &TestWorkflow| {
        gate_queues::is_deserted(observed, facts, target, &desired, run) == Ok(true)
    };
    let all = known.into_values().map(follow);
    all.filter(|one| !one.latest.as_ref().is_some_and(is_deserted))
        .collect()
}

/// Asks whether the pod that polled this run's task queue has gone.
pub(super) fn ask_if_deserted(
    observed: &Observed,
    facts: &Facts,
    target: &str,
    run: &TestWorkflow,
) -> Work {
    let Some((_, desired)) = awaited(observed, id_of(observed, target, run).step) else {
        return Work::default();
    };
    Work::ask(gate_queues::is_deserted(observed, facts, target, &desired, run).err())
}

/// Goes on from a run to the attempts after it, as far as the facts show them.
fn follow(
    observed: &Observed,
    facts: &Facts,
    mut gate: GateId,
    mut latest: Option<TestWorkflow>,
    attempts: u32,
) -> Progress {
    loop {
        if let Some(ended) = latest.as_ref().filter(|r| r.status != RunStatus::Running) {
            gate.failures = gate.failures.saturating_add(1);
            if !ended.has_failed() || gate.failures >= attempts {
                let awaited = None;
                return Progress { latest, awaited };
            }
        }
        let found = look_up(observed, facts, &gate);
        let has_ended = (found.as_ref()).is_some_and(|run| run.status != RunStatus::Running);
        latest = found.or(latest);
        if !has_ended {
            let awaited = Some(gate);
            return Progress { latest, awaited };
        }
    }
}

fn look_up(observed: &Observed, facts: &Facts, gate: &GateId) -> Option<TestWorkflow> {
    let (run_id, status) = match (facts.gate_record(gate), facts.gate_run(gate)) {
        (Some(GateRecord::Ended { run_id, status, .. }), _) => (run_id, *status),
        (None | Some(GateRecord::Started), Ok(Some(run))) => (&run.run_id, run.status),
        // Deleting an abandoned run terminates it, which is no verdict.
        _ => return None,
    };
    Some(TestWorkflow {
        workflow_id: gate.workflow_id(observed.name),
        run_id: run_id.clone(),
        status,
        task_queue: gate.task_queue.clone(),
        error: None,
    })
}

/// The latest run on each task queue, of each gate that the target has to pass now.
pub(super) fn runs(observed: &Observed, facts: &Facts) -> Vec<TestWorkflow> {
    let target = observed.goal.target(observed.previous).unwrap_or_default();
    let steps = awaited_steps(observed).into_iter();
    let all = steps.flat_map(|step| progress(observed, facts, step));
    let mut runs = Vec::from_iter(all.filter_map(|progress| progress.latest));
    for run in &mut runs {
        if run.has_failed() {
            run.error = error(observed, facts, target, run).ok();
        } else if run.status == RunStatus::Running {
            run.error = task_error(observed, facts, target, run).ok().flatten();
        }
    }
    runs
}

/// Returns why a workflow task of an open run has failed, if one has. The status keeps the answer.
fn task_error(
    observed: &Observed,
    facts: &Facts,
    target: &str,
    run: &TestWorkflow,
) -> Result<Option<String>, Question> {
    let previous = observed.previous_target(target).into_iter();
    let mut earlier = previous.flat_map(|report| &report.test_workflows);
    let same = earlier.find(|it| it.workflow_id == run.workflow_id && it.run_id == run.run_id);
    let found = error(observed, facts, target, same.unwrap_or(run))?;
    Ok(Some(found).filter(|text| !text.is_empty()))
}

/// Asks whether the open runs' workflow tasks fail, as they do where the workflow type is unknown.
pub(super) fn ask_task_errors(observed: &Observed, facts: &Facts, target: &str) -> Work {
    let runs = runs(observed, facts);
    let open = runs.iter().filter(|run| run.status == RunStatus::Running);
    Work::ask(open.filter_map(|run| task_error(observed, facts, target, run).err()))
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
    let gate = id_of(observed, target, run);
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

/// Each routing change asks for the task queues, so a queue that joined late is still tested.
pub(super) fn passed(observed: &Observed, facts: &Facts, before: &Passed) -> Passed {
    let target = observed.goal.target(observed.previous).unwrap_or_default();
    let is_completed = |progress: &Progress| {
        (progress.latest.as_ref()).is_some_and(|run| run.status == RunStatus::Completed)
    };
    let has_passed = |gate: &(String, Option<u8>)| {
        let all = progress(observed, facts, gate.1);
        let knows_queues = facts.queues(target).is_ok() || before.contains(gate);
        knows_queues && !all.is_empty() && all.iter().all(is_completed)
    };
    let steps = awaited_steps(observed).into_iter();
    let gates = steps.map(|step| (target.to_owned(), step));
    gates.filter(has_passed).collect()
}

/// Fails with the phase of a target that has yet to pass this gate.
pub(super) fn check(
    observed: &Observed,
    facts: &Facts,
    passed: &Passed,
    step: Option<u8>,
) -> Result<(), Phase> {
    let Some((target, _)) = awaited(observed, step) else {
        return Ok(());
    };
    if passed.contains(&(target.into(), step)) {
        return Ok(());
    }
    let all = progress(observed, facts, step).into_iter();
    let mut last_runs = all.filter_map(|one| one.latest.filter(|_| one.awaited.is_none()));
    Err(match last_runs.find(TestWorkflow::has_failed) {
        Some(run) => Phase::GateFailed(run),
        None if facts.gates(target) == Ok(Vec::new()) => Phase::GateWithoutQueue,
        None => pending(observed, facts, step)
            .find(|gate| is_named(observed, step) && gate_queues::is_unlisted(facts, gate))
            .map_or(Phase::Gating(step), |gate| {
                Phase::GateQueueMissing(gate.task_queue)
            }),
    })
}

/// Whether the gate names the task queues that it runs on.
fn is_named(observed: &Observed, step: Option<u8>) -> bool {
    awaited(observed, step).is_some_and(|(_, desired)| !desired.task_queues.is_empty())
}

fn pending(observed: &Observed, facts: &Facts, step: Option<u8>) -> impl Iterator<Item = GateId> {
    let all = progress(observed, facts, step).into_iter();
    all.filter_map(|progress| progress.awaited)
}

pub(super) fn part(observed: &Observed, facts: &Facts, target: &str, step: Option<u8>) -> Work {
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
    match facts.queues(target) {
        Ok(_) => {
            let all = progress(observed, facts, step).into_iter();
            let latest = all.filter_map(|one| one.latest);
            let checks = latest.map(|run| ask_if_deserted(observed, facts, target, &run));
            pending(observed, facts, step)
                .map(start)
                .chain(checks)
                .collect()
        }
        Err(question) => Work::ask([question]),
    }
}

pub(super) fn is_secret(observed: &Observed, facts: &Facts, gate: &GateId) -> bool {
    reads_a_secret(observed, gate.step) || facts.gate_record(gate).is_some()
}

pub(super) fn reads_a_secret(observed: &Observed, step: Option<u8>) -> bool {
    match step {
        None => observed.has_secret_gate,
        step => awaited(observed, step).is_some_and(|(_, gate)| gate.reads_a_secret()),
    }
}

pub(super) fn awaits_secret_run(observed: &Observed, facts: &Facts, step: Option<u8>) -> bool {
    let target = observed.goal.target(observed.previous).unwrap_or_default();
    facts.queues(target).is_ok()
        && pending(observed, facts, step).any(|gate| is_secret(observed, facts, &gate))
}
