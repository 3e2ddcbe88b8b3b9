//! What the status advises when a rollout does not move.

use super::*;
use crate::condition::{READY, STALLED};
use crate::reason::Reason;
use crate::workers::gate_record::GateRecord;
use crate::workers::status::RunStatus;

impl Scene {
    fn advice(&mut self) -> String {
        self.record();
        self.previous.conditions.get(READY).unwrap().message.clone()
    }
}

#[test]
fn each_command_names_the_namespace_quotes_it_and_ends_its_message() {
    let scope = r"--namespace 'it'\''s ours' --deployment-name shop/app";
    let manual = json!({"rollout": {"strategy": "Manual"}});
    let mut promotion = Scene::new(manual, &[("new", Inactive)]);
    let ours = "`temporal-resource-operator rollout promote app -n shop`";
    assert!(promotion.advice().contains(ours));
    let mut claimed = Scene::new(json!({}), &[("new", Inactive), ("old", Current)]);
    let mut changed = claimed.clone();
    claimed.live.manager = "on-call".into();
    changed.live.manager.clear();
    (changed.live.last_modifier, changed.live.conflict_token) = ("on-call".into(), vec![2]);
    let mut deleted = claimed.clone();
    deleted.removal = Some(false);
    let cases = [
        (promotion, "set-current-version", "--build-id new --yes"),
        (claimed, "manager-identity unset", "--yes"),
        (deleted, "manager-identity unset", "--yes"),
        (
            changed,
            "manager-identity set",
            "--manager-identity us --yes",
        ),
    ];
    for (mut scene, verb, flags) in cases {
        let advice = scene.advice();
        let command = format!(": temporal worker deployment {verb} {scope} {flags}");
        assert!(advice.ends_with(&command), "{advice}");
    }
}

#[test]
fn versioning_is_blamed_only_where_nothing_else_explains_an_unregistered_build() {
    type Change = fn(&mut Scene);
    let limit = "matching.maxVersionsInDeployment";
    let cases: [(Change, &str); 6] = [
        (|_| {}, "turn versioning on"),
        (
            |s| s.workload("new").healthy_since = Some(ago(3)),
            "Waiting for",
        ),
        (Scene::crash, "keeps exiting"),
        (|s| s.beat(true, 1), limit),
        (
            |s| {
                let poller = s.observe(|observed| observed.poller("new"));
                s.facts.pollers.insert(queue("orders"), vec![poller]);
            },
            limit,
        ),
        (
            |s| {
                s.live = LiveDeployment::default();
                s.beat(true, 1);
            },
            "matching.maxDeployments",
        ),
    ];
    for (change, expected) in cases {
        let mut scene = Scene::new(json!({}), &[("old", Current), ("new", NotRegistered)]);
        scene.polls("old", vec![queue("orders")]);
        scene.lose_pollers();
        change(&mut scene);
        let advice = scene.advice();
        assert!(advice.contains(expected), "{advice}");
        let is_blamed = advice.contains("versioning");
        assert_eq!(is_blamed, expected.contains("versioning"), "{advice}");
    }
}

#[test]
fn a_hidden_poller_is_watched_for_warned_of_and_made_up_for_by_a_heartbeat() {
    let mut scene = Scene::new(json!({}), &[("new", Inactive)]);
    scene.lose_pollers();
    let advice = scene.advice();
    assert!(advice.contains("PollerHistoryTTL") && !advice.contains("versioning"));
    assert_eq!(scene.reviewed().work.wake_at, Some(ago(-4)));
    let warned = [59, 1, 1].map(|seconds| {
        scene.wait(seconds);
        let warning = scene.reviewed().warning;
        scene.record();
        warning.map(|event| event.reason)
    });
    assert_eq!(warned, [None, Some(Reason::WaitingForPollers), None]);

    scene.beat(true, 30);
    assert_eq!(scene.actions(), [promote()]);
    scene.workload("new").healthy_since = Some(scene.now);
    assert_eq!(scene.actions(), [], "it may be an earlier pod's heartbeat");
}

#[test]
fn a_failed_gate_is_stalled_and_its_error_is_read_once() {
    let rollout = json!({"strategy": "AllAtOnce", "gate": {"workflowType": "Gate"}});
    // A record shows that the input came from a Secret, though the spec no longer says so.
    for record in [None, Some(GateRecord::Started)] {
        let mut scene = Scene::new(json!({"rollout": rollout}), &[("new", Inactive)]);
        let (gate, is_secret) = (gate_of("new", "orders"), record.is_some());
        let run = GateRun {
            run_id: "1".into(),
            status: RunStatus::Failed,
        };
        scene.facts.gate_runs.insert(gate.clone(), Some(run));
        let records = &mut scene.facts.versions.get_mut("new").unwrap().gate_records;
        records.extend(record.map(|record| ("orders".to_owned(), record)));
        let question = Question::GateError {
            gate: gate.clone(),
            is_secret,
        };
        assert_eq!(scene.reviewed().work.questions, [question]);

        scene.facts.gate_errors.insert(gate, "no\nstock".into());
        let advice = scene.advice();
        assert!(advice.contains(r#""no\nstock""#), "{advice}");
        let stalled = scene.previous.conditions.get(STALLED).unwrap();
        assert_eq!(stalled.reason, "GateWorkflowFailed");
        scene.facts = Facts::default();
        assert_eq!(scene.reviewed().work.questions, []);
        assert_eq!(scene.advice(), advice);
    }
}
