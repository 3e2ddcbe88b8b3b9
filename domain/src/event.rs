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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::condition::READY;

    #[test]
    fn only_a_new_failure_is_warned_of() {
        let failure = |reason| Finding::failure(reason, "why");
        let mut before = Conditions::default();
        before.set(READY, &failure(Reason::CONFLICT), 1, Default::default());
        let cases = [
            ("another failure", failure(Reason::CREATE_FAILED), true),
            ("the same again", failure(Reason::CONFLICT), false),
            ("a wait", failure(Reason::NAMESPACE_NOT_READY), false),
            ("a success", Finding::success(Reason::CREATED, ""), false),
        ];
        for (rule, finding, warns) in cases {
            let expected = warns.then(|| Event::warning(finding.reason, "why"));
            assert_eq!(
                Event::for_new_failure(&before, &finding),
                expected,
                "{rule}"
            );
        }
    }
}
