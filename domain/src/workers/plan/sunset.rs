//! The part of a plan that removes a build that no longer serves: first its autoscaler, then its
//! pods, its Deployment and its version.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use self::SunsetState::*;
use super::manager::Manager;
use super::replicas::{self, ReplicaOwner};
use super::{
    Action, Build, Facts, Goal, Observed, Question, Spared, Work, after, scaling, secret_gate,
};
use crate::condition::to_second;
use crate::workers::deployment::{Edit, Stage};
use crate::workers::desired::SunsetDelays;
use crate::workers::status::VersionStatus;

/// However seldom Temporal is polled, a workflow that is pinned late gets a pod within a minute.
const BETWEEN_LOOKS: SignedDuration = SignedDuration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SunsetState {
    /// A Service says that it may still send work to the build.
    Draining,
    /// The build polls another Service, so what this one says of it is no reason to stop it.
    Elsewhere,
    /// The build waits for a delay to end at this time, or else for its last pods to go.
    Waiting(Option<Timestamp>),
    /// A workflow can be pinned without a change of the version's status, so each step asks first.
    Unchecked,
    Pinned,
    RemovingAutoscaler,
    ScalingDown,
    DeletingDeployment,
    /// The Deployment has gone, though the version may have work.
    Stranded,
    /// Only another manager can delete the version, or its metadata tracks a run that has yet to go.
    Kept,
    DeletingVersion,
}

impl SunsetState {
    pub(super) fn has_work(self) -> bool {
        matches!(self, Draining | Elsewhere | Pinned | Stranded)
    }
}

/// Returns `None` for a build that serves, or is not ours. Of a build's parts, one that is still
/// needed speaks for it, and else one that is not yet due to go.
pub(super) fn state(observed: &Observed, facts: &Facts, build_id: &str) -> Option<SunsetState> {
    if observed.is_leftover(build_id) {
        return Some(of_leftover(observed, facts, build_id));
    }
    let parts = observed.parts(build_id).into_iter();
    let states = parts.filter_map(|part| of_part(observed, facts, part));
    states.min_by_key(|state| {
        let is_waiting = matches!(state, Waiting(_));
        (!state.has_work(), *state == DeletingDeployment, is_waiting)
    })
}

fn of_part(observed: &Observed, facts: &Facts, build: &Build) -> Option<SunsetState> {
    let build_id = build.id();
    let delays = match observed.goal {
        _ if observed.serves(build_id) => return None,
        // This is an aborted target, which no workflow needs once it has drained.
        Goal::Run(_, target) if target == build_id => SunsetDelays::default(),
        Goal::Run(desired, _) => desired.sunset,
        Goal::Remove { skip_drain: false } => SunsetDelays::default(),
        Goal::Remove { skip_drain: true } => return Some(DeletingDeployment),
    };
    Some(match build.spared {
        Some(Spared::Needed) => Draining,
        Some(Spared::AsItIs) => Elsewhere,
        None if observed.status_of(build_id).may_get_work() => Draining,
        None => of_idle(observed, facts, build, delays),
    })
}

fn of_idle(observed: &Observed, facts: &Facts, build: &Build, delays: SunsetDelays) -> SunsetState {
    let workload = &build.workload;
    let owner = ReplicaOwner::of(observed, build);
    // If the user's own autoscaler lifts our zero, we do not fight it.
    let has_users_autoscaler = owner == ReplicaOwner::UsersAutoscaler;
    let retired_at = match workload.stage {
        Stage::Retired(at) if workload.replicas == 0 || has_users_autoscaler => Some(at),
        _ => None,
    };
    let drained_since = drained_since(observed, build.id());
    let scale_down_at = drained_since.map(|since| after(since, delays.scale_down));
    let delete_at = drained_since
        .and(retired_at)
        .map(|at| after(at, delays.delete));
    let until = scale_down_at
        .into_iter()
        .chain(delete_at)
        .find(|at| observed.now < *at);
    // A build that never took traffic may register until its pods have gone, and leave a version.
    let is_stopping = drained_since.is_none() && retired_at.is_some() && workload.pods > 0;
    // An aborted target keeps its Deployment and its version, which hold its place and its record.
    let is_kept = retired_at.is_some() && observed.rolls_out(build.id());
    if until.is_some() || is_kept || (is_stopping && !has_users_autoscaler) {
        let mut parked = facts.parked_and_pinned.iter().flatten();
        let is_pinned = workload.replicas == 0 && parked.any(|id| id == build.id());
        return if is_pinned { Pinned } else { Waiting(until) };
    }
    match facts.pinned.get(build.id()) {
        None => Unchecked,
        Some(true) => Pinned,
        Some(false) if retired_at.is_some() => DeletingDeployment,
        Some(false) if owner == ReplicaOwner::TemplatesAutoscaler => RemovingAutoscaler,
        Some(false) => ScalingDown,
    }
}

fn of_leftover(observed: &Observed, facts: &Facts, build_id: &str) -> SunsetState {
    let (status, skips_drain) = (observed.status_of(build_id), skips_drain(observed));
    if status.takes_new_work() || (status.may_get_work() && !skips_drain) {
        return Stranded;
    }
    match facts.pinned.get(build_id) {
        _ if matches!(Manager::of(observed), Manager::Inherited | Manager::Other) => Kept,
        None if !skips_drain => Unchecked,
        Some(true) if !skips_drain => Stranded,
        _ if secret_gate::remains(observed, facts, build_id) => Kept,
        _ => DeletingVersion,
    }
}

fn skips_drain(observed: &Observed) -> bool {
    matches!(observed.goal, Goal::Remove { skip_drain: true })
}

