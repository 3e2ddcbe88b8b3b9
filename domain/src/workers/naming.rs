//! The names of a worker's versions. They are a stored format: a change restarts every worker.

use std::collections::BTreeMap;

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::PodTemplateSpec;

use super::group::{DesiredGroup, WorkloadId};
use crate::digest::{fingerprint, sha256_hex};
use crate::names::cut;

pub const NAME_LABEL: &str = "temporal.io/deployment-name";
pub const BUILD_LABEL: &str = "temporal.io/build-id";
pub const GROUP_LABEL: &str = "temporal.io/worker-group";

/// Leaves room in a pod's 63 characters for the ReplicaSet's and the pod's suffixes.
pub(crate) const MAX_CHILD_NAME: usize = 47;
const MAX_BUILD_ID: usize = 63;
const HASH_DIGITS: usize = 10;

/// Turns each run of characters that a DNS label cannot hold into one dash, and lowercases.
pub fn dns(text: &str) -> String {
    dash_runs(text, |c| c.is_ascii_alphanumeric() || c == '-').to_ascii_lowercase()
}

fn dash_runs(text: &str, keep: impl Fn(char) -> bool) -> String {
    let mut result = String::with_capacity(text.len());
    let mut in_run = false;
    for c in text.chars() {
        if keep(c) {
            result.push(c);
        } else if !in_run {
            result.push('-');
        }
        in_run = !keep(c);
    }
    result
}

/// Leaves out two defaults that the worker controller's CRD stored and ours does not, so that
/// applying the same manifest after a takeover makes no new build.
pub(crate) fn template_hash(template: &PodTemplateSpec) -> String {
    let mut template = template.clone();
    let pod = template.spec.iter_mut();
    for container in pod.flat_map(|pod| {
        pod.containers
            .iter_mut()
            .chain(pod.init_containers.iter_mut().flatten())
    }) {
        for port in container.ports.iter_mut().flatten() {
            port.protocol.take_if(|protocol| protocol == "TCP");
        }
        let probes = [
            &mut container.liveness_probe,
            &mut container.readiness_probe,
            &mut container.startup_probe,
        ];
        for grpc in probes
            .into_iter()
            .filter_map(|probe| probe.as_mut()?.grpc.as_mut())
        {
            grpc.service.take_if(|service| service.is_empty());
        }
    }
    fingerprint(&template)
}

/// A worker that declares no groups has the hash of its one template.
pub(crate) fn hash_of_groups(groups: &[DesiredGroup]) -> String {
    let hashes = groups.iter().map(|it| (it.name, it.template_hash.as_str()));
    hash_of_build(hashes.collect())
}

/// Returns the hash of a whole build, from the hash of each group's template.
pub(crate) fn hash_of_build(groups: BTreeMap<Option<&str>, &str>) -> String {
    match Vec::from_iter(groups).as_slice() {
        [(None, only)] => (*only).to_owned(),
        hashes => fingerprint(&hashes),
    }
}

pub fn temporal_name(namespace: &str, name: &str) -> String {
    format!("{namespace}/{name}")
}

/// The labels that select one version's pods.
pub fn selector(name: &str, build_id: &str) -> BTreeMap<String, String> {
    BTreeMap::from([
        (NAME_LABEL.into(), dns(name)),
        (BUILD_LABEL.into(), build_id.into()),
    ])
}

/// The labels that select the pods of one of a version's Deployments.
pub fn group_selector(name: &str, build_id: &str, group: Option<&str>) -> BTreeMap<String, String> {
    let mut labels = selector(name, build_id);
    labels.extend(group.map(|group| (GROUP_LABEL.to_owned(), group.to_owned())));
    labels
}

pub(crate) fn gate_workflow_id(temporal_name: &str, build_id: &str, task_queue: &str) -> String {
    let prefix = gate_workflow_prefix(temporal_name);
    format!("{prefix}{build_id}-{task_queue}")
}

/// Returns what the ID of each of a Worker Deployment's gate runs begins with.
pub fn gate_workflow_prefix(temporal_name: &str) -> String {
    format!("test-{temporal_name}:")
}

/// Returns `<image tag>-<template hash>`, which is a valid label value and Temporal build ID.
pub fn build_id(template: &PodTemplateSpec) -> String {
    build_id_from(Some(template), &template_hash(template))
}

