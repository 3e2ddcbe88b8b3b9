//! Which Deployments a worker takes for its own, and how little of them it writes.

use super::*;

fn nginx(build: &str) -> Value {
    let labels = json!({"temporal.io/deployment-name": NAME, "temporal.io/build-id": build});
    let pod = json!({"containers": [{"name": "nginx", "image": "localhost/nginx:1"}]});
    json!({"metadata": {"labels": labels}, "spec": {
        "selector": {"matchLabels": {"app": build}},
        "template": {"metadata": {"labels": {"app": build}}, "spec": pod},
    }})
}

#[tokio::test]
async fn a_deployment_that_only_has_the_labels_is_left_alone_and_named_once() {
    let mut stage = Stage::new("WorkerDeployment", &[]).await;
    // The second has the build ID and the very name that the worker's own would have.
    for (name, build) in [("web", "old"), ("orders-b1", "b1")] {
        stage
            .apply("apps/v1", "Deployment", name, nginx(build))
            .await;
    }
    stage
        .connect(json!({"hostPort": stage.temporal.address()}))
        .await;
    let options = json!({"connectionRef": {"name": "workers"}, "temporalNamespace": "default", "unsafeCustomBuildID": "b1"});
    stage
        .declare(json!({"workerOptions": options, "replicas": 1}))
        .await;
    stage.becomes_current("b1").await;
    let status = stage.wait(|_| true).await;
    let ours = status["targetVersion"]["deployment"]["name"]
        .as_str()
        .unwrap();

    // A copy has all that proves the original, its owner too, and sorts before it.
    let mut copy = stage.scope.get("deployments", ours).await.unwrap();
    let meta = copy["metadata"].take();
    copy["metadata"] =
        json!({"labels": meta["labels"], "ownerReferences": meta["ownerReferences"]});
    copy["spec"]["replicas"] = 0.into();
    stage.apply("apps/v1", "Deployment", "a-copy", copy).await;
    let ignored = json!(["a-copy", "orders-b1", "web"]);
    stage
        .wait(|status| status["ignoredDeployments"] == ignored)
        .await;
    stage
        .scope
        .wait_event(NAME, "DeploymentIgnored", "a-copy")
        .await;

    stage.operator.restart();
    stage.edit(json!({"replicas": 2})).await;
    stage
        .scope
        .wait_for("deployments", ours, |found| found["spec"]["replicas"] == 2)
        .await;
    stage.scope.delete("wd", NAME).await;
    stage.scope.wait_gone("wd", NAME).await;
    assert_eq!(stage.count_events("DeploymentIgnored").await, 3);
    for name in ["web", "orders-b1"] {
        let meta = &stage.scope.get("deployments", name).await.unwrap()["metadata"];
        assert!(
            meta["generation"] == 1 && meta["ownerReferences"].is_null(),
            "{meta}"
        );
        assert!(
            stage
                .operator
                .writes()
                .iter()
                .all(|write| write.name != name)
        );
    }
}

#[tokio::test]
async fn an_admission_rule_about_images_does_not_stop_an_old_build_coming_back() {
    let stage = Stage::new("WorkerDeployment", &[]).await;
    stage
        .connect(json!({"hostPort": stage.temporal.address()}))
        .await;
    stage
        .declare(json!({"sunset": {"scaledownDelay": "0s", "deleteDelay": "1h"}}))
        .await;
    let v1 = stage.target("v1").await;
    stage.becomes_current(&v1).await;
    stage.release("v2").await;
    stage.reaches_replicas(&v1, Some(0)).await;

    let (group, name) = ("admissionregistration.k8s.io/v1", stage.scope.name());
    let policy = json!({"spec": {
        "matchConstraints": {
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": name}},
            "resourceRules": [{"apiGroups": ["apps"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["deployments"]}],
        },
        "validations": [{
            "expression": "object.spec.template.spec.containers.all(c, !c.image.endsWith(':v1'))",
            "message": "that image is too old",
        }],
    }});
    stage
        .apply(group, "ValidatingAdmissionPolicy", name, policy)
        .await;
    let binding = json!({"spec": {"policyName": name, "validationActions": ["Deny"]}});
    stage
        .apply(group, "ValidatingAdmissionPolicyBinding", name, binding)
        .await;
    let retired = stage.deployment(&v1).await.unwrap();
    eventually("the rule is in force", async || {
        let (name, touch) = (
            retired["metadata"]["name"].as_str().unwrap(),
            json!({"metadata": {"labels": {"a": "b"}}}),
        );
        stage
            .scope
            .try_patch("deployments", name, touch)
            .await
            .err()
    })
    .await;

    stage.release("v1").await;
    stage.becomes_current(&v1).await;
    let revived = stage.deployment(&v1).await.unwrap();
    assert_eq!(revived["spec"]["replicas"], 1);
    assert_eq!(revived["spec"]["template"], retired["spec"]["template"]);
    assert!(
        stage
            .fails_with("PlanExecutionFailed")
            .await
            .contains("that image is too old")
    );
    let writes = stage.operator.writes();
    assert!(
        writes
            .iter()
            .any(|write| write.resource == "deployments/scale")
    );
    assert!(writes.iter().all(|write| write.verb != "update"));
}

#[tokio::test]
async fn a_worker_that_is_restored_from_a_backup_takes_its_deployments_back() {
    let mut stage = Stage::new("WorkerDeployment", &[]).await;
    let (v1, v2) = stage.with_a_draining_build(json!({})).await;
    stage.operator.kill();
    let saved = stage.scope.list("deployments").await;
    stage
        .scope
        .patch("wd", NAME, json!({"metadata": {"finalizers": null}}))
        .await;
    stage.scope.delete("wd", NAME).await;
    for build in [&v1, &v2] {
        stage.reaches_replicas(build, None).await;
    }

    for deployment in &saved {
        let meta = &deployment["metadata"];
        let metadata = json!({"labels": meta["labels"], "annotations": meta["annotations"]});
        let restored = json!({"metadata": metadata, "spec": deployment["spec"]});
        stage
            .apply(
                "apps/v1",
                "Deployment",
                meta["name"].as_str().unwrap(),
                restored,
            )
            .await;
    }
    stage.declare(json!({"template": template("v2")})).await;
    stage.operator.restart();
    let worker = stage.scope.wait_ready("wd", NAME).await;
    let taken_back = stage.scope.list("deployments").await;
    assert_eq!(taken_back.len(), 2);
    for (before, after) in saved.iter().zip(&taken_back) {
        assert_eq!(after["spec"], before["spec"]);
        assert_eq!(
            after["metadata"]["ownerReferences"][0]["uid"],
            worker["metadata"]["uid"]
        );
    }
    assert_eq!(stage.ship_order("first").await, v1);
    stage.reaches_replicas(&v1, None).await;
}
