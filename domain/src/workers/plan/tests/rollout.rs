use super::*;
use crate::workers::pod_failure::PodFailure;
use crate::workers::spec::Strategy;
use crate::workers::status::{RunStatus, TestWorkflow};

fn progressive() -> Value {
    let step = |percentage: i32| json!({"rampPercentage": percentage, "pauseDuration": "1m"});
    json!({"rollout": {"strategy": "Progressive", "steps": [step(10), step(50)]}})
}

fn gated() -> Value {
    json!({"rollout": {"strategy": "AllAtOnce", "gate": {"workflowType": "Gate"}}})
}

fn upgrade(fields: Value) -> Scene {
    Scene::new(fields, &[("old", Current), ("new", Inactive)])
}

fn ramp(percentage: u8) -> Action {
    Action::Route(Route::Ramp("new".into(), percentage))
}

#[test]
fn a_build_is_promoted_only_when_it_is_ready_and_polls() {
    assert_eq!(upgrade(json!({})).actions(), [promote()]);
    type Change = fn(&mut Scene);
    let cases: [(&str, Change, WaitingFor); 8] = [
        (
            "pods not ready",
            |s| s.workload("new").healthy_since = None,
            WaitingFor::Pods,
        ),
        (
            "no such image",
            |s| {
                s.workload("new").healthy_since = None;
                let image = "app:v2".into();
                s.facts.pod_failures = [("new".into(), PodFailure::ImagePull { image })].into();
            },
            WaitingFor::ImagePull,
        ),
        (
            "never polled",
            |s| s.live.versions.truncate(1),
            WaitingFor::Pollers,
        ),
        (
            "only created",
            |s| s.live("new").status = Created,
            WaitingFor::Pollers,
        ),
        (
            "queues still joining",
            |s| s.live("new").created_at = Some(ago(1)),
            WaitingFor::Pollers,
        ),
        (
            "pollers unknown",
            |s| s.facts.pollers.clear(),
            WaitingFor::Pollers,
        ),
        (
            "only others poll",
            |s| s.facts.pollers = [(queue("orders"), vec![Poller::Unversioned])].into(),
            WaitingFor::Pollers,
        ),
        (
            "held at zero",
            |s| {
                s.workload("new").replicas = 0;
                s.autoscale("new", true);
            },
            WaitingFor::Autoscaler,
        ),
    ];
    for (case, change, expected) in cases {
        let mut scene = upgrade(json!({}));
        change(&mut scene);
        assert_eq!(scene.idle(), Some(expected), "{case}");
    }
}

#[test]
fn a_new_version_that_lists_every_queue_of_the_current_one_need_not_wait() {
    let just_registered = |fields, old_queues: &[&str]| {
        let mut scene = upgrade(fields);
        scene.live("new").created_at = Some(ago(1));
        scene.polls("old", old_queues.iter().copied().map(queue).collect());
        scene
    };
    let mut complete = just_registered(json!({}), &["orders"]);
    assert_eq!(complete.actions(), [promote()]);
    complete.facts.versions.clear();
    let questions = ["new", "old"].map(|build_id| Question::Version(build_id.into()));
    assert_eq!(complete.plan().work.questions, questions);

    let lacks_a_queue = just_registered(json!({}), &["orders", "refunds"]);
    let has_a_gate = just_registered(gated(), &["orders"]);
    for scene in [complete, lacks_a_queue, has_a_gate] {
        assert_eq!(scene.plan().phase, Phase::Registering(ago(-2)));
    }
}

#[test]
fn a_build_whose_pods_have_just_turned_ready_is_looked_for_less_and_less_often() {
    let millis_until_next_look = |ready_for| {
        let mut scene = Scene::new(json!({}), &[("old", Current), ("new", NotRegistered)]);
        scene.workload("new").healthy_since = Some(ago(ready_for));
        let wake_at = scene.plan().work.wake_at;
        wake_at.map(|at| at.duration_since(scene.now).as_millis())
    };
    assert_eq!(
        [0, 1, 5, 11, -3_600].map(millis_until_next_look),
        [Some(100), Some(100), Some(2_000), None, None]
    );
}

#[test]
fn a_ramp_goes_on_from_what_temporal_holds() {
    assert_eq!(upgrade(progressive()).actions(), [ramp(10)]);
    let cases = [
        ("pausing", 10.0, 59, None),
        ("pause over", 10.0, 60, Some(ramp(50))),
        ("below the first step", 0.0, 0, Some(ramp(10))),
        ("between steps", 30.0, 600, Some(ramp(10))),
        ("last pause", 50.0, 59, None),
        ("last pause over", 50.0, 60, Some(promote())),
    ];
    for (case, percentage, age, expected) in cases {
        let mut scene = upgrade(progressive());
        scene.ramp("new", percentage, age);
        assert_eq!(
            scene.plan().work.wake_at,
            expected.is_none().then(|| ago(-1)),
            "{case}"
        );
        assert_eq!(scene.actions(), Vec::from_iter(expected), "{case}");
    }
}

