use async_trait::async_trait;
use domain::lifecycle::ObjectId;
use domain::task_queue::{DesiredQueue, LiveQueue, Settings, TaskQueue, TaskQueueDetails};
use ports::temporal::{Fault, Progress, Result, TemporalError};

use crate::reconcile::lifecycle::Driver;
use crate::reconcile::sessions::Session;

async fn read(
    session: &Session,
    id: &ObjectId,
    details: &TaskQueueDetails,
) -> Result<Option<LiveQueue>> {
    let found = session.service.task_queues().settings(id).await?;
    Ok(found.map(|settings| LiveQueue::new(settings, details)))
}

#[async_trait]
impl Driver for TaskQueue {
    async fn find(session: &Session, id: &ObjectId) -> Result<Option<LiveQueue>> {
        read(session, id, &TaskQueueDetails::default()).await
    }

    async fn find_for(
        session: &Session,
        id: &ObjectId,
        status: &Self::Status,
    ) -> Result<Option<LiveQueue>> {
        read(session, id, &status.details).await
    }

    /// A queue is missing only while its namespace is.
    async fn create(_: &Session, _: &DesiredQueue) -> Result<(Option<String>, Progress)> {
        Err(TemporalError::new(
            Fault::NotFound,
            "Temporal does not have the queue's namespace.",
        ))
    }

    async fn update(
        session: &Session,
        desired: &DesiredQueue,
        live: &LiveQueue,
    ) -> Result<Progress> {
        let edits = live.edits_for(&desired.settings);
        session
            .service
            .task_queues()
            .edit(&desired.id, &edits)
            .await?;
        Ok(Progress::Done)
    }

    async fn delete(session: &Session, id: &ObjectId, live: &LiveQueue) -> Result<Progress> {
        let edits = live.edits_for(&Settings::new());
        session.service.task_queues().edit(id, &edits).await?;
        Ok(Progress::Done)
    }
}
