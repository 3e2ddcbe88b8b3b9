//! Reads manifests as `kubectl apply` and the API server would, with no cluster.

mod documents;
mod files;
mod metadata;
mod schema;

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::PathBuf;

use adapters::kubernetes::{crds, decode};
use domain::connection::{Connection, SecretData};
use domain::namespace::Namespace;
use domain::nexus_endpoint::NexusEndpoint;
use domain::resource::{Key, Kind};
use domain::schedule::Schedule;
use domain::search_attribute::SearchAttribute;
use domain::{GROUP, VERSION};
use k8s_openapi::api::core::v1::Secret;
use serde::Deserialize;
use serde_json::{Value, json};

use self::documents::Document;
pub use self::files::expand;
use self::schema::Checker;
use crate::plan::{Declared, Input, Resources};

/// Something that is wrong with the input, and where.
#[derive(Debug)]
pub struct Mistake(String);

impl Mistake {
    fn new(place: impl Display, cause: impl Display) -> Self {
        Self(format!("{place}: {cause}"))
    }
}

impl Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Mistake {}

/// The schemas of the kinds in `GROUP`, taken from their CRDs.
pub struct Admission {
    schemas: BTreeMap<String, Value>,
    checker: Checker,
}

impl Default for Admission {
    fn default() -> Self {
        let ours = crds::all(false)
            .into_iter()
            .filter(|crd| crd.spec.group == GROUP);
        let schemas = ours.map(|crd| {
            let spec =
                &json!(crd.spec.versions)[0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
            let schema = json!({
                "required": ["metadata", "spec"],
                "properties": {
                    "apiVersion": {"enum": [format!("{GROUP}/{VERSION}")]},
                    "kind": {},
                    "metadata": metadata::schema(),
                    "spec": spec,
                    "status": {"x-kubernetes-preserve-unknown-fields": true},
                },
            });
            (crd.spec.names.kind, schema)
        });
        Self {
            schemas: schemas.collect(),
            checker: Checker::default(),
        }
    }
}

impl Admission {
    /// Fills in the defaults, and returns what the API server would refuse.
    pub fn admit(&self, object: &mut Value) -> Vec<String> {
        let Some(schema) = object["kind"]
            .as_str()
            .and_then(|kind| self.schemas.get(kind))
        else {
            let kinds: Vec<_> = self.schemas.keys().map(String::as_str).collect();
            return vec![format!("kind: it must be one of {}", kinds.join(", "))];
        };
        if let Some(fields) = object.as_object_mut() {
            // An apply does not write it.
            fields.remove("status");
        }
        let mut flaws = Vec::new();
        self.checker.check(schema, object, "", &mut flaws);
        metadata::check_names(&self.checker, &object["metadata"], &mut flaws);
        flaws
    }
}

/// A resource that names no Kubernetes namespace is in `namespace`.
pub fn read(
    files: &[PathBuf],
    namespace: &str,
    admission: &Admission,
) -> Result<Input, Vec<Mistake>> {
    let mut reader = Reader {
        namespace,
        admission,
        input: Input::default(),
    };
    let (mut mistakes, mut room) = (Vec::new(), documents::LARGEST_EXPANSION);
    for file in files {
        match files::read(file).and_then(|source| documents::parse(&source, &mut room)) {
            Ok(documents) => mistakes.extend(
                documents
                    .into_iter()
                    .flat_map(|document| reader.take(document)),
            ),
            Err(mistake) => mistakes.push(mistake),
        }
    }
    if mistakes.is_empty() {
        Ok(reader.input)
    } else {
        Err(mistakes)
    }
}

struct Reader<'a> {
    namespace: &'a str,
    admission: &'a Admission,
    input: Input,
}

impl Reader<'_> {
    fn take(&mut self, Document { place, mut value }: Document) -> Vec<Mistake> {
        let text = |pointer| {
            value
                .pointer(pointer)
                .and_then(Value::as_str)
                .unwrap_or_default()
                .to_owned()
        };
        let (version, kind, name) = (text("/apiVersion"), text("/kind"), text("/metadata/name"));
        let namespace = Some(text("/metadata/namespace")).filter(|namespace| !namespace.is_empty());
        let key = Key::new(namespace.as_deref().unwrap_or(self.namespace), &name);
        if version.is_empty() || kind.is_empty() {
            return vec![Mistake::new(
                place,
                "it needs an apiVersion and a kind to be a Kubernetes manifest",
            )];
        }
        // A slip in our group's name must be an error, not a document of another kind.
        if !version.to_lowercase().contains(GROUP) {
            if (version.as_str(), kind.as_str()) == ("v1", "Secret") {
                self.input
                    .secrets
                    .extend(secret(&value).map(|data| (key, data)));
            }
            self.input.ignored += 1;
            return Vec::new();
        }
        let mut flaws = self.admission.admit(&mut value);
        if flaws.is_empty() {
            let Input {
                connections,
                namespaces,
                attributes,
                endpoints,
                schedules,
                ..
            } = &mut self.input;
            let kept = match kind.as_str() {
                Connection::KIND => keep(connections, key, &place, value),
                Namespace::KIND => keep(namespaces, key, &place, value),
                SearchAttribute::KIND => keep(attributes, key, &place, value),
                NexusEndpoint::KIND => keep(endpoints, key, &place, value),
                Schedule::KIND => keep(schedules, key, &place, value),
                _ => Err("kind: it cannot be planned".to_owned()),
            };
            flaws.extend(kept.err());
        }
        let place = format!("{place} ({})", format!("{kind} {name}").trim_end());
        flaws
            .into_iter()
            .map(|flaw| Mistake::new(&place, flaw))
            .collect()
    }
}

fn keep<K: Kind>(
    resources: &mut Resources<K>,
    key: Key,
    place: &str,
    value: Value,
) -> Result<(), String> {
    if let Some(first) = resources.get(&key) {
        return Err(format!(
            "metadata.name: {} declares it too; plan them apart, or remove one",
            first.place
        ));
    }
    let object = serde_json::from_value(value).map_err(|error| format!("metadata: {error}"))?;
    let resource = decode::manifest::<K>(object);
    let declared = Declared {
        place: place.to_owned(),
        paused: resource.meta.paused(),
        annotations: resource.meta.annotations,
        spec: resource.spec.map_err(|cause| format!("spec.{cause}"))?,
        stored: None,
        is_applied: true,
    };
    resources.insert(key, declared);
    Ok(())
}

/// One that cannot be read, as when SOPS has encrypted it, counts as absent.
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
