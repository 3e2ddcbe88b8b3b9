use it_tests::harness::condition;

use super::*;

#[tokio::test]
async fn the_api_server_refuses_bad_manifests_with_no_operator_running() {
    let scope = Scope::new().await;
    let progressive = |percentage: i32, pause: &str| json!({"rollout": {"strategy": "Progressive", "steps": [{"rampPercentage": percentage, "pauseDuration": pause}]}});
    let no_source =
        json!({"strategy": "Manual", "gate": {"workflowType": "Gate", "inputFrom": {}}});
    let ramp = |percentages: [i32; 2]| {
        let steps =
            percentages.map(|share| json!({"rampPercentage": share, "pauseDuration": "1m"}));
        json!({"rollout": {"strategy": "Progressive", "steps": steps}})
    };
    let gated = |input: Value| {
        let source = json!({"secretKeyRef": {"name": "a", "key": "a"}});
        json!({"rollout": {"strategy": "Manual", "gate": {"workflowType": "Gate", "input": input, "inputFrom": source}}})
    };
    let long = "a".repeat(64);
    let cases = [
        ("a.b", json!({}), "no dot"),
        (&long, json!({}), "at most 63"),
        ("a", json!({"template": null}), "exactly one of template"),
        (
            "a",
            json!({"deployment": {"template": template("v1")}}),
            "exactly one of template",
        ),
        (
            "a",
            json!({"replicas": 1, "deployment": {"replicas": 1}}),
            "not both",
        ),
        (
            "a",
            json!({"replicas": 99_999_999_999_u64}),
            "spec.replicas",
        ),
        (
            "a",
            json!({"rollout": {"strategy": "Progressive"}}),
            "at least one step",
        ),
        ("a", progressive(100, "1m"), "rampPercentage"),
        ("a", ramp([5, 5]), "higher than the one before"),
        ("a", ramp([50, 5]), "higher than the one before"),
        ("a", gated(json!({"a": 1})), "input or inputFrom"),
        ("a", gated(json!(false)), "input or inputFrom"),
        ("a", json!({"template": {}}), "spec.template.spec: Required"),
        ("a", progressive(5, "29s"), "at least 30s"),
        ("a", progressive(5, "0d29s"), "at least 30s"),
        ("a", progressive(5, "1w"), "a duration such as"),
        (
            "a",
            json!({"rollout": no_source}),
            "exactly one of configMapKeyRef",
        ),
        (
            "a",
            json!({"sunset": {"deleteDelay": "soon"}}),
            "deleteDelay",
        ),
    ];
    for kind in ["WorkerDeployment", "TemporalWorkerDeployment"] {
        for (name, fields, expected) in &cases {
            let refusal = scope
                .try_apply(&worker(kind, name, fields.clone()))
                .await
                .unwrap_err();
            assert!(refusal.contains(expected), "{expected}: {refusal}");
        }
    }

    let mut unread = ramp([50, 5]);
    unread["rollout"]["strategy"] = "AllAtOnce".into();
    let pauses = ["1d", "1d1s", "0d1m", "+.5m"].map(|pause| progressive(5, pause));
    for fields in [ramp([5, 50]), unread, gated(Value::Null)]
        .into_iter()
        .chain(pauses)
    {
        scope
            .apply(&worker("WorkerDeployment", "good", fields))
            .await;
    }
    scope
        .apply(&worker("WorkerDeployment", NAME, json!({"sunset": {}})))
        .await;
    let stored = scope.get("wd", NAME).await.unwrap();
    assert_eq!(
        stored["spec"]["sunset"],
        json!({"scaledownDelay": "1h", "deleteDelay": "24h"})
    );
    assert!(stored["spec"]["replicas"].is_null());
    let moved = json!({"spec": {"workerOptions": {"temporalNamespace": "other"}}});
    assert!(
        scope
            .try_patch("wd", NAME, moved)
            .await
            .unwrap_err()
            .contains("immutable")
    );
}

