//! Holds a pool whose connection has been edited to lead to another Service.

use std::time::Duration;

use domain::connection::accepts_address;
use domain::workers::child::Child;
use domain::workers::destination::Presence;
use domain::workers::pool::objects::dialled_address;
use domain::workers::pool::service::PoolService;

use super::Writer;
use crate::reconcile::Context;
use crate::reconcile::connections::FoundConnection;
use crate::reconcile::runtime::Halt;

/// A pool must work though the operator cannot reach Temporal, so it waits only this long.
pub(super) const ASK_WITHIN: Duration = Duration::from_secs(3);

/// Records `now` in the status, unless the pods in `live` must stay where they are.
pub(super) async fn follow(
    context: &Context,
    writer: &mut Writer,
    connection: &FoundConnection,
    mut now: PoolService,
    live: Option<&Child>,
) -> Result<(), Halt> {
    // A status can be lost, and format 1 recorded none of this. The pods still show their address.
    let before = writer.status.service.clone().or_else(|| {
        Some(PoolService {
            address: dialled_address(live?)?,
            ..now.clone()
        })
    });
    let unmoved = before.as_ref().filter(|before| before.is_same_place(&now));
    now.namespace_id = unmoved.and_then(|before| before.namespace_id.clone());
    if now.namespace_id.is_none() {
        let found = ask(context, connection, &now.temporal_namespace).await;
        if let Some(before) = before
            && before.is_readdressed_to(&now)
            && live.is_some()
            && !accepts_address(&connection.meta, &now.address)
        {
            before.check_move(&now.address, found.as_ref())?;
        }
        if let Some(Presence::Id(id)) = found {
            now.namespace_id = Some(id);
        }
    }
    writer.status.service = Some(now);
    Ok(())
}

async fn ask(context: &Context, connection: &FoundConnection, name: &str) -> Option<Presence> {
    let open = context.connections.open(connection.clone()).await.ok()?;
    let answer = tokio::time::timeout(ASK_WITHIN, open.presence_of(name)).await;
    answer.ok()?.ok()
}
