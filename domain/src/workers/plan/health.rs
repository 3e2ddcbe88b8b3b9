//! Whether the current build works, whichever build is the target.

use super::pods::{self, PodState};
use super::pollers::{self, Look, Polling};
use super::{Build, Facts, Goal, Observed, Work, groups, message, queue_limit};
use crate::condition::ConditionUpdate;
use crate::reason::Reason;
use crate::workers::desired::DesiredWorker;

#[derive(Default)]
pub(super) struct Health {
    /// This is `None` with no current build, and in a deletion.
    pub condition: Option<ConditionUpdate>,
    pub look: Option<Look>,
    pub work: Work,
}

pub(super) fn of(observed: &Observed, facts: &Facts, last: Option<&Look>) -> Health {
    let (Goal::Run(desired, _), Some(current)) = (observed.goal, &observed.temporal().current)
    else {
        return Health::default();
    };
    let by_pods = match observed.build(current) {
        Some(_) => of_parts(observed, facts, desired, current),
        None if observed.rolls_out(current) || observed.is_leftover(current) => {
            let message = format!("Build {current} has no Deployment.");
            Some(ConditionUpdate::failure(Reason::WaitingForPods, message))
        }
        // The build may run elsewhere.
        None => None,
    };
    if by_pods.is_some() {
        return Health {
            condition: by_pods,
            ..Health::default()
        };
    }
    let last = last.filter(|last| last.is_of(current));
    let (look, work) = pollers::look(observed, facts, current, last);
    Health {
        condition: Some(of_pollers(observed, current, look.verdict)),
        look: Some(look),
        work,
    }
}

/// A build is down if any of its groups is, and is without pods only if all of them are.
fn of_parts(
    observed: &Observed,
    facts: &Facts,
    desired: &DesiredWorker,
    build_id: &str,
) -> Option<ConditionUpdate> {
    if let Some(group) = groups::missing(observed, build_id) {
        let message = format!("Group {group} of build {build_id} has no Deployment.");
        return Some(ConditionUpdate::failure(Reason::WaitingForPods, message));
    }
    let parts = observed.needed_parts(build_id).into_iter();
    let found = parts.map(|part| of_pods(facts, part, pods::state(observed, facts, desired, part)));
    let worst = found.min_by_key(|health| match health {
        Some(health) if health.reason == Reason::PodsFailing => 0,
        Some(health) if !health.holds => 1,
        Some(health) if health.reason == Reason::PodsStarting => 2,
        None => 3,
        Some(_) => 4,
    });
    worst.flatten()
}

/// Returns `None` if the build has pods that could poll.
fn of_pods(facts: &Facts, build: &Build, state: PodState) -> Option<ConditionUpdate> {
    let id = build.id();
    Some(match state {
        PodState::Available => return None,
        PodState::Starting if build.workload.progress.available > 0 => return None,
        PodState::Starting => ConditionUpdate::success(
            Reason::PodsStarting,
            format!("Build {id} is starting up from zero replicas."),
        ),
        PodState::Off => ConditionUpdate::success(
            Reason::ScaledToZero,
            format!("Build {id} is meant to have no pods."),
        ),
        PodState::Down if pods::is_failing(facts, build) => {
            ConditionUpdate::failure(Reason::PodsFailing, message::pods(facts, build))
        }
        PodState::Down => {
            ConditionUpdate::failure(Reason::WaitingForPods, message::pods(facts, build))
        }
    })
}

fn of_pollers(observed: &Observed, build_id: &str, verdict: Polling) -> ConditionUpdate {
    match verdict {
        Polling::Active => ConditionUpdate::success(
            Reason::ActivePollers,
            format!("The workers of build {build_id} poll, or are busy."),
        ),
        Polling::Unknown => ConditionUpdate::success(
            Reason::PollerStatusUnknown,
            format!(
                "Temporal does not show whether build {build_id} polls. Its workers may all be \
                 busy, or the operator may be unable to describe its task queues."
            ),
        ),
        Polling::Absent => ConditionUpdate::failure(
            Reason::WaitingForPollers,
            message::unpolled(observed, build_id),
        ),
        Polling::Refused => {
            ConditionUpdate::failure(Reason::TaskQueueLimit, queue_limit::refusal(build_id))
        }
    }
}
