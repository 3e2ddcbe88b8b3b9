use std::sync::Arc;

use async_trait::async_trait;
use domain::lifecycle::ObjectId;
use domain::schedule::{DesiredSchedule, LiveSchedule, Schedule, ScheduleSpec};
use ports::temporal::{Fault, Result, TemporalError};

use super::attributes_digest;
use crate::reconcile::lifecycle::Driver;
use crate::reconcile::runtime::KindHandle;
use crate::reconcile::sessions::Session;
use crate::reconcile::{Context, wakes};

/// Temporal's list of schedules lacks their input and policies, so each is read by itself.
#[async_trait]
impl Driver for Schedule {
    fn triggers(context: &Arc<Context>, handle: &KindHandle<Self>) {
        wakes::refused_schedules(&*context.stores.attributes, handle.clone());
    }

    async fn find(session: &Session, object: &ObjectId) -> Result<Option<LiveSchedule>> {
        session.service.schedules().find(object).await
    }

    /// Temporal does not say which search attribute the schedule misses, but the spec may.
    async fn explain_failed_read(
        session: &Session,
        object: &ObjectId,
        spec: &ScheduleSpec,
        mut error: TemporalError,
    ) -> TemporalError {
        if error.fault != Fault::Refused {
            return error;
        }
        if let Ok(Some(registered)) = session.service.attributes().list(&object.namespace).await {
            let used = spec.action.workflow.search_attributes.iter().flatten();
            for lost in used.filter(|used| !registered.contains_key(&used.name)) {
                error.message += &format!(
                    " The namespace lacks {:?}, of the type {}.",
                    lost.name, lost.kind
                );
            }
        }
        error
    }

    async fn create(session: &Session, desired: &DesiredSchedule) -> Result<Option<String>> {
        session
            .service
            .schedules()
            .create(desired)
            .await
            .map(|()| None)
    }

    async fn update(
        session: &Session,
        desired: &DesiredSchedule,
        live: &LiveSchedule,
    ) -> Result<()> {
        session.service.schedules().update(desired, live).await
    }

    async fn delete(session: &Session, object: &ObjectId, _: &LiveSchedule) -> Result<()> {
        session.service.schedules().delete(object).await
    }

    async fn circumstances(session: &Session, object: &ObjectId) -> Option<String> {
        attributes_digest(session, &object.namespace).await
    }
}
