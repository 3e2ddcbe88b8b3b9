//! Temporal's replies about workers, in domain terms.

use domain::workers::gate_record::KEY_PREFIX;
use domain::workers::live::{
    Backlog, GateRun, LiveDeployment, LiveVersion, Poller, QueueKind, Ramp, TaskQueue,
    VersionDetails,
};
use domain::workers::rollout_record;
use domain::workers::status::{RunStatus, VersionStatus};
use jiff::Timestamp;
use ports::temporal::{Fault, Result, TemporalError};
use proto::deployment::v1::worker_deployment_info::WorkerDeploymentVersionSummary;
use proto::enums::v1::{
    TaskQueueType, VersionDrainageStatus, WorkerDeploymentVersionStatus, WorkerVersioningMode,
    WorkflowExecutionStatus,
};
use proto::taskqueue::v1::PollerInfo;
use proto::workflowservice::v1::{
    DescribeWorkerDeploymentResponse, DescribeWorkerDeploymentVersionResponse,
    DescribeWorkflowExecutionResponse,
};

use crate::grpc::payload;

/// A reply that leaves out what we need is an error, lest a version in use look absent.
pub(super) fn deployment(reply: DescribeWorkerDeploymentResponse) -> Result<LiveDeployment> {
    let incomplete = || {
        let message =
            "The Service describes Worker Deployments without their versions. Upgrade it.";
        TemporalError::new(Fault::Unsupported, message)
    };
    let info = reply.worker_deployment_info.ok_or_else(incomplete)?;
    let versions: Option<Vec<_>> = info.version_summaries.into_iter().map(version).collect();
    let routing = info.routing_config.unwrap_or_default();
    let ramp = Ramp {
        build_id: routing
            .ramping_deployment_version
            .map(|version| version.build_id),
        percentage: routing.ramping_version_percentage,
        since: time(routing.ramping_version_changed_time),
        changed_at: time(routing.ramping_version_percentage_changed_time),
    };
    Ok(LiveDeployment {
        conflict_token: reply.conflict_token,
        manager: info.manager_identity,
        last_modifier: info.last_modifier_identity,
        current: routing
            .current_deployment_version
            .map(|version| version.build_id),
        current_changed_at: time(routing.current_version_changed_time),
        ramp: (ramp.build_id.is_some() || ramp.percentage > 0.0).then_some(ramp),
        versions: versions.ok_or_else(incomplete)?,
    })
}

fn version(summary: WorkerDeploymentVersionSummary) -> Option<LiveVersion> {
    use WorkerDeploymentVersionStatus as Wire;
    let status = match summary.status() {
        Wire::Created => VersionStatus::Created,
        Wire::Inactive => VersionStatus::Inactive,
        Wire::Ramping => VersionStatus::Ramping,
        Wire::Current => VersionStatus::Current,
        Wire::Drained => VersionStatus::Drained,
        // A status that we do not know may still get work.
        Wire::Draining | Wire::Unspecified => VersionStatus::Draining,
    };
    let drainage = summary
        .drainage_info
        .filter(|_| status == VersionStatus::Drained);
    Some(LiveVersion {
        build_id: summary.deployment_version?.build_id,
        status,
        created_at: time(summary.create_time),
        drained_since: time(drainage.and_then(|info| info.last_changed_time)),
        last_current_at: time(summary.last_current_time),
        first_active_at: time(summary.first_activation_time),
        deactivated_at: time(summary.last_deactivation_time),
    })
}

pub(super) fn time(wire: Option<prost_types::Timestamp>) -> Option<Timestamp> {
    wire.and_then(|wire| Timestamp::new(wire.seconds, wire.nanos).ok())
}

pub(super) fn queue_type(kind: QueueKind) -> TaskQueueType {
    match kind {
        QueueKind::Workflow => TaskQueueType::Workflow,
        QueueKind::Activity => TaskQueueType::Activity,
        QueueKind::Nexus => TaskQueueType::Nexus,
    }
}

fn task_queue(name: &str, wire: TaskQueueType) -> Option<TaskQueue> {
    let mut kinds = [QueueKind::Workflow, QueueKind::Activity, QueueKind::Nexus].into_iter();
    Some(TaskQueue {
        kind: kinds.find(|kind| queue_type(*kind) == wire)?,
        name: name.into(),
    })
}

