//! The `WorkerDeployments` port, over a Service in memory.

use async_trait::async_trait;
use domain::workers::gate_record::{GateFailure, GateRecord};
use domain::workers::heartbeat::Heartbeat;
use domain::workers::live::{
    Backlog, GateRun, LiveDeployment, Poller, QueueKind, Route, TaskQueue, VersionDetails,
    VersionId,
};
use domain::workers::rollout_record::RolloutRecord;
use domain::workers::scaling::QueueLoad;
use domain::workers::status::{RunStatus, VersionStatus};
use jiff::SignedDuration;
use ports::Clock;
use ports::temporal::{Fault, GateStart, Result, Scope, WorkerDeployments};

use super::{TASK_QUEUE, Versioning};
use crate::memory::Effect;
use crate::memory::temporal::{MemoryTemporal, fail};

fn whole(namespace: &str) -> Scope<'_> {
    Scope {
        namespace,
        name: "",
        identity: "",
    }
}

impl MemoryTemporal {
    pub(super) async fn on<T>(
        &self,
        effect: Effect,
        at: Scope<'_>,
        what: impl Fn() -> String,
        call: impl FnOnce(&mut Versioning) -> Result<T>,
    ) -> Result<T> {
        let perform = || {
            let mut state = self.state.lock();
            state.require_namespace(at.namespace)?;
            state.workers.advance(self.process.chaos.now());
            call(&mut state.workers)
        };
        self.process
            .call_temporal(effect, || format!("Temporal: {}", what()), perform)
            .await
    }
}

#[async_trait]
impl WorkerDeployments for MemoryTemporal {
    async fn describe(&self, at: Scope<'_>) -> Result<Option<LiveDeployment>> {
        self.on(
            Effect::Read,
            at,
            || format!("describe in {}", at.namespace),
            |workers| Ok(workers.described()),
        )
        .await
    }

    async fn describe_version(&self, at: Scope<'_>, build_id: &str) -> Result<VersionDetails> {
        let read = |workers: &mut Versioning| {
            if workers.status_of(build_id) == VersionStatus::NotRegistered {
                return fail(Fault::NotFound, "no such version");
            }
            let mut queues = vec![TaskQueue {
                name: TASK_QUEUE.into(),
                kind: QueueKind::Workflow,
            }];
            if workers.with_own_queue.contains(build_id) {
                queues.push(TaskQueue {
                    name: format!("{build_id}__internal_session_creation"),
                    kind: QueueKind::Activity,
                });
            }
            let gate_records = workers.gate_records.get(build_id).cloned();
            let version = workers
                .live
                .as_ref()
                .and_then(|live| live.version(build_id));
            Ok(VersionDetails {
                drained_since: version.and_then(|version| version.drained_since),
                queues,
                gate_records: gate_records.unwrap_or_default(),
                rollout_record: workers
                    .rollout_records
                    .get(build_id)
                    .cloned()
                    .unwrap_or_default(),
            })
        };
        self.on(
            Effect::Read,
            at,
            || format!("describe version {build_id}"),
            read,
        )
        .await
    }

    async fn pollers(&self, at: Scope<'_>, queue: &TaskQueue) -> Result<Vec<Poller>> {
        let poller = |build_id: &String| Poller::Versioned {
            deployment: at.name.into(),
            build_id: build_id.clone(),
        };
        let read = |workers: &mut Versioning| {
            let mut pollers = Vec::from_iter(workers.lately_polled().map(poller));
            if workers.has_unversioned_workers && queue.name == TASK_QUEUE {
                pollers.push(Poller::Unversioned);
            }
            Ok(pollers)
        };
        self.on(Effect::Read, at, || "pollers".into(), read).await
    }

    async fn identities(
        &self,
        at: Scope<'_>,
        build_id: &str,
        _: &TaskQueue,
    ) -> Result<Vec<String>> {
        let read = |workers: &mut Versioning| {
            let own = workers.lately_polled().filter(|id| id.as_str() == build_id);
            Ok(Vec::from_iter(own.map(|id| format!("1@{id}"))))
        };
        self.on(Effect::Read, at, || "identities".into(), read)
            .await
    }

    async fn backlogs(&self, at: Scope<'_>, build_id: &str) -> Result<Vec<Backlog>> {
        let read = |workers: &mut Versioning| Ok(vec![workers.backlog(build_id)]);
        self.on(Effect::Read, at, || format!("backlogs of {build_id}"), read)
            .await
    }

    async fn loads(&self, at: Scope<'_>, build_id: &str) -> Result<Vec<QueueLoad>> {
        let read = |workers: &mut Versioning| {
            if workers.status_of(build_id) == VersionStatus::NotRegistered {
                return fail(Fault::NotFound, "no such version");
            }
            let backlog = workers.backlog(build_id);
            Ok(vec![QueueLoad {
                queue: TaskQueue {
                    name: TASK_QUEUE.into(),
                    kind: QueueKind::Workflow,
                },
                tasks: backlog.tasks.unsigned_abs(),
                is_added_to: backlog.tasks > 0,
                is_dispatched: backlog.tasks > 0 && backlog.is_dispatched,
                is_rate_limited: false,
            }])
        };
        self.on(Effect::Read, at, || format!("loads of {build_id}"), read)
            .await
    }

