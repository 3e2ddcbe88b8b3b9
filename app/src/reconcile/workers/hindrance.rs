//! What stands in a worker's way that is neither its own fault nor its connection's.

use domain::connection::Feature;
use domain::lifecycle::Verb;
use domain::namespace::Standing;
use domain::problem::Problem;
use domain::reason::Reason;
use domain::workers::plan::{Goal, Observed};
use ports::temporal::{Fault, TemporalError};

use crate::reconcile::hindrances::{self, RECENT};
use crate::reconcile::sessions::Session;
use crate::reconcile::{Context, faults};

/// Explains why the Worker Deployment cannot be read, if that has a reason of its own.
pub(super) async fn of_failed_read(
    session: &Session,
    namespace: &str,
    error: &TemporalError,
) -> Option<Problem> {
    let error = match error.fault {
        Fault::Passive | Fault::SwitchedOff(_) => error.clone(),
        _ => hindrances::explain(session, Feature::WorkerVersioning, namespace, error).await?,
    };
    Some(faults::problem(
        Verb::Describe,
        "the Worker Deployment",
        &error,
    ))
}

/// Returns the problem to report in place of the pass's own. The pass has acted all the same, as
/// open workflows still need their workers.
pub(super) async fn behind(
    problem: Option<Problem>,
    context: &Context,
    session: &Session,
    namespace: &str,
    seen: &Observed<'_>,
) -> Option<Problem> {
    let failed_calls = [Reason::PlanGenerationFailed, Reason::PlanExecutionFailed];
    let has_failed = (problem.as_ref()).is_some_and(|own| failed_calls.contains(&own.reason));
    let is_overdue = seen.is_registration_overdue();
    if (has_failed || is_overdue)
        && let Some(lack) = hindrances::lack_of(session, Feature::WorkerVersioning).await
    {
        return Some(lack);
    }
    let is_own_fault = problem.is_some() && !has_failed;
    if is_own_fault || matches!(seen.goal, Goal::Remove { .. }) {
        return problem;
    }
    let period = context.resyncs.period();
    let age = if is_overdue {
        RECENT.min(period)
    } else {
        period
    };
    let last_known = || Standing {
        deprecated: (seen.previous.conditions).has_ready_reason(Reason::NamespaceDeprecated),
        ..Standing::default()
    };
    let standing = hindrances::standing(session, namespace, age).await;
    let standing = standing.unwrap_or_else(last_known);
    match standing.check_not_deprecated(namespace) {
        Err(deprecated) => Some(deprecated),
        Ok(()) if is_overdue => standing.explain_failure(namespace).or(problem),
        Ok(()) => problem,
    }
}
