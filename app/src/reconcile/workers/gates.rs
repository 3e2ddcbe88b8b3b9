//! The calls that keep a gate's verdict when its run is deleted.

use domain::workers::gate_record::GateRecord;
use domain::workers::live::{GateRun, QueueKind};
use domain::workers::naming::gate_workflow_id;
use domain::workers::plan::GateTrace;
use domain::workers::status::RunStatus;
use ports::temporal;

use super::observe::Site;

impl Site<'_> {
    pub(super) async fn gate_traces(&self, build_id: &str) -> temporal::Result<Vec<GateTrace>> {
        let mut version = self.describe_version(build_id).await?;
        version
            .queues
            .retain(|queue| queue.kind == QueueKind::Workflow);
        let mut traces = Vec::new();
        for queue in version.queues {
            let workflow_id = gate_workflow_id(self.at.name, build_id, &queue.name);
            traces.push(GateTrace {
                run: self.temporal.gate_run(self.at, &workflow_id).await?,
                record: version.gate_records.remove(&queue.name),
                task_queue: queue.name,
            });
        }
        Ok(traces)
    }

    pub(super) async fn record_gate(
        &self,
        build_id: &str,
        task_queue: &str,
        run: &GateRun,
    ) -> temporal::Result<()> {
        let (temporal, at) = (self.temporal, self.at);
        let ended = |error| GateRecord::Ended {
            run_id: run.run_id.clone(),
            status: run.status,
            error,
        };
        let record = match run.status {
            RunStatus::Running => GateRecord::Abandoned,
            RunStatus::Completed => ended(String::new()),
            _ => {
                let workflow_id = gate_workflow_id(at.name, build_id, task_queue);
                ended(temporal.gate_failure(at, &workflow_id).await?.redacted())
            }
        };
        temporal
            .record_gate(at, build_id, task_queue, &record)
            .await
    }
}
