//! A real API server with no node.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::{Value, json};
use tokio::process::Command;
use tokio::sync::OnceCell;

use super::discovery::Discovery;
use super::process::Cleanup;
use super::{
    AuditedRequest, Scope, condition, documents, free_port, operator_binary, repository, run,
    script, tool, unique,
};

/// Every service account in this namespace may do anything.
const OPERATORS: &str = "operators";

#[derive(Clone)]
pub struct Cluster(Arc<Inner>);

struct Inner {
    state: PathBuf,
    kubeconfig: PathBuf,
    discovery: Discovery,
    _cleanup: Cleanup,
}

impl Cluster {
    /// The one control plane of this test process, with every CRD.
    pub async fn shared() -> Self {
        static SHARED: OnceCell<Cluster> = OnceCell::const_new();
        SHARED.get_or_init(Self::dedicated).await.clone()
    }

    /// A control plane for one test, with every CRD. It costs several seconds of CPU.
    pub async fn dedicated() -> Self {
        let cluster = Self::without_crds().await;
        let crds = run(Command::new(operator_binary()).args(["crds", "--all"])).await;
        cluster.install_crds(&crds).await;
        cluster
    }

    /// A control plane for one test, with none of our CRDs.
    pub async fn without_crds() -> Self {
        let cluster = Self::in_new_folder(None);
        let port = free_port().to_string();
        run(cluster.control_plane("up").env("API_PORT", port)).await;
        let binding = json!({
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRoleBinding",
            "metadata": {"name": OPERATORS},
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"kind": "Group", "name": format!("system:serviceaccounts:{OPERATORS}")}],
        });
        let operators = cluster.namespace(OPERATORS).await;
        operators.apply(&binding.to_string()).await;
        cluster
    }

    /// A cluster that someone else started and will stop.
    pub fn existing(kubeconfig: &Path) -> Self {
        Self::in_new_folder(Some(kubeconfig.to_owned()))
    }

    fn in_new_folder(kubeconfig: Option<PathBuf>) -> Self {
        let state = tempfile::tempdir().expect("a temporary folder").keep();
        let control_plane = repository().join("it-tests/cluster/control-plane.sh");
        let cleanup = Cleanup::new(
            r#"CLUSTER_STATE="$2" "$1" down; rm -rf "$2""#,
            &[control_plane.as_ref(), state.as_ref()],
        );
        Self(Arc::new(Inner {
            kubeconfig: kubeconfig.unwrap_or_else(|| state.join("kubeconfig")),
            state,
            discovery: Discovery::default(),
            _cleanup: cleanup,
        }))
    }

    /// Applies CRDs and waits until they are served.
    pub async fn install_crds(&self, yaml: &str) {
        let scope = Scope::open(self, "default").await;
        scope.apply(yaml).await;
        for crd in documents(yaml) {
            let name = crd["metadata"]["name"].as_str().expect("a CRD has a name");
            let is_established = |crd: &Value| condition(crd, "Established")["status"] == "True";
            scope.wait_for("crd", name, is_established).await;
        }
    }

    /// A fresh Kubernetes namespace.
    pub async fn scope(&self) -> Scope {
        self.namespace(&unique("test")).await
    }

    /// The Kubernetes namespace of that name, created if it is missing.
    pub async fn namespace(&self, name: &str) -> Scope {
        let scope = Scope::open(self, name).await;
        let namespace =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
        scope.apply(&namespace.to_string()).await;
        scope
    }

    pub fn kubeconfig(&self) -> &Path {
        &self.0.kubeconfig
    }

    /// An admin client. It works only as long as the calling test's runtime does.
    pub async fn client(&self) -> kube::Client {
        Self::client_from(self.kubeconfig()).await
    }

    pub async fn client_from(kubeconfig: &Path) -> kube::Client {
        adapters::install_crypto_provider();
        let file = Kubeconfig::read_from(kubeconfig).expect("a readable kubeconfig");
        let options = KubeConfigOptions::default();
        let config = kube::Config::from_custom_kubeconfig(file, &options);
        kube::Client::try_from(config.await.expect("a valid kubeconfig")).expect("a client")
    }

    /// A new service account that may do anything, and its namespace. Unlike the admin's, its
    /// requests are authorised, queued and audited.
    pub async fn almighty_account(&self) -> (Scope, String) {
        let (operators, name) = (Scope::open(self, OPERATORS).await, unique("operator"));
        let account =
            json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}});
        operators.apply(&account.to_string()).await;
        (operators, name)
    }

    /// Writes a kubeconfig that acts as an existing service account.
    pub async fn kubeconfig_for(&self, namespace: &str, service_account: &str) -> PathBuf {
        let token = Scope::open(self, namespace)
            .await
            .token(service_account)
            .await;
        let admin = std::fs::read_to_string(self.kubeconfig()).expect("a readable kubeconfig");
        let mut config = documents(&admin).remove(0);
        config["users"][0]["user"] = json!({"token": token});
        let path = self.0.state.join(unique("kubeconfig"));
        std::fs::write(&path, config.to_string()).expect("a writable state folder");
        path
    }

    /// A command for `kubectl` or `helm`, as the admin.
    pub fn command(&self, program: &str) -> Command {
        let mut command = tool(program);
        command.env("KUBECONFIG", self.kubeconfig());
        for variable in [
            "KUBECACHEDIR",
            "HELM_CACHE_HOME",
            "HELM_CONFIG_HOME",
            "HELM_DATA_HOME",
        ] {
            command.env(variable, self.0.state.join("client"));
        }
        command
    }

    /// The requests so far that mention this text, but for the admin's and Kubernetes' own.
    pub fn requests(&self, mentions: &str) -> Vec<AuditedRequest> {
        AuditedRequest::read_all(&self.0.state.join("logs/audit.log"), mentions)
    }

    /// Puts an object into etcd, as a snapshot would. The API server would give it a new UID.
    pub async fn put_in_etcd(&self, key: &str, object: &Value) {
        let mut etcdctl = tool("etcdctl");
        etcdctl.current_dir(self.0.state.join("control-plane"));
        etcdctl.args(["--endpoints=unix://client:0", "--command-timeout=60s"]);
        run(etcdctl.args(["put", key, &object.to_string()])).await;
    }

    /// Kills the API server, and starts it with its old address and data. Not for the shared cluster.
    pub async fn restart_api_server(&self) {
        run(&mut self.control_plane("stop-api")).await;
        run(&mut self.control_plane("start-api")).await;
    }

    pub async fn snapshot_etcd(&self) {
        run(&mut self.control_plane("snapshot")).await;
    }

    /// Puts etcd back to the snapshot, with the API server stopped. Not for the shared cluster.
    pub async fn restore_etcd(&self) {
        run(&mut self.control_plane("restore")).await;
    }

    pub(super) fn discovery(&self) -> &Discovery {
        &self.0.discovery
    }

    fn control_plane(&self, action: &str) -> Command {
        let mut command = script("control-plane.sh");
        command.arg(action).env("CLUSTER_STATE", &self.0.state);
        command
    }
}
