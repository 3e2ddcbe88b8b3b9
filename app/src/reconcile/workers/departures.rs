//! A worker that is being deleted needs its Temporal namespace to the end. Once that has gone,
//! Cloud may answer PermissionDenied, which never proves that a version has drained.

use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use domain::connection::ServiceId;
use domain::namespace::{LiveNamespace, Namespace};
use domain::resource::{Key, Lookup};
use domain::workers::{FINALIZER, WorkerKind};
use ports::kubernetes::Store;

use crate::reconcile::Context;
use crate::reconcile::deletions::Dependants;
use crate::reconcile::runtime::KindHandle;
use crate::reconcile::stores::Stored;

/// A worker's dead connection must not use up the pass of a Namespace.
const IDENTIFY_WITHIN: Duration = Duration::from_secs(1);
const IDENTITY_LASTS: Duration = Duration::from_secs(60);

/// Makes the deletion of a Namespace wait for the workers on it that are being deleted.
pub fn hold_namespaces<K: WorkerKind + Stored>(context: &Arc<Context>, namespaces: KindHandle<Namespace>) {
    let store = context.stores.of::<K>();
    context.deletions.add_dependants(Departures {
        context: Arc::downgrade(context),
        store: store.clone(),
    });
    store.listen(Box::new(move |old, new| {
        let gone = new.is_none_or(|new| new.meta.is_released(FINALIZER));
        let Some(Ok(spec)) = old.filter(|_| gone).map(|old| &old.spec) else {
            return;
        };
        // On Cloud a worker names its namespace by the ID, which is the name and the account.
        let named = spec.worker_options.temporal_namespace.as_str();
        let without_account = named.rsplit_once('.').map(|(name, _)| name);
        for name in std::iter::once(named).chain(without_account) {
            namespaces.wake(&Lookup::Names(name.into()), |found| found.meta.deleting);
        }
    }));
}

struct Departures<K: WorkerKind> {
    /// The context holds this, so a strong reference would never be freed.
    context: Weak<Context>,
    store: Arc<dyn Store<K>>,
}

impl<K: WorkerKind> Departures<K> {
    /// One Service can have many addresses, so only another cluster ID proves that it is another.
    async fn leads_elsewhere(&self, connection: &Key, service: &ServiceId) -> bool {
        let cluster_id = async {
            let context = self.context.upgrade()?;
 let found = context.connections.find::<K>(connection).ok()?;
 let session = context.connections.last_session(&found.id)?;
            session.facts(IDENTITY_LASTS).await.ok()?.id.id
        };
        let theirs = tokio::time::timeout(IDENTIFY_WITHIN, cluster_id).await;
        matches!((theirs, &service.id), (Ok(Some(theirs)), Some(ours)) if theirs != *ours)
    }
}

#[async_trait]
impl<K: WorkerKind> Dependants for Departures<K> {
    async fn departing(&self, service: &ServiceId, namespace: &LiveNamespace) -> Vec<String> {
        let mut names = Vec::new();
        for worker in self.store.all() {
            let held = worker.meta.deleting && worker.meta.has_finalizer(FINALIZER);
            let (true, Ok(spec)) = (held, &worker.spec) else {
                continue;
            };
            let (key, options) = (&worker.meta.key, &spec.worker_options);
            let is_on_it = match &namespace.cloud {
                // The ID is unique across accounts, and the worker dials another address than we do.
                Some(cloud) => options.temporal_namespace == cloud.id,
                None => {
                    let connection = key.sibling(&options.connection_ref.name);
                    options.temporal_namespace == namespace.name
                        && !self.leads_elsewhere(&connection, service).await
                }
            };
            if is_on_it {
                names.push(format!("{} {key}", K::KIND));
            }
        }
        names
    }
}
