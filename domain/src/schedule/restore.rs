//! What becomes of a schedule that Temporal lacks. A restore never starts work that had stopped.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use jiff::Timestamp;

use super::record::{NOTE, OVERRIDING_NOTE, RestoreRecord, reminder};
use super::status::{Ending, ScheduleDetails};
use super::{DesiredSchedule, LiveSchedule, RunLimit, annotations};
use crate::duration;
use crate::event::Event;
use crate::lifecycle::{Creation, Missing};
use crate::problem::Problem;
use crate::reason::Reason;

pub(super) fn decide_creation(
    desired: &DesiredSchedule,
    missing: Missing<ScheduleDetails>,
) -> Result<Creation<DesiredSchedule>, Problem> {
    let Missing { details, now, .. } = missing;
    let past_end = desired.timing.end.is_some_and(|end| end <= now);
    let was_seen = missing.was_held || details.paused.is_some();
    if was_seen && details.restore.is_none() {
        details.restore = Some(inferred_record(details, past_end));
    }
    if let Some(declared) = desired.remaining_actions {
        let earlier = details.run_limit.replace(RunLimit::settled(declared));
        if earlier != details.run_limit {
            // An edit outranks an exported count too, and the status must remember that.
            if earlier.is_some() && details.restore.is_none() {
                details.restore = annotations::read(missing.meta, now)?;
            }
            if let Some(record) = &mut details.restore {
                record.allow_runs(declared);
            }
        }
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
    restored.remaining_actions = (desired.remaining_actions)
        .map(|declared| declared.min(record.remaining_actions.unwrap_or(declared)));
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
             {lost}. {}",
            desired.id, desired.resume_advice
        );
        Event::warning(Reason::RestoredPaused, message)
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
    match reminder(desired, live.paused, &live.notes) {
        Some(message) if is_held(desired, live.paused, &live.notes) => {
            Err(Problem::persistent(Reason::RestoredPaused, message))
        }
        _ => Ok(()),
    }
}

/// Makes a record from a status that an earlier release stored. Such a status shows a used-up
/// limit only as a schedule that was not paused and had no next run.
fn inferred_record(details: &ScheduleDetails, past_end: bool) -> RestoreRecord {
    let used_up = details.paused == Some(false) && details.next_run.is_none() && !past_end;
    RestoreRecord {
        remaining_actions: used_up.then_some(0),
        unsaved: vec!["any run limit, retry policy or headers, which were not recorded".into()],
        ..RestoreRecord::default()
    }
}