pub(crate) fn build_id_from(template: Option<&PodTemplateSpec>, hash: &str) -> String {
    let first = template.and_then(|template| template.spec.as_ref()?.containers.first());
    let image = first
        .and_then(|container| container.image.as_deref())
        .unwrap_or_default();
    let prefix = cut(image_prefix(image), MAX_BUILD_ID - HASH_DIGITS - 1);
    let joined = format!("{prefix}-{}", cut(hash, HASH_DIGITS));
    let punctuation = ['-', '.', '_'];
    let clean = dash_runs(&joined, |c| {
        c.is_ascii_alphanumeric() || punctuation.contains(&c)
    });
    clean.trim_matches(punctuation).to_owned()
}

/// Whether the text is a label value, as every build ID is.
pub(crate) fn is_build_id(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    text.len() <= MAX_BUILD_ID
        && text.starts_with(is_plain)
        && text.ends_with(is_plain)
        && text.chars().all(|c| is_plain(c) || "-._".contains(c))
}

/// Returns an image's tag, else its digest, else its path without the registry.
fn image_prefix(image: &str) -> &str {
    let (named, digest) = image
        .split_once('@')
        .map_or((image, None), |(n, d)| (n, Some(d)));
    let last_segment = named.rsplit('/').next().unwrap_or(named);
    if let Some((_, tag)) = last_segment.split_once(':') {
        return tag;
    }
    if let Some(digest) = digest {
        return digest.split_once(':').map_or(digest, |(_, hex)| hex);
    }
    match named.split_once('/') {
        Some((host, path)) if !host.contains('_') => path,
        _ => named,
    }
}

/// The name of a version's Deployment: `<name>-<build ID>` where that is short enough and
/// loses nothing that tells two builds apart, else [`hashed_deployment_name`].
///
/// A derived build ID ends in a hash, which stays distinct in a DNS label. A `custom` one stays
/// distinct only if it keeps every character.
pub fn deployment_name(name: &str, build_id: &str, custom: bool) -> String {
    let joined = format!("{name}-{build_id}");
    let plain = dns(&joined);
    if joined.len() <= MAX_CHILD_NAME && (!custom || plain == joined) {
        plain
    } else {
        hashed_deployment_name(name, build_id)
    }
}

/// Returns a name that ends in a hash. It is also used when the plain name is taken: worker `a-b`
/// with build `c` has the same plain name as worker `a` with build `b-c`.
pub fn hashed_deployment_name(name: &str, build_id: &str) -> String {
    let hash = sha256_hex(format!("{name}-{build_id}").as_bytes());
    let [name, build_id, hash] = [name, build_id, &hash].map(|part| cut(part, HASH_DIGITS));
    dns(&format!("{name}-{build_id}-{hash}"))
}

/// Returns the name for a Deployment, and another for when that one is taken. A group's is
/// `<name>-<group>-<build ID>`, cut to fit, and a hash.
pub fn deployment_names(name: &str, id: &WorkloadId, custom: bool) -> [String; 2] {
    let build_id = &id.build_id;
    let Some(group) = &id.group else {
        return [
            deployment_name(name, build_id, custom),
            hashed_deployment_name(name, build_id),
        ];
    };
    let readable = dns(&format!("{name}-{group}-{build_id}"));
    let readable = cut(&readable, MAX_CHILD_NAME - HASH_DIGITS - 1).trim_end_matches('-');
    let hash = sha256_hex(format!("{name}/{group}/{build_id}").as_bytes());
    [
        format!("{readable}-{}", cut(&hash, HASH_DIGITS)),
        hashed_deployment_name(name, &format!("{group}/{build_id}")),
    ]
}

