//! The reasons of worker conditions and Events.

use crate::problem::Reason;

pub const ROLLOUT_COMPLETE: Reason = Reason::new("RolloutComplete");
pub const RAMPING: Reason = Reason::new("Ramping");
pub const WAITING_FOR_PROMOTION: Reason = Reason::new("WaitingForPromotion");
pub const WAITING_FOR_POLLERS: Reason = Reason::new("WaitingForPollers");
pub const DELETING: Reason = Reason::new("Deleting");
pub const CONNECTION_HEALTHY: Reason = Reason::new("ConnectionHealthy");

/// `Ready` has one of these while a rollout or a deletion takes its course.
pub const IN_PROGRESS: [Reason; 4] = [
    RAMPING,
    WAITING_FOR_PROMOTION,
    WAITING_FOR_POLLERS,
    DELETING,
];

pub const AUTH_SECRET_INVALID: Reason = Reason::new("AuthSecretInvalid");
pub const CLIENT_CREATION_FAILED: Reason = Reason::new("TemporalClientCreationFailed");
pub const STATE_FETCH_FAILED: Reason = Reason::new("TemporalStateFetchFailed");
pub const PLAN_GENERATION_FAILED: Reason = Reason::new("PlanGenerationFailed");
pub const PLAN_EXECUTION_FAILED: Reason = Reason::new("PlanExecutionFailed");
pub const DEPLOYMENT_TAKEN: Reason = Reason::new("DeploymentTaken");
pub const WORK_STRANDED: Reason = Reason::new("WorkStranded");

pub const VERSION_CREATED: Reason = Reason::new("VersionCreated");
pub const VERSION_UPDATED: Reason = Reason::new("VersionUpdated");
pub const VERSION_SCALED: Reason = Reason::new("VersionScaled");
pub const VERSION_PROMOTED: Reason = Reason::new("VersionPromoted");
pub const VERSION_RETIRED: Reason = Reason::new("VersionRetired");
pub const VERSION_RESTORED: Reason = Reason::new("VersionRestored");
pub const VERSION_DELETED: Reason = Reason::new("VersionDeleted");
pub const DEPLOYMENT_DELETED: Reason = Reason::new("DeploymentDeleted");
pub const DEPLOYMENT_IGNORED: Reason = Reason::new("DeploymentIgnored");
pub const BACKUP_FAILED: Reason = Reason::new("BackupFailed");
pub const RAMP_CLEARED: Reason = Reason::new("RampCleared");
pub const ROUTING_WITHDRAWN: Reason = Reason::new("RoutingWithdrawn");
pub const ROUTING_HELD: Reason = Reason::new("RoutingHeld");
pub const GATE_STARTED: Reason = Reason::new("GateWorkflowStarted");
pub const GATE_RECORDED: Reason = Reason::new("GateWorkflowRecorded");
pub const GATE_FAILED: Reason = Reason::new("GateWorkflowFailed");
