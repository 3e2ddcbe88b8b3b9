//! The part of a plan that keeps the rollout records in the versions' metadata up to date.

use super::{Action, Facts, Goal, Observed, Question, Work};
use crate::workers::rollout_record::RolloutRecord;

/// Returns the write that must come before any change to the target's routing.
pub(super) fn of_target(observed: &Observed) -> Option<Action> {
    let (Goal::Run(_, target), course) = (observed.goal, observed.course) else {
        return None;
    };
    let is_due = course.record != course.stored && observed.temporal().version(target).is_some();
    is_due.then(|| Action::Record(target.into(), Box::new(course.record.clone())))
}

/// A new template ends the rollout of the build before, which starts afresh if it ever comes back.
pub(super) fn part(observed: &Observed, facts: &Facts) -> Work {
    let end = |build_id: &str| {
        let ended = ending(observed, facts, build_id)?;
        Some(match facts.versions.get(build_id) {
            Some(_) => Work::act(Action::Record(build_id.into(), Box::new(ended))),
            None => Work::ask([Question::Version(build_id.into())]),
        })
    };
    observed.own_builds().filter_map(end).collect()
}

/// Returns the record of a former target, until its version's metadata is seen to have it.
fn ending(observed: &Observed, facts: &Facts, build_id: &str) -> Option<RolloutRecord> {
    let is_former = matches!(observed.goal, Goal::Run(_, target) if target != build_id);
    if !is_former || observed.temporal().version(build_id).is_none() {
        return None;
    }
    let mut record = observed.previous.version(build_id)?.rollout.clone()?;
    if observed.previous_target(build_id).is_some() {
        record = record.is_underway().then(|| record.ended().revised())?;
    }
    match facts.versions.get(build_id).map(|it| &it.rollout_record) {
        Some(stored) if !stored.is_underway() => None,
        Some(stored) if stored.revision >= record.revision => Some(stored.ended().revised()),
        _ => Some(record),
    }
}

/// Returns the copy that the status keeps.
pub(super) fn copy(observed: &Observed, facts: &Facts, build_id: &str) -> Option<RolloutRecord> {
    if !observed.rolls_out(build_id) {
        return ending(observed, facts, build_id);
    }
    let record = &observed.course.record;
    (*record != RolloutRecord::default()).then(|| record.clone())
}
