use serde_json::{Value, json};

use super::*;
use crate::connection::Connection;
use crate::connection::worker::{ClusterConnection, TemporalConnection};
use crate::namespace::Namespace;
use crate::resource::{Meta, PAUSE_ANNOTATION};
use crate::search_attribute::SearchAttribute;
use crate::workers::TemporalWorkerDeployment;
use crate::workers::template::WorkerResourceTemplate;

fn condition(kind: &str, holds: bool, reason: &str) -> Value {
    json!({
        "type": kind, "status": if holds { "True" } else { "False" }, "reason": reason,
        "message": "", "observedGeneration": 1, "lastTransitionTime": "2030-01-01T00:00:00Z",
    })
}

fn ready() -> Value {
    json!({"conditions": [condition("Ready", true, "Reconciled")]})
}

fn failing(reason: &str) -> Value {
    json!({"conditions": [condition("Ready", false, reason)]})
}

fn stalled() -> Value {
    let reason = "InvalidSpec";
    json!({"conditions": [condition("Ready", false, reason), condition(STALLED, true, reason)]})
}

/// `key` is `namespace/name`.
fn resource<K: Kind>(key: &str, spec: Value, status: Value) -> Resource<K> {
    let (namespace, name) = key.split_once('/').unwrap();
    Resource {
        meta: Meta {
            key: Key::new(namespace, name),
            generation: 1,
            ..Meta::default()
        },
        spec: Ok(serde_json::from_value(spec).unwrap()),
        status: serde_json::from_value(status).unwrap(),
    }
}

fn connection(key: &str, status: Value) -> Resource<Connection> {
    resource(key, json!({"address": "temporal:7233"}), status)
}

fn namespace(key: &str, connection: &str, status: Value) -> Resource<Namespace> {
    resource(key, json!({"connectionRef": {"name": connection}}), status)
}

fn worker(key: &str, connection: &str, status: Value) -> Resource<TemporalWorkerDeployment> {
    let spec = json!({
        "workerOptions": {"connectionRef": {"name": connection}, "temporalNamespace": "default"},
        "rollout": {"strategy": "AllAtOnce"},
        "sunset": {},
        "template": {"spec": {"containers": [{"name": "worker", "image": "orders:v1"}]}},
    });
    resource(key, spec, status)
}

fn keys<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Vec<String> {
    Vec::from_iter(entries.into_iter().map(|entry| entry.key.to_string()))
}

#[test]
fn a_resource_is_named_while_it_is_not_ready_or_is_deleted() {
    let mut deleted = connection("a/deleted", ready());
    deleted.meta.deleting = true;
    let mut edited = connection("a/edited", stalled());
    edited.meta.generation = 2;
    let mut census = Census::default();
    let (fine, invalid) = (
        connection("a/fine", ready()),
        connection("a/invalid", stalled()),
    );
    for one in [deleted, edited, fine, invalid] {
        census.add(&one);
    }
    let named = census.roll(10).named;
    let said = named
        .iter()
        .map(|it| (&*it.key.name, it.not_ready.as_deref(), it.stalled));
    assert_eq!(
        Vec::from_iter(said),
        [
            ("deleted", None, false),
            ("edited", Some(""), false),
            ("invalid", Some("InvalidSpec"), true),
        ]
    );
}

#[test]
fn the_outage_of_a_cluster_connection_explains_its_users_and_not_those_of_a_namesake() {
    let unanswered = || failing("TemporalStateFetchFailed");
    let (spec, down) = (
        json!({"hostPort": "temporal:7233"}),
        failing("ConnectionFailed"),
    );
    let mut user = worker("a/user", "", unanswered());
    let typed = json!({"objectRef": {"kind": "ClusterConnection", "name": "prod"}});
    user.spec.as_mut().unwrap().worker_options.connection_ref =
        serde_json::from_value(typed).unwrap();
    let mut census = Census::default();
    census.add(&resource::<ClusterConnection>("/prod", spec, down));
    census.add(&user);
    census.add(&worker("a/other", "prod", unanswered()));
    let named = census.roll(10).named;
    let explained = named.iter().filter(|it| it.outage.is_some());
    assert_eq!(keys(explained), ["prod", "a/user"]);
}