/// Returns when a build's sunset delays began. A build that never took traffic has no delays. One
/// that Temporal has forgotten, as on the wrong Service, gets them so that the user can notice.
pub(super) fn drained_since(observed: &Observed, build_id: &str) -> Option<Timestamp> {
    let previous = observed.previous.version(build_id);
    let recorded = previous.and_then(|report| Some(report.drained_since.as_ref()?.0));
    let first_seen = recorded.or(Some(to_second(observed.now)));
    let version = observed.temporal().version(build_id);
    match observed.status_of(build_id) {
        status if status.may_get_work() => None,
        VersionStatus::Drained => version?.drained_since.or(first_seen),
        _ if previous?.status.may_get_work() => first_seen,
        _ => recorded,
    }
}

pub(super) fn part(observed: &Observed, facts: &Facts) -> Work {
    let steps = |build_id: &str| -> Option<Work> {
        let whole = state(observed, facts, build_id)?;
        let parts = observed.parts(build_id);
        if parts.is_empty() {
            return Some(next_step(observed, facts, build_id, None, whole));
        }
        let steps = parts.into_iter().filter_map(|part| {
            let state = match of_part(observed, facts, part)? {
                // A build that has lost a group could not be revived, so its parts go together.
                DeletingDeployment if whole != DeletingDeployment => Waiting(None),
                state => state,
            };
            Some(next_step(observed, facts, build_id, Some(part), state))
        });
        Some(steps.collect())
    };
    observed.own_builds().filter_map(steps).collect()
}

fn next_step(
    observed: &Observed,
    facts: &Facts,
    build_id: &str,
    part: Option<&Build>,
    state: SunsetState,
) -> Work {
    let is_in_status = observed.previous.own_builds().any(|own| own == build_id);
    let resize = |build, replicas, stage| {
        let edit = Edit {
            replicas,
            stage,
            ..Edit::default()
        };
        replicas::apply(observed, build, edit)
    };
    let draining_size = match (state, part) {
        (Draining, Some(build)) => replicas::draining_size(observed, build),
        _ => None,
    };
    match (state, part) {
        (Draining | Pinned, Some(build)) => match build.workload.stage {
            _ if needs_a_pod(build) => match stays_off(observed, facts, build) {
                Ok(false) => resize(build, Some(1), Some(Stage::Revived)),
                verdict => resize(build, None, None) + Work::ask(verdict.err()),
            },
            Stage::Serving | Stage::Revived => {
                resize(build, build.scaled_size().or(draining_size), None)
            }
            Stage::Retiring | Stage::Retired(_) => resize(build, None, Some(Stage::Serving)),
        },
        (Elsewhere, Some(build)) => {
            let size = scaling::is_left_asleep(observed, build).then_some(1);
            resize(build, size, None)
        }
        (Waiting(until), Some(build)) if build.workload.replicas == 0 => {
            resize(build, build.scaled_size(), None)
                + Work::wake(until)
                + watch_parked(observed, facts)
        }
        (Waiting(until), Some(build)) => {
            resize(build, build.scaled_size(), None) + Work::wake(until)
        }
        (Unchecked, _) => Work::ask([Question::Pinned(build_id.into())]),
        (RemovingAutoscaler, Some(build)) => resize(build, None, Some(Stage::Retiring)),
        (ScalingDown, Some(build)) => {
            let retired = Stage::Retired(to_second(observed.now));
            resize(build, Some(0), Some(retired))
        }
        (DeletingDeployment, Some(build)) if is_in_status => {
            Work::act(Action::Delete(build.workload.id()))
        }
        (DeletingVersion, _) => Work::act(Action::DeleteVersion {
            build_id: build_id.into(),
            skip_drainage: skips_drain(observed),
        }),
        _ => Work::default(),
    }
}

/// A zero is left to an autoscaler that can lift it, since that autoscaler may have set it.
pub(super) fn needs_a_pod(build: &Build) -> bool {
    let is_our_zero = matches!(build.workload.stage, Stage::Retired(_));
    let autoscaler = build.autoscaler.as_ref();
    let is_lifted =
        build.scaling.is_some() || autoscaler.is_some_and(|autoscaler| autoscaler.lifts_from_zero);
    build.workload.replicas == 0 && (is_our_zero || !is_lifted)
}

/// A group that the spec has at zero gets a pod only once tasks wait for its build, since the spec
/// may have moved that group's work to another group in a later build.
fn stays_off(observed: &Observed, facts: &Facts, build: &Build) -> Result<bool, Question> {
    let needed = observed.needed_parts(build.id());
    let is_needed = needed.iter().any(|part| part.group() == build.group());
    if is_needed || build.workload.is_retired() || observed.desired_group(build).is_none() {
        return Ok(false);
    }
    let backlogs = facts.backlogs(build.id())?;
    Ok(backlogs.iter().all(|backlog| backlog.tasks == 0))
}

/// One question covers all the idle builds that have no pods.
fn watch_parked(observed: &Observed, facts: &Facts) -> Work {
    let at_zero = observed.builds.iter().filter(|b| b.workload.replicas == 0);
    let idle = at_zero.filter(|build| !observed.status_of(build.id()).may_get_work());
    let mut builds = Vec::from_iter(idle.map(|build| build.id().to_owned()));
    let mut seen = BTreeSet::new();
    builds.retain(|build_id| seen.insert(build_id.clone()));
    let question = Question::Parked(builds);
    Work::ask(facts.parked_and_pinned.is_none().then_some(question))
        + Work::wake(after(observed.now, BETWEEN_LOOKS))
}
