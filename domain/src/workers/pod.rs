//! Gives a pod what it needs to reach Temporal. Versioned workers and pools share it.

use k8s_openapi::api::core::v1::{
    EnvVar, EnvVarSource, KeyToPath, PodTemplateSpec, SecretKeySelector, SecretVolumeSource,
    Volume, VolumeMount,
};
use serde::Serialize;

use crate::digest::fingerprint;

pub const CONNECTION_HASH: &str = "temporal.io/connection-spec-hash";
/// Names the variables that we set, so that a change of connection removes only those.
const INJECTED: &str = "temporal.io/injected-env";

const ADDRESS: &str = "TEMPORAL_ADDRESS";
const NAMESPACE: &str = "TEMPORAL_NAMESPACE";
const DEPLOYMENT_NAME: &str = "TEMPORAL_DEPLOYMENT_NAME";
const BUILD_ID: &str = "TEMPORAL_WORKER_BUILD_ID";
const SERVER_NAME: &str = "TEMPORAL_TLS_SERVER_NAME";
const TLS: &str = "TEMPORAL_TLS";
const KEY_PATH: &str = "TEMPORAL_TLS_CLIENT_KEY_PATH";
const CERTIFICATE_PATH: &str = "TEMPORAL_TLS_CLIENT_CERT_PATH";
const CA_PATH: &str = "TEMPORAL_TLS_SERVER_CA_CERT_PATH";
const API_KEY: &str = "TEMPORAL_API_KEY";
const ALL: [&str; 10] = [
    ADDRESS,
    NAMESPACE,
    DEPLOYMENT_NAME,
    BUILD_ID,
    SERVER_NAME,
    TLS,
    KEY_PATH,
    CERTIFICATE_PATH,
    CA_PATH,
    API_KEY,
];

/// A Secret's volume, and the variable that points into it.
struct Mount {
    volume: &'static str,
    directory: &'static str,
    variable: &'static str,
}

const IDENTITY: Mount = Mount {
    volume: "temporal-tls",
    directory: "/etc/temporal/tls",
    variable: KEY_PATH,
};
const AUTHORITY: Mount = Mount {
    volume: "temporal-tls-ca",
    directory: "/etc/temporal/tls-ca",
    variable: CA_PATH,
};

/// The Temporal namespace that the operator, or the worker controller, wired these pods to.
pub fn polled_namespace(template: &PodTemplateSpec) -> Option<&str> {
    let variables = template.spec.as_ref()?.containers.first()?.env.as_ref()?;
    // The worker controller appends its own, and the last one wins.
    let variable = variables
        .iter()
        .rfind(|variable| variable.name == NAMESPACE)?;
    variable.value.as_deref()
}

/// How a pod reaches Temporal. It names Secrets, and never holds what is in them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PodConnection {
    pub address: String,
    pub tls: bool,
    pub server_name: Option<String>,
    pub api_key: Option<SecretKey>,
    pub client_certificate: Option<ClientCertificate>,
    pub ca: Option<SecretKey>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SecretKey {
    pub secret: String,
    pub key: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClientCertificate {
    pub secret: String,
    /// The keys of the certificate and of its private key. With `None` the Secret is mounted
    /// whole, and has `tls.crt` and `tls.key`.
    pub keys: Option<(String, String)>,
}

/// Everything that we add to a user's pod template.
#[derive(Clone, Copy, Debug)]
pub struct Wiring<'a> {
    pub connection: &'a PodConnection,
    pub temporal_namespace: &'a str,
    /// The Worker Deployment's name in Temporal and the build ID. A pool has neither.
    pub version: Option<(&'a str, &'a str)>,
}

