//! Reads manifests as `kubectl apply` and the API server would, with no cluster, and prints them.

mod admission;
mod documents;
mod files;
mod metadata;
mod metered;
mod print;
mod schema;
mod transitions;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use domain::connection::SecretData;
use domain::for_each_kind;
use domain::plan::{ConfigMaps, Declarations, Declared};
use domain::resource::{Key, Kind};
use domain::workers::configuration::Content;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::admission::Admission;
use self::documents::Document;
pub(crate) use self::files::Mistake;
pub use self::files::expand;
pub use self::print::print_manifest;
use crate::kubernetes::decode;

pub fn to_yaml(value: &impl Serialize) -> Result<String, serde_saphyr::SerializeError> {
    Ok(format!("---\n{}", serde_saphyr::to_string(value)?))
}

/// Holds what the files declare. The API server would admit every resource here.
#[derive(Default)]
pub struct Manifests {
    by_kind: BTreeMap<(&'static str, String), BTreeMap<Key, Document>>,
    pub secrets: BTreeMap<Key, SecretData>,
    pub config_maps: ConfigMaps,
    /// Counts the documents that are of none of our kinds.
    pub ignored: usize,
}

impl Manifests {
    /// A resource that names no Kubernetes namespace is in `namespace`.
    pub fn read(
        files: &[PathBuf],
        namespace: &str,
        admission: &Admission,
    ) -> Result<Self, Vec<Mistake>> {
        Self::read_before(&Self::default(), files, namespace, admission)
    }

    /// Reads the manifests that `later` replaces. A faulty resource that `later` has too is left
    /// out, so that the change which corrects it can be planned.
    pub fn read_before(
        later: &Self,
        files: &[PathBuf],
        namespace: &str,
        admission: &Admission,
    ) -> Result<Self, Vec<Mistake>> {
        let mut manifests = Self::default();
        let (mut mistakes, mut room) = (Vec::new(), documents::LARGEST_EXPANSION);
        for file in files {
            let is_kustomization = file.file_stem().is_some_and(|stem| stem == "kustomization");
            let keep = |document: Document| {
                // The configuration that we ship for Kustomize is kept beside the kustomization.
                let is_for_kustomize =
                    is_kustomization || document.value.get("nameReference").is_some();
                if is_for_kustomize && document.value.get("apiVersion").is_none() {
                    manifests.ignored += 1;
                    return false;
                }
                let added = manifests.add(document, namespace, admission, later);
                added.unwrap_or_else(|found| {
                    let wanted = schema::MOST_FLAWS.saturating_sub(mistakes.len());
                    mistakes.extend(found.into_iter().take(wanted));
                    false
                })
            };
            let read =
                files::read(file).and_then(|source| documents::parse(&source, &mut room, keep));
            mistakes.extend(read.err());
        }
        if mistakes.is_empty() {
            Ok(manifests)
        } else {
            Err(mistakes)
        }
    }

    pub fn is_empty(&self) -> bool {
        self.by_kind.is_empty()
    }

    pub fn of<K: Kind>(&self) -> Declarations<K> {
        let documents = self
            .by_kind
            .get(&(K::GROUP, K::KIND.to_owned()))
            .into_iter()
            .flatten();
        documents
            .filter_map(|(key, document)| Some((key.clone(), declared(document).ok()?)))
            .collect()
    }

    /// Returns the Kubernetes namespaces that hold a resource.
    pub fn namespaces(&self) -> impl Iterator<Item = String> {
        let keys = self.by_kind.values().flat_map(BTreeMap::keys);
        keys.map(|key| key.namespace.to_string())
            .filter(|name| !name.is_empty())
    }

