//! A pool lets go of its children when its CRD is deleted, and takes ownerless ones back.

use domain::event::Event;
use domain::reason::Reason;
use domain::workers::child::{ApiKind, Child, ChildOwner, Provenance};
use domain::workers::controlled_by;
use domain::workers::pool::{WorkerPool, objects};
use ports::kubernetes::KubernetesError;

use super::{Pool, Writer};
use crate::reconcile::Context;
use crate::reconcile::runtime::Halt;

/// Returns what the cache holds of this kind for the pool. It makes no request while that shows
/// that the pool has its child.
pub(super) async fn take_back(
    context: &Context,
    writer: &mut Writer,
    kind: &ApiKind,
) -> Result<Vec<Child>, Halt> {
    let (children, pool) = (&context.children, writer.resource.clone());
    let key = &pool.meta.key;
    let failed = |error: KubernetesError| objects::not_applied(kind, key, error);
    let owner = ChildOwner::of::<WorkerPool>(key);
    let cached = children.kept_for(kind, &owner).await.map_err(failed)?;
    let is_ours = |child: &Child| objects::provenance(&pool, child) == Provenance::Ours;
    if !cached.iter().any(is_ours)
        && let Some(child) = children.get(kind, key).await.map_err(failed)?
        && objects::is_orphan_of(key, &child)
    {
        // The record of whether the StatefulSet owns any disk went with the old status.
        writer.status.owns_disks = true;
        writer.save().await?;
        // The child may be ownerless because this pool was just deleted with `--cascade=orphan`.
        writer.check_current().await?;
        let owner = controlled_by(&pool.reference());
        let inherited = children.inherit(kind, key, &child.uid, &owner).await;
        inherited.map_err(failed)?;
        let message = format!("Took {} {} back.", kind.kind, key.name);
        let event = Event::normal(Reason::Adopted, message);
        writer.announce(event).await;
    }
    Ok(cached)
}

/// Removes the pool's owner references, so that garbage collection leaves its pods and disks.
pub(super) async fn disown(context: &Context, pool: &Pool) -> Result<(), KubernetesError> {
    let (children, key) = (&context.children, &pool.meta.key);
    for kind in [objects::services(), objects::stateful_sets()] {
        if let Some(child) = children.get(&kind, key).await?
            && let Some(patch) = child.without_owner(&pool.meta.uid)
        {
            children.amend(&kind, key, &child.uid, patch).await?;
        }
    }
    Ok(())
}
