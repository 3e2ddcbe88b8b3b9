//! Which build may be current again with no gate and no ramp.

use jiff::{SignedDuration, Timestamp};

use super::after;
use crate::workers::live::{LiveDeployment, LiveVersion};

/// A return to a build is a rollback for this long after the build stopped being current.
const WINDOW: SignedDuration = SignedDuration::from_hours(1);

/// Whether `target` was lately left for newer builds. It all comes from Temporal's own times, so
/// it holds after a restart, and for changes by hand.
pub(super) fn is_rollback(live: &LiveDeployment, target: &str, now: Timestamp) -> bool {
    let Some(version) = live.version(target) else {
        return false;
    };
    let (Some(became_current), Some(stopped)) = (version.last_current_at, version.deactivated_at)
    else {
        return false;
    };
    // With no current version, the user went back from this build to unversioned workers.
    if live.current.is_none() || live.ramp_to(target).is_some() || now >= after(stopped, WINDOW) {
        return false;
    }
    let successors: Vec<&LiveVersion> = live
        .versions
        .iter()
        .filter(|other| other.last_current_at > Some(became_current))
        .collect();
    let was_rolled_back_from = successors
        .iter()
        .any(|other| other.first_active_at < version.first_active_at);
    // Temporal keeps one time for the end of being current and for the end of a later ramp.
    let has_ramped_since = successors
        .iter()
        .any(|other| other.last_current_at < Some(stopped));
    // Once the build that replaced it is deleted, nothing says whether that one was older.
    let replacement_is_known = successors
        .iter()
        .any(|other| other.first_active_at <= Some(stopped));
    replacement_is_known && !was_rolled_back_from && !has_ramped_since
}
