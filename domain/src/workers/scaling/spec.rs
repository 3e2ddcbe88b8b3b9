//! `autoscaling`, as it is declared and with its defaults filled in.

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::schema::rule;
use crate::workers::desired::delay;
use crate::workers::spec::DURATION;

pub(crate) const ONE_SIZE: &str = "give autoscaling or replicas, not both";
pub(crate) const NEEDS_QUEUES: &str = "a group with autoscaling must declare its taskQueues";
const WITHIN_MAX: &str =
    "autoscaling.minReplicas and drainingMinReplicas must not exceed maxReplicas";

/// This spans two heartbeats.
const SHORTEST_IDLE: SignedDuration = SignedDuration::from_mins(2);

/// Sizes each version from its task queues.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule("!has(self.minReplicas) || self.minReplicas <= self.maxReplicas", WITHIN_MAX),
    rule("!has(self.drainingMinReplicas) || self.drainingMinReplicas <= self.maxReplicas", WITHIN_MAX),
]))]
pub struct Autoscaling {
    /// The fewest pods of a version that takes new work. The default is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = i32::MAX))]
    pub min_replicas: Option<i32>,
    /// The most pods of each version.
    #[schemars(range(min = 1, max = i32::MAX))]
    pub max_replicas: i32,
    /// The waiting tasks for each pod. The default is 10.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = i32::MAX))]
    pub target_backlog: Option<i32>,
    /// The share of a pod's slots that should be in use. The default is 80.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 100))]
    pub target_slot_percent: Option<i32>,
    /// How long a size is kept after it was last needed. The default is `5m`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 64), regex(pattern = DURATION))]
    pub scale_down_delay: Option<String>,
    /// How long a version must be idle to go to zero: at least `2m`, and `10m` by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 64), regex(pattern = DURATION))]
    pub idle_after: Option<String>,
    /// The fewest pods of a draining version. The default is 0 if `minReplicas` is, and else 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = i32::MAX))]
    pub draining_min_replicas: Option<i32>,
    /// Whether busy pods get a deletion cost, so that idle ones go first. The default is true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protect_busy_pods: Option<bool>,
    /// The task queues whose load adds pods. The default is all. Work on any queue gets one pod.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 100), inner(length(min = 1, max = 1000)))]
    pub task_queues: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DesiredScaling {
    pub min: i32,
    pub max: i32,
    pub draining_min: i32,
    pub target_backlog: u64,
    pub target_slot_percent: u64,
    pub scale_down_delay: SignedDuration,
    pub idle_after: SignedDuration,
    pub protects_busy_pods: bool,
    pub task_queues: Vec<String>,
}

impl DesiredScaling {
    pub fn of(given: &Autoscaling) -> Result<Self, String> {
        let positive = |field: &str, value: i32| match u64::try_from(value) {
            Ok(value) if value > 0 => Ok(value),
            _ => Err(format!("autoscaling.{field} must be at least 1")),
        };
        positive("maxReplicas", given.max_replicas)?;
        let min = given.min_replicas.unwrap_or(1).max(0);
        let draining_min = given.draining_min_replicas.unwrap_or(min.min(1)).max(0);
        if min.max(draining_min) > given.max_replicas {
            return Err(WITHIN_MAX.into());
        }
        let idle_after = given.idle_after.as_deref().unwrap_or("10m");
        let idle_after = delay("autoscaling.idleAfter", idle_after)?;
        if idle_after < SHORTEST_IDLE {
            return Err("autoscaling.idleAfter must be at least 2m, to span two heartbeats".into());
        }
        let scale_down_delay = given.scale_down_delay.as_deref().unwrap_or("5m");
        let slot_percent = given.target_slot_percent.unwrap_or(80);
        Ok(Self {
            min,
            max: given.max_replicas,
            draining_min,
            target_backlog: positive("targetBacklog", given.target_backlog.unwrap_or(10))?,
            target_slot_percent: positive("targetSlotPercent", slot_percent)?,
            scale_down_delay: delay("autoscaling.scaleDownDelay", scale_down_delay)?,
            idle_after,
            protects_busy_pods: given.protect_busy_pods.unwrap_or(true),
            task_queues: given.task_queues.clone(),
        })
    }

    pub(super) fn counts(&self, queue: &str) -> bool {
        self.task_queues.is_empty() || self.task_queues.iter().any(|name| name == queue)
    }
}
