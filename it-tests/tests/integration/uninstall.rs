//! Deleting the CRDs removes nothing else. The operator has only the chart's rights here.

use it_tests::harness::{Chart, Cluster, Kubelet, Operator, Scope, Temporal, run};
use serde_json::{Value, json};

const CHILDREN: [&str; 6] = [
    "deployments",
    "poddisruptionbudgets",
    "services",
    "statefulsets",
    "persistentvolumeclaims",
    "pods",
];

/// The UID and the spec of each object that the operator made, or that Kubernetes made for one.
async fn children(scope: &Scope) -> Vec<Value> {
    let mut found = Vec::new();
    for resource in CHILDREN {
        let objects = scope.list(resource).await;
        assert!(!objects.is_empty(), "there are no {resource}");
        for object in objects {
            let meta = &object["metadata"];
            found.push(json!([
                meta["uid"],
                meta["deletionTimestamp"],
                object["spec"]
            ]));
        }
    }
    found
}

#[tokio::test]
async fn everything_outlives_the_crds_and_a_new_install_takes_it_back() {
    let (cluster, temporal) = tokio::join!(Cluster::without_crds(), Temporal::start());
    let (system, scope) = (cluster.namespace("system").await, cluster.scope().await);
    let _kubelet = Kubelet::start(&scope);
    let manifests = include_str!("restore.yaml").replace("ADDRESS", temporal.address());
    let install = async |verb: &str| {
        run(&mut Chart::command(
            &system,
            verb,
            &["webhook.enabled=false"],
        ))
        .await;
        let established = ["wait", "crd", "--all", "--for=condition=Established"];
        scope.kubectl(&established).await;
        scope.apply(&manifests).await;
        let operator = Operator::start_as(&system, Chart::RELEASE, &[]).await;
        scope.wait_ready("workerpools", "files").await;
        let has_copy =
            |found: &Value| found["status"]["versions"][0]["lastAppliedHash"].is_string();
        scope.wait_for("wrt", "budget", has_copy).await;
        let has_pods = |found: &Value| found["status"]["waitingFor"] == "Pollers";
        scope.wait_for("wd", "idle", has_pods).await;
        operator
    };
    let operator = install("install").await;
    let before = children(&scope).await;
    scope.set_paused("workerpools", "files", true).await;
    scope.set_paused("wrt", "budget", true).await;

    let crds = [
        "delete",
        "crd",
        "workerpools.temporal.io",
        "workerresourcetemplates.temporal.io",
        "--timeout=120s",
    ];
    scope.kubectl(&crds).await;
    for resource in CHILDREN {
        for object in scope.list(resource).await {
            let owners = object["metadata"]["ownerReferences"].to_string();
            assert!(!owners.contains("WorkerPool"), "{resource}: {owners}");
        }
    }
    assert_eq!(children(&scope).await, before);
    let mut refused = operator.requests();
    refused.retain(|request| request.code == 403);
    assert_eq!(refused, []);
    drop(operator);

    let _operator = install("upgrade").await;
    assert_eq!(children(&scope).await, before);
    scope.delete("workerpools", "files").await;
    scope.wait_gone("statefulsets", "files").await;
    scope.delete("wrt", "budget").await;
    scope.wait_gone("wrt", "budget").await;
    assert_eq!(scope.list("pdb").await, [] as [Value; 0]);
}
