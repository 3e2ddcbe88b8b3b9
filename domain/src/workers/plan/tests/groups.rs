use super::*;
use crate::workers::fixtures::template;
use crate::workers::group::WorkloadId;
use crate::workers::heartbeat::Heartbeats;

fn id(build_id: &str, group: &str) -> WorkloadId {
    WorkloadId::new(build_id, Some(group))
}

/// Splits every build into the groups `a` and `b`, which each have a pod that polls.
fn split(mut scene: Scene, replicas_of_b: i32) -> Scene {
    let group = |name: &str, replicas: i32| json!({"name": name, "deployment": {"replicas": replicas, "template": template("app:v1")}});
    let groups = json!([group("a", 2), group("b", replicas_of_b)]);
    scene.spec.worker_groups = serde_json::from_value(groups).unwrap();
    (scene.spec.template, scene.spec.replicas) = (None, None);
    for whole in std::mem::take(&mut scene.builds) {
        let mut identities = Vec::new();
        for name in ["a", "b"] {
            let mut part = whole.clone();
            part.workload.group = Some(name.into());
            let pod = format!("{}-{name}-x", part.id());
            identities.push(format!("1@{pod}"));
            scene.facts.ready_pods.insert(part.workload.id(), vec![pod]);
            scene.builds.push(part);
        }
        let key = (whole.id().to_owned(), queue("orders"));
        scene.facts.identities.insert(key, identities);
    }
    scene.facts.heartbeats = Some(Heartbeats::Unavailable);
    scene.record();
    scene
}

fn rising(replicas_of_b: i32) -> Scene {
    split(Scene::new(json!({}), &[("new", Inactive)]), replicas_of_b)
}

fn part<'a>(scene: &'a mut Scene, build_id: &str, group: &str) -> &'a mut Workload {
    let mut workloads = scene.builds.iter_mut().map(|it| &mut it.workload);
    workloads.find(|it| it.id() == id(build_id, group)).unwrap()
}

fn lose_pods(workload: &mut Workload) {
    workload.healthy_since = None;
    (workload.progress.available, workload.progress.is_available) = (0, false);
}

#[test]
fn a_group_that_is_not_seen_to_poll_holds_the_build() {
    let mut scene = rising(2);
    assert_eq!(scene.actions(), [promote()]);
    scene
        .facts
        .ready_pods
        .insert(id("new", "b"), vec!["successor".into()]);
    assert_eq!(scene.idle(), Some(WaitingFor::Pollers));
    assert_eq!(scene.ready_reason(), Reason::WaitingForPollers);
}

#[test]
fn declared_queues_stand_for_a_group_unless_they_are_missing_or_shared() {
    let cases = [
        (json!([]), json!([{"name": "orders"}]), true),
        (
            json!([]),
            json!([{"name": "orders", "types": ["Activity"]}]),
            false,
        ),
        (
            json!([]),
            json!([{"name": "orders"}, {"name": "parse"}]),
            false,
        ),
        (
            json!([{"name": "orders"}]),
            json!([{"name": "orders"}]),
            false,
        ),
    ];
    for (of_a, of_b, is_promoted) in cases {
        let mut scene = rising(2);
        scene.facts.ready_pods.insert(id("new", "b"), Vec::new());
        for (group, queues) in scene.spec.worker_groups.iter_mut().zip([&of_a, &of_b]) {
            group.task_queues = serde_json::from_value(queues.clone()).unwrap();
        }
        assert_eq!(scene.actions() == [promote()], is_promoted, "{of_a} {of_b}");
    }
}

#[test]
fn a_poller_of_another_group_does_not_stand_for_the_group_that_declares_its_queue() {
    let pod = "app-a-5d9f7c6b8d-x2x9z";
    for (own_poller, is_promoted) in [(None, false), (Some("parser"), true)] {
        let mut scene = rising(2);
        part(&mut scene, "new", "a").name = "app-a".into();
        let declared = serde_json::from_value(json!([{"name": "orders"}])).unwrap();
        scene.spec.worker_groups[1].task_queues = declared;
        let mut identities = vec![format!("1@{pod}")];
        identities.extend(own_poller.map(String::from));
        let facts = &mut scene.facts;
        facts.ready_pods.insert(id("new", "a"), vec![pod.into()]);
        let key = ("new".to_owned(), queue("orders"));
        facts.identities.insert(key, identities);
        assert_eq!(scene.actions() == [promote()], is_promoted);
    }
}

