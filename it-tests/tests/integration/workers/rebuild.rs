//! The manager identity, when Kubernetes is replaced and Temporal is kept.

use domain::workers::plan::identity;
use it_tests::harness::Security;

use super::*;

const SHARED: &str = "connections.temporal.simonemms.com";

async fn connect(stage: &Stage, gateway: &Gateway, scope: Option<&str>) {
    let spec = json!({"spec": {"address": gateway.address(), "ownerScope": scope}});
    stage
        .apply(
            "temporal.simonemms.com/v1beta1",
            "Connection",
            "workers",
            spec,
        )
        .await;
}

/// Leaves a Kubernetes namespace of the same name, with a new UID and nothing in it.
async fn rebuild(stage: &mut Stage) {
    stage.operator.kill();
    let scope = &stage.scope;
    for (resource, name) in [("wd", NAME), (SHARED, "workers")] {
        let release = json!({"metadata": {"finalizers": null}});
        scope.patch(resource, name, release).await;
    }
    scope.kubectl(&["delete", "namespace", scope.name()]).await;
    scope.kubectl(&["create", "namespace", scope.name()]).await;
    stage.operator.restart();
}

#[tokio::test]
async fn rollouts_carry_on_under_the_same_owner_scope() {
    let mut stage = Stage::new("WorkerDeployment", &[]).await;
    let gateway = Gateway::start(stage.temporal.address(), Security::Plain).await;
    let claims = || gateway.calls("SetWorkerDeploymentManager");
    connect(&stage, &gateway, None).await;
    stage.declare(json!({})).await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;

    // The first cluster signed with no scope, and the second with one.
    for (tag, next) in [("v1", "v2"), ("v2", "v3")] {
        rebuild(&mut stage).await;
        let before = claims();
        connect(&stage, &gateway, Some("one")).await;
        stage.declare(json!({"template": template(tag)})).await;
        let running = stage.target(tag).await;
        stage.scope.wait_ready("wd", NAME).await;
        polls(&gateway, 3).await;
        assert_eq!(claims(), before, "nothing is written at rest");
        let next = stage.release(next).await;
        stage.becomes_current(&next).await;
        stage.leaves_temporal(&running).await;
    }

    let manage = async |manager: &str| {
        let words = format!("manager-identity set --manager-identity {manager}");
        stage.by_hand(&words).await;
    };
    let namespace = stage.scope.name();
    let v3 = stage.target("v3").await;
    stage.open_order("first", &v3).await;
    manage(&identity(namespace, "elsewhere", Some("two"))).await;
    let v4 = stage.release("v4").await;
    stage.waits_for("Handback").await;

    let get_uid = ["get", "namespace", namespace, "-o=jsonpath={.metadata.uid}"];
    let uid = stage.scope.kubectl(&get_uid).await;
    let unscoped = format!("temporal-resource-operator:{namespace}:{}", uid.trim());
    manage(&unscoped).await;
    stage.becomes_current(&v4).await;

    // A version is deleted under that name too, with no routing change that would replace it.
    manage(&unscoped).await;
    stage.ship_order("first").await;
    stage.leaves_temporal(&v3).await;
    assert_eq!(stage.wait(|_| true).await["managerIdentity"], unscoped);
}
