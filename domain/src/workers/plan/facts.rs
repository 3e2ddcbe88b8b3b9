//! What the planner may ask for beyond the observation, and the answers so far.

use std::collections::{BTreeMap, BTreeSet};

use crate::workers::gate_id::GateId;
use crate::workers::gate_record::GateRecord;
use crate::workers::group::WorkloadId;
use crate::workers::heartbeat::Heartbeats;
use crate::workers::live::{Backlog, GateRun, Poller, QueueKind, TaskQueue, VersionDetails};
use crate::workers::pod_failure::PodFailure;

/// The builds whose pinned workflows are to be counted together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tally {
    pub builds: Vec<String>,
    /// Temporal sends these builds no work, so a count from when it did must not be used.
    pub are_idle: bool,
}

/// A question may go unanswered, which only ever holds an action back. A string is a build ID.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    /// Which task queues and gate records does the build's version have?
    Version(String),
    Pollers(TaskQueue),
    /// What do the build's pollers of this task queue call themselves?
    Identities(String, TaskQueue),
    ReadyPods(WorkloadId),
    GateRun(GateId),
    /// Why are the build's pods not ready?
    PodFailure(String),
    /// Is an open workflow pinned to the build?
    Pinned(String),
    /// Which of these builds, which have no pods, have an open workflow pinned to them?
    Parked(Vec<String>),
    /// What do the workers of this Worker Deployment say of themselves?
    Heartbeats,
    Backlogs(String),
    /// Why did the gate's run fail?
    GateError {
        gate: GateId,
        is_secret: bool,
    },
    /// The answer may be a minute old, and comes only in a later pass.
    Count(Tally),
}

impl Question {
    /// Completes the sentence "Cannot read ...".
    pub fn subject(&self) -> String {
        match self {
            Self::Version(build_id) => format!("the task queues of build {build_id}"),
            Self::ReadyPods(id) => format!("the pods of build {id}"),
            Self::Pollers(queue) | Self::Identities(_, queue) => {
                format!("the pollers of task queue {}", queue.name)
            }
            Self::GateRun(gate) => format!("the gate workflow on task queue {}", gate.task_queue),
            Self::PodFailure(build_id) => format!("the pods of build {build_id}"),
            Self::Pinned(build_id) => format!("which workflows are pinned to build {build_id}"),
            Self::Parked(_) => "which workflows are pinned to the builds that have no pods".into(),
            Self::Heartbeats => "the workers' heartbeats".into(),
            Self::Backlogs(build_id) => format!("the backlogs of build {build_id}"),
            Self::GateError { .. } => "the gate workflow's error".into(),
            Self::Count(_) => "how many workflows are pinned to old builds".into(),
        }
    }
}

/// Each field holds the answers to one kind of [`Question`].
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub versions: BTreeMap<String, VersionDetails>,
    pub pollers: BTreeMap<TaskQueue, Vec<Poller>>,
    pub identities: BTreeMap<(String, TaskQueue), Vec<String>>,
    /// The names of the pods.
    pub ready_pods: BTreeMap<WorkloadId, Vec<String>>,
    pub gate_runs: BTreeMap<GateId, Option<GateRun>>,
    pub pod_failures: BTreeMap<String, PodFailure>,
    pub pinned: BTreeMap<String, bool>,
    /// This answer may be some seconds old, so it only ever adds a pod.
    pub parked_and_pinned: Option<BTreeSet<String>>,
    pub heartbeats: Option<Heartbeats>,
    pub backlogs: BTreeMap<String, Vec<Backlog>>,
    /// An error holds no value from a Secret.
    pub gate_errors: BTreeMap<GateId, String>,
    pub counts: BTreeMap<Tally, i64>,
}

impl Facts {
    pub(super) fn queues(&self, build_id: &str) -> Result<&[TaskQueue], Question> {
        let version = self.versions.get(build_id);
        Ok(&version.ok_or(Question::Version(build_id.into()))?.queues)
    }

    /// Returns the first run of `rollout.gate` on each of the build's workflow task queues.
    pub(super) fn gates(&self, build_id: &str) -> Result<Vec<GateId>, Question> {
        let queues = self.queues(build_id)?.iter();
        let gates = queues.filter(|queue| queue.kind == QueueKind::Workflow);
        let gates = gates.map(|queue| GateId::first(build_id, &queue.name));
        Ok(gates.collect())
    }

    pub(super) fn gate_record(&self, gate: &GateId) -> Option<&GateRecord> {
        let version = self.versions.get(&gate.build_id)?;
        version.gate_records.get(&gate.key())
    }

    pub(super) fn gate_run(&self, gate: &GateId) -> Result<Option<&GateRun>, Question> {
        let run = self.gate_runs.get(gate).map(Option::as_ref);
        run.ok_or(Question::GateRun(gate.clone()))
    }

    pub(super) fn identities(
        &self,
        build_id: &str,
        queue: &TaskQueue,
    ) -> Result<&[String], Question> {
        let key = (build_id.to_owned(), queue.clone());
        let found = self.identities.get(&key).map(Vec::as_slice);
        found.ok_or(Question::Identities(key.0, key.1))
    }

    pub(super) fn backlogs(&self, build_id: &str) -> Result<&[Backlog], Question> {
        let found = self.backlogs.get(build_id).map(Vec::as_slice);
        found.ok_or(Question::Backlogs(build_id.into()))
    }

    pub(super) fn heartbeats(&self) -> Result<&Heartbeats, Question> {
        self.heartbeats.as_ref().ok_or(Question::Heartbeats)
    }

    /// Asks about the build's task queues one at a time, and stops at the first that `poller` polls.
    pub(super) fn polls_any(&self, build_id: &str, poller: &Poller) -> Result<bool, Question> {
        let queues = self.queues(build_id)?;
        let mut known = queues.iter().filter_map(|queue| self.pollers.get(queue));
        if known.any(|pollers| pollers.contains(poller)) {
            return Ok(true);
        }
        match queues.iter().find(|q| !self.pollers.contains_key(*q)) {
            Some(queue) => Err(Question::Pollers(queue.clone())),
            None => Ok(false),
        }
    }

    /// The build's task queues that `poller` polls, and those that it does not.
    pub(super) fn split_queues(
        &self,
        build_id: &str,
        poller: &Poller,
    ) -> Result<(Vec<&TaskQueue>, Vec<&TaskQueue>), Vec<Question>> {
        let queues = self.queues(build_id).map_err(|question| vec![question])?;
        let unknown = queues.iter().filter(|q| !self.pollers.contains_key(*q));
        let questions = Vec::from_iter(unknown.cloned().map(Question::Pollers));
        if !questions.is_empty() {
            return Err(questions);
        }
        let is_polled = |queue: &&TaskQueue| self.pollers[*queue].contains(poller);
        Ok(queues.iter().partition(is_polled))
    }
}
