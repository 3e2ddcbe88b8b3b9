//! What the API server would remove from a stored spec under our CRDs.

use std::collections::BTreeMap;

use serde_json::{Value, json};

/// Holds the schema of each kind's spec, by the name of its CRD.
pub struct Pruner(BTreeMap<String, Value>);

impl Default for Pruner {
    fn default() -> Self {
        let schemas = super::all(true).into_iter().map(|crd| {
            let root = &json!(crd.spec.versions)[0]["schema"]["openAPIV3Schema"];
            let name = crd.metadata.name.unwrap_or_default();
            (name, root["properties"]["spec"].clone())
        });
        Self(schemas.collect())
    }
}

impl Pruner {
    /// Removes the fields that the CRD of this name lacks, and returns their paths.
    pub fn prune(&self, crd: &str, object: &mut Value) -> Vec<String> {
        let mut dropped = Vec::new();
        if let Some((schema, spec)) = self.0.get(crd).zip(object.get_mut("spec")) {
            prune(schema, spec, "spec", &mut dropped);
        }
        dropped
    }
}

fn prune(schema: &Value, value: &mut Value, path: &str, dropped: &mut Vec<String>) {
    let keeps_unknown = schema["x-kubernetes-preserve-unknown-fields"] == true;
    match value {
        Value::Array(items) if schema["items"].is_object() => {
            for (index, item) in items.iter_mut().enumerate() {
                prune(&schema["items"], item, &format!("{path}[{index}]"), dropped);
            }
        }
        Value::Object(fields) => fields.retain(|name, field| {
            let path = format!("{path}.{name}");
            let declared = schema["properties"].get(name);
            match declared.or(schema.get("additionalProperties")) {
                Some(schema) => prune(schema, field, &path, dropped),
                None if keeps_unknown => {}
                None => {
                    // A null, such as Go's `creationTimestamp: null`, says nothing that could be lost.
                    if !field.is_null() {
                        dropped.push(path);
                    }
                    return false;
                }
            }
            true
        }),
        _ => {}
    }
}
