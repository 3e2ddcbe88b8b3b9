//! What is worth a Kubernetes Event.

use crate::condition::{ConditionUpdate, Conditions};
use crate::reason::Reason;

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

    /// Returns a Warning for a failure that `before` does not already show.
    pub fn for_new_failure(before: &Conditions, ready: &ConditionUpdate) -> Option<Self> {
        let known = before.has_ready_reason(ready.reason);
        (ready.is_failure() && !known).then(|| Self::warning(ready.reason, ready.message.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::condition::READY;

    #[test]
    fn only_a_new_failure_is_warned_of() {
        let failure = |reason| ConditionUpdate::failure(reason, "why");
        let mut before = Conditions::default();
        before.set(READY, &failure(Reason::Conflict), 1, Default::default());
        let cases = [
            ("another failure", failure(Reason::CreateFailed), true),
            ("the same again", failure(Reason::Conflict), false),
            ("a wait", failure(Reason::NamespaceNotReady), false),
            (
                "a success",
                ConditionUpdate::success(Reason::Created, ""),
                false,
            ),
        ];
        for (rule, ready, warns) in cases {
            let expected = warns.then(|| Event::warning(ready.reason, "why"));
            assert_eq!(Event::for_new_failure(&before, &ready), expected, "{rule}");
        }
    }
}
