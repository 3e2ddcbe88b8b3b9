mod survey;

use std::sync::Arc;

use async_trait::async_trait;
use domain::connection::Feature;
use domain::digest;
use domain::lifecycle::{ObjectId, Survey, namespace_lookups, remedy};
use domain::namespace::Namespace;
use domain::search_attribute::{Attributes, DesiredAttribute, LiveAttribute, SearchAttribute};
use ports::temporal::{Progress, Result};

use crate::reconcile::Context;
use crate::reconcile::batch::Batch;
use crate::reconcile::lifecycle::{Driver, ListScope, SurveyScope};
use crate::reconcile::runtime::KindHandle;
use crate::reconcile::sessions::Session;
use crate::reconcile::shared::Listed;

async fn read_all(session: &Session, namespace: &str) -> Result<Option<Arc<Attributes>>> {
    let port = session.service.attributes();
    let list = async { Ok(port.list(namespace).await?.map(Arc::new)) };
    let shared = session.attribute_calls.of(namespace);
    shared.attributes.fresh(list).await
}

/// Returns a digest that changes when the namespace gains or loses an attribute.
pub(super) async fn attributes_digest(session: &Session, namespace: &str) -> Option<String> {
    let attributes = read_all(session, namespace).await.ok()??;
    Some(digest::sha256_hex(format!("{attributes:?}")))
}

#[async_trait]
impl Driver for SearchAttribute {
    const FEATURE: Option<Feature> = Some(Feature::SearchAttributes);
    const IS_LISTED: bool = true;

    /// A deleted attribute may be waiting for a Schedule to go, or to stop using it.
    fn triggers(context: &Context, handle: &KindHandle<Self>) {
        let attributes = handle.clone();
        context.stores.schedules.listen(Box::new(move |old, new| {
            let applied = new.map(|new| new.status.observed_generation);
            if let Some(old) = old
                && applied != Some(old.status.observed_generation)
            {
                for lookup in namespace_lookups(old) {
                    attributes.wake(&lookup, |attribute| attribute.meta.deleting);
                }
            }
        }));
    }

    async fn running_write(session: &Session, id: &ObjectId) -> Result<Progress> {
        let shared = session.attribute_calls.of(&id.namespace);
        shared.additions.wait_out(&id.name, &shared.turn).await;
        let ask = session.service.attributes().running_write(&id.namespace);
        shared.running_write.fresh(ask).await
    }

    async fn find(session: &Session, id: &ObjectId) -> Result<Option<LiveAttribute>> {
        let ObjectId { namespace, name } = id;
        let shared = session.attribute_calls.of(namespace);
        let all = read_all(session, namespace).await?;
        let Some(kind) = all.and_then(|all| all.get(name).copied()) else {
            shared.additions.expect(name);
            return Ok(None);
        };
        shared.awaited.lock().remove(name);
        let instance = async {
            let found = session.service.namespaces().find(namespace).await?;
            Ok(found.and_then(|live| live.instance))
        };
        let namespace_instance = shared.namespace_instance.fresh(instance).await?;
        Ok(Some(LiveAttribute {
            kind,
            namespace_instance,
        }))
    }

    async fn listed(scope: &ListScope<'_>, id: &ObjectId) -> Option<Listed<LiveAttribute>> {
        let ListScope { session, round, .. } = *scope;
        let port = session.service.attributes();
        let list = async { port.list(&id.namespace).await.ok()? };
        let shared = session.attribute_calls.of(&id.namespace);
        let kind = shared.listing.pick(round, list, &id.name).await?;
        let namespace = ObjectId::of::<Namespace>(&id.namespace, None);
        let namespace = Namespace::listed(scope, &namespace).await?;
        Some(kind.join(namespace, |kind, namespace| LiveAttribute {
            kind,
            namespace_instance: namespace.instance,
        }))
    }

    async fn create(
        session: &Session,
        desired: &DesiredAttribute,
    ) -> Result<(Option<String>, Progress)> {
        let ObjectId { namespace, name } = &desired.id;
        let port = session.service.attributes();
        let add = |batch: Vec<_>| async { port.add(namespace, &batch.into_iter().collect()).await };
        let shared = session.attribute_calls.of(namespace);
        // An attribute that is still awaited was in an operation that failed, perhaps through
        // another's fault. It now goes alone, so that only the guilty one fails again.
        let alone = shared.awaited.lock().contains(name).then(Batch::default);
        let batch = alone.as_ref().unwrap_or(&shared.additions);
        let item = (name.clone(), desired.kind);
        let progress = batch.submit(item, &shared.turn, add).await?;
        if progress.operation().is_some() {
            shared.awaited.lock().insert(name.clone());
        }
        Ok((None, progress))
    }

    /// An attribute is only a name and a type, so no comparison ever asks for an update.
    async fn update(_: &Session, _: &DesiredAttribute, _: &LiveAttribute) -> Result<Progress> {
        Ok(Progress::Done)
    }

    async fn delete(session: &Session, id: &ObjectId, _: &LiveAttribute) -> Result<Progress> {
        let port = session.service.attributes();
        let remove = |batch: Vec<(String, ())>| async move {
            let names = Vec::from_iter(batch.into_iter().map(|(name, ())| name));
            port.remove(&id.namespace, &names).await?;
            Ok(Progress::Done)
        };
        let shared = session.attribute_calls.of(&id.namespace);
        let item = (id.name.clone(), ());
        shared.removals.submit(item, &shared.turn, remove).await
    }

    async fn circumstances(session: &Session, id: &ObjectId) -> Option<String> {
        attributes_digest(session, &id.namespace).await
    }

    async fn survey(scope: &SurveyScope<'_>, _: &LiveAttribute) -> Result<Option<Survey>> {
        survey::survey(scope).await.map(Some)
    }

    fn removal_command(id: &ObjectId, _: &LiveAttribute, address: &str) -> Option<String> {
        Some(remedy::remove_attribute(id, address))
    }
}
