//! What becomes of a schedule that Temporal lacks. A restore never starts work that had stopped.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::status::{Ending, ScheduleDetails};
use super::{DEFAULT_CATCHUP_WINDOW, DesiredSchedule, LiveSchedule, annotations};
use crate::duration;
use crate::event::Event;
use crate::lifecycle::{Creation, Missing};
use crate::names::cut;
use crate::problem::{Problem, Reason};

pub const RESTORED_PAUSED: Reason = Reason::new("RestoredPaused");

/// The note of a schedule that we restored paused starts with one of these, until it is resumed. So
/// Temporal itself records that nobody has checked the schedule, even if the status is lost.
const NOTE: &str = "Restored paused by temporal-resource-operator";
const OVERRIDING_NOTE: &str = "Restored paused by temporal-resource-operator, despite its manifest";

const RESUME: &str = "Check it and put back what it lacks. To resume it, use Temporal's UI or \
                      `temporal schedule toggle --unpause`.";

/// The status keeps this many characters of a note.
const LONGEST_NOTE: usize = 2048;

const OWN_MEMO: &str = "memo";
const OWN_ATTRIBUTES: &str = "searchAttributes";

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

    /// Makes a record from a status that an earlier release stored. Such a status shows a used-up
    /// limit only as a schedule that was not paused and had no next run.
    fn inferred(details: &ScheduleDetails, past_end: bool) -> Self {
        let used_up = details.paused == Some(false) && details.next_run.is_none() && !past_end;
        Self {
            remaining_actions: used_up.then_some(0),
            unsaved: vec!["any run limit, retry policy or headers, which were not recorded".into()],
            ..Self::default()
        }
    }

    /// Temporal removes a used-up schedule, and may have done so while we were not looking.
    fn is_used_up(&self, now: Timestamp) -> bool {
        self.remaining_actions.is_some_and(|count| count <= 0)
            || self.last_run.is_some_and(|last| last <= now)
    }

    /// Lists what a restore from this record and this spec would lack.
    fn lost(&self, desired: &DesiredSchedule, now: Timestamp) -> Vec<String> {
        let mut lost = self.unsaved.clone();
        lost.retain(|name| match name.as_str() {
            OWN_MEMO => desired.memo.is_none(),
            OWN_ATTRIBUTES => desired.attributes.is_none(),
            _ => true,
        });
        if self.counted_until.is_some_and(|until| until <= now) {
            lost.push("an up-to-date count of its remaining runs".into());
        }
        lost
    }
}

pub(super) fn decide_creation(
    desired: &DesiredSchedule,
    missing: Missing<ScheduleDetails>,
) -> Result<Creation<DesiredSchedule>, Problem> {
    let Missing { details, now, .. } = missing;
    let past_end = desired.timing.end.is_some_and(|end| end <= now);
    let was_seen = missing.was_held || details.paused.is_some();
    if was_seen && details.restore.is_none() {
        details.restore = Some(RestoreRecord::inferred(details, past_end));
    }
    let record = match &details.restore {
        Some(record) => Some(record.clone()),
        None => annotations::read(missing.meta, now)?,
    };

    let used_up = record.as_ref().is_some_and(|record| record.is_used_up(now));
    details.finished = Ending::of(used_up, past_end);
    if details.finished.is_some() {
        details.next_run = None;
        return Ok(Creation::Never);
    }
    Ok(record.map_or(Creation::AsDeclared, |record| {
        restore(desired, &record, details.paused, now)
    }))
}

fn restore(
    desired: &DesiredSchedule,
    record: &RestoreRecord,
    was_paused: Option<bool>,
    now: Timestamp,
) -> Creation<DesiredSchedule> {
    let mut lost = record.lost(desired, now);
    let mut restored = desired.clone();
    let window = record.catchup_window.as_deref();
    restored.catchup_window =
        (desired.catchup_window).or(window.and_then(|text| duration::parse(text).ok()));
    restored.paused = desired.paused.or(was_paused);
    restored.notes = desired.notes.clone().or(record.notes.clone());
    restored.extras.remaining_actions = record.remaining_actions;
    match BASE64.decode(record.settings.as_deref().unwrap_or_default()) {
        Ok(settings) => restored.extras.settings = settings,
        Err(_) => lost.push("its retry policy and other settings".into()),
    }

    let old_note = record.notes.as_deref().unwrap_or_default();
    if is_held(desired, was_paused == Some(true), old_note) {
        (restored.paused, restored.notes) = (Some(true), record.notes.clone());
    }
    let warning = (!lost.is_empty()).then(|| {
        let lost = lost.join(", ");
        let note = |start| {
            format!("{start}. It lacks {lost}. {old_note}")
                .trim_end()
                .to_owned()
        };
        restored.paused = Some(true);
        restored.notes = match desired.paused {
            Some(false) => Some(note(OVERRIDING_NOTE)),
            _ => desired.notes.clone().or(Some(note(NOTE))),
        };
        let message = format!(
            "The schedule {} cannot be restored as it was, so it is restored paused. It lacks \
             {lost}. {RESUME}",
            desired.id
        );
        Event::warning(RESTORED_PAUSED, message)
    });
    Creation::Amended {
        desired: restored,
        warning,
    }
}

/// Whether the pause of a restore outranks `state.paused: false`. It does only if the manifest
/// already said so then: one that says so later is a person's answer to the Warning.
fn is_held(desired: &DesiredSchedule, paused: bool, note: &str) -> bool {
    desired.paused == Some(false) && paused && note.starts_with(OVERRIDING_NOTE)
}

/// Keeps the pause of a restore while it is held, and takes our note away once it is resumed.
pub(super) fn respect_pause(wanted: &mut DesiredSchedule, live: &LiveSchedule) {
    if is_held(wanted, live.paused, &live.notes) {
        (wanted.paused, wanted.notes) = (None, None);
    } else if wanted.paused == Some(false) && live.paused && live.notes.starts_with(NOTE) {
        wanted.notes.get_or_insert_default();
    }
}

/// A schedule that is held does not match its manifest, so it is not Ready.
pub(super) fn check_not_held(
    desired: &DesiredSchedule,
    live: &LiveSchedule,
) -> Result<(), Problem> {
    match reminder(live.paused, &live.notes) {
        Some(message) if is_held(desired, live.paused, &live.notes) => {
            Err(Problem::lasting(RESTORED_PAUSED, message))
        }
        _ => Ok(()),
    }
}

/// Returns the message for a schedule that is still paused by its restore.
pub(super) fn reminder(paused: bool, note: &str) -> Option<String> {
    (paused && note.starts_with(NOTE)).then(|| format!("{}. {RESUME}", note.trim_end_matches('.')))
}