#[test]
fn an_outage_explains_only_what_depends_on_that_connection() {
    let mut census = Census::default();
    let waiting = || failing("ConnectionNotReady");
    let unanswered = || failing("TemporalStateFetchFailed");
    census.add(&connection("a/down", failing("ConnectionFailed")));
    census.add(&connection("a/twin", failing("HealthCheckFailed")));
    census.add(&connection("a/locked", failing("Unauthenticated")));
    census.add(&connection("a/up", ready()));
    let twin = json!({"hostPort": "temporal:7233"});
    census.add(&resource::<TemporalConnection>("a/twin", twin, ready()));

    census.add(&namespace("a/cut-off", "down", waiting()));
    census.add(&namespace("a/cut-off-by-twin", "twin", waiting()));
    census.add(&namespace("a/invalid", "down", stalled()));
    census.add(&namespace("a/locked-out", "locked", waiting()));
    census.add(&namespace(
        "b/elsewhere",
        "down",
        failing("ConnectionNotFound"),
    ));
    let attribute = json!({
        "connectionRef": {"name": "up"}, "namespaceRef": {"name": "cut-off"},
        "name": "Customer", "type": "Keyword",
    });
    let behind = failing("NamespaceNotReady");
    census.add(&resource::<SearchAttribute>(
        "a/attribute",
        attribute,
        behind,
    ));

    census.add(&worker("a/worker", "down", unanswered()));
    census.add(&worker("a/uses-the-other-twin", "twin", unanswered()));
    let mut moved = unanswered();
    moved["deprecatedVersions"] =
        json!([{"buildID": "v1", "status": "Draining", "connection": "down"}]);
    census.add(&worker("a/moved", "up", moved));
    let template = json!({
        "workerDeploymentRef": {"name": "worker"},
        "template": {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget"},
    });
    let failed = failing("ApplyFailed");
    census.add(&resource::<WorkerResourceTemplate>(
        "a/template",
        template,
        failed,
    ));

    let named = census.roll(100).named;
    let outages = named
        .iter()
        .filter_map(|it| Some((&*it.key.name, it.outage.as_deref()?)));
    assert_eq!(
        BTreeMap::from_iter(outages),
        BTreeMap::from([
            ("down", "down"),
            ("twin", "twin"),
            ("cut-off", "down"),
            ("cut-off-by-twin", "twin"),
            ("attribute", "down"),
            ("worker", "down"),
            ("template", "down"),
        ])
    );
    assert_eq!(
        keys(named.iter().filter(|it| it.unreachable)),
        ["a/down", "a/twin"]
    );
}

#[test]
fn past_the_limit_causes_come_first_and_namespaces_take_turns() {
    let roll = |limit| {
        let mut census = Census::default();
        for number in (0..3).rev() {
            let (own, behind) = (format!("a/own-{number}"), format!("a/behind-{number}"));
            census.add(&connection(&own, stalled()));
            census.add(&namespace(&behind, "own-0", failing("ConnectionNotReady")));
        }
        census.add(&worker("a/settled", "own-0", ready()));
        census.add(&connection("a/unreachable", failing("ConnectionFailed")));
        let mut held = ready();
        held["waitingFor"] = "Handback".into();
        census.add(&worker("z/held", "temporal", held));
        census.roll(limit)
    };
    let few = roll(3);
    assert_eq!(keys(&few.named), ["a/unreachable", "z/held", "a/own-0"]);
    assert_eq!(
        few.unnamed,
        BTreeMap::from([
            (Priority::Troubled, 2),
            (Priority::Settled, 1),
            (Priority::Dependant, 3),
        ])
    );
    assert_eq!(keys(&roll(7).named[5..]), ["a/settled", "a/behind-0"]);
    assert_eq!(roll(9).unnamed, BTreeMap::new());
}

#[test]
fn a_workers_phase_follows_its_status() {
    let waiting_for = |what: &str, mut status: Value| {
        status["waitingFor"] = what.into();
        status
    };
    let cases = [
        (ready(), "Complete"),
        (json!({}), "Blocked"),
        (failing("ConnectionNotFound"), "Blocked"),
        (waiting_for("Pause", failing("Ramping")), "Pause"),
        (waiting_for("Handback", ready()), "Handback"),
        (waiting_for("NewBuild", stalled()), "Failed"),
    ];
    for (status, phase) in cases {
        let summary = WorkerSummary::of(&worker("a/orders", "temporal", status));
        assert_eq!(summary.phase.to_string(), phase);
    }
}

#[test]
fn a_worker_reports_its_ramp_its_old_builds_and_its_current_build() {
    let status = json!({
        "targetVersion": {"buildID": "v5", "status": "Ramping", "rampPercentage": 25},
        "deprecatedVersions": [
            {"buildID": "v1", "status": "Inactive"},
            {"buildID": "v2", "status": "Draining", "drainingSince": "2030-01-02T00:00:00Z"},
            {"buildID": "v3", "status": "Draining", "drainingSince": "2030-01-01T00:00:00Z"},
        ],
        "waitingFor": "Pause",
        "conditions": [condition("CurrentVersionHealthy", false, "WaitingForPods")],
    });
    let mut orders = worker("a/orders", "temporal", status);
    let expected = WorkerSummary {
        phase: RolloutPhase::Waiting(crate::workers::status::WaitingFor::Pause),
        ramp: 0.25,
        current_build_healthy: Some(false),
        unserved_builds: 0,
        old_builds: 3,
        draining_since: Some("2030-01-01T00:00:00Z".parse().unwrap()),
    };
    assert_eq!(WorkerSummary::of(&orders), expected);

    // Nothing looks at a paused worker's pods, so what its status says of them may be old.
    orders
        .meta
        .annotations
        .insert(PAUSE_ANNOTATION.into(), "true".into());
    let paused = WorkerSummary {
        phase: RolloutPhase::Suspended,
        current_build_healthy: None,
        ..expected
    };
    assert_eq!(WorkerSummary::of(&orders), paused);
}
