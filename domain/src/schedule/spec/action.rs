//! `spec.action`: the workflow that a schedule starts.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules;
use crate::schema::rule;
use crate::search_attribute::AttributeType;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ActionSpec {
    /// The workflow to start. A field that is omitted here is removed in Temporal, unless it is a
    /// payload that the operator cannot read, or the retry policy.
    pub workflow: WorkflowSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkflowSpec {
    /// The workflow type.
    #[serde(rename = "type")]
    #[schemars(length(min = 1, max = 1000))]
    pub kind: String,
    /// The task queue that its workers poll.
    #[schemars(length(min = 1, max = 1000))]
    pub task_queue: String,
    /// Each run's ID is this and its time. `scheduleId` when omitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 979))]
    pub workflow_id: Option<String>,
    /// The arguments, each as JSON text. Omitting it keeps encrypted input, which `[]` clears.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Vec<String>>,
    /// Each run's memo; each value is JSON text. Omitting a key keeps an encrypted value, which
    /// `{}` clears.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memo: Option<BTreeMap<String, String>>,
    /// Each run's search attributes. The namespace must have them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub search_attributes: Option<Vec<AttributeSpec>>,
    /// Time limits of each run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeouts: Option<TimeoutsSpec>,
    /// How a failed run is retried. Unmanaged when omitted; `{}` clears it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_policy: Option<RetryPolicySpec>,
    /// Each run's place in the task queue.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<PrioritySpec>,
    /// One line of Markdown that Temporal's UI shows for each run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub static_summary: Option<String>,
    /// Longer Markdown that Temporal's UI shows for each run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub static_details: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RetryPolicySpec {
    /// The wait before the first retry. 1s when omitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(transform = rules::duration)]
    pub initial_interval: Option<String>,
    /// Each wait is this many times the last; 1 or more. 2 when omitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1))]
    pub backoff_coefficient: Option<f64>,
    /// The longest wait. 100 times `initialInterval` when omitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(transform = rules::duration)]
    pub maximum_interval: Option<String>,
    /// The most attempts, with the first. There is no limit when it is 0 or omitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub maximum_attempts: Option<i32>,
    /// The types of error that are never retried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub non_retryable_error_types: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AttributeSpec {
    /// The attribute's name in Temporal.
    #[schemars(length(min = 1, max = 255))]
    pub name: String,
    /// The attribute's type.
    #[serde(rename = "type")]
    pub kind: AttributeType,
    /// JSON text of that type. A string needs its quotes: `'"gold"'`.
    #[schemars(length(min = 1))]
    pub value: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TimeoutsSpec {
    /// For one workflow task.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(transform = rules::duration)]
    #[schemars(extend("x-kubernetes-validations" = [rules::at_least("task", "1ns")]))]
    pub task: Option<String>,
    /// For one run of the workflow.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(transform = rules::duration)]
    #[schemars(extend("x-kubernetes-validations" = [rules::at_least("run", "1ns")]))]
    pub run: Option<String>,
    /// For the workflow with all its retries and continuations.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(transform = rules::duration)]
    #[schemars(extend("x-kubernetes-validations" = [rules::at_least("execution", "1ns")]))]
    pub execution: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PrioritySpec {
    /// From 1, the most urgent, to 5.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 5))]
    pub key: Option<i32>,
    /// The group that shares the queue fairly with other groups; up to 64 bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 64))]
    #[schemars(extend("x-kubernetes-validations" = [
        rule("size(bytes(self)) <= 64", "fairnessKey must be at most 64 bytes"),
    ]))]
    pub fairness_key: Option<String>,
    /// The group's share, as a decimal in quotes, from "0.001" to "1000".
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 64), pattern("^([0-9]+[.]?[0-9]*|[.][0-9]+)$"))]
    #[schemars(extend("x-kubernetes-validations" = [rule(
        "double(self) >= 0.001 && double(self) <= 1000.0",
        "fairnessWeight must be from 0.001 to 1000",
    )]))]
    pub fairness_weight: Option<String>,
}
