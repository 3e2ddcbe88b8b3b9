//! Which containers get a connection's key.

use it_tests::harness::{Pki, Security};

use super::*;

/// For each container, the Secret that its API key comes from.
fn key_sources(workload: &Value) -> Value {
    let containers = workload["spec"]["template"]["spec"]["containers"].as_array();
    let source = |container: &Value| {
        let mut env = container["env"].as_array().into_iter().flatten();
        let key = env.rfind(|variable| variable["name"] == "TEMPORAL_API_KEY");
        let secret = key.map(|key| key["valueFrom"]["secretKeyRef"]["name"].clone());
        (
            container["name"].as_str().unwrap().to_owned(),
            secret.unwrap_or_default(),
        )
    };
    containers.unwrap().iter().map(source).collect()
}

#[tokio::test]
async fn a_connections_key_goes_only_to_declared_containers_that_have_none() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::start());
    let _operator = Operator::start(&[&scope], &["--worker-poll-period=500ms"]).await;
    let pki = Pki::new();
    let server = pki.server(&["temporal.internal"]);
    let gateway = Gateway::start(temporal.address(), Security::Tls(&server)).await;
    let apply = async |object: Value| scope.apply(&object.to_string()).await;
    let secret = async |name: &str, data: Value| {
        apply(json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data})).await;
    };
    let connect = async |key: &str| {
        secret(key, json!({"key": key})).await;
        apply(json!({
            "apiVersion": "temporal.io/v1alpha1", "kind": "TemporalConnection", "metadata": {"name": "workers"},
            "spec": {
                "hostPort": gateway.address(),
                "apiKeySecretRef": {"name": key, "key": "key"},
                "tls": {"serverName": "temporal.internal", "caCertSecretRef": {"name": "authority"}},
            },
        }))
        .await;
    };
    secret("authority", json!({"ca.crt": pki.ca()})).await;
    connect("first").await;
    let narrow = json!({"secretKeyRef": {"name": "narrow", "key": "key"}});
    let template = json!({"spec": {"containers": [
        {"name": "worker", "image": "localhost/orders:v1"},
        {"name": "reader", "image": "localhost/reader:v1", "env": [{"name": "TEMPORAL_API_KEY", "valueFrom": narrow}]},
        {"name": "importer", "image": "localhost/reader:v1", "envFrom": [{"secretRef": {"name": "settings"}}]},
    ]}});
    scope
        .apply(&worker(
            "WorkerDeployment",
            NAME,
            json!({"template": template}),
        ))
        .await;
    apply(json!({
        "apiVersion": "temporal.io/v1alpha1", "kind": "WorkerPool", "metadata": {"name": "pool"},
        "spec": {
            "workerOptions": {"connectionRef": {"name": "workers"}, "temporalNamespace": "default"},
            "template": template,
        },
    }))
    .await;
    for (kind, name) in [("workerdeployments", NAME), ("workerpools", "pool")] {
        let waits = |object: &Value| message(object).contains(r#"Secret "settings""#);
        scope.wait_for(kind, name, waits).await;
    }

    secret("settings", json!({"TEMPORAL_API_KEY": "imported"})).await;
    let made = async |kind| eventually(kind, async || scope.list(kind).await.pop()).await;
    let (deployment, set) = (made("deployments").await, made("statefulsets").await);
    for workload in [&deployment, &set] {
        let expected = json!({"worker": "first", "reader": "narrow", "importer": null});
        assert_eq!(key_sources(workload), expected);
    }

    let name = deployment["metadata"]["name"].as_str().unwrap();
    let inject = json!([{"op": "add", "path": "/spec/template/spec/containers/0",
        "value": {"name": "injected", "image": "localhost/mesh:v1"}}]);
    scope
        .kubectl(&[
            "patch",
            "deployment",
            name,
            "--type=json",
            "--patch",
            &inject.to_string(),
        ])
        .await;
    connect("second").await;
    let has_moved = |deployment: &Value| key_sources(deployment)["worker"] == "second";
    assert_eq!(
        key_sources(&scope.wait_for("deployments", name, has_moved).await),
        json!({"injected": null, "worker": "second", "reader": "narrow", "importer": null})
    );
}

#[tokio::test]
async fn pods_restart_once_temporal_accepts_their_new_key() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::start());
    let _operator = Operator::start(&[&scope], &["--worker-poll-period=500ms"]).await;
    let pki = Pki::new();
    let server = pki.server(&["temporal.internal"]);
    let gateway = Gateway::start(temporal.address(), Security::Tls(&server)).await;
    let apply = async |object: Value| scope.apply(&object.to_string()).await;
    let store = async |key: &str| {
        let data = json!({"key": key, "ca.crt": pki.ca()});
        apply(json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "client"}, "stringData": data})).await;
    };
    gateway.require_key("first");
    store("first").await;
    apply(json!({
        "apiVersion": "temporal.io/v1alpha1", "kind": "TemporalConnection", "metadata": {"name": "workers"},
        "spec": {
            "hostPort": gateway.address(),
            "apiKeySecretRef": {"name": "client", "key": "key"},
            "tls": {"serverName": "temporal.internal", "caCertSecretRef": {"name": "client"}},
        },
    }))
    .await;
    for (name, restarts) in [(NAME, true), ("reloading", false)] {
        let options = json!({
            "connectionRef": {"name": "workers"}, "temporalNamespace": "default",
            "restartOnCredentialChange": restarts,
        });
        let fields = json!({"workerOptions": options});
        scope.apply(&worker("WorkerDeployment", name, fields)).await;
        apply(json!({
            "apiVersion": "temporal.io/v1alpha1", "kind": "WorkerPool", "metadata": {"name": name},
            "spec": {"workerOptions": options, "template": template("v1")},
        }))
        .await;
    }
    let reach = async |expected: Value| {
        eventually_ok("the pods have restarted so often", async || {
            let mut workloads = scope.list("deployments").await;
            workloads.extend(scope.list("statefulsets").await);
            let found = Value::from_iter(workloads.iter().map(|workload| {
                let notes = &workload["spec"]["template"]["metadata"]["annotations"];
                notes["temporal.io/credentials-revision"].clone()
            }));
            (found == expected).then_some(()).ok_or(found.to_string())
        })
        .await;
    };
    reach(json!([null, null, null, null])).await;

    store("mistyped").await;
    scope
        .wait_reason("workerdeployments", NAME, "TemporalStateFetchFailed")
        .await;
    reach(json!([null, null, null, null])).await;

    gateway.require_key("second");
    store("second").await;
    reach(json!(["1", null, "1", null])).await;
}
