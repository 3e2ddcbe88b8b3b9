use serde_json::{Value, from_value, json};

use super::disks::{self, DiskAction, Moment};
use super::{objects, *};
use crate::connection::pods::{PodConnection, SecretKey};
use crate::connection::trust::Signer;
use crate::resource::{Key, Meta};
use crate::workers::child::{Child, KEPT_FOR, Provenance};
use crate::workers::controlled_by;
use crate::workers::fixtures::template;
use crate::workers::pod::Imports;
use crate::workers::pool::live::LiveSet;

fn spec(policy: Value) -> WorkerPoolSpec {
    from_value(json!({
        "workerOptions": {"connectionRef": {"name": "temporal"}, "temporalNamespace": "orders"},
        "template": template("app:v1"),
        "persistentVolumeClaimRetentionPolicy": policy,
    }))
    .unwrap()
}

fn pool() -> Resource<WorkerPool> {
    let meta = Meta {
        key: Key::new("ns", "files"),
        uid: "pool".into(),
        ..Meta::default()
    };
    Resource {
        meta,
        spec: Ok(spec(Value::Null)),
        status: Default::default(),
    }
}

fn stateful_set(spec: &WorkerPoolSpec) -> Value {
    let (key, connection) = (&pool().meta.key, &PodConnection::default());
    let template = objects::pod_template(key, spec, connection, &Imports::new(), None);
    objects::stateful_set(&pool(), spec, &template)
}

#[test]
fn a_containers_own_key_wins_only_once_the_pods_restart_anyway() {
    let api_key = Some(SecretKey {
        secret: "wide".into(),
        key: "key".into(),
    });
    let connection = PodConnection {
        api_key,
        ..PodConnection::default()
    };
    let with = |image: &str, env: Value| {
        let template =
            json!({"spec": {"containers": [{"name": "worker", "image": image, "env": env}]}});
        WorkerPoolSpec {
            template: serde_json::from_value(template).unwrap(),
            ..spec(Value::Null)
        }
    };
    let wired = |spec: &WorkerPoolSpec, live: Option<&Child>| {
        objects::pod_template(&pool().meta.key, spec, &connection, &Imports::new(), live)
    };
    // Format 1 dropped the container's own key, which left what a container without one gets.
    let before = wired(&with("app:v1", json!([])), None);
    let set = objects::stateful_set(&pool(), &spec(Value::Null), &before);
    let live = Child::of(&Default::default(), &set);
    let own = json!([{"name": "TEMPORAL_API_KEY", "value": "narrow"}]);
    assert_eq!(wired(&with("app:v1", own.clone()), Some(&live)), before);
    let after = json!(wired(&with("app:v2", own), Some(&live))).to_string();
    assert!(
        after.contains("narrow") && !after.contains("wide"),
        "{after}"
    );
}

#[test]
fn pods_keep_a_ca_that_did_not_sign_the_server_while_one_is_ready() {
    let ca = SecretKey {
        secret: "issuer".into(),
        key: "ca.crt".into(),
    };
    let mut connection = PodConnection {
        ca: Some(ca.clone()),
        ..PodConnection::default()
    };
    let (pool, spec) = (pool(), spec(Value::Null));
    let wired = |connection: &PodConnection, live: Option<&Child>| {
        objects::pod_template(&pool.meta.key, &spec, connection, &Imports::new(), live)
    };
    let before = wired(&connection, None);
    connection.offer(ca, "-----BEGIN CERTIFICATE-----");
    connection.follow_signer(Signer::System);
    let corrected = wired(&connection, None);
    assert_ne!(corrected, before);
    for (ready, expected) in [(1, &before), (0, &corrected)] {
        let mut set = objects::stateful_set(&pool, &spec, &before);
        set["status"] = json!({"replicas": 2, "readyReplicas": ready});
        let live = Child::of(&Default::default(), &set);
        assert_eq!(&wired(&connection, Some(&live)), expected);
    }
}

