//! Runs a scenario once for every single fault, or once for every seed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use app::reconcile::operator::Operator;
use fastrand::Rng;
use futures::future::{BoxFuture, FutureExt};
use it_tests::memory::{Chaos, Mishap, Plan, Process};
use parking_lot::Mutex;
use tokio::time::Instant;

pub const RESYNC: Duration = Duration::from_secs(20);

/// Longer than the longest wait after a refused write.
const PATIENCE: Duration = Duration::from_secs(45 * 60);

#[derive(Clone, Copy, PartialEq)]
pub enum Actor {
    Operator,
    /// A user of Kubernetes, or a stranger in Temporal.
    Outside,
}

pub trait Scenario: Send + Sync + 'static {
    fn operator(&self, process: &Process) -> Operator;

    /// Takes this step of a fixed story and describes it, or gives `None` after the last.
    fn scripted_step(&self, number: usize) -> Option<String>;

    /// Makes one change from outside, and describes it. The first step sets the scene.
    fn random_step(&self, number: usize, random: &mut Rng) -> String;

    /// Runs after every write. The error names the invariant that it broke.
    fn audit(&self, actor: Actor) -> Result<(), String>;

    /// The error names something that is not yet as it should end up.
    fn converged(&self) -> Result<(), String>;
}

fn variable(name: &str) -> Option<usize> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().expect(name))
}

/// Tries each mishap at each port call of the scripted story.
pub fn every_single_fault<S: Scenario>(new: impl Fn(&Arc<Chaos>) -> S + Sync) {
    let story = async |run: &mut Run<S>| {
        for number in 0.. {
            let Some(step) = run.scenario.scripted_step(number) else {
                break;
            };
            run.changed(step)?;
            run.settle().await?;
        }
        Ok(())
    };
    let calls = simulate(0, Plan::Calm, &new, story);
    assert_eq!(
        simulate(0, Plan::Calm, &new, story),
        calls,
        "a run must be repeatable"
    );
    let kinds = Mishap::ALL.len();
    let stride = variable("SIMULATION_STRIDE").unwrap_or(1);
    let cases = (calls * kinds).div_ceil(stride);
    in_parallel(0..cases, |case| {
        let case = case * stride;
        simulate(
            0,
            Plan::Once(1 + case / kinds, Mishap::ALL[case % kinds]),
            &new,
            story,
        );
    });
    println!("{cases} single faults");
}

/// Mixes faults with changes from outside, then stops both and demands convergence.
pub fn every_seed<S: Scenario>(seeds: usize, new: impl Fn(&Arc<Chaos>) -> S + Sync) {
    let all = 0..variable("SIMULATION_SEEDS").unwrap_or(seeds);
    in_parallel(
        variable("SIMULATION_SEED").map_or(all, |seed| seed..seed + 1),
        |seed| {
            let mut random = Rng::with_seed(seed as u64);
            let plan = Plan::OneIn(random.u32(6..40));
            simulate(seed as u64, plan, &new, async |run| {
                for number in 0..random.usize(4..14) {
                    run.changed(run.scenario.random_step(number, &mut random))?;
                    // From the middle of a pass to well after it.
                    let longest = random.choice([20, 300, 6_000]).unwrap();
                    run.pass(Duration::from_millis(random.u64(..longest)))
                        .await?;
                }
                run.chaos.state().plan = Plan::Calm;
                run.settle().await
            });
        },
    );
}

