//! A template that is deleted along with its worker serves that worker's builds until they have
//! drained, since their pods may need its copies.

use domain::resource::Key;
use domain::workers::{FINALIZER, WorkerKind};
use ports::kubernetes::{KubernetesError, Store};

use crate::reconcile::stores::Stores;

/// Whether the worker is being deleted, and still waits for its builds.
pub(super) async fn is_draining(stores: &Stores, worker: &Key) -> Result<bool, KubernetesError> {
    Ok(
        drains(&*stores.workers, worker).await?
            || drains(&*stores.temporal_workers, worker).await?,
    )
}

async fn drains<K: WorkerKind>(workers: &dyn Store<K>, key: &Key) -> Result<bool, KubernetesError> {
    match workers.get(key) {
        None => Ok(false),
        Some(worker) if worker.meta.deleting => Ok(worker.meta.has_finalizer(FINALIZER)),
        // We may hear of the template's deletion before we hear of the one that caused it.
        Some(worker) if workers.is_current(&worker).await? => Ok(false),
        Some(_) => Err(KubernetesError::Conflict),
    }
}
