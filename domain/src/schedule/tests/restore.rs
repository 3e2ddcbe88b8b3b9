//! What becomes of a schedule that Temporal lacks.

use super::*;
use crate::schedule::status::Ending;

fn hour(hour: i64) -> Timestamp {
    Timestamp::from_second(hour * 3600).unwrap()
}

/// It has two runs left, at the hours 10 and 11.
fn limited() -> LiveSchedule {
    let mut held = live(&json!({"policies": {"catchupWindow": "1h"}, "state": {"notes": "n"}}));
    held.extras = Extras {
        remaining_actions: Some(2),
        settings: vec![1, 2, 3],
    };
    held.upcoming = vec![hour(10), hour(11)];
    held
}

/// What is made at that hour, and the Warning. `details` go through their stored form.
fn made(
    manifest: &Value,
    details: &mut ScheduleDetails,
    meta: &Meta,
    now: i64,
) -> Option<(DesiredSchedule, Option<String>)> {
    *details = serde_json::from_value(json!(details)).unwrap();
    let missing = Missing {
        meta,
        was_held: details.paused.is_some(),
        now: hour(now),
        details,
    };
    match Schedule::decide_creation(&desired(manifest), missing).unwrap() {
        Creation::AsDeclared => Some((desired(manifest), None)),
        Creation::Amended { desired, warning } => {
            Some((desired, warning.map(|event| event.message)))
        }
        Creation::Never => None,
    }
}

fn restored(
    manifest: &Value,
    held: &LiveSchedule,
    now: i64,
) -> Option<(DesiredSchedule, Option<String>)> {
    made(
        manifest,
        &mut Schedule::details(held),
        &Meta::default(),
        now,
    )
}

#[test]
fn a_schedule_comes_back_as_it_was() {
    for (paused, now) in [(false, 9), (true, 12)] {
        let held = LiveSchedule {
            paused,
            ..limited()
        };
        let (made, warning) = restored(&json!({}), &held, now).unwrap();
        assert_eq!(
            (
                made.paused,
                made.notes,
                made.catchup_window,
                made.extras,
                warning
            ),
            (
                Some(paused),
                Some(held.notes),
                Some(held.catchup_window),
                held.extras,
                None
            )
        );
    }
}

#[test]
fn what_cannot_come_back_whole_comes_back_paused() {
    type Edit = fn(&mut LiveSchedule);
    let cases: [(Edit, i64, &str); 5] = [
        (|_| {}, 10, "count of its remaining runs"),
        (|held| held.has_headers = true, 9, "headers"),
        (|held| held.has_unknown_fields = true, 9, "newer"),
        (
            |held| held.workflow.input.push(Payload::Unreadable),
            9,
            "action.workflow.input",
        ),
        (
            |held| held.memo = [("k".into(), Payload::string("v"))].into(),
            9,
            "memo",
        ),
    ];
    for (edit, now, lost) in cases {
        let mut held = limited();
        edit(&mut held);
        let (made, warning) = restored(&json!({}), &held, now).unwrap();
        assert_eq!((made.paused, made.extras), (Some(true), held.extras));
        assert!(warning.unwrap().contains(lost), "{lost}");
    }
    let declared = json!({"memo": {"k": "1"}});
    assert_eq!(restored(&declared, &live(&declared), 0).unwrap().1, None);
}

#[test]
fn only_a_later_word_from_a_person_lifts_that_pause() {
    let running = json!({"state": {"paused": false}});
    let comes_back = |manifest: &Value, held: &LiveSchedule| {
        let (made, _) = restored(manifest, held, 0).unwrap();
        LiveSchedule {
            paused: made.paused.unwrap(),
            notes: made.notes.unwrap(),
            ..live(&json!({}))
        }
    };
    let traced = LiveSchedule {
        has_headers: true,
        ..live(&json!({}))
    };

    let held = comes_back(&running, &traced);
    for held in [comes_back(&running, &held), held] {
        let problem = Schedule::compare(&desired(&running), &held).unwrap_err();
        assert_eq!(problem.reason, Reason::RestoredPaused);
        assert_eq!(
            desired(&running).over(&held).paused,
            None,
            "an edit keeps it too"
        );
    }

    let held = comes_back(&json!({}), &traced);
    assert_eq!(
        Schedule::remark(&desired(&json!({})), &Schedule::details(&held))
            .unwrap()
            .reason,
        Reason::RestoredPaused
    );
    let changes = Schedule::compare(&desired(&running), &held).unwrap();
    assert_eq!(changes.fields(), "state.paused, state.notes");
}

