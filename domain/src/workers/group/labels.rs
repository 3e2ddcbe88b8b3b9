//! The labels that `deploymentLabels` puts on a version's Deployment.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::Value;

use crate::schema::rule;
use crate::workers::naming::{BUILD_LABEL, GROUP_LABEL, NAME_LABEL, dns, is_build_id};

/// This annotation lists the keys that we added, so that we remove no others.
pub(crate) const APPLIED_LABELS: &str = "temporal.io/applied-labels";

const SELECTOR_KEYS: [&str; 3] = [NAME_LABEL, BUILD_LABEL, GROUP_LABEL];
const NO_SELECTOR_KEY: &str = "deploymentLabels cannot set temporal.io/deployment-name, \
    temporal.io/build-id or temporal.io/worker-group, which select the pods";

pub(crate) fn schema_rule() -> Value {
    let absent = SELECTOR_KEYS.map(|key| format!("!('{key}' in self)"));
    rule(&absent.join(" && "), NO_SELECTOR_KEY)
}

pub(super) fn check(labels: &BTreeMap<String, String>) -> Result<(), String> {
    // A label's name and its value have the same form as a build ID.
    let is_domain_part = |part: &str| is_build_id(part) && dns(part) == part;
    let is_key = |key: &str| match key.split_once('/') {
        Some((prefix, name)) => {
            prefix.len() <= 253 && prefix.split('.').all(is_domain_part) && is_build_id(name)
        }
        None => is_build_id(key),
    };
    for (key, value) in labels {
        if SELECTOR_KEYS.contains(&key.as_str()) {
            return Err(NO_SELECTOR_KEY.into());
        }
        let is_value = value.is_empty() || is_build_id(value);
        if !is_key(key) || !is_value {
            return Err(format!(
                "deploymentLabels has {key:?}: {value:?}, which is no Kubernetes label; use at most \
                 63 letters, digits, dashes, dots and underscores"
            ));
        }
    }
    Ok(())
}

/// Returns the labels that we added, with the values that they have now.
pub(crate) fn added(meta: &ObjectMeta) -> BTreeMap<String, String> {
    let notes = meta.annotations.as_ref();
    let keys = notes.and_then(|notes| notes.get(APPLIED_LABELS));
    let keys = keys.into_iter().flat_map(|keys| keys.split(','));
    keys.filter(|key| !SELECTOR_KEYS.contains(key))
        .filter_map(|key| Some((key.to_owned(), meta.labels.as_ref()?.get(key)?.clone())))
        .collect()
}

pub(crate) fn apply(meta: &mut ObjectMeta, wanted: &BTreeMap<String, String>) {
    let earlier = added(meta);
    let labels = meta.labels.get_or_insert_default();
    labels.retain(|key, _| !earlier.contains_key(key));
    labels.extend(wanted.clone());
    let notes = meta.annotations.get_or_insert_default();
    if wanted.is_empty() {
        notes.remove(APPLIED_LABELS);
    } else {
        let keys = Vec::from_iter(wanted.keys().map(String::as_str));
        notes.insert(APPLIED_LABELS.into(), keys.join(","));
    }
}
