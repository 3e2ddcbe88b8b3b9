//! Temporal's rules for Worker Deployments. Tests use it directly to act as workers and people.

use std::collections::{BTreeMap, BTreeSet};

use domain::workers::gate_record::GateRecord;
use domain::workers::heartbeat::Heartbeat;
use domain::workers::live::{
    Backlog, LiveDeployment, LiveVersion, QueueKind, Ramp, Route, TaskQueue,
};
use domain::workers::rollout_record::RolloutRecord;
use domain::workers::status::{RunStatus, VersionStatus};
use jiff::{SignedDuration, Timestamp};
use ports::temporal::{Fault, Result};

use crate::memory::temporal::fail;

/// Every worker polls this task queue.
pub const TASK_QUEUE: &str = "orders";

const DRAINAGE_CHECK: SignedDuration = SignedDuration::from_secs(2);
const DELETION_LAG: SignedDuration = SignedDuration::from_secs(4);
const POLLER_MEMORY: SignedDuration = SignedDuration::from_secs(3);

/// What keeps failing in a workflow, and so keeps it open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    Task,
    Activity,
}

/// It is pinned, and ends only while a worker of its build polls and it is not paused.
#[derive(Clone, Debug)]
pub struct Workflow {
    pub build_id: String,
    pub status: RunStatus,
    pub started: Timestamp,
    pub ends: Timestamp,
    pub trouble: Option<Trouble>,
    pub input: Vec<u8>,
    /// Temporal's drainage check does not count a paused workflow.
    pub paused_until: Timestamp,
    /// When a deletion that was asked for takes effect.
    pub vanishes: Option<Timestamp>,
}

/// One Worker Deployment, whatever name it is asked for by.
#[derive(Debug, Default)]
pub struct Versioning {
    pub live: Option<LiveDeployment>,
    pub workflows: BTreeMap<String, Workflow>,
    /// The builds whose workers run now. The workflows of one named `broken…` fail.
    pub polling: BTreeSet<String>,
    /// The workflows of these builds fail too, whatever their names.
    pub failing: BTreeSet<String>,
    /// The workers' last heartbeats, which Temporal keeps unless `lacks_heartbeats`.
    pub heartbeats: Vec<Heartbeat>,
    pub lacks_heartbeats: bool,
    /// Whether unversioned workers poll `TASK_QUEUE`.
    pub has_unversioned_workers: bool,
    /// The builds whose workers also poll the activity queue of a Go session, which no other build needs.
    pub with_own_queue: BTreeSet<String>,
    /// The metadata of each version, by build ID and task queue.
    pub gate_records: BTreeMap<String, BTreeMap<String, GateRecord>>,
    pub rollout_records: BTreeMap<String, RolloutRecord>,
    /// Whether the Worker Deployment misses the news that a version has drained.
    pub misses_drainage: bool,
    last_polls: BTreeMap<String, Timestamp>,
    tokens: u64,
    now: Timestamp,
}

impl Versioning {
    /// Does what the workers and the server do by themselves as time passes.
    pub fn advance(&mut self, now: Timestamp) {
        self.now = now;
        for build_id in self.polling.clone() {
            self.register(build_id);
        }
        self.workflows
            .retain(|_, run| run.vanishes.is_none_or(|at| now < at));
        for workflow in self.workflows.values_mut() {
            if workflow.status == RunStatus::Running
                && workflow.trouble.is_none()
                && workflow.ends.max(workflow.paused_until) <= now
                && self.polling.contains(&workflow.build_id)
            {
                let broken = workflow.build_id.starts_with("broken")
                    || self.failing.contains(&workflow.build_id);
                workflow.status = if broken {
                    RunStatus::Failed
                } else {
                    RunStatus::Completed
                };
            }
        }
        let runs = self.workflows.values();
        let busy: Vec<_> = runs
            .filter(|run| run.status == RunStatus::Running && run.paused_until <= now)
            .map(|run| &run.build_id)
            .collect();
        for version in self.live.iter_mut().flat_map(|live| &mut live.versions) {
            let is_checked = version
                .deactivated_at
                .is_some_and(|since| since + DRAINAGE_CHECK <= now);
            if version.status == VersionStatus::Draining
                && is_checked
                && !busy.contains(&&version.build_id)
            {
                (version.status, version.drained_since) = (VersionStatus::Drained, Some(now));
            }
        }
    }

