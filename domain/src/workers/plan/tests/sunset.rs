use super::*;

fn after_upgrade(old: VersionStatus) -> Scene {
    let sunset = json!({"sunset": {"scaledownDelay": "1m", "deleteDelay": "2m"}});
    Scene::new(sunset, &[("new", Current), ("old", old)])
}

fn retire(scene: &Scene, build_id: &str) -> Action {
    resize(build_id, Some(0), Some(Stage::Retired(scene.now)))
}

fn delete(build_id: &str) -> Action {
    Action::Delete(build_id.into())
}

fn delete_version(build_id: &str, skip_drainage: bool) -> Action {
    Action::DeleteVersion {
        build_id: build_id.into(),
        skip_drainage,
    }
}

#[test]
fn a_drained_version_loses_its_autoscaler_pods_deployment_and_record_in_turn() {
    let mut scene = after_upgrade(Drained);
    scene.autoscale("old", true);
    scene.wait(59);
    assert_eq!(scene.actions(), []);
    scene.wait(1);
    assert_eq!(
        scene.actions(),
        [resize("old", None, Some(Stage::Retiring))]
    );
    scene.workload("old").stage = Stage::Retiring;
    assert_eq!(scene.actions(), []);
    scene.build("old").autoscaler = None;
    assert_eq!(scene.actions(), [retire(&scene, "old")]);
    scene.park("old");
    scene.wait(119);
    assert_eq!(scene.actions(), []);
    scene.wait(1);
    assert_eq!(scene.actions(), [delete("old")]);
    scene.lose("old");
    scene.record();
    assert_eq!(scene.actions(), [delete_version("old", false)]);
    scene.live.versions.truncate(1);
    scene.record();
    assert_eq!(scene.previous.deprecated_versions, []);
}

#[test]
fn a_version_with_no_pods_gets_one_when_a_workflow_is_pinned_to_it() {
    for (case, elapsed) in [("before scaledownDelay", 0), ("before deleteDelay", 60)] {
        let mut scene = after_upgrade(Drained);
        scene.wait(elapsed);
        scene.park("old");
        scene.facts = Facts::default();
        let plan = scene.plan();
        assert_eq!(
            plan.work.questions,
            [Question::Parked(vec!["old".into()])],
            "{case}"
        );
        assert_eq!(plan.work.wake_at, Some(ago(-elapsed - 30)), "{case}");
        assert_eq!(plan.work.sequences.concat(), [], "{case}");

        let eligible = |scene: &mut Scene| {
            scene.record();
            scene.previous.deprecated_versions[0].eligible_for_deletion
        };
        scene.facts.parked_and_pinned = Some(BTreeSet::new());
        assert_eq!(
            (scene.actions(), eligible(&mut scene)),
            (vec![], Some(true))
        );
        scene.facts.parked_and_pinned = Some(["old".into()].into());
        let revive = resize("old", Some(1), Some(Stage::Revived));
        assert_eq!(
            (scene.actions(), eligible(&mut scene)),
            (vec![revive], Some(false))
        );
    }
}

#[test]
fn a_shared_answer_about_parked_versions_deletes_nothing() {
    let mut scene = after_upgrade(Drained);
    scene.park("old");
    scene.wait(600);
    scene.facts.pinned.clear();
    assert_eq!(scene.actions(), []);
    assert_eq!(
        scene.plan().work.questions,
        [Question::Pinned("old".into())]
    );
}

#[test]
fn the_users_own_autoscaler_is_not_fought() {
    let mut scene = after_upgrade(Drained);
    scene.autoscale("old", false);
    scene.wait(60);
    assert_eq!(scene.actions(), [retire(&scene, "old")]);
    scene.park("old");
    scene.workload("old").replicas = 3;
    assert_eq!(scene.actions(), []);
    scene.wait(120);
    assert_eq!(scene.actions(), [delete("old")]);
}

#[test]
fn a_build_that_never_took_traffic_goes_at_once_unless_pinned() {
    for status in [NotRegistered, Created, Inactive] {
        let mut scene = after_upgrade(status);
        assert_eq!(scene.actions(), [retire(&scene, "old")]);
        let mut pinned = scene.clone();
        pinned.facts.pinned.insert("old".into(), true);
        assert_eq!(pinned.actions(), []);
        pinned.park("old");
        assert_eq!(
            pinned.actions(),
            [resize("old", Some(1), Some(Stage::Revived))]
        );
        scene.park("old");
        assert_eq!(scene.actions(), [delete("old")]);
    }
}

#[test]
fn a_version_that_temporal_forgot_still_gets_its_delays() {
    let mut scene = after_upgrade(Draining);
    scene.live.versions.truncate(1);
    for seconds in [0, 59] {
        scene.wait(seconds);
        assert_eq!(scene.actions(), []);
        scene.record();
    }
    scene.wait(1);
    assert_eq!(scene.actions(), [retire(&scene, "old")]);
}

