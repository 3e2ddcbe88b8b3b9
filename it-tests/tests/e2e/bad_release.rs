//! A bad build in real pods is rolled back. Deleting the resources, which comes later, tears it down.

use it_tests::harness::{Fault, condition, half_ramp};
use serde_json::{Value, json};

use crate::images;
use crate::world::World;

const NAME: &str = "checkout";

/// The pod plays these parts of `trial.py`. The connection is that of the step before.
async fn apply(world: &World, parts: &[Value]) {
    let mut args = vec![images::TRIAL.to_owned()];
    args.extend(parts.iter().map(Value::to_string));
    let container = json!({
        "name": "worker", "image": images::PYTHON, "imagePullPolicy": "Never", "args": args,
    });
    let worker = json!({
        "apiVersion": "temporal.io/v1alpha1", "kind": "WorkerDeployment", "metadata": {"name": NAME},
        "spec": {
            "replicas": 1,
            "workerOptions": {"connectionRef": {"name": "workers"}, "temporalNamespace": "default"},
            "rollout": half_ramp("1h", json!({"interval": "2s"})),
            "sunset": {"scaledownDelay": "0s", "deleteDelay": "0s"},
            "template": {"spec": {"terminationGracePeriodSeconds": 0, "containers": [container]}},
        },
    });
    world.team.apply(&worker.to_string()).await;
}

pub async fn roll_back(world: &World) {
    let team = &world.team;
    let build = |fault: Fault| json!({"build": {"queue": NAME, "fault": fault.name()}});
    apply(world, &[build(Fault::None)]).await;
    let good = team.wait_ready("wd", NAME).await["status"]["currentVersion"]["buildID"].clone();

    // The bad build's pod also makes the load, which so ends when that pod does.
    let load = json!({"load": {"queue": NAME, "per_second": 8}});
    apply(world, &[build(Fault::Workflow), load]).await;
    let worker = team.wait_reason("wd", NAME, "RolloutAborted").await;
    assert_eq!(condition(&worker, "Stalled")["status"], "True");
    let bad = &worker["status"]["targetVersion"];
    let error = bad["analysis"]["examples"][0]["error"].to_string();
    assert!(error.contains(&Fault::Workflow.error()), "{bad:#}");

    let deployment = bad["deployment"]["name"].as_str().unwrap();
    let is_at_zero = |deployment: &Value| deployment["spec"]["replicas"] == 0;
    team.wait_for("deployment", deployment, is_at_zero).await;
    let name = format!("--name={}/{NAME}", team.name());
    let describe = ["worker", "deployment", "describe", &name];
    let described = world.temporal(&describe).await.unwrap();
    assert_eq!(described["routingConfig"]["currentVersionBuildID"], good);
    assert_eq!(described["routingConfig"]["rampingVersionBuildID"], "");
}
