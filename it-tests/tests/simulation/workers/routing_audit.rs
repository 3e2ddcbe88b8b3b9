//! Checks that the operator routes only as the strategy says, against a history of its own.

use std::collections::BTreeSet;

use domain::workers::live::LiveDeployment;
use domain::workers::spec::{Strategy, WorkerDeploymentSpec};
use domain::workers::status::VersionStatus;
use it_tests::memory::workers::Versioning;

use super::audit::ensure;
use super::world::World;

#[derive(Default)]
pub struct History {
    /// The builds that Temporal lists, in the order in which they first took traffic.
    oldest_first: Vec<String>,
    /// The builds that last stopped being current because a newer one took over.
    left_for_newer: BTreeSet<String>,
}

impl History {
    pub fn record(&mut self, before: &LiveDeployment, live: &LiveDeployment) {
        self.oldest_first.retain(|id| live.version(id).is_some());
        self.left_for_newer
            .retain(|id| live.version(id).is_some() && !live.status_of(id).takes_new_work());
        for version in live.versions.iter().rev() {
            if version.first_active_at.is_some() && !self.oldest_first.contains(&version.build_id) {
                self.oldest_first.push(version.build_id.clone());
            }
        }
        let rank = |build_id| self.oldest_first.iter().position(|id| id == build_id);
        if let Some(left) = &before.current
            && live
                .current
                .as_ref()
                .is_none_or(|now| rank(now) > rank(left))
        {
            self.left_for_newer.insert(left.clone());
        }
    }
}

impl World {
    pub fn audit_routing(
        &self,
        before: &LiveDeployment,
        live: &LiveDeployment,
        workers: &Versioning,
    ) -> Result<(), String> {
        let specs = self.confirmed_specs();
        for build_id in live.versions.iter().map(|version| &version.build_id) {
            let (was, is) = (before.status_of(build_id), live.status_of(build_id));
            if was == is || !is.takes_new_work() {
                continue;
            }
            let record = |build_id: &String| workers.rollout_records.get(build_id);
            let left = before.current.as_ref().and_then(record);
            let undoes_a_release =
                is == VersionStatus::Current && left.is_some_and(|it| it.abort.is_some());
            if undoes_a_release || record(build_id).is_some_and(|it| it.promoted.is_some()) {
                continue;
            }
            let is_rollback = self.notes.lock().history.left_for_newer.contains(build_id);
            let has_others = before.current.is_some() || workers.has_unversioned_workers;
            let skips_steps = has_others && is == VersionStatus::Current && !was.takes_new_work();
            let allows = |spec: &WorkerDeploymentSpec| {
                let fails_gate = spec.rollout.gate.is_some() && build_id.starts_with("broken");
                match spec.rollout.strategy {
                    Strategy::Manual => false,
                    _ if is_rollback => true,
                    Strategy::AllAtOnce => !fails_gate,
                    Strategy::Progressive => !fails_gate && !skips_steps,
                }
            };
            ensure(specs.iter().any(allows), || {
                format!("{build_id} went from {was:?} to {is:?}, against the rollout's rules")
            })?;
        }
        Ok(())
    }
}
