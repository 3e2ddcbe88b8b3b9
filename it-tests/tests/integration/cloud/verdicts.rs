//! What a namespace on Cloud says of itself, and what its dependants make of that.

use adapters::GrpcConnector;
use domain::connection::{ClientIdentity, Sensitive, Settings, Tls};
use domain::lifecycle::Countable;
use it_tests::cloud::{REGION, StandIn, namespace_id};
use it_tests::harness::{Temporal, eventually_ok, is_ready};
use it_tests::manifests::schedule;
use ports::temporal::{Connector, Fault};
use proto::cloud::resource::v1::ResourceState;
use serde_json::json;

use super::World;

#[tokio::test]
async fn a_failed_update_holds_up_no_dependant_and_each_mistake_is_named() {
    let temporal = Temporal::start().await;
    let world = World::around(StandIn::backed_by(&temporal).await).await;
    let World { cloud, scope, .. } = &world;
    let pki = &cloud.data_plane.pki;
    cloud.account().add_namespace("keyed");
    let by_certificate = json!({"regions": [REGION], "mtls": {"acceptedClientCA": pki.ca()}});
    for (name, spec) in [
        ("orders", json!({"cloud": {"regions": [REGION, REGION]}})),
        ("certified", json!({"cloud": by_certificate})),
        ("by-id", json!({"name": namespace_id("keyed")})),
        ("keyed", json!({"cloud": {"apiKeyAuth": false}})),
    ] {
        world.declare("Namespace", name, spec).await;
    }
    let says = async |name, reason, text| scope.wait_message("tns", name, reason, text).await;
    says("by-id", "InvalidSpec", r#"spec.name: "keyed""#).await;
    says("keyed", "InvalidSpec", "only auth method").await;
    scope.wait_ready("tns", "orders").await;

    // A client with a certificate can work at the address in the status, and only in that namespace.
    let certified = scope.wait_ready("tns", "certified").await;
    let client = pki.client();
    let settings = Settings {
        address: certified["status"]["grpcAddress"].as_str().unwrap().into(),
        tls: Some(Tls {
            server_name: None,
            authorities: Some(pki.ca()),
            identity: Some(ClientIdentity {
                certificate: client.cert,
                key: Sensitive::new(client.key),
            }),
        }),
        ..Settings::default()
    };
    adapters::install_crypto_provider();
    let service = GrpcConnector::default().open(&settings).unwrap();
    let count = async |name| {
        let id = namespace_id(name);
        service.contents().count(&id, &Countable::Workflows).await
    };
    eventually_ok("the address serves", async || {
        count("certified").await.map_err(|error| error.message)
    })
    .await;
    assert_eq!(
        count("orders").await.unwrap_err().fault,
        Fault::PermissionDenied
    );
    assert_eq!(cloud.traffic().writes(), 2, "only the two creates");

    cloud.account().fail_next = Some("out of capacity".into());
    let retain = async |retention| {
        let patch = json!({"spec": {"retention": retention}});
        scope.patch("tns", "orders", patch).await
    };
    retain(Some("9d")).await;
    says("orders", "UpdateFailed", "out of capacity").await;
    let state = cloud.account().namespace("orders").unwrap().state;
    assert_eq!(state, ResourceState::UpdateFailed);
    scope
        .apply(&schedule("orders", "nightly").0.to_string())
        .await;
    scope.wait_ready("schedules", "nightly").await;

    retain(None).await;
    let matching = says("orders", "Reconciled", "UPDATE_FAILED: out of capacity").await;
    assert!(is_ready(&matching));
    world.declare_attribute("Later").await;
    scope.wait_ready("tsa", "later").await;
    says("orders", "Reconciled", "matches the spec.").await;
}
