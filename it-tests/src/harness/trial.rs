//! Releases of good and bad builds under load. One process of `cluster/trial.py` plays every build,
//! beside pods that do nothing.

use std::fs;

use jiff::Timestamp;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Kubelet, Process, Scope, Temporal, eventually, eventually_ok, repository, tool};

/// Many workers share the server, so they poll few partitions, and as seldom as in production.
pub(super) const MANY_WORKERS: [&str; 4] = [
    "matching.numTaskqueueReadPartitions=1",
    "matching.numTaskqueueWritePartitions=1",
    r#"matching.longPollExpirationInterval="60s""#,
    r#"matching.PollerHistoryTTL="5m""#,
];

const QUICK_SIGNALS: [&str; 2] = [
    "system.numConsecutiveWorkflowTaskProblemsToTriggerSearchAttribute=2",
    "frontend.namespaceRPS.visibility=100",
];

/// What is wrong with a build. `trial.py` describes each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    None,
    Workflow,
    FirstTask,
    LaterTask,
    Arrival,
    Activity,
}

impl Fault {
    pub const ALL: [Self; 5] = [
        Self::Workflow,
        Self::FirstTask,
        Self::LaterTask,
        Self::Arrival,
        Self::Activity,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Workflow => "workflow",
            Self::FirstTask => "first-task",
            Self::LaterTask => "later-task",
            Self::Arrival => "arrival",
            Self::Activity => "activity",
        }
    }

    /// Returns the type of workflow that meets this fault.
    pub fn workflow_type(self) -> &'static str {
        match self {
            Self::Arrival => "Subscription",
            _ => "Order",
        }
    }

    /// Returns the error that the fault raises.
    pub fn error(self) -> String {
        format!("unknown field 'coupon' ({})", self.name())
    }
}

/// How soon the server reports a stuck workflow, and how often the SDK sends a heartbeat.
#[derive(Clone, Copy, PartialEq)]
pub enum Timers {
    Default,
    Short,
}

/// A Temporal server, and the process that plays the workers of one Kubernetes namespace.
pub struct Trials {
    player: Process,
    parts: TempDir,
    _kubelet: Kubelet,
    pub temporal: Temporal,
    pub scope: Scope,
}

impl Trials {
    pub async fn start(scope: Scope, timers: Timers) -> Self {
        let parts = tempfile::tempdir().expect("a temporary folder");
        let mut config = Vec::from(MANY_WORKERS);
        let mut command = tool("python");
        if timers == Timers::Short {
            config.extend(QUICK_SIGNALS);
            command.env("HEARTBEAT_SECONDS", "2");
        }
        let temporal = Temporal::with_config(&config).await;
        command
            .arg(repository().join("it-tests/cluster/trial.py"))
            .arg(parts.path())
            .env("TEMPORAL_ADDRESS", temporal.address());
        let connection = json!({
            "apiVersion": "temporal.io/v1alpha1", "kind": "TemporalConnection",
            "metadata": {"name": "workers"}, "spec": {"hostPort": temporal.address()},
        });
        scope.apply(&connection.to_string()).await;
        Self {
            player: Process::spawn("the builds and their load", &mut command),
            parts,
            _kubelet: Kubelet::start(&scope),
            temporal,
            scope,
        }
    }

    /// Returns the worker of this name, which is also that of its task queue.
    pub fn worker(&self, name: &str) -> Trial<'_> {
        Trial {
            trials: self,
            name: name.to_owned(),
        }
    }

    /// Declares a worker, and waits until its good build `v1` is current.
    pub async fn settled_worker(&self, name: &str) -> Trial<'_> {
        let trial = self.worker(name);
        let at_once = json!({"strategy": "AllAtOnce"});
        trial.release("v1", Fault::None, at_once).await;
        trial.becomes_current("v1").await;
        trial
    }

    /// The file gets its name last, so that the player never reads half of it.
    fn play(&self, name: &str, part: Value) {
        let draft = self.parts.path().join(name);
        fs::write(&draft, part.to_string()).expect("a writable folder");
        fs::rename(&draft, draft.with_extension("json")).expect("a writable folder");
    }
}

/// One WorkerDeployment.
pub struct Trial<'a> {
    trials: &'a Trials,
    pub name: String,
}

