//! When `rollout status --watch` ends.

use super::Snapshot;
use crate::condition::{READY, STALLED};
use crate::reason::Reason;
use crate::workers::failed_release;
use crate::workers::status::WaitingFor;
use crate::workers::verb::{Outcome, Verb, build_of};

#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    Underway,
    Complete,
    Failed(String),
}

/// Follows one release: the first that it sees as the target.
#[derive(Default)]
pub struct Watch {
    build_id: Option<String>,
}

impl Watch {
    pub fn progress(&mut self, worker: &Snapshot) -> Progress {
        if worker.meta.deleting {
            return Progress::Failed("The worker is being deleted.".into());
        }
        // A worker can be stalled before it has a target, and no verb mends an invalid spec.
        let is_invalid = (worker.status.conditions).has_ready_reason(Reason::InvalidSpec);
        if worker.holds(STALLED) && (is_invalid || worker.target().is_none()) {
            return Progress::Failed(worker.state());
        }
        if worker.lacks_a_config_map() {
            return Progress::Underway;
        }
        let Some(target) = worker.target() else {
            return Progress::Underway;
        };
        // Otherwise a revert would pass as the success of the release that it undid.
        let followed = self.build_id.get_or_insert_with(|| target.build_id.clone());
        if *followed != target.build_id {
            let successor = &target.build_id;
            return Progress::Failed(format!("Build {successor} has replaced build {followed}."));
        }
        if has_unanswered_verb(worker, &target.build_id) {
            return Progress::Underway;
        }
        if worker.holds(STALLED) {
            return Progress::Failed(worker.state());
        }
        // A worker with the pause annotation is not stalled, and its release has still failed.
        if let Some(abort) = target.abort().filter(|_| worker.is_planned()) {
            return Progress::Failed(failed_release::aborted(followed, abort).message);
        }
        let waiting_for = worker.status.waiting_for;
        let goes_on = matches!(
            waiting_for,
            Some(WaitingFor::Analysis | WaitingFor::Routing)
        );
        if worker.holds(READY) && !goes_on {
            return Progress::Complete;
        }
        Progress::Underway
    }
}

/// Such a verb can still turn a failure into a rollout, or a success into an abort.
fn has_unanswered_verb(worker: &Snapshot, target: &str) -> bool {
    Verb::ALL.into_iter().any(|verb| {
        let Some(value) = verb.value(&worker.meta.annotations) else {
            return false;
        };
        let mut reports = worker.status.verbs.iter();
        let is_answered = reports.any(|it| it.is_of(verb, value) && it.outcome != Outcome::Ignored);
        build_of(value) == target && !is_answered
    })
}
