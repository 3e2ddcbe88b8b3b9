//! Tells a build that Temporal has yet to hear of from one that it should have heard of by now.

use jiff::SignedDuration;

use super::{Goal, Observed};
use crate::workers::status::VersionStatus;

/// A worker registers its build at its first poll, which comes seconds after its pod is ready.
const LONGEST_REGISTRATION: SignedDuration = SignedDuration::from_mins(1);

impl Observed<'_> {
    /// Whether the target's pods have long been ready, and Temporal still does not know the build.
    pub fn is_registration_overdue(&self) -> bool {
        let Goal::Run(_, target) = self.goal else {
            return false;
        };
        let workload = self.build(target).map(|build| &build.workload);
        let running = workload.filter(|workload| workload.pods > 0);
        let ready_since = running.and_then(|workload| workload.healthy_since);
        self.status_of(target) == VersionStatus::NotRegistered
            && ready_since
                .is_some_and(|since| self.now.duration_since(since) > LONGEST_REGISTRATION)
    }
}
