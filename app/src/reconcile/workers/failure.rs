//! Why an action did not take effect.

use domain::reason::Reason;
use ports::kubernetes::KubernetesError;
use ports::temporal::{Fault, TemporalError};

pub(super) enum Failure {
    /// Someone else wrote first, so the plan is out of date.
    Overtaken,
    /// Temporal is not ready for the action yet, which is not a failure to report.
    TooEarly,
    Invalid(String),
    Refused(String),
    /// The credentials may not do this.
    Denied(String),
    /// The namespace, the server or a policy is in the way, which has this reason.
    Hindered(Reason, String),
    Other(String),
}

impl From<KubernetesError> for Failure {
    fn from(error: KubernetesError) -> Self {
        match error {
            KubernetesError::Conflict | KubernetesError::NotFound => Self::Overtaken,
            KubernetesError::Invalid(why) => Self::Invalid(why),
            other if other.is_blocked() => {
                Self::Hindered(Reason::PlanExecutionFailed, other.to_string())
            }
            other => Self::Other(other.to_string()),
        }
    }
}

impl From<TemporalError> for Failure {
    fn from(error: TemporalError) -> Self {
        match error.fault {
            Fault::Stale | Fault::AlreadyExists => Self::Overtaken,
            Fault::Refused => Self::Refused(error.message),
            Fault::PermissionDenied => Self::Denied(error.message),
            Fault::Passive => Self::Hindered(Reason::NamespacePassive, error.message),
            Fault::SwitchedOff(reason) => Self::Hindered(reason, error.message),
            _ => Self::Other(error.message),
        }
    }
}
