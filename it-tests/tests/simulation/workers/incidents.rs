//! The worker of the parent module, where it starts among what others left, and where people pause
//! it, move it to its twin kind and delete it with `skip-drain`, while the autoscaler cache lags.

use domain::connection::pods::PodConnection;
use domain::resource::{Meta, PAUSE_ANNOTATION};
use domain::workers::deployment::Blueprint;
use domain::workers::desired::DesiredWorker;
use domain::workers::live::Route;
use domain::workers::plan::identity;
use domain::workers::pod::Imports;
use domain::workers::spec::WorkerDeploymentSpec;
use domain::workers::{FINALIZER, SKIP_DRAIN, controlled_by};
use ports::Clock;
use serde_json::from_value;

use super::world::key;
use super::*;

const WORKER_CONTROLLER: &str = "temporal-worker-controller/system";

#[test]
fn survive_every_single_fault() {
    every_single_fault(Incidents::new);
}

#[test]
fn survive_faults_among_takeovers_pauses_and_twins() {
    every_seed(1_000, Incidents::new);
}

struct Incidents(Workers);

impl Incidents {
    fn new(chaos: &Arc<Chaos>) -> Self {
        Self(Workers::new(chaos))
    }
}

impl Scenario for Incidents {
    fn operator(&self, process: &Process) -> Operator {
        self.0.operator(process)
    }

    fn scripted_step(&self, number: usize) -> Option<String> {
        let world = &self.0.0;
        let pin = |paused| world.pin(&world.deployments.all()[0], 12, paused);
        let steps = match number {
            0 => vec![world.take_over(false)],
            1 => vec![pin(true), world.release("v2", with_secret_gate(), None)],
            2 => vec![world.change_kind(1)],
            3 => vec![pin(false), world.skip_drain()],
            _ => return None,
        };
        Some(steps.join("; "))
    }

    fn random_step(&self, number: usize, random: &mut Rng) -> String {
        let world = &self.0.0;
        match (number, random.u8(..13)) {
            (0, 0..=3) => world.take_over(random.bool()),
            (0, 4..=6) => world.rebuild_cluster(),
            (0, _) => world.run_unversioned_workers(),
            (_, 0) => world.pause(random.i64(1..60)),
            (_, 1) => world.change_kind(random.i64(0..8)),
            (_, 2) => world.skip_drain(),
            (_, 3) => world.lag_autoscalers(random.i64(1..20)),
            (_, 4) => world.pin_after_scale_down(),
            _ => self.0.random_step(number, random),
        }
    }

    fn audit(&self, actor: Actor) -> Result<(), String> {
        self.0.audit(actor)
    }

    fn converged(&self) -> Result<(), String> {
        self.0.converged()
    }
}

impl World {
    /// The worker controller has made `v1` current, and `v0` still has a pinned workflow. Where the
    /// routing was then rolled back, `v1` must not return without its steps.
    fn take_over(&self, rolled_back: bool) -> String {
        self.release("v1", progressive(), None);
        self.workers.change(&key("orders"), |worker| {
            worker.meta.finalizers.push(FINALIZER.into());
        });
        let owner = controlled_by(&self.workers.get(&key("orders")).unwrap().reference());
        let connection = PodConnection {
            address: "memory:7233".into(),
            ..PodConnection::default()
        };
        for (tag, age) in [("v0", 120), ("v1", 60)] {
            let spec = from_value(spec(tag, progressive(), None)).unwrap();
            let blueprint = Blueprint {
                namespace: "shop",
                owner: &owner,
                desired: &DesiredWorker::of("orders", &spec).unwrap(),
                connection: &connection,
            };
            let build_id = format!("{tag}-theirs");
            let name = format!("orders-{build_id}");
            let mut deployment = blueprint.create(&name, &build_id, 1, &Imports::new());
            deployment.metadata.annotations = None;
            self.deployments.put(deployment);
            self.promote_as(WORKER_CONTROLLER, &build_id, age);
        }
        if rolled_back {
            self.promote_as(WORKER_CONTROLLER, "v0-theirs", 30);
        }
        self.pin(&self.deployments.all()[0], 12, false);
        format!("take over from the worker controller, rolled back: {rolled_back}")
    }

    /// The routing is held by this operator in an earlier cluster, under the same owner scope.
    fn rebuild_cluster(&self) -> String {
        let connection = json!({"address": "memory:7233", "ownerScope": "eu"});
        self.base
            .connections
            .apply(&key("temporal"), from_value(connection).unwrap());
        self.promote_as(&identity("shop", "an-earlier-uid", Some("eu")), "v0", 60);
        self.notes.lock().records_left = true;
        "rebuild the cluster".into()
    }

    fn promote_as(&self, manager: &str, build_id: &str, seconds_ago: i64) {
        let workers = &mut self.base.temporal.lock().workers;
        workers.polling.insert(build_id.into());
        workers.advance(self.later(-seconds_ago));
        let token = workers.set_manager(manager, manager, &[]).unwrap();
        let build_id = build_id.into();
        let route = Route::Promote(build_id);
        workers.route(manager, &route, &token).unwrap();
    }

