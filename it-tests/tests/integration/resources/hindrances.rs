//! A deprecated namespace, a passive one and an old server each have a reason of their own.

use it_tests::harness::{Gateway, Security, is_ready};
use it_tests::manifests::{idle_worker, schedule};
use it_tests::self_hosted_stand_in::SelfHostedStandIn;
use proto::enums::v1::NamespaceState;
use proto::namespace::v1::UpdateNamespaceInfo;
use proto::workflowservice::v1::UpdateNamespaceRequest;
use proto::workflowservice::v1::workflow_service_client::WorkflowServiceClient;
use tonic::Code;
use tonic::transport::Endpoint;

use super::*;

const QUICK: [&str; 2] = [QUICK_RESYNC, "--worker-poll-period=1s"];

fn dependants() -> [(&'static str, Manifest); 4] {
    [
        ("schedules", schedule("orders", "nightly")),
        ("wd", idle_worker("orders", "worker", "temporal")),
        ("tnx", endpoint("orders", "api")),
        ("tsa", attribute("orders", "Total", "Int")),
    ]
}

#[tokio::test]
async fn every_kind_says_that_its_namespace_is_deprecated() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::start());
    let _operator = Operator::start(&[&scope], &QUICK).await;
    apply(
        &scope,
        &[connection(temporal.address()), namespace("orders")],
    )
    .await;
    apply(&scope, &dependants().map(|(_, manifest)| manifest)).await;
    scope.wait_ready("schedules", "nightly").await;
    let has_target = |worker: &Value| worker["status"]["targetVersion"].is_object();
    scope.wait_for("wd", "worker", has_target).await;

    // Temporal's CLI has no command for this.
    let server = Endpoint::from_shared(format!("http://{}", temporal.address())).unwrap();
    let request = UpdateNamespaceRequest {
        namespace: "orders".into(),
        update_info: Some(UpdateNamespaceInfo {
            state: NamespaceState::Deprecated.into(),
            ..Default::default()
        }),
        ..Default::default()
    };
    let mut client = WorkflowServiceClient::new(server.connect_lazy());
    client.update_namespace(request).await.unwrap();
    for (kind, manifest) in dependants()
        .into_iter()
        .chain([("tns", namespace("orders"))])
    {
        let text = r#""orders" is deprecated"#;
        let told = scope.wait_message(kind, manifest.name(), "NamespaceDeprecated", text);
        assert!(!is_ready(&told.await), "{kind}");
    }
    remove(&scope, "schedules", "nightly").await;
}

#[tokio::test]
async fn an_old_server_and_a_passive_cluster_are_told_from_other_failures() {
    let (scope, service) = (Scope::new().await, SelfHostedStandIn::start().await);
    let gateway = Gateway::start(&service.address, Security::Plain).await;
    let _operator = Operator::start(&[&scope], &QUICK).await;
    let says = async |kind, name, reason, text| scope.wait_message(kind, name, reason, text).await;
    // The stand-in serves neither schedules, workers nor endpoints.
    service.state().server_version = "1.24.2".into();
    apply(
        &scope,
        &[connection(gateway.address()), namespace("orders")],
    )
    .await;
    apply(&scope, &dependants().map(|(_, manifest)| manifest)).await;
    says(
        "wd",
        "worker",
        "ServerTooOld",
        "1.29 or later, and this one is 1.24",
    )
    .await;
    says("tnx", "api", "ServerTooOld", "1.25 or later").await;
    says("schedules", "nightly", "DescribeFailed", "not served there").await;

    service.state().server_version = "1.31.0".into();
    service.state().global.insert("orders".into());
    service.state().active_cluster = Some("here".into());
    let no_poller = "no poller seen for task queue recently, worker may be down";
    for method in ["DescribeSchedule", "DescribeWorkerDeployment"] {
        gateway.fail(method, Code::FailedPrecondition, no_poller);
    }
    says("schedules", "nightly", "DescribeFailed", no_poller).await;
    says("wd", "worker", "TemporalStateFetchFailed", no_poller).await;

    service.state().active_cluster = Some("there".into());
    let elsewhere = r#"active on "there""#;
    says("schedules", "nightly", "NamespacePassive", elsewhere).await;
    says("wd", "worker", "NamespacePassive", elsewhere).await;
    let passive = says("tns", "orders", "NamespacePassive", elsewhere).await;
    assert!(is_ready(&passive), "a cluster that forwards calls works");
    assert_eq!(passive["status"]["activeCluster"], "there");

    let standby = "Namespace: orders is active in cluster: there, while current cluster here is a \
                   standby cluster.";
    gateway.fail("CreateSchedule", Code::FailedPrecondition, standby);
    gateway.fail("DescribeSchedule", Code::NotFound, "schedule not found");
    says("schedules", "nightly", "NamespacePassive", standby).await;
    // The create is not held back as a refused one is, since a failover ends this at any time.
    gateway.wait_calls("CreateSchedule", 2).await;
}
