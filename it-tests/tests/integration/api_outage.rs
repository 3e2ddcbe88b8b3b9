//! The Kubernetes adapters before an API server that hangs or fails, on a virtual clock.

use std::convert::Infallible;
use std::future::pending;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use adapters::kubernetes::watch::Watches;
use adapters::kubernetes::{Cluster, KubeChildren, KubeStore};
use domain::namespace::Namespace;
use domain::resource::Key;
use domain::workers::child::{ApiKind, ChildOwner};
use domain::workers::template::WorkerResourceTemplate;
use futures::future::join_all;
use http::Response;
use http_body_util::StreamBody;
use hyper::body::{Bytes, Frame};
use kube::client::Body;
use ports::children::Children;
use serde_json::json;
use tokio::time::{Instant, sleep};

fn hanging() -> Cluster {
    let service = tower::service_fn(|_| pending::<Result<Response<Body>, Infallible>>());
    Cluster::new(kube::Client::new(service, "default"), &[])
}

#[tokio::test(start_paused = true)]
async fn a_request_does_not_queue_for_ever() {
    let (cluster, started) = (hanging(), Instant::now());
    let request = |_| cluster.review("authentication.k8s.io", "TokenReview", json!({}));
    let answers = join_all((0..1000).map(request)).await;
    assert!(answers.iter().all(Result::is_err));
    assert!(started.elapsed() <= Duration::from_secs(135));
}

#[tokio::test(start_paused = true)]
async fn those_who_need_a_child_kind_do_not_wait_out_each_other() {
    let (children, started) = (KubeChildren::new(&hanging()), Instant::now());
    let kind = ApiKind::namespaced("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets");
    let child_owner = ChildOwner::of::<WorkerResourceTemplate>(&Key::new("team", "any"));
    let answers = join_all((0..64).map(|_| children.kept_for(&kind, &child_owner))).await;
    assert!(answers.iter().all(Result::is_err));
    assert!(started.elapsed() <= Duration::from_secs(45));
}

#[tokio::test(start_paused = true)]
async fn a_list_that_always_fails_is_spaced_out_and_never_given_up() {
    let requests = Arc::new(AtomicUsize::new(0));
    let counted = requests.clone();
    let service = tower::service_fn(move |_| {
        counted.fetch_add(1, Ordering::SeqCst);
        async { Response::builder().status(500).body(Body::empty()) }
    });
    let cluster = Cluster::new(kube::Client::new(service, "default"), &[]);
    let mut watches = Watches::default();
    let _store = KubeStore::<Namespace>::watch(&cluster, &mut watches);
    sleep(Duration::from_secs(60)).await;
    requests.store(0, Ordering::SeqCst);
    sleep(Duration::from_secs(150)).await;
    let requests = requests.load(Ordering::SeqCst);
    assert!((9..=21).contains(&requests), "{requests} in 150 s");
}

/// Counts the lists in `period`, from a server whose watches are empty and end after `length`.
async fn lists_in(period: Duration, length: Duration) -> usize {
    let lists = Arc::new(AtomicUsize::new(0));
    let counted = lists.clone();
    let service = tower::service_fn(move |request: http::Request<Body>| {
        let is_list = !request.uri().to_string().contains("watch=true");
        counted.fetch_add(usize::from(is_list), Ordering::SeqCst);
        let body = futures::stream::once(async move {
            let list = r#"{"metadata": {"resourceVersion": "1"}, "items": []}"#;
            sleep(if is_list { Duration::ZERO } else { length }).await;
            Ok::<_, Infallible>(Frame::data(Bytes::from(if is_list { list } else { "" })))
        });
        async { Response::builder().body(StreamBody::new(body)) }
    });
    let cluster = Cluster::new(kube::Client::new(service, "default"), &[]);
    let mut watches = Watches::default();
    let _store = KubeStore::<Namespace>::watch(&cluster, &mut watches);
    sleep(period).await;
    lists.load(Ordering::SeqCst)
}

#[tokio::test(start_paused = true)]
async fn only_a_watch_that_ends_on_time_is_resumed_without_a_list() {
    let seconds = Duration::from_secs;
    assert_eq!(lists_in(seconds(600), seconds(30)).await, 1);
    assert_eq!(lists_in(seconds(45), seconds(3600)).await, 2, "silent");
    assert_eq!(lists_in(seconds(25), seconds(20)).await, 2, "cut short");
    assert!(
        lists_in(seconds(600), seconds(0)).await < 90,
        "never stays up"
    );
}
