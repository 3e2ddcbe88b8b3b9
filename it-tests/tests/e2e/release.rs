use it_tests::harness::{QUICK_SCALING, operator_binary, run};
use tokio::process::Command;

use crate::quick_start::{change_retention, held_by_temporal, wait_all_ready};
use crate::world::World;

pub async fn install_with_defaults(world: &World) {
    world.helm_upgrade(&[]).await;
}

pub async fn install_scoped(world: &World) {
    let crds = run(Command::new(operator_binary()).arg("crds")).await;
    world.cluster.install_crds(&crds).await;
    let watched = format!("watchNamespaces={{{}}}", world.team.name());
    world
        .helm_upgrade(&[&watched, "rbac.clusterScoped=false", "crds.install=false"])
        .await;
}

pub async fn upgrade(world: &World) {
    let before = held_by_temporal(world).await;
    world
        .helm_upgrade(&[
            "replicas=2",
            "podDisruptionBudget.enabled=true",
            "metrics.secure=true",
        ])
        .await;
    wait_all_ready(world).await;
    assert_eq!(held_by_temporal(world).await, before);
    change_retention(world, 8).await;
}

pub async fn reinstall(world: &World) {
    let before = (resources(world).await, held_by_temporal(world).await);
    world.helm_uninstall().await;
    assert_eq!(
        (resources(world).await, held_by_temporal(world).await),
        before
    );

    // The rollout comes next, and each of its stages waits for a poll.
    let flags = format!("extraArgs={{{}}}", QUICK_SCALING.join(","));
    world.helm_upgrade(&["workers.pollPeriod=1s", &flags]).await;
    change_retention(world, 10).await;
    assert_eq!(resources(world).await, before.0);
}

async fn resources(world: &World) -> String {
    let columns =
        "--output=custom-columns=:.metadata.uid,:.metadata.deletionTimestamp,:.status.ownership";
    let listed = world.team.kubectl(&["get", "temporal", columns]).await;
    assert!(listed.contains("Created"), "{listed}");
    listed
}
