//! What people, Git and the cluster do to a rollout.

use std::collections::BTreeSet;
use std::sync::Arc;

use domain::workers::desired::DesiredWorker;
use domain::workers::live::{LiveDeployment, Route};
use domain::workers::plan::identity;
use domain::workers::spec::WorkerDeploymentSpec;
use domain::workers::verb::{HOLD, Verb, build_of};
use jiff::Timestamp;
use parking_lot::Mutex;
use ports::Clock;
use serde_json::{Value, from_value, json};

use crate::workers::world::{World, key, spec};

pub fn build_id(tag: &str) -> String {
    build_id_of(&from_value(spec(tag, until_promoted(None), None)).unwrap())
}

pub fn build_id_of(spec: &WorkerDeploymentSpec) -> String {
    DesiredWorker::of("orders", spec)
        .unwrap()
        .derived_build_id()
}

/// No timer ends these steps, so each move of the ramp is the work of one verb.
pub fn until_promoted(gate: Option<Value>) -> Value {
    let step = |percentage: u8| json!({"rampPercentage": percentage, "pause": "UntilPromoted", "gate": gate});
    json!({"strategy": "Progressive", "steps": [step(10), step(50)]})
}

pub struct People {
    pub world: Arc<World>,
    pub deeds: Mutex<Deeds>,
}

#[derive(Default)]
pub struct Deeds {
    tag: &'static str,
    /// Every value that a verb has been given. No two are the same.
    said: Vec<(Verb, String)>,
    /// The builds that a new template has replaced since they were last aborted.
    pub replaced: BTreeSet<String>,
    pub has_lost_status: bool,
    /// The name of each Deployment that has no ready pod, and when its pods are back.
    pub outages: Vec<(String, Timestamp)>,
}

impl Deeds {
    pub fn count(&self, verb: Verb, build_id: &str) -> usize {
        let said = self.said.iter();
        said.filter(|(it, value)| *it == verb && build_of(value) == build_id)
            .count()
    }
}

impl People {
    pub fn new(world: Arc<World>) -> Self {
        let deeds = Mutex::default();
        Self { world, deeds }
    }

    pub fn live(&self) -> LiveDeployment {
        let live = self.world.base.temporal.lock().workers.live.clone();
        live.unwrap_or_default()
    }

    pub fn target(&self) -> &'static str {
        self.deeds.lock().tag
    }

    pub fn release(&self, tag: &'static str, rollout: Value) -> String {
        let last = std::mem::replace(&mut self.deeds.lock().tag, tag);
        if last != tag && !last.is_empty() {
            self.deeds.lock().replaced.insert(build_id(last));
        }
        let mut spec = spec(tag, rollout, Some(2));
        // An abort of a current build needs the Deployment of the one before.
        spec["sunset"]["deleteDelay"] = "24h".into();
        self.world.declare(spec)
    }

    /// A seeded run is short, so it starts where `v2` already ramps beside a build with no Deployment.
    pub fn start_mid_ramp(&self) -> String {
        let (v1, v2) = (build_id("v1"), build_id("v2"));
        let us = identity("shop", "uid-of-shop", None);
        let mut state = self.world.base.temporal.lock();
        let workers = &mut state.workers;
        workers.polling.extend([v1.clone(), v2.clone()]);
        for (age, route) in [(120, Route::Promote(v1)), (60, Route::Ramp(v2, 10))] {
            workers.advance(self.world.later(-age));
            workers.set_manager(&us, &us, &[]).unwrap();
            workers.route(&us, &route, &[]).unwrap();
        }
        drop(state);
        self.release("v2", until_promoted(None))
    }

    /// Each build that has a Deployment gets this many workflows, which end at once.
    pub fn run_workflows(&self, count: usize) -> String {
        let (workloads, now) = (self.world.deployments.all(), self.world.chaos.now());
        let workers = &mut self.world.base.temporal.lock().workers;
        workers.advance(now);
        for build_id in workloads.iter().map(|workload| &workload.build_id) {
            for number in 0..count {
                let id = format!("order-{build_id}-{number}");
                workers.start(&id, build_id, now).unwrap();
            }
        }
        format!("run {count} workflows on each build")
    }

    fn annotate(&self, annotation: &str, value: &str) -> String {
        self.world.workers.change(&key("orders"), |worker| {
            let annotations = &mut worker.meta.annotations;
            annotations.insert(annotation.into(), value.into());
        });
        format!("annotate {annotation}={value}")
    }

    pub fn say(&self, verb: Verb, tag: &str) -> String {
        let mut deeds = self.deeds.lock();
        let value = format!("{}:{}", build_id(tag), deeds.said.len());
        deeds.said.push((verb, value.clone()));
        self.annotate(verb.annotation(), &value)
    }

    pub fn hold(&self, tag: &str) -> String {
        self.annotate(HOLD, &build_id(tag))
    }

    pub fn strip(&self) -> String {
        self.world.workers.change(&key("orders"), |worker| {
            let annotations = &mut worker.meta.annotations;
            for name in Verb::ALL.map(Verb::annotation).into_iter().chain([HOLD]) {
                annotations.remove(name);
            }
        });
        "remove the verbs".into()
    }

    /// Git puts back a value that was given earlier.
    pub fn resync(&self, number: usize) -> String {
        let deeds = self.deeds.lock();
        match deeds.said.get(number % deeds.said.len().max(1)) {
            Some((verb, value)) => format!("again, {}", self.annotate(verb.annotation(), value)),
            None => "nothing".into(),
        }
    }

    /// It happens once, as a second loss within a minute would look like another controller.
    pub fn lose_status(&self) -> String {
        if std::mem::replace(&mut self.deeds.lock().has_lost_status, true) {
            return "nothing".into();
        }
        let workers = &self.world.workers;
        workers.change(&key("orders"), |worker| worker.status = Default::default());
        "lose the status".into()
    }

    pub fn lose_pods(&self, tag: &str, seconds: i64) -> String {
        let (deployments, id) = (&self.world.deployments, build_id(tag));
        let Some(workload) = deployments.all().into_iter().find(|it| it.build_id == id) else {
            return "nothing".into();
        };
        let mut object = deployments.object(&key(&workload.name)).unwrap();
        if let Some(status) = &mut object.status {
            (status.available_replicas, status.conditions) = (None, None);
        }
        deployments.put(object);
        let outage = (workload.name, self.world.later(seconds));
        self.deeds.lock().outages.push(outage);
        format!("{id} has no ready pod for {seconds}s")
    }

    pub fn bring_pods_back(&self) {
        let (deployments, now) = (&self.world.deployments, self.world.chaos.now());
        let mut deeds = self.deeds.lock();
        for (name, _) in deeds.outages.extract_if(.., |(_, due)| *due <= now) {
            if let Some(mut object) = deployments.object(&key(&name)) {
                if let Some(status) = &mut object.status {
                    status.observed_generation = None;
                }
                deployments.put(object);
            }
        }
    }
}
