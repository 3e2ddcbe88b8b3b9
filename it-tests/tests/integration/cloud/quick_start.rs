use it_tests::cloud::StandIn;
use it_tests::harness::{Temporal, eventually, example};
use proto::cloud::namespace::v1::NamespaceSpec;
use proto::cloud::nexus::v1::EndpointSpec;
use serde_json::json;

use super::World;

const RESOURCES: [(&str, &str); 4] = [
    ("tns", "orders"),
    ("tsa", "customer-id"),
    ("tsa", "order-total"),
    ("tnx", "orders-api"),
];

#[tokio::test]
async fn converges_rests_repairs_drift_and_deletes() {
    let temporal = Temporal::start().await;
    let world = World::around(StandIn::backed_by(&temporal).await).await;
    let World {
        cloud,
        scope,
        operator,
    } = &world;
    for file in [
        "cloud/namespace.yaml",
        "search-attributes.yaml",
        "nexus-endpoint.yaml",
    ] {
        scope.apply(&example(file, "")).await;
    }
    for (resource, name) in RESOURCES {
        let settled = scope.wait_reason(resource, name, "Reconciled").await;
        assert_eq!(settled["status"]["ownership"], "Created", "{name}");
    }
    let namespace = scope.wait_ready("tns", "orders").await;
    assert_eq!(namespace["status"]["namespaceId"], "orders.a1b2c");
    assert_eq!(
        namespace["status"]["grpcAddress"],
        cloud.data_plane.for_keys.address()
    );
    let tags = cloud.account().namespace("orders").unwrap().tags.clone();
    assert_eq!(
        json!(tags),
        json!({"temporal.simonemms.com.owner-uid": namespace["metadata"]["uid"]})
    );
    let held = world.held("orders").unwrap();
    assert_eq!(held.retention_days, 7);
    assert_eq!(
        json!(held.search_attributes),
        json!({"CustomerId": 2, "OrderTotal": 4})
    );

    world.resyncs().await;
    let writes = || (cloud.traffic().writes(), operator.writes().len());
    let at_rest = writes();
    world.resyncs().await;
    assert_eq!(writes(), at_rest);

    let endpoint = || {
        cloud
            .account()
            .endpoint("orders-api")
            .map(|held| held.decoded::<EndpointSpec>())
    };
    let declared = endpoint();
    cloud
        .account()
        .namespace("orders")
        .unwrap()
        .edit(|spec: &mut NamespaceSpec| {
            spec.retention_days = 1;
            spec.search_attributes.remove("OrderTotal");
        });
    cloud
        .account()
        .endpoint("orders-api")
        .unwrap()
        .edit(|spec: &mut EndpointSpec| spec.description = None);
    let repaired = async || {
        (world.held("orders").as_ref() == Some(&held) && endpoint() == declared).then_some(())
    };
    eventually("the drift is repaired", repaired).await;

    scope
        .patch(
            "tnx",
            "orders-api",
            json!({"spec": {"allowedCallerNamespaces": ["orders"]}}),
        )
        .await;
    scope.wait_ready("tnx", "orders-api").await;
    assert!(format!("{:?}", endpoint().unwrap().policy_specs).contains("orders.a1b2c"));

    scope.delete("tsa", "customer-id").await;
    scope.wait_gone("tsa", "customer-id").await;
    assert_eq!(
        world.held("orders"),
        Some(held),
        "Cloud keeps the attribute"
    );
    let left = scope
        .wait_event("customer-id", "LeftInPlace", "support")
        .await;
    assert_eq!(left["type"], "Warning");

    let rest = RESOURCES
        .into_iter()
        .filter(|(_, name)| *name != "customer-id");
    for (resource, name) in rest.clone() {
        scope.delete(resource, name).await;
    }
    for (resource, name) in rest {
        scope.wait_gone(resource, name).await;
    }
    assert_eq!((world.held("orders"), endpoint()), (None, None));
    assert!(!operator.logs().contains(it_tests::cloud::API_KEY));
}

#[tokio::test]
async fn an_operation_outlives_a_restart_and_disturbs_no_sibling() {
    let mut world = World::start().await;
    let scope = world.scope.clone();
    let started = async |resource, name| {
        let pending = scope.wait_reason(resource, name, "OperationPending").await;
        pending["status"].get("operation").is_some()
    };
    world.cloud.account().frozen = true;
    scope.apply(&example("cloud/namespace.yaml", "")).await;
    assert!(started("tns", "orders").await);
    world.operator.restart();
    let polls = || world.cloud.traffic().calls("get_async_operation");
    let before = polls();
    eventually("the operation is taken up", async || {
        (polls() > before + 1).then_some(())
    })
    .await;
    world.cloud.account().frozen = false;
    world.declare_attribute("Settled").await;
    let settled = async || {
        [
            scope.wait_reason("tns", "orders", "Reconciled").await,
            scope.wait_reason("tsa", "settled", "Reconciled").await,
        ]
    };
    let before = settled().await;
    assert_eq!(before[0]["status"]["ownership"], "Created");
    assert_eq!(world.cloud.traffic().calls("create_namespace"), 1);

    world.cloud.account().frozen = true;
    world.declare_attribute("Running").await;
    assert!(started("tsa", "running").await);
    for name in ["Behind", "Foreign", "Bad!"] {
        world.declare_attribute(name).await;
    }
    for name in ["behind", "foreign", "bad"] {
        assert!(!started("tsa", name).await, "{name} has to wait");
    }
    world.resyncs().await;
    let writes = world.operator.writes().len();
    world.resyncs().await;
    assert_eq!(
        world.operator.writes().len(),
        writes,
        "waiting costs no write"
    );
    assert_eq!(
        settled().await,
        before,
        "not even the resourceVersion moves"
    );

    // The first operation ends, and someone else adds an attribute, before the operator looks.
    world.operator.kill();
    world.cloud.account().frozen = false;
    let added = async || {
        world
            .held("orders")?
            .search_attributes
            .get("Running")
            .copied()
    };
    let int = eventually("the operation ends", added).await;
    let add = |spec: &mut NamespaceSpec| spec.search_attributes.extend([("Foreign".into(), int)]);
    world.cloud.account().namespace("orders").unwrap().edit(add);
    world.operator.restart();
    for (name, ownership) in [
        ("running", "Created"),
        ("behind", "Created"),
        ("foreign", "Adopted"),
    ] {
        assert_eq!(
            scope.wait_ready("tsa", name).await["status"]["ownership"],
            ownership,
            "{name}"
        );
    }
    assert!(
        world
            .told("tsa", "bad", "CreateFailed")
            .await
            .contains("invalid search attribute name")
    );
}

#[tokio::test]
async fn an_endpoint_that_is_edited_before_it_is_read_back_is_still_ours() {
    let world = World::start().await;
    let World { cloud, scope, .. } = &world;
    cloud.account().add_namespace("orders");
    cloud.account().frozen = true;
    world.declare("Namespace", "orders", json!({})).await;
    scope.apply(&example("nexus-endpoint.yaml", "")).await;
    scope
        .wait_reason("tnx", "orders-api", "OperationPending")
        .await;
    cloud
        .account()
        .endpoint("orders-api")
        .unwrap()
        .edit(|spec: &mut EndpointSpec| spec.description = None);
    cloud.account().frozen = false;
    assert_eq!(
        scope.wait_ready("tnx", "orders-api").await["status"]["ownership"],
        "Created"
    );
}
