//! Task queues' settings on Temporal Cloud, which serves them at each namespace's own address.

use async_trait::async_trait;
use domain::lifecycle::ObjectId;
use domain::task_queue::{Edits, Settings};
use ports::temporal::{Result, TaskQueues};

use super::Cloud;
use crate::grpc::optional;

#[async_trait]
impl TaskQueues for Cloud {
    async fn settings(&self, id: &ObjectId) -> Result<Option<Settings>> {
        let found = self.at_schedule(id, async |there, id| there.settings(&id).await);
        Ok(optional(found.await)?.flatten())
    }

    async fn edit(&self, id: &ObjectId, edits: &Edits) -> Result<()> {
        self.at_schedule(id, async |there, id| there.edit(&id, edits).await)
            .await
    }
}
