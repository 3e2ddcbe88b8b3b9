//! Turns a count of what a namespace holds into a reason why an object is not empty.

use domain::lifecycle::{Content, Countable};
use ports::temporal::{Fault, Result, TemporalError};

use crate::reconcile::sessions::Session;

/// Returns `None` if the namespace has none of these.
pub(super) async fn count(
    session: &Session,
    namespace: &str,
    what: Countable,
) -> Result<Option<Content>> {
    match session.service.contents().count(namespace, &what).await {
        Ok(0) => Ok(None),
        Ok(count) => Ok(Some(Content::Counted(what, count))),
        Err(error) => unreadable(what, error).map(Some),
    }
}

/// A read that is denied or impossible means "not empty". Any other failure is tried again, and
/// so is a namespace that has just gone, which the next pass finds out.
pub(super) fn unreadable(what: Countable, error: TemporalError) -> Result<Content> {
    if !error.is_refusal() || error.fault == Fault::NotFound {
        return Err(error);
    }
    let cause = error.message;
    Ok(Content::Unreadable { what, cause })
}
