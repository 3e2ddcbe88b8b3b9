//! Reads manifests as `kubectl apply` and the API server would, with no cluster, and prints them.

mod admission;
mod documents;
mod files;
mod metadata;
mod schema;

use std::collections::BTreeMap;
use std::path::PathBuf;

use domain::connection::SecretData;
use domain::plan::{Declarations, Declared};
use domain::resource::{Key, Kind};
use domain::{GROUP, for_each_kind};
use k8s_openapi::api::core::v1::Secret;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::admission::Admission;
use self::documents::Document;
pub(crate) use self::files::Mistake;
pub use self::files::expand;
use crate::kubernetes::decode;

pub fn to_yaml(value: &impl Serialize) -> Result<String, serde_saphyr::SerializeError> {
    Ok(format!("---\n{}", serde_saphyr::to_string(value)?))
}

/// Holds what the files declare. The API server would admit every resource here.
#[derive(Default)]
pub struct Manifests {
    by_kind: BTreeMap<String, BTreeMap<Key, Document>>,
    pub secrets: BTreeMap<Key, SecretData>,
    /// Counts the documents that are not of `GROUP`.
    pub ignored: usize,
}

impl Manifests {
    /// A resource that names no Kubernetes namespace is in `namespace`.
    pub fn read(
        files: &[PathBuf],
        namespace: &str,
        admission: &Admission,
    ) -> Result<Self, Vec<Mistake>> {
        let mut manifests = Self::default();
        let (mut mistakes, mut room) = (Vec::new(), documents::LARGEST_EXPANSION);
        for file in files {
            match files::read(file).and_then(|source| documents::parse(&source, &mut room)) {
                Ok(documents) => {
                    for document in documents {
                        mistakes.extend(manifests.add(document, namespace, admission));
                    }
                }
                Err(mistake) => mistakes.push(mistake),
            }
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
        let documents = self.by_kind.get(K::KIND).into_iter().flatten();
        documents
            .filter_map(|(key, document)| Some((key.clone(), declared(document).ok()?)))
            .collect()
    }

    fn add(
        &mut self,
        mut document: Document,
        namespace: &str,
        admission: &Admission,
    ) -> Vec<Mistake> {
        let text = |pointer| {
            let found = document.value.pointer(pointer).and_then(Value::as_str);
            found.unwrap_or_default().to_owned()
        };
        let (version, kind, name) = (text("/apiVersion"), text("/kind"), text("/metadata/name"));
        let named = Some(text("/metadata/namespace")).filter(|named| !named.is_empty());
        let key = Key::new(named.as_deref().unwrap_or(namespace), &name);
        if version.is_empty() || kind.is_empty() {
            let cause = "it needs an apiVersion and a kind to be a Kubernetes manifest";
            return vec![Mistake::new(document.place, cause)];
        }
        // A slip in our group's name must be an error, not a document of another kind.
        if !version.to_lowercase().contains(GROUP) {
            if version == "v1" && kind == "Secret" {
                self.secrets
                    .extend(secret(&document.value).map(|data| (key, data)));
            }
            self.ignored += 1;
            return Vec::new();
        }
        let place = format!(
            "{} ({})",
            document.place,
            format!("{kind} {name}").trim_end()
        );
        let mut flaws = admission.admit(&mut document.value);
        if flaws.is_empty() {
            flaws.extend(self.keep(kind, key, document).err());
        }
        flaws
            .iter()
            .map(|flaw| Mistake::new(&place, flaw))
            .collect()
    }

    fn keep(&mut self, kind: String, key: Key, document: Document) -> Result<(), String> {
        for_each_kind!(K => if K::GROUP == GROUP && K::KIND == kind {
            declared::<K>(&document)?;
        });
        let documents = self.by_kind.entry(kind).or_default();
        if let Some(first) = documents.get(&key) {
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
        spec: resource.spec.map_err(|cause| format!("spec.{cause}"))?,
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
