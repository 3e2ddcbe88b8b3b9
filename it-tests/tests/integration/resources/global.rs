//! The dev server has no global namespaces, so these run on a stand-in.

use it_tests::self_hosted_stand_in::SelfHostedStandIn;

use super::*;

#[tokio::test]
async fn a_global_namespace_that_vanishes_is_never_restored_as_local() {
    let (scope, service) = (Scope::new().await, SelfHostedStandIn::start().await);
    let mut operator = Operator::start(&[&scope], &[QUICK_RESYNC]).await;
    let manifests = [
        connection(&service.address),
        namespace("orders"),
        namespace("local"),
    ];
    apply(&scope, &manifests).await;
    scope.wait_ready("tns", "local").await;
    scope.wait_ready("tns", "orders").await;
    service.state().global.insert("orders".into());
    let is_global = |object: &Value| object["status"]["global"] == true;
    scope.wait_for("tns", "orders", is_global).await;

    // The cluster is rebuilt at its address, with a new ID and no namespaces.
    operator.kill();
    let replica = service.state().namespaces["orders"].clone();
    for rebuilt in [false, true] {
        service.state().namespaces.clear();
        if rebuilt {
            service.state().cluster_id = "rebuilt".into();
        }
        operator.restart();
        eventually("the local namespace is restored", async || {
            service.state().namespaces.get("local").map(drop)
        })
        .await;
        let cluster_id = service.state().cluster_id.clone();
        let looked = |object: &Value| {
            let ready = it_tests::harness::condition(object, "Ready");
            object["status"]["service"]["id"] == cluster_id
                && ready["reason"] == "GlobalNamespaceMissing"
        };
        assert!(is_global(&scope.wait_for("tns", "orders", looked).await));
        assert!(!service.state().namespaces.contains_key("orders"));
        operator.kill();
    }

    service.state().namespaces.insert("orders".into(), replica);
    operator.restart();
    assert_eq!(ownership(&scope, "tns", "orders").await, "Created");
}

#[tokio::test]
async fn deleting_a_promoted_namespace_warns_that_the_other_clusters_keep_it() {
    let (scope, service) = (Scope::new().await, SelfHostedStandIn::start().await);
    let _operator = Operator::start(&[&scope], &[NO_RESYNC]).await;
    let purged = namespace("orders").with(json!({"deletionPolicy": "Purge"}));
    apply(&scope, &[connection(&service.address), purged]).await;
    scope.wait_reason("tns", "orders", "Reconciled").await;

    // No resync comes, so only the deletion's own read can see this.
    service.state().global.insert("orders".into());
    remove(&scope, "tns", "orders").await;
    let event = scope
        .wait_event("orders", "LeftInPlace", "The other clusters keep it")
        .await;
    assert_eq!(event["type"], "Warning");
    assert!(service.state().namespaces.is_empty());
}

#[tokio::test]
async fn replication_registers_promotes_and_leaves_a_failover_alone() {
    let (scope, service) = (Scope::new().await, SelfHostedStandIn::start().await);
    let _operator = Operator::start(&[&scope], &[QUICK_RESYNC]).await;
    let global = |name: &str| {
        let replication = json!({"clusters": ["here", "there"], "initialActiveCluster": "here"});
        namespace(name).with(json!({"replication": replication}))
    };
    let manifests = [
        connection(&service.address),
        global("orders"),
        namespace("old"),
    ];
    apply(&scope, &manifests).await;
    scope.wait_ready("tns", "orders").await;
    scope.wait_ready("tns", "old").await;
    apply(&scope, &[global("old")]).await;
    for name in ["orders", "old"] {
        let is_active = |object: &Value| object["status"]["activeCluster"] == "here";
        scope.wait_for("tns", name, is_active).await;
        assert_eq!(service.state().replication[name].clusters.len(), 2);
    }

    service
        .state()
        .replication
        .get_mut("orders")
        .unwrap()
        .active_cluster_name = "there".into();
    scope.wait_reason("tns", "orders", "NamespacePassive").await;

    service.state().is_follower = true;
    apply(&scope, &[global("late")]).await;
    scope
        .wait_reason("tns", "late", "WaitingForReplication")
        .await;
    assert!(!service.state().namespaces.contains_key("late"));
}
