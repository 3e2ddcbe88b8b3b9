//! How a pass ends.

use std::time::Duration;

use domain::condition::ConditionUpdate;
use domain::problem::{Problem, Retry};
use ports::kubernetes::KubernetesError;

/// What the `Ready` condition should say, and when the next pass is due.
#[derive(Debug)]
pub struct Report {
    pub ready: ConditionUpdate,
    pub retry: Retry,
}

impl From<Problem> for Report {
    fn from(problem: Problem) -> Self {
        Self {
            ready: problem.readiness(),
            retry: problem.retry,
        }
    }
}

#[derive(Debug)]
pub enum Cleanup {
    /// The cleanup is complete, so the finalizer may be removed.
    Done,
    /// The resource may go, and this message says what stays behind. It becomes a Warning and also
    /// the last status, because a Kubernetes namespace that is being deleted refuses Events.
    LeftInPlace(String),
    /// The resource stays, and its status says why.
    Pending(Report),
    /// The resource stays for a wait that is too short to be worth a status write.
    LookAgain(Duration),
}

#[derive(Debug)]
pub(crate) enum Halt {
    /// The status will report this problem.
    Problem(Problem),
    /// A request to Kubernetes failed, so the pass is repeated. Only a refusal reaches the status.
    Kubernetes(KubernetesError),
    /// A dependency is being checked, and its verdict will trigger the next pass. No status is
    /// written, because it would be out of date in a moment.
    Awaiting,
}

impl Halt {
    /// Returns a dependency's failure as its dependant reports it, which only waits.
    pub(crate) fn of_dependency(mut self) -> Self {
        if let Self::Problem(problem) = &mut self {
            problem.rejected = false;
        }
        self
    }
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

impl From<KubernetesError> for Halt {
    fn from(error: KubernetesError) -> Self {
        Self::Kubernetes(error)
    }
}
