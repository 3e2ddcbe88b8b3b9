use jiff::Timestamp;
use serde_json::{Value, from_value, json};

use super::*;
use crate::condition::ConditionUpdate;
use crate::resource::{Key, Status};
use crate::workers::fixtures::spec;
use crate::workers::status::{VersionStatus, WaitingFor};
use crate::workers::verb::{HOLD, Outcome, Verb, VerbReport};

fn declare(worker: &mut Snapshot, build_id: &str) {
    let mut declared = spec(json!({}));
    declared.worker_options.unsafe_custom_build_id = Some(build_id.into());
    worker.spec = Ok(declared);
    worker.meta.generation += 1;
}

/// Records a pass that got no further than `Ready`.
fn report(worker: &mut Snapshot, reason: Reason) {
    let ready = ConditionUpdate {
        rejected: false,
        holds: reason == Reason::RolloutComplete,
        reason,
        message: "Why.".into(),
    };
    let generation = worker.meta.generation;
    (worker.status).set_ready(&ready, generation, Timestamp::UNIX_EPOCH);
}

/// Returns a worker after a whole pass, whose target is `v2` unless `status` says otherwise.
fn worker(reason: Reason, status: Value) -> Snapshot {
    let mut worker = Snapshot {
        kind: "WorkerDeployment",
        meta: Meta {
            key: Key::new("shop", "orders"),
            ..Meta::default()
        },
        spec: Ok(spec(json!({}))),
        status: from_value(status).unwrap(),
    };
    declare(&mut worker, "v2");
    worker.status.target_version.get_or_insert(VersionReport {
        build_id: "v2".into(),
        status: VersionStatus::Ramping,
        ..VersionReport::default()
    });
    let healthy = ConditionUpdate::success(Reason::ConnectionHealthy, "");
    let conditions = &mut worker.status.conditions;
    conditions.set(CONNECTION_HEALTHY, &healthy, 1, Timestamp::UNIX_EPOCH);
    report(&mut worker, reason);
    worker
}

fn annotate(worker: &mut Snapshot, name: &str, value: &str) {
    worker.meta.annotations.insert(name.into(), value.into());
}

fn handled(verb: Verb, value: &str, outcome: Outcome) -> Vec<VerbReport> {
    vec![VerbReport {
        verb,
        value: value.into(),
        outcome,
        message: "No.".into(),
    }]
}

fn progress(worker: &Snapshot) -> Progress {
    Watch::default().progress(worker)
}

fn has_failed(worker: &Snapshot) -> bool {
    matches!(progress(worker), Progress::Failed(_))
}

#[test]
fn a_watch_ends_with_the_rollout_and_its_judging() {
    let complete = worker(Reason::RolloutComplete, json!({}));
    assert_eq!(progress(&complete), Progress::Complete);
    for (reason, waiting_for) in [
        (Reason::RolloutComplete, "Analysis"),
        (Reason::Ramping, "Resume"),
        (Reason::RampWithdrawn, "Pods"),
        (Reason::TemporalStateFetchFailed, "Pause"),
    ] {
        let worker = worker(reason, json!({"waitingFor": waiting_for}));
        assert_eq!(progress(&worker), Progress::Underway, "{reason}");
    }
    for reason in [
        Reason::RolloutAborted,
        Reason::AnalysisFailed,
        Reason::GateWorkflowFailed,
        Reason::ProgressDeadlineExceeded,
    ] {
        assert!(has_failed(&worker(reason, json!({}))), "{reason}");
    }
    let mut deleted = complete;
    deleted.meta.deleting = true;
    assert!(has_failed(&deleted));
}

#[test]
fn an_outage_hides_no_failed_release_from_a_watch() {
    for failure in [Reason::RolloutAborted, Reason::GateWorkflowFailed] {
        let mut worker = worker(failure, json!({}));
        report(&mut worker, Reason::TemporalStateFetchFailed);
        let said = format!("TemporalStateFetchFailed: Why. Also {failure}: Why.");
        assert_eq!(progress(&worker), Progress::Failed(said));
        annotate(&mut worker, Verb::Retry.annotation(), "v2:1");
        assert_eq!(progress(&worker), Progress::Underway);
    }
}

#[test]
fn the_release_before_is_neither_reported_nor_named() {
    let halts = [
        None,
        Some(Reason::Paused),
        Some(Reason::TemporalStateFetchFailed),
        Some(Reason::InvalidSpec),
        Some(Reason::ServerTooOld),
    ];
    for before in [Reason::RolloutComplete, Reason::RolloutAborted] {
        for halt in halts {
            let mut worker = worker(before, json!({}));
            declare(&mut worker, "v3");
            if let Some(reason) = halt {
                report(&mut worker, reason);
            }
            let expected = match halt {
                Some(reason) if reason.stalls() => Progress::Failed(format!("{reason}: Why.")),
                _ => Progress::Underway,
            };
            assert_eq!(progress(&worker), expected, "{before} {halt:?}");
            if halt != Some(Reason::InvalidSpec) {
                assert_eq!(Request::Once(Verb::Abort).change(&worker, "t"), None);
            }
            assert!(!worker.summary().contains("v2"));
        }
    }
}

