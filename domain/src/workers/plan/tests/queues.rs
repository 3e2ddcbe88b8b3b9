//! Which task queues a build must poll, and which of them its gate runs on.

use super::*;
use crate::condition::READY;
use crate::workers::live::Backlog;
use crate::workers::status::RunStatus;

const POD: &str = "app-old-7d9c5b6f4d-x2k8p";
const SESSION: &str = "0b0e7c1e-5f0a-4c56-9d3e-2a1f6f3b8c47@host";

fn pollers(scene: &mut Scene, build_id: &str, name: &str, identities: &[&str]) {
    let identities = Vec::from_iter(identities.iter().map(|it| (*it).to_owned()));
    let key = (build_id.to_owned(), queue(name));
    scene.facts.identities.insert(key, identities);
}

fn backlog(scene: &mut Scene, build_id: &str, name: &str, tasks: i64) {
    let backlog = Backlog {
        queue: Some(queue(name)),
        tasks,
        is_dispatched: false,
    };
    scene.facts.backlogs.insert(build_id.into(), vec![backlog]);
}

fn said(scene: &mut Scene) -> String {
    scene.record();
    scene
        .previous
        .conditions
        .get(READY)
        .unwrap()
        .message
        .clone()
}

/// `old` also polls this task queue, under these identities, and `new` does not.
fn dropping(name: &str, identities: &[&str]) -> Scene {
    let mut scene = Scene::new(json!({}), &[("old", Current), ("new", Inactive)]);
    scene.workload("old").name = "app-old".into();
    scene.polls("old", vec![queue(name), queue("orders")]);
    pollers(&mut scene, "old", "orders", &["1@a", "1@b"]);
    pollers(&mut scene, "old", name, identities);
    scene.memory = RolloutMemory::default();
    scene
}

/// `new` polls `orders`, where its gate has passed, and this task queue, where it is open.
fn gating(name: &str) -> Scene {
    let rollout = json!({"strategy": "AllAtOnce", "gate": {"workflowType": "Gate"}});
    let builds = [("old", Current), ("new", Inactive)];
    let mut scene = Scene::new(json!({"rollout": rollout}), &builds);
    scene.workload("new").name = "app-new".into();
    scene.polls("new", vec![queue(name), queue("orders")]);
    scene.facts.pollers.insert(queue(name), Vec::new());
    for (name, status) in [("orders", RunStatus::Completed), (name, RunStatus::Running)] {
        let run_id = "1".into();
        let run = Some(GateRun { run_id, status });
        scene.facts.gate_runs.insert(gate_of("new", name), run);
    }
    scene
}

#[test]
fn only_a_queue_that_the_current_builds_pods_share_holds_a_build() {
    let (of_pod, in_pod) = (format!("files-{POD}"), format!("1@{POD}"));
    let cases = [
        ("billing", vec!["1@a", "1@b"], 2, true),
        ("billing", vec!["1@a"], 1, true),
        ("billing", vec![in_pod.as_str()], 1, true),
        ("app-old-billing", vec!["1@a"], 1, true),
        ("billing", vec![], 2, false),
        ("files-17", vec!["1@a"], 2, false),
        ("files-17", vec![in_pod.as_str()], 2, false),
        (of_pod.as_str(), vec!["1@a"], 1, false),
        (SESSION, vec!["1@a"], 1, false),
    ];
    for (name, identities, pods, is_held) in cases {
        let mut scene = dropping(name, &identities);
        scene.workload("old").progress.available = pods;
        let expected = Vec::from_iter((!is_held).then(promote));
        assert_eq!(scene.actions(), expected, "{name} {identities:?} {pods}");
    }
    let mut alike = dropping("billing", &["worker"]);
    pollers(&mut alike, "old", "orders", &["worker"]);
    assert_eq!(alike.idle(), Some(WaitingFor::Pollers));
}

