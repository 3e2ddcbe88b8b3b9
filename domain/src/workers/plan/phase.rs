//! Where a rollout or a deletion stands. The phase is never stored: each pass computes it from
//! what Kubernetes and Temporal hold, so it survives a restart and a change by hand.

use std::convert::identity;

use jiff::Timestamp;

use super::manager::{self, Manager};
use super::rollback::is_rollback;
use super::sunset::{self, SunsetState};
use super::{
    Build, Facts, Goal, Observed, RolloutMemory, course, gate, groups, judging, pods, queues, ramp,
    registration, reinstatement, replicas, secret_gate,
};
use crate::workers::desired::DesiredWorker;
use crate::workers::live::{Poller, Route};
use crate::workers::pod_failure::PodFailure;
use crate::workers::rollout_record::RolloutRecord;
use crate::workers::spec::Strategy;
use crate::workers::status::{TestWorkflow, VersionStatus};

/// The phases of a rollout in their order, and from `Withdrawing` on those of a deletion.
#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    /// The named identity has taken the routing.
    RoutingHeld(String),
    /// This pass creates the target's Deployment, scales it up or replaces its pods.
    Deploying,
    /// The target has no replicas. The name is that of its autoscaler.
    ScaledToZero(Option<String>),
    /// Kubernetes creates no pods, for this reason.
    PodsRefused(String),
    AwaitingPods(Option<PodFailure>),
    /// The target's Deployment has missed its `progressDeadlineSeconds`.
    DeadlineMissed,
    /// No worker of the target has ever polled.
    Unregistered,
    /// More task queues may join the version until this time.
    Registering(Timestamp),
    /// The target lacks these task queues. The list is empty until they have been read.
    AwaitingQueues(Vec<String>),
    /// The gate of the step with this percentage runs, or else `rollout.gate`.
    Gating(Option<u8>),
    GateWithoutQueue,
    /// The gate names this task queue, which the target does not poll for workflows.
    GateQueueMissing(String),
    GateFailed(TestWorkflow),
    AwaitingPromotion,
    Pausing {
        percentage: u8,
        until: Timestamp,
    },
    /// The step with this percentage has no pause, and lasts until a person ends it.
    UntilPromoted(u8),
    /// The pause of the step with this percentage has run, and its verdict is awaited.
    Analyzing(u8),
    /// Under `onFailure: Pause`, a person must decide.
    AnalysisFailed,
    /// The `hold` annotation names the target.
    Held,
    /// The aborted target is current, until the named build has pods that poll.
    RollingBack(String),
    Aborted,
    /// Temporal routes to a registered version even when its workers have all gone, so we wait.
    AwaitingPollers,
    Routing(Route),
    /// The target is current and has its pods, but they do not poll. Only a review finds this.
    Unpolled,
    /// The target is current, and is judged until this time.
    Probation(Timestamp),
    Complete,
    Withdrawing(Route),
    /// The worker controller's claim is cleared, since only the manager can delete versions.
    Disclaiming,
    /// Another manager still sends new work to our builds.
    WithdrawalHeld,
    /// These builds may still have pinned workflows.
    Draining(Vec<String>),
    CleaningUp,
    /// Once this pass's actions have succeeded, nothing of the resource is left.
    Removed,
}

pub(super) fn of(observed: &Observed, facts: &Facts, memory: &RolloutMemory) -> Phase {
    let (desired, target) = match observed.goal {
        Goal::Run(desired, target) => (desired, target),
        Goal::Remove { skip_drain } => return of_deletion(observed, facts, skip_drain),
    };
    if let Some(build_id) = reinstatement::due(observed) {
        return Phase::Routing(Route::Promote(build_id.into()));
    }
    let live = observed.temporal();
    let is_current = live.status_of(target) == VersionStatus::Current;
    let has_stray_ramp = live.ramp.is_some() && live.ramp_to(target).is_none();
    let is_manual = desired.strategy == Strategy::Manual;
    let clears_stray_ramp = has_stray_ramp && !is_manual;
    let wants_routing = if observed.is_aborted() {
        live.status_of(target).takes_new_work()
    } else {
        !is_current && (!is_manual || observed.course.record.promoted.is_some())
    };
    if (wants_routing || clears_stray_ramp)
        && let Some(holder) = manager::holder_under(observed, desired.strategy, target)
    {
        return Phase::RoutingHeld(holder);
    }
    // A stray ramp is that of a build that has been replaced, perhaps because it is bad.
    if clears_stray_ramp || course::must_withdraw(observed, desired, target) {
        return Phase::Routing(Route::ClearRamp);
    }
    if observed.is_aborted() {
        return of_abort(observed, facts, target);
    }
    match of_target_pods(observed, facts) {
        Some(phase) => phase,
        None if is_current => {
            judging::probation_until(observed).map_or(Phase::Complete, Phase::Probation)
        }
        None => next_route(observed, facts, desired, target, memory)
            .map_or_else(identity, Phase::Routing),
    }
}

