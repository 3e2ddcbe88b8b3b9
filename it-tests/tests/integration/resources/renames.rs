//! A renamed resource hands its object over, in whichever order a GitOps tool works.

use it_tests::manifests::schedule;

use super::*;

const KINDS: [&str; 4] = ["tns", "tsa", "tnx", "tsc"];

/// A Namespace and one child of each kind, all with this resource name.
fn ledger(name: &str, policy: &str) -> [Manifest; 4] {
    let manifests = [
        namespace(name).with(json!({"name": "ledger"})),
        attribute(name, "Account", "Keyword"),
        endpoint(name, "api"),
        schedule(name, "close"),
    ];
    manifests.map(|manifest| manifest.named(name).with(json!({"deletionPolicy": policy})))
}

async fn prune(scope: &Scope, name: &str) {
    for kind in KINDS {
        scope.delete(kind, name).await;
    }
}

async fn wait_replaced(scope: &Scope, old: &str, new: &str, expected: &str) {
    for kind in KINDS {
        scope.wait_gone(kind, old).await;
        assert_eq!(ownership(scope, kind, new).await, expected, "{kind} {new}");
    }
}

/// What would differ if any of the four objects had been deleted and made again.
async fn identities(world: &World) -> Value {
    let describe = "schedule describe -n ledger -s close";
    let schedule = world.temporal.try_line(describe).await.unwrap();
    let namespace = world.namespace("ledger").await.unwrap();
    json!({
        "namespace": namespace["namespaceInfo"]["id"],
        "attributes": namespace["config"]["customSearchAttributeAliases"],
        "endpoint": world.endpoint("api").await.unwrap()["id"],
        "schedule": [schedule["info"]["createTime"], schedule["schedule"]["state"]],
    })
}

async fn start(policy: &str) -> World {
    let world = World::start(NO_RESYNC).await;
    apply(&world.scope, &ledger("first", policy)).await;
    for kind in KINDS {
        assert_eq!(ownership(&world.scope, kind, "first").await, "Created");
    }
    world
}

/// The namespace holds no workflow, so only the hand-over can save it.
async fn renames_lose_nothing(policy: &str) -> World {
    let world = start(policy).await;
    let scope = &world.scope;
    let pause = "schedule toggle -n ledger -s close --pause --reason incident";
    world.temporal.try_line(pause).await.unwrap();
    let before = identities(&world).await;

    // Flux applies, and then prunes.
    apply(scope, &ledger("second", policy)).await;
    scope
        .wait_message("tns", "second", "OwnershipConflict", "delete that one")
        .await;
    prune(scope, "first").await;
    wait_replaced(scope, "first", "second", "Created").await;
    assert_eq!(identities(&world).await, before);
    scope.wait_event("second", "HandedOver", "first").await;

    // Argo CD prunes, and then applies.
    prune(scope, "second").await;
    apply(scope, &ledger("third", policy)).await;
    wait_replaced(scope, "second", "third", "Created").await;
    assert_eq!(identities(&world).await, before);
    let events = scope.events().await;
    let about_third = |event: &&Value| event["involvedObject"]["name"] == "third";
    let mut of_third = events.iter().filter(about_third);
    assert!(
        of_third.all(|event| event["type"] == "Normal"),
        "{events:?}"
    );

    let uid = scope.wait_ready("tns", "third").await["metadata"]["uid"].clone();
    eventually("the namespace carries its heir's marker", async || {
        let described = world.namespace("ledger").await?;
        (described["namespaceInfo"]["data"][MARKER] == uid).then_some(())
    })
    .await;
    let calls = world.temporal.requests().await;
    let removals = calls
        .keys()
        .filter(|call| call.starts_with("Delete") || call.starts_with("Remove"));
    assert_eq!(Vec::from_iter(removals), Vec::<&String>::new());
    world
}

#[tokio::test]
async fn a_namespace_and_its_children_are_renamed_in_either_order_and_stay_ours() {
    let world = renames_lose_nothing("Delete").await;
    let scope = &world.scope;
    prune(scope, "third").await;
    for kind in KINDS {
        scope.wait_gone(kind, "third").await;
    }
    assert_eq!(world.endpoint("api").await, None);
    assert_eq!(world.namespace("ledger").await, None);
}

