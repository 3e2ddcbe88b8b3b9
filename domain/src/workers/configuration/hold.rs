//! Why the next build waits for its ConfigMaps.

use std::time::Duration;

use crate::condition::ConditionUpdate;
use crate::problem::{Problem, Retry};
use crate::reason::Reason;

/// An apply writes one object at a time, so a build is made only of what has been still this long.
pub const STILLNESS: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq)]
pub enum Hold {
    /// The template and the ConfigMaps must stay as they are for this much longer.
    Settling(Duration),
    Missing(String),
    Unreadable {
        name: String,
        why: String,
    },
}

impl Hold {
    pub fn ends_in(&self) -> Option<Duration> {
        match self {
            Self::Settling(wait) => Some(*wait),
            Self::Missing(_) | Self::Unreadable { .. } => None,
        }
    }

    pub fn problem(&self) -> Problem {
        let (reason, message) = match self {
            Self::Settling(_) => (
                Reason::WaitingForConfigMaps,
                format!(
                    "The next build starts once the template and its ConfigMaps have been still \
                     for {} s.",
                    STILLNESS.as_secs()
                ),
            ),
            Self::Missing(name) => (
                Reason::ConfigMapNotFound,
                format!(
                    "ConfigMap {name:?} does not exist, so no new build starts. Create it, or \
                     remove it from versionedConfigMaps."
                ),
            ),
            Self::Unreadable { name, why } => (
                Reason::ConfigMapNotFound,
                format!(
                    "No new build starts until the operator may read ConfigMap {name:?}: {why}"
                ),
            ),
        };
        Problem {
            retry: self.ends_in().map_or(Retry::Backoff, Retry::After),
            ..Problem::transient(reason, message)
        }
    }

    /// `earlier` is what `Ready` would say of the build that stays the target meanwhile. It must not
    /// pass as the verdict on the next one, so a failure shows only in the message.
    pub fn problem_beside(&self, earlier: &ConditionUpdate) -> Problem {
        let mut problem = self.problem();
        if earlier.is_failure() {
            problem.message = format!("{} Meanwhile: {}", problem.message, earlier.message);
        }
        problem
    }
}
