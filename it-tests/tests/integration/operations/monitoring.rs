//! The alert rules and the dashboard in a real Prometheus, and Argo CD's check in Lua.

use std::collections::BTreeSet;

use adapters::http::serve;
use axum::Router;
use it_tests::harness::{
    Chart, Process, documents, eventually_ok, example, free_port, http_get, run, tool,
};
use serde_json::{Value, json};

/// The metrics of an operator in trouble.
const SAMPLES: &str = r#"temporal_operator_leader 0
temporal_operator_contested_workers 1
temporal_operator_resources{kind="Connection",ready="false",reason="ConnectionFailed",deleting="false"} 1
temporal_operator_resources{kind="Namespace",ready="false",reason="DeleteFailed",deleting="true"} 1
temporal_operator_resources{kind="Schedule",ready="true",reason="Reconciled",deleting="false"} 1
temporal_operator_resources{kind="WorkerDeployment",ready="false",reason="Ramping",deleting="false"} 1
"#;

#[tokio::test]
async fn prometheus_raises_the_alerts_and_answers_the_dashboard() {
    let target = format!("127.0.0.1:{}", free_port());
    let operator = Router::new().fallback(SAMPLES);
    serve(target.parse().unwrap(), operator, None)
        .await
        .unwrap();

    let settings = ["metrics.alerts.enabled=true,metrics.alerts.notReadyFor=1s"];
    let objects = Chart::render(&settings).await.unwrap();
    let rules = objects
        .iter()
        .find(|object| object["kind"] == "PrometheusRule");
    // The labels that a ServiceMonitor adds.
    let labels = json!({"namespace": "system", "service": format!("{}-metrics", Chart::RELEASE)});
    let config = json!({
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": ["rules.yml"],
        "scrape_configs": [{"job_name": "operator", "static_configs": [{"targets": [target], "labels": labels}]}],
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("rules.yml"),
        rules.unwrap()["spec"].to_string(),
    )
    .unwrap();
    std::fs::write(folder.path().join("prometheus.yml"), config.to_string()).unwrap();
    let address = format!("127.0.0.1:{}", free_port());
    let mut command = tool("prometheus");
    command
        .args(["--web.listen-address", &address])
        .current_dir(&folder);
    let _prometheus = Process::spawn("Prometheus", &mut command);

    // Only the first two have lasted as long as their rules ask.
    let expected = [
        json!({"alertname": "TemporalWorkerContested", "alertstate": "firing"}),
        json!({"alertname": "TemporalResourceNotReady", "alertstate": "firing", "kind": "Connection"}),
        json!({"alertname": "TemporalResourceStuckDeleting", "alertstate": "pending", "kind": "Namespace"}),
        json!({"alertname": "TemporalOperatorHasNoLeader", "alertstate": "pending"}),
    ];
    eventually_ok("exactly these alerts are raised", async || {
        let raised = query(&address, "sum by (alertname, alertstate, kind) (ALERTS)").await?;
        let exact =
            raised.len() == expected.len() && expected.iter().all(|alert| raised.contains(alert));
        exact.then_some(()).ok_or(format!("{raised:?}"))
    })
    .await;
    for expression in dashboard_queries().await {
        query(&address, &expression).await.expect(&expression);
    }
}

/// The labels of each series in the answer.
async fn query(address: &str, expression: &str) -> Result<Vec<Value>, String> {
    let encoded: String = expression
        .bytes()
        .map(|byte| format!("%{byte:02X}"))
        .collect();
    let url = format!("http://{address}/api/v1/query?query={encoded}");
    let (_, body) = http_get(&url).await.ok_or("Prometheus does not answer")?;
    let answer: Value = serde_json::from_str(&body).unwrap_or_default();
    let series = answer["data"]["result"].as_array().ok_or(body)?;
    Ok(series.iter().map(|one| one["metric"].clone()).collect())
}

/// The dashboard's queries, with its variables filled in.
pub async fn dashboard_queries() -> Vec<String> {
    let objects = Chart::render(&["metrics.dashboard.enabled=true"])
        .await
        .unwrap();
    let text = objects
        .iter()
        .find_map(|object| object["data"]["temporal-resource-operator.json"].as_str());
    let dashboard: Value = serde_json::from_str(text.unwrap()).unwrap();
    let panels = dashboard["panels"].as_array().unwrap().iter();
    panels
        .map(|panel| panel["targets"][0]["expr"].as_str().unwrap())
        .map(|query| {
            query
                .replace("$namespace", ".*")
                .replace("$__rate_interval", "5m")
        })
        .collect()
}

#[tokio::test]
async fn argo_cd_tells_waiting_from_failing() {
    let config = documents(&example("argocd", "")).remove(0);
    let checks = documents(config["data"]["resource.customizations"].as_str().unwrap()).remove(0);
    let ready = |status: &str, reason: &str, generation: u8| {
        format!(
            "{{conditions = {{{{type = 'Ready', status = '{status}', reason = '{reason}', message = '', observedGeneration = {generation}}}}}}}"
        )
    };
    let unpromoted = |waiting_for: &str| {
        let field = format!("{{waitingFor = '{waiting_for}', ");
        ready("False", "WaitingForPromotion", 2).replacen('{', &field, 1)
    };
    let cases = [
        ("nil".to_owned(), "Progressing"),
        ("{observedGeneration = -1}".to_owned(), "Progressing"),
        (ready("True", "Created", 1), "Progressing"),
        (ready("True", "Created", 2), "Healthy"),
        (ready("True", "Paused", 2), "Suspended"),
        (ready("False", "NamespaceNotReady", 2), "Progressing"),
        (ready("False", "WaitingForPods", 2), "Progressing"),
        (ready("False", "WorkerDeploymentNotFound", 2), "Progressing"),
        (ready("False", "Restoring", 2), "Progressing"),
        (ready("False", "TypeConflict", 2), "Degraded"),
        (unpromoted("Promotion"), "Suspended"),
        (unpromoted("NewBuild"), "Degraded"),
    ];
    let crds = adapters::kubernetes::crds::all(true).into_iter();
    for group in crds.map(|crd| crd.spec.group).collect::<BTreeSet<_>>() {
        let check = checks[format!("{group}/*")]["health.lua"].as_str().unwrap();
        for (status, health) in &cases {
            let program = format!(
                "obj = {{metadata = {{generation = 2}}, status = {status}}}
                 local function check() {check} end
                 io.write(check().status)"
            );
            assert_eq!(
                run(tool("lua").args(["-e", &program])).await,
                *health,
                "{status}"
            );
        }
    }
}
