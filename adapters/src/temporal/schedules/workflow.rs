//! The workflow that a schedule starts, on the wire.

use domain::schedule::Workflow;
use ports::temporal::Result;
use proto::common::v1::{Priority, WorkflowType};
use proto::taskqueue::v1::TaskQueue;
use proto::workflow::v1::NewWorkflowExecutionInfo;

use super::{payloads, span_from_wire, span_to_wire, values};
use crate::grpc::wire;

/// These are field numbers in `NewWorkflowExecutionInfo`.
const WORKFLOW_ID: u32 = 1;
const WORKFLOW_TYPE: u32 = 2;
const TASK_QUEUE: u32 = 3;
const EXECUTION_TIMEOUT: u32 = 5;
const RUN_TIMEOUT: u32 = 6;
const TASK_TIMEOUT: u32 = 7;
const PRIORITY: u32 = 16;

/// `held` is the encoding of `live`.
pub(super) fn merge(held: &[u8], live: &Workflow, wanted: &Workflow) -> Result<Vec<u8>> {
    let info = NewWorkflowExecutionInfo {
        workflow_id: wanted.id.clone(),
        workflow_execution_timeout: span_to_wire(wanted.execution_timeout),
        workflow_run_timeout: span_to_wire(wanted.run_timeout),
        workflow_task_timeout: span_to_wire(wanted.task_timeout),
        ..Default::default()
    };
    let fields = [WORKFLOW_ID, EXECUTION_TIMEOUT, RUN_TIMEOUT, TASK_TIMEOUT];
    let kind = WorkflowType {
        name: wanted.kind.clone(),
    };
    let task_queue = TaskQueue {
        name: wanted.task_queue.clone(),
        ..Default::default()
    };
    let merged = wire::replace(&payloads::merge(held, live, wanted)?, &fields, &info)?;
    let merged = wire::edit(&merged, WORKFLOW_TYPE, |held| {
        wire::replace(held, &[1], &kind)
    })?;
    let mut merged = wire::edit(&merged, TASK_QUEUE, |held| {
        wire::replace(held, &[1], &task_queue)
    })?;
    if priority(live) != priority(wanted) {
        merged = wire::edit(&merged, PRIORITY, |held| {
            wire::replace(held, &[1, 2, 3], &priority(wanted))
        })?;
    }
    Ok(merged)
}

fn priority(workflow: &Workflow) -> Priority {
    Priority {
        priority_key: workflow.priority_key,
        fairness_key: workflow.fairness_key.clone(),
        fairness_weight: workflow.fairness_weight,
    }
}

pub(super) fn from_wire(info: NewWorkflowExecutionInfo) -> Workflow {
    let priority = info.priority.unwrap_or_default();
    let metadata = info.user_metadata.unwrap_or_default();
    let markdown = |payload: Option<_>| {
        payload
            .as_ref()
            .map(values::from_wire)
            .filter(|text| text.as_str() != Some(""))
    };
    Workflow {
        kind: info.workflow_type.unwrap_or_default().name,
        task_queue: info.task_queue.unwrap_or_default().name,
        id: info.workflow_id,
        input: info
            .input
            .unwrap_or_default()
            .payloads
            .iter()
            .map(values::from_wire)
            .collect(),
        memo: values::memo_from_wire(info.memo),
        attributes: values::attributes_from_wire(info.search_attributes),
        task_timeout: span_from_wire(info.workflow_task_timeout),
        run_timeout: span_from_wire(info.workflow_run_timeout),
        execution_timeout: span_from_wire(info.workflow_execution_timeout),
        priority_key: priority.priority_key,
        fairness_key: priority.fairness_key,
        fairness_weight: priority.fairness_weight,
        summary: markdown(metadata.summary),
        details: markdown(metadata.details),
    }
}
