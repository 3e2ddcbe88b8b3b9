//! Who writes `replicas` on a version that is needed, and what.

use jiff::{SignedDuration, Timestamp};

use super::{Observed, Planner, Version, after};
use crate::condition::to_second;
use crate::digest::fingerprint;
use crate::workers::deployment::{Edit, Stage};
use crate::workers::status::VersionStatus;
use crate::workers::wanted::Wanted;

/// How long a count outlives its autoscaler. Replacing an autoscaler, or swapping it for a fixed
/// count, takes two writes that can arrive in either order.
const HANDOVER: SignedDuration = SignedDuration::from_secs(30);

impl Observed<'_> {
    /// When the version lost its autoscaler, while that is recent.
    pub(super) fn autoscaler_removed_at(&self, version: &Version) -> Option<Timestamp> {
        let before = self.previous.version(&version.workload.build_id)?;
        let recorded = before.autoscaler_removed_at.as_ref().map(|time| time.0);
        let removed_at = before
            .autoscaler
            .as_ref()
            .map(|_| to_second(self.now))
            .or(recorded)?;
        (version.autoscaler.is_none() && self.now < after(removed_at, HANDOVER))
            .then_some(removed_at)
    }
}

impl Planner<'_> {
    /// The versions whose traffic `build_id` would take.
    fn predecessors(&self, build_id: &str) -> impl Iterator<Item = &Version> {
        self.seen.versions.iter().filter(move |version| {
            let other = &version.workload.build_id;
            other != build_id && self.live.status_of(other).takes_new_work()
        })
    }

    /// The size at which a version starts, or starts again: enough for all the traffic.
    pub(super) fn entry_size(&self, wanted: &Wanted, build_id: &str) -> i32 {
        let sized_by_load =
            |version: &&Version| wanted.replicas.is_none() || version.autoscaler.is_some();
        let load = self
            .predecessors(build_id)
            .filter(sized_by_load)
            .map(|v| v.workload.replicas);
        // After a rollback by hand, the version that had the traffic is already draining.
        let displaced = self
            .seen
            .previous
            .current_version
            .iter()
            .filter(|v| v.build_id != build_id);
        let displaced = displaced
            .filter_map(|v| self.seen.version(&v.build_id))
            .filter(sized_by_load);
        load.chain(displaced.map(|v| v.workload.replicas))
            .fold(wanted.replicas.unwrap_or(1), i32::max)
    }

    /// For the target, and for any version that takes new work.
    pub(super) fn keep_serving(&mut self, version: &Version, wanted: &Wanted, is_target: bool) {
        let applied = &version.workload.applied;
        let edit = Edit {
            replicas: self.serving_size(version, wanted, is_target),
            stage: Some(Stage::Serving),
            template: is_target && applied.template.as_ref() != Some(&wanted.template_hash),
            settings: is_target && applied.settings != Some(fingerprint(&wanted.settings)),
            connection: false,
        };
        self.edit(version, edit);
    }

    fn serving_size(&mut self, version: &Version, wanted: &Wanted, is_target: bool) -> Option<i32> {
        let (build_id, replicas) = (&version.workload.build_id, version.workload.replicas);
        let rising = is_target && self.live.status_of(build_id) != VersionStatus::Current;
        let entry_size = self.entry_size(wanted, build_id);
        let recorded = self.seen.previous.version(build_id);
        let just_moved =
            recorded.is_some_and(|before| before.status != self.live.status_of(build_id));
        match (version.workload.stage, &version.autoscaler, wanted.replicas) {
            // The zero is ours, and no HorizontalPodAutoscaler lifts a Deployment from zero.
            (Stage::Retired(_), ..) if replicas == 0 => Some(entry_size),
            (_, Some(_), _) => None,
            (Stage::Revived, ..) => Some(entry_size.max(replicas)),
            _ if rising && replicas == 0 => Some(entry_size),
            (.., None) => None,
            (.., Some(declared)) if declared >= replicas => Some(declared),
            // It was sized for the load of an autoscaled version, and its own autoscaler may follow.
            _ if rising && self.predecessors(build_id).any(|v| v.autoscaler.is_some()) => None,
            // Templates go by the recorded state, so one for the new state has not been heard yet.
            _ if just_moved => None,
            (.., declared) => {
                let removed_at = self.seen.autoscaler_removed_at(version);
                declared.filter(|_| removed_at.is_none_or(|at| self.has_come(after(at, HANDOVER))))
            }
        }
    }

    /// For a version that takes no new work but may have workflows pinned to it.
    pub(super) fn keep_alive(&mut self, version: &Version) {
        let workload = &version.workload;
        let our_zero = matches!(workload.stage, Stage::Retired(_));
        let edit = if workload.replicas == 0 && (our_zero || version.autoscaler.is_none()) {
            Edit {
                replicas: Some(1),
                stage: Some(Stage::Revived),
                ..Edit::default()
            }
        } else {
            Edit {
                stage: (!workload.stage.takes_autoscaler()).then_some(Stage::Serving),
                ..Edit::default()
            }
        };
        self.edit(version, edit);
    }
}
