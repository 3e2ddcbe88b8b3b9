//! Worker Deployments, on any Service that workers can poll.

mod diagnosis;
mod heartbeats;
mod history;
mod load;
mod results;
mod translate;

use async_trait::async_trait;
use domain::workers::gate_record::{GateFailure, GateRecord, KEY_PREFIX};
use domain::workers::heartbeat::Heartbeat;
use domain::workers::live::{
    Backlog, GateRun, LiveDeployment, Poller, Route, TaskQueue, VersionDetails, VersionId,
};
use domain::workers::rollout_record::{self, RolloutRecord};
use domain::workers::scaling::QueueLoad;
use ports::temporal::{Fault, GateStart, Result, Scope, TemporalError, WorkerDeployments};
use proto::common::v1::{Payload, Payloads, WorkflowType};
use proto::deployment::v1::WorkerDeploymentVersion;
use proto::enums::v1::WorkflowIdReusePolicy;
use proto::taskqueue::v1::PollerInfo;
use proto::workflow::v1::VersioningOverride;
use proto::workflow::v1::versioning_override::{Override, PinnedOverride, PinnedOverrideBehavior};
use proto::workflowservice::v1::set_worker_deployment_manager_request::NewManagerIdentity;
use proto::workflowservice::v1::*;

use super::visibility::{OPEN, quote};
use super::{SelfHosted, Workflow, recognise};
use crate::grpc::{CodecServer, call, optional, payload};

#[async_trait]
impl WorkerDeployments for SelfHosted {
    async fn describe(&self, at: Scope<'_>) -> Result<Option<LiveDeployment>> {
        let request = DescribeWorkerDeploymentRequest {
            namespace: at.namespace.into(),
            deployment_name: at.name.into(),
        };
        let describe = || async {
            match call!(
                self.channel,
                Workflow::describe_worker_deployment,
                at.namespace,
                request.clone()
            )
            .await
            {
                Err(error) if is_unknown_deployment(&error) => Ok(None),
                other => other.and_then(translate::deployment).map(Some),
            }
        };
        self.despite_cache_lag(at.namespace, describe).await
    }

    async fn describe_version(&self, at: Scope<'_>, build_id: &str) -> Result<VersionDetails> {
        let reply = self.read_version(at, build_id, false).await?;
        Ok(translate::details(reply))
    }

    async fn backlogs(&self, at: Scope<'_>, build_id: &str) -> Result<Vec<Backlog>> {
        let reply = self.read_version(at, build_id, true).await?;
        Ok(translate::backlogs(&reply))
    }

    async fn loads(&self, at: Scope<'_>, build_id: &str) -> Result<Vec<QueueLoad>> {
        self.read_loads(at, build_id).await
    }

    async fn heartbeats(&self, namespace: &str) -> Result<Option<Vec<Heartbeat>>> {
        self.list_heartbeats(namespace).await
    }

    async fn pollers(&self, at: Scope<'_>, queue: &TaskQueue) -> Result<Vec<Poller>> {
        let pollers = self.list_pollers(at, queue).await?;
        Ok(pollers.into_iter().map(translate::poller).collect())
    }

    async fn identities(
        &self,
        at: Scope<'_>,
        build_id: &str,
        queue: &TaskQueue,
    ) -> Result<Vec<String>> {
        let wanted = Poller::Versioned {
            deployment: at.name.into(),
            build_id: build_id.into(),
        };
        let mut pollers = self.list_pollers(at, queue).await?;
        pollers.retain(|info| translate::poller(info.clone()) == wanted);
        Ok(pollers.into_iter().map(|info| info.identity).collect())
    }

    async fn count_pinned_workflows(&self, namespace: &str, versions: &[VersionId]) -> Result<i64> {
        if versions.is_empty() {
            return Ok(0);
        }
        let name = |id: &VersionId| quote(&format!("{}:{}", id.deployment, id.build_id));
        let query = format!(
            "TemporalWorkerDeploymentVersion IN ({}) AND \
             TemporalWorkflowVersioningBehavior = 'Pinned' AND {OPEN}",
            Vec::from_iter(versions.iter().map(name)).join(", ")
        );
        let request = CountWorkflowExecutionsRequest {
            namespace: namespace.into(),
            query,
        };
        let reply = call!(
            self.channel,
            Workflow::count_workflow_executions,
            namespace,
            request
        );
        Ok(reply.await?.count)
    }

    async fn gate_run(&self, at: Scope<'_>, workflow_id: &str) -> Result<Option<GateRun>> {
        self.latest_run(at.namespace, workflow_id).await
    }

