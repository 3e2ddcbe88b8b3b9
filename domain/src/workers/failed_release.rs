//! A failed release stays `Stalled` while `Ready` reports something that may pass, such as an outage.

use jiff::Timestamp;

use super::desired::DesiredWorker;
use super::rollout_record::Abort;
use super::status::WorkerDeploymentStatus;
use crate::condition::{Condition, ConditionUpdate, STALLED};
use crate::reason::Reason;

/// Only a verb or an edit ends these. A missed deadline is left out, since the pods may yet come.
const FAILURES: [Reason; 3] = [
    Reason::RolloutAborted,
    Reason::GateWorkflowFailed,
    Reason::AnalysisFailed,
];

/// With these reasons the target is not the release that is asked for, or nobody looks after it.
const SET_ASIDE: [Reason; 4] = [
    Reason::WaitingForConfigMaps,
    Reason::ConfigMapNotFound,
    Reason::Paused,
    Reason::Deleting,
];

pub(super) fn aborted(build_id: &str, abort: &Abort) -> ConditionUpdate {
    let message = format!("Build {build_id} is aborted. {}", abort.message);
    ConditionUpdate::failure(Reason::RolloutAborted, message)
}

fn is_of_a_release(stalled: &Condition) -> bool {
    FAILURES.iter().any(|it| it.as_str() == stalled.reason)
}

impl WorkerDeploymentStatus {
    /// Returns `Stalled` if it says that the release of this generation has failed.
    pub(super) fn failed_release(&self, generation: i64) -> Option<&Condition> {
        let stalled = self.conditions.get(STALLED)?;
        let is_present = stalled.observed_generation == generation;
        (is_present && is_of_a_release(stalled)).then_some(stalled)
    }

    /// Whether `Stalled` stays as it is when `Ready` comes to say this.
    pub(super) fn stays_failed(&self, ready: &ConditionUpdate, generation: i64) -> bool {
        let may_pass = !ready.holds && !ready.stalls() && !SET_ASIDE.contains(&ready.reason);
        may_pass && self.failed_release(generation).is_some()
    }

    /// Records or ends the failure, by what a plan says of the rollout. `set_ready` must follow.
    pub(super) fn note_release(
        &mut self,
        rollout: &ConditionUpdate,
        generation: i64,
        now: Timestamp,
    ) {
        if FAILURES.contains(&rollout.reason) {
            let stalled = ConditionUpdate::success(rollout.reason, &rollout.message);
            self.conditions.set(STALLED, &stalled, generation, now);
        } else if self.conditions.get(STALLED).is_some_and(is_of_a_release) {
            self.conditions.remove(STALLED);
        }
    }

    /// An abort outlasts a pause, and an edit that leaves the template alone. This shows it again
    /// for a pass that may not get as far as a plan. `set_ready` must follow.
    pub fn recall_abort(
        &mut self,
        desired: &DesiredWorker,
        target: &str,
        generation: i64,
        now: Timestamp,
    ) {
        if self.failed_release(generation).is_some() {
            return;
        }
        if let Some(report) = &self.target_version
            && report.build_id == target
            && let Some(record) = &report.rollout
            && record.template.as_ref() == Some(&desired.template_hash)
            && let Some(abort) = &record.abort
        {
            let rollout = aborted(target, abort);
            self.note_release(&rollout, generation, now);
        }
    }
}
