//! Deletes each gate run whose input came from a Secret, once the version's metadata has its verdict.
//!
//! The status names the builds that may have such a run, so that a settled resource costs no call.

use std::collections::BTreeSet;

use super::{Action, Facts, GateId, Observed, Question, Work, gate};
use crate::workers::gate_record::GateRecord;
use crate::workers::live::GateRun;
use crate::workers::status::RunStatus;

pub(super) fn part(observed: &Observed, facts: &Facts) -> Work {
    let next_step = |(gate, run): (GateId, &GateRun)| match facts.gate_record(&gate) {
        Some(GateRecord::Ended { .. } | GateRecord::Abandoned) => {
            Work::act(Action::DeleteGate(gate))
        }
        _ if run.status == RunStatus::Running && gate::is_awaited(observed, &gate) => {
            Work::default()
        }
        _ => Work::act(Action::RecordGate(gate, run.clone())),
    };
    let runs = observed
        .own_builds()
        .flat_map(|id| runs(observed, facts, id));
    runs.map(|run| run.map_or_else(|question| Work::ask([question]), next_step))
        .collect()
}

/// Whether Temporal may still hold a gate run of this build whose input came from a Secret.
pub(super) fn remains(observed: &Observed, facts: &Facts, build_id: &str) -> bool {
    !runs(observed, facts, build_id).is_empty()
}

/// Returns the build's gate runs that must be deleted, and a question for each that may exist.
fn runs<'a>(
    observed: &Observed,
    facts: &'a Facts,
    build_id: &str,
) -> Vec<Result<(GateId, &'a GateRun), Question>> {
    let found = |gate| Some(facts.gate_run(&gate).transpose()?.map(|run| (gate, run)));
    let is_secret = |gate: &GateId| gate::is_secret(observed, facts, gate);
    let version = facts.versions.get(build_id).into_iter();
    let keys = version.flat_map(|version| version.gate_records.keys());
    let recorded = keys.map(|key| GateId::from_key(build_id, key));
    match facts.gates(build_id) {
        _ if !may_have_run(observed, build_id) => Vec::new(),
        Ok(first_runs) => {
            let gates = BTreeSet::from_iter(first_runs.into_iter().chain(recorded));
            let secret = gates.into_iter().filter(is_secret);
            secret.filter_map(found).collect()
        }
        Err(question) => vec![Err(question)],
    }
}

fn may_have_run(observed: &Observed, build_id: &str) -> bool {
    // A run that was started with no record is found when it ends, or when its build is replaced.
    let may_lack_record = observed.previous_target(build_id).is_some_and(|previous| {
        let mut runs = previous.test_workflows.iter();
        !observed.rolls_out(build_id) || runs.any(|run| run.status == RunStatus::Running)
    });
    // With the status lost, only the version's metadata can say.
    let previous = observed.previous.version(build_id);
    let is_named = previous.is_none_or(|previous| previous.gate_run_to_delete);
    observed.temporal().version(build_id).is_some()
        && (is_named || (observed.has_secret_gate && may_lack_record))
}
