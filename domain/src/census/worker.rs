//! What the metrics say of a worker.

use std::fmt::{self, Display};

use jiff::Timestamp;

use super::is_stalled;
use crate::condition::{Truth, Verdict};
use crate::resource::Resource;
use crate::workers::WorkerKind;
use crate::workers::status::{CURRENT_VERSION_HEALTHY, WaitingFor};

/// Where a rollout stands, as far as the status tells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RolloutPhase {
    Complete,
    Waiting(WaitingFor),
    /// The worker is stalled.
    Failed,
    /// The worker is not Ready, and no step of a rollout is the cause.
    Blocked,
    /// The worker has the pause annotation.
    Suspended,
}

impl Display for RolloutPhase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Waiting(what) => write!(f, "{what:?}"),
            other => write!(f, "{other:?}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct WorkerSummary {
    pub phase: RolloutPhase,
    /// The share of new workflows that a ramping build takes, from 0 to 1.
    pub ramp: f64,
    /// This is `None` if there is no current build, or the operator does not look after it.
    pub current_build_healthy: Option<bool>,
    /// The old builds whose pinned workflows have no pod.
    pub unserved_builds: usize,
    pub old_builds: usize,
    /// When the oldest of them stopped taking new work.
    pub draining_since: Option<Timestamp>,
}

impl WorkerSummary {
    pub(super) fn of<K: WorkerKind>(worker: &Resource<K>) -> Self {
        let (meta, status) = (&worker.meta, &worker.status);
        let phase = match status.waiting_for {
            _ if meta.paused() => RolloutPhase::Suspended,
            _ if is_stalled(worker) => RolloutPhase::Failed,
            Some(what) => RolloutPhase::Waiting(what),
            None if worker.verdict() == Verdict::Ready => RolloutPhase::Complete,
            None => RolloutPhase::Blocked,
        };
        let current_build_healthy = match status.conditions.get(CURRENT_VERSION_HEALTHY) {
            _ if meta.paused() || meta.deleting => None,
            Some(health) if health.status != Truth::Unknown => Some(health.status == Truth::True),
            _ => None,
        };
        let unserved = status.versions().filter(|build| build.unserved.is_some());
        let unserved_builds = if meta.paused() { 0 } else { unserved.count() };
        let percentage = status.versions().find_map(|build| build.ramp_percentage);
        let old = status.deprecated_versions.iter();
        let since = old.filter_map(|build| build.draining_since.as_ref());
        Self {
            phase,
            ramp: f64::from(percentage.unwrap_or_default()) / 100.0,
            current_build_healthy,
            unserved_builds,
            old_builds: status.deprecated_versions.len(),
            draining_since: since.map(|time| time.0).min(),
        }
    }

    /// Whether it needs a person, even if the worker is Ready.
    pub(super) fn is_troubled(&self) -> bool {
        self.current_build_healthy == Some(false)
            || self.unserved_builds > 0
            || self.phase == RolloutPhase::Waiting(WaitingFor::Handback)
    }
}
