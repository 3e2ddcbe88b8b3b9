//! A Worker Deployment as Temporal describes it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::gate_record::GateRecord;
use super::rollout_record::RolloutRecord;
use super::status::{RunStatus, VersionStatus};

/// The Go SDK creates the sessions of a task queue through a queue whose name has this added.
pub(crate) const SESSION_SUFFIX: &str = "__internal_session_creation";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveDeployment {
    /// The token changes with the routing and with the manager, and with nothing else.
    pub conflict_token: Vec<u8>,
    /// The manager identity is empty while nobody has claimed the routing.
    pub manager: String,
    pub last_modifier: String,
    /// With no current build, new work goes to unversioned workers.
    pub current: Option<String>,
    /// When a build last became current, or the last one stopped being so.
    pub current_changed_at: Option<Timestamp>,
    pub ramp: Option<Ramp>,
    pub versions: Vec<LiveVersion>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ramp {
    /// With no build, the ramp goes to unversioned workers.
    pub build_id: Option<String>,
    pub percentage: f32,
    pub since: Option<Timestamp>,
    pub changed_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveVersion {
    pub build_id: String,
    pub status: VersionStatus,
    pub created_at: Option<Timestamp>,
    pub drained_since: Option<Timestamp>,
    /// When the version last became current.
    pub last_current_at: Option<Timestamp>,
    /// When the version first became current or began to ramp.
    pub first_active_at: Option<Timestamp>,
    /// When the version last stopped being current or ramping.
    pub deactivated_at: Option<Timestamp>,
}

/// Names a version among all those of a Temporal namespace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct VersionId {
    pub deployment: String,
    pub build_id: String,
}

/// The facts that take a call for each version, as the Worker Deployment's description lacks them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VersionDetails {
    /// The task queues are sorted.
    pub queues: Vec<TaskQueue>,
    /// Each record is filed under the key of its run.
    pub gate_records: BTreeMap<String, GateRecord>,
    pub rollout_record: RolloutRecord,
    /// When the version itself found that it had drained.
    pub drained_since: Option<Timestamp>,
}

impl LiveDeployment {
    pub fn version(&self, build_id: &str) -> Option<&LiveVersion> {
        self.versions
            .iter()
            .find(|version| version.build_id == build_id)
    }

    pub fn ramp_to(&self, build_id: &str) -> Option<&Ramp> {
        self.ramp
            .as_ref()
            .filter(|ramp| ramp.build_id.as_deref() == Some(build_id))
    }

    /// Returns a build's status. The routing decides first, because a version's own status can lag.
    pub fn status_of(&self, build_id: &str) -> VersionStatus {
        if self.current.as_deref() == Some(build_id) {
            return VersionStatus::Current;
        }
        if self.ramp_to(build_id).is_some() {
            return VersionStatus::Ramping;
        }
        match self.version(build_id).map(|version| version.status) {
            None => VersionStatus::NotRegistered,
            Some(VersionStatus::Current | VersionStatus::Ramping) => VersionStatus::Draining,
            Some(status) => status,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TaskQueue {
    pub name: String,
    pub kind: QueueKind,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub enum QueueKind {
    Workflow,
    Activity,
    Nexus,
}

/// The tasks that wait for a version on one of its task queues.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Backlog {
    /// This is `None` for a type of task queue that we do not know.
    pub queue: Option<TaskQueue>,
    pub tasks: i64,
    /// Whether a worker has taken a task in the last half minute or so.
    pub is_dispatched: bool,
}

impl Backlog {
    pub fn is_of(&self, queue: &TaskQueue) -> bool {
        self.queue.as_ref() == Some(queue)
    }
}

/// A worker that has lately polled a task queue.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Poller {
    Unversioned,
    Versioned {
        deployment: String,
        build_id: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct GateRun {
    pub run_id: String,
    pub status: RunStatus,
}

/// A change to where Temporal sends new work.
#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    /// Makes this build current.
    Promote(String),
    /// Sends this build this percentage of new workflows.
    Ramp(String, u8),
    ClearRamp,
    /// Leaves no version current.
    Withdraw,
}
