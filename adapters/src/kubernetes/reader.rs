//! The `ClusterReader` port.

use std::collections::BTreeMap;

use async_trait::async_trait;
use domain::resource::Key;
use k8s_openapi::api::core::v1::{ConfigMap, Namespace, Pod, PodStatus};
use kube::Api;
use kube::api::ObjectMeta;
use ports::kubernetes::{ClusterReader, KubernetesError};
use serde::Deserialize;

use super::client::labelled;
use super::lenient::{Collection, Decodable};
use super::{Cluster, lenient};

/// The pods of one version are alike, so a few show what is wrong with all.
const PODS_TO_INSPECT: u32 = 20;

/// A pod without its spec, which can take ten times its text and would be held for each pod.
#[derive(Deserialize)]
struct PodState {
    metadata: ObjectMeta,
    status: Option<PodStatus>,
}

impl Decodable for PodState {}

#[async_trait]
impl ClusterReader for Cluster {
    async fn pods(
        &self,
        namespace: &str,
        labels: &BTreeMap<String, String>,
    ) -> Result<Vec<Pod>, KubernetesError> {
        let api = Api::<Pod>::namespaced(self.client(), namespace);
        let params = labelled(labels).limit(PODS_TO_INSPECT);
        let states = lenient::list_as::<PodState>(Collection::of(api), &params);
        let pod = |PodState { metadata, status }| Pod {
            metadata,
            spec: None,
            status,
        };
        Ok(self.send(states).await?.into_iter().map(pod).collect())
    }

    async fn config_value(
        &self,
        config_map: &Key,
        key: &str,
    ) -> Result<Option<Vec<u8>>, KubernetesError> {
        let api = Api::<ConfigMap>::namespaced(self.client(), &config_map.namespace);
        let found = self
            .send(lenient::get(api, &config_map.name))
            .await?
            .unwrap_or_default();
        let text = found
            .data
            .and_then(|mut data| data.remove(key))
            .map(String::into_bytes);
        Ok(text.or_else(|| Some(found.binary_data?.remove(key)?.0)))
    }

    async fn namespace_uid(&self, namespace: &str) -> Result<String, KubernetesError> {
        Ok(metadata(self, namespace).await?.uid.unwrap_or_default())
    }

    async fn is_namespace_deleting(&self, namespace: &str) -> Result<bool, KubernetesError> {
        Ok(metadata(self, namespace)
            .await?
            .deletion_timestamp
            .is_some())
    }
}

async fn metadata(cluster: &Cluster, namespace: &str) -> Result<ObjectMeta, KubernetesError> {
    let api = Api::<Namespace>::all(cluster.client());
    let found = cluster.send(lenient::get(api, namespace)).await?;
    Ok(found.ok_or(KubernetesError::NotFound)?.metadata)
}
