//! The `Results` port, over a Service in memory.

use async_trait::async_trait;
use domain::workers::analysis::{Cohort, Example, Ratio, RunId, Stuck, Window};
use domain::workers::naming::gate_workflow_prefix;
use domain::workers::status::RunStatus;
use jiff::Timestamp;
use ports::temporal::{Result, Results, Scope, Suspects};

use super::{TASK_QUEUE, Trouble, Versioning, Workflow};
use crate::memory::Effect;
use crate::memory::temporal::MemoryTemporal;

fn example(workflow_id: &str) -> Example {
    Example {
        workflow_id: workflow_id.into(),
        error: "this build is broken".into(),
    }
}

impl Workflow {
    fn is_held_by(&self, trouble: Trouble) -> bool {
        self.status == RunStatus::Running && self.trouble == Some(trouble)
    }
}

impl MemoryTemporal {
    /// Returns the workflows that are no gate runs, by their IDs.
    async fn visible(&self, at: Scope<'_>) -> Result<Vec<(String, Workflow)>> {
        let gates = gate_workflow_prefix(at.name);
        let read = |workers: &mut Versioning| {
            let mut all = Vec::from_iter(workers.workflows.clone());
            all.retain(|(id, _)| !id.starts_with(&gates));
            Ok(all)
        };
        self.on(Effect::Read, at, || "results".into(), read).await
    }
}

fn examples(all: &[(String, Workflow)], wanted: impl Fn(&Workflow) -> bool) -> Vec<Example> {
    let found = all.iter().filter(|(_, run)| wanted(run));
    found
        .take(Example::MOST)
        .map(|(id, _)| example(id))
        .collect()
}

#[async_trait]
impl Results for MemoryTemporal {
    async fn outcomes(
        &self,
        at: Scope<'_>,
        build_id: &str,
        window: Window,
        cohort: Cohort,
    ) -> Result<Ratio> {
        let mut ratio = Ratio::default();
        for (_, run) in self.visible(at).await? {
            let is_closed = matches!(run.status, RunStatus::Completed | RunStatus::Failed);
            let closed_at = run.ends.max(run.started);
            let is_within =
                closed_at >= window.from && window.until.is_none_or(|it| closed_at < it);
            let is_of_cohort = (run.started >= window.from) == (cohort == Cohort::New);
            if run.build_id == build_id && is_closed && is_within && is_of_cohort {
                ratio.total += 1;
                ratio.failed += u64::from(run.status == RunStatus::Failed);
            }
        }
        Ok(ratio)
    }

    async fn suspects(
        &self,
        at: Scope<'_>,
        task_queues: &[String],
        _: Timestamp,
    ) -> Result<Suspects> {
        let mut all = self.visible(at).await?;
        let is_asked_for = task_queues.iter().any(|name| name == TASK_QUEUE);
        all.retain(|(_, run)| is_asked_for && run.is_held_by(Trouble::Task));
        let runs = all.into_iter().map(|(workflow_id, _)| RunId {
            workflow_id,
            run_id: "1".into(),
        });
        Ok(Suspects {
            runs: runs.collect(),
            lacks_reported_problems: false,
        })
    }

    async fn diagnose(&self, at: Scope<'_>, run: &RunId) -> Result<Option<Stuck>> {
        let read = |workers: &mut Versioning| {
            let found = workers.workflows.get(&run.workflow_id);
            let stuck = found.filter(|it| it.is_held_by(Trouble::Task));
            Ok(stuck.map(|it| Stuck {
                build_id: it.build_id.clone(),
                since: it.started,
                example: example(&run.workflow_id),
            }))
        };
        self.on(
            Effect::Read,
            at,
            || format!("diagnose {}", run.workflow_id),
            read,
        )
        .await
    }

    async fn failed_workflows(
        &self,
        at: Scope<'_>,
        build_id: &str,
        since: Timestamp,
    ) -> Result<Vec<Example>> {
        let all = self.visible(at).await?;
        Ok(examples(&all, |run| {
            run.build_id == build_id
                && run.status == RunStatus::Failed
                && run.ends.max(run.started) >= since
        }))
    }

    async fn failing_activities(&self, at: Scope<'_>, build_id: &str) -> Result<Vec<Example>> {
        let all = self.visible(at).await?;
        Ok(examples(&all, |run| {
            run.build_id == build_id && run.is_held_by(Trouble::Activity)
        }))
    }
}
