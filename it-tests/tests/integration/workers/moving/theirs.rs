//! Writes what the worker controller writes for one worker.

use domain::workers::template::copies::copy_name;
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use kube::Api;
use kube::api::{Patch, PatchParams};

use super::*;

pub const IDENTITY: &str = "old-controller/temporal-system/5d1c7a40-91be-4f27-8c53-0e6b2a9d4f18";
pub const BUDGET: &str = "budget";

pub struct Theirs<'a> {
    pub scope: &'a Scope,
    pub address: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
}

impl<'a> Theirs<'a> {
    pub fn new(scope: &'a Scope, address: &'a str) -> Self {
        Self {
            scope,
            address,
            kind: "WorkerDeployment",
            name: NAME,
        }
    }

    pub fn resource(&self) -> String {
        format!("{}s", self.kind.to_lowercase())
    }

    fn temporal_name(&self) -> String {
        format!("{}/{}", self.scope.name(), self.name)
    }

    /// Creates the worker, with `fields` in its spec, and its connection.
    pub async fn declare(&self, mut fields: Value) {
        let finalizers = json!(["temporal.io/delete-protection"]);
        let connection = json!({
            "apiVersion": "temporal.io/v1alpha1", "kind": "Connection",
            "metadata": {"name": "workers", "finalizers": finalizers},
            "spec": {"hostPort": self.address},
        });
        self.scope.apply(&connection.to_string()).await;
        fields["minReadySeconds"] = 0.into();
        fields["progressDeadlineSeconds"] = 600.into();
        fields["sunset"] = json!({"scaledownDelay": "1h", "deleteDelay": "24h"});
        self.scope
            .apply(&worker(self.kind, self.name, fields))
            .await;
        let patch = json!({"metadata": {"finalizers": finalizers}});
        self.scope.patch(&self.resource(), self.name, patch).await;
    }

    async fn owner(&self, resource: &str, name: &str) -> Value {
        let owner = self.scope.get(resource, name).await.unwrap();
        json!({
            "apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name,
            "uid": owner["metadata"]["uid"], "controller": true, "blockOwnerDeletion": true,
        })
    }

    fn labels(&self, build: &str) -> Value {
        json!({"temporal.io/deployment-name": self.name, "temporal.io/build-id": build})
    }

    /// Makes the Deployment of `build` from `pod`, and a status in which that build is current.
    pub async fn deploy(&self, build: &str, mut pod: Value) {
        let hashes = json!({
            "temporal.io/connection-spec-hash": "c".repeat(64),
            "temporal.io/pod-template-spec-hash": "d".repeat(64),
        });
        pod["metadata"] = json!({"labels": self.labels(build), "annotations": hashes});
        pod["spec"]["containers"][0]["env"] = json!([
            {"name": "TEMPORAL_ADDRESS", "value": self.address},
            {"name": "TEMPORAL_NAMESPACE", "value": "default"},
            {"name": "TEMPORAL_DEPLOYMENT_NAME", "value": self.temporal_name()},
            {"name": "TEMPORAL_WORKER_BUILD_ID", "value": build},
        ]);
        let (name, owner) = (
            format!("{}-{build}", self.name),
            self.owner(&self.resource(), self.name).await,
        );
        let deployment = json!({
            "apiVersion": "apps/v1", "kind": "Deployment",
            "metadata": {"name": name, "labels": self.labels(build), "ownerReferences": [owner]},
            "spec": {"selector": {"matchLabels": self.labels(build)}, "template": pod},
        });
        self.scope.create(&deployment).await;

        let (mut current, mut deprecated) = (Value::Null, Vec::new());
        for deployment in self.scope.list("deployments").await {
            let meta = &deployment["metadata"];
            let report = |status: &str| {
                json!({
                    "buildID": meta["labels"]["temporal.io/build-id"], "status": status,
                    "deployment": {
                        "apiVersion": "apps/v1", "kind": "Deployment",
                        "namespace": meta["namespace"], "name": meta["name"], "uid": meta["uid"],
                    },
                })
            };
            if meta["name"] == name {
                current = report("Current");
            } else if meta["labels"]["temporal.io/deployment-name"] == self.name {
                deprecated.push(report("Draining"));
            }
        }
        let status = json!({
            "targetVersion": current, "currentVersion": current,
            "versionCount": deprecated.len() + 1, "deprecatedVersions": deprecated,
            "managerIdentity": IDENTITY, "lastModifierIdentity": IDENTITY,
            "versionConflictToken": "AQAAAA==", "observedGeneration": null, "conditions": null,
        });
        let resource = self.resource();
        self.scope.patch_status(&resource, self.name, status).await;
    }

    pub async fn manager(&self, temporal: &Temporal) -> String {
        let line = format!("worker deployment describe --name {}", self.temporal_name());
        let described = eventually_ok(&line, async || temporal.try_line(&line).await).await;
        let manager = described["managerIdentity"].as_str();
        manager.unwrap_or_default().to_owned()
    }

    /// Makes the build current under its own identity, which Temporal refuses while another
    /// manager has the routing. Then it claims the routing.
    pub async fn promote(&self, temporal: &Temporal, build: &str) {
        for words in [
            format!("set-current-version --build-id {build}"),
            format!("manager-identity set --manager-identity {IDENTITY}"),
        ] {
            let name = self.temporal_name();
            let line = format!(
                "worker deployment {words} --deployment-name {name} --identity {IDENTITY} --yes"
            );
            eventually_ok(&line, async || temporal.try_line(&line).await).await;
        }
    }

    /// Creates a template for a PodDisruptionBudget.
    pub async fn declare_budget(&self) {
        let budget = json!({"minAvailable": 1, "selector": {"matchLabels": {}}});
        let template = json!({
            "apiVersion": "temporal.io/v1alpha1", "kind": "WorkerResourceTemplate",
            "metadata": {"name": BUDGET, "ownerReferences": [self.owner(&self.resource(), self.name).await]},
            "spec": {
                "workerDeploymentRef": {"name": self.name},
                "template": {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "spec": budget},
            },
        });
        self.scope.create(&template).await;
    }

    /// Applies the build's copy, with `spec` and a selector, and gives the stored spec.
    pub async fn apply_budget(&self, build: &str, mut spec: Value) -> kube::Result<Value> {
        let name = copy_name(self.name, BUDGET, build);
        let owner = self.owner("workerresourcetemplates", BUDGET).await;
        spec["selector"] = json!({"matchLabels": self.labels(build)});
        let copy = Patch::Apply(json!({
            "apiVersion": "policy/v1", "kind": "PodDisruptionBudget",
            "metadata": {"name": name, "labels": self.labels(build), "ownerReferences": [owner]},
            "spec": spec,
        }));
        let api = Api::<PodDisruptionBudget>::namespaced(self.scope.client(), self.scope.name());
        let params = PatchParams::apply("temporal-worker-controller").force();
        Ok(json!(api.patch(&name, &params, &copy).await?.spec))
    }

    /// Leaves a worker whose build `v1-7c4d` is current, with a template and its copy.
    pub async fn run(&self, temporal: &Temporal) {
        self.declare(json!({})).await;
        self.deploy(FIRST, template("v1")).await;
        self.declare_budget().await;
        let spec = json!({"minAvailable": 1});
        self.apply_budget(FIRST, spec).await.unwrap();
        self.promote(temporal, FIRST).await;
    }
}

pub const FIRST: &str = "v1-7c4d";
