//! What people and the analysis have decided about the target. This is settled before the plan,
//! which then stores it ahead of any change to the routing.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

use super::{Goal, Observed, judging, manager, ramp, verbs};
use crate::condition::to_second;
use crate::workers::analysis::spec::OnFailure;
use crate::workers::analysis::{Judgement, Verdict};
use crate::workers::desired::DesiredWorker;
use crate::workers::rollout_record::{Abort, RolloutRecord};
use crate::workers::spec::Strategy;
use crate::workers::status::{VersionStatus, WorkerDeploymentStatus};
use crate::workers::verb::{HOLD, VerbReport, build_of};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Course {
    /// The target's record as its version's metadata has it.
    pub stored: RolloutRecord,
    /// The record that holds from this pass on.
    pub record: RolloutRecord,
    /// Whether the `hold` annotation names the target.
    pub is_held: bool,
    pub judgement: Judgement,
    /// What became of each verb that the resource has.
    pub verbs: Vec<VerbReport>,
}

impl Course {
    /// Returns the course as earlier passes left it.
    pub fn recall(goal: Goal, status: &WorkerDeploymentStatus, stored: RolloutRecord) -> Self {
        let Goal::Run(desired, target) = goal else {
            return Self::default();
        };
        let copy = status.version(target).and_then(|it| it.rollout.as_ref());
        let mut record = match copy {
            Some(copy) if copy.revision > stored.revision => copy.clone(),
            // A write that landed late has replaced the abort, which had the same revision.
            Some(copy)
                if copy.revision == stored.revision
                    && copy.abort.is_some()
                    && stored.abort.is_none() =>
            {
                copy.clone().revised()
            }
            _ => stored.clone(),
        };
        if record.is_underway() && record.template.as_ref() != Some(&desired.template_hash) {
            record = record.ended().revised();
        }
        Self {
            stored,
            record,
            ..Self::default()
        }
    }
}

/// Takes the verbs and the judgement into the course that `observed` recalls.
pub fn steer(
    observed: &Observed,
    annotations: &BTreeMap<String, String>,
    mut judgement: Judgement,
) -> Course {
    let Goal::Run(desired, target) = observed.goal else {
        return Course::default();
    };
    let mut record = observed.course.record.clone();
    settle(observed, desired, target, &mut record);
    let verbs = verbs::handle(observed, annotations, &mut record);
    if record.judged_since != observed.course.record.judged_since {
        judgement = Judgement::default();
    }
    if judgement.verdict == Some(Verdict::Failed) && record.abort.is_none() {
        fail(observed, desired, target, &judgement, &mut record);
    }
    if let Some(ramp) = ramp::live(observed)
        && must_withdraw(observed, desired, target)
        && record.abort.is_none()
    {
        record.withdrawal = Some(ramp::withdrawal(observed, target, ramp));
    }
    if record != observed.course.record {
        record.template = Some(desired.template_hash.clone());
        record = record.revised();
    }
    let held = annotations.get(HOLD).map(|value| build_of(value));
    Course {
        stored: observed.course.stored.clone(),
        record,
        is_held: held == Some(target),
        judgement,
        verbs,
    }
}

/// Notes what the routing has done with earlier decisions.
fn settle(observed: &Observed, desired: &DesiredWorker, target: &str, record: &mut RolloutRecord) {
    let status = observed.status_of(target);
    // Under a custom build ID, the results so far are those of another template.
    if (record.template.as_ref()).is_some_and(|hash| *hash != desired.template_hash) {
        start_over(observed, record);
    }
    // The step that a person ended was one of a ramp that has gone.
    if ramp::share(observed).is_none() {
        record.promoted.take_if(|it| *it < RolloutRecord::ALL_STEPS);
    }
    if let Some(abort) = &mut record.abort {
        abort.is_complete |= !status.takes_new_work();
        // Under `Manual` people route, so only a person can have given the build traffic again.
        if desired.strategy == Strategy::Manual && abort.is_complete && status.takes_new_work() {
            start_over(observed, record);
        }
    } else if status == VersionStatus::Current {
        (record.pause, record.promoted, record.withdrawal) = (None, None, None);
    }
}

fn fail(
    observed: &Observed,
    desired: &DesiredWorker,
    target: &str,
    judgement: &Judgement,
    record: &mut RolloutRecord,
) {
    let report = judgement.report.as_ref();
    let why = format!(
        "It failed its analysis. {}",
        report.map_or("", |report| &report.message)
    );
    let is_current = observed.status_of(target) == VersionStatus::Current;
    match desired.analysis.map(|analysis| analysis.on_failure) {
        Some(OnFailure::Abort) if !is_current || judging::predecessor(observed).is_some() => {
            abort(observed, why, record);
        }
        Some(OnFailure::Pause) if !is_current && record.pause.is_none() => {
            (record.pause, record.promoted) = (Some(why), None);
        }
        _ => {}
    }
}

/// Whether this pass is the first to stop an aborted ramp. It then waits for nothing else.
pub(super) fn is_urgent(observed: &Observed) -> bool {
    let target = observed.goal.target(observed.previous).unwrap_or_default();
    let previous = observed.previous_target(target);
    let is_known = previous.is_some_and(|it| it.abort().is_some());
    observed.is_aborted() && !is_known && ramp::live(observed).is_some()
}

pub(super) fn must_withdraw(observed: &Observed, desired: &DesiredWorker, target: &str) -> bool {
    desired.strategy != Strategy::Manual
        && manager::holder(observed, target).is_none()
        && ramp::has_lost_its_pods(observed, target)
}

pub(super) fn abort(observed: &Observed, message: String, record: &mut RolloutRecord) {
    let abort = Abort {
        at: Time(to_second(observed.now)),
        message,
        is_complete: false,
    };
    *record = RolloutRecord {
        abort: Some(abort),
        ..record.ended()
    };
}

/// Sets a failure aside, so that the build is judged only by what it does from now on.
pub(super) fn start_over(observed: &Observed, record: &mut RolloutRecord) {
    (record.abort, record.pause) = (None, None);
    record.judged_since = Some(Time(to_second(observed.now)));
}
