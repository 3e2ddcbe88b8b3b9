//! The ConfigMaps that workers version, and their builds' copies.

use std::sync::Arc;

use async_trait::async_trait;
use domain::resource::Key;
use domain::workers::configuration::{Content, CopyMarks};
use k8s_openapi::api::core::v1::ConfigMap;

use crate::kubernetes::KubernetesError;

/// The listener gets the key of a ConfigMap that was created, changed or deleted. It must not block.
pub type ConfigMapListener = Box<dyn Fn(&Key) + Send + Sync>;

#[async_trait]
pub trait ConfigMaps: Send + Sync {
    /// Returns `None` only if the ConfigMap is known to be absent. It is cached until it changes.
    /// Fails as `Refused` while the right to get or to list ConfigMaps is missing.
    async fn content(&self, key: &Key) -> Result<Option<Arc<Content>>, KubernetesError>;

    /// The listener hears at least of every ConfigMap that `content` was asked for.
    fn listen(&self, listener: ConfigMapListener);

    /// Drops every other content from memory.
    fn retain(&self, is_used: &dyn Fn(&Key) -> bool);

    /// Returns the ConfigMaps that are labelled as this worker's copies, from a cache that may trail
    /// even our own writes.
    fn marked(&self, worker: &Key) -> Vec<CopyMarks>;

    /// Reads the ConfigMap from the API server, and caches nothing.
    async fn read(&self, key: &Key) -> Result<Option<ConfigMap>, KubernetesError>;

    /// Fails as `Conflict` if the name is taken.
    async fn create(&self, config_map: &ConfigMap) -> Result<(), KubernetesError>;

    /// Never deletes a later ConfigMap of the same name. It succeeds if the ConfigMap has gone.
    async fn delete(&self, key: &Key, uid: &str) -> Result<(), KubernetesError>;
}
