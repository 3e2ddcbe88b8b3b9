//! Asks the API server whether a Deployment runs a template.

use domain::workers::stored::StoredDeployment;
use domain::workers::trial::{Difference, Trial};
use k8s_openapi::api::core::v1::PodTemplateSpec;
use ports::deployments::Deployments;
use ports::kubernetes::KubernetesError;

/// Returns `None` if `live` runs the template. An error, such as a refused dry run, is no verdict.
pub(crate) async fn difference(
    deployments: &dyn Deployments,
    live: &StoredDeployment,
    template: &PodTemplateSpec,
) -> Result<Option<Difference>, KubernetesError> {
    let trial = Trial { live, template };
    match deployments.dry_run(&trial.deployment()).await {
        Ok(answer) => Ok(trial.difference(&answer)),
        Err(KubernetesError::Invalid(why)) => Ok(Some(Difference::Invalid(why))),
        Err(error) => Err(error),
    }
}
