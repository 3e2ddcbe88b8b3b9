//! The retry policy of a schedule's workflow, on the wire.

use domain::schedule::RetryPolicy;
use ports::temporal::Result;
use proto::common::v1 as common;
use proto::workflow::v1::NewWorkflowExecutionInfo;

use super::{span_from_wire, span_to_wire};
use crate::grpc::wire;

/// This is a field number in `NewWorkflowExecutionInfo`.
const RETRY_POLICY: u32 = 9;

pub(super) fn merge(workflow: &[u8], wanted: Option<&RetryPolicy>) -> Result<Vec<u8>> {
    let info = NewWorkflowExecutionInfo {
        retry_policy: wanted.map(|policy| common::RetryPolicy {
            initial_interval: span_to_wire(policy.initial_interval),
            backoff_coefficient: policy.backoff_coefficient,
            maximum_interval: span_to_wire(policy.maximum_interval),
            maximum_attempts: policy.maximum_attempts,
            non_retryable_error_types: policy.non_retryable_error_types.iter().cloned().collect(),
        }),
        ..Default::default()
    };
    wire::replace(workflow, &[RETRY_POLICY], &info)
}

pub(super) fn from_wire(workflow: &NewWorkflowExecutionInfo) -> Option<RetryPolicy> {
    let held = workflow.retry_policy.clone()?;
    let policy = RetryPolicy {
        initial_interval: span_from_wire(held.initial_interval),
        backoff_coefficient: held.backoff_coefficient,
        maximum_interval: span_from_wire(held.maximum_interval),
        maximum_attempts: held.maximum_attempts,
        non_retryable_error_types: held.non_retryable_error_types.into_iter().collect(),
    };
    Some(policy.with_defaults())
}
