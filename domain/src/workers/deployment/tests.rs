use serde_json::{Value, from_value, json};

use super::*;
use crate::workers::fixtures::{spec, template};

fn owner(uid: &str, controller: bool) -> OwnerReference {
    OwnerReference {
        name: "app".into(),
        uid: uid.into(),
        controller: controller.then_some(true),
        ..OwnerReference::default()
    }
}

fn with_blueprint<T>(fields: Value, address: &str, then: impl FnOnce(Blueprint) -> T) -> T {
    then(Blueprint {
        namespace: "shop",
        owner: &owner("us", true),
        desired: &DesiredWorker::of("app", &spec(fields)).unwrap(),
        connection: &PodConnection {
            address: address.into(),
            ..PodConnection::default()
        },
    })
}

fn created(fields: Value) -> Deployment {
    with_blueprint(fields, "first:1", |blueprint| {
        blueprint.create("app-v1", "v1", 3, &Imports::new())
    })
}

fn summary(deployment: &Deployment) -> Workload {
    Workload::of(deployment).unwrap()
}

#[test]
fn only_pods_that_do_not_connect_lose_a_ca_that_did_not_sign_the_server() {
    use crate::connection::pods::SecretKey;
    use crate::connection::trust::Signer;

    let ca = SecretKey {
        secret: "client".into(),
        key: "ca.crt".into(),
    };
    let released = PodConnection {
        ca: Some(ca.clone()),
        ..PodConnection::default()
    };
    let mut unknown = released.clone();
    unknown.offer(ca, "-----BEGIN CERTIFICATE-----");
    let (mut public, mut private) = (unknown.clone(), unknown.clone());
    public.follow_signer(Signer::System);
    private.follow_signer(Signer::Given(0));
    for (made_with, now, connects, stays) in [
        (&released, &private, false, true),
        (&released, &unknown, false, true),
        (&released, &public, true, true),
        (&released, &public, false, false),
        (&public, &unknown, false, true),
        (&public, &private, true, false),
    ] {
        with_blueprint(json!({}), "first:1", |blueprint| {
            let made = (blueprint.using(made_with)).create("app-v1", "v1", 1, &Imports::new());
            let suits = blueprint.using(now).suits(&summary(&made), connects);
            assert_eq!(suits, stays, "{made_with:?} to {now:?}, {connects}");
        });
    }
}

#[test]
fn a_new_deployment_is_ours_and_needs_no_edit() {
    with_blueprint(json!({"minReadySeconds": 5}), "first:1", |blueprint| {
        let deployment = blueprint.create("app-v1", "v1", 3, &Imports::new());
        let expected = Workload {
            name: "app-v1".into(),
            worker: "app".into(),
            build_id: "v1".into(),
            owner: Some("us".into()),
            proven: true,
            replicas: 3,
            binding: Binding {
                address: Some("first:1".into()),
                ..Binding::default()
            },
            applied: Applied {
                template: Some(blueprint.desired.template_hash.clone()),
                connection: Some(blueprint.connection_hash("v1")),
                settings: Some(fingerprint(&blueprint.desired.groups[0].settings)),
                credentials: None,
            },
            ..Workload::default()
        };
        assert_eq!(
            Workload::by_worker(&deployment),
            Some(("app".into(), expected))
        );

        let labels = json!({"temporal.io/deployment-name": "app", "temporal.io/build-id": "v1"});
        let written = json!(deployment);
        assert_eq!(written["metadata"]["namespace"], "shop");
        assert_eq!(written["spec"]["selector"]["matchLabels"], labels);
        assert_eq!(written["spec"]["template"]["metadata"]["labels"], labels);
        assert_eq!(written["spec"]["minReadySeconds"], 5);
    });
}

#[test]
fn a_templates_annotations_are_copied_but_cannot_set_our_record() {
    let mut annotated = json!(template("app:v1"));
    annotated["metadata"] =
        json!({"annotations": {"team": "a", STAGE: "retiring", INHERITED: "true"}});
    let deployment = created(json!({"template": annotated}));
    assert_eq!(json!(deployment)["metadata"]["annotations"]["team"], "a");
    let workload = summary(&deployment);
    assert_eq!(
        (workload.stage, workload.inherited),
        (Stage::Serving, false)
    );
}

#[test]
fn an_edit_changes_only_what_it_names() {
    let none = Edit::default;
    let cases = [
        (none(), 3, "app:v1", "first:1"),
        (
            Edit {
                replicas: Some(0),
                ..none()
            },
            0,
            "app:v1",
            "first:1",
        ),
        (
            Edit {
                connection: true,
                ..none()
            },
            3,
            "app:v1",
            "second:1",
        ),
        (
            Edit {
                template: true,
                ..none()
            },
            3,
            "app:v2",
            "second:1",
        ),
    ];
    for (edit, replicas, image, address) in cases {
        let mut deployment = created(json!({}));
        let before = summary(&deployment).applied.connection;
        with_blueprint(
            json!({"template": template("app:v2")}),
            "second:1",
            |blueprint| blueprint.edit(&mut deployment, "v1", &edit, &Imports::new()),
        );
        let container = &json!(deployment.spec.template)["spec"]["containers"][0];
        assert_eq!(deployment.spec.replicas, Some(replicas), "{edit:?}");
        assert_eq!(container["image"], image, "{edit:?}");
        assert_eq!(container["env"][0]["value"], address, "{edit:?}");
        let unchanged = summary(&deployment).applied.connection == before;
        assert_eq!(unchanged, address == "first:1", "{edit:?}");
    }
}

