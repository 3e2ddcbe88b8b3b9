//! `rollout.analysis`, as it is declared and with its defaults filled in.

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::workers::desired::delay;
use crate::workers::spec::{DURATION, Rollout, Strategy};

const INTERVAL: &str = "30s";
const MIN_WORKFLOWS: u32 = 20;
const MAX_FAILED_PERCENT: u32 = 5;
const MAX_ACTIVITY_FAILURE_PERCENT: u32 = 20;
const MAX_STUCK_WORKFLOWS: u32 = 2;
const MAX_POD_RESTARTS: u32 = 3;
const FAILURE_LIMIT: u32 = 2;

/// `AllAtOnce` has no ramp, so this is the only time in which it can be judged.
const AFTER_PROMOTION_AT_ONCE: &str = "10m";

/// How a build is judged by its results. `{}` takes every default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Analysis {
    /// The time between two looks: at least `1s`, and `30s` by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 64), regex(pattern = DURATION))]
    pub interval: Option<String>,
    /// How many workflows must have closed before a ratio counts. The default is 20.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = i32::MAX))]
    pub min_workflows: Option<i32>,
    /// By how many points the share of failed workflows may exceed the current build's. The default is 5.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 100))]
    pub max_failed_percent: Option<i32>,
    /// The same for attempts of activities. The default is 20.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 100))]
    pub max_activity_failure_percent: Option<i32>,
    /// How many more workflows may be stuck than the current build's share predicts. The default is 2.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = i32::MAX))]
    pub max_stuck_workflows: Option<i32>,
    /// How often the build's pods may restart. The default is 3.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = i32::MAX))]
    pub max_pod_restarts: Option<i32>,
    /// How many looks in a row must fail. The default is 2.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = i32::MAX))]
    pub failure_limit: Option<i32>,
    /// How long judging goes on once the build is current, while the one before keeps its pods. The
    /// default is `10m` under `AllAtOnce`, and otherwise `0s`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 64), regex(pattern = DURATION))]
    pub after_promotion: Option<String>,
    /// Whether a step with too little traffic waits for more. The default is `Hold`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_inconclusive: Option<OnInconclusive>,
    /// What a failed analysis does. The default is `Abort`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_failure: Option<OnFailure>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum OnInconclusive {
    #[default]
    Hold,
    Proceed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum OnFailure {
    #[default]
    Abort,
    Pause,
    Report,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DesiredAnalysis {
    pub interval: SignedDuration,
    pub min_workflows: u32,
    pub max_failed_percent: u32,
    pub max_activity_failure_percent: u32,
    pub max_stuck_workflows: u32,
    pub max_pod_restarts: u32,
    pub failure_limit: u32,
    pub after_promotion: SignedDuration,
    pub on_inconclusive: OnInconclusive,
    pub on_failure: OnFailure,
    /// Whether a step waits for its verdict, and not only for its pause.
    pub holds_steps: bool,
}

impl DesiredAnalysis {
    /// Nobody ramps in order to promote a broken build, so a ramp is judged without being asked.
    pub fn of(rollout: &Rollout) -> Result<Option<Self>, String> {
        if rollout.analysis.is_none() && rollout.strategy != Strategy::Progressive {
            return Ok(None);
        }
        let given = rollout.analysis.clone().unwrap_or_default();
        let number = |value: Option<i32>, default| value.map_or(default, i32::unsigned_abs);
        let interval = given.interval.as_deref().unwrap_or(INTERVAL);
        let interval = delay("analysis.interval", interval)?;
        if interval < SignedDuration::from_secs(1) {
            return Err("analysis.interval must be at least 1s".into());
        }
        let after_promotion = match (&given.after_promotion, rollout.strategy) {
            (Some(text), _) => text,
            (None, Strategy::AllAtOnce) => AFTER_PROMOTION_AT_ONCE,
            (None, _) => "0s",
        };
        let on_failure = given.on_failure.unwrap_or_default();
        Ok(Some(Self {
            interval,
            min_workflows: number(given.min_workflows, MIN_WORKFLOWS),
            max_failed_percent: number(given.max_failed_percent, MAX_FAILED_PERCENT),
            max_activity_failure_percent: number(
                given.max_activity_failure_percent,
                MAX_ACTIVITY_FAILURE_PERCENT,
            ),
            max_stuck_workflows: number(given.max_stuck_workflows, MAX_STUCK_WORKFLOWS),
            max_pod_restarts: number(given.max_pod_restarts, MAX_POD_RESTARTS),
            failure_limit: number(given.failure_limit, FAILURE_LIMIT),
            after_promotion: delay("analysis.afterPromotion", after_promotion)?,
            on_inconclusive: given.on_inconclusive.unwrap_or_default(),
            on_failure,
            holds_steps: rollout.analysis.is_some() && on_failure != OnFailure::Report,
        }))
    }
}
