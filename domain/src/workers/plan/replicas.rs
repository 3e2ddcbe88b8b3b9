//! The part of a plan that creates the target, and keeps the builds that are needed at their size.

use jiff::{SignedDuration, Timestamp};

use super::{Action, Build, Facts, Goal, Observed, Work, after, groups, judging, scaling};
use crate::condition::to_second;
use crate::digest::fingerprint;
use crate::workers::deployment::{Edit, Stage};
use crate::workers::desired::DesiredWorker;
use crate::workers::group::WorkloadId;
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
    /// The spec has no count, so `autoscaling` sets it, or else the user does, by hand or with a
    /// scaler that we cannot see.
    User,
}

impl ReplicaOwner {
    pub(super) fn of(observed: &Observed, build: &Build) -> Self {
        let declared = observed.desired_group(build).and_then(|it| it.replicas);
        match &build.autoscaler {
            Some(autoscaler) if autoscaler.from_template => Self::TemplatesAutoscaler,
            Some(_) => Self::UsersAutoscaler,
            None => declared.map_or(Self::User, Self::Spec),
        }
    }
}

pub(super) fn part(observed: &Observed, facts: &Facts) -> Work {
    let Goal::Run(desired, target) = observed.goal else {
        return Work::default();
    };
    let names = desired.groups.iter().map(|group| group.name);
    let missing = names.filter(|name| observed.part(target, *name).is_none());
    let creates = missing.map(|name| {
        let size = entry_size(observed, desired, target, name);
        Work::act(Action::Create(WorkloadId::new(target, name), size))
    });
    let serving = observed.builds.iter().filter(|b| observed.serves(b.id()));
    let edits = serving.map(|build| {
        let handover_ends = autoscaler_removed_at(observed, build).map(|at| after(at, HANDOVER));
        apply(observed, build, serving_edit(observed, desired, build)) + Work::wake(handover_ends)
    });
    creates.chain(edits).collect::<Work>() + remove_dropped(observed, facts, desired, target)
}

/// Under a custom build ID a group is removed in place. It goes once the others have their pods,
/// since one of them may be taking its work over.
fn remove_dropped(
    observed: &Observed,
    facts: &Facts,
    desired: &DesiredWorker,
    target: &str,
) -> Work {
    let are_ready = desired.groups.iter().all(|group| {
        observed.part(target, group.name).is_some_and(|part| {
            let workload = &part.workload;
            let is_up = workload.healthy_since.is_some() && workload.progress.outdated <= 0;
            workload.runs(desired) && (is_up || workload.replicas == 0)
        })
    });
    // During a hold, the spec's groups are those of the next build.
    if !are_ready || desired.is_held {
        return Work::default();
    }
    let parts = observed.parts(target).into_iter();
    let dropped = parts.filter(|part| desired.group(part.group()).is_none());
    dropped
        .map(|part| match groups::busy_queue(observed, facts, part) {
            Ok(None) => Work::act(Action::Delete(part.workload.id())),
            verdict => Work::ask(verdict.err()),
        })
        .collect()
}

/// Returns the size that `drainingDeployment` gives a build whose count is the spec's.
pub(super) fn draining_size(observed: &Observed, build: &Build) -> Option<i32> {
    let size = observed.desired_group(build)?.draining_replicas?;
    let is_declared = matches!(ReplicaOwner::of(observed, build), ReplicaOwner::Spec(_));
    let is_handed_over = autoscaler_removed_at(observed, build).is_none();
    (is_declared && is_handed_over).then_some(size)
}

/// Makes an action of what the edit would change. It also brings the build's labels up to
/// date, and its connection too unless its pods are going.
pub(super) fn apply(observed: &Observed, build: &Build, mut edit: Edit) -> Work {
    let workload = &build.workload;
    let stage = edit.stage.unwrap_or(workload.stage);
    edit.connection = build.connection_changed && stage.takes_autoscaler();
    let group = observed.desired_group(build);
    edit.labels = group.is_some_and(|group| *group.labels != workload.added_labels);
    edit.stage.take_if(|stage| *stage == workload.stage);
    edit.replicas.take_if(|count| *count == workload.replicas);
    if edit == Edit::default() {
        return Work::default();
    }
    Work::act(Action::Edit(workload.id(), edit))
}

