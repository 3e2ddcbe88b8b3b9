//! Restarts pods when a value that they get from the connection's Secrets changes.
//!
//! The pods carry only a count of these restarts. Their Deployment or StatefulSet records a short
//! salted digest of each value, by which a later process can tell that it has changed.

use std::collections::BTreeMap;
use std::fmt::{self, Debug};

use k8s_openapi::api::core::v1::PodTemplateSpec;

use super::variables::{API_KEY, AUTHORITY, IDENTITY, Mount, containers};
use crate::connection::pods::{PodConnection, SecretKey};
use crate::connection::resolve::FoundSecrets;
use crate::digest::{fingerprint, of_parts};
use crate::event::Event;
use crate::names::cut;
use crate::reason::Reason;
use crate::workers::group::WorkloadId;

/// This annotation of a workload holds the result of [`CredentialDigests::record`].
pub const CREDENTIALS_RECORD: &str = "temporal.io/applied-credentials";
/// This annotation of a pod template counts the restarts.
pub const CREDENTIALS_REVISION: &str = "temporal.io/credentials-revision";

const KEY: &str = "key";
const CERTIFICATE: &str = "certificate";
const CA: &str = "ca";

/// A digest of each value that a connection gives to pods.
#[derive(Clone, Default, PartialEq)]
pub struct CredentialDigests(BTreeMap<&'static str, String>);

/// The digests have no salt yet, so they stay out of logs.
impl Debug for CredentialDigests {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

impl CredentialDigests {
    pub fn of(connection: &PodConnection, secrets: &FoundSecrets) -> Self {
        let digest = |secret: &str, keys: &[&str]| {
            let data = secrets.get(secret);
            fingerprint(&Vec::from_iter(keys.iter().map(|key| data?.0.get(*key))))
        };
        let mut digests = BTreeMap::new();
        for (sort, from) in [(KEY, &connection.api_key), (CA, &connection.ca)] {
            if let Some(SecretKey { secret, key }) = from {
                digests.insert(sort, digest(secret, &[key.as_str()]));
            }
        }
        if let Some(certificate) = &connection.client_certificate {
            let keys = match &certificate.keys {
                Some((crt, key)) => vec![crt.as_str(), key.as_str()],
                None => vec!["tls.crt", "tls.key", "ca.crt"],
            };
            digests.insert(CERTIFICATE, digest(&certificate.secret, &keys));
        }
        Self(digests)
    }

    /// Returns the record for the workloads of this resource, or `None` if pods get no value. It is
    /// a stored format.
    pub fn record(&self, namespace: &str, name: &str) -> Option<String> {
        let entries = self.0.iter().map(|(sort, digest)| {
            let salted = of_parts(&[namespace, name, digest.as_str()]);
            format!("{sort}={}", cut(&salted, 12))
        });
        (!self.0.is_empty()).then(|| Vec::from_iter(entries).join(","))
    }
}

/// Whether these wired pods get a value that differs between two records. With no earlier record,
/// as at an upgrade, nothing is known to have changed.
pub fn needs_restart(
    template: &PodTemplateSpec,
    connection: &PodConnection,
    before: Option<&str>,
    now: &str,
) -> bool {
    let has_changed = |sort: &str| {
        let earlier = before.and_then(|record| entry(record, sort));
        earlier.is_some() && earlier != entry(now, sort)
    };
    let gets_key = (connection.api_key.iter()).any(|from| gets_api_key(template, from));
    let gets_certificate = (connection.client_certificate.iter())
        .any(|from| has_volume(template, &IDENTITY, &from.secret));
    let gets_ca = (connection.ca.iter()).any(|from| has_volume(template, &AUTHORITY, &from.secret));
    [
        (KEY, gets_key),
        (CERTIFICATE, gets_certificate),
        (CA, gets_ca),
    ]
    .into_iter()
    .any(|(sort, is_given)| is_given && has_changed(sort))
}

/// Returns the value of [`CREDENTIALS_REVISION`] that restarts these pods.
pub fn next_revision(template: &PodTemplateSpec) -> String {
    let count = revision(template).and_then(|text| text.parse::<u64>().ok());
    count.unwrap_or_default().wrapping_add(1).to_string()
}

/// A paused Deployment replaces no pod, so its owner must not take the old values for unused.
pub fn restart_event(id: &WorkloadId, deployment: &str, is_paused: bool) -> Event {
    if is_paused {
        let message = format!(
            "The pods of build {id} keep their old credentials while Deployment {deployment} is \
             paused. Remove deployment.paused if it is set, or else resume the Deployment, before \
             you revoke them."
        );
        return Event::warning(Reason::VersionUpdated, message);
    }
    let message = format!("Restarted the pods of build {id}, as their credentials changed.");
    Event::normal(Reason::VersionUpdated, message)
}

pub fn revision(template: &PodTemplateSpec) -> Option<&String> {
    let annotations = template.metadata.as_ref()?.annotations.as_ref()?;
    annotations.get(CREDENTIALS_REVISION)
}

fn entry<'a>(record: &'a str, sort: &str) -> Option<&'a str> {
    let mut entries = record.split(',');
    entries.find_map(|entry| entry.strip_prefix(sort)?.strip_prefix('='))
}

