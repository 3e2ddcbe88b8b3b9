//! All but the operator: both servers, the pods, and what people do.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use domain::connection::SecretData;
use domain::connection::worker::TemporalConnection;
use domain::resource::{Key, Resource};
use domain::workers::deployment::Workload;
use domain::workers::live::{LiveDeployment, Route};
use domain::workers::spec::WorkerDeploymentSpec;
use domain::workers::status::RunStatus;
use domain::workers::template::WorkerResourceTemplate;
use domain::workers::{TemporalWorkerDeployment, WorkerDeployment};
use it_tests::memory::workers::Deployments;
use it_tests::memory::{Chaos, Table};
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use ports::Clock;
use serde_json::{Value, from_value, json};

use super::groups::TASKS;
use super::routing_audit::History;
use crate::base::Base;

pub const ON_CALL: &str = "on-call";
pub const SECRET_INPUT: &[u8] = br#""s3cret""#;

pub fn key(name: &str) -> Key {
    Key::new("shop", name)
}

pub fn spec(tag: &str, rollout: Value, replicas: Option<i32>) -> Value {
    json!({
        "replicas": replicas,
        "workerOptions": {"connectionRef": {"name": "temporal"}, "temporalNamespace": "default"},
        "rollout": rollout,
        "sunset": {"scaledownDelay": "0s", "deleteDelay": "3s"},
        "template": {"spec": {"containers": [{"name": "worker", "image": format!("orders:{tag}")}]}},
    })
}

pub struct World {
    pub chaos: Arc<Chaos>,
    pub base: Base,
    pub workers: Arc<Table<WorkerDeployment>>,
    pub twins: Arc<Table<TemporalWorkerDeployment>>,
    pub connections: Arc<Table<TemporalConnection>>,
    pub templates: Arc<Table<WorkerResourceTemplate>>,
    pub deployments: Arc<Deployments>,
    pub notes: Mutex<Notes>,
}

#[derive(Default)]
pub struct Notes {
    /// When someone last did something to a build that a running pass may not have seen.
    pub meddled: BTreeMap<String, Timestamp>,
    pub handback: Option<Timestamp>,
    /// Temporal may keep versions that were never ours, or that only another manager could delete.
    pub records_left: bool,
    /// A resource may have gone while its status named work that was left to do.
    pub status_lost: bool,
    /// The UIDs of the Deployments that a person scaled to zero.
    pub zeroed: Vec<String>,
    /// Temporal, as the last audit saw it.
    pub audited: LiveDeployment,
    pub history: History,
    /// The manifest names the older kind.
    pub uses_twin: bool,
    /// When the resource of the kind that the manifest no longer names is deleted.
    pub prune: Option<Timestamp>,
    /// When the resource was paused, and when it is resumed.
    pub pause: Option<(Timestamp, Timestamp)>,
    /// The next build that is scaled down gets a pinned workflow.
    pub pins_late: bool,
    pub autoscaler_lag_ends: Option<Timestamp>,
    /// The UIDs of the resources that were deleted with `skip-drain`.
    pub hurried: BTreeSet<String>,
    /// Since when each build has had an open workflow and no pod, with nothing in the operator's way.
    pub unserved: BTreeMap<String, Timestamp>,
    /// An invariant that the passing of time broke, and no write.
    pub violation: Option<String>,
}

impl World {
    pub fn new(chaos: &Arc<Chaos>) -> Self {
        let mut base = Base::new(chaos);
        let input = SecretData([("input".into(), SECRET_INPUT.into())].into());
        base.secrets.0.insert(key("gate"), Arc::new(input));
        let mut state = base.temporal.lock();
        let namespace = state.hold(Default::default());
        state.namespaces.insert("default".into(), namespace);
        drop(state);
        Self {
            chaos: chaos.clone(),
            workers: base.workers.clone(),
            twins: base.temporal_workers.clone(),
            connections: base.temporal_connections.clone(),
            templates: base.templates.clone(),
            deployments: base.deployments.clone(),
            base,
            notes: Mutex::default(),
        }
    }

    /// The resources of both kinds, under one type.
    pub fn resources(&self) -> Vec<Resource<WorkerDeployment>> {
        let twins = self.twins.all().into_iter().map(|twin| Resource {
            meta: twin.meta.clone(),
            spec: twin.spec.clone(),
            status: twin.status.clone(),
        });
        let workers = self.workers.all().into_iter().map(Arc::unwrap_or_clone);
        workers.chain(twins).collect()
    }

    /// The specs that the last passes confirmed, which an edit may have replaced since.
    pub fn confirmed_specs(&self) -> Vec<WorkerDeploymentSpec> {
        let worker = self.workers.confirmed().pop().map(|w| w.spec.clone());
        let twin = self.twins.confirmed().pop().map(|twin| twin.spec.clone());
        worker.into_iter().chain(twin).flatten().collect()
    }

