//! Counts and lists a build's workflows, for its analysis.

use async_trait::async_trait;
use domain::workers::analysis::{Cohort, Example, Ratio, RunId, Stuck, Window};
use domain::workers::naming::gate_workflow_prefix;
use jiff::Timestamp;
use ports::temporal::{Fault, Result, Results, Scope, Suspects};
use proto::workflowservice::v1::{
    CountWorkflowExecutionsRequest, CountWorkflowExecutionsResponse, ListWorkflowExecutionsRequest,
};

use crate::grpc::{call, payload};
use crate::temporal::visibility::{OPEN, quote};
use crate::temporal::{SelfHosted, Workflow};

const MOST_SUSPECTS: i32 = 500;

/// Visibility does not show a failing activity, so this many open workflows are searched for one.
const OPEN_TO_SEARCH: i32 = 30;

#[async_trait]
impl Results for SelfHosted {
    async fn outcomes(
        &self,
        at: Scope<'_>,
        build_id: &str,
        window: Window,
        cohort: Cohort,
    ) -> Result<Ratio> {
        let (build, from) = (of_build(at, build_id), window.from);
        let started = match cohort {
            Cohort::New => ">=",
            Cohort::Older => "<",
        };
        let until = window
            .until
            .map(|until| format!(" AND CloseTime < '{until}'"));
        let request = CountWorkflowExecutionsRequest {
            namespace: at.namespace.into(),
            query: format!(
                "{build} AND StartTime {started} '{from}' AND CloseTime >= '{from}'{} \
                 GROUP BY ExecutionStatus",
                until.unwrap_or_default()
            ),
        };
        let reply = call!(
            self.channel,
            Workflow::count_workflow_executions,
            at.namespace,
            request
        );
        Ok(ratio(&reply.await?))
    }

    async fn suspects(
        &self,
        at: Scope<'_>,
        task_queues: &[String],
        since: Timestamp,
    ) -> Result<Suspects> {
        if task_queues.is_empty() {
            return Ok(Suspects::default());
        }
        let queues = Vec::from_iter(task_queues.iter().map(|name| quote(name))).join(", ");
        let ours = format!("TaskQueue IN ({queues}) AND {}", no_gate(at));
        let timed_out = format!("ExecutionStatus = 'TimedOut' AND CloseTime >= '{since}'");
        let may_report = match self.capabilities(at.namespace).await {
            Ok(can) => can.reported_problems_search_attribute,
            Err(error) if error.fault == Fault::PermissionDenied => true,
            Err(error) => return Err(error),
        };
        if may_report {
            let reported = "ExecutionStatus = 'Running' AND TemporalReportedProblems IS NOT NULL";
            let query = format!("{ours} AND (({reported}) OR ({timed_out}))");
            match self.list_runs(at, query, MOST_SUSPECTS).await {
                // The visibility store's schema may be older than the server.
                Err(error) if error.fault == Fault::Refused => {}
                listed => {
                    return Ok(Suspects {
                        runs: listed?,
                        lacks_reported_problems: false,
                    });
                }
            }
        }
        let query = format!("{ours} AND {timed_out}");
        Ok(Suspects {
            runs: self.list_runs(at, query, MOST_SUSPECTS).await?,
            lacks_reported_problems: true,
        })
    }

    async fn diagnose(&self, at: Scope<'_>, run: &RunId) -> Result<Option<Stuck>> {
        self.read_stuck(at, run).await
    }

    async fn failed_workflows(
        &self,
        at: Scope<'_>,
        build_id: &str,
        since: Timestamp,
    ) -> Result<Vec<Example>> {
        let query = format!(
            "{} AND ExecutionStatus IN ('Failed', 'TimedOut') AND CloseTime >= '{since}'",
            of_build(at, build_id)
        );
        let mut examples = Vec::new();
        for run in self.list_runs(at, query, Example::MOST as i32).await? {
            let error = self.closing_error(at.namespace, &run).await?;
            let workflow_id = run.workflow_id;
            examples.extend(error.map(|error| Example { workflow_id, error }));
        }
        Ok(examples)
    }

    async fn failing_activities(&self, at: Scope<'_>, build_id: &str) -> Result<Vec<Example>> {
        let query = format!("{} AND {OPEN}", of_build(at, build_id));
        let mut examples = Vec::new();
        for run in self.list_runs(at, query, OPEN_TO_SEARCH).await? {
            let error = self.activity_error(at.namespace, &run).await?;
            let workflow_id = run.workflow_id;
            examples.extend(error.map(|error| Example { workflow_id, error }));
            if examples.len() == Example::MOST {
                break;
            }
        }
        Ok(examples)
    }
}

impl SelfHosted {
    async fn list_runs(&self, at: Scope<'_>, query: String, page_size: i32) -> Result<Vec<RunId>> {
        let request = ListWorkflowExecutionsRequest {
            namespace: at.namespace.into(),
            page_size,
            query,
            ..Default::default()
        };
        let reply = call!(
            self.channel,
            Workflow::list_workflow_executions,
            at.namespace,
            request
        )
        .await?;
        let executions = reply.executions.into_iter().filter_map(|it| it.execution);
        let runs = executions.map(|it| RunId {
            workflow_id: it.workflow_id,
            run_id: it.run_id,
        });
        Ok(runs.collect())
    }
}

fn of_build(at: Scope<'_>, build_id: &str) -> String {
    let version = quote(&format!("{}:{build_id}", at.name));
    format!(
        "TemporalWorkerDeploymentVersion = {version} AND {}",
        no_gate(at)
    )
}

fn no_gate(at: Scope<'_>) -> String {
    let prefix = quote(&gate_workflow_prefix(at.name));
    format!("RootWorkflowId NOT STARTS_WITH {prefix}")
}

/// On SQL a lower bound on the close time also matches open workflows, so the total is of no use.
fn ratio(reply: &CountWorkflowExecutionsResponse) -> Ratio {
    reply.groups.iter().fold(Ratio::default(), |sum, group| {
        let total = u64::try_from(group.count).unwrap_or_default();
        let status = group.group_values.first().and_then(payload::to_text);
        match status.as_deref() {
            Some("Completed" | "ContinuedAsNew") => sum + Ratio { failed: 0, total },
            Some("Failed" | "TimedOut") => {
                sum + Ratio {
                    failed: total,
                    total,
                }
            }
            _ => sum,
        }
    })
}
