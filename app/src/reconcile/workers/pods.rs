//! Lists the pods of a build.

use std::collections::BTreeSet;

use domain::resource::Key;
use domain::workers::deployment::Workload;
use domain::workers::naming::group_selector;
use k8s_openapi::api::core::v1::Pod;
use ports::kubernetes::{ClusterReader, KubernetesError};

/// A list holds only so many pods, so each group has its own, or a large one would hide the rest.
pub(super) async fn of_build(
    cluster: &dyn ClusterReader,
    worker: &Key,
    versions: &[Workload],
    build_id: &str,
) -> Result<Vec<Pod>, KubernetesError> {
    let mut groups = BTreeSet::new();
    for version in versions {
        if version.build_id == build_id {
            groups.insert(version.group.as_deref());
        }
    }
    if groups.is_empty() {
        groups.insert(None);
    }
    let mut pods = Vec::new();
    for group in groups {
        let labels = group_selector(&worker.name, build_id, group);
        pods.extend(cluster.pods(&worker.namespace, &labels).await?);
    }
    Ok(pods)
}
