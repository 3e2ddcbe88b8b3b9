mod adoption;
mod declared_in_full;
mod misread;
mod restore;
mod sdks;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::cron::Cron;
use super::*;

/// A minimal spec, with `fields` in place of its own.
fn spec(fields: &Value) -> ScheduleSpec {
    let mut spec = json!({
        "connectionRef": {"name": "c"},
        "namespaceRef": {"name": "n"},
        "scheduleId": "nightly",
        "schedule": {"cron": ["@daily"]},
        "action": {"workflow": {"type": "Report", "taskQueue": "q"}},
    });
    for (key, value) in fields.as_object().unwrap() {
        match key.strip_prefix("workflow.") {
            Some(key) => spec["action"]["workflow"][key] = value.clone(),
            None => spec[key] = value.clone(),
        }
    }
    serde_json::from_value(spec).unwrap()
}

fn desired(fields: &Value) -> DesiredSchedule {
    Schedule::desire(&spec(fields), &Placement::default()).unwrap()
}

fn live(fields: &Value) -> LiveSchedule {
    let made = desired(fields);
    LiveSchedule {
        timing: made.timing,
        workflow: made.workflow,
        overlap: Some(made.overlap),
        catchup_window: made.catchup_window.unwrap_or(DEFAULT_CATCHUP_WINDOW),
        pause_on_failure: made.pause_on_failure,
        paused: made.paused.unwrap_or_default(),
        notes: made.notes.unwrap_or_default(),
        memo: made.memo.unwrap_or_default(),
        attributes: made.attributes.unwrap_or_default(),
        ..LiveSchedule::default()
    }
}

fn attribute(kind: &str, value: &str) -> Value {
    json!({"searchAttributes": [{"name": "A", "type": kind, "value": value}]})
}

fn everything() -> Value {
    json!({
        "schedule": {
            "calendars": [{"hour": [{"start": 9}], "comment": " padded "}],
            "cron": ["*/5 * * * *"],
            "intervals": [{"every": "6h", "offset": "5m"}],
            "excludeCalendars": [{"month": [{"start": 12}], "hour": [{"start": 9}]}],
            "startAt": "2030-01-01T00:00:00Z",
            "endAt": "2031-01-01T00:00:00Z",
            "jitter": "1m",
            "timeZone": "Europe/London",
        },
        "workflow.workflowId": "id",
        "workflow.input": ["1"],
        "workflow.memo": {"k": "2"},
        "workflow.searchAttributes": [{"name": "A", "type": "Int", "value": "3"}],
        "workflow.timeouts": {"task": "1s", "run": "1m", "execution": "1d"},
        "workflow.priority": {"key": 1, "fairnessKey": "f", "fairnessWeight": "0.001"},
        "workflow.staticSummary": "s",
        "workflow.staticDetails": "d",
        "policies": {"overlap": "AllowAll", "catchupWindow": "1h", "pauseOnFailure": true},
        "state": {"paused": true, "notes": "incident"},
        "memo": {"k": "4"},
        "searchAttributes": [{"name": "A", "type": "Int", "value": "5"}],
    })
}

#[test]
fn cron_is_read_as_temporal_reads_it() {
    let cases = [
        ("@weekly", "0 0 * * 0"),
        ("@annually # new year ", "0 0 1 1 * # new year"),
        ("  0,15,30,45   9-17 * * MON-fri", "*/15 9-17 * * 1-5"),
        ("5/20 0 1 jan,December su", "5-45/20 0 1 1,12 0"),
        ("0 0 * * 7", "0 0 * * 0"),
        ("0 0 * * 0,1-7", "0 0 * * *"),
        ("0 0 * * 5-7", "0 0 * * 0,5,6"),
        ("0 0 * * 3-7/3", "0 0 * * 3,6"),
        ("0 0 * * 1-7/3", "0 0 * * 0,1,4"),
        ("0 0 * * * 2030", "0 0 * * * 2030"),
        ("30 0 0 * * * *", "30 0 0 * * * *"),
        ("0-20/10 0 * * *", "0-20/10 0 * * *"),
        ("0 0 1-21/10 * *", "0 0 1-21/10 * *"),
        ("@every 1s", "@every 1s"),
        ("@every 90m/5m", "@every 1h30m/5m"),
    ];
    for (written, meaning) in cases {
        let read = match cron::parse(written).unwrap() {
            Cron::Calendar { calendar, .. } => calendar.to_string(),
            Cron::Every(interval) => interval.to_string(),
        };
        assert_eq!(read, meaning, "{written}");
    }
}

