//! Which lists of a pod template merge by key under server-side apply.
//!
//! They are those of a Deployment, less the ones in which a Deployment accepts a repeated key, such
//! as `env` and `ports`. A CRD refuses a repeated key, so those lists stay atomic.

use schemars::Schema;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::{Value, json};

/// The fields that identify an item of the list of this name, wherever in a pod template it is.
pub fn merge_keys(list: &str) -> Option<&'static [&'static str]> {
    match list {
        "containers"
        | "initContainers"
        | "ephemeralContainers"
        | "volumes"
        | "resourceClaims"
        | "schedulingGates" => Some(&["name"]),
        "volumeMounts" => Some(&["mountPath"]),
        "volumeDevices" => Some(&["devicePath"]),
        "topologySpreadConstraints" => Some(&["topologyKey", "whenUnsatisfiable"]),
        _ => None,
    }
}

pub(crate) fn merge_by_key(template: &mut Schema) {
    let mut add_keys = RecursiveTransform(|schema: &mut Schema| {
        let fields = schema.get_mut("properties").and_then(Value::as_object_mut);
        for (name, field) in fields.into_iter().flatten() {
            if let (Some(keys), Some(list)) = (merge_keys(name), field.as_object_mut()) {
                list.insert("x-kubernetes-list-type".into(), json!("map"));
                list.insert("x-kubernetes-list-map-keys".into(), json!(keys));
            }
        }
    });
    add_keys.transform(template);
}
