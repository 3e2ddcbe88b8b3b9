//! What each managed kind reads before its object is deleted, and does to one that stays.

mod namespace;
mod search_attribute;

use domain::lifecycle::{Content, Countable};
use domain::nexus_endpoint::NexusEndpoint;
use domain::schedule::{Schedule, ScheduleDetails};
use ports::temporal::{Fault, Result, TemporalError};

use crate::reconcile::lifecycle::Removable;
use crate::reconcile::sessions::Session;

impl Removable for NexusEndpoint {}

impl Removable for Schedule {
    fn marker_advice(_: &str, _: &ScheduleDetails) -> Option<String> {
        let advice = "Temporal cannot change a schedule's memo, so a new resource adopts it only \
                      under the ownerScope that it was created with. Otherwise delete the schedule \
                      in Temporal, and the new resource creates it again.";
        Some(advice.into())
    }
}

/// Returns `None` if the namespace has none of these.
async fn count(session: &Session, namespace: &str, what: Countable) -> Result<Option<Content>> {
    match session.service.contents().count(namespace, &what).await {
        Ok(0) => Ok(None),
        Ok(count) => Ok(Some(Content::Counted(what, count))),
        Err(error) => unreadable(what, error).map(Some),
    }
}

/// A read that is denied or impossible means "not empty". Any other failure is tried again, and
/// so is a namespace that has just gone, which the next pass finds out.
fn unreadable(what: Countable, error: TemporalError) -> Result<Content> {
    if !error.is_refusal() || error.fault == Fault::NotFound {
        return Err(error);
    }
    let cause = error.message;
    Ok(Content::Unreadable { what, cause })
}
