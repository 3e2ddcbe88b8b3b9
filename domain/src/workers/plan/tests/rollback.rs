use super::*;

/// Each change is a route and its age in minutes. `~` marks a ramp that began and ended then.
fn after_changes(changes: &[(&str, i64)]) -> Scene {
    let rollout = json!({"rollout": {
        "strategy": "Progressive",
        "steps": [{"rampPercentage": 10, "pauseDuration": "1m"}],
        "gate": {"workflowType": "Gate"},
    }});
    let builds = [("new", Draining), ("a", Draining), ("b", Draining)];
    let mut scene = Scene::new(rollout, &builds);
    for (route, age) in changes {
        let at = ago(age * 60);
        if let Some(ramped) = route.strip_prefix('~') {
            scene.live(ramped).first_active_at.get_or_insert(at);
            scene.live(ramped).deactivated_at = Some(at);
            continue;
        }
        if let Some(left) = scene.live.current.take() {
            scene.live(&left).deactivated_at = Some(at);
        }
        if *route != "unversioned" {
            let version = scene.live(route);
            version.first_active_at.get_or_insert(at);
            (version.last_current_at, version.deactivated_at) = (Some(at), None);
            scene.live.current = Some((*route).into());
        }
    }
    scene
}

#[test]
fn only_a_build_that_was_lately_left_for_newer_ones_skips_gate_and_steps() {
    type Changes = &'static [(&'static str, i64)];
    let cases: [(&str, Changes, bool); 11] = [
        ("current for a week", &[("new", 10_000), ("a", 59)], true),
        ("left an hour ago", &[("new", 10_000), ("a", 60)], false),
        (
            "left two builds ago",
            &[("new", 500), ("a", 30), ("b", 5)],
            true,
        ),
        (
            "left long ago",
            &[("new", 500), ("a", 400), ("b", 5)],
            false,
        ),
        (
            "rolled back from",
            &[("a", 500), ("new", 20), ("a", 10)],
            false,
        ),
        (
            "rolled back from, before a fix",
            &[("a", 500), ("new", 20), ("a", 10), ("b", 5)],
            false,
        ),
        (
            "rolled back to, and left again",
            &[("new", 500), ("a", 40), ("new", 30), ("a", 5)],
            true,
        ),
        (
            "rolled back from, to no version",
            &[("new", 20), ("unversioned", 10)],
            false,
        ),
        ("only ever ramped", &[("a", 500), ("~new", 5)], false),
        (
            "left long ago, and ramped since",
            &[("new", 500), ("a", 400), ("~new", 5)],
            false,
        ),
        (
            "ramped before the last release",
            &[("new", 500), ("a", 400), ("~new", 9), ("b", 5)],
            false,
        ),
    ];
    for (case, changes, is_fast) in cases {
        let scene = after_changes(changes);
        assert_eq!(
            scene.actions(),
            Vec::from_iter(is_fast.then(promote)),
            "{case}"
        );
        assert_eq!(
            scene.plan().phase == Phase::Gating(None),
            !is_fast,
            "{case}"
        );
    }
}

#[test]
fn a_build_that_was_rolled_back_from_stays_so_when_the_older_build_is_deleted() {
    let mut scene = after_changes(&[("a", 500), ("new", 40), ("a", 30), ("b", 20)]);
    scene.lose("a");
    scene
        .live
        .versions
        .retain(|version| version.build_id != "a");
    assert_eq!(scene.idle(), Some(WaitingFor::Gate));
}

#[test]
fn a_rollback_scales_up_first() {
    let mut scene = after_changes(&[("new", 500), ("a", 5)]);
    scene.park("new");
    assert_eq!(
        scene.actions(),
        [resize("new", Some(2), Some(Stage::Serving))]
    );
}
