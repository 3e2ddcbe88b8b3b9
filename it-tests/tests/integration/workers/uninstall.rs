//! Deleting the CRDs removes no worker. The operator has only the chart's rights here.

use it_tests::harness::{Chart, Cluster, run};

use super::templates::budget;
use super::*;

/// The cluster has no node, so no pod could serve the webhook.
const NO_WEBHOOK: &[&str] = &["webhook.enabled=false"];

#[tokio::test]
async fn the_pods_outlive_the_crds_and_a_new_install_takes_them_back() {
    let (cluster, temporal) = tokio::join!(Cluster::without_crds(), Temporal::start());
    let (system, scope) = (cluster.namespace("system").await, cluster.scope().await);
    run(&mut Chart::command(&system, "install", NO_WEBHOOK)).await;
    let mut stage = Stage {
        kind: "WorkerDeployment",
        operator: Operator::start_as(&system, Chart::RELEASE, &["--worker-poll-period=500ms"])
            .await,
        _kubelet: Kubelet::start(&scope),
        scope: scope.clone(),
        temporal,
    };
    scope.apply(&budget("pdb", json!(1)).to_string()).await;
    let (v1, v2) = stage.with_a_draining_build(json!({})).await;
    // Neither a pause nor `skip-drain` decides what becomes of a worker whose CRD goes.
    let idle = json!({"spec": {"containers": [{"name": "worker", "image": "localhost/idle:1"}]}});
    scope
        .apply(&worker(
            "TemporalWorkerDeployment",
            "older",
            json!({"template": idle}),
        ))
        .await;
    scope
        .wait_for("twd", "older", |found| {
            found["status"]["waitingFor"] == "Pollers"
        })
        .await;
    scope.set_paused("twd", "older", true).await;
    let skip = json!({"metadata": {"annotations": {"temporal.io/skip-drain": "true"}}});
    scope.patch("wd", NAME, skip).await;
    let (pods, before) = (stage.pod_uids().await, stage.describe().await.unwrap());

    // The connection goes while workers still use it, and they go while the operator is away.
    scope.delete("crd", "temporalconnections.temporal.io").await;
    scope
        .wait_gone("crd", "temporalconnections.temporal.io")
        .await;
    stage.operator.kill();
    let kinds = [
        "workerdeployments.temporal.io",
        "temporalworkerdeployments.temporal.io",
    ];
    for crd in kinds {
        scope.delete("crd", crd).await;
    }
    scope
        .wait_for("wd", NAME, |found| {
            found["metadata"]["deletionTimestamp"].is_string()
        })
        .await;
    stage.operator.restart();
    for crd in kinds {
        scope.wait_gone("crd", crd).await;
    }
    let mut children = scope.list("deployments").await;
    children.extend(scope.get("wrt", "pdb").await);
    assert_eq!(children.len(), 4);
    for meta in children.iter().map(|child| &child["metadata"]) {
        assert!(
            meta["ownerReferences"][0].is_null() && meta["deletionTimestamp"].is_null(),
            "{meta}"
        );
    }
    assert_eq!(scope.list("controllerrevisions").await, [] as [Value; 0]);

    run(&mut Chart::command(&system, "upgrade", NO_WEBHOOK)).await;
    let wait = ["wait", "crd", "--all", "--for=condition=Established"];
    scope.kubectl(&wait).await;
    stage.operator.restart();
    stage
        .connect(json!({"hostPort": stage.temporal.address()}))
        .await;
    stage.declare(json!({"template": template("v2")})).await;
    let status = &scope.wait_ready("wd", NAME).await["status"];
    assert_eq!(status["currentVersion"]["buildID"], v2);
    assert_eq!(status["deprecatedVersions"][0]["buildID"], v1);
    assert_eq!(stage.pod_uids().await, pods);
    assert_eq!(stage.routing().await, before["routingConfig"]);

    let v3 = stage.release("v3").await;
    stage.becomes_current(&v3).await;
    assert_eq!(stage.ship_order("first").await, v1);
    stage.reaches_replicas(&v1, None).await;
    let mut refused = stage.operator.requests();
    refused.retain(|request| request.code == 403);
    assert_eq!(refused, []);
}
