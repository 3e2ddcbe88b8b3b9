//! Finds the versions that have drained while their Worker Deployment still lists them as draining.
//!
//! A version tells its Worker Deployment once that it has drained, and Temporal 1.31 can lose that
//! message for good. The build would then keep its pods, and hold up a deletion, for ever.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::live::LiveDeployment;
use super::status::{VersionStatus, WorkerDeploymentStatus};
use crate::time::after;

/// What the versions have said of themselves. A restart loses it, which costs a read.
#[derive(Debug, Default)]
pub struct Drainage {
    drained_since: BTreeMap<String, Timestamp>,
    next_look: Option<Timestamp>,
}

impl Drainage {
    /// Returns the builds whose versions are to be asked now, which is once in each `period`. A
    /// build that is known to hold workflows is not asked, so a long drain costs nothing.
    pub fn doubted(
        &mut self,
        live: &LiveDeployment,
        status: &WorkerDeploymentStatus,
        now: Timestamp,
        period: SignedDuration,
    ) -> Vec<String> {
        let mut idle = Vec::from_iter(status.versions().filter(|report| {
            live.status_of(&report.build_id) == VersionStatus::Draining
                && report.pinned_workflows.unwrap_or_default() == 0
        }));
        self.next_look.take_if(|_| idle.is_empty());
        let later = after(now, period);
        if !idle.is_empty() && *self.next_look.get_or_insert(later) <= now {
            self.next_look = Some(later);
        } else {
            // These were found drained before a restart, and must not get their pods back meanwhile.
            idle.retain(|report| report.status == VersionStatus::Drained);
        }
        idle.iter().map(|report| report.build_id.clone()).collect()
    }

    pub fn note(&mut self, build_id: &str, drained_since: Timestamp) {
        self.drained_since.insert(build_id.into(), drained_since);
    }

    /// Marks as drained each version that has said so since it last lost its traffic.
    pub fn correct(&mut self, live: &mut LiveDeployment) {
        self.drained_since.retain(|build_id, since| {
            let version = live.version(build_id);
            let lost_traffic_at = version.and_then(|version| version.deactivated_at);
            !live.status_of(build_id).takes_new_work()
                && lost_traffic_at.is_some_and(|at| at <= *since)
        });
        for version in &mut live.versions {
            if let Some(since) = self.drained_since.get(&version.build_id) {
                (version.status, version.drained_since) = (VersionStatus::Drained, Some(*since));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workers::live::LiveVersion;

    #[test]
    fn a_drain_from_before_the_last_traffic_does_not_count() {
        let at = |second| Timestamp::from_second(second).unwrap();
        for (drained_at, status) in [(9, VersionStatus::Draining), (11, VersionStatus::Drained)] {
            let version = LiveVersion {
                build_id: "v1".into(),
                status: VersionStatus::Draining,
                deactivated_at: Some(at(10)),
                ..LiveVersion::default()
            };
            let mut live = LiveDeployment {
                versions: vec![version],
                ..LiveDeployment::default()
            };
            let mut drainage = Drainage::default();
            drainage.note("v1", at(drained_at));
            drainage.correct(&mut live);
            assert_eq!(live.status_of("v1"), status);
        }
    }
}
