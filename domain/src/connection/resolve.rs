//! What a worker's `connectionRef` names: how the operator dials it, and what pods get of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::worker::{
    ClusterConnection, ONE_CREDENTIAL, TemporalConnection, WorkerConnection, WorkerConnectionSpec,
};
use crate::connection::pods::{ClientCertificate, PodConnection, SecretKey};
use crate::connection::{
    API_KEY_KEYS, CA_KEYS, CERTIFICATE_KEYS, Connection, ConnectionSpec, Credentials, Origin,
    PRIVATE_KEY_KEYS, SecretData, Sensitive, ServiceId, Settings,
};
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{ConnectionKind, Kind};

/// What all kinds of connection have in common.
pub trait ConnectionResource: Kind {
    const CONNECTION_KIND: ConnectionKind;
    const FINALIZER: &'static str;

    fn any_spec(spec: &Self::Spec) -> AnyConnectionSpec;

    /// Records which Service answered, in a status that has a field for it.
    fn set_service(_status: &mut Self::Status, _service: ServiceId) {}
}

impl ConnectionResource for Connection {
    const CONNECTION_KIND: ConnectionKind = ConnectionKind::Shared;
    const FINALIZER: &'static str = crate::connection::FINALIZER;

    fn any_spec(spec: &ConnectionSpec) -> AnyConnectionSpec {
        AnyConnectionSpec::Shared(spec.clone())
    }

    fn set_service(status: &mut Self::Status, service: ServiceId) {
        status.service = Some(service);
    }
}

impl ConnectionResource for WorkerConnection {
    const CONNECTION_KIND: ConnectionKind = ConnectionKind::Worker;
    const FINALIZER: &'static str = crate::workers::FINALIZER;

    fn any_spec(spec: &WorkerConnectionSpec) -> AnyConnectionSpec {
        AnyConnectionSpec::Worker(spec.clone())
    }
}

impl ConnectionResource for TemporalConnection {
    const CONNECTION_KIND: ConnectionKind = ConnectionKind::Temporal;
    const FINALIZER: &'static str = crate::workers::FINALIZER;

    fn any_spec(spec: &WorkerConnectionSpec) -> AnyConnectionSpec {
        AnyConnectionSpec::Worker(spec.clone())
    }
}

impl ConnectionResource for ClusterConnection {
    const CONNECTION_KIND: ConnectionKind = ConnectionKind::Cluster;
    const FINALIZER: &'static str = crate::workers::FINALIZER;

    fn any_spec(spec: &WorkerConnectionSpec) -> AnyConnectionSpec {
        AnyConnectionSpec::Worker(spec.clone())
    }
}

/// The Secrets that exist, of those that a connection names.
pub type FoundSecrets = BTreeMap<String, Arc<SecretData>>;

#[derive(Clone, Debug, PartialEq)]
pub enum AnyConnectionSpec {
    Worker(WorkerConnectionSpec),
    Shared(ConnectionSpec),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ResolvedConnection {
    pub settings: Settings,
    pub pods: PodConnection,
}

impl AnyConnectionSpec {
    pub fn secret_names(&self) -> Vec<&str> {
        match self {
            Self::Worker(spec) => spec.secret_names().collect(),
            Self::Shared(spec) => spec.secret_names().collect(),
        }
    }

    /// Only a Connection of `temporal.simonemms.com` can have an owner scope.
    pub fn owner_scope(&self) -> Option<&str> {
        match self {
            Self::Worker(_) => None,
            Self::Shared(spec) => spec.owner_scope.as_deref(),
        }
    }

