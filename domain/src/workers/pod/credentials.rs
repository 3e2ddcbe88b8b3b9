//! The credentials that a container brings, which win over the connection's of the same sort.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::{Container, PodTemplateSpec, VolumeMount};

use super::variables::{API_KEY, CERTIFICATE_PATH, IDENTITY, KEY_PATH};

/// This annotation holds an [`OwnCredentials`]. Pods that get all of the connection's credentials
/// lack it.
const OWN_CREDENTIALS: &str = "temporal.io/own-credentials";

/// The SDKs take a client certificate from these too, and refuse it beside a path.
const CERTIFICATE_DATA: [&str; 2] = [
    "TEMPORAL_TLS_CLIENT_CERT_DATA",
    "TEMPORAL_TLS_CLIENT_KEY_DATA",
];

/// The keys of each Secret that containers import whole, through `envFrom`.
pub type Imports = BTreeMap<String, BTreeSet<String>>;

/// The Secrets that [`Imports`] must describe for this template, and whether each is optional.
pub fn imported_secrets(template: &PodTemplateSpec) -> impl Iterator<Item = (&str, bool)> {
    let containers = template.spec.iter().flat_map(|pod| &pod.containers);
    let sources = containers.flat_map(|container| container.env_from.iter().flatten());
    sources
        .filter_map(|source| source.secret_ref.as_ref())
        .map(|secret| (secret.name.as_str(), secret.optional == Some(true)))
}

/// For each container, the variables and the directory that the connection must not fill.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct OwnCredentials(BTreeMap<String, BTreeSet<String>>);

impl OwnCredentials {
    /// Finds which of the `offered` variables the containers of an unwired template set themselves.
    pub(super) fn find(template: &PodTemplateSpec, imports: &Imports, offered: &[&str]) -> Self {
        let mut found = BTreeMap::new();
        for container in template.spec.iter().flat_map(|pod| &pod.containers) {
            let mut own = Vec::new();
            if offered.contains(&API_KEY) && sets(container, API_KEY, imports) {
                own.push(API_KEY);
            }
            if offered.contains(&KEY_PATH) {
                if names_a_certificate(container, imports) {
                    own.extend([KEY_PATH, CERTIFICATE_PATH, IDENTITY.directory]);
                } else if mounts_a_certificate(container, template) {
                    own.push(IDENTITY.directory);
                }
            }
            if !own.is_empty() {
                let own = own.into_iter().map(String::from).collect();
                found.insert(container.name.clone(), own);
            }
        }
        Self(found)
    }

    /// Takes the record off a wired template.
    pub(super) fn take(template: &mut PodTemplateSpec) -> Self {
        let metadata = template.metadata.as_mut();
        let record = metadata.and_then(|meta| meta.annotations.as_mut()?.remove(OWN_CREDENTIALS));
        Self(serde_json::from_str(&record.unwrap_or_default()).unwrap_or_default())
    }

    pub(super) fn record(&self, annotations: &mut BTreeMap<String, String>) {
        if !self.0.is_empty() {
            let record = serde_json::to_string(&self.0).unwrap_or_default();
            annotations.insert(OWN_CREDENTIALS.into(), record);
        }
    }

    /// `place` is the name of a variable, or a directory.
    pub(super) fn fills(&self, container: &str, place: &str) -> bool {
        self.0.get(container).is_some_and(|own| own.contains(place))
    }
}

/// Whether a container of this wired template uses a credential of its own.
pub(crate) fn keeps_own_credentials(template: &PodTemplateSpec) -> bool {
    !OwnCredentials::take(&mut template.clone()).0.is_empty()
}

/// Puts back what format 1 replaced: the credentials that `declared` has and `live` lacks. `live`
/// must be unwired.
pub(super) fn restore_declared(live: &mut PodTemplateSpec, declared: &PodTemplateSpec) {
    let (Some(live), Some(declared)) = (&mut live.spec, &declared.spec) else {
        return;
    };
    for container in &mut live.containers {
        let Some(own) = (declared.containers.iter()).find(|own| own.name == container.name) else {
            continue;
        };
        for variable in own.env.iter().flatten() {
            let env = container.env.get_or_insert_default();
            if [API_KEY, KEY_PATH, CERTIFICATE_PATH].contains(&variable.name.as_str())
                && env.iter().all(|held| held.name != variable.name)
            {
                env.push(variable.clone());
            }
        }
        let is_certificate = |mount: &&VolumeMount| mount.mount_path == IDENTITY.directory;
        let is_mounted = (container.volume_mounts.iter().flatten()).any(|m| is_certificate(&m));
        if let Some(mount) = own.volume_mounts.iter().flatten().find(is_certificate)
            && !is_mounted
        {
            let volume = (declared.volumes.iter().flatten()).find(|v| v.name == mount.name);
            let volumes = live.volumes.get_or_insert_default();
            if volumes.iter().all(|held| held.name != mount.name) {
                volumes.extend(volume.cloned());
            }
            container
                .volume_mounts
                .get_or_insert_default()
                .push(mount.clone());
        }
    }
}

fn sets(container: &Container, name: &str, imports: &Imports) -> bool {
    let is_imported = container.env_from.iter().flatten().any(|source| {
        let key = name.strip_prefix(source.prefix.as_deref().unwrap_or_default());
        let keys = (source.secret_ref.as_ref()).and_then(|secret| imports.get(&secret.name));
        key.zip(keys).is_some_and(|(key, keys)| keys.contains(key))
    });
    is_imported || (container.env.iter().flatten()).any(|variable| variable.name == name)
}

/// A path into our own directory only repeats what we would set, and needs our mount.
fn names_a_certificate(container: &Container, imports: &Imports) -> bool {
    let ours = format!("{}/", IDENTITY.directory);
    let points_elsewhere = |name: &&str| {
        let mut variables = container.env.iter().flatten();
        match variables.rfind(|variable| variable.name == *name) {
            Some(variable) => {
                !(variable.value.as_ref()).is_some_and(|path| path.starts_with(&ours))
            }
            None => sets(container, name, imports),
        }
    };
    [KEY_PATH, CERTIFICATE_PATH].iter().any(points_elsewhere)
        || (CERTIFICATE_DATA.iter()).any(|name| sets(container, name, imports))
}

fn mounts_a_certificate(container: &Container, template: &PodTemplateSpec) -> bool {
    let volumes = template
        .spec
        .iter()
        .flat_map(|pod| pod.volumes.iter().flatten());
    let names: Vec<&String> = volumes.map(|volume| &volume.name).collect();
    (container.volume_mounts.iter().flatten())
        .any(|mount| mount.mount_path == IDENTITY.directory && names.contains(&&mount.name))
}
