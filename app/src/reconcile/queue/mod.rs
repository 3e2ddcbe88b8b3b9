//! Runs passes: never two at once for one resource, and a bounded number for each Connection.
//!
//! kube's controller has one bound for all, which a dead Connection would fill. Here a resource
//! waits in its Connection's lane, where it holds nothing that another Connection needs.

mod agenda;

use std::sync::Arc;

use async_trait::async_trait;
use domain::problem::{Reason, Retry};
use domain::resource::{ConnectionId, Key};
use ports::kubernetes::KubernetesError;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use self::agenda::Agenda;
use super::Context;

const KUBERNETES_FAILED: Reason = Reason::new("KubernetesFailed");

/// Resources in one lane share a bound on running passes, and resync together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lane {
    Connection(ConnectionId),
    /// The resources of one Kubernetes namespace that make no call to Temporal.
    Namespace(Arc<str>),
}

#[async_trait]
pub trait Reconciler: Send + Sync {
    fn kind(&self) -> &'static str;

    fn lane(&self, key: &Key) -> Lane;

    /// Whether the pass that is due now carries on with a change, and so goes before resyncs.
    fn is_urgent(&self, _key: &Key) -> bool {
        false
    }

    /// Is also called once a resource has gone, to let go of what it held.
    async fn reconcile(&self, key: &Key, trigger: Trigger) -> Outcome;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trigger {
    /// Its time has come, or the operator has just started.
    Due,
    /// It, or something that it depends on, has changed. These go first.
    Changed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    pub retry: Retry,
    pub failure: Option<Reason>,
}

impl Outcome {
    pub const DONE: Self = Self::fine(Retry::OnChange);

    pub const fn fine(retry: Retry) -> Self {
        Self {
            retry,
            failure: None,
        }
    }
}

impl From<KubernetesError> for Outcome {
    fn from(error: KubernetesError) -> Self {
        if error == KubernetesError::Stale {
            return Self::fine(Retry::Backoff);
        }
        tracing::warn!(%error, "the pass will be repeated");
        Self {
            retry: Retry::Backoff,
            failure: Some(KUBERNETES_FAILED),
        }
    }
}

/// Asks for a pass. It never blocks, and asking twice costs one.
#[derive(Clone)]
pub struct Waker(mpsc::UnboundedSender<(Key, Trigger)>);

impl Waker {
    pub fn wake(&self, key: &Key) {
        self.send(key, Trigger::Changed);
    }

    pub(super) fn send(&self, key: &Key, trigger: Trigger) {
        let _stopped = self.0.send((key.clone(), trigger));
    }
}

pub struct Queue {
    reconciler: Arc<dyn Reconciler>,
    wakes: mpsc::UnboundedReceiver<(Key, Trigger)>,
}

impl Queue {
    pub fn new(reconciler: Arc<dyn Reconciler>) -> (Self, Waker) {
        let (waker, wakes) = mpsc::unbounded_channel();
        (Self { reconciler, wakes }, Waker(waker))
    }

    /// After `stop` it starts nothing, and returns when the running passes have ended. Dropping
    /// it abandons them, which is as safe as a crash. It fails only if a pass panics.
    pub async fn run(
        mut self,
        context: Arc<Context>,
        stop: CancellationToken,
    ) -> anyhow::Result<()> {
        let mut agenda = Agenda::new(context.cadence);
        let mut running = JoinSet::new();
        loop {
            while let Some((key, trigger)) = agenda.start_next() {
                running.spawn(pass(context.clone(), self.reconciler.clone(), key, trigger));
            }
            let next_due = agenda.next_due();
            tokio::select! {
                biased;
                () = stop.cancelled() => break,
                Some(finished) = running.join_next() => {
                    let (key, retry) = finished?;
                    agenda.finish(&key, self.reconciler.lane(&key), retry);
                }
                Some((key, trigger)) = self.wakes.recv() => {
                    agenda.wake(&key, self.reconciler.lane(&key), trigger);
                }
                () = tokio::time::sleep_until(next_due.unwrap_or_else(Instant::now)), if next_due.is_some() => {
                    while let Some(key) = agenda.take_due() {
                        let urgent = self.reconciler.is_urgent(&key);
                        let trigger = if urgent { Trigger::Changed } else { Trigger::Due };
                        agenda.wake(&key, self.reconciler.lane(&key), trigger);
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
    context: Arc<Context>,
    reconciler: Arc<dyn Reconciler>,
    key: Key,
    trigger: Trigger,
) -> (Key, Retry) {
    let (kind, started) = (reconciler.kind(), Instant::now());
    let span = tracing::error_span!(
        "reconcile",
        kind,
        namespace = &*key.namespace,
        name = &*key.name
    );
    let outcome = reconciler
        .reconcile(&key, trigger)
        .instrument(span.clone())
        .await;
    tracing::debug!(parent: span, ?trigger, ?outcome, "finished");
    context
        .telemetry
        .pass_finished(kind, started.elapsed(), outcome.failure);
    (key, outcome.retry)
}
