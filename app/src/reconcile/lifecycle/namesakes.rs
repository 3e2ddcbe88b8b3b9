//! Finds the other resources that give their object the same name: rivals and heirs.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use domain::lifecycle::{self, Claim, Heir, Location, Namesake, ObjectId, Placement, choose_heir};
use domain::resource::{Lookup, Meta, Resource};
use tokio::sync::{Mutex, MutexGuard};

use super::dependencies::declared_name;
use super::{Driver, has_standing, is_granted};
use crate::reconcile::Context;
use crate::reconcile::stores::Stores;

const LOCKS: usize = 256;

/// A pass holds its object's lock from looking for rivals until it has stored its claim, so that two
/// resources that appear together cannot both win. No lock is held over a call to Temporal.
pub(super) struct ClaimLocks(Vec<Mutex<()>>);

impl Default for ClaimLocks {
    fn default() -> Self {
        Self((0..LOCKS).map(|_| Mutex::new(())).collect())
    }
}

impl ClaimLocks {
    pub(super) async fn lock(&self, id: &ObjectId) -> MutexGuard<'_, ()> {
        let mut hasher = DefaultHasher::new();
        id.hash(&mut hasher);
        self.0[hasher.finish() as usize % LOCKS].lock().await
    }
}

/// Looks up where the resource's `connectionRef` and `namespaceRef` lead now.
pub(super) fn locate<K: Driver>(stores: &Stores, resource: Arc<Resource<K>>) -> Namesake<K> {
    let key = &resource.meta.key;
    let referred = resource.spec.as_ref().map(|spec| {
        let common = K::common(spec);
        let connection = stores.connections.get(&common.connection.key(key));
        let namespace = common.namespace.map(|name| key.sibling(name));
        Location {
            service: connection.and_then(|found| found.status.service.clone()),
            temporal_namespace: namespace
                .and_then(|key| declared_name(stores, &key))
                .or_else(|| common.temporal_namespace.map(str::to_owned)),
        }
    });
    let referred = referred.unwrap_or_default();
    Namesake { resource, referred }
}

pub(super) fn strongest_rival<K: Driver>(
    context: &Context,
    meta: &Meta,
    claim: &Claim,
    placement: &Placement,
) -> Option<Namesake<K>> {
    let stores = &context.stores;
    let (store, name) = (stores.of::<K>(), &placement.name);
    let namesakes = if K::LIVES_IN_NAMESPACE {
        // In this order, a resource that records its namespace meanwhile is not missed.
        let within = |recorded| store.find(&Lookup::NamesIn(recorded, name.clone()));
        [None, placement.temporal_namespace.clone()]
            .map(within)
            .concat()
    } else {
        store.find(&Lookup::Names(name.clone()))
    };
    let granted = (namesakes.into_iter()).filter(|other| has_standing::<K>(context, other));
    let located = granted.map(|other| locate(stores, other));
    lifecycle::strongest_rival(meta, claim, placement, located)
}

pub(super) fn heir<K: Driver>(
    stores: &Stores,
    leaving: &Arc<Resource<K>>,
) -> Option<(Heir, Arc<Resource<K>>)> {
    let name = K::object_name(&leaving.meta, leaving.spec.as_ref().ok()?);
    let namesakes = stores.of::<K>().find(&Lookup::Names(name.into()));
    let granted = (namesakes.into_iter()).filter(|other| is_granted::<K>(stores, other));
    let located = granted.map(|other| locate(stores, other));
    choose_heir(&locate(stores, leaving.clone()), located)
}
