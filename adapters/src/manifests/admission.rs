//! Gives a manifest the defaults and the checks that the API server would.

use std::collections::BTreeMap;

use domain::GROUP;
use domain::export::{Manifest, Printer};
use domain::resource::Kind;
use domain::workers::WorkerDeployment;
use serde_json::{Value, json};

use super::schema::Checker;
use super::{metadata, print_manifest, transitions};
use crate::kubernetes::crds;

/// Holds the schemas of our kinds by group and kind. They are taken from the CRDs.
pub struct Admission {
    schemas: BTreeMap<(String, String), Value>,
    checker: Checker,
}

impl Default for Admission {
    fn default() -> Self {
        let schemas = crds::all(true).into_iter().map(|crd| {
            let versions = crd.spec.versions.iter();
            let versions =
                Vec::from_iter(versions.map(|it| format!("{}/{}", crd.spec.group, it.name)));
            let spec =
                &json!(crd.spec.versions)[0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
            let schema = json!({
                "required": ["metadata", "spec"],
                "properties": {
                    "apiVersion": {"enum": versions},
                    "kind": {},
                    "metadata": metadata::schema(),
                    "spec": spec,
                    "status": {"x-kubernetes-preserve-unknown-fields": true},
                },
            });
            ((crd.spec.group, crd.spec.names.kind), schema)
        });
        Self {
            schemas: schemas.collect(),
            checker: Checker::default(),
        }
    }
}

impl Admission {
    /// Returns the group of a document that is meant for this operator. A slip in our group's name
    /// must be an error, but other operators have kinds in the workers' group too.
    pub(super) fn group_of(&self, version: &str, kind: &str) -> Option<&'static str> {
        let (version, workers) = (version.to_lowercase(), WorkerDeployment::GROUP);
        if version.contains(GROUP) {
            return Some(GROUP);
        }
        let is_known = self
            .schemas
            .contains_key(&(workers.to_owned(), kind.to_owned()));
        let is_our_version = version == format!("{workers}/{}", WorkerDeployment::VERSION);
        (is_our_version || (is_known && version.starts_with(workers))).then_some(workers)
    }

    /// Says why the API server would refuse to replace one spec with the other.
    pub fn refusal_of_edit<K: Kind>(&self, old: &K::Spec, new: &K::Spec) -> Option<String> {
        let schema = self
            .schemas
            .get(&(K::GROUP.to_owned(), K::KIND.to_owned()))?;
        transitions::refusal(&schema["properties"]["spec"], &json!(old), &json!(new))
    }

    /// Fills in the defaults, and returns what the API server would refuse.
    pub(super) fn admit(&self, object: &mut Value) -> Vec<String> {
        let kind = object["kind"].as_str().unwrap_or_default();
        let version = object["apiVersion"].as_str().unwrap_or_default();
        let group = self.group_of(version, kind).unwrap_or(GROUP);
        let Some(schema) = self.schemas.get(&(group.to_owned(), kind.to_owned())) else {
            let of_group = self.schemas.keys().filter(|(other, _)| other == group);
            let kinds: Vec<_> = of_group.map(|(_, kind)| kind.as_str()).collect();
            return vec![format!("kind: it must be one of {}", kinds.join(", "))];
        };
        if let Some(fields) = object.as_object_mut() {
            // An apply does not write the status.
            fields.remove("status");
        }
        let mut flaws = Vec::new();
        self.checker.check(schema, object, "", &mut flaws);
        metadata::check_names(&self.checker, &object["metadata"], &mut flaws);
        flaws
    }
}

impl Printer for Admission {
    fn print<K: Kind>(&self, manifest: &Manifest<K>) -> Result<String, String> {
        match self.admit(&mut json!(manifest)).into_iter().next() {
            Some(flaw) => Err(flaw),
            None => Ok(print_manifest(manifest)),
        }
    }
}
