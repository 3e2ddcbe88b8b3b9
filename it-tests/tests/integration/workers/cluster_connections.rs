//! A connection that every namespace shares.

use it_tests::harness::{Cluster, Security, condition};

use super::*;
use crate::commands::command;

const RESOURCE: &str = "clusterconnections";

fn typed(kind: &str, name: &str) -> Value {
    json!({"objectRef": {"apiGroup": "temporal.io", "kind": kind, "name": name}})
}

fn options(reference: &Value) -> Value {
    json!({"connectionRef": reference, "temporalNamespace": "default"})
}

fn manifest(kind: &str, name: &str, spec: Value) -> String {
    json!({"apiVersion": "temporal.io/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec})
        .to_string()
}

fn pool(reference: &Value) -> String {
    let spec =
        json!({"replicas": 0, "workerOptions": options(reference), "template": template("v1")});
    manifest("WorkerPool", "files", spec)
}

#[tokio::test]
async fn it_is_held_while_in_use_and_reads_the_secrets_of_each_user() {
    let (cluster, temporal) = tokio::join!(Cluster::dedicated(), Temporal::start());
    let scope = cluster.scope().await;
    let stage = Stage {
        kind: "WorkerDeployment",
        operator: Operator::start_on(&cluster, &["--worker-poll-period=500ms"]).await,
        _kubelet: Kubelet::start(&scope),
        scope: scope.clone(),
        temporal,
    };
    let (v1, v2) = stage.with_a_draining_build(json!({})).await;
    let pods_of =
        async |build: &str| stage.deployment(build).await.unwrap()["spec"]["template"].take();
    let draining = pods_of(&v1).await;

    // The TemporalConnection has the same name, and does not stand in for it.
    let shared = typed("ClusterConnection", "workers");
    let fields = |reference: &Value| json!({"workerOptions": options(reference), "template": template("v2")});
    stage.declare(fields(&shared)).await;
    let advice = stage.fails_with("ConnectionNotFound").await;
    assert!(advice.contains("No ClusterConnection"), "{advice}");

    let gateway = Gateway::start(stage.temporal.address(), Security::Plain).await;
    let spec = json!({"hostPort": gateway.address()});
    scope
        .apply(&manifest("ClusterConnection", "workers", spec))
        .await;
    let status = stage
        .wait(|status| status["currentVersion"]["connection"] == "ClusterConnection/workers")
        .await;
    assert_eq!(status["observedConnectionRef"], shared);
    assert_eq!(status["deprecatedVersions"][0]["connection"], "workers");
    eventually("the current build dials the gateway", async || {
        let pods = pods_of(&v2).await.to_string();
        pods.contains(gateway.address()).then_some(())
    })
    .await;
    assert_eq!(pods_of(&v1).await, draining);
    scope.wait_ready(RESOURCE, "workers").await;
    let is_held =
        |found: &Value| found["metadata"]["finalizers"] == json!(["temporal.io/delete-protection"]);
    scope.wait_for(RESOURCE, "workers", is_held).await;

    let env = [("KUBECONFIG", cluster.kubeconfig().to_str().unwrap())];
    let checked = command(&format!("takeover check -n {}", scope.name()), &env, "").await;
    assert!(checked.stdout.contains("/orders: keep"), "{checked:?}");

    scope.delete(RESOURCE, "workers").await;
    let stays = |found: &Value| message(found).contains("stays until");
    scope.wait_for(RESOURCE, "workers", stays).await;
    stage.declare(fields(&typed("Connection", "workers"))).await;
    scope.wait_gone(RESOURCE, "workers").await;
    assert_eq!(pods_of(&v1).await, draining);

    // One team's Secret does nothing for another's pool, whose trouble is its own.
    let key = json!({"name": "key", "key": "value"});
    let spec = json!({"hostPort": stage.temporal.address(), "apiKeySecretRef": key});
    scope
        .apply(&manifest("ClusterConnection", "keyed", spec))
        .await;
    stage.secret("key", json!({"value": "ours"})).await;
    let other = cluster.scope().await;
    other
        .apply(&pool(&typed("ClusterConnection", "keyed")))
        .await;
    let lacks_it = |found: &Value| message(found).contains("Secret \"key\" does not exist");
    other.wait_for("workerpools", "files", lacks_it).await;
    scope.wait_ready(RESOURCE, "keyed").await;
    let theirs = it_tests::manifests::secret("key", json!({"value": "theirs"}));
    other.apply(&theirs.0.to_string()).await;
    let has_key = |set: &Value| {
        set["spec"]["template"]
            .to_string()
            .contains("TEMPORAL_API_KEY")
    };
    other.wait_for("statefulsets", "files", has_key).await;
}

#[tokio::test]
async fn a_scoped_install_says_so_and_a_malformed_reference_is_refused() {
    let scope = Scope::new().await;
    let operator = Operator::start(&[&scope], &[]).await;
    let declared = |reference: &Value| {
        worker(
            "WorkerDeployment",
            NAME,
            json!({"workerOptions": options(reference)}),
        )
    };
    let shared = typed("ClusterConnection", "shared");
    let with = |field: &str, value: &str| {
        let mut reference = shared.clone();
        reference["objectRef"][field] = value.into();
        reference
    };
    for (reference, cause) in [
        (json!({}), "exactly one of name and objectRef"),
        (
            json!({"name": "a", "objectRef": shared["objectRef"]}),
            "exactly one of name and objectRef",
        ),
        (with("namespace", "other"), "takes no namespace"),
        (with("kind", "Secret"), "objectRef.kind"),
        (with("apiGroup", "example.com"), "objectRef.apiGroup"),
        (
            json!({"name": "ClusterConnection/shared"}),
            "connectionRef.name",
        ),
    ] {
        for manifest in [declared(&reference), pool(&reference)] {
            let refusal = scope.try_apply(&manifest).await.unwrap_err();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }

    scope.apply(&declared(&shared)).await;
    scope.apply(&pool(&shared)).await;
    for (resource, name) in [("wd", NAME), ("workerpools", "files")] {
        let found = scope
            .wait_reason(resource, name, "ClusterConnectionUnsupported")
            .await;
        assert_eq!(condition(&found, "Stalled")["status"], "True");
        scope.delete(resource, name).await;
        scope.wait_gone(resource, name).await;
    }
    let mut requests = operator.requests();
    requests.retain(|request| request.resource == RESOURCE);
    assert_eq!(requests, []);
}
