//! Deleting our CRDs takes nothing out of Temporal.

use it_tests::harness::{Cluster, Gateway, Security};
use it_tests::manifests::schedule;
use tonic::Code;

use super::*;

const CONNECTIONS: &str = "connections";
const OBJECTS: [&str; 4] = [
    "namespaces",
    "searchattributes",
    "nexusendpoints",
    "schedules",
];

fn crd(plural: &str) -> String {
    format!("{plural}.{}", domain::GROUP)
}

async fn install(cluster: &Cluster) {
    let crds = adapters::kubernetes::crds::all(false).into_iter();
    let ours = crds.filter(|crd| crd.spec.group == domain::GROUP);
    let manifests = ours.map(|crd| Manifest(serde_json::to_value(crd).unwrap()));
    let manifests = Vec::from_iter(manifests);
    cluster.install_crds(&stream(&manifests)).await;
}

async fn own_world(resync: &str) -> World {
    let (cluster, temporal) = tokio::join!(Cluster::without_crds(), Temporal::start());
    install(&cluster).await;
    World {
        scope: cluster.scope().await,
        operator: Operator::start_on(&cluster, &[resync]).await,
        temporal,
    }
}

async fn marker(world: &World, namespace: &str) -> Value {
    world.namespace(namespace).await.unwrap()["namespaceInfo"]["data"][MARKER].clone()
}

#[tokio::test]
async fn deleting_the_crds_orphans_everything_and_a_new_install_adopts_it() {
    let mut world = own_world(NO_RESYNC).await;
    let scope = world.scope.clone();
    let with_policy = |name, policy| namespace(name).with(json!({"deletionPolicy": policy}));
    let adoptable = [
        ("tns", namespace("orders")),
        ("tns", with_policy("purged", "Purge")),
        ("tns", with_policy("orphaned", "Orphan")),
        ("tsa", attribute("orders", "Tier", "Int")),
        ("tnx", endpoint("orders", "api")),
    ];
    let address = world.temporal.address().to_owned();
    let declare = async |expected: &str| {
        apply(&scope, &[connection(&address)]).await;
        for (resource, manifest) in &adoptable {
            apply(&scope, std::slice::from_ref(manifest)).await;
            assert_eq!(ownership(&scope, resource, manifest.name()).await, expected);
        }
    };
    declare("Created").await;
    apply(&scope, &[schedule("orders", "nightly")]).await;
    scope.wait_ready("tsc", "nightly").await;

    // As after `kubectl delete -f` of the installer, the operator finds it so when it comes back.
    world.operator.kill();
    let all = [&[CONNECTIONS][..], &OBJECTS].concat();
    for plural in &all {
        scope.delete("crd", &crd(plural)).await;
    }
    let is_deleted = |object: &Value| object["metadata"]["deletionTimestamp"].is_string();
    scope.wait_for("tsc", "nightly", is_deleted).await;
    world.operator.restart();
    for plural in &all {
        scope.wait_gone("crd", &crd(plural)).await;
    }
    let warning = scope.wait_event("nightly", "LeftInPlace", "memo").await;
    assert_eq!(warning["type"], "Warning");
    let describe = "schedule describe -n orders -s nightly";
    world.temporal.try_line(describe).await.unwrap();

    install(scope.cluster()).await;
    world.operator.restart();
    declare("Adopted").await;
}

#[tokio::test]
async fn no_crd_waits_for_ever_on_a_dependant_a_pause_or_a_service_that_fails() {
    let world = own_world(QUICK_RESYNC).await;
    let scope = &world.scope;
    let gateway = Gateway::start(world.temporal.address(), Security::Plain).await;
    let failing = connection(gateway.address()).named("failing");
    apply(scope, &[connection(world.temporal.address()), failing]).await;
    let manifests = [
        namespace("paused"),
        namespace("blocked"),
        namespace("cut-off").through("failing"),
    ];
    apply(scope, &manifests).await;
    apply(scope, &[endpoint("blocked", "api")]).await;
    for manifest in &manifests {
        scope.wait_ready("tns", manifest.name()).await;
    }
    scope.wait_ready("tnx", "api").await;

    // These two deletions are held already, so the CRD's changes nothing on their resources.
    scope.set_paused("tns", "paused", true).await;
    for (name, reason) in [("paused", "Paused"), ("blocked", "DeleteFailed")] {
        scope.delete("tns", name).await;
        scope.wait_reason("tns", name, reason).await;
    }
    gateway.fail("UpdateNamespace", Code::Internal, "the database is down");
    scope.delete("crd", &crd("namespaces")).await;
    scope.wait_gone("crd", &crd("namespaces")).await;
    assert_eq!(marker(&world, "blocked").await, "");
    for name in ["paused", "cut-off"] {
        assert_ne!(marker(&world, name).await, "");
        scope
            .wait_event(name, "LeftInPlace", "temporal operator namespace update")
            .await;
    }

    scope.delete("crd", &crd(CONNECTIONS)).await;
    scope.wait_gone("crd", &crd(CONNECTIONS)).await;
    scope.wait_reason("tnx", "api", "ConnectionNotFound").await;
    scope.delete("crd", &crd("nexusendpoints")).await;
    scope.wait_gone("crd", &crd("nexusendpoints")).await;
    assert!(world.endpoint("api").await.is_some());
}
