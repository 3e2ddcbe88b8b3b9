//! Takes a connection out of a pod template again.

use k8s_openapi::api::core::v1::{EnvVar, PodTemplateSpec};

use super::credentials::OwnCredentials;
use super::variables::{ADDRESS, ALL, AUTHORITY, IDENTITY, INJECTED, is_mounted, is_wired};

/// Removes what we or the worker controller added to a version's pods. The worker controller keeps
/// no record of its variables, but it appends them to the user's, beginning with the address.
pub(crate) fn unwire(template: &mut PodTemplateSpec) {
    let own = OwnCredentials::take(template);
    let metadata = template.metadata.as_mut();
    match metadata.and_then(|meta| meta.annotations.as_mut()?.remove(INJECTED)) {
        Some(names) => {
            let names = Vec::from_iter(names.split(','));
            remove(template, &own, &names, |_| 0);
        }
        None => remove(template, &own, &ALL, |env| {
            env.iter()
                .rposition(|variable| variable.name == ADDRESS)
                .unwrap_or(env.len())
        }),
    }
}

/// Removes the named variables from position `first` on, and the mounts that they point into.
fn remove(
    template: &mut PodTemplateSpec,
    own: &OwnCredentials,
    names: &[&str],
    first: fn(&[EnvVar]) -> usize,
) {
    let Some(pod) = &mut template.spec else {
        return;
    };
    let mut freed: Vec<String> = Vec::new();
    for container in pod.containers.iter_mut().filter(|c| is_wired(c)) {
        let Some(env) = &mut container.env else {
            continue;
        };
        let is_ours = |variable: &mut EnvVar| {
            names.contains(&variable.name.as_str()) && !own.fills(&container.name, &variable.name)
        };
        let removed: Vec<EnvVar> = env.extract_if(first(env).., is_ours).collect();
        for mount in [IDENTITY, AUTHORITY] {
            if own.fills(&container.name, mount.directory)
                || removed
                    .iter()
                    .all(|variable| variable.name != mount.variable)
            {
                continue;
            }
            let volumes = [mount.volume.to_owned(), mount.spare_volume()];
            if let Some(mounts) = &mut container.volume_mounts {
                mounts.retain(|m| m.mount_path != mount.directory || !volumes.contains(&m.name));
            }
            freed.extend(volumes);
        }
    }
    freed.retain(|volume| !is_mounted(pod, volume));
    if let Some(volumes) = &mut pod.volumes {
        volumes.retain(|volume| !freed.contains(&volume.name));
    }
}
