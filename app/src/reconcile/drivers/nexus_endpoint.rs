use std::collections::HashMap;

use async_trait::async_trait;
use domain::lifecycle::ObjectId;
use domain::nexus_endpoint::{DesiredEndpoint, LiveEndpoint, NexusEndpoint};
use ports::temporal::{Result, TemporalError};

use crate::reconcile::cadence::Round;
use crate::reconcile::lifecycle::Driver;
use crate::reconcile::sessions::Session;
use crate::reconcile::shared::{Finder, Listed, Listing};

#[async_trait]
impl Driver for NexusEndpoint {
    async fn find(session: &Session, object: &ObjectId) -> Result<Option<LiveEndpoint>> {
        let (port, name) = (session.service.endpoints(), &object.name);
        let finder = session.shared::<Finder<LiveEndpoint, TemporalError>>();
        (finder.fresh(name, port.find(name), port.list(), |live| &live.name)).await
    }

    async fn find_for(
        session: &Session,
        object: &ObjectId,
        status: &Self::Status,
    ) -> Result<Option<LiveEndpoint>> {
        let (created, seen) = (&status.claim.created_id, &status.details.endpoint_id);
        if let Some(id) = created.as_ref().or(seen.as_ref()) {
            match session.service.endpoints().get(id).await {
                Ok(Some(live)) if live.name == object.name => return Ok(Some(live)),
                Err(error) if error.is_outage() => return Err(error),
                // Another may have the name by now, or the ID may be of no use here.
                _ => {}
            }
        }
        Self::find(session, object).await
    }

    async fn listed(
        session: &Session,
        object: &ObjectId,
        round: Round,
    ) -> Option<Listed<LiveEndpoint>> {
        let listing = session.shared::<Listing<HashMap<String, LiveEndpoint>>>();
        let list = async {
            let all = session.service.endpoints().list().await.ok()?;
            // Only an update needs the encoded spec, and none is made from a listing.
            let slim = |live| LiveEndpoint {
                encoded: Vec::new(),
                ..live
            };
            Some(
                all.into_iter()
                    .map(|live| (live.name.clone(), slim(live)))
                    .collect(),
            )
        };
        listing
            .pick(round, list, |all| all.get(&object.name).cloned())
            .await
    }

    async fn create(session: &Session, desired: &DesiredEndpoint) -> Result<Option<String>> {
        session.service.endpoints().create(desired).await.map(Some)
    }

    async fn update(
        session: &Session,
        desired: &DesiredEndpoint,
        live: &LiveEndpoint,
    ) -> Result<()> {
        session.service.endpoints().update(desired, live).await
    }

    async fn delete(session: &Session, _: &ObjectId, live: &LiveEndpoint) -> Result<()> {
        session.service.endpoints().delete(live).await
    }
}
