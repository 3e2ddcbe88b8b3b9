//! One worker and what Kubernetes does to its Deployments: strangers with its labels, deletions in
//! the foreground, an uninstall, and connections that change or lead to another Service.

mod audit;
mod world;

use self::world::{CONNECTIONS, HOME, World};
use super::*;

#[test]
fn survive_every_single_fault() {
    every_single_fault(Children::new);
}

#[test]
fn survive_faults_among_prunes_uninstalls_and_changed_connections() {
    every_seed(1_000, Children::new);
}

struct Children(Arc<World>);

impl Children {
    fn new(chaos: &Arc<Chaos>) -> Self {
        Self(Arc::new(World::new(chaos)))
    }
}

impl Scenario for Children {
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
        let steps = match number {
            0 => vec![world.imitate("v1"), world.release("v1")],
            1 => vec![
                world.pin(30),
                world.refer_to(CONNECTIONS[1]),
                world.release("v2"),
            ],
            2 => vec![world.pin(20), world.lead_astray(12)],
            3 => vec![world.uninstall()],
            4 => vec![world.pin(20), world.delete(true)],
            _ => return None,
        };
        Some(steps.join("; "))
    }

    fn random_step(&self, number: usize, random: &mut Rng) -> String {
        let world = &self.0;
        let build = random.choice(["v1", "v2", "v3"]).unwrap();
        let connection = random.choice(CONNECTIONS).unwrap();
        match if number == 0 { 0 } else { random.u8(..16) } {
            0..=3 => world.release(build),
            4..=7 => world.pin(random.i64(5..60)),
            8 => world.imitate(build),
            9 | 10 => world.refer_to(connection),
            11 => world.respell(connection, random.choice(HOME).unwrap()),
            12 => world.lead_astray(random.i64(1..40)),
            13 => world.uninstall(),
            _ => world.delete(random.u8(..4) > 0),
        }
    }

    fn audit(&self, _: Actor) -> Result<(), String> {
        self.0.audit()
    }

    fn converged(&self) -> Result<(), String> {
        self.0.converged()
    }
}
