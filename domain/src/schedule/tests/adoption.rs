//! What a first adoption may change, and what becomes of payloads that we cannot read.

use super::*;

/// The fields that the refusal names.
fn refused(manifest: &Value, held: &LiveSchedule) -> String {
    let Err(problem) = Schedule::check_adoptable(&desired(manifest), held) else {
        return String::new();
    };
    assert_eq!(problem.reason, Reason::AdoptionRefused);
    let (_, fields) = problem.message.split_once("The fields are ").unwrap();
    fields.trim_end_matches('.').replace("action.workflow.", "")
}

#[test]
fn a_short_manifest_is_refused_with_each_field_that_it_would_clear() {
    assert_eq!(
        refused(&json!({}), &live(&everything())),
        "schedule.intervals, schedule.excludeCalendars, schedule.startAt, schedule.endAt, \
         schedule.jitter, schedule.timeZone, workflowId, timeouts.task, timeouts.run, \
         timeouts.execution, priority.key, priority.fairnessKey, priority.fairnessWeight, \
         input[0], memo.k, searchAttributes.A, staticSummary, staticDetails, policies.overlap, \
         policies.pauseOnFailure"
    );
    assert_eq!(refused(&everything(), &live(&everything())), "");
}

#[test]
fn what_is_spelt_out_is_asked_for() {
    let daily = |key: &str, value: &str| json!({"schedule": {"cron": ["@daily"], key: value}});
    let overlap = |policy| json!({"policies": {"overlap": policy}});
    let memo = |memo| json!({"workflow.memo": memo});
    let input = |input| json!({"workflow.input": input});
    let tokyo = daily("timeZone", "Asia/Tokyo");
    let cases = [
        (daily("timeZone", "UTC"), tokyo.clone(), ""),
        (json!({"schedule": {"cron": ["TZ=UTC @daily"]}}), tokyo, ""),
        (daily("jitter", "0s"), daily("jitter", "1m"), ""),
        (json!({}), json!({"schedule": {"cron": ["@every 1h"]}}), ""),
        (overlap("Skip"), overlap("AllowAll"), ""),
        (
            json!({"policies": {"catchupWindow": "1h"}}),
            overlap("AllowAll"),
            "policies.overlap",
        ),
        (input(json!([])), input(json!(["1"])), ""),
        (input(json!(["2"])), input(json!(["1"])), ""),
        (input(json!(["1"])), input(json!(["1", "2"])), "input[1]"),
        (memo(json!({})), memo(json!({"a": "1"})), ""),
        (memo(json!({"b": "1"})), memo(json!({"a": "1"})), "memo.a"),
        (json!({"memo": {}}), json!({"memo": {"a": "1"}}), ""),
        (
            json!({"memo": {"b": "1"}}),
            json!({"memo": {"a": "1"}}),
            "memo.a",
        ),
        (json!({"searchAttributes": []}), attribute("Int", "1"), ""),
        (
            json!({"workflow.staticSummary": ""}),
            json!({"workflow.staticSummary": "s"}),
            "",
        ),
        // Another refusal must not let the resource claim the schedule first.
        (
            json!({"memo": {"a": "1"}}),
            daily("jitter", "1m"),
            "schedule.jitter",
        ),
    ];
    for (manifest, held, fields) in cases {
        assert_eq!(
            refused(&manifest, &live(&held)),
            fields,
            "{manifest} meets {held}"
        );
    }
}

#[test]
fn a_partial_retry_policy_resets_nothing_unasked() {
    let policy = |policy: Value| json!({"workflow.retryPolicy": policy});
    let whole = policy(json!({"maximumAttempts": 3, "nonRetryableErrorTypes": ["Declined"]}));
    let held = LiveSchedule {
        retry_policy: desired(&whole).retry_policy.flatten(),
        ..live(&whole)
    };
    let cases = [
        (
            json!({"maximumAttempts": 5}),
            "retryPolicy.nonRetryableErrorTypes",
        ),
        (
            json!({"nonRetryableErrorTypes": ["Declined"]}),
            "retryPolicy.maximumAttempts",
        ),
        (
            json!({"maximumAttempts": 0, "nonRetryableErrorTypes": []}),
            "",
        ),
        (json!({}), ""),
    ];
    for (declared, fields) in cases {
        assert_eq!(refused(&policy(declared), &held), fields);
    }
    assert_eq!(refused(&json!({}), &held), "");
}

#[test]
fn the_export_command_keeps_a_name_as_one_word() {
    let mut placement = Placement {
        temporal_namespace: Some("a b; c".into()),
        ..Placement::default()
    };
    placement.service.id.address = "temporal:7233".into();
    assert_eq!(
        Schedule::desire(&spec(&json!({})), &placement)
            .unwrap()
            .export_command,
        "temporal-resource-operator export --address=temporal:7233 --namespace='a b; c'"
    );
}

fn sealed() -> LiveSchedule {
    let mut held = live(&json!({"workflow.input": ["1"]}));
    held.workflow.input.push(Payload::Unreadable);
    held.workflow.memo.insert("k".into(), Payload::Unreadable);
    held.workflow.summary = Some(Payload::Unreadable);
    held.memo.insert("k".into(), Payload::Unreadable);
    held
}

#[test]
fn an_unreadable_payload_is_kept_unless_it_is_cleared() {
    let cases = [
        (json!({}), ""),
        (json!({"memo": {}}), ""),
        (json!({"workflow.memo": {"other": "1"}}), "memo.other"),
        (json!({"workflow.input": []}), "input[0], input[1]"),
        (json!({"workflow.memo": {}}), "memo.k"),
        (json!({"workflow.staticSummary": ""}), "staticSummary"),
    ];
    for (manifest, drift) in cases {
        let changes = Schedule::compare(&desired(&manifest), &sealed()).unwrap();
        assert_eq!(changes.fields().replace("action.workflow.", ""), drift);
        assert_eq!(refused(&manifest, &sealed()), "", "{manifest}");
    }
}

#[test]
fn an_unreadable_payload_is_never_replaced() {
    for (manifest, field) in [
        (
            json!({"workflow.input": ["1"]}),
            "for action.workflow.input ",
        ),
        (
            json!({"workflow.memo": {"k": "1"}}),
            "for action.workflow.memo.k ",
        ),
        (
            json!({"workflow.staticSummary": "s"}),
            "for action.workflow.staticSummary ",
        ),
        (json!({"memo": {"k": "1"}}), "for memo.k "),
    ] {
        let problem = Schedule::compare(&desired(&manifest), &sealed()).unwrap_err();
        assert_eq!(problem.reason, Reason::PayloadUnreadable);
        assert!(problem.message.contains(field), "{problem}");
    }
}

#[test]
fn no_live_payload_is_shown_or_stored() {
    let with = |text: &str| {
        let json = json!(text).to_string();
        let attributes = json!([{"name": "A", "type": "Keyword", "value": json}]);
        json!({
            "workflow.input": [json], "workflow.memo": {"k": json},
            "workflow.searchAttributes": attributes, "searchAttributes": attributes,
            "workflow.staticSummary": text, "workflow.staticDetails": text,
        })
    };
    let held = live(&with("private"));
    let changes = Schedule::compare(&desired(&with("declared")), &held).unwrap();
    let shown = json!([changes, Schedule::details(&held)]).to_string();
    assert_eq!(shown.matches("declared").count(), 6, "{shown}");
    assert!(!shown.contains("private"), "{shown}");
}
