//! One versioned worker. Its team releases, rolls back and deletes it, while workflows are pinned
//! to its builds, autoscalers come and go, and someone on call takes the routing.

mod aborts;
mod audit;
mod children;
mod groups;
mod health;
mod incidents;
mod pools;
mod routing_audit;
mod scaling;
mod templates;
mod world;

use std::sync::Arc;
use std::time::Duration;

use app::reconcile::operator::Operator;
use fastrand::Rng;
use it_tests::memory::{Chaos, Process, Table};
use serde_json::json;

use self::world::{World, spec};
use crate::engine::{Actor, Scenario, every_seed, every_single_fault};

const CUSTOM_BUILD: &str = "custom";

#[test]
fn survive_every_single_fault() {
    every_single_fault(Workers::new);
}

#[test]
fn survive_faults_among_releases_and_incidents() {
    every_seed(2_000, Workers::new);
}

struct Workers(Arc<World>);

impl Workers {
    fn new(chaos: &Arc<Chaos>) -> Self {
        Self(Arc::new(World::new(chaos)))
    }
}

impl Scenario for Workers {
    fn operator(&self, process: &Process) -> Operator {
        let world = self.0.clone();
        let operator = world.base.operator(process);
        process.spawn(async move {
            loop {
                world.tick();
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        });
        operator
    }

    fn scripted_step(&self, number: usize) -> Option<String> {
        let world = &self.0;
        Some(match number {
            0 => world.release("v1", json!({"strategy": "AllAtOnce"}), Some(2)),
            1 => {
                let pinned = world.pin(&world.deployments.all()[0], 25, false);
                format!("{pinned}; {}", world.release("v2", progressive(), None))
            }
            2 => world.delete(),
            _ => return None,
        })
    }

    fn random_step(&self, _: usize, random: &mut Rng) -> String {
        let world = &self.0;
        let version = random.choice(world.deployments.all());
        match (random.u8(..12), version) {
            (0..=3, _) | (_, None) => {
                let tag = random
                    .choice(["v1", "v1", "v2", "v2", "v3", "broken", "mute"])
                    .unwrap();
                let rollout = match random.u8(..7) {
                    0..=2 => json!({"strategy": "AllAtOnce"}),
                    3 | 4 => progressive(),
                    5 => with_secret_gate(),
                    _ => json!({"strategy": "Manual"}),
                };
                let mut spec = spec(tag, rollout, random.bool().then(|| random.i32(1..4)));
                if tag.starts_with('v') && random.u8(..5) == 0 {
                    spec["workerOptions"]["unsafeCustomBuildID"] = CUSTOM_BUILD.into();
                }
                if random.u8(..4) == 0 {
                    spec["sunset"]["deleteDelay"] = "90s".into();
                }
                world.declare(spec)
            }
            (4..=6, Some(version)) => world.pin(&version, random.i64(0..40), random.u8(..3) == 0),
            (7, Some(version)) => world.toggle_autoscaler(&version, random.i32(1..9)),
            (8, Some(version)) => world.scale_to_zero(&version),
            (9 | 10, Some(version)) => world.intervene(&version, random.i64(1..30)),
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

fn with_secret_gate() -> serde_json::Value {
    let mut rollout = progressive();
    rollout["gate"]["inputFrom"] = json!({"secretKeyRef": {"name": "gate", "key": "input"}});
    rollout
}

fn progressive() -> serde_json::Value {
    json!({
        "strategy": "Progressive",
        "steps": [{"rampPercentage": 50, "pauseDuration": "2s"}],
        "gate": {"workflowType": "SmokeTest"},
    })
}
