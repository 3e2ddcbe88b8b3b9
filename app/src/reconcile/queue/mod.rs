//! Runs passes: never two at once for one resource, and a bounded number for each Connection.
//!
//! kube's controller has one bound for all, which a dead Connection would fill. Here a resource
//! waits in its Connection's lane, where it holds nothing that another Connection needs. Within
//! the lane, each class of work has a bound of its own, and no Temporal namespace can fill that.

mod lane;
mod state;

use std::sync::Arc;

use async_trait::async_trait;
use domain::problem::Retry;
use domain::reason::Reason;
use domain::resource::Key;
use ports::Telemetry;
use ports::kubernetes::KubernetesError;
use ports::work::{Team, WorkClass};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

pub(crate) use self::lane::Lane;
use self::state::QueueState;
pub(crate) use self::state::{Seat, Trigger};
use super::resync::ResyncSchedule;

#[async_trait]
pub trait Reconciler: Send + Sync {
    fn kind(&self) -> &'static str;

    /// Returns where a pass with this trigger waits. The queue itself knows which are retries.
    fn seat(&self, key: &Key, trigger: Trigger) -> Seat;

    /// Whether each resource resyncs at a moment of its own, and not together with its lane.
    fn spreads_resyncs(&self) -> bool;

    /// Runs one pass. It is also called after a resource has gone, so that its state can be freed.
    async fn reconcile(&self, key: &Key, trigger: Trigger) -> Outcome;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    pub retry: Retry,
    pub failure: Option<Reason>,
}

impl Outcome {
    pub(crate) const DONE: Self = Self::fine(Retry::OnChange);

    pub const fn fine(retry: Retry) -> Self {
        Self {
            retry,
            failure: None,
        }
    }
}

impl From<KubernetesError> for Outcome {
    fn from(error: KubernetesError) -> Self {
        if error == KubernetesError::Conflict {
            return Self::fine(Retry::Backoff);
        }
        tracing::warn!(%error, "the pass will be repeated");
        Self {
            retry: Retry::Backoff,
            failure: Some(Reason::KubernetesFailed),
        }
    }
}

/// Asks the queue for a pass. It never blocks, and two waiting requests cause only one pass.
#[derive(Clone)]
pub struct Enqueuer(mpsc::UnboundedSender<(Key, Trigger)>);

impl Enqueuer {
    pub(crate) fn enqueue(&self, key: &Key) {
        self.send(key, Trigger::Changed);
    }

    pub(super) fn send(&self, key: &Key, trigger: Trigger) {
        let _stopped = self.0.send((key.clone(), trigger));
    }
}

pub struct Queue {
    reconciler: Arc<dyn Reconciler>,
    requests: mpsc::UnboundedReceiver<(Key, Trigger)>,
}

impl Queue {
    pub fn new(reconciler: Arc<dyn Reconciler>) -> (Self, Enqueuer) {
        let (enqueuer, requests) = mpsc::unbounded_channel();
        (
            Self {
                reconciler,
                requests,
            },
            Enqueuer(enqueuer),
        )
    }

    /// After `stop` it starts nothing, and returns when the running passes have ended. Dropping
    /// it abandons them, which is as safe as a crash. It fails only if a pass panics.
    pub async fn run(
        mut self,
        resyncs: ResyncSchedule,
        telemetry: Arc<dyn Telemetry>,
        stop: CancellationToken,
    ) -> anyhow::Result<()> {
        let mut state = QueueState::new(resyncs, self.reconciler.spreads_resyncs());
        let mut running = JoinSet::new();
        loop {
            while let Some((key, trigger, class)) = state.start_next() {
                let (telemetry, reconciler) = (telemetry.clone(), self.reconciler.clone());
                running.spawn(pass(telemetry, reconciler, key, trigger, class));
            }
            let next_wake = state.next_wake();
            tokio::select! {
                biased;
                () = stop.cancelled() => break,
                Some(finished) = running.join_next() => {
                    let (key, retry) = finished?;
                    state.finish(&key, retry, |trigger| self.reconciler.seat(&key, trigger));
                }
                Some((key, trigger)) = self.requests.recv() => {
                    state.enqueue(&key, self.reconciler.seat(&key, trigger), trigger);
                }
                () = tokio::time::sleep_until(next_wake.unwrap_or_else(Instant::now)), if next_wake.is_some() => {
                    while let Some(key) = state.take_due() {
                        state.enqueue(&key, self.reconciler.seat(&key, Trigger::Due), Trigger::Due);
                    }
                }
            }
        }
        while let Some(finished) = running.join_next().await {
            finished?;
        }
        Ok(())
    }
}

async fn pass(
    telemetry: Arc<dyn Telemetry>,
    reconciler: Arc<dyn Reconciler>,
    key: Key,
    trigger: Trigger,
    class: WorkClass,
) -> (Key, Retry) {
    let (kind, started) = (reconciler.kind(), Instant::now());
    let span = tracing::error_span!(
        "reconcile",
        kind,
        namespace = &*key.namespace,
        // JSON logs give the key `name` to the span's own name.
        resource = &*key.name
    );
    let team = Team::new(key.namespace.clone());
    let outcome = class
        .scope(team.scope(reconciler.reconcile(&key, trigger)))
        .instrument(span.clone())
        .await;
    tracing::debug!(parent: &span, ?trigger, ?class, ?outcome, "finished");
    telemetry.pass_finished(kind, started.elapsed(), outcome.failure);
    (key, outcome.retry)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_object_counts_as_a_failure_and_a_conflict_does_not() {
        let failure = |error| Outcome::from(error).failure;
        assert_eq!(failure(KubernetesError::Conflict), None);
        assert_eq!(
            failure(KubernetesError::NotFound),
            Some(Reason::KubernetesFailed)
        );
    }
}
