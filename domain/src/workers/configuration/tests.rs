use k8s_openapi::api::core::v1::PodTemplateSpec;
use serde_json::{Value, from_value, json};

use super::*;
use crate::workers::fixtures::{spec, template};
use crate::workers::inheritance::Links;
use crate::workers::status::GroupReport;

fn configuration(name: &str, config_map: Value) -> Configuration {
    let content = Content::of(from_value(config_map).unwrap());
    Configuration(BTreeMap::from([(name.into(), Arc::new(content))]))
}

fn colour(value: &str) -> Configuration {
    configuration("settings", json!({"data": {"colour": value}}))
}

fn build_id(configuration: Configuration) -> String {
    let spec = spec(json!({}));
    let desired = DesiredWorker::of("app", &spec).unwrap();
    Links::default().target(&desired.configured(configuration))
}

#[test]
fn the_build_id_follows_the_content_and_nothing_else() {
    let (plain, red) = (build_id(Configuration::default()), build_id(colour("red")));
    assert!(red.starts_with("v1-") && red.len() == plain.len() && red != plain);
    let relabelled =
        json!({"metadata": {"labels": {"a": "b"}}, "data": {"colour": "red"}, "binaryData": {}});
    assert_eq!(build_id(configuration("settings", relabelled)), red);
    let others = [
        colour("blue"),
        configuration("other", json!({"data": {"colour": "red"}})),
        configuration("settings", json!({"binaryData": {"colour": "cmVk"}})),
    ];
    for other in others {
        assert_ne!(build_id(other), red);
    }
}

/// If this fails, an upgrade would release every worker that versions a ConfigMap.
#[test]
fn build_ids_and_the_names_of_copies_are_a_stored_format() {
    let id = |of_templates: &str| colour("red").build_id(of_templates.into());
    assert_eq!(id("v1-0123456789"), "v1-75cba7af03");
    assert_eq!(
        colour("red").copies("app", "v1")[0].name(),
        "settings-e7c28c553a0a94b1"
    );
    assert_eq!(Configuration::default().build_id("v1-01".into()), "v1-01");
}

#[test]
fn every_reference_to_a_versioned_config_map_points_at_the_copy() {
    let template = |name: &str| {
        let container = json!({
            "name": "settings",
            "env": [
                {"name": "A", "valueFrom": {"configMapKeyRef": {"name": name, "key": "colour"}}},
                {"name": "B", "valueFrom": {"secretKeyRef": {"name": "settings", "key": "colour"}}},
            ],
            "envFrom": [{"configMapRef": {"name": name}}, {"configMapRef": {"name": "other"}}],
        });
        let volumes = json!([
            {"name": "settings", "configMap": {"name": name}},
            {"name": "all", "projected": {"sources": [{"configMap": {"name": name}}]}},
        ]);
        let pod =
            json!({"containers": [container], "initContainers": [container], "volumes": volumes});
        from_value::<PodTemplateSpec>(json!({"spec": pod})).unwrap()
    };
    let mut pointed = template("settings");
    colour("red").point_at_copies(&mut pointed, "app", "v1");
    assert_eq!(
        pointed,
        template(&colour("red").copies("app", "v1")[0].name())
    );
}

#[test]
fn only_an_immutable_config_map_with_the_name_of_its_content_is_a_copy() {
    let copy = colour("red").copies("app", "v1").remove(0);
    let object = copy.object(&Key::new("shop", "app"));
    assert_eq!(object.metadata.owner_references, None);
    assert_eq!(BuildCopy::proven(object.clone()), Some(copy));
    let (mut renamed, mut mutable, mut edited) = (object.clone(), object.clone(), object);
    renamed.metadata.name = Some("mine".into());
    mutable.immutable = None;
    edited.data = None;
    for other in [renamed, mutable, edited] {
        assert_eq!(BuildCopy::proven(other), None);
    }
}

#[test]
fn a_copy_of_the_longest_name_has_a_valid_name() {
    let long = configuration(&format!("{}a", "a.".repeat(126)), json!({"data": {}}));
    assert!(is_dns_subdomain(&long.copies("app", "v1")[0].name()));
}

#[test]
fn a_custom_build_id_or_an_impossible_name_is_invalid() {
    let mut custom = spec(json!({"versionedConfigMaps": ["settings"]}));
    assert_eq!(check(&custom), Ok(()));
    custom.worker_options.unsafe_custom_build_id = Some("mine".into());
    let misnamed = spec(json!({"versionedConfigMaps": ["a/b"]}));
    for (spec, cause) in [(custom, "unsafeCustomBuildID"), (misnamed, "a/b")] {
        let problem = DesiredWorker::of("app", &spec).unwrap_err();
        assert!(problem.message.contains(cause), "{problem}");
    }
}

/// With any other hash, the hold would pass for a new template and end an abort.
#[test]
fn a_held_build_of_groups_keeps_the_hash_of_all_its_templates() {
    let of = |image: &str| {
        let group = |name: &str| json!({"name": name, "deployment": {"template": template(image)}});
        let groups = [group("a"), group("b")];
        spec(json!({"template": null, "replicas": null, "workerGroups": groups}))
    };
    let specs = [of("app:v1"), of("app:v2")];
    let [running, next] = specs
        .each_ref()
        .map(|it| DesiredWorker::of("app", it).unwrap());
    let parts = Vec::from_iter(running.groups.iter().rev().map(|group| {
        let mut part = Workload {
            group: group.name.map(String::from),
            ..Workload::default()
        };
        part.applied.template = Some(group.template_hash.clone());
        part
    }));
    let target = VersionReport {
        worker_groups: Vec::from(["a", "b"].map(|name| GroupReport {
            name: name.into(),
            ..GroupReport::default()
        })),
        ..VersionReport::default()
    };
    let held = next.held_at(&target, &parts);
    assert_eq!(held.template_hash, running.template_hash);
    assert_eq!(applied_hash(&target, &parts[..1]), None);
}
