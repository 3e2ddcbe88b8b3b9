//! What versioned workers need from Kubernetes.

use async_trait::async_trait;
use domain::resource::Key;
use domain::workers::autoscaler::Autoscaler;
use domain::workers::deployment::Workload;
use domain::workers::stored::StoredDeployment;
use k8s_openapi::api::apps::v1::ControllerRevision;
use serde_json::Value;

use crate::kubernetes::KubernetesError;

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

    /// A JSON merge patch. `Conflict` unless the Deployment has the `metadata.uid` and any
    /// `metadata.resourceVersion` that it names.
    async fn patch(&self, deployment: &Key, patch: &Value) -> Result<(), KubernetesError>;

    /// Goes through `/scale`, which admission rules about pods do not see. `Conflict` unless the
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