/// Returns the group that a Deployment runs. The selector says so, as it cannot be edited.
pub(crate) fn group_of(deployment: &Deployment) -> Option<&str> {
    let labels = deployment.spec.selector.match_labels.as_ref()?;
    labels.get(GROUP_LABEL).map(String::as_str)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::workers::fixtures::{properties, template};

    /// If this fails, an upgrade would give every user's workers a new build ID.
    #[test]
    fn build_ids_are_a_stored_format() {
        let rich: PodTemplateSpec = serde_json::from_value(json!({
            "metadata": {"labels": {"team": "a", "empty": ""}, "annotations": {"note": "<é&>"}},
            "spec": {
                "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution":
                    [{"topologyKey": "zone", "labelSelector": {}}]}},
                "containers": [{
                    "name": "worker",
                    "image": "registry.example.com:5000/orders:v1.2.3",
                    "env": [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}}],
                    "ports": [{"containerPort": 80}],
                    "readinessProbe": {"httpGet": {"port": "http"}, "periodSeconds": 3},
                    "resources": {"limits": {"cpu": 1, "memory": "1Gi"}},
                }],
                "hostUsers": false,
                "volumes": [{"name": "tmp", "emptyDir": {}}],
            },
        }))
        .unwrap();
        assert_eq!(build_id(&template("nginx:latest")), "latest-5617dbdbd7");
        assert_eq!(build_id(&rich), "v1.2.3-55ba47d30a");
        assert_eq!(build_id(&PodTemplateSpec::default()), "44136fa355");
        let long = build_id(&template(&format!("app:{}", "v".repeat(60))));
        assert_eq!(long.split_once('-').unwrap().0, "v".repeat(52));
    }

    #[test]
    fn defaults_that_another_crd_stored_make_no_new_build() {
        let build = |port: Value, grpc: Value| {
            let container = json!({"name": "a", "ports": [port], "startupProbe": {"grpc": grpc}});
            build_id(&serde_json::from_value(json!({"spec": {"containers": [container]}})).unwrap())
        };
        let port = |protocol: Option<&str>| json!({"containerPort": 1, "protocol": protocol});
        let plain = build(port(None), json!({"port": 1}));
        assert_eq!(
            build(port(Some("TCP")), json!({"port": 1, "service": ""})),
            plain
        );
        assert_ne!(build(port(Some("UDP")), json!({"port": 1})), plain);
    }

    #[test]
    fn the_prefix_comes_from_the_image() {
        let cases = [
            ("nginx:1.27", "1.27"),
            ("localhost:5000/team/app:v2", "v2"),
            ("app:v2@sha256:abc123", "v2"),
            ("localhost:5000/app@sha256:abc123", "abc123"),
            ("localhost:5000/team/app", "team/app"),
            ("my_team/app", "my_team/app"),
            ("nginx", "nginx"),
        ];
        for (image, prefix) in cases {
            assert_eq!(image_prefix(image), prefix, "{image}");
        }
    }

    #[test]
    fn deployment_names_are_a_stored_format() {
        let long = "a-worker-with-a-rather-long-name";
        let cases = [
            ("app", "v1.2-0123456789", false, "app-v1-2-0123456789"),
            ("app", "v1-0", true, "app-v1-0"),
            ("app", "v1.0", true, "app-v1-0-e03fd433c2"),
            (
                long,
                "latest-0123456789",
                false,
                "a-worker-w-latest-012-d78e243ab0",
            ),
        ];
        for (name, build, custom, expected) in cases {
            assert_eq!(deployment_name(name, build, custom), expected);
        }
    }

    fn is_bounded(text: &str, most: usize, inner: impl Fn(char) -> bool) -> bool {
        let edge = |c: char| c.is_ascii_alphanumeric();
        text.len() <= most
            && text.starts_with(edge)
            && text.ends_with(edge)
            && text.chars().all(inner)
    }

    const NAME: &str = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";
    const CUSTOM: &str = "[aA0]([aA0._-]{0,3}[aA0])?|[a-z]{40}[aA._-]{2}a";

    proptest! {
        #![proptest_config(properties())]

        #[test]
        fn any_image_gives_a_valid_build_id_of_its_own(a in "\\PC{0,90}", b in "\\PC{0,90}") {
            let id = build_id(&template(&a));
            prop_assert!(is_bounded(&id, 63, |c| c.is_ascii_alphanumeric() || "-._".contains(c)), "{id}");
            prop_assert_eq!(id == build_id(&template(&b)), a == b);
        }

        #[test]
        fn deployment_names_are_valid_and_distinct(name in NAME, a in CUSTOM, b in CUSTOM, image in "\\PC{0,90}") {
            let names = [
                deployment_name(&name, &a, true),
                deployment_name(&name, &b, true),
                deployment_name(&name, &build_id(&template(&image)), false),
            ];
            for name in &names {
                prop_assert!(is_bounded(name, 47, |c| matches!(c, 'a'..='z' | '0'..='9' | '-')), "{name}");
            }
            prop_assert_eq!(names[0] == names[1], a == b);
        }
    }
}
