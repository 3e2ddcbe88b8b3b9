//! When the target is judged, and against which build.

use jiff::Timestamp;

use super::{Build, Goal, Observed, after, groups, manager, ramp};
use crate::workers::analysis::{Comparison, Exposure};
use crate::workers::status::VersionStatus;

/// Returns what is to be judged now. A settled worker has nothing.
pub fn comparison(observed: &Observed) -> Option<Comparison> {
    let Goal::Run(desired, target) = observed.goal else {
        return None;
    };
    let is_ours = manager::holder_under(observed, desired.strategy, target).is_none();
    if desired.analysis.is_none() || observed.is_aborted() || !is_ours {
        return None;
    }
    let (live, record) = (observed.temporal(), &observed.course.record);
    let first_ramp = record.withdrawal.as_ref().map(|it| it.ramping_since.0);
    let mut baseline = live.current.clone();
    let (since, step_since, exposure) = match (ramp::live(observed), ramp::withdrawn(observed)) {
        (Some(ramp), _) => (
            first_ramp.or(ramp.since).unwrap_or(ramp::step_since(ramp)),
            ramp::step_since(ramp),
            Exposure::Ramp(ramp.percentage),
        ),
        (None, Some(withdrawal)) => (
            withdrawal.ramping_since.0,
            withdrawal.step_since.0,
            Exposure::Withdrawn(withdrawal.percentage as f32),
        ),
        (None, None) => {
            probation_until(observed)?;
            baseline = predecessor(observed).map(|build| build.id().into());
            let promoted_at = live.version(target)?.last_current_at?;
            (promoted_at, promoted_at, Exposure::Promoted)
        }
    };
    Some(Comparison {
        build_id: target.into(),
        baseline,
        since: record
            .judged_since
            .iter()
            .fold(since, |at, it| at.max(it.0)),
        step_since,
        exposure,
    })
}

/// Returns the build that was current before the target became so, if it can still be run.
pub(super) fn predecessor<'a>(observed: &'a Observed) -> Option<&'a Build> {
    let Goal::Run(_, target) = observed.goal else {
        return None;
    };
    if observed.status_of(target) != VersionStatus::Current {
        return None;
    }
    let others = observed.temporal().versions.iter();
    let others = others.filter(|it| it.build_id != target && it.last_current_at.is_some());
    let last = others.max_by_key(|version| version.last_current_at)?;
    // If the one before has been deleted, an older build may be left, perhaps one that was aborted.
    let promoted_at = observed.temporal().version(target)?.last_current_at;
    if last.deactivated_at.is_some() && last.deactivated_at < promoted_at {
        return None;
    }
    let build = observed.build(&last.build_id);
    build.filter(|build| build.spared.is_none() && groups::missing(observed, build.id()).is_none())
}

/// Returns the end of `afterPromotion`, while that lasts. A return to an older build is not judged,
/// since a failure would bring back the build that it fled from.
pub(super) fn probation_until(observed: &Observed) -> Option<Timestamp> {
    let Goal::Run(desired, target) = observed.goal else {
        return None;
    };
    let (live, length) = (observed.temporal(), desired.analysis?.after_promotion);
    let (new, old) = (
        live.version(target)?,
        live.version(predecessor(observed)?.id())?,
    );
    let until = after(new.last_current_at?, length);
    let is_newer = old.first_active_at <= new.first_active_at;
    (length.is_positive() && observed.now < until && is_newer).then_some(until)
}

/// Whether the build keeps its pods, or gets them back, so that it can replace the target.
pub(super) fn stands_by(observed: &Observed, build_id: &str) -> bool {
    (observed.is_aborted() || probation_until(observed).is_some())
        && predecessor(observed).is_some_and(|build| build.id() == build_id)
}
