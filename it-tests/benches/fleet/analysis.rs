//! How soon a bad build is aborted, and whether a good one ever is. Every timer has its default.

use std::time::{Duration, Instant};

use futures::future::join_all;
use it_tests::harness::{Cluster, Fault, Timers, Trial, Trials, half_ramp};
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::probe::Probe;
use crate::report;

const PER_SECOND: u32 = 5;

/// The load runs for this long before a release, so that the ramp finds workflows to move.
const WARM_UP: Duration = Duration::from_secs(30);

/// A fault that takes longer than this has missed its target by far.
const PATIENCE: Duration = Duration::from_secs(170);

const GOOD_WORKERS: usize = 5;
const WAVES: usize = 4;

/// This is long enough for three looks, of which two in a row must fail.
const GOOD_PAUSE: &str = "95s";

const VISIBILITY: [&str; 3] = [
    "CountWorkflowExecutions",
    "ListWorkflowExecutions",
    "ListWorkers",
];

async fn visibility_calls(probe: &Probe) -> f64 {
    let mut sum = 0.0;
    for method in VISIBILITY {
        sum += probe.calls(&[("method", method)]).await;
    }
    sum
}

/// Returns the result of `work`, and the operator's visibility calls a second meanwhile.
async fn metered<T>(probe: &Probe, work: impl Future<Output = T>) -> (T, f64) {
    let (before, started) = (visibility_calls(probe).await, Instant::now());
    let result = work.await;
    let calls = visibility_calls(probe).await - before;
    (result, calls / started.elapsed().as_secs_f64())
}

/// Waits until `build` is aborted or current, and returns whether it was aborted.
async fn outcome(trial: &Trial<'_>, build: &str) -> Option<bool> {
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        let status = trial.wait(|_| true).await;
        let target = &status["targetVersion"];
        let is_aborted = target["rollout"]["abort"].is_object();
        if target["buildID"] == build && (is_aborted || target["status"] == "Current") {
            eprintln!("{} {build}: {}", trial.name, target["analysis"]);
            return Some(is_aborted);
        }
        sleep(Duration::from_millis(500)).await;
    }
    None
}

/// A machine that cannot keep up shows here, and then the results do not count.
fn stop_load(trial: &Trial<'_>, started: Instant) {
    let rate = trial.workflows().len() as f64 / started.elapsed().as_secs_f64();
    trial.stop_load();
    eprintln!("{}: {rate:.1} workflows a second", trial.name);
}

async fn time_to_abort(trial: &Trial<'_>, fault: Fault, load_started: Instant) -> String {
    trial.release("v2", fault, half_ramp("1h", json!({}))).await;
    let ramped_at = trial.ramps_to(50).await;
    let aborted = outcome(trial, "v2").await;
    stop_load(trial, load_started);
    if aborted != Some(true) {
        return format!("not within {PATIENCE:?}");
    }
    let time = trial.loses_its_ramp().await.duration_since(ramped_at);
    format!("{:.0} s", time.as_secs_f64())
}

async fn time_to_obey(trial: &Trial<'_>) -> String {
    let rollout = half_ramp("1h", json!({}));
    trial.release("v2", Fault::None, rollout).await;
    trial.ramps_to(50).await;
    sleep(WARM_UP).await;
    let asked_at = Timestamp::now();
    trial.annotate("abort", "v2").await;
    let time = trial.loses_its_ramp().await.duration_since(asked_at);
    format!("{:.2} s", time.as_secs_f64())
}

pub async fn faults() {
    let cluster = Cluster::dedicated().await;
    let trials = Trials::start(cluster.scope().await, Timers::Default).await;
    let probe = Probe::start(&cluster, &[]).await;
    let (workers, by_hand) = tokio::join!(
        join_all(Fault::ALL.map(|fault| trials.settled_worker(fault.name()))),
        trials.settled_worker("by-hand"),
    );
    let load_started = Instant::now();
    for (trial, fault) in workers.iter().zip(Fault::ALL) {
        trial.start_load(fault.workflow_type(), PER_SECOND, &[Fault::None]);
    }
    let ((), settled) = metered(&probe, sleep(WARM_UP)).await;

    let releases = workers.iter().zip(Fault::ALL);
    let releases = releases.map(|(trial, fault)| time_to_abort(trial, fault, load_started));
    let (times, obeyed) = tokio::join!(join_all(releases), time_to_obey(&by_hand));
    for (fault, time) in Fault::ALL.into_iter().zip(times) {
        let target = match fault {
            Fault::Workflow => "75 s",
            _ => "150 s",
        };
        let measure = format!("From a ramp to its abort, for the fault `{}`", fault.name());
        report(&measure, time, target);
    }
    report("From an `abort` annotation to the routing", obeyed, "2 s");
    report(
        "Visibility calls a second for 6 settled workers",
        format!("{settled:.2}"),
        "0",
    );
}

/// Returns the outcome of each release.
async fn release_in_turn(trial: &Trial<'_>) -> Vec<Option<bool>> {
    let mut one_in_ten = [Fault::None; 10];
    one_in_ten[0] = Fault::Workflow;
    let load_started = Instant::now();
    trial.start_load("Order", PER_SECOND, &one_in_ten);
    let mut outcomes = Vec::new();
    for wave in 0..WAVES {
        let (build, rollout) = (format!("v{}", wave + 2), half_ramp(GOOD_PAUSE, Value::Null));
        trial.release(&build, Fault::None, rollout).await;
        outcomes.push(outcome(trial, &build).await);
    }
    stop_load(trial, load_started);
    outcomes
}

pub async fn good() {
    let cluster = Cluster::dedicated().await;
    let trials = Trials::start(cluster.scope().await, Timers::Default).await;
    let probe = Probe::start(&cluster, &[]).await;
    let names = Vec::from_iter((0..GOOD_WORKERS).map(|number| format!("good{number}")));
    let workers = join_all(names.iter().map(|name| trials.settled_worker(name))).await;
    let releases = join_all(workers.iter().map(release_in_turn));
    let (outcomes, judging) = metered(&probe, releases).await;
    let outcomes = outcomes.concat();
    let count = |wanted: Option<bool>| outcomes.iter().filter(|it| **it == wanted).count();
    report(
        "Aborts of 20 good releases, with 10% of workflows failing on both builds",
        format!("{} ({} promoted)", count(Some(true)), count(Some(false))),
        "0",
    );
    report(
        "Visibility calls a second while 5 ramps are judged",
        format!("{judging:.2}"),
        "2",
    );
}
