//! Which versions follow a changed connection.

use it_tests::harness::Security;

use super::*;

const ACCEPT: &str = "temporal.simonemms.com/accept-address";

impl Stage {
    async fn connect_as(&self, name: &str, address: &str) {
        let spec = json!({"spec": {"hostPort": address}});
        self.apply("temporal.io/v1alpha1", "TemporalConnection", name, spec)
            .await;
    }

    async fn refer_to(&self, name: &str) {
        self.edit(json!({"workerOptions": {"connectionRef": {"name": name}}}))
            .await;
    }

    async fn annotate(&self, resource: &str, name: &str, key: &str, value: Option<&str>) {
        let patch = json!({"metadata": {"annotations": {key: value}}});
        self.scope.patch(resource, name, patch).await;
    }

    async fn pod_template(&self, build: &str) -> Value {
        self.deployment(build).await.unwrap()["spec"]["template"].take()
    }

    async fn dials(&self, build: &str, address: &str) {
        eventually(&format!("build {build} dials {address}"), async || {
            let first = &self.pod_template(build).await["spec"]["containers"][0]["env"][0];
            (*first == json!({"name": "TEMPORAL_ADDRESS", "value": address})).then_some(())
        })
        .await;
    }

    async fn remarks(&self, text: &str) {
        self.wait(|status| status["deprecatedVersions"].to_string().contains(text))
            .await;
    }
}

#[tokio::test]
async fn a_draining_build_keeps_its_connection_until_it_is_told_to_move() {
    let mut stage = Stage::new("WorkerDeployment", &[]).await;
    let (v1, v2) = stage.with_a_draining_build(json!({})).await;
    let draining = stage.pod_template(&v1).await;
    let second = Gateway::start(stage.temporal.address(), Security::Plain).await;
    stage.connect_as("second", second.address()).await;
    stage.refer_to("second").await;
    stage.dials(&v2, second.address()).await;

    stage.operator.restart();
    stage.passes().await;
    assert_eq!(stage.pod_template(&v1).await, draining);
    assert_eq!(
        stage.wait(|_| true).await["deprecatedVersions"][0]["connection"],
        "workers"
    );

    // An edit of its own connection reaches it only while that leads to the same Service.
    let other = Temporal::start().await;
    stage.connect_as("workers", other.address()).await;
    stage.scope.wait_event(NAME, "ServiceChanged", &v1).await;
    assert_eq!(stage.pod_template(&v1).await, draining);
    let respelt = stage.temporal.address().replace("127.0.0.1", "localhost");
    stage.connect_as("workers", &respelt).await;
    stage.dials(&v1, &respelt).await;

    stage.scope.delete("tconn", "workers").await;
    stage
        .scope
        .wait_for("tconn", "workers", |found| {
            message(found).contains("stays until")
        })
        .await;
    stage
        .annotate("wd", NAME, "temporal.io/move-versions-to", Some("second"))
        .await;
    stage.dials(&v1, second.address()).await;
    stage.scope.wait_gone("tconn", "workers").await;
    assert_eq!(stage.ship_order("first").await, v1);
}

#[tokio::test]
async fn builds_on_the_service_that_the_worker_has_left_run_until_they_have_drained_there() {
    let (stage, other) = tokio::join!(Stage::new("WorkerDeployment", &[]), Temporal::start());
    let (v1, v2) = stage.with_a_draining_build(json!({})).await;
    stage.open_order("second", &v2).await;
    stage.connect_as("other", other.address()).await;
    stage.refer_to("other").await;
    assert!(stage.fails_with("ServiceChanged").await.contains("pinned"));
    assert_eq!(stage.ship_order("second").await, v2);

    stage.dials(&v2, other.address()).await;
    stage.scope.wait_ready("wd", NAME).await;
    stage.remarks("polls another Service").await;
    stage.passes().await;
    assert_eq!(stage.replicas(&v1).await, Some(1));
    assert_eq!(stage.ship_order("first").await, v1);
    stage.reaches_replicas(&v1, None).await;
    let is_free = |found: &Value| found["metadata"]["finalizers"][0].is_null();
    stage.scope.wait_for("tconn", "workers", is_free).await;
}

