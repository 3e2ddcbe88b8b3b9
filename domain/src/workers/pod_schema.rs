//! Makes the schema of a pod template admit what a Deployment admits, and refuse early what no
//! Deployment could be made of.

use schemars::Schema;
use serde_json::{Map, Value, json};

const QUANTITY: &str =
    r"^ *[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)? *$";
const DNS_LABEL: &str = "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$";

pub(crate) fn like_a_deployment(template: &mut Schema) {
    template.insert("required".into(), json!(["spec"]));
    with_pod_rules(template);
}

/// Applies the rules to a schema that holds parts of a pod, such as a list of claims.
pub(crate) fn with_pod_rules(schema: &mut Schema) {
    if let Some(schema) = schema.as_object_mut() {
        visit(schema, &mut Vec::new());
    }
}

/// `path` holds the names of the fields that lead to `schema`. A list's items have the list's path.
fn visit(schema: &mut Map<String, Value>, path: &mut Vec<String>) {
    let names = Vec::from_iter(path.iter().map(String::as_str));
    if let Value::Object(keywords) = limits(&names, schema) {
        schema.extend(keywords);
    }
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|field| !is_optional(&names, field.as_str().unwrap_or_default()));
    }
    schema.retain(|keyword, value| keyword != "required" || *value != json!([]));
    for keyword in ["items", "additionalProperties"] {
        if let Some(Value::Object(inner)) = schema.get_mut(keyword) {
            visit(inner, path);
        }
    }
    let fields = schema.get_mut("properties").and_then(Value::as_object_mut);
    for (name, field) in fields.into_iter().flatten() {
        if let Value::Object(field) = field {
            path.push(name.clone());
            visit(field, path);
            path.pop();
        }
    }
}

/// Whether a Deployment lets a user leave out a field that Kubernetes' published types require.
fn is_optional(path: &[&str], field: &str) -> bool {
    matches!(
        (path, field),
        ([.., "imagePullSecrets"], "name")
            | ([.., "httpHeaders" | "sysctls"], "value")
            | ([.., "sleep"], "seconds")
            | ([.., "iscsi"], "lun")
            | ([.., "scaleIO"], "secretRef")
            | (
                [
                    ..,
                    "cephfs" | "flexVolume" | "iscsi" | "rbd" | "scaleIO",
                    "secretRef"
                ],
                "name"
            )
            | ([.., "nodeAffinity", _], "preference")
            | (["metadata", "ownerReferences"], _)
    )
}

/// Returns the keywords to add. A Deployment takes an empty or null value for its default.
fn limits(path: &[&str], schema: &Map<String, Value>) -> Value {
    let one_of = |choices: &str| json!({"pattern": format!("^({choices})?$")});
    let is_list = schema.contains_key("items");
    match path {
        [.., "port"] => Value::Null,
        // Go programs write a null here, and server-side apply does not drop it.
        [.., "metadata", "creationTimestamp"] => json!({"nullable": true}),
        _ if schema.contains_key("x-kubernetes-int-or-string") => json!({"pattern": QUANTITY}),
        ["spec", "containers"] if is_list => json!({"minItems": 1}),
        ["spec", "containers" | "initContainers" | "volumes", "name"] => {
            json!({"pattern": DNS_LABEL})
        }
        ["spec", "restartPolicy"] => one_of("Always"),
        ["spec", "dnsPolicy"] => one_of("ClusterFirst|ClusterFirstWithHostNet|Default|None"),
        [.., "imagePullPolicy"] => one_of("Always|IfNotPresent|Never"),
        [.., "ports", "protocol"] => one_of("TCP|UDP|SCTP"),
        [.., "containerPort"] => json!({"minimum": 1, "maximum": u16::MAX}),
        _ => Value::Null,
    }
}
