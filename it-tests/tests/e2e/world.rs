//! What every step shares: the cluster, a Temporal pod, and the Helm release.

use std::env;
use std::path::PathBuf;
use std::time::Instant;

use it_tests::harness::{AuditedRequest, Chart, Cluster, FAST_VERSIONING, Scope, eventually, run};
use serde_json::{Value, json};

use crate::images;

pub struct World {
    pub cluster: Cluster,
    /// The operator's namespace, which enforces the `restricted` Pod Security Standard.
    pub system: Scope,
    /// Holds Temporal's pod and the resources.
    pub team: Scope,
}

impl World {
    pub async fn new(name: &str) -> Self {
        let kubeconfig = env::var_os("E2E_KUBECONFIG").expect("run this with `make e2e`");
        let cluster = Cluster::existing(&PathBuf::from(kubeconfig));
        let default = cluster.namespace("default").await;
        assert!(
            our_crds(&default).await.is_empty(),
            "this cluster has the operator's CRDs, so it may be in use, or left from a failed run"
        );
        images::load_all().await;
        let world = Self {
            system: cluster.namespace(&format!("e2e-{name}-system")).await,
            team: cluster.namespace(&format!("e2e-{name}")).await,
            cluster,
        };
        let restricted =
            json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}});
        default.patch("ns", world.system.name(), restricted).await;

        let mut args = Vec::from(["server", "start-dev", "--headless", "--ip=0.0.0.0"]);
        args.extend(
            FAST_VERSIONING
                .iter()
                .flat_map(|setting| ["--dynamic-config-value", setting]),
        );
        world.serve("temporal", images::TEMPORAL, &args).await;
        world
    }

    pub async fn step(&self, name: &str, step: impl AsyncFnOnce(&Self)) {
        let started = Instant::now();
        step(self).await;
        self.assert_nothing_was_forbidden().await;
        println!("  ok {:3} s  {name}", started.elapsed().as_secs());
    }

    /// Runs a pod that listens on port 7233, behind a Service of that name.
    pub async fn serve(&self, name: &str, image: &str, args: &[&str]) {
        let metadata = json!({"name": name, "labels": {"app": name}});
        let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {
            // They would set TEMPORAL_* variables.
            "enableServiceLinks": false,
            "terminationGracePeriodSeconds": 0,
            "containers": [{
                "name": name, "image": image, "imagePullPolicy": "Never", "args": args,
                "readinessProbe": {"tcpSocket": {"port": 7233}, "periodSeconds": 1},
            }],
        }});
        let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {
            "selector": {"app": name}, "ports": [{"port": 7233}],
        }});
        self.team.apply(&format!("{service}\n---\n{pod}")).await;
        self.team.wait_ready("pod", name).await;
    }

    /// The address, for pods, of what `serve` started.
    pub fn address(&self, service: &str) -> String {
        format!("{service}.{}.svc:7233", self.team.name())
    }

    /// Temporal's own CLI, run in its pod.
    pub async fn temporal(&self, args: &[&str]) -> Result<Value, String> {
        let line = [
            &["exec", "temporal", "--", "temporal", "--output=json"],
            args,
        ]
        .concat();
        let output = self.team.try_kubectl(&line).await?;
        Ok(serde_json::from_str(&output).unwrap_or_default())
    }

    /// Installs or upgrades the release, and waits until its old pods have gone.
    pub async fn helm_upgrade(&self, settings: &[&str]) {
        let mut helm = Chart::command(&self.system, "upgrade", settings);
        run(helm.args(["--install", "--wait", "--timeout=4m"])).await;
        let settled =
            |deployment: &Value| deployment["status"]["replicas"] == deployment["spec"]["replicas"];
        self.system
            .wait_for("deployment", Chart::RELEASE, settled)
            .await;
    }

    /// As `docs/install.md` says: the pods go first, while they may still release the Lease.
    pub async fn helm_uninstall(&self) {
        let stopped = json!({"spec": {"replicas": 0}});
        self.system
            .patch("deployment", Chart::RELEASE, stopped)
            .await;
        eventually("the operator's pods have gone", async || {
            self.system.list("pods").await.is_empty().then_some(())
        })
        .await;
        Chart::uninstall(&self.system).await;
    }

    pub async fn finish(self) {
        self.helm_uninstall().await;
        self.assert_nothing_was_forbidden().await;
        for crd in our_crds(&self.system).await {
            self.system.delete("crd", &crd).await;
            self.system.wait_gone("crd", &crd).await;
        }
        self.team.delete("pod", "temporal").await;
        for scope in [&self.team, &self.system] {
            scope.delete("ns", scope.name()).await;
        }
    }

    /// By the audit log. On a cluster without one, by what the running replicas have logged.
    async fn assert_nothing_was_forbidden(&self) {
        let Some(log) = env::var_os("E2E_AUDIT_LOG") else {
            let selector = format!("--selector=app.kubernetes.io/instance={}", Chart::RELEASE);
            let logs = self.system.kubectl(&["logs", &selector, "--tail=-1"]).await;
            return assert!(!logs.contains("forbidden"), "{logs}");
        };
        let account = format!(
            "system:serviceaccount:{}:{}",
            self.system.name(),
            Chart::RELEASE
        );
        let mut requests = AuditedRequest::read_all(&PathBuf::from(log), &account);
        requests.retain(|request| request.user == account);
        assert!(
            !requests.is_empty(),
            "the audit log does not show {account}"
        );
        requests.retain(|request| request.code == 403);
        // A scoped install may not read its CRDs. It learns that by trying, and then asks discovery.
        if self.system.name().contains("scoped") {
            requests.retain(|request| request.resource != "customresourcedefinitions");
        }
        assert!(requests.is_empty(), "answered Forbidden: {requests:#?}");
    }
}

async fn our_crds(scope: &Scope) -> Vec<String> {
    let mut found = Vec::new();
    for crd in adapters::kubernetes::crds::all(true) {
        let name = crd.metadata.name.unwrap();
        if scope.get("crd", &name).await.is_some() {
            found.push(name);
        }
    }
    found
}
