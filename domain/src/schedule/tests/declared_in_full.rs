//! The note, the retry policy, the run limit and a memo that can change.

use super::*;

fn changed(fields: &Value, held: &LiveSchedule) -> String {
    Schedule::compare(&desired(fields), held).unwrap().fields()
}

#[test]
fn a_note_has_two_places_that_must_agree() {
    assert_eq!(desired(&json!({"notes": "a"})).notes.as_deref(), Some("a"));
    let both =
        |other: &str| Schedule::validate(&spec(&json!({"notes": "a", "state": {"notes": other}})));
    assert!(both("a").is_ok());
    assert!(both("b").unwrap_err().message.contains("state.notes"));
}

#[test]
fn an_omitted_retry_policy_stays_and_an_empty_one_clears() {
    let thrice = json!({"workflow.retryPolicy": {"maximumAttempts": 3}});
    let mut held = live(&json!({}));
    assert_eq!(changed(&thrice, &held), "action.workflow.retryPolicy");
    held.retry_policy = desired(&thrice).retry_policy.flatten();
    assert_eq!(changed(&thrice, &held), "");
    assert_eq!(changed(&json!({}), &held), "");
    let cleared = json!({"workflow.retryPolicy": {}});
    assert_eq!(changed(&cleared, &held), "action.workflow.retryPolicy");
}

#[test]
fn a_run_limit_is_written_once_for_each_value() {
    let raising = |before| RunLimit {
        declared: 5,
        raising: Some(before),
    };
    for (left, run_limit, was_seen, is_written) in [
        (None, None, false, true),
        (Some(9), None, false, true),
        (Some(2), None, false, false),
        (Some(2), None, true, true),
        (Some(0), Some(RunLimit::settled(5)), true, false),
        (Some(0), Some(RunLimit::settled(3)), true, true),
        (Some(1), Some(raising(1)), true, true),
        (Some(4), Some(raising(1)), true, false),
    ] {
        let mut held = LiveSchedule {
            run_limit,
            was_seen,
            ..live(&json!({}))
        };
        held.extras.remaining_actions = left;
        let fields = changed(&json!({"state": {"remainingActions": 5}}), &held);
        assert_eq!(!fields.is_empty(), is_written, "{held:?}");
    }
}

#[test]
fn a_plan_raises_a_run_limit_that_differs_from_its_base() {
    let limit = |count: i64| json!({"state": {"remainingActions": count}});
    let details = Schedule::presumed_details(&spec(&limit(2)));
    let mut held = live(&json!({})).recalling(&details);
    held.extras.remaining_actions = Some(0);
    assert_eq!(changed(&limit(2), &held), "");
    assert_eq!(changed(&limit(3), &held), "state.remainingActions");
}

#[test]
fn a_memo_changes_only_where_the_server_lets_it() {
    let (wanted, mut held) = (json!({"memo": {"a": "1"}}), live(&json!({})));
    assert!(held.memo_differs_from(&spec(&wanted)));
    let refusal = Schedule::compare(&desired(&wanted), &held).unwrap_err();
    assert_eq!(refusal.reason, Reason::MemoImmutable);
    held.memo_can_change = true;
    assert!(changed(&wanted, &held).starts_with("memo"));
}
