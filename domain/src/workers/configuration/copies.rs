//! A build's immutable copies of its ConfigMaps.
//!
//! Nothing owns a copy. The garbage collector would take it with the worker or with the Deployment,
//! and the build may still need it after either has been deleted.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::api::core::v1::{ConfigMap, PodTemplateSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::{Configuration, Content, references};
use crate::digest::of_parts;
use crate::names::cut;
use crate::resource::Key;
use crate::workers::naming::{self, BUILD_LABEL};

const WORKER_LABEL: &str = "temporal.io/configuration-of";
const SOURCE: &str = "temporal.io/copy-of";

/// What a ConfigMap's labels say of it. Anyone can write those, so they prove nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct CopyMarks {
    pub name: String,
    pub uid: String,
    pub worker: String,
    pub build_id: String,
}

impl CopyMarks {
    pub fn of(meta: &ObjectMeta) -> Option<Self> {
        let labels = meta.labels.as_ref()?;
        Some(Self {
            worker: labels.get(WORKER_LABEL)?.clone(),
            build_id: labels.get(BUILD_LABEL)?.clone(),
            name: meta.name.clone()?,
            uid: meta.uid.clone().unwrap_or_default(),
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct BuildCopy {
    pub worker: String,
    pub build_id: String,
    /// The name of the ConfigMap that this is a copy of.
    pub source: String,
    pub content: Arc<Content>,
}

impl BuildCopy {
    /// Returns the copy that a ConfigMap is. It is one of ours only if it is immutable, and has the
    /// name that we give to its content.
    pub fn proven(found: ConfigMap) -> Option<Self> {
        let marks = CopyMarks::of(&found.metadata)?;
        let is_immutable = found.immutable == Some(true);
        let source = found.metadata.annotations.as_ref()?.get(SOURCE)?.clone();
        let copy = Self {
            worker: marks.worker,
            build_id: marks.build_id,
            source,
            content: Arc::new(Content::of(found)),
        };
        (is_immutable && copy.name() == marks.name).then_some(copy)
    }

    /// The name is a stored format.
    pub fn name(&self) -> String {
        let parts = [
            &self.worker,
            &self.build_id,
            &self.source,
            &self.content.digest,
        ];
        let hash = of_parts(&parts.map(String::as_str));
        format!("{}-{}", naming::dns(cut(&self.source, 46)), cut(&hash, 16))
    }

    /// The source's labels and annotations stay behind, or a GitOps tool would prune the copy.
    pub fn object(&self, worker: &Key) -> ConfigMap {
        let labels = BTreeMap::from([
            (WORKER_LABEL.into(), self.worker.clone()),
            (BUILD_LABEL.into(), self.build_id.clone()),
        ]);
        ConfigMap {
            metadata: ObjectMeta {
                name: Some(self.name()),
                namespace: Some(worker.namespace.to_string()),
                labels: Some(labels),
                annotations: Some(BTreeMap::from([(SOURCE.into(), self.source.clone())])),
                ..ObjectMeta::default()
            },
            data: Some(self.content.data.clone()),
            binary_data: Some(self.content.binary_data.clone()),
            immutable: Some(true),
        }
    }
}

impl Configuration {
    pub fn copies(&self, worker: &str, build_id: &str) -> Vec<BuildCopy> {
        let copies = self.0.iter().map(|(source, content)| BuildCopy {
            worker: worker.into(),
            build_id: build_id.into(),
            source: source.clone(),
            content: content.clone(),
        });
        copies.collect()
    }

    /// Makes one pod template read the build's copies in place of the ConfigMaps.
    pub(crate) fn point_at_copies(
        &self,
        template: &mut PodTemplateSpec,
        worker: &str,
        build_id: &str,
    ) {
        let copies = self.copies(worker, build_id);
        references::each_name(template, |name| {
            if let Some(copy) = copies.iter().find(|copy| copy.source == *name) {
                *name = copy.name();
            }
        });
    }
}
