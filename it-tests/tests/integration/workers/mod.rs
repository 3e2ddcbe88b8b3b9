//! Versioned workers, with real workers on Temporal's Python SDK.

mod autoscaling;
mod children_contract;
mod cluster_connections;
mod codec;
mod configuration;
mod connections;
mod contract;
mod credentials;
mod deletion;
mod foreground;
mod gate_encoding;
mod gitops;
mod groups;
mod health;
mod incidents;
mod inherited;
mod look_alikes;
mod manifests;
mod memory;
mod moving;
mod namespace_deletion;
mod pinned;
mod pod_schema;
mod policies;
mod queues;
mod ramps;
mod rebuild;
mod results_contract;
mod rollout;
mod secret_gate;
mod side_worker;
mod steps;
mod takeover;
mod templates;
mod trust;
mod uninstall;
mod verbs;
mod waking;
mod webhook;

use it_tests::harness::{Gateway, Kubelet, Operator, Scope, Temporal, eventually, eventually_ok};
use serde_json::{Value, json};

/// Every worker resource in these tests has this name.
const NAME: &str = "orders";

/// Nests a worker's gate input more deeply than serde_json reads. Only kubectl can then get it.
async fn deepen(scope: &Scope, name: &str) {
    let input = (0..200).fold(json!(1), |inner, _| json!({"a": inner}));
    let gate = json!({"workflowType": "Gate", "input": input});
    let patch = json!({"spec": {"rollout": {"gate": gate}}}).to_string();
    scope
        .kubectl(&["patch", "wd", name, "--type=merge", "--patch", &patch])
        .await;
}

/// One worker resource, and all that it needs to run.
struct Stage {
    kind: &'static str,
    scope: Scope,
    temporal: Temporal,
    operator: Operator,
    _kubelet: Kubelet,
}

impl Stage {
    async fn new(kind: &'static str, operator_args: &[&str]) -> Self {
        Self::with_config(kind, operator_args, &[]).await
    }

    /// `config` is more dynamic config for Temporal.
    async fn with_config(kind: &'static str, operator_args: &[&str], config: &[&str]) -> Self {
        let (scope, temporal) = tokio::join!(Scope::new(), Temporal::with_config(config));
        let args = [&["--worker-poll-period=500ms"], operator_args].concat();
        let operator = Operator::start(&[&scope], &args).await;
        Self::around(kind, scope, temporal, operator)
    }

    fn around(kind: &'static str, scope: Scope, temporal: Temporal, operator: Operator) -> Self {
        Self {
            kind,
            _kubelet: Kubelet::start(&scope),
            scope,
            temporal,
            operator,
        }
    }

    async fn apply(&self, api_version: &str, kind: &str, name: &str, mut object: Value) {
        object["apiVersion"] = api_version.into();
        object["kind"] = kind.into();
        object["metadata"]["name"] = name.into();
        self.scope.apply(&object.to_string()).await;
    }

    async fn connect(&self, spec: Value) {
        self.apply(
            "temporal.io/v1alpha1",
            "TemporalConnection",
            "workers",
            json!({"spec": spec}),
        )
        .await;
    }

    async fn secret(&self, name: &str, data: Value) {
        self.apply("v1", "Secret", name, json!({"stringData": data}))
            .await;
    }

    async fn declare(&self, fields: Value) {
        self.scope.apply(&worker(self.kind, NAME, fields)).await;
    }

    async fn edit(&self, spec: Value) {
        self.scope
            .patch(&self.resource(), NAME, json!({"spec": spec}))
            .await;
    }

    /// Changes the image's tag, and gives the new target's build ID.
    async fn release(&self, tag: &str) -> String {
        self.edit(json!({"template": template(tag)})).await;
        self.target(tag).await
    }

    async fn target(&self, tag: &str) -> String {
        let build = |status: &Value| {
            status["targetVersion"]["buildID"]
                .as_str()
                .unwrap_or_default()
                .to_owned()
        };
        build(
            &self
                .wait(|status| build(status).starts_with(&format!("{tag}-")))
                .await,
        )
    }

    fn resource(&self) -> String {
        format!("{}s", self.kind.to_lowercase())
    }

    async fn wait(&self, holds: impl Fn(&Value) -> bool) -> Value {
        let object = self
            .scope
            .wait_for(&self.resource(), NAME, |object| holds(&object["status"]))
            .await;
        object["status"].clone()
    }

    /// Gives the message of the `Ready` condition.
    async fn waits_for(&self, what: &str) -> String {
        message(&json!({"status": self.wait(|status| status["waitingFor"] == what).await}))
    }

    async fn fails_with(&self, reason: &str) -> String {
        message(&self.scope.wait_reason(&self.resource(), NAME, reason).await)
    }

    /// Waits for the status to say so, and checks it against Temporal's own CLI.
    async fn becomes_current(&self, build: &str) {
        self.wait(|status| status["currentVersion"]["buildID"] == build)
            .await;
        assert_eq!(self.routing().await["currentVersionBuildID"], build);
    }

    async fn deployment(&self, build: &str) -> Option<Value> {
        let mut all = self.scope.list("deployments").await.into_iter();
        all.find(|deployment| deployment["metadata"]["labels"]["temporal.io/build-id"] == build)
    }

    async fn replicas(&self, build: &str) -> Option<i64> {
        self.deployment(build).await?["spec"]["replicas"].as_i64()
    }

