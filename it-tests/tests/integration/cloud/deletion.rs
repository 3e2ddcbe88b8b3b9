//! Deleting a namespace on Cloud, with a dev server as its data plane.

use it_tests::cloud::{API_KEY, REGION, namespace_id};
use it_tests::harness::{Gateway, Security, Temporal, eventually, eventually_ok};
use serde_json::json;
use tonic::Code;

use super::World;

/// Creates these namespaces, and gives the data plane that serves them.
async fn create(world: &World, temporal: &Temporal, names: &[&str]) -> Gateway {
    let data_plane = Gateway::start(temporal.address(), Security::Plain).await;
    data_plane.require_key(API_KEY);
    world.cloud.advertise(data_plane.address());
    for name in names {
        let register = format!("operator namespace create -n {}", namespace_id(name));
        temporal.try_line(&register).await.unwrap();
        let spec = json!({"cloud": {"regions": [REGION]}});
        world.declare("Namespace", name, spec).await;
        world.scope.wait_ready("tns", name).await;
    }
    data_plane
}

#[tokio::test]
async fn the_data_plane_says_whether_a_namespace_is_empty() {
    let (world, temporal) = tokio::join!(World::start(), Temporal::start());
    let World { cloud, scope, .. } = &world;
    let data_plane = create(&world, &temporal, &["busy", "empty", "denied"]).await;
    let start = format!("workflow start -n {} --type T -t q", namespace_id("busy"));
    eventually_ok(&start, async || temporal.try_line(&start).await).await;

    scope.delete("tns", "busy").await;
    scope.wait_gone("tns", "busy").await;
    let command = "tcld namespace delete --namespace busy.a1b2c";
    let warning = scope.wait_event("busy", "LeftInPlace", command).await;
    assert!(warning["message"].to_string().contains("1 workflow"));
    assert!(cloud.account().namespace("busy").unwrap().tags.is_empty());
    world.declare("Namespace", "busy", json!({})).await;
    let reverted = scope.wait_ready("tns", "busy").await;
    assert_eq!(reverted["status"]["ownership"], "Adopted");

    data_plane.fail("CountSchedules", Code::PermissionDenied, "no");
    scope.delete("tns", "denied").await;
    scope
        .wait_event("denied", "LeftInPlace", "perhaps schedules")
        .await;
    assert!(world.held("denied").is_some());
    data_plane.heal("CountSchedules");

    // Once it has gone, a read of it is denied.
    cloud.account().frozen = true;
    scope.delete("tns", "empty").await;
    scope.wait_reason("tns", "empty", "OperationPending").await;
    let denied = Code::PermissionDenied;
    cloud.traffic().refuse("get_namespace", denied, usize::MAX);
    cloud.account().frozen = false;
    scope.wait_gone("tns", "empty").await;
    assert_eq!(world.held("empty"), None);
}

#[tokio::test]
async fn a_namespace_waits_for_a_departing_worker_that_names_its_id() {
    let (world, temporal) = tokio::join!(World::start(), Temporal::start());
    let scope = &world.scope;
    let _data_plane = create(&world, &temporal, &["orders"]).await;
    let object = |kind: &str, spec| {
        let name = json!({"name": "orders"});
        json!({"apiVersion": "temporal.io/v1alpha1", "kind": kind, "metadata": name, "spec": spec})
    };
    let connection = object(
        "TemporalConnection",
        json!({"hostPort": temporal.address()}),
    );
    let container = json!({"name": "worker", "image": "localhost/orders:v1"});
    let options =
        json!({"connectionRef": {"name": "orders"}, "temporalNamespace": namespace_id("orders")});
    let spec = json!({
        "workerOptions": options,
        "rollout": {"strategy": "AllAtOnce"},
        "template": {"spec": {"containers": [container]}},
    });
    scope.apply(&connection.to_string()).await;
    scope
        .apply(&object("WorkerDeployment", spec).to_string())
        .await;
    eventually("the worker has a Deployment", async || {
        scope.list("deployments").await.pop()
    })
    .await;

    scope.set_paused("wd", "orders", true).await;
    scope.delete("wd", "orders").await;
    scope.delete("tns", "orders").await;
    let waiting = world.told("tns", "orders", "WaitingForDependants").await;
    assert!(waiting.contains("WorkerDeployment"), "{waiting}");
    assert_eq!(world.cloud.traffic().calls("delete_namespace"), 0);

    scope.set_paused("wd", "orders", false).await;
    scope.wait_gone("wd", "orders").await;
    scope.wait_gone("tns", "orders").await;
    assert_eq!(world.held("orders"), None);
}
