//! Builds that the worker controller made are builds like any other.

use super::*;

const THEIR_IDENTITY: &str =
    "temporal-worker-controller/temporal-system/5d0c1f3e-7b42-4a9c-8e61-2f4b6a8c0d1e";
const V1: &str = "v1-7c49";
const V2: &str = "v2-b58d";

impl Stage {
    /// Declares the worker as the worker controller's CRD stores it, with no operator running.
    async fn before_the_takeover(kind: &'static str, args: &[&str], mut fields: Value) -> Self {
        let mut stage = Self::new(kind, args).await;
        stage.operator.kill();
        let connection = json!({"hostPort": stage.temporal.address()});
        stage.connect(connection).await;
        fields["replicas"] = 1.into();
        fields["sunset"] = json!({"scaledownDelay": "1h", "deleteDelay": "24h"});
        stage.declare(fields).await;
        let finalizer = match kind {
            "WorkerDeployment" => "temporal.io/delete-protection",
            _ => "temporal.io/migration-guard",
        };
        let held = json!({"metadata": {"finalizers": [finalizer]}});
        stage.scope.patch(&stage.resource(), NAME, held).await;
        stage
    }

    /// Rolls a build out as the worker controller does, and returns the name of its Deployment.
    async fn their_rollout(&self, build: &str, mut pod: Value) -> String {
        let worker = self.scope.get(&self.resource(), NAME).await.unwrap();
        let name = format!("{NAME}-{build}")
            .to_lowercase()
            .replace(['.', '_'], "-");
        let labels = json!({"temporal.io/deployment-name": NAME, "temporal.io/build-id": build});
        pod["metadata"] = json!({"labels": labels, "annotations": {
            "temporal.io/connection-spec-hash": "c".repeat(64),
            "temporal.io/pod-template-spec-hash": "d".repeat(64),
        }});
        let env = &mut pod["spec"]["containers"][0]["env"];
        let mut variables = env.as_array().cloned().unwrap_or_default();
        variables.extend([
            json!({"name": "TEMPORAL_ADDRESS", "value": self.temporal.address()}),
            json!({"name": "TEMPORAL_NAMESPACE", "value": "default"}),
            json!({"name": "TEMPORAL_DEPLOYMENT_NAME", "value": self.temporal_name()}),
            json!({"name": "TEMPORAL_WORKER_BUILD_ID", "value": build}),
        ]);
        *env = variables.into();
        let owner = json!({
            "apiVersion": "temporal.io/v1alpha1", "kind": self.kind, "name": NAME,
            "uid": worker["metadata"]["uid"], "controller": true, "blockOwnerDeletion": true,
        });
        let deployment = json!({
            "apiVersion": "apps/v1", "kind": "Deployment",
            "metadata": {"name": name, "labels": labels, "ownerReferences": [owner]},
            "spec": {"replicas": 1, "selector": {"matchLabels": labels}, "template": pod},
        });
        self.scope.create(&deployment).await;
        self.by_hand(&format!("set-current-version --build-id {build}"))
            .await;
        let version = json!({"buildID": build, "status": "Current"});
        let status = json!({"targetVersion": version, "currentVersion": version, "managerIdentity": THEIR_IDENTITY});
        self.scope
            .patch_status(&self.resource(), NAME, status)
            .await;
        name
    }

    async fn their_claim(&self) {
        self.by_hand(&format!(
            "manager-identity set --manager-identity {THEIR_IDENTITY}"
        ))
        .await;
    }

    /// Waits until the present generation is Ready, and returns its target.
    async fn settled_target(&self) -> Value {
        let worker = self.scope.wait_ready(&self.resource(), NAME).await;
        worker["status"]["targetVersion"]["buildID"].clone()
    }

    async fn pod_templates(&self) -> Vec<Value> {
        let all = self.scope.list("deployments").await;
        Vec::from_iter(all.iter().map(|found| found["spec"]["template"].clone()))
    }

    async fn lose_deployment_and_status(&mut self) {
        self.operator.kill();
        self.scope
            .kubectl(&["delete", "deployments", "--all", "--cascade=foreground"])
            .await;
        self.scope.patch_status("wd", NAME, Value::Null).await;
    }
}

#[tokio::test]
async fn a_build_and_the_claim_on_its_routing_outlive_the_deployment_and_the_status() {
    let mut stage = Stage::before_the_takeover("WorkerDeployment", &[], json!({})).await;
    stage.their_rollout(V1, template("v1")).await;
    stage.their_claim().await;
    stage.open_order("pinned", V1).await;
    stage.operator.restart();
    assert_eq!(stage.settled_target().await, V1);

    stage.lose_deployment_and_status().await;
    stage.operator.restart();
    assert_eq!(stage.settled_target().await, V1);
    assert_eq!(stage.pod_templates().await.len(), 1);
    assert!(stage.ship_order("pinned").await.to_string().contains(V1));

    stage.lose_deployment_and_status().await;
    stage.edit(json!({"template": template("v2")})).await;
    stage.operator.restart();
    stage.becomes_current(&stage.target("v2").await).await;

    // The same identity again is no longer the claim that was inherited.
    stage.passes().await;
    stage.their_claim().await;
    assert_eq!(stage.release("v1").await, V1);
    assert!(stage.waits_for("Handback").await.contains(THEIR_IDENTITY));
}

