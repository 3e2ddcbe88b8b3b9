//! What a kind must provide to be reconciled.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain::event::Event;
use domain::problem::Retry;
use domain::reason::Reason;
use domain::resource::{Key, Resource};
use domain::workers::contest::Ruling;
use ports::work::WorkClass;

use super::{Cleanup, Halt, KindHandle, Report, StatusWriter};
use crate::reconcile::Context;
use crate::reconcile::queue::{Lane, Trigger};
use crate::reconcile::stores::Stored;

/// Whether a resource that is not being deleted should have its finalizer.
pub(crate) enum FinalizerPolicy {
    Add,
    Remove,
    /// `apply` calls `StatusWriter::add_finalizer` before it makes anything. Until then, the
    /// resource can be deleted even while the operator is down.
    BeforeFirstWrite,
}

#[async_trait]
pub(crate) trait Controller: Send + Sync + 'static {
    type Kind: Stored;

    const FINALIZER: &'static str;

    /// The finalizers of an operator that we replace. They are removed along with ours.
    const INHERITED_FINALIZERS: &'static [&'static str] = &[];

    /// A pass that outlasts this limit is abandoned, and reports this reason.
    const TIME_LIMIT: Option<(Duration, Reason)> = None;

    /// If this is false, `cleanup` also runs for a paused resource, and must change nothing.
    const PAUSE_STOPS_CLEANUP: bool = true;

    /// Tells the user how to let a resource go whose cleanup has failed.
    const WAY_OUT: Option<&'static str> = None;

    /// A kind whose resyncs share no listing sets this, which spreads their calls over the period.
    const SPREADS_RESYNCS: bool = false;

    fn new(context: Arc<Context>) -> Self;

    /// Installs the listeners by which other objects trigger a pass. A change to the resource
    /// itself always does.
    fn triggers(context: &Arc<Context>, handle: &KindHandle<Self::Kind>);

    /// Returns the lane whose bound the resource counts against, and whose resyncs it joins.
    fn lane(&self, resource: &Resource<Self::Kind>) -> Lane {
        Lane::Namespace(resource.meta.key.namespace.clone())
    }

    /// Says whether another controller acts on the resource too. If so, the pass does not act.
    fn contest(&self, _: &Resource<Self::Kind>) -> Ruling {
        Ruling::default()
    }

    /// Returns the Temporal namespace whose share of the lane the resource counts against.
    fn temporal_namespace(&self, _: &Resource<Self::Kind>) -> Option<String> {
        None
    }

    /// Returns the class of work of the resource's next pass.
    fn class(&self, _: &Resource<Self::Kind>, trigger: Trigger) -> WorkClass {
        match trigger {
            Trigger::Changed => WorkClass::Edit,
            Trigger::Due => WorkClass::Resync,
        }
    }

    fn finalizer_policy(&self, _: &Resource<Self::Kind>) -> FinalizerPolicy {
        FinalizerPolicy::BeforeFirstWrite
    }

    /// Makes the objects that the resource manages match its spec.
    async fn apply(&self, writer: &mut StatusWriter<Self::Kind>) -> Result<Report, Halt>;

    /// Removes the objects that must go with a deleted resource.
    async fn cleanup(&self, writer: &mut StatusWriter<Self::Kind>) -> Result<Cleanup, Halt>;

    /// Runs instead of `cleanup` when the resource is deleted along with its CRD, even if it is
    /// paused. Whatever the resource made must outlive it.
    async fn orphan(&self, writer: &mut StatusWriter<Self::Kind>) -> Result<Cleanup, Halt>;

    /// Returns the Events that a stored change of status calls for. Only the pass that stored the
    /// change announces it, so each is announced once.
    fn events(_before: &Resource<Self::Kind>, _after: &Resource<Self::Kind>) -> Vec<Event> {
        Vec::new()
    }

    /// Adjusts when the next pass is due, after a pass that halted.
    fn retry_after_halt(&self, _: &Key, retry: Retry) -> Retry {
        retry
    }

    /// Drops whatever the controller remembers of a resource that has gone.
    fn forget(&self, _: &Key) {}
}
