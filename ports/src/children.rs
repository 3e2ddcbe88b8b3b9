//! The objects that templates and pools keep, of whatever kind.

use std::collections::BTreeMap;

use async_trait::async_trait;
use domain::resource::Key;
use domain::workers::child::{ApiKind, Child, ChildOwner};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use serde_json::Value;

use crate::kubernetes::KubernetesError;

type Result<T> = std::result::Result<T, KubernetesError>;

/// The listener gets the owner of each child that is made, changed or deleted. It must not block.
pub type ChildListener = Box<dyn Fn(&ChildOwner) + Send + Sync>;

#[async_trait]
pub trait Children: Send + Sync {
    /// Returns `None` only if the API server does not serve the kind.
    async fn discover(&self, api_version: &str, kind: &str) -> Result<Option<ApiKind>>;

    /// Lists the objects that carry this owner's marks, from a cache that may trail even our own writes.
    /// The first call for a kind starts its watch. Later ones are free.
    async fn kept_for(&self, kind: &ApiKind, child_owner: &ChildOwner) -> Result<Vec<Child>>;

    /// The listener hears of every kind that `kept_for` was asked for.
    fn listen(&self, listener: ChildListener);

    /// Reads the object from the API server, not the cache, whoever owns it.
    async fn get(&self, kind: &ApiKind, key: &Key) -> Result<Option<Child>>;

    /// Sends a forced server-side apply to the object with this UID, or with `None` creates the
    /// object. It fails if any other object has the name.
    async fn apply(
        &self,
        kind: &ApiKind,
        key: &Key,
        uid: Option<&str>,
        object: &Value,
    ) -> Result<Child>;

    /// Makes `owner` the object's controller. The fields that the worker controller or a backup
    /// tool wrote become ours, so that an apply can remove them. Fails as `Conflict` unless the
    /// object has this UID.
    async fn inherit(
        &self,
        kind: &ApiKind,
        key: &Key,
        uid: &str,
        owner: &OwnerReference,
    ) -> Result<()>;

    /// Sends a merge patch. It fails unless the object has this UID.
    async fn amend(&self, kind: &ApiKind, key: &Key, uid: &str, patch: Value) -> Result<Child>;

    /// Deletes the object with this UID, and never a later one of its name. It is no error if the
    /// object has gone.
    async fn delete(&self, kind: &ApiKind, key: &Key, uid: &str) -> Result<()>;

    /// Removes one owner from the PersistentVolumeClaims that have these labels.
    async fn disown_claims(
        &self,
        namespace: &str,
        labels: &BTreeMap<String, String>,
        owner_uid: &str,
    ) -> Result<()>;
}
