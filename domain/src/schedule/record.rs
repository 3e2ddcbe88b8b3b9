//! What we keep of a schedule beyond its spec, so that it can be restored.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DEFAULT_CATCHUP_WINDOW, DesiredSchedule, LiveSchedule};
use crate::duration;
use crate::lifecycle::Placement;
use crate::names::{cut, shell_word};

/// The note of a schedule that we restored paused starts with one of these, until it is resumed. So
/// Temporal itself records that nobody has checked the schedule, even if the status is lost.
pub(super) const NOTE: &str = "Restored paused by temporal-resource-operator";
pub(super) const OVERRIDING_NOTE: &str =
    "Restored paused by temporal-resource-operator, despite its manifest";

/// The status keeps this many characters of a note.
const LONGEST_NOTE: usize = 2048;

const OWN_MEMO: &str = "memo";
const OWN_ATTRIBUTES: &str = "searchAttributes";

/// This precedes a field that a codec decodes. It is lost only if the manifest omits it.
const ENCODED: &str = "the encoded ";

/// What the schedule had beyond its spec when it was last read. It holds no payload.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RestoreRecord {
    /// The note on its state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<String>,
    /// Its catch-up window, unless that is Temporal's default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub catchup_window: Option<String>,
    /// How many runs its limit still allowed. Absent when it has no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remaining_actions: Option<i64>,
    /// The time of the next of those runs, from which the count is out of date.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    pub counted_until: Option<Timestamp>,
    /// The time of the last of those runs, once Temporal shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    pub last_run: Option<Timestamp>,
    /// Its retry policy, versioning override and the like, in Temporal's encoding and base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings: Option<String>,
    /// What it had that is not kept here. Unless the spec declares all of it, a restore is paused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsaved: Vec<String>,
}

impl RestoreRecord {
    pub(super) fn of(live: &LiveSchedule) -> Self {
        let extras = &live.extras;
        let counted_runs = match extras.remaining_actions {
            Some(count @ 1..) if !live.paused => usize::try_from(count).ok(),
            _ => None,
        };
        let others = [
            ("headers", live.has_headers),
            (OWN_MEMO, !live.memo.is_empty()),
            (OWN_ATTRIBUTES, !live.attributes.is_empty()),
            ("fields newer than this release", live.has_unknown_fields),
        ];
        let others = others.into_iter().filter(|(_, held)| *held);
        let mut unsaved = live.workflow.unreadable_fields();
        let mut decoded = live.stored_workflow().unreadable_fields();
        decoded.retain(|field| !unsaved.contains(field));
        unsaved.extend(decoded.iter().map(|field| format!("{ENCODED}{field}")));
        unsaved.extend(others.map(|(name, _)| name.to_owned()));
        Self {
            notes: (!live.notes.is_empty()).then(|| cut(&live.notes, LONGEST_NOTE).to_owned()),
            catchup_window: (live.catchup_window != DEFAULT_CATCHUP_WINDOW)
                .then(|| duration::format(live.catchup_window)),
            remaining_actions: extras.remaining_actions,
            counted_until: counted_runs.and(live.upcoming.first().copied()),
            last_run: counted_runs.and_then(|count| live.upcoming.get(count - 1).copied()),
            settings: (!extras.settings.is_empty()).then(|| BASE64.encode(&extras.settings)),
            unsaved,
        }
    }

    /// Takes a new limit. The times on record were those of the old limit's runs.
    pub(super) fn allow_runs(&mut self, count: i64) {
        self.remaining_actions = Some(count);
        self.counted_until = None;
        self.last_run = None;
    }

    /// Temporal removes a used-up schedule, and may have done so while we were not looking.
    pub(super) fn is_used_up(&self, now: Timestamp) -> bool {
        self.remaining_actions.is_some_and(|count| count <= 0)
            || self.last_run.is_some_and(|last| last <= now)
    }

    /// Lists what a restore from this record and this spec would lack.
    pub(super) fn lost(&self, desired: &DesiredSchedule, now: Timestamp) -> Vec<String> {
        let mut lost = self.unsaved.clone();
        lost.retain(|name| match name.as_str() {
            OWN_MEMO => desired.memo.is_none(),
            OWN_ATTRIBUTES => desired.attributes.is_none(),
            other => {
                (other.strip_prefix(ENCODED)).is_none_or(|field| !desired.declared.names(field))
            }
        });
        if self.counted_until.is_some_and(|until| until <= now) {
            lost.push("an up-to-date count of its remaining runs".into());
        }
        lost
    }
}

/// Returns what to do about a schedule that was restored paused.
pub(super) fn resume_advice(placement: &Placement) -> String {
    let namespace = placement.temporal_namespace.as_deref().unwrap_or_default();
    let place = match &placement.service.cloud {
        // The Connection's address is the Ops API's, which serves no schedule.
        Some(account) => shell_word(&account.namespace_id(namespace)),
        None => format!(
            "{} --address {}",
            shell_word(namespace),
            shell_word(&placement.service.id.address)
        ),
    };
    format!(
        "Check it and put back what it lacks. To resume it, use Temporal's UI or `temporal \
         schedule toggle --unpause --schedule-id {} --namespace {place}`.",
        shell_word(&placement.name)
    )
}

/// Returns the message for a schedule that is still paused by its restore.
pub(super) fn reminder(desired: &DesiredSchedule, paused: bool, note: &str) -> Option<String> {
    let (note, advice) = (note.trim_end_matches('.'), &desired.resume_advice);
    (paused && note.starts_with(NOTE)).then(|| format!("{note}. {advice}"))
}
