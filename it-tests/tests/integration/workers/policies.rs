//! Admission that edits, refuses and delays what we write, with only the chart's own rights.

use std::time::Duration;

use adapters::http::{serve, tls};
use axum::Router;
use base64::prelude::{BASE64_STANDARD, Engine};
use it_tests::harness::{Chart, Pki, commands_in, documents, example, free_port, run};
use tempfile::TempDir;
use tokio::net::TcpListener;

use super::*;

const POOLS: &str = "workerpools";
const IMAGE: &str = "/spec/template/spec/containers/0/image";
const ADMISSION: &str = "admissionregistration.k8s.io/v1";

/// This is longer than the operator waits for a read.
const SLOW_ADMISSION: Duration = Duration::from_secs(16);

/// Runs `helm install` or `helm upgrade` for these namespaces, and returns their names.
async fn grant(home: &Scope, action: &str, watched: &[&Scope]) -> String {
    let names = Vec::from_iter(watched.iter().map(|scope| scope.name())).join(",");
    let watched = format!("watchNamespaces={{{names}}}");
    let settings = ["crds.install=false", "rbac.clusterScoped=false", &watched];
    run(&mut Chart::command(home, action, &settings)).await;
    names
}

/// Returns the operator, and the namespace of its release.
async fn install(watched: &[&Scope]) -> (Operator, Scope) {
    let home = Scope::new().await;
    let names = grant(&home, "install", watched).await;
    let watched = format!("--watch-namespaces={names}");
    let args = [watched.as_str(), "--worker-poll-period=500ms"];
    (Operator::start_as(&home, Chart::RELEASE, &args).await, home)
}

fn only(scope: &Scope) -> Value {
    json!({"matchLabels": {"kubernetes.io/metadata.name": scope.name()}})
}

async fn apply_admission(scope: &Scope, kind: &str, mut object: Value) {
    object["apiVersion"] = ADMISSION.into();
    object["kind"] = kind.into();
    object["metadata"]["name"] = scope.name().into();
    scope.apply(&object.to_string()).await;
}

/// Mirrors an image, defaults a storage class and caps an autoscaler.
async fn admit(body: String) -> ([(&'static str, &'static str); 1], String) {
    let mut review: Value = serde_json::from_str(&body).unwrap();
    let request = review["request"].take();
    let object = &request["object"];
    if object["kind"] == "StatefulSet" && object["metadata"]["name"] == "slow" {
        tokio::time::sleep(SLOW_ADMISSION).await;
    }
    let set = |path: &str, value: Value| json!({"op": "add", "path": path, "value": value});
    let mut patch = vec![match object.pointer(IMAGE).and_then(Value::as_str) {
        Some(image) => set(IMAGE, format!("{image}-mirrored").into()),
        None => set("/spec/maxReplicas", 5.into()),
    }];
    if object["kind"] == "StatefulSet" {
        let class = "/spec/volumeClaimTemplates/0/spec/storageClassName";
        patch.push(set(class, "fast".into()));
    }
    review["response"] = json!({
        "uid": request["uid"], "allowed": true, "patchType": "JSONPatch",
        "patch": BASE64_STANDARD.encode(json!(patch).to_string()),
    });
    ([("content-type", "application/json")], review.to_string())
}

/// Puts `admit` before each creation in the namespace. The folder holds its certificate.
async fn start_webhook(scope: &Scope) -> TempDir {
    let (pki, folder) = (Pki::new(), tempfile::tempdir().unwrap());
    let identity = pki.server(&["127.0.0.1"]);
    std::fs::write(folder.path().join("tls.crt"), identity.cert).unwrap();
    std::fs::write(folder.path().join("tls.key"), identity.key).unwrap();
    let config = tls::server_config(tls::from_folder(folder.path()).unwrap()).unwrap();
    let address = format!("127.0.0.1:{}", free_port());
    let router = Router::new().fallback(admit);
    serve(address.parse().unwrap(), router, Some(config))
        .await
        .unwrap();
    let webhook = json!({
        "name": "mirror.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None",
        "timeoutSeconds": 30, "namespaceSelector": only(scope),
        "clientConfig": {"url": format!("https://{address}/"), "caBundle": BASE64_STANDARD.encode(pki.ca())},
        "rules": [{
            "apiGroups": ["apps", "autoscaling"], "apiVersions": ["*"], "operations": ["CREATE"],
            "resources": ["deployments", "statefulsets", "horizontalpodautoscalers"],
        }],
    });
    let webhooks = json!({"webhooks": [webhook]});
    apply_admission(scope, "MutatingWebhookConfiguration", webhooks).await;
    let probe = "create deployment probe --image=a --dry-run=server --output=json";
    eventually("the webhook is called", async || {
        let made = scope.try_kubectl(&Vec::from_iter(probe.split(' '))).await;
        made.ok()?.contains("a-mirrored").then_some(())
    })
    .await;
    folder
}