    fn run_unversioned_workers(&self) -> String {
        let first = spec("v1", progressive(), None);
        let parsed = from_value(first.clone()).unwrap();
        let build_id = DesiredWorker::of("orders", &parsed)
            .unwrap()
            .derived_build_id();
        let mut state = self.base.temporal.lock();
        state.workers.has_unversioned_workers = true;
        state.workers.with_own_queue.insert(build_id);
        drop(state);
        format!("beside unversioned workers, {}", self.declare(first))
    }

    fn annotate(&self, annotation: &str, value: bool) {
        let set = |meta: &mut Meta| {
            meta.annotations
                .insert(annotation.into(), value.to_string());
        };
        self.workers.change(&key("orders"), |w| set(&mut w.meta));
        self.twins.change(&key("orders"), |w| set(&mut w.meta));
    }

    fn pause(&self, seconds: i64) -> String {
        // A pass that is under way may still let a deleted resource go, and the next is not paused.
        let resources = self.resources();
        if resources.is_empty() || resources.iter().any(|worker| worker.meta.deleting) {
            return "nothing".into();
        }
        self.annotate(PAUSE_ANNOTATION, true);
        self.notes.lock().pause = Some((self.chaos.now(), self.later(seconds)));
        format!("pause the worker for {seconds}s")
    }

    fn skip_drain(&self) -> String {
        self.annotate(SKIP_DRAIN, true);
        let uids = self.resources().into_iter().map(|worker| worker.meta.uid);
        let mut notes = self.notes.lock();
        notes.hurried.extend(uids);
        notes.status_lost = true;
        format!("with skip-drain, {}", self.delete())
    }

    /// Applies the spec under the other kind, and prunes the first resource later.
    fn change_kind(&self, seconds: i64) -> String {
        let resources = self.resources();
        let mut notes = self.notes.lock();
        let [worker] = &resources[..] else {
            return "nothing".into();
        };
        if worker.meta.deleting || notes.pause.is_some() {
            return "nothing".into();
        }
        notes.uses_twin = !notes.uses_twin;
        notes.prune = Some(self.later(seconds));
        notes.status_lost = true;
        drop(notes);
        self.declare(json!(worker.spec.as_ref().unwrap()));
        format!("add the twin kind, and prune in {seconds}s")
    }

    /// The delay is longer than the minute within which such a workflow must get a pod.
    fn pin_after_scale_down(&self) -> String {
        let prolong =
            |spec: &mut WorkerDeploymentSpec| spec.sunset.delete_delay = Some("90s".into());
        self.workers.edit(&key("orders"), prolong);
        self.twins.edit(&key("orders"), prolong);
        self.notes.lock().pins_late = true;
        "pin a workflow to the next build that is scaled down".into()
    }

    fn lag_autoscalers(&self, seconds: i64) -> String {
        self.deployments.set_autoscaler_lag(true);
        self.notes.lock().autoscaler_lag_ends = Some(self.later(seconds));
        format!("let the autoscaler cache lag for {seconds}s")
    }

    pub fn has_incident(&self) -> bool {
        let notes = self.notes.lock();
        notes.pause.is_some() || notes.prune.is_some() || notes.autoscaler_lag_ends.is_some()
    }

    /// Does what is due, and plays the garbage collector for a resource that went with `skip-drain`.
    pub fn advance_incidents(&self) {
        let mut workloads = self.deployments.all().into_iter();
        let pins_late = self.notes.lock().pins_late;
        if pins_late && let Some(parked) = workloads.find(|workload| workload.replicas == 0) {
            self.notes.lock().pins_late = false;
            self.chaos
                .note(format!("== {}", self.pin(&parked, 5, false)));
        }
        let (mut notes, now) = (self.notes.lock(), self.chaos.now());
        if notes.pause.take_if(|(_, due)| *due <= now).is_some() {
            self.annotate(PAUSE_ANNOTATION, false);
        }
        if notes.prune.take_if(|due| *due <= now).is_some() {
            if notes.uses_twin {
                self.workers.delete(&key("orders"));
            } else {
                self.twins.delete(&key("orders"));
            }
        }
        let catches_up = notes.autoscaler_lag_ends.take_if(|due| *due <= now);
        if catches_up.is_some() {
            self.deployments.set_autoscaler_lag(false);
        }
        let resources = self.resources();
        for workload in self.deployments.all() {
            let owner = workload.owner.unwrap_or_default();
            if notes.hurried.contains(&owner) && resources.iter().all(|w| w.meta.uid != owner) {
                self.deployments.remove(&key(&workload.name));
                notes.meddled.insert(workload.build_id, now);
            } else if catches_up.is_some() {
                notes.meddled.insert(workload.build_id, now);
            }
        }
    }
}