impl Trial<'_> {
    pub fn manifest(&self, build: &str, rollout: Value) -> String {
        let manifest = json!({
            "apiVersion": "temporal.io/v1alpha1", "kind": "WorkerDeployment",
            "metadata": {"name": self.name},
            "spec": {
                "replicas": 1,
                "workerOptions": {
                    "connectionRef": {"name": "workers"},
                    "temporalNamespace": "default",
                    "unsafeCustomBuildID": build,
                },
                "rollout": rollout,
                "sunset": {"scaledownDelay": "0s"},
                "template": {"spec": {"containers": [{"name": "worker", "image": "localhost/idle"}]}},
            },
        });
        manifest.to_string()
    }

    /// Starts a build's worker, and makes the build the target.
    pub async fn release(&self, build: &str, fault: Fault, rollout: Value) {
        let part = json!({"build": {
            "queue": self.name, "deployment": self.deployment(), "build_id": build, "fault": fault.name(),
        }});
        self.trials.play(&format!("{}-{build}", self.name), part);
        let manifest = self.manifest(build, rollout);
        self.trials.scope.apply(&manifest).await;
    }

    /// Each workflow draws one of `faults`, and plays it on whichever build it runs.
    pub fn start_load(&self, workflow_type: &str, per_second: u32, faults: &[Fault]) {
        let faults = Vec::from_iter(faults.iter().map(|fault| fault.name()));
        let part = json!({"load": {
            "queue": self.name, "workflow_type": workflow_type, "per_second": per_second, "faults": faults,
        }});
        self.trials.play(&format!("{}-load", self.name), part);
    }

    pub fn stop_load(&self) {
        let file = format!("{}-load.json", self.name);
        fs::remove_file(self.trials.parts.path().join(file)).expect("a load that runs");
    }

    /// Returns the IDs of the workflows that the load has started.
    pub fn workflows(&self) -> Vec<String> {
        let logs = self.trials.player.logs();
        let all = logs.lines().filter_map(|it| it.strip_prefix("started "));
        let is_ours = |id: &&str| id.rsplit_once('-').is_some_and(|it| it.0 == self.name);
        all.filter(is_ours).map(String::from).collect()
    }

    pub async fn has_started(&self, count: usize) {
        let what = format!("{} has {count} workflows", self.name);
        let probe = async || (self.workflows().len() >= count).then_some(());
        eventually(&what, probe).await;
    }

    pub async fn annotate(&self, verb: &str, value: &str) {
        let key = format!("temporal.simonemms.com/{verb}");
        let patch = json!({"metadata": {"annotations": {key: value}}});
        self.trials.scope.patch("wd", &self.name, patch).await;
    }

    /// Waits until the status satisfies `holds`, and returns it.
    pub async fn wait(&self, holds: impl Fn(&Value) -> bool) -> Value {
        let scope = &self.trials.scope;
        let worker = scope.wait_for("wd", &self.name, |worker| holds(&worker["status"]));
        worker.await["status"].clone()
    }

    /// Waits for the status to say so, and returns Temporal's routing, which must agree.
    pub async fn becomes_current(&self, build: &str) -> Value {
        self.wait(|status| status["currentVersion"]["buildID"] == build)
            .await;
        let routing = self.routing().await;
        assert_eq!(routing["currentVersionBuildID"], build, "{}", self.name);
        routing
    }

    /// Waits for the target to have this share, and returns the time at which Temporal gave it.
    pub async fn ramps_to(&self, percentage: u8) -> Timestamp {
        let share = Some(f64::from(percentage));
        self.wait(|status| status["targetVersion"]["rampPercentage"].as_f64() == share)
            .await;
        let routing = self.routing().await;
        let found = routing["rampingVersionPercentage"].as_f64();
        assert_eq!(found, share, "{}", self.name);
        ramp_changed_at(&routing)
    }

    /// Waits until the target no longer ramps, and returns the time at which Temporal ended that.
    /// `v1` must then have all of the traffic.
    pub async fn loses_its_ramp(&self) -> Timestamp {
        self.wait(|status| status["targetVersion"]["rampPercentage"].is_null())
            .await;
        let routing = self.becomes_current("v1").await;
        assert_eq!(routing["rampingVersionBuildID"], "", "{}", self.name);
        ramp_changed_at(&routing)
    }

    /// Returns the routing as Temporal's own CLI shows it.
    pub async fn routing(&self) -> Value {
        let name = self.deployment();
        let args = ["worker", "deployment", "describe", "--name", &name];
        let describe = async || self.trials.temporal.try_cli(&args).await;
        eventually_ok(&name, describe).await["routingConfig"].clone()
    }

    /// Merges `status` into that of the build's pod.
    pub async fn set_pod_status(&self, build: &str, status: Value) {
        let scope = &self.trials.scope;
        let is_ours = |pod: &Value| {
            let labels = &pod["metadata"]["labels"];
            labels["temporal.io/deployment-name"] == self.name.as_str()
                && labels["temporal.io/build-id"] == build
        };
        let pod = scope.list("pods").await.into_iter().find(is_ours);
        let pod = pod.expect("the build has a pod");
        let name = pod["metadata"]["name"].as_str().expect("a name");
        scope.patch_status("pods", name, status).await;
    }

    fn deployment(&self) -> String {
        format!("{}/{}", self.trials.scope.name(), self.name)
    }
}

/// A rollout whose one step gives the build half of the new workflows. Null omits the analysis.
pub fn half_ramp(pause: &str, analysis: Value) -> Value {
    let step = json!({"rampPercentage": 50, "pauseDuration": pause});
    let mut rollout = json!({"strategy": "Progressive", "steps": [step]});
    if !analysis.is_null() {
        rollout["analysis"] = analysis;
    }
    rollout
}

fn ramp_changed_at(routing: &Value) -> Timestamp {
    let time = routing["rampingVersionPercentageChangedTime"].as_str();
    time.expect("a time").parse().expect("a time")
}