/// Refuses every finalizer on a pool.
async fn forbid_finalizers(scope: &Scope) {
    let rules = json!([
        {"apiGroups": ["temporal.io"], "apiVersions": ["*"], "operations": ["UPDATE"], "resources": [POOLS]},
        {"apiGroups": [""], "apiVersions": ["*"], "operations": ["CREATE"], "resources": ["configmaps"]},
    ]);
    let expression = "object.metadata.name != 'probe' && !has(object.metadata.finalizers)";
    let policy = json!({"spec": {
        "matchConstraints": {"namespaceSelector": only(scope), "resourceRules": rules},
        "validations": [{"expression": expression, "message": "no finalizers here"}],
    }});
    apply_admission(scope, "ValidatingAdmissionPolicy", policy).await;
    let binding = json!({"spec": {"policyName": scope.name(), "validationActions": ["Deny"]}});
    apply_admission(scope, "ValidatingAdmissionPolicyBinding", binding).await;
    let probe = ["create", "configmap", "probe", "--dry-run=server"];
    eventually("the policy is in force", async || {
        let refusal = scope.try_kubectl(&probe).await.err()?;
        refusal.contains("no finalizers here").then_some(())
    })
    .await;
}

/// A pool needs no Temporal, so its connection leads to a server that hangs up.
async fn declare_pools(scope: &Scope, names: &[&str]) {
    let server = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = server.local_addr().unwrap().to_string();
    tokio::spawn(async move { while server.accept().await.is_ok() {} });
    let mut manifests = documents(&example("workers/pool.yaml", &address));
    scope.apply(&manifests[0].to_string()).await;
    for name in names {
        manifests[1]["metadata"]["name"] = json!(name);
        scope.apply(&manifests[1].to_string()).await;
    }
}

