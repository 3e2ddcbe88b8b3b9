//! The servers and the resources of the table of verdicts, and what each step does to them.

use domain::{GROUP, WORKER_GROUP};
use it_tests::harness::{Kubelet, Operator, Relay, Scope, Temporal, eventually_ok, free_port};
use it_tests::manifests::{attribute, endpoint, namespace, schedule, task_queue};
use serde_json::{Value, json};

use crate::operations::prometheus::Prometheus;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject {
    pub group: &'static str,
    pub kind: &'static str,
    pub name: &'static str,
}

impl Subject {
    const fn new(group: &'static str, kind: &'static str, name: &'static str) -> Self {
        Self { group, kind, name }
    }

    const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub fn resource(&self) -> String {
        format!("{}.{}", self.kind, self.group)
    }
}

const CONNECTION: Subject = Subject::new(GROUP, "Connection", "temporal");
/// It shares its kind and its name with `CONNECTION`, so only the group tells their alerts apart.
const WORKER_CONNECTION: Subject = Subject::new(WORKER_GROUP, "Connection", "temporal");
const OLDER_CONNECTION: Subject = Subject::new(WORKER_GROUP, "TemporalConnection", "older");
const NAMESPACE: Subject = Subject::new(GROUP, "Namespace", "shop");
const ATTRIBUTE: Subject = Subject::new(GROUP, "SearchAttribute", "customer");
const ENDPOINT: Subject = Subject::new(GROUP, "NexusEndpoint", "shop-api");
pub const SCHEDULE: Subject = Subject::new(GROUP, "Schedule", "report");
const TASK_QUEUE: Subject = Subject::new(GROUP, "TaskQueue", "invoices");
pub const WORKER: Subject = Subject::new(WORKER_GROUP, "WorkerDeployment", "orders");
pub const OLDER_WORKER: Subject = Subject::new(WORKER_GROUP, "TemporalWorkerDeployment", "billing");
pub const TEMPLATE: Subject = Subject::new(WORKER_GROUP, "WorkerResourceTemplate", "budget");
pub const POOL: Subject = Subject::new(WORKER_GROUP, "WorkerPool", "files");

pub const CONNECTIONS: [Subject; 3] = [CONNECTION, WORKER_CONNECTION, OLDER_CONNECTION];
pub const OBJECTS: [Subject; 5] = [NAMESPACE, ATTRIBUTE, ENDPOINT, SCHEDULE, TASK_QUEUE];
pub const EVERY_KIND: [Subject; 12] = [
    CONNECTION,
    WORKER_CONNECTION,
    OLDER_CONNECTION,
    NAMESPACE,
    ATTRIBUTE,
    ENDPOINT,
    SCHEDULE,
    TASK_QUEUE,
    WORKER,
    OLDER_WORKER,
    TEMPLATE,
    POOL,
];

/// These kinds fail in a new resource, since their fields are immutable or others depend on them.
pub const MISTAKES: [Subject; 7] = [
    CONNECTION.named("malformed"),
    WORKER_CONNECTION.named("malformed"),
    OLDER_CONNECTION.named("malformed"),
    NAMESPACE.named("brief"),
    ATTRIBUTE.named("reserved"),
    ENDPOINT.named("misnamed"),
    TASK_QUEUE.named("weightless"),
];

#[derive(Clone, Copy, Debug)]
pub enum Change {
    /// The template's worker is not among what is applied.
    ApplyDuringAnOutage,
    /// The template's worker comes too. No pod runs yet.
    EndTheOutage,
    RunPods,
    Pause,
    /// One worker promotes its new build at once, and the other ramps it for an hour.
    ResumeAndRelease,
    MakeMistakes,
    HaveIncidents,
}

pub struct World {
    pub scope: Scope,
    pub prometheus: Prometheus,
    temporal: Temporal,
    relay: Relay,
    kubelet: Option<Kubelet>,
    _operator: Operator,
}

