//! Reads what uses a search attribute, before its removal.

use std::collections::BTreeSet;
use std::sync::Arc;

use domain::lifecycle::{Content, Countable, ObjectId, Survey};
use domain::resource::Resource;
use domain::schedule::{LiveSchedule, Schedule};
use domain::search_attribute::ScheduleUsers;
use futures::{StreamExt, TryStreamExt, stream};
use ports::temporal::Result;

use crate::reconcile::drivers::counts::{count, unreadable};
use crate::reconcile::lifecycle::{SurveyScope, has_standing};
use crate::reconcile::sessions::{ScheduleUses, Session};

const DESCRIBES_AT_ONCE: usize = 8;

pub(super) async fn survey(scope: &SurveyScope<'_>) -> Result<Survey> {
    let (session, ObjectId { namespace, name }) = (scope.session, scope.id);
    let port = session.service.contents();
    port.check_attributes_removable().await?;
    let mut contents = Vec::new();
    if !scope.purges {
        let with_a_value = Countable::WorkflowsWith(name.clone());
        contents.extend(count(session, namespace, with_a_value).await?);
        // Visibility calls are scarce, so attributes that are deleted together share this one.
        let open = count(session, namespace, Countable::OpenWorkflows);
        let shared = session.attribute_calls.of(namespace);
        contents.extend(shared.open_workflows.fresh(open).await?);
    }
    if contents.iter().any(Content::is_decisive) {
        let wait = None;
        return Ok(Survey { contents, wait });
    }

    // A Schedule can come or go during the read, and its schedule must not pass for a stranger's.
    let mut resources = schedules_beside(scope);
    let ids = match schedules_using(session, scope.id).await {
        Ok(ids) => ids,
        Err(error) => {
            contents.push(unreadable(Countable::Schedules, error)?);
            Vec::new()
        }
    };
    resources.extend(schedules_beside(scope));
    let users = ScheduleUsers::sort(name, scope.home, ids, &resources);
    for other in &users.unnamed {
        tracing::info!(%other, "another team's Schedule uses the attribute");
    }
    contents.extend(users.unmanaged);
    if scope.purges {
        contents.clear();
    }
    let wait = users.wait;
    Ok(Survey { contents, wait })
}

/// Returns the Schedule resources that hold a schedule in the attribute's namespace.
fn schedules_beside(scope: &SurveyScope<'_>) -> Vec<Arc<Resource<Schedule>>> {
    let mut all = scope.context.stores.schedules.all();
    all.retain(|resource| {
        resource
            .status
            .claim
            .is_in(scope.service, &scope.id.namespace)
            && has_standing::<Schedule>(&scope.context.stores, resource)
    });
    all
}

/// Attributes that are deleted together share one read of their namespace's schedules.
async fn schedules_using(session: &Session, attribute: &ObjectId) -> Result<Vec<String>> {
    let shared = session.attribute_calls.of(&attribute.namespace);
    let read = read_uses(session, &attribute.namespace);
    let uses = shared.schedule_uses.fresh(read).await?;
    let users = uses
        .iter()
        .filter(|(_, used)| used.contains(&attribute.name));
    Ok(users.map(|(id, _)| id.clone()).collect())
}

/// Temporal's list of schedules lacks their workflows' attributes, so each is read by itself.
async fn read_uses(session: &Session, namespace: &str) -> Result<Arc<ScheduleUses>> {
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