#[tokio::test]
async fn a_pool_outlasts_a_refusal_and_keeps_what_a_webhook_changed() {
    let scope = Scope::new().await;
    let _kubelet = Kubelet::start(&scope);
    let _certificate = start_webhook(&scope).await;
    forbid_finalizers(&scope).await;
    let (operator, _home) = install(&[&scope]).await;
    declare_pools(&scope, &["files", "slow"]).await;
    scope
        .wait_message(POOLS, "files", "KubernetesFailed", "no finalizers here")
        .await;
    scope
        .delete("validatingadmissionpolicybindings", scope.name())
        .await;
    scope.wait_ready(POOLS, "files").await;
    scope
        .wait_event("files", "StoredDifferently", r#"["worker"].image"#)
        .await;

    let edit = async |spec: Value| {
        scope.patch(POOLS, "files", json!({"spec": spec})).await;
        scope.wait_ready(POOLS, "files").await;
        scope.get("statefulsets", "files").await.unwrap()
    };
    let before = scope.get("statefulsets", "files").await.unwrap();
    assert_eq!(
        before.pointer(IMAGE).unwrap(),
        "localhost/files:v1-mirrored"
    );
    // From here on, the reply to each write holds a time that only Kubernetes can represent.
    let late = "9999-12-31T23:59:59Z";
    let mut owners = before["metadata"]["managedFields"].clone();
    owners.as_array_mut().unwrap().push(json!({
        "manager": "late", "operation": "Update", "apiVersion": "apps/v1", "time": late,
        "fieldsType": "FieldsV1", "fieldsV1": {"f:spec": {"f:serviceName": {}}},
    }));
    let patch = json!({"metadata": {"managedFields": owners, "labels": {"late": "yes"}}});
    let stored = scope.patch("statefulsets", "files", patch).await;
    assert!(stored.to_string().contains(late));
    let scaled = edit(json!({"replicas": 1})).await;
    assert_eq!(scaled["spec"]["replicas"], 1);
    assert_eq!(scaled["spec"]["template"], before["spec"]["template"]);

    let container = json!({"name": "worker", "image": "localhost/files:v2"});
    let updated = edit(json!({"template": {"spec": {"containers": [container]}}})).await;
    assert_eq!(updated.pointer(IMAGE).unwrap(), "localhost/files:v2");
    let claim = &updated["spec"]["volumeClaimTemplates"][0];
    assert_eq!(claim["spec"]["storageClassName"], "fast");

    let newer = json!({"template": {"spec": {"schedulingGroup": {"podGroupName": "a"}}}});
    scope.patch(POOLS, "files", json!({"spec": newer})).await;
    scope
        .wait_message(POOLS, "files", "ApplyFailed", "schedulingGroup")
        .await;

    scope.wait_ready(POOLS, "slow").await;
    assert!(!operator.logs().contains("did not answer in time"));
    let mut warnings = scope.events().await;
    warnings.retain(|event| event["reason"] == "StoredDifferently");
    assert_eq!(warnings.len(), 2, "one for each pool");
}

#[tokio::test]
async fn a_namespace_that_goes_costs_only_itself_and_is_served_when_it_returns() {
    let (kept, lost) = tokio::join!(Scope::new(), Scope::new());
    let (mut operator, home) = install(&[&kept, &lost]).await;
    let is_served = async |scope: &Scope| {
        declare_pools(scope, &["files"]).await;
        scope.wait_for("statefulsets", "files", |_| true).await;
    };
    is_served(&lost).await;
    operator.kill();
    let delete = ["delete", "namespace", lost.name(), "--wait=false"];
    kept.kubectl(&delete).await;
    lost.wait_gone("rolebindings", Chart::RELEASE).await;
    operator.restart();
    is_served(&kept).await;

    assert!(lost.get(POOLS, "files").await.is_some());
    eventually_ok("the logged command frees the namespace", async || {
        let logs = operator.logs();
        let mut lines = logs.lines().filter(|line| line.contains(lost.name()));
        let line = lines.find(|line| line.contains("missing or forbidden"));
        let line = line.ok_or_else(|| "nothing is logged".to_owned())?;
        lost.paste(commands_in(line)[0], "", "").await
    })
    .await;
    eventually("the namespace is gone", async || {
        let found = kept.try_kubectl(&["get", "namespace", lost.name()]).await;
        found.err()?.contains("NotFound").then_some(())
    })
    .await;

    let back = kept.cluster().namespace(lost.name()).await;
    grant(&home, "upgrade", &[&kept, &back]).await;
    is_served(&back).await;
}

#[tokio::test]
async fn a_role_without_config_maps_costs_only_the_workers_that_version_them() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::with_config(&[]));
    let (mut operator, home) = install(&[&scope]).await;
    operator.kill();
    let whole = scope.get("roles", Chart::RELEASE).await.unwrap()["rules"].clone();
    let mut fewer = whole.as_array().unwrap().clone();
    fewer.retain(|rule| rule["resources"] != json!(["configmaps"]));
    let set_rules = json!({"rules": fewer});
    scope.patch("roles", Chart::RELEASE, set_rules).await;
    // The API server learns of a changed Role through a watch of its own.
    let user = format!(
        "--as=system:serviceaccount:{}:{}",
        home.name(),
        Chart::RELEASE
    );
    eventually("the right is gone", async || {
        let refusal = scope
            .try_kubectl(&["get", "configmaps", &user])
            .await
            .err()?;
        refusal.contains("forbidden").then_some(())
    })
    .await;
    operator.restart();
    let stage = Stage::around("WorkerDeployment", scope, temporal, operator);
    let (scope, address) = (&stage.scope, stage.temporal.address());
    stage.connect(json!({"hostPort": address})).await;
    stage.declare(json!({"template": template("v1")})).await;
    let first = stage.target("v1").await;

    stage.apply("v1", "ConfigMap", "settings", json!({})).await;
    stage
        .edit(json!({"versionedConfigMaps": ["settings"]}))
        .await;
    scope
        .wait_message("wd", NAME, "ConfigMapNotFound", "cannot list resource")
        .await;

    scope
        .patch("roles", Chart::RELEASE, json!({"rules": whole}))
        .await;
    let is_next = |status: &Value| status["targetVersion"]["buildID"] != first;
    stage.wait(is_next).await;
}

