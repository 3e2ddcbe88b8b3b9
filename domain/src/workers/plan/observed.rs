//! What every pass reads of a worker, in Kubernetes and in Temporal.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use jiff::{SignedDuration, Timestamp};

use super::{Course, judging, queues};
use crate::condition::Verdict;
use crate::reason::Reason;
use crate::workers::autoscaler::Autoscaler;
use crate::workers::deployment::Workload;
use crate::workers::desired::DesiredWorker;
use crate::workers::group::DesiredGroup;
use crate::workers::live::{LiveDeployment, Poller};
use crate::workers::scaling::Scaling;
use crate::workers::status::{VersionReport, VersionStatus, WorkerDeploymentStatus};

#[derive(Clone, Copy, Debug)]
pub struct Observed<'a> {
    pub now: Timestamp,
    /// How often a settled worker's pollers are looked at.
    pub check_period: SignedDuration,
    pub temporal_namespace: &'a str,
    /// The Worker Deployment's name in Temporal.
    pub name: &'a str,
    /// The identity under which we manage the routing.
    pub identity: &'a str,
    /// The worker controller's identity, if we may replace it.
    pub inherited_manager: Option<&'a str>,
    pub created: Timestamp,
    pub generation: i64,
    /// The spec takes the gate's input from a Secret. Unlike the goal, a deletion knows this too.
    pub has_secret_gate: bool,
    pub goal: Goal<'a>,
    /// The status that the last pass wrote.
    pub previous: &'a WorkerDeploymentStatus,
    /// This is `None` only where Temporal confirmed that there is no such Worker Deployment.
    pub live: Option<&'a LiveDeployment>,
    pub builds: &'a [Build],
    pub course: &'a Course,
}

#[derive(Clone, Copy, Debug)]
pub enum Goal<'a> {
    /// The spec is to be rolled out, as the build with this ID.
    Run(&'a DesiredWorker<'a>, &'a str),
    Remove {
        skip_drain: bool,
    },
}

impl<'a> Goal<'a> {
    /// A deleted resource keeps the target that it had.
    pub fn target(self, previous: &'a WorkerDeploymentStatus) -> Option<&'a str> {
        match self {
            Self::Run(_, target) => Some(target),
            Self::Remove { .. } => Some(&previous.target_version.as_ref()?.build_id),
        }
    }
}

/// A build in Kubernetes, with the workload that runs it. Temporal's record of it is its version.
/// A build with groups has one of these for each, which are its parts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Build {
    pub workload: Workload,
    pub autoscaler: Option<Autoscaler>,
    /// This is set while `autoscaling` sizes the workload.
    pub scaling: Option<Scaling>,
    /// Whether the pods lack the present state of the connection that the build is to use.
    pub connection_changed: bool,
    pub spared: Option<Spared>,
}

/// Why the sunset does not apply to a version that the present Service has no work for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spared {
    /// Another Service has work for the version.
    Needed,
    /// The version keeps its size, as nothing shows that it is due to go.
    AsItIs,
}

impl Build {
    pub fn id(&self) -> &str {
        &self.workload.build_id
    }

    pub(super) fn scaled_size(&self) -> Option<i32> {
        self.scaling.map(|scaling| scaling.desired_replicas)
    }

    pub fn group(&self) -> Option<&str> {
        self.workload.group.as_deref()
    }
}

