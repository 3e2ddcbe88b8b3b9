//! The `Deployments` port: the Deployments of worker versions, their autoscalers and their backups.

use std::sync::Arc;

use async_trait::async_trait;
use domain::resource::Key;
use domain::workers::autoscaler::Autoscaler;
use domain::workers::backup;
use domain::workers::deployment::Workload;
use domain::workers::naming::{BUILD_LABEL, NAME_LABEL};
use domain::workers::stored::StoredDeployment;
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::apps::v1::{ControllerRevision, Deployment};
use k8s_openapi::api::core::v1::Pod;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, Patch};
use kube::{Api, Resource};
use ports::deployments::{Deployments, WorkloadListener};
use ports::kubernetes::KubernetesError;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::client::{labelled, patch_params, post_params};
use super::lenient::Collection;
use super::summaries::Summaries;
use super::watch::{Watches, key_of};
use super::{Cluster, FIELD_MANAGER, lenient};

pub struct KubeDeployments {
    cluster: Cluster,
    /// The Deployments are indexed by their worker.
    deployments: Arc<Summaries<Deployment, Workload>>,
    /// The autoscalers are indexed by the Deployment that they scale.
    autoscalers: Arc<Summaries<DynamicObject, Autoscaler>>,
}

impl KubeDeployments {
    /// The caches stay empty until `watch` is called.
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

    /// Returns an untyped API, so that the fields of a newer Kubernetes pass through.
    fn whole_deployments(&self, namespace: &str) -> Api<DynamicObject> {
        let resource = ApiResource::erase::<Deployment>(&());
        self.cluster.api(&resource, Some(namespace))
    }
}

fn undecodable(error: serde_json::Error) -> KubernetesError {
    KubernetesError::Failed(format!("the Deployment cannot be decoded: {error}"))
}

fn stored(object: DynamicObject) -> Result<StoredDeployment, KubernetesError> {
    StoredDeployment::parse(json!(object)).map_err(undecodable)
}

fn autoscaler(object: &DynamicObject) -> Option<(String, Autoscaler)> {
    let target = object.data.pointer("/spec/scaleTargetRef")?;
    let deployment = target["name"]
        .as_str()
        .filter(|_| target["kind"] == "Deployment")?
        .to_owned();
    let name = format!("HorizontalPodAutoscaler/{}", object.metadata.name.as_ref()?);
    // KEDA scales through an HPA that it owns, and lifts a zero itself.
    let mut owners = object.metadata.owner_references.iter().flatten();
    let lifts_from_zero =
        object.data["spec"]["minReplicas"] == 0 || owners.any(|owner| owner.kind == "ScaledObject");
    Some((
        deployment,
        Autoscaler {
            name,
            from_template: false,
            lifts_from_zero,
        },
    ))
}

#[async_trait]
impl Deployments for KubeDeployments {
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

    async fn get(&self, key: &Key) -> Result<Option<StoredDeployment>, KubernetesError> {
        let api = self.whole_deployments(&key.namespace);
        let found = self.cluster.send(lenient::get(api, &key.name)).await?;
        let found = found.map(stored).transpose()?;
        self.deployments
            .put_read(key, found.as_ref().map(|found| &found.known));
        Ok(found)
    }

    async fn create(&self, deployment: &Value) -> Result<bool, KubernetesError> {
        let object = DynamicObject::deserialize(deployment).map_err(undecodable)?;
        let api = self.whole_deployments(&key_of(&object.metadata).namespace);
        // kube's own create cannot ask the API server to refuse a field that it does not know.
        let path = api.resource_url();
        let url = format!("{path}?fieldManager={FIELD_MANAGER}&fieldValidation=Strict");
        let request = http::Request::post(url)
            .header(http::header::CONTENT_TYPE, "application/json")
            .body(deployment.to_string().into_bytes())
            .map_err(|error| KubernetesError::Failed(error.to_string()))?;
        let client = self.cluster.client();
        let create = client.request::<DynamicObject>(request);
        match self.cluster.write(create).await {
            Err(KubernetesError::Conflict) => Ok(false),
            created => {
                self.deployments.put(&stored(created?)?.known, false);
                Ok(true)
            }
        }
    }

