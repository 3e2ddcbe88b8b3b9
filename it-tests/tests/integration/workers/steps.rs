//! Which builds may skip the steps of a Progressive rollout.

use it_tests::harness::Security;
use tonic::Code;

use super::*;

fn slowly() -> Value {
    json!({"strategy": "Progressive", "steps": [{"rampPercentage": 5, "pauseDuration": "1h"}]})
}

#[tokio::test]
async fn a_rollback_skips_them_and_the_build_that_was_rolled_back_from_does_not() {
    let stage = Stage::new("WorkerDeployment", &[]).await;
    stage
        .connect(json!({"hostPort": stage.temporal.address()}))
        .await;
    stage
        .declare(json!({"sunset": {"scaledownDelay": "1h"}}))
        .await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;
    let v2 = stage.release("v2").await;
    stage.becomes_current(&v2).await;

    let mut rollout = slowly();
    rollout["gate"] = json!({"workflowType": "SmokeTest", "input": {}});
    stage.edit(json!({"rollout": rollout})).await;
    stage.release("v1").await;
    stage.becomes_current(&v1).await;
    let gates = stage.temporal.cli(&["workflow", "list"]).await;
    assert!(gates.get(0).is_none(), "{gates}");

    stage.release("v2").await;
    stage.waits_for("Pause").await;
    let target = &stage.wait(|_| true).await["targetVersion"];
    assert_eq!(target["testWorkflows"][0]["status"], "Completed");
    assert_eq!(stage.routing().await["rampingVersionPercentage"], 5);
    stage.becomes_current(&v1).await;
}

#[tokio::test]
async fn a_first_build_follows_them_when_unversioned_workers_poll_any_of_its_queues() {
    let stage = Stage::new("WorkerDeployment", &[]).await;
    let gateway = Gateway::start(stage.temporal.address(), Security::Plain).await;
    stage.connect(json!({"hostPort": gateway.address()})).await;
    let _unversioned = stage.side_worker(None, &["orders"]);
    stage.sees_poller("orders").await;
    let _versioned = stage.side_worker(Some("v1"), &["orders", "refunds"]);
    stage.sees_poller("refunds").await;

    // The dev server never refuses such a ramp.
    let ramp = "SetWorkerDeploymentRampingVersion";
    gateway.fail(
        ramp,
        Code::FailedPrecondition,
        "not beside unversioned workers",
    );
    stage.declare_idle("v1", slowly()).await;
    let held = stage.stalls_with("PlanExecutionFailed").await;
    assert!(held.contains("task queue refunds"), "{held}");
    gateway.wait_calls(ramp, 2).await;

    gateway.heal(ramp);
    let pause = stage.waits_for("Pause").await;
    assert!(pause.contains("task queue refunds"), "{pause}");
    assert_eq!(stage.routing().await["rampingVersionPercentage"], 5);
    assert_eq!(gateway.calls("SetWorkerDeploymentCurrentVersion"), 0);
}
