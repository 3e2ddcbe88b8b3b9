use domain::lifecycle::Managed;
use domain::namespace::Namespace;
use it_tests::harness::{Gateway, Security};

use super::*;

fn retention(described: &Value) -> &Value {
    &described["config"]["workflowExecutionRetentionTtl"]
}

#[tokio::test]
async fn a_namespace_is_created_kept_to_its_spec_and_restored_with_what_it_held() {
    let world = World::start(QUICK_RESYNC).await;
    let scope = &world.scope;
    let declared = json!({"name": "Old_One", "description": "ours", "ownerEmail": "team@example.com", "data": {"tier": "1"}});
    apply(
        scope,
        &[
            namespace("orders").with(declared),
            attribute("orders", "CustomerId", "Keyword"),
        ],
    )
    .await;
    let resource = scope.wait_ready("tns", "orders").await;
    assert_eq!(resource["status"]["ownership"], "Created");
    assert_eq!(
        resource["metadata"]["finalizers"],
        json!(["temporal.simonemms.com/namespace"])
    );
    let described = world.namespace("Old_One").await.unwrap();
    assert_eq!(retention(&described), "259200s");
    let info = &described["namespaceInfo"];
    assert_eq!(
        (&info["description"], &info["ownerEmail"]),
        (&json!("ours"), &json!("team@example.com"))
    );
    assert_eq!(
        info["data"],
        json!({"tier": "1", MARKER: resource["metadata"]["uid"]})
    );
    let child = scope.wait_ready("tsa", "customerid").await;
    assert_eq!(child["status"]["temporalNamespace"], "Old_One");
    scope.wait_event("orders", "Created", "Old_One").await;

    world
        .cli("namespace update -n Old_One --retention 240h --description theirs --data extra=kept")
        .await;
    scope
        .wait_event("orders", "Updated", "Repaired drift in description of")
        .await;
    let described = world.namespace("Old_One").await.unwrap();
    assert_eq!(described["namespaceInfo"]["description"], "ours");
    assert_eq!(described["namespaceInfo"]["data"]["extra"], "kept");
    assert_eq!(
        retention(&described),
        "864000s",
        "an omitted retention is unmanaged"
    );

    set_spec(scope, "tns", "orders", json!({"retention": "1d12h"})).await;
    scope.wait_ready("tns", "orders").await;
    assert_eq!(
        retention(&world.namespace("Old_One").await.unwrap()),
        "129600s"
    );

    scope.set_paused("tns", "orders", true).await;
    scope.wait_reason("tns", "orders", "Paused").await;
    world.cli("namespace delete -n Old_One --yes").await;
    scope
        .wait_message("tsa", "customerid", "CreateFailed", "not found")
        .await;
    assert_eq!(
        world.namespace("Old_One").await,
        None,
        "a paused resource restores nothing"
    );
    scope.set_paused("tns", "orders", false).await;
    scope.wait_event("customerid", "Created", "Restored").await;
    eventually("the attribute is back", async || {
        let listed = operate(&world.temporal, "search-attribute list -n Old_One")
            .await
            .ok()?;
        listed["customAttributes"].get("CustomerId").map(drop)
    })
    .await;
    assert_eq!(ownership(scope, "tns", "orders").await, "Created");
    assert_eq!(ownership(scope, "tsa", "customerid").await, "Created");

    remove(scope, "tns", "orders").await;
    assert_eq!(world.namespace("Old_One").await, None);
    remove(scope, "tsa", "customerid").await;
}

