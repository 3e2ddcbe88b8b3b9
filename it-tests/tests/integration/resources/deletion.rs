//! Deleting everything at once, and deletions that cannot finish.

use it_tests::harness::{Cluster, Gateway, Pki, Security, example};

use super::*;

#[tokio::test]
async fn deleting_the_kubernetes_namespace_finishes_though_the_secret_goes_first() {
    let (scope, temporal, pki) = (Scope::new().await, Temporal::start().await, Pki::new());
    // The identity that it runs under lives elsewhere, so it outlasts the scope.
    let operator = Operator::start(&[&scope], &[NO_RESYNC]).await;
    let gateway = Gateway::start(
        temporal.address(),
        Security::Tls(&pki.server(&["127.0.0.1"])),
    )
    .await;
    gateway.require_key("key");
    let world = World {
        scope,
        temporal,
        operator,
    };
    let scope = &world.scope;
    scope.apply(&example("", gateway.address())).await;
    apply(
        scope,
        &[secret(
            "creds",
            json!({"apiKey": "key", "ca.crt": pki.ca()}),
        )],
    )
    .await;
    set_spec(
        scope,
        "connections",
        "temporal",
        json!({"credentialsSecretRef": {"name": "creds"}}),
    )
    .await;
    scope
        .kubectl(&[
            "wait",
            "--for=condition=Ready",
            "--timeout=120s",
            "temporal",
            "--all",
        ])
        .await;
    assert_eq!(
        world.attributes("orders").await,
        ["CustomerId", "OrderTotal"]
    );

    remove(scope, "secrets", "creds").await;
    scope
        .wait_reason("connections", "temporal", "InvalidConfiguration")
        .await;
    scope
        .kubectl(&["delete", "namespace", scope.name(), "--timeout=120s"])
        .await;
    assert_eq!(world.namespace("orders").await, None);
    assert_eq!(world.endpoint("orders-api").await, None);
}

#[tokio::test]
async fn a_blocked_deletion_says_why_and_goes_on_when_it_can() {
    let world = World::start(NO_RESYNC).await;
    let scope = &world.scope;
    let spare = connection(world.temporal.address()).named("spare");
    apply(
        scope,
        &[
            namespace("orders"),
            endpoint("orders", "api"),
            spare,
            namespace("stranded").through("spare"),
        ],
    )
    .await;
    scope.wait_ready("tnx", "api").await;
    scope.wait_ready("tns", "stranded").await;

    scope.delete("connections", "temporal").await;
    scope
        .wait_message(
            "connections",
            "temporal",
            "Connected",
            "have gone: Namespace, NexusEndpoint",
        )
        .await;
    set_spec(scope, "tnx", "api", json!({"taskQueue": "still-working"})).await;
    scope.wait_ready("tnx", "api").await;
    scope.delete("tns", "orders").await;
    scope
        .wait_message("tns", "orders", "DeleteFailed", "Nexus endpoint api")
        .await;
    remove(scope, "tnx", "api").await;
    scope.wait_gone("tns", "orders").await;
    scope.wait_gone("connections", "temporal").await;
    assert_eq!(world.namespace("orders").await, None);

    scope.delete("connections", "spare").await;
    scope
        .wait_message("connections", "spare", "Connected", "have gone")
        .await;
    scope
        .patch(
            "connections",
            "spare",
            json!({"metadata": {"finalizers": null}}),
        )
        .await;
    scope
        .wait_reason("tns", "stranded", "ConnectionNotFound")
        .await;
    scope.delete("tns", "stranded").await;
    scope
        .wait_message("tns", "stranded", "ConnectionNotFound", "Orphan")
        .await;
    set_spec(
        scope,
        "tns",
        "stranded",
        json!({"deletionPolicy": "Orphan"}),
    )
    .await;
    scope.wait_gone("tns", "stranded").await;
    assert!(world.namespace("stranded").await.is_some());
}

/// Such values can be stored under an older or looser CRD.
#[tokio::test]
async fn a_resource_that_cannot_be_read_stops_no_other_and_can_be_deleted() {
    let (cluster, temporal) = tokio::join!(Cluster::without_crds(), Temporal::start());
    let loosened = adapters::kubernetes::crds::all(false)
        .into_iter()
        .filter_map(|crd| {
            let mut crd = serde_json::to_value(crd).unwrap();
            let spec = "/spec/versions/0/schema/openAPIV3Schema/properties/spec";
            *crd.pointer_mut(spec)? =
                json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
            let kind = crd["spec"]["names"]["kind"].as_str()?;
            (crd["spec"]["group"] == domain::GROUP && ["Connection", "Namespace"].contains(&kind))
                .then_some(Manifest(crd))
        });
    cluster
        .install_crds(&stream(&loosened.collect::<Vec<_>>()))
        .await;
    let scope = cluster.scope().await;
    let retention = |name, value: Value| namespace(name).with(json!({"retention": value}));
    let stored = [
        retention("undecodable", json!(7)),
        retention("short", json!("1h")),
        namespace("good"),
    ];
    apply(
        &scope,
        &[&stored[..], &[connection(temporal.address())]].concat(),
    )
    .await;

    let _operator = Operator::start_on(&cluster, &[NO_RESYNC]).await;
    scope.wait_ready("tns", "good").await;
    scope
        .wait_message(
            "tns",
            "undecodable",
            "InvalidSpec",
            "retention: invalid type",
        )
        .await;
    scope.wait_reason("tns", "short", "InvalidRetention").await;

    set_spec(&scope, "tns", "good", json!({"retention": []})).await;
    let damaged = scope.wait_reason("tns", "good", "InvalidSpec").await;
    assert_eq!(damaged["status"]["ownership"], "Created");
    for name in ["undecodable", "short", "good"] {
        remove(&scope, "tns", name).await;
    }
    operate(&temporal, "namespace describe -n good")
        .await
        .unwrap();
}