fn gets_api_key(template: &PodTemplateSpec, from: &SecretKey) -> bool {
    containers(template)
        .flat_map(|container| container.env.iter().flatten())
        .filter(|variable| variable.name == API_KEY)
        .filter_map(|variable| variable.value_from.as_ref()?.secret_key_ref.as_ref())
        .any(|source| source.name == from.secret && source.key == from.key)
}

fn has_volume(template: &PodTemplateSpec, mount: &Mount, secret: &str) -> bool {
    let pod = template.spec.iter();
    pod.flat_map(|pod| pod.volumes.iter().flatten())
        .filter(|volume| volume.name == mount.volume || volume.name == mount.spare_volume())
        .filter_map(|volume| volume.secret.as_ref()?.secret_name.as_deref())
        .any(|name| name == secret)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::{Value, from_value, json};

    use super::*;
    use crate::connection::SecretData;
    use crate::connection::pods::ClientCertificate;
    use crate::workers::pod::{Imports, Wiring};

    fn connection() -> PodConnection {
        let from = |key: &str| SecretKey {
            secret: "client".into(),
            key: key.into(),
        };
        PodConnection {
            api_key: Some(from("apiKey")),
            ca: Some(from("ca")),
            client_certificate: Some(ClientCertificate {
                secret: "client".into(),
                keys: None,
            }),
            ..PodConnection::default()
        }
    }

    /// Returns a worker's record, when the Secret has only this key.
    fn record(worker: &str, key: &str) -> String {
        let data = SecretData(BTreeMap::from([(key.to_owned(), b"value".to_vec())]));
        let secrets = FoundSecrets::from([("client".to_owned(), Arc::new(data))]);
        let digests = CredentialDigests::of(&connection(), &secrets);
        digests.record("shop", worker).unwrap()
    }

    fn wired(env: Value) -> PodTemplateSpec {
        let pod = json!({"spec": {"containers": [{"name": "worker", "env": env}]}});
        let mut template = from_value(pod).unwrap();
        let wiring = Wiring {
            connection: &connection(),
            temporal_namespace: "orders",
            version: None,
        };
        wiring.apply(&mut template, &Imports::new());
        template
    }

    #[test]
    fn pods_restart_only_for_a_value_that_they_get() {
        let own_key = json!([{"name": API_KEY, "value": "mine"}]);
        let cases = [
            ("apiKey", json!([]), true),
            ("tls.key", json!([]), true),
            ("ca", json!([]), true),
            ("note", json!([]), false),
            ("apiKey", own_key.clone(), false),
            ("tls.crt", own_key, true),
        ];
        for (key, env, expected) in cases {
            let (before, now, pods) = (record("app", "other"), record("app", key), wired(env));
            let restarts = |before| needs_restart(&pods, &connection(), before, &now);
            assert_eq!(restarts(Some(before.as_str())), expected, "{key}");
            assert!(!restarts(None), "an upgrade restarts nothing");
        }
    }

    #[test]
    fn a_paused_deployment_is_not_said_to_have_restarted() {
        let id = WorkloadId::new("v1", None);
        let message = |is_paused| restart_event(&id, "app-v1", is_paused).message;
        assert!(message(false).starts_with("Restarted"));
        assert!(message(true).contains("while Deployment app-v1 is paused"));
    }

    #[test]
    fn a_record_does_not_show_that_two_workers_share_a_key() {
        let (one, other) = (record("a", "apiKey"), record("b", "apiKey"));
        assert_ne!(entry(&one, KEY), entry(&other, KEY));
        assert_eq!(CredentialDigests::default().record("shop", "a"), None);
    }
}