#[tokio::test]
async fn a_spec_reaches_its_deployment_or_is_told_why_not() {
    let stage = Stage::new("WorkerDeployment", &[]).await;
    let nowhere =
        json!({"spec": {"hostPort": format!("127.0.0.1:{}", it_tests::harness::free_port())}});
    stage
        .apply(
            "temporal.io/v1alpha1",
            "TemporalConnection",
            "workers",
            nowhere,
        )
        .await;
    let first_in_order = json!({"spec": {"hostPort": stage.temporal.address()}});
    stage
        .apply(
            "temporal.io/v1alpha1",
            "Connection",
            "workers",
            first_in_order,
        )
        .await;

    let labels = json!({"app": "other"});
    let bystander = json!({"spec": {
        "replicas": 0,
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": template("x")["spec"]},
    }});
    stage
        .apply("apps/v1", "Deployment", "orders-one", bystander)
        .await;

    let pod = |image: &str, memory: &str| {
        json!({
            "metadata": {"labels": {"team": "a"}, "annotations": {"note": "b"}},
            "spec": {
                "hostUsers": false,
                "resources": {"limits": {"cpu": 2}},
                "containers": [{
                    "name": "worker",
                    "image": image,
                    "env": [{"name": "TEMPORAL_NAMESPACE", "value": "stale"}],
                    "resources": {"limits": {"cpu": 1, "memory": memory}},
                }],
            },
        })
    };
    let options = json!({
        "connectionRef": {"name": "workers"}, "temporalNamespace": "default", "unsafeCustomBuildID": "one",
    });
    let nested = json!({
        "replicas": 2, "progressDeadlineSeconds": 77, "strategy": {"type": "Recreate"},
        "template": pod("localhost/idle:1", "-1Gi"),
    });
    stage
        .declare(json!({"template": null, "deployment": nested, "workerOptions": options}))
        .await;
    assert!(
        stage
            .fails_with("InvalidSpec")
            .await
            .contains("must be greater than or equal to 0")
    );
    assert_eq!(
        condition(&stage.scope.get("wd", NAME).await.unwrap(), "Stalled")["status"],
        "True"
    );

    stage
        .edit(json!({"deployment": {"template": pod("localhost/idle:1", "1024Mi")}}))
        .await;
    let advises = |status: &Value| status.to_string().contains("TEMPORAL_WORKER_BUILD_ID");
    assert_eq!(stage.wait(advises).await["waitingFor"], "Pollers");
    let deployment = stage.deployment("one").await.unwrap();
    let (spec, pod_spec) = (&deployment["spec"], &deployment["spec"]["template"]["spec"]);
    assert_eq!(
        [&spec["replicas"], &spec["progressDeadlineSeconds"]],
        [2, 77]
    );
    assert_eq!(spec["strategy"]["type"], "Recreate");
    assert_eq!(spec["template"]["metadata"]["labels"]["team"], "a");
    assert_eq!(deployment["metadata"]["annotations"]["note"], "b");
    assert_eq!(
        (
            &pod_spec["hostUsers"],
            &pod_spec["resources"]["limits"]["cpu"]
        ),
        (&json!(false), &json!("2"))
    );
    assert_eq!(
        pod_spec["containers"][0]["resources"]["limits"],
        json!({"cpu": "1", "memory": "1Gi"})
    );
    assert!(!pod_spec.to_string().contains("stale"));
    assert_eq!(
        stage.scope.get("deployments", "orders-one").await.unwrap()["metadata"]["generation"],
        1
    );

    stage
        .edit(json!({"deployment": {"template": pod("localhost/idle:2", "1Gi")}}))
        .await;
    let name = deployment["metadata"]["name"].as_str().unwrap();
    stage
        .scope
        .wait_for("deployments", name, |object| {
            object["spec"].to_string().contains("idle:2")
        })
        .await;

    stage.scope.delete("deployments", name).await;
    let replaced = |object: &Value| object["metadata"]["uid"] != deployment["metadata"]["uid"];
    stage.scope.wait_for("deployments", name, replaced).await;
}

#[tokio::test]
async fn a_secret_that_the_operator_may_not_read_shows_in_the_status() {
    let scope = Scope::new().await;
    let account = format!("--serviceaccount={}:narrow", scope.name());
    let groups = ["temporal.io", "temporal.simonemms.com"];
    let rules = json!([
        {"apiGroups": ["*"], "resources": ["*"], "verbs": ["list", "watch", "create"]},
        {"apiGroups": groups, "resources": ["*"], "verbs": ["*"]},
    ]);
    let role = json!({
        "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role",
        "metadata": {"name": "narrow"}, "rules": rules,
    });
    let connection = json!({
        "apiVersion": "temporal.io/v1alpha1", "kind": "TemporalConnection", "metadata": {"name": "workers"},
        "spec": {"hostPort": "127.0.0.1:1", "apiKeySecretRef": {"name": "key", "key": "key"}},
    });
    scope.apply(&format!("{role}\n---\n{connection}")).await;
    scope
        .apply(&worker("WorkerDeployment", NAME, json!({})))
        .await;
    scope.kubectl(&["create", "serviceaccount", "narrow"]).await;
    scope
        .kubectl(&["create", "rolebinding", "narrow", "--role=narrow", &account])
        .await;
    let _operator =
        Operator::start_as(&scope, "narrow", &["--watch-namespaces", scope.name()]).await;
    let remedy = "Let the operator read Secret";
    scope
        .wait_message("wd", NAME, "AuthSecretInvalid", remedy)
        .await;
}

#[tokio::test]
async fn a_spec_that_is_nested_too_deeply_gets_a_status_and_stops_no_other() {
    let scope = Scope::new().await;
    for name in ["listed", "watched"] {
        scope
            .apply(&worker("WorkerDeployment", name, json!({})))
            .await;
    }
    deepen(&scope, "listed").await;
    let _operator = Operator::start(&[&scope], &[]).await;
    scope
        .wait_reason("wd", "watched", "ConnectionNotFound")
        .await;
    deepen(&scope, "watched").await;
    for name in ["listed", "watched"] {
        eventually_ok("the status names the cause", async || {
            let status = ["get", "wd", name, "--output=jsonpath={.status}"];
            let status = scope.kubectl(&status).await;
            status.contains("100 levels").then_some(()).ok_or(status)
        })
        .await;
        scope.kubectl(&["delete", "wd", name, "--timeout=2m"]).await;
    }
}
