//! A worker moves between one template and two groups, of which the second may never poll.

use std::sync::Arc;

use app::reconcile::operator::Operator;
use domain::workers::desired::DesiredWorker;
use domain::workers::spec::WorkerDeploymentSpec;
use fastrand::Rng;
use it_tests::memory::{Chaos, Process};
use serde_json::{Value, from_value, json};

use super::world::spec;
use super::{Workers, progressive};
use crate::engine::{Actor, Scenario, every_seed};

/// This group polls an activity queue of its build's own, unless the build is named `deaf…`.
pub const TASKS: &str = "tasks";

#[test]
fn survive_faults_among_releases_of_groups() {
    every_seed(200, Grouped::new);
}

struct Grouped(Workers);

impl Grouped {
    fn new(chaos: &Arc<Chaos>) -> Self {
        Self(Workers::new(chaos))
    }
}

fn grouped(tag: &str, rollout: Value, replicas: Option<i32>) -> Value {
    let mut spec = spec(tag, rollout, None);
    let deployment = json!({"replicas": replicas, "template": spec["template"].take()});
    spec["workerGroups"] = json!([
        {"name": "flows", "deployment": deployment, "taskQueues": [{"name": "orders"}]},
        {"name": TASKS, "deployment": deployment},
    ]);
    let parsed: WorkerDeploymentSpec = from_value(spec.clone()).unwrap();
    let build_id = DesiredWorker::of("orders", &parsed)
        .unwrap()
        .derived_build_id();
    spec["workerGroups"][1]["taskQueues"] =
        json!([{"name": format!("{build_id}__internal_session_creation")}]);
    spec
}

impl Scenario for Grouped {
    fn operator(&self, process: &Process) -> Operator {
        self.0.operator(process)
    }

    fn scripted_step(&self, _: usize) -> Option<String> {
        None
    }

    fn random_step(&self, _: usize, random: &mut Rng) -> String {
        let Workers(world) = &self.0;
        let version = random.choice(world.deployments.all());
        let rollout = if random.bool() {
            progressive()
        } else {
            json!({"strategy": "AllAtOnce"})
        };
        let replicas = random.bool().then(|| random.i32(1..4));
        match (random.u8(..10), version) {
            (0, _) => world.release("v1", rollout, replicas),
            (1..=4, _) | (_, None) => {
                let tag = random.choice(["v1", "v2", "deaf"]).unwrap();
                world.declare(grouped(tag, rollout, replicas))
            }
            (5 | 6, Some(version)) => world.pin(&version, random.i64(0..40), false),
            (7, Some(version)) => world.toggle_autoscaler(&version, random.i32(1..9)),
            (8, Some(version)) => world.scale_to_zero(&version),
            (_, Some(_)) => world.delete(),
        }
    }

    fn audit(&self, actor: Actor) -> Result<(), String> {
        self.0.audit(actor)
    }

    fn converged(&self) -> Result<(), String> {
        self.0.converged()
    }
}
