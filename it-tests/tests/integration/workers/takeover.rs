use super::*;

const THEIR_BUILD: &str = "v1-bcf4";
const THEIR_IDENTITY: &str = "workers/temporal-system/0b9e2f0c-3a52-4c0b-9d0e-5a1f6c7d8e9f";

/// Leaves what the worker controller would: its Deployment, its status and its claim in Temporal.
async fn play_the_worker_controller(stage: &Stage) {
    let resource = stage.scope.get("twd", NAME).await.unwrap();
    let labels = json!({"temporal.io/deployment-name": NAME, "temporal.io/build-id": THEIR_BUILD});
    let mut pod = template("v1");
    pod["metadata"] =
        json!({"labels": labels, "annotations": {"temporal.io/connection-spec-hash": "theirs"}});
    pod["spec"]["containers"][0]["env"] = json!([
        {"name": "TEMPORAL_ADDRESS", "value": stage.temporal.address()},
        {"name": "TEMPORAL_NAMESPACE", "value": "default"},
        {"name": "TEMPORAL_DEPLOYMENT_NAME", "value": stage.temporal_name()},
        {"name": "TEMPORAL_WORKER_BUILD_ID", "value": THEIR_BUILD},
    ]);
    let owner = json!({
        "apiVersion": "temporal.io/v1alpha1", "kind": stage.kind, "name": NAME,
        "uid": resource["metadata"]["uid"], "controller": true,
    });
    let deployment = json!({
        "metadata": {"labels": labels, "ownerReferences": [owner]},
        "spec": {"selector": {"matchLabels": labels}, "template": pod},
    });
    stage
        .apply("apps/v1", "Deployment", "orders-v1-bcf4", deployment)
        .await;
    let target = json!({"targetVersion": {"buildID": THEIR_BUILD, "status": "Current"}});
    stage.scope.patch_status("twd", NAME, target).await;
    stage
        .by_hand(&format!("set-current-version --build-id {THEIR_BUILD}"))
        .await;
    stage
        .by_hand(&format!(
            "manager-identity set --manager-identity {THEIR_IDENTITY}"
        ))
        .await;
}

#[tokio::test]
async fn the_worker_controllers_pods_keep_running_also_through_a_change_of_kind() {
    let mut stage = Stage::new("TemporalWorkerDeployment", &[]).await;
    stage.operator.kill();
    stage
        .connect(json!({"hostPort": stage.temporal.address()}))
        .await;
    stage.declare(json!({})).await;
    play_the_worker_controller(&stage).await;
    let pods = stage.pod_uids().await;
    let template = stage.deployment(THEIR_BUILD).await.unwrap()["spec"]["template"].clone();

    stage.operator.restart();
    let taken_over = stage.scope.wait_ready("twd", NAME).await;
    assert_eq!(
        taken_over["status"]["targetVersion"]["buildID"],
        THEIR_BUILD
    );

    stage.kind = "WorkerDeployment";
    stage.declare(json!({})).await;
    assert!(
        stage
            .fails_with("DeploymentTaken")
            .await
            .contains("TemporalWorkerDeployment")
    );
    stage.scope.delete("twd", NAME).await;
    stage.scope.wait_gone("twd", NAME).await;
    let heir = stage.scope.wait_ready("wd", NAME).await;
    let deployments = stage.scope.list("deployments").await;
    assert_eq!(deployments.len(), 1);
    assert_eq!(
        deployments[0]["metadata"]["ownerReferences"][0]["uid"],
        heir["metadata"]["uid"]
    );
    assert_eq!(deployments[0]["spec"]["template"], template);
    assert_eq!(stage.pod_uids().await, pods);

    // From here on it is like any other: a new connection reaches it, and a new template replaces it.
    let address = stage.temporal.address().replace("127.0.0.1", "localhost");
    stage.connect(json!({"hostPort": address})).await;
    let rewired = |object: &Value| object["spec"].to_string().contains(&address);
    let deployment = stage
        .scope
        .wait_for("deployments", "orders-v1-bcf4", rewired)
        .await;
    assert_eq!(
        deployment["spec"]["template"]["spec"]["containers"][0]["env"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    let v2 = stage.release("v2").await;
    stage.becomes_current(&v2).await;
    stage.reaches_replicas(THEIR_BUILD, None).await;

    stage
        .scope
        .kubectl(&["delete", "wd", NAME, "--cascade=orphan"])
        .await;
    assert_eq!(stage.replicas(&v2).await, Some(1));
    stage
        .declare(json!({"template": super::template("v2")}))
        .await;
    stage.becomes_current(&v2).await;
    assert!(stage.deployment(&v2).await.unwrap()["metadata"]["ownerReferences"].is_array());
}
