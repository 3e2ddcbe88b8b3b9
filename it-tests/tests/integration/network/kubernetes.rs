//! An API server that goes silent, goes back in time, or holds what we cannot decode.

use std::time::Instant;

use domain::workers::naming::{BUILD_LABEL, NAME_LABEL};
use it_tests::harness::{Cluster, free_port, http_get};

use super::*;

/// Applies a Connection that needs no Temporal to get a verdict, and waits for that.
async fn is_served(scope: &Scope, name: &str) {
    apply(scope, &[connection("no-port").named(name)]).await;
    says(scope, name, "InvalidConfiguration", "host:port").await;
}

async fn candidate(scope: &Scope, lease_duration: &str, more: &[&str]) -> Operator {
    let lease = [
        "--leader-elect",
        "--leader-election-namespace",
        scope.name(),
        "--leader-election-lease-duration",
        lease_duration,
    ];
    Operator::start(&[scope], &[&lease[..], more].concat()).await
}

async fn standby(scope: &Scope, more: &[&str]) -> Operator {
    let operator = candidate(scope, "15s", more).await;
    let stands_by = async || operator.logs().contains("standing by").then_some(());
    eventually("it stands by", stands_by).await;
    operator
}

#[tokio::test]
async fn connections_that_go_silent_are_replaced_and_the_lease_is_kept() {
    let scope = Scope::new().await;
    let mut operator = candidate(&scope, "30s", &[]).await;
    let relay = operator.restart_behind_relay().await;
    is_served(&scope, "before").await;
    relay.silence().await;
    let silenced = Instant::now();
    is_served(&scope, "after").await;
    println!("served after {:?}", silenced.elapsed());
    assert!(operator.logs().contains("gone silent"));
    assert_eq!(operator.process().exit_status(), None);
}

#[tokio::test]
async fn a_new_leader_lists_again() {
    let scope = Scope::new().await;
    let mut leader = candidate(&scope, "1h", &[]).await;
    is_served(&scope, "first").await;
    let successor = standby(&scope, &[]).await;
    assert!(leader.terminate().await.success());
    is_served(&scope, "second").await;
    let mut lists = successor.requests();
    lists.retain(|request| request.verb == "list" && request.resource == "schedules");
    assert_eq!(lists.len(), 2);
}

#[tokio::test]
async fn after_a_restore_of_etcd_a_standby_sees_edits_and_forgets_what_is_gone() {
    let cluster = Cluster::dedicated().await;
    let scope = cluster.scope().await;
    let mut leader = candidate(&scope, "15s", &[]).await;
    is_served(&scope, "kept").await;
    let metrics = format!("127.0.0.1:{}", free_port());
    let _standby = standby(&scope, &[&format!("--metrics-bind-address={metrics}")]).await;
    let standby_holds = async |count: &str| {
        eventually(&format!("the standby holds {count}"), async || {
            let text = http_get(&format!("http://{metrics}/metrics")).await?.1;
            let mut lines = text.lines().filter(|line| line.contains("_resources{"));
            let is_it = |line: &str| line.contains("InvalidConfiguration") && line.ends_with(count);
            lines.any(is_it).then_some(())
        })
        .await;
    };

    cluster.snapshot_etcd().await;
    // The watches must get further ahead than the rest of this test can catch up.
    for count in 0..300 {
        apply(
            &scope,
            &[secret("busy", json!({"count": count.to_string()}))],
        )
        .await;
    }
    is_served(&scope, "lost").await;
    is_served(&scope, "also-lost").await;
    standby_holds(" 3").await;
    leader.kill();
    cluster.restore_etcd().await;

    standby_holds(" 1").await;
    is_served(&scope, "new").await;
}

#[tokio::test]
async fn a_time_in_the_year_9999_costs_nothing() {
    let (scope, late) = (Scope::new().await, "9999-12-31T23:59:59Z");
    let plant = async |name: &str| {
        apply(&scope, &[secret(name, json!({"caCert": "text"}))]).await;
        let mut owners =
            scope.get("secret", name).await.unwrap()["metadata"]["managedFields"].take();
        owners[0]["time"] = json!(late);
        // The API server ignores a write that changes only such a time.
        let patch = json!({"metadata": {"managedFields": owners, "labels": {"late": "yes"}}});
        let stored = scope.patch("secret", name, patch).await;
        assert!(stored.to_string().contains(late));

        let labels = json!({NAME_LABEL: "stranger", BUILD_LABEL: name});
        let pod = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "a", "image": "a"}]}});
        let deployment = json!({
            "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name, "labels": labels},
            "spec": {"replicas": 0, "selector": {"matchLabels": labels}, "template": pod},
        });
        scope.create(&deployment).await;
        let conditions = json!([{"type": "Late", "status": "True", "lastUpdateTime": late}]);
        let status = json!({"conditions": conditions});
        let stored = scope.patch_status("deployments", name, status).await;
        assert!(stored.to_string().contains(late));
    };
    let user = |name: &str| {
        let spec = json!({"credentialsSecretRef": {"name": name}});
        connection("127.0.0.1:1").named(name).with(spec)
    };

    plant("listed").await;
    let operator = Operator::start(&[&scope], &[]).await;
    apply(&scope, &[user("listed"), user("watched")]).await;
    says(&scope, "listed", "InvalidConfiguration", "The CA is not").await;
    says(&scope, "watched", "InvalidConfiguration", "does not exist").await;
    plant("watched").await;
    says(&scope, "watched", "InvalidConfiguration", "The CA is not").await;
    let logs = operator.logs();
    assert!(!logs.contains("cannot watch") && !logs.contains("cannot be decoded"));
}
