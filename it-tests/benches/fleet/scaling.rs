//! How soon `spec.autoscaling` wakes a version, how it meets a burst, and what it costs at rest.

use std::cell::Cell;
use std::time::{Duration, Instant};

use futures::future::join_all;
use it_tests::harness::{Cluster, QUICK_SCALING, ScaledWorkers, quick_autoscaling};
use it_tests::manifests::Manifest;
use serde_json::json;
use tokio::time::sleep;

use crate::fleet::apply_all;
use crate::probe::Probe;
use crate::release::start_polls;
use crate::report;

const GLANCE: Duration = Duration::from_millis(200);

const SLEEPERS: u32 = 5;

const MOST_PODS: u32 = 4;
const WORKFLOWS: u32 = 10;
const ACTIVITIES_EACH: u32 = 100;
const IDLE_TIME: Duration = Duration::from_secs(45);

/// The rule that sees only backlog has the target and the delay of the operator's.
const TASKS_FOR_A_POD: u64 = 10;
const RULE_PERIOD: Duration = Duration::from_secs(5);

const RESTING: usize = 200;
const READ_PERIOD: Duration = Duration::from_secs(10);
const READS: u32 = 3;

async fn start(config: &[&str], flags: &[&str]) -> (Cluster, ScaledWorkers, Probe) {
    let cluster = Cluster::dedicated().await;
    let workers = ScaledWorkers::start(cluster.scope().await, config).await;
    let probe = Probe::start(&cluster, flags).await;
    (cluster, workers, probe)
}

async fn release_to_zero(workers: &ScaledWorkers, name: &str) -> String {
    let sizing = json!({"autoscaling": quick_autoscaling(MOST_PODS)});
    let deployment = workers.release(name, "v1", sizing).await;
    workers.reaches_zero(&deployment).await;
    deployment
}

pub async fn from_zero() {
    let (_cluster, workers, _probe) = start(&[], &QUICK_SCALING).await;
    let names = Vec::from_iter((0..SLEEPERS).map(|number| format!("sleeper-{number}")));
    let deployments = join_all(names.iter().map(|name| release_to_zero(&workers, name))).await;
    let wake = async |number: u32| {
        let (name, deployment) = (&names[number as usize], &deployments[number as usize]);
        sleep(READ_PERIOD * number / SLEEPERS).await;
        let arrived = Instant::now();
        workers
            .start_workflow(name, "Sleep", name, &[json!(0)])
            .await;
        while workers.replicas(deployment).await == 0 {
            assert!(arrived.elapsed().as_secs() < 60, "{name} never woke");
            sleep(GLANCE).await;
        }
        arrived.elapsed()
    };
    let mut times = join_all((0..SLEEPERS).map(wake)).await;
    times.sort();
    eprintln!("woken after {times:.1?}");
    report(
        "From a task's arrival at a version at zero to the scaling of its Deployment",
        format!("{:.1?}", times[times.len() / 2]),
        "under 10 s",
    );
}

async fn scale(workers: &ScaledWorkers, deployment: &str, replicas: u64) {
    let patch = json!({"spec": {"replicas": replicas}});
    workers.scope.patch("deployments", deployment, patch).await;
}

/// Sizes the worker by its backlog alone. It shrinks only when two reads in a row allow that.
async fn follow_backlog(workers: &ScaledWorkers, name: &str, deployment: &str) {
    let describe = format!(
        "worker deployment describe-version --deployment-name={}/{name} --build-id=v1 --report-task-queue-stats",
        workers.scope.name()
    );
    let mut before = 0;
    loop {
        let version = workers.temporal.try_line(&describe).await.unwrap();
        let queues = version["taskQueuesInfos"].as_array().unwrap().iter();
        let backlog: u64 = queues
            .filter_map(|queue| queue["stats"]["approximateBacklogCount"].as_u64())
            .sum();
        let wanted = backlog.div_ceil(TASKS_FOR_A_POD).min(MOST_PODS.into());
        scale(workers, deployment, wanted.max(before)).await;
        before = wanted;
        sleep(RULE_PERIOD).await;
    }
}

/// Returns how long the burst took, and how many attempts were cut off.
async fn send_burst(workers: &ScaledWorkers, name: &str) -> (Duration, u64) {
    let started = Instant::now();
    let ids = Vec::from_iter((0..WORKFLOWS).map(|number| format!("{name}-{number}")));
    for id in &ids {
        workers.start_activities(id, name, ACTIVITIES_EACH, 1).await;
    }
    let mut cut_off = 0;
    for id in &ids {
        cut_off += workers.result(id).await.as_u64().unwrap();
    }
    (started.elapsed(), cut_off)
}

