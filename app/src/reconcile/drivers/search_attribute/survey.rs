//! Reads what uses a search attribute, before its removal.

use std::sync::Arc;

use domain::lifecycle::{Content, Countable, ObjectId, Survey};
use domain::resource::Resource;
use domain::schedule::Schedule;
use domain::search_attribute::ScheduleUsers;
use futures::TryFutureExt;
use ports::temporal::Result;

use crate::reconcile::drivers::counts::{count, unreadable};
use crate::reconcile::drivers::schedule_uses;
use crate::reconcile::lifecycle::{SurveyScope, has_standing};
use crate::reconcile::sessions::Session;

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
            && has_standing::<Schedule>(scope.context, resource)
    });
    all
}

/// Attributes that are deleted together share one read of their namespace's schedules.
async fn schedules_using(session: &Session, attribute: &ObjectId) -> Result<Vec<String>> {
    let shared = session.attribute_calls.of(&attribute.namespace);
    let read = schedule_uses::read(&*session.service, &attribute.namespace).map_ok(Arc::new);
    let uses = shared.schedule_uses.fresh(read).await?;
    let users = uses
        .iter()
        .filter(|(_, used)| used.includes(&attribute.name));
    Ok(users.map(|(id, _)| id.clone()).collect())
}
