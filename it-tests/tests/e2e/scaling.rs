//! Real pods follow their task queue. Deleting the resources, which comes later, tears them down.

use it_tests::harness::{ScaledWorkers, eventually, quick_autoscaling};
use serde_json::{Value, json};

use crate::images;
use crate::world::World;

const NAME: &str = "reports";

async fn workflow(world: &World, words: &str) -> Value {
    let line = format!("workflow {words} --workflow-id={NAME}");
    let args = Vec::from_iter(line.split(' '));
    world.temporal(&args).await.unwrap()
}

async fn has_pods(world: &World, deployment: &str, count: u64) {
    let has_them = |found: &Value| {
        let counted = |field: &str| found["status"][field].as_u64().unwrap_or(0);
        found["spec"]["replicas"] == count
            && counted("replicas") == count
            && counted("readyReplicas") == count
    };
    world
        .team
        .wait_for("deployment", deployment, has_them)
        .await;
}

/// The connection is that of an earlier step.
pub async fn from_zero_and_back(world: &World) {
    let sizing = json!({"autoscaling": quick_autoscaling(3)});
    let mut worker = ScaledWorkers::manifest(NAME, "v1", sizing);
    let pod = &mut worker["spec"]["template"]["spec"];
    pod["terminationGracePeriodSeconds"] = json!(0);
    let container = &mut pod["containers"][0];
    container["image"] = json!(images::PYTHON);
    container["imagePullPolicy"] = json!("Never");
    container["args"] = json!([images::SCALED]);
    world.team.apply(&worker.to_string()).await;
    let worker = world.team.wait_ready("wd", NAME).await;
    let deployment = &worker["status"]["currentVersion"]["deployment"]["name"];
    let deployment = deployment.as_str().unwrap();
    has_pods(world, deployment, 0).await;

    // The pod was killed with no grace, so Temporal would hand tasks to its open polls.
    let line =
        format!("task-queue describe -t {NAME} --legacy-mode --task-queue-type-legacy=activity");
    eventually("its polls have ended", async || {
        let queue = world
            .temporal(&Vec::from_iter(line.split(' ')))
            .await
            .ok()?;
        queue["pollers"][0].is_null().then_some(())
    })
    .await;

    // One pod would need half a minute for these, which is several of the operator's reads.
    let inputs = format!("--input=\"{NAME}\" --input=75 --input=2");
    let start = format!("start --type=Activities --task-queue={NAME} {inputs}");
    workflow(world, &start).await;
    has_pods(world, deployment, 3).await;
    assert_eq!(workflow(world, "result").await["result"], 0);

    has_pods(world, deployment, 0).await;
    world.team.wait_ready("wd", NAME).await;
}