#[test]
fn a_first_build_ramps_only_beside_unversioned_workers() {
    let mut scene = Scene::new(progressive(), &[("new", Inactive)]);
    assert_eq!(scene.actions(), [promote()]);
    scene
        .facts
        .pollers
        .values_mut()
        .for_each(|pollers| pollers.push(Poller::Unversioned));
    assert_eq!(scene.actions(), [ramp(10)]);
}

#[test]
fn a_first_build_ramps_though_it_polls_a_queue_that_unversioned_workers_do_not() {
    let mut scene = Scene::new(progressive(), &[("new", Inactive)]);
    let ours = scene.facts.pollers[&queue("orders")].clone();
    scene.polls("new", vec![queue("orders"), queue("refunds")]);
    scene.facts.pollers = [
        (queue("orders"), vec![Poller::Unversioned]),
        (queue("refunds"), ours),
    ]
    .into();
    assert_eq!(scene.actions(), [ramp(10)]);
    let refusal =
        scene.observe(|observed| explain_refusal(observed, &scene.facts, &ramp(10), "No.".into()));
    scene.ramp("new", 10.0, 0);
    let pause = scene.observe(|observed| scene.plan().phase.message(observed, &scene.facts));
    for message in [refusal, pause] {
        assert!(message.contains("task queue refunds"), "{message}");
        assert!(!message.contains("orders"), "{message}");
    }
    scene.wait(60);
    assert_eq!(scene.actions(), [ramp(50)]);
}

#[test]
fn a_ramp_to_a_replaced_build_ends_at_once() {
    for builds in [
        &[("old", Current), ("new", NotRegistered)][..],
        &[("new", Current)],
    ] {
        let mut scene = Scene::new(progressive(), builds);
        scene.add("bad", Ramping);
        assert_eq!(scene.actions(), [Action::Route(Route::ClearRamp)]);
    }
}

#[test]
fn the_gate_must_complete_on_every_workflow_queue() {
    let run = |status| {
        Some(GateRun {
            run_id: "1".into(),
            status,
        })
    };
    let mut scene = upgrade(gated());
    assert_eq!(
        scene.plan().work.questions,
        [Question::GateRun(gate_of("new", "orders"))]
    );
    scene.facts.gate_runs.insert(gate_of("new", "orders"), None);
    assert_eq!(
        scene.actions(),
        [Action::StartGate {
            gate: gate_of("new", "orders"),
            record: false,
        }]
    );
    scene
        .facts
        .gate_runs
        .insert(gate_of("new", "orders"), run(RunStatus::Running));
    assert_eq!(scene.idle(), Some(WaitingFor::Gate));
    scene
        .facts
        .gate_runs
        .insert(gate_of("new", "orders"), run(RunStatus::Completed));
    assert_eq!(scene.actions(), [promote()]);

    scene.record();
    scene.polls("new", vec![queue("late"), queue("orders")]);
    scene.facts.gate_runs = [(gate_of("new", "late"), run(RunStatus::Failed))].into();
    assert_eq!(scene.idle(), Some(WaitingFor::NewBuild));

    // Temporal forgets a run after its retention, which must not start it again.
    scene.record();
    scene.facts.gate_runs.insert(gate_of("new", "late"), None);
    assert_eq!(scene.idle(), Some(WaitingFor::NewBuild));
}

#[test]
fn a_gate_with_no_queue_to_run_on_does_not_pass() {
    let mut scene = upgrade(gated());
    scene.polls(
        "new",
        vec![TaskQueue {
            name: "orders".into(),
            kind: QueueKind::Activity,
        }],
    );
    assert_eq!(scene.plan().phase, Phase::GateWithoutQueue);
}

#[test]
fn manual_never_routes_and_lets_people_do_it() {
    let mut scene = upgrade(json!({"rollout": {"strategy": "Manual"}}));
    scene.add("other", Ramping);
    assert_eq!(scene.actions(), [Action::ClearManager]);
    scene.live.manager.clear();
    assert_eq!(scene.idle(), Some(WaitingFor::Promotion));
}

#[test]
fn a_change_by_hand_stands_until_it_is_handed_back() {
    let mut scene = upgrade(json!({}));
    scene.live = LiveDeployment {
        manager: String::new(),
        last_modifier: "on-call".into(),
        conflict_token: vec![2],
        ..scene.live
    };
    for _ in 0..2 {
        assert_eq!(scene.idle(), Some(WaitingFor::Handback));
        scene.record();
    }
    assert_eq!(scene.previous.routing_held_by.as_deref(), Some("on-call"));

    let mut new_template = scene.clone();
    new_template
        .previous
        .target_version
        .as_mut()
        .unwrap()
        .build_id = "earlier".into();
    assert_eq!(new_template.actions(), claim_and_promote());

    scene.live.manager = "on-call".into();
    assert_eq!(scene.idle(), Some(WaitingFor::Handback));
    scene.record();
    (scene.live.manager, scene.live.conflict_token) = (String::new(), vec![3]);
    assert_eq!(scene.actions(), claim_and_promote());

    scene.live.manager = "temporal-worker-controller/system".into();
    assert_eq!(
        scene.idle(),
        Some(WaitingFor::Handback),
        "it may be another cluster's"
    );
    scene.inherited_manager = Some("temporal-worker-controller/system");
    assert_eq!(scene.actions(), claim_and_promote());
}

