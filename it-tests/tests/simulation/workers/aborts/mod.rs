//! The worker of the parent module, whose ramps someone on call aborts, retries, promotes and holds,
//! while Git puts old annotations back, the status is lost and pods fail.

mod audit;
mod people;

use domain::workers::verb::Verb;
use parking_lot::Mutex;

use self::audit::Ledger;
use self::people::{People, build_id, until_promoted};
use super::*;

#[test]
fn survive_every_single_fault() {
    every_single_fault(Aborts::new);
}

#[test]
fn a_failed_analysis_aborts_under_every_single_fault() {
    every_single_fault(|chaos| Aborts {
        story: of_analysis,
        ..Aborts::new(chaos)
    });
}

#[test]
fn survive_faults_among_verbs_and_losses() {
    every_seed(500, Aborts::new);
}

/// What was done, and the current build's tag and the ramp's percentage that it must lead to.
type Step = (Vec<String>, &'static str, Option<f32>);

fn of_verbs(people: &People, number: usize) -> Option<Step> {
    let release = |tag| people.release(tag, until_promoted(None));
    let say = |verb| people.say(verb, "v2");
    Some(match number {
        0 => (vec![release("v1")], "v1", None),
        1 => (vec![release("v2")], "v1", Some(10.0)),
        2 => (vec![say(Verb::Abort)], "v1", None),
        3 => (vec![people.strip(), people.lose_status()], "v1", None),
        4 => {
            let steps = vec![people.resync(0), say(Verb::Retry), say(Verb::PromoteFull)];
            (steps, "v2", None)
        }
        5 => (vec![say(Verb::Abort)], "v1", None),
        _ => return None,
    })
}

fn of_analysis(people: &People, number: usize) -> Option<Step> {
    let release = |tag| people.release(tag, until_promoted(None));
    Some(match number {
        0 => (vec![release("v1")], "v1", None),
        1 => (vec![release("broken")], "v1", Some(10.0)),
        2 => (vec![people.run_workflows(30)], "v1", None),
        _ => return None,
    })
}

struct Aborts {
    story: fn(&People, usize) -> Option<Step>,
    workers: Workers,
    people: Arc<People>,
    ledger: Mutex<Ledger>,
    /// The current build, and the ramp's percentage, that a step of the story must end with.
    expected: Mutex<Option<(String, Option<f32>)>>,
}

impl Aborts {
    fn new(chaos: &Arc<Chaos>) -> Self {
        let workers = Workers::new(chaos);
        Self {
            story: of_verbs,
            people: Arc::new(People::new(workers.0.clone())),
            workers,
            ledger: Mutex::default(),
            expected: Mutex::default(),
        }
    }
}

impl Scenario for Aborts {
    fn operator(&self, process: &Process) -> Operator {
        let people = self.people.clone();
        process.spawn(async move {
            loop {
                people.bring_pods_back();
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        });
        self.workers.operator(process)
    }

    fn scripted_step(&self, number: usize) -> Option<String> {
        let (steps, current, ramp) = (self.story)(&self.people, number)?;
        *self.expected.lock() = Some((build_id(current), ramp));
        Some(steps.join("; "))
    }

    fn random_step(&self, number: usize, random: &mut Rng) -> String {
        let (people, world) = (&self.people, &self.workers.0);
        let any = random.choice(["v1", "v2", "v3"]).unwrap();
        let tag = if random.u8(..6) == 0 {
            any
        } else {
            people.target()
        };
        let version = random.choice(world.deployments.all());
        match (number, random.u8(..18), version) {
            (0, ..) => people.start_mid_ramp(),
            (_, 0..=2, _) => {
                let rollout = match random.u8(..6) {
                    0 => json!({"strategy": "AllAtOnce"}),
                    1 => json!({"strategy": "Manual"}),
                    2 => until_promoted(Some(with_secret_gate()["gate"].clone())),
                    _ => until_promoted(None),
                };
                people.release(any, rollout)
            }
            (_, 3..=5, _) => people.say(Verb::Abort, tag),
            (_, 6 | 7, _) => people.say(Verb::Retry, tag),
            (_, 8 | 9, _) => people.say(Verb::Promote, tag),
            (_, 10, _) => people.say(Verb::PromoteFull, tag),
            (_, 11, _) => people.hold(tag),
            (_, 12, _) => people.strip(),
            (_, 13, _) => people.resync(random.usize(..)),
            (_, 14, Some(version)) => world.pin(&version, random.i64(0..20), false),
            (_, 15 | 16, _) => people.lose_pods(tag, random.i64(1..30)),
            _ => people.lose_status(),
        }
    }

    fn audit(&self, actor: Actor) -> Result<(), String> {
        let kept = self.ledger.lock().audit(&self.people, actor);
        kept.and(self.workers.audit(actor))
    }

    fn converged(&self) -> Result<(), String> {
        audit::converged(&self.people)?;
        let live = self.people.live();
        let ramp = live.ramp.map(|ramp| ramp.percentage);
        let (found, expected) = (live.current.map(|id| (id, ramp)), self.expected.lock());
        super::audit::ensure(expected.is_none() || found == *expected, || {
            format!("the routing is {found:?}, and not {expected:?}")
        })
    }
}

/// Runs the operator, with no faults, until `v2` ramps at 10%.
async fn mid_ramp() -> Aborts {
    let chaos = Chaos::new(0, it_tests::memory::Plan::Calm);
    let (aborts, process) = (Aborts::new(&chaos), Process::start(&chaos));
    tokio::spawn(aborts.operator(&process).run(Default::default()));
    for number in 0..2 {
        aborts.scripted_step(number);
        wait(30).await;
    }
    assert_eq!(share(&aborts), Some(10.0));
    aborts
}

async fn wait(seconds: u64) {
    tokio::time::sleep(Duration::from_secs(seconds)).await;
}

fn share(aborts: &Aborts) -> Option<f32> {
    aborts.people.live().ramp.map(|ramp| ramp.percentage)
}

#[tokio::test(start_paused = true)]
async fn a_ramp_leaves_with_its_pods_and_returns_to_its_step_and_an_abort_is_prompt() {
    let aborts = mid_ramp().await;
    aborts.people.say(Verb::Promote, "v2");
    wait(2).await;
    assert_eq!(share(&aborts), Some(50.0));
    aborts.people.lose_pods("v2", 60);
    wait(2).await;
    assert_eq!(share(&aborts), None);
    wait(75).await;
    assert_eq!(share(&aborts), Some(50.0));
    aborts.people.say(Verb::Abort, "v2");
    wait(2).await;
    assert_eq!(share(&aborts), None);
}

#[tokio::test(start_paused = true)]
async fn the_audit_finds_each_way_to_break_an_abort() {
    use domain::workers::live::Route;
    use domain::workers::rollout_record::RolloutRecord;

    let v2 = build_id("v2");
    let route = |aborts: &Aborts, route: Route| {
        let manager = aborts.people.live().manager;
        let workers = &mut aborts.workers.0.base.temporal.lock().workers;
        workers.route(&manager, &route, &[]).unwrap();
    };
    let edit = |aborts: &Aborts, edit: fn(&mut RolloutRecord)| {
        let workers = &mut aborts.workers.0.base.temporal.lock().workers;
        edit(workers.rollout_records.get_mut(&v2).unwrap());
    };
    let cases = [
        (false, "with no record"),
        (false, "was promoted more often"),
        (true, "got traffic"),
        (true, "lost its abort"),
        (true, "was retried more often"),
    ];
    for (is_aborted, broken) in cases {
        let aborts = mid_ramp().await;
        if is_aborted {
            aborts.people.say(Verb::Abort, "v2");
            wait(30).await;
        }
        let audit = |actor| aborts.ledger.lock().audit(&aborts.people, actor);
        audit(Actor::Outside).unwrap();
        match broken {
            "with no record" => route(&aborts, Route::ClearRamp),
            "lost its abort" => edit(&aborts, |record| record.abort = None),
            "was retried more often" => edit(&aborts, |record| record.retries += 1),
            _ => route(&aborts, Route::Ramp(v2.clone(), 50)),
        }
        let found = audit(Actor::Operator).unwrap_err();
        assert!(found.contains(broken), "{found}");
    }
}
