use async_trait::async_trait;
use domain::connection::Feature;
use domain::lifecycle::ObjectId;
use domain::nexus_endpoint::{DesiredEndpoint, LiveEndpoint, NexusEndpoint};
use ports::temporal::{Progress, Result};

use crate::reconcile::lifecycle::{Driver, ListScope};
use crate::reconcile::sessions::Session;
use crate::reconcile::shared::Listed;

#[async_trait]
impl Driver for NexusEndpoint {
    const FEATURE: Option<Feature> = Some(Feature::Nexus);
    const IS_LISTED: bool = true;

    async fn find(session: &Session, id: &ObjectId) -> Result<Option<LiveEndpoint>> {
        let (port, name) = (session.service.endpoints(), &id.name);
        let finder = &session.endpoint_finder;
        (finder.fresh(name, port.find(name), port.list(), |live| &live.name)).await
    }

    async fn find_for(
        session: &Session,
        id: &ObjectId,
        status: &Self::Status,
    ) -> Result<Option<LiveEndpoint>> {
        let (created, seen) = (&status.claim.created_id, &status.details.endpoint_id);
        if let Some(endpoint_id) = created.as_ref().or(seen.as_ref()) {
            match session.service.endpoints().get(endpoint_id).await {
                Ok(Some(live)) if live.name == id.name => return Ok(Some(live)),
                Err(error) if error.is_outage() => return Err(error),
                // Another endpoint may have the name by now, or the ID may be another Service's.
                _ => {}
            }
        }
        Self::find(session, id).await
    }

    async fn listed(scope: &ListScope<'_>, id: &ObjectId) -> Option<Listed<LiveEndpoint>> {
        let ListScope { session, round, .. } = *scope;
        let list = async {
            let most = scope.entries_for::<Self>();
            let all = session.service.endpoints().list_some(most).await.ok()?;
            // Only an update needs the encoded spec, and no update is made from a listing.
            let slim = |live| LiveEndpoint {
                encoded: Vec::new(),
                ..live
            };
            let named = all.into_iter().map(|live| (live.name.clone(), slim(live)));
            Some(named.collect())
        };
        session.endpoint_listing.pick(round, list, &id.name).await
    }

    async fn create(
        session: &Session,
        desired: &DesiredEndpoint,
    ) -> Result<(Option<String>, Progress)> {
        session.service.endpoints().create(desired).await
    }

    async fn update(
        session: &Session,
        desired: &DesiredEndpoint,
        live: &LiveEndpoint,
    ) -> Result<Progress> {
        session.service.endpoints().update(desired, live).await
    }

    async fn delete(session: &Session, _: &ObjectId, live: &LiveEndpoint) -> Result<Progress> {
        session.service.endpoints().delete(live).await
    }
}
