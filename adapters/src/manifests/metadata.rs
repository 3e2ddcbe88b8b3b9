//! What the API server demands of `metadata`.

use domain::names::{is_dns_label, is_dns_subdomain};
use serde_json::{Value, json};

use super::schema::Checker;

const LABEL_TEXT: &str = "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$";
const LABEL_RULE: &str =
    "up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";

pub(super) fn schema() -> Value {
    let text = json!({"type": "string"});
    let texts = json!({"type": "object", "additionalProperties": text});
    let number = json!({"type": "integer"});
    let records = json!({"type": "array", "items": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    json!({
        "type": "object",
        "required": ["name"],
        "properties": {
            "name": text, "namespace": text, "generateName": text, "uid": text,
            "resourceVersion": text, "selfLink": text,
            "creationTimestamp": text, "deletionTimestamp": text,
            "generation": number, "deletionGracePeriodSeconds": number,
            "labels": texts, "annotations": texts,
            "finalizers": {"type": "array", "items": text},
            "ownerReferences": records, "managedFields": records,
        },
    })
}

pub(super) fn check_names(checker: &Checker, metadata: &Value, flaws: &mut Vec<String>) {
    let text = |field: &str| metadata[field].as_str();
    if text("name").is_some_and(|name| !is_dns_subdomain(name)) {
        flaws.push("metadata.name: it must be up to 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end".into());
    }
    if text("namespace").is_some_and(|name| !name.is_empty() && !is_dns_label(name)) {
        flaws.push("metadata.namespace: it must be up to 63 lower-case letters, digits and '-', with a letter or digit at each end".into());
    }
    let is_key = |key: &str| {
        let (prefix, name) = key
            .split_once('/')
            .map_or((None, key), |(prefix, name)| (Some(prefix), name));
        prefix.is_none_or(is_dns_subdomain) && !name.is_empty() && checker.matches(LABEL_TEXT, name)
    };
    let entries = |field: &str| metadata[field].as_object().into_iter().flatten();
    let labels = entries("labels").map(|(key, _)| ("labels", key.clone()));
    let annotations = entries("annotations").map(|(key, _)| ("annotations", key.to_lowercase()));
    for (field, key) in labels.chain(annotations).filter(|(_, key)| !is_key(key)) {
        flaws.push(format!(
            "metadata.{field}.{key}: after any domain and '/', the key must be {LABEL_RULE}"
        ));
    }
    for (key, value) in entries("labels") {
        if value
            .as_str()
            .is_some_and(|value| !checker.matches(LABEL_TEXT, value))
        {
            flaws.push(format!(
                "metadata.labels.{key}: the value must be {LABEL_RULE}"
            ));
        }
    }
}
