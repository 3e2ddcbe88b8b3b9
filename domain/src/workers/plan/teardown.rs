//! Removes a deleted resource: its routing, then each version once it has drained, then the record.

use super::sunset::PINNED;
use super::{Action, Planner, Wait};
use crate::workers::live::Route;
use crate::workers::wanted::Delays;

impl Planner<'_> {
    pub(super) fn tear_down(&mut self, skip_drain: bool) -> Option<Wait> {
        let leftovers = self.seen.leftovers();
        let running = self
            .seen
            .versions
            .iter()
            .map(|version| version.workload.build_id.as_str());
        let ours: Vec<&str> = running.chain(leftovers.iter().copied()).collect();
        let other_manager = self.other_manager();

        let withdrawal = if ours
            .iter()
            .any(|build_id| self.live.ramp_to(build_id).is_some())
        {
            Some(Route::ClearRamp)
        } else {
            self.live
                .current
                .as_deref()
                .filter(|current| ours.contains(current))
                .map(|_| Route::Withdraw)
        };
        match (withdrawal, &other_manager) {
            (Some(route), None) => {
                self.route(route);
                return Some(Wait::Routing);
            }
            // The last inherited Deployment is our only proof that the claim is ours to clear.
            (None, None) if self.inherits_claim() => {
                self.act(Action::ClearManager);
                return Some(Wait::Routing);
            }
            _ => {}
        }

        for version in self.seen.versions {
            if skip_drain {
                self.delete(version)
            } else {
                self.wind_down(version, Delays::default())
            }
        }
        self.delete_records(skip_drain);

        let records_remain = other_manager.is_none() && !leftovers.is_empty();
        if self.seen.versions.is_empty() && !records_remain && self.plan.secret_gates.is_empty() {
            self.finish();
            return None;
        }
        let takes_new_work = |build_id: &&str| self.live.status_of(build_id).takes_new_work();
        if let Some(holder) = other_manager.filter(|_| ours.iter().any(takes_new_work)) {
            return Some(Wait::Withdrawal { holder });
        }
        let busy = ours.iter().filter(|build_id| {
            self.live.status_of(build_id).may_get_work()
                || self.plan.notes.get(**build_id) == Some(&PINNED)
                || self.is_stranded(build_id)
                || self
                    .seen
                    .version(build_id)
                    .is_some_and(|v| v.spared.is_some())
        });
        let busy: Vec<String> = busy.map(|build_id| (*build_id).to_owned()).collect();
        Some(if skip_drain || busy.is_empty() {
            Wait::Records
        } else {
            Wait::Drain(busy)
        })
    }

    /// Versions that are not ours keep the Worker Deployment alive.
    fn finish(&mut self) {
        if self.seen.live.is_some() && self.live.versions.is_empty() && self.is_unopposed() {
            self.act(Action::DeleteWorkerDeployment);
        } else if self.seen.is_us(&self.live.manager) {
            self.act(Action::ClearManager);
        }
        self.plan.removed = true;
    }
}
