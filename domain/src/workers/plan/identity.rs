//! The name under which we manage a routing, and which other names are ours too.

use crate::digest;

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

struct Parts<'a> {
    namespace: &'a str,
    uid: &'a str,
    scope: Option<&'a str>,
}

fn parts(identity: &str) -> Option<Parts<'_>> {
    let (namespace, uid, scope) = match identity.split(':').collect::<Vec<_>>()[..] {
        [PROGRAM, namespace, uid] => (namespace, uid, None),
        [PROGRAM, namespace, uid, scope] => (namespace, uid, Some(scope)),
        _ => return None,
    };
    Some(Parts {
        namespace,
        uid,
        scope,
    })
}

fn of_one_namespace<'a>(ours: &'a str, other: &'a str) -> Option<(Parts<'a>, Parts<'a>)> {
    let (ours, other) = (parts(ours)?, parts(other)?);
    (ours.namespace == other.namespace).then_some((ours, other))
}

/// Whether `other` is this cluster under any scope, or any cluster under this scope.
pub(super) fn is_same(ours: &str, other: &str) -> bool {
    ours == other
        || of_one_namespace(ours, other).is_some_and(|(ours, other)| {
            ours.uid == other.uid || (ours.scope.is_some() && ours.scope == other.scope)
        })
}

/// Whether `other` names no scope where we have one, so that its name alone cannot tell a cluster
/// that ours has replaced from one that runs beside it.
pub(super) fn lacks_our_scope(ours: &str, other: &str) -> bool {
    of_one_namespace(ours, other)
        .is_some_and(|(ours, other)| ours.scope.is_some() && other.scope.is_none())
}
