//! Whether the current build has the pods that it should have.

use jiff::SignedDuration;

use super::replicas::{self, ReplicaOwner};
use super::{Build, Facts, Goal, Observed, Phase, Question, Work, after};
use crate::reason::Reason;
use crate::workers::desired::DesiredWorker;
use crate::workers::pod_failure::PodFailure;

/// New pods get this long to start before a build that was sound counts as down.
pub(super) const TIME_TO_START: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PodState {
    /// The build is meant to have no pods.
    Off,
    Available,
    /// The build has just been scaled up, or has just lost some of its pods.
    Starting,
    Down,
}

pub(super) fn state(
    observed: &Observed,
    facts: &Facts,
    desired: &DesiredWorker,
    build: &Build,
) -> PodState {
    let (workload, progress) = (&build.workload, &build.workload.progress);
    let new_size = replicas::serving_edit(observed, desired, build).replicas;
    if new_size.unwrap_or(workload.replicas) == 0 {
        return PodState::Off;
    }
    let (before, is_failing) = (observed.previous_health(), is_failing(facts, build));
    if progress.is_available && workload.replicas > 0 {
        // With no readiness probe, a crashing pod is available for a moment at each start.
        let still_fails = is_failing && before == Some(Reason::PodsFailing);
        return if still_fails {
            PodState::Down
        } else {
            PodState::Available
        };
    }
    let is_in_time = |since| observed.now < after(since, TIME_TO_START);
    let is_recent = workload.replicas == 0
        || !progress.is_observed
        || progress.short_since.is_some_and(is_in_time);
    let reports = observed.previous.version(build.id()).into_iter();
    let mut groups = reports.flat_map(|report| &report.worker_groups);
    let was_off =
        groups.any(|it| build.group() == Some(it.name.as_str()) && it.replicas == Some(0));
    let is_waking = was_off || matches!(before, Some(Reason::ScaledToZero | Reason::PodsStarting));
    let has_a_pod = workload.replicas > 0 && progress.available > 0;
    if is_recent && !is_failing && (has_a_pod || is_waking) {
        PodState::Starting
    } else {
        PodState::Down
    }
}

/// A pod that waits for a node is no failure, since a cluster may add one.
pub(super) fn is_failing(facts: &Facts, build: &Build) -> bool {
    let failure = facts.pod_failures.get(build.id());
    build.workload.failure.is_some()
        || failure.is_some_and(|failure| *failure != PodFailure::Unschedulable)
}

/// Whether the pods of a target that is current let the worker be Ready. After an edit they must
/// all be up to date. A worker that is Ready stays so through a restart and through autoscaling.
pub(super) fn are_ready(
    observed: &Observed,
    facts: &Facts,
    desired: &DesiredWorker,
    build: &Build,
) -> bool {
    let (progress, was_ready) = (&build.workload.progress, observed.was_ready());
    let is_declared = matches!(ReplicaOwner::of(observed, build), ReplicaOwner::Spec(_));
    match state(observed, facts, desired, build) {
        PodState::Off => true,
        _ if progress.missed_deadline => false,
        PodState::Available if progress.outdated > 0 => was_ready && !is_failing(facts, build),
        PodState::Available => was_ready || progress.is_observed,
        PodState::Starting => was_ready && !is_declared,
        PodState::Down => false,
    }
}

/// Returns the phase of a build whose pods are not ready.
pub(super) fn wait(facts: &Facts, build: &Build) -> Phase {
    let failure = facts.pod_failures.get(build.id()).cloned();
    match &build.workload.failure {
        _ if build.workload.progress.missed_deadline => Phase::DeadlineMissed,
        Some(why) => Phase::PodsRefused(why.clone()),
        None => Phase::AwaitingPods(failure),
    }
}

/// Asks why the current build's pods are not ready, unless all is well with them.
pub(super) fn part(observed: &Observed) -> Work {
    let current = observed.temporal().current.as_deref();
    let (Goal::Run(..), Some(current)) = (observed.goal, current) else {
        return Work::default();
    };
    let was_failing = observed.previous_health() == Some(Reason::PodsFailing);
    let is_unwell = |build: &Build| {
        let progress = &build.workload.progress;
        let is_well = progress.is_available && progress.outdated <= 0 && !was_failing;
        !is_well && build.workload.replicas > 0
    };
    let asks = observed.parts(current).into_iter().any(is_unwell);
    Work::ask(asks.then(|| Question::PodFailure(current.into())))
}
