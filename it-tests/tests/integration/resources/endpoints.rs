use adapters::GrpcConnector;
use domain::nexus_endpoint::LiveEndpoint;
use domain::resource::PAUSE_ANNOTATION;
use ports::temporal::Connector;

use super::*;

async fn spec(world: &World, name: &str) -> Value {
    world.endpoint(name).await.unwrap()["spec"].clone()
}

async fn edit(world: &World, change: Value) -> Value {
    set_spec(&world.scope, "tnx", "api", change).await;
    world.scope.wait_ready("tnx", "api").await;
    spec(world, "api").await
}

#[tokio::test]
async fn an_endpoint_keeps_its_id_and_what_the_spec_omits() {
    let world = World::start(QUICK_RESYNC).await;
    let scope = &world.scope;
    apply(
        scope,
        &[endpoint("one", "api"), namespace("one"), namespace("two")],
    )
    .await;
    let id = scope.wait_ready("tnx", "api").await["status"]["endpointId"].clone();
    assert_eq!(world.endpoint("api").await.unwrap()["id"], id);

    world
        .cli("nexus endpoint update --name api --description <b>&by-hand")
        .await;
    let retargeted = edit(
        &world,
        json!({"namespaceRef": {"name": "two"}, "taskQueue": "new"}),
    )
    .await;
    assert_eq!(
        retargeted["target"]["worker"],
        json!({"namespace": "two", "taskQueue": "new"})
    );
    assert_eq!(retargeted["description"], "<b>&by-hand");

    let version = world.endpoint("api").await.unwrap()["version"].clone();
    edit(&world, json!({"description": "<b>&by-hand"})).await;
    assert_eq!(
        world.endpoint("api").await.unwrap()["version"],
        version,
        "escapes are no drift"
    );

    world
        .cli("nexus endpoint update --name api --description drift --target-task-queue drift")
        .await;
    scope
        .wait_event("api", "Updated", "Repaired drift in taskQueue, description")
        .await;
    assert_eq!(spec(&world, "api").await, retargeted);
    assert_eq!(
        edit(&world, json!({"description": ""})).await["description"],
        Value::Null
    );

    let external =
        json!({"namespaceRef": null, "taskQueue": null, "url": "https://example.com/nexus"});
    assert_eq!(
        edit(&world, external).await["target"],
        json!({"external": {"url": "https://example.com/nexus"}})
    );
    assert_eq!(world.endpoint("api").await.unwrap()["id"], id);

    world.cli("nexus endpoint delete --name api").await;
    let restored = |object: &Value| {
        object["status"]["endpointId"]
            .as_str()
            .is_some_and(|new| new != id)
    };
    assert_eq!(
        scope.wait_for("tnx", "api", restored).await["status"]["ownership"],
        "Created"
    );
    remove(scope, "tnx", "api").await;
    assert_eq!(world.endpoint("api").await, None);
}

#[tokio::test]
async fn an_endpoint_of_someone_else_is_never_deleted() {
    let (scope, neighbour, temporal) = tokio::join!(Scope::new(), Scope::new(), Temporal::start());
    let operator = Operator::start(&[&scope, &neighbour], &[NO_RESYNC]).await;
    let world = World {
        scope,
        temporal,
        operator,
    };
    let scope = &world.scope;
    let by_hand =
        |name| format!("nexus endpoint create --name {name} --target-url https://example.com");
    world.cli(&by_hand("theirs")).await;
    let ours = ["theirs", "shared", "replaced"].map(|name| endpoint("orders", name));
    apply(
        scope,
        &[
            &ours[..],
            &[connection(world.temporal.address()), namespace("orders")],
        ]
        .concat(),
    )
    .await;
    assert_eq!(ownership(scope, "tnx", "theirs").await, "Adopted");
    assert_eq!(
        spec(&world, "theirs").await["target"]["worker"]["namespace"],
        "orders"
    );

    // Another Kubernetes namespace, and another address of the same Service.
    scope.wait_ready("tnx", "shared").await;
    let other_way = connection(&world.temporal.address().replace("127.0.0.1", "localhost"));
    apply(
        &neighbour,
        &[other_way, namespace("other"), endpoint("other", "shared")],
    )
    .await;
    neighbour
        .wait_message("tnx", "shared", "EndpointTaken", scope.name())
        .await;
    remove(&neighbour, "tnx", "shared").await;
    assert_eq!(
        spec(&world, "shared").await["target"]["worker"]["namespace"],
        "orders"
    );

    scope.wait_reason("tnx", "replaced", "Reconciled").await;
    world.cli("nexus endpoint delete --name replaced").await;
    world.cli(&by_hand("replaced")).await;
    for name in ["theirs", "replaced"] {
        remove(scope, "tnx", name).await;
        assert!(world.endpoint(name).await.is_some(), "{name}");
    }

    apply(
        scope,
        &[endpoint("orders", "bad").with(json!({"name": "no_underscores"}))],
    )
    .await;
    let refused = scope
        .wait_message("tnx", "bad", "CreateFailed", "must match")
        .await;
    assert_eq!(refused["status"]["ownership"], Value::Null);
}