pub(super) fn details(reply: DescribeWorkerDeploymentVersionResponse) -> VersionDetails {
    let listed = reply.version_task_queues.iter();
    let mut queues = Vec::from_iter(listed.filter_map(|it| task_queue(&it.name, it.r#type())));
    queues.sort();
    let info = reply.worker_deployment_version_info.unwrap_or_default();
    let drainage = (info.drainage_info).filter(|it| it.status() == VersionDrainageStatus::Drained);
    let entries = info.metadata.unwrap_or_default().entries;
    let gate_records = entries.iter().filter_map(|(key, value)| {
        let queue = key.strip_prefix(KEY_PREFIX)?;
        let record = serde_json::from_str(payload::to_json(value)?).ok()?;
        Some((queue.to_owned(), record))
    });
    let rollout_record = entries.get(rollout_record::KEY).and_then(payload::to_json);
    let rollout_record = rollout_record.and_then(|json| serde_json::from_str(json).ok());
    VersionDetails {
        queues,
        drained_since: time(drainage.and_then(|info| info.last_changed_time)),
        rollout_record: rollout_record.unwrap_or_default(),
        gate_records: gate_records.collect(),
    }
}

pub(super) fn backlogs(reply: &DescribeWorkerDeploymentVersionResponse) -> Vec<Backlog> {
    let queues = reply.version_task_queues.iter();
    let stats = queues.filter_map(|queue| Some((queue, queue.stats.as_ref()?)));
    let backlogs = stats.map(|(queue, stats)| Backlog {
        queue: task_queue(&queue.name, queue.r#type()),
        tasks: stats.approximate_backlog_count,
        is_dispatched: stats.tasks_dispatch_rate > 0.0,
    });
    backlogs.collect()
}

pub(super) fn poller(info: PollerInfo) -> Poller {
    match info.deployment_options {
        Some(options) if options.worker_versioning_mode() == WorkerVersioningMode::Versioned => {
            Poller::Versioned {
                deployment: options.deployment_name,
                build_id: options.build_id,
            }
        }
        _ => Poller::Unversioned,
    }
}

pub(super) fn gate_run(reply: DescribeWorkflowExecutionResponse) -> GateRun {
    let info = reply.workflow_execution_info.unwrap_or_default();
    let status = match info.status() {
        WorkflowExecutionStatus::Completed => RunStatus::Completed,
        WorkflowExecutionStatus::Failed => RunStatus::Failed,
        WorkflowExecutionStatus::Canceled => RunStatus::Canceled,
        WorkflowExecutionStatus::Terminated => RunStatus::Terminated,
        WorkflowExecutionStatus::TimedOut => RunStatus::TimedOut,
        // A paused run is open too, and a status that we do not know is no verdict.
        _ => RunStatus::Running,
    };
    GateRun {
        run_id: info.execution.unwrap_or_default().run_id,
        status,
    }
}

#[cfg(test)]
mod tests {
    use proto::deployment::v1::{WorkerDeploymentInfo, WorkerDeploymentVersion};

    use super::*;

    fn described(summary: WorkerDeploymentVersionSummary) -> Result<LiveDeployment> {
        let info = WorkerDeploymentInfo {
            version_summaries: vec![summary],
            ..Default::default()
        };
        deployment(DescribeWorkerDeploymentResponse {
            worker_deployment_info: Some(info),
            ..Default::default()
        })
    }

    #[test]
    fn what_we_cannot_read_is_never_drained_or_absent() {
        assert!(deployment(DescribeWorkerDeploymentResponse::default()).is_err());
        assert!(described(WorkerDeploymentVersionSummary::default()).is_err());
        let from_the_future = WorkerDeploymentVersionSummary {
            deployment_version: Some(WorkerDeploymentVersion {
                build_id: "v1".into(),
                ..Default::default()
            }),
            status: 99,
            ..Default::default()
        };
        assert!(
            described(from_the_future)
                .unwrap()
                .status_of("v1")
                .may_get_work()
        );
    }
}
