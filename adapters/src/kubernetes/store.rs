//! The `Store` port: a watch cache that our own writes pass through.

use std::sync::Arc;

use async_trait::async_trait;
use domain::resource::{Key, Kind, Lookup, Meta, Resource};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::ApiResource;
use ports::kubernetes::{KubernetesError, Listener, Store};
use serde_json::{Value, json};

use super::cache::Cache;
use super::client::scope_of;
use super::denials::Denials;
use super::lenient::Collection;
use super::object::Object;
use super::watch::{Sink, Watches};
use super::{Cluster, decode, resource_of};

pub struct KubeStore<K: Kind> {
    remote: Remote,
    cache: Cache<Resource<K>>,
    denials: Denials,
}

impl<K: Kind> KubeStore<K> {
    /// Returns a store that watches nothing, and so stays empty.
    pub fn new(cluster: &Cluster) -> Arc<Self> {
        Self::empty(cluster, Denials::default())
    }

    fn empty(cluster: &Cluster, denials: Denials) -> Arc<Self> {
        let remote = Remote {
            cluster: cluster.clone(),
            resource: resource_of::<K>(),
        };
        let cache = Cache::default();
        Arc::new(Self {
            remote,
            cache,
            denials,
        })
    }

    /// An operator that serves only some namespaces has no right to a cluster-scoped kind, whose
    /// store then stays empty.
    pub fn watch(cluster: &Cluster, watches: &mut Watches) -> Arc<Self> {
        let store = Self::empty(cluster, watches.denials.clone());
        for scope in cluster.scopes() {
            if K::CLUSTER_SCOPED && scope.is_some() {
                continue;
            }
            let api = cluster.api_of(&store.remote.resource, scope.as_deref());
            watches.add_api(api, None, store.clone());
        }
        store
    }

    /// Sends a merge patch, guarded by the resource's version, and caches the result.
    async fn patch(&self, meta: &Meta, patch: Value) -> Result<Arc<Resource<K>>, KubernetesError> {
        let written = Arc::new(decode::resource(self.remote.patch(meta, patch).await?));
        self.cache.put_written(written.clone());
        Ok(written)
    }
}

/// Sends the store's requests. It is not generic, so that all kinds share one copy of the code.
struct Remote {
    cluster: Cluster,
    resource: ApiResource,
}

impl Remote {
    fn collection(&self, meta: &Meta) -> Collection {
        Collection::of(self.cluster.api(&self.resource, scope_of(&meta.key)))
    }

    async fn patch(&self, meta: &Meta, patch: Value) -> Result<Object, KubernetesError> {
        let collection = self.collection(meta);
        let merge = collection.merge_at(&meta.key.name, &meta.resource_version, patch);
        self.cluster.write(merge).await
    }

    async fn is_current(&self, meta: &Meta) -> Result<bool, KubernetesError> {
        let collection = self.collection(meta);
        let held = collection.get::<Object>(&meta.key.name);
        let held = self.cluster.send(held).await?;
        let version = held.and_then(|held| held.metadata.resource_version);
        Ok(version.as_ref() == Some(&meta.resource_version))
    }
}

#[async_trait]
impl<K: Kind> Store<K> for KubeStore<K> {
    fn get(&self, key: &Key) -> Option<Arc<Resource<K>>> {
        self.cache.get(key)
    }

    fn find(&self, lookup: &Lookup) -> Vec<Arc<Resource<K>>> {
        self.cache.find(lookup)
    }

    fn has(&self, lookup: &Lookup) -> bool {
        self.cache.has(lookup)
    }

    fn all(&self) -> Vec<Arc<Resource<K>>> {
        self.cache.all()
    }

    fn listen(&self, listener: Listener<K>) {
        self.cache.listen(listener);
    }

    fn is_watched(&self, namespace: &str) -> bool {
        self.denials.of(namespace).is_none()
    }

    async fn is_current(&self, resource: &Resource<K>) -> Result<bool, KubernetesError> {
        self.remote.is_current(&resource.meta).await
    }

    async fn is_uninstalling(&self) -> Result<bool, KubernetesError> {
        let Remote { cluster, resource } = &self.remote;
        cluster.is_uninstalling(resource).await
    }

    async fn set_status(
        &self,
        resource: &Resource<K>,
        status: &K::Status,
    ) -> Result<Arc<Resource<K>>, KubernetesError> {
        let encode = |status| {
            serde_json::to_value(status)
                .map_err(|error| KubernetesError::Invalid(error.to_string()))
        };
        let difference = decode::merge_patch(&encode(&resource.status)?, encode(status)?);
        self.patch(&resource.meta, json!({ "status": difference }))
            .await
    }

    async fn set_finalizers(
        &self,
        resource: &Resource<K>,
        finalizers: &[String],
    ) -> Result<Arc<Resource<K>>, KubernetesError> {
        self.patch(
            &resource.meta,
            json!({ "metadata": { "finalizers": finalizers } }),
        )
        .await
    }

    async fn set_annotation(
        &self,
        resource: &Resource<K>,
        name: &str,
        value: Option<&str>,
    ) -> Result<Arc<Resource<K>>, KubernetesError> {
        let patch = json!({ "metadata": { "annotations": { name: value } } });
        self.patch(&resource.meta, patch).await
    }

    async fn set_owners(
        &self,
        resource: &Resource<K>,
        owners: &[OwnerReference],
    ) -> Result<Arc<Resource<K>>, KubernetesError> {
        self.patch(
            &resource.meta,
            json!({ "metadata": { "ownerReferences": owners } }),
        )
        .await
    }
}

impl<K: Kind> Sink<Object> for KubeStore<K> {
    fn apply(&self, object: Object, listed: bool) {
        let resource = Arc::new(decode::resource(object));
        if listed {
            self.cache.put_listed(resource)
        } else {
            self.cache.put_watched(resource)
        }
    }

    fn delete(&self, key: &Key) {
        self.cache.remove(key);
    }

    fn sweep(&self, gone: &dyn Fn(&Key) -> bool) {
        self.cache.sweep(gone);
    }
}
