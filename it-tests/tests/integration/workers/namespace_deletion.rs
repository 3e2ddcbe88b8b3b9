//! What workers mean for the deletion of their Namespace.

use it_tests::manifests::{connection, namespace, stream};

use super::*;

/// A worker whose build is current, on a namespace that a Namespace resource has created.
async fn on_own_namespace(policy: &str) -> Stage {
    let stage = Stage::new("WorkerDeployment", &[]).await;
    let address = stage.temporal.address();
    let own = namespace("shop").with(json!({"deletionPolicy": policy}));
    stage
        .scope
        .apply(&stream(&[connection(address), own]))
        .await;
    stage.scope.wait_ready("tns", "shop").await;
    // The Service has another address for the worker, and the same cluster ID.
    let spelt_anew = address.replace("127.0.0.1", "localhost");
    stage.connect(json!({"hostPort": spelt_anew})).await;
    let options = json!({"connectionRef": {"name": "workers"}, "temporalNamespace": "shop"});
    stage.declare(json!({"workerOptions": options})).await;
    let v1 = stage.target("v1").await;
    stage
        .wait(|status| status["currentVersion"]["buildID"] == v1)
        .await;
    stage
}

async fn exists(stage: &Stage) -> bool {
    let described = stage
        .temporal
        .try_line("operator namespace describe -n shop");
    let absent = |error: &String| assert!(error.contains("not found"), "{error}");
    described.await.inspect_err(absent).is_ok()
}

#[tokio::test]
async fn a_versioned_worker_keeps_its_namespace() {
    let stage = on_own_namespace("Delete").await;
    stage.scope.delete("tns", "shop").await;
    stage
        .scope
        .wait_event("shop", "LeftInPlace", "1 versioned worker")
        .await;
    assert!(exists(&stage).await);
}

#[tokio::test]
async fn a_namespace_goes_after_the_worker_that_was_deleted_with_it() {
    let stage = on_own_namespace("Delete").await;
    stage
        .scope
        .kubectl(&["delete", "tns/shop", "wd/orders"])
        .await;
    assert!(!exists(&stage).await);
}

#[tokio::test]
async fn even_a_purge_waits_for_a_departing_workers_pinned_workflow() {
    let stage = on_own_namespace("Purge").await;
    let workflow = async |words: &str| {
        let line = format!("workflow {words} -n shop -w first");
        stage.temporal.try_line(&line).await.unwrap()
    };
    workflow("start --type=Order --task-queue=orders").await;
    eventually("the workflow is pinned", async || {
        let described = workflow("describe").await.to_string();
        described.contains("PINNED").then_some(())
    })
    .await;
    stage.scope.delete("wd", NAME).await;
    stage.scope.delete("tns", "shop").await;
    stage.waits_for("PinnedWorkflows").await;
    stage
        .scope
        .wait_message("tns", "shop", "WaitingForDependants", "WorkerDeployment")
        .await;

    workflow("signal --name=ship").await;
    stage.scope.wait_gone("wd", NAME).await;
    stage.scope.wait_gone("tns", "shop").await;
    assert!(!exists(&stage).await);
}