impl Observed<'_> {
    /// A build is as well as its weakest part, so this returns that one, or the last to turn ready.
    pub fn build(&self, build_id: &str) -> Option<&Build> {
        self.needed_parts(build_id).into_iter().min_by_key(|part| {
            let workload = &part.workload;
            (
                workload.failure.is_none(),
                !workload.progress.missed_deadline,
                workload.replicas == 0,
                workload.progress.available > 0,
                workload.healthy_since.map(Reverse),
            )
        })
    }

    pub fn part(&self, build_id: &str, group: Option<&str>) -> Option<&Build> {
        let mut all = self.builds.iter();
        all.find(|part| part.id() == build_id && part.group() == group)
    }

    pub(super) fn parts(&self, build_id: &str) -> Vec<&Build> {
        let all = self.builds.iter();
        all.filter(|part| part.id() == build_id).collect()
    }

    /// Leaves out the groups that are meant to have no pods, unless that is all of them.
    pub(super) fn needed_parts(&self, build_id: &str) -> Vec<&Build> {
        let is_off = |part: &Build| match self.desired_group(part) {
            Some(group) => {
                group.replicas.or(part.scaled_size()) == Some(0) && part.workload.replicas == 0
            }
            None => self.has_specs_groups(build_id),
        };
        let mut parts = self.parts(build_id);
        if !parts.iter().all(|part| is_off(part)) {
            parts.retain(|part| !is_off(part));
        }
        parts
    }

    pub(super) fn desired(&self) -> Option<&DesiredWorker<'_>> {
        match self.goal {
            Goal::Run(desired, _) => Some(desired),
            Goal::Remove { .. } => None,
        }
    }

    /// Returns `None` in a deletion, and for a group that the spec no longer has.
    pub(super) fn desired_group(&self, part: &Build) -> Option<&DesiredGroup<'_>> {
        self.desired()?.group(part.group())
    }

    /// Whether a routing change may leave a busy task queue without workers.
    pub fn ignores_missing_queues(&self) -> bool {
        self.desired().is_some_and(|it| it.ignores_missing_queues) || queues::is_going_back(self)
    }

    /// A Worker Deployment that does not exist reads as an empty one.
    pub fn temporal(&self) -> &LiveDeployment {
        static EMPTY: LazyLock<LiveDeployment> = LazyLock::new(LiveDeployment::default);
        self.live.unwrap_or(&EMPTY)
    }

    pub(super) fn status_of(&self, build_id: &str) -> VersionStatus {
        self.temporal().status_of(build_id)
    }

    pub(super) fn rolls_out(&self, build_id: &str) -> bool {
        matches!(self.goal, Goal::Run(_, target) if target == build_id)
    }

    /// Whether the spec lists this build's groups. During a hold it lists those of the next build.
    pub(super) fn has_specs_groups(&self, build_id: &str) -> bool {
        self.rolls_out(build_id) && self.desired().is_some_and(|desired| !desired.is_held)
    }

    /// Whether the build is kept at full size: it takes new work, or may be about to.
    pub(super) fn serves(&self, build_id: &str) -> bool {
        let is_rising = self.rolls_out(build_id) && !self.is_aborted();
        let takes_new_work = self.status_of(build_id).takes_new_work();
        matches!(self.goal, Goal::Run(..))
            && (is_rising || takes_new_work || judging::stands_by(self, build_id))
    }

    pub(super) fn is_aborted(&self) -> bool {
        self.course.record.abort.is_some()
    }

    pub(super) fn poller(&self, build_id: &str) -> Poller {
        Poller::Versioned {
            deployment: self.name.into(),
            build_id: build_id.into(),
        }
    }

    fn has_same_current(&self) -> bool {
        let previous = self.previous.current_version.as_ref();
        previous.map(|report| &report.build_id) == self.temporal().current.as_ref()
    }

    /// Whether the last pass found this spec Ready, with the build that is current now.
    pub(super) fn was_ready(&self) -> bool {
        self.has_same_current()
            && self.previous.conditions.verdict(self.generation) == Verdict::Ready
    }

    /// Returns the reason that the last pass gave for the health of the build that is current now.
    pub(super) fn previous_health(&self) -> Option<Reason> {
        let health = self.previous.health()?;
        self.has_same_current().then_some(health.reason)
    }

    /// Returns what the last pass reported of its target, if the target was this build.
    pub(super) fn previous_target(&self, build_id: &str) -> Option<&VersionReport> {
        let target = self.previous.target_version.as_ref();
        target.filter(|target| target.build_id == build_id)
    }

    /// Whether this is a version of ours that has lost its Deployment. The status is the only
    /// record of those, so a Deployment is deleted only once the status names it.
    pub(super) fn is_leftover(&self, build_id: &str) -> bool {
        self.build(build_id).is_none()
            && !self.rolls_out(build_id)
            && self.status_of(build_id) != VersionStatus::NotRegistered
            && self.previous.own_builds().any(|own| own == build_id)
    }

    /// The IDs of the builds that have a Deployment, and then those of the leftovers.
    pub(super) fn own_builds(&self) -> impl Iterator<Item = &str> {
        let leftovers = self.previous.own_builds().filter(|id| self.is_leftover(id));
        let mut seen = BTreeSet::new();
        let running = self.builds.iter().map(Build::id);
        let running = running.filter(move |id| seen.insert(*id));
        running.chain(BTreeSet::from_iter(leftovers))
    }
}