impl World {
    pub async fn start() -> Self {
        let metrics = format!("127.0.0.1:{}", free_port());
        let (scope, temporal, prometheus) = tokio::join!(
            Scope::new(),
            Temporal::with_config(&[r#"system.namespaceMinRetentionLocal="48h""#]),
            Prometheus::start(&metrics, &[]),
        );
        let args = [
            "--worker-poll-period=500ms",
            "--metrics-bind-address",
            &metrics,
        ];
        Self {
            _operator: Operator::start(&[&scope], &args).await,
            relay: Relay::start(temporal.address()).await,
            kubelet: None,
            scope,
            prometheus,
            temporal,
        }
    }

    pub async fn make(&mut self, change: Change) {
        match change {
            Change::ApplyDuringAnOutage => {
                self.relay.cut().await;
                self.apply_first().await;
            }
            Change::EndTheOutage => {
                self.relay.mend();
                let steps = json!([{"rampPercentage": 25, "pauseDuration": "1h"}]);
                let rollout = json!({"strategy": "Progressive", "steps": steps});
                let spec = worker(OLDER_WORKER, OLDER_CONNECTION, rollout);
                self.apply(OLDER_WORKER, spec).await;
            }
            Change::RunPods => self.kubelet = Some(Kubelet::start(&self.scope)),
            Change::Pause => self.set_paused(&EVERY_KIND, true).await,
            Change::ResumeAndRelease => {
                self.set_paused(&EVERY_KIND, false).await;
                self.release(WORKER, "v2").await;
                self.release(OLDER_WORKER, "v2").await;
            }
            Change::MakeMistakes => self.make_mistakes().await,
            Change::HaveIncidents => self.have_incidents().await,
        }
    }

    async fn apply_first(&self) {
        let address = self.relay.address();
        self.apply(CONNECTION, json!({"address": address})).await;
        self.apply(WORKER_CONNECTION, json!({"hostPort": address}))
            .await;
        self.apply(OLDER_CONNECTION, json!({"hostPort": address}))
            .await;
        for (subject, manifest) in [
            (NAMESPACE, namespace("shop")),
            (ATTRIBUTE, attribute("shop", "Customer", "Keyword")),
            (ENDPOINT, endpoint("shop", "shop-api")),
            (SCHEDULE, schedule("shop", "report")),
            (TASK_QUEUE, task_queue("shop", "invoices")),
        ] {
            self.apply(subject, manifest.0["spec"].clone()).await;
        }
        let rollout = json!({"strategy": "AllAtOnce"});
        // Only an autoscaled worker has the series of load.
        let mut spec = worker(WORKER, WORKER_CONNECTION, rollout);
        spec.as_object_mut().unwrap().remove("replicas");
        spec["autoscaling"] = json!({"maxReplicas": 1});
        self.apply(WORKER, spec).await;
        let budget = json!({
            "apiVersion": "policy/v1", "kind": "PodDisruptionBudget",
            "spec": {"selector": {"matchLabels": {}}, "maxUnavailable": 1},
        });
        let parent = json!({"name": OLDER_WORKER.name});
        self.apply(
            TEMPLATE,
            json!({"workerDeploymentRef": parent, "template": budget}),
        )
        .await;
        let pool = json!({
            "replicas": 1,
            "workerOptions": worker_options(OLDER_CONNECTION),
            "template": {"spec": {"containers": [{"name": "worker", "image": "localhost/files:v1"}]}},
        });
        self.apply(POOL, pool).await;
    }

    async fn make_mistakes(&self) {
        let no_such_port = "127.0.0.1:99999";
        let no_weight = json!({"workflow": {"fairnessWeights": {"gold": 0}}});
        let specs = [
            json!({"address": no_such_port}),
            json!({"hostPort": no_such_port}),
            json!({"hostPort": no_such_port}),
            namespace("brief").with(json!({"retention": "1d"})).0["spec"].clone(),
            attribute("shop", "WorkflowId", "Keyword").0["spec"].clone(),
            endpoint("shop", "no_underscores").0["spec"].clone(),
            task_queue("shop", "weightless").with(no_weight).0["spec"].clone(),
        ];
        for (subject, spec) in MISTAKES.into_iter().zip(specs) {
            self.apply(subject, spec).await;
        }

        let mut broken = pod(WORKER, "broken");
        let variables = broken["spec"]["containers"][0]["env"].as_array_mut();
        variables
            .unwrap()
            .push(json!({"name": "BROKEN", "value": "1"}));
        let gate = json!({"workflowType": "SmokeTest", "input": {"customer": "test"}});
        let mislabelled = json!({"metadata": {"labels": {"team": "not a label"}}});
        for (subject, spec) in [
            (
                WORKER,
                json!({"template": broken, "rollout": {"gate": gate}}),
            ),
            (
                OLDER_WORKER,
                json!({"template": pod(OLDER_WORKER, "missing"), "progressDeadlineSeconds": 2}),
            ),
            (SCHEDULE, json!({"schedule": {"cron": ["0 25 * * *"]}})),
            (
                TEMPLATE,
                json!({"template": {"spec": {"maxUnavailable": "lots"}}}),
            ),
            (POOL, json!({"template": mislabelled})),
        ] {
            self.edit(subject, spec).await;
        }
    }

    async fn have_incidents(&self) {
        let take_the_routing = format!(
            "worker deployment manager-identity set --manager-identity on-call \
             --deployment-name {}/{} --yes",
            self.scope.name(),
            WORKER.name
        );
        eventually_ok(&take_the_routing, async || {
            self.temporal.try_line(&take_the_routing).await
        })
        .await;
        self.release(WORKER, "v3").await;

        let back = json!({"template": pod(OLDER_WORKER, "v1"), "progressDeadlineSeconds": 600});
        self.edit(OLDER_WORKER, back).await;
        self.scope
            .wait_ready(&OLDER_WORKER.resource(), OLDER_WORKER.name)
            .await;
        self.crash(&pod(OLDER_WORKER, "v1")).await;

        self.set_paused(&[SCHEDULE], true).await;
        self.scope.delete(&SCHEDULE.resource(), SCHEDULE.name).await;
    }

    /// Reports the pods of this template as a kubelet reports those in a crash loop.
    async fn crash(&self, template: &Value) {
        let container = &template["spec"]["containers"][0];
        let status = json!({
            "conditions": [{"type": "Ready", "status": "False", "lastTransitionTime": jiff::Timestamp::now()}],
            "containerStatuses": [{
                "name": container["name"], "image": container["image"], "imageID": "", "ready": false,
                "restartCount": 5, "state": {"waiting": {"reason": "CrashLoopBackOff"}},
            }],
        });
        for pod in self.scope.list("pods").await {
            if pod["spec"]["containers"][0]["image"] == container["image"] {
                let name = pod["metadata"]["name"].as_str().unwrap();
                self.scope.patch_status("pods", name, status.clone()).await;
            }
        }
    }

    async fn apply(&self, subject: Subject, spec: Value) {
        let version = if subject.group == GROUP {
            domain::VERSION
        } else {
            "v1alpha1"
        };
        let manifest = json!({
            "apiVersion": format!("{}/{version}", subject.group), "kind": subject.kind,
            "metadata": {"name": subject.name}, "spec": spec,
        });
        self.scope.apply(&manifest.to_string()).await;
    }

    async fn edit(&self, subject: Subject, spec: Value) {
        self.scope
            .patch(&subject.resource(), subject.name, json!({"spec": spec}))
            .await;
    }

    async fn release(&self, worker: Subject, tag: &str) {
        self.edit(worker, json!({"template": pod(worker, tag)}))
            .await;
    }

    async fn set_paused(&self, subjects: &[Subject], paused: bool) {
        for subject in subjects {
            self.scope
                .set_paused(&subject.resource(), subject.name, paused)
                .await;
        }
    }
}

fn worker_options(connection: Subject) -> Value {
    json!({"connectionRef": {"name": connection.name}, "temporalNamespace": "default"})
}

fn worker(worker: Subject, connection: Subject, rollout: Value) -> Value {
    json!({
        "replicas": 1,
        "workerOptions": worker_options(connection),
        "rollout": rollout,
        "sunset": {},
        "template": pod(worker, "v1"),
    })
}

/// Each worker has an image and a task queue of its own.
fn pod(worker: Subject, tag: &str) -> Value {
    let container = json!({
        "name": "worker",
        "image": format!("localhost/orders-{}:{tag}", worker.name),
        "env": [{"name": "TASK_QUEUE", "value": worker.name}],
    });
    json!({"spec": {"containers": [container]}})
}
