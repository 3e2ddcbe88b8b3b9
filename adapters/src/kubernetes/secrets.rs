//! The `Secrets` port. The watch sees only metadata and keeps none of it: it serves to forget a
//! fetched Secret when that changes.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use domain::connection::SecretData;
use domain::resource::Key;
use k8s_openapi::api::core::v1::Secret;
use kube::core::PartialObjectMeta;
use parking_lot::{Mutex, RwLock};
use ports::kubernetes::{KubernetesError, SecretListener, Secrets};
use tokio::sync::OnceCell;

use super::Cluster;
use super::watch::{Sink, Watches, key_of};

pub struct KubeSecrets {
    cluster: Cluster,
    /// A slot exists from before its fetch, so a change in mid-fetch is not missed.
    asked_for: Mutex<HashMap<Key, Arc<OnceCell<Fetched>>>>,
    listeners: RwLock<Vec<SecretListener>>,
}

struct Fetched {
    version: Option<String>,
    data: Option<Arc<SecretData>>,
}

impl KubeSecrets {
    pub fn watch(cluster: &Cluster, watches: &mut Watches) -> Arc<Self> {
        let secrets = Arc::new(Self {
            cluster: cluster.clone(),
            asked_for: Mutex::default(),
            listeners: RwLock::default(),
        });
        for api in cluster.scoped_apis::<PartialObjectMeta<Secret>>() {
            watches.add_api(api, None, secrets.clone());
        }
        secrets
    }

    async fn fetch(&self, key: &Key) -> Result<Fetched, KubernetesError> {
        let (data, version) = self.cluster.read_secret(key).await?.unzip();
        Ok(Fetched {
            version: version.flatten(),
            data: data.map(Arc::new),
        })
    }

    fn forget_unless_at(&self, key: &Key, version: Option<&String>) {
        let mut asked_for = self.asked_for.lock();
        let Some(slot) = asked_for.get(key) else {
            return;
        };
        if slot
            .get()
            .is_some_and(|fetched| fetched.version.as_ref() == version)
        {
            return;
        }
        asked_for.remove(key);
        drop(asked_for);
        self.listeners
            .read()
            .iter()
            .for_each(|listener| listener(key));
    }
}

#[async_trait]
impl Secrets for KubeSecrets {
    async fn get(&self, key: &Key) -> Result<Option<Arc<SecretData>>, KubernetesError> {
        let slot = self
            .asked_for
            .lock()
            .entry(key.clone())
            .or_default()
            .clone();
        Ok(slot.get_or_try_init(|| self.fetch(key)).await?.data.clone())
    }

    fn listen(&self, listener: SecretListener) {
        self.listeners.write().push(listener);
    }

    fn retain(&self, is_used: &dyn Fn(&Key) -> bool) {
        self.asked_for.lock().retain(|key, _| is_used(key));
    }
}

impl Sink<PartialObjectMeta<Secret>> for KubeSecrets {
    fn apply(&self, secret: PartialObjectMeta<Secret>, _listed: bool) {
        self.forget_unless_at(
            &key_of(&secret.metadata),
            secret.metadata.resource_version.as_ref(),
        );
    }

    fn delete(&self, key: &Key) {
        self.forget_unless_at(key, None);
    }

    fn sweep(&self, gone: &dyn Fn(&Key) -> bool) {
        let keys: Vec<Key> = self.asked_for.lock().keys().cloned().collect();
        keys.iter()
            .filter(|key| gone(key))
            .for_each(|key| self.delete(key));
    }
}