#[test]
fn a_version_that_is_promoted_without_its_deployment_is_reported_and_not_forgotten() {
    let mut scene = after_upgrade(Drained);
    scene.lose("old");
    (scene.live.current, scene.live.manager) = (Some("old".into()), "on-call".into());
    scene.record();
    scene.record();
    let message = scene
        .previous
        .current_version
        .clone()
        .unwrap()
        .message
        .unwrap();
    assert!(message.contains("Apply its template again"));
    (scene.live.current, scene.live.manager) = (Some("new".into()), US.into());
    assert_eq!(scene.actions(), [delete_version("old", false)]);
}

#[test]
fn a_version_that_was_never_ours_is_left_in_temporal() {
    let mut scene = after_upgrade(Drained);
    scene.lose("old");
    scene.previous.deprecated_versions.clear();
    assert_eq!(scene.actions(), []);
    scene.removal = Some(true);
    scene.live.current = None;
    scene.lose("new");
    scene.live.versions.remove(0);
    assert_eq!(
        (scene.actions(), scene.is_removed()),
        (vec![Action::ClearManager], true)
    );
}

#[test]
fn a_deletion_withdraws_drains_and_then_removes() {
    let mut scene = Scene::new(json!({}), &[("old", Current), ("new", Ramping)]);
    scene.removal = Some(false);
    assert_eq!(scene.actions(), [Action::Route(Route::ClearRamp)]);
    scene.live.ramp = None;
    assert_eq!(scene.actions(), [Action::Route(Route::Withdraw)]);
    scene.live.current = None;
    assert_eq!(scene.idle(), Some(WaitingFor::PinnedWorkflows));

    let mut hurried = scene.clone();
    hurried.removal = Some(true);
    assert_eq!(hurried.actions(), [delete("old"), delete("new")]);
    hurried.builds.clear();
    assert_eq!(
        hurried.actions(),
        [delete_version("new", true), delete_version("old", true)]
    );

    scene
        .live
        .versions
        .iter_mut()
        .for_each(|version| version.status = Drained);
    assert_eq!(
        scene.actions(),
        [retire(&scene, "old"), retire(&scene, "new")]
    );
    scene.builds.clear();
    assert!(!scene.is_removed());
    scene.live.versions.clear();
    assert_eq!(
        (scene.actions(), scene.is_removed()),
        (vec![Action::DeleteWorkerDeployment], true)
    );
}

#[test]
fn a_deletion_does_not_take_the_routing_from_another_manager() {
    let mut scene = Scene::new(json!({}), &[("new", Current)]);
    (scene.removal, scene.live.manager) = (Some(false), "another-cluster".into());
    assert_eq!(scene.idle(), Some(WaitingFor::Handback));
    scene.removal = Some(true);
    assert_eq!(scene.actions(), [delete("new")]);
    scene.builds.clear();
    assert_eq!((scene.actions(), scene.is_removed()), (vec![], true));
}

#[test]
fn a_retired_version_that_was_scaled_up_is_retired_anew_and_not_deleted() {
    let mut scene = after_upgrade(Drained);
    scene.park("old");
    scene.workload("old").replicas = 3;
    scene.wait(600);
    assert_eq!(scene.actions(), [retire(&scene, "old")]);
}

#[test]
fn a_hurried_deletion_leaves_the_records_to_another_manager() {
    let mut scene = Scene::new(json!({}), &[("new", Drained)]);
    (scene.removal, scene.live.manager) = (Some(true), "another-cluster".into());
    scene.builds.clear();
    assert_eq!((scene.actions(), scene.is_removed()), (vec![], true));
}

#[test]
fn a_deletion_clears_an_inherited_claim_first() {
    let mut scene = Scene::new(json!({}), &[("new", Drained)]);
    scene.inherited_manager = Some("temporal-worker-controller");
    (scene.removal, scene.live.manager) = (Some(true), "temporal-worker-controller".into());
    assert_eq!(scene.actions(), [Action::ClearManager]);
}

#[test]
fn a_deletion_names_the_builds_that_hold_it_up() {
    let cases = [
        ("draining", Draining, false, false, true),
        ("pinned", Drained, true, false, true),
        ("pinned, with no Deployment", Drained, true, true, true),
        ("free", Drained, false, false, false),
        ("free, with no Deployment", Drained, false, true, false),
    ];
    for (rule, status, pinned, lost, holds) in cases {
        let mut scene = Scene::new(json!({}), &[("new", status)]);
        scene.removal = Some(false);
        scene.facts.pinned.insert("new".into(), pinned);
        scene.builds.retain(|_| !lost);
        let expected = if holds {
            Phase::Draining(vec!["new".into()])
        } else {
            Phase::CleaningUp
        };
        assert_eq!(scene.plan().phase, expected, "{rule}");
    }
}
