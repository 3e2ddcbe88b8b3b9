use super::*;

/// `flows` polls `orders`. `parse` polls a task queue of its own, if its image is a worker's.
fn groups(tag: &str, image_of_parse: &str) -> Value {
    let mut parse = template(tag);
    let container = &mut parse["spec"]["containers"][0];
    container["image"] = format!("localhost/{image_of_parse}:{tag}").into();
    container["env"] = json!([{"name": "TASK_QUEUE", "value": "parse"}]);
    json!([
        {
            "name": "flows",
            "deployment": {"replicas": 1, "template": template(tag)},
            "taskQueues": [{"name": "orders", "types": ["Workflow"]}],
        },
        {
            "name": "parse",
            "deployment": {"replicas": 1, "template": parse},
            "deploymentLabels": {"team": "documents"},
            "taskQueues": [{"name": "parse"}],
        },
    ])
}

#[tokio::test]
async fn two_groups_are_released_as_one_and_a_group_that_never_polls_holds_the_promotion() {
    let stage = Stage::new("WorkerDeployment", &[]).await;
    stage
        .connect(json!({"hostPort": stage.temporal.address()}))
        .await;
    stage
        .declare(json!({"template": null, "workerGroups": groups("v1", "orders")}))
        .await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;

    // Both groups are ready, and Temporal would promote the build, as nothing uses `parse`.
    stage
        .edit(json!({"workerGroups": groups("v2", "idle")}))
        .await;
    let v2 = stage.target("v2").await;
    let names_the_group = |status: &Value| {
        let message = message(&json!({"status": status}));
        message.contains("group parse polling") && message.contains(&v2)
    };
    stage.wait(names_the_group).await;
    stage.passes().await;
    assert_eq!(stage.routing().await["currentVersionBuildID"], v1);

    stage
        .edit(json!({"workerGroups": groups("v3", "orders")}))
        .await;
    let v3 = stage.target("v3").await;
    stage.becomes_current(&v3).await;
    stage.reaches_replicas(&v1, None).await;
    stage.reaches_replicas(&v2, None).await;

    let status = stage.wait(|_| true).await;
    let deployments = stage.scope.list("deployments").await;
    assert_eq!(deployments.len(), 2);
    for (index, (group, team)) in [("flows", None), ("parse", Some("documents"))]
        .into_iter()
        .enumerate()
    {
        let name = &status["currentVersion"]["workerGroups"][index]["deployment"]["name"];
        let found = deployments
            .iter()
            .find(|it| it["metadata"]["name"] == *name);
        let found = found.expect("the status names the group's Deployment");
        let selector = &found["spec"]["selector"]["matchLabels"];
        assert_eq!(selector["temporal.io/worker-group"], group);
        assert_eq!(selector["temporal.io/build-id"], v3);
        assert_eq!(found["metadata"]["labels"]["team"].as_str(), team);
    }
}