    pub fn described(&self) -> Option<LiveDeployment> {
        let mut live = self.live.clone()?;
        for version in &mut live.versions {
            if self.misses_drainage && version.status == VersionStatus::Drained {
                (version.status, version.drained_since) = (VersionStatus::Draining, None);
            }
        }
        Some(live)
    }

    fn register(&mut self, build_id: String) {
        self.last_polls.insert(build_id.clone(), self.now);
        let conflict_token = self.tokens.to_be_bytes().into();
        let live = self.live.get_or_insert(LiveDeployment {
            conflict_token,
            ..Default::default()
        });
        if live.version(&build_id).is_none() {
            let (status, created_at) = (VersionStatus::Inactive, Some(self.now));
            live.versions.insert(
                0,
                LiveVersion {
                    build_id,
                    status,
                    created_at,
                    ..Default::default()
                },
            );
        }
    }

    pub fn is_pinned(&self, build_id: &str) -> bool {
        self.count_pinned(build_id) > 0
    }

    pub fn count_pinned(&self, build_id: &str) -> i64 {
        self.open_on(build_id).map(|_| 1).sum()
    }

    fn open_on(&self, build_id: &str) -> impl Iterator<Item = &Workflow> {
        let all = self.workflows.values();
        all.filter(move |run| run.build_id == build_id && run.status == RunStatus::Running)
    }

    /// A workflow that is due to end has a task, which waits while its build does not poll.
    pub fn backlog(&self, build_id: &str) -> Backlog {
        let due = self.open_on(build_id).filter(|run| run.ends <= self.now);
        Backlog {
            queue: Some(TaskQueue {
                name: TASK_QUEUE.into(),
                kind: QueueKind::Workflow,
            }),
            tasks: due.map(|_| 1).sum(),
            is_dispatched: self.polling.contains(build_id),
        }
    }

    pub fn lately_polled(&self) -> impl Iterator<Item = &String> {
        self.last_polls
            .iter()
            .filter(|(_, at)| self.now < **at + POLLER_MEMORY)
            .map(|(build_id, _)| build_id)
    }

    pub fn status_of(&self, build_id: &str) -> VersionStatus {
        let version = self.live.as_ref().and_then(|live| live.version(build_id));
        version.map_or(VersionStatus::NotRegistered, |version| version.status)
    }

    /// Pinning changes no version's status.
    pub fn start(&mut self, id: &str, build_id: &str, ends: Timestamp) -> Result<()> {
        if self.workflows.contains_key(id) {
            return fail(Fault::AlreadyExists, "the workflow ID was used");
        }
        if self.status_of(build_id) == VersionStatus::NotRegistered {
            return fail(
                Fault::Unavailable,
                "the version is not present in the task queue",
            );
        }
        self.workflows.insert(
            id.into(),
            Workflow {
                build_id: build_id.into(),
                status: RunStatus::Running,
                started: self.now,
                ends,
                trouble: None,
                input: Vec::new(),
                paused_until: Timestamp::MIN,
                vanishes: None,
            },
        );
        Ok(())
    }

    pub fn delete_workflow(&mut self, id: &str) {
        if let Some(run) = self.workflows.get_mut(id) {
            if run.status == RunStatus::Running {
                run.status = RunStatus::Terminated;
            }
            run.vanishes.get_or_insert(self.now + DELETION_LAG);
        }
    }

