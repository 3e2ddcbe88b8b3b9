//! What one look at two builds finds.

use std::ops::Add;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::Pod;

use super::Example;
use crate::workers::heartbeat::Heartbeats;

/// How many workflows or attempts failed, of how many.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ratio {
    pub failed: u64,
    pub total: u64,
}

impl Ratio {
    /// Counts are approximate and can fall, so the result is kept within its bounds.
    pub(super) fn since(self, earlier: Self) -> Self {
        let total = self.total.saturating_sub(earlier.total);
        let failed = self.failed.saturating_sub(earlier.failed).min(total);
        Self { failed, total }
    }
}

impl Add for Ratio {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            failed: self.failed.saturating_add(other.failed),
            total: self.total.saturating_add(other.total),
        }
    }
}

/// One ratio, for both builds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pair {
    pub build: Ratio,
    pub baseline: Ratio,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    pub from: Timestamp,
    pub until: Option<Timestamp>,
}

impl Window {
    pub fn before(until: Timestamp, length: SignedDuration) -> Self {
        let from = until.checked_sub(length).unwrap_or_default();
        Self {
            from: from.max(Timestamp::UNIX_EPOCH),
            until: Some(until),
        }
    }
}

/// Quick failures close before slow successes, so a build that has just begun looks worse than it
/// is. Workflows are therefore compared only with those of their own age.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cohort {
    /// The workflows that started within the window.
    New,
    /// The workflows that were already open.
    Older,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunId {
    pub workflow_id: String,
    pub run_id: String,
}

/// A workflow whose task keeps failing, or did so until the workflow timed out.
#[derive(Clone, Debug, PartialEq)]
pub struct Stuck {
    /// The build that tries the task, which visibility may not list the workflow under.
    pub build_id: String,
    /// When the task first failed.
    pub since: Timestamp,
    pub example: Example,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workflows {
    /// The outcomes of each cohort, over the whole window.
    pub new: Pair,
    pub older: Pair,
    pub stuck: Vec<Stuck>,
    /// Without reported problems, a stuck workflow shows only once it has timed out.
    pub lacks_reported_problems: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    /// When the look began.
    pub at: Timestamp,
    pub pods: Vec<Pod>,
    pub baseline_pods: Vec<Pod>,
    /// This is `None` if there is no baseline, or if the build runs no workflows.
    pub workflows: Option<Workflows>,
    pub heartbeats: Heartbeats,
}