#[test]
fn spelling_is_not_drift() {
    let timing = |timing| json!({"schedule": timing});
    let input = |text| json!({"workflow.input": [text]});
    let cases = [
        (
            timing(json!({"cron": ["0 9 * * *"]})),
            timing(json!({"calendars": [{"hour": [{"start": 9}]}]})),
        ),
        (
            timing(json!({"cron": ["@daily", "@hourly", "0 0 * * *"]})),
            timing(json!({"cron": ["@hourly", "@daily"]})),
        ),
        (
            timing(json!({"cron": ["@every 1d"]})),
            timing(json!({"intervals": [{"every": "24h", "offset": "0"}]})),
        ),
        (
            timing(json!({"cron": ["CRON_TZ=Asia/Tokyo @daily"]})),
            timing(json!({"cron": ["@daily"], "timeZone": "Asia/Tokyo"})),
        ),
        (
            timing(json!({"cron": ["@daily"], "timeZone": "UTC", "jitter": "0s"})),
            json!({}),
        ),
        (json!({"workflow.workflowId": "nightly"}), json!({})),
        (
            input(r#"{"a": 1, "b": "<"}"#),
            input(r#"{"b":"\u003c","a":1}"#),
        ),
        (json!({"memo": {"k": "null"}}), json!({})),
        (attribute("Double", "1"), attribute("Double", "1.0")),
        (
            attribute("Datetime", r#""2030-01-01T01:00:00+01:00""#),
            attribute("Datetime", r#""2030-01-01T00:00:00Z""#),
        ),
    ];
    for (one, other) in cases {
        assert_eq!(
            Schedule::compare(&desired(&one), &live(&other)),
            Ok(Changes::default()),
            "{one}"
        );
    }
}

#[test]
fn a_small_difference_is_drift() {
    let input = |text| json!({"workflow.input": [text]});
    let cases = [
        (
            input("100000000000000000000001"),
            input("100000000000000000000002"),
            "action.workflow.input[0]",
        ),
        (
            attribute("Double", "1"),
            attribute("Double", "1.5"),
            "searchAttributes.A",
        ),
        (
            attribute("Datetime", r#""2030-01-01T00:00:00Z""#),
            attribute("Datetime", r#""2030-01-01T00:00:01Z""#),
            "searchAttributes.A",
        ),
        (
            json!({"workflow.priority": {"fairnessWeight": "2"}}),
            json!({"workflow.priority": {"fairnessWeight": "2.5"}}),
            "action.workflow.priority.fairnessWeight",
        ),
        (
            json!({"searchAttributes": []}),
            attribute("Int", "1"),
            "searchAttributes.A",
        ),
        (
            json!({"state": {"paused": false, "notes": ""}}),
            json!({"state": {"paused": true, "notes": "n"}}),
            "state.paused, state.notes",
        ),
        (
            json!({"policies": {"catchupWindow": "10s"}}),
            json!({}),
            "policies.catchupWindow",
        ),
    ];
    for (wanted, held, drift) in cases {
        assert_eq!(
            Schedule::compare(&desired(&wanted), &live(&held))
                .unwrap()
                .fields(),
            drift
        );
    }
}

#[test]
fn omitting_removes_timing_and_action_and_leaves_the_rest() {
    let changes = Schedule::compare(&desired(&json!({})), &live(&everything())).unwrap();
    assert_eq!(
        changes.fields().replace("action.workflow.", ""),
        "schedule, schedule.excludeCalendars, schedule.startAt, schedule.endAt, schedule.jitter, \
         schedule.timeZone, workflowId, timeouts.task, timeouts.run, timeouts.execution, \
         priority.key, priority.fairnessKey, priority.fairnessWeight, input[0], memo.k, \
         searchAttributes.A, staticSummary, staticDetails, policies.overlap, policies.pauseOnFailure"
    );
}

#[test]
fn a_changed_memo_is_refused() {
    let refusal = Schedule::compare(&desired(&json!({"memo": {}})), &live(&everything()));
    assert_eq!(refusal.unwrap_err().reason, Reason::MemoImmutable);
}

#[test]
fn a_flaw_names_its_field_and_cause() {
    let cron = |strings: &[&str]| json!({"schedule": {"cron": strings}});
    let zone = |name| json!({"schedule": {"cron": ["TZ=UTC @daily"], "timeZone": name}});
    let calendar = |calendar| json!({"schedule": {"calendars": [calendar]}});
    let priority = |priority| json!({"workflow.priority": priority});
    let int = json!({"name": "A", "type": "Int", "value": "1"});
    let cases = [
        (
            cron(&["@daily", "* * *"]),
            "cron[1]: in \"* * *\", it needs 5 fields",
        ),
        (cron(&["60 * * * *"]), "minute \"60\" is not"),
        (cron(&["*/0 * * * *"]), "minute \"*/0\" is not"),
        (cron(&["0 0 * * fri-mon"]), "dayOfWeek \"fri-mon\" is not"),
        (cron(&["@every 999ms"]), "at least 1s"),
        (cron(&["@every 1h/1h"]), "the offset less"),
        (cron(&["TZ=UTC @daily", "@hourly"]), "one zone"),
        (cron(&["TZ=Mars/Olympus @daily"]), "not an IANA time zone"),
        (cron(&["TZ=UTC @daily", "@every 1h"]), "one zone"),
        (cron(&[]), "at least one of"),
        (zone("Asia/Tokyo"), "one zone"),
        (
            zone("asia/tokyo"),
            "timeZone: the time zone \"asia/tokyo\" must be written \"Asia/Tokyo\"",
        ),
        (
            calendar(json!({"hour": [{"start": 24}]})),
            "calendars[0]: each range of hour",
        ),
        (
            calendar(json!({"hour": [{"start": 9, "end": 8}]})),
            "run upwards",
        ),
        (
            calendar(json!({"hour": [{"start": 9, "step": 0}]})),
            "a step of 1 or more",
        ),
        (
            calendar(json!({"comment": "a".repeat(201)})),
            "longer than 200 bytes",
        ),
        (
            priority(json!({"fairnessKey": "a".repeat(65)})),
            "fairnessKey: it is longer",
        ),
        (
            priority(json!({"fairnessWeight": "0"})),
            "from 0.001 to 1000",
        ),
        (json!({"policies": {"catchupWindow": "9s"}}), "at least 10s"),
        (json!({"searchAttributes": [int, int]}), "given twice"),
        (attribute("Datetime", r#""noon""#), "the type Datetime"),
        (
            json!({"workflow.input": ["text"]}),
            "input[0]: it is not JSON",
        ),
        (attribute("Int", "9007199254740993"), "would round"),
        (attribute("Int", "1.5"), "not JSON of the type Int"),
        (
            json!({"memo": {"temporal.simonemms.com/owner-uid": "1"}}),
            "reserved",
        ),
    ];
    for (fields, expected) in cases {
        let problem = Schedule::validate(&spec(&fields)).unwrap_err();
        assert_eq!(problem.reason, Reason::InvalidSchedule);
        assert!(problem.message.contains(expected), "{problem}");
    }
}

#[test]
fn a_value_at_its_limit_is_accepted() {
    for fields in [
        json!({"schedule": {"calendars": [{"comment": "a".repeat(200)}]}}),
        json!({"workflow.priority": {"fairnessKey": "a".repeat(64)}}),
        attribute("Int", "9007199254740992"),
    ] {
        assert_eq!(Schedule::validate(&spec(&fields)), Ok(()), "{fields}");
    }
}

#[test]
fn every_year_is_sent_as_no_year() {
    let calendar = Calendar::from_spec(&Default::default()).unwrap();
    let [.., year] = calendar.ranges();
    assert_eq!(year, []);
}

#[test]
fn a_live_schedule_is_declared_but_for_its_pause_and_what_we_cannot_read() {
    let mut held = live(&everything());
    let written = held.to_spec("nightly", &Attributes::new()).unwrap();
    assert_eq!(written.state, None, "the pause stays unmanaged");
    let read = Schedule::desire(&written, &Placement::default()).unwrap();
    let expected = DesiredSchedule {
        paused: None,
        notes: None,
        declared: read.declared.clone(),
        ..desired(&everything())
    };
    assert_eq!(read, expected);

    held.memo.insert("sealed".into(), Payload::Unreadable);
    assert_eq!(
        held.to_spec("nightly", &Attributes::new()).unwrap().memo,
        None
    );
    held.workflow.input.push(Payload::Unreadable);
    let written = held.to_spec("nightly", &Attributes::new()).unwrap();
    assert_eq!(written.action.workflow.input, None);
}

#[test]
fn the_next_run_of_a_frequent_schedule_does_not_change() {
    let next_run = |paused, now: i64, runs: &[i64]| {
        let minute = |minute: &i64| Timestamp::from_second(minute * 60).unwrap();
        let upcoming = runs.iter().map(minute).collect();
        Schedule::details(&LiveSchedule {
            paused,
            upcoming,
            read_at: minute(&now),
            ..Default::default()
        })
        .next_run
    };
    let one_o_clock = Some("1970-01-01T01:00:00Z".to_owned());
    assert_eq!(next_run(false, 0, &[1, 2]).unwrap(), "within 15m");
    assert_eq!(next_run(false, 5, &[6, 7]).unwrap(), "within 15m");
    assert_eq!(
        next_run(false, 0, &[60, 61]),
        one_o_clock,
        "a burst that is far off"
    );
    assert_eq!(next_run(false, 59, &[60, 120]), one_o_clock);
    assert_eq!(next_run(true, 0, &[60]), None);
    assert_eq!(next_run(false, 0, &[]), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_calendar_survives_each_of_its_forms(
        text in "(((\\*|[1-3]|[1-3]-[4-7])(/[1-9])?,){0,3}[1-7] ){6}(\\*|20[0-9]{2}(/[1-9])?)( #\\PC{0,9})?"
    ) {
        let read = cron::parse(&text);
        prop_assume!(!read.as_ref().is_err_and(|cause| cause.contains("without Sunday")));
        let Ok(Cron::Calendar { calendar, .. }) = &read else { panic!("{read:?}") };
        prop_assert_eq!(&cron::parse(&calendar.to_string()), &read);
        prop_assert_eq!(&Calendar::from_spec(&calendar.to_spec()).unwrap(), calendar);
        prop_assert_eq!(&Calendar::from_ranges(&calendar.ranges(), &calendar.comment).unwrap(), calendar);
    }

    #[test]
    fn any_text_is_read_or_explained(
        text in "(TZ=|@every )?([-*/,+#0-9dh]{1,4} |[0-9]{1,11} |\\*/[0-9]{1,11} |\\* |\\* |\\PC{1,3} ){0,8}"
    ) {
        match cron::parse(&text) {
            Ok(Cron::Calendar { calendar, .. }) => prop_assert!(cron::parse(&calendar.to_string()).is_ok()),
            Ok(Cron::Every(interval)) => prop_assert!(interval.offset < interval.every),
            Err(cause) => prop_assert!(!cause.is_empty()),
        }
    }
}
