//! Runs a release, and writes down what it stores and offers.

use it_tests::harness::{Cluster, Kubelet, Operator, Scope, eventually, eventually_ok};
use it_tests::manifests::{attribute, endpoint, namespace, schedule, stream};
use serde_json::{Value, json};

use super::site::{STORED, Site, is_of_our_kinds, stored_objects};
use super::{Release, surface};

const CREATES: [&str; 4] = [
    "RegisterNamespace",
    "AddSearchAttributes",
    "CreateNexusEndpoint",
    "CreateSchedule",
];

#[tokio::test]
#[ignore = "it writes the fixtures of a new release; see CONTRIBUTING.md"]
async fn pin_this_release() {
    let mut formats = (1..).map(Release::format);
    let release = formats.find(|release| !release.is_pinned()).unwrap();
    let site = Site::start().await;
    let scope = Cluster::shared().await.namespace(&release.name).await;
    let _kubelet = Kubelet::start(&scope);
    let mut operator = Operator::start(&[&scope], &["--worker-poll-period=500ms"]).await;
    site.add_secrets(&scope).await;
    scope.apply(include_str!("at_rest.yaml")).await;
    for (resource, _) in STORED {
        for object in scope.list(resource).await {
            if object["apiVersion"].is_string() && is_of_our_kinds(&object) {
                let name = object["metadata"]["name"].as_str().unwrap();
                scope.wait_ready(resource, name).await;
            }
        }
    }
    reach_mid_ramp(&scope, &site).await;
    start_creates(&scope, &site).await;
    operator.kill();

    let home = scope.get("ns", scope.name()).await.unwrap();
    let mut objects = vec![(format!("/registry/namespaces/{}", scope.name()), home)];
    objects.extend(stored_objects(&scope).await);
    objects.iter_mut().for_each(|(_, object)| trim(object));
    let worker = scope.get("wd", "orders").await.unwrap();
    let ramp = &worker["status"]["targetVersion"]["rampPercentage"];
    assert_eq!(ramp.as_f64(), Some(25.0), "the first pause ended too soon");
    let (temporal, offered) = (site.temporal_state().await, surface::observe().await);

    release.write("kubernetes.json", &json!(objects));
    release.write("temporal.json", &temporal);
    release.write("surface.json", &offered);
    release.write_crds(surface::crds().await);
}

/// Leaves `v1` draining, `v2` current, and `v3` past its gate and at its first step.
async fn reach_mid_ramp(scope: &Scope, site: &Site) {
    let start = "workflow start -n orders --type=Order --task-queue=orders -w first";
    site.temporal.try_line(start).await.unwrap();
    eventually("the workflow is pinned", async || {
        let query = "TemporalWorkflowVersioningBehavior='Pinned'";
        let list = ["workflow", "list", "-n", "orders", "--query", query];
        site.temporal.cli(&list).await.get(0).map(drop)
    })
    .await;

    let progressive = json!({
        "strategy": "Progressive",
        "gate": {"workflowType": "SmokeTest", "input": {"customer": "test"}},
        "steps": [
            {"rampPercentage": 25, "pauseDuration": "30s"},
            {"rampPercentage": 50, "pauseDuration": "1h"},
        ],
    });
    let releases = [
        ("v2", json!({"strategy": "AllAtOnce"}), "Current"),
        ("v3", progressive, "Ramping"),
    ];
    let mut manifests = it_tests::harness::documents(include_str!("at_rest.yaml")).into_iter();
    let mut worker = manifests
        .find(|manifest| manifest["kind"] == "WorkerDeployment")
        .unwrap();
    for (tag, rollout, state) in releases {
        let spec = &mut worker["spec"];
        spec["rollout"] = rollout;
        spec["template"]["spec"]["containers"][0]["image"] =
            format!("localhost/orders:{tag}").into();
        scope.apply(&worker.to_string()).await;
        let is_there = |worker: &Value| {
            let target = &worker["status"]["targetVersion"];
            target["status"] == state && target["buildID"].as_str().unwrap().starts_with(tag)
        };
        scope.wait_for("wd", "orders", is_there).await;
    }
    for template in ["hpa", "pdb"] {
        let has_all_copies = |template: &Value| template["status"]["versions"][2].is_object();
        scope.wait_for("wrt", template, has_all_copies).await;
    }
}

/// Leaves one create of each kind carried out, with the operator waiting for its answer.
async fn start_creates(scope: &Scope, site: &Site) {
    CREATES.iter().for_each(|call| site.plain.withhold(call));
    let manifests = [
        namespace("in-flight"),
        attribute("orders", "InFlight", "Int"),
        endpoint("orders", "in-flight"),
        schedule("orders", "in-flight"),
    ];
    scope.apply(&stream(&manifests)).await;
    eventually_ok("each create has landed", async || {
        let unsent = CREATES.iter().find(|call| !site.plain.has_withheld(call));
        unsent.map_or(Ok(()), |call| Err(format!("{call} has not")))
    })
    .await;
}

/// Drops what etcd does not hold, and what Kubernetes' own controllers will write again.
fn trim(object: &mut Value) {
    if !is_of_our_kinds(object) && object["kind"] != "Namespace" {
        object.as_object_mut().unwrap().remove("status");
    }
    let metadata = object["metadata"].as_object_mut().unwrap();
    metadata.remove("resourceVersion");
    if let Some(Value::Array(managers)) = metadata.get_mut("managedFields") {
        managers.retain(|entry| entry["manager"] != "kube-controller-manager");
    }
}
