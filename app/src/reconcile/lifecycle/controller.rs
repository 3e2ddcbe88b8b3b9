//! Runs the lifecycle as a controller.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain::event::Event;
use domain::lifecycle::ownership_event;
use domain::problem::Retry;
use domain::reason::Reason;
use domain::resource::{Key, Resource};
use ports::work::WorkClass;

use super::state::KindState;
use super::{Driver, apply, cleanup, dependencies, orphan, triggers};
use crate::reconcile::Context;
use crate::reconcile::queue::{Lane, Trigger};
use crate::reconcile::runtime::{Cleanup, Controller, Halt, KindHandle, Report, StatusWriter};

pub(crate) struct ObjectController<K> {
    state: KindState,
    kind: PhantomData<K>,
}

#[async_trait]
impl<K: Driver> Controller for ObjectController<K> {
    type Kind = K;

    const FINALIZER: &'static str = K::FINALIZER;
    const TIME_LIMIT: Option<(Duration, Reason)> =
        Some((Duration::from_secs(30), Reason::ConnectionFailed));
    // A paused resource may go if its deletion needs no call to Temporal.
    const PAUSE_STOPS_CLEANUP: bool = false;
    const WAY_OUT: Option<&'static str> =
        Some("To let the resource go and leave the object, set spec.deletionPolicy to Orphan.");
    const SPREADS_RESYNCS: bool = !K::IS_LISTED;

    fn new(context: Arc<Context>) -> Self {
        Self {
            state: KindState::new(context),
            kind: PhantomData,
        }
    }

    fn triggers(context: &Arc<Context>, handle: &KindHandle<K>) {
        triggers::install(context, handle);
        K::triggers(context, handle);
    }

    fn lane(&self, resource: &Resource<K>) -> Lane {
        let team = &resource.meta.key.namespace;
        let Ok(spec) = &resource.spec else {
            return Lane::Namespace(team.clone());
        };
        let key = K::common(spec).connection.key(&resource.meta.key);
        match self.state.context.connections.lane::<K>(&key) {
            Lane::Connection(id) if key.namespace == *team => Lane::Connection(id),
            Lane::Connection(id) => Lane::Guest(id, team.clone()),
            _ => Lane::Namespace(team.clone()),
        }
    }

    fn temporal_namespace(&self, resource: &Resource<K>) -> Option<String> {
        let (meta, spec) = (&resource.meta, resource.spec.as_ref().ok()?);
        let stores = &self.state.context.stores;
        let parent = dependencies::temporal_name(stores, &meta.key, K::common(spec));
        parent.or_else(|| Some(K::object_name(meta, spec).to_owned()))
    }

    fn class(&self, resource: &Resource<K>, trigger: Trigger) -> WorkClass {
        let (status, is_deleted) = (&resource.status, resource.meta.deleting);
        match trigger {
            Trigger::Changed if is_deleted || status.claim.is_established() => WorkClass::Edit,
            Trigger::Changed => WorkClass::Create,
            Trigger::Due if status.conditions.has_ready_reason(Reason::OperationPending) => {
                WorkClass::Retry
            }
            Trigger::Due if is_deleted => WorkClass::Deadline,
            // The second look at a new object can wait until the others have been made.
            Trigger::Due if status.conditions.has_ready_reason(Reason::Created) => {
                WorkClass::Create
            }
            Trigger::Due => WorkClass::Resync,
        }
    }

    async fn apply(&self, writer: &mut StatusWriter<K>) -> Result<Report, Halt> {
        self.forget_refusal_after_change(writer);
        let report = apply::apply(&self.state, writer).await?;
        if report.retry == Retry::Resync {
            self.state.refusals.forget(&writer.resource.meta.key);
        }
        Ok(report)
    }

    async fn cleanup(&self, writer: &mut StatusWriter<K>) -> Result<Cleanup, Halt> {
        self.forget_refusal_after_change(writer);
        let ending = cleanup::cleanup(&self.state, writer).await;
        ending.map_err(cleanup::qualify_advice)
    }

    async fn orphan(&self, writer: &mut StatusWriter<K>) -> Result<Cleanup, Halt> {
        Ok(orphan::orphan(&self.state, writer).await)
    }

    fn events(before: &Resource<K>, after: &Resource<K>) -> Vec<Event> {
        Vec::from_iter(ownership_event(before, after))
    }

    fn forget(&self, key: &Key) {
        self.state.refusals.forget(key);
        self.state.heir_waits.forget(key);
        self.state.streaks.forget(key);
    }
}

impl<K: Driver> ObjectController<K> {
    fn forget_refusal_after_change(&self, writer: &StatusWriter<K>) {
        if writer.trigger == Trigger::Changed {
            self.state.refusals.forget(&writer.resource.meta.key);
        }
    }
}
