//! How a pool's StatefulSet and Service are made.

use std::collections::BTreeMap;
use std::fmt::Display;

use k8s_openapi::api::core::v1::PodTemplateSpec;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;
use serde_json::{Value, json};

use super::WorkerPool;
use super::live::{LiveSet, POLICY, POOL_LABEL};
use super::spec::WorkerPoolSpec;
use super::subset::is_within;
use crate::connection::pods::PodConnection;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{Key, Resource};
use crate::workers::child::{ApiKind, Child, ChildOwner, Provenance};
use crate::workers::controlled_by;
use crate::workers::pod::{CONNECTION_HASH, Imports, Wiring, keeps_own_credentials, wired_address};

pub fn stateful_sets() -> ApiKind {
    ApiKind::namespaced("apps/v1", "StatefulSet", "statefulsets")
}

pub fn services() -> ApiKind {
    ApiKind::namespaced("v1", "Service", "services")
}

/// The labels of a pool's pods, which Kubernetes also gives their claims.
pub fn selector(pool: &str) -> BTreeMap<String, String> {
    BTreeMap::from([(POOL_LABEL.into(), pool.into())])
}

pub fn not_applied(kind: &ApiKind, pool: &Key, cause: impl Display) -> Problem {
    let message = format!("Cannot apply {} {}: {cause}", kind.kind, pool.name);
    Problem::transient(Reason::ApplyFailed, message)
}

/// Whether the object was made for a pool of this name and has no controller, as after a restore or
/// an uninstall. One that an earlier pool still controls is about to go with that pool.
pub fn is_orphan_of(pool: &Key, child: &Child) -> bool {
    let is_marked = child.kept_for.as_deref() == Some(&*ChildOwner::of::<WorkerPool>(pool).0.name);
    let selected = &child.content()["spec"]["selector"];
    let selects_our_pods =
        *selected.get("matchLabels").unwrap_or(selected) == json!(selector(&pool.name));
    is_marked && selects_our_pods && child.controller.is_none() && !child.deleting
}

/// A pool owns only the objects that it controls, so it must take an orphan back first.
pub fn provenance(pool: &Resource<WorkerPool>, child: &Child) -> Provenance {
    if child.controller.as_ref() == Some(&pool.meta.uid) {
        Provenance::Ours
    } else {
        Provenance::Foreign
    }
}

fn object(pool: &Resource<WorkerPool>, kind: &ApiKind, spec: Value) -> Value {
    let key = &pool.meta.key;
    let labelled = ObjectMeta {
        labels: Some(selector(&key.name)),
        ..ObjectMeta::default()
    };
    let meta = ChildOwner::of::<WorkerPool>(key).mark(
        labelled,
        &key.name,
        controlled_by(&pool.reference()),
    );
    json!({"apiVersion": kind.api_version, "kind": kind.kind, "metadata": meta, "spec": spec})
}

pub fn service(pool: &Resource<WorkerPool>) -> Value {
    object(
        pool,
        &services(),
        json!({"clusterIP": "None", "selector": selector(&pool.meta.key.name)}),
    )
}

/// `live` is the StatefulSet, if there is one. Where format 1 put the connection's credentials in
/// place of a container's own, its pods stay so until they restart for another change.
pub fn pod_template(
    pool: &Key,
    spec: &WorkerPoolSpec,
    connection: &PodConnection,
    imports: &Imports,
    live: Option<&Child>,
) -> PodTemplateSpec {
    let mut template = PodTemplateSpec::clone(&spec.template);
    let labels = &mut template.metadata.get_or_insert_default().labels;
    labels.get_or_insert_default().extend(selector(&pool.name));
    let kept = live.and_then(|live| with_running_ca(spec, connection, live));
    let wiring = Wiring {
        connection: kept.as_ref().unwrap_or(connection),
        temporal_namespace: &spec.worker_options.temporal_namespace,
        version: None,
    };
    let mut as_before = template.clone();
    wiring.apply(&mut template, imports);
    if let Some(live) = live.filter(|_| keeps_own_credentials(&template)) {
        let running = &live.content()["spec"]["template"];
        let is_format_1 = PodTemplateSpec::deserialize(running)
            .is_ok_and(|running| !keeps_own_credentials(&running));
        wiring.apply_as_format_1(&mut as_before);
        if is_format_1 && is_within(&json!(as_before), running, false) {
            return as_before;
        }
    }
    template
}

/// Returns the connection as the pods have it, if it differs only by a CA that they may keep.
fn with_running_ca(
    spec: &WorkerPoolSpec,
    connection: &PodConnection,
    live: &Child,
) -> Option<PodConnection> {
    let (set, content) = (LiveSet::of(live), live.content());
    let running = &content["spec"]["template"]["metadata"]["annotations"][CONNECTION_HASH];
    let tolerated = connection.tolerated(set.pods == 0 || set.ready > 0);
    tolerated.into_iter().find(|connection| {
        let wiring = Wiring {
            connection,
            temporal_namespace: &spec.worker_options.temporal_namespace,
            version: None,
        };
        *running == wiring.hash()
    })
}

/// The count and the policy are in one write, so a scale-down never runs under the old policy.
pub fn stateful_set(
    pool: &Resource<WorkerPool>,
    spec: &WorkerPoolSpec,
    template: &PodTemplateSpec,
) -> Value {
    let name = &*pool.meta.key.name;
    let mut set = json!({
        "replicas": spec.replicas,
        POLICY: spec.retention(),
        "serviceName": name,
        // Workers need no order, and in order one pod that is not ready would block all scaling.
        "podManagementPolicy": "Parallel",
        "selector": {"matchLabels": selector(name)},
        "template": template,
    });
    if !spec.volume_claim_templates.is_empty() {
        set["volumeClaimTemplates"] = json!(spec.volume_claim_templates);
    }
    object(pool, &stateful_sets(), set)
}

/// Returns the address that the StatefulSet's pods dial.
pub fn dialled_address(set: &Child) -> Option<String> {
    let template = PodTemplateSpec::deserialize(&set.content()["spec"]["template"]).ok()?;
    wired_address(&template).map(String::from)
}
