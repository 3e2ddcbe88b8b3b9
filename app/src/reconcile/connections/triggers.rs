//! How a connection wakes the resources that use it.

use domain::condition::Verdict;
use domain::connection::grant::Grant;
use domain::connection::{ACCEPT_ADDRESS, Connection};
use domain::for_each_kind;
use domain::resource::{Kind, Lookup, Resource};
use ports::kubernetes::Store;

use super::cluster;
use crate::reconcile::Context;
use crate::reconcile::runtime::KindHandle;

/// Wakes a resource that waits for its Connection to be Ready, whenever that has a new verdict,
/// leads to another Service, accepts another address or gets new credentials.
pub(crate) fn on_checked_connection<K: Kind>(context: &Context, dependants: &KindHandle<K>) {
    let (connections, woken) = (context.stores.connections.clone(), dependants.clone());
    let state =
        |connection: &Resource<Connection>| (connection.verdict(), connection.meta.deleting);
    let service = |connection: &Resource<Connection>| connection.status.service.clone()?.id;
    connections.listen(Box::new(move |old, new| {
        let is_being_checked = new.map(state) == Some((Verdict::Awaited, false));
        let new_verdict = old.map(state) != new.map(state) && !is_being_checked;
        // Another Service can come to answer at the same address, with no change of verdict.
        let previous_service = old.and_then(service);
        let new_service = previous_service.is_some() && previous_service != new.and_then(service);
        let new_address = old.and_then(accepted_address) != new.and_then(accepted_address);
        let new_grants = old.is_some() && old.and_then(grants) != new.and_then(grants);
        if let Some(connection) = new.or(old)
            && (new_verdict || new_service || new_address || new_grants)
        {
            woken.wake(&Lookup::connection(connection.meta.key.clone()), |_| true);
        }
    }));

    // New credentials may pass where the old were denied, with no change to the Connection.
    let woken = dependants.clone();
    context.secrets.listen(Box::new(move |secret| {
        for connection in connections.find(&Lookup::secret(secret.clone())) {
            let lookup = Lookup::connection(connection.meta.key.clone());
            woken.wake(&lookup, |dependant| dependant.verdict() != Verdict::Ready);
        }
    }));
}

/// Also wakes the resource at each edit of a connection of any kind, since its pods get the spec.
pub(crate) fn on_any_connection<K: Kind>(context: &Context, dependants: &KindHandle<K>) {
    on_checked_connection(context, dependants);
    for_each_kind!(C in connections => on_edit(&**context.stores.of::<C>(), dependants.clone()));

    // The verdict of a ClusterConnection does not change with the Secret of one namespace.
    let (stores, woken) = (context.stores.clone(), dependants.clone());
    context.secrets.listen(Box::new(move |secret| {
        for connection in cluster::reading(&stores, secret) {
            let is_beside = |user: &Resource<K>| user.meta.key.namespace == secret.namespace;
            woken.wake(&Lookup::connection(connection), is_beside);
        }
    }));
}

fn on_edit<C: Kind, K: Kind>(connections: &dyn Store<C>, dependants: KindHandle<K>) {
    connections.listen(Box::new(move |old, new| {
        let is_unchanged = old.zip(new).is_some_and(|(old, new)| {
            old.spec == new.spec
                && old.verdict() == new.verdict()
                && accepted_address(old) == accepted_address(new)
        });
        if let Some(connection) = new.or(old)
            && !is_unchanged
        {
            dependants.wake(&Lookup::connection(connection.meta.key.clone()), |_| true);
        }
    }));
}

fn grants(connection: &Resource<Connection>) -> Option<&[Grant]> {
    Some(connection.spec.as_ref().ok()?.grants.as_slice())
}

fn accepted_address<C: Kind>(connection: &Resource<C>) -> Option<&String> {
    connection.meta.annotations.get(ACCEPT_ADDRESS)
}