#[test]
fn a_missing_queue_is_named_until_it_joins_or_is_ignored() {
    let mut scene = dropping("billing", &["1@a", "1@b"]);
    assert!(said(&mut scene).contains(r#""billing" (Workflow)"#));
    assert_eq!(scene.ready_reason(), Reason::WaitingForPollers);

    let mut ignoring = scene.clone();
    ignoring.spec.rollout.ignore_missing_task_queues = Some(true);
    assert_eq!(ignoring.actions(), [promote()]);

    scene.polls("new", vec![queue("billing"), queue("orders")]);
    scene.facts.pollers.insert(queue("billing"), Vec::new());
    scene.facts.identities.clear();
    assert_eq!(scene.actions(), [promote()]);
    assert_eq!(scene.plan().work.questions, []);
}

#[test]
fn declared_queues_replace_those_of_the_current_build() {
    for (declared, is_promoted) in [
        (json!([{"name": "orders"}]), true),
        (json!([{"name": "orders", "types": ["Activity"]}]), false),
        (json!([{"name": "orders"}, {"name": "refunds"}]), false),
    ] {
        let mut scene = dropping("billing", &["1@a", "1@b"]);
        scene.spec.worker_options.task_queues = serde_json::from_value(declared).unwrap();
        assert_eq!(scene.actions() == [promote()], is_promoted);
    }
}

#[test]
fn a_rollback_and_an_abort_wait_for_no_queue() {
    let mut back = dropping("billing", &["1@a", "1@b"]);
    let target = back.live("new");
    (target.first_active_at, target.last_current_at) = (Some(ago(900)), Some(ago(900)));
    target.deactivated_at = Some(ago(60));
    let current = back.live("old");
    (current.first_active_at, current.last_current_at) = (Some(ago(60)), Some(ago(60)));
    assert_eq!(back.actions(), [promote()]);

    let mut aborted = ramping(json!({}));
    assert!(!aborted.observe(|observed| observed.ignores_missing_queues()));
    aborted.say(Verb::Abort, "new");
    for scene in [back, aborted] {
        assert!(scene.observe(|observed| observed.ignores_missing_queues()));
    }
}

#[test]
fn a_refusal_names_the_busy_queue() {
    let mut scene = dropping(SESSION, &["1@a"]);
    scene.polls("old", vec![queue(SESSION), queue("idle"), queue("orders")]);
    pollers(&mut scene, "old", "idle", &[]);
    let questions = scene.plan().work.questions;
    assert_eq!(questions, [Question::Backlogs("old".into())]);
    backlog(&mut scene, "old", SESSION, 3);
    let why = "Set rollout.ignoreMissingTaskQueues.".to_owned();
    let why = scene.observe(|observed| explain_refusal(observed, &scene.facts, &promote(), why));
    assert!(why.contains(SESSION) && !why.contains("idle"), "{why}");
}

#[test]
fn a_gate_whose_task_fails_says_where_and_runs_only_on_the_queues_it_names() {
    let mut scene = gating("billing");
    let (gate, is_secret) = (gate_of("new", "billing"), false);
    let error = "Gate is not registered";
    scene.facts.gate_errors.insert(gate.clone(), error.into());
    let message = said(&mut scene);
    for part in ["\"billing\"", error, "taskQueues"] {
        assert!(message.contains(part), "{message}");
    }
    scene.facts.gate_errors.clear();
    let question = Question::GateError { gate, is_secret };
    assert!(!scene.reviewed().work.questions.contains(&question));
    assert_eq!(said(&mut scene), message);

    scene.spec.rollout.gate.as_mut().unwrap().task_queues = vec!["orders".into()];
    assert_eq!(scene.actions(), [promote()]);
    scene.spec.rollout.gate.as_mut().unwrap().task_queues = vec!["typo".into()];
    assert_eq!(scene.plan().phase, Phase::GateQueueMissing("typo".into()));
}

#[test]
fn a_queue_whose_pod_has_gone_holds_no_gate() {
    assert_eq!(gating("app-new-7d9c5b6f4d-x2k8p").actions(), [promote()]);
    for (identities, tasks, is_of_current, is_promoted) in [
        (vec![], 1, false, true),
        (vec!["1@a"], 1, false, false),
        (vec![], 0, false, false),
        (vec![], 1, true, false),
    ] {
        let mut scene = gating("files-17");
        pollers(&mut scene, "new", "files-17", &identities);
        backlog(&mut scene, "new", "files-17", tasks);
        scene.polls(
            "old",
            Vec::from_iter(is_of_current.then(|| queue("files-17"))),
        );
        assert_eq!(scene.actions() == [promote()], is_promoted);
    }
}

#[test]
fn a_version_warns_once_near_its_limit_of_queues_and_once_at_it() {
    let mut scene = Scene::new(json!({}), &[("new", Current)]);
    for (count, expected) in [(79, 0), (80, 1), (81, 0), (100, 1), (100, 0)] {
        let others = (1..count).map(|n| queue(&format!("pod-{n}")));
        scene.polls("new", others.chain([queue("orders")]).collect());
        let before = scene.previous.clone();
        assert_eq!(said(&mut scene).contains("limit of 100"), count >= 80);
        assert_eq!(
            warnings(&before, &scene.previous).len(),
            expected,
            "{count}"
        );
    }
}

#[test]
fn the_queues_of_a_sleeping_build_hold_its_successor() {
    for (name, is_held) in [("billing", true), (SESSION, false)] {
        let mut scene = dropping(name, &[]);
        scene.workload("old").replicas = 0;
        scene.build("old").scaling = Some(ASLEEP);
        assert_eq!(scene.actions().contains(&promote()), !is_held, "{name}");
    }
}
