//! Pinned work that Temporal's own drainage status does not show.

use std::time::Instant;

use it_tests::harness::Security;

use super::*;

fn report<'a>(status: &'a Value, build: &str) -> &'a Value {
    let mut all = status["deprecatedVersions"]
        .as_array()
        .into_iter()
        .flatten();
    all.find(|version| version["buildID"] == build)
        .unwrap_or(&Value::Null)
}

#[tokio::test]
async fn a_paused_workflow_is_open() {
    let config = ["frontend.WorkflowPauseEnabled=true"];
    let stage = Stage::with_config("WorkerDeployment", &[], &config).await;
    let gateway = Gateway::start(stage.temporal.address(), Security::Plain).await;
    stage.connect(json!({"hostPort": gateway.address()})).await;
    stage.declare(json!({})).await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;
    stage.open_order("first", &v1).await;
    let workflow =
        async |verb: &str, id: &str| stage.temporal.cli(&["workflow", verb, "-w", id]).await;
    // The server can lose a pause that meets a workflow task in flight.
    let pause = async |id: &str| {
        eventually("the workflow is idle", async || {
            let described = workflow("describe", id).await;
            described["pendingWorkflowTask"].is_null().then_some(())
        })
        .await;
        workflow("pause", id).await;
        let status = &workflow("describe", id).await["workflowExecutionInfo"]["status"];
        assert_eq!(status, "WORKFLOW_EXECUTION_STATUS_PAUSED");
    };
    pause("first").await;

    let gate = json!({"gate": {"workflowType": "Order"}});
    stage.edit(json!({"rollout": gate})).await;
    let v2 = stage.release("v2").await;
    let gate = format!("test-{}:{v2}-orders", stage.temporal_name());
    stage.wait_pinned(&gate, &v2).await;
    pause(&gate).await;
    polls(&gateway, 4).await;
    assert_eq!(stage.wait(|_| true).await["waitingFor"], "Gate");
    workflow("unpause", &gate).await;
    stage.ship_order(&gate).await;
    stage.becomes_current(&v2).await;

    // Temporal calls the version drained, and both delays are zero.
    let status = stage
        .wait(|status| report(status, &v1)["status"] == "Drained")
        .await;
    assert_eq!(report(&status, &v1)["eligibleForDeletion"], false);
    polls(&gateway, 4).await;
    assert_eq!(stage.replicas(&v1).await, Some(1));
    workflow("unpause", "first").await;
    assert_eq!(stage.ship_order("first").await, v1);
    stage.reaches_replicas(&v1, None).await;
}

#[tokio::test]
async fn a_workflow_that_is_pinned_after_the_scale_down_gets_a_pod() {
    let stage = Stage::new("WorkerDeployment", &[]).await;
    let gateway = Gateway::start(stage.temporal.address(), Security::Plain).await;
    stage.connect(json!({"hostPort": gateway.address()})).await;
    let sunset = json!({"scaledownDelay": "0s", "deleteDelay": "1h"});
    let release_neighbour = async |tag| {
        let mut pod = template(tag);
        pod["spec"]["containers"][0]["env"] = json!([{"name": "TASK_QUEUE", "value": "refunds"}]);
        let fields = json!({"sunset": sunset, "template": pod});
        let manifest = worker(stage.kind, "refunds", fields);
        stage.scope.apply(&manifest).await;
    };
    release_neighbour("r1").await;
    stage.declare(json!({"sunset": sunset})).await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;
    stage.scope.wait_ready("wd", "refunds").await;
    release_neighbour("r2").await;
    let v2 = stage.release("v2").await;
    stage.becomes_current(&v2).await;
    let v3 = stage.release("v3").await;
    stage.becomes_current(&v3).await;
    let is_parked =
        |status: &Value, build: &str| report(status, build)["eligibleForDeletion"] == true;
    stage
        .wait(|status| is_parked(status, &v1) && is_parked(status, &v2))
        .await;
    stage
        .scope
        .wait_for("wd", "refunds", |object| {
            object["status"]["deprecatedVersions"][0]["eligibleForDeletion"] == true
        })
        .await;

    // Two workers with three such versions share one query in each poll period.
    let (counts, began) = (gateway.calls("CountWorkflowExecutions"), Instant::now());
    polls(&gateway, 20).await;
    let counts = gateway.calls("CountWorkflowExecutions") - counts;
    let periods = began.elapsed().as_millis() / 500;
    assert!(
        (1..=periods + 2).contains(&counts.into()),
        "{counts} queries in {periods} periods"
    );

    stage.open_order("late", &v3).await;
    let pin = format!(
        "workflow update-options -w late --versioning-override-behavior=pinned \
         --versioning-override-deployment-name={} --versioning-override-build-id={v1}",
        stage.temporal_name()
    );
    stage.temporal.try_line(&pin).await.unwrap();
    stage.reaches_replicas(&v1, Some(1)).await;
    let status = stage
        .wait(|status| report(status, &v1)["message"].is_string())
        .await;
    assert!(!is_parked(&status, &v1));
    assert_eq!(stage.replicas(&v2).await, Some(0));
    assert_eq!(stage.ship_order("late").await, v1);
    stage.reaches_replicas(&v1, Some(0)).await;
}