    /// The workers of a build named `mute…` never poll.
    pub fn tick(&self) {
        self.advance_incidents();
        self.watch_pinned_work();
        self.deployments.run_pods();
        let polling = self
            .deployments
            .all()
            .into_iter()
            .filter(|w| w.pods > 0 && !w.build_id.starts_with("mute"));
        let (mut notes, now) = (self.notes.lock(), self.chaos.now());
        let workers = &mut self.base.temporal.lock().workers;
        workers.polling = polling.map(|workload| workload.build_id).collect();
        for part in self.deployments.all() {
            let polls = part.pods > 0 && !part.build_id.starts_with("deaf");
            if polls && part.group.as_deref() == Some(TASKS) {
                workers.with_own_queue.insert(part.build_id);
            }
        }
        workers.advance(now);
        // Someone deletes the workflows that `skip-drain` or a lost race has stranded.
        let builds = BTreeSet::from_iter(self.deployments.all().into_iter().map(|w| w.build_id));
        workers
            .workflows
            .retain(|_, run| run.status != RunStatus::Running || builds.contains(&run.build_id));
        for stopped in self.deployments.all().iter().filter(|w| w.replicas == 0) {
            // On a version that takes new work, such a zero is the person's to undo.
            if notes.zeroed.contains(&stopped.uid)
                && stopped.stage.takes_autoscaler()
                && workers.status_of(&stopped.build_id).takes_new_work()
            {
                self.deployments.scale(&key(&stopped.name), 1);
                notes.meddled.insert(stopped.build_id.clone(), now);
            }
        }
        if notes.handback.take_if(|due| *due <= now).is_some() {
            // This is what the status advises after any change by hand.
            let ours = domain::workers::plan::identity("shop", "uid-of-shop", None);
            let _gone = workers.set_manager(ON_CALL, &ours, &[]);
            notes.audited.manager = ours;
        }
    }

    pub fn later(&self, seconds: i64) -> Timestamp {
        self.chaos.now() + SignedDuration::from_secs(seconds)
    }

    pub fn meddle(&self, version: &Workload) {
        self.notes
            .lock()
            .meddled
            .insert(version.build_id.clone(), self.chaos.now());
    }

    pub fn release(&self, tag: &str, rollout: Value, replicas: Option<i32>) -> String {
        self.declare(spec(tag, rollout, replicas))
    }

    pub fn declare(&self, spec: Value) -> String {
        if self.base.connections.all().is_empty() {
            let connection = from_value(json!({"hostPort": "memory:7233"})).unwrap();
            self.connections.apply(&key("temporal"), connection);
        }
        let step = format!("declare {spec}");
        let spec = from_value(spec).unwrap();
        if self.notes.lock().uses_twin {
            self.twins.apply(&key("orders"), spec);
        } else {
            self.workers.apply(&key("orders"), spec);
        }
        step
    }

    pub fn delete(&self) -> String {
        self.workers.delete(&key("orders"));
        self.twins.delete(&key("orders"));
        "delete the worker".into()
    }

    /// As a versioning override does, also to a version that is drained and has no pods.
    pub fn pin(&self, version: &Workload, seconds: i64, paused: bool) -> String {
        self.meddle(version);
        let workers = &mut self.base.temporal.lock().workers;
        let id = format!("order-{:?}", self.chaos.elapsed());
        let outcome = workers.start(&id, &version.build_id, self.later(seconds));
        if paused && let Some(run) = workers.workflows.get_mut(&id) {
            run.paused_until = run.ends;
        }
        format!(
            "pin a workflow to {} for {seconds}s, paused: {paused}: {outcome:?}",
            version.build_id
        )
    }

    /// Like a HorizontalPodAutoscaler, it does nothing to a Deployment at zero, so none gets one.
    pub fn toggle_autoscaler(&self, version: &Workload, replicas: i32) -> String {
        let key = key(&version.name);
        let attach = version.replicas > 0 && !self.deployments.is_autoscaled(&key);
        self.meddle(version);
        self.deployments.set_autoscaled(&key, attach);
        if attach {
            self.deployments.scale(&key, replicas);
        }
        format!("autoscale {} to {replicas}: {attach}", version.build_id)
    }

    pub fn scale_to_zero(&self, version: &Workload) -> String {
        let key = key(&version.name);
        if self.deployments.is_autoscaled(&key) {
            return "nothing".into();
        }
        self.meddle(version);
        self.notes.lock().zeroed.push(version.uid.clone());
        self.deployments.scale(&key, 0);
        format!("scale {} to zero", version.build_id)
    }

    pub fn intervene(&self, version: &Workload, seconds: i64) -> String {
        self.meddle(version);
        self.notes.lock().handback = Some(self.later(seconds));
        let workers = &mut self.base.temporal.lock().workers;
        let route = Route::Promote(version.build_id.clone());
        let outcome = workers
            .set_manager(ON_CALL, ON_CALL, &[])
            .and_then(|token| workers.route(ON_CALL, &route, &token));
        format!(
            "{ON_CALL} promotes {} for {seconds}s: {outcome:?}",
            version.build_id
        )
    }
}
