use proptest::prelude::*;
use serde_json::{Value, from_value, json};

use super::admission::{self, Party, Request};
use super::copies::{self, Copies, CopyAction, Parent, copy_name};
use super::rules::{self, Policy};
use super::status::CopyReport;
use super::tokens::VersionValues;
use super::*;
use crate::condition::{ConditionUpdate, READY, STALLED};
use crate::reason::Reason;
use crate::resource::{Meta, ObjectRef, PAUSE_ANNOTATION, Status};
use crate::workers::child::{ApiKind, Child, Provenance};
use crate::workers::deployment::{Stage, Workload};
use crate::workers::fixtures::properties;
use crate::workers::proof::Labelled;
use crate::workers::status::{VersionStatus, WorkerDeploymentStatus};

type Template = Resource<WorkerResourceTemplate>;

fn spec(kind: &str, inner: Value) -> WorkerResourceTemplateSpec {
    let template = json!({"apiVersion": "example.com/v1", "kind": kind, "spec": inner});
    from_value(json!({"workerDeploymentRef": {"name": "app"}, "template": template})).unwrap()
}

fn hpa() -> WorkerResourceTemplateSpec {
    spec("HorizontalPodAutoscaler", json!({"scaleTargetRef": {}}))
}

fn template(spec: WorkerResourceTemplateSpec) -> Template {
    let meta = Meta {
        key: Key::new("ns", "hpa"),
        uid: "template".into(),
        generation: 1,
        ..Meta::default()
    };
    Resource {
        meta,
        spec: Ok(spec),
        status: Default::default(),
    }
}

fn version(build: &str) -> Workload {
    let (name, uid) = (format!("app-{build}"), format!("uid-{build}"));
    Workload {
        name,
        uid,
        build_id: build.into(),
        owner: Some("parent".into()),
        proven: true,
        ..Workload::default()
    }
}

fn v1_is_current() -> WorkerDeploymentStatus {
    from_value(json!({"currentVersion": {"buildID": "v1", "status": "Current"}})).unwrap()
}

fn parent(kind: &'static str, uid: &str, status: &WorkerDeploymentStatus) -> Parent {
    let reference = ObjectRef {
        api_version: "temporal.io/v1alpha1".into(),
        kind,
        key: Key::new("ns", "app"),
        uid: uid.into(),
    };
    Parent {
        reference,
        deleting: false,
        temporal_namespace: Some("orders".into()),
        groups: Vec::new(),
        status: status.clone(),
    }
}

fn with_copies<T>(template: &Template, version: Workload, then: impl FnOnce(Copies) -> T) -> T {
    then(Copies {
        template,
        spec: template.spec.as_ref().unwrap(),
        worker: Key::new("ns", "app"),
        parents: vec![parent("WorkerDeployment", "parent", &v1_is_current())],
        versions: Labelled::sort(&[version], &["parent"], &v1_is_current()).versions,
        strip_prefix: false,
        allowed: Ok(()),
        removes_all: template.meta.deleting,
    })
}

fn render(spec: WorkerResourceTemplateSpec) -> Value {
    match with_copies(&template(spec), version("v1"), |copies| copies.plan(&[])).remove(0) {
        (_, CopyAction::Apply(copy)) => copy,
        other => panic!("{other:?}"),
    }
}

fn values(temporal_namespace: &str, strip_prefix: bool) -> VersionValues<'_> {
    VersionValues {
        namespace: "ns",
        worker: "app",
        build_id: "v1",
        deployment: "app-v1",
        group: None,
        temporal_namespace,
        strip_prefix,
    }
}

#[test]
fn the_name_is_the_worker_controllers() {
    assert_eq!(
        copy_name("app", "hpa", "v1-bcf4"),
        "app-hpa-v1-bcf4-dd9cb9d2"
    );
}