#[test]
fn a_group_at_zero_is_not_waited_for() {
    let mut scene = rising(0);
    let b = part(&mut scene, "new", "b");
    b.replicas = 0;
    lose_pods(b);
    assert_eq!(scene.actions(), [promote()]);
}

#[test]
fn a_draining_group_that_the_spec_has_at_zero_gets_a_pod_only_for_waiting_tasks() {
    let scene = Scene::new(json!({}), &[("new", Current), ("old", Draining)]);
    let mut scene = split(scene, 0);
    for build_id in ["new", "old"] {
        let off = part(&mut scene, build_id, "b");
        (off.replicas, off.pods) = (0, 0);
        lose_pods(off);
    }
    let lift = Edit {
        replicas: Some(1),
        stage: Some(Stage::Revived),
        ..Edit::default()
    };
    let lift = Action::Edit(id("old", "b"), lift);
    assert!(!scene.actions().contains(&lift));
    let question = Question::Backlogs("old".into());
    assert!(scene.plan().work.questions.contains(&question));
    for (tasks, is_lifted) in [(0, false), (1, true)] {
        let backlog = crate::workers::live::Backlog {
            queue: Some(queue("orders")),
            tasks,
            is_dispatched: true,
        };
        scene.facts.backlogs.insert("old".into(), vec![backlog]);
        assert_eq!(scene.actions().contains(&lift), is_lifted, "{tasks}");
    }
}

#[test]
fn a_group_that_is_removed_in_place_stays_while_only_it_polls_a_busy_queue() {
    let cases = [
        (true, "1@new-b-x", false, true),
        (false, "1@new-b-x", false, false),
        (true, "1@new-a-x", false, false),
        (true, "1@new-b-x", true, false),
    ];
    for (is_dispatched, poller, is_ignored, stays) in cases {
        let fields =
            json!({"rollout": {"strategy": "AllAtOnce", "ignoreMissingTaskQueues": is_ignored}});
        let mut scene = split(Scene::new(fields, &[("new", Current)]), 2);
        scene.spec.worker_groups.pop();
        let backlog = crate::workers::live::Backlog {
            queue: Some(queue("parse")),
            tasks: 0,
            is_dispatched,
        };
        scene.facts.backlogs.insert("new".into(), vec![backlog]);
        let key = ("new".to_owned(), queue("parse"));
        scene.facts.identities.insert(key, vec![poller.into()]);
        let is_deleted = scene.actions().contains(&Action::Delete(id("new", "b")));
        assert_eq!(is_deleted, !stays, "{is_dispatched} {poller} {is_ignored}");
    }
}

#[test]
fn a_missing_group_is_created_before_any_traffic() {
    let mut scene = rising(3);
    scene.builds.pop();
    assert_eq!(scene.actions(), [Action::Create(id("new", "b"), 3)]);
}

#[test]
fn while_the_next_build_is_held_the_target_needs_its_own_groups_and_no_others() {
    let phase = |scene: &Scene| {
        let mut desired = DesiredWorker::of("app", &scene.spec).unwrap();
        desired.is_held = true;
        scene.observe(|observed| {
            let held = Observed {
                goal: Goal::Run(&desired, "new"),
                ..*observed
            };
            plan(&held, &scene.facts, &scene.memory).phase
        })
    };
    let mut scene = rising(2);
    scene.spec.worker_groups[1].name = "c".into();
    assert_eq!(phase(&scene), Phase::Routing(Route::Promote("new".into())));
    scene.spec.worker_groups.pop();
    scene.builds.pop();
    assert_eq!(phase(&scene), Phase::Deploying);
}

#[test]
fn a_group_that_loses_its_pods_withdraws_the_ramp() {
    let mut scene = split(ramping(json!({})), 2);
    assert_ne!(scene.plan().phase, Phase::Routing(Route::ClearRamp));
    lose_pods(part(&mut scene, "new", "b"));
    assert_eq!(scene.plan().phase, Phase::Routing(Route::ClearRamp));
}

#[test]
fn a_current_build_is_as_well_as_its_weakest_group() {
    let mut scene = split(Scene::new(json!({}), &[("new", Current)]), 2);
    let report = scene.previous.current_version.clone().unwrap();
    assert_eq!((report.replicas, report.worker_groups.len()), (Some(4), 2));
    assert_eq!(scene.ready_reason(), Reason::RolloutComplete);
    lose_pods(part(&mut scene, "new", "b"));
    assert_eq!(scene.ready_reason(), Reason::WaitingForPods);
    assert!(!scene.reviewed().health.unwrap().holds);
}

