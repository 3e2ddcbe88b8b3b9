use it_tests::harness::{Samples, Security, condition, example, free_port, http_get};

use super::*;

/// The guide's walk, from its own manifest.
#[tokio::test]
async fn a_pinned_workflow_outlasts_a_ramp_and_a_restart_and_then_its_build_goes() {
    let metrics = format!("127.0.0.1:{}", free_port());
    let mut stage = Stage::new(
        "WorkerDeployment",
        &[
            &format!("--metrics-bind-address={metrics}"),
            "--worker-check-period=1h",
        ],
    )
    .await;
    let gateway = Gateway::start(stage.temporal.address(), Security::Plain).await;
    stage
        .scope
        .apply(&example("workers/orders.yaml", gateway.address()))
        .await;
    stage
        .edit(json!({"sunset": {"scaledownDelay": "0s", "deleteDelay": "0s"}}))
        .await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;
    stage.open_order("first", &v1).await;

    // At rest: one call for each poll, and no write.
    stage.scope.wait_ready("wd", NAME).await;
    polls(&gateway, 2).await;
    let others = || {
        let mut calls = gateway.all_calls();
        calls.retain(|method, _| !method.starts_with("Poll") && method != "RecordWorkerHeartbeat");
        calls.remove("DescribeWorkerDeployment");
        calls
    };
    let (calls, requests) = (others(), stage.operator.requests());
    polls(&gateway, 4).await;
    assert_eq!(others(), calls);
    assert_eq!(
        stage.operator.writes(),
        Vec::from_iter(requests.into_iter().filter(|r| r.is_write()))
    );

    let v2 = stage.release("v2").await;
    assert!(stage.waits_for("Pause").await.contains("25%"));
    let ramp = stage.routing().await;
    assert_eq!(
        (
            &ramp["rampingVersionBuildID"],
            &ramp["rampingVersionPercentage"]
        ),
        (&json!(v2), &json!(25))
    );
    let gate = format!("test-{}:{v2}-orders", stage.temporal_name());
    assert_eq!(
        stage
            .temporal
            .cli(&["workflow", "result", "-w", &gate])
            .await["result"],
        json!({"customer": "test"})
    );
    let table = stage.scope.kubectl(&["get", "wd", "--no-headers"]).await;
    assert_eq!(
        Vec::from_iter(table.split_whitespace().take(5)),
        [NAME, &v1, &v2, "25", "Pause"]
    );

    let before = stage.wait(|_| true).await;
    stage.operator.restart();
    stage.becomes_current(&v2).await;
    assert_eq!(
        gateway.calls("SetWorkerDeploymentRampingVersion"),
        1,
        "the ramp went on where it was"
    );
    let time = |value: &Value| value.as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    let promoted = time(&stage.routing().await["currentVersionChangedTime"]);
    assert!(
        promoted
            .duration_since(time(&before["targetVersion"]["rampingSince"]))
            .as_secs()
            >= 30
    );
    assert_eq!(
        stage.wait(|_| true).await["managerIdentity"],
        before["managerIdentity"]
    );

    // Both delays are zero, so only the open workflow keeps v1.
    polls(&gateway, 6).await;
    assert_eq!(
        stage.wait(|_| true).await["deprecatedVersions"][0]["status"],
        "Draining"
    );
    assert_eq!(stage.replicas(&v1).await, Some(1));
    stage.scale(&v1, 0).await;
    stage.reaches_replicas(&v1, Some(1)).await;
    stage.scale(&v2, 0).await;
    stage.reaches_replicas(&v2, Some(1)).await;

    assert_eq!(stage.ship_order("first").await, v1);
    stage.reaches_replicas(&v1, None).await;
    stage.leaves_temporal(&v1).await;
    stage
        .wait(|status| status["deprecatedVersions"].is_null())
        .await;
    let settled = stage.scope.wait_ready("wd", NAME).await;
    assert!(condition(&settled, "Reconciling").is_null());
    assert_eq!(
        settled["status"]["observedGeneration"],
        settled["metadata"]["generation"]
    );
    for step in [
        "VersionCreated",
        "GateWorkflowStarted",
        "Ramping",
        "VersionPromoted",
        "VersionRetired",
        "VersionDeleted",
    ] {
        stage.has_event(step).await;
    }
    let samples = Samples(
        http_get(&format!("http://{metrics}/metrics"))
            .await
            .unwrap()
            .1,
    );
    assert_eq!(
        samples.sum(
            "temporal_operator_events_total",
            &[("reason", "VersionRetired")]
        ),
        1.0
    );
}
