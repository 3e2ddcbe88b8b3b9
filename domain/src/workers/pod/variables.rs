//! The variables and mounts that tell a worker where to poll, and how to read them back from pods.

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::{Container, PodSpec, PodTemplateSpec};

use crate::workers::naming;

/// Names the variables that we set, so that a change of connection removes only those.
pub(super) const INJECTED: &str = "temporal.io/injected-env";

pub(super) const ADDRESS: &str = "TEMPORAL_ADDRESS";
pub(super) const NAMESPACE: &str = "TEMPORAL_NAMESPACE";
pub(super) const DEPLOYMENT_NAME: &str = "TEMPORAL_DEPLOYMENT_NAME";
pub(super) const BUILD_ID: &str = "TEMPORAL_WORKER_BUILD_ID";
pub(super) const SERVER_NAME: &str = "TEMPORAL_TLS_SERVER_NAME";
pub(super) const TLS: &str = "TEMPORAL_TLS";
pub(super) const KEY_PATH: &str = "TEMPORAL_TLS_CLIENT_KEY_PATH";
pub(super) const CERTIFICATE_PATH: &str = "TEMPORAL_TLS_CLIENT_CERT_PATH";
pub(super) const CA_PATH: &str = "TEMPORAL_TLS_SERVER_CA_CERT_PATH";
pub(super) const API_KEY: &str = "TEMPORAL_API_KEY";
pub(super) const ALL: [&str; 10] = [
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
pub(super) struct Mount {
    pub(super) volume: &'static str,
    pub(super) directory: &'static str,
    pub(super) variable: &'static str,
}

impl Mount {
    /// Returns the volume name to use if a container's own credentials have taken the usual one.
    pub(super) fn spare_volume(&self) -> String {
        format!("{}-connection", self.volume)
    }
}

pub(super) const IDENTITY: Mount = Mount {
    volume: "temporal-tls",
    directory: "/etc/temporal/tls",
    variable: KEY_PATH,
};
pub(super) const AUTHORITY: Mount = Mount {
    volume: "temporal-tls-ca",
    directory: "/etc/temporal/tls-ca",
    variable: CA_PATH,
};

/// Returns the Temporal namespace that we, or the worker controller, wired these pods to.
pub(crate) fn polled_namespace(template: &PodTemplateSpec) -> Option<&str> {
    // A webhook may have put a container of its own first.
    let wired = containers(template).find(|container| is_wired(container));
    value_of(wired.or(containers(template).next())?, NAMESPACE)
}

/// Returns the address that the pods of this build dial.
pub(crate) fn dialled_address<'a>(
    deployment: &'a Deployment,
    worker: &str,
    build_id: &str,
) -> Option<&'a str> {
    value_of(worker_container(deployment, worker, build_id)?, ADDRESS)
}

/// Whether the selector and the pods both show that the Deployment runs this build of this worker.
pub(crate) fn runs_build(deployment: &Deployment, worker: &str, build_id: &str) -> bool {
    let selector = &deployment.spec.selector;
    let group = naming::group_of(deployment);
    selector.match_labels == Some(naming::group_selector(worker, build_id, group))
        && selector.match_expressions.iter().flatten().next().is_none()
        && worker_container(deployment, worker, build_id).is_some()
}

/// Returns the container that registers as this build.
fn worker_container<'a>(
    deployment: &'a Deployment,
    worker: &str,
    build_id: &str,
) -> Option<&'a Container> {
    let name = naming::temporal_name(deployment.metadata.namespace.as_ref()?, worker);
    containers(&deployment.spec.template).find(|container| {
        value_of(container, DEPLOYMENT_NAME) == Some(&name)
            && value_of(container, BUILD_ID) == Some(build_id)
    })
}

/// The worker controller appends its variables to the user's, and the last of a name wins.
fn value_of<'a>(container: &'a Container, name: &str) -> Option<&'a str> {
    let last = container
        .env
        .as_ref()?
        .iter()
        .rfind(|variable| variable.name == name)?;
    last.value.as_deref()
}

pub(super) fn containers(template: &PodTemplateSpec) -> impl Iterator<Item = &Container> {
    template.spec.iter().flat_map(|pod| &pod.containers)
}

/// We and the worker controller both give this variable to every container of a version.
pub(super) fn is_wired(container: &Container) -> bool {
    (container.env.iter().flatten()).any(|variable| variable.name == DEPLOYMENT_NAME)
}

pub(super) fn mounts_volume(container: &Container, volume: &str) -> bool {
    (container.volume_mounts.iter().flatten()).any(|mount| mount.name == volume)
}

pub(super) fn is_mounted(pod: &PodSpec, volume: &str) -> bool {
    let mut containers = pod
        .containers
        .iter()
        .chain(pod.init_containers.iter().flatten());
    containers.any(|container| mounts_volume(container, volume))
}

/// Returns the address that the wired containers of this template dial.
pub fn wired_address(template: &PodTemplateSpec) -> Option<&str> {
    value_of(containers(template).find(|c| is_wired(c))?, ADDRESS)
}
#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    #[test]
    fn the_selector_and_both_variables_are_the_proof() {
        let variable = |name: &str, value: &str| json!({"name": name, "value": value});
        let worker = json!({"name": "worker", "env": [
            variable("TEMPORAL_DEPLOYMENT_NAME", "shop/app"),
            variable("TEMPORAL_WORKER_BUILD_ID", "v1"),
        ]});
        let ours = json!({"metadata": {"namespace": "shop"}, "spec": {
            "selector": {"matchLabels": naming::selector("app", "v1"), "matchExpressions": []},
            "template": {"spec": {"containers": [{"name": "injected"}, worker]}},
        }});
        let proves = |object: Value| runs_build(&from_value(object).unwrap(), "app", "v1");
        assert!(proves(ours.clone()));
        let cases = [
            ("/metadata/namespace", json!("other")),
            ("/spec/selector/matchLabels", json!({"app": "nginx"})),
            (
                "/spec/selector/matchExpressions",
                json!([{"key": "a", "operator": "Exists"}]),
            ),
            ("/spec/template/spec/containers/1/env", json!([])),
            (
                "/spec/template/spec/containers/1/env/0/value",
                json!("shop/other"),
            ),
            ("/spec/template/spec/containers/1/env/1/value", json!("v2")),
        ];
        for (field, value) in cases {
            let mut changed = ours.clone();
            *changed.pointer_mut(field).unwrap() = value;
            assert!(!proves(changed), "{field}");
        }
    }
}