#[tokio::test]
async fn going_back_to_a_template_from_before_the_takeover_is_a_rollback() {
    let steps = json!([{"rampPercentage": 5, "pauseDuration": "1h"}]);
    let fields =
        json!({"template": template("v2"), "rollout": {"strategy": "Progressive", "steps": steps}});
    let mut stage = Stage::before_the_takeover("WorkerDeployment", &[], fields).await;
    stage.their_rollout(V1, template("v1")).await;
    stage.their_rollout(V2, template("v2")).await;
    stage.their_claim().await;
    let before = (stage.pod_templates().await, stage.pod_uids().await);
    stage.operator.restart();
    assert_eq!(stage.settled_target().await, V2);

    assert_eq!(stage.release("v1").await, V1);
    stage.becomes_current(V1).await;
    assert_eq!(
        (stage.pod_templates().await, stage.pod_uids().await),
        before
    );
}

/// Returns a manifest's template with blank fields. With `stored`, it also has the defaults that the
/// worker controller's CRD fills in.
fn spelled_loosely(stored: bool) -> Value {
    let with = |mut fields: Value, defaults: Value| {
        if stored {
            fields
                .as_object_mut()
                .unwrap()
                .extend(defaults.as_object().unwrap().clone());
        }
        fields
    };
    let azure = with(
        json!({"diskName": "a.vhd", "diskURI": "https://a.example/a.vhd"}),
        json!({"fsType": "ext4", "readOnly": false}),
    );
    let iscsi = with(
        json!({"targetPortal": "a.example", "iqn": "iqn.2020-01.example.a:b", "lun": 0}),
        json!({"iscsiInterface": "default"}),
    );
    let rbd = with(
        json!({"monitors": ["a"], "image": "a"}),
        json!({"keyring": "/etc/ceph/keyring", "pool": "rbd", "user": "admin"}),
    );
    let scale_io = with(
        json!({"gateway": "a", "system": "a", "volumeName": "a", "secretRef": {"name": "a"}}),
        json!({"fsType": "xfs", "storageMode": "ThinProvisioned"}),
    );
    json!({"spec": {
        "schedulerName": "",
        "imagePullSecrets": [with(json!({"name": null}), json!({"name": ""}))],
        "containers": [{
            "name": "worker", "image": "localhost/orders:v1", "imagePullPolicy": "", "workingDir": "/app",
            "readinessProbe": {"tcpSocket": {"port": 1}, "timeoutSeconds": 0},
            "resources": {"limits": {"cpu": "0.5", "memory": "1024Mi"}},
        }],
        "volumes": [
            {"name": "a", "azureDisk": azure}, {"name": "b", "iscsi": iscsi},
            {"name": "c", "rbd": rbd}, {"name": "d", "scaleIO": scale_io},
        ],
    }})
}

async fn another_spelling_changes_no_pod(build: &str, custom: Option<&str>) {
    let options = json!({"connectionRef": {"name": "workers"}, "temporalNamespace": "default", "unsafeCustomBuildID": custom});
    let fields = json!({"template": spelled_loosely(true), "workerOptions": options});
    let mut stage = Stage::before_the_takeover("WorkerDeployment", &[], fields).await;
    let name = stage.their_rollout(build, spelled_loosely(true)).await;
    stage.their_claim().await;
    // kubectl cannot compute a patch for pods with a nameless pull secret, so this sends its restart.
    let edit_pods = async |stage: &Stage, template: Value| {
        let patch = json!({"spec": {"template": template}});
        stage.scope.patch("deployments", &name, patch).await;
    };
    let restart = json!({"kubectl.kubernetes.io/restartedAt": "2026-01-01T00:00:00Z"});
    edit_pods(&stage, json!({"metadata": {"annotations": restart}})).await;
    let before = stage.pod_templates().await;
    stage.operator.restart();
    for stored in [true, false, true] {
        stage
            .edit(json!({"template": spelled_loosely(stored)}))
            .await;
        assert_eq!(stage.settled_target().await, build);
        assert_eq!(stage.pod_templates().await, before);
    }

    // A link is not judged again, so an edit of the Deployment stays, as on any other build.
    edit_pods(&stage, json!({"spec": {"hostname": "by-hand"}})).await;
    stage
        .edit(json!({"template": spelled_loosely(false)}))
        .await;
    assert_eq!(stage.settled_target().await, build);
    assert!(
        json!(stage.pod_templates().await)
            .to_string()
            .contains("by-hand")
    );
    edit_pods(&stage, json!({"spec": {"hostname": null}})).await;

    let mut smaller = spelled_loosely(false);
    smaller["spec"]["containers"][0]
        .as_object_mut()
        .unwrap()
        .remove("workingDir");
    stage.edit(json!({"template": smaller})).await;
    let target = stage.settled_target().await;
    assert_eq!(target == build, custom.is_some(), "{target}");
    eventually("the target runs without the field", async || {
        let running = stage.deployment(target.as_str().unwrap()).await?;
        (!running["spec"].to_string().contains("workingDir")).then_some(())
    })
    .await;
}

