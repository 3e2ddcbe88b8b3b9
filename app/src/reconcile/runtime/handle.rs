//! What a trigger needs to ask for passes over one kind.

use std::sync::Arc;

use domain::resource::{Key, Kind, Lookup, Resource};
use ports::kubernetes::Store;

use crate::reconcile::queue::Enqueuer;

#[derive(Clone)]
pub struct KindHandle<K: Kind> {
    pub store: Arc<dyn Store<K>>,
    pub enqueuer: Enqueuer,
}

impl<K: Kind> KindHandle<K> {
    /// Asks for a pass over each `wanted` resource that the lookup finds.
    pub(crate) fn wake(&self, lookup: &Lookup, wanted: impl Fn(&Resource<K>) -> bool) {
        let found = self.store.find(lookup);
        for resource in found.iter().filter(|resource| wanted(resource)) {
            self.enqueuer.enqueue(&resource.meta.key);
        }
    }

    /// Asks for a pass over the resource with this key, if there is one.
    pub(crate) fn wake_key(&self, key: &Key) {
        if self.store.get(key).is_some() {
            self.enqueuer.enqueue(key);
        }
    }
}
