//! The `Workloads` port: the Deployments of worker versions, and what surrounds them.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use domain::resource::Key;
use domain::workers::autoscaler::Autoscaler;
use domain::workers::deployment::Workload;
use domain::workers::naming::{BUILD_LABEL, NAME_LABEL};
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::{ConfigMap, Namespace, Pod};
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use kube::{Api, Resource};
use ports::kubernetes::KubernetesError;
use ports::workers::{WorkloadListener, Workloads};

use super::Cluster;
use super::client::{labelled, post_params};
use super::summaries::Summaries;
use super::watch::{Watches, key_of};

/// The pods of one version are alike, so a few show what is wrong with all.
const PODS_TO_INSPECT: u32 = 20;

pub struct KubeWorkloads {
    cluster: Cluster,
    /// Found by their worker.
    deployments: Arc<Summaries<Deployment, Workload>>,
    /// Found by their Deployment.
    autoscalers: Arc<Summaries<DynamicObject, Autoscaler>>,
}

impl KubeWorkloads {
    /// Its caches stay empty until `watch` is called.
    pub fn new(cluster: &Cluster) -> Arc<Self> {
        Arc::new(Self {
            cluster: cluster.clone(),
            deployments: Arc::new(Summaries::new(Workload::by_worker)),
            autoscalers: Arc::new(Summaries::new(autoscaler)),
        })
    }

    pub fn watch(&self, watches: &mut Watches) {
        let labels = format!("{NAME_LABEL},{BUILD_LABEL}");
        for api in self.cluster.scoped_apis() {
            watches.add_api(api, Some(&labels), self.deployments.clone());
        }
        let kind = GroupVersionKind::gvk("autoscaling", "v2", "HorizontalPodAutoscaler");
        let resource = ApiResource::from_gvk(&kind);
        watches.add(&self.cluster, &resource, None, self.autoscalers.clone());
    }

    fn api<T: Resource<Scope = NamespaceResourceScope, DynamicType = ()>>(
        &self,
        namespace: &str,
    ) -> Api<T> {
        Api::namespaced(self.cluster.client(), namespace)
    }
}

fn autoscaler(object: &DynamicObject) -> Option<(String, Autoscaler)> {
    let target = object.data.pointer("/spec/scaleTargetRef")?;
    let deployment = target["name"]
        .as_str()
        .filter(|_| target["kind"] == "Deployment")?
        .to_owned();
    let name = format!("HorizontalPodAutoscaler/{}", object.metadata.name.as_ref()?);
    Some((
        deployment,
        Autoscaler {
            name,
            from_template: false,
        },
    ))
}

#[async_trait]
impl Workloads for KubeWorkloads {
    fn versions(&self, worker: &Key) -> Vec<Workload> {
        self.deployments.find(worker)
    }

    fn autoscalers(&self, deployment: &Key) -> Vec<Autoscaler> {
        self.autoscalers.find(deployment)
    }

    fn listen(&self, listener: WorkloadListener) {
        let listener = Arc::new(listener);
        let (deployments, of_autoscalers) = (self.deployments.clone(), listener.clone());
        self.deployments
            .listen(Box::new(move |worker| listener(worker)));
        self.autoscalers.listen(Box::new(move |deployment| {
            if let Some(workload) = deployments.get(deployment) {
                of_autoscalers(&deployment.sibling(&workload.worker));
            }
        }));
    }

    async fn get(&self, key: &Key) -> Result<Option<Deployment>, KubernetesError> {
        let found = self
            .cluster
            .send(self.api(&key.namespace).get_opt(&key.name))
            .await?;
        self.deployments.put_read(key, found.as_ref());
        Ok(found)
    }

    async fn create(&self, deployment: &Deployment) -> Result<bool, KubernetesError> {
        let api = self.api(&key_of(&deployment.metadata).namespace);
        match self
            .cluster
            .send(api.create(&post_params(), deployment))
            .await
        {
            Err(KubernetesError::Stale) => Ok(false),
            other => other
                .map(|created| self.deployments.put(&created, false))
                .map(|()| true),
        }
    }

    async fn replace(&self, deployment: &Deployment) -> Result<(), KubernetesError> {
        let key = key_of(&deployment.metadata);
        let api = self.api(&key.namespace);
        let written = self
            .cluster
            .send(api.replace(&key.name, &post_params(), deployment))
            .await?;
        self.deployments.put_updated(&written);
        Ok(())
    }

    async fn delete(&self, key: &Key, uid: &str) -> Result<(), KubernetesError> {
        let api = self.api::<Deployment>(&key.namespace);
        self.cluster.delete_exactly(api, &key.name, uid).await?;
        self.deployments
            .amend(key, |workload| workload.deleting |= workload.uid == uid);
        Ok(())
    }

    async fn pods(
        &self,
        namespace: &str,
        labels: &BTreeMap<String, String>,
    ) -> Result<Vec<Pod>, KubernetesError> {
        let params = labelled(labels).limit(PODS_TO_INSPECT);
        Ok(self
            .cluster
            .send(self.api(namespace).list(&params))
            .await?
            .items)
    }

    async fn config_value(
        &self,
        config_map: &Key,
        key: &str,
    ) -> Result<Option<Vec<u8>>, KubernetesError> {
        let api = self.api::<ConfigMap>(&config_map.namespace);
        let found = self
            .cluster
            .send(api.get_opt(&config_map.name))
            .await?
            .unwrap_or_default();
        let text = found
            .data
            .and_then(|mut data| data.remove(key))
            .map(String::into_bytes);
        Ok(text.or_else(|| Some(found.binary_data?.remove(key)?.0)))
    }

    async fn namespace_uid(&self, namespace: &str) -> Result<String, KubernetesError> {
        let api = Api::<Namespace>::all(self.cluster.client());
        Ok(self
            .cluster
            .send(api.get_metadata(namespace))
            .await?
            .metadata
            .uid
            .unwrap_or_default())
    }
}
