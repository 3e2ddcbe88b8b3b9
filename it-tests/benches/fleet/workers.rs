//! What settled WorkerDeployments cost, all in one Temporal namespace.

use std::time::Duration;

use futures::StreamExt;
use it_tests::harness::{Cluster, Samples, Temporal, eventually_ok};
use it_tests::manifests::Manifest;
use serde_json::json;

use crate::fleet::apply_all;
use crate::probe::Probe;
use crate::report;

const WORKERS: usize = 200;
const POLL: Duration = Duration::from_secs(10);
const POLLS: u32 = 6;

/// With no pods to run, a version is settled once it is current.
pub fn worker(name: &str) -> Manifest {
    let container = json!({
        "name": "worker",
        "image": "localhost/orders:v1",
        "env": [{ "name": "TASK_QUEUE", "value": name }],
        "resources": { "requests": { "cpu": "100m", "memory": "256Mi" } },
    });
    Manifest(json!({
        "apiVersion": "temporal.io/v1alpha1", "kind": "WorkerDeployment", "metadata": { "name": name },
        "spec": {
            "replicas": 0,
            "workerOptions": {
                "connectionRef": { "name": "workers" }, "temporalNamespace": "default", "unsafeCustomBuildID": "v1",
            },
            "rollout": { "strategy": "AllAtOnce" },
            "template": { "spec": { "containers": [container] } },
        },
    }))
}

pub fn worker_connection(address: &str) -> Manifest {
    Manifest(json!({
        "apiVersion": "temporal.io/v1alpha1", "kind": "TemporalConnection", "metadata": { "name": "workers" },
        "spec": { "hostPort": address },
    }))
}

pub async fn measure() {
    let limit = format!("matching.maxDeployments={WORKERS}");
    let (cluster, temporal) = (
        Cluster::dedicated().await,
        Temporal::with_config(&[&limit]).await,
    );
    let scope = cluster.scope().await;
    let names = Vec::from_iter((0..WORKERS).map(|number| format!("worker-{number}")));
    let promote = async |name: &String| {
        let line = format!(
            "worker deployment set-current-version --deployment-name={}/{name} --build-id=v1 --allow-no-pollers --yes",
            scope.name()
        );
        eventually_ok(&line, async || {
            temporal.try_cli(&Vec::from_iter(line.split(' '))).await
        })
        .await;
    };
    futures::stream::iter(&names)
        .for_each_concurrent(4, promote)
        .await;
    let connection = worker_connection(temporal.address());
    apply_all(
        &scope,
        names.iter().map(|name| worker(name)).chain([connection]),
    )
    .await;

    let probe = Probe::start(
        &cluster,
        &[&format!("--worker-poll-period={}s", POLL.as_secs())],
    )
    .await;
    probe
        .wait(
            "resources",
            &[("kind", "WorkerDeployment"), ("ready", "true")],
            WORKERS,
        )
        .await;
    tokio::time::sleep(POLL * 2).await;

    let calls =
        |samples: &Samples, labels| samples.sum("temporal_operator_temporal_calls_total", labels);
    let (before, writes) = (
        probe.wait("resources", &[], 0).await,
        probe.operator.writes().len(),
    );
    tokio::time::sleep(POLL * POLLS).await;
    let after = probe.wait("resources", &[], 0).await;
    let each = (calls(&after, &[]) - calls(&before, &[])) / f64::from(POLLS) / WORKERS as f64;
    let refused = calls(&after, &[("code", "ResourceExhausted")]).abs();
    let written = probe.operator.writes().len() - writes;
    report(
        "Calls for each poll of each of 200 settled WorkerDeployments",
        format!("{each:.2}"),
        "1",
    );
    report(
        "Their rate-limit errors, since the start",
        refused.to_string(),
        "0",
    );
    report("Their Kubernetes writes at rest", written.to_string(), "0");
    report(
        "Memory with them",
        format!("{:.1} MiB", probe.resident_mib()),
        "35 MiB",
    );
}
