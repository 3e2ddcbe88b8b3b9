use async_trait::async_trait;
use domain::condition::Verdict;
use domain::connection::Feature;
use domain::lifecycle::{ObjectId, namespace_lookups};
use domain::schedule::{DesiredSchedule, LiveSchedule, Schedule, ScheduleSpec};
use ports::temporal::{Fault, Progress, Result, TemporalError};

use super::search_attribute::attributes_digest;
use crate::reconcile::Context;
use crate::reconcile::lifecycle::Driver;
use crate::reconcile::runtime::KindHandle;
use crate::reconcile::sessions::Session;

/// Temporal's list of schedules lacks their input and policies, so each is read by itself.
#[async_trait]
impl Driver for Schedule {
    const FEATURE: Option<Feature> = Some(Feature::Schedules);

    /// Temporal refuses a schedule that uses a search attribute which its namespace lacks. So a
    /// Schedule tries again when an attribute becomes Ready.
    fn triggers(context: &Context, handle: &KindHandle<Self>) {
        let schedules = handle.clone();
        context.stores.attributes.listen(Box::new(move |old, new| {
            if let Some(new) = new
                && new.verdict() == Verdict::Ready
                && old.is_none_or(|old| old.verdict() != Verdict::Ready)
            {
                for lookup in namespace_lookups(new) {
                    // A Schedule with no verdict yet may be in the middle of being refused.
                    schedules.wake(&lookup, |schedule| schedule.verdict() != Verdict::Ready);
                }
            }
        }));
    }

    async fn find(session: &Session, object: &ObjectId) -> Result<Option<LiveSchedule>> {
        session.service.schedules().find(object).await
    }

    async fn find_for(
        session: &Session,
        object: &ObjectId,
        status: &Self::Status,
    ) -> Result<Option<LiveSchedule>> {
        let found = Self::find(session, object).await?;
        Ok(found.map(|live| live.recalling(&status.details)))
    }

    async fn look_closer(
        session: &Session,
        object: &ObjectId,
        spec: &ScheduleSpec,
        mut live: LiveSchedule,
    ) -> Result<LiveSchedule> {
        if live.memo_differs_from(spec) {
            live.memo_can_change = session.service.schedules().memo_can_change(object).await?;
        }
        Ok(live)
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

    async fn create(
        session: &Session,
        desired: &DesiredSchedule,
    ) -> Result<(Option<String>, Progress)> {
        session.service.schedules().create(desired).await?;
        Ok((None, Progress::Done))
    }

    async fn update(
        session: &Session,
        desired: &DesiredSchedule,
        live: &LiveSchedule,
    ) -> Result<Progress> {
        session.service.schedules().update(desired, live).await?;
        Ok(Progress::Done)
    }

    async fn delete(session: &Session, object: &ObjectId, _: &LiveSchedule) -> Result<Progress> {
        session.service.schedules().delete(object).await?;
        Ok(Progress::Done)
    }

    async fn circumstances(session: &Session, object: &ObjectId) -> Option<String> {
        attributes_digest(session, &object.namespace).await
    }
}
