//! Temporal's dev server: in a container where Docker answers, otherwise as a child process.
//!
//! `TEST_TEMPORAL_PROCESS=1` forces the child process. `TEST_TEMPORAL_IMAGE` names another image,
//! whose entrypoint must be the `temporal` program.

use std::collections::BTreeMap;
use std::time::Duration;

use domain::connection::Settings;
use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Command;
use tonic::transport::Endpoint;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use super::container::{self, Container};
use super::{Process, Samples, eventually_ok, free_port, http_get, tool, try_run};

/// Makes worker versions drain, and their pollers expire, in seconds instead of minutes.
pub const FAST_VERSIONING: [&str; 5] = [
    r#"matching.wv.VersionDrainageStatusVisibilityGracePeriod="1s""#,
    r#"matching.wv.VersionDrainageStatusRefreshInterval="1s""#,
    r#"matching.PollerHistoryTTL="5s""#,
    r#"matching.longPollExpirationInterval="2s""#,
    r#"history.workflowIdReuseMinimalInterval="0s""#,
];

/// The dev server turns off a cache and raises a limit that every other server has.
const AS_IN_PRODUCTION: [&str; 2] = [
    "system.forceSearchAttributesCacheRefreshOnRead=false",
    "frontend.namespaceRPS.visibility=10",
];

pub struct Temporal {
    server: Server,
    address: String,
    metrics_port: u16,
}

enum Server {
    Container(Box<Container>),
    Child(Box<Child>),
}

struct Child {
    process: Process,
    command: Command,
    _data: TempDir,
}

impl Temporal {
    /// A new server, which holds the namespace `default`.
    pub async fn start() -> Self {
        Self::with_config(&[]).await
    }

    /// A new server with more dynamic config, each entry as `key=JSON`. These override ours.
    pub async fn with_config(dynamic_config: &[&str]) -> Self {
        let (port, metrics_port) = (free_port(), free_port());
        let mut args = Vec::from(["server", "start-dev", "--headless"].map(String::from));
        args.push(format!("--port={port}"));
        args.push(format!("--metrics-port={metrics_port}"));
        args.push("--sqlite-pragma=synchronous=OFF".to_owned());
        args.push("--sqlite-pragma=journal_mode=WAL".to_owned());
        let settings: BTreeMap<&str, &str> = FAST_VERSIONING
            .iter()
            .chain(&AS_IN_PRODUCTION)
            .chain(dynamic_config)
            .map(|entry| entry.split_once('=').expect("key=JSON"))
            .collect();
        for (key, value) in settings {
            args.push(format!("--dynamic-config-value={key}={value}"));
        }

        let server = if let Some(image) = container::image().await {
            args.extend(["--ip=0.0.0.0", "--db-filename=/tmp/temporal.db"].map(String::from));
            let container = Container::start(image, &args, [port, metrics_port]).await;
            Server::Container(Box::new(container))
        } else {
            let data = tempfile::tempdir().expect("a temporary folder");
            let mut command = tool("temporal");
            command.args(args).args(["--ip=127.0.0.1", "--db-filename"]);
            command.arg(data.path().join("temporal.db"));
            Server::Child(Box::new(Child {
                process: Process::spawn("Temporal", &mut command),
                command,
                _data: data,
            }))
        };
        let temporal = Self {
            server,
            address: format!("127.0.0.1:{port}"),
            metrics_port,
        };
        temporal.wait_serving().await;
        temporal
    }

    /// Returns the `host:port` of the server's gRPC endpoint.
    pub fn address(&self) -> &str {
        &self.address
    }

    pub fn settings(&self) -> Settings {
        Settings {
            address: self.address.clone(),
            ..Default::default()
        }
    }

    /// Runs Temporal's own CLI against it. Gives the JSON output: null if there is none, and a
    /// string if the command printed something else.
    pub async fn cli(&self, args: &[&str]) -> Value {
        self.try_cli(args)
            .await
            .unwrap_or_else(|output| panic!("temporal {} failed:\n{output}", args.join(" ")))
    }

    pub async fn try_cli(&self, args: &[&str]) -> Result<Value, String> {
        Self::try_cli_at(&self.address, args).await
    }

    /// Like `try_cli`, with the arguments separated by spaces.
    pub async fn try_line(&self, line: &str) -> Result<Value, String> {
        self.try_cli(&Vec::from_iter(line.split(' '))).await
    }

    /// Like `try_cli`, for any address, such as a gateway's.
    pub async fn try_cli_at(address: &str, args: &[&str]) -> Result<Value, String> {
        let mut command = tool("temporal");
        command.args(args).args(["--address", address]);
        let output = try_run(command.args(["--output=json", "--command-timeout=90s"])).await?;
        Ok(match output.trim() {
            "" => Value::Null,
            text => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
        })
    }

    pub async fn metrics(&self) -> Samples {
        let url = format!("http://127.0.0.1:{}/metrics", self.metrics_port);
        Samples(http_get(&url).await.expect("Temporal's metrics").1)
    }

    /// Calls by operation, such as `UpdateNamespace`, from the server's `service_requests`.
    /// The server publishes them about once a second, and counts its own calls too.
    pub async fn requests(&self) -> BTreeMap<String, u64> {
        let Samples(all) = self.metrics().await;
        let frontend: Vec<&str> = all
            .lines()
            .filter(|line| line.contains(r#"service_name="frontend""#))
            .collect();
        Samples(frontend.join("\n")).count_by("service_requests", "operation")
    }

    /// Keeps its connections open but answers nothing.
    pub async fn freeze(&mut self) {
        match &mut self.server {
            Server::Container(container) => container.handle.pause().await.expect("docker pause"),
            Server::Child(child) => child.process.signal("STOP"),
        }
    }

    pub async fn thaw(&mut self) {
        match &mut self.server {
            Server::Container(container) => {
                container.handle.unpause().await.expect("docker unpause")
            }
            Server::Child(child) => child.process.signal("CONT"),
        }
    }

    /// Kills it, keeping its data.
    pub async fn stop(&mut self) {
        match &mut self.server {
            Server::Container(container) => {
                let stopped = container.handle.stop_with_timeout(Some(0)).await;
                stopped.expect("docker stop");
            }
            Server::Child(child) => child.process.kill(),
        }
    }

    /// Stops it if it runs, and starts it again with the same address and data.
    pub async fn restart(&mut self) {
        self.stop().await;
        match &mut self.server {
            Server::Container(container) => container.handle.start().await.expect("docker start"),
            Server::Child(child) => child.process = Process::spawn("Temporal", &mut child.command),
        }
        self.wait_serving().await;
    }

    async fn wait_serving(&self) {
        eventually_ok("Temporal serves", async || {
            match (self.check_health().await, &self.server) {
                (Err(error), Server::Container(container)) => {
                    Err(format!("{error}\n{}", container.logs().await))
                }
                (health, _) => health.map_err(|error| error.to_string()),
            }
        })
        .await;
    }

    async fn check_health(&self) -> anyhow::Result<()> {
        let endpoint = Endpoint::from_shared(format!("http://{}", self.address))?;
        let channel = endpoint.timeout(Duration::from_secs(5)).connect().await?;
        let service = "temporal.api.workflowservice.v1.WorkflowService".to_owned();
        let answer = HealthClient::new(channel)
            .check(HealthCheckRequest { service })
            .await?;
        let status = answer.get_ref().status();
        anyhow::ensure!(status == ServingStatus::Serving, "it is {status:?}");
        Ok(())
    }
}