    async fn dry_run(&self, deployment: &Value) -> Result<StoredDeployment, KubernetesError> {
        let object = DynamicObject::deserialize(deployment).map_err(undecodable)?;
        let api = self.whole_deployments(&key_of(&object.metadata).namespace);
        let mut params = post_params();
        params.dry_run = true;
        stored(self.cluster.write(api.create(&params, &object)).await?)
    }

    async fn patch(&self, key: &Key, patch: &Value) -> Result<(), KubernetesError> {
        let collection = Collection::of(self.whole_deployments(&key.namespace));
        let params = patch_params().validation_strict();
        let patch = Patch::Merge(patch.clone());
        let request = collection.patch::<Deployment>(&key.name, &params, &patch);
        match self.cluster.write(request).await {
            // To the API server, a patch for an earlier object is an attempt to change the UID.
            Err(KubernetesError::Invalid(why)) if why.contains("metadata.uid") => {
                Err(KubernetesError::Conflict)
            }
            written => written.map(|written| self.deployments.put_updated(&written)),
        }
    }

    async fn scale(
        &self,
        key: &Key,
        uid: &str,
        resource_version: Option<&str>,
        replicas: i32,
    ) -> Result<(), KubernetesError> {
        let mut scale = json!({"metadata": {"uid": uid}, "spec": {"replicas": replicas}});
        if let Some(version) = resource_version {
            scale["metadata"]["resourceVersion"] = version.into();
        }
        let api = self.api::<Deployment>(&key.namespace);
        let (params, patch) = (patch_params(), Patch::Merge(scale));
        self.cluster
            .write(api.patch_scale(&key.name, &params, &patch))
            .await?;
        // The reply holds no Deployment, so a read brings the cache up to date, or else the watch.
        if let Err(error) = self.get(key).await {
            tracing::debug!(%error, "cannot read a scaled Deployment back");
        }
        Ok(())
    }

    async fn set_deletion_cost(&self, pod: &Key, cost: i32) -> Result<(), KubernetesError> {
        let annotations = json!({"controller.kubernetes.io/pod-deletion-cost": cost.to_string()});
        let patch = Patch::Merge(json!({"metadata": {"annotations": annotations}}));
        let collection = Collection::of(self.api::<Pod>(&pod.namespace));
        let params = patch_params();
        let request = collection.patch::<IgnoredAny>(&pod.name, &params, &patch);
        self.cluster.write(request).await.map(drop)
    }

    async fn delete(&self, key: &Key, uid: &str) -> Result<(), KubernetesError> {
        let api = self.api::<Deployment>(&key.namespace);
        self.cluster.delete_exactly(api, &key.name, uid).await?;
        self.deployments
            .amend(key, |workload| workload.deleting |= workload.uid == uid);
        Ok(())
    }

    async fn backups(&self, worker: &Key) -> Result<Vec<ControllerRevision>, KubernetesError> {
        let (api, params) = (
            self.api(&worker.namespace),
            labelled(&backup::selector(&worker.name)),
        );
        self.cluster.send(lenient::list(api, &params)).await
    }

    async fn create_backup(&self, backup: &ControllerRevision) -> Result<(), KubernetesError> {
        let api = self.api(&key_of(&backup.metadata).namespace);
        match self.cluster.write(api.create(&post_params(), backup)).await {
            Ok(_) | Err(KubernetesError::Conflict) => Ok(()),
            Err(error) => Err(error),
        }
    }

    async fn delete_backup(&self, key: &Key, uid: &str) -> Result<(), KubernetesError> {
        let api = self.api::<ControllerRevision>(&key.namespace);
        self.cluster.delete_exactly(api, &key.name, uid).await
    }
}