    pub fn resolve(&self, secrets: &FoundSecrets) -> Result<ResolvedConnection, Problem> {
        match self {
            Self::Worker(spec) => resolve_worker(spec, secrets),
            Self::Shared(spec) => resolve_shared(spec, secrets),
        }
    }
}

fn bad_secret(message: impl Into<String>) -> Problem {
    Problem::persistent(Reason::AuthSecretInvalid, message)
}

fn settings(
    spec: &ConnectionSpec,
    secret: Option<&SecretData>,
    codec_secret: Option<&SecretData>,
) -> Result<Settings, Problem> {
    let bare = ConnectionSpec {
        address: spec.address.clone(),
        ..ConnectionSpec::default()
    };
    Settings::resolve(&bare, None).map_err(|bad| {
        Problem::persistent(Reason::TemporalClientCreationFailed, bad.message).rejected()
    })?;
    Settings::resolve_with(spec, secret, codec_secret).map_err(|bad| bad_secret(bad.message))
}

fn without_secrets(settings: &Settings) -> PodConnection {
    PodConnection {
        address: settings.address.clone(),
        tls: settings.tls.is_some(),
        server_name: settings
            .tls
            .as_ref()
            .and_then(|tls| tls.server_name.clone()),
        ..PodConnection::default()
    }
}

fn resolve_worker(
    spec: &WorkerConnectionSpec,
    secrets: &FoundSecrets,
) -> Result<ResolvedConnection, Problem> {
    let read = |secret: &str, key: &str| {
        let missing = || {
            bad_secret(format!(
                "Secret {secret:?} does not exist. Create it in this Kubernetes namespace."
            ))
        };
        let found = secrets.get(secret).ok_or_else(missing)?.first_of(&[key]);
        found
            .map(|(_, text)| text)
            .ok_or_else(|| bad_secret(format!("Secret {secret:?} has no key {key:?}. Add it.")))
    };
    let read_key = |from: &Option<SecretKey>| {
        from.as_ref()
            .map(|from| read(&from.secret, &from.key))
            .transpose()
    };
    let identity = spec
        .mutual_tls_secret_ref
        .as_ref()
        .map(|secret| secret.name.as_str());
    let api_key = spec.api_key_secret_ref.as_ref();
    if identity.is_some() && api_key.is_some() {
        return Err(bad_secret(ONE_CREDENTIAL));
    }
    let api_key = api_key.map(|from| SecretKey {
        secret: from.name.clone(),
        key: from.key.clone(),
    });
    let ca = spec.authority().map(|from| SecretKey {
        secret: from.name.clone(),
        key: from.key.clone().unwrap_or_else(|| "ca.crt".into()),
    });
    let beside_identity = identity.and_then(|secret| read(secret, "ca.crt").ok());
    let authorities: Vec<String> = read_key(&ca)?.into_iter().chain(beside_identity).collect();
    let dialled = ConnectionSpec {
        address: spec.host_port.clone(),
        tls_server_name: spec.tls.as_ref().and_then(|tls| tls.server_name.clone()),
        credentials: Some(Credentials {
            api_key: read_key(&api_key)?.map(Sensitive::new),
            client_cert: identity.map(|secret| read(secret, "tls.crt")).transpose()?,
            client_key: identity
                .map(|secret| read(secret, "tls.key"))
                .transpose()?
                .map(Sensitive::new),
            ca_cert: Some(authorities.join("\n")),
        }),
        ..ConnectionSpec::default()
    };
    let settings = Settings {
        origin: Origin::WorkerConnection,
        ..settings(&dialled, None, None)?
    };
    let client_certificate = identity.map(|secret| ClientCertificate {
        secret: secret.into(),
        keys: None,
    });
    let mut pods = PodConnection {
        api_key,
        client_certificate,
        ca: ca.clone(),
        ..without_secrets(&settings)
    };
    let identitys_ca = identity.map(|secret| SecretKey {
        secret: secret.into(),
        key: "ca.crt".into(),
    });
    for (from, pem) in ca.into_iter().chain(identitys_ca).zip(&authorities) {
        pods.offer(from, pem);
    }
    Ok(ResolvedConnection { settings, pods })
}

fn resolve_shared(
    spec: &ConnectionSpec,
    secrets: &FoundSecrets,
) -> Result<ResolvedConnection, Problem> {
    // Every field is named, so that a new one cannot reach pods without a decision here.
    let ConnectionSpec {
        address: _,
        tls: _,
        tls_server_name: _,
        owner_scope: _,
        grants: _,
        allow_plaintext_credentials: _,
        use_proxy: _,
        oauth2: _,
        codec: _,
        credentials,
        cloud,
        credentials_secret_ref,
    } = spec;
    if cloud.is_some() {
        return Err(Problem::persistent(
            Reason::TemporalClientCreationFailed,
            "The Connection is to Temporal Cloud's Ops API, whose key is never given to pods. Name a \
             Connection with no spec.cloud, whose address is the Namespace's status.grpcAddress, and \
             use its status.namespaceId as temporalNamespace.",
        ));
    }
    if credentials
        .as_ref()
        .is_some_and(|inline| *inline != Credentials::default())
    {
        return Err(bad_secret(
            "The Connection has inline credentials, and pods can only be given a Secret. \
             Move them to one, and name it in credentialsSecretRef.",
        ));
    }
    let secret = credentials_secret_ref
        .as_ref()
        .and_then(|from| secrets.get_key_value(&from.name));
    let codec_secret = spec.codec_secret_name().and_then(|name| secrets.get(name));
    let settings = settings(
        spec,
        secret.map(|(_, data)| &**data),
        codec_secret.map(|data| &**data),
    )?;
    let mut pods = without_secrets(&settings);
    if let Some((name, data)) = secret {
        let key_of = |keys| data.first_of(keys).map(|(key, _)| key.to_owned());
        let reference = |keys| {
            key_of(keys).map(|key| SecretKey {
                secret: name.clone(),
                key,
            })
        };
        pods.api_key = reference(API_KEY_KEYS);
        let keys = key_of(CERTIFICATE_KEYS).zip(key_of(PRIVATE_KEY_KEYS));
        pods.client_certificate = keys.map(|keys| ClientCertificate {
            secret: name.clone(),
            keys: Some(keys),
        });
        // An SDK trusts this CA instead of the system's. On Temporal Cloud it is the client's issuer.
        pods.ca = reference(CA_KEYS).filter(|_| !settings.is_undeclared_cloud());
        if let Some((from, (_, pem))) = reference(CA_KEYS).zip(data.first_of(CA_KEYS))
            && pods.tls
        {
            pods.offer(from, &pem);
        }
    }
    Ok(ResolvedConnection { settings, pods })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn secrets() -> FoundSecrets {
        let secret = |keys: &[&str]| {
            Arc::new(SecretData(
                keys.iter()
                    .map(|key| (key.to_string(), format!("<{key}>").into()))
                    .collect(),
            ))
        };
        FoundSecrets::from([
            ("client".into(), secret(&["tls.crt", "tls.key", "ca.crt"])),
            ("keys".into(), secret(&["apiKey", "root.pem"])),
            ("oauth2".into(), secret(&["clientID", "clientSecret"])),
        ])
    }

    fn worker(mut spec: Value) -> Result<ResolvedConnection, Problem> {
        spec["hostPort"] = "temporal:7233".into();
        AnyConnectionSpec::Worker(from_value(spec).unwrap()).resolve(&secrets())
    }

    fn shared(address: &str, secret: &str) -> PodConnection {
        let spec = json!({"address": address, "credentialsSecretRef": {"name": secret}});
        AnyConnectionSpec::Shared(from_value(spec).unwrap())
            .resolve(&secrets())
            .unwrap()
            .pods
    }

    #[test]
    fn the_operator_gets_values_and_pods_get_references() {
        let resolved = worker(json!({
            "apiKeySecretRef": {"name": "keys", "key": "apiKey"},
            "tls": {"caCertSecretRef": {"name": "keys", "key": "root.pem"}},
        }))
        .unwrap();
        assert_eq!(resolved.settings.api_key, Some(Sensitive::new("<apiKey>")));
        assert_eq!(
            resolved.settings.tls.unwrap().authorities.unwrap(),
            "<root.pem>\n"
        );
        assert_eq!(
            resolved.pods.ca,
            Some(SecretKey {
                secret: "keys".into(),
                key: "root.pem".into()
            })
        );
        assert_eq!(resolved.pods.api_key.as_ref().unwrap().key, "apiKey");
        assert!(resolved.pods.tls && !format!("{:?}", resolved.pods).contains('<'));
        assert!(!worker(json!({})).unwrap().pods.tls);
    }

    #[test]
    fn the_ops_api_key_never_reaches_pods() {
        let spec = json!({"address": "a:1", "cloud": {}, "credentialsSecretRef": {"name": "keys"}});
        let refused = AnyConnectionSpec::Shared(from_value(spec).unwrap()).resolve(&secrets());
        assert!(refused.unwrap_err().message.contains("status.grpcAddress"));
    }

    #[test]
    fn pods_get_nothing_of_oauth2() {
        let spec = json!({
            "address": "a:1", "oauth2": {"tokenURL": "https://login/token"},
            "credentialsSecretRef": {"name": "oauth2"},
        });
        let resolved = AnyConnectionSpec::Shared(from_value(spec).unwrap()).resolve(&secrets());
        let ResolvedConnection { settings, pods } = resolved.unwrap();
        assert!(settings.has_credentials() && !format!("{settings:?}").contains("<clientSecret>"));
        assert!(pods.tls && !format!("{pods:?}").contains("oauth2"));
    }

    #[test]
    fn a_shared_connection_gives_pods_the_keys_that_its_secret_has() {
        let pods = shared("temporal:7233", "client");
        assert_eq!(
            pods.client_certificate.unwrap().keys,
            Some(("tls.crt".into(), "tls.key".into()))
        );
        assert_eq!(
            (pods.ca.unwrap().key.as_str(), pods.api_key),
            ("ca.crt", None)
        );
        assert_eq!(shared("orders.a1b2c.tmprl.cloud:7233", "client").ca, None);
        assert_eq!(
            shared("temporal:7233", "keys").api_key.unwrap().key,
            "apiKey"
        );
    }

    #[test]
    fn unusable_credentials_are_told_their_remedy() {
        let inline = json!({"address": "temporal:7233", "credentials": {"apiKey": "k"}});
        let cases = [
            (
                worker(json!({"mutualTLSSecretRef": {"name": "absent"}})),
                "does not exist",
            ),
            (
                worker(json!({"mutualTLSSecretRef": {"name": "keys"}})),
                "no key \"tls.crt\"",
            ),
            (
                worker(json!({"tls": {"caCertSecretRef": {"name": "keys"}}})),
                "no key \"ca.crt\"",
            ),
            (
                AnyConnectionSpec::Shared(from_value(inline).unwrap()).resolve(&secrets()),
                "credentialsSecretRef",
            ),
        ];
        for (outcome, remedy) in cases {
            let problem = outcome.unwrap_err();
            assert!(
                problem.reason == Reason::AuthSecretInvalid && problem.message.contains(remedy),
                "{problem}"
            );
        }
    }

    #[test]
    fn pods_dial_as_the_operator_does() {
        let pods = worker(
            json!({"mutualTLSSecretRef": {"name": "client"}, "tls": {"serverName": "front"}}),
        )
        .unwrap()
        .pods;
        let expected = PodConnection {
            address: "temporal:7233".into(),
            tls: true,
            server_name: Some("front".into()),
            client_certificate: Some(ClientCertificate {
                secret: "client".into(),
                keys: None,
            }),
            trust: pods.trust.clone(),
            ..PodConnection::default()
        };
        assert_eq!(pods, expected);
    }

    #[test]
    fn every_secret_that_is_referred_to_is_named() {
        let spec = json!({
            "hostPort": "a:1", "mutualTLSSecretRef": {"name": "client"},
            "apiKeySecretRef": {"name": "keys", "key": "k"}, "tls": {"caCertSecretRef": {"name": "ca"}},
        });
        let worker = AnyConnectionSpec::Worker(from_value(spec).unwrap());
        assert_eq!(worker.secret_names(), ["client", "keys", "ca"]);
    }
}
