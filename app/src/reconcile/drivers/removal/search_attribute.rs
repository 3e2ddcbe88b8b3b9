use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use async_trait::async_trait;
use domain::lifecycle::{
    Content, Countable, DeletionPolicy, ObjectId, Survey, remedy, wait_for_users,
};
use domain::resource::{Key, Kind};
use domain::schedule::{LiveSchedule, Schedule, ScheduleSpec};
use domain::search_attribute::{LiveAttribute, SearchAttribute};
use futures::{StreamExt, TryStreamExt, stream};
use ports::temporal::Result;

use super::{count, unreadable};
use crate::reconcile::lifecycle::{Removable, Whereabouts};
use crate::reconcile::sessions::Session;
use crate::reconcile::shared::{PerNamespace, Reader};

const DESCRIBES_AT_ONCE: usize = 8;

/// The attributes that each schedule of a namespace uses, by the schedule's ID.
type Uses = BTreeMap<String, BTreeSet<String>>;

/// A Schedule resource that holds a schedule in the attribute's namespace.
struct Manager {
    key: Key,
    schedule_id: String,
    /// Whether its spec names the attribute. Temporal's list may not show the schedule yet.
    declares_it: bool,
}

#[async_trait]
impl Removable for SearchAttribute {
    async fn survey(
        at: &Whereabouts<'_>,
        _: &LiveAttribute,
        policy: DeletionPolicy,
    ) -> Result<Option<Survey>> {
        let (session, ObjectId { namespace, name }) = (at.session, at.object);
        let port = session.service.contents();
        port.check_attributes_removable().await?;
        let purges = policy == DeletionPolicy::Purge;
        let mut contents = Vec::new();
        if !purges {
            let with_a_value = Countable::WorkflowsWith(name.clone());
            contents.extend(count(session, namespace, with_a_value).await?);
            contents.extend(count(session, namespace, Countable::OpenWorkflows).await?);
        }
        if contents.iter().any(Content::is_decisive) {
            let wait = None;
            return Ok(Some(Survey { contents, wait }));
        }

        // A Schedule can come or go during the read, and must not pass for a stranger's.
        let mut managers = managers_beside(at);
        let mut users = match schedules_using(session, at.object).await {
            Ok(users) => users,
            Err(error) => {
                let unknown = unreadable(Countable::Schedules, error)?;
                contents.extend((!purges).then_some(unknown));
                Vec::new()
            }
        };
        managers.extend(managers_beside(at));
        let awaited: BTreeSet<String> = managers
            .iter()
            .filter(|manager| manager.declares_it || users.contains(&manager.schedule_id))
            .map(|manager| format!("{} {}", Schedule::KIND, manager.key))
            .collect();
        users.retain(|id| managers.iter().all(|manager| manager.schedule_id != *id));
        if !purges && !users.is_empty() {
            contents.push(Content::UnmanagedSchedules(users));
        }
        let wait = wait_for_users(&Vec::from_iter(awaited));
        Ok(Some(Survey { contents, wait }))
    }

    fn removal_command(at: &Whereabouts<'_>, _: &LiveAttribute) -> Option<String> {
        Some(remedy::remove_attribute(at.object, &at.service.id.address))
    }
}

fn managers_beside(at: &Whereabouts<'_>) -> Vec<Manager> {
    let ObjectId { namespace, name } = at.object;
    let all = at.deletions.schedules.get().map(|store| store.all());
    let managers = all.iter().flatten().filter_map(|resource| {
        let spec = resource.spec.as_ref().ok()?;
        let holds_one = resource.status.claim.is_in(&at.service.id, namespace);
        holds_one.then(|| Manager {
            key: resource.meta.key.clone(),
            schedule_id: spec.schedule_id.clone(),
            declares_it: declares(spec, name),
        })
    });
    managers.collect()
}

fn declares(spec: &ScheduleSpec, attribute: &str) -> bool {
    let own = spec.search_attributes.iter().flatten();
    own.chain(spec.action.workflow.search_attributes.iter().flatten())
        .any(|declared| declared.name == attribute)
}

/// Attributes that are deleted together share one read of their namespace's schedules.
async fn schedules_using(session: &Session, attribute: &ObjectId) -> Result<Vec<String>> {
    let readers = session.shared::<PerNamespace<Reader<Result<Arc<Uses>>>>>();
    let reader = readers.of(&attribute.namespace);
    let uses = reader.fresh(read_uses(session, &attribute.namespace));
    let uses = uses.await?;
    let users = uses
        .iter()
        .filter(|(_, used)| used.contains(&attribute.name));
    Ok(users.map(|(id, _)| id.clone()).collect())
}

/// Temporal's list of schedules lacks their workflows' attributes, so each is read by itself.
async fn read_uses(session: &Session, namespace: &str) -> Result<Arc<Uses>> {
    let port = session.service.schedules();
    let describe = |id: String| async move {
        let object = ObjectId::of::<Schedule>(&id, Some(namespace));
        let found = port.find(&object).await;
        found.map(|live| (id, live.map(attributes_of).unwrap_or_default()))
    };
    let all = stream::iter(port.list(namespace).await?).map(describe);
    let uses = all.buffered(DESCRIBES_AT_ONCE).try_collect().await;
    uses.map(Arc::new)
}

fn attributes_of(live: LiveSchedule) -> BTreeSet<String> {
    let own = live.attributes.into_keys();
    own.chain(live.workflow.attributes.into_keys()).collect()
}