#[tokio::test]
async fn a_rename_under_purge_deletes_nothing() {
    renames_lose_nothing("Purge").await;
}

#[tokio::test]
async fn a_rename_under_orphan_needs_no_marker_cleared_and_grants_no_deletion() {
    let world = renames_lose_nothing("Orphan").await;
    let scope = &world.scope;
    let before = identities(&world).await;
    apply(scope, &ledger("fourth", "Delete")).await;
    prune(scope, "third").await;
    wait_replaced(scope, "third", "fourth", "Adopted").await;
    prune(scope, "fourth").await;
    for kind in KINDS {
        scope.wait_gone(kind, "fourth").await;
    }
    assert_eq!(identities(&world).await, before);
}

#[tokio::test]
async fn a_running_workflow_outlives_a_rename_that_takes_the_connection_along() {
    let mut world = start("Delete").await;
    let run = "workflow start -n ledger -w open --type Post -t queue";
    world.temporal.try_line(run).await.unwrap();
    let before = identities(&world).await;

    // The operator finds the whole commit when it starts.
    world.operator.kill();
    prune(&world.scope, "first").await;
    world.scope.delete("connections", "temporal").await;
    let renamed = ledger("second", "Delete").map(|manifest| manifest.through("prod"));
    let prod = connection(world.temporal.address()).named("prod");
    apply(&world.scope, &[&renamed[..], &[prod]].concat()).await;
    world.operator.restart();

    wait_replaced(&world.scope, "first", "second", "Created").await;
    world.scope.wait_gone("connections", "temporal").await;
    assert_eq!(identities(&world).await, before);
    let describe = "workflow describe -n ledger -w open";
    let described = world.temporal.try_line(describe).await.unwrap();
    assert_eq!(
        described["workflowExecutionInfo"]["status"],
        "WORKFLOW_EXECUTION_STATUS_RUNNING"
    );
}

#[tokio::test]
async fn another_team_or_another_type_inherits_nothing() {
    let (scope, neighbour, temporal) = tokio::join!(Scope::new(), Scope::new(), Temporal::start());
    let operator = Operator::start(&[&scope, &neighbour], &[NO_RESYNC]).await;
    let world = World {
        scope,
        temporal,
        operator,
    };
    let (scope, address) = (&world.scope, world.temporal.address());
    apply(scope, &ledger("first", "Delete")).await;
    apply(scope, &[connection(address)]).await;
    let endpoint_id = scope.wait_ready("tnx", "first").await["status"]["endpointId"].clone();
    let theirs = [
        connection(address),
        namespace("theirs"),
        endpoint("theirs", "api"),
    ];
    apply(&neighbour, &theirs).await;
    neighbour.wait_reason("tnx", "api", "EndpointTaken").await;
    remove(scope, "tnx", "first").await;
    let made = neighbour.wait_ready("tnx", "api").await;
    assert_ne!(made["status"]["endpointId"], endpoint_id);

    scope.wait_ready("tsa", "first").await;
    apply(scope, &[attribute("first", "Account", "Int")]).await;
    remove(scope, "tsa", "first").await;
    assert_eq!(ownership(scope, "tsa", "account").await, "Created");
    let listed = world.cli("search-attribute list -n ledger").await;
    assert_eq!(
        listed["customAttributes"]["Account"],
        "INDEXED_VALUE_TYPE_INT"
    );
}

#[tokio::test]
async fn the_refusal_of_a_new_namespace_ref_says_to_rename_the_child() {
    let scope = Scope::new().await;
    for child in [attribute("old", "A", "Int"), schedule("old", "s")] {
        apply(&scope, std::slice::from_ref(&child)).await;
        let edited = child.with(json!({"namespaceRef": {"name": "new"}}));
        let refusal = scope.try_apply(&stream(&[edited])).await.unwrap_err();
        assert!(refusal.contains("rename this resource too"), "{refusal}");
    }
}
