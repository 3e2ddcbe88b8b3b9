use std::collections::HashMap;

use std::sync::Arc;

use async_trait::async_trait;
use domain::for_each_kind;
use domain::lifecycle::{Marker, ObjectId};
use domain::namespace::{DesiredNamespace, LiveNamespace, Namespace};
use domain::resource::Kind;
use ports::temporal::{Result, TemporalError};

use crate::reconcile::cadence::Round;
use crate::reconcile::deletions::ManagedDependants;
use crate::reconcile::lifecycle::Driver;
use crate::reconcile::runtime::KindHandle;
use crate::reconcile::sessions::Session;
use crate::reconcile::shared::{Finder, Listed, Listing};
use crate::reconcile::workers::departures::hold_namespaces;
use crate::reconcile::{Context, wakes};

#[async_trait]
impl Driver for Namespace {
    fn triggers(context: &Arc<Context>, handle: &KindHandle<Self>) {
        wakes::retargeted_endpoints(&*context.stores.endpoints, handle.clone());
        for_each_kind!(K in objects => if K::KIND != Self::KIND {
            let store = context.stores.of::<K>();
            wakes::departed_dependants(&**store, handle.clone());
            context.deletions.add_dependants(ManagedDependants(store.clone()));
        });
        for_each_kind!(K in workers => hold_namespaces::<K>(context, handle.clone()));
    }

    async fn find(session: &Session, object: &ObjectId) -> Result<Option<LiveNamespace>> {
        session.service.namespaces().find(&object.name).await
    }

    /// Describing an absent namespace makes Temporal deny it for a second after its creation, and
    /// a list does not. A list may hide what the credentials cannot see, so it serves only a
    /// resource's very first look, where the worst outcome is a refused create.
    async fn find_for(
        session: &Session,
        object: &ObjectId,
        status: &Self::Status,
    ) -> Result<Option<LiveNamespace>> {
        if status.conditions.is_empty() && status.claim.ownership.is_none() {
            let (port, name) = (session.service.namespaces(), &object.name);
            let finder = session.shared::<Finder<LiveNamespace, TemporalError>>();
            match (finder.fresh(name, port.find(name), port.list(), |live| &live.name)).await {
                Err(error) if !error.is_outage() => {}
                found => return found,
            }
        }
        Self::find(session, object).await
    }

    async fn listed(
        session: &Session,
        object: &ObjectId,
        round: Round,
    ) -> Option<Listed<LiveNamespace>> {
        let listing = session.shared::<Listing<HashMap<String, LiveNamespace>>>();
        let list = async {
            let all = session.service.namespaces().list().await.ok()?;
            Some(
                all.into_iter()
                    .map(|live| (live.name.clone(), live))
                    .collect(),
            )
        };
        listing
            .pick(round, list, |all| all.get(&object.name).cloned())
            .await
    }

    async fn create(session: &Session, desired: &DesiredNamespace) -> Result<Option<String>> {
        session
            .service
            .namespaces()
            .create(&desired.for_registration())
            .await
            .map(|()| None)
    }

    async fn update(
        session: &Session,
        desired: &DesiredNamespace,
        live: &LiveNamespace,
    ) -> Result<()> {
        session
            .service
            .namespaces()
            .update(&desired.for_update_of(live), live)
            .await
    }

    async fn set_marker(session: &Session, live: &LiveNamespace, marker: &Marker) -> Result<()> {
        let marked = DesiredNamespace {
            name: live.name.clone(),
            marker: marker.clone(),
            ..Default::default()
        };
        session.service.namespaces().update(&marked, live).await
    }

    async fn delete(session: &Session, _: &ObjectId, live: &LiveNamespace) -> Result<()> {
        session.service.namespaces().delete(live).await
    }
}