#[tokio::test]
async fn a_worker_reports_what_others_do_to_its_builds() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::with_config(&[]));
    let _certificate = start_webhook(&scope).await;
    let (operator, _home) = install(&[&scope]).await;
    let stage = Stage::around("WorkerDeployment", scope, temporal, operator);
    let scope = &stage.scope;
    let (v1, _) = stage.with_a_draining_build(json!({})).await;
    assert_eq!(stage.count_events("StoredDifferently").await, 2);
    let old = |status: &Value| status["deprecatedVersions"][0].clone();

    // A copy keeps the webhook's cap through an edit of another field.
    let scaler = json!({
        "apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler",
        "spec": {"scaleTargetRef": {}, "minReplicas": 1, "maxReplicas": 10},
    });
    let spec = json!({"spec": {"workerDeploymentRef": {"name": NAME}, "template": scaler}});
    stage
        .apply(
            "temporal.io/v1alpha1",
            "WorkerResourceTemplate",
            "hpa",
            spec,
        )
        .await;
    scope.wait_ready("workerresourcetemplates", "hpa").await;
    let labelled = json!({"spec": {"template": {"metadata": {"labels": {"team": "a"}}}}});
    scope
        .patch("workerresourcetemplates", "hpa", labelled)
        .await;
    scope.wait_ready("workerresourcetemplates", "hpa").await;
    let copies = scope.list("horizontalpodautoscalers").await;
    assert_eq!(copies.len(), 2);
    for copy in copies {
        assert_eq!(copy["metadata"]["labels"]["team"], "a");
        assert_eq!(copy["spec"]["maxReplicas"], 5);
    }

    // A downscaler zeroes the old build, and Pod Security refuses the pod that we give it.
    let enforce = async |level: &str| {
        let label = format!("pod-security.kubernetes.io/enforce={level}");
        let args = ["label", "namespace", scope.name(), "--overwrite", &label];
        scope.kubectl(&args).await;
    };
    enforce("restricted").await;
    stage
        .wait(|status| old(status)["autoscaler"].is_string())
        .await;
    stage.scale(&v1, 0).await;
    stage.reaches_replicas(&v1, Some(1)).await;
    let selector = format!("--selector=temporal.io/build-id={v1}");
    let delete = ["delete", "pods", &selector, "--ignore-not-found"];
    scope.kubectl(&delete).await;
    stage
        .wait(|status| old(status)["unserved"].to_string().contains("PodSecurity"))
        .await;
    stage.has_event("PinnedWorkUnserved").await;
    enforce("privileged").await;
    stage.wait(|status| old(status)["unserved"].is_null()).await;

    assert_eq!(stage.count_events("ImageChanged").await, 0);
    let name = stage.deployment(&v1).await.unwrap()["metadata"]["name"].clone();
    let deployment = format!("deployment/{}", name.as_str().unwrap());
    let set_image = ["set", "image", &deployment, "worker=localhost/debug:1"];
    scope.kubectl(&set_image).await;
    scope
        .wait_event(NAME, "ImageChanged", "worker=localhost/debug:1")
        .await;

    let newer = json!({"spec": {"schedulingGroup": {"podGroupName": "a"}}});
    stage.edit(json!({"template": newer})).await;
    let refusal = stage.fails_with("InvalidSpec").await;
    assert!(refusal.contains("schedulingGroup"), "{refusal}");
}
