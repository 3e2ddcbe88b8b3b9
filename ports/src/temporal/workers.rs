//! What versioned workers need from Temporal.

use async_trait::async_trait;
use domain::workers::gate_record::{GateFailure, GateRecord};
use domain::workers::live::{
    GateRun, LiveDeployment, Poller, Route, TaskQueue, VersionDetails, VersionId,
};

use super::error::Result;

/// One Worker Deployment, and who we are to it.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub identity: &'a str,
}

/// It has no `Debug`, as the input may come from a Secret.
#[derive(Clone, Copy)]
pub struct GateStart<'a> {
    pub workflow_id: &'a str,
    pub workflow_type: &'a str,
    pub task_queue: &'a str,
    pub build_id: &'a str,
    /// JSON.
    pub input: Option<&'a [u8]>,
}

/// Temporal's Worker Deployments. Temporal creates a version when a worker first polls, so no method
/// here creates one.
#[async_trait]
pub trait WorkerDeployments: Send + Sync {
    /// One call. `None` if the namespace has no such Worker Deployment; `NotFound` if the
    /// namespace itself is absent.
    async fn describe(&self, at: Scope<'_>) -> Result<Option<LiveDeployment>>;

    /// `NotFound` for an unknown version, and for a moment after `describe` first lists one.
    async fn describe_version(&self, at: Scope<'_>, build_id: &str) -> Result<VersionDetails>;

    async fn pollers(&self, at: Scope<'_>, queue: &TaskQueue) -> Result<Vec<Poller>>;

    /// Whether an open workflow, running or paused, is pinned to any of the versions. It is one
    /// call, and the answer can trail by seconds.
    async fn has_pinned_workflows(&self, namespace: &str, versions: &[VersionId]) -> Result<bool>;

    /// An open run is `Running`, also while it is paused.
    async fn gate_run(&self, at: Scope<'_>, workflow_id: &str) -> Result<Option<GateRun>>;

    /// Pinned to the build, for an hour at most. `AlreadyExists` while Temporal holds a run of this ID.
    async fn start_gate(&self, at: Scope<'_>, gate: GateStart<'_>) -> Result<()>;

    /// For a run that has closed. The message is empty if its history gives no cause.
    async fn gate_failure(&self, at: Scope<'_>, workflow_id: &str) -> Result<GateFailure>;

    /// Replaces the record of this task queue in the version's metadata, whoever the manager is.
    async fn record_gate(
        &self,
        at: Scope<'_>,
        build_id: &str,
        task_queue: &str,
        record: &GateRecord,
    ) -> Result<()>;

    /// Deletes every run of this ID, and terminates an open one. `gate_run` can show it for another
    /// minute or so. Safe to repeat.
    async fn delete_gate(&self, at: Scope<'_>, workflow_id: &str) -> Result<()>;

    /// Replaces any manager; an empty one clears it. Returns the new conflict token.
    /// `Stale` if `token` is out of date.
    async fn set_manager(&self, at: Scope<'_>, manager: &str, token: &[u8]) -> Result<Vec<u8>>;

    /// `Stale` if `token` is out of date. `Refused` under another manager, or if the build lacks
    /// a busy task queue of the current one.
    async fn route(&self, at: Scope<'_>, route: &Route, token: &[u8]) -> Result<()>;

    /// `false` while the version has lately been polled. `Refused` under another manager, if it
    /// is current or ramping, or, without `skip_drainage`, draining. An unknown one is `true`.
    async fn delete_version(
        &self,
        at: Scope<'_>,
        build_id: &str,
        skip_drainage: bool,
    ) -> Result<bool>;

    /// `Refused` while any version remains. Safe to repeat.
    async fn delete(&self, at: Scope<'_>) -> Result<()>;
}
