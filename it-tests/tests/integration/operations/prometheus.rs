//! A real Prometheus that has the chart's alert rules.

use it_tests::harness::{Chart, Process, free_port, http_get, tool};
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Prometheus {
    address: String,
    _process: Process,
    _folder: TempDir,
}

impl Prometheus {
    /// Scrapes `target` twice over, as it would two replicas. `settings` are the chart's.
    pub async fn start(target: &str, settings: &[&str]) -> Self {
        // These are the labels that a ServiceMonitor adds.
        let service = format!("{}-metrics", Chart::RELEASE);
        let replicas = ["one", "two"].map(|pod| {
            json!({"targets": [target], "labels": {"namespace": "system", "service": service, "pod": pod}})
        });
        let config = json!({
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": ["rules.yml"],
            "scrape_configs": [{"job_name": "operator", "static_configs": replicas}],
        });
        let folder = tempfile::tempdir().unwrap();
        let rules = rules(settings).await;
        for (file, content) in [("rules.yml", rules), ("prometheus.yml", config)] {
            std::fs::write(folder.path().join(file), content.to_string()).unwrap();
        }
        let address = format!("127.0.0.1:{}", free_port());
        let mut command = tool("prometheus");
        command
            .args(["--web.listen-address", &address])
            .current_dir(&folder);
        Self {
            address,
            _process: Process::spawn("Prometheus", &mut command),
            _folder: folder,
        }
    }

    /// Returns the series in the answer.
    pub async fn query(&self, expression: &str) -> Result<Vec<Value>, String> {
        let encoded = String::from_iter(expression.bytes().map(|byte| format!("%{byte:02X}")));
        self.list(&format!("query?query={encoded}"), "result").await
    }

    /// Returns the alerts that are pending or firing.
    pub async fn alerts(&self) -> Result<Vec<Value>, String> {
        self.list("alerts", "alerts").await
    }

    async fn list(&self, path: &str, field: &str) -> Result<Vec<Value>, String> {
        let url = format!("http://{}/api/v1/{path}", self.address);
        let (_, body) = http_get(&url).await.ok_or("Prometheus does not answer")?;
        let answer: Value = serde_json::from_str(&body).unwrap_or_default();
        answer["data"][field].as_array().cloned().ok_or(body)
    }
}

/// Returns the spec of the chart's PrometheusRule.
pub async fn rules(settings: &[&str]) -> Value {
    let settings = [&["metrics.alerts.enabled=true"], settings].concat();
    let mut objects = Chart::render(&settings).await.unwrap().into_iter();
    let rules = objects.find(|object| object["kind"] == "PrometheusRule");
    rules.unwrap()["spec"].clone()
}

/// Returns the dashboard's queries, with its variables filled in.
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
        .filter(|panel| panel["type"] != "row")
        .map(|panel| panel["targets"][0]["expr"].as_str().unwrap())
        .map(|query| {
            query
                .replace("$namespace", "system")
                .replace("$resource_namespace", ".*")
                .replace("$__rate_interval", "5m")
        })
        .collect()
}