#[test]
fn both_markers_are_filled_and_an_absent_key_is_not() {
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "app-v1"});
    let pods = json!({"matchLabels": {"temporal.io/deployment-name": "app", "temporal.io/build-id": "v1"}});
    for marker in [json!({}), Value::Null] {
        let given = json!({
            "scaleTargetRef": marker, "targetRef": marker, "selector": {"matchLabels": marker},
            "a/b": [{"scaleTargetRef": marker, "targetRef": {}}],
        });
        let filled = json!({
            "scaleTargetRef": target, "targetRef": target, "selector": pods,
            "a/b": [{"scaleTargetRef": target, "targetRef": {}}],
        });
        assert_eq!(render(spec("Any", given))["spec"], filled);
    }
    assert_eq!(
        render(spec("Any", json!({"selector": {}})))["spec"],
        json!({"selector": {}})
    );
    assert_eq!(
        render(spec("PodDisruptionBudget", json!({"selector": {}})))["spec"]["selector"],
        pods
    );
}

#[test]
fn metrics_and_triggers_get_the_version() {
    let metric = |labels| json!([{"external": {"metric": {"selector": {"matchLabels": labels}}}}, {"pods": {}}]);
    let triggers = |ours| json!([{"type": "temporal", "metadata": ours}, {"type": "cron", "metadata": {"namespace": ""}}]);
    let given = json!({
        "metrics": metric(json!({"queue": "q"})),
        "triggers": triggers(json!({"workerDeploymentName": "", "workerDeploymentBuildId": "", "namespace": ""})),
    });
    let labels = json!({
        "queue": "q", "temporal_worker_deployment_name": "ns_app", "temporal_worker_build_id": "v1",
        "temporal_namespace": "orders",
    });
    let keda = json!({"workerDeploymentName": "ns/app", "workerDeploymentBuildId": "v1", "namespace": "orders"});
    assert_eq!(
        render(spec("Any", given))["spec"],
        json!({"metrics": metric(labels), "triggers": triggers(keda)})
    );
}

#[test]
fn a_selector_can_ask_for_the_labels_that_a_server_reports() {
    let metrics = |labels| json!([{"external": {"metric": {"selector": {"matchLabels": labels}}}}]);
    for strip_prefix in [false, true] {
        let version = VersionValues {
            namespace: "my-ns",
            worker: "or-ders",
            build_id: "v1.2-abc",
            ..values("a.b", strip_prefix)
        };
        let given = metrics(json!({"taskqueue": "q_1", "worker_build_id": ""}));
        let mut template = json!({"spec": {"metrics": given}});
        assert!(points::complaints(&template, strip_prefix).is_empty());
        points::fill(&mut template, &version);
        let reported = json!({
            "taskqueue": "q_1", "namespace": "a_b",
            "worker_deployment_name": "my_ns_or_ders", "worker_build_id": "v1_2_abc",
        });
        assert_eq!(template["spec"]["metrics"], metrics(reported));

        let given = metrics(json!({"namespace": "mine", "worker_build_id": ""}));
        let template = json!({"spec": {"metrics": given}});
        let complaint = points::complaints(&template, strip_prefix).concat();
        assert!(complaint.contains("must not hold namespace"), "{complaint}");
    }
}

#[test]
fn a_copy_keeps_only_labels_and_annotations_of_the_metadata() {
    let mut given = hpa();
    given.template["metadata"] =
        json!({"labels": {"of": "{{ .DeploymentName }}"}, "finalizers": ["x"], "uid": "x"});
    given.template["status"] = json!({"a": 1});
    let copy = render(given);
    assert_eq!(copy["metadata"]["labels"]["of"], "app-v1");
    assert_eq!(copy["metadata"]["ownerReferences"][0]["uid"], "uid-v1");
    assert!(
        [
            &copy["metadata"]["finalizers"],
            &copy["metadata"]["uid"],
            &copy["status"]
        ]
        .iter()
        .all(|v| v.is_null())
    );
}

#[test]
fn only_the_listed_tokens_are_replaced() {
    let cases = [
        (
            "{{ .DeploymentName }}.{{ .TemporalNamespace }}",
            false,
            "app-v1.orders",
        ),
        (
            "up{b=\"{{temporal_worker_build_id}}\"}",
            false,
            "up{b=\"v1\"}",
        ),
        (
            "{{{temporal_worker_deployment_name}}}{{temporal_namespace}}",
            false,
            "{ns_app}orders",
        ),
        (
            "{{ $labels.pod }} {{.DeploymentName}} {{namespace}} {{",
            false,
            "{{ $labels.pod }} {{.DeploymentName}} {{namespace}} {{",
        ),
        (
            "{{namespace}} {{worker_build_id}} {{temporal_namespace}}",
            true,
            "orders v1 orders",
        ),
    ];
    for (text, strip_prefix, expected) in cases {
        let mut value = json!({text: [text]});
        values("orders", strip_prefix).substitute(&mut value);
        assert_eq!(value, json!({text: [expected]}));
    }
}

