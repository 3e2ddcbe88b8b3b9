//! What a connection's check may claim, and when a dependant calls that into doubt.

use crate::condition::{ConditionUpdate, Conditions, READY};
use crate::problem::Problem;
use crate::reason::Reason;

/// A dependant reports one of these when a call to Temporal has failed or was denied.
const FAILED_CALLS: [Reason; 9] = [
    Reason::ConnectionFailed,
    Reason::Unauthenticated,
    Reason::DescribeFailed,
    Reason::CreateFailed,
    Reason::UpdateFailed,
    Reason::DeleteFailed,
    Reason::TemporalStateFetchFailed,
    Reason::PlanGenerationFailed,
    Reason::PlanExecutionFailed,
];

/// Whether a dependant's new `Ready` calls for a check of its connection. A failure that the status
/// shows already does not, so no two resources can keep waking each other.
pub fn casts_doubt(before: &Conditions, after: &Conditions) -> bool {
    let is_failed_call = FAILED_CALLS.iter().any(|it| after.has_ready_reason(*it));
    let [before, after] = [before, after].map(|all| all.get(READY).map(|ready| &ready.message));
    is_failed_call && before != after
}

/// What a check has shown of the credentials' rights.
#[derive(Clone, Debug, PartialEq)]
pub enum Rights {
    ServiceWide,
    /// Service-wide calls are denied, and a call that a dependant needs has passed.
    Narrow,
    /// Service-wide calls are denied, and nothing else has shown any right or the lack of all.
    Unproven,
    /// Every dependant is denied its first read. This is the Service's answer to one of them.
    Denied(String),
    /// The connection is only for workers, so the check leaves its credentials to them.
    Unchecked,
}

impl Rights {
    pub fn verdict(self) -> Result<ConditionUpdate, Problem> {
        let message = match self {
            Self::ServiceWide => "The Service is healthy and accepts calls.",
            Self::Narrow => {
                "The Service is healthy. The credentials are good for at least one resource that \
                 uses them, though not for Service-wide calls."
            }
            Self::Unproven => {
                "The Service is healthy. It denies Service-wide calls, and nothing shows yet that \
                 the credentials may do anything else."
            }
            Self::Unchecked => {
                "The Service answers. Each worker's status says whether it accepts the credentials."
            }
            Self::Denied(answer) => {
                let message = format!(
                    "The credentials can do nothing here. The Service denies them Service-wide \
                     calls, and the reads of every resource that uses them: {answer}"
                );
                return Err(Problem::transient(Reason::Unauthenticated, message));
            }
        };
        Ok(ConditionUpdate::success(Reason::Connected, message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_new_failure_of_a_call_casts_doubt() {
        let showing = |reason, message: &str| {
            let (mut all, ready) = (
                Conditions::default(),
                ConditionUpdate::failure(reason, message),
            );
            all.set(READY, &ready, 1, Default::default());
            all
        };
        let denied = showing(Reason::DescribeFailed, "denied");
        assert!(casts_doubt(&Conditions::default(), &denied));
        assert!(casts_doubt(
            &denied,
            &showing(Reason::DescribeFailed, "silent")
        ));
        assert!(!casts_doubt(&denied, &denied));
        assert!(!casts_doubt(
            &denied,
            &showing(Reason::ConnectionNotReady, "waits")
        ));
    }
}