#[test]
fn every_spelling_of_retain_gives_the_same_stateful_set() {
    let unset = stateful_set(&spec(Value::Null));
    let retain = json!({"whenDeleted": "Retain", "whenScaled": "Retain"});
    assert_eq!(
        unset["spec"]["persistentVolumeClaimRetentionPolicy"],
        retain
    );
    for policy in [json!({}), json!({"whenScaled": ""}), retain] {
        assert_eq!(stateful_set(&spec(policy)), unset);
    }
}

#[test]
fn the_count_never_goes_out_without_the_policy() {
    let deleting = spec(json!({"whenScaled": "Delete"}));
    let live = LiveSet::of(&Child::of(&Default::default(), &stateful_set(&deleting)));
    assert_eq!(live.policy_patch(&deleting), None);
    assert!(
        live.policy_patch(&spec(Value::Null)).is_some(),
        "the policy alone"
    );
    let patch = live
        .policy_patch(&WorkerPoolSpec {
            replicas: 0,
            ..spec(Value::Null)
        })
        .unwrap();
    let retain = json!({"whenDeleted": "Retain", "whenScaled": "Retain"});
    assert_eq!(
        patch,
        json!({"spec": {"replicas": 0, "persistentVolumeClaimRetentionPolicy": retain}})
    );
}

#[test]
fn it_is_ready_only_when_every_pod_is_new_and_ready() {
    let cases = [
        (true, 2, 2, 2, "Every pod"),
        (false, 2, 2, 2, "has not acted"),
        (true, 1, 1, 1, "1 of 2 pods exist"),
        (true, 3, 2, 2, "Scaling down"),
        (true, 2, 1, 2, "1 are ready"),
        (true, 2, 2, 1, "1 run the present"),
    ];
    for (observed, pods, ready, updated, expected) in cases {
        let set = LiveSet {
            replicas: 2,
            observed,
            pods,
            ready,
            updated,
            ..LiveSet::default()
        };
        let finding = status::readiness(&crate::resource::Key::new("team", "files"), &set, None);
        assert!(finding.message.contains(expected), "{finding:?}");
        assert_eq!(finding.holds, expected == "Every pod");
    }
}

/// A StatefulSet's selector cannot be changed, so it is a stored format.
#[test]
fn a_pool_is_one_pod_with_its_disks_under_one_label() {
    let mut spec = spec(Value::Null);
    spec.volume_claim_templates = from_value(json!([{"metadata": {"name": "data"}}])).unwrap();
    let (set, service) = (stateful_set(&spec), objects::service(&pool()));
    assert_eq!(set["spec"]["replicas"], 1);
    assert_eq!(
        set["spec"]["volumeClaimTemplates"][0]["metadata"]["name"],
        "data"
    );
    let label = json!({"temporal.io/worker-pool": "files"});
    assert_eq!(
        set["metadata"]["labels"]["temporal.io/worker-pool"],
        "files"
    );
    assert_eq!(set["spec"]["selector"]["matchLabels"], label);
    assert_eq!(set["spec"]["template"]["metadata"]["labels"], label);
    assert_eq!(service["spec"]["selector"], label);
}

#[test]
fn only_what_this_very_pool_controls_is_its_own() {
    let cases = [
        (Some("pool"), Provenance::Ours),
        (Some("earlier"), Provenance::Foreign),
        (None, Provenance::Foreign),
    ];
    for (controller, expected) in cases {
        let mut child = Child::of(&Default::default(), &json!({}));
        child.controller = controller.map(Into::into);
        assert_eq!(
            objects::provenance(&pool(), &child),
            expected,
            "{controller:?}"
        );
    }
}

#[test]
fn only_an_ownerless_object_with_the_pools_mark_and_selector_is_taken_back() {
    type Edit = fn(&mut Value);
    let cases: [(&str, Edit, bool); 6] = [
        ("as restored", |_| {}, true),
        (
            "labels alone",
            |o| o["metadata"]["annotations"] = json!({}),
            false,
        ),
        (
            "another pool's",
            |o| o["metadata"]["annotations"][KEPT_FOR] = json!("WorkerPool/other"),
            false,
        ),
        (
            "other pods",
            |o| o["spec"]["selector"] = json!({"app": "web"}),
            false,
        ),
        (
            "controlled",
            |o| o["metadata"]["ownerReferences"] = json!([controlled_by(&pool().reference())]),
            false,
        ),
        (
            "being deleted",
            |o| o["metadata"]["deletionTimestamp"] = json!("2030-01-01T00:00:00Z"),
            false,
        ),
    ];
    for (rule, edit, expected) in cases {
        for mut object in [stateful_set(&spec(Value::Null)), objects::service(&pool())] {
            object["metadata"]["ownerReferences"] = json!([]);
            edit(&mut object);
            let child = Child::of(&from_value(object["metadata"].clone()).unwrap(), &object);
            let found = objects::is_orphan_of(&pool().meta.key, &child);
            assert_eq!(found, expected, "{rule}");
        }
    }
}

