mod dependants;
mod survey;

use async_trait::async_trait;
use domain::lifecycle::{Marker, ObjectId, Survey, remedy};
use domain::namespace::{DesiredNamespace, LiveNamespace, Namespace};
use domain::search_attribute::SearchAttribute;
use ports::temporal::{Progress, Result};

use crate::reconcile::Context;
use crate::reconcile::lifecycle::{Driver, ListScope, SurveyScope};
use crate::reconcile::runtime::KindHandle;
use crate::reconcile::sessions::Session;
use crate::reconcile::shared::Listed;

#[async_trait]
impl Driver for Namespace {
    const CAN_CHANGE_MARKER: bool = true;
    const IS_LISTED: bool = true;

    fn triggers(context: &Context, handle: &KindHandle<Self>) {
        dependants::triggers(&context.stores, handle);
    }

    async fn find(session: &Session, id: &ObjectId) -> Result<Option<LiveNamespace>> {
        session.service.namespaces().find(&id.name).await
    }

    /// Describing an absent namespace makes Temporal deny it for a second after its creation, and
    /// a list does not. A list may hide what the credentials cannot see, so it serves only a
    /// resource's very first look, where the worst outcome is a refused create.
    async fn find_for(
        session: &Session,
        id: &ObjectId,
        status: &Self::Status,
    ) -> Result<Option<LiveNamespace>> {
        if status.conditions.is_empty() && status.claim.ownership.is_none() {
            let (port, name) = (session.service.namespaces(), &id.name);
            let finder = &session.namespace_finder;
            match (finder.fresh(name, port.find(name), port.list(), |live| &live.name)).await {
                Err(error) if !error.is_outage() => {}
                found => return found,
            }
        }
        Self::find(session, id).await
    }

    async fn listed(scope: &ListScope<'_>, id: &ObjectId) -> Option<Listed<LiveNamespace>> {
        let ListScope { session, round, .. } = *scope;
        let list = async {
            let most = scope.entries_for::<Self>() + scope.entries_for::<SearchAttribute>();
            let all = session.service.namespaces().list_some(most).await.ok()?;
            let named = all.into_iter().map(|live| (live.name.clone(), live));
            Some(named.collect())
        };
        session.namespace_listing.pick(round, list, &id.name).await
    }

    async fn create(
        session: &Session,
        desired: &DesiredNamespace,
    ) -> Result<(Option<String>, Progress)> {
        let port = session.service.namespaces();
        Ok((None, port.create(&desired.for_registration()).await?))
    }

    async fn update(
        session: &Session,
        desired: &DesiredNamespace,
        live: &LiveNamespace,
    ) -> Result<Progress> {
        let port = session.service.namespaces();
        port.update(&desired.for_update_of(live), live).await
    }

    async fn delete(session: &Session, _: &ObjectId, live: &LiveNamespace) -> Result<Progress> {
        session.service.namespaces().delete(live).await
    }

    async fn survey(scope: &SurveyScope<'_>, live: &LiveNamespace) -> Result<Option<Survey>> {
        survey::survey(scope, live).await.map(Some)
    }

    fn removal_command(_: &ObjectId, live: &LiveNamespace, address: &str) -> Option<String> {
        Some(remedy::delete_namespace(live, address))
    }

    async fn set_marker(
        session: &Session,
        live: &LiveNamespace,
        marker: &Marker,
    ) -> Result<Progress> {
        let marked = DesiredNamespace {
            name: live.name.clone(),
            marker: marker.clone(),
            ..Default::default()
        };
        session.service.namespaces().update(&marked, live).await
    }

    async fn clear_marker(session: &Session, live: &LiveNamespace) -> Result<Progress> {
        session.service.contents().clear_marker(live).await
    }
}
