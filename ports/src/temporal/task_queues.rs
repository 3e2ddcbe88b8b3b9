//! The settings of a namespace's task queues.

use async_trait::async_trait;
use domain::lifecycle::ObjectId;
use domain::task_queue::{Edits, Settings};

use super::Result;

#[async_trait]
pub trait TaskQueues: Send + Sync {
    /// An unused name has no settings. It returns `None` only if the namespace is absent.
    async fn settings(&self, id: &ObjectId) -> Result<Option<Settings>>;

    /// Leaves all other settings as they are. It may fail halfway, and is safe to repeat.
    async fn edit(&self, id: &ObjectId, edits: &Edits) -> Result<()>;
}
