use super::*;

/// A deletion has withdrawn the routing from `build_id`, and then this resource was created.
fn taken_back(strategy: &str, build_id: &str) -> Scene {
    let rollout = json!({"rollout": {
        "strategy": strategy,
        "steps": [{"rampPercentage": 10, "pauseDuration": "1m"}],
        "gate": {"workflowType": "Gate"},
    }});
    let mut scene = Scene::new(rollout, &[("new", Draining), ("old", Draining)]);
    scene.live.last_modifier = US.into();
    scene.live.current_changed_at = Some(ago(200));
    let version = scene.live(build_id);
    (version.last_current_at, version.deactivated_at) = (Some(ago(9000)), Some(ago(200)));
    scene
}

#[test]
fn the_build_that_was_current_is_so_again_at_once_under_any_strategy() {
    for strategy in ["AllAtOnce", "Progressive", "Manual"] {
        for build_id in ["new", "old"] {
            assert_eq!(
                taken_back(strategy, build_id).actions(),
                [Action::Route(Route::Promote(build_id.into()))],
                "{strategy} {build_id}"
            );
        }
    }
}

#[test]
fn a_return_to_unversioned_workers_is_not_undone() {
    let changes: [fn(&mut Scene); 4] = [
        |scene| scene.live.last_modifier = "alice".into(),
        |scene| scene.live.manager.clear(),
        |scene| scene.live("new").deactivated_at = Some(ago(50)),
        |scene| scene.live("old").deactivated_at = Some(ago(150)),
    ];
    for (case, change) in changes.into_iter().enumerate() {
        let mut scene = taken_back("Progressive", "new");
        change(&mut scene);
        assert_eq!(scene.plan().phase, Phase::Gating(None), "{case}");
    }
}

#[test]
fn an_older_build_does_not_take_the_place_of_a_version_that_the_deletion_removed() {
    for strategy in ["AllAtOnce", "Progressive", "Manual"] {
        let mut scene = taken_back(strategy, "old");
        scene.live("old").deactivated_at = Some(ago(5000));
        scene.live("new").status = Inactive;
        let promotion = Action::Route(Route::Promote("old".into()));
        assert!(!scene.actions().contains(&promotion), "{strategy}");
    }
}

#[test]
fn a_build_with_no_pods_gets_no_work() {
    for build_id in ["new", "old"] {
        let mut scene = taken_back("Progressive", build_id);
        scene.park(build_id);
        let promotion = Action::Route(Route::Promote(build_id.into()));
        assert!(!scene.actions().contains(&promotion), "{build_id}");
    }
}
