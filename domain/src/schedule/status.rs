//! What a Schedule's status says beyond the common fields.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::annotations::REMAINING_ACTIONS;
use super::{DesiredSchedule, LiveSchedule, RunLimit, record};
use crate::condition::ConditionUpdate;
use crate::reason::Reason;
use crate::schedule::record::RestoreRecord;

const SOON: SignedDuration = SignedDuration::from_mins(15);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScheduleDetails {
    /// Whether the schedule is paused in Temporal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paused: Option<bool>,
    /// The time of the next run, or `within 15m` while runs follow each other more closely than
    /// that. Absent when it is paused or has no run left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_run: Option<String>,
    /// Why the schedule will start nothing more. It is then not made again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished: Option<Ending>,
    /// What a restore needs beyond the spec, as of the last read. It holds no payload.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restore: Option<RestoreRecord>,
    /// Which `state.remainingActions` has been set, so that it is not set again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_limit: Option<RunLimit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Ending {
    RunLimit,
    EndAt,
}

impl Ending {
    pub(super) fn of(used_up: bool, past_end: bool) -> Option<Self> {
        match (used_up, past_end) {
            (true, _) => Some(Self::RunLimit),
            (false, true) => Some(Self::EndAt),
            (false, false) => None,
        }
    }
}

impl ScheduleDetails {
    pub(super) fn of(live: &LiveSchedule) -> Self {
        let close = |earlier: Timestamp, later: Timestamp| later.duration_since(earlier) < SOON;
        // The exact time of a frequent schedule would cost a status write at every resync.
        let frequent = live.upcoming.windows(2).any(|pair| close(pair[0], pair[1]));
        let next_run = live.upcoming.first().filter(|_| !live.paused).map(|next| {
            if frequent && close(live.read_at, *next) {
                format!("within {}m", SOON.as_mins())
            } else {
                format!("{next:.0}")
            }
        });
        let used_up = live
            .extras
            .remaining_actions
            .is_some_and(|count| count <= 0);
        let past_end = live.timing.end.is_some_and(|end| end <= live.read_at);
        Self {
            paused: Some(live.paused),
            next_run,
            finished: Ending::of(used_up, past_end),
            restore: Some(RestoreRecord::of(live)),
            run_limit: live.run_limit.clone(),
        }
    }

    pub(super) fn remark(&self, desired: &DesiredSchedule) -> Option<ConditionUpdate> {
        let message = match self.finished {
            Some(Ending::RunLimit) if desired.remaining_actions.is_some() => {
                "The schedule has no run left. Temporal removes such a schedule after a while, and \
                 it is not made again. To allow more runs, change state.remainingActions."
                    .to_owned()
            }
            Some(Ending::RunLimit) => format!(
                "The schedule has no run left. Temporal removes such a schedule after a while, and \
                 it is not made again. To start afresh with no limit, delete the schedule and this \
                 resource, and apply it without any annotation {REMAINING_ACTIONS}."
            ),
            Some(Ending::EndAt) => "The schedule's endAt has passed. Temporal removes such a \
                 schedule after a while, and it is not made again unless endAt is moved."
                .to_owned(),
            None => {
                let note = self.restore.as_ref()?.notes.as_deref()?;
                let reminder = record::reminder(desired, self.paused == Some(true), note)?;
                return Some(ConditionUpdate::success(Reason::RestoredPaused, reminder));
            }
        };
        Some(ConditionUpdate::success(Reason::Finished, message))
    }
}
