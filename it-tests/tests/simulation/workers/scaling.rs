//! A worker sizes itself down to zero, while workflows sleep on its builds and wake.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use app::reconcile::operator::Operator;
use domain::condition::Verdict;
use domain::workers::deployment::Workload;
use domain::workers::heartbeat::Heartbeat;
use domain::workers::live::{QueueKind, VersionId};
use domain::workers::scaling::{Occupancy, Slots};
use domain::workers::status::RunStatus;
use fastrand::Rng;
use it_tests::memory::workers::{TASK_QUEUE, Versioning};
use it_tests::memory::{Chaos, Plan, Process};
use jiff::{SignedDuration, Timestamp};
use ports::Clock;
use serde_json::json;

use super::audit::ensure;
use super::progressive;
use super::world::{World, key, spec};
use crate::engine::{Actor, Scenario, every_seed};

/// A workflow of a build with this name runs one activity for as long as it is open.
const BUSY: &str = "busy";

/// A list of heartbeats is shared for a while, so an activity this young may not show.
const UNSEEN: SignedDuration = SignedDuration::from_secs(45);

#[test]
fn no_fault_leaves_waiting_work_without_a_pod() {
    every_seed(100, Autoscaled::new);
}

struct Autoscaled(Arc<World>);

impl Autoscaled {
    fn new(chaos: &Arc<Chaos>) -> Self {
        Self(Arc::new(World::new(chaos)))
    }
}

fn runs_an_activity(workers: &Versioning, build_id: &str, since: Timestamp) -> bool {
    let mut own = (workers.workflows.values()).filter(|run| run.build_id == build_id);
    build_id.starts_with(BUSY)
        && own.any(|run| run.status == RunStatus::Running && run.started <= since)
}

fn heartbeat(workers: &Versioning, workload: &Workload, pod: i32, now: Timestamp) -> Heartbeat {
    let is_busy = pod == 0 && runs_an_activity(workers, &workload.build_id, now);
    let slots = Slots {
        kind: QueueKind::Activity,
        used: is_busy.into(),
        free: Some(9),
    };
    Heartbeat {
        version: VersionId {
            deployment: "shop/orders".into(),
            build_id: workload.build_id.clone(),
        },
        host: format!("{}-set-{pod}", workload.name),
        was_working: true,
        sent_at: Some(now),
        interval: None,
        activities: None,
        occupancy: Some(Occupancy {
            queue: TASK_QUEUE.into(),
            slots: vec![slots],
        }),
    }
}

/// Sends the heartbeats, and returns since when each build has had a task and no pod, with no
/// fault in the operator's way.
fn tick(world: &World, earlier: &BTreeMap<String, Timestamp>) -> BTreeMap<String, Timestamp> {
    world.tick();
    let (now, workloads) = (world.chaos.now(), world.deployments.all());
    let is_hindered = matches!(world.chaos.state().plan, Plan::OneIn(_));
    let workers = &mut world.base.temporal.lock().workers;
    let (mut beats, mut waiting) = (Vec::new(), BTreeMap::new());
    for workload in &workloads {
        let id = &workload.build_id;
        beats.extend((0..workload.pods).map(|pod| heartbeat(workers, workload, pod, now)));
        if !is_hindered && workload.replicas == 0 && workers.backlog(id).tasks > 0 {
            waiting.insert(id.clone(), earlier.get(id).copied().unwrap_or(now));
        }
    }
    workers.heartbeats = beats;
    // A sleeping workflow needs no pod here, so this replaces the world's own watch.
    let mut notes = world.notes.lock();
    notes.unserved.clear();
    for (id, since) in &waiting {
        if *since + SignedDuration::from_mins(1) < now {
            notes.violation = Some(format!("8: a task of {id} had no pod for 1m"));
        }
    }
    waiting
}

impl Scenario for Autoscaled {
    fn operator(&self, process: &Process) -> Operator {
        let world = self.0.clone();
        let operator = world.base.operator(process);
        process.spawn(async move {
            let mut waiting = BTreeMap::new();
            loop {
                waiting = tick(&world, &waiting);
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        });
        operator
    }

    fn scripted_step(&self, _: usize) -> Option<String> {
        None
    }

    fn random_step(&self, _: usize, random: &mut Rng) -> String {
        let world = &self.0;
        match (random.u8(..10), random.choice(world.deployments.all())) {
            (0..=2, _) | (_, None) => {
                let rollout = if random.bool() {
                    progressive()
                } else {
                    json!({"strategy": "AllAtOnce"})
                };
                let mut spec = spec(random.choice(["v1", "v2", BUSY]).unwrap(), rollout, None);
                spec["autoscaling"] = json!({
                    "minReplicas": 0, "maxReplicas": 3, "targetBacklog": 1,
                    "scaleDownDelay": "10s", "idleAfter": "2m",
                });
                world.declare(spec)
            }
            (3..=7, Some(version)) => {
                let seconds = random.choice([0, 3, 20, 200]).unwrap();
                world.pin(&version, seconds, false)
            }
            // The faults end before a build could fall asleep, so this lets them meet one that has.
            (_, Some(version)) => {
                world.deployments.scale(&key(&version.name), 0);
                format!("put {} to sleep", version.build_id)
            }
        }
    }

    fn audit(&self, _: Actor) -> Result<(), String> {
        let world = &self.0;
        let seen_by = world.chaos.now() - UNSEEN;
        let workers = &world.base.temporal.lock().workers;
        for write in world.deployments.take_writes() {
            let id = &write.before.build_id;
            let replicas = write.after.as_ref().map_or(0, |after| after.replicas);
            ensure(replicas <= 3, || format!("{id} outgrew maxReplicas"))?;
            let is_stopped = write.before.replicas > 0 && replicas == 0;
            ensure(
                !(is_stopped && runs_an_activity(workers, id, seen_by)),
                || format!("8: {id} lost its pods during an activity"),
            )?;
        }
        Ok(())
    }

    fn converged(&self) -> Result<(), String> {
        let world = &self.0;
        if let Some(violation) = world.notes.lock().violation.clone() {
            return Err(violation);
        }
        let workers = &world.base.temporal.lock().workers;
        let mut runs = workers.workflows.values();
        let open = runs.find(|run| run.status == RunStatus::Running);
        ensure(open.is_none(), || format!("{open:?} never ends"))?;
        let sizes = Vec::from_iter(world.deployments.all().iter().map(|it| it.replicas));
        ensure(sizes == [0], || {
            format!("the idle builds have {sizes:?} pods")
        })?;
        let resources = world.resources();
        let is_ready = resources.iter().all(|it| it.verdict() == Verdict::Ready);
        ensure(is_ready, || "the worker is not Ready at zero".into())
    }
}