#[test]
fn a_zero_of_ours_is_recorded_before_it_is_set_and_until_it_is_lifted() {
    let retired = Stage::Retired(Timestamp::UNIX_EPOCH);
    let edit = |replicas, stage, connection| Edit {
        replicas,
        stage,
        connection,
        ..Edit::default()
    };
    assert_eq!(
        edit(Some(0), Some(retired), false).steps(Stage::Serving),
        [edit(None, Some(retired), false), edit(Some(0), None, false)]
    );
    assert_eq!(
        edit(Some(1), Some(Stage::Revived), true).steps(retired),
        [
            edit(None, None, true),
            edit(Some(1), None, false),
            edit(None, Some(Stage::Revived), false)
        ]
    );
    let without_a_size = edit(None, Some(Stage::Serving), true);
    assert_eq!(without_a_size.steps(retired), [without_a_size]);
}

#[test]
fn a_deployment_that_lost_its_owner_is_taken_back_as_it_runs() {
    let mut deployment = created(json!({}));
    remove_owner(&mut deployment, "us");
    assert_eq!(deployment.metadata.owner_references, None);
    let before = summary(&deployment);
    with_blueprint(json!({}), "first:1", |blueprint| {
        blueprint.adopt(&mut deployment, "v1")
    });
    let expected = Workload {
        owner: Some("us".into()),
        taken_over: true,
        ..before
    };
    assert_eq!(summary(&deployment), expected);
}

#[test]
fn stages_are_a_stored_format() {
    let cases = [
        (Stage::Revived, Some("revived")),
        (Stage::Retiring, Some("retiring")),
        (
            Stage::Retired(Timestamp::UNIX_EPOCH),
            Some("retired 1970-01-01T00:00:00Z"),
        ),
        (Stage::Serving, None),
    ];
    let mut deployment = created(json!({}));
    for (stage, text) in cases {
        resize(
            &mut deployment,
            &Edit {
                stage: Some(stage),
                ..Edit::default()
            },
        );
        let notes = &json!(deployment)["metadata"]["annotations"];
        assert_eq!(notes["temporal.io/stage"].as_str(), text);
        assert_eq!(summary(&deployment).stage, stage);
    }
}

#[test]
fn healthy_means_available_with_a_pod_at_this_generation() {
    let cases = [
        ("serving", 2, 1, "Available", "True", true),
        ("before a change was seen", 1, 1, "Available", "True", false),
        ("at zero", 2, 0, "Available", "True", false),
        ("with too few pods", 2, 1, "Available", "False", false),
        ("only progressing", 2, 1, "Progressing", "True", false),
    ];
    for (rule, observed, available, kind, status, healthy) in cases {
        let mut deployment = created(json!({}));
        deployment.metadata.generation = Some(2);
        deployment.status = from_value(json!({
            "observedGeneration": observed, "availableReplicas": available,
            "conditions": [{"type": kind, "status": status}],
        }))
        .unwrap();
        assert_eq!(
            summary(&deployment).healthy_since.is_some(),
            healthy,
            "{rule}"
        );
    }
}

#[test]
fn a_takeover_changes_only_metadata() {
    for runs_template in [true, false] {
        let mut deployment = created(json!({}));
        deployment.metadata.annotations = None;
        assert!(summary(&deployment).inherited);
        deployment.metadata.owner_references = Some(vec![owner("theirs", true)]);
        let spec = deployment.spec.clone();
        with_blueprint(json!({}), "second:1", |blueprint| {
            blueprint.adopt(&mut deployment, "v1");
            if runs_template {
                record_template(&mut deployment, blueprint.desired);
            }
            let Workload {
                owner,
                inherited,
                applied,
                ..
            } = summary(&deployment);
            assert_eq!((owner.as_deref(), inherited), (Some("us"), true));
            assert_eq!(applied.connection, Some(blueprint.connection_hash("v1")));
            assert_eq!(applied.template.is_some(), runs_template);
        });
        assert_eq!(deployment.spec, spec);
    }
}

#[test]
fn a_handover_replaces_the_controller_and_keeps_other_owners() {
    let mut deployment = Deployment::default();
    deployment.metadata.owner_references = Some(vec![
        owner("theirs", true),
        owner("other", false),
        owner("us", false),
    ]);
    set_controller(&mut deployment, &owner("us", true));
    assert_eq!(
        deployment.metadata.owner_references.unwrap(),
        [owner("other", false), owner("us", true)]
    );
}

#[test]
fn only_a_deployment_that_exists_is_paused() {
    with_blueprint(
        json!({"deployment": {"paused": true}}),
        "first:1",
        |blueprint| {
            let mut deployment = blueprint.create("app-v1", "v1", 1, &Imports::new());
            assert_eq!(deployment.spec.paused, None);
            let edit = Edit {
                settings: true,
                ..Edit::default()
            };
            blueprint.edit(&mut deployment, "v1", &edit, &Imports::new());
            assert_eq!(deployment.spec.paused, Some(true));
            with_blueprint(json!({}), "first:1", |resumed| {
                resumed.edit(&mut deployment, "v1", &edit, &Imports::new());
            });
            assert_eq!(deployment.spec.paused, None);
        },
    );
}
