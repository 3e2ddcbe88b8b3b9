//! Whether an inherited Deployment runs a template.
//!
//! The worker controller hashes templates differently, so the two must be compared. Only the API
//! server knows what a template means, with its defaults and its webhooks. So it is asked to create
//! a Deployment of the template in a dry run, and its answer is compared with the live one.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::PodTemplateSpec;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::{Value, json};

use super::naming::hashed_deployment_name;
use super::pod::{transplant_wiring, unwire};
use super::stored::StoredDeployment;

/// Why a Deployment does not run a template.
#[derive(Clone, Debug, PartialEq)]
pub enum Difference {
    /// The first field of the template that differs, such as `spec.containers[0].image`.
    Field(String),
    /// The API server makes no Deployment of the template, for this reason.
    Invalid(String),
}

impl Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(path) => write!(f, "{path} differs"),
            Self::Invalid(why) => write!(f, "the template is not valid: {why}"),
        }
    }
}

pub struct Trial<'a> {
    pub live: &'a StoredDeployment,
    pub template: &'a PodTemplateSpec,
}

impl Trial<'_> {
    /// Returns the Deployment for the dry run. Apart from its name and the template it is like the
    /// live one, so that webhooks and policies treat the two alike.
    pub fn deployment(&self) -> Value {
        let Deployment { metadata, spec, .. } = &self.live.known;
        let declared = self.template.metadata.clone().unwrap_or_default();
        let mut labels = declared.labels.unwrap_or_default();
        labels.extend(spec.selector.match_labels.clone().unwrap_or_default());
        let mut trial = spec.clone();
        trial.template = PodTemplateSpec {
            metadata: Some(ObjectMeta {
                labels: Some(labels),
                annotations: declared.annotations.clone(),
                ..ObjectMeta::default()
            }),
            spec: self.template.spec.clone(),
        };
        transplant_wiring(&spec.template, &mut trial.template);
        let mut owners = metadata.owner_references.clone();
        for owner in owners.iter_mut().flatten() {
            // Some clusters ask for a further right to set this.
            owner.block_owner_deletion = None;
        }
        json!(Deployment {
            metadata: ObjectMeta {
                name: Some(self.name()),
                namespace: metadata.namespace.clone(),
                labels: metadata.labels.clone(),
                annotations: declared.annotations,
                owner_references: owners,
                ..ObjectMeta::default()
            },
            spec: trial,
            status: None,
        })
    }

    /// Compares the live Deployment with the API server's `answer` to the dry run.
    pub fn difference(&self, answer: &StoredDeployment) -> Option<Difference> {
        let [meant, live] = [answer, self.live].map(|deployment| {
            let mut template = deployment.known.spec.template.clone();
            unwire(&mut template);
            json!(template)
        });
        let comparable = |template: &Value| {
            let mut notes = template["metadata"]["annotations"].clone();
            if let Some(notes) = notes.as_object_mut() {
                notes.retain(|key, _| self.compares_annotation(key, &meant));
            }
            let labels = &template["metadata"]["labels"];
            json!({"metadata": {"annotations": notes, "labels": labels}, "spec": template["spec"]})
        };
        let path = self.first_difference(&comparable(&meant), &comparable(&live), "")?;
        Some(Difference::Field(path.trim_start_matches('.').into()))
    }

    /// An annotation that only the pods have, as after `kubectl rollout restart`, is no difference.
    /// One that the Deployment itself has too came from a template, since both operators copy those.
    fn compares_annotation(&self, key: &str, meant: &Value) -> bool {
        let metadata = self.template.metadata.iter();
        let mut declared = metadata.flat_map(|meta| &meta.annotations);
        let live = &self.live.whole;
        let on_pods = &live["spec"]["template"]["metadata"]["annotations"][key];
        let was_removed = *on_pods == live["metadata"]["annotations"][key]
            && meant["metadata"]["annotations"][key].is_null()
            && !key.starts_with("temporal.io/");
        was_removed || declared.any(|notes| notes.contains_key(key))
    }

    fn first_difference(&self, meant: &Value, live: &Value, path: &str) -> Option<String> {
        let is_empty_list = |value: &Value| value.as_array().is_some_and(Vec::is_empty);
        match (meant, live) {
            (Value::Array(meant), Value::Array(live)) => {
                let mut pairs = meant.iter().zip(live).enumerate();
                let within = pairs.find_map(|(index, (meant, live))| {
                    self.first_difference(meant, live, &format!("{path}[{index}]"))
                });
                within.or((meant.len() != live.len()).then(|| path.into()))
            }
            (Value::Object(_), Value::Object(_) | Value::Null)
            | (Value::Null, Value::Object(_)) => {
                let fields = [meant, live].into_iter().flat_map(Value::as_object);
                let names = BTreeSet::from_iter(fields.flat_map(|fields| fields.keys()));
                let within = names.into_iter().find_map(|name| {
                    self.first_difference(&meant[name], &live[name], &format!("{path}.{name}"))
                });
                // An empty object can mean something, as an empty selector does.
                let is_on_one_side = meant.is_null() != live.is_null();
                within.or((is_on_one_side && !path.starts_with(".metadata")).then(|| path.into()))
            }
            (list, Value::Null) | (Value::Null, list) if is_empty_list(list) => None,
            // A webhook may write the Deployment's name into its pods.
            (Value::String(meant), Value::String(live)) => {
                (meant.replace(&self.name(), self.live_name()) != *live).then(|| path.into())
            }
            _ => (meant != live).then(|| path.into()),
        }
    }

    fn live_name(&self) -> &str {
        let name = self.live.known.metadata.name.as_deref();
        name.unwrap_or_default()
    }

    /// Even a dry run fails if its name is taken.
    fn name(&self) -> String {
        hashed_deployment_name(self.live_name(), "trial")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variable(name: &str, value: &str) -> Value {
        json!({"name": name, "value": value})
    }

    fn declared() -> Value {
        json!({
            "metadata": {"labels": {"team": "a"}, "annotations": {"checksum": "1"}},
            "spec": {"containers": [{
                "name": "worker", "image": "app:v1", "args": ["--fast"],
                "env": [variable("TEMPORAL_API_KEY", "own"), variable("TEMPORAL_ADDRESS", "t:1")],
            }]},
        })
    }

    /// Returns the template as the worker controller runs it with mutual TLS, after a restart by hand.
    fn live() -> StoredDeployment {
        let mut template = declared();
        template["metadata"]["labels"]["temporal.io/build-id"] = "v1-bcf4".into();
        template["metadata"]["annotations"]["kubectl.kubernetes.io/restartedAt"] = "noon".into();
        template["spec"]["volumes"] = json!([{"name": "temporal-tls", "secret": {}}]);
        let container = &mut template["spec"]["containers"][0];
        container["volumeMounts"] =
            json!([{"name": "temporal-tls", "mountPath": "/etc/temporal/tls"}]);
        container["env"].as_array_mut().unwrap().extend([
            variable("TEMPORAL_ADDRESS", "t:1"),
            variable("TEMPORAL_DEPLOYMENT_NAME", "shop/app"),
            variable("TEMPORAL_TLS_CLIENT_KEY_PATH", "/etc/temporal/tls/tls.key"),
        ]);
        let selector = json!({"matchLabels": {"temporal.io/build-id": "v1-bcf4"}});
        StoredDeployment::parse(json!({
            "metadata": {"name": "app-v1-bcf4", "annotations": {"checksum": "1"}},
            "spec": {"selector": selector, "template": template},
        }))
        .unwrap()
    }

    /// `admit` plays the API server.
    fn judge(live: &StoredDeployment, template: Value, admit: fn(&mut Value)) -> Option<String> {
        let template = &serde_json::from_value(template).unwrap();
        let trial = Trial { live, template };
        let mut answer = trial.deployment();
        admit(&mut answer);
        let difference = trial.difference(&StoredDeployment::parse(answer).unwrap());
        difference.map(|difference| difference.to_string().replace(" differs", ""))
    }

    #[test]
    fn the_first_field_that_was_added_changed_or_removed_is_named() {
        assert_eq!(judge(&live(), declared(), |_| ()), None);
        let cases = [
            ("/spec/containers/0/image", json!("app:v2"), "[0].image"),
            ("/spec/containers/0/args", json!(null), "[0].args"),
            ("/spec/containers/0/args", json!(["--fast", "-v"]), ".args"),
            ("/spec/containers/0/env/0/value", json!("x"), "env[0].value"),
            ("/metadata/labels", json!(null), "metadata.labels.team"),
            ("/metadata/annotations/checksum", json!("2"), ".checksum"),
            ("/metadata/annotations", json!(null), ".checksum"),
        ];
        for (field, value, expected) in cases {
            let mut template = declared();
            *template.pointer_mut(field).unwrap() = value;
            let named = judge(&live(), template, |_| ()).unwrap_or_default();
            assert!(named.ends_with(expected), "{field}: {named:?}");
        }
    }

    #[test]
    fn what_a_webhook_adds_to_both_is_no_difference() {
        let inject: fn(&mut Value) = |deployment| {
            let name = deployment["metadata"]["name"].clone();
            let template = &mut deployment["spec"]["template"];
            template["metadata"]["labels"]["app"] = name;
            let containers = template["spec"]["containers"].as_array_mut().unwrap();
            containers.insert(0, json!({"name": "proxy"}));
        };
        let mut injected = live().whole;
        inject(&mut injected);
        let injected = StoredDeployment::parse(injected).unwrap();
        assert_eq!(judge(&injected, declared(), inject), None);
        assert!(judge(&injected, declared(), |_| ()).is_some());
    }

    #[test]
    fn pods_that_we_have_given_another_connection_still_run_their_template() {
        let mut live = live().known;
        let wiring = crate::workers::pod::Wiring {
            connection: &Default::default(),
            temporal_namespace: "default",
            version: Some(("shop/app", "v1-bcf4")),
        };
        wiring.reapply(&mut live.spec.template, None, &Default::default());
        let live = StoredDeployment::parse(json!(live)).unwrap();
        assert_eq!(judge(&live, declared(), |_| ()), None);
    }
}
