//! Lets the channels that lead to one Service take turns at a call.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use tokio::sync::{Mutex, OwnedMutexGuard};

/// One lock for each address and for each cluster ID, while a caller holds it or waits for it.
#[derive(Default)]
pub struct ServiceTurns(parking_lot::Mutex<HashMap<Name, Weak<Mutex<()>>>>);

#[derive(PartialEq, Eq, Hash)]
enum Name {
    Address(String),
    Cluster(String),
}

impl ServiceTurns {
    /// The turn lasts until the guards are dropped. Some credentials may not read the cluster ID,
    /// so the address counts too. It is always locked first, so no two callers deadlock.
    pub(super) async fn take(
        &self,
        address: &str,
        cluster_id: Option<&str>,
    ) -> Vec<OwnedMutexGuard<()>> {
        let mut guards = vec![self.lock(Name::Address(address.to_lowercase())).await];
        if let Some(id) = cluster_id.filter(|id| !id.is_empty()) {
            guards.push(self.lock(Name::Cluster(id.into())).await);
        }
        guards
    }

    async fn lock(&self, name: Name) -> OwnedMutexGuard<()> {
        let lock = {
            let mut all = self.0.lock();
            all.retain(|_, lock| lock.strong_count() > 0);
            let lock = all.get(&name).and_then(Weak::upgrade).unwrap_or_default();
            all.insert(name, Arc::downgrade(&lock));
            lock
        };
        lock.lock_owned().await
    }
}