async fn count_pod_seconds(workers: &ScaledWorkers, deployment: &str, sum: &Cell<f64>) {
    loop {
        let started = Instant::now();
        let replicas = workers.replicas(deployment).await;
        sleep(GLANCE).await;
        sum.set(sum.get() + replicas as f64 * started.elapsed().as_secs_f64());
    }
}

pub async fn burst() {
    let (_cluster, workers, _probe) = start(&[], &QUICK_SCALING).await;
    let names = ["fixed", "backlog", "ours"];
    let deployments: [String; 3] = tokio::join!(
        workers.release(names[0], "v1", json!({"replicas": MOST_PODS})),
        workers.release(names[1], "v1", json!({})),
        release_to_zero(&workers, names[2]),
    )
    .into();
    scale(&workers, &deployments[1], 0).await;
    workers.reaches_zero(&deployments[1]).await;

    let pod_seconds = names.map(|_| Cell::new(0.0));
    let counts = (deployments.iter().zip(&pod_seconds))
        .map(|(deployment, sum)| count_pod_seconds(&workers, deployment, sum));
    let bursts = async {
        let outcomes = join_all(names.map(|name| send_burst(&workers, name))).await;
        sleep(IDLE_TIME).await;
        outcomes
    };
    let outcomes = tokio::select! {
        outcomes = bursts => outcomes,
        _ = join_all(counts) => unreachable!("the counts never end"),
        () = follow_backlog(&workers, names[1], &deployments[1]) => unreachable!("the rule never ends"),
    };
    let rows = [
        ("A burst of 1,000 activities with a fixed fleet", ""),
        ("The same with a rule that sees only backlog", ""),
        (
            "The same with `spec.autoscaling`",
            "within 30 s of the fixed fleet, none cut off, fewer pod-seconds",
        ),
    ];
    for (index, (measure, target)) in rows.into_iter().enumerate() {
        let (time, cut_off) = outcomes[index];
        let cost = pod_seconds[index].get();
        let result = format!("{time:.0?}, {cut_off} cut off, {cost:.0} pod-seconds");
        report(measure, result, target);
    }
}

fn resting_worker(name: &str) -> Manifest {
    let sizing = json!({"autoscaling": {"maxReplicas": MOST_PODS}});
    let mut worker = ScaledWorkers::manifest(name, "v1", sizing);
    worker["spec"]["template"]["spec"]["containers"][0]["image"] = json!("localhost/idle");
    Manifest(worker)
}

pub async fn at_rest() {
    let limit = format!("matching.maxDeployments={RESTING}");
    let (cluster, workers, first) = start(&[&limit], &[]).await;
    let names = Vec::from_iter((0..RESTING).map(|number| format!("worker-{number}")));
    let poll = |name: &String| start_polls(&workers.scope, &workers.temporal, name, "v1");
    let _polls = Vec::from_iter(names.iter().map(poll));
    apply_all(
        &workers.scope,
        names.iter().map(|name| resting_worker(name)),
    )
    .await;
    let ready = [("kind", "WorkerDeployment"), ("ready", "true")];
    first.wait("resources", &ready, RESTING).await;

    // Another operator takes over, so that 200 rollouts at once do not count as rest.
    drop(first);
    let probe = Probe::start(&cluster, &[]).await;
    probe.wait("resources", &ready, RESTING).await;
    sleep(READ_PERIOD * 3 / 2).await;

    let reads = [("method", "DescribeWorkerDeploymentVersion")];
    let reads_before = probe.calls(&reads).await;
    let writes_before = probe.operator.writes().len();
    sleep(READ_PERIOD * READS).await;
    let each = (probe.calls(&reads).await - reads_before) / f64::from(READS) / RESTING as f64;
    let refused = probe.calls(&[("code", "ResourceExhausted")]).await;
    let written = probe.operator.writes().len() - writes_before;
    report(
        "200 autoscaled workers: reads of each in 10 s, refused calls, writes at rest, memory",
        format!(
            "{each:.2}, {refused}, {written}, {:.1} MiB",
            probe.resident_mib()
        ),
        "1, 0, 0, 35 MiB",
    );
}