fn of_abort(observed: &Observed, facts: &Facts, target: &str) -> Phase {
    if observed.status_of(target) == VersionStatus::Ramping {
        return Phase::Routing(Route::ClearRamp);
    }
    let Some(previous) = judging::predecessor(observed) else {
        return Phase::Aborted;
    };
    let id = previous.id();
    let is_up = |part: &Build| part.workload.replicas > 0 && part.workload.healthy_since.is_some();
    let has_pods = observed.needed_parts(id).into_iter().all(is_up);
    if has_pods && is_polling(observed, facts, id) {
        return Phase::Routing(Route::Promote(id.into()));
    }
    Phase::RollingBack(id.into())
}

/// Returns `None` once the target's pods are ready.
pub(super) fn of_target_pods(observed: &Observed, facts: &Facts) -> Option<Phase> {
    let Goal::Run(desired, target) = observed.goal else {
        return None;
    };
    // During a hold, the spec's groups are those of the next build.
    let lacks_a_deployment = if desired.is_held {
        observed.build(target).is_none() || groups::missing(observed, target).is_some()
    } else {
        (desired.groups.iter()).any(|group| observed.part(target, group.name).is_none())
    };
    if lacks_a_deployment {
        return Some(Phase::Deploying);
    }
    // The weakest part comes first, because the status describes it.
    let weakest = observed.build(target).into_iter();
    let mut parts = weakest.chain(observed.needed_parts(target));
    parts.find_map(|part| of_pods(observed, facts, desired, part))
}

fn of_pods(
    observed: &Observed,
    facts: &Facts,
    desired: &DesiredWorker,
    build: &Build,
) -> Option<Phase> {
    let target = build.id();
    let workload = &build.workload;
    let edit = replicas::serving_edit(observed, desired, build);
    // A current build that grows with its load is not being deployed.
    let follows_load =
        build.scaling.is_some() && observed.status_of(target) == VersionStatus::Current;
    if edit.template || (edit.replicas > Some(workload.replicas) && !follows_load) {
        Some(Phase::Deploying)
    } else if observed.status_of(target) == VersionStatus::Current {
        (!pods::are_ready(observed, facts, desired, build)).then(|| pods::wait(facts, build))
    } else if workload.replicas == 0 {
        let autoscaler = build.autoscaler.clone();
        Some(Phase::ScaledToZero(autoscaler.map(|found| found.name)))
    } else if workload.healthy_since.is_some()
        && !workload.progress.missed_deadline
        && !has_rejected_pods(observed, build)
    {
        None
    } else {
        Some(pods::wait(facts, build))
    }
}

/// Under a custom build ID, the pods of an aborted template stay ready while the next replaces them.
fn has_rejected_pods(observed: &Observed, build: &Build) -> bool {
    observed.course.record.judged_since.is_some()
        && !observed.status_of(build.id()).takes_new_work()
        && build.workload.progress.outdated > 0
}