#[tokio::test]
async fn only_what_we_can_show_that_we_made_is_deleted() {
    let world = World::start(QUICK_RESYNC).await;
    let scope = &world.scope;
    world
        .cli("namespace create -n theirs --retention 720h")
        .await;
    apply(scope, &["theirs", "orphaned", "unmarked"].map(namespace)).await;

    assert_eq!(ownership(scope, "tns", "theirs").await, "Adopted");
    assert_eq!(
        retention(&world.namespace("theirs").await.unwrap()),
        "2592000s"
    );
    scope.wait_event("theirs", "Adopted", "never delete").await;
    world.cli("namespace delete -n theirs --yes").await;
    let restored = eventually("it is restored", async || world.namespace("theirs").await).await;
    assert_eq!(restored["namespaceInfo"]["data"][MARKER], Value::Null);
    remove(scope, "tns", "theirs").await;
    assert!(world.namespace("theirs").await.is_some());

    scope.wait_ready("tns", "orphaned").await;
    set_spec(
        scope,
        "tns",
        "orphaned",
        json!({"deletionPolicy": "Orphan"}),
    )
    .await;
    remove(scope, "tns", "orphaned").await;
    apply(
        scope,
        &[namespace("orphaned").with(json!({"retention": "1d"}))],
    )
    .await;
    scope
        .wait_reason("tns", "orphaned", "OwnershipConflict")
        .await;
    remove(scope, "tns", "orphaned").await;
    assert_eq!(
        retention(&world.namespace("orphaned").await.unwrap()),
        "259200s"
    );

    scope.wait_ready("tns", "unmarked").await;
    world
        .cli(&format!("namespace update -n unmarked --data {MARKER}="))
        .await;
    scope.delete("tns", "unmarked").await;
    scope
        .wait_message("tns", "unmarked", "OwnershipUnverified", "Orphan")
        .await;
    set_spec(
        scope,
        "tns",
        "unmarked",
        json!({"deletionPolicy": "Orphan"}),
    )
    .await;
    scope.wait_gone("tns", "unmarked").await;
    assert!(world.namespace("unmarked").await.is_some());
}

#[tokio::test]
async fn a_rebuilt_cluster_adopts_within_its_scope_and_a_new_service_starts_afresh() {
    let world = World::start(NO_RESYNC).await;
    let scope = &world.scope;
    let orphan = json!({"deletionPolicy": "Orphan"});
    apply(
        scope,
        &[namespace("orders").with(orphan.clone()), namespace("moved")],
    )
    .await;
    scope.wait_ready("tns", "orders").await;
    set_spec(
        scope,
        "connections",
        "temporal",
        json!({"ownerScope": "prod"}),
    )
    .await;
    scope.wait_event("orders", "Updated", "ownerScope").await;
    remove(scope, "tns", "orders").await;

    apply(
        scope,
        &[namespace("another-name").with(json!({"name": "orders"}))],
    )
    .await;
    scope
        .wait_reason("tns", "another-name", "OwnershipConflict")
        .await;
    apply(scope, &[namespace("orders")]).await;
    assert_eq!(ownership(scope, "tns", "orders").await, "Adopted");
    remove(scope, "tns", "orders").await;
    assert!(
        world.namespace("orders").await.is_some(),
        "a scope never grants the right to delete"
    );

    let second = Temporal::start().await;
    operate(&second, "namespace create -n moved").await.unwrap();
    assert_eq!(ownership(scope, "tns", "moved").await, "Created");
    apply(
        scope,
        &[
            connection(second.address()).named("second"),
            namespace("moved").through("second"),
        ],
    )
    .await;
    assert_eq!(ownership(scope, "tns", "moved").await, "Adopted");
    remove(scope, "tns", "moved").await;
    operate(&second, "namespace describe -n moved")
        .await
        .unwrap();
    assert!(
        world.namespace("moved").await.is_some(),
        "repointing leaves the old one"
    );
}

#[tokio::test]
async fn new_namespaces_share_a_list_and_do_without_one_that_is_denied() {
    let mut world = World::start(NO_RESYNC).await;
    let gateway = Gateway::start(world.temporal.address(), Security::Plain).await;
    apply(&world.scope, &[connection(gateway.address())]).await;
    world.scope.wait_ready("connections", "temporal").await;
    for round in ["listed", "denied"] {
        let [old, new] = ["old", "new"].map(|age| format!("{round}-{age}"));
        world.hand_made_namespace(&old).await;
        // Given both finalizers already, their first passes reach Temporal together.
        world.operator.kill();
        let held = [&old, &new].map(|name| {
            let mut manifest = namespace(name);
            manifest.0["metadata"]["finalizers"] = json!([Namespace::FINALIZER]);
            manifest
        });
        apply(&world.scope, &held).await;
        let lists = gateway.calls("ListNamespaces");
        world.operator.restart();
        assert_eq!(ownership(&world.scope, "tns", &old).await, "Adopted");
        assert_eq!(ownership(&world.scope, "tns", &new).await, "Created");
        assert!(gateway.calls("ListNamespaces") > lists);
        gateway.fail("ListNamespaces", tonic::Code::PermissionDenied, "no");
    }
    let events = world.scope.events().await;
    assert!(
        events.iter().all(|event| event["type"] == "Normal"),
        "{events:?}"
    );
}
