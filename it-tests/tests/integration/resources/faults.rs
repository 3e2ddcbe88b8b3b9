//! Real processes, killed and frozen. Nothing may be lost, leaked or re-owned.

use it_tests::harness::Cluster;

use super::*;

const RESOURCES: [&str; 3] = ["tns", "tsa", "tnx"];

fn fleet(names: &[String]) -> Vec<Manifest> {
    let three = |name: &String| {
        [
            namespace(name),
            attribute(name, "A", "Int").named(name),
            endpoint(name, name),
        ]
    };
    names.iter().flat_map(three).collect()
}

async fn assert_created(world: &World, names: &[String]) {
    for name in names {
        for resource in RESOURCES {
            assert_eq!(
                ownership(&world.scope, resource, name).await,
                "Created",
                "{resource} {name}"
            );
        }
        assert_eq!(world.attributes(name).await, ["A"]);
    }
    assert_eq!(
        world
            .cli("nexus endpoint list")
            .await
            .as_array()
            .unwrap()
            .len(),
        names.len()
    );
}

async fn count(scope: &Scope, wanted: impl Fn(&Value) -> bool) -> usize {
    let lists = futures::future::join_all(RESOURCES.map(|resource| scope.list(resource))).await;
    lists
        .iter()
        .flatten()
        .filter(|object| wanted(object))
        .count()
}

/// Sends SIGKILL after a seeded number of Kubernetes writes, again and again, until `done`.
async fn kill_until(world: &mut World, seed: u64, done: impl AsyncFn(&Scope) -> bool) -> usize {
    let (mut random, mut kills) = (fastrand::Rng::with_seed(seed), 0);
    loop {
        let moment = world.operator.writes().len() + random.usize(1..12);
        world.operator.restart();
        let finished = eventually("progress", async || match done(&world.scope).await {
            true => Some(true),
            false => (world.operator.writes().len() >= moment).then_some(false),
        });
        if finished.await {
            return kills;
        }
        kills += 1;
    }
}

#[tokio::test]
async fn sigkill_at_seeded_moments_changes_no_outcome() {
    let mut world = World::start(NO_RESYNC).await;
    let names: Vec<String> = (0..8).map(|number| format!("killed-{number}")).collect();
    world.operator.kill();
    apply(&world.scope, &fleet(&names)).await;
    let all_ready =
        async |scope: &Scope| count(scope, it_tests::harness::is_ready).await == names.len() * 3;
    assert!(kill_until(&mut world, 1, all_ready).await > 0);
    assert_created(&world, &names).await;

    world.operator.kill();
    world
        .scope
        .kubectl(&["delete", "temporal", "--all", "--wait=false"])
        .await;
    assert!(
        kill_until(&mut world, 2, async |scope| count(scope, |_| true).await
            == 0)
        .await
            > 0
    );
    world.scope.wait_gone("connections", "temporal").await;
    assert!(
        !world
            .cli("namespace list")
            .await
            .to_string()
            .contains("killed-")
    );
    assert!(
        !world
            .cli("nexus endpoint list")
            .await
            .to_string()
            .contains("killed-")
    );
}

#[tokio::test]
async fn outages_of_either_server_need_no_person_and_delay_no_other_connection() {
    let (cluster, temporal, mut frozen) =
        tokio::join!(Cluster::dedicated(), Temporal::start(), Temporal::start());
    let (scope, operator) = (
        cluster.scope().await,
        Operator::start_on(&cluster, &[QUICK_RESYNC]).await,
    );
    let mut world = World {
        scope,
        temporal,
        operator,
    };
    let names = [
        "before",
        "beside-frozen",
        "temporal-down",
        "api-server-down",
    ]
    .map(String::from);
    let beside = cluster.scope().await;
    apply(
        &world.scope,
        &[
            &fleet(&names[..1])[..],
            &[connection(world.temporal.address())],
        ]
        .concat(),
    )
    .await;
    apply(
        &beside,
        &[connection(frozen.address()), namespace("doomed")],
    )
    .await;
    beside.wait_ready("tns", "doomed").await;

    // More passes than one Connection may run at once are stuck on the frozen Service.
    frozen.freeze().await;
    beside.delete("tns", "doomed").await;
    let stuck: Vec<Manifest> = (0..70)
        .map(|number| namespace(&format!("stuck-{number}")))
        .collect();
    apply(&beside, &stuck).await;
    apply(&world.scope, &fleet(&names[1..2])).await;
    assert_created(&world, &names[..2]).await;
    assert!(
        beside.get("tns", "doomed").await.is_some(),
        "silence is not absence"
    );
    frozen.thaw().await;
    beside.wait_gone("tns", "doomed").await;
    assert_eq!(
        found(operate(&frozen, "namespace describe -n doomed").await),
        None
    );
    assert_eq!(ownership(&beside, "tns", "stuck-69").await, "Created");

    world.temporal.stop().await;
    world
        .scope
        .wait_reason("connections", "temporal", "ConnectionFailed")
        .await;
    apply(&world.scope, &fleet(&names[2..3])).await;
    world.temporal.restart().await;
    assert_created(&world, &names[..3]).await;

    // This cuts every watch, and lands among the writes for the last three resources.
    apply(&world.scope, &fleet(&names[3..])).await;
    cluster.restart_api_server().await;
    assert_created(&world, &names).await;
    remove(&world.scope, "tnx", "before").await;
    assert_eq!(world.endpoint("before").await, None);
    assert_eq!(world.operator.process().exit_status(), None);
}

#[tokio::test]
async fn what_changed_while_the_watches_were_cut_is_caught_up() {
    let mut world = World::start(NO_RESYNC).await;
    let relay = world.operator.restart_behind_relay().await;
    let names = ["edited", "deleted", "orphaned", "replaced", "added"].map(String::from);
    apply(&world.scope, &fleet(&names[..4])).await;
    assert_created(&world, &names[..4]).await;

    relay.cut().await;
    let scope = &world.scope;
    set_spec(scope, "tnx", "edited", json!({ "taskQueue": "new-queue" })).await;
    scope.delete("tnx", "deleted").await;
    scope.delete("tnx", "orphaned").await;
    set_spec(
        scope,
        "tnx",
        "orphaned",
        json!({ "deletionPolicy": "Orphan" }),
    )
    .await;
    // The cache still holds the old resource, whose claim must not pass to the new one.
    let forced = json!({ "metadata": { "finalizers": null } });
    scope.patch("tnx", "replaced", forced).await;
    remove(scope, "tnx", "replaced").await;
    apply(scope, &fleet(&names[3..])).await;
    eventually("the operator has noticed", async || {
        world.operator.logs().contains("cannot watch").then_some(())
    })
    .await;
    assert!(world.endpoint("deleted").await.is_some(), "it is cut off");

    relay.mend();
    assert_eq!(ownership(scope, "tnx", "edited").await, "Created");
    let edited = world.endpoint("edited").await.unwrap().to_string();
    assert!(edited.contains("new-queue"), "{edited}");
    for (name, stays) in [("deleted", false), ("orphaned", true)] {
        scope.wait_gone("tnx", name).await;
        assert_eq!(world.endpoint(name).await.is_some(), stays, "{name}");
    }
    assert_eq!(ownership(scope, "tnx", "replaced").await, "Adopted");
    assert_eq!(ownership(scope, "tnx", "added").await, "Created");
    assert_eq!(world.operator.process().exit_status(), None);
}
