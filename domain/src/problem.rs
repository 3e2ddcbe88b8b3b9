//! Why a resource is not Ready, and when to try again.

use std::fmt::{self, Display};
use std::time::Duration;

use crate::condition::ConditionUpdate;
use crate::reason::Reason;

/// When to look at a resource again. A change to it or to a dependency always comes first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retry {
    /// The resource is retried soon, and then less and less often.
    Backoff,
    /// The resource is retried at the next resync of its Connection.
    Resync,
    After(Duration),
    OnChange,
}

/// Why a resource is not Ready. The message names the cause and the remedy, and holds no text
/// that changes from one try to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub reason: Reason,
    pub message: String,
    pub retry: Retry,
    /// See [`ConditionUpdate::rejected`].
    pub rejected: bool,
}

impl Problem {
    /// The problem may pass by itself.
    pub fn transient(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            reason,
            message: message.into(),
            retry: Retry::Backoff,
            rejected: false,
        }
    }

    /// The problem lasts until someone changes Temporal or another resource.
    pub fn persistent(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            reason,
            message: message.into(),
            retry: Retry::Resync,
            rejected: false,
        }
    }

    /// Only an edit of this resource can end the problem.
    pub(crate) fn until_changed(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            reason,
            message: message.into(),
            retry: Retry::OnChange,
            rejected: false,
        }
    }

    /// Marks the problem as a rejection of what the resource declares.
    #[must_use]
    pub fn rejected(mut self) -> Self {
        self.rejected = true;
        self
    }

    pub fn readiness(&self) -> ConditionUpdate {
        ConditionUpdate {
            rejected: self.rejected,
            ..ConditionUpdate::failure(self.reason, self.message.clone())
        }
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.reason, self.message)
    }
}

impl std::error::Error for Problem {}
