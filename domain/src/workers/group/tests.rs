use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::{Value, json};

use super::*;
use crate::workers::fixtures::{spec, template};
use crate::workers::naming;
use crate::workers::spec::WorkerDeploymentSpec;

fn group(name: &str, image: &str) -> Value {
    json!({"name": name, "deployment": {"template": template(image)}})
}

fn grouped(groups: &[Value]) -> WorkerDeploymentSpec {
    spec(json!({"template": null, "workerGroups": groups}))
}

fn build_id(spec: &WorkerDeploymentSpec) -> String {
    DesiredWorker::of("app", spec).unwrap().derived_build_id()
}

#[test]
fn a_build_id_covers_every_name_and_template_in_any_order() {
    let (a, b) = (group("a", "x:v1"), group("b", "y:v2"));
    let id = build_id(&grouped(&[a.clone(), b.clone()]));
    assert!(id.starts_with("v1-"), "{id}");
    assert_eq!(build_id(&grouped(&[b, a.clone()])), id);
    for other in [group("b", "y:v3"), group("c", "y:v2")] {
        assert_ne!(build_id(&grouped(&[a.clone(), other])), id);
    }
    let plain = build_id(&spec(json!({})));
    assert_eq!(plain, naming::build_id(&template("app:v1")));
    assert_ne!(build_id(&grouped(&[group("a", "app:v1")])), plain);
}

#[test]
fn settings_that_pause_nothing_keep_their_stored_hash() {
    let spec = spec(json!({"deployment": {"paused": false}}));
    let desired = DesiredWorker::of("app", &spec).unwrap();
    assert_eq!(json!(desired.groups[0].settings).get("paused"), None);
}

#[test]
fn long_names_stay_short_and_distinct() {
    let worker = "w".repeat(63);
    let name = |group| {
        let id = WorkloadId::new("v1.2-0123456789", Some(group));
        naming::deployment_names(&worker, &id, false)
    };
    let names = std::collections::BTreeSet::from_iter([name("a"), name("b")].concat());
    assert_eq!(names.len(), 4);
    assert!(names.iter().all(|name| name.len() <= 47));
}

#[test]
fn bad_groups_and_labels_are_told_why() {
    let a = group("a", "x");
    let cases = [
        (spec(json!({"workerGroups": [a]})), "not at the top"),
        (grouped(&[a.clone(), a]), "two groups"),
        (grouped(&[group("default", "x")]), "DNS label"),
        (
            grouped(&[json!({"name": "a", "deployment": {}})]),
            "deployment.template",
        ),
        (
            spec(json!({"deploymentLabels": {"temporal.io/build-id": "x"}})),
            "select the pods",
        ),
        (
            spec(json!({"deploymentLabels": {"a,b": "x"}})),
            "no Kubernetes label",
        ),
    ];
    for (spec, expected) in cases {
        let problem = DesiredWorker::of("app", &spec).unwrap_err();
        assert!(problem.message.contains(expected), "{problem}");
    }
}

#[test]
fn a_custom_build_cannot_switch_to_or_from_groups() {
    for (mut spec, has_groups) in [
        (spec(json!({})), false),
        (grouped(&[group("a", "x")]), true),
    ] {
        spec.worker_options.unsafe_custom_build_id = Some("mine".into());
        let desired = DesiredWorker::of("app", &spec).unwrap();
        for (build_id, group) in [("mine", None), ("mine", Some("b")), ("other", None)] {
            let version = Workload {
                build_id: build_id.into(),
                group: group.map(String::from),
                ..Workload::default()
            };
            let switches = build_id == "mine" && group.is_some() != has_groups;
            assert_eq!(check_switch(&desired, &[version]).is_err(), switches);
        }
    }
}

#[test]
fn only_the_labels_that_we_added_are_removed() {
    let mut meta = ObjectMeta {
        labels: Some([("theirs".into(), "1".into())].into()),
        ..ObjectMeta::default()
    };
    labels::apply(&mut meta, &[("a".into(), "1".into())].into());
    labels::apply(&mut meta, &[("b".into(), "2".into())].into());
    assert_eq!(json!(meta.labels), json!({"theirs": "1", "b": "2"}));
    assert_eq!(json!(labels::added(&meta)), json!({"b": "2"}));
}
