//! What urgent work waits for: beside bulk work, beside a hung namespace and under a rate limit.

use std::time::Duration;

use it_tests::harness::{Cluster, Gateway, Kubelet, Security, Temporal};
use it_tests::manifests::{connection, endpoint, namespace, stream};
use jiff::Timestamp;
use serde_json::json;
use tokio::time::sleep;

use crate::fleet::apply_all;
use crate::probe::Probe;
use crate::report;
use crate::workers::{worker, worker_connection};

const CREATES: usize = 600;
const DESCRIBE: &str = "DescribeWorkerDeployment";

/// All are endpoints of one namespace, so the edit and the repair share every queue with the creates.
pub async fn behind_creates() {
    let (cluster, temporal) = tokio::join!(Cluster::dedicated(), Temporal::start());
    let gateway = Gateway::start(temporal.address(), Security::Plain).await;
    let scope = cluster.scope().await;
    let mut probe = Probe::start(&cluster, &[]).await;
    let settled = ["settled-edited", "settled-drifted"].map(|name| endpoint("orders", name));
    let dependencies = [connection(gateway.address()), namespace("orders")];
    scope
        .apply(&stream(&[dependencies, settled].concat()))
        .await;
    let reconciled = [("reason", "Reconciled")];
    probe.wait("resources", &reconciled, 3).await;

    probe.operator.kill();
    let bulk = (0..CREATES).map(|number| endpoint("orders", &format!("bulk-{number}")));
    apply_all(&scope, bulk).await;
    let drift = "operator nexus endpoint update --name settled-drifted --target-task-queue other";
    temporal.try_line(drift).await.unwrap();
    let creates_since = |asked: Timestamp, update: usize| {
        let sent = gateway.arrivals("UpdateNexusEndpoint")[update];
        let creates = gateway.arrivals("CreateNexusEndpoint").into_iter();
        creates.filter(|at| (asked..sent).contains(at)).count()
    };
    let until_updates = async |count| {
        while gateway.calls("UpdateNexusEndpoint") < count {
            sleep(Duration::from_millis(10)).await;
        }
    };
    let restarted = Timestamp::now();
    probe.operator.restart();
    until_updates(1).await;

    let edited = Timestamp::now();
    let queued = CREATES + 2 - gateway.calls("CreateNexusEndpoint") as usize;
    let edit = json!({"spec": {"taskQueue": "other"}});
    scope.patch("tnx", "settled-edited", edit).await;
    until_updates(2).await;
    report(
        "Creates that a drift repair waits for",
        format!("{} of {CREATES}", creates_since(restarted, 0)),
        "under 10%",
    );
    report(
        "Creates that an edit waits for",
        format!("{} of {queued}", creates_since(edited, 1)),
        "under 10%",
    );
}

pub async fn beside_a_hung_namespace() {
    const POLLS: u32 = 35;
    let (cluster, temporal) = tokio::join!(Cluster::dedicated(), Temporal::start());
    let gateway = Gateway::start(temporal.address(), Security::Plain).await;
    let scope = cluster.scope().await;
    let create = ["operator", "namespace", "create", "-n", "hung"];
    temporal.cli(&create).await;
    let stuck = (0..8).map(|number| {
        let mut worker = worker(&format!("stuck-{number}"));
        worker.0["spec"]["workerOptions"]["temporalNamespace"] = json!("hung");
        worker
    });
    let others = [worker("healthy"), worker_connection(gateway.address())];
    apply_all(&scope, stuck.chain(others)).await;
    let probe = Probe::start(&cluster, &["--worker-poll-period=1s"]).await;
    let seen = [
        ("kind", "WorkerDeployment"),
        ("reason", "WaitingForPollers"),
    ];
    probe.wait("resources", &seen, 9).await;
    sleep(Duration::from_secs(3)).await;

    gateway.hang_namespace("hung");
    let before = gateway.calls(DESCRIBE);
    sleep(Duration::from_secs(POLLS.into())).await;
    report(
        "Polls of a healthy worker, beside 8 of a hung Temporal namespace",
        format!("{} of {POLLS}", gateway.calls(DESCRIBE) - before),
        "90%",
    );
}

/// One of the workers has a ready pod that never polls, so it stays in mid-rollout.
pub async fn under_a_read_limit() {
    const WORKERS: usize = 50;
    const POLLS: usize = 4;
    let limit = ["frontend.globalNamespaceWorkerDeploymentReadRPS=2"];
    let (cluster, temporal) = tokio::join!(Cluster::dedicated(), Temporal::with_config(&limit));
    let scope = cluster.scope().await;
    let _kubelet = Kubelet::start(&scope);
    let mut rolling = worker("rolling").with(json!({"replicas": 1}));
    rolling.0["spec"]["template"]["spec"]["containers"][0]["image"] = json!("idle:v1");
    let resting = (1..WORKERS).map(|number| worker(&format!("resting-{number}")));
    let others = [rolling, worker_connection(temporal.address())];
    apply_all(&scope, resting.chain(others)).await;
    let probe = Probe::start(&cluster, &["--log-level=debug"]).await;
    let seen = [
        ("kind", "WorkerDeployment"),
        ("reason", "WaitingForPollers"),
    ];
    probe.wait("resources", &seen, WORKERS).await;
    let is_rolling = |worker: &serde_json::Value| worker["status"]["waitingFor"] == "Pollers";
    scope.wait_for("wd", "rolling", is_rolling).await;
    // By then it is looked at only once in a poll period.
    sleep(Duration::from_secs(15)).await;

    let earlier = probe.operator.logs().len();
    sleep(Duration::from_secs(10) * POLLS as u32).await;
    let logs = probe.operator.logs();
    let passes = |name: &str| {
        let lines = logs[earlier..].lines();
        let finished = lines.filter(|line| line.contains("finished") && line.contains(name));
        finished.count() as f64
    };
    let all = probe.calls(&[("method", DESCRIBE)]).await;
    let refused = probe.calls(&[("code", "ResourceExhausted")]).await;
    report(
        "Refused reads of 50 workers under a limit of 2 a second, since the start",
        format!("{:.1}% ({refused} of {all})", 100.0 * refused / all),
        "under 10%",
    );
    let each_other = passes("resting-") / (WORKERS - 1) as f64;
    report(
        "Polls then of a worker in mid-rollout, and of each other",
        format!("{} and {each_other:.1} of {POLLS}", passes("rolling")),
        "it goes first",
    );
}
