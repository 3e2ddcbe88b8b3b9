//! What is worth a Kubernetes Event.

use crate::condition::{Conditions, Finding};
use crate::problem::Reason;

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub warning: bool,
    pub reason: Reason,
    pub message: String,
}

impl Event {
    pub fn normal(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            warning: false,
            reason,
            message: message.into(),
        }
    }

    pub fn warning(reason: Reason, message: impl Into<String>) -> Self {
        Self {
            warning: true,
            reason,
            message: message.into(),
        }
    }

    /// A warning for a failure that `before` does not already show.
    pub fn for_new_failure(before: &Conditions, finding: &Finding) -> Option<Self> {
        let known = before.has_ready_reason(finding.reason);
        (finding.is_failure() && !known)
            .then(|| Self::warning(finding.reason, finding.message.clone()))
    }
}
