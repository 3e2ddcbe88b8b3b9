//! The alert rules and the dashboard, in a real Prometheus that scrapes fixed samples.

use adapters::http::serve;
use axum::Router;
use it_tests::harness::{eventually_ok, free_port, repository};
use serde_json::Value;

use super::prometheus::{Prometheus, dashboard_queries, rules};

async fn watching_trouble(settings: &[&str]) -> Prometheus {
    let target = format!("127.0.0.1:{}", free_port());
    let operator = Router::new().fallback(include_str!("trouble.prom"));
    serve(target.parse().unwrap(), operator, None)
        .await
        .unwrap();
    Prometheus::start(&target, settings).await
}

/// Waits for exactly these alerts. Each is its state and the labels that it can be routed by.
async fn raises(prometheus: &Prometheus, expected: &[&str]) -> Vec<Value> {
    let line = |alert: &Value| {
        let labels = ["alertname", "namespace", "kind", "name"].map(|it| &alert["labels"][it]);
        let words = [&alert["state"]].into_iter().chain(labels);
        Vec::from_iter(words.filter_map(Value::as_str)).join(" ")
    };
    let mut expected = expected.to_vec();
    expected.sort_unstable();
    eventually_ok("exactly these alerts are raised", async || {
        let alerts = prometheus.alerts().await?;
        let mut raised = Vec::from_iter(alerts.iter().map(line));
        raised.sort_unstable();
        if raised == expected {
            Ok(alerts)
        } else {
            Err(raised.join("\n"))
        }
    })
    .await
}

#[tokio::test]
async fn each_cause_raises_one_alert_that_names_its_resource() {
    let prometheus = watching_trouble(&[
        "metrics.alerts.notReadyFor=1s,metrics.alerts.unreachableFor=1s",
        "metrics.alerts.runbookUrl=https://wiki.example/temporal",
    ])
    .await;
    let expected = [
        "firing TemporalUnreachable shop Connection temporal",
        "pending TemporalCurrentBuildDown shop WorkerDeployment down",
        "pending TemporalCurrentBuildDown shop WorkerDeployment down-under-a-ramp",
        "pending TemporalPinnedWorkUnserved shop WorkerDeployment unserved",
        "firing TemporalRolloutFailed shop WorkerDeployment failed",
        "pending TemporalRoutingHeld shop WorkerDeployment held",
        "pending TemporalResourceStuckDeleting shop Namespace stuck",
        "firing TemporalResourceNotReady shop Connection temporal",
        "firing TemporalResourceNotReady bank Connection temporal",
        "firing TemporalResourceNotReady shop Schedule unseen",
        "firing TemporalResourceNotReady shop WorkerDeployment ramp-refused",
        "firing TemporalResourceNotReady shop WorkerDeployment without-pollers",
        "firing TemporalResourceNotReady shop WorkerDeployment without-a-verdict",
        "firing TemporalResourcesUnnamed system",
        "firing TemporalWorkerContested system",
        "pending TemporalOperatorHasNoLeader",
    ];
    let alerts = raises(&prometheus, &expected).await;
    let is_failure = |alert: &&Value| alert["labels"]["name"] == "failed";
    let notes = &alerts.iter().find(is_failure).unwrap()["annotations"];
    assert_eq!(
        notes["summary"],
        "WorkerDeployment shop/failed cannot roll out its build."
    );
    assert_eq!(
        notes["description"],
        "Its reason is GateWorkflowFailed. For its message, run: \
         kubectl describe WorkerDeployment.temporal.io failed --namespace shop"
    );
    assert_eq!(
        notes["runbook_url"],
        "https://wiki.example/temporal#a-rollout-has-failed"
    );

    for expression in dashboard_queries().await {
        prometheus.query(&expression).await.expect(&expression);
    }
}

#[tokio::test]
async fn with_no_named_resources_an_alert_names_a_kind() {
    let settings = ["metrics.namedResources=0,metrics.alerts.notReadyFor=1s"];
    let expected = [
        "firing TemporalResourceNotReady system Connection",
        "pending TemporalResourceStuckDeleting system Namespace",
        "firing TemporalWorkerContested system",
        "pending TemporalOperatorHasNoLeader",
    ];
    raises(&watching_trouble(&settings).await, &expected).await;
}

#[tokio::test]
async fn each_alert_links_to_its_own_section_of_the_runbook() {
    for setting in ["metrics.namedResources=0", "metrics.namedResources=1"] {
        let spec = rules(&[setting]).await;
        for rule in spec["groups"][0]["rules"].as_array().unwrap() {
            let link = rule["annotations"]["runbook_url"].as_str().unwrap();
            let (file, anchor) = link.split_once('#').unwrap();
            let runbook = std::fs::read_to_string(repository().join(file)).unwrap();
            let sections = runbook.split("\n## ");
            let mut sections = sections.filter_map(|section| section.split_once('\n'));
            let (_, text) = sections
                .find(|(heading, _)| heading.to_lowercase().replace(' ', "-") == anchor)
                .expect(link);
            assert!(text.contains(rule["alert"].as_str().unwrap()), "{link}");
        }
    }
}