/// Returns the next change for a target whose pods are ready, or the phase that holds it back.
fn next_route(
    observed: &Observed,
    facts: &Facts,
    desired: &DesiredWorker,
    target: &str,
    memory: &RolloutMemory,
) -> Result<Route, Phase> {
    let (live, passed) = (observed.temporal(), &memory.passed_gates);
    // Between two crashes a pod can be ready, and then the crash is why it does not poll.
    let unless_crashing = |phase| match facts.pod_failures.get(target) {
        Some(crash @ PodFailure::Crashing { .. }) => Phase::AwaitingPods(Some(crash.clone())),
        _ => phase,
    };
    let version = live.version(target);
    if version.is_none_or(|version| version.status == VersionStatus::Created) {
        return Err(unless_crashing(Phase::Unregistered));
    }
    if let Some(until) = registration::awaited_until(observed, facts, target) {
        return Err(Phase::Registering(until));
    }
    // A gate's activities would run on the old build, and a person must not be told to promote.
    if live.ramp_to(target).is_none() && !groups::all_poll(observed, facts, target) {
        return Err(unless_crashing(Phase::AwaitingPollers));
    }
    if memory.cleared_queues.is_none() {
        return Err(queues::hold(observed, facts));
    }
    let is_rollback = is_rollback(live, target, observed.now);
    if !is_rollback {
        gate::check(observed, facts, passed, None)?;
    }
    let percentage = match desired.strategy {
        _ if observed.course.record.promoted == Some(RolloutRecord::ALL_STEPS) => None,
        Strategy::Manual => return Err(Phase::AwaitingPromotion),
        Strategy::Progressive if !is_rollback => {
            ramp::next_percentage(observed, facts, desired, passed)?
        }
        Strategy::Progressive | Strategy::AllAtOnce => {
            ramp::check_not_held(observed)?;
            None
        }
    };
    if !is_polling(observed, facts, target) {
        return Err(unless_crashing(Phase::AwaitingPollers));
    }
    // A ramp leaves the rest of the work to the current version, or to unversioned workers.
    let has_unversioned = facts.polls_any(target, &Poller::Unversioned);
    let can_share = live.current.is_some() || has_unversioned.unwrap_or(false);
    Ok(match percentage {
        Some(percentage) if can_share => Route::Ramp(target.into(), percentage),
        _ => Route::Promote(target.into()),
    })
}

fn is_polling(observed: &Observed, facts: &Facts, build_id: &str) -> bool {
    // A first ramp depends on which task queues have unversioned pollers, so all must be known.
    let knows_pollers = facts.split_queues(build_id, &Poller::Unversioned).is_ok();
    let is_listed = facts.polls_any(build_id, &observed.poller(build_id));
    let has_a_worker = is_listed.unwrap_or(false) || has_heartbeat(observed, facts, build_id);
    knows_pollers && has_a_worker && groups::all_poll(observed, facts, build_id)
}

/// A heartbeat shows an idle worker that Temporal no longer lists as a poller. One from before the
/// pods turned ready may be that of a pod that has gone.
fn has_heartbeat(observed: &Observed, facts: &Facts, target: &str) -> bool {
    let build = observed.build(target);
    let ready_at = build.and_then(|build| build.workload.healthy_since);
    match (&facts.heartbeats, ready_at) {
        (Some(heartbeats), Some(since)) => heartbeats.show_work(target, since),
        _ => false,
    }
}

/// A deletion withdraws the routing, removes each build once it has drained, and then the record.
fn of_deletion(observed: &Observed, facts: &Facts, skip_drain: bool) -> Phase {
    let mut ours = Vec::from_iter(observed.own_builds());
    let has = |status| ours.iter().any(|id| observed.status_of(id) == status);
    let (is_ramping, is_current) = (has(VersionStatus::Ramping), has(VersionStatus::Current));
    let has_secret_run = ours
        .iter()
        .any(|id| secret_gate::remains(observed, facts, id));
    let is_gone = observed.builds.is_empty() && !has_secret_run;
    match Manager::of(observed) {
        // Only the manager can delete versions, so the leftovers stay.
        Manager::Other if is_gone => Phase::Removed,
        Manager::Other if is_ramping || is_current => Phase::WithdrawalHeld,
        _ if is_ramping => Phase::Withdrawing(Route::ClearRamp),
        _ if is_current => Phase::Withdrawing(Route::Withdraw),
        Manager::Inherited => Phase::Disclaiming,
        _ if ours.is_empty() => Phase::Removed,
        _ => {
            ours.retain(|id| sunset::state(observed, facts, id).is_some_and(SunsetState::has_work));
            if skip_drain || ours.is_empty() {
                return Phase::CleaningUp;
            }
            Phase::Draining(ours.into_iter().map(String::from).collect())
        }
    }
}
