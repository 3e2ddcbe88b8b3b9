//! `state.remainingActions`. Temporal counts it down, so a value is written once, and the status
//! remembers which.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{LiveSchedule, ScheduleDetails};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RunLimit {
    /// The value of `state.remainingActions` that was last acted on.
    pub declared: i64,
    /// While a raise is under way, the count that it replaces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raising: Option<i64>,
}

impl RunLimit {
    pub(super) fn settled(declared: i64) -> Self {
        Self {
            declared,
            raising: None,
        }
    }

    /// Returns what to save before `declared` is written over `live`, or once it need not be.
    pub(super) fn next(declared: i64, live: &LiveSchedule) -> Self {
        let held = live.extras.remaining_actions;
        Self {
            declared,
            raising: held.filter(|held| *held < declared && live.needs_limit(declared)),
        }
    }
}

impl LiveSchedule {
    /// Adds what the status remembers, which Temporal cannot tell.
    pub fn recalling(self, details: &ScheduleDetails) -> Self {
        Self {
            run_limit: details.run_limit.clone(),
            was_seen: details.paused.is_some(),
            ..self
        }
    }

    /// Whether `declared` has yet to be written. A lower count is raised only if the spec is known
    /// to have changed, so neither a crash nor a lost status refills it.
    pub(super) fn needs_limit(&self, declared: i64) -> bool {
        let Some(held) = self
            .extras
            .remaining_actions
            .filter(|held| *held <= declared)
        else {
            return true;
        };
        held < declared
            && match &self.run_limit {
                Some(record) if record.declared == declared => {
                    record.raising.is_some_and(|before| held <= before)
                }
                Some(_) => true,
                None => self.was_seen,
            }
    }
}
