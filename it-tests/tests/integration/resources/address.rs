//! A Connection's address is edited while resources depend on it.

use domain::connection::ACCEPT_ADDRESS;
use it_tests::harness::{Gateway, Security};
use it_tests::manifests::schedule;
use it_tests::self_hosted_stand_in::SelfHostedStandIn;

use super::*;

const DEPENDANTS: [(&str, &str); 5] = [
    ("tns", "orders"),
    ("tsa", "customer"),
    ("tnx", "api"),
    ("tnx", "outside"),
    ("tsc", "report"),
];

async fn start() -> World {
    let world = World::start(NO_RESYNC).await;
    let to_url = json!({"namespaceRef": null, "taskQueue": null, "url": "https://example.com"});
    let manifests = [
        namespace("orders").with(json!({"retention": "2d"})),
        attribute("orders", "Customer", "Keyword"),
        endpoint("orders", "api"),
        endpoint("", "outside").with(to_url),
        schedule("orders", "report"),
    ];
    apply(&world.scope, &manifests).await;
    wait_all_created(&world.scope, world.temporal.address()).await;
    world
}

async fn wait_all_created(scope: &Scope, address: &str) {
    for (kind, name) in DEPENDANTS {
        let resource = wait_ready_at(scope, kind, name, address).await;
        assert_eq!(resource["status"]["ownership"], "Created", "{kind} {name}");
    }
}

async fn wait_ready_at(scope: &Scope, kind: &str, name: &str, address: &str) -> Value {
    let settled = |object: &Value| {
        it_tests::harness::is_ready(object) && object["status"]["service"]["address"] == address
    };
    scope.wait_for(kind, name, settled).await
}

async fn wait_all_held(scope: &Scope, finding: &str) {
    for (kind, name) in DEPENDANTS {
        scope
            .wait_message(kind, name, "ServiceChanged", finding)
            .await;
        let event = scope.wait_event(name, "ServiceChanged", finding).await;
        assert_eq!(event["type"], "Warning");
    }
}

fn writes(gateway: &Gateway) -> Vec<String> {
    let reads = ["Check", "Get", "Describe", "List", "Count"];
    let methods = gateway.all_calls().into_keys();
    methods
        .filter(|method| !reads.iter().any(|read| method.starts_with(read)))
        .collect()
}

#[tokio::test]
async fn an_address_that_lacks_the_namespace_holds_everything_until_it_is_accepted() {
    let (world, other) = tokio::join!(start(), Temporal::start());
    let scope = &world.scope;
    let wrong = Gateway::start(other.address(), Security::Plain).await;

    apply(scope, &[connection(wrong.address())]).await;
    wait_all_held(scope, "is missing").await;
    apply(scope, &[connection(world.temporal.address())]).await;
    wait_all_created(scope, world.temporal.address()).await;
    assert_eq!(writes(&wrong), Vec::<String>::new());

    let accept = async |address: &str| {
        let patch = json!({"metadata": {"annotations": {ACCEPT_ADDRESS: address}}});
        scope.patch("connections", "temporal", patch).await;
    };
    accept("another:7233").await;
    apply(scope, &[connection(wrong.address())]).await;
    wait_all_held(scope, &format!("{ACCEPT_ADDRESS}={}", wrong.address())).await;
    accept(wrong.address()).await;
    wait_all_created(scope, wrong.address()).await;
    let describe = "schedule describe -n orders -s report";
    other.try_line(describe).await.unwrap();
}

#[tokio::test]
async fn a_namesake_at_the_new_address_is_not_touched_and_a_deletion_waits_for_the_revert() {
    let (mut world, other) = tokio::join!(start(), Temporal::start());
    operate(&other, "namespace create -n orders").await.unwrap();
    let wrong = Gateway::start(other.address(), Security::Plain).await;

    // The new Schedule starts while its Namespace still says that it is Ready.
    world.operator.kill();
    let commit = [connection(wrong.address()), schedule("orders", "new")];
    apply(&world.scope, &commit).await;
    world.operator.restart();
    let scope = &world.scope;
    wait_all_held(scope, "has another ID").await;
    scope.wait_reason("tsc", "new", "ServiceChanged").await;
    scope.delete("tsc", "report").await;
    scope
        .wait_message("tsc", "report", "ServiceChanged", "Orphan")
        .await;

    apply(scope, &[connection(world.temporal.address())]).await;
    scope.wait_gone("tsc", "report").await;
    scope.wait_ready("tsc", "new").await;
    let describe = "schedule describe -n orders -s report";
    world.temporal.try_line(describe).await.unwrap_err();
    assert_eq!(writes(&wrong), Vec::<String>::new());
}

#[tokio::test]
async fn another_way_to_the_same_service_needs_nothing() {
    let world = start().await;
    let same = Gateway::start(world.temporal.address(), Security::Plain).await;
    apply(&world.scope, &[connection(same.address())]).await;
    wait_all_created(&world.scope, same.address()).await;
    assert_eq!(writes(&same), Vec::<String>::new());
}

/// The dev server cannot replicate, so two stand-ins play the clusters.
#[tokio::test]
async fn a_failover_keeps_the_id_and_needs_nothing() {
    let scope = Scope::new().await;
    let (active, standby) = tokio::join!(SelfHostedStandIn::start(), SelfHostedStandIn::start());
    let _operator = Operator::start(&[&scope], &[NO_RESYNC]).await;
    let manifests = [
        connection(&active.address),
        namespace("orders"),
        attribute("orders", "Customer", "Keyword"),
    ];
    apply(&scope, &manifests).await;
    scope.wait_ready("tsa", "customer").await;
    let replica = active.state().namespaces.clone();
    standby.state().namespaces = replica;

    apply(&scope, &[connection(&standby.address)]).await;
    let followed = wait_ready_at(&scope, "tns", "orders", &standby.address).await;
    assert_eq!(followed["status"]["ownership"], "Created");
    wait_ready_at(&scope, "tsa", "customer", &standby.address).await;
    let events = scope.events().await;
    assert!(
        events.iter().all(|event| event["type"] == "Normal"),
        "{events:?}"
    );
}
