//! Which share of the new work the target is due, and what holds a step.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

use super::{Facts, Goal, Observed, Phase, after, gate};
use crate::condition::to_second;
use crate::workers::analysis::Verdict;
use crate::workers::analysis::spec::OnInconclusive;
use crate::workers::desired::{DesiredWorker, RampStep};
use crate::workers::live::Ramp;
use crate::workers::rollout_record::Withdrawal;
use crate::workers::status::VersionStatus;

/// Returns the target's share of the new work, or the share that it resumes at.
pub(super) fn share(observed: &Observed) -> Option<f32> {
    let withdrawn = || withdrawn(observed).map(|withdrawal| withdrawal.percentage as f32);
    live(observed)
        .map(|ramp| ramp.percentage)
        .or_else(withdrawn)
}

pub(super) fn live<'a>(observed: &'a Observed) -> Option<&'a Ramp> {
    let Goal::Run(_, target) = observed.goal else {
        return None;
    };
    observed.temporal().ramp_to(target)
}

/// Returns the withdrawal of a ramp that has yet to resume.
pub(super) fn withdrawn<'a>(observed: &Observed<'a>) -> Option<&'a Withdrawal> {
    let target = observed.goal.target(observed.previous)?;
    let is_out = !observed.status_of(target).takes_new_work();
    observed
        .course
        .record
        .withdrawal
        .as_ref()
        .filter(|_| is_out)
}

pub(super) fn step_since(ramp: &Ramp) -> Timestamp {
    ramp.changed_at.or(ramp.since).unwrap_or_default()
}

/// Returns the last step that the ramp has reached.
pub(super) fn step<'a>(observed: &Observed<'a>) -> Option<RampStep<'a>> {
    let (Goal::Run(desired, _), Some(share)) = (observed.goal, share(observed)) else {
        return None;
    };
    let mut steps = desired.steps.iter().copied();
    steps.rfind(|step| f32::from(step.percentage) <= share)
}

/// Returns that step, unless a person has ended it.
pub(super) fn open_step<'a>(observed: &Observed<'a>) -> Option<RampStep<'a>> {
    step(observed).filter(|step| observed.course.record.promoted < Some(step.percentage.into()))
}

/// Returns the percentage to ramp to now, or `None` once the last step has ended.
pub(super) fn next_percentage(
    observed: &Observed,
    facts: &Facts,
    desired: &DesiredWorker,
    passed: &gate::Passed,
) -> Result<Option<u8>, Phase> {
    let mut percentages = desired.steps.iter().map(|step| step.percentage);
    let Some(RampStep { percentage, .. }) = step(observed) else {
        check_not_held(observed)?;
        return Ok(percentages.next());
    };
    if let Some(step) = open_step(observed) {
        let Some(ramp) = live(observed) else {
            return Ok(Some(percentage));
        };
        if f32::from(percentage) < ramp.percentage {
            check_not_held(observed)?;
            return Ok(Some(percentage));
        }
        gate::check(observed, facts, passed, Some(percentage))?;
        check_step_is_over(observed, desired, step, ramp)?;
    }
    Ok(percentages.find(|next| *next > percentage))
}

pub(super) fn check_not_held(observed: &Observed) -> Result<(), Phase> {
    if observed.course.record.pause.is_some() {
        return Err(Phase::AnalysisFailed);
    }
    if observed.course.is_held {
        return Err(Phase::Held);
    }
    Ok(())
}

fn check_step_is_over(
    observed: &Observed,
    desired: &DesiredWorker,
    step: RampStep,
    ramp: &Ramp,
) -> Result<(), Phase> {
    check_not_held(observed)?;
    let percentage = step.percentage;
    let pause = step.pause.ok_or(Phase::UntilPromoted(percentage))?;
    let rest = pause.saturating_sub(served_before(observed, ramp));
    let until = after(step_since(ramp), rest);
    if observed.now < until {
        return Err(Phase::Pausing { percentage, until });
    }
    let Some(analysis) = desired.analysis.filter(|analysis| analysis.holds_steps) else {
        return Ok(());
    };
    match observed.course.judgement.verdict {
        Some(Verdict::Passed) => Ok(()),
        Some(Verdict::Inconclusive) if analysis.on_inconclusive == OnInconclusive::Proceed => {
            Ok(())
        }
        _ => Err(Phase::Analyzing(percentage)),
    }
}

/// Returns how much of this step's pause had run before the ramp was withdrawn.
fn served_before(observed: &Observed, ramp: &Ramp) -> SignedDuration {
    let resumed = (observed.course.record.withdrawal.as_ref()).filter(|withdrawal| {
        withdrawal.percentage == ramp.percentage as i32
            && withdrawal.step_since.0 < to_second(step_since(ramp))
    });
    SignedDuration::from_secs(resumed.map_or(0, |withdrawal| withdrawal.served_seconds))
}

/// Whether the target ramps and has a group with no pod to do the work. A build that its autoscaler has put to
/// sleep keeps its ramp, since only work can wake it.
pub(super) fn has_lost_its_pods(observed: &Observed, target: &str) -> bool {
    let parts = observed.needed_parts(target);
    let lacks_deployment = parts.is_empty() || super::groups::missing(observed, target).is_some();
    let has_none = lacks_deployment
        || parts.iter().any(|build| {
            let (workload, progress) = (&build.workload, &build.workload.progress);
            let is_asleep = workload.replicas == 0 && build.autoscaler.is_some();
            progress.is_observed && progress.available == 0 && !is_asleep
        });
    observed.status_of(target) == VersionStatus::Ramping && has_none
}

/// Returns what to record before this ramp is withdrawn.
pub(super) fn withdrawal(observed: &Observed, target: &str, ramp: &Ramp) -> Withdrawal {
    let (earlier, began) = (&observed.course.record.withdrawal, step_since(ramp));
    let step_since = Time(to_second(began));
    if let Some(same) = earlier.as_ref().filter(|it| it.step_since == step_since) {
        return same.clone();
    }
    let build = observed.build(target);
    let lost_at = build.and_then(|build| build.workload.progress.short_since);
    let served = lost_at.unwrap_or(observed.now).duration_since(began);
    let served = served.max(SignedDuration::ZERO);
    Withdrawal {
        percentage: ramp.percentage as i32,
        served_seconds: (served.saturating_add(served_before(observed, ramp))).as_secs(),
        ramping_since: match earlier {
            Some(earlier) => earlier.ramping_since.clone(),
            None => Time(to_second(ramp.since.unwrap_or(began))),
        },
        step_since,
    }
}
