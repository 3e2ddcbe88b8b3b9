//! What workers tell Temporal of themselves. It shows a worker that no list of pollers does.

use jiff::{SignedDuration, Timestamp};

use super::analysis::Ratio;
use super::live::VersionId;
use super::scaling::Occupancy;

/// Every SDK sends a heartbeat this often, unless the worker's code says otherwise.
const DEFAULT_INTERVAL: SignedDuration = SignedDuration::from_mins(1);

/// This allows for a slow delivery, and for a worker's clock that is behind ours.
const SLACK: SignedDuration = SignedDuration::from_secs(10);

/// The last heartbeat of one versioned worker.
#[derive(Clone, Debug, PartialEq)]
pub struct Heartbeat {
    pub version: VersionId,
    /// The name of the worker's host, which in a pod is usually the pod's.
    pub host: String,
    /// Whether the worker was running, and either polled or had no free slot to poll for.
    pub was_working: bool,
    pub sent_at: Option<Timestamp>,
    /// The time since the heartbeat before it.
    pub interval: Option<SignedDuration>,
    pub activities: Option<ActivityTotals>,
    /// This is `None` for a worker that is stopping, and where Temporal shows no slots.
    pub occupancy: Option<Occupancy>,
}

/// The attempts of activities that one worker has made since it started.
#[derive(Clone, Debug, PartialEq)]
pub struct ActivityTotals {
    /// It tells the worker from all others, also from the next process in the same pod.
    pub worker: String,
    pub started_at: Option<Timestamp>,
    pub attempts: Ratio,
}

impl Heartbeat {
    pub(super) fn shows_work(&self, listed_at: Timestamp) -> bool {
        self.was_working && self.is_recent(listed_at)
    }

    /// Temporal lists a killed worker as running for minutes, so a heartbeat that is overdue
    /// proves nothing.
    pub(super) fn is_recent(&self, listed_at: Timestamp) -> bool {
        let interval = self.interval.filter(SignedDuration::is_positive);
        let interval = interval.unwrap_or(DEFAULT_INTERVAL);
        let patience = interval.saturating_add(interval / 2).saturating_add(SLACK);
        let is_recent = |sent_at| listed_at.duration_since(sent_at) < patience;
        self.sent_at.is_none_or(is_recent)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Heartbeats {
    /// The Service keeps none, or does not show them to us.
    Unavailable,
    Listed {
        at: Timestamp,
        all: Vec<Heartbeat>,
    },
}

impl Heartbeats {
    /// Returns the heartbeats of one Worker Deployment.
    pub fn of_deployment(&self, name: &str) -> Self {
        self.only(|beat| beat.version.deployment == name)
    }

    pub(super) fn of_hosts(&self, hosts: &[String]) -> Self {
        self.only(|beat| hosts.contains(&beat.host))
    }

    fn only(&self, keep: impl Fn(&Heartbeat) -> bool) -> Self {
        let Self::Listed { at, all } = self else {
            return Self::Unavailable;
        };
        let own = all.iter().filter(|beat| keep(beat));
        Self::Listed {
            at: *at,
            all: own.cloned().collect(),
        }
    }

    pub(super) fn has_any_of(&self, build_id: &str) -> bool {
        let is_its = |beat: &Heartbeat| beat.version.build_id == build_id;
        matches!(self, Self::Listed { all, .. } if all.iter().any(is_its))
    }

    /// Returns the task queue of each running worker of the build, where Temporal shows it.
    pub(super) fn queues_of(&self, build_id: &str) -> Vec<&str> {
        let Self::Listed { at, all } = self else {
            return Vec::new();
        };
        all.iter()
            .filter(|beat| beat.version.build_id == build_id && beat.is_recent(*at))
            .filter_map(|beat| Some(beat.occupancy.as_ref()?.queue.as_str()))
            .filter(|name| !name.is_empty())
            .collect()
    }

    /// Whether a worker of the build is at work, by a heartbeat from no earlier than `since`.
    pub(super) fn show_work(&self, build_id: &str, since: Timestamp) -> bool {
        let Self::Listed { at, all } = self else {
            return false;
        };
        let mut own = all.iter().filter(|beat| beat.version.build_id == build_id);
        own.any(|beat| beat.shows_work(*at) && beat.sent_at.is_none_or(|sent| sent >= since))
    }
}