    async fn start_gate(&self, at: Scope<'_>, gate: GateStart<'_>) -> Result<()> {
        let pinned = PinnedOverride {
            behavior: PinnedOverrideBehavior::Pinned.into(),
            version: version(at, gate.build_id),
        };
        let label = |data| payload::labelled(data, gate.encoding.as_str(), gate.message_type);
        let mut payloads = Vec::from_iter(gate.input.map(label));
        let use_proxy = self.channel.settings().use_proxy;
        let own_codec = gate.codec.map(|codec| CodecServer::new(codec, use_proxy));
        if let Some(codec) = own_codec.as_ref().or(self.channel.codec()) {
            payloads = codec.encode(at.namespace, &payloads).await?;
        }
        let request = StartWorkflowExecutionRequest {
            namespace: at.namespace.into(),
            workflow_id: gate.workflow_id.into(),
            workflow_type: Some(WorkflowType {
                name: gate.workflow_type.into(),
            }),
            task_queue: task_queue(gate.task_queue),
            input: (!payloads.is_empty()).then_some(Payloads { payloads }),
            workflow_execution_timeout: gate.timeout.try_into().ok(),
            workflow_id_reuse_policy: WorkflowIdReusePolicy::RejectDuplicate.into(),
            versioning_override: Some(VersioningOverride {
                r#override: Some(Override::Pinned(pinned)),
                ..Default::default()
            }),
            identity: at.identity.into(),
            request_id: uuid::Uuid::new_v4().to_string(),
            ..Default::default()
        };
        let reply = call!(
            self.channel,
            Workflow::start_workflow_execution,
            at.namespace,
            request
        )
        .await;
        // For a moment after a version appears, its task queues do not know of it.
        reply.map(drop).map_err(|error| {
            recognise(
                error,
                "is not present in task queue",
                Fault::Unavailable,
                "",
            )
        })
    }

    async fn gate_failure(&self, at: Scope<'_>, workflow_id: &str) -> Result<GateFailure> {
        self.read_failure(at.namespace, workflow_id).await
    }

    async fn record_gate(
        &self,
        at: Scope<'_>,
        build_id: &str,
        key: &str,
        record: &GateRecord,
    ) -> Result<()> {
        let json = serde_json::json!(record).to_string();
        let entry = (format!("{KEY_PREFIX}{key}"), payload::from_json(json));
        self.upsert_metadata(at, build_id, [entry]).await
    }

    async fn record_rollout(
        &self,
        at: Scope<'_>,
        build_id: &str,
        record: &RolloutRecord,
    ) -> Result<()> {
        let json = payload::from_json(serde_json::json!(record).to_string());
        self.upsert_metadata(at, build_id, [(rollout_record::KEY.into(), json)])
            .await
    }

    async fn delete_gate(&self, at: Scope<'_>, workflow_id: &str) -> Result<()> {
        self.delete_runs(at.namespace, workflow_id).await
    }

    async fn set_manager(&self, at: Scope<'_>, manager: &str, token: &[u8]) -> Result<Vec<u8>> {
        let request = SetWorkerDeploymentManagerRequest {
            namespace: at.namespace.into(),
            deployment_name: at.name.into(),
            new_manager_identity: Some(NewManagerIdentity::ManagerIdentity(manager.into())),
            conflict_token: token.into(),
            identity: at.identity.into(),
        };
        let reply = call!(
            self.channel,
            Workflow::set_worker_deployment_manager,
            at.namespace,
            request
        );
        Ok(reply.await.map_err(explain_routing)?.conflict_token)
    }

    async fn route(
        &self,
        at: Scope<'_>,
        route: &Route,
        token: &[u8],
        ignore_missing_queues: bool,
    ) -> Result<()> {
        let (build_id, percentage) = match route {
            Route::Promote(build_id) => (build_id.as_str(), None),
            Route::Ramp(build_id, percentage) => (build_id.as_str(), Some(*percentage)),
            Route::ClearRamp => ("", Some(0)),
            Route::Withdraw => ("", None),
        };
        let sent = match percentage {
            Some(percentage) => {
                self.set_ramp(at, build_id, percentage, token, ignore_missing_queues)
                    .await
            }
            None => {
                self.set_current(at, build_id, token, ignore_missing_queues)
                    .await
            }
        };
        sent.map_err(explain_routing)?;
        if !build_id.is_empty() {
            self.sign(at, build_id).await;
        }
        Ok(())
    }

    async fn delete_version(
        &self,
        at: Scope<'_>,
        build_id: &str,
        skip_drainage: bool,
    ) -> Result<bool> {
        let request = DeleteWorkerDeploymentVersionRequest {
            namespace: at.namespace.into(),
            deployment_version: version(at, build_id),
            skip_drainage,
            identity: at.identity.into(),
            ..Default::default()
        };
        match call!(
            self.channel,
            Workflow::delete_worker_deployment_version,
            at.namespace,
            request
        )
        .await
        {
            Err(error) if error.fault == Fault::Refused && error.message.contains("pollers") => {
                Ok(false)
            }
            other => optional(other).map(|_| true),
        }
    }

    async fn delete(&self, at: Scope<'_>) -> Result<()> {
        let request = DeleteWorkerDeploymentRequest {
            namespace: at.namespace.into(),
            deployment_name: at.name.into(),
            identity: at.identity.into(),
        };
        optional(
            call!(
                self.channel,
                Workflow::delete_worker_deployment,
                at.namespace,
                request
            )
            .await,
        )
        .map(drop)
    }
}

