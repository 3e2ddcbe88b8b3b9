//! Finds out whether the CRD of one of our kinds is being deleted.

use std::time::Duration;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::ApiResource;
use ports::kubernetes::KubernetesError;

use super::Cluster;
use super::lenient::Collection;

/// Discovery learns of a CRD's deletion at about the time that its resources are first deleted.
const DISCOVERY_LAG: Duration = Duration::from_secs(1);

impl Cluster {
    /// The CRD itself gives a certain answer, but an install without cluster-wide rights may not
    /// read it. Anyone may read discovery, where such a kind loses the verb `create`.
    pub(super) async fn is_uninstalling(
        &self,
        resource: &ApiResource,
    ) -> Result<bool, KubernetesError> {
        let crds = self.api(&ApiResource::erase::<CustomResourceDefinition>(&()), None);
        let name = format!("{}.{}", resource.plural, resource.group);
        let crds = Collection::of(crds);
        match self.send(crds.metadata(&name)).await {
            Ok(crd) => Ok(crd.deletion_timestamp.is_some()),
            Err(KubernetesError::NotFound) => Ok(true),
            Err(KubernetesError::Refused(_)) => {
                tokio::time::sleep(DISCOVERY_LAG).await;
                Ok(!self.can_be_created(resource).await?)
            }
            Err(error) => Err(error),
        }
    }

    async fn can_be_created(&self, resource: &ApiResource) -> Result<bool, KubernetesError> {
        let client = self.client();
        let served = self
            .send(client.list_api_group_resources(&resource.api_version))
            .await?;
        Ok(served.resources.iter().any(|served| {
            served.name == resource.plural && served.verbs.iter().any(|verb| verb == "create")
        }))
    }
}