impl Wiring<'_> {
    /// Changes when, and only when, pods need to restart for their connection.
    pub fn hash(&self) -> String {
        fingerprint(&(
            self.variables(),
            self.volumes().map(|(_, volume)| volume).collect::<Vec<_>>(),
        ))
    }

    /// Sets each variable once in every container, in place of the user's own of that name.
    /// Init containers are left as they are.
    pub fn apply(&self, template: &mut PodTemplateSpec) {
        let variables = self.variables();
        let names: Vec<&str> = variables
            .iter()
            .map(|variable| variable.name.as_str())
            .collect();
        let annotations = template
            .metadata
            .get_or_insert_default()
            .annotations
            .get_or_insert_default();
        annotations.insert(CONNECTION_HASH.into(), self.hash());
        annotations.insert(INJECTED.into(), names.join(","));

        let pod = template.spec.get_or_insert_default();
        for container in &mut pod.containers {
            let env = container.env.get_or_insert_default();
            env.retain(|variable| !names.contains(&variable.name.as_str()));
            // Ours go first, so that the user's can refer to them as `$(TEMPORAL_NAMESPACE)`.
            env.splice(0..0, variables.iter().cloned());
        }
        for (mount, volume) in self.volumes() {
            let volumes = pod.volumes.get_or_insert_default();
            volumes.retain(|other| other.name != mount.volume);
            volumes.push(volume);
            for container in &mut pod.containers {
                let mounts = container.volume_mounts.get_or_insert_default();
                mounts.retain(|other| other.mount_path != mount.directory);
                mounts.push(VolumeMount {
                    name: mount.volume.into(),
                    mount_path: mount.directory.into(),
                    read_only: Some(true),
                    ..VolumeMount::default()
                });
            }
        }
    }

    fn variables(&self) -> Vec<EnvVar> {
        let connection = self.connection;
        let in_identity = |file: &str| {
            connection
                .client_certificate
                .as_ref()
                .map(|_| format!("{}/{file}", IDENTITY.directory))
        };
        let values = [
            (ADDRESS, Some(connection.address.clone())),
            (NAMESPACE, Some(self.temporal_namespace.to_owned())),
            (
                DEPLOYMENT_NAME,
                self.version.map(|(name, _)| name.to_owned()),
            ),
            (
                BUILD_ID,
                self.version.map(|(_, build_id)| build_id.to_owned()),
            ),
            (SERVER_NAME, connection.server_name.clone()),
            (TLS, connection.tls.then(|| "true".to_owned())),
            (KEY_PATH, in_identity("tls.key")),
            (CERTIFICATE_PATH, in_identity("tls.crt")),
            (
                CA_PATH,
                connection
                    .ca
                    .as_ref()
                    .map(|_| format!("{}/ca.crt", AUTHORITY.directory)),
            ),
        ];
        let plain = values.into_iter().filter(|(_, value)| value.is_some());
        let plain = plain.map(|(name, value)| EnvVar {
            name: name.into(),
            value,
            value_from: None,
        });
        let api_key = connection.api_key.iter().map(|SecretKey { secret, key }| {
            let selector = SecretKeySelector {
                name: secret.clone(),
                key: key.clone(),
                optional: None,
            };
            let source = EnvVarSource {
                secret_key_ref: Some(selector),
                ..EnvVarSource::default()
            };
            EnvVar {
                name: API_KEY.into(),
                value: None,
                value_from: Some(source),
            }
        });
        plain.chain(api_key).collect()
    }

    fn volumes(&self) -> impl Iterator<Item = (Mount, Volume)> {
        let file = |key: &str, path: &str| KeyToPath {
            key: key.into(),
            path: path.into(),
            ..KeyToPath::default()
        };
        let identity = self
            .connection
            .client_certificate
            .iter()
            .map(move |certificate| {
                let keys = certificate.keys.as_ref();
                let items = keys.map(|(crt, key)| vec![file(crt, "tls.crt"), file(key, "tls.key")]);
                (IDENTITY, &certificate.secret, items)
            });
        let ca = self.connection.ca.iter();
        let ca = ca.map(move |ca| (AUTHORITY, &ca.secret, Some(vec![file(&ca.key, "ca.crt")])));
        identity.chain(ca).map(|(mount, secret, items)| {
            let source = SecretVolumeSource {
                secret_name: Some(secret.clone()),
                items,
                ..Default::default()
            };
            let volume = Volume {
                name: mount.volume.into(),
                secret: Some(source),
                ..Volume::default()
            };
            (mount, volume)
        })
    }
}

