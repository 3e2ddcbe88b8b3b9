//! Workers whose size changes. Each pod is a process of `cluster/scaled_worker.py`.

use serde_json::{Value, json};

use super::trial::MANY_WORKERS;
use super::{Kubelet, Process, Scope, Temporal, is_ready, repository, tool};

pub(super) const SCRIPT: &str = "it-tests/cluster/scaled_worker.py";

/// With these flags, the operator keeps up with workers that send a heartbeat every two seconds.
pub const QUICK_SCALING: [&str; 2] = ["--idle-after=5s", "--worker-check-period=8s"];

/// A `spec.autoscaling` that, with `QUICK_SCALING`, reaches zero as soon as Temporal's rates allow.
pub fn quick_autoscaling(most: u32) -> Value {
    json!({"minReplicas": 0, "maxReplicas": most, "scaleDownDelay": "5s"})
}

/// A Temporal server, a kubelet, and an unversioned worker that calls the others.
pub struct ScaledWorkers {
    _kubelet: Kubelet,
    _caller: Process,
    pub temporal: Temporal,
    pub scope: Scope,
}

impl ScaledWorkers {
    /// The task queue of the unversioned worker.
    pub const CALLER: &str = "caller";

    pub async fn start(scope: Scope, more_config: &[&str]) -> Self {
        let temporal = Temporal::with_config(&[&MANY_WORKERS[..], more_config].concat()).await;
        let connection = json!({
            "apiVersion": "temporal.io/v1alpha1", "kind": "TemporalConnection",
            "metadata": {"name": "workers"}, "spec": {"hostPort": temporal.address()},
        });
        scope.apply(&connection.to_string()).await;
        let mut caller = tool("python");
        caller
            .arg(repository().join(SCRIPT))
            .env("TEMPORAL_ADDRESS", temporal.address())
            .env("TASK_QUEUE", Self::CALLER);
        Self {
            _kubelet: Kubelet::start(&scope),
            _caller: Process::spawn("the caller", &mut caller),
            temporal,
            scope,
        }
    }

    /// Returns a worker that polls the task queue of its own name. `sizing` goes into its spec.
    pub fn manifest(name: &str, build: &str, sizing: Value) -> Value {
        let mut spec = sizing;
        spec["workerOptions"] = json!({
            "connectionRef": {"name": "workers"}, "temporalNamespace": "default", "unsafeCustomBuildID": build,
        });
        spec["rollout"] = json!({"strategy": "AllAtOnce"});
        spec["template"] = json!({"spec": {"containers": [{
            "name": "worker", "image": "localhost/scaled",
            "env": [{"name": "TASK_QUEUE", "value": name}, {"name": "HEARTBEAT_SECONDS", "value": "2"}],
        }]}});
        json!({
            "apiVersion": "temporal.io/v1alpha1", "kind": "WorkerDeployment",
            "metadata": {"name": name}, "spec": spec,
        })
    }

    /// Waits until the build is current, and returns the name of its Deployment.
    pub async fn release(&self, name: &str, build: &str, sizing: Value) -> String {
        let manifest = Self::manifest(name, build, sizing);
        self.scope.apply(&manifest.to_string()).await;
        let is_current = |worker: &Value| {
            is_ready(worker) && worker["status"]["currentVersion"]["buildID"] == build
        };
        let worker = self.scope.wait_for("wd", name, is_current).await;
        let deployment = &worker["status"]["currentVersion"]["deployment"]["name"];
        deployment.as_str().expect("a Deployment").to_owned()
    }

    /// Returns how many pods the Deployment asks for.
    pub async fn replicas(&self, deployment: &str) -> u64 {
        let found = self.scope.get("deployments", deployment).await;
        let replicas = found.and_then(|found| found["spec"]["replicas"].as_u64());
        replicas.expect("a Deployment")
    }

    /// Waits until the Deployment neither asks for a pod nor has one.
    pub async fn reaches_zero(&self, deployment: &str) {
        let is_empty = |found: &Value| {
            found["spec"]["replicas"] == 0 && found["status"]["replicas"].as_u64().unwrap_or(0) == 0
        };
        self.scope
            .wait_for("deployments", deployment, is_empty)
            .await;
    }

    /// Runs `temporal workflow` with these words on the workflow of this ID.
    pub async fn workflow(&self, id: &str, words: &str) -> Value {
        let line = format!("workflow {words} --workflow-id={id}");
        self.temporal.cli(&Vec::from_iter(line.split(' '))).await
    }

    pub async fn start_workflow(&self, id: &str, kind: &str, queue: &str, inputs: &[Value]) {
        let mut words = format!("start --type={kind} --task-queue={queue}");
        words.extend(inputs.iter().map(|input| format!(" --input={input}")));
        self.workflow(id, &words).await;
    }

    /// Has the caller send activities to the queue, in a workflow that returns how many were cut off.
    pub async fn start_activities(&self, id: &str, queue: &str, count: u32, seconds: u64) {
        let inputs = [json!(queue), json!(count), json!(seconds)];
        self.start_workflow(id, "Activities", Self::CALLER, &inputs)
            .await;
    }

    pub async fn result(&self, id: &str) -> Value {
        self.workflow(id, "result").await["result"].clone()
    }
}
