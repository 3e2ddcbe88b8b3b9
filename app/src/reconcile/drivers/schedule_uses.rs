//! Reads which search attributes the schedules of a namespace use.

use domain::lifecycle::ObjectId;
use domain::schedule::Schedule;
use domain::search_attribute::{ScheduleUse, ScheduleUses};
use futures::{StreamExt, stream};
use ports::temporal::{Result, Service};

const DESCRIBES_AT_ONCE: usize = 8;

/// Temporal's list of schedules lacks their workflows' attributes, so each is read by itself.
pub(crate) async fn read(service: &dyn Service, namespace: &str) -> Result<ScheduleUses> {
    let port = service.schedules();
    let describe = |id: String| async move {
        let object = ObjectId::of::<Schedule>(&id, Some(namespace));
        (id, port.find(&object).await)
    };
    let ids = port.list(namespace).await?;
    let mut described = stream::iter(ids).map(describe).buffered(DESCRIBES_AT_ONCE);
    let mut uses = ScheduleUses::new();
    while let Some((id, found)) = described.next().await {
        // The list trails deletions, so a schedule may be gone.
        if let Some(live) = found? {
            uses.insert(id, ScheduleUse::from(live));
        }
    }
    Ok(uses)
}
