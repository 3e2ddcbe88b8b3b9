//! A ConfigMap's content is part of the build.

use it_tests::harness::condition;

use super::*;

const COPY_LABEL: &str = "temporal.io/configuration-of";

async fn set_colour(stage: &Stage, colour: &str) {
    let object = json!({"data": {"colour": colour}});
    stage.apply("v1", "ConfigMap", "settings", object).await;
}

/// Waits until a build other than `before` is current, and returns it.
async fn next_current(stage: &Stage, before: &str) -> String {
    let current = |status: &Value| Some(status["currentVersion"]["buildID"].as_str()?.to_owned());
    let is_new = |status: &Value| current(status).is_some_and(|build| build != before);
    current(&stage.wait(is_new).await).unwrap()
}

/// Returns the ConfigMap that the build's pods read.
async fn copy_of(stage: &Stage, build: &str) -> Value {
    let deployment = stage.deployment(build).await.unwrap();
    let volume = &deployment["spec"]["template"]["spec"]["volumes"][0];
    let name = volume["configMap"]["name"].as_str().unwrap();
    stage.scope.get("configmaps", name).await.unwrap()
}

#[tokio::test]
async fn a_config_map_is_released_and_rolled_back_with_its_build() {
    let stage = Stage::new("WorkerDeployment", &[]).await;
    let scope = &stage.scope;
    let address = stage.temporal.address();
    stage.connect(json!({"hostPort": address})).await;
    let labels = json!({COPY_LABEL: NAME, "temporal.io/build-id": "gone"});
    let look_alike = json!({"metadata": {"labels": labels}, "immutable": true});
    stage.apply("v1", "ConfigMap", "mine", look_alike).await;
    let mut pod = template("v1");
    pod["spec"]["volumes"] = json!([{"name": "settings", "configMap": {"name": "settings"}}]);
    let fields = json!({"template": pod, "versionedConfigMaps": ["settings"]});
    stage.declare(fields).await;
    stage.fails_with("ConfigMapNotFound").await;
    assert!(scope.list("deployments").await.is_empty());

    set_colour(&stage, "red").await;
    let red = next_current(&stage, "").await;
    stage.open_order("first", &red).await;

    // Two edits in a row make one build.
    set_colour(&stage, "green").await;
    let resource = stage.resource();
    let waiting = scope
        .wait_reason(&resource, NAME, "WaitingForConfigMaps")
        .await;
    assert_eq!(condition(&waiting, "Reconciling")["status"], "True");
    set_colour(&stage, "blue").await;
    let blue = next_current(&stage, &red).await;
    assert_eq!(stage.count_events("VersionCreated").await, 2);
    let (old, new) = (copy_of(&stage, &red).await, copy_of(&stage, &blue).await);
    assert_eq!(old["data"]["colour"], "red");
    assert_eq!(new["data"]["colour"], "blue");
    assert_eq!(new["immutable"], true);

    // With the source gone, the target's Deployment still comes back from its copies.
    scope.delete("configmaps", "settings").await;
    stage.fails_with("ConfigMapNotFound").await;
    let lost = stage.deployment(&blue).await.unwrap()["metadata"].clone();
    scope
        .delete("deployments", lost["name"].as_str().unwrap())
        .await;
    eventually("the Deployment is back", async || {
        let found = stage.deployment(&blue).await?;
        (found["metadata"]["uid"] != lost["uid"]).then_some(())
    })
    .await;
    assert_eq!(copy_of(&stage, &blue).await, new);

    set_colour(&stage, "red").await;
    assert_eq!(next_current(&stage, &blue).await, red);
    assert_eq!(copy_of(&stage, &red).await, old);
    let retired = new["metadata"]["name"].as_str().unwrap();
    scope.wait_gone("configmaps", retired).await;

    let skip_drain = json!({"metadata": {"annotations": {"temporal.io/skip-drain": "true"}}});
    scope.patch(&resource, NAME, skip_drain).await;
    scope.delete(&resource, NAME).await;
    scope.wait_gone(&resource, NAME).await;
    let mut left = scope.list("configmaps").await;
    left.retain(|found| found["metadata"]["labels"][COPY_LABEL] == NAME);
    let names = Vec::from_iter(left.iter().map(|found| &found["metadata"]["name"]));
    assert_eq!(json!(names), json!(["mine"]));
}