#[test]
fn the_groups_of_an_old_build_go_together() {
    let fields = json!({"sunset": {"scaledownDelay": "0s", "deleteDelay": "0s"}});
    let mut scene = split(Scene::new(fields, &[("new", Current), ("old", Drained)]), 2);
    let retire = |scene: &mut Scene, group: &str| {
        let workload = part(scene, "old", group);
        (workload.replicas, workload.pods) = (0, 0);
        workload.stage = Stage::Retired(ago(0));
    };
    retire(&mut scene, "a");
    let actions = scene.actions();
    assert!(matches!(&actions[..], [Action::Edit(of, _)] if *of == id("old", "b")));
    retire(&mut scene, "b");
    assert_eq!(
        scene.actions(),
        ["a", "b"].map(|group| Action::Delete(id("old", group)))
    );
}

#[test]
fn a_draining_build_takes_its_own_size_only_while_replicas_is_set() {
    for (replicas, expected) in [
        (Some(2), vec![resize("old", Some(1), None)]),
        (None, vec![]),
    ] {
        let fields = json!({"replicas": replicas, "drainingDeployment": {"replicas": 1}});
        let scene = Scene::new(fields, &[("new", Current), ("old", Draining)]);
        assert_eq!(scene.actions(), expected);
    }
}

#[test]
fn labels_reach_every_build_and_change_nothing_else() {
    let fields = json!({"deploymentLabels": {"team": "a"}});
    let scene = Scene::new(fields, &[("new", Current), ("old", Draining)]);
    let edit = Edit {
        labels: true,
        ..Edit::default()
    };
    assert_eq!(
        scene.actions(),
        ["new", "old"].map(|id| Action::Edit(id.into(), edit.clone()))
    );
}

#[test]
fn what_others_do_to_one_group_is_reported_of_its_build() {
    let sunset = json!({"sunset": {"scaledownDelay": "1m", "deleteDelay": "2m"}});
    let scene = Scene::new(sunset, &[("new", Current), ("old", Drained)]);
    let mut scene = split(scene, 2);
    scene.wait(60);
    scene.facts.pinned.insert("old".into(), true);
    part(&mut scene, "old", "a").changed_images = vec!["worker=app:2".into()];
    let zeroed = part(&mut scene, "old", "b");
    lose_pods(zeroed);
    (zeroed.replicas, zeroed.pods) = (0, 0);
    scene.record();
    let old = &scene.previous.deprecated_versions[0];
    assert_eq!(old.changed_images, ["a/worker=app:2"]);
    assert!(old.unserved.as_ref().unwrap().contains("old (group b)"));
}

#[test]
fn an_old_build_that_has_lost_a_groups_deployment_is_unserved_while_it_has_work() {
    for is_pinned in [false, true] {
        let sunset = json!({"sunset": {"scaledownDelay": "1m", "deleteDelay": "2m"}});
        let scene = Scene::new(sunset, &[("new", Current), ("old", Drained)]);
        let mut scene = split(scene, 2);
        scene.wait(60);
        scene.facts.pinned.insert("old".into(), is_pinned);
        scene.builds.retain(|it| it.workload.id() != id("old", "b"));
        scene.record();
        let unserved = scene.previous.deprecated_versions[0].unserved.as_ref();
        assert_eq!(
            unserved.is_some_and(|why| why.contains("group b")),
            is_pinned
        );
    }
}

#[test]
fn a_queue_of_an_older_build_is_left_to_its_group_only_until_that_has_a_pod() {
    let builds = [("new", Current), ("old", Draining)];
    let mut scene = split(Scene::new(json!({}), &builds), 2);
    for group in &mut scene.spec.worker_groups {
        group.deployment.replicas = None;
        group.autoscaling = serde_json::from_value(json!({"maxReplicas": 3})).unwrap();
        group.task_queues = serde_json::from_value(json!([{"name": group.name}])).unwrap();
    }
    let leaves_it = |scene: &Scene, build_id: &str| {
        let subjects = scene.observe(scaling_subjects);
        let subject = subjects.iter().find(|it| it.id == id(build_id, "a"));
        !subject.unwrap().share.other_queues.is_empty()
    };
    assert!(leaves_it(&scene, "new") && !leaves_it(&scene, "old"));
    lose_pods(part(&mut scene, "old", "b"));
    assert!(leaves_it(&scene, "old"));
}
