//! A restore from a backup gives each object a new UID, no status and no owner.

use it_tests::harness::{Kubelet, Operator, Scope, Temporal};
use serde_json::{Value, json};

/// Waits until the template's one copy is as declared, and gives the copy's name.
async fn copy_name(scope: &Scope) -> String {
    let is_applied = |template: &Value| {
        template["status"]["versions"][0]["lastAppliedGeneration"]
            == template["metadata"]["generation"]
    };
    let template = scope.wait_for("wrt", "budget", is_applied).await;
    let name = template["status"]["versions"][0]["resourceName"].as_str();
    name.unwrap().to_owned()
}

fn owner(object: &Value) -> &Value {
    &object["metadata"]["ownerReferences"][0]["uid"]
}

#[tokio::test]
async fn pools_and_templates_take_their_children_back_and_go_on_managing_every_field() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::start());
    let _kubelet = Kubelet::start(&scope);
    let mut operator = Operator::start(&[&scope], &[]).await;
    let manifests = include_str!("restore.yaml").replace("ADDRESS", temporal.address());
    scope.apply(&manifests).await;
    scope.wait_ready("workerpools", "files").await;
    let copy = copy_name(&scope).await;
    let deployment = scope.list("deployments").await[0]["metadata"]["name"].clone();
    let deployment = deployment.as_str().unwrap();
    let theirs = json!({"metadata": {"annotations": {"example.com/note": "theirs"}}});
    scope.patch("pdb", &copy, theirs.clone()).await;
    let pods = json!({"spec": {"template": theirs}});
    scope.patch("statefulsets", "files", pods).await;

    operator.kill();
    let saved = [
        ("pdb", copy.as_str()),
        ("deployments", deployment),
        ("services", "files"),
        ("statefulsets", "files"),
        ("wrt", "budget"),
        ("wd", "idle"),
        ("workerpools", "files"),
    ];
    let mut backup = Vec::new();
    for (resource, name) in saved {
        backup.push(scope.get(resource, name).await.unwrap());
        let free = json!({"metadata": {"finalizers": null}});
        scope.patch(resource, name, free).await;
        scope.delete(resource, name).await;
        scope.wait_gone(resource, name).await;
    }
    let mut restored = Vec::new();
    for mut object in backup {
        let meta = object["metadata"].as_object_mut().unwrap();
        meta.retain(|field, _| ["name", "labels", "annotations", "finalizers"].contains(&&**field));
        object.as_object_mut().unwrap().remove("status");
        restored.push(scope.create(&object).await);
    }
    operator.restart();

    let pool = scope.wait_ready("workerpools", "files").await;
    assert_eq!(copy_name(&scope).await, copy);
    let owners = [
        (0, &restored[1]["metadata"]["uid"]),
        (2, &pool["metadata"]["uid"]),
        (3, &pool["metadata"]["uid"]),
    ];
    for (index, expected) in owners {
        let ((resource, name), was) = (saved[index], &restored[index]);
        let is = scope.get(resource, name).await.unwrap();
        assert_eq!(owner(&is), expected, "{resource}");
        for kept in ["/metadata/uid", "/metadata/annotations", "/spec"] {
            assert_eq!(is.pointer(kept), was.pointer(kept), "{resource}");
        }
    }
    let events = scope.events().await;
    assert!(events.iter().all(|event| event["reason"] != "NameTaken"));

    // The backup tool wrote these fields last, and an apply removes only its own.
    let containers = json!([{"name": "worker", "image": "localhost/files:v1"}]);
    let edit = |spec: Value| json!({"spec": {"template": {"spec": spec}}});
    scope
        .patch(
            "workerpools",
            "files",
            edit(json!({"containers": containers})),
        )
        .await;
    scope
        .patch(
            "wrt",
            "budget",
            edit(json!({"unhealthyPodEvictionPolicy": null})),
        )
        .await;
    let is_smaller = |set: &Value| {
        let containers = &set["spec"]["template"]["spec"]["containers"];
        containers[1].is_null() && containers[0]["livenessProbe"].is_null()
    };
    scope.wait_for("statefulsets", "files", is_smaller).await;
    let has_no_policy = |copy: &Value| copy["spec"]["unhealthyPodEvictionPolicy"].is_null();
    scope.wait_for("pdb", &copy, has_no_policy).await;

    // A pool that is deleted with `--cascade=orphan` takes nothing back.
    scope
        .kubectl(&["delete", "workerpool", "files", "--cascade=orphan"])
        .await;
    let set = scope.get("statefulsets", "files").await.unwrap();
    assert_eq!(owner(&set), &Value::Null);
}