pub(super) fn serving_edit(observed: &Observed, desired: &DesiredWorker, build: &Build) -> Edit {
    let (is_target, applied) = (observed.rolls_out(build.id()), &build.workload.applied);
    let group = desired.group(build.group());
    let settings = group.map(|group| fingerprint(&group.settings));
    let follows_spec = is_target && group.is_some();
    Edit {
        replicas: serving_size(observed, desired, build),
        stage: Some(Stage::Serving),
        template: follows_spec && !build.workload.runs(desired),
        settings: follows_spec && applied.settings != settings,
        ..Edit::default()
    }
}

/// Returns `None` where the count is to be left as it is.
fn serving_size(observed: &Observed, desired: &DesiredWorker, build: &Build) -> Option<i32> {
    let (id, replicas) = (build.id(), build.workload.replicas);
    let status = observed.status_of(id);
    let is_rising = (observed.rolls_out(id) || judging::stands_by(observed, id))
        && status != VersionStatus::Current;
    let entry_size = entry_size(observed, desired, id, build.group());
    let follows_autoscaled = predecessors(observed, id)
        .any(|other| other.group() == build.group() && other.autoscaler.is_some());
    let previous = observed.previous.version(id);
    match (build.workload.stage, ReplicaOwner::of(observed, build)) {
        // The zero is ours, and no HorizontalPodAutoscaler lifts a Deployment from zero.
        (Stage::Retired(_), _) if replicas == 0 => Some(entry_size),
        _ if scaling::is_left_asleep(observed, build) => Some(entry_size),
        (_, ReplicaOwner::TemplatesAutoscaler | ReplicaOwner::UsersAutoscaler) => None,
        (Stage::Revived, _) => Some(entry_size.max(replicas)),
        _ if is_rising && replicas == 0 => Some(entry_size),
        (_, ReplicaOwner::User) => build.scaled_size(),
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
fn entry_size(
    observed: &Observed,
    desired: &DesiredWorker,
    build_id: &str,
    group: Option<&str>,
) -> i32 {
    let declared = desired.group(group).and_then(|group| group.replicas);
    // After a rollback by hand, the build that had the traffic is already draining.
    let was_current = observed.previous.current_version.iter();
    let displaced = was_current.filter_map(|report| observed.part(&report.build_id, group));
    let size = predecessors(observed, build_id)
        .filter(|other| other.group() == group)
        .chain(displaced.filter(|other| other.id() != build_id))
        .filter(|other| !matches!(ReplicaOwner::of(observed, other), ReplicaOwner::Spec(_)))
        .map(|other| other.workload.replicas)
        .fold(declared.unwrap_or(1), i32::max);
    let rules = desired.group(group).and_then(|it| it.autoscaling.as_ref());
    rules.map_or(size, |rules| size.max(rules.min).min(rules.max))
}

/// Returns when the build lost its autoscaler, for as long as the handover from it lasts.
pub(super) fn autoscaler_removed_at(observed: &Observed, build: &Build) -> Option<Timestamp> {
    let previous = observed.previous.version(build.id())?;
    let (autoscaler, recorded) = match build.group() {
        Some(name) => {
            let group = previous.worker_groups.iter().find(|it| it.name == name)?;
            (&group.autoscaler, &group.autoscaler_removed_at)
        }
        None => (&previous.autoscaler, &previous.autoscaler_removed_at),
    };
    let removed_at = match autoscaler {
        Some(_) => to_second(observed.now),
        None => recorded.as_ref()?.0,
    };
    let is_recent = observed.now < after(removed_at, HANDOVER);
    (build.autoscaler.is_none() && is_recent).then_some(removed_at)
}
