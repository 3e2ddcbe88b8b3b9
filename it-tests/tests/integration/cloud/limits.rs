//! What Cloud cannot do, or fails to.

use it_tests::cloud::REGION;
use it_tests::harness::{Temporal, example};
use proto::cloud::resource::v1::ResourceState;
use serde_json::json;

use super::World;

#[tokio::test]
async fn what_cannot_be_done_is_said_once_and_not_retried() {
    let world = World::start().await;
    let World {
        cloud,
        scope,
        operator,
    } = &world;
    for name in ["archived", "described", "moved", "orders"] {
        cloud.account().add_namespace(name);
    }
    cloud.account().add_namespace("suspended").state = ResourceState::Suspended;
    cloud.account().add_namespace("taken").tags =
        [("temporal.simonemms.com.owner-uid".into(), "other".into())].into();

    cloud.account().fail_next = Some("the region is full".into());
    world
        .declare(
            "Namespace",
            "failing",
            json!({"cloud": {"regions": [REGION]}}),
        )
        .await;
    assert!(
        world
            .told("tns", "failing", "CreateFailed")
            .await
            .contains("the region is full")
    );

    let cases = [
        ("orders", json!({}), "Reconciled"),
        ("nowhere", json!({}), "RegionsRequired"),
        (
            "archived",
            json!({"retention": "25h", "archival": {"history": {"enabled": true}}}),
            "ArchivalUnavailable",
        ),
        ("described", json!({"description": "x"}), "SelfHostedOnly"),
        (
            "moved",
            json!({"retention": "1d", "cloud": {"regions": ["aws-us-west-2"]}}),
            "RegionsImmutable",
        ),
        ("suspended", json!({"retention": "1d"}), "NotActive"),
        ("taken", json!({"retention": "1d"}), "OwnershipConflict"),
    ];
    for (name, spec, _) in &cases {
        world.declare("Namespace", name, spec.clone()).await;
    }
    world
        .declare(
            "NexusEndpoint",
            "external",
            json!({"name": "external", "url": "https://example.com"}),
        )
        .await;
    for (name, _, reason) in &cases {
        scope.wait_reason("tns", name, reason).await;
    }
    scope.wait_reason("tnx", "external", "SelfHostedOnly").await;
    assert_eq!(
        world.held("archived").unwrap().retention_days,
        2,
        "the rest applies, rounded up"
    );

    world.resyncs().await;
    let writes = operator.writes().len();
    world.resyncs().await;
    assert_eq!(operator.writes().len(), writes);
    assert_eq!(
        cloud.traffic().writes(),
        2,
        "the failed create and the retention"
    );

    cloud.account().fail_next = Some("out of capacity".into());
    scope
        .patch("tns", "orders", json!({"spec": {"retention": "1d"}}))
        .await;
    assert!(
        world
            .told("tns", "orders", "UpdateFailed")
            .await
            .contains("out of capacity")
    );

    scope.delete("tns", "orders").await;
    scope.wait_gone("tns", "orders").await;
    assert!(world.held("orders").is_some(), "what was adopted stays");
}

#[tokio::test]
async fn cloud_fields_are_refused_on_a_self_hosted_service() {
    let (world, temporal) = tokio::join!(World::start(), Temporal::start());
    world
        .scope
        .apply(&example("connection.yaml", temporal.address()))
        .await;
    world
        .scope
        .wait_ready("connections.temporal.simonemms.com", "temporal")
        .await;
    world
        .scope
        .apply(&example("cloud/namespace.yaml", ""))
        .await;
    let endpoint =
        json!({"name": "api", "url": "https://example.com", "allowedCallerNamespaces": []});
    world.declare("NexusEndpoint", "api", endpoint).await;
    for (resource, name) in [("tns", "orders"), ("tnx", "api")] {
        let refused = world.scope.wait_reason(resource, name, "CloudOnly").await;
        assert_eq!(refused["status"].get("ownership"), None);
        world.scope.delete(resource, name).await;
        world.scope.wait_gone(resource, name).await;
    }
}

#[tokio::test]
async fn a_protected_namespace_goes_once_its_protection_is_declared_off() {
    let world = World::start().await;
    let World { cloud, scope, .. } = &world;
    let ca = it_tests::harness::Pki::new().ca();
    let settings =
        json!({"regions": [REGION], "deleteProtection": true, "mtls": {"acceptedClientCA": ca}});
    world
        .declare(
            "Namespace",
            "orders",
            json!({"cloud": settings, "deletionPolicy": "Purge"}),
        )
        .await;
    assert_eq!(
        scope.wait_ready("tns", "orders").await["status"]["grpcAddress"],
        cloud.data_plane.for_certificates.address()
    );

    scope.delete("tns", "orders").await;
    assert!(
        world
            .told("tns", "orders", "DeleteFailed")
            .await
            .contains("deleteProtection to false")
    );
    let declare = async |protection| {
        scope
            .patch(
                "tns",
                "orders",
                json!({"spec": {"cloud": {"deleteProtection": protection}}}),
            )
            .await
    };
    declare(None).await;
    scope.wait_reason("tns", "orders", "DeleteFailed").await;
    assert_eq!(cloud.traffic().writes(), 1, "only the create");

    declare(Some(false)).await;
    scope.wait_gone("tns", "orders").await;
    assert_eq!(world.held("orders"), None);
}
