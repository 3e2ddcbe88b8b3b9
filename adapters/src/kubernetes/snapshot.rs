//! Reads without a watch or a cache.

use domain::connection::SecretData;
use domain::names::is_dns_subdomain;
use domain::resource::{Key, Kind, Resource};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::Api;
use ports::kubernetes::KubernetesError;

use super::object::Object;
use super::{Cluster, decode, lenient, resource_of};

impl Cluster {
    /// A kind whose CRD is not installed is empty.
    pub async fn read_all<K: Kind>(&self) -> Result<Vec<Resource<K>>, KubernetesError> {
        let mut all = Vec::new();
        for scope in self.scopes() {
            let api = self.api_of(&resource_of::<K>(), scope.as_deref());
            match self.send(lenient::list(api, &Default::default())).await {
                Err(KubernetesError::NotFound) => {}
                listed => all.extend(listed?.into_iter().map(decode::resource)),
            }
        }
        Ok(all)
    }

    /// Fails as `NotFound` if the resource or its CRD does not exist.
    pub async fn read_one<K: Kind>(&self, key: &Key) -> Result<Resource<K>, KubernetesError> {
        let api: Api<Object> = self.api_of(&resource_of::<K>(), Some(&key.namespace));
        let found = self.send(lenient::get(api, &key.name)).await?;
        found.map(decode::resource).ok_or(KubernetesError::NotFound)
    }

    pub async fn read_config_map(&self, key: &Key) -> Result<Option<ConfigMap>, KubernetesError> {
        if !is_dns_subdomain(&key.name) {
            return Ok(None);
        }
        let api: Api<ConfigMap> = Api::namespaced(self.client(), &key.namespace);
        self.send(lenient::get(api, &key.name)).await
    }

    /// Reads a Secret's data together with its resource version.
    pub async fn read_secret(
        &self,
        key: &Key,
    ) -> Result<Option<(SecretData, Option<String>)>, KubernetesError> {
        // No Secret has another name, and kube would fail instead of saying so.
        if !is_dns_subdomain(&key.name) {
            return Ok(None);
        }
        let api: Api<Secret> = Api::namespaced(self.client(), &key.namespace);
        let found = self.send(lenient::get(api, &key.name)).await?;
        Ok(found.map(|secret| {
            let entries = secret
                .data
                .into_iter()
                .flatten()
                .map(|(name, bytes)| (name, bytes.0));
            (
                SecretData(entries.collect()),
                secret.metadata.resource_version,
            )
        }))
    }
}