#[test]
fn a_gate_is_believed_from_the_status_only_once_it_has_passed() {
    use RunStatus::{Completed, Running};
    let cases = [
        ("passed", &[Completed][..], true, true),
        ("never run", &[], true, false),
        ("still running", &[Completed, Running], true, false),
        ("a queue has no run yet", &[Completed], false, false),
    ];
    for (rule, runs, remembered, believed) in cases {
        let mut scene = upgrade(gated());
        scene.spec.rollout.strategy = Strategy::Manual;
        scene.facts.versions.remove("new");
        let run = |status: &RunStatus| TestWorkflow {
            workflow_id: String::new(),
            run_id: String::new(),
            status: *status,
            task_queue: format!("{status:?}"),
            error: None,
        };
        scene
            .memory
            .passed_gates
            .extend(remembered.then(|| ("new".into(), None)));
        scene
            .previous
            .target_version
            .as_mut()
            .unwrap()
            .test_workflows = runs.iter().map(run).collect();
        let expected = if believed {
            Phase::AwaitingPromotion
        } else {
            Phase::Gating(None)
        };
        assert_eq!(scene.plan().phase, expected, "{rule}");
    }
}

#[test]
fn the_memory_of_a_passed_gate_saves_one_question_and_lasts_until_a_queue_joins() {
    let mut scene = upgrade(gated());
    scene.spec.rollout.strategy = Strategy::Manual;
    let run = GateRun {
        run_id: "1".into(),
        status: RunStatus::Completed,
    };
    scene.facts.gate_runs = [(gate_of("new", "orders"), Some(run))].into();
    scene.record();
    let questions_of_next_pass = |scene: &Scene| {
        let mut next = scene.clone();
        next.facts = Facts::default();
        next.plan().work.questions
    };
    let ask_queues = [Question::Version("new".into())];
    assert_eq!(questions_of_next_pass(&scene), []);

    let mut restarted = scene.clone();
    restarted.memory = RolloutMemory::default();
    assert_eq!(questions_of_next_pass(&restarted), ask_queues);
    assert_eq!(restarted.plan(), scene.plan());

    scene.polls("new", vec![queue("late"), queue("orders")]);
    scene.record();
    assert_eq!(questions_of_next_pass(&scene), ask_queues);
}

#[test]
fn a_route_depends_on_its_claim_and_on_nothing_else() {
    let mut scene = upgrade(json!({"replicas": 2}));
    scene.live.manager.clear();
    scene.workload("old").replicas = 1;
    assert_eq!(
        scene.plan().work.sequences,
        [vec![resize("old", Some(2), None)], claim_and_promote()]
    );
}

#[test]
fn the_status_holds_the_latest_run_of_each_queue_while_there_is_a_gate() {
    let mut scene = upgrade(gated());
    scene.polls("new", vec![queue("a"), queue("b")]);
    let recorded = |scene: &mut Scene| {
        scene.record();
        let runs = &scene.previous.version("new").unwrap().test_workflows;
        Vec::from_iter(runs.iter().map(|run| (run.workflow_id.clone(), run.status)))
    };
    for status in [RunStatus::Running, RunStatus::Completed] {
        let run = Some(GateRun {
            run_id: "1".into(),
            status,
        });
        scene.facts.gate_runs = [
            (gate_of("new", "a"), run.clone()),
            (gate_of("new", "b"), run),
        ]
        .into();
        // A run is found again by its ID, so that is a stored format.
        let ids = ["test-shop/app:new-a", "test-shop/app:new-b"];
        assert_eq!(recorded(&mut scene), ids.map(|id| (id.to_owned(), status)));
    }
    scene.spec.rollout.gate = None;
    assert_eq!(recorded(&mut scene), []);
}

#[test]
fn only_a_new_change_by_someone_else_holds_the_routing() {
    let cases = [
        ("theirs", "on-call", vec![2], Some("on-call")),
        ("theirs, from before this target", "on-call", vec![], None),
        ("ours", US, vec![2], None),
        ("nobody's", "", vec![2], None),
    ];
    for (rule, modifier, token, holder) in cases {
        let mut scene = upgrade(json!({}));
        scene.live.manager.clear();
        (scene.live.last_modifier, scene.live.conflict_token) = (modifier.into(), token);
        let expected = holder.map_or(Phase::Routing(Route::Promote("new".into())), |holder| {
            Phase::RoutingHeld(holder.into())
        });
        assert_eq!(scene.plan().phase, expected, "{rule}");
    }
}

#[test]
fn a_current_build_waits_for_its_pods_unless_it_is_scaled_to_zero() {
    for (replicas, expected) in [(2, Some(WaitingFor::Pods)), (0, None)] {
        let mut scene = Scene::new(json!({}), &[("new", Current)]);
        let workload = scene.workload("new");
        (workload.replicas, workload.progress) = (replicas, PodProgress::default());
        assert_eq!(scene.idle(), expected, "{replicas}");
    }
}