#[test]
fn under_an_invalid_spec_only_the_abort_of_a_ramp_is_written_and_no_verb_waits() {
    let abort = Request::Once(Verb::Abort);
    let mut invalid = worker(Reason::Ramping, json!({}));
    invalid.spec = Err("unreadable".into());
    invalid.meta.generation += 1;
    assert_eq!(abort.change(&invalid, "t"), None);

    report(&mut invalid, Reason::InvalidSpec);
    let change = abort.change(&invalid, "t").unwrap().unwrap();
    assert_eq!(change.value.as_deref(), Some("v2:t"));
    let said = change.obstacle(&invalid).unwrap();
    assert!(said.contains("build v2 keeps its share"), "{said}");
    for other in [Request::Once(Verb::Promote), Request::Pause] {
        assert!(other.change(&invalid, "t").unwrap().is_err());
    }
    invalid.status.target_version.as_mut().unwrap().status = VersionStatus::Current;
    assert!(abort.change(&invalid, "t").unwrap().is_err());

    // Kubernetes has refused the Deployment, and the operator still answers verbs.
    let refused = worker(Reason::InvalidSpec, json!({}));
    assert_eq!(change.obstacle(&refused), None);
}

#[test]
fn a_new_template_under_the_same_build_id_is_a_new_release() {
    for before in [Reason::RolloutComplete, Reason::RolloutAborted] {
        let mut worker = worker(before, json!({}));
        declare(&mut worker, "v2");
        assert_eq!(progress(&worker), Progress::Underway);
    }
}

#[test]
fn a_hold_that_outlasts_the_rollout_is_not_shown_as_a_pause() {
    for (status, is_shown) in [("Ramping", true), ("Current", false)] {
        let status = json!({"targetVersion": {"buildID": "v2", "status": status}});
        let mut worker = worker(Reason::Ramping, status);
        annotate(&mut worker, HOLD, "v2");
        assert_eq!(worker.summary().contains(HOLD), is_shown);
    }
}

#[test]
fn a_promotion_is_called_accepted_since_the_build_may_not_be_current_yet() {
    for verb in [Verb::Promote, Verb::PromoteFull] {
        let mut worker = worker(Reason::Ramping, json!({}));
        let change = Request::Once(verb).change(&worker, "t").unwrap().unwrap();
        worker.status.verbs = handled(verb, "v2:t", Outcome::Done);
        let answer = change.answer(&worker).unwrap().unwrap();
        assert!(answer.ends_with("of build v2 is accepted."), "{answer}");
    }
}

#[test]
fn a_release_that_is_replaced_has_failed() {
    let mut watch = Watch::default();
    let ramping = worker(Reason::Ramping, json!({}));
    assert_eq!(watch.progress(&ramping), Progress::Underway);
    let status = json!({"targetVersion": {"buildID": "v1", "status": "Current"}});
    assert_eq!(
        watch.progress(&worker(Reason::RolloutComplete, status)),
        Progress::Failed("Build v1 has replaced build v2.".into())
    );
}

#[test]
fn a_watch_waits_for_the_answer_to_a_verb_that_names_the_target() {
    let mut aborted = worker(Reason::RolloutAborted, json!({}));
    for idle in ["1700000000", "v1:2"] {
        annotate(&mut aborted, Verb::Retry.annotation(), idle);
        assert!(has_failed(&aborted));
    }
    aborted.status.verbs = handled(Verb::Retry, "v2:1", Outcome::Done);
    annotate(&mut aborted, Verb::Retry.annotation(), "v2:1");
    assert!(has_failed(&aborted));
    annotate(&mut aborted, Verb::Retry.annotation(), "v2:2");
    assert_eq!(progress(&aborted), Progress::Underway);

    let mut complete = worker(Reason::RolloutComplete, json!({}));
    annotate(&mut complete, Verb::Abort.annotation(), "v2");
    assert_eq!(progress(&complete), Progress::Underway);
}

#[test]
fn a_verb_is_answered_only_by_the_report_of_its_own_value() {
    // An abort must be possible while Temporal is down, so that it acts first once that is back.
    let mut worker = worker(Reason::TemporalStateFetchFailed, json!({}));
    let change = Request::Once(Verb::Abort).change(&worker, "new");
    let change = change.unwrap().unwrap();
    assert_eq!(change.value.as_deref(), Some("v2:new"));
    for (verb, value, outcome, expected) in [
        (Verb::Abort, "v2:old", Outcome::Done, None),
        (Verb::Retry, "v2:new", Outcome::Done, None),
        (Verb::Abort, "v2:new", Outcome::Done, Some(true)),
        (Verb::Abort, "v2:new", Outcome::Refused, Some(false)),
        (Verb::Abort, "v2:new", Outcome::Ignored, Some(false)),
    ] {
        worker.status.verbs = handled(verb, value, outcome);
        assert_eq!(change.answer(&worker).map(|it| it.is_ok()), expected);
    }
}

