//! What versioned workers need from Temporal.

use std::time::Duration;

use async_trait::async_trait;
use domain::connection::CodecSettings;
use domain::workers::gate_encoding::GateEncoding;
use domain::workers::gate_record::{GateFailure, GateRecord};
use domain::workers::heartbeat::Heartbeat;
use domain::workers::live::{
    Backlog, GateRun, LiveDeployment, Poller, Route, TaskQueue, VersionDetails, VersionId,
};
use domain::workers::rollout_record::RolloutRecord;
use domain::workers::scaling::QueueLoad;

use super::error::Result;

/// Names one Worker Deployment, and the identity under which we write to it.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub identity: &'a str,
}

/// The request to start a gate workflow. It has no `Debug`, as the input may come from a Secret.
#[derive(Clone, Copy)]
pub struct GateStart<'a> {
    pub workflow_id: &'a str,
    pub workflow_type: &'a str,
    pub task_queue: &'a str,
    pub build_id: &'a str,
    /// The workflow's input, already in its `encoding`.
    pub input: Option<&'a [u8]>,
    pub encoding: GateEncoding,
    pub message_type: Option<&'a str>,
    /// This encodes the input, in place of the connection's codec.
    pub codec: Option<&'a CodecSettings>,
    /// A run of an unknown workflow type would otherwise stay open for ever.
    pub timeout: Duration,
}

/// Temporal's Worker Deployments. Temporal creates a version when a worker first polls, so no method
/// here creates one.
#[async_trait]
pub trait WorkerDeployments: Send + Sync {
    /// Makes one call, and returns `None` if the namespace has no such Worker Deployment. It fails
    /// as `NotFound` if the namespace itself is absent.
    async fn describe(&self, at: Scope<'_>) -> Result<Option<LiveDeployment>>;

    /// Fails as `NotFound` for an unknown version, and briefly after `describe` first lists one.
    async fn describe_version(&self, at: Scope<'_>, build_id: &str) -> Result<VersionDetails>;

    /// Returns the workers that have polled the task queue lately. Some may have stopped since.
    async fn pollers(&self, at: Scope<'_>, queue: &TaskQueue) -> Result<Vec<Poller>>;

    /// Returns the identities of those of `pollers` that are of this build.
    async fn identities(
        &self,
        at: Scope<'_>,
        build_id: &str,
        queue: &TaskQueue,
    ) -> Result<Vec<String>>;

    /// Returns the version's backlog on each of its task queues. It can be some seconds old.
    async fn backlogs(&self, at: Scope<'_>, build_id: &str) -> Result<Vec<Backlog>>;

    /// Returns the version's load on each of its task queues. It can be some seconds old.
    async fn loads(&self, at: Scope<'_>, build_id: &str) -> Result<Vec<QueueLoad>>;

    /// Returns the last heartbeat of each versioned worker in the namespace, or `None` if the Service
    /// keeps none or may not show them. A worker's first can take a minute.
    async fn heartbeats(&self, namespace: &str) -> Result<Option<Vec<Heartbeat>>>;

    /// Counts the open workflows, running or paused, that are pinned to any of the versions. It is
    /// one call, and the answer can trail by seconds.
    async fn count_pinned_workflows(&self, namespace: &str, versions: &[VersionId]) -> Result<i64>;

    async fn has_pinned_workflows(&self, namespace: &str, versions: &[VersionId]) -> Result<bool> {
        Ok(self.count_pinned_workflows(namespace, versions).await? > 0)
    }

    /// Returns `None` if Temporal has no run of this ID. An open run is `Running`, even if paused.
    async fn gate_run(&self, at: Scope<'_>, workflow_id: &str) -> Result<Option<GateRun>>;

    /// Starts a run that is pinned to the build. It fails as
    /// `AlreadyExists` while Temporal holds a run of this ID.
    async fn start_gate(&self, at: Scope<'_>, gate: GateStart<'_>) -> Result<()>;

    /// Returns why a closed run failed, or why a workflow task of an open one did. The message is
    /// empty if its history gives no cause.
    async fn gate_failure(&self, at: Scope<'_>, workflow_id: &str) -> Result<GateFailure>;

    /// Replaces the record with this run's key in the version's metadata, whoever the manager is.
    async fn record_gate(
        &self,
        at: Scope<'_>,
        build_id: &str,
        key: &str,
        record: &GateRecord,
    ) -> Result<()>;

    /// Replaces the rollout record in the version's metadata, whoever the manager is.
    async fn record_rollout(
        &self,
        at: Scope<'_>,
        build_id: &str,
        record: &RolloutRecord,
    ) -> Result<()>;

    /// Deletes every run of this ID, and terminates an open one. `gate_run` can show the run for
    /// another minute or so. The call is safe to repeat.
    async fn delete_gate(&self, at: Scope<'_>, workflow_id: &str) -> Result<()>;

    /// Replaces any manager, or clears it if `manager` is empty, and returns the new conflict
    /// token. It fails as `Stale` if `token` is out of date.
    async fn set_manager(&self, at: Scope<'_>, manager: &str, token: &[u8]) -> Result<Vec<u8>>;

    /// Fails as `Stale` if `token` is out of date. It fails as `Refused` under another manager, or
    /// if the build lacks a busy task queue of the current build, unless `ignore_missing_queues`.
    async fn route(
        &self,
        at: Scope<'_>,
        route: &Route,
        token: &[u8],
        ignore_missing_queues: bool,
    ) -> Result<()>;

    /// Returns `true` if the version is deleted or unknown, and `false` if it was polled lately. It
    /// fails as `Refused` under another manager, or if the version is current, ramping or, without
    /// `skip_drainage`, draining.
    async fn delete_version(
        &self,
        at: Scope<'_>,
        build_id: &str,
        skip_drainage: bool,
    ) -> Result<bool>;

    /// Fails as `Refused` while any version remains. The call is safe to repeat.
    async fn delete(&self, at: Scope<'_>) -> Result<()>;
}
