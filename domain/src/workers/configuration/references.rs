//! The places where a pod template names a ConfigMap.

use k8s_openapi::api::core::v1::PodTemplateSpec;

pub(super) fn each_name(template: &mut PodTemplateSpec, mut visit: impl FnMut(&mut String)) {
    let Some(pod) = &mut template.spec else {
        return;
    };
    let init_containers = pod.init_containers.iter_mut().flatten();
    for container in pod.containers.iter_mut().chain(init_containers) {
        for variable in container.env.iter_mut().flatten() {
            if let Some(source) = &mut variable.value_from
                && let Some(config_map) = &mut source.config_map_key_ref
            {
                visit(&mut config_map.name);
            }
        }
        for source in container.env_from.iter_mut().flatten() {
            if let Some(config_map) = &mut source.config_map_ref {
                visit(&mut config_map.name);
            }
        }
    }
    for volume in pod.volumes.iter_mut().flatten() {
        if let Some(config_map) = &mut volume.config_map {
            visit(&mut config_map.name);
        }
        let projected = volume.projected.iter_mut();
        for source in projected.flat_map(|volume| volume.sources.iter_mut().flatten()) {
            if let Some(config_map) = &mut source.config_map {
                visit(&mut config_map.name);
            }
        }
    }
}
