//! Copies the wiring of live pods into a template, so that the two can be compared.

use k8s_openapi::api::core::v1::PodTemplateSpec;

use super::unwire::unwire;
use super::variables::{
    API_KEY, AUTHORITY, CERTIFICATE_PATH, IDENTITY, INJECTED, KEY_PATH, containers, is_mounted,
};

/// A container's own value of these variables wins over the connection's.
const CREDENTIALS: [&str; 3] = [API_KEY, KEY_PATH, CERTIFICATE_PATH];

/// Gives `template` the variables, mounts and volumes that were added to `live`. They go after the
/// user's, where the worker controller puts them, so that [`unwire`] takes out only them.
pub(crate) fn transplant_wiring(live: &PodTemplateSpec, template: &mut PodTemplateSpec) {
    let mut bare = live.clone();
    unwire(&mut bare);
    let notes = live.metadata.iter().flat_map(|meta| &meta.annotations);
    let injected = notes.filter_map(|notes| notes.get(INJECTED));
    // Where we wired the pods, our variables replaced the user's of the same name.
    let mut replaced = Vec::from_iter(injected.flat_map(|names| names.split(',')));
    replaced.retain(|name| !CREDENTIALS.contains(name));

    let pod = template.spec.get_or_insert_default();
    for (wired, bare) in containers(live).zip(containers(&bare)) {
        let Some(container) = pod.containers.iter_mut().find(|c| c.name == wired.name) else {
            continue;
        };
        let env = container.env.get_or_insert_default();
        env.retain(|variable| !replaced.contains(&variable.name.as_str()));
        env.extend(added(&wired.env, &bare.env));
        let mounts = container.volume_mounts.get_or_insert_default();
        for mount in added(&wired.volume_mounts, &bare.volume_mounts) {
            if mounts.iter().all(|own| own.mount_path != mount.mount_path) {
                mounts.push(mount);
            }
        }
    }
    let ours = [IDENTITY, AUTHORITY].map(|mount| [mount.spare_volume(), mount.volume.into()]);
    let volumes = live
        .spec
        .iter()
        .flat_map(|pod| pod.volumes.iter().flatten());
    for volume in volumes.filter(|volume| ours.as_flattened().contains(&volume.name)) {
        let is_declared = pod.volumes.iter().flatten().any(|v| v.name == volume.name);
        if !is_declared && is_mounted(pod, &volume.name) {
            pod.volumes.get_or_insert_default().push(volume.clone());
        }
    }
}

/// Returns the items of `all` that are left once those of `own` are taken out, each once.
fn added<T: Clone + PartialEq>(all: &Option<Vec<T>>, own: &Option<Vec<T>>) -> Vec<T> {
    let mut rest = all.clone().unwrap_or_default();
    for item in own.iter().flatten() {
        if let Some(index) = rest.iter().position(|other| other == item) {
            rest.remove(index);
        }
    }
    rest
}
