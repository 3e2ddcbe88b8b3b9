//! The whole of a rollout, a sunset and a teardown: what was observed goes in, actions come out.
//!
//! One description of the Worker Deployment is enough for a settled resource. Where a step needs
//! more, the plan holds a [`Question`] instead of the step; the caller adds the answer to the
//! [`Facts`] and plans again. A question that gets no answer only ever holds a step back.

mod gate;
mod identity;
mod manager;
mod report;
mod rollback;
mod rollout;
mod secret_gate;
mod size;
mod sunset;
mod teardown;
#[cfg(test)]
mod tests;
mod wait;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

pub use self::identity::identity;
pub use self::report::{status, stoppage};
pub use self::wait::Wait;
use super::autoscaler::Autoscaler;
use super::deployment::{Edit, Workload};
use super::gate_record::GateRecord;
use super::live::{GateRun, LiveDeployment, Poller, Route, TaskQueue};
use super::placement::Spared;
use super::status::{TestWorkflow, VersionReport, VersionStatus, WorkerDeploymentStatus};
use super::trouble::PodTrouble;
use super::wanted::{Delays, Wanted};

#[derive(Clone, Copy, Debug)]
pub struct Observed<'a> {
    pub now: Timestamp,
    /// The Worker Deployment's name in Temporal.
    pub name: &'a str,
    /// Ours, as a manager of routing.
    pub identity: &'a str,
    /// When the resource was created.
    pub created: Timestamp,
    /// The spec takes the gate's input from a Secret. Unlike the goal, a deletion knows this too.
    pub has_secret_gate: bool,
    pub goal: Goal<'a>,
    pub previous: &'a WorkerDeploymentStatus,
    /// `None` only where Temporal confirmed that there is no such Worker Deployment.
    pub live: Option<&'a LiveDeployment>,
    pub versions: &'a [Version],
}

#[derive(Clone, Copy, Debug)]
pub enum Goal<'a> {
    Run {
        wanted: &'a Wanted<'a>,
        target: &'a str,
    },
    Remove {
        skip_drain: bool,
    },
}

impl<'a> Goal<'a> {
    /// A deleted resource keeps the target that it had.
    pub fn target(self, previous: &'a WorkerDeploymentStatus) -> Option<&'a str> {
        match self {
            Self::Run { target, .. } => Some(target),
            Self::Remove { .. } => Some(&previous.target_version.as_ref()?.build_id),
        }
    }
}

/// A version that has a Deployment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Version {
    pub workload: Workload,
    pub autoscaler: Option<Autoscaler>,
    /// Its pods lack the present state of the connection that it is to use.
    pub connection_changed: bool,
    pub spared: Option<Spared>,
}

/// One that names no build is about the target, unless it says otherwise.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    Queues,
    Pollers(TaskQueue),
    /// The gate's run on this task queue.
    GateRun(String),
    PodTrouble,
    /// Is an open workflow pinned to this build?
    Pinned(String),
    /// Which of the [parked](Observed::parked) builds have an open workflow pinned to them?
    Parked,
    /// What does Temporal hold of this build's gate?
    GateTraces(String),
}