/// While the frontend has the old namespace in its cache, a write would land there.
#[tokio::test]
async fn an_endpoint_follows_a_namespace_that_is_deleted_and_made_again() {
    let world = World::start(NO_RESYNC).await;
    let scope = &world.scope;
    apply(
        scope,
        &[namespace("orders"), attribute("orders", "Warm", "Int")],
    )
    .await;
    scope.wait_ready("tsa", "warm").await;
    remove(scope, "tns", "orders").await;
    apply(scope, &[namespace("orders"), endpoint("orders", "api")]).await;
    scope.wait_reason("tnx", "api", "Reconciled").await;
    scope.wait_reason("tsa", "warm", "Reconciled").await;
    assert_eq!(
        spec(&world, "api").await["target"]["worker"]["namespace"],
        "orders"
    );
    assert_eq!(world.attributes("orders").await, ["Warm"]);
    assert_eq!(ownership(scope, "tnx", "api").await, "Created");
    let events = scope.events().await;
    assert!(
        events.iter().all(|event| event["reason"] != "Updated"),
        "it was first aimed at the old namespace: {events:?}"
    );
}

/// The remedy in `docs/troubleshooting.md`.
#[tokio::test]
async fn an_endpoint_whose_namespace_was_purged_is_made_again_once_deleted_by_id() {
    let unguarded = ["frontend.allowDeleteNamespaceIfNexusEndpointTarget=true"];
    let world = World::around(Temporal::with_config(&unguarded), QUICK_RESYNC).await;
    let scope = &world.scope;
    let manifests = [
        namespace("orders"),
        endpoint("orders", "api"),
        namespace("other"),
        endpoint("other", "bystander"),
    ];
    apply(scope, &manifests).await;
    let id = scope.wait_ready("tnx", "api").await["status"]["endpointId"].clone();
    edit(&world, json!({"taskQueue": "second-version"})).await;

    // Paused, or the operator might aim it at the new namespace before the old one is purged.
    let pause = async |value: Value| {
        let annotations = json!({"metadata": {"annotations": {PAUSE_ANNOTATION: value}}});
        scope.patch("tnx", "api", annotations).await;
    };
    pause("true".into()).await;
    scope.wait_reason("tnx", "api", "Paused").await;
    world.cli("namespace delete -n orders --yes").await;
    eventually("Temporal cannot list its endpoints", async || {
        operate(&world.temporal, "nexus endpoint list").await.err()
    })
    .await;
    pause(Value::Null).await;
    scope
        .wait_message(
            "tnx",
            "api",
            "DescribeFailed",
            "error looking up Nexus endpoint",
        )
        .await;
    set_spec(
        scope,
        "tnx",
        "bystander",
        json!({"taskQueue": "still-served"}),
    )
    .await;
    scope.wait_reason("tnx", "bystander", "Reconciled").await;

    let unreadable = LiveEndpoint {
        id: id.as_str().unwrap().into(),
        version: "1".into(),
        ..Default::default()
    };
    let service = GrpcConnector::default()
        .open(&world.temporal.settings())
        .unwrap();
    service.endpoints().delete(&unreadable).await.unwrap();
    let status = &scope.wait_reason("tnx", "api", "Reconciled").await["status"];
    assert_ne!(status["endpointId"], id);
    assert_eq!(status["ownership"], "Created");
    assert_eq!(
        spec(&world, "api").await["target"]["worker"],
        json!({"namespace": "orders", "taskQueue": "second-version"})
    );
}
