//! How a version that takes no new work goes: its autoscaler, its pods, its Deployment, its record.

use jiff::{SignedDuration, Timestamp};

use super::{Action, Observed, Plan, Planner, Question, Version, after};
use crate::condition::to_second;
use crate::workers::deployment::{Edit, Stage};
use crate::workers::status::VersionStatus;
use crate::workers::wanted::Delays;

pub(super) const PINNED: &str = "Open workflows are pinned to this version.";
const AUTOSCALED: &str = "Waiting for its autoscaler to be removed.";
const RECORDED: &str = "Its pods are gone. Temporal lets the version be deleted about five minutes after its last poll.";
const STRANDED: &str = "Its Deployment is gone, but workflows may be pinned to it. Apply its template again to run it.";

/// However seldom Temporal is polled, a workflow that is pinned late gets a pod within a minute.
const BETWEEN_LOOKS: SignedDuration = SignedDuration::from_secs(30);

impl Observed<'_> {
    /// The builds that have a Deployment at zero, and that Temporal calls idle.
    pub fn parked(&self) -> impl Iterator<Item = &str> {
        let workloads = self.versions.iter().map(|version| &version.workload);
        workloads
            .filter(|w| w.replicas == 0 && !self.status_of(&w.build_id).may_get_work())
            .map(|workload| workload.build_id.as_str())
    }

    /// When a version's delays began. `None` for one that never took traffic, which has none.
    ///
    /// A version that took traffic and that Temporal has forgotten, as when a Connection names
    /// the wrong Service, gets its delays too: they are the time to notice.
    pub(super) fn drained_since(&self, build_id: &str) -> Option<Timestamp> {
        let before = self.previous.version(build_id);
        let recorded = before
            .and_then(|version| version.drained_since.as_ref())
            .map(|time| time.0);
        let first_seen = || recorded.unwrap_or(to_second(self.now));
        match self.status_of(build_id) {
            status if status.may_get_work() => None,
            VersionStatus::Drained => Some(
                self.live?
                    .version(build_id)?
                    .drained_since
                    .unwrap_or_else(first_seen),
            ),
            _ => before
                .filter(|version| version.status.may_get_work())
                .map(|_| first_seen())
                .or(recorded),
        }
    }
}

impl Planner<'_> {
    pub(super) fn sunset(&mut self, version: &Version, delays: Delays) {
        let workload = &version.workload;
        let build_id = &workload.build_id;
        if self.live.status_of(build_id).may_get_work() {
            return self.keep_alive(version);
        }
        let drained_since = self.seen.drained_since(build_id);
        if drained_since.is_some_and(|since| !self.has_come(after(since, delays.scale_down))) {
            if !self.revive_if_pinned(version) {
                self.edit(version, Edit::default());
            }
            return;
        }
        // If the user's own autoscaler lifts our zero, we do not fight it.
        let users_autoscaler = version
            .autoscaler
            .as_ref()
            .is_some_and(|a| !a.from_template);
        match workload.stage {
            Stage::Retired(at) if workload.replicas == 0 || users_autoscaler => {
                let due = match drained_since {
                    Some(_) => self.has_come(after(at, delays.delete)),
                    // Until its pods have gone it may still register, and would leave a record.
                    None => workload.pods == 0 || users_autoscaler,
                };
                if !due {
                    self.revive_if_pinned(version);
                } else if self.is_free(version) {
                    self.delete(version);
                }
            }
            _ if self.is_free(version) => self.retire(version),
            _ => {}
        }
    }

    /// A workflow can be pinned to a drained or inactive version without changing its status.
    fn is_pinned(&mut self, build_id: &str) -> Option<bool> {
        self.ask(
            Question::Pinned(build_id.into()),
            self.facts.pinned.get(build_id).copied(),
        )
    }

    fn is_free(&mut self, version: &Version) -> bool {
        let pinned = self.is_pinned(&version.workload.build_id);
        if pinned == Some(true) {
            self.keep_for_pinned(version);
        }
        pinned == Some(false)
    }

    /// For a version that waits out a delay, where no step is about to ask what is pinned to it.
    fn revive_if_pinned(&mut self, version: &Version) -> bool {
        if version.workload.replicas > 0 {
            return false;
        }
        self.wake_by(after(self.seen.now, BETWEEN_LOOKS));
        let pinned = self
            .ask(Question::Parked, self.facts.parked_and_pinned.as_ref())
            .is_some_and(|builds| builds.contains(&version.workload.build_id));
        if pinned {
            self.keep_for_pinned(version);
        }
        pinned
    }

    fn keep_for_pinned(&mut self, version: &Version) {
        let build_id = version.workload.build_id.clone();
        self.plan.notes.insert(build_id, PINNED);
        self.keep_alive(version);
    }

    fn retire(&mut self, version: &Version) {
        let edit = if version
            .autoscaler
            .as_ref()
            .is_some_and(|autoscaler| autoscaler.from_template)
        {
            self.plan
                .notes
                .insert(version.workload.build_id.clone(), AUTOSCALED);
            Edit {
                stage: Some(Stage::Retiring),
                ..Edit::default()
            }
        } else {
            let stage = Stage::Retired(to_second(self.seen.now));
            Edit {
                replicas: Some(0),
                stage: Some(stage),
                ..Edit::default()
            }
        };
        self.edit(version, edit);
    }

    pub(super) fn delete(&mut self, version: &Version) {
        let build_id = &version.workload.build_id;
        if self
            .seen
            .previous
            .own_builds()
            .any(|recorded| recorded == build_id)
        {
            self.act(Action::Delete {
                build_id: build_id.clone(),
            });
        }
    }

    /// Deletes in Temporal the versions whose Deployments have gone. Only the manager can.
    pub(super) fn delete_records(&mut self, skip_drainage: bool) {
        for build_id in self.seen.leftovers() {
            let status = self.live.status_of(build_id);
            let stranded = if skip_drainage {
                Some(status.takes_new_work())
            } else if status.may_get_work() {
                Some(true)
            } else if self.is_unopposed() {
                self.is_pinned(build_id)
            } else {
                None
            };
            match stranded {
                Some(true) => {
                    self.plan.notes.insert(build_id.into(), STRANDED);
                }
                // Its metadata is the record of a run that has yet to go.
                Some(false) if self.plan.secret_gates.contains(build_id) => {}
                Some(false) if self.is_unopposed() => {
                    self.plan.notes.insert(build_id.into(), RECORDED);
                    self.act(Action::DeleteVersion {
                        build_id: build_id.into(),
                        skip_drainage,
                    });
                }
                _ => {}
            }
        }
    }

    pub(super) fn is_stranded(&self, build_id: &str) -> bool {
        self.plan.notes.get(build_id) == Some(&STRANDED)
    }
}

impl Plan {
    pub(super) fn found_pinned(&self, build_id: &str) -> bool {
        matches!(self.notes.get(build_id), Some(&PINNED | &STRANDED))
    }
}
