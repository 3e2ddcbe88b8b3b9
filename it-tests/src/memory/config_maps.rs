//! The `ConfigMaps` port in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use domain::resource::Key;
use domain::workers::configuration::{Content, CopyMarks};
use k8s_openapi::api::core::v1::ConfigMap;
use parking_lot::Mutex;
use ports::config_maps::{ConfigMapListener, ConfigMaps};
use ports::kubernetes::KubernetesError;

/// ConfigMaps that only the operator changes, so no listener ever hears of one.
#[derive(Default)]
pub struct MemoryConfigMaps(Mutex<BTreeMap<Key, ConfigMap>>);

#[async_trait]
impl ConfigMaps for MemoryConfigMaps {
    async fn content(&self, key: &Key) -> Result<Option<Arc<Content>>, KubernetesError> {
        Ok(self.read(key).await?.map(Content::of).map(Arc::new))
    }

    fn listen(&self, _: ConfigMapListener) {}

    fn retain(&self, _: &dyn Fn(&Key) -> bool) {}

    fn marked(&self, worker: &Key) -> Vec<CopyMarks> {
        let all = self.0.lock();
        all.iter()
            .filter(|(key, _)| key.namespace == worker.namespace)
            .filter_map(|(_, held)| CopyMarks::of(&held.metadata))
            .filter(|marks| marks.worker == *worker.name)
            .collect()
    }

    async fn read(&self, key: &Key) -> Result<Option<ConfigMap>, KubernetesError> {
        Ok(self.0.lock().get(key).cloned())
    }

    async fn create(&self, config_map: &ConfigMap) -> Result<(), KubernetesError> {
        let key = adapters::kubernetes::watch::key_of(&config_map.metadata);
        let mut all = self.0.lock();
        if all.contains_key(&key) {
            return Err(KubernetesError::Conflict);
        }
        let mut stored = config_map.clone();
        stored.metadata.uid = Some(key.to_string());
        all.insert(key, stored);
        Ok(())
    }

    async fn delete(&self, key: &Key, uid: &str) -> Result<(), KubernetesError> {
        let mut all = self.0.lock();
        all.retain(|name, held| name != key || held.metadata.uid.as_deref() != Some(uid));
        Ok(())
    }
}
