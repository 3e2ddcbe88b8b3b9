//! A pool lets go of its children when its CRD is deleted, and takes ownerless ones back.

use domain::event::Event;
use domain::problem::{Problem, Reason};
use domain::workers::child::{ApiKind, Child, Claim, Keeper, still_owns_children};
use domain::workers::controlled_by;
use domain::workers::pool::status::WorkerPoolStatus;
use domain::workers::pool::{WorkerPool, objects};
use domain::workers::template::APPLY_FAILED;
use ports::kubernetes::KubernetesError;

use super::{Pool, Pools};
use crate::reconcile::record::{Halt, Record};

impl Pools {
    /// This needs no connection, so the count and the policy reach a restored pool's pods at once.
    pub(super) async fn take_back(
        &self,
        record: &mut Record<'_, WorkerPool>,
        status: &mut WorkerPoolStatus,
    ) -> Result<(), Halt> {
        let pool = record.stored.clone();
        let (key, owner) = (&pool.meta.key, controlled_by(&pool.reference()));
        for kind in objects::kinds() {
            let named = format!("{} {}", kind.kind, key.name);
            let failed = |error: KubernetesError| {
                Problem::passing(APPLY_FAILED, format!("Cannot apply {named}: {error}"))
            };
            let Some(orphan) = self.orphan(&pool, &kind).await.map_err(failed)? else {
                continue;
            };
            // The record of whether the StatefulSet owns any disk went with the old status.
            status.owns_disks = true;
            record.save(status).await?;
            // The child may be ownerless because this pool was just deleted with `--cascade=orphan`.
            if !self.store.is_current(&record.stored).await? {
                return Err(KubernetesError::Stale.into());
            }
            let inherited = self.children.inherit(&kind, key, &orphan.uid, &owner);
            inherited.await.map_err(failed)?;
            let event = Event::normal(Reason::ADOPTED, format!("Took {named} back."));
            record.announce(event).await;
        }
        Ok(())
    }

    /// This makes no request while the cache shows that the pool has its child.
    async fn orphan(&self, pool: &Pool, kind: &ApiKind) -> Result<Option<Child>, KubernetesError> {
        let key = &pool.meta.key;
        let keeper = Keeper::of::<WorkerPool>(key);
        let cached = self.children.kept_for(kind, &keeper).await?;
        let is_ours = |child: &Child| objects::claim(pool, child) == Claim::Ours;
        if cached.iter().any(is_ours) {
            return Ok(None);
        }
        let live = self.children.get(kind, key).await?;
        Ok(live.filter(|child| objects::is_orphan_of(key, child)))
    }

    /// Removes the pool's owner references, so that garbage collection leaves its pods and disks.
    pub(super) async fn leave_running(&self, pool: &Pool) -> Result<(), Problem> {
        for kind in objects::kinds() {
            self.disown(pool, &kind)
                .await
                .map_err(still_owns_children)?;
        }
        let message = "The CRD is being deleted, so the pods keep running with their disks. A new \
                       WorkerPool of this name takes them back.";
        let event = Event::warning(Reason::LEFT_IN_PLACE, message);
        self.context.events.publish(&pool.reference(), event).await;
        Ok(())
    }

    async fn disown(&self, pool: &Pool, kind: &ApiKind) -> Result<(), KubernetesError> {
        let key = &pool.meta.key;
        if let Some(child) = self.children.get(kind, key).await?
            && let Some(patch) = child.without_owner(&pool.meta.uid)
        {
            self.children.amend(kind, key, &child.uid, patch).await?;
        }
        Ok(())
    }
}
