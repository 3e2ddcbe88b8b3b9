//! The writes that a plan can ask for, and how each is told to the user.

use super::GateId;
use crate::event::Event;
use crate::reason::Reason;
use crate::workers::deployment::{Edit, Stage};
use crate::workers::group::WorkloadId;
use crate::workers::live::{GateRun, Route};
use crate::workers::rollout_record::RolloutRecord;

/// One change that a plan asks for. Each `String` in a variant is a build ID.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Creates the Deployment with this many replicas.
    Create(WorkloadId, i32),
    Edit(WorkloadId, Edit),
    Delete(WorkloadId),
    /// With `record`, the version's metadata first says that the run is to be deleted.
    StartGate {
        gate: GateId,
        record: bool,
    },
    /// Writes what became of the run to the version's metadata.
    RecordGate(GateId, GateRun),
    DeleteGate(GateId),
    /// Writes the build's rollout record to the version's metadata.
    Record(String, Box<RolloutRecord>),
    ClaimManager,
    Route(Route),
    ClearManager,
    DeleteVersion {
        build_id: String,
        skip_drainage: bool,
    },
    DeleteWorkerDeployment,
}

impl Action {
    /// Returns the Event to publish once the action has succeeded.
    pub fn event(&self) -> Option<Event> {
        let (reason, message) = match self {
            Self::Create(id, replicas) => {
                let message = format!("Created build {id} with {replicas} replicas.");
                (Reason::VersionCreated, message)
            }
            Self::Edit(id, edit) => match (edit.stage, edit.replicas) {
                (Some(Stage::Retired(_)), _) => {
                    let message = format!("Scaled build {id} to zero: no workflow needs it.");
                    (Reason::VersionRetired, message)
                }
                (_, Some(count)) => (
                    Reason::VersionScaled,
                    format!("Scaled build {id} to {count}."),
                ),
                _ if edit.template || edit.connection => {
                    let message = format!("Updated the pods of build {id} in place.");
                    (Reason::VersionUpdated, message)
                }
                _ => return None,
            },
            Self::Delete(id) => {
                let message = format!("Deleted the Deployment of build {id}.");
                (Reason::DeploymentDeleted, message)
            }
            Self::StartGate { gate, .. } => {
                let queue = &gate.task_queue;
                let message = format!("Started the gate workflow on task queue {queue}.");
                (Reason::GateWorkflowStarted, message)
            }
            Self::RecordGate(gate, _) => {
                let message = format!(
                    "Recorded the gate of build {} on task queue {} in the version's metadata. Its \
                     run is deleted next, as its input came from a Secret.",
                    gate.build_id, gate.task_queue
                );
                (Reason::GateWorkflowRecorded, message)
            }
            Self::Route(Route::Promote(id)) => {
                (Reason::VersionPromoted, format!("Made build {id} current."))
            }
            Self::Route(Route::Ramp(id, percentage)) => {
                let message = format!("Sent {percentage}% of new workflows to build {id}.");
                (Reason::Ramping, message)
            }
            Self::Route(Route::ClearRamp) => {
                let message = "Ended the ramp.";
                (Reason::RampCleared, message.into())
            }
            Self::Route(Route::Withdraw) => {
                let message = "Stopped sending new work to these workers.";
                (Reason::RoutingWithdrawn, message.into())
            }
            Self::DeleteVersion { build_id: id, .. } => (
                Reason::VersionDeleted,
                format!("Deleted build {id} in Temporal."),
            ),
            Self::Record(..) | Self::ClaimManager | Self::ClearManager => return None,
            Self::DeleteGate(_) | Self::DeleteWorkerDeployment => return None,
        };
        Some(Event::normal(reason, message))
    }

    /// Completes the sentence "Cannot ...".
    pub fn purpose(&self) -> String {
        match self {
            Self::Create(id, _) => format!("create the Deployment of build {id}"),
            Self::Edit(id, _) => format!("update the Deployment of build {id}"),
            Self::Delete(id) => format!("delete the Deployment of build {id}"),
            Self::StartGate { gate, .. } => {
                format!("start the gate workflow on task queue {}", gate.task_queue)
            }
            Self::RecordGate(GateId { build_id, .. }, _) => {
                format!("record the gate's verdict on build {build_id}")
            }
            Self::DeleteGate(GateId { build_id: id, .. }) => {
                format!("delete the gate workflow of build {id}, whose input came from a Secret")
            }
            Self::Record(id, _) => format!("record the state of build {id} in its metadata"),
            Self::ClaimManager | Self::Route(_) => "change the routing".into(),
            Self::ClearManager => "clear the manager identity".into(),
            Self::DeleteVersion { build_id, .. } => format!("delete build {build_id} in Temporal"),
            Self::DeleteWorkerDeployment => "delete the Worker Deployment in Temporal".into(),
        }
    }
}
