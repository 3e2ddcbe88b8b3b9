//! Drops a fetched Secret from memory once no resource names it.

use std::sync::Arc;

use domain::connection::reference::cluster_key;
use domain::for_each_kind;
use domain::resource::{Key, Kind, Lookup, Resource};

use super::Context;
use super::connections::cluster;
use super::stores::Stored;

pub(super) fn drop_when_unused<K: Stored>(context: &Arc<Context>) {
    // The context holds the store, so a strong reference would never be freed.
    let weak = Arc::downgrade(context);
    context.stores.of::<K>().listen(Box::new(move |old, new| {
        let Some(old) = old else { return };
        let is_edited = new.is_none_or(|new| new.meta.generation != old.meta.generation);
        if is_edited
            && names_a_secret(old)
            && let Some(context) = weak.upgrade()
        {
            context.secrets.retain(&|secret| is_named(&context, secret));
        }
    }));
}

fn names_a_secret<K: Kind>(resource: &Resource<K>) -> bool {
    // A ClusterConnection's Secrets are read on behalf of its users.
    let is_cluster_wide = |key: Key| cluster_key(&key).is_some();
    let mut lookups = K::lookups(resource).into_iter();
    lookups
        .any(|lookup| lookup.is_secret() || lookup.into_connection().is_some_and(is_cluster_wide))
}

fn is_named(context: &Context, secret: &Key) -> bool {
    let lookup = Lookup::secret(secret.clone());
    for_each_kind!(K => if context.stores.of::<K>().has(&lookup) {
        return true;
    });
    !cluster::reading(&context.stores, secret).is_empty()
}
