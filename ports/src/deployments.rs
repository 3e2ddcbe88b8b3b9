//! What versioned workers need from Kubernetes.

use async_trait::async_trait;
use domain::resource::Key;
use domain::workers::autoscaler::Autoscaler;
use domain::workers::deployment::Workload;
use domain::workers::stored::StoredDeployment;
use k8s_openapi::api::apps::v1::ControllerRevision;
use serde_json::Value;

use crate::kubernetes::KubernetesError;

/// The listener gets each worker whose Deployments or autoscalers changed. It must not block.
pub type WorkloadListener = Box<dyn Fn(&Key) + Send + Sync>;

/// The Deployments of worker versions, and their backups. The reads that are not `async` come from
/// caches, which may trail the API server but show this process's own writes, except for a moment after a relist.
#[async_trait]
pub trait Deployments: Send + Sync {
    /// Returns the Deployments labelled as versions of this worker, whoever owns them, by name.
    fn versions(&self, worker: &Key) -> Vec<Workload>;

    /// Returns the HorizontalPodAutoscalers that scale this Deployment.
    fn autoscalers(&self, deployment: &Key) -> Vec<Autoscaler>;

    /// The listener is called after the caches show the change.
    fn listen(&self, listener: WorkloadListener);

    /// Reads the whole Deployment from the API server, and returns `None` only if it is absent.
    async fn get(&self, deployment: &Key) -> Result<Option<StoredDeployment>, KubernetesError>;

    /// Returns `false` if the name is taken. It takes JSON, to carry fields that our types lack.
    async fn create(&self, deployment: &Value) -> Result<bool, KubernetesError>;

    /// Returns the Deployment that `create` would store, with the API server's defaults and the
    /// changes of its webhooks, and stores nothing. It fails as `Conflict` if the name is taken.
    async fn dry_run(&self, deployment: &Value) -> Result<StoredDeployment, KubernetesError>;

    /// Sends a JSON merge patch. It fails as `Conflict` unless the Deployment has the
    /// `metadata.uid` and any `metadata.resourceVersion` that the patch names.
    async fn patch(&self, deployment: &Key, patch: &Value) -> Result<(), KubernetesError>;

    /// Writes through `/scale`, which admission rules about pods do not see. It fails as `Conflict`
    /// unless the Deployment has this UID, and this resource version if one is given.
    async fn scale(
        &self,
        deployment: &Key,
        uid: &str,
        resource_version: Option<&str>,
        replicas: i32,
    ) -> Result<(), KubernetesError>;

    /// Of a Deployment's ready pods, Kubernetes removes those with the lowest cost first.
    async fn set_deletion_cost(&self, pod: &Key, cost: i32) -> Result<(), KubernetesError>;

    /// Never deletes a later Deployment of the same name. It succeeds if the Deployment has gone.
    async fn delete(&self, deployment: &Key, uid: &str) -> Result<(), KubernetesError>;

    /// Lists the revisions labelled as this worker's backups, from the API server and not a cache.
    async fn backups(&self, worker: &Key) -> Result<Vec<ControllerRevision>, KubernetesError>;

    /// Succeeds if the name is already taken, because a backup's name stands for its content.
    async fn create_backup(&self, backup: &ControllerRevision) -> Result<(), KubernetesError>;

    /// Never deletes a later backup of the same name. It succeeds if the backup has gone.
    async fn delete_backup(&self, backup: &Key, uid: &str) -> Result<(), KubernetesError>;
}