/// Takes out what [`Wiring::apply`] put in, or what the worker controller did. That keeps no
/// record, but appends its variables after the user's own, beginning with the address.
pub fn unwire(template: &mut PodTemplateSpec) {
    let annotations = template
        .metadata
        .as_mut()
        .and_then(|metadata| metadata.annotations.as_mut());
    match annotations.and_then(|annotations| annotations.remove(INJECTED)) {
        Some(names) => remove(template, &Vec::from_iter(names.split(',')), |_| 0),
        None => remove(template, &ALL, |env| {
            env.iter()
                .rposition(|variable| variable.name == ADDRESS)
                .unwrap_or(env.len())
        }),
    }
}

/// Takes out every connection variable, whoever set it.
pub(super) fn disconnect(template: &mut PodTemplateSpec) {
    remove(template, &ALL, |_| 0);
}

/// Removes the named variables from position `first` on, and the mounts that they point into.
fn remove(template: &mut PodTemplateSpec, names: &[&str], first: fn(&[EnvVar]) -> usize) {
    let Some(pod) = &mut template.spec else {
        return;
    };
    let mut removed: Vec<String> = Vec::new();
    for env in pod
        .containers
        .iter_mut()
        .filter_map(|container| container.env.as_mut())
    {
        let first = first(env);
        let named = env.extract_if(first.., |variable| names.contains(&variable.name.as_str()));
        removed.extend(named.map(|variable| variable.name));
    }
    for mount in [IDENTITY, AUTHORITY]
        .iter()
        .filter(|mount| removed.iter().any(|name| name == mount.variable))
    {
        for mounts in pod
            .containers
            .iter_mut()
            .filter_map(|container| container.volume_mounts.as_mut())
        {
            mounts
                .retain(|other| other.name != mount.volume || other.mount_path != mount.directory);
        }
        let containers = pod
            .containers
            .iter()
            .chain(pod.init_containers.iter().flatten());
        let mut mounts = containers.flat_map(|container| container.volume_mounts.iter().flatten());
        if let Some(volumes) = &mut pod.volumes
            && !mounts.any(|other| other.name == mount.volume)
        {
            volumes.retain(|volume| volume.name != mount.volume);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn users_template() -> PodTemplateSpec {
        serde_json::from_value(json!({"spec": {
            "initContainers": [{"name": "init"}],
            "containers": [{"name": "worker", "env": [
                {"name": "TEMPORAL_ADDRESS", "value": "stale:1"},
                {"name": "TEMPORAL_TLS_SERVER_NAME", "value": "the-users-own"},
            ]}, {"name": "sidecar"}],
        }}))
        .unwrap()
    }

    fn key(secret: &str, key: &str) -> Option<SecretKey> {
        Some(SecretKey {
            secret: secret.into(),
            key: key.into(),
        })
    }

    fn mutual_tls() -> PodConnection {
        let certificate = ClientCertificate {
            secret: "client".into(),
            keys: None,
        };
        PodConnection {
            address: "temporal:7233".into(),
            tls: true,
            client_certificate: Some(certificate),
            ca: key("authority", "root.pem"),
            ..PodConnection::default()
        }
    }

    fn api_key(name: &str) -> PodConnection {
        let address = "temporal:7233".into();
        PodConnection {
            address,
            tls: true,
            api_key: key("keys", name),
            ..PodConnection::default()
        }
    }

    fn wiring(connection: &PodConnection) -> Wiring<'_> {
        Wiring {
            connection,
            temporal_namespace: "orders",
            version: Some(("shop/app", "v1")),
        }
    }

    fn pod(template: &PodTemplateSpec) -> Value {
        serde_json::to_value(&template.spec).unwrap()
    }

    #[test]
    fn every_container_gets_each_variable_once_and_the_mounts() {
        let mut template = users_template();
        wiring(&mutual_tls()).apply(&mut template);
        let pod = pod(&template);
        assert_eq!(
            pod["containers"][0]["env"],
            json!([
                {"name": "TEMPORAL_ADDRESS", "value": "temporal:7233"},
                {"name": "TEMPORAL_NAMESPACE", "value": "orders"},
                {"name": "TEMPORAL_DEPLOYMENT_NAME", "value": "shop/app"},
                {"name": "TEMPORAL_WORKER_BUILD_ID", "value": "v1"},
                {"name": "TEMPORAL_TLS", "value": "true"},
                {"name": "TEMPORAL_TLS_CLIENT_KEY_PATH", "value": "/etc/temporal/tls/tls.key"},
                {"name": "TEMPORAL_TLS_CLIENT_CERT_PATH", "value": "/etc/temporal/tls/tls.crt"},
                {"name": "TEMPORAL_TLS_SERVER_CA_CERT_PATH", "value": "/etc/temporal/tls-ca/ca.crt"},
                {"name": "TEMPORAL_TLS_SERVER_NAME", "value": "the-users-own"},
            ])
        );
        assert_eq!(
            pod["volumes"],
            json!([
                {"name": "temporal-tls", "secret": {"secretName": "client"}},
                {"name": "temporal-tls-ca",
                 "secret": {"secretName": "authority", "items": [{"key": "root.pem", "path": "ca.crt"}]}},
            ])
        );
        assert_eq!(
            pod["containers"][1]["volumeMounts"][0],
            json!({"name": "temporal-tls", "mountPath": "/etc/temporal/tls", "readOnly": true})
        );
        assert_eq!(pod["initContainers"], json!([{"name": "init"}]));
    }

    #[test]
    fn a_switch_of_credential_leaves_nothing_of_the_old_one() {
        let (mut switched, mut direct) = (users_template(), users_template());
        let data = Volume {
            name: "data".into(),
            ..Volume::default()
        };
        switched.spec.as_mut().unwrap().volumes = Some(vec![data]);
        wiring(&mutual_tls()).apply(&mut switched);
        unwire(&mut switched);
        for template in [&mut switched, &mut direct] {
            wiring(&api_key("a")).apply(template);
        }
        let (switched, direct) = (pod(&switched), pod(&direct));
        assert_eq!(
            switched["containers"][0]["env"],
            direct["containers"][0]["env"]
        );
        assert_eq!(switched["containers"][0]["volumeMounts"], json!([]));
        assert_eq!(switched["volumes"], json!([{"name": "data"}]));
    }

    #[test]
    fn the_users_own_variables_stay_in_the_worker_controllers_pods() {
        let names = [CA_PATH, ADDRESS, ADDRESS, NAMESPACE, API_KEY];
        let container = json!({"name": "worker", "env": names.map(|name| json!({"name": name}))});
        let mut template: PodTemplateSpec =
            serde_json::from_value(json!({"spec": {"containers": [container]}})).unwrap();
        unwire(&mut template);
        assert_eq!(
            pod(&template)["containers"][0]["env"],
            json!([{"name": CA_PATH}, {"name": ADDRESS}])
        );
    }

    #[test]
    fn the_users_own_volumes_and_mounts_stay() {
        let mount = |name: &str, path: &str| json!({"name": name, "mountPath": path});
        let (data, identity) = (json!({"name": "data"}), json!({"name": "temporal-tls"}));
        let own = [mount("data", "/data"), mount("temporal-tls", "/elsewhere")];
        let mounts = [
            &own[0],
            &own[1],
            &mount("temporal-tls", "/etc/temporal/tls"),
        ];
        let container =
            json!({"name": "worker", "env": [{"name": KEY_PATH}], "volumeMounts": mounts});
        let volumes = json!([data, identity, {"name": "temporal-tls-ca"}]);
        let mut template = serde_json::from_value(
            json!({"spec": {"containers": [container], "volumes": volumes}}),
        )
        .unwrap();
        disconnect(&mut template);
        assert_eq!(pod(&template)["containers"][0]["volumeMounts"], json!(own));
        assert_eq!(pod(&template)["volumes"], volumes);
    }

    /// The hash is stored too: if the first line fails, an upgrade would restart every worker.
    #[test]
    fn the_hash_follows_what_pods_see() {
        assert_eq!(&wiring(&mutual_tls()).hash()[..10], "2c552e56d3");
        assert_ne!(wiring(&api_key("a")).hash(), wiring(&api_key("b")).hash());
    }
}
