//! How long one release takes, with a pod that starts at once.

use std::time::{Duration, Instant};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use it_tests::harness::{Cluster, Scope, Temporal};
use it_tests::manifests::stream;
use prost::Message;
use serde_json::json;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::probe::Probe;
use crate::report;
use crate::workers::{worker, worker_connection};

const SAMPLES: usize = 7;
const NAME: &str = "orders";
const GLANCE: Duration = Duration::from_millis(20);

/// The operator never polls, so its stubs lack this request. Both kinds of poll begin like this.
#[derive(Clone, Message)]
struct Poll {
    #[prost(string, tag = "1")]
    namespace: String,
    #[prost(message, optional, tag = "2")]
    task_queue: Option<proto::taskqueue::v1::TaskQueue>,
    #[prost(string, tag = "3")]
    identity: String,
    #[prost(message, optional, tag = "6")]
    deployment: Option<Deployment>,
}

#[derive(Clone, Message)]
struct Deployment {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(string, tag = "2")]
    build_id: String,
    #[prost(int32, tag = "3")]
    mode: i32,
}

const VERSIONED: i32 = 2;

/// Stands in for a worker, since an SDK takes longer to start than the release does.
async fn poll_for_ever(address: String, method: &str, request: Poll) {
    let client = (Client::builder(TokioExecutor::new()).http2_only(true)).build_http();
    let length = u32::try_from(request.encoded_len()).unwrap().to_be_bytes();
    let frame = Bytes::from([&[0], &length[..], &request.encode_to_vec()].concat());
    let url = format!("http://{address}/temporal.api.workflowservice.v1.WorkflowService/{method}");
    loop {
        let request = http::Request::post(&url)
            .header("content-type", "application/grpc")
            .header("grpc-timeout", "70S")
            .body(Full::new(frame.clone()));
        let reply = client.request(request.unwrap()).await.unwrap();
        let _no_task = reply.into_body().collect().await;
        sleep(GLANCE).await;
    }
}

/// Polls the task queue of the worker's name, until the returned tasks are dropped.
pub fn start_polls(scope: &Scope, temporal: &Temporal, name: &str, build_id: &str) -> JoinSet<()> {
    let request = Poll {
        namespace: "default".into(),
        task_queue: Some(proto::taskqueue::v1::TaskQueue {
            name: name.into(),
            kind: proto::enums::v1::TaskQueueKind::Normal.into(),
            ..Default::default()
        }),
        identity: build_id.into(),
        deployment: Some(Deployment {
            name: format!("{}/{name}", scope.name()),
            build_id: build_id.into(),
            mode: VERSIONED,
        }),
    };
    let mut polls = JoinSet::new();
    for method in ["PollWorkflowTaskQueue", "PollActivityTaskQueue"] {
        polls.spawn(poll_for_ever(
            temporal.address().into(),
            method,
            request.clone(),
        ));
    }
    polls
}

/// Plays the kubelet for the build's pod. The pod polls until the returned tasks are dropped.
async fn start_pod(scope: &Scope, temporal: &Temporal, build_id: &str) -> JoinSet<()> {
    let pod = loop {
        let mut pods = scope.list("pods").await.into_iter();
        match pods.find(|pod| pod["metadata"]["labels"]["temporal.io/build-id"] == build_id) {
            Some(pod) => break pod,
            None => sleep(GLANCE).await,
        }
    };
    let polls = start_polls(scope, temporal, NAME, build_id);
    let now = jiff::Timestamp::now();
    let ready = json!({"type": "Ready", "status": "True", "lastTransitionTime": now});
    let status = json!({"phase": "Running", "conditions": [ready]});
    let name = pod["metadata"]["name"].as_str().unwrap();
    scope.patch_status("pods", name, status).await;
    polls
}

/// The time runs from sending the edit until the status shows the build as current.
pub async fn measure() {
    let (cluster, temporal) = tokio::join!(Cluster::dedicated(), Temporal::start());
    let scope = cluster.scope().await;
    let _probe = Probe::start(&cluster, &[]).await;
    let connection = worker_connection(temporal.address());
    scope.apply(&stream(&[connection])).await;
    let (mut times, mut pods) = (Vec::new(), Vec::new());
    for build_id in (0..=SAMPLES).map(|number| format!("v{number}")) {
        let mut manifest = worker(NAME).with(json!({"replicas": 1}));
        manifest.0["spec"]["workerOptions"]["unsafeCustomBuildID"] = json!(build_id);
        let started = Instant::now();
        scope.apply(&stream(&[manifest])).await;
        pods.push(start_pod(&scope, &temporal, &build_id).await);
        let pod_started = started.elapsed();
        while scope.get("wd", NAME).await.unwrap()["status"]["currentVersion"]["buildID"]
            != build_id
        {
            assert!(
                started.elapsed().as_secs() < 120,
                "{build_id} never became current"
            );
            sleep(GLANCE).await;
        }
        times.push(started.elapsed());
        eprintln!(
            "{build_id}: a pod after {pod_started:.2?}, current after {:.2?}",
            started.elapsed()
        );
        sleep(Duration::from_secs(2)).await;
    }
    // The first build has none before it, so it waits for its task queues.
    let median = *times[1..].select_nth_unstable(SAMPLES / 2).1;
    report(
        "One release, from the edit to current",
        format!("{median:.2?}"),
        "1 s",
    );
}
