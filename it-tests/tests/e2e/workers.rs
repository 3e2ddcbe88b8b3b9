//! Versioned workers in real pods. Deleting the resources, which comes later, tears them down.

use it_tests::harness::{documents, eventually_ok, example};
use serde_json::{Value, json};

use crate::configuration::{CONFIG_MAP, config_map, release_after_restart};
use crate::images;
use crate::world::World;

/// The example, with no ramp and no delays. `release` goes into its ConfigMap, and so makes it
/// another build.
async fn apply(world: &World, image: &str, release: &str) {
    let mut objects = documents(&example("workers/orders.yaml", &world.address("temporal")));
    let spec = &mut objects[1]["spec"];
    spec["rollout"]["strategy"] = json!("AllAtOnce");
    spec["sunset"] = json!({"scaledownDelay": "0s", "deleteDelay": "0s"});
    spec["template"]["spec"]["containers"][0] = json!({
        "name": "worker", "image": image, "imagePullPolicy": "Never",
        "envFrom": [{"configMapRef": {"name": CONFIG_MAP}}],
    });
    spec["versionedConfigMaps"] = json!([CONFIG_MAP]);
    objects.push(config_map(release));
    for object in objects {
        world.team.apply(&object.to_string()).await;
    }
}

async fn current_build(world: &World) -> Value {
    world.team.wait_ready("wd", "orders").await["status"]["currentVersion"]["buildID"].clone()
}

async fn workflow(world: &World, words: &str) -> Value {
    let line = format!("workflow {words} --workflow-id=first");
    world
        .temporal(&Vec::from_iter(line.split(' ')))
        .await
        .unwrap()
}

pub async fn roll_out(world: &World) {
    apply(world, images::PYTHON, "1").await;
    let v1 = current_build(world).await;
    workflow(world, "start --type=Order --task-queue=orders").await;
    eventually_ok("the workflow is pinned", async || {
        let described = workflow(world, "describe").await.to_string();
        described
            .contains(v1.as_str().unwrap())
            .then_some(())
            .ok_or(described)
    })
    .await;

    apply(world, images::PYTHON, "2").await;
    let old = |worker: &Value| worker["status"]["deprecatedVersions"][0].clone();
    world
        .team
        .wait_for("wd", "orders", |worker| old(worker)["status"] == "Draining")
        .await;
    assert_ne!(current_build(world).await, v1);
    assert_eq!(
        release_after_restart(world, v1.as_str().unwrap()).await,
        "1"
    );

    workflow(world, "signal --name=ship").await;
    assert_eq!(workflow(world, "result").await["result"], v1);
    world
        .team
        .wait_for("wd", "orders", |worker| old(worker).is_null())
        .await;
    assert_eq!(world.team.list("deployments").await.len(), 1);
}

pub async fn explain_a_missing_image(world: &World) {
    apply(world, "localhost/e2e-absent:1", "1").await;
    world
        .team
        .wait_for("wd", "orders", |worker| {
            worker["status"]["waitingFor"] == "ImagePull"
        })
        .await;
}
