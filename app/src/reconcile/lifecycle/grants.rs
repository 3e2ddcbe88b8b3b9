//! Holds each resource against the grants of its Connection, as the cache has them now.

use std::collections::BTreeSet;

use domain::connection::grant;
use domain::for_each_kind;
use domain::lifecycle::Managed;
use domain::problem::Problem;
use domain::resource::{Key, Kind, Lookup, Resource};

use super::dependencies::declared_name;
use crate::reconcile::Context;
use crate::reconcile::stores::Stores;

/// Fails unless the resource may use its Connection in this Temporal namespace, and on this object
/// if one has been read.
pub(super) fn check<K: Managed>(
    stores: &Stores,
    resource: &Resource<K>,
    temporal_namespace: Option<&str>,
    live: Option<&K::Live>,
) -> Result<(), Problem> {
    let (meta, spec) = (&resource.meta, resource.usable_spec()?);
    let key = K::common(spec).connection.key(&meta.key);
    if key.namespace == meta.key.namespace {
        return Ok(());
    }
    let connection = stores.connections.get(&key);
    let shared = connection.as_ref().and_then(|it| it.spec.as_ref().ok());
    let grants = shared.map(|it| it.grants.as_slice()).unwrap_or_default();
    grant::check::<K>(grants, meta, spec, temporal_namespace)?;
    live.map_or(Ok(()), |live| {
        grant::check_live::<K>(grants, meta, spec, live)
    })
}

/// Checks the resource where it would work next. A deletion goes by the recorded namespace.
pub(super) fn check_declared<K: Managed>(
    stores: &Stores,
    resource: &Resource<K>,
) -> Result<(), Problem> {
    let (meta, common) = (&resource.meta, K::common(resource.usable_spec()?));
    let parent = common.namespace.map(|name| meta.key.sibling(name));
    let parent = parent.and_then(|key| declared_name(stores, &key));
    let declared = common.temporal_namespace.or(parent.as_deref());
    let recorded = resource.status.claim.temporal_namespace.as_deref();
    let namespace = if meta.deleting {
        recorded.or(declared)
    } else {
        declared.or(common.namespace.and(recorded))
    };
    check(stores, resource, namespace, None)
}

/// A resource whose spec cannot be read names no Connection, so no grant refuses it.
pub(crate) fn is_granted<K: Managed>(stores: &Stores, resource: &Resource<K>) -> bool {
    resource.spec.is_err() || check_declared(stores, resource).is_ok()
}

/// Whether a resource may stand in another's way. Its claim must still be granted as well as its
/// spec, or pointing it at another Connection would undo a withdrawal.
pub(crate) fn has_standing<K: Managed>(context: &Context, resource: &Resource<K>) -> bool {
    let (claim, Ok(spec)) = (&resource.status.claim, &resource.spec) else {
        return true;
    };
    // The status cannot be asked, since a paused resource never reports the administrator's limit.
    let declared = K::common(spec).connection.key(&resource.meta.key);
    if context.options.limits.check_may_manage(&declared).is_err() {
        return false;
    }
    let stores = &context.stores;
    let connection = grant::recorded_connection(claim).and_then(|key| stores.connections.get(&key));
    let shared = connection.as_ref().and_then(|it| it.spec.as_ref().ok());
    let grants = shared.map(|it| it.grants.as_slice()).unwrap_or_default();
    is_granted::<K>(stores, resource)
        && grant::covers_claim::<K>(grants, &resource.meta, spec, claim)
}

/// Names the kinds and Kubernetes namespaces that use a Connection through its grants.
pub(crate) fn guests(stores: &Stores, connection: &Key) -> BTreeSet<String> {
    let (lookup, mut guests) = (Lookup::connection(connection.clone()), BTreeSet::new());
    for_each_kind!(K in objects => for resource in stores.of::<K>().find(&lookup) {
        let team = &resource.meta.key.namespace;
        if *team != connection.namespace && is_granted::<K>(stores, &resource) {
            guests.insert(format!("{} in {team}", K::KIND));
        }
    });
    guests
}
