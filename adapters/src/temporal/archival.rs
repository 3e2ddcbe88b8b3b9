//! Tells a refused archival URI from an outage.
//!
//! Temporal answers both with the same hidden internal error. So a write that gets it is sent again
//! without its archival, and the archival is blamed only if that goes through.

use domain::namespace::{Archival, DesiredNamespace, LiveNamespace};
use domain::reason::Reason;
use ports::temporal::{Fault, Result, TemporalError};

const REMEDY: &str = "Only the server's log has the cause. Give a URI whose scheme the Service has \
    an archiver for, such as file:///path or s3://bucket, or remove the block. The rest of the spec \
    is applied.";

fn is_hidden(error: &TemporalError) -> bool {
    error.fault == Fault::Unavailable && error.message.contains("something went wrong")
}

fn with_archival(
    desired: &DesiredNamespace,
    history: Option<&Archival>,
    visibility: Option<&Archival>,
) -> DesiredNamespace {
    let mut sent = desired.clone();
    sent.archival.history = history.cloned();
    sent.archival.visibility = visibility.cloned();
    sent
}

/// Registers the namespace, without its archival if need be. The update that then follows adds the
/// archival, or names what is refused.
pub(super) async fn register<Sent: Future<Output = Result<()>>>(
    desired: &DesiredNamespace,
    send: impl Fn(DesiredNamespace) -> Sent,
) -> Result<()> {
    let bare = with_archival(desired, None, None);
    match send(desired.clone()).await {
        Err(first) if is_hidden(&first) && bare != *desired => match send(bare).await {
            // The first try may have landed, so this is no sign of someone else's namespace.
            Err(error) if error.fault == Fault::AlreadyExists => Err(first),
            second => second,
        },
        sent => sent,
    }
}

/// Applies all that the Service takes, and then fails with the URIs that it refuses.
pub(super) async fn update<Sent: Future<Output = Result<()>>>(
    desired: &DesiredNamespace,
    live: &LiveNamespace,
    send: impl Fn(DesiredNamespace) -> Sent,
) -> Result<()> {
    let history = desired.archival.history.as_ref();
    let history = history.filter(|block| block.differs_from(&live.history_archival));
    let visibility = desired.archival.visibility.as_ref();
    let visibility = visibility.filter(|block| block.differs_from(&live.visibility_archival));
    match send(desired.clone()).await {
        Err(error) if is_hidden(&error) && history.or(visibility).is_some() => {}
        sent => return sent,
    }
    send(with_archival(desired, None, None)).await?;
    let mut refusals = Vec::new();
    for (kind, block, alone) in [
        ("history", history, with_archival(desired, history, None)),
        (
            "visibility",
            visibility,
            with_archival(desired, None, visibility),
        ),
    ] {
        let Some(block) = block else { continue };
        match send(alone).await {
            Err(error) if is_hidden(&error) => refusals.push(block.refusal(kind)),
            sent => sent?,
        }
    }
    if refusals.is_empty() {
        return Ok(());
    }
    let fault = Fault::SwitchedOff(Reason::ArchivalURIRefused);
    let message = format!("{} {REMEDY}", refusals.join(" "));
    Err(TemporalError::new(fault, message))
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::future::ready;

    use super::*;

    fn archived() -> DesiredNamespace {
        let block = Archival {
            enabled: true,
            uri: Some("s3://good".into()),
        };
        with_archival(&DesiredNamespace::default(), Some(&block), None)
    }

    fn hidden() -> TemporalError {
        let message = "something went wrong, please retry (0e4f8e39).";
        TemporalError::new(Fault::Unavailable, message)
    }

    #[tokio::test]
    async fn an_outage_is_not_blamed_on_the_uri() {
        let live = LiveNamespace::default();
        let lasting = update(&archived(), &live, |_| ready(Err(hidden()))).await;
        assert_eq!(lasting, Err(hidden()));

        let is_over = Cell::new(false);
        let once = |_| ready(is_over.replace(true).then_some(()).ok_or_else(hidden));
        assert_eq!(update(&archived(), &live, once).await, Ok(()));
    }

    #[tokio::test]
    async fn a_registration_that_landed_despite_its_error_is_not_refused() {
        let send = |sent: DesiredNamespace| {
            ready(Err(match sent.archival.history {
                Some(_) => hidden(),
                None => TemporalError::new(Fault::AlreadyExists, "It exists."),
            }))
        };
        assert_eq!(register(&archived(), send).await, Err(hidden()));
    }
}
