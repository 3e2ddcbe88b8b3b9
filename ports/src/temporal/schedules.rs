//! The schedules of a Service's namespaces.

use async_trait::async_trait;
use domain::lifecycle::ObjectId;
use domain::schedule::{DesiredSchedule, LiveSchedule};

use super::Result;

/// Every call fails as `SwitchedOff` in a namespace that may have no schedules.
#[async_trait]
pub trait Schedules: Send + Sync {
    /// Also returns `None` if the namespace is absent. It fails as `Refused` if Temporal cannot
    /// describe this schedule, as when its workflow uses a search attribute that has been removed.
    async fn find(&self, id: &ObjectId) -> Result<Option<LiveSchedule>>;

    /// Returns the IDs of a namespace's schedules. The list may trail a create or a delete.
    async fn list(&self, namespace: &str) -> Result<Vec<String>>;

    /// Fails as `AlreadyExists` if the ID is taken, as `NotFound` if the namespace is absent, and
    /// as `Refused` if it lacks a search attribute that is used. It sends `desired.extras` too.
    /// Like `update`, it waits for an attribute that the namespace has only just gained.
    async fn create(&self, desired: &DesiredSchedule) -> Result<()>;

    /// Whether an update can change this schedule's own memo.
    async fn memo_can_change(&self, _id: &ObjectId) -> Result<bool> {
        Ok(false)
    }

    /// Keeps the marker and whatever `desired.over(live)` does not change. It keeps the memo too,
    /// unless `live.memo_can_change`.
    /// If `live` is out of date nothing changes, and the call may still succeed: only a read can
    /// tell.
    async fn update(&self, desired: &DesiredSchedule, live: &LiveSchedule) -> Result<()>;

    /// Fails as `NotFound` if the schedule has already gone.
    async fn delete(&self, id: &ObjectId) -> Result<()>;
}