    async fn heartbeats(&self, namespace: &str) -> Result<Option<Vec<Heartbeat>>> {
        let read = |workers: &mut Versioning| {
            Ok((!workers.lacks_heartbeats).then(|| workers.heartbeats.clone()))
        };
        self.on(Effect::Read, whole(namespace), || "heartbeats".into(), read)
            .await
    }

    async fn count_pinned_workflows(&self, namespace: &str, versions: &[VersionId]) -> Result<i64> {
        let at = whole(namespace);
        let builds = Vec::from_iter(versions.iter().map(|version| version.build_id.as_str()));
        self.on(
            Effect::Read,
            at,
            || format!("count on {builds:?}"),
            |workers| {
                Ok(builds
                    .iter()
                    .map(|build_id| workers.count_pinned(build_id))
                    .sum())
            },
        )
        .await
    }

    async fn gate_run(&self, at: Scope<'_>, workflow_id: &str) -> Result<Option<GateRun>> {
        let read = |workers: &mut Versioning| {
            Ok(workers.workflows.get(workflow_id).map(|run| GateRun {
                run_id: "1".into(),
                status: run.status,
            }))
        };
        self.on(Effect::Read, at, || format!("describe {workflow_id}"), read)
            .await
    }

    /// As on the example worker, an `Order` stays open and any other workflow ends at once.
    async fn start_gate(&self, at: Scope<'_>, gate: GateStart<'_>) -> Result<()> {
        let lasts = SignedDuration::from_hours((gate.workflow_type == "Order").into());
        let ends = self.process.chaos.now() + lasts;
        let start = |workers: &mut Versioning| {
            workers.start(gate.workflow_id, gate.build_id, ends)?;
            if let Some(run) = workers.workflows.get_mut(gate.workflow_id) {
                run.input = gate.input.unwrap_or_default().into();
            }
            Ok(())
        };
        self.on(
            Effect::Write,
            at,
            || format!("start {}", gate.workflow_id),
            start,
        )
        .await
    }

    async fn gate_failure(&self, at: Scope<'_>, workflow_id: &str) -> Result<GateFailure> {
        let read = |workers: &mut Versioning| {
            let failure = workers.workflows.get(workflow_id).map(|run| GateFailure {
                message: match run.status {
                    RunStatus::Failed => "this build is broken".into(),
                    _ => String::new(),
                },
                input: run.input.clone(),
            });
            Ok(failure.unwrap_or_default())
        };
        self.on(
            Effect::Read,
            at,
            || format!("history of {workflow_id}"),
            read,
        )
        .await
    }

    async fn record_gate(
        &self,
        at: Scope<'_>,
        build_id: &str,
        key: &str,
        record: &GateRecord,
    ) -> Result<()> {
        let write = |workers: &mut Versioning| {
            if workers.status_of(build_id) == VersionStatus::NotRegistered {
                return fail(Fault::NotFound, "no such version");
            }
            let records = workers.gate_records.entry(build_id.into()).or_default();
            records.insert(key.into(), record.clone());
            Ok(())
        };
        self.on(
            Effect::Write,
            at,
            || format!("record {record:?} on {build_id}"),
            write,
        )
        .await
    }

    async fn record_rollout(
        &self,
        at: Scope<'_>,
        build_id: &str,
        record: &RolloutRecord,
    ) -> Result<()> {
        let write = |workers: &mut Versioning| {
            if workers.status_of(build_id) == VersionStatus::NotRegistered {
                return fail(Fault::NotFound, "no such version");
            }
            workers
                .rollout_records
                .insert(build_id.into(), record.clone());
            Ok(())
        };
        let what = || format!("record the rollout of {build_id}");
        self.on(Effect::Write, at, what, write).await
    }

    async fn delete_gate(&self, at: Scope<'_>, workflow_id: &str) -> Result<()> {
        let delete = |workers: &mut Versioning| {
            workers.delete_workflow(workflow_id);
            Ok(())
        };
        self.on(
            Effect::Write,
            at,
            || format!("delete {workflow_id}"),
            delete,
        )
        .await
    }

    async fn set_manager(&self, at: Scope<'_>, manager: &str, token: &[u8]) -> Result<Vec<u8>> {
        let set = |workers: &mut Versioning| workers.set_manager(at.identity, manager, token);
        self.on(
            Effect::Write,
            at,
            || format!("set the manager to {manager:?}"),
            set,
        )
        .await
    }

    async fn route(&self, at: Scope<'_>, route: &Route, token: &[u8], _: bool) -> Result<()> {
        self.on(
            Effect::Write,
            at,
            || format!("{route:?}"),
            |workers| workers.route(at.identity, route, token),
        )
        .await
    }

    async fn delete_version(
        &self,
        at: Scope<'_>,
        build_id: &str,
        skip_drainage: bool,
    ) -> Result<bool> {
        let delete =
            |workers: &mut Versioning| workers.delete_version(at.identity, build_id, skip_drainage);
        self.on(
            Effect::Write,
            at,
            || format!("delete version {build_id}"),
            delete,
        )
        .await
    }

    async fn delete(&self, at: Scope<'_>) -> Result<()> {
        self.on(
            Effect::Write,
            at,
            || "delete the Worker Deployment".into(),
            Versioning::delete,
        )
        .await
    }
}