    /// Returns whether anything of the document is kept.
    fn add(
        &mut self,
        mut document: Document,
        namespace: &str,
        admission: &Admission,
        later: &Self,
    ) -> Result<bool, Vec<Mistake>> {
        let text = |pointer| {
            let found = document.value.pointer(pointer).and_then(Value::as_str);
            found.unwrap_or_default().to_owned()
        };
        let (version, kind, name) = (text("/apiVersion"), text("/kind"), text("/metadata/name"));
        let named = Some(text("/metadata/namespace")).filter(|named| !named.is_empty());
        let mut key = Key::new(named.as_deref().unwrap_or(namespace), &name);
        if version.is_empty() || kind.is_empty() {
            let cause = "it needs an apiVersion and a kind to be a Kubernetes manifest";
            return Err(vec![Mistake::new(document.place, cause)]);
        }
        let Some(group) = admission.group_of(&version, &kind) else {
            self.ignored += 1;
            match (version.as_str(), kind.as_str()) {
                ("v1", "Secret") => self
                    .secrets
                    .extend(secret(&document.value).map(|data| (key, data))),
                ("v1", "ConfigMap") => {
                    let content = ConfigMap::deserialize(&document.value)
                        .ok()
                        .map(Content::of);
                    self.config_maps
                        .extend(content.map(|content| (key, Arc::new(content))));
                }
                _ => return Ok(false),
            }
            return Ok(true);
        };
        for_each_kind!(K => if K::CLUSTER_SCOPED && K::GROUP == group && K::KIND == kind {
            key = key.cluster_wide();
        });
        let place = format!(
            "{} ({})",
            document.place,
            format!("{kind} {name}").trim_end()
        );
        let kind = (group, kind);
        let is_replaced = (later.by_kind.get(&kind)).is_some_and(|all| all.contains_key(&key));
        let mut flaws = admission.admit(&mut document.value);
        if flaws.is_empty() {
            flaws.extend(self.keep(kind, key, document).err());
        }
        if flaws.is_empty() || is_replaced {
            return Ok(flaws.is_empty());
        }
        Err(flaws
            .iter()
            .map(|flaw| Mistake::new(&place, flaw))
            .collect())
    }

    fn keep(
        &mut self,
        kind: (&'static str, String),
        key: Key,
        document: Document,
    ) -> Result<(), String> {
        for_each_kind!(K => if K::GROUP == kind.0 && K::KIND == kind.1 {
            declared::<K>(&document)?;
        });
        let is_of_workers = kind.0 == domain::WORKER_GROUP;
        let documents = self.by_kind.entry(kind).or_default();
        if let Some(first) = documents.get(&key) {
            // Each worker's file often repeats the connection that it needs.
            if is_of_workers && first.value == document.value {
                return Ok(());
            }
            return Err(format!(
                "metadata.name: {} declares it too; plan them apart, or remove one",
                first.place
            ));
        }
        documents.insert(key, document);
        Ok(())
    }
}

fn declared<K: Kind>(document: &Document) -> Result<Declared<K>, String> {
    let object = Deserialize::deserialize(&document.value);
    let resource = decode::manifest::<K>(object.map_err(|error| format!("metadata: {error}"))?);
    Ok(Declared {
        place: document.place.clone(),
        spec: resource.spec.map_err(|cause| in_spec(&cause))?,
        meta: resource.meta,
    })
}

/// A Secret that cannot be read, as when SOPS has encrypted it, counts as absent.
fn secret(value: &Value) -> Option<SecretData> {
    let secret = Secret::deserialize(value)
        .ok()
        .filter(|_| value.get("sops").is_none())?;
    let data = secret
        .data
        .into_iter()
        .flatten()
        .map(|(key, bytes)| (key, bytes.0));
    let text = secret
        .string_data
        .into_iter()
        .flatten()
        .map(|(key, text)| (key, text.into_bytes()));
    Some(SecretData(data.chain(text).collect()))
}

/// A cause starts with the path of its field, unless it is about the whole spec.
fn in_spec(cause: &str) -> String {
    match cause.split_once(' ') {
        Some((path, _)) if path.ends_with(':') => format!("spec.{cause}"),
        _ => format!("spec: {cause}"),
    }
}