#[test]
fn a_finished_schedule_is_never_made_again() {
    let mut used_up = limited();
    used_up.extras.remaining_actions = Some(0);
    assert_eq!(Schedule::details(&used_up).finished, Some(Ending::RunLimit));
    assert_eq!(restored(&json!({}), &used_up, 0), None);
    assert_eq!(
        restored(&json!({}), &limited(), 11),
        None,
        "its last run fell while we were away"
    );

    let ending = |end: i64| json!({"schedule": {"cron": ["@daily"], "endAt": hour(end)}});
    let ended = LiveSchedule {
        read_at: hour(6),
        ..live(&ending(5))
    };
    for mut details in [Schedule::details(&ended), ScheduleDetails::default()] {
        assert_eq!(made(&ending(5), &mut details, &Meta::default(), 6), None);
        assert_eq!(
            Schedule::remark(&desired(&json!({})), &details)
                .unwrap()
                .reason,
            Reason::Finished
        );
        assert!(
            made(&ending(7), &mut details, &Meta::default(), 6).is_some(),
            "endAt was moved"
        );
        assert_eq!(details.finished, None);
    }
}

#[test]
fn a_status_with_no_record_restores_paused_or_not_at_all() {
    for (status, expected) in [
        (
            json!({"paused": false, "nextRun": "within 15m"}),
            Some(true),
        ),
        (json!({"paused": true}), Some(true)),
        (json!({"paused": false}), None),
    ] {
        let mut details = serde_json::from_value(status.clone()).unwrap();
        // The second pass starts from what the first has left in the status.
        for _ in 0..2 {
            let made = made(&json!({}), &mut details, &Meta::default(), 0);
            let warned_and_paused =
                made.map(|(made, warning)| made.paused == Some(true) && warning.is_some());
            assert_eq!(warned_and_paused, expected, "{status}");
        }
    }
}

#[test]
fn an_exported_manifest_remembers_the_limit_without_a_status() {
    let applied_anew = |count| {
        let mut held = limited();
        held.extras.remaining_actions = count;
        let annotations = held.export_annotations().into_iter();
        let meta = Meta {
            annotations: annotations
                .map(|(key, value)| (key.to_owned(), value))
                .collect(),
            ..Meta::default()
        };
        let made = made(&json!({}), &mut ScheduleDetails::default(), &meta, 0);
        made.map(|(made, _)| (made.paused, made.extras.remaining_actions))
    };
    assert_eq!(applied_anew(None), Some((None, None)));
    assert_eq!(applied_anew(Some(1)), Some((Some(true), Some(1))));
    assert_eq!(applied_anew(Some(0)), None);
}

/// Returns the limit that the schedule is made with at the hour 12, if it is made.
fn made_with_limit(count: i64, details: &mut ScheduleDetails, meta: &Meta) -> Option<i64> {
    let manifest = json!({"state": {"remainingActions": count}});
    let (made, _) = made(&manifest, details, meta, 12)?;
    made.remaining_actions
}

#[test]
fn a_new_limit_starts_a_schedule_whose_last_run_was_not_seen() {
    let held = LiveSchedule {
        run_limit: Some(RunLimit::settled(2)),
        ..limited()
    };
    let (mut details, meta) = (Schedule::details(&held), Meta::default());
    assert_eq!(made_with_limit(2, &mut details, &meta), None);
    assert_eq!(made_with_limit(5, &mut details, &meta), Some(5));
}

#[test]
fn a_schedule_that_is_refused_from_its_first_pass_is_not_refilled() {
    let wanted = desired(&json!({"state": {"remainingActions": 5}, "memo": {"a": "1"}}));
    let (mut details, meta) = (ScheduleDetails::default(), Meta::default());
    for left in [2, 0] {
        let mut held = limited().recalling(&details);
        held.extras.remaining_actions = Some(left);
        let refusal = Decision::Refuse(Schedule::compare(&wanted, &held).unwrap_err());
        details = Schedule::details(&held);
        Schedule::note_decision(&wanted, &held, &refusal, &mut details);
        // Correcting the memo is no change of the limit.
        assert!(!held.recalling(&details).needs_limit(5));
    }
    assert_eq!(made_with_limit(5, &mut details, &meta), None);
    assert_eq!(made_with_limit(6, &mut details, &meta), Some(6));
}

#[test]
fn a_new_limit_starts_a_schedule_that_was_exported_with_no_run_left() {
    let mut meta = Meta::default();
    let name = crate::schedule::annotations::REMAINING_ACTIONS;
    meta.annotations.insert(name.into(), "0".into());
    let mut details = ScheduleDetails::default();
    // Each second pass starts from what the first has left in the status.
    for (count, expected) in [(0, None), (0, None), (5, Some(5)), (5, Some(5))] {
        assert_eq!(made_with_limit(count, &mut details, &meta), expected);
    }
}
