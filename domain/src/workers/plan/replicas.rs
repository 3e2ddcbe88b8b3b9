//! The part of a plan that creates the target, and keeps the builds that are needed at their size.

use jiff::{SignedDuration, Timestamp};

use super::{Action, Build, Goal, Observed, Work, after, judging};
use crate::condition::to_second;
use crate::digest::fingerprint;
use crate::workers::deployment::{Edit, Stage};
use crate::workers::desired::DesiredWorker;
use crate::workers::status::VersionStatus;

/// A replica count outlives its autoscaler by this long. Replacing an autoscaler, or swapping it
/// for a fixed count, takes two writes that can arrive in either order.
const HANDOVER: SignedDuration = SignedDuration::from_secs(30);

/// Who sets a build's replica count until we retire it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ReplicaOwner {
    /// A template attached this autoscaler, and removes it once the build is retiring.
    TemplatesAutoscaler,
    /// The user attached this autoscaler, so it stays.
    UsersAutoscaler,
    Spec(i32),
    /// The spec has no count, so the user sets it, by hand or with a scaler that we cannot see.
    User,
}

impl ReplicaOwner {
    pub(super) fn of(observed: &Observed, build: &Build) -> Self {
        match (&build.autoscaler, observed.goal) {
            (Some(autoscaler), _) if autoscaler.from_template => Self::TemplatesAutoscaler,
            (Some(_), _) => Self::UsersAutoscaler,
            (None, Goal::Run(desired, _)) => desired.replicas.map_or(Self::User, Self::Spec),
            (None, Goal::Remove { .. }) => Self::User,
        }
    }
}

pub(super) fn part(observed: &Observed) -> Work {
    let Goal::Run(desired, target) = observed.goal else {
        return Work::default();
    };
    let create = Action::Create(target.into(), entry_size(observed, desired, target));
    let create = observed.build(target).is_none().then(|| Work::act(create));
    let serving = observed.builds.iter().filter(|b| observed.serves(b.id()));
    let edits = serving.map(|build| {
        let handover_ends = autoscaler_removed_at(observed, build).map(|at| after(at, HANDOVER));
        apply(build, serving_edit(observed, desired, build)) + Work::wake(handover_ends)
    });
    create.into_iter().chain(edits).collect()
}

/// Makes an action of what the edit would change. It also brings the build's connection up to
/// date, unless its pods are going.
pub(super) fn apply(build: &Build, mut edit: Edit) -> Work {
    let workload = &build.workload;
    let stage = edit.stage.unwrap_or(workload.stage);
    edit.connection = build.connection_changed && stage.takes_autoscaler();
    edit.stage.take_if(|stage| *stage == workload.stage);
    edit.replicas.take_if(|count| *count == workload.replicas);
    if edit == Edit::default() {
        return Work::default();
    }
    Work::act(Action::Edit(build.id().into(), edit))
}

pub(super) fn serving_edit(observed: &Observed, desired: &DesiredWorker, build: &Build) -> Edit {
    let (is_target, applied) = (observed.rolls_out(build.id()), &build.workload.applied);
    Edit {
        replicas: serving_size(observed, desired, build),
        stage: Some(Stage::Serving),
        template: is_target && !build.workload.runs(desired),
        settings: is_target && applied.settings != Some(fingerprint(&desired.settings)),
        connection: false,
    }
}

/// Returns `None` where the count is to be left as it is.
fn serving_size(observed: &Observed, desired: &DesiredWorker, build: &Build) -> Option<i32> {
    let (id, replicas) = (build.id(), build.workload.replicas);
    let status = observed.status_of(id);
    let is_rising = (observed.rolls_out(id) || judging::stands_by(observed, id))
        && status != VersionStatus::Current;
    let entry_size = entry_size(observed, desired, id);
    let follows_autoscaled = predecessors(observed, id).any(|other| other.autoscaler.is_some());
    let previous = observed.previous.version(id);
    match (build.workload.stage, ReplicaOwner::of(observed, build)) {
        // The zero is ours, and no HorizontalPodAutoscaler lifts a Deployment from zero.
        (Stage::Retired(_), _) if replicas == 0 => Some(entry_size),
        (_, ReplicaOwner::TemplatesAutoscaler | ReplicaOwner::UsersAutoscaler) => None,
        (Stage::Revived, _) => Some(entry_size.max(replicas)),
        _ if is_rising && replicas == 0 => Some(entry_size),
        (_, ReplicaOwner::User) => None,
        (_, ReplicaOwner::Spec(count)) if count >= replicas => Some(count),
        // The build was sized for an autoscaled one's load, and its own autoscaler may follow.
        _ if is_rising && follows_autoscaled => None,
        // Templates go by the status, so they have had no chance to add an autoscaler yet.
        _ if previous.is_some_and(|previous| previous.status != status) => None,
        _ if autoscaler_removed_at(observed, build).is_some() => None,
        (_, ReplicaOwner::Spec(count)) => Some(count),
    }
}

/// Returns the builds whose traffic this build would take.
fn predecessors<'a>(observed: &'a Observed, build_id: &'a str) -> impl Iterator<Item = &'a Build> {
    let others = observed.builds.iter().filter(move |b| b.id() != build_id);
    others.filter(|other| observed.status_of(other.id()).takes_new_work())
}

/// Returns the size at which a build starts or restarts, which is enough for all the traffic.
fn entry_size(observed: &Observed, desired: &DesiredWorker, build_id: &str) -> i32 {
    // After a rollback by hand, the build that had the traffic is already draining.
    let was_current = observed.previous.current_version.iter();
    let displaced = was_current.filter_map(|report| observed.build(&report.build_id));
    predecessors(observed, build_id)
        .chain(displaced.filter(|other| other.id() != build_id))
        .filter(|other| !matches!(ReplicaOwner::of(observed, other), ReplicaOwner::Spec(_)))
        .map(|other| other.workload.replicas)
        .fold(desired.replicas.unwrap_or(1), i32::max)
}

/// Returns when the build lost its autoscaler, for as long as the handover from it lasts.
pub(super) fn autoscaler_removed_at(observed: &Observed, build: &Build) -> Option<Timestamp> {
    let previous = observed.previous.version(build.id())?;
    let removed_at = match previous.autoscaler {
        Some(_) => to_second(observed.now),
        None => previous.autoscaler_removed_at.as_ref()?.0,
    };
    let is_recent = observed.now < after(removed_at, HANDOVER);
    (build.autoscaler.is_none() && is_recent).then_some(removed_at)
}
