//! `spec.autoscaling`: each version's size follows from its task queues and its workers' slots.

mod limit;
mod load;
mod rule;
pub mod spec;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::limit::LimitedQueue;
pub use self::load::{Load, Occupancy, QueueLoad, Share, Slots, is_pod_of};
pub use self::rule::{History, Role, Subject, decide};

/// The size that `autoscaling` gives one Deployment.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Scaling {
    /// How many pods it is to have.
    pub desired_replicas: i32,
    /// What decided that.
    pub reason: ScalingReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum ScalingReason {
    Backlog,
    Slots,
    Traffic,
    Idle,
    RateLimited,
    NoHeartbeats,
    Sessions,
    Minimum,
    Rollout,
    ScaleDownDelay,
    Unreadable,
    OtherAutoscaler,
}
