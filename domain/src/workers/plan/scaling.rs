//! Which Deployments `autoscaling` sizes, in what role, and what the status says of it.

use super::{Build, Observed, Spared, judging};
use crate::event::Event;
use crate::reason::Reason;
use crate::workers::scaling::{Role, Scaling, ScalingReason, Share, Subject};
use crate::workers::status::{VersionReport, VersionStatus, WorkerDeploymentStatus};

/// The caller puts the size of each into its [`Build`], and then plans.
pub fn scaling_subjects(observed: &Observed) -> Vec<Subject> {
    let parts = observed.builds.iter();
    parts.filter_map(|part| subject(observed, part)).collect()
}

fn subject(observed: &Observed, part: &Build) -> Option<Subject> {
    let rules = observed.desired_group(part)?.autoscaling.clone()?;
    // The present Service does not show the work of a build that is spared.
    if part.autoscaler.is_some() || part.spared.is_some() || part.workload.is_retired() {
        return None;
    }
    let status = observed.status_of(part.id());
    Some(Subject {
        id: part.workload.id(),
        deployment: part.workload.name.clone(),
        rules,
        share: share(observed, part),
        role: role(observed, part)?,
        is_registered: status != VersionStatus::NotRegistered,
        shares_backlog: observed.temporal().ramp.is_some() && status.takes_new_work(),
        replicas: part.workload.replicas,
        reported: reported(observed, part),
    })
}

fn role(observed: &Observed, part: &Build) -> Option<Role> {
    let (id, status) = (part.id(), observed.status_of(part.id()));
    let is_judged = || judging::comparison(observed).is_some_and(|it| it.build_id == id);
    Some(match status {
        VersionStatus::Current if is_judged() => Role::Rising,
        VersionStatus::Current => Role::Current,
        _ if judging::stands_by(observed, id) => Role::StandingBy,
        _ if observed.serves(id) => Role::Rising,
        _ if status.may_get_work() => Role::Draining,
        VersionStatus::Drained => Role::Drained,
        _ => return None,
    })
}

fn share(observed: &Observed, part: &Build) -> Share {
    let mut share = Share::default();
    for other in observed.parts(part.id()) {
        let group = observed.desired_group(other);
        let queues = group.map(|it| it.task_queues).unwrap_or_default();
        if other.group() == part.group() {
            share.own_queues.extend_from_slice(queues);
        } else {
            // A queue may have moved between groups since an older build, so there the group that
            // declares it now only has the first try.
            let is_yet_to_try = group.is_some_and(|it| it.autoscaling.is_some())
                && other.workload.progress.available == 0;
            if observed.has_specs_groups(part.id()) || is_yet_to_try {
                share.other_queues.extend_from_slice(queues);
            }
            share.other_deployments.push(other.workload.name.clone());
        }
    }
    share
}

fn reported(observed: &Observed, part: &Build) -> Option<Scaling> {
    let version = observed.previous.version(part.id())?;
    let Some(name) = part.group() else {
        return version.scaling;
    };
    let mut groups = version.worker_groups.iter();
    groups.find(|group| group.name == name)?.scaling
}

/// Whether `autoscaling` left at zero a build that serves or polls another Service, and no longer
/// applies, so nothing would wake it.
pub(super) fn is_left_asleep(observed: &Observed, part: &Build) -> bool {
    let serves = observed.serves(part.id());
    let is_elsewhere = part.spared == Some(Spared::AsItIs) && !part.workload.is_retired();
    let is_lifted = match &part.autoscaler {
        Some(autoscaler) => autoscaler.lifts_from_zero,
        None if !serves => false,
        None => (observed.desired_group(part)).is_some_and(|group| group.replicas.is_some()),
    };
    let was_ours = part.scaling.is_none() && reported(observed, part).is_some();
    was_ours && part.workload.replicas == 0 && !is_lifted && (serves || is_elsewhere)
}

pub(super) fn report(observed: &Observed, part: &Build) -> Option<Scaling> {
    // The report is the only record that the zero is ours, so it stays until the zero has gone.
    if is_left_asleep(observed, part) {
        return reported(observed, part);
    }
    let group = observed.desired_group(part);
    if part.autoscaler.is_some() && group.is_some_and(|it| it.autoscaling.is_some()) {
        return Some(Scaling {
            desired_replicas: part.workload.replicas,
            reason: ScalingReason::OtherAutoscaler,
        });
    }
    part.scaling
}

fn is_overridden(version: &VersionReport) -> bool {
    let of_groups = version.worker_groups.iter().flat_map(|it| &it.scaling);
    let mut all = version.scaling.iter().chain(of_groups);
    all.any(|scaling| scaling.reason == ScalingReason::OtherAutoscaler)
}

pub(super) fn warnings(
    before: &WorkerDeploymentStatus,
    after: &WorkerDeploymentStatus,
) -> Vec<Event> {
    let mut warnings = Vec::new();
    for version in after.versions() {
        let id = &version.build_id;
        if is_overridden(version) && !before.version(id).is_some_and(is_overridden) {
            let message = format!(
                "Build {id} has another autoscaler, so autoscaling leaves its size to that. Remove \
                 one of the two."
            );
            warnings.push(Event::warning(Reason::AutoscalingOverridden, message));
        }
    }
    // A build can be both the target and the current version.
    warnings.dedup();
    warnings
}