    /// An empty token is not checked.
    fn checked(&mut self, token: &[u8]) -> Result<&mut LiveDeployment> {
        match &mut self.live {
            None => fail(Fault::NotFound, "no such Worker Deployment"),
            Some(live) if !token.is_empty() && token != live.conflict_token => {
                fail(Fault::Stale, "token mismatch")
            }
            Some(live) => Ok(live),
        }
    }

    fn managed_by(&mut self, identity: &str, token: &[u8]) -> Result<&mut LiveDeployment> {
        let live = self.checked(token)?;
        if !live.manager.is_empty() && live.manager != identity {
            return fail(Fault::Refused, "the manager identity does not match");
        }
        Ok(live)
    }

    fn sign(&mut self, identity: &str) -> Result<Vec<u8>> {
        self.tokens += 1;
        let token: Vec<u8> = self.tokens.to_be_bytes().into();
        let live = self.checked(&[])?;
        (live.conflict_token, live.last_modifier) = (token.clone(), identity.into());
        Ok(token)
    }

    pub fn set_manager(&mut self, identity: &str, manager: &str, token: &[u8]) -> Result<Vec<u8>> {
        self.checked(token)?.manager = manager.into();
        self.sign(identity)
    }

    pub fn route(&mut self, identity: &str, route: &Route, token: &[u8]) -> Result<()> {
        let now = self.now;
        let live = self.managed_by(identity, token)?;
        let was_current = live.current.clone();
        match route {
            Route::Promote(build_id) | Route::Ramp(build_id, _)
                if live.version(build_id).is_none() =>
            {
                return fail(Fault::NotFound, "no such version");
            }
            Route::Ramp(build_id, _) if live.current.as_ref() == Some(build_id) => {
                return fail(Fault::Refused, "the version is already current");
            }
            Route::Ramp(build_id, percentage) => {
                let since = live.ramp_to(build_id).map_or(Some(now), |ramp| ramp.since);
                let (build_id, percentage) = (Some(build_id.clone()), f32::from(*percentage));
                live.ramp = Some(Ramp {
                    build_id,
                    percentage,
                    since,
                    changed_at: Some(now),
                });
            }
            Route::Promote(build_id) => {
                live.ramp
                    .take_if(|ramp| ramp.build_id.as_ref() == Some(build_id));
                live.current = Some(build_id.clone());
            }
            Route::ClearRamp => live.ramp = None,
            Route::Withdraw => live.current = None,
        }
        if live.current != was_current {
            live.current_changed_at = Some(now);
        }
        let routed = live.clone();
        for version in &mut live.versions {
            let status = routed.status_of(&version.build_id);
            match status {
                _ if status == version.status => continue,
                VersionStatus::Current => version.last_current_at = Some(now),
                _ => {}
            }
            version.first_active_at.get_or_insert(now);
            version.deactivated_at = (status == VersionStatus::Draining).then_some(now);
            (version.status, version.drained_since) = (status, None);
        }
        self.sign(identity).map(drop)
    }

    /// Like the real server, it does not look for pinned workflows.
    pub fn delete_version(
        &mut self,
        identity: &str,
        build_id: &str,
        skip_drainage: bool,
    ) -> Result<bool> {
        let (status, polled) = (
            self.status_of(build_id),
            self.lately_polled().any(|id| id == build_id),
        );
        if status == VersionStatus::NotRegistered {
            return Ok(true);
        }
        let live = self.managed_by(identity, &[])?;
        if status.takes_new_work() || (status == VersionStatus::Draining && !skip_drainage) {
            return fail(Fault::Refused, "the version may get work");
        }
        if !polled {
            live.versions.retain(|version| version.build_id != build_id);
            self.gate_records.remove(build_id);
            self.rollout_records.remove(build_id);
        }
        Ok(!polled)
    }

    pub fn delete(&mut self) -> Result<()> {
        if self
            .live
            .as_ref()
            .is_some_and(|live| !live.versions.is_empty())
        {
            return fail(Fault::Refused, "the Worker Deployment has versions");
        }
        self.live = None;
        Ok(())
    }
}
