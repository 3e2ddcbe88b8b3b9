//! What each verb does to the target's record, or why it is refused.

use std::collections::BTreeMap;

use super::{Goal, Observed, course, judging, ramp};
use crate::workers::desired::DesiredWorker;
use crate::workers::rollout_record::RolloutRecord;
use crate::workers::spec::Strategy;
use crate::workers::status::{TestWorkflow, VersionStatus, WaitingFor};
use crate::workers::verb::{Outcome, Verb, VerbReport, build_of};

/// The record remembers this many values, so that one which Git puts back does not act again.
const REMEMBERED: usize = 32;

/// Acts on each value that is new, and returns what became of all that the resource has.
pub(super) fn handle(
    observed: &Observed,
    annotations: &BTreeMap<String, String>,
    record: &mut RolloutRecord,
) -> Vec<VerbReport> {
    let handle_one = |verb: Verb| handle_one(observed, verb, verb.value(annotations)?, record);
    let reports = Vec::from_iter(Verb::ALL.into_iter().filter_map(handle_one));
    // A value that the resource still has is never forgotten.
    while record.verbs.len() > REMEMBERED
        && let Some(oldest) = record.verbs.iter().position(|it| !reports.contains(it))
    {
        record.verbs.remove(oldest);
    }
    reports
}

fn handle_one(
    observed: &Observed,
    verb: Verb,
    value: &str,
    record: &mut RolloutRecord,
) -> Option<VerbReport> {
    let Goal::Run(desired, target) = observed.goal else {
        return None;
    };
    // The status still knows a value whose build has been replaced, or whose version was deleted.
    let mut known = record.verbs.iter().chain(&observed.previous.verbs);
    if let Some(handled) = known.find(|it| it.is_of(verb, value) && it.outcome != Outcome::Ignored)
    {
        return Some(handled.clone());
    }
    let report = |outcome, message| VerbReport {
        verb,
        value: value.into(),
        outcome,
        message,
    };
    let build_id = build_of(value);
    if build_id != target {
        // On every kind, any new value of `retry` starts a pass.
        let is_only_a_nudge = verb == Verb::Retry && observed.build(build_id).is_none();
        let why = format!("It names {build_id:?}, and the target is {target}.");
        return (!is_only_a_nudge).then(|| report(Outcome::Ignored, why));
    }
    let done = match verb {
        Verb::Retry => retry(observed, target, record),
        Verb::Abort => abort(observed, target, record),
        Verb::Promote => promote(observed, desired, target, false, record),
        Verb::PromoteFull => promote(observed, desired, target, true, record),
    };
    let report = match done {
        Ok(()) => report(Outcome::Done, String::new()),
        Err(why) => report(Outcome::Refused, format!("Build {target} {why}.")),
    };
    record.verbs.push(report.clone());
    Some(report)
}

/// The error completes the sentence "Build X ...".
type Done = Result<(), &'static str>;

fn has_failed_gate(observed: &Observed, target: &str) -> bool {
    let previous = observed.previous_target(target);
    let was_aborted = previous.is_some_and(|it| it.abort().is_some());
    observed.previous.waiting_for == Some(WaitingFor::NewBuild)
        && previous.is_some()
        && !was_aborted
}

fn retry(observed: &Observed, target: &str, record: &mut RolloutRecord) -> Done {
    // The rollout may wait for something else just now, such as a pod.
    let previous = observed.previous_target(target);
    let has_failed_run =
        previous.is_some_and(|it| it.test_workflows.iter().any(TestWorkflow::has_failed));
    let reruns_gates = record.abort.is_some() || has_failed_run;
    if !reruns_gates && record.pause.is_none() {
        return Err("is not aborted, and has failed no gate or analysis");
    }
    if reruns_gates {
        record.retries = record.retries.saturating_add(1);
    }
    course::start_over(observed, record);
    Ok(())
}

fn abort(observed: &Observed, target: &str, record: &mut RolloutRecord) -> Done {
    let is_current = observed.status_of(target) == VersionStatus::Current;
    if record.abort.is_some() {
        return Ok(());
    }
    if is_current && judging::predecessor(observed).is_none() {
        return Err(
            "is current, and there is no previous build with a Deployment to go back to. Apply the \
             template of a build that works",
        );
    }
    let why = format!("The annotation {} asked for it.", Verb::Abort.annotation());
    course::abort(observed, why, record);
    Ok(())
}

fn promote(
    observed: &Observed,
    desired: &DesiredWorker,
    target: &str,
    is_full: bool,
    record: &mut RolloutRecord,
) -> Done {
    if record.abort.is_some() {
        return Err("is aborted. Retry it first");
    }
    if observed.status_of(target) == VersionStatus::Current {
        return Err("is already current");
    }
    let step = ramp::step(observed).map(|step| i32::from(step.percentage));
    let is_retried = record.retries != observed.course.record.retries;
    if step.is_none() && has_failed_gate(observed, target) && !is_retried {
        return Err("has failed its gate. Retry it first, or remove the gate");
    }
    let ended = match step {
        _ if is_full || desired.strategy != Strategy::Progressive => RolloutRecord::ALL_STEPS,
        Some(percentage) => percentage,
        None => {
            return Err(
                "has begun no step yet. To skip them all, use `rollout promote --full`, or the \
                 annotation temporal.simonemms.com/promote-full",
            );
        }
    };
    record.promoted = record.promoted.max(Some(ended));
    if record.pause.is_some() {
        course::start_over(observed, record);
    }
    Ok(())
}
