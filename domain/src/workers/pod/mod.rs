//! Gives a pod what it needs to reach Temporal. Versioned workers and pools share it.

mod credentials;
pub mod rotation;
mod transplant;
mod unwire;
mod variables;

use k8s_openapi::api::core::v1::{
    Container, EnvVar, EnvVarSource, KeyToPath, PodTemplateSpec, SecretKeySelector,
    SecretVolumeSource, Volume, VolumeMount,
};

pub(crate) use self::credentials::keeps_own_credentials;
pub use self::credentials::{Imports, imported_secrets};
use self::credentials::{OwnCredentials, restore_declared};
pub(super) use self::transplant::transplant_wiring;
pub(super) use self::unwire::unwire;
pub use self::variables::wired_address;
use self::variables::{
    ADDRESS, API_KEY, AUTHORITY, BUILD_ID, CA_PATH, CERTIFICATE_PATH, DEPLOYMENT_NAME, IDENTITY,
    INJECTED, KEY_PATH, Mount, NAMESPACE, SERVER_NAME, TLS, containers, is_mounted, is_wired,
    mounts_volume,
};
pub(crate) use self::variables::{dialled_address, polled_namespace, runs_build};
use crate::connection::pods::{PodConnection, SecretKey};
use crate::digest::fingerprint;

pub(crate) const CONNECTION_HASH: &str = "temporal.io/connection-spec-hash";

/// Everything that we add to a user's pod template.
#[derive(Clone, Copy, Debug)]
pub struct Wiring<'a> {
    pub connection: &'a PodConnection,
    pub temporal_namespace: &'a str,
    /// The Worker Deployment's name in Temporal and the build ID. A pool has neither.
    pub version: Option<(&'a str, &'a str)>,
}

impl Wiring<'_> {
    /// Returns a hash that changes exactly when pods need to restart for their connection.
    pub fn hash(&self) -> String {
        fingerprint(&(
            self.variables(),
            self.volumes().map(|(_, volume)| volume).collect::<Vec<_>>(),
        ))
    }

    /// Sets each variable once in every container, in place of the user's own of that name, but
    /// for a container's own credentials. Init containers are left as they are.
    pub fn apply(&self, template: &mut PodTemplateSpec, imports: &Imports) {
        let own = self.own_credentials(template, imports);
        self.wire(template, |_| true, &own);
    }

    /// Wires a template as format 1 did, where the connection's credentials won. It only serves
    /// to recognise such pods, and to leave them running.
    pub(crate) fn apply_as_format_1(&self, template: &mut PodTemplateSpec) {
        self.wire(template, |_| true, &OwnCredentials::default());
    }

    /// Moves live pods to this connection. A webhook may have added containers, which get nothing:
    /// the user's are those of `declared` or, where that template is lost, those that we wired.
    pub(crate) fn reapply(
        &self,
        live: &mut PodTemplateSpec,
        declared: Option<&PodTemplateSpec>,
        imports: &Imports,
    ) {
        let users: Vec<String> = match declared {
            Some(declared) => containers(declared).map(|c| c.name.clone()).collect(),
            None => (containers(live)
                .filter(|c| is_wired(c))
                .map(|c| c.name.clone()))
            .collect(),
        };
        unwire(live);
        if let Some(declared) = declared {
            restore_declared(live, declared);
        }
        let own = self.own_credentials(live, imports);
        self.wire(live, |container| users.contains(&container.name), &own);
    }

    fn own_credentials(&self, template: &PodTemplateSpec, imports: &Imports) -> OwnCredentials {
        let variables = self.variables();
        OwnCredentials::find(template, imports, &names_of(&variables))
    }

    fn wire(
        &self,
        template: &mut PodTemplateSpec,
        is_users: impl Fn(&Container) -> bool,
        own: &OwnCredentials,
    ) {
        let variables = self.variables();
        let annotations = template
            .metadata
            .get_or_insert_default()
            .annotations
            .get_or_insert_default();
        annotations.insert(CONNECTION_HASH.into(), self.hash());
        annotations.insert(INJECTED.into(), names_of(&variables).join(","));
        own.record(annotations);

        let pod = template.spec.get_or_insert_default();
        for container in pod.containers.iter_mut().filter(|c| is_users(c)) {
            let mut given = variables.clone();
            given.retain(|variable| !own.fills(&container.name, &variable.name));
            let env = container.env.get_or_insert_default();
            env.retain(|variable| given.iter().all(|ours| ours.name != variable.name));
            // Our variables go first, so that the user's can refer to them as `$(TEMPORAL_NAMESPACE)`.
            env.splice(0..0, given);
        }
        for (mount, mut volume) in self.volumes() {
            let has_own = |container: &Container| own.fills(&container.name, mount.directory);
            let is_taken = pod.volumes.iter().flatten().any(|v| v.name == mount.volume)
                && (pod.containers.iter()).any(|c| has_own(c) && mounts_volume(c, mount.volume));
            if is_taken {
                volume.name = mount.spare_volume();
            }
            for container in (pod.containers.iter_mut()).filter(|c| is_users(c) && !has_own(c)) {
                let mounts = container.volume_mounts.get_or_insert_default();
                mounts.retain(|other| other.mount_path != mount.directory);
                mounts.push(VolumeMount {
                    name: volume.name.clone(),
                    mount_path: mount.directory.into(),
                    read_only: Some(true),
                    ..VolumeMount::default()
                });
            }
            if is_mounted(pod, &volume.name) {
                let volumes = pod.volumes.get_or_insert_default();
                volumes.retain(|other| other.name != volume.name);
                volumes.push(volume);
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
        // An SDK that has an API key turns TLS on, unless it is told not to.
        let states_tls = connection.tls || connection.api_key.is_some();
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
            (TLS, states_tls.then(|| connection.tls.to_string())),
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

fn names_of(variables: &[EnvVar]) -> Vec<&str> {
    variables.iter().map(|v| v.name.as_str()).collect()
}

#[cfg(test)]
mod tests;
