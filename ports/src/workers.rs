//! What versioned workers need from Temporal and from Kubernetes.

use async_trait::async_trait;
use domain::resource::Key;
use domain::workers::autoscaler::Autoscaler;
use domain::workers::deployment::Workload;
use domain::workers::gate_record::{GateFailure, GateRecord};
use domain::workers::live::{
    GateRun, LiveDeployment, Poller, Route, TaskQueue, VersionDetails, VersionId,
};
use domain::workers::stored::StoredDeployment;
use k8s_openapi::api::apps::v1::ControllerRevision;
use serde_json::Value;

use crate::kubernetes::KubernetesError;
use crate::temporal;

/// One Worker Deployment, and who we are to it.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub identity: &'a str,
}

/// It has no `Debug`, as the input may come from a Secret.
#[derive(Clone, Copy)]
pub struct GateStart<'a> {
    pub workflow_id: &'a str,
    pub workflow_type: &'a str,
    pub task_queue: &'a str,
    pub build_id: &'a str,
    /// JSON.
    pub input: Option<&'a [u8]>,
}

/// Temporal's Worker Deployments. Temporal creates a version when a worker first polls, so no method
/// here creates one.
#[async_trait]
pub trait WorkerDeployments: Send + Sync {
    /// One call. `None` if the namespace has no such Worker Deployment; `NotFound` if the
    /// namespace itself is absent.
    async fn describe(&self, at: Scope<'_>) -> temporal::Result<Option<LiveDeployment>>;

    /// `NotFound` for an unknown version, and for a moment after `describe` first lists one.
    async fn describe_version(
        &self,
        at: Scope<'_>,
        build_id: &str,
    ) -> temporal::Result<VersionDetails>;

    async fn pollers(&self, at: Scope<'_>, queue: &TaskQueue) -> temporal::Result<Vec<Poller>>;

    /// Whether an open workflow, running or paused, is pinned to any of the versions. It is one
    /// call, and the answer can trail by seconds.
    async fn has_pinned_workflows(
        &self,
        namespace: &str,
        versions: &[VersionId],
    ) -> temporal::Result<bool>;

    /// An open run is `Running`, also while it is paused.
    async fn gate_run(&self, at: Scope<'_>, workflow_id: &str)
    -> temporal::Result<Option<GateRun>>;

    /// Pinned to the build, for an hour at most. `AlreadyExists` while Temporal holds a run of this ID.
    async fn start_gate(&self, at: Scope<'_>, gate: GateStart<'_>) -> temporal::Result<()>;

    /// For a run that has closed. The message is empty if its history gives no cause.
    async fn gate_failure(&self, at: Scope<'_>, workflow_id: &str)
    -> temporal::Result<GateFailure>;

    /// Replaces the record of this task queue in the version's metadata, whoever the manager is.
    async fn record_gate(
        &self,
        at: Scope<'_>,
        build_id: &str,
        task_queue: &str,
        record: &GateRecord,
    ) -> temporal::Result<()>;

    /// Deletes every run of this ID, and terminates an open one. `gate_run` can show it for another
    /// minute or so. Safe to repeat.
    async fn delete_gate(&self, at: Scope<'_>, workflow_id: &str) -> temporal::Result<()>;

    /// Replaces any manager; an empty one clears it. Returns the new conflict token.
    /// `Stale` if `token` is out of date.
    async fn set_manager(
        &self,
        at: Scope<'_>,
        manager: &str,
        token: &[u8],
    ) -> temporal::Result<Vec<u8>>;

    /// `Stale` if `token` is out of date. `Refused` under another manager, or if the build lacks
    /// a busy task queue of the current one.
    async fn route(&self, at: Scope<'_>, route: &Route, token: &[u8]) -> temporal::Result<()>;

    /// `false` while the version has lately been polled. `Refused` under another manager, if it
    /// is current or ramping, or, without `skip_drainage`, draining. An unknown one is `true`.
    async fn delete_version(
        &self,
        at: Scope<'_>,
        build_id: &str,
        skip_drainage: bool,
    ) -> temporal::Result<bool>;

    /// `Refused` while any version remains. Safe to repeat.
    async fn delete(&self, at: Scope<'_>) -> temporal::Result<()>;
}

/// Told the key of a worker resource whose Deployments or autoscalers changed. It must not block.
pub type WorkloadListener = Box<dyn Fn(&Key) + Send + Sync>;

/// The Deployments of worker versions, and their backups. The reads that are not `async` come from
/// caches, which may trail the API server but show this process's own writes, except for a moment after a relist.
#[async_trait]
pub trait Deployments: Send + Sync {
    /// The Deployments labelled as versions of this worker, whoever owns them, in name order.
    fn versions(&self, worker: &Key) -> Vec<Workload>;

    /// The HorizontalPodAutoscalers that scale this Deployment.
    fn autoscalers(&self, deployment: &Key) -> Vec<Autoscaler>;

    fn listen(&self, listener: WorkloadListener);

    async fn get(&self, deployment: &Key) -> Result<Option<StoredDeployment>, KubernetesError>;

    /// `false` if the name is taken. It takes JSON, which can hold fields that our types lack.
    async fn create(&self, deployment: &Value) -> Result<bool, KubernetesError>;

    /// A JSON merge patch. `Stale` unless the Deployment has the `metadata.uid` and any
    /// `metadata.resourceVersion` that it names.
    async fn patch(&self, deployment: &Key, patch: &Value) -> Result<(), KubernetesError>;

    /// Goes through `/scale`, which admission rules about pods do not see. `Stale` unless the
    /// Deployment has this UID, and this resource version if one is given.
    async fn scale(
        &self,
        deployment: &Key,
        uid: &str,
        resource_version: Option<&str>,
        replicas: i32,
    ) -> Result<(), KubernetesError>;

    /// Never deletes a later Deployment of the same name. One that has gone is no error.
    async fn delete(&self, deployment: &Key, uid: &str) -> Result<(), KubernetesError>;

    /// The revisions that are labelled as backups of this worker. This is a real request.
    async fn backups(&self, worker: &Key) -> Result<Vec<ControllerRevision>, KubernetesError>;

    /// One whose name is taken is no error, as a name stands for its content.
    async fn create_backup(&self, backup: &ControllerRevision) -> Result<(), KubernetesError>;

    /// Never deletes a later one of the same name. One that has gone is no error.
    async fn delete_backup(&self, backup: &Key, uid: &str) -> Result<(), KubernetesError>;
}
