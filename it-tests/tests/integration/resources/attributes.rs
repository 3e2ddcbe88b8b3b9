use domain::search_attribute::AttributeType;

use super::*;

#[tokio::test]
async fn attributes_go_together_and_one_over_the_limit_fails_alone() {
    let world = World::start(NO_RESYNC).await;
    let scope = &world.scope;
    let of_each_type =
        AttributeType::ALL.map(|kind| attribute("orders", &format!("My{kind}"), &kind.to_string()));
    let texts = ["TextA", "TextB"].map(|name| attribute("orders", name, "Text"));
    let reserved = attribute("orders", "WorkflowId", "Keyword");
    let good = [&of_each_type[..], &texts].concat();
    apply(scope, &[&good[..], &[reserved]].concat()).await;
    scope
        .wait_reason("tsa", "workflowid", "NamespaceNotFound")
        .await;

    apply(scope, &[namespace("orders")]).await;
    for manifest in &good {
        assert_eq!(ownership(scope, "tsa", manifest.name()).await, "Created");
    }
    let listed = world.cli("search-attribute list -n orders").await;
    assert_eq!(
        listed["customAttributes"]["MyKeywordList"],
        "INDEXED_VALUE_TYPE_KEYWORD_LIST"
    );
    assert_eq!(world.attributes("orders").await.len(), good.len());
    scope
        .wait_message("tsa", "workflowid", "CreateFailed", "Choose another name")
        .await;

    apply(
        scope,
        &[
            attribute("orders", "TextD", "Text"),
            attribute("orders", "Fine", "Int"),
        ],
    )
    .await;
    let over = scope
        .wait_message("tsa", "textd", "CreateFailed", "at its limit")
        .await;
    assert_eq!(
        over["status"]["ownership"],
        Value::Null,
        "a refusal withdraws the intent"
    );
    scope.wait_ready("tsa", "fine").await;
    remove(scope, "tsa", "texta").await;
    assert_eq!(ownership(scope, "tsa", "textd").await, "Created");
    assert!(!world.attributes("orders").await.contains(&"TextA".into()));
}

#[tokio::test]
async fn an_attribute_that_exists_is_adopted_or_left_alone() {
    let world = World::start(NO_RESYNC).await;
    let scope = &world.scope;
    world.hand_made_namespace("orders").await;
    world
        .cli("search-attribute create -n orders --name Same --type Int --name Other --type Bool")
        .await;
    apply(
        scope,
        &[
            namespace("orders"),
            attribute("orders", "Same", "Int"),
            attribute("orders", "Other", "Int"),
        ],
    )
    .await;
    assert_eq!(ownership(scope, "tsa", "same").await, "Adopted");
    let conflict = scope
        .wait_message("tsa", "other", "TypeConflict", "type Bool, not Int")
        .await;
    assert_eq!(conflict["status"]["ownership"], Value::Null);

    let first = attribute("orders", "Shared", "Keyword");
    apply(scope, std::slice::from_ref(&first)).await;
    scope.wait_ready("tsa", "shared").await;
    apply(scope, &[first.clone().named("loser"), first.named("heir")]).await;
    for name in ["loser", "heir"] {
        scope
            .wait_message("tsa", name, "AttributeTaken", "/shared already manages")
            .await;
    }
    for name in ["same", "other", "loser"] {
        remove(scope, "tsa", name).await;
    }
    assert_eq!(
        world.attributes("orders").await,
        ["Other", "Same", "Shared"]
    );

    remove(scope, "tsa", "shared").await;
    assert_eq!(ownership(scope, "tsa", "heir").await, "Created");
}

#[tokio::test]
async fn a_leftover_resource_spares_its_namesake_in_a_later_namespace() {
    let world = World::start(NO_RESYNC).await;
    apply(
        &world.scope,
        &[namespace("orders"), attribute("orders", "Same", "Int")],
    )
    .await;
    assert_eq!(ownership(&world.scope, "tsa", "same").await, "Created");
    remove(&world.scope, "tns", "orders").await;
    world.hand_made_namespace("orders").await;
    eventually("someone else has made the attribute", async || {
        operate(
            &world.temporal,
            "search-attribute create -n orders --name Same --type Int",
        )
        .await
        .ok()?;
        (world.attributes("orders").await == ["Same"]).then_some(())
    })
    .await;
    remove(&world.scope, "tsa", "same").await;
    assert_eq!(world.attributes("orders").await, ["Same"]);
}

/// Thirty at once run into the limit on namespace writes, and every one into the cached miss.
#[tokio::test]
async fn a_burst_converges_with_no_warning_and_is_deleted_whole() {
    let world = World::start(NO_RESYNC).await;
    let scope = &world.scope;
    let names: Vec<String> = (0..30).map(|number| format!("burst-{number}")).collect();
    let pairs = names
        .iter()
        .flat_map(|name| [namespace(name), attribute(name, "A", "Int").named(name)]);
    scope.wait_ready("connections", "temporal").await;
    apply(scope, &pairs.collect::<Vec<_>>()).await;
    for name in &names {
        assert_eq!(ownership(scope, "tsa", name).await, "Created");
    }
    let warnings: Vec<Value> = scope
        .events()
        .await
        .into_iter()
        .filter(|event| event["type"] == "Warning")
        .collect();
    assert_eq!(warnings, Vec::<Value>::new());

    scope
        .kubectl(&["delete", "tns,tsa", "--all", "--wait=false"])
        .await;
    for name in &names {
        scope.wait_gone("tns", name).await;
        scope.wait_gone("tsa", name).await;
    }
    assert!(
        !world
            .cli("namespace list")
            .await
            .to_string()
            .contains("burst-")
    );
}