    async fn reaches_replicas(&self, build: &str, count: Option<i64>) {
        let what = format!("build {build} has {count:?} replicas");
        eventually(&what, async || {
            (self.replicas(build).await == count).then_some(())
        })
        .await;
    }

    async fn scale(&self, build: &str, count: i64) {
        let deployment = self.deployment(build).await.unwrap();
        let scale = format!("{}/scale", deployment["metadata"]["name"].as_str().unwrap());
        self.scope
            .patch("deployments", &scale, json!({"spec": {"replicas": count}}))
            .await;
    }

    fn temporal_name(&self) -> String {
        format!("{}/{NAME}", self.scope.name())
    }

    async fn describe(&self) -> Result<Value, String> {
        self.temporal
            .try_cli(&[
                "worker",
                "deployment",
                "describe",
                "--name",
                &self.temporal_name(),
            ])
            .await
    }

    async fn routing(&self) -> Value {
        self.describe().await.unwrap()["routingConfig"].clone()
    }

    async fn leaves_temporal(&self, build: &str) {
        eventually_ok("Temporal forgets the build", async || {
            let versions = self.describe().await?["versionSummaries"].to_string();
            if versions.contains(build) {
                Err(versions)
            } else {
                Ok(())
            }
        })
        .await;
    }

    /// Runs `temporal worker deployment WORDS` on this Worker Deployment.
    async fn by_hand(&self, words: &str) {
        let line = format!(
            "worker deployment {words} --deployment-name {} --yes",
            self.temporal_name()
        );
        eventually_ok(&line, async || self.temporal.try_line(&line).await).await;
    }

    /// Starts a workflow that stays open, and waits until a worker has pinned it to `build`.
    async fn open_order(&self, id: &str, build: &str) {
        self.temporal
            .cli(&[
                "workflow",
                "start",
                "--type=Order",
                "--task-queue=orders",
                "-w",
                id,
            ])
            .await;
        self.wait_pinned(id, build).await;
    }

    async fn wait_pinned(&self, id: &str, build: &str) {
        let query = format!(
            "WorkflowId='{id}' AND TemporalWorkerDeploymentVersion='{}:{build}'",
            self.temporal_name()
        );
        eventually("the workflow is pinned", async || {
            let listed = self
                .temporal
                .cli(&["workflow", "list", "--query", &query])
                .await;
            listed.get(0).map(drop)
        })
        .await;
    }

    /// Ends the workflow, and gives the build that ran it.
    async fn ship_order(&self, id: &str) -> Value {
        self.temporal
            .cli(&["workflow", "signal", "--name=ship", "-w", id])
            .await;
        self.temporal.cli(&["workflow", "result", "-w", id]).await["result"].clone()
    }

    /// Runs `v1` with the workflow `first` pinned to it, and then makes `v2` current.
    async fn with_a_draining_build(&self, fields: Value) -> (String, String) {
        self.connect(json!({"hostPort": self.temporal.address()}))
            .await;
        self.declare(fields).await;
        let v1 = self.target("v1").await;
        self.becomes_current(&v1).await;
        self.open_order("first", &v1).await;
        let v2 = self.release("v2").await;
        self.becomes_current(&v2).await;
        (v1, v2)
    }

    async fn pod_uids(&self) -> Vec<Value> {
        let pods = self.scope.list("pods").await;
        pods.iter()
            .map(|pod| pod["metadata"]["uid"].clone())
            .collect()
    }

    async fn count_events(&self, reason: &str) -> usize {
        let events = self.scope.events().await;
        events
            .iter()
            .filter(|event| event["reason"] == reason)
            .count()
    }

    /// Waits until the operator has described the Worker Deployment a few more times.
    async fn passes(&self) {
        let described = async || {
            let requests = self.temporal.requests().await;
            requests
                .get("DescribeWorkerDeployment")
                .copied()
                .unwrap_or_default()
        };
        let enough = described().await + 4;
        eventually("more passes", async || {
            (described().await >= enough).then_some(())
        })
        .await;
    }

    async fn has_event(&self, reason: &str) {
        eventually(&format!("the event {reason}"), async || {
            self.scope
                .events()
                .await
                .into_iter()
                .find(|event| event["reason"] == reason)
        })
        .await;
    }
}

fn message(object: &Value) -> String {
    it_tests::harness::condition(object, "Ready")["message"]
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

fn template(tag: &str) -> Value {
    let container = json!({"name": "worker", "image": format!("localhost/orders:{tag}")});
    json!({"spec": {"containers": [container]}})
}

/// A manifest for build `v1`, with `fields` in place of its spec's own.
fn worker(kind: &str, name: &str, fields: Value) -> String {
    let mut spec = json!({
        "workerOptions": {"connectionRef": {"name": "workers"}, "temporalNamespace": "default"},
        "rollout": {"strategy": "AllAtOnce"},
        "sunset": {"scaledownDelay": "0s", "deleteDelay": "0s"},
        "template": template("v1"),
    });
    let own = spec.as_object_mut().unwrap();
    own.extend(fields.as_object().unwrap().clone());
    own.retain(|_, value| !value.is_null());
    json!({"apiVersion": "temporal.io/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}).to_string()
}

/// Waits until the operator has described the Worker Deployment this many more times.
async fn polls(gateway: &Gateway, count: u64) {
    gateway.wait_calls("DescribeWorkerDeployment", count).await;
}
