//! Reads what is wrong with one workflow, and on which build.

use domain::workers::analysis::{Example, RunId, Stuck};
use jiff::Timestamp;
use ports::temporal::{Result, Scope};
use proto::common::v1::WorkflowExecution;
use proto::deployment::v1::WorkerDeploymentVersion;
use proto::enums::v1::TimeoutType;
use proto::history::v1::HistoryEvent;
use proto::history::v1::history_event::Attributes;
use proto::workflow::v1::versioning_override::Override;
use proto::workflowservice::v1::{
    DescribeWorkflowExecutionRequest, DescribeWorkflowExecutionResponse,
    GetWorkflowExecutionHistoryReverseRequest,
};

use super::history::{why, with_causes};
use super::translate::time;
use crate::grpc::{call, optional};
use crate::temporal::{SelfHosted, Workflow};

/// Retries of a workflow task add no events, but signals that arrive meanwhile do.
const EVENTS_TO_SEARCH: i32 = 30;

impl SelfHosted {
    pub(super) async fn read_stuck(&self, at: Scope<'_>, run: &RunId) -> Result<Option<Stuck>> {
        let version = self.describe_run(at.namespace, run).await?.and_then(blamed);
        let Some(version) = version.filter(|it| it.deployment_name == at.name) else {
            return Ok(None);
        };
        let events = self
            .last_events(at.namespace, run, EVENTS_TO_SEARCH)
            .await?;
        Ok(first_task_failure(&events).map(|(since, error)| Stuck {
            build_id: version.build_id,
            since,
            example: Example {
                workflow_id: run.workflow_id.clone(),
                error,
            },
        }))
    }

    pub(super) async fn closing_error(
        &self,
        namespace: &str,
        run: &RunId,
    ) -> Result<Option<String>> {
        let events = self.last_events(namespace, run, 1).await?;
        Ok(match events.first().and_then(|it| it.attributes.as_ref()) {
            Some(Attributes::WorkflowExecutionTimedOutEventAttributes(_)) => {
                Some("the workflow timed out".into())
            }
            last => last.and_then(why),
        })
    }

    pub(super) async fn activity_error(
        &self,
        namespace: &str,
        run: &RunId,
    ) -> Result<Option<String>> {
        let described = self.describe_run(namespace, run).await?.unwrap_or_default();
        let mut pending = described.pending_activities.iter();
        Ok(pending.find_map(|it| it.last_failure.as_ref().map(with_causes)))
    }

    async fn describe_run(
        &self,
        namespace: &str,
        run: &RunId,
    ) -> Result<Option<DescribeWorkflowExecutionResponse>> {
        let request = DescribeWorkflowExecutionRequest {
            namespace: namespace.into(),
            execution: Some(execution(run)),
        };
        let reply = call!(
            self.channel,
            Workflow::describe_workflow_execution,
            namespace,
            request
        );
        optional(reply.await)
    }

    /// Returns the end of the run's history, newest first.
    async fn last_events(
        &self,
        namespace: &str,
        run: &RunId,
        page_size: i32,
    ) -> Result<Vec<HistoryEvent>> {
        let request = GetWorkflowExecutionHistoryReverseRequest {
            namespace: namespace.into(),
            execution: Some(execution(run)),
            maximum_page_size: page_size,
            ..Default::default()
        };
        let reply = call!(
            self.channel,
            Workflow::get_workflow_execution_history_reverse,
            namespace,
            request
        );
        let history = optional(reply.await)?.and_then(|reply| reply.history);
        Ok(history.unwrap_or_default().events)
    }
}

fn execution(run: &RunId) -> WorkflowExecution {
    WorkflowExecution {
        workflow_id: run.workflow_id.clone(),
        run_id: run.run_id.clone(),
    }
}

/// A workflow gets its version only when a task completes. Until then, only the transition or the
/// override names the build that tries the task.
fn blamed(described: DescribeWorkflowExecutionResponse) -> Option<WorkerDeploymentVersion> {
    let info = described.workflow_execution_info?.versioning_info?;
    let arriving = info.version_transition.and_then(|it| it.deployment_version);
    let pinned = match info.versioning_override.and_then(|it| it.r#override) {
        Some(Override::Pinned(pinned)) => pinned.version,
        _ => None,
    };
    arriving.or(pinned).or(info.deployment_version)
}

/// Returns the time and the error of the first failure since a workflow task last completed.
fn first_task_failure(newest_first: &[HistoryEvent]) -> Option<(Timestamp, String)> {
    let mut first = None;
    for event in newest_first {
        let error = match &event.attributes {
            Some(Attributes::WorkflowTaskCompletedEventAttributes(_)) => break,
            Some(failed @ Attributes::WorkflowTaskFailedEventAttributes(_)) => {
                why(failed).unwrap_or_default()
            }
            // The other kind of timeout only means that a worker's own queue was passed over.
            Some(Attributes::WorkflowTaskTimedOutEventAttributes(late))
                if late.timeout_type() == TimeoutType::StartToClose =>
            {
                "the workflow task timed out".into()
            }
            _ => continue,
        };
        first = time(event.event_time).map(|at| (at, error));
    }
    first
}