impl Question {
    /// Completes "Cannot read ...".
    pub fn subject(&self) -> String {
        match self {
            Self::Queues => "the target's task queues".into(),
            Self::Pollers(queue) => format!("the pollers of task queue {}", queue.name),
            Self::GateRun(queue) => format!("the gate workflow on task queue {queue}"),
            Self::PodTrouble => "the target's pods".into(),
            Self::Pinned(build_id) => format!("which workflows are pinned to build {build_id}"),
            Self::Parked => "which workflows are pinned to the builds that have no pods".into(),
            Self::GateTraces(build_id) => format!("the gate workflows of build {build_id}"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub queues: Option<Vec<TaskQueue>>,
    pub pollers: BTreeMap<TaskQueue, Vec<Poller>>,
    pub gate_runs: BTreeMap<String, Option<GateRun>>,
    pub pod_trouble: Option<PodTrouble>,
    pub pinned: BTreeMap<String, bool>,
    /// The answer to [`Question::Parked`]. It may be some seconds old, so it only ever adds a pod.
    pub parked_and_pinned: Option<BTreeSet<String>>,
    /// The target's, by task queue. They come with `queues`.
    pub gate_records: BTreeMap<String, GateRecord>,
    /// By build ID.
    pub gate_traces: BTreeMap<String, Vec<GateTrace>>,
}

/// What Temporal holds of a build's gate on one workflow task queue.
#[derive(Clone, Debug)]
pub struct GateTrace {
    pub task_queue: String,
    pub record: Option<GateRecord>,
    pub run: Option<GateRun>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Create {
        build_id: String,
        replicas: i32,
    },
    Edit {
        build_id: String,
        edit: Edit,
    },
    Delete {
        build_id: String,
    },
    /// With `record`, first note in the version's metadata that the run is to be deleted.
    StartGate {
        task_queue: String,
        record: bool,
    },
    /// Writes what became of the run to the version's metadata.
    RecordGate {
        build_id: String,
        task_queue: String,
        run: GateRun,
    },
    DeleteGate {
        build_id: String,
        task_queue: String,
    },
    /// With `claim`, become the manager first.
    Route {
        route: Route,
        claim: bool,
    },
    /// Leaves the routing to whoever comes next.
    ClearManager,
    DeleteVersion {
        build_id: String,
        skip_drainage: bool,
    },
    DeleteWorkerDeployment,
}

/// The actions do not depend on each other, so one that fails need not stop the rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    pub actions: Vec<Action>,
    pub questions: Vec<Question>,
    pub waiting: Option<Wait>,
    /// When a delay ends, if one is running.
    pub wake_at: Option<Timestamp>,
    /// Once the actions have succeeded, nothing of a deleted resource is left.
    pub removed: bool,
    held_by: Option<String>,
    gate_runs: Vec<TestWorkflow>,
    /// The builds that may have a gate run whose input came from a Secret.
    secret_gates: BTreeSet<String>,
    /// The target's task queues that unversioned workers do not poll, while it ramps beside them.
    unshared_queues: Vec<String>,
    /// Why a version stays, by build ID.
    notes: BTreeMap<String, &'static str>,
}

pub fn plan(observed: &Observed, facts: &Facts) -> Plan {
    let absent = LiveDeployment::default();
    let live = observed.live.unwrap_or(&absent);
    let mut planner = Planner {
        seen: observed,
        live,
        facts,
        plan: Plan::default(),
    };
    planner.delete_secret_gates();
    planner.plan.waiting = match observed.goal {
        Goal::Run { wanted, target } => planner.run(wanted, target),
        Goal::Remove { skip_drain } => planner.tear_down(skip_drain),
    };
    planner.plan
}

struct Planner<'a> {
    seen: &'a Observed<'a>,
    live: &'a LiveDeployment,
    facts: &'a Facts,
    plan: Plan,
}

impl Planner<'_> {
    fn run(&mut self, wanted: &Wanted, target: &str) -> Option<Wait> {
        if self.seen.version(target).is_none() {
            let replicas = self.entry_size(wanted, target);
            self.act(Action::Create {
                build_id: target.into(),
                replicas,
            });
        }
        for version in self.seen.versions {
            let build_id = &version.workload.build_id;
            if build_id == target || self.live.status_of(build_id).takes_new_work() {
                self.keep_serving(version, wanted, build_id == target);
            } else {
                self.wind_down(version, wanted.sunset);
            }
        }
        let waiting = self.roll_out(wanted, target);
        self.delete_records(false);
        waiting
    }

    /// What this Service says of a version that polls another is no reason to stop it.
    fn wind_down(&mut self, version: &Version, delays: Delays) {
        match version.spared {
            Some(Spared::Needed) => self.keep_alive(version),
            Some(Spared::AsItIs) => self.edit(version, Edit::default()),
            None => self.sunset(version, delays),
        }
    }

    fn act(&mut self, action: Action) {
        self.plan.actions.push(action);
    }

    /// Every edit also brings the version's connection up to date, unless its pods are going.
    fn edit(&mut self, version: &Version, mut edit: Edit) {
        let stage = edit.stage.unwrap_or(version.workload.stage);
        edit.connection = version.connection_changed && stage.takes_autoscaler();
        edit.stage = edit.stage.filter(|stage| *stage != version.workload.stage);
        edit.replicas = edit
            .replicas
            .filter(|replicas| *replicas != version.workload.replicas);
        if edit != Edit::default() {
            self.act(Action::Edit {
                build_id: version.workload.build_id.clone(),
                edit,
            });
        }
    }

    /// Passes on an answer, and asks for it if there is none yet.
    fn ask<T>(&mut self, question: Question, answer: Option<T>) -> Option<T> {
        if answer.is_none() {
            self.plan.questions.push(question);
        }
        answer
    }

    fn has_come(&mut self, time: Timestamp) -> bool {
        if self.seen.now < time {
            self.wake_by(time);
        }
        self.seen.now >= time
    }

    fn wake_by(&mut self, time: Timestamp) {
        self.plan.wake_at = Some(self.plan.wake_at.map_or(time, |other| other.min(time)));
    }
}

impl Observed<'_> {
    pub fn version(&self, build_id: &str) -> Option<&Version> {
        self.versions
            .iter()
            .find(|version| version.workload.build_id == build_id)
    }

    pub fn target(&self) -> Option<&str> {
        self.goal.target(self.previous)
    }

    fn status_of(&self, build_id: &str) -> VersionStatus {
        self.live.map_or(VersionStatus::NotRegistered, |live| {
            live.status_of(build_id)
        })
    }

    fn previous_target(&self) -> Option<&VersionReport> {
        self.previous
            .target_version
            .as_ref()
            .filter(|version| Some(&*version.build_id) == self.target())
    }

    /// Our builds that have lost their Deployment and that Temporal still lists. The status is
    /// the record of them, so a Deployment goes only once the status names it.
    fn leftovers(&self) -> Vec<&str> {
        let runs =
            |build_id: &str| matches!(self.goal, Goal::Run { target, .. } if target == build_id);
        let mut builds: Vec<&str> = self.previous.own_builds().collect();
        builds.retain(|build_id| {
            self.version(build_id).is_none()
                && !runs(build_id)
                && self.status_of(build_id) != VersionStatus::NotRegistered
        });
        builds.sort_unstable();
        builds.dedup();
        builds
    }
}

/// A delay too long for the calendar never ends.
fn after(time: Timestamp, delay: jiff::SignedDuration) -> Timestamp {
    time.checked_add(delay).unwrap_or(Timestamp::MAX)
}
