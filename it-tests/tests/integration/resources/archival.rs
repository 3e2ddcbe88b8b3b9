//! The dev server has neither archival nor Elasticsearch, so most of this runs on a stand-in.

use it_tests::harness::condition;
use it_tests::self_hosted_stand_in::{DEFAULT_URI, SelfHostedStandIn, State};
use proto::enums::v1::ArchivalState::{Disabled, Enabled};

use super::*;

#[tokio::test]
async fn a_service_that_drops_archival_is_found_out() {
    let world = World::start(NO_RESYNC).await;
    let spec = json!({"retention": "2d", "archival": {"history": {"enabled": true}}});
    apply(&world.scope, &[namespace("orders").with(spec)]).await;
    let resource = world
        .scope
        .wait_message("tns", "orders", "ArchivalUnavailable", "history.enabled")
        .await;
    assert_eq!(resource["status"]["ownership"], "Created");
    set_spec(
        &world.scope,
        "tns",
        "orders",
        json!({"archival": {"history": {"enabled": false}}}),
    )
    .await;
    world.scope.wait_ready("tns", "orders").await;
}

#[tokio::test]
async fn archival_uris_are_set_once_and_elasticsearch_attributes_stay() {
    let (scope, service) = (Scope::new().await, SelfHostedStandIn::start().await);
    let _operator = Operator::start(&[&scope], &[NO_RESYNC]).await;
    let config = || service.state().namespaces["orders"].1.clone();
    let history = || {
        (
            config().history_archival_state(),
            config().history_archival_uri,
        )
    };
    let declare = async |spec| apply(&scope, &[namespace("orders").with(spec)]).await;
    let settle = async |spec| {
        declare(spec).await;
        scope.wait_ready("tns", "orders").await;
    };
    apply(&scope, &[connection(&service.address)]).await;

    settle(json!({"archival": {"history": {"enabled": true}}})).await;
    assert_eq!(history(), (Enabled, DEFAULT_URI.into()));
    assert_eq!(service.state().updates, 0, "it went in the registration");

    settle(json!({"archival": {"visibility": {"enabled": false, "uri": "s3://visibility"}}})).await;
    assert_eq!(config().visibility_archival_uri, "s3://visibility");
    assert_eq!(
        history(),
        (Enabled, DEFAULT_URI.into()),
        "a removed block keeps its value"
    );

    let before = config();
    declare(
        json!({"retention": "9d", "archival": {"history": {"enabled": true, "uri": "s3://new"}}}),
    )
    .await;
    scope
        .wait_message("tns", "orders", "ArchivalURIImmutable", DEFAULT_URI)
        .await;
    assert_eq!(config(), before, "not even retention is written");
    assert_eq!(service.state().updates, 1);

    settle(json!({"retention": "9d", "archival": {"history": {"enabled": false}}})).await;
    assert_eq!(history(), (Disabled, DEFAULT_URI.into()));

    apply(&scope, &[attribute("orders", "Everywhere", "Keyword")]).await;
    assert_eq!(ownership(&scope, "tsa", "everywhere").await, "Created");
    remove(&scope, "tsa", "everywhere").await;
    assert_eq!(
        scope
            .wait_event("everywhere", "LeftInPlace", "Elasticsearch")
            .await["type"],
        "Warning"
    );
    assert!(service.state().attributes.contains_key("Everywhere"));

    settle(json!({"archival": {"history": {"enabled": true}}})).await;
    remove(&scope, "tns", "orders").await;
    scope
        .wait_event("orders", "LeftInPlace", "archival turned on")
        .await;
    assert_eq!(service.state().namespaces["orders"].0.data[MARKER], "");
}

#[tokio::test]
async fn a_refused_uri_is_named_and_holds_up_nothing_else() {
    let (scope, service) = (Scope::new().await, SelfHostedStandIn::start().await);
    let _operator = Operator::start(&[&scope], &[QUICK_RESYNC]).await;
    let config = || service.state().namespaces["orders"].1.clone();
    let days = || config().workflow_execution_retention_ttl.unwrap().seconds / 86_400;
    let archival = json!({
        "history": {"enabled": true, "uri": "nosuch://x/y"},
        "visibility": {"enabled": true, "uri": "s3://visibility"},
    });
    let manifests = [
        connection(&service.address),
        namespace("orders").with(json!({"retention": "2d", "archival": archival})),
        attribute("orders", "Tier", "Keyword"),
    ];
    apply(&scope, &manifests).await;
    let refused = scope
        .wait_message("tns", "orders", "ArchivalURIRefused", "nosuch://x/y")
        .await;
    assert_eq!(refused["status"]["ownership"], "Created");
    assert_eq!(condition(&refused, "Stalled")["status"], "True");
    assert_eq!(config().visibility_archival_uri, "s3://visibility");
    assert_eq!(days(), 2);

    // Each restore of the attribute takes a resync, in which the namespace is read too.
    scope.wait_ready("tsa", "tier").await;
    let updates = service.state().updates;
    for _ in 0..3 {
        service.state().attributes.clear();
        let is_back = async || service.state().attributes.get("Tier").copied();
        eventually("the attribute is restored", is_back).await;
    }
    assert_eq!(service.state().updates, updates, "it is not sent again");

    let retention = |state: &mut State| {
        let config = &mut state.namespaces.get_mut("orders").unwrap().1;
        config.workflow_execution_retention_ttl = Some(Default::default());
    };
    retention(&mut service.state());
    eventually("drift is repaired", async || (days() == 2).then_some(())).await;

    let mended = json!({"retention": "3d", "archival": {"history": {"uri": "file:///archive"}}});
    set_spec(&scope, "tns", "orders", mended).await;
    scope.wait_ready("tns", "orders").await;
    assert_eq!((days(), config().history_archival_state()), (3, Enabled));
}