fn in_parallel(cases: std::ops::Range<usize>, run: impl Fn(usize) + Sync) {
    let next = AtomicUsize::new(cases.start);
    let work = || {
        while let Some(case) =
            Some(next.fetch_add(1, Ordering::Relaxed)).filter(|case| cases.contains(case))
        {
            if let Err(failure) = catch_unwind(AssertUnwindSafe(|| run(case))) {
                next.store(cases.end, Ordering::Relaxed);
                std::panic::resume_unwind(failure);
            }
        }
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
}

/// Returns the number of port calls that the story took.
fn simulate<S: Scenario>(
    seed: u64,
    plan: Plan,
    new: &impl Fn(&Arc<Chaos>) -> S,
    story: impl AsyncFnOnce(&mut Run<S>) -> Result<(), String>,
) -> usize {
    // The operator's own jitter comes from this thread's generator.
    fastrand::seed(seed);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build();
    runtime.unwrap().block_on(async {
        let chaos = Chaos::new(seed, plan);
        let mut run = Run::start(&chaos, Arc::new(new(&chaos)));
        let told = story(&mut run).await;
        let calls = chaos.state().calls;
        if let Err(failure) = told.and(run.rest_after_restart().await) {
            let journal = std::mem::take(&mut chaos.state().journal);
            let steps = journal
                .iter()
                .take(400)
                .map(|(at, line)| format!("{:9.3}  {line}\n", at.as_secs_f64()));
            panic!(
                "{}{failure}\nwith SIMULATION_SEED={seed} and {plan:?}",
                steps.collect::<String>()
            );
        }
        calls
    })
}

struct Run<S> {
    chaos: Arc<Chaos>,
    scenario: Arc<S>,
    process: Process,
    operator: BoxFuture<'static, anyhow::Result<()>>,
    violation: Arc<Mutex<Option<String>>>,
}

impl<S: Scenario> Run<S> {
    fn start(chaos: &Arc<Chaos>, scenario: Arc<S>) -> Self {
        let violation = Arc::new(Mutex::new(None));
        let (audited, first) = (Arc::downgrade(&scenario), violation.clone());
        chaos.after_each_write(move || {
            if let Some(Err(broken)) = audited
                .upgrade()
                .map(|audited| audited.audit(Actor::Operator))
            {
                first.lock().get_or_insert(broken);
            }
        });
        let process = Process::start(chaos);
        let operator = scenario.operator(&process).run(Default::default()).boxed();
        Self {
            chaos: chaos.clone(),
            scenario,
            process,
            operator,
            violation,
        }
    }

    fn restart(&mut self) {
        self.process.end();
        self.process = Process::start(&self.chaos);
        self.operator = self
            .scenario
            .operator(&self.process)
            .run(Default::default())
            .boxed();
    }

    fn changed(&self, step: String) -> Result<(), String> {
        self.chaos.note(format!("== {step}"));
        self.scenario.audit(Actor::Outside)
    }

    /// Lets time pass, and restarts the operator whenever it crashes.
    async fn pass(&mut self, time: Duration) -> Result<(), String> {
        let until = Instant::now() + time;
        loop {
            tokio::select! {
                biased;
                () = self.chaos.crashed.notified() => self.restart(),
                ended = &mut self.operator => return Err(format!("the operator ended: {ended:?}")),
                () = tokio::time::sleep_until(until) => return self.violation.lock().take().map_or(Ok(()), Err),
            }
        }
    }

    /// Waits until all has converged, and a whole resync has then cost no write.
    async fn settle(&mut self) -> Result<(), String> {
        let (deadline, mut quiet_since) = (Instant::now() + PATIENCE, Instant::now());
        loop {
            let writes = self.chaos.state().writes;
            self.pass(RESYNC / 3 + Duration::from_millis(500)).await?;
            let converged = self.scenario.converged();
            if converged.is_err() || self.chaos.state().writes != writes {
                quiet_since = Instant::now();
            }
            if quiet_since.elapsed() > RESYNC {
                return Ok(());
            }
            if Instant::now() > deadline {
                return converged.and(Err("6: the writes never end".into()));
            }
        }
    }

    async fn rest_after_restart(&mut self) -> Result<(), String> {
        self.chaos.state().plan = Plan::Calm;
        let writes = self.chaos.state().writes;
        self.chaos.note("== restart".into());
        self.restart();
        self.pass(Duration::from_secs(1)).await?;
        let at_rest = self.chaos.state().writes == writes;
        at_rest
            .then_some(())
            .ok_or("6: a restart at rest cost a write".into())
    }
}

impl<S> Drop for Run<S> {
    fn drop(&mut self) {
        self.process.end();
    }
}
