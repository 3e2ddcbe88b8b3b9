//! The harness's instruments tell the truth. Other tests conclude from them that nothing happened.

use it_tests::harness::{
    Cluster, Gateway, Pki, Scope, Security, Temporal, eventually, eventually_ok,
};
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::json;
use tonic::Code;

const LIST: [&str; 3] = ["operator", "namespace", "list"];

#[tokio::test]
async fn the_audit_log_records_a_refused_write() {
    let scope = Scope::new().await;
    scope
        .apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: nobody}}")
        .await;
    let kubeconfig = scope.cluster().kubeconfig_for(scope.name(), "nobody").await;
    let client = Cluster::client_from(&kubeconfig).await;
    let api = kube::Api::<ConfigMap>::namespaced(client, scope.name());
    api.delete("any", &Default::default()).await.unwrap_err();

    let request = eventually("the request is logged", async || {
        let mut requests = scope.cluster().requests(scope.name()).into_iter();
        requests.find(|request| request.namespace == scope.name())
    })
    .await;
    assert!(request.is_write());
    assert_eq!(
        (request.resource.as_str(), request.code),
        ("configmaps", 403)
    );

    scope
        .patch("sa", "nobody", json!({"metadata": {"labels": {"a": "b"}}}))
        .await;
    scope.delete("sa", "nobody").await;
    scope.wait_gone("serviceaccounts", "nobody").await;
}

#[tokio::test]
async fn temporal_counts_calls_keeps_its_data_and_can_be_guarded() {
    let mut temporal = Temporal::start().await;
    temporal
        .cli(&["operator", "namespace", "create", "-n", "kept"])
        .await;
    eventually("the server counts the registration", async || {
        temporal
            .requests()
            .await
            .get("RegisterNamespace")
            .filter(|count| **count == 1)
            .copied()
    })
    .await;
    temporal.restart().await;

    let pki = Pki::new();
    let server = pki.server(&["127.0.0.1"]);
    let gateway = Gateway::start(temporal.address(), Security::MutualTls(&server, &pki)).await;
    gateway.require_key("right");
    let (ca, client) = (pki.ca(), pki.client());
    let list = async |key: &str| {
        let ca = format!("--tls-ca-data={ca}");
        let cert = format!("--tls-cert-data={}", client.cert);
        let private = format!("--tls-key-data={}", client.key);
        let args = [&LIST[..], &[&ca, &cert, &private, "--api-key", key]].concat();
        Temporal::try_cli_at(gateway.address(), &args).await
    };
    assert!(list("wrong").await.unwrap_err().contains("unauthenticated"));
    assert_eq!(gateway.calls("ListNamespaces"), 1);
    let listed = eventually_ok("the list", async || list("right").await).await;
    assert!(listed.to_string().contains("kept"), "{listed}");
    gateway.fail("ListNamespaces", Code::PermissionDenied, "not today");
    assert!(list("right").await.unwrap_err().contains("not today"));
}
