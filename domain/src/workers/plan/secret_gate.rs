//! Deletes the gate runs whose input came from a Secret, once the version's metadata stands for them.
//!
//! The status names the builds that may have such a run, so that a settled resource costs no call.

use super::{Action, GateTrace, Goal, Planner, Question};
use crate::workers::gate_record::GateRecord;
use crate::workers::status::{RunStatus, VersionStatus};

impl Planner<'_> {
    pub(super) fn delete_secret_gates(&mut self) {
        let seen = self.seen;
        let running = seen.versions.iter().map(|v| v.workload.build_id.as_str());
        for build_id in running.chain(seen.leftovers()) {
            if self.may_have_secret_gate(build_id) && !self.is_clean(build_id) {
                self.plan.secret_gates.insert(build_id.into());
            }
        }
    }

    fn may_have_secret_gate(&self, build_id: &str) -> bool {
        if self.live.version(build_id).is_none() {
            return false;
        }
        let previous = self.seen.previous;
        // With the status lost, only the metadata can say.
        let Some(before) = previous.version(build_id) else {
            return true;
        };
        // The run of a build that leaves may be one that was started with no record.
        let was_target = previous
            .target_version
            .as_ref()
            .is_some_and(|target| target.build_id == build_id);
        let is_target = matches!(self.seen.goal, Goal::Run { target, .. } if target == build_id);
        before.gate_run_to_delete || (self.seen.has_secret_gate && was_target && !is_target)
    }

    fn is_clean(&mut self, build_id: &str) -> bool {
        let question = Question::GateTraces(build_id.into());
        let Some(traces) = self.ask(question, self.facts.gate_traces.get(build_id)) else {
            return false;
        };
        let remaining = traces
            .iter()
            .filter(|trace| self.clear_away(build_id, trace))
            .count();
        remaining == 0
    }

    /// Takes the next step, and says whether Temporal still holds a run that has to go.
    fn clear_away(&mut self, build_id: &str, trace: &GateTrace) -> bool {
        let Some(run) = &trace.run else {
            return false;
        };
        let (build, task_queue) = (build_id.to_owned(), trace.task_queue.clone());
        match trace.record {
            None if !self.seen.has_secret_gate => return false,
            Some(GateRecord::Ended { .. } | GateRecord::Abandoned) => {
                self.act(Action::DeleteGate {
                    build_id: build,
                    task_queue,
                });
            }
            _ if run.status == RunStatus::Running && self.awaits_gate(build_id) => {}
            _ => self.act(Action::RecordGate {
                build_id: build,
                task_queue,
                run: run.clone(),
            }),
        }
        true
    }

    fn awaits_gate(&self, build_id: &str) -> bool {
        let is_gated = matches!(
            self.seen.goal,
            Goal::Run { wanted, target } if target == build_id && wanted.gate.is_some()
        );
        is_gated && self.live.status_of(build_id) != VersionStatus::Current
    }
}
