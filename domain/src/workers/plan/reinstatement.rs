//! Which build gets the routing back when a new resource takes over from one that was being deleted.

use jiff::SignedDuration;

use super::manager::{Manager, is_same_identity};
use super::{Build, Goal, Observed, after, groups};

/// Kubernetes rounds a creation time down to the second, and its clock is not Temporal's.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(5);

/// Returns the build that was current until an earlier resource's deletion withdrew the routing.
/// Only a deletion leaves no version current as our last change, so Temporal's own record shows it.
fn withdrawn<'a>(observed: &'a Observed) -> Option<&'a str> {
    let live = observed.temporal();
    let is_our_doing = Manager::of(observed) == Manager::Us
        && is_same_identity(observed.identity, &live.last_modifier);
    if live.current.is_some() || live.ramp.is_some() || !is_our_doing {
        return None;
    }
    let last = (live.versions.iter()).max_by_key(|it| (it.deactivated_at, it.last_current_at))?;
    let is_inherited = last.deactivated_at? < after(observed.created, CLOCK_SLACK);
    let was_last_current =
        (live.versions.iter()).all(|it| it.last_current_at <= last.last_current_at);
    // The deletion may have removed the version that was current, and left only older ones.
    let lasted_to_the_end = last.deactivated_at >= live.current_changed_at;
    (is_inherited && was_last_current && lasted_to_the_end && last.last_current_at.is_some())
        .then_some(last.build_id.as_str())
}

/// Returns the build that is to be current again, with no gate and no ramp. One that is not the
/// target counts only while it has pods, as nothing would start them.
pub(super) fn awaited<'a>(observed: &'a Observed) -> Option<&'a str> {
    let Goal::Run(_, target) = observed.goal else {
        return None;
    };
    let build_id = withdrawn(observed)?;
    let is_wanted = if build_id == target {
        !observed.is_aborted()
    } else {
        has_pods(observed, build_id)
    };
    is_wanted.then_some(build_id)
}

/// Returns that build once its pods are ready.
pub(super) fn due<'a>(observed: &'a Observed) -> Option<&'a str> {
    awaited(observed).filter(|build_id| has_pods(observed, build_id))
}

fn has_pods(observed: &Observed, build_id: &str) -> bool {
    // The weakest group is one with pods if there is any, so it does not show one that we stopped.
    let is_in_use = |part: &Build| {
        part.spared.is_none() && !(part.workload.is_retired() && part.workload.replicas == 0)
    };
    let is_up = |part: &Build| part.workload.replicas > 0 && part.workload.healthy_since.is_some();
    groups::missing(observed, build_id).is_none()
        && observed.needed_parts(build_id).into_iter().all(is_in_use)
        && observed.build(build_id).is_some_and(is_up)
}
