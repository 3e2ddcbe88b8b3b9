//! What the history of a gate run tells, and how it is deleted.

use domain::workers::gate_record::GateFailure;
use domain::workers::live::GateRun;
use domain::workers::status::RunStatus;
use ports::temporal::Result;
use proto::common::v1::WorkflowExecution;
use proto::enums::v1::HistoryEventFilterType as Filter;
use proto::failure::v1::Failure;
use proto::history::v1::history_event::Attributes;
use proto::workflowservice::v1::{
    DeleteWorkflowExecutionRequest, DescribeWorkflowExecutionRequest,
    GetWorkflowExecutionHistoryRequest,
};

use super::translate;
use crate::grpc::{call, optional, payload, wire};
use crate::temporal::{SelfHosted, Workflow};

/// A workflow task that keeps failing is in the history only once, where the run got stuck.
const EVENTS_TO_SEARCH: i32 = 200;

const CAUSES_TO_READ: usize = 200;

/// Stands in for input that a codec encoded. That could look like JSON, and so pass for the values
/// to redact from an error.
const ENCODED_INPUT: &[u8] = &[0xff];

/// One run of a workflow ID, which has several if it continued as new.
struct Run {
    execution: WorkflowExecution,
    input: Vec<u8>,
    is_open: bool,
}

impl SelfHosted {
    pub(super) async fn latest_run(
        &self,
        namespace: &str,
        workflow_id: &str,
    ) -> Result<Option<GateRun>> {
        let request = DescribeWorkflowExecutionRequest {
            namespace: namespace.into(),
            execution: Some(WorkflowExecution {
                workflow_id: workflow_id.into(),
                run_id: String::new(),
            }),
        };
        let reply = call!(
            self.channel,
            Workflow::describe_workflow_execution,
            namespace,
            request
        );
        Ok(optional(reply.await)?.map(translate::gate_run))
    }

    pub(super) async fn read_failure(
        &self,
        namespace: &str,
        workflow_id: &str,
    ) -> Result<GateFailure> {
        let runs = self.runs(namespace, workflow_id).await?;
        let (Some(first), Some(last)) = (runs.first(), runs.last()) else {
            return Ok(GateFailure::default());
        };
        let (is_open, last) = (last.is_open, &last.execution);
        // Temporal holds a request for the closing event of an open run for 20 seconds.
        let mut events = if is_open {
            Vec::new()
        } else {
            self.events(namespace, last, Filter::CloseEvent, 1).await?
        };
        if !events.iter().any(|event| why(event).is_some()) {
            events = self
                .events(namespace, last, Filter::AllEvent, EVENTS_TO_SEARCH)
                .await?;
        }
        Ok(GateFailure {
            message: events.iter().rev().find_map(why).unwrap_or_default(),
            input: first.input.clone(),
        })
    }

    /// The oldest run goes first, as only a later run leads to it.
    pub(super) async fn delete_runs(&self, namespace: &str, workflow_id: &str) -> Result<()> {
        for run in self.runs(namespace, workflow_id).await? {
            let request = DeleteWorkflowExecutionRequest {
                namespace: namespace.into(),
                workflow_execution: Some(run.execution),
            };
            let reply = call!(
                self.channel,
                Workflow::delete_workflow_execution,
                namespace,
                request
            );
            optional(reply.await)?;
        }
        Ok(())
    }

    /// Returns the runs of a workflow ID, oldest first.
    async fn runs(&self, namespace: &str, workflow_id: &str) -> Result<Vec<Run>> {
        let mut runs = Vec::new();
        let latest = self.latest_run(namespace, workflow_id).await?;
        let is_open = (latest.as_ref()).is_some_and(|run| run.status == RunStatus::Running);
        let mut next = latest.map(|run| run.run_id);
        while let Some(run_id) = next.take().filter(|run_id| !run_id.is_empty()) {
            let execution = WorkflowExecution {
                workflow_id: workflow_id.into(),
                run_id,
            };
            let events = self.events(namespace, &execution, Filter::AllEvent, 1);
            let first = optional(events.await)?.into_iter().flatten().next();
            if let Some(Attributes::WorkflowExecutionStartedEventAttributes(started)) = first {
                let input = started
                    .input
                    .unwrap_or_default()
                    .payloads
                    .into_iter()
                    .next();
                let input = match input {
                    Some(input) if !payload::is_plain(&input) => ENCODED_INPUT.to_vec(),
                    other => other.unwrap_or_default().data,
                };
                let is_open = is_open && runs.is_empty();
                runs.push(Run {
                    execution,
                    input,
                    is_open,
                });
                next = Some(started.continued_execution_run_id);
            }
        }
        runs.reverse();
        Ok(runs)
    }

    async fn events(
        &self,
        namespace: &str,
        execution: &WorkflowExecution,
        filter: Filter,
        page_size: i32,
    ) -> Result<Vec<Attributes>> {
        let request = GetWorkflowExecutionHistoryRequest {
            namespace: namespace.into(),
            execution: Some(execution.clone()),
            maximum_page_size: page_size,
            history_event_filter_type: filter.into(),
            skip_archival: true,
            ..Default::default()
        };
        let reply = call!(
            self.channel,
            Workflow::get_workflow_execution_history,
            namespace,
            request
        );
        let events = reply.await?.history.unwrap_or_default().events;
        Ok(events
            .into_iter()
            .filter_map(|event| event.attributes)
            .collect())
    }
}

pub(super) fn why(event: &Attributes) -> Option<String> {
    match event {
        Attributes::WorkflowExecutionFailedEventAttributes(failed) => {
            failed.failure.as_ref().map(with_causes)
        }
        Attributes::WorkflowTaskFailedEventAttributes(failed) => {
            failed.failure.as_ref().map(with_causes)
        }
        Attributes::WorkflowExecutionTerminatedEventAttributes(ended) => Some(ended.reason.clone()),
        _ => None,
    }
}

/// Each cause is decoded on its own, since prost refuses a message that is nested 100 deep.
pub(super) fn with_causes(failure: &Failure) -> String {
    let cause = |failure: &Failure| match failure.cause.as_slice() {
        [] => None,
        encoded => wire::decode::<Failure>(encoded).ok(),
    };
    let chain = std::iter::successors(Some(failure.clone()), cause).take(CAUSES_TO_READ);
    Vec::from_iter(chain.map(|failure| failure.message)).join(": ")
}

#[cfg(test)]
mod tests {
    use prost::Message;
    use proto::history::v1::WorkflowExecutionFailedEventAttributes as Failed;

    use super::*;

    #[test]
    fn a_failure_with_a_long_chain_of_causes_is_read() {
        let chain = (1..150).fold(Failure::default(), |cause, depth| Failure {
            message: depth.to_string(),
            cause: cause.encode_to_vec(),
            ..Failure::default()
        });
        let event = Failed {
            failure: Some(chain),
            ..Failed::default()
        };
        let read: Failed = wire::decode(&event.encode_to_vec()).unwrap();
        let text = with_causes(&read.failure.unwrap());
        assert!(text.starts_with("149: 148: ") && text.ends_with("2: 1"));
    }
}
