//! One life of the operator's process, from a start to a crash.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain::event::Event;
use domain::reason::Reason;
use domain::resource::ObjectRef;
use jiff::Timestamp;
use parking_lot::Mutex;
use ports::kubernetes::{Events, KubernetesError};
use ports::temporal::{Fault, TemporalError};
use ports::{Clock, Telemetry};
use tokio::task::JoinSet;

use super::{Chaos, Effect, Injected};

/// Every in-memory port makes its calls through this. It is also the clock and the Events port.
#[derive(Clone)]
pub struct Process {
    pub chaos: Arc<Chaos>,
    incarnation: usize,
    tasks: Arc<Mutex<JoinSet<()>>>,
}

impl Process {
    /// No call of an earlier process takes effect from now on.
    pub fn start(chaos: &Arc<Chaos>) -> Self {
        let mut state = chaos.state();
        state.incarnation += 1;
        Self {
            chaos: chaos.clone(),
            incarnation: state.incarnation,
            tasks: Arc::default(),
        }
    }

    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.tasks.lock().spawn(task);
    }

    pub fn end(&self) {
        self.tasks.lock().abort_all();
    }

    pub async fn call_kubernetes<T>(
        &self,
        effect: Effect,
        label: impl Fn() -> String,
        perform: impl FnOnce() -> Result<T, KubernetesError>,
    ) -> Result<T, KubernetesError> {
        let result = self
            .chaos
            .call(self.incarnation, effect, label, perform)
            .await;
        result.unwrap_or_else(|Injected| Err(KubernetesError::Failed("injected".into())))
    }

    pub async fn call_temporal<T>(
        &self,
        effect: Effect,
        label: impl Fn() -> String,
        perform: impl FnOnce() -> Result<T, TemporalError>,
    ) -> Result<T, TemporalError> {
        let result = self
            .chaos
            .call(self.incarnation, effect, label, perform)
            .await;
        result.unwrap_or_else(|Injected| Err(TemporalError::new(Fault::Unavailable, "injected")))
    }

    /// Waits as long as watch events are being held up.
    pub async fn watch_lag(&self) {
        let until = self.chaos.state().watches_lag_until;
        if until > tokio::time::Instant::now() {
            tokio::time::sleep_until(until).await;
        }
    }
}

impl Clock for Chaos {
    fn now(&self) -> Timestamp {
        Timestamp::UNIX_EPOCH + (Duration::from_secs(1_800_000_000) + self.elapsed())
    }
}

#[async_trait]
impl Events for Process {
    async fn publish(&self, about: &ObjectRef, event: Event) {
        let label = || {
            format!(
                "Event on {} {}: {}: {}",
                about.kind, about.key, event.reason, event.message
            )
        };
        let _best_effort = self.call_kubernetes(Effect::Write, label, || Ok(())).await;
    }
}

impl Telemetry for Process {
    fn worker_load(&self, _: &domain::resource::Key, _: Vec<ports::VersionLoad>) {}

    fn pass_finished(&self, _: &'static str, _: Duration, _: Option<Reason>) {}

    fn drift_repaired(&self, _: &'static str) {}

    /// No scenario has a second controller, so no fault may make our own writes look like one's.
    fn workers_contested(&self, count: usize) {
        assert_eq!(count, 0, "the operator took its own writes for another's");
    }
}
