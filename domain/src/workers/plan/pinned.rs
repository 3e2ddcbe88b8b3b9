//! What the status shows of the workflows that hold old builds. No action depends on these counts.

use std::collections::BTreeSet;

use super::sunset::{self, SunsetState};
use super::{Facts, Goal, Observed, Question, Tally, Work};
use crate::workers::status::VersionStatus;

/// A count is shown anew only once it has changed by more than one part in this many.
const PRECISION: u64 = 10;

pub(super) fn part(observed: &Observed, facts: &Facts) -> Work {
    let own = observed.own_builds();
    let own = own.filter(|id| may_be_held(observed, facts, id));
    let own = own.filter_map(|id| count(observed, facts, id).err());
    let unknown = unknown_builds(observed);
    let unknown = unknown.filter_map(|id| count_unknown(observed, facts, id).err());
    Work::ask(BTreeSet::from_iter(own.chain(unknown)))
}

fn may_be_held(observed: &Observed, facts: &Facts, build_id: &str) -> bool {
    // The workflows of a spared build are on another Service.
    let is_spared = observed.build(build_id).is_some_and(|b| b.spared.is_some());
    !is_spared && sunset::state(observed, facts, build_id).is_some_and(SunsetState::has_work)
}

fn count_all(facts: &Facts, tally: Tally) -> Result<i64, Question> {
    let count = facts.counts.get(&tally).copied();
    count.ok_or(Question::Count(tally))
}

fn count(observed: &Observed, facts: &Facts, build_id: &str) -> Result<i64, Question> {
    let tally = Tally {
        builds: vec![build_id.into()],
        are_idle: !observed.status_of(build_id).may_get_work(),
    };
    count_all(facts, tally)
}

/// Returns the `pinnedWorkflows` of a deprecated version.
pub(super) fn shown_count(observed: &Observed, facts: &Facts, build_id: &str) -> Option<i64> {
    if !may_be_held(observed, facts, build_id) {
        let is_spared = observed.build(build_id).is_some_and(|b| b.spared.is_some());
        let is_drained = observed.status_of(build_id) == VersionStatus::Drained;
        return (is_drained && !is_spared).then_some(0);
    }
    let previous = observed.previous.version(build_id);
    let shown = previous.and_then(|report| report.pinned_workflows);
    match (shown, count(observed, facts, build_id).ok()) {
        (Some(shown), Some(new)) if shown.abs_diff(new) <= shown.unsigned_abs() / PRECISION => {
            Some(shown)
        }
        (shown, new) => new.or(shown),
    }
}

/// Returns the versions in Temporal of which Kubernetes has no trace, as after a restore of etcd.
fn unknown_builds<'a>(observed: &'a Observed) -> impl Iterator<Item = &'a str> {
    let is_running = matches!(observed.goal, Goal::Run(..));
    let versions = observed.temporal().versions.iter();
    let ids = versions.map(|version| version.build_id.as_str());
    ids.filter(move |id| {
        let is_known =
            observed.rolls_out(id) || observed.build(id).is_some() || observed.is_leftover(id);
        is_running && !is_known
    })
}

/// The worker controller leaves many drained versions behind, so one count clears them all.
fn count_unknown(observed: &Observed, facts: &Facts, build_id: &str) -> Result<i64, Question> {
    let is_idle = |id: &&str| !observed.status_of(id).may_get_work();
    if is_idle(&build_id) {
        let idle = BTreeSet::from_iter(unknown_builds(observed).filter(is_idle));
        let tally = Tally {
            builds: idle.into_iter().map(String::from).collect(),
            are_idle: true,
        };
        if count_all(facts, tally)? == 0 {
            return Ok(0);
        }
    }
    count(observed, facts, build_id)
}

/// Returns the builds that have pinned workflows and no Deployment. A deletion reports its own.
pub(super) fn stranded(observed: &Observed, facts: &Facts) -> Vec<String> {
    if !matches!(observed.goal, Goal::Run(..)) {
        return Vec::new();
    }
    let is_held = |id: &str, count: Result<i64, Question>| match count {
        Ok(count) => count > 0,
        Err(_) => observed
            .previous
            .stranded_versions
            .iter()
            .any(|was| was == id),
    };
    let lost = observed.own_builds().filter(|id| {
        sunset::state(observed, facts, id) == Some(SunsetState::Stranded)
            && (facts.pinned.get(*id) == Some(&true) || is_held(id, count(observed, facts, id)))
    });
    let unknown =
        unknown_builds(observed).filter(|id| is_held(id, count_unknown(observed, facts, id)));
    let all = BTreeSet::from_iter(lost.chain(unknown));
    all.into_iter().map(String::from).collect()
}
