//! One pass's writes to its own resource. Each is skipped if it would change nothing.

use std::sync::Arc;

use domain::condition::Finding;
use domain::event::Event;
use domain::problem::Retry;
use domain::resource::{Kind, Resource};
use ports::kubernetes::{KubernetesError, Store};

use super::Context;
use super::queue::Outcome;
pub use super::runtime::Halt;
use super::runtime::stopwatch::Stopwatch;

/// What a pass has to report, and when the next one is due.
pub type Conclusion = (Finding, Retry);

impl Halt {
    /// What the status should say, or else how the pass ends without one.
    pub fn conclude(self) -> Result<Conclusion, Outcome> {
        match self {
            Self::Problem(problem) => Ok((problem.finding(), problem.retry)),
            Self::Kubernetes(error) => Err(error.into()),
            Self::Awaiting => Err(Outcome::fine(Retry::Resync)),
        }
    }
}

pub struct Record<'a, K: Kind> {
    context: &'a Context,
    store: &'a dyn Store<K>,
    /// As last read or written. Every write is guarded by its version.
    pub stored: Arc<Resource<K>>,
    /// The pass's. It stands still during these writes.
    pub stopwatch: Stopwatch,
}

impl<'a, K: Kind> Record<'a, K> {
    pub fn new(context: &'a Context, store: &'a dyn Store<K>, stored: Arc<Resource<K>>) -> Self {
        Self {
            context,
            store,
            stored,
            stopwatch: Stopwatch::start(),
        }
    }

    pub async fn hold(&mut self, finalizer: &str) -> Result<(), KubernetesError> {
        let meta = &self.stored.meta;
        if !meta.deleting && !meta.has_finalizer(finalizer) {
            let finalizers = [&meta.finalizers[..], &[finalizer.to_owned()]].concat();
            let write = self.store.set_finalizers(&self.stored, &finalizers);
            self.stored = self.stopwatch.stopped_for(write).await?;
        }
        Ok(())
    }

    pub async fn release(&mut self, finalizer: &str) -> Result<(), KubernetesError> {
        if self.stored.meta.has_finalizer(finalizer) {
            let mut finalizers = self.stored.meta.finalizers.clone();
            finalizers.retain(|held| held != finalizer);
            let write = self.store.set_finalizers(&self.stored, &finalizers);
            self.stored = self.stopwatch.stopped_for(write).await?;
        }
        Ok(())
    }

    /// Whether the resource is being deleted while its CRD is. Its children must then stay.
    pub async fn is_uninstalled(&self) -> Result<bool, KubernetesError> {
        Ok(self.stored.meta.deleting && self.store.is_uninstalling().await?)
    }

    /// Ends the last pass over a deleted resource.
    pub async fn let_go(&mut self, finalizer: &str) -> Outcome {
        let released = self.release(finalizer).await;
        released.map_or_else(Outcome::from, |()| Outcome::DONE)
    }

    pub async fn save(&mut self, status: &K::Status) -> Result<(), KubernetesError> {
        if *status != self.stored.status {
            let write = self.store.set_status(&self.stored, status);
            self.stored = self.stopwatch.stopped_for(write).await?;
        }
        Ok(())
    }

    pub async fn announce(&self, event: Event) {
        self.context
            .events
            .publish(&self.stored.reference(), event)
            .await;
    }

    /// Ends the pass: saves a status that holds the finding, and warns if the failure is new.
    pub async fn report(&mut self, status: &K::Status, (finding, retry): Conclusion) -> Outcome {
        let warning = Event::for_new_failure(K::conditions(&self.stored.status), &finding);
        if let Err(error) = self.save(status).await {
            return error.into();
        }
        if let Some(warning) = warning {
            self.announce(warning).await;
        }
        Outcome {
            retry,
            failure: finding.is_failure().then_some(finding.reason),
        }
    }
}