#[test]
fn a_pause_and_its_end_are_awaited_where_the_status_can_show_them() {
    use WaitingFor::{Gate, Pause, Promotion, Resume};
    let mut worker = worker(Reason::Ramping, json!({}));
    let pause = Request::Pause.change(&worker, "").unwrap().unwrap();
    let resume = Request::Resume.change(&worker, "").unwrap().unwrap();
    assert_eq!(
        (pause.annotation(), pause.value.as_deref()),
        (HOLD, Some("v2"))
    );
    assert_eq!((resume.annotation(), resume.value.as_deref()), (HOLD, None));
    for (what, is_paused, is_resumed) in [
        (Pause, false, true),
        (Promotion, false, true),
        (Gate, true, true),
        (Resume, true, false),
    ] {
        worker.status.waiting_for = Some(what);
        assert_eq!(pause.answer(&worker).is_some(), is_paused, "{what:?}");
        assert_eq!(resume.answer(&worker).is_some(), is_resumed, "{what:?}");
    }
    worker.status.target_version.as_mut().unwrap().status = VersionStatus::Current;
    assert!(pause.answer(&worker).unwrap().is_err());
    assert!(Request::Pause.change(&worker, "").unwrap().is_err());
}

#[test]
fn a_pause_is_refused_where_a_promotion_would_override_it() {
    let ramping = worker(Reason::Ramping, json!({}));
    let pause = Request::Pause.change(&ramping, "").unwrap().unwrap();
    for (promoted, is_refused) in [(10, false), (100, true)] {
        let target =
            json!({"buildID": "v2", "status": "Inactive", "rollout": {"promoted": promoted}});
        let status = json!({"waitingFor": "Gate", "targetVersion": target});
        let gating = worker(Reason::WaitingForPromotion, status);
        let change = Request::Pause.change(&gating, "").unwrap();
        assert_eq!(change.is_err(), is_refused);
        assert_eq!(pause.answer(&gating).unwrap().is_err(), is_refused);
    }
}

#[test]
fn of_two_kinds_the_one_that_runs_the_workers_is_meant() {
    let idle = worker(Reason::DeploymentTaken, json!({}));
    let active = worker(Reason::Ramping, json!({}));
    assert_eq!(
        idle.clone().or_twin(active.clone()).state(),
        "Ramping: Why."
    );
    assert_eq!(active.or_twin(idle).state(), "Ramping: Why.");
}

#[test]
fn the_summary_shows_each_build_and_lets_no_text_steer_the_terminal() {
    let status = json!({
        "waitingFor": "Pause",
        "targetVersion": {
            "buildID": "v2", "status": "Ramping", "rampPercentage": 25.0,
            "replicas": 3, "availableReplicas": 2,
            "analysis": {
                "verdict": "Failed", "message": "Bad.\nGood.", "missingSignals": ["Heartbeats"],
                "checks": [{"name": "Stuck", "value": 14, "limit": 2, "verdict": "Failed"}],
                "examples": [{"workflowID": "a\u{1b}[2J", "error": "b\r\u{9b}"}],
            },
        },
        "currentVersion": {"buildID": "v1", "status": "Current", "replicas": 3, "availableReplicas": 3},
        "deprecatedVersions": [{"buildID": "v0", "status": "Draining", "pinnedWorkflows": 7}],
    });
    let expected = r"WorkerDeployment shop/orders
Ramping: Why.
Waiting for: Pause

BUILD  STATUS            SHARE  PODS  PINNED
v2     Ramping (target)  25%    2/3   -
v1     Current           75%    3/3   -
v0     Draining          0%     -     7

Analysis: Failed. Bad.\nGood.
Left out: Heartbeats

CHECK  VALUE  LIMIT  VERDICT
Stuck  14     2      Failed

FAILING WORKFLOW  ERROR
a\u{1b}[2J        b\r\u{9b}
";
    assert_eq!(worker(Reason::Ramping, status).summary(), expected);

    let current = json!({"buildID": "v2", "status": "Current"});
    let status = json!({"targetVersion": current, "currentVersion": current});
    let summary = worker(Reason::RolloutComplete, status).summary();
    assert_eq!(summary.matches("100%").count(), 1, "{summary}");
}

#[test]
fn a_watch_does_not_follow_the_build_that_stays_while_config_maps_are_awaited() {
    for reason in [Reason::WaitingForConfigMaps, Reason::ConfigMapNotFound] {
        let mut watch = Watch::default();
        let before = worker(
            reason,
            json!({"targetVersion": {"buildID": "v1", "status": "Current"}}),
        );
        assert_eq!(watch.progress(&before), Progress::Underway);
        let after = worker(Reason::RolloutComplete, json!({}));
        assert_eq!(watch.progress(&after), Progress::Complete);
    }
}