impl SelfHosted {
    async fn read_version(
        &self,
        at: Scope<'_>,
        build_id: &str,
        report_task_queue_stats: bool,
    ) -> Result<DescribeWorkerDeploymentVersionResponse> {
        let request = DescribeWorkerDeploymentVersionRequest {
            namespace: at.namespace.into(),
            deployment_version: version(at, build_id),
            report_task_queue_stats,
            ..Default::default()
        };
        call!(
            self.channel,
            Workflow::describe_worker_deployment_version,
            at.namespace,
            request
        )
        .await
    }

    async fn list_pollers(&self, at: Scope<'_>, queue: &TaskQueue) -> Result<Vec<PollerInfo>> {
        let request = DescribeTaskQueueRequest {
            namespace: at.namespace.into(),
            task_queue: task_queue(&queue.name),
            task_queue_type: translate::queue_type(queue.kind).into(),
            ..Default::default()
        };
        let reply = call!(
            self.channel,
            Workflow::describe_task_queue,
            at.namespace,
            request
        )
        .await?;
        Ok(reply.pollers)
    }

    async fn set_current(
        &self,
        at: Scope<'_>,
        build_id: &str,
        token: &[u8],
        ignore_missing_task_queues: bool,
    ) -> Result<()> {
        let request = SetWorkerDeploymentCurrentVersionRequest {
            ignore_missing_task_queues,
            namespace: at.namespace.into(),
            deployment_name: at.name.into(),
            build_id: build_id.into(),
            conflict_token: token.into(),
            identity: at.identity.into(),
            ..Default::default()
        };
        call!(
            self.channel,
            Workflow::set_worker_deployment_current_version,
            at.namespace,
            request
        )
        .await
        .map(drop)
    }

    async fn set_ramp(
        &self,
        at: Scope<'_>,
        build_id: &str,
        percentage: u8,
        token: &[u8],
        ignore_missing_task_queues: bool,
    ) -> Result<()> {
        let request = SetWorkerDeploymentRampingVersionRequest {
            ignore_missing_task_queues,
            namespace: at.namespace.into(),
            deployment_name: at.name.into(),
            build_id: build_id.into(),
            percentage: percentage.into(),
            conflict_token: token.into(),
            identity: at.identity.into(),
            ..Default::default()
        };
        call!(
            self.channel,
            Workflow::set_worker_deployment_ramping_version,
            at.namespace,
            request
        )
        .await
        .map(drop)
    }

    /// Tells people who look at the version in Temporal what routes to it. Nothing reads it back.
    async fn sign(&self, at: Scope<'_>, build_id: &str) {
        let entries = [
            ("temporal.io/controller", at.identity),
            ("temporal.io/controller-version", env!("CARGO_PKG_VERSION")),
        ];
        let entries = entries.map(|(key, text)| (key.to_owned(), payload::from_text(text)));
        if let Err(error) = self.upsert_metadata(at, build_id, entries).await {
            tracing::warn!(deployment = at.name, build_id, %error, "cannot write the version's metadata");
        }
    }

    async fn upsert_metadata(
        &self,
        at: Scope<'_>,
        build_id: &str,
        entries: impl IntoIterator<Item = (String, Payload)>,
    ) -> Result<()> {
        let request = UpdateWorkerDeploymentVersionMetadataRequest {
            namespace: at.namespace.into(),
            deployment_version: version(at, build_id),
            upsert_entries: entries.into_iter().collect(),
            identity: at.identity.into(),
            ..Default::default()
        };
        let reply = call!(
            self.channel,
            Workflow::update_worker_deployment_version_metadata,
            at.namespace,
            request
        );
        reply.await.map(drop)
    }
}

/// The fault alone cannot tell: a missing namespace or a proxy with no route is `NotFound` too.
fn is_unknown_deployment(error: &TemporalError) -> bool {
    error.fault == Fault::NotFound && error.message.to_lowercase().contains("worker deployment")
}

fn explain_routing(error: TemporalError) -> TemporalError {
    let error = recognise(error, "conflict token mismatch", Fault::Stale, "");
    let remedy = "Poll every task queue of the current build, or stop sending work to the one that was dropped. To drop it though it is busy, set rollout.ignoreMissingTaskQueues to true.";
    recognise(error, "missing active task queues", Fault::Refused, remedy)
}

fn version(at: Scope<'_>, build_id: &str) -> Option<WorkerDeploymentVersion> {
    Some(WorkerDeploymentVersion {
        deployment_name: at.name.into(),
        build_id: build_id.into(),
    })
}

fn task_queue(name: &str) -> Option<proto::taskqueue::v1::TaskQueue> {
    let kind = proto::enums::v1::TaskQueueKind::Normal.into();
    Some(proto::taskqueue::v1::TaskQueue {
        name: name.into(),
        kind,
        ..Default::default()
    })
}
