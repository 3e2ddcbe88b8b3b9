//! Gives a manifest the defaults and the checks that the API server would.

use std::collections::BTreeMap;

use domain::export::{Manifest, Printer};
use domain::resource::Kind;
use domain::{GROUP, VERSION};
use serde_json::{Value, json};

use super::schema::Checker;
use super::{metadata, to_yaml};
use crate::kubernetes::crds;

/// Holds the schemas of the kinds in `GROUP`, which are taken from their CRDs.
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
    pub(super) fn admit(&self, object: &mut Value) -> Vec<String> {
        let Some(schema) = object["kind"]
            .as_str()
            .and_then(|kind| self.schemas.get(kind))
        else {
            let kinds: Vec<_> = self.schemas.keys().map(String::as_str).collect();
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
            None => to_yaml(manifest).map_err(|error| error.to_string()),
        }
    }
}
