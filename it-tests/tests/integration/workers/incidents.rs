use it_tests::harness::{Pki, Security, condition};
use tonic::Code;

use super::*;

#[tokio::test]
async fn bad_builds_take_no_traffic_and_a_rollback_reuses_the_old_version() {
    let stage = Stage::new("TemporalWorkerDeployment", &[]).await;
    let pki = Pki::new();
    let (server, client) = (pki.server(&["temporal.internal"]), pki.client());
    let gateway =
        Gateway::start(stage.temporal.address(), Security::MutualTls(&server, &pki)).await;

    let input = json!({"secretKeyRef": {"name": "gate", "key": "input"}});
    stage
        .declare(json!({
            "rollout": {"strategy": "AllAtOnce", "gate": {"workflowType": "SmokeTest", "inputFrom": input}},
            "sunset": {"scaledownDelay": "0s", "deleteDelay": "1h"},
        }))
        .await;
    stage.fails_with("ConnectionNotFound").await;
    stage
        .connect(json!({
            "hostPort": gateway.address(),
            "mutualTLSSecretRef": {"name": "client"},
            "tls": {"serverName": "temporal.internal", "caCertSecretRef": {"name": "authority"}},
        }))
        .await;
    stage.fails_with("AuthSecretInvalid").await;
    stage
        .secret(
            "client",
            json!({"tls.crt": client.cert, "tls.key": client.key}),
        )
        .await;
    stage.secret("authority", json!({"ca.crt": pki.ca()})).await;
    assert!(
        stage
            .fails_with("PlanExecutionFailed")
            .await
            .contains("does not exist")
    );
    stage
        .secret("gate", json!({"input": r#"{"token": "s3cret"}"#}))
        .await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;
    let first = stage.deployment(&v1).await.unwrap();

    let missing = stage.release("missing").await;
    assert!(
        stage
            .waits_for("ImagePull")
            .await
            .contains("localhost/orders:missing")
    );

    let mut broken = template("broken");
    broken["spec"]["containers"][0]["env"] = json!([{"name": "BROKEN", "value": "1"}]);
    stage.edit(json!({"template": broken})).await;
    let broken = stage.target("broken").await;
    stage.waits_for("NewBuild").await;
    stage.has_event("GateWorkflowFailed").await;
    assert_eq!(
        stage.wait(|_| true).await["targetVersion"]["testWorkflows"][0]["status"],
        "Failed"
    );
    stage.becomes_current(&v1).await;
    stage.reaches_replicas(&missing, None).await;

    // Pinning leaves the build inactive, so only the count of its workflows can keep it.
    stage.open_order("pinned", &v1).await;
    let pin = format!(
        "workflow update-options -w pinned --versioning-override-behavior=pinned \
    --versioning-override-deployment-name={} --versioning-override-build-id={broken}",
        stage.temporal_name()
    );
    stage.temporal.cli(&Vec::from_iter(pin.split(' '))).await;
    stage.wait_pinned("pinned", &broken).await;

    let input = json!({"configMapKeyRef": {"name": "gate", "key": "input"}, "secretKeyRef": null});
    stage
        .apply("v1", "ConfigMap", "gate", json!({"data": {"input": "{}"}}))
        .await;
    stage
        .edit(json!({"rollout": {"gate": {"inputFrom": input}}}))
        .await;
    stage.scale(&v1, 2).await;
    let v2 = stage.release("v2").await;
    stage.becomes_current(&v2).await;
    assert_eq!(
        stage.replicas(&v2).await,
        Some(2),
        "it starts as large as the version it replaces"
    );
    stage.reaches_replicas(&v1, Some(0)).await;
    stage
        .wait(|status| {
            status["deprecatedVersions"]
                .to_string()
                .contains("pinned to this version")
        })
        .await;
    assert_eq!(stage.replicas(&broken).await, Some(1));
    assert_eq!(stage.ship_order("pinned").await, broken);
    stage.reaches_replicas(&broken, None).await;

    gateway.fail(
        "SetWorkerDeploymentCurrentVersion",
        Code::Unavailable,
        "not yet",
    );
    assert_eq!(stage.release("v1").await, v1);
    let failed = stage.scope.wait_reason("twd", NAME, "PlanExecutionFailed");
    assert!(condition(&failed.await, "Stalled").is_null());
    let revived = stage.deployment(&v1).await.unwrap();
    assert_eq!(revived["metadata"]["uid"], first["metadata"]["uid"]);
    assert_eq!(
        revived["status"]["availableReplicas"], 2,
        "its pods come before its traffic"
    );
    gateway.heal("SetWorkerDeploymentCurrentVersion");
    stage.becomes_current(&v1).await;

    let published = format!(
        "{:?}{}{}",
        stage.scope.events().await,
        stage.wait(|_| true).await,
        stage.operator.logs()
    );
    assert!(!published.contains("s3cret"));
}

#[tokio::test]
async fn an_outage_retires_nothing_and_a_change_by_hand_stands() {
    let stage = Stage::new("WorkerDeployment", &[]).await;
    let gateway = Gateway::start(stage.temporal.address(), Security::Plain).await;
    stage.connect(json!({"hostPort": gateway.address()})).await;
    let patient = json!({"sunset": {"scaledownDelay": "1h"}});
    stage.declare(patient.clone()).await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;
    let v2 = stage.release("v2").await;
    stage
        .wait(|status| status["deprecatedVersions"][0]["status"] == "Drained")
        .await;

    // Not even "not found" counts, unless Temporal says it of the Worker Deployment.
    let impatient = json!({"sunset": {"scaledownDelay": "0s"}});
    gateway.fail("DescribeWorkerDeployment", Code::Unavailable, "down");
    stage.fails_with("TemporalStateFetchFailed").await;
    stage.edit(impatient).await;
    stage.fails_with("TemporalStateFetchFailed").await;
    gateway.fail("DescribeWorkerDeployment", Code::NotFound, "no route");
    polls(&gateway, 3).await;
    gateway.fail(
        "CountWorkflowExecutions",
        Code::Unavailable,
        "visibility is down",
    );
    gateway.heal("DescribeWorkerDeployment");
    stage.fails_with("PlanGenerationFailed").await;
    assert_eq!(
        (stage.replicas(&v1).await, stage.replicas(&v2).await),
        (Some(1), Some(1))
    );
    gateway.heal("CountWorkflowExecutions");
    stage.reaches_replicas(&v1, Some(0)).await;

    stage.by_hand("manager-identity unset").await;
    stage
        .by_hand(&format!("set-current-version --build-id {v1}"))
        .await;
    let advice = stage.waits_for("Handback").await;
    stage.has_event("RoutingHeld").await;
    stage.reaches_replicas(&v1, Some(1)).await;
    polls(&gateway, 4).await;
    stage.becomes_current(&v1).await;
    assert_eq!(stage.replicas(&v2).await, Some(1));
    stage
        .by_hand(advice.split_once("temporal worker deployment ").unwrap().1)
        .await;
    stage.becomes_current(&v2).await;

    stage
        .by_hand("manager-identity set --manager-identity on-call")
        .await;
    stage
        .by_hand(&format!(
            "set-ramping-version --build-id {v1} --percentage 40 --identity on-call"
        ))
        .await;
    stage
        .wait(|status| status["routingHeldBy"] == "on-call")
        .await;
    polls(&gateway, 2).await;
    assert_eq!(stage.routing().await["rampingVersionPercentage"], 40);
    stage.by_hand("manager-identity unset").await;
    stage.has_event("RampCleared").await;
}
