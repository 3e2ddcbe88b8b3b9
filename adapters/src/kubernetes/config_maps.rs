//! The `ConfigMaps` port. The watch sees only metadata. It serves to forget a fetched ConfigMap when
//! that changes, and keeps only the marks of builds' copies.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use domain::resource::Key;
use domain::workers::configuration::{Content, CopyMarks};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::Api;
use kube::core::PartialObjectMeta;
use parking_lot::Mutex;
use ports::config_maps::{ConfigMapListener, ConfigMaps};
use ports::kubernetes::KubernetesError;

use super::client::post_params;
use super::denials::Denials;
use super::fetched::{FetchCache, Fetched};
use super::watch::{Sink, Watches, key_of};
use super::{Cluster, lenient};

pub struct KubeConfigMaps {
    cluster: Cluster,
    fetched: FetchCache<Content>,
    marked: Mutex<BTreeMap<Key, CopyMarks>>,
    denials: Denials,
}

impl KubeConfigMaps {
    pub fn new(cluster: &Cluster) -> Arc<Self> {
        Arc::new(Self {
            cluster: cluster.clone(),
            fetched: FetchCache::new(),
            marked: Mutex::default(),
            denials: Denials::default(),
        })
    }

    pub fn watch(self: &Arc<Self>, watches: &mut Watches) {
        for api in self.cluster.scoped_apis::<PartialObjectMeta<ConfigMap>>() {
            watches.add_optional(
                "versionedConfigMaps",
                api,
                self.clone(),
                self.denials.clone(),
            );
        }
    }

    fn api(&self, namespace: &str) -> Api<ConfigMap> {
        Api::namespaced(self.cluster.client(), namespace)
    }

    async fn fetch(&self, key: &Key) -> Result<Fetched<Content>, KubernetesError> {
        // Without the watch, nothing would ever show that the content has changed.
        if let Some(why) = self.denials.of(&key.namespace) {
            return Err(KubernetesError::Refused(format!(
                "{why}. Grant it `list` and `watch` on `configmaps`."
            )));
        }
        let found = self.read(key).await?;
        let version = (found.as_ref()).and_then(|found| found.metadata.resource_version.clone());
        Ok(Fetched {
            version,
            data: found.map(Content::of).map(Arc::new),
        })
    }
}

#[async_trait]
impl ConfigMaps for KubeConfigMaps {
    async fn content(&self, key: &Key) -> Result<Option<Arc<Content>>, KubernetesError> {
        self.fetched.get(key, self.fetch(key)).await
    }

    fn listen(&self, listener: ConfigMapListener) {
        self.fetched.listen(listener);
    }

    fn retain(&self, is_used: &dyn Fn(&Key) -> bool) {
        self.fetched.retain(is_used);
    }

    fn marked(&self, worker: &Key) -> Vec<CopyMarks> {
        let all = self.marked.lock();
        all.range(worker.sibling("")..)
            .take_while(|(key, _)| key.namespace == worker.namespace)
            .filter(|(_, marks)| marks.worker == *worker.name)
            .map(|(_, marks)| marks.clone())
            .collect()
    }

    async fn read(&self, key: &Key) -> Result<Option<ConfigMap>, KubernetesError> {
        let api = self.api(&key.namespace);
        self.cluster.send(lenient::get(api, &key.name)).await
    }

    async fn create(&self, config_map: &ConfigMap) -> Result<(), KubernetesError> {
        let api = self.api(&key_of(&config_map.metadata).namespace);
        let params = post_params();
        self.cluster.write(api.create(&params, config_map)).await?;
        Ok(())
    }

    async fn delete(&self, key: &Key, uid: &str) -> Result<(), KubernetesError> {
        let api = self.api(&key.namespace);
        self.cluster.delete_exactly(api, &key.name, uid).await
    }
}

impl Sink<PartialObjectMeta<ConfigMap>> for KubeConfigMaps {
    fn apply(&self, config_map: PartialObjectMeta<ConfigMap>, _listed: bool) {
        let (meta, key) = (&config_map.metadata, key_of(&config_map.metadata));
        match CopyMarks::of(meta) {
            Some(marks) => self.marked.lock().insert(key.clone(), marks),
            None => self.marked.lock().remove(&key),
        };
        self.fetched
            .forget_unless_at(&key, meta.resource_version.as_ref());
    }

    fn delete(&self, key: &Key) {
        self.marked.lock().remove(key);
        self.fetched.forget_unless_at(key, None);
    }

    fn sweep(&self, gone: &dyn Fn(&Key) -> bool) {
        self.marked.lock().retain(|key, _| !gone(key));
        self.fetched.sweep(gone);
    }
}
