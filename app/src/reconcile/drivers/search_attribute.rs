use std::collections::HashSet;
use std::sync::Arc;

use async_trait::async_trait;
use domain::digest;
use domain::lifecycle::ObjectId;
use domain::namespace::Namespace;
use domain::search_attribute::{
    AttributeType, Attributes, DesiredAttribute, LiveAttribute, SearchAttribute,
};
use ports::temporal::{Fault, Result};
use tokio::sync::Mutex;

use crate::reconcile::batch::Batch;
use crate::reconcile::cadence::Round;
use crate::reconcile::lifecycle::Driver;
use crate::reconcile::runtime::KindHandle;
use crate::reconcile::sessions::Session;
use crate::reconcile::shared::{Listed, Listing, PerNamespace, Reader};
use crate::reconcile::{Context, wakes};

/// What the attributes of one namespace share.
#[derive(Default)]
struct Siblings {
    reader: Reader<Result<Option<Arc<Attributes>>>>,
    namespace_instance: Reader<Result<Option<String>>>,
    idle: Reader<Result<()>>,
    listing: Listing<Attributes>,
    /// Concurrent changes in one namespace race for a column, so one goes at a time.
    turn: Mutex<()>,
    additions: Batch<AttributeType>,
    /// Sent in an operation, and not seen since.
    awaited: parking_lot::Mutex<HashSet<String>>,
    removals: Batch<()>,
}

fn siblings(session: &Session, namespace: &str) -> Arc<Siblings> {
    session.shared::<PerNamespace<Siblings>>().of(namespace)
}

async fn read(session: &Session, namespace: &str) -> Result<Option<Arc<Attributes>>> {
    let list = async {
        Ok(session
            .service
            .attributes()
            .list(namespace)
            .await?
            .map(Arc::new))
    };
    siblings(session, namespace).reader.fresh(list).await
}

/// Changes when the namespace gains or loses an attribute.
pub async fn attributes_digest(session: &Session, namespace: &str) -> Option<String> {
    let attributes = read(session, namespace).await.ok()??;
    Some(digest::sha256_hex(format!("{attributes:?}")))
}

#[async_trait]
impl Driver for SearchAttribute {
    fn triggers(context: &Arc<Context>, handle: &KindHandle<Self>) {
        let schedules = &context.stores.schedules;
        context
            .deletions
            .schedules
            .get_or_init(|| schedules.clone());
        wakes::unused_attributes(&**schedules, handle.clone());
    }

    async fn find(session: &Session, object: &ObjectId) -> Result<Option<LiveAttribute>> {
        let ObjectId { namespace, name } = object;
        let siblings = siblings(session, namespace);
        siblings.additions.wait_out(name, &siblings.turn).await;
        // A running write may be adding it. Asked after the list, this would miss one that ended
        // between the two.
        let check = session.service.attributes().check_idle(namespace);
        let idle = match siblings.idle.fresh(check).await {
            Err(error) if error.is_outage() => return Err(error),
            other => other,
        };
        let found = read(session, namespace)
            .await?
            .and_then(|all| all.get(name).copied());
        let Some(kind) = found else {
            siblings.additions.expect(name);
            return idle.map(|()| None);
        };
        siblings.awaited.lock().remove(name);
        let instance = async {
            let found = session.service.namespaces().find(namespace).await?;
            Ok(found.and_then(|live| live.instance))
        };
        let namespace_instance = siblings.namespace_instance.fresh(instance).await?;
        Ok(Some(LiveAttribute {
            kind,
            namespace_instance,
        }))
    }

    async fn listed(
        session: &Session,
        object: &ObjectId,
        round: Round,
    ) -> Option<Listed<LiveAttribute>> {
        let list = async {
            session
                .service
                .attributes()
                .list(&object.namespace)
                .await
                .ok()?
        };
        let siblings = siblings(session, &object.namespace);
        let kind = siblings
            .listing
            .pick(round, list, |all| all.get(&object.name).copied())
            .await?;
        let namespace = ObjectId::of::<Namespace>(&object.namespace, None);
        let namespace = Namespace::listed(session, &namespace, round).await?;
        Some(kind.join(namespace, |kind, namespace| LiveAttribute {
            kind,
            namespace_instance: namespace.instance,
        }))
    }

    async fn create(session: &Session, desired: &DesiredAttribute) -> Result<Option<String>> {
        let ObjectId { namespace, name } = &desired.id;
        let add = |batch: Vec<_>| async {
            session
                .service
                .attributes()
                .add(namespace, &batch.into_iter().collect())
                .await
        };
        let siblings = siblings(session, namespace);
        // Its last operation failed, perhaps for another's fault. Alone, only the guilty one fails.
        let alone = siblings.awaited.lock().contains(name).then(Batch::default);
        let batch = alone.as_ref().unwrap_or(&siblings.additions);
        let added = batch
            .submit((name.clone(), desired.kind), &siblings.turn, add)
            .await;
        if let Err(Fault::Pending {
            operation: Some(_), ..
        }) = added.as_ref().map_err(|error| &error.fault)
        {
            siblings.awaited.lock().insert(name.clone());
        }
        added.map(|()| None)
    }

    /// An attribute is all name and type, so no comparison ever asks for this.
    async fn update(_: &Session, _: &DesiredAttribute, _: &LiveAttribute) -> Result<()> {
        Ok(())
    }

    async fn delete(session: &Session, object: &ObjectId, _: &LiveAttribute) -> Result<()> {
        let remove = |batch: Vec<(String, ())>| async move {
            let names = Vec::from_iter(batch.into_iter().map(|(name, ())| name));
            session
                .service
                .attributes()
                .remove(&object.namespace, &names)
                .await
        };
        let siblings = siblings(session, &object.namespace);
        siblings
            .removals
            .submit((object.name.clone(), ()), &siblings.turn, remove)
            .await
    }

    async fn circumstances(session: &Session, object: &ObjectId) -> Option<String> {
        attributes_digest(session, &object.namespace).await
    }
}
