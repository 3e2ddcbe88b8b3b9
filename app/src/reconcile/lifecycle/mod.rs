//! The one lifecycle of every kind that stands for a Temporal object:
//! resolve dependencies, observe, decide, record intent, act, read back, report.

mod address;
mod converge;
mod dependencies;
mod finalize;
mod handover;
mod pass;
mod refusals;
mod rivals;
mod uninstall;
mod vacancy;

use std::sync::Arc;

use async_trait::async_trait;
use domain::lifecycle::{Marker, ObjectId};
use domain::problem::Retry;
use domain::resource::Key;
use ports::kubernetes::Store;
use ports::temporal::{Result, TemporalError};

use self::handover::HeirWaits;
use self::pass::Pass;
use self::refusals::Refusals;
use self::rivals::ClaimLocks;
pub use self::vacancy::{Removable, Whereabouts};
use super::cadence::Round;
use super::connections::triggers::on_checked_connection;
use super::operator::Operator;
use super::queue::{Lane, Outcome, Reconciler, Trigger};
use super::runtime::KindHandle;
use super::sessions::Session;
use super::shared::Listed;
use super::stores::Stored;
use super::{Context, wakes};

/// The I/O that a kind adds to its rules.
#[async_trait]
pub trait Driver: Removable + Stored {
    /// Installs the triggers that only this kind has.
    fn triggers(_: &Arc<Context>, _: &KindHandle<Self>) {}

    /// A read that starts after this call does.
    async fn find(session: &Session, object: &ObjectId) -> Result<Option<Self::Live>>;

    /// As `find`, for a resource with this status, which may allow a cheaper way.
    async fn find_for(
        session: &Session,
        object: &ObjectId,
        _: &Self::Status,
    ) -> Result<Option<Self::Live>> {
        Self::find(session, object).await
    }

    /// Adds what the spec can tell of why a read has failed.
    async fn explain_failed_read(
        _: &Session,
        _: &ObjectId,
        _: &Self::Spec,
        error: TemporalError,
    ) -> TemporalError {
        error
    }

    /// The object as this round's shared listing has it, for a kind whose list says enough.
    async fn listed(_: &Session, _: &ObjectId, _: Round) -> Option<Listed<Self::Live>> {
        None
    }

    /// Returns the server's ID, for a kind whose `Evidence` has one.
    async fn create(session: &Session, desired: &Self::Desired) -> Result<Option<String>>;

    async fn update(session: &Session, desired: &Self::Desired, live: &Self::Live) -> Result<()>;

    async fn delete(session: &Session, object: &ObjectId, live: &Self::Live) -> Result<()>;

    /// Replaces the object's marker. It does nothing for a kind whose marker cannot change.
    async fn set_marker(_: &Session, _: &Self::Live, _: &Marker) -> Result<()> {
        Ok(())
    }

    /// A digest of what else in Temporal can make it refuse a write. When that changes, a
    /// refused write is tried again at once.
    async fn circumstances(_: &Session, _: &ObjectId) -> Option<String> {
        None
    }
}

pub fn serve<K: Driver>(operator: &mut Operator) {
    let context = operator.context.clone();
    let store = context.stores.of::<K>().clone();
    let lifecycle = Lifecycle::new(context.clone(), store.clone());
    let served = operator.serve(Arc::new(lifecycle), store);
    on_checked_connection(&context, &served);
    wakes::on_verdict(&*context.stores.namespaces, served.clone());
    wakes::successors(served.clone());
    wakes::heirs(served.clone());
    wakes::lost_standing(served.clone());
    K::triggers(&context, &served);
}

pub struct Lifecycle<K: Driver> {
    context: Arc<Context>,
    store: Arc<dyn Store<K>>,
    refusals: Refusals,
    claim_locks: ClaimLocks,
    heir_waits: HeirWaits,
}

impl<K: Driver> Lifecycle<K> {
    pub fn new(context: Arc<Context>, store: Arc<dyn Store<K>>) -> Self {
        Self {
            context,
            store,
            refusals: Refusals::default(),
            claim_locks: ClaimLocks::default(),
            heir_waits: HeirWaits::default(),
        }
    }
}

#[async_trait]
impl<K: Driver> Reconciler for Lifecycle<K> {
    fn kind(&self) -> &'static str {
        K::KIND
    }

    fn lane(&self, key: &Key) -> Lane {
        let resource = self.store.get(key);
        let spec = resource
            .as_ref()
            .and_then(|resource| resource.spec.as_ref().ok());
        let connection = key.sibling(spec.map_or("", |spec| K::common(spec).connection));
        self.context.connections.lane::<K>(&connection)
    }

    fn is_urgent(&self, key: &Key) -> bool {
        self.heir_waits.is_waiting(key)
    }

    async fn reconcile(&self, key: &Key, trigger: Trigger) -> Outcome {
        if trigger == Trigger::Changed {
            self.refusals.forget(key);
        }
        match self.store.get(key) {
            Some(resource) if !resource.meta.is_released(K::FINALIZER) => {
                let outcome = Pass::new(self, resource).run(trigger).await;
                if outcome == Outcome::fine(Retry::Resync) {
                    self.refusals.forget(key);
                }
                outcome
            }
            _ => {
                self.heir_waits.forget(key);
                Outcome::DONE
            }
        }
    }
}
