//! The `Secrets` port. The watch sees only metadata and keeps none of it: it serves to forget a
//! fetched Secret when that changes.

use std::sync::Arc;

use async_trait::async_trait;
use domain::connection::SecretData;
use domain::resource::Key;
use k8s_openapi::api::core::v1::Secret;
use kube::core::PartialObjectMeta;
use ports::kubernetes::{KubernetesError, SecretListener, Secrets};

use super::Cluster;
use super::fetched::{FetchCache, Fetched};
use super::watch::{Sink, Watches, key_of};

pub struct KubeSecrets {
    cluster: Cluster,
    fetched: FetchCache<SecretData>,
}

impl KubeSecrets {
    pub fn watch(cluster: &Cluster, watches: &mut Watches) -> Arc<Self> {
        let secrets = Arc::new(Self {
            cluster: cluster.clone(),
            fetched: FetchCache::new(),
        });
        for api in cluster.scoped_apis::<PartialObjectMeta<Secret>>() {
            watches.add_api(api, None, secrets.clone());
        }
        secrets
    }

    async fn fetch(&self, key: &Key) -> Result<Fetched<SecretData>, KubernetesError> {
        let (data, version) = self.cluster.read_secret(key).await?.unzip();
        Ok(Fetched {
            version: version.flatten(),
            data: data.map(Arc::new),
        })
    }
}

#[async_trait]
impl Secrets for KubeSecrets {
    async fn get(&self, key: &Key) -> Result<Option<Arc<SecretData>>, KubernetesError> {
        self.fetched.get(key, self.fetch(key)).await
    }

    fn listen(&self, listener: SecretListener) {
        self.fetched.listen(listener);
    }

    fn retain(&self, is_used: &dyn Fn(&Key) -> bool) {
        self.fetched.retain(is_used);
    }
}

impl Sink<PartialObjectMeta<Secret>> for KubeSecrets {
    fn apply(&self, secret: PartialObjectMeta<Secret>, _listed: bool) {
        self.fetched.forget_unless_at(
            &key_of(&secret.metadata),
            secret.metadata.resource_version.as_ref(),
        );
    }

    fn delete(&self, key: &Key) {
        self.fetched.forget_unless_at(key, None);
    }

    fn sweep(&self, gone: &dyn Fn(&Key) -> bool) {
        self.fetched.sweep(gone);
    }
}
