//! The chart, the image and real pods. `it-tests/cluster/e2e.sh` provides the cluster.
//!
//! A feature adds a file with its step, and a line to `the_chart_runs_the_operator`.

mod bad_release;
mod configuration;
mod failover;
mod images;
mod pool;
mod quick_start;
mod release;
mod rotation;
mod scaling;
mod templates;
mod workers;
mod world;

use self::world::World;

#[tokio::test]
#[ignore = "needs a cluster with a node; `make test` and `make e2e` run it"]
async fn the_chart_runs_the_operator() {
    let world = World::new("full").await;
    world.step("install", release::install_with_defaults).await;
    world.step("apply the examples", quick_start::apply).await;
    world.step("rotate a Secret", rotation::rotate).await;
    world
        .step("admit and refuse templates", templates::admit_and_refuse)
        .await;
    world
        .step(
            "keep and delete a pool's disks",
            pool::keep_and_delete_disks,
        )
        .await;
    world.step("upgrade", release::upgrade).await;
    world
        .step("delete the leader", failover::delete_the_leader)
        .await;
    world
        .step("uninstall and install again", release::reinstall)
        .await;
    world.step("roll out a worker", workers::roll_out).await;
    world
        .step("roll a bad build back", bad_release::roll_back)
        .await;
    world
        .step("scale from zero and back", scaling::from_zero_and_back)
        .await;
    world
        .step("delete the resources", quick_start::delete)
        .await;
    world.finish().await;
}

#[tokio::test]
#[ignore = "needs a cluster with a node; `make test` and `make e2e` run it"]
async fn the_scoped_install_needs_no_cluster_wide_right() {
    let world = World::new("scoped").await;
    world.step("install", release::install_scoped).await;
    world.step("apply the examples", quick_start::apply).await;
    world
        .step("declare a worker", workers::explain_a_missing_image)
        .await;
    world
        .step("delete the resources", quick_start::delete)
        .await;
    world.finish().await;
}
