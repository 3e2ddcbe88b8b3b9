//! Lets a deleted worker go while its versions run on, for a new resource of its name to take back.

use domain::reason::Reason;
use domain::workers::{LEAVE_RUNNING, template};

use super::backups::{self, Backups};
use super::ownership;
use super::worker::{StoredWorker, Worker};
use crate::reconcile::runtime::{Halt, StatusWriter};

/// Needs nothing of Temporal. `doing` begins the message if Kubernetes refuses a step.
pub(super) async fn leave_running<K: StoredWorker>(
    worker: &Worker<'_, K>,
    writer: &mut StatusWriter<K>,
    doing: &str,
) -> Result<(), Halt> {
    // A deletion in the foreground may have come first, and taken the Deployments.
    Backups::default().keep(worker, writer).await?;
    let disowned = ownership::disown_children(worker).await;
    disowned.map_err(|error| ownership::halt(error, Reason::DeleteFailed, doing))?;
    Ok(backups::discard_all(worker).await?)
}

/// A template that was deleted with the worker would remove its copies once the worker has gone.
pub(super) async fn spare_copies<K: StoredWorker>(worker: &Worker<'_, K>) -> Result<(), Halt> {
    let templates = &worker.context.stores.templates;
    for template in templates.find(&template::lookup(worker.key().clone())) {
        if template.meta.deleting && !template.meta.is_switched_on(LEAVE_RUNNING) {
            let marked = templates.set_annotation(&template, LEAVE_RUNNING, Some("true"));
            let doing = "Cannot tell this worker's templates to leave their copies";
            marked
                .await
                .map_err(|error| ownership::halt(error, Reason::DeleteFailed, doing))?;
        }
    }
    Ok(())
}
