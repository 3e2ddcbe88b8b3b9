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
            rejected: false,
        }),
    }
}

/// `subject` completes a sentence such as "Cannot create …".
pub fn problem(verb: Verb, subject: impl Display, error: &TemporalError) -> Problem {
    let failed = |reason| Problem {
        rejected: verb != Verb::Describe && error.is_rejection(),
        ..Problem::transient(reason, format!("Cannot {verb} {subject}: {error}"))
    };
    match &error.fault {
        Fault::Misconfigured => Problem::persistent(Reason::InvalidConfiguration, &error.message),
        Fault::Unreachable => Problem::transient(Reason::ConnectionFailed, &error.message),
        Fault::Unauthenticated => Problem::transient(Reason::Unauthenticated, &error.message),
        Fault::SwitchedOff(reason @ Reason::WaitingForReplication) => {
            Problem::transient(*reason, &error.message)
        }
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

#[cfg(test)]
mod tests {
    use domain::namespace::Namespace;
    use domain::resource::{Kind, Status};

    use super::*;

    #[test]
    fn only_a_write_that_is_clearly_refused_stalls() {
        let cases = [
            (Verb::Create, Fault::Refused, true),
            (Verb::Update, Fault::Refused, true),
            (Verb::Update, Fault::Unsupported, true),
            (Verb::Create, Fault::PermissionDenied, true),
            (Verb::Describe, Fault::PermissionDenied, false),
            (Verb::Describe, Fault::Refused, false),
            (Verb::Create, Fault::NotFound, false),
            (Verb::Create, Fault::AlreadyExists, false),
            (Verb::Update, Fault::Stale, false),
            (Verb::Create, Fault::Unavailable, false),
            (Verb::Create, Fault::Unreachable, false),
            (Verb::Create, Fault::Unauthenticated, false),
        ];
        // One status goes through all the cases, so each must also clear the one before it.
        let mut status = <Namespace as Kind>::Status::default();
        for (verb, fault, stalls) in cases {
            let error = TemporalError::new(fault, "no");
            let ready = problem(verb, "it", &error).readiness();
            status.set_ready(&ready, 1, Default::default());
            let has = |kind| status.conditions.get(kind).is_some();
            let found = (has("Stalled"), has("Reconciling"));
            assert_eq!(found, (stalls, !stalls), "{verb} {error:?}");
        }
    }
}