#[test]
fn disks_go_with_the_pool_only_under_when_deleted() {
    for (field, expected) in [("whenDeleted", true), ("whenScaled", false)] {
        let spec = spec(json!({field: "Delete"}));
        assert_eq!(spec.deletes_disks_with_pool(), expected, "{field}");
    }
}

#[test]
fn claims_are_freed_only_once_kubernetes_has_acted_on_retain() {
    use DiskAction::{AwaitKubernetes, ForgetOwnership, FreeClaims, RecordOwnership, SetPolicy};
    use Moment::{Applied, BeforeApply, Deleted, NotApplied};

    let (retain, delete) = (&spec(Value::Null), &spec(json!({"whenDeleted": "Delete"})));
    let live = |spec: &WorkerPoolSpec, observed| LiveSet {
        uid: "set".into(),
        replicas: spec.replicas,
        retention: spec.retention(),
        observed,
        ..LiveSet::default()
    };
    let (retaining, unseen, deleting) = (
        &live(retain, true),
        &live(retain, false),
        &live(delete, true),
    );
    let set_policy = || SetPolicy {
        uid: "set".into(),
        patch: deleting.policy_patch(retain).unwrap(),
    };
    let free = || vec![FreeClaims { uid: "set".into() }, ForgetOwnership];
    let cases = [
        (BeforeApply, delete, false, vec![RecordOwnership]),
        (BeforeApply, delete, true, vec![]),
        (BeforeApply, retain, false, vec![]),
        (Applied(deleting), delete, true, vec![]),
        (Applied(unseen), retain, true, vec![]),
        (Applied(retaining), retain, true, free()),
        (Applied(retaining), retain, false, vec![]),
        (NotApplied(deleting), retain, true, vec![set_policy()]),
        (NotApplied(retaining), retain, true, free()),
        (
            Deleted(deleting),
            retain,
            true,
            vec![set_policy(), AwaitKubernetes],
        ),
        (Deleted(unseen), retain, true, vec![AwaitKubernetes]),
        (Deleted(retaining), retain, false, free()),
        (Deleted(deleting), delete, true, vec![]),
    ];
    for (number, (moment, spec, owns_disks, expected)) in cases.into_iter().enumerate() {
        assert_eq!(
            disks::plan(moment, spec, owns_disks),
            expected,
            "case {number}"
        );
    }
}

#[test]
fn a_set_is_observed_only_at_its_present_generation() {
    let meta = from_value(json!({"generation": 2})).unwrap();
    for (seen, expected) in [(1, false), (2, true)] {
        let set = json!({"spec": {"serviceName": "files"}, "status": {"observedGeneration": seen}});
        assert_eq!(LiveSet::of(&Child::of(&meta, &set)).observed, expected);
    }
}

#[test]
fn the_status_counts_the_pods_that_exist() {
    let set = LiveSet {
        replicas: 4,
        pods: 3,
        ready: 2,
        updated: 1,
        ..LiveSet::default()
    };
    let mut status = WorkerPoolStatus::default();
    status.count("files", &set);
    assert_eq!(
        json!(status),
        json!({"replicas": 3, "readyReplicas": 2, "updatedReplicas": 1, "selector": "temporal.io/worker-pool=files"})
    );
}

#[test]
fn a_pool_is_filed_under_its_connection() {
    assert_eq!(
        WorkerPool::lookups(&pool()),
        [Lookup::connection(Key::new("ns", "temporal"))]
    );
}
