//! Times that Temporal would not read as they were meant.

use super::*;

fn refusal(timing: &Value) -> Option<String> {
    let verdict = Schedule::validate(&spec(&json!({"schedule": timing})));
    verdict.err().map(|problem| problem.message)
}

#[test]
fn weekdays_that_lose_sunday_are_refused_with_a_spelling_that_works() {
    for cron in [
        "0 9 * * 1-7",
        "0 9 * * mon-7",
        "0 9 * * 1/1",
        "0 0 9 * * 3,1-7/1 2030",
    ] {
        let message = refusal(&json!({"cron": [cron]})).expect(cron);
        assert!(message.contains("write * or 0-6"), "{message}");
    }
    for days in [
        "*", "0-6", "1-6", "0-7", "5-7", "1-7/2", "2-7/2", "1-7,0", "7,1-7",
    ] {
        assert_eq!(refusal(&json!({"cron": [format!("0 9 * * {days}")]})), None);
    }
    for (days, spelling) in [
        (json!({"start": 1, "end": 7}), r#"[{"start":0,"end":6}]"#),
        (
            json!({"start": 6, "end": 7}),
            r#"[{"start":0},{"start":6}]"#,
        ),
        (json!({"start": 7}), r#"[{"start":0}]"#),
    ] {
        let calendars = json!([{"dayOfWeek": [days]}]);
        for field in ["calendars", "excludeCalendars"] {
            let message = refusal(&json!({"cron": ["@daily"], field: calendars})).unwrap();
            assert!(message.ends_with(spelling), "{message}");
        }
    }
}

#[test]
fn an_exclusion_with_no_time_of_day_is_refused_if_a_run_gets_through() {
    let christmas = json!({"month": [{"start": 12}], "dayOfMonth": [{"start": 25}]});
    let with = |times: Value| {
        let mut calendar = christmas.clone();
        calendar
            .as_object_mut()
            .unwrap()
            .extend(times.as_object().unwrap().clone());
        calendar
    };
    let (hours, sixty) = (
        json!([{"start": 0, "end": 23}]),
        json!([{"start": 0, "end": 59}]),
    );
    let whole = with(json!({"hour": hours, "minute": sixty, "second": sixty}));
    let timing =
        |cron: &str, exclusions: &[&Value]| json!({"cron": [cron], "excludeCalendars": exclusions});
    let and = |mut timing: Value, key: &str, value: &str| {
        timing[key] = json!(value);
        timing
    };
    let nightly = timing("30 2 * * *", &[&christmas]);
    let daily = timing("@every 1d", &[&christmas]);
    let weekend = json!({"dayOfWeek": [{"start": 0}, {"start": 6}]});
    let cases = [
        (nightly.clone(), Some("02:30:00")),
        (timing("@hourly", &[&christmas]), Some("01:00:00")),
        (timing("@every 6h", &[&christmas]), Some("06:00:00")),
        (timing("@every 1d/5m", &[&christmas]), Some("00:05:00")),
        (
            and(daily.clone(), "timeZone", "Asia/Tokyo"),
            Some("09:00:00"),
        ),
        (timing("30 2 * * mon", &[&christmas]), Some("02:30:00")),
        (
            timing("30 2 * * *", &[&with(json!({"hour": hours}))]),
            Some("02:30:00"),
        ),
        (timing("30 2 * * *", &[&whole]), None),
        (timing("30 2 * * *", &[&christmas, &whole]), None),
        (timing("@every 1h", &[&christmas, &whole]), None),
        (
            timing("30 2 * * *", &[&with(json!({"hour": [{"start": 0}]}))]),
            None,
        ),
        (timing("@daily", &[&christmas]), None),
        (daily, None),
        (timing("30 2 1 * *", &[&christmas]), None),
        (timing("30 2 * * 1-5", &[&weekend]), None),
        (timing("30 2 * * mon 2030", &[&christmas]), None),
        (
            and(
                and(nightly, "startAt", "2030-01-01T00:00:00Z"),
                "endAt",
                "2030-06-01T00:00:00Z",
            ),
            None,
        ),
    ];
    for (timing, run) in cases {
        match (refusal(&timing), run) {
            (None, None) => {}
            (Some(message), Some(run)) if message.contains(&format!("still run at {run}")) => {}
            (message, _) => panic!("{timing}: {message:?}"),
        }
    }
}

#[test]
fn an_exclusion_of_midnight_alone_is_exported_in_a_form_that_is_accepted() {
    let midnight = json!({"dayOfMonth": [{"start": 25}], "hour": [{"start": 0}]});
    let held = live(&json!({"schedule": {"cron": ["@hourly"], "excludeCalendars": [midnight]}}));
    let written = held.to_spec("nightly", &Attributes::new()).unwrap();
    let desired = Schedule::desire(&written, &Placement::default()).unwrap();
    assert_eq!(desired.timing, held.timing);
}

#[test]
fn long_lists_are_searched_within_a_budget() {
    let day = |number: usize| json!({"month": [{"start": number / 28 % 12 + 1}], "dayOfMonth": [{"start": number % 28 + 1}]});
    let holidays = Vec::from_iter((0..336).map(day));
    let last_day = json!({"cron": ["@daily", "30 2 28 12 *"], "excludeCalendars": holidays});
    assert!(refusal(&last_day).unwrap().contains("[335]"));

    // The same run lies beyond the budget once a thousand intervals are tried on every holiday.
    let mut costly = last_day;
    costly["intervals"] = (1..=1000)
        .map(|days| json!({"every": format!("{days}d")}))
        .collect();
    assert_eq!(refusal(&costly), None);
}
