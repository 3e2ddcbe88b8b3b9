use super::*;

fn rebuilt(manager: &str) -> Scene {
    let mut scene = Scene::new(json!({}), &[("old", Current), ("new", Inactive)]);
    scene.identity = identity("shop", "u2", Some("eu"));
    scene.live.manager = manager.into();
    scene
}

/// Temporal stores it: with another, an upgraded operator would find the routing taken.
#[test]
fn the_manager_identity_is_a_stored_format() {
    assert_eq!(
        identity("shop", "u1", None),
        "temporal-resource-operator:shop:u1"
    );
    assert_eq!(
        identity("shop", "u1", Some("eu")),
        "temporal-resource-operator:shop:u1:92c32cf0e34e599d36de80e4707909b5"
    );
}

#[test]
fn the_routing_is_ours_in_the_same_cluster_or_under_the_same_scope() {
    let cases = [
        ("rebuilt", identity("shop", "u1", Some("eu")), true),
        ("with no scope yet", identity("shop", "u2", None), true),
        (
            "with an earlier scope",
            identity("shop", "u2", Some("x")),
            true,
        ),
        ("another scope", identity("shop", "u1", Some("us")), false),
        (
            "another namespace",
            identity("bank", "u1", Some("eu")),
            false,
        ),
        ("a person", "on-call".into(), false),
    ];
    for (case, manager, ours) in cases {
        let mut scene = rebuilt(&manager);
        let expected = if ours { claim_and_promote() } else { vec![] };
        assert_eq!(scene.actions(), expected, "{case}");
        scene.live.current = Some("new".into());
        assert_eq!(scene.actions(), [], "{case}: at rest nothing is written");
    }
    let mut unscoped = rebuilt(&identity("shop", "u1", None));
    unscoped.identity = identity("shop", "u2", None);
    unscoped.live("old").last_current_at = Some(ago(500));
    assert_eq!(unscoped.idle(), Some(WaitingFor::Handback));
}

#[test]
fn an_identity_with_no_scope_passes_only_to_a_cluster_that_replaced_its_own() {
    let mut scene = rebuilt(&identity("shop", "u1", None));
    scene.live("old").last_current_at = Some(ago(500));
    assert_eq!(scene.actions(), claim_and_promote());

    type Change = fn(&mut Scene);
    let signs_of_a_neighbour: [(&str, Change); 4] = [
        ("it has routed since", |s| {
            s.live("old").last_current_at = Some(ago(50))
        }),
        ("we do not run its build", |s| s.lose("old")),
        ("it ramps to its own build", |s| s.ramp("theirs", 5.0, 500)),
        ("a deletion withdraws nothing of its", |s| {
            s.removal = Some(false)
        }),
    ];
    for (case, change) in signs_of_a_neighbour {
        let mut scene = scene.clone();
        change(&mut scene);
        let waiting = scene.plan().phase.waiting_for();
        assert_eq!(waiting, Some(WaitingFor::Handback), "{case}");
    }
}
