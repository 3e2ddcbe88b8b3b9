//! Finds out whether a failure is due to an old server or a passive namespace. Neither says so
//! itself: one answers as a proxy with no route does, and the other hardly answers at all.

use std::time::Duration;

use domain::connection::Feature;
use domain::namespace::Standing;
use domain::problem::Problem;
use ports::temporal::{Fault, TemporalError};
use tokio::time::timeout;

use super::sessions::Session;

/// Resources that fail together share an answer of this age.
pub(super) const RECENT: Duration = Duration::from_secs(5);

/// The Service may be silent, and the pass has waited for it once already.
const PATIENCE: Duration = Duration::from_secs(3);

/// Returns a better error for a failed read of a `feature`, if the Service gives one.
pub(super) async fn explain(
    session: &Session,
    feature: Feature,
    namespace: &str,
    error: &TemporalError,
) -> Option<TemporalError> {
    match error.fault {
        Fault::Refused | Fault::NotFound => {
            let lack = lack_of(session, feature).await?;
            Some(TemporalError::new(
                Fault::SwitchedOff(lack.reason),
                lack.message,
            ))
        }
        // Only these are served by workflows, which run on the active cluster alone.
        Fault::Unavailable if matches!(feature, Feature::Schedules | Feature::WorkerVersioning) => {
            let standing = standing(session, namespace, RECENT).await?;
            let passive = standing.explain_failure(namespace)?;
            Some(TemporalError::new(Fault::Passive, passive.message))
        }
        _ => None,
    }
}

pub(super) async fn lack_of(session: &Session, feature: Feature) -> Option<Problem> {
    let read = session
        .server
        .no_older_than(RECENT, session.service.server());
    timeout(PATIENCE, read)
        .await
        .ok()?
        .ok()?
        .check(feature)
        .err()
}

/// Returns what the namespace's standing was at most `age` ago, or `None` if there is no answer.
pub(super) async fn standing(
    session: &Session,
    namespace: &str,
    age: Duration,
) -> Option<Standing> {
    // Temporal Cloud deprecates nothing, and leads every call to the active replica.
    if session.settings.cloud || session.settings.is_undeclared_cloud() {
        return Some(Standing::default());
    }
    let find = async {
        match session.service.namespaces().find(namespace).await {
            Err(error) if error.is_refusal() => Ok(Standing::default()),
            found => Ok(found?.unwrap_or_default().standing),
        }
    };
    let reader = session.standings.of(namespace);
    timeout(PATIENCE, reader.no_older_than(age, find))
        .await
        .ok()?
        .ok()
}
