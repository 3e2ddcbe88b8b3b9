//! A Deployment as the API server holds it, and the patch that changes only what we mean to.
//!
//! A newer Kubernetes has pod fields that our types lack. A write that dropped one would restart
//! the pods, so every write starts from the server's own JSON.

use k8s_openapi::api::apps::v1::Deployment;
use serde::Deserialize;
use serde_json::{Map, Value, json};

#[derive(Clone, Debug, PartialEq)]
pub struct StoredDeployment {
    /// The Deployment, with only the fields that our types know.
    pub known: Deployment,
    /// The Deployment as JSON, with every field that the API server sent.
    pub whole: Value,
}

impl StoredDeployment {
    pub fn parse(whole: Value) -> Result<Self, serde_json::Error> {
        let known = Deployment::deserialize(&whole)?;
        Ok(Self { known, whole })
    }

    /// Returns the JSON merge patch that makes `change`. It applies only to this very state of
    /// the Deployment, because a merge patch replaces a list whole.
    pub fn patch(&self, change: impl FnOnce(&mut Deployment)) -> Value {
        let mut changed = self.known.clone();
        change(&mut changed);
        let mut patch = difference(&self.whole, &json!(self.known), &json!(changed));
        let meta = &self.known.metadata;
        patch["metadata"]["uid"] = json!(meta.uid);
        patch["metadata"]["resourceVersion"] = json!(meta.resource_version);
        patch
    }
}

fn difference(whole: &Value, before: &Value, after: &Value) -> Value {
    let (Some(before), Some(after)) = (before.as_object(), after.as_object()) else {
        return carry_over(whole, before, after);
    };
    let removed = before.keys().filter(|name| !after.contains_key(*name));
    let mut patch: Map<_, _> = removed.map(|name| (name.clone(), Value::Null)).collect();
    for (name, new) in after {
        let old = before.get(name).unwrap_or(&Value::Null);
        if old != new {
            patch.insert(name.clone(), difference(&whole[name], old, new));
        }
    }
    Value::Object(patch)
}

/// Returns `after`, with the fields that `whole` has and `before` lacks.
fn carry_over(whole: &Value, before: &Value, after: &Value) -> Value {
    match (whole, before, after) {
        (Value::Object(all), Value::Object(known), Value::Object(wanted)) => {
            let mut fields = all.clone();
            fields.retain(|name, _| !known.contains_key(name));
            for (name, new) in wanted {
                fields.insert(name.clone(), carry_over(&whole[name], &before[name], new));
            }
            Value::Object(fields)
        }
        (Value::Array(_), Value::Array(known), Value::Array(wanted)) => {
            let mut unmatched = Vec::from_iter(known.iter().enumerate());
            let item = |new: &Value| {
                let same = unmatched.iter().position(|(_, old)| *old == new);
                let has_its_name =
                    |old: &Value| new["name"].is_string() && old["name"] == new["name"];
                // A variable that has changed is ours, and may now have another kind of source.
                let is_container = new.get("image").is_some();
                let namesake = || {
                    unmatched
                        .iter()
                        .position(|(_, old)| is_container && has_its_name(old))
                };
                match same.or_else(namesake) {
                    Some(found) => {
                        let (index, old) = unmatched.remove(found);
                        carry_over(&whole[index], old, new)
                    }
                    None => new.clone(),
                }
            };
            wanted.iter().map(item).collect()
        }
        _ => after.clone(),
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::EnvVar;

    use super::*;

    fn from_a_newer_kubernetes() -> StoredDeployment {
        let env = json!([{"name": "A", "valueFrom": {"newerRef": {"key": "a"}}}]);
        let pod = json!({
            "newerPodField": true,
            "containers": [{"name": "worker", "image": "app:v1", "newerField": 1, "env": env}],
        });
        StoredDeployment::parse(json!({
            "metadata": {"uid": "u", "resourceVersion": "7", "annotations": {"a": "1", "b": "2"}},
            "spec": {"selector": {}, "template": {"spec": pod}},
        }))
        .unwrap()
    }

    #[test]
    fn a_patch_names_only_what_changed_and_the_state_that_it_is_for() {
        let patch = from_a_newer_kubernetes().patch(|deployment| {
            deployment
                .metadata
                .annotations
                .as_mut()
                .unwrap()
                .remove("a");
        });
        let metadata = json!({"uid": "u", "resourceVersion": "7", "annotations": {"a": null}});
        assert_eq!(patch, json!({"metadata": metadata}));
    }

    #[test]
    fn a_list_that_is_sent_whole_keeps_the_fields_that_we_do_not_know() {
        let patch = from_a_newer_kubernetes().patch(|deployment| {
            let pod = deployment.spec.template.spec.as_mut().unwrap();
            let first = EnvVar {
                name: "OURS".into(),
                ..EnvVar::default()
            };
            pod.containers[0].env.as_mut().unwrap().insert(0, first);
        });
        let env = json!([{"name": "OURS"}, {"name": "A", "valueFrom": {"newerRef": {"key": "a"}}}]);
        let container = json!({"name": "worker", "image": "app:v1", "newerField": 1, "env": env});
        assert_eq!(
            patch["spec"],
            json!({"template": {"spec": {"containers": [container]}}})
        );
    }
}
