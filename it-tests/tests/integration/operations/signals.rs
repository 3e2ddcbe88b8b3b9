//! What the operator tells people and their tools: status, Events, logs and metrics.

use it_tests::harness::{
    Operator, Samples, Scope, Temporal, eventually, example, free_port, http_get,
};
use it_tests::manifests::{connection, namespace, stream};
use serde_json::Value;

use super::connection_without_secret;
use super::prometheus::dashboard_queries;

const SHORTEN: [&str; 5] = [
    "operator",
    "namespace",
    "update",
    "--namespace=orders",
    "--retention=24h",
];

#[tokio::test]
async fn each_step_is_reported_once_and_rest_is_silent() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::start());
    scope.apply(&example("", temporal.address())).await;
    // kstatus takes a resource for healthy unless this differs from its generation.
    let unseen = scope.get("tns", "orders").await.unwrap();
    assert_eq!(unseen["status"]["observedGeneration"], -1);

    let address = format!("127.0.0.1:{}", free_port());
    let args = [
        "--resync-period=1s",
        "--log-format=json",
        "--metrics-named-resources=0",
        "--metrics-bind-address",
        &address,
    ];
    let operator = Operator::start(&[&scope], &args).await;
    let scrape = async || {
        Samples(
            http_get(&format!("http://{address}/metrics"))
                .await
                .unwrap()
                .1,
        )
    };
    let some_resyncs = async || {
        let passes = async || {
            let counts = scrape()
                .await
                .count_by("temporal_operator_reconciles_total", "kind");
            counts["SearchAttribute"]
        };
        let before = passes().await;
        eventually("several resyncs", async || {
            (passes().await > before + 6).then_some(())
        })
        .await;
    };
    scope
        .kubectl(&[
            "wait",
            "--for=condition=Ready",
            "temporal",
            "--all",
            "--timeout=2m",
        ])
        .await;
    let listed = scope.kubectl(&["get", "temporal", "--output=name"]).await;
    for kind in [
        "connection.",
        "namespace.",
        "searchattribute.",
        "nexusendpoint.",
    ] {
        assert!(listed.contains(kind), "{listed}");
    }

    scope.set_paused("tns", "orders", true).await;
    scope.wait_reason("tns", "orders", "Paused").await;
    temporal.cli(&SHORTEN).await;
    some_resyncs().await;
    let live = temporal
        .cli(&["operator", "namespace", "describe", "--namespace=orders"])
        .await;
    assert_eq!(live["config"]["workflowExecutionRetentionTtl"], "86400s");
    scope.set_paused("tns", "orders", false).await;
    scope.wait_event("orders", "Updated", "retention").await;

    scope.apply(&connection_without_secret("broken")).await;
    let failure = scope.wait_event("broken", "InvalidConfiguration", "").await;
    assert_eq!(failure["type"], "Warning");
    some_resyncs().await;
    let before = (operator.logs(), scope.events().await.len());
    some_resyncs().await;
    assert_eq!((operator.logs(), scope.events().await.len()), before);

    let lines = before
        .0
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let spans: Vec<Value> = lines
        .filter(|line| line["reason"] == "Updated")
        .map(|line| line["span"].clone())
        .collect();
    assert!(
        spans
            .iter()
            .any(|span| span["kind"] == "Namespace" && span["resource"] == "orders"),
        "{}",
        before.0
    );
    assert_metrics(&scrape().await).await;

    scope.wait_event("orders-api", "Created", "").await;
    scope.delete("tnx", "orders-api").await;
    scope.wait_event("orders-api", "Deleted", "").await;
    let adopting = example("namespace.yaml", "").replace("name: orders", "name: default");
    scope.apply(&adopting).await;
    scope.wait_event("default", "Adopted", "").await;
}

async fn assert_metrics(metrics: &Samples) {
    let namespace = ("kind", "Namespace");
    let broken = [("kind", "Connection"), ("reason", "InvalidConfiguration")];
    for (name, labels) in [
        ("leader", &[][..]),
        ("drift_repairs_total", &[namespace]),
        (
            "temporal_calls_total",
            &[("method", "RegisterNamespace"), ("code", "Ok")],
        ),
        (
            "resources",
            &[namespace, ("ready", "true"), ("deleting", "false")],
        ),
        ("resources", &broken),
    ] {
        let sum = metrics.sum(&format!("temporal_operator_{name}"), labels);
        assert_eq!(sum, 1.0, "{name} {labels:?} in\n{}", metrics.0);
    }
    assert!(metrics.sum("temporal_operator_reconcile_errors_total", &broken) >= 1.0);
    assert!(
        !metrics.0.contains("orders") && !metrics.0.contains("broken"),
        "a resource's name is in a label"
    );

    // The table of verdicts runs workers, and checks the queries about them.
    let mut queries = dashboard_queries().await;
    queries.retain(|query| !query.contains("temporal_operator_worker_"));
    for query in queries {
        let mut words = query.split(['(', '{']);
        let name = words
            .find(|word| word.starts_with("temporal_operator_"))
            .unwrap();
        assert!(metrics.sum(name, &[]) > 0.0, "the dashboard reads {name}");
    }
}

#[tokio::test]
async fn a_rate_limit_is_waited_out_and_counted_as_one() {
    let limit = ["frontend.rps.namespaceReplicationInducingAPIs=5"];
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::with_config(&limit));
    let names = Vec::from_iter((0..25).map(|number| format!("burst-{number}")));
    let mut manifests = Vec::from_iter(names.iter().map(|name| namespace(name)));
    manifests.push(connection(temporal.address()));
    scope.apply(&stream(&manifests)).await;
    let address = format!("127.0.0.1:{}", free_port());
    let _operator = Operator::start(&[&scope], &["--metrics-bind-address", &address]).await;
    for name in &names {
        scope.wait_ready("tns", name).await;
    }

    let samples = Samples(
        http_get(&format!("http://{address}/metrics"))
            .await
            .unwrap()
            .1,
    );
    let registrations = |code| {
        let labels = [("method", "RegisterNamespace"), ("code", code)];
        samples.sum("temporal_operator_temporal_calls_total", &labels)
    };
    assert_eq!(registrations("Ok"), 25.0);
    assert!(registrations("ResourceExhausted") > 0.0);
    assert_eq!(
        samples.sum("temporal_operator_reconcile_errors_total", &[]),
        0.0
    );
}