#[tokio::test]
async fn an_address_of_another_service_holds_the_worker_until_the_connection_accepts_it() {
    let (mut stage, other) = tokio::join!(Stage::new("WorkerDeployment", &[]), Temporal::start());
    let (v1, v2) = stage.with_a_draining_build(json!({})).await;
    let pods = stage.pod_uids().await;

    stage.connect_as("workers", other.address()).await;
    let advice = stage.fails_with("ServiceChanged").await;
    assert!(
        advice.contains(&format!("{ACCEPT}={}", other.address())),
        "{advice}"
    );
    stage
        .scope
        .wait_event(NAME, "ServiceChanged", "another Temporal namespace")
        .await;

    // Neither a lost status, nor a release, nor an annotation for another address ends the hold.
    stage.operator.kill();
    stage.scope.patch_status("wd", NAME, json!(null)).await;
    stage.edit(json!({"template": template("v3")})).await;
    stage
        .annotate("tconn", "workers", ACCEPT, Some("elsewhere:7233"))
        .await;
    stage.operator.restart();
    stage.fails_with("ServiceChanged").await;
    stage.edit(json!({"template": template("v2")})).await;
    stage.connect_as("workers", stage.temporal.address()).await;
    stage.scope.wait_ready("wd", NAME).await;
    assert_eq!(stage.pod_uids().await, pods);

    stage.connect_as("workers", other.address()).await;
    stage.fails_with("ServiceChanged").await;
    stage
        .annotate("tconn", "workers", ACCEPT, Some(other.address()))
        .await;
    stage.dials(&v2, other.address()).await;
    stage.annotate("tconn", "workers", ACCEPT, None).await;
    stage.remarks("left as it is").await;
    stage.scope.wait_ready("wd", NAME).await;
    stage.dials(&v1, stage.temporal.address()).await;
    assert_eq!(stage.ship_order("first").await, v1);
}

#[tokio::test]
async fn a_service_that_lacks_the_namespace_holds_even_a_deletion() {
    let (stage, other) = tokio::join!(Stage::new("WorkerDeployment", &[]), Temporal::start());
    stage
        .temporal
        .cli(&["operator", "namespace", "create", "-n", "shop"])
        .await;
    stage.connect_as("workers", stage.temporal.address()).await;
    let options = json!({"connectionRef": {"name": "workers"}, "temporalNamespace": "shop"});
    stage.declare(json!({"workerOptions": options})).await;
    let v1 = stage.target("v1").await;
    stage.scope.wait_ready("wd", NAME).await;

    stage.connect_as("workers", other.address()).await;
    assert!(
        stage
            .fails_with("ServiceChanged")
            .await
            .contains("lacks the Temporal namespace")
    );
    stage.scope.delete("wd", NAME).await;
    stage
        .scope
        .wait_message("wd", NAME, "ServiceChanged", "skip-drain")
        .await;
    assert_eq!(stage.replicas(&v1).await, Some(1));
    stage.connect_as("workers", stage.temporal.address()).await;
    stage.scope.wait_gone("wd", NAME).await;
}

#[tokio::test]
async fn a_build_that_is_taken_over_is_not_stopped_because_the_service_does_not_know_it() {
    let stage = Stage::new("WorkerDeployment", &[]).await;
    let inherit = async |address: &str| {
        let labels = json!({"temporal.io/deployment-name": NAME, "temporal.io/build-id": "theirs"});
        let container = json!({"name": "worker", "image": "localhost/idle:1", "env": [
            {"name": "TEMPORAL_ADDRESS", "value": address},
            {"name": "TEMPORAL_NAMESPACE", "value": "default"},
            {"name": "TEMPORAL_DEPLOYMENT_NAME", "value": stage.temporal_name()},
            {"name": "TEMPORAL_WORKER_BUILD_ID", "value": "theirs"},
        ]});
        let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [container]}});
        let deployment = json!({"metadata": {"labels": labels}, "spec": {"selector": {"matchLabels": labels}, "template": template}});
        stage
            .apply("apps/v1", "Deployment", "orders-theirs", deployment)
            .await;
    };
    inherit("another.example:7233").await;
    stage.connect_as("workers", stage.temporal.address()).await;
    stage.declare(json!({})).await;
    assert!(
        stage
            .fails_with("ServiceChanged")
            .await
            .contains("knows none of these builds")
    );
    assert!(stage.deployment("theirs").await.unwrap()["metadata"]["ownerReferences"].is_null());

    inherit(stage.temporal.address()).await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;
    stage.remarks("does not know it").await;
    stage.passes().await;
    assert_eq!(stage.replicas("theirs").await, Some(1));
    stage.scope.delete("deployments", "orders-theirs").await;
    stage
        .wait(|status| status["deprecatedVersions"].is_null())
        .await;
}