#[tokio::test]
async fn blanks_and_stored_defaults_make_no_new_build_and_a_removed_field_does() {
    another_spelling_changes_no_pod(V1, None).await;
}

#[tokio::test]
async fn blanks_and_stored_defaults_restart_no_custom_build_and_a_removed_field_does() {
    another_spelling_changes_no_pod("Rel_1.0", Some("Rel_1.0")).await;
}

#[tokio::test]
async fn a_refused_dry_run_is_no_verdict() {
    let mut stage = Stage::before_the_takeover("WorkerDeployment", &[], json!({})).await;
    stage.their_rollout(V1, template("v1")).await;
    let one = json!({"count/deployments.apps": "1"});
    stage
        .apply(
            "v1",
            "ResourceQuota",
            "full",
            json!({"spec": {"hard": one}}),
        )
        .await;
    stage
        .scope
        .patch_status("resourcequotas", "full", json!({"hard": one, "used": one}))
        .await;
    stage.operator.restart();
    let message = stage.fails_with("PlanGenerationFailed").await;
    assert!(message.contains("exceeded quota"), "{message}");

    stage.scope.delete("resourcequotas", "full").await;
    assert_eq!(stage.settled_target().await, V1);
}

impl Stage {
    /// Declares the WorkerDeployment, and checks that it carries on with these pods.
    async fn heir_keeps(&mut self, pods: Vec<Value>) {
        assert_eq!(self.routing().await["currentVersionBuildID"], V1);
        self.kind = "WorkerDeployment";
        self.declare(json!({})).await;
        self.scope.wait_gone("twd", NAME).await;
        assert_eq!(self.settled_target().await, V1);
        assert_eq!(self.pod_uids().await, pods);
        self.becomes_current(&self.release("v2").await).await;
    }

    async fn deleted_under_their_guard() -> Self {
        let mut stage = Self::before_the_takeover("TemporalWorkerDeployment", &[], json!({})).await;
        stage.their_rollout(V1, template("v1")).await;
        stage.their_claim().await;
        stage.scope.delete("twd", NAME).await;
        stage.operator.restart();
        stage.fails_with("DeletingPendingMigration").await;
        stage
    }
}

#[tokio::test]
async fn a_worker_that_was_deleted_under_their_guard_runs_until_its_heir_comes() {
    let mut stage = Stage::deleted_under_their_guard().await;
    stage.heir_keeps(stage.pod_uids().await).await;
}

#[tokio::test]
async fn skip_drain_ends_the_wait_for_a_migration() {
    let stage = Stage::deleted_under_their_guard().await;
    stage
        .scope
        .kubectl(&["annotate", "twd", NAME, "temporal.io/skip-drain=true"])
        .await;
    stage.reaches_replicas(V1, None).await;
}

#[tokio::test]
async fn a_change_of_kind_may_prune_the_older_resource_first() {
    let (kind, args) = ("TemporalWorkerDeployment", ["--heir-wait=1h"]);
    let mut stage = Stage::before_the_takeover(kind, &args, json!({})).await;
    stage.their_rollout(V1, template("v1")).await;
    stage.their_claim().await;
    stage.operator.restart();
    assert_eq!(stage.settled_target().await, V1);
    let pods = stage.pod_uids().await;
    stage.scope.delete("twd", NAME).await;
    assert!(
        stage
            .fails_with("Deleting")
            .await
            .contains("in case a WorkerDeployment")
    );
    stage.heir_keeps(pods).await;
}

#[tokio::test]
async fn a_connection_that_stays_missing_gets_a_warning() {
    let scope = Scope::new().await;
    let _operator = Operator::start(&[&scope], &["--worker-poll-period=1h"]).await;
    let began = std::time::Instant::now();
    scope
        .apply(&worker("WorkerDeployment", NAME, json!({})))
        .await;
    let event = scope
        .wait_event(NAME, "ConnectionNotFound", "workers")
        .await;
    assert_eq!(event["type"], "Warning");
    assert!(began.elapsed().as_secs() >= 30);
}
