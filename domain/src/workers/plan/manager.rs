//! Who may change the routing, and which manager identities are ours.

use super::Observed;
use crate::digest;
use crate::workers::spec::Strategy;
use crate::workers::status::encode_token;

const PROGRAM: &str = "temporal-resource-operator";

/// Our identity as a manager. The UID of the worker's Kubernetes namespace outlives any install of
/// the operator, and differs between clusters that share a Temporal namespace. The Connection's
/// owner scope also outlives the cluster.
pub fn identity(namespace: &str, namespace_uid: &str, owner_scope: Option<&str>) -> String {
    let unscoped = format!("{PROGRAM}:{namespace}:{namespace_uid}");
    match owner_scope {
        Some(scope) => format!("{unscoped}:{}", digest::of_parts(&[scope, namespace])),
        None => unscoped,
    }
}

/// Splits an identity of this program into its namespace, its UID and its scope.
fn parts(identity: &str) -> Option<(&str, &str, Option<&str>)> {
    match identity.split(':').collect::<Vec<_>>()[..] {
        [PROGRAM, namespace, uid] => Some((namespace, uid, None)),
        [PROGRAM, namespace, uid, scope] => Some((namespace, uid, Some(scope))),
        _ => None,
    }
}

/// Whether `other` is this cluster under any scope, or any cluster under this scope.
pub fn is_same_identity(ours: &str, other: &str) -> bool {
    match (parts(ours), parts(other)) {
        (Some((namespace, uid, scope)), Some((its_namespace, its_uid, its_scope))) => {
            namespace == its_namespace
                && (uid == its_uid || (scope.is_some() && scope == its_scope))
        }
        _ => ours == other,
    }
}

/// Who has claimed the routing. Temporal takes writes only from the manager, if there is one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Manager {
    Nobody,
    Us,
    /// The worker controller's claim passes to us with its Deployments.
    Inherited,
    Other,
}

impl Manager {
    pub(super) fn of(observed: &Observed) -> Self {
        match observed.temporal().manager.as_str() {
            "" => Self::Nobody,
            manager if is_same_identity(observed.identity, manager) => Self::Us,
            manager if observed.inherited_manager == Some(manager) => Self::Inherited,
            _ => Self::Other,
        }
    }
}

/// Who has taken the routing from us: another manager, or someone who cleared the manager and
/// changed the routing. The latter holds it until the target changes.
pub(super) fn holder(observed: &Observed, target: &str) -> Option<String> {
    let (live, previous) = (observed.temporal(), observed.previous);
    match Manager::of(observed) {
        Manager::Nobody => {}
        Manager::Other if !is_replaced_cluster(observed) => return Some(live.manager.clone()),
        _ => return None,
    }
    let is_other = |name: &str| !name.is_empty() && !is_same_identity(observed.identity, name);
    let was_handed_back = previous.manager_identity.as_deref().is_some_and(is_other);
    let token = previous.version_conflict_token.as_ref();
    let has_changed = token.is_some_and(|token| *token != encode_token(&live.conflict_token));
    if was_handed_back || observed.previous_target(target).is_none() {
        None
    } else if has_changed && is_other(&live.last_modifier) {
        Some(live.last_modifier.clone())
    } else {
        previous.routing_held_by.clone()
    }
}

/// Under `Manual` a change by hand is the rule, so only another manager keeps us from routing.
pub(super) fn holder_under(
    observed: &Observed,
    strategy: Strategy,
    target: &str,
) -> Option<String> {
    if strategy != Strategy::Manual {
        return holder(observed, target);
    }
    (Manager::of(observed) == Manager::Other).then(|| observed.temporal().manager.clone())
}

/// Whether the manager is this operator in a cluster that ours has replaced, from before its
/// identity named the scope. A cluster that runs beside ours looks the same, except that it has
/// routed since this resource was created, or routes to a build that we do not run.
fn is_replaced_cluster(observed: &Observed) -> bool {
    let live = observed.temporal();
    let lacks_our_scope = matches!(
        (parts(observed.identity), parts(&live.manager)),
        (Some((namespace, _, Some(_))), Some((its_namespace, _, None))) if namespace == its_namespace
    );
    let newest = live.ramp.as_ref().map_or(&live.current, |r| &r.build_id);
    let routes_to_us = newest.iter().any(|id| observed.build(id).is_some());
    let versions = live.versions.iter();
    let changes = versions.flat_map(|version| [version.last_current_at, version.deactivated_at]);
    let changes = changes.chain(live.ramp.iter().map(|ramp| ramp.changed_at));
    let last_change = changes.flatten().max();
    lacks_our_scope && routes_to_us && last_change.is_some_and(|at| at < observed.created)
}
