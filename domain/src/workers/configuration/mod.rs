//! The ConfigMaps of `spec.versionedConfigMaps`, whose content is part of a build.

mod copies;
mod hold;
mod references;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::ConfigMap;

pub use self::copies::{BuildCopy, CopyMarks};
pub use self::hold::{Hold, STILLNESS};
use super::deployment::Workload;
use super::desired::DesiredWorker;
use super::naming;
use super::spec::WorkerDeploymentSpec;
use super::status::VersionReport;
use crate::digest::{fingerprint, of_parts};
use crate::names::{cut, is_dns_subdomain};
use crate::resource::{Key, Lookup};

const NO_CUSTOM_BUILD_ID: &str = "versionedConfigMaps needs a build ID that follows the content, so \
                                  remove either that field or unsafeCustomBuildID";

/// Finds the workers that version this ConfigMap.
pub fn lookup(config_map: Key) -> Lookup {
    Lookup::Refers("ConfigMap", config_map)
}

pub(super) fn check(spec: &WorkerDeploymentSpec) -> Result<(), String> {
    let names = &spec.versioned_config_maps;
    if !names.is_empty() && spec.worker_options.unsafe_custom_build_id.is_some() {
        return Err(NO_CUSTOM_BUILD_ID.into());
    }
    match names.iter().find(|name| !is_dns_subdomain(name)) {
        Some(name) => Err(format!(
            "versionedConfigMaps has {name:?}, which no ConfigMap can be named"
        )),
        None => Ok(()),
    }
}

/// What pods can read of one ConfigMap.
#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    data: BTreeMap<String, String>,
    binary_data: BTreeMap<String, ByteString>,
    digest: String,
}

impl Content {
    pub fn of(config_map: ConfigMap) -> Self {
        let data = config_map.data.unwrap_or_default();
        let binary_data = config_map.binary_data.unwrap_or_default();
        Self {
            digest: fingerprint(&(&data, &binary_data)),
            data,
            binary_data,
        }
    }
}

/// The content of each versioned ConfigMap, by its name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Configuration(pub BTreeMap<String, Arc<Content>>);

impl Configuration {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Mixes the content into a hash. The result is a stored format.
    fn mix(&self, hash: &str) -> String {
        let mut parts = vec![hash];
        for (name, content) in &self.0 {
            parts.extend([name.as_str(), content.digest.as_str()]);
        }
        of_parts(&parts)
    }

    /// Replaces the hash at the end of the ID that the pod templates give. With no ConfigMap the ID
    /// stays as it is.
    pub fn build_id(&self, of_templates: String) -> String {
        if self.is_empty() {
            return of_templates;
        }
        let start = of_templates.rfind('-').map_or(0, |dash| dash + 1);
        let (prefix, hash) = of_templates.split_at(start);
        format!("{prefix}{}", cut(&self.mix(&of_templates), hash.len()))
    }
}

impl DesiredWorker<'_> {
    /// Makes the configuration part of the build.
    #[must_use]
    pub fn configured(mut self, configuration: Configuration) -> Self {
        self.configuration = configuration;
        self
    }

    /// Keeps the worker on an earlier target, which has these Deployments. The planner then sees no
    /// change of template, and so goes on with that build's rollout.
    #[must_use]
    pub fn held_at(mut self, target: &VersionReport, parts: &[Workload]) -> Self {
        let recorded = (target.rollout.as_ref()).and_then(|record| record.template.clone());
        let earlier = applied_hash(target, parts).or(recorded);
        self.template_hash = earlier.unwrap_or(self.template_hash);
        self.is_held = true;
        self
    }
}

/// Returns the hash of the templates that a build runs, unless it has lost a Deployment.
fn applied_hash(build: &VersionReport, parts: &[Workload]) -> Option<String> {
    let mut hashes = BTreeMap::new();
    for part in parts {
        hashes.insert(part.group.as_deref(), part.applied.template.as_deref()?);
    }
    let mut groups = build.worker_groups.iter();
    let is_whole = groups.all(|group| hashes.contains_key(&Some(group.name.as_str())));
    (is_whole && !hashes.is_empty()).then(|| naming::hash_of_build(hashes))
}
