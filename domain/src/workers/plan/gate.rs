//! The workflow that a build must pass before it takes traffic.

use jiff::SignedDuration;

use super::{Action, Planner, Question, Wait, after};
use crate::workers::gate_record::GateRecord;
use crate::workers::live::{GateRun, QueueKind};
use crate::workers::naming::gate_workflow_id;
use crate::workers::status::{RunStatus, TestWorkflow, WaitingFor};

/// How soon a pass follows one that only wrote its intent to the status.
const AFTER_INTENT: SignedDuration = SignedDuration::from_millis(500);

impl Planner<'_> {
    /// A finished run is believed from the status, so that it costs no call and outlives retention.
    pub(super) fn pass_gate(&mut self, target: &str) -> Result<(), Wait> {
        self.no_run_failed()?;
        let runs = &self.plan.gate_runs;
        let passed_before = !runs.is_empty()
            && runs.iter().all(|run| run.status == RunStatus::Completed)
            && self.seen.previous.waiting_for != Some(WaitingFor::Gate);
        // Each routing change asks for the queues, so one that joined late is still tested.
        if passed_before && self.facts.queues.is_none() {
            return Ok(());
        }
        let queues = self
            .ask(Question::Queues, self.facts.queues.as_ref())
            .ok_or(Wait::Gate)?;
        let queues: Vec<_> = queues
            .iter()
            .filter(|queue| queue.kind == QueueKind::Workflow)
            .collect();
        if queues.is_empty() {
            return Err(Wait::GateWithoutQueue);
        }
        let passed = queues
            .iter()
            .filter(|queue| self.pass_on(&queue.name, target))
            .count();
        self.no_run_failed()?;
        if passed == queues.len() {
            Ok(())
        } else {
            Err(Wait::Gate)
        }
    }

    fn no_run_failed(&self) -> Result<(), Wait> {
        let failed =
            |run: &&TestWorkflow| !matches!(run.status, RunStatus::Running | RunStatus::Completed);
        self.plan
            .gate_runs
            .iter()
            .find(failed)
            .map_or(Ok(()), |run| Err(Wait::GateFailed(run.clone())))
    }

    fn pass_on(&mut self, queue: &str, target: &str) -> bool {
        let runs = &self.plan.gate_runs;
        if runs
            .iter()
            .any(|run| run.task_queue == queue && run.status == RunStatus::Completed)
        {
            return true;
        }
        let Some(run) = self.run_on(queue, target) else {
            return false;
        };
        let runs = &mut self.plan.gate_runs;
        runs.retain(|run| run.task_queue != queue);
        runs.push(TestWorkflow {
            workflow_id: gate_workflow_id(self.seen.name, target, queue),
            run_id: run.run_id,
            status: run.status,
            task_queue: queue.into(),
        });
        runs.sort_by(|a, b| a.task_queue.cmp(&b.task_queue));
        run.status == RunStatus::Completed
    }

    /// The run on this queue, or what is recorded of it. One is started if there is neither.
    fn run_on(&mut self, queue: &str, target: &str) -> Option<GateRun> {
        let record = self.facts.gate_records.get(queue);
        if let Some(GateRecord::Ended { run_id, status, .. }) = record {
            return Some(GateRun {
                run_id: run_id.clone(),
                status: *status,
            });
        }
        let is_secret = self.seen.has_secret_gate || record.is_some();
        if is_secret {
            self.plan.secret_gates.insert(target.into());
        }
        let question = Question::GateRun(queue.into());
        match self.ask(question, self.facts.gate_runs.get(queue))? {
            // Its deletion terminates it, which is no verdict. Its ID is free once it has gone.
            Some(_) if record == Some(&GateRecord::Abandoned) => return None,
            Some(run) => return Some(run.clone()),
            None => {}
        }
        let before = self.seen.previous_target();
        if is_secret && !before.is_some_and(|before| before.gate_run_to_delete) {
            // The status must name the build first, or a crash could leave the run behind.
            self.wake_by(after(self.seen.now, AFTER_INTENT));
        } else {
            self.act(Action::StartGate {
                task_queue: queue.into(),
                record: is_secret,
            });
        }
        None
    }
}
