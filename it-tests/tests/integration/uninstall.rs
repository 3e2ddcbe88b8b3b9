//! Deleting all our CRDs at once removes nothing else. The operator has only the chart's rights.

use it_tests::harness::{
    Chart, Cluster, Gateway, Kubelet, Operator, Pki, Scope, Security, Temporal, condition,
    documents, run,
};
use it_tests::manifests::{namespace, secret, task_queue};
use serde_json::{Value, json};

const CHILDREN: [&str; 7] = [
    "deployments",
    "horizontalpodautoscalers",
    "poddisruptionbudgets",
    "services",
    "statefulsets",
    "persistentvolumeclaims",
    "pods",
];

/// Each object that the operator made, or that Kubernetes made for one.
async fn children(scope: &Scope) -> Vec<Value> {
    let mut found = Vec::new();
    for resource in CHILDREN {
        let objects = scope.list(resource).await;
        assert!(!objects.is_empty(), "there are no {resource}");
        found.extend(objects);
    }
    found
}

fn lasting(children: &[Value]) -> Vec<Value> {
    let of = |child: &Value| {
        let meta = &child["metadata"];
        json!([
            meta["name"],
            meta["uid"],
            meta["deletionTimestamp"],
            child["spec"]
        ])
    };
    children.iter().map(of).collect()
}

/// Installs the chart, applies the manifests, and waits until each of them is Ready.
async fn install(verb: &str, system: &Scope, scope: &Scope, manifests: &[Value]) -> Operator {
    let settings = ["webhook.enabled=false", "crds.workerConnection=true"];
    run(&mut Chart::command(system, verb, &settings)).await;
    let mut resources = Vec::new();
    for crd in scope.list("crd").await {
        let name = crd["metadata"]["name"].as_str().unwrap();
        let is_served = |crd: &Value| condition(crd, "Established")["status"] == "True";
        scope.wait_for("crd", name, is_served).await;
        resources.push(name.to_owned());
    }
    for manifest in manifests {
        scope.apply(&manifest.to_string()).await;
    }
    let operator =
        Operator::start_as(system, Chart::RELEASE, &["--worker-poll-period=500ms"]).await;
    for resource in &resources {
        let objects = scope.list(resource).await;
        assert!(!objects.is_empty(), "the test needs one of {resource}");
        for object in objects {
            let name = object["metadata"]["name"].as_str().unwrap();
            scope.wait_ready(resource, name).await;
        }
    }
    for template in ["hpa", "pdb"] {
        let has_copy =
            |found: &Value| found["status"]["versions"][0]["lastAppliedHash"].is_string();
        scope.wait_for("wrt", template, has_copy).await;
    }
    operator
}

#[tokio::test]
async fn everything_outlives_the_crds_and_a_new_install_takes_it_back() {
    let (cluster, temporal) = tokio::join!(Cluster::without_crds(), Temporal::start());
    let (system, scope) = (cluster.namespace("system").await, cluster.scope().await);
    let _kubelet = Kubelet::start(&scope);
    let pki = Pki::new();
    let identity = pki.server(&["127.0.0.1"]);
    let plain = Gateway::start(temporal.address(), Security::Plain).await;
    let secure = Gateway::start(temporal.address(), Security::Tls(&identity)).await;
    let every_kind = include_str!("upgrade/at_rest.yaml")
        .replace("127.0.0.1:17233", plain.address())
        .replace("127.0.0.1:17234", secure.address());
    let keys = json!({"apiKey": "shared", "narrow": "own", "caCert": pki.ca()});
    let purged = namespace("preview").with(json!({"deletionPolicy": "Purge"}));
    let limited = task_queue("orders", "invoices");
    let shared = json!({
        "apiVersion": "temporal.io/v1alpha1", "kind": "ClusterConnection",
        "metadata": {"name": "shared"}, "spec": {"hostPort": plain.address()},
    });
    let manifests = [
        vec![secret("keys", keys).0, purged.0, shared, limited.0],
        documents(&every_kind),
    ]
    .concat();

    let operator = install("install", &system, &scope, &manifests).await;
    let start = "workflow start -n orders --type=Order --task-queue=orders -w first";
    temporal.try_line(start).await.unwrap();
    scope.set_paused("workerpools", "files", true).await;
    scope.set_paused("wrt", "pdb", true).await;
    let before = lasting(&children(&scope).await);
    // Clearing an owner marker is an update, so updates are not among these.
    let changes = || {
        let verbs = [
            "Delete",
            "Remove",
            "Terminate",
            "Set",
            "Register",
            "Create",
            "Add",
        ];
        let mut calls = [plain.all_calls(), secure.all_calls()];
        for calls in &mut calls {
            calls.retain(|call, _| verbs.iter().any(|verb| call.starts_with(verb)));
        }
        calls
    };
    let changes_before = changes();

    let delete = ["delete", "crd", "--all", "--timeout=120s"];
    scope.kubectl(&delete).await;
    let left = children(&scope).await;
    for child in &left {
        let owners = child["metadata"]["ownerReferences"].to_string();
        assert!(!owners.contains("temporal.io"), "{child}");
    }
    assert_eq!(lasting(&left), before);
    let mut refused = operator.requests();
    refused.retain(|request| request.code == 403);
    assert_eq!(refused, []);
    drop(operator);

    let _operator = install("upgrade", &system, &scope, &manifests).await;
    assert_eq!(lasting(&children(&scope).await), before);
    assert_eq!(changes(), changes_before);
    for verb in ["signal --name=ship", "result"] {
        let line = format!("workflow {verb} -n orders -w first");
        temporal.try_line(&line).await.unwrap();
    }

    // The new resources own what the old ones left.
    scope.delete("workerpools", "files").await;
    scope.wait_gone("statefulsets", "files").await;
    scope.delete("wrt", "pdb").await;
    scope.wait_gone("wrt", "pdb").await;
    assert_eq!(scope.list("pdb").await, [] as [Value; 0]);
}