#[test]
fn each_rule_names_its_field() {
    let cases = [
        (
            "/apiVersion",
            json!("rbac.authorization.k8s.io/v1"),
            "never allowed",
        ),
        ("/kind", json!(""), "template.kind must be given"),
        (
            "/kind",
            json!("ConfigMap"),
            "not on the operator's allow-list",
        ),
        ("/kind", json!("cronjob"), "deny list"),
        (
            "/apiVersion",
            json!(null),
            "template.apiVersion must be given",
        ),
        (
            "/apiVersion",
            json!("../v1"),
            "template.apiVersion must be given",
        ),
        (
            "/metadata",
            json!({"name": "a"}),
            "template.metadata.name must be left out",
        ),
        (
            "/metadata",
            json!({"namespace": "a"}),
            "template.metadata.namespace must be left out",
        ),
        (
            "/metadata",
            json!({"labels": {"a": 1}}),
            "template.metadata cannot be read",
        ),
        (
            "/spec",
            json!({"minReplicas": 0}),
            "minReplicas must be 1 or more",
        ),
        (
            "/spec",
            json!({"a": [{"scaleTargetRef": {"name": "x"}}]}),
            "template.spec.a.0.scaleTargetRef must be {}",
        ),
        (
            "/spec",
            json!({"targetRef": {"name": "x"}}),
            "targetRef must be {}",
        ),
        (
            "/spec",
            json!({"selector": {"matchLabels": {"a": "b"}}}),
            "matchLabels must be {}",
        ),
        (
            "/spec",
            json!({"triggers": [{"type": "temporal", "metadata": {"namespace": "x"}}]}),
            "namespace must be \"\"",
        ),
        (
            "/spec",
            json!({"metrics": [{"external": {"metric": {"selector": {"matchLabels": {"temporal_namespace": "x"}}}}}]}),
            "must not hold temporal_namespace",
        ),
        (
            "/spec",
            json!({"metrics": [{"external": {"metric": {"selector": {"matchLabels": "x"}}}}]}),
            "matchLabels must be {}",
        ),
    ];
    assert_eq!(Policy::default().check(&hpa()), Ok(()));
    for (pointer, value, expected) in cases {
        let mut spec = hpa();
        spec.template[&pointer[1..]] = value;
        let message = Policy::default().check(&spec).unwrap_err().message;
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_deny_list_beats_a_wildcard_and_an_empty_list_allows_nothing() {
    let allows = |allowed: &str, kind| {
        Policy {
            allowed: allowed.into(),
            ..Policy::default()
        }
        .check(&spec(kind, json!({})))
    };
    assert!(allows("*", "ConfigMap").is_ok() && allows("a, configmap", "ConfigMap").is_ok());
    assert!(
        allows("*", "Job").is_err()
            && allows("Job", "Job").is_err()
            && allows("", "ConfigMap").is_err()
    );
}

#[test]
fn a_scaled_object_that_can_reach_zero_is_warned_of() {
    for (least, idle, warned) in [
        (None, None, true),
        (Some(0), None, true),
        (Some(2), Some(0), true),
        (Some(1), None, false),
    ] {
        let inner =
            json!({"scaleTargetRef": {}, "minReplicaCount": least, "idleReplicaCount": idle});
        assert_eq!(
            !rules::warnings(&spec("ScaledObject", inner)).is_empty(),
            warned,
            "{least:?} {idle:?}"
        );
    }
}

#[test]
fn only_an_initial_cooldown_above_zero_lifts_that_warning() {
    for (cooldown, warned) in [(None, true), (Some(0), true), (Some(300), false)] {
        let inner =
            json!({"scaleTargetRef": {}, "minReplicaCount": 0, "initialCooldownPeriod": cooldown});
        let warning = rules::warnings(&spec("ScaledObject", inner)).concat();
        assert_eq!(warning.contains("initialCooldownPeriod"), warned);
    }
}

fn copy_of_v1(template: &mut Template, exists: bool, failed: bool) {
    let (last_applied_hash, apply_error) = (exists.then(String::new), failed.then(String::new));
    template.status.versions = vec![CopyReport {
        build_id: "v1".into(),
        last_applied_hash,
        apply_error,
        ..Default::default()
    }];
}

#[test]
fn a_version_keeps_its_copy_while_it_needs_one() {
    type Edit = fn(&mut Template, &mut Workload);
    fn only(template: &mut Template, status: VersionStatus) {
        template.spec.as_mut().unwrap().version_statuses = vec![status];
    }
    let cases: [(&str, Edit, &str); 9] = [
        ("a live version", |_, _| {}, "Apply"),
        (
            "a listed state",
            |t, _| only(t, VersionStatus::Current),
            "Apply",
        ),
        (
            "another state",
            |t, _| only(t, VersionStatus::Ramping),
            "Remove",
        ),
        (
            "a retiring version loses its autoscaler",
            |_, v| v.stage = Stage::Retiring,
            "Remove",
        ),
        (
            "but nothing else",
            |t, v| (t.spec, v.stage) = (Ok(spec("Any", json!({}))), Stage::Retiring),
            "Apply",
        ),
        ("a deleted Deployment", |_, v| v.deleting = true, "Remove"),
        (
            "a deleted template",
            |t, _| t.meta.deleting = true,
            "Remove",
        ),
        (
            "a Deployment between two owners",
            |_, v| v.owner = None,
            "Leave",
        ),
        (
            "an unknown state",
            |t, v| {
                only(t, VersionStatus::Current);
                (t.status.versions[0].build_id, *v) = ("v2".into(), version("v2"));
            },
            "Leave",
        ),
    ];
    for (rule, edit, expected) in cases {
        let (mut template, mut version) = (template(hpa()), version("v1"));
        copy_of_v1(&mut template, true, false);
        edit(&mut template, &mut version);
        let actions = with_copies(&template, version, |copies| copies.plan(&[]));
        assert!(
            actions.len() == 1 && format!("{:?}", actions[0].1).starts_with(expected),
            "{rule}: {actions:?}"
        );
    }
}

#[test]
fn with_no_record_a_copy_is_removed_only_by_its_name_or_with_its_template() {
    let ours = copy_name("app", "hpa", "v0");
    let cases = [
        ("found by its name", Some(&*ours), false, &["v0"][..]),
        ("only labelled alike", Some("other"), false, &[]),
        ("never made", None, false, &[]),
        ("perhaps just made", None, true, &["v1"]),
    ];
    for (rule, name, deleting, removed) in cases {
        let mut template = template(hpa());
        template.meta.deleting = deleting;
        let existing = Vec::from_iter(name.map(|name| {
            let mut child = Child::of(&Default::default(), &json!({}));
            (child.name, child.build_id) = (name.into(), Some("v0".into()));
            child
        }));
        let retiring = Workload {
            stage: Stage::Retiring,
            ..version("v1")
        };
        let actions = with_copies(&template, retiring, |copies| copies.plan(&existing));
        let expected = removed
            .iter()
            .map(|id| (id.to_string(), CopyAction::Remove));
        assert_eq!(actions, Vec::from_iter(expected), "{rule}");
    }
}

#[test]
fn a_template_that_is_no_longer_allowed_applies_nothing_and_still_removes() {
    let mut template = template(hpa());
    copy_of_v1(&mut template, true, false);
    let policy = Policy {
        allowed: String::new(),
        ..Policy::default()
    };
    let parents = vec![parent("WorkerDeployment", "parent", &v1_is_current())];
    let copies = Copies::new(&template, &policy, parents, &[version("v2")]).unwrap();
    let expected = [
        ("v1".into(), CopyAction::Remove),
        ("v2".into(), CopyAction::Leave),
    ];
    assert_eq!(copies.plan(&[]), expected);
    assert_eq!(
        copies.readiness(&template.status).reason,
        Reason::InvalidSpec
    );
}

#[test]
fn a_template_is_stalled_by_a_refused_copy_and_not_by_one_that_may_yet_work() {
    for refused in [true, false] {
        let mut status = WorkerResourceTemplateStatus::default();
        let failed = CopyReport::default().failed("no".into());
        status.versions.push(CopyReport { refused, ..failed });
        status.set_ready(&status.readiness(), 1, Default::default());
        assert_eq!(status.conditions.get(STALLED).is_some(), refused);
    }
}

#[test]
fn removals_come_first() {
    let mut template = template(hpa());
    copy_of_v1(&mut template, true, false);
    let actions = with_copies(&template, version("v0"), |copies| copies.plan(&[]));
    assert!(
        matches!(
            actions[..],
            [(_, CopyAction::Remove), (_, CopyAction::Apply(_))]
        ),
        "{actions:?}"
    );
}

#[test]
fn a_template_is_filed_under_its_worker() {
    assert_eq!(
        WorkerResourceTemplate::lookups(&template(hpa())),
        [lookup(Key::new("ns", "app"))]
    );
}

#[test]
fn only_a_kind_that_is_served_and_namespaced_is_copied() {
    let kind = |namespaced| ApiKind {
        namespaced,
        ..ApiKind::namespaced("v1", "Any", "anys")
    };
    let usable = |served| rules::usable_kind(&hpa(), served).map_err(|problem| problem.reason);
    assert_eq!(usable(Some(kind(true))), Ok(kind(true)));
    assert_eq!(usable(Some(kind(false))), Err(Reason::InvalidSpec));
    assert_eq!(usable(None), Err(Reason::KindUnavailable));
}

#[test]
fn each_build_has_one_record_which_moves_only_with_a_change() {
    let at = |second| jiff::Timestamp::from_second(second).unwrap();
    let mut status = WorkerResourceTemplateStatus::default();
    let actions = [("v2", false), ("v1", false), ("v2", false), ("v1", true)];
    for ((build_id, failed), second) in actions.into_iter().zip(1..) {
        assert!(status.readiness().holds);
        let report = CopyReport {
            build_id: build_id.into(),
            apply_error: failed.then(String::new),
            ..Default::default()
        };
        status.record(report, at(second));
    }
    let changed = status.versions.iter().map(|copy| {
        (
            &*copy.build_id,
            copy.last_transition_time.as_ref().unwrap().0,
        )
    });
    assert_eq!(Vec::from_iter(changed), [("v1", at(4)), ("v2", at(1))]);
    assert!(!status.readiness().holds);
}

#[test]
fn only_our_own_and_the_worker_controllers_copies_are_claimed() {
    let cases = [
        (
            Some("WorkerResourceTemplate/hpa"),
            "anyone",
            Provenance::Ours,
        ),
        (None, "uid-v1", Provenance::Ours),
        (None, "template", Provenance::Inherited),
        (
            Some("WorkerResourceTemplate/hpa"),
            "template",
            Provenance::Inherited,
        ),
        (
            Some("WorkerResourceTemplate/other"),
            "uid-v1",
            Provenance::Foreign,
        ),
        (None, "anyone", Provenance::Foreign),
    ];
    let mut child = Child::of(&Default::default(), &json!({}));
    child.controller = Some("uid-v2".into());
    let claim = with_copies(&template(hpa()), version("v2"), |copies| {
        copies.provenance(&child, "v1")
    });
    assert_eq!(claim, Provenance::Foreign, "another version's");
    for (kept_for, controller, expected) in cases {
        let mut child = Child::of(&Default::default(), &json!({}));
        (child.kept_for, child.controller) = (kept_for.map(Into::into), Some(controller.into()));
        assert_eq!(
            with_copies(&template(hpa()), version("v1"), |copies| copies
                .provenance(&child, "v1")),
            expected
        );
    }
}

#[test]
fn an_ownerless_copy_is_taken_back_only_by_the_template_that_it_names() {
    let cases = [
        (Some("WorkerResourceTemplate/hpa"), Provenance::Inherited),
        (Some("WorkerResourceTemplate/other"), Provenance::Foreign),
        (None, Provenance::Foreign),
    ];
    for (kept_for, expected) in cases {
        let mut child = Child::of(&Default::default(), &json!({}));
        child.kept_for = kept_for.map(Into::into);
        let claim = with_copies(&template(hpa()), version("v1"), |copies| {
            copies.provenance(&child, "v1")
        });
        assert_eq!(claim, expected, "{kept_for:?}");
    }
}

#[test]
fn an_autoscaler_counts_from_the_intent_until_its_copy_has_gone() {
    type Edit = fn(&mut Template);
    let pause: Edit = |t| {
        t.meta
            .annotations
            .extend([(PAUSE_ANNOTATION.into(), "true".into())])
    };
    let refuse: Edit = |t| {
        t.status.conditions.set(
            READY,
            &ConditionUpdate::failure(Reason::InvalidSpec, ""),
            1,
            Default::default(),
        )
    };
    let fail: Edit = |t| {
        t.status.conditions.set(
            READY,
            &ConditionUpdate::failure(Reason::ApplyFailed, ""),
            1,
            Default::default(),
        )
    };
    // The last column is whether it counts, and if so whether a sunset waits for it.
    let cases: [(_, _, _, _, Edit, _); 11] = [
        (
            "about to be made",
            Stage::Serving,
            false,
            false,
            |_| {},
            Some(true),
        ),
        (
            "about to be removed",
            Stage::Retiring,
            true,
            false,
            |_| {},
            Some(true),
        ),
        ("removed", Stage::Retiring, false, false, |_| {}, None),
        (
            "cannot be made",
            Stage::Serving,
            false,
            true,
            |_| {},
            Some(false),
        ),
        (
            "cannot be removed",
            Stage::Retiring,
            true,
            true,
            |_| {},
            Some(false),
        ),
        ("paused", Stage::Retiring, true, false, pause, Some(false)),
        (
            "another copy fails",
            Stage::Serving,
            false,
            false,
            fail,
            Some(true),
        ),
        ("refused", Stage::Serving, false, false, refuse, None),
        (
            "refused after it was made",
            Stage::Serving,
            true,
            false,
            refuse,
            Some(false),
        ),
        (
            "deleted",
            Stage::Serving,
            false,
            false,
            |t| t.meta.deleting = true,
            None,
        ),
        (
            "no autoscaler",
            Stage::Serving,
            true,
            false,
            |t| t.spec = Ok(spec("Any", json!({"targetRef": {}}))),
            None,
        ),
    ];
    for (rule, stage, exists, failed, edit, expected) in cases {
        let mut template = template(hpa());
        copy_of_v1(&mut template, exists, failed);
        edit(&mut template);
        let found = copies::autoscaler(
            &template,
            &Workload {
                stage,
                ..version("v1")
            },
            &v1_is_current(),
        );
        assert_eq!(
            found.map(|autoscaler| autoscaler.from_template),
            expected,
            "{rule}"
        );
    }
}

#[test]
fn a_template_is_owned_by_each_living_parent_and_has_one_controller() {
    let (status, mut meta) = (v1_is_current(), Meta::default());
    let mut step = |parents: &[Parent]| {
        meta.owners = copies::owners(&meta, parents)?;
        Some(Vec::from_iter(meta.owners.iter().map(|owner| {
            format!("{} {:?}", owner.uid, owner.controller)
        })))
    };
    let (older, newer) = (
        parent("TemporalWorkerDeployment", "a", &status),
        parent("WorkerDeployment", "b", &status),
    );
    assert_eq!(
        step(&[Parent {
            deleting: true,
            ..older.clone()
        }]),
        None
    );
    assert_eq!(
        step(&[older.clone(), newer.clone()]).unwrap(),
        ["a Some(true)", "b None"]
    );
    assert_eq!(step(&[older, newer]), None);
    assert_eq!(
        step(&[parent("TemporalWorkerDeployment", "c", &status)]).unwrap(),
        ["b None", "c Some(true)"]
    );
}

fn request(object: Value, old: Value) -> Request {
    let spec_of = |object: Value| (!object.is_null()).then(|| object["spec"].clone());
    Request {
        spec: spec_of(object),
        old_spec: spec_of(old),
        ..Request::default()
    }
}

#[test]
fn only_a_new_spec_is_judged() {
    let (valid, broken) = (
        json!({"spec": hpa()}),
        json!({"spec": {"template": {}, "versionStatuses": 1}}),
    );
    assert_eq!(request(Value::Null, valid.clone()).new_spec(), Ok(None));
    assert_eq!(request(broken.clone(), broken.clone()).new_spec(), Ok(None));
    assert_eq!(request(valid, broken.clone()).new_spec(), Ok(Some(hpa())));
    assert!(
        request(broken, Value::Null)
            .new_spec()
            .unwrap_err()
            .contains("versionStatuses")
    );
    assert!(request(json!({}), Value::Null).new_spec().is_err());
}

#[test]
fn a_refusal_says_who_lacks_what() {
    let kind = ApiKind::namespaced("keda.sh/v1alpha1", "ScaledObject", "scaledobjects");
    let mut lacking = admission::rights(&kind, "ns", true);
    lacking.retain(|right| {
        right.verb == "delete" || (right.party == Party::Operator && right.namespace.is_none())
    });
    let [author, operator] =
        ["ann", "op"].map(|name| from_value(json!({"username": name})).unwrap());
    let message = admission::refusal(&lacking, &author, &operator).unwrap();
    assert!(
        message
            .starts_with(r#"User "ann" may not delete scaledobjects.keda.sh in namespace "ns"."#),
        "{message}"
    );
    let second = r#""op", may not delete scaledobjects.keda.sh in namespace "ns", nor list, watch scaledobjects.keda.sh in all"#;
    assert!(message.contains(second), "{message}");
    assert_eq!(admission::refusal(&[], &author, &operator), None);
}

/// JSON made of the keys and values that the rules look for.
fn any_json() -> impl Strategy<Value = Value> {
    let key = "spec|metadata|labels|name|kind|scaleTargetRef|targetRef|selector|matchLabels|metrics|external|metric\
               |triggers|type|namespace|minReplicas|[~/0-9é]{0,2}";
    let text = r"temporal|PodDisruptionBudget|(\{|\}|é|\{\{ \.DeploymentName \}\}){0,4}";
    let leaf = prop_oneof![
        Just(Value::Null),
        (0..2).prop_map(Value::from),
        text.prop_map(Value::from)
    ];
    leaf.prop_recursive(6, 48, 4, move |inner| {
        let fields =
            prop::collection::btree_map(key, inner.clone(), 0..4).prop_map(|fields| json!(fields));
        prop_oneof![3 => fields, 1 => prop::collection::vec(inner, 0..3).prop_map(Value::from)]
    })
}

proptest! {
    #![proptest_config(properties())]

    #[test]
    fn names_are_valid_and_distinct(worker in "[a-z0-9][a-z0-9-]{0,62}", template in "[a-z0-9.-]{1,80}", a in "[\\w.-]{1,63}", b in "[\\w.-]{1,63}") {
        let name = copy_name(&worker, &template, &a);
        prop_assert!(name.len() <= 47 && !name.starts_with('-') && name == crate::workers::naming::dns(&name));
        prop_assert_eq!(name == copy_name(&worker, &template, &b), a == b);
    }

    #[test]
    fn a_value_stays_text_and_other_braces_pass(
        parts in prop::collection::vec(r#"[{} ."\\é:a-z]{0,8}"#, 1..4),
        value in r#"(\{\{ \.DeploymentName \}\}|\{\{temporal_namespace\}\}|["\\{}\n:,])*"#,
    ) {
        let mut text = json!(parts.join("{{ .TemporalNamespace }}"));
        values(&value, false).substitute(&mut text);
        prop_assert_eq!(text, json!(parts.join(&value)));
    }

    #[test]
    fn whatever_is_admitted_renders_with_no_point_left_open(inner in any_json(), metadata in any_json(), keep in any::<bool>()) {
        let mut given = spec("PodDisruptionBudget", inner);
        given.template["metadata"] = if keep { metadata } else { Value::Null };
        let spec = request(json!({"spec": given}), Value::Null).new_spec().unwrap().unwrap();
        if Policy::default().check(&spec).is_ok() {
            let copy = render(spec);
            prop_assert_eq!(&copy["metadata"]["name"], &json!(copy_name("app", "hpa", "v1")));
            let spec = copy["spec"].to_string();
            prop_assert_eq!(spec.matches("\"scaleTargetRef\":").count(), spec.matches("\"scaleTargetRef\":{\"apiVersion\"").count());
        }
    }

    #[test]
    fn a_spec_of_any_shape_is_passed_over_only_if_it_is_unchanged(object in any_json(), old in any_json()) {
        let request = request(object, old);
        let is_judged = request.spec.is_some() && request.spec != request.old_spec;
        prop_assert_eq!(request.new_spec() != Ok(None), is_judged);
    }
}
