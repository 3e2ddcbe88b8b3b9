//! All but the operator: both servers, the pods, and what people do.

use std::collections::BTreeMap;
use std::sync::Arc;

use domain::resource::Key;
use domain::workers::WorkerDeployment;
use domain::workers::connection::TemporalConnection;
use domain::workers::deployment::Workload;
use domain::workers::live::{LiveDeployment, Route};
use domain::workers::template::WorkerResourceTemplate;
use it_tests::memory::workers::Deployments;
use it_tests::memory::{Chaos, Table};
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use ports::Clock;
use serde_json::{Value, from_value, json};

use crate::base::Base;

pub const ON_CALL: &str = "on-call";

pub fn key(name: &str) -> Key {
    Key::new("shop", name)
}

pub struct World {
    pub chaos: Arc<Chaos>,
    pub base: Base,
    pub workers: Arc<Table<WorkerDeployment>>,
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
    /// A deletion met another manager, who alone could delete its versions in Temporal.
    pub records_left: bool,
    /// The UIDs of the Deployments that a person scaled to zero.
    pub zeroed: Vec<String>,
    /// Temporal, as the last audit saw it.
    pub audited: LiveDeployment,
}

impl World {
    pub fn new(chaos: &Arc<Chaos>) -> Self {
        let base = Base::new(chaos);
        let mut state = base.temporal.lock();
        let namespace = state.hold(Default::default());
        state.namespaces.insert("default".into(), namespace);
        drop(state);
        Self {
            chaos: chaos.clone(),
            workers: base.workers.clone(),
            connections: base.temporal_connections.clone(),
            templates: base.templates.clone(),
            deployments: base.deployments.clone(),
            base,
            notes: Mutex::default(),
        }
    }

    /// The workers of a build named `mute…` never poll.
    pub fn tick(&self) {
        self.deployments.run_pods();
        let polling = self
            .deployments
            .all()
            .into_iter()
            .filter(|w| w.pods > 0 && !w.build_id.starts_with("mute"));
        let (mut notes, now) = (self.notes.lock(), self.chaos.now());
        let workers = &mut self.base.temporal.lock().workers;
        workers.polling = polling.map(|workload| workload.build_id).collect();
        workers.advance(now);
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

    fn later(&self, seconds: i64) -> Timestamp {
        self.chaos.now() + SignedDuration::from_secs(seconds)
    }

    fn meddle(&self, version: &Workload) {
        self.notes
            .lock()
            .meddled
            .insert(version.build_id.clone(), self.chaos.now());
    }

    pub fn release(&self, tag: &str, rollout: Value, replicas: Option<i32>) -> String {
        let step = format!(
            "release {tag} by {} with {replicas:?} replicas",
            rollout["strategy"]
        );
        let spec = json!({
            "replicas": replicas,
            "workerOptions": {"connectionRef": {"name": "temporal"}, "temporalNamespace": "default"},
            "rollout": rollout,
            "sunset": {"scaledownDelay": "0s", "deleteDelay": "3s"},
            "template": {"spec": {"containers": [{"name": "worker", "image": format!("orders:{tag}")}]}},
        });
        self.connections.apply(
            &key("temporal"),
            from_value(json!({"hostPort": "memory:7233"})).unwrap(),
        );
        self.workers
            .apply(&key("orders"), from_value(spec).unwrap());
        step
    }

    pub fn delete(&self) -> String {
        self.workers.delete(&key("orders"));
        "delete the worker".into()
    }

    /// As a versioning override does, also to a version that is inactive or drained.
    pub fn pin(&self, version: &Workload, seconds: i64) -> String {
        if version.replicas == 0 {
            return "nothing".into();
        }
        self.meddle(version);
        let workers = &mut self.base.temporal.lock().workers;
        let id = format!("order-{}", workers.workflows.len());
        let outcome = workers.start(&id, &version.build_id, self.later(seconds));
        format!(
            "pin a workflow to {} for {seconds}s: {outcome:?}",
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
        let route = Route::Promote {
            build_id: version.build_id.clone(),
        };
        let outcome = workers
            .set_manager(ON_CALL, ON_CALL, &[])
            .and_then(|token| workers.route(ON_CALL, &route, &token));
        format!(
            "{ON_CALL} promotes {} for {seconds}s: {outcome:?}",
            version.build_id
        )
    }
}
