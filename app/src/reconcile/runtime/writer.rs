//! One pass's writes to its own resource.

use std::sync::Arc;

use domain::condition::ConditionUpdate;
use domain::event::Event;
use domain::problem::Retry;
use domain::resource::{Kind, Resource, Status};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use ports::kubernetes::{KubernetesError, Store};

use super::Report;
use super::stopwatch::Stopwatch;
use crate::reconcile::Context;
use crate::reconcile::queue::Trigger;

/// Every write is guarded by the resource's version, and is skipped if it would change nothing.
pub(crate) struct StatusWriter<K: Kind> {
    /// The resource as it was when the pass began.
    pub resource: Arc<Resource<K>>,
    /// The status that will be saved when the pass ends, even if it halts with a problem.
    pub status: K::Status,
    /// The Events that will be published when the pass ends. If the pass fails to remove the
    /// finalizer they are dropped, since the next pass announces the same ending.
    pub events: Vec<Event>,
    pub trigger: Trigger,
    /// Measures the pass against its time limit. It is stopped during these writes, so that a slow
    /// API server is not blamed on Temporal.
    pub stopwatch: Stopwatch,
    /// The resource as it was last read or written.
    stored: Arc<Resource<K>>,
    context: Arc<Context>,
    store: Arc<dyn Store<K>>,
    finalizer: &'static str,
}

impl<K: Kind> StatusWriter<K> {
    pub(super) fn new(
        context: Arc<Context>,
        store: Arc<dyn Store<K>>,
        resource: Arc<Resource<K>>,
        finalizer: &'static str,
        trigger: Trigger,
    ) -> Self {
        Self {
            status: resource.status.clone(),
            stored: resource.clone(),
            resource,
            events: Vec::new(),
            trigger,
            stopwatch: Stopwatch::start(),
            context,
            store,
            finalizer,
        }
    }

    /// Returns a writer for another resource of the kind, whose writes count as this pass's.
    pub(crate) fn for_other(&self, resource: Arc<Resource<K>>) -> Self {
        let (context, store) = (self.context.clone(), self.store.clone());
        Self {
            stopwatch: self.stopwatch.clone(),
            ..Self::new(context, store, resource, self.finalizer, self.trigger)
        }
    }

    pub(crate) fn stored(&self) -> &Arc<Resource<K>> {
        &self.stored
    }

    /// Fails unless the API server still holds the resource as this pass knows it. Every repair
    /// and deletion asks first, because the cache may not show a recent edit or pause.
    pub(crate) async fn check_current(&self) -> Result<(), KubernetesError> {
        if self.store.is_current(&self.stored).await? {
            return Ok(());
        }
        Err(KubernetesError::Conflict)
    }

    pub(crate) async fn add_finalizer(&mut self) -> Result<(), KubernetesError> {
        let meta = &self.stored.meta;
        if meta.deleting || meta.has_finalizer(self.finalizer) {
            return Ok(());
        }
        let finalizers = [&meta.finalizers[..], &[self.finalizer.to_owned()]].concat();
        self.set_finalizers(&finalizers).await
    }

    /// Removes a finalizer that is not the controller's own.
    pub(crate) async fn remove_finalizer(
        &mut self,
        finalizer: &str,
    ) -> Result<(), KubernetesError> {
        let mut finalizers = self.stored.meta.finalizers.clone();
        finalizers.retain(|held| held != finalizer);
        self.set_finalizers(&finalizers).await
    }

    pub(super) async fn remove_finalizers(
        &mut self,
        inherited: &[&str],
    ) -> Result<(), KubernetesError> {
        let mut finalizers = self.stored.meta.finalizers.clone();
        finalizers.retain(|held| held != self.finalizer && !inherited.contains(&held.as_str()));
        self.set_finalizers(&finalizers).await
    }

    async fn set_finalizers(&mut self, finalizers: &[String]) -> Result<(), KubernetesError> {
        if finalizers != self.stored.meta.finalizers {
            let write = self.store.set_finalizers(&self.stored, finalizers);
            self.stored = self.stopwatch.stopped_for(write).await?;
        }
        Ok(())
    }

    pub(crate) async fn set_owners(
        &mut self,
        owners: &[OwnerReference],
    ) -> Result<(), KubernetesError> {
        if owners != self.stored.meta.owners {
            let write = self.store.set_owners(&self.stored, owners);
            self.stored = self.stopwatch.stopped_for(write).await?;
        }
        Ok(())
    }

    /// Removes the annotation if `value` is `None`.
    pub(crate) async fn set_annotation(
        &mut self,
        name: &str,
        value: Option<&str>,
    ) -> Result<(), KubernetesError> {
        if value != self.stored.meta.annotations.get(name).map(String::as_str) {
            let write = self.store.set_annotation(&self.stored, name, value);
            self.stored = self.stopwatch.stopped_for(write).await?;
        }
        Ok(())
    }

    pub(crate) fn set_ready(&mut self, ready: &ConditionUpdate) {
        let (generation, now) = (self.resource.meta.generation, self.context.clock.now());
        self.status.set_ready(ready, generation, now);
    }

    /// Saves the status now, for what must be on record before the next step.
    pub(crate) async fn save(&mut self) -> Result<(), KubernetesError> {
        if self.status != self.stored.status {
            let write = self.store.set_status(&self.stored, &self.status);
            let write = self.context.contests.own_write(&self.stored.meta, write);
            self.stored = self.stopwatch.stopped_for(write).await?;
        }
        Ok(())
    }

    /// Publishes an Event now.
    pub(crate) async fn announce(&self, event: Event) {
        let events = &self.context.events;
        events.publish(&self.stored.reference(), event).await;
    }

    /// Returns what a paused resource reports, or `None` if the resource is not paused.
    pub(crate) fn paused(&self) -> Option<Report> {
        let meta = &self.resource.meta;
        meta.paused().then(|| Report {
            ready: meta.paused_readiness(self.status.conditions()),
            retry: Retry::OnChange,
        })
    }
}
