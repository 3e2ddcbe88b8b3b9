use super::*;

fn declaring(replicas: Option<i32>, builds: &[(&str, VersionStatus)]) -> Scene {
    let mut scene = Scene::new(
        json!({"replicas": replicas, "rollout": {"strategy": "Manual"}}),
        builds,
    );
    scene.live.manager.clear();
    scene
}

#[test]
fn a_count_is_written_only_where_nothing_else_holds_it() {
    let revived = Some(Stage::Revived);
    let cases = [
        (
            "declared is kept",
            Some(3),
            "new",
            Current,
            5,
            Some((3, None)),
        ),
        (
            "also on an old current",
            Some(3),
            "old",
            Current,
            1,
            Some((3, None)),
        ),
        ("omitted is left", None, "new", Current, 5, None),
        ("even at zero", None, "new", Current, 0, None),
        (
            "a target must poll",
            None,
            "new",
            Inactive,
            0,
            Some((1, None)),
        ),
        ("draining is left", Some(3), "old", Draining, 5, None),
        (
            "draining gets a pod back",
            Some(3),
            "old",
            Draining,
            0,
            Some((1, revived)),
        ),
    ];
    for (case, declared, build_id, status, live, expected) in cases {
        let mut scene = declaring(declared, &[(build_id, status)]);
        scene.workload(build_id).replicas = live;
        let edits = |scene: &Scene| {
            Vec::from_iter(
                scene
                    .actions()
                    .into_iter()
                    .filter(|a| matches!(a, Action::Edit(..))),
            )
        };
        let expected = expected.map(|(replicas, stage)| resize(build_id, Some(replicas), stage));
        assert_eq!(edits(&scene), Vec::from_iter(expected), "{case}");
        scene.autoscale(build_id, true);
        assert_eq!(edits(&scene), [], "{case}, but autoscaled");
    }
}

#[test]
fn a_new_version_starts_large_enough_for_the_traffic() {
    for (declared, autoscaled, expected) in
        [(None, false, 9), (Some(1), true, 9), (Some(3), false, 3)]
    {
        let mut scene = declaring(declared, &[("old", Current), ("older", Draining)]);
        scene.workload("older").replicas = 20;
        scene.workload("old").replicas = 9;
        if autoscaled {
            scene.autoscale("old", true);
        }
        assert_eq!(scene.actions()[0], Action::Create("new".into(), expected));
    }
}

#[test]
fn a_target_keeps_that_size_while_its_autoscaler_is_on_the_way() {
    let mut scene = declaring(Some(1), &[("old", Current), ("new", Inactive)]);
    scene.autoscale("old", false);
    assert_eq!(scene.actions(), []);
}

#[test]
fn a_count_outlives_its_autoscaler_for_a_moment() {
    let mut scene = declaring(Some(1), &[("new", Current)]);
    scene.autoscale("new", true);
    scene.record();
    scene.build("new").autoscaler = None;
    for seconds in [0, 29] {
        scene.wait(seconds);
        assert_eq!(scene.actions(), []);
        scene.record();
    }
    scene.wait(1);
    assert_eq!(scene.actions(), [resize("new", Some(1), None)]);
}

#[test]
fn a_rollback_by_hand_gets_pods_at_once() {
    let mut scene = declaring(None, &[("old", Drained), ("new", Current)]);
    scene.workload("new").replicas = 9;
    scene.park("old");
    scene.autoscale("old", false);
    scene.live.current = Some("old".into());
    assert_eq!(
        scene.actions(),
        [resize("old", Some(9), Some(Stage::Serving))]
    );
}

#[test]
fn a_new_connection_reaches_every_version_that_has_pods() {
    let mut scene = declaring(
        None,
        &[
            ("new", Current),
            ("draining", Draining),
            ("parked", Drained),
        ],
    );
    scene.park("parked");
    scene
        .builds
        .iter_mut()
        .for_each(|build| build.connection_changed = true);
    let edit = Edit {
        connection: true,
        ..Edit::default()
    };
    let expected = ["new", "draining"].map(|id| Action::Edit(id.into(), edit.clone()));
    assert_eq!(scene.actions(), expected);
}

#[test]
fn a_count_is_not_lowered_in_the_pass_that_first_sees_a_promotion() {
    for (recorded, lowered) in [("Inactive", false), ("Current", true)] {
        let mut scene = declaring(Some(1), &[("new", Current)]);
        scene.workload("new").replicas = 10;
        let status = json!({"targetVersion": {"buildID": "new", "status": recorded}});
        scene.previous = serde_json::from_value(status).unwrap();
        let lowers =
            |action: &Action| matches!(action, Action::Edit(_, edit) if edit.replicas == Some(1));
        assert_eq!(scene.actions().iter().any(lowers), lowered, "{recorded}");
    }
}

#[test]
fn a_count_is_raised_without_waiting_for_an_autoscaler() {
    let mut scene = declaring(Some(3), &[("old", Current), ("new", Inactive)]);
    scene.autoscale("old", false);
    assert_eq!(scene.actions(), [resize("new", Some(3), None)]);
}

#[test]
fn a_target_shrinks_to_its_count_where_no_autoscaler_is_to_be_expected() {
    let scene = declaring(Some(1), &[("new", Inactive)]);
    assert_eq!(scene.actions(), [resize("new", Some(1), None)]);
}

#[test]
fn an_autoscaler_that_is_there_is_not_reported_as_removed() {
    let mut scene = declaring(None, &[("new", Current)]);
    scene.autoscale("new", true);
    scene.record();
    scene.record();
    let target = scene.previous.version("new").unwrap();
    assert_eq!(target.autoscaler_removed_at, None);
}

#[test]
fn a_revived_version_grows_to_the_traffic_when_it_is_the_target_again() {
    let mut scene = declaring(None, &[("old", Current), ("new", Draining)]);
    scene.workload("old").replicas = 9;
    scene.workload("new").stage = Stage::Revived;
    assert_eq!(
        scene.actions(),
        [resize("new", Some(9), Some(Stage::Serving))]
    );
}

#[test]
fn a_version_that_is_needed_again_stops_retiring() {
    for (stage, stops) in [(Stage::Retiring, true), (Stage::Revived, false)] {
        let mut scene = declaring(None, &[("new", Current), ("old", Draining)]);
        scene.workload("old").stage = stage;
        let expected = stops.then(|| resize("old", None, Some(Stage::Serving)));
        assert_eq!(scene.actions(), Vec::from_iter(expected), "{stage:?}");
    }
}

#[test]
fn a_sleeping_build_gets_a_pod_once_nothing_else_would_wake_it() {
    type Change = fn(&mut Build);
    let changes: [(&str, Change); 4] = [
        ("new", |_| {}),
        ("old", |_| {}),
        ("new", |build| {
            build.autoscaler = Some(Autoscaler {
                name: "HorizontalPodAutoscaler/hpa".into(),
                from_template: false,
                lifts_from_zero: false,
            });
        }),
        ("old", |build| build.spared = Some(Spared::AsItIs)),
    ];
    for (case, (build_id, change)) in changes.into_iter().enumerate() {
        let mut scene = declaring(None, &[("new", Current), ("old", Draining)]);
        scene.workload(build_id).replicas = 0;
        scene.build(build_id).scaling = Some(ASLEEP);
        scene.record();
        let wakes = |it: &Action| matches!(it, Action::Edit(_, edit) if edit.replicas == Some(1));
        assert!(!scene.actions().iter().any(wakes), "{case}");
        scene.build(build_id).scaling = None;
        change(scene.build(build_id));
        assert!(scene.actions().iter().any(wakes), "{case}");
    }
}
