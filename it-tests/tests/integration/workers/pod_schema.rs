//! Our schema of a pod template, held to what the API server takes in a Deployment.

use it_tests::harness::{Cluster, documents};
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, PostParams};

use super::*;

/// Returns a valid pod with every sort of field that Kubernetes' published types call required.
fn full_pod() -> Value {
    documents(include_str!("full_pod.yaml")).remove(0)
}

/// Returns the API server's refusal of a dry run.
async fn refusal(scope: &Scope, kind: &str, mut template: Value) -> Option<String> {
    let labels = json!({"app": "a"});
    template["metadata"]["labels"] = labels.clone();
    let (group, version, spec) = match kind {
        "Deployment" => ("apps", "v1", json!({"selector": {"matchLabels": labels}})),
        _ => {
            let mut spec = documents(&worker(kind, "a", json!({})))[0]["spec"].take();
            spec.as_object_mut()
                .unwrap()
                .retain(|field, _| kind != "WorkerPool" || field == "workerOptions");
            ("temporal.io", "v1alpha1", spec)
        }
    };
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind));
    let mut object = DynamicObject::new("a", &resource).data(json!({"spec": spec}));
    object.data["spec"]["template"] = template;
    let api = Api::<DynamicObject>::namespaced_with(scope.client(), scope.name(), &resource);
    let params = PostParams {
        dry_run: true,
        ..PostParams::default()
    };
    api.create(&params, &object)
        .await
        .err()
        .map(|error| error.to_string())
}

/// Returns the JSON pointer of every field below `value`.
fn fields(value: &Value, at: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        found.extend(fields(item, &format!("{at}/{index}")));
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        let pointer = format!("{at}/{name}");
        found.extend(fields(field, &pointer));
        found.push(pointer);
    }
    found
}

#[tokio::test]
async fn no_field_is_required_that_a_deployment_lets_a_user_leave_out() {
    let (scope, pod) = (Scope::new().await, full_pod());
    for kind in ["Deployment", "WorkerDeployment", "WorkerPool"] {
        assert_eq!(refusal(&scope, kind, pod.clone()).await, None, "{kind}");
    }
    let mut too_strict = Vec::new();
    for field in fields(&pod, "") {
        // This is how Helm renders an empty value.
        let mut blank = pod.clone();
        *blank.pointer_mut(&field).unwrap() = Value::Null;
        if refusal(&scope, "WorkerDeployment", blank.clone())
            .await
            .is_some()
            && refusal(&scope, "Deployment", blank).await.is_none()
        {
            too_strict.push(field);
        }
    }
    assert!(too_strict.is_empty(), "{too_strict:#?}");
}

#[tokio::test]
async fn a_value_is_refused_at_apply_exactly_if_a_deployment_refuses_it() {
    let scope = Scope::new().await;
    let memory = "/spec/containers/0/resources/limits/memory";
    let cases = [
        (
            memory,
            json!(["1Gi", "1.5G", ".5Gi", "1e9", "+1k", 7]),
            json!(["1GB", "1 Gi", "1gi", ""]),
        ),
        (
            "/spec/volumes/0/emptyDir/sizeLimit",
            json!(["1Mi"]),
            json!(["1MB"]),
        ),
        (
            "/spec/containers/0/livenessProbe/httpGet/port",
            json!(["http", 80]),
            json!([]),
        ),
        ("/spec/containers", json!([]), json!([[], null])),
        (
            "/spec/containers/0/name",
            json!(["0-a"]),
            json!(["Worker", "a_b", "a".repeat(64)]),
        ),
        (
            "/spec/containers/0/imagePullPolicy",
            json!(["", "Never"]),
            json!(["always"]),
        ),
        (
            "/spec/containers/0/ports/0/containerPort",
            json!([1, 65535]),
            json!([0, 65536]),
        ),
        (
            "/spec/containers/0/ports/0/protocol",
            json!(["", "SCTP"]),
            json!(["tcp"]),
        ),
        (
            "/spec/restartPolicy",
            json!(["", "Always"]),
            json!(["Never"]),
        ),
        (
            "/spec/dnsPolicy",
            json!(["", "Default"]),
            json!(["Cluster"]),
        ),
    ];
    for (field, good, bad) in cases {
        for (values, is_bad) in [(good, false), (bad, true)] {
            for value in values.as_array().unwrap() {
                let mut pod = full_pod();
                *pod.pointer_mut(field).unwrap() = value.clone();
                for kind in ["Deployment", "WorkerDeployment", "WorkerPool"] {
                    let refusal = refusal(&scope, kind, pod.clone()).await;
                    assert_eq!(
                        refusal.is_some(),
                        is_bad,
                        "{kind} {field}={value}: {refusal:?}"
                    );
                }
            }
        }
    }
}

#[tokio::test]
async fn a_resource_that_was_stored_before_a_rule_gets_a_status_and_can_be_deleted() {
    let cluster = Cluster::dedicated().await;
    let (scope, crd) = (cluster.scope().await, "workerdeployments.temporal.io");
    let today =
        scope.get("customresourcedefinitions", crd).await.unwrap()["spec"]["versions"].take();
    let mut lax = today.clone();
    lax[0]["schema"]["openAPIV3Schema"] =
        json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let serve = async |versions: &Value| {
        scope
            .patch(
                "customresourcedefinitions",
                crd,
                json!({"spec": {"versions": versions}}),
            )
            .await;
    };
    let step = json!({"rampPercentage": 5, "pauseDuration": "1m"});
    let gate = json!({"workflowType": "Gate", "input": {"a": [1]}, "inputFrom": {"secretKeyRef": {"name": "a", "key": "a"}}});
    let mut pod = template("v1");
    pod["spec"]["containers"][0]["resources"] = json!({"limits": {"memory": "1GB"}});
    let rollout = json!({"strategy": "Progressive", "steps": [step, step], "gate": gate});
    let bad = |name: &str| {
        worker(
            "WorkerDeployment",
            name,
            json!({"template": pod, "rollout": rollout}),
        )
    };
    serve(&lax).await;
    eventually_ok("it is stored", async || scope.try_apply(&bad(NAME)).await).await;
    serve(&today).await;
    eventually("today's rules hold", async || {
        let name = it_tests::harness::unique("new");
        scope.try_apply(&bad(&name)).await.err()
    })
    .await;

    let held = json!({"metadata": {"finalizers": ["temporal.io/delete-protection"]}});
    scope.patch("wd", NAME, held).await;
    let _operator = Operator::start(&[&scope], &[]).await;
    scope.wait_reason("wd", NAME, "InvalidSpec").await;
    scope.delete("wd", NAME).await;
    scope.wait_gone("wd", NAME).await;
}
