//! What a failed call to Temporal means for a resource.

use std::fmt::Display;

use domain::lifecycle::Verb;
use domain::problem::{Problem, Retry};
use domain::reason::Reason;
use ports::temporal::{Fault, Progress, TemporalError};

/// Turns a write that is still pending into the problem that the resource reports meanwhile.
pub(crate) fn check_done(subject: &str, progress: &Progress) -> Result<(), Problem> {
    match progress {
        Progress::Done => Ok(()),
        Progress::Pending { check_after, .. } => Err(Problem {
            reason: Reason::OperationPending,
            message: format!("The Service is still working on {subject}."),
            retry: Retry::After(*check_after),
        }),
    }
}

/// `subject` completes a sentence such as "Cannot create …".
pub fn problem(verb: Verb, subject: impl Display, error: &TemporalError) -> Problem {
    let failed = |reason| Problem::transient(reason, format!("Cannot {verb} {subject}: {error}"));
    match &error.fault {
        Fault::Misconfigured => Problem::persistent(Reason::InvalidConfiguration, &error.message),
        Fault::Unreachable => Problem::transient(Reason::ConnectionFailed, &error.message),
        Fault::Unauthenticated => Problem::transient(Reason::Unauthenticated, &error.message),
        Fault::SwitchedOff(reason) => Problem::persistent(*reason, &error.message),
        Fault::Passive => Problem::transient(Reason::NamespacePassive, &error.message),
        Fault::Stale => failed(Reason::Conflict),
        Fault::Unsupported => Problem {
            retry: Retry::Resync,
            ..failed(verb.failure())
        },
        Fault::Unavailable
        | Fault::PermissionDenied
        | Fault::NotFound
        | Fault::AlreadyExists
        | Fault::Refused => failed(verb.failure()),
    }
}
