use it_tests::harness::{Pki, Security};

use super::*;

const SHARED: &str = "connections.temporal.simonemms.com";

#[tokio::test]
async fn deleting_everything_at_once_lets_pinned_workflows_finish() {
    let stage = Stage::new("WorkerDeployment", &[]).await;
    let pki = Pki::new();
    let gateway = Gateway::start(
        stage.temporal.address(),
        Security::Tls(&pki.server(&["localhost"])),
    )
    .await;
    gateway.require_key("s3cret");
    stage
        .secret(
            "credentials",
            json!({"apiKey": "s3cret", "caCert": pki.ca()}),
        )
        .await;
    let shared = json!({"spec": {
        "address": gateway.address(),
        "tlsServerName": "localhost",
        "credentialsSecretRef": {"name": "credentials"},
    }});
    stage
        .apply(
            "temporal.simonemms.com/v1beta1",
            "Connection",
            "workers",
            shared,
        )
        .await;
    stage
        .declare(json!({"rollout": {"strategy": "Manual"}}))
        .await;
    let v1 = stage.target("v1").await;
    let advice = stage.waits_for("Promotion").await;
    assert!(
        !stage
            .deployment(&v1)
            .await
            .unwrap()
            .to_string()
            .contains("s3cret")
    );
    stage
        .by_hand(advice.split_once("temporal worker deployment ").unwrap().1)
        .await;
    stage.becomes_current(&v1).await;
    stage.open_order("first", &v1).await;

    stage.scope.delete("secrets", "credentials").await;
    stage.scope.delete(SHARED, "workers").await;
    stage.scope.delete("wd", NAME).await;
    assert!(stage.waits_for("PinnedWorkflows").await.contains(&v1));
    polls(&gateway, 6).await;
    assert_eq!(stage.replicas(&v1).await, Some(1));
    assert!(stage.scope.get(SHARED, "workers").await.is_some());

    // A proxy with no route must not pass for a namespace that has gone, with its workflows.
    let routes = ["DescribeWorkerDeployment", "DescribeNamespace"];
    routes
        .iter()
        .for_each(|method| gateway.fail(method, tonic::Code::NotFound, "no route"));
    stage.fails_with("TemporalStateFetchFailed").await;
    assert_eq!(stage.replicas(&v1).await, Some(1));
    routes.iter().for_each(|method| gateway.heal(method));

    assert_eq!(stage.ship_order("first").await, v1);
    stage.scope.wait_gone("wd", NAME).await;
    assert_eq!(stage.replicas(&v1).await, None);
    assert!(
        stage
            .describe()
            .await
            .unwrap_err()
            .contains("no Worker Deployment found")
    );
    stage.scope.wait_gone(SHARED, "workers").await;
}

#[tokio::test]
async fn the_annotation_skips_pinned_workflows_and_a_service_that_is_down() {
    let mut stage = Stage::new("WorkerDeployment", &[]).await;
    let skip = json!({"metadata": {"annotations": {"temporal.io/skip-drain": "true"}}});
    stage
        .connect(json!({"hostPort": stage.temporal.address()}))
        .await;
    stage.declare(json!({})).await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;
    stage.open_order("first", &v1).await;
    stage.scope.delete("wd", NAME).await;
    assert!(
        stage
            .waits_for("PinnedWorkflows")
            .await
            .contains("temporal.io/skip-drain=true")
    );
    stage.scope.patch("wd", NAME, skip.clone()).await;
    stage.scope.wait_gone("wd", NAME).await;
    assert_eq!(stage.replicas(&v1).await, None);
    let gone = stage.describe().await.unwrap_err();
    assert!(gone.contains("no Worker Deployment found"), "{gone}");

    let idle = json!({"spec": {"containers": [{"name": "worker", "image": "localhost/idle:v2"}]}});
    stage.declare(json!({"template": idle})).await;
    let v2 = stage.target("v2").await;
    stage.waits_for("Pollers").await;
    stage.temporal.stop().await;
    stage.fails_with("TemporalStateFetchFailed").await;
    stage.scope.delete("tconn", "workers").await;
    stage.scope.delete("wd", NAME).await;
    stage
        .scope
        .wait_for("wd", NAME, |object| message(object).contains("skip-drain"))
        .await;
    assert_eq!(stage.replicas(&v2).await, Some(1));
    assert!(stage.scope.get("tconn", "workers").await.is_some());
    stage.scope.patch("wd", NAME, skip).await;
    stage.scope.wait_gone("wd", NAME).await;
    stage.reaches_replicas(&v2, None).await;
    stage.scope.wait_gone("tconn", "workers").await;
}
