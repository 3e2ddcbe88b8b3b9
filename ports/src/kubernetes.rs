//! Kubernetes, as the use cases see it.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use domain::connection::SecretData;
use domain::event::Event;
use domain::resource::{Key, Kind, Lookup, ObjectRef, Resource};
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum KubernetesError {
    /// The object has changed since it was read, or its name is taken. Nothing was written.
    #[error("the resource changed meanwhile")]
    Conflict,
    /// The object, its namespace or its kind does not exist. Nothing was written.
    #[error("Kubernetes has no such object")]
    NotFound,
    /// A right is missing, or a quota or an admission rule forbids the request. Nothing was written.
    #[error("Kubernetes refused the request: {0}")]
    Refused(String),
    /// The object is malformed or too large, so only another object can succeed. Nothing was written.
    #[error("Kubernetes refused the request: {0}")]
    Invalid(String),
    /// A write may or may not have happened.
    #[error("the call to Kubernetes failed: {0}")]
    Failed(String),
}

impl KubernetesError {
    /// Returns the API server's reason, if it would also reject the same request again.
    pub fn rejection(&self) -> Option<&str> {
        match self {
            Self::Refused(why) | Self::Invalid(why) => Some(why),
            _ => None,
        }
    }

    /// Whether the request was rejected, or an admission webhook that it needs does not answer.
    pub fn is_blocked(&self) -> bool {
        match self {
            Self::Failed(why) => why.contains("failed calling webhook"),
            other => other.rejection().is_some(),
        }
    }
}

/// The listener gets the resource before and after each change to a cache. It must not block.
pub type Listener<K> = Box<dyn Fn(Option<&Resource<K>>, Option<&Resource<K>>) + Send + Sync>;

/// The resources of one kind. Reads come from a cache, which may trail the API server but shows
/// this process's own writes, except for a moment after a relist. A kind whose CRD is not
/// installed is empty.
#[async_trait]
pub trait Store<K: Kind>: Send + Sync {
    /// Returns the cached resource, and makes no request.
    fn get(&self, key: &Key) -> Option<Arc<Resource<K>>>;

    /// Returns the resources whose `Kind::lookups` include this lookup, in key order.
    fn find(&self, lookup: &Lookup) -> Vec<Arc<Resource<K>>>;

    /// Whether `find` would return any resource. The cost does not grow with their number.
    fn has(&self, lookup: &Lookup) -> bool;

    /// Returns every cached resource, and makes no request.
    fn all(&self) -> Vec<Arc<Resource<K>>>;

    /// The listener is called after the cache shows the change, and may read any store.
    fn listen(&self, listener: Listener<K>);

    /// Whether the caches hold all of a Kubernetes namespace. While a list there is forbidden,
    /// their silence proves nothing.
    fn is_watched(&self, _namespace: &str) -> bool {
        true
    }

    /// Asks the API server whether `resource` is still exactly what it holds.
    async fn is_current(&self, resource: &Resource<K>) -> Result<bool, KubernetesError>;

    /// Asks the API server whether this kind's CRD is being deleted, which deletes every resource
    /// of the kind though nobody asked for that. Call it after seeing a resource's deletion.
    async fn is_uninstalling(&self) -> Result<bool, KubernetesError>;

    /// Fails as `Conflict` if `resource` has changed, and as `NotFound` if it has gone.
    async fn set_status(
        &self,
        resource: &Resource<K>,
        status: &K::Status,
    ) -> Result<Arc<Resource<K>>, KubernetesError>;

    /// Fails as `Conflict` if `resource` has changed, and as `NotFound` if it has gone.
    /// A deleted resource goes with its last finalizer.
    async fn set_finalizers(
        &self,
        resource: &Resource<K>,
        finalizers: &[String],
    ) -> Result<Arc<Resource<K>>, KubernetesError>;

    /// Fails as `Conflict` if `resource` has changed, and as `NotFound` if it has gone.
    async fn set_owners(
        &self,
        resource: &Resource<K>,
        owners: &[OwnerReference],
    ) -> Result<Arc<Resource<K>>, KubernetesError>;

    /// Removes the annotation if `value` is `None`, and leaves all others as they are.
    /// Fails as `Conflict` if `resource` has changed, and as `NotFound` if it has gone.
    async fn set_annotation(
        &self,
        resource: &Resource<K>,
        name: &str,
        value: Option<&str>,
    ) -> Result<Arc<Resource<K>>, KubernetesError>;
}

/// The listener gets the key of a Secret that was created, changed or deleted. It must not block.
pub type SecretListener = Box<dyn Fn(&Key) + Send + Sync>;

#[async_trait]
pub trait Secrets: Send + Sync {
    /// Returns `None` only if the Secret is known to be absent. It is cached until it changes.
    async fn get(&self, key: &Key) -> Result<Option<Arc<SecretData>>, KubernetesError>;

    /// The listener hears at least of every Secret that `get` was asked for.
    fn listen(&self, listener: SecretListener);

    /// Drops every other Secret from memory. The listeners hear of it again only after a `get`.
    fn retain(&self, is_used: &dyn Fn(&Key) -> bool);
}

#[async_trait]
pub trait Events: Send + Sync {
    /// Publishes the Event if it can. A lost Event never fails a pass.
    async fn publish(&self, about: &ObjectRef, event: Event);
}

/// Reads of objects that no cache holds. Each call is a request to the API server.
#[async_trait]
pub trait ClusterReader: Send + Sync {
    /// Returns some of the pods that have these labels, without their specs.
    async fn pods(
        &self,
        namespace: &str,
        labels: &BTreeMap<String, String>,
    ) -> Result<Vec<Pod>, KubernetesError>;

    /// Reads one key from `data`, else from `binaryData`.
    async fn config_value(
        &self,
        config_map: &Key,
        key: &str,
    ) -> Result<Option<Vec<u8>>, KubernetesError>;

    /// Returns the UID of a Kubernetes namespace. It fails if the namespace cannot be read.
    async fn namespace_uid(&self, namespace: &str) -> Result<String, KubernetesError>;

    /// Whether the deletion of this Kubernetes namespace has begun.
    async fn is_namespace_deleting(&self, namespace: &str) -> Result<bool, KubernetesError>;
}
