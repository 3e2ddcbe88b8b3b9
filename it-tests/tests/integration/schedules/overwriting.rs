//! Nothing is overwritten that the manifest does not ask to change.

use it_tests::harness::documents;
use proto::common::v1::{Header, Memo, Payloads};
use proto::sdk::v1::UserMetadata;
use proto::workflow::v1::NewWorkflowExecutionInfo;

use super::raw::{payload, workflow_of};
use super::*;

fn with_workflow(id: &str, mut fields: Value) -> Manifest {
    (fields["type"], fields["taskQueue"]) = (json!("Report"), json!("queue"));
    schedule("default", id).with(json!({"action": {"workflow": fields}}))
}

#[tokio::test]
async fn a_short_manifest_takes_nothing_from_a_schedule_that_it_meets() {
    let world = World::start("--resync-period=1s").await;
    world.cli(r#"schedule create -s theirs --cron @yearly --type Report --task-queue queue --input "private" --memo team="private" --time-zone Asia/Tokyo --end-time 2090-01-01T00:00:00Z --jitter 1m --run-timeout 1h --overlap-policy AllowAll --pause-on-failure"#).await;
    // The API server must not turn the omitted overlap policy into a declared one.
    let short = schedule("default", "theirs").with(json!({"policies": {"catchupWindow": "1h"}}));
    world.apply(&short).await;
    let refused = world
        .scope
        .wait_reason("tsc", "theirs", "AdoptionRefused")
        .await;
    let message = condition(&refused, "Ready")["message"].as_str().unwrap();
    for field in [
        "input[0]",
        "memo.team",
        "timeZone",
        "endAt",
        "jitter",
        "timeouts.run",
        "overlap",
        "pauseOnFailure",
    ] {
        assert!(message.contains(field), "{field}: {message}");
    }
    assert_eq!(refused["status"]["ownership"], Value::Null);
    let plan = world.plan(&[short]).await.expect(1);
    assert!(
        plan.stdout
            .contains(json!(message).to_string().trim_matches('"'))
            && plan.stdout.contains("--cluster"),
        "{plan:?}"
    );
    world.resyncs(3).await;

    world.export(1).await;
    let words = message.split('`').nth(1).unwrap();
    let words = words.strip_prefix("temporal-resource-operator ").unwrap();
    let exported = documents(&command(words, &[], "").await.expect(0).stdout);
    let mut whole = Manifest(exported[2].clone()).named("theirs");
    world.apply(&whole).await;
    assert_eq!(
        world.scope.wait_ready("tsc", "theirs").await["status"]["ownership"],
        "Adopted"
    );
    assert_eq!(world.gateway.calls("UpdateSchedule"), 0);

    let workflow = &mut whole.0["spec"]["action"]["workflow"];
    (workflow["input"], workflow["memo"]) = (json!([r#""declared""#]), json!({}));
    let input = stream(&[connection(world.gateway.address()), whole.clone()]);
    for format in ["text", "json"] {
        let plan = command(&format!("plan -f - -o {format}"), &[], &input)
            .await
            .expect(2);
        let printed = format!("{plan:?}");
        assert!(
            printed.contains("declared") && printed.contains("memo.team"),
            "{printed}"
        );
        assert!(!printed.contains("private"), "{printed}");
    }
    whole.0["spec"]["schedule"] = json!({"cron": ["@yearly"]});
    world.apply(&whole).await;
    world
        .scope
        .wait_event("theirs", "Updated", "schedule.jitter")
        .await;
    let said = json!([world.scope.events().await, world.scope.list("tsc").await]).to_string();
    assert!(
        !said.contains("private") && !refused.to_string().contains("private"),
        "{said}"
    );
}

#[tokio::test]
async fn a_payload_keeps_its_bytes_until_the_manifest_changes_or_clears_it() {
    let world = World::start("--resync-period=1h").await;
    let (sealed, plain) = (
        payload("binary/encrypted", "\u{1}"),
        payload("json/plain", "[ 1 ]"),
    );
    let fields = [
        ("sealed".to_owned(), sealed.clone()),
        ("plain".to_owned(), plain.clone()),
    ];
    let held = NewWorkflowExecutionInfo {
        input: Some(Payloads {
            payloads: vec![plain.clone(), sealed.clone()],
        }),
        memo: Some(Memo {
            fields: fields.clone().into(),
        }),
        header: Some(Header {
            fields: fields.into(),
        }),
        user_metadata: Some(UserMetadata {
            summary: Some(sealed.clone()),
            details: None,
        }),
        ..Default::default()
    };
    world
        .create_raw("sealed", Default::default(), held.clone())
        .await;
    let after = async |id: &str, fields: Value| {
        world.apply(&with_workflow(id, fields)).await;
        world.scope.wait_ready("tsc", id).await;
        workflow_of(&world.describe_raw(id).await)
    };

    let edit = json!({"memo": {"plain": "[1]", "new": "2"}, "staticDetails": "d"});
    let edited = after("sealed", edit).await;
    assert_eq!((&edited.input, &edited.header), (&held.input, &held.header));
    let memo = edited.memo.unwrap().fields;
    assert_eq!(
        (&memo["sealed"], &memo["plain"], memo.len()),
        (&sealed, &plain, 3)
    );
    assert_eq!(edited.user_metadata.unwrap().summary, Some(sealed));

    let replacing = with_workflow("sealed", json!({"input": ["[1]", "2"]}));
    world.apply(&replacing).await;
    assert!(
        world
            .message("sealed", "PayloadUnreadable")
            .await
            .contains("cannot be compared")
    );
    assert_eq!(
        world.plan(&[replacing]).await.expect(1).actions(),
        ["sealed refused PayloadUnreadable"]
    );
    assert_eq!(world.gateway.calls("UpdateSchedule"), 1);

    let cleared = after(
        "sealed",
        json!({"input": [], "memo": {}, "staticSummary": ""}),
    )
    .await;
    let summary = cleared.user_metadata.and_then(|metadata| metadata.summary);
    assert_eq!((cleared.input, cleared.memo, summary), (None, None, None));

    let two = NewWorkflowExecutionInfo {
        input: Some(Payloads {
            payloads: vec![plain.clone(); 2],
        }),
        ..Default::default()
    };
    world.create_raw("plain", Default::default(), two).await;
    let input = after("plain", json!({"input": ["[1]", "2"]}))
        .await
        .input
        .unwrap()
        .payloads;
    assert_eq!((&input[0], &*input[1].data), (&plain, &b"2"[..]));
}

#[tokio::test]
async fn times_that_temporal_would_misread_are_admitted_and_then_refused() {
    let world = World::start("--resync-period=1h").await;
    let timed = |timing| schedule("default", "nightly").with(json!({"schedule": timing}));
    world.apply(&timed(json!({"cron": ["30 2 * * *"]}))).await;
    world.scope.wait_ready("tsc", "nightly").await;
    let before = world.describe_raw("nightly").await;

    let mut christmas = json!({"month": [{"start": 12}], "dayOfMonth": [{"start": 25}]});
    let but = |day: &Value| json!({"cron": ["30 2 24-26 12 *"], "excludeCalendars": [day]});
    for (timing, spelling) in [
        (json!({"cron": ["30 2 * * 1-7"]}), "write * or 0-6"),
        (
            json!({"calendars": [{"dayOfWeek": [{"start": 1, "end": 7}]}]}),
            r#"[{"start":0,"end":6}]"#,
        ),
        (but(&christmas), "hour: [{start: 0, end: 23}]"),
    ] {
        let manifest = timed(timing);
        world.apply(&manifest).await;
        world
            .scope
            .wait_message("tsc", "nightly", "InvalidSchedule", spelling)
            .await;
        assert_eq!(
            world.plan(&[manifest]).await.expect(1).actions(),
            ["nightly refused InvalidSchedule"]
        );
    }
    assert_eq!(world.describe_raw("nightly").await, before);

    for (unit, end) in [("hour", 23), ("minute", 59), ("second", 59)] {
        christmas[unit] = json!([{"start": 0, "end": end}]);
    }
    world.apply(&timed(but(&christmas))).await;
    world.scope.wait_ready("tsc", "nightly").await;
    let runs =
        world.cli("schedule describe -s nightly").await["info"]["futureActionTimes"].to_string();
    assert!(
        runs.contains("-12-26T02:30") && !runs.contains("-12-25"),
        "{runs}"
    );
}
