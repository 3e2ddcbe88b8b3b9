//! Reads the heartbeats of a namespace's workers.

use domain::workers::analysis::Ratio;
use domain::workers::heartbeat::{ActivityTotals, Heartbeat};
use domain::workers::live::{QueueKind, VersionId};
use domain::workers::scaling::{Occupancy, Slots};
use ports::temporal::Result;
use proto::deployment::v1::WorkerDeploymentVersion;
use proto::enums::v1::WorkerStatus;
use proto::namespace::v1::namespace_info::Capabilities;
use proto::worker::v1::{WorkerHeartbeat, WorkerListInfo, WorkerSlotsInfo};
use proto::workflowservice::v1::{
    DescribeNamespaceRequest, ListWorkersRequest, ListWorkersResponse,
};

use super::translate::time;
use crate::grpc::{all_pages, call};
use crate::temporal::{SelfHosted, Workflow};

const PAGE_SIZE: i32 = 1_000;

impl SelfHosted {
    pub(super) async fn list_heartbeats(&self, namespace: &str) -> Result<Option<Vec<Heartbeat>>> {
        let page = |next_page_token| async move {
            let request = ListWorkersRequest {
                namespace: namespace.into(),
                page_size: PAGE_SIZE,
                next_page_token,
                ..Default::default()
            };
            let mut reply = call!(self.channel, Workflow::list_workers, namespace, request).await?;
            let token = std::mem::take(&mut reply.next_page_token);
            Ok((heartbeats(reply), token))
        };
        match all_pages(page).await {
            // A Service that keeps no heartbeats may still serve the call.
            Ok(all) if all.is_empty() => {
                let can = self.capabilities(namespace).await?;
                Ok(can.worker_heartbeats.then_some(all))
            }
            Ok(all) => Ok(Some(all)),
            Err(error) if error.is_refusal() => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub(super) async fn capabilities(&self, namespace: &str) -> Result<Capabilities> {
        let request = DescribeNamespaceRequest {
            namespace: namespace.into(),
            ..Default::default()
        };
        let reply = call!(
            self.channel,
            Workflow::describe_namespace,
            namespace,
            request
        )
        .await?;
        let capabilities = reply.namespace_info.and_then(|info| info.capabilities);
        Ok(capabilities.unwrap_or_default())
    }
}

/// Only the older of the reply's two lists has times and slots, and Temporal plans to drop it.
#[expect(deprecated)]
fn heartbeats(reply: ListWorkersResponse) -> Vec<Heartbeat> {
    if reply.workers_info.is_empty() {
        return reply.workers.into_iter().filter_map(brief).collect();
    }
    let all = reply.workers_info.into_iter();
    all.filter_map(|info| detailed(info.worker_heartbeat?))
        .collect()
}

fn brief(worker: WorkerListInfo) -> Option<Heartbeat> {
    Some(Heartbeat {
        was_working: worker.status() == WorkerStatus::Running,
        version: version(worker.deployment_version?)?,
        host: worker.host_name,
        sent_at: None,
        interval: None,
        activities: None,
        occupancy: None,
    })
}

fn detailed(beat: WorkerHeartbeat) -> Option<Heartbeat> {
    let pollers = [
        &beat.workflow_poller_info,
        &beat.workflow_sticky_poller_info,
        &beat.activity_poller_info,
        &beat.nexus_poller_info,
    ];
    let slots = [
        &beat.workflow_task_slots_info,
        &beat.activity_task_slots_info,
        &beat.nexus_task_slots_info,
    ];
    // A supplier that sizes itself does not know how many slots are free, and reports -1.
    let is_full =
        |it: &WorkerSlotsInfo| it.current_used_slots > 0 && it.current_available_slots <= 0;
    let polls = pollers
        .into_iter()
        .flatten()
        .any(|it| it.current_pollers > 0);
    let is_busy = slots.into_iter().flatten().any(is_full);
    Some(Heartbeat {
        was_working: beat.status() == WorkerStatus::Running && (polls || is_busy),
        activities: Some(activity_totals(&beat)),
        occupancy: (beat.status() == WorkerStatus::Running).then(|| occupancy(&beat)),
        sent_at: time(beat.heartbeat_time),
        interval: (beat.elapsed_since_last_heartbeat)
            .and_then(|it| std::time::Duration::try_from(it).ok()?.try_into().ok()),
        version: version(beat.deployment_version?)?,
        host: beat.host_info.map(|it| it.host_name).unwrap_or_default(),
    })
}

fn occupancy(beat: &WorkerHeartbeat) -> Occupancy {
    let all = [
        (QueueKind::Workflow, &beat.workflow_task_slots_info),
        (QueueKind::Activity, &beat.activity_task_slots_info),
        (QueueKind::Activity, &beat.local_activity_slots_info),
        (QueueKind::Nexus, &beat.nexus_task_slots_info),
    ];
    let slots = all.into_iter().filter_map(|(kind, info)| {
        let info = info.as_ref()?;
        Some(Slots {
            kind,
            used: u64::try_from(info.current_used_slots).unwrap_or_default(),
            free: u64::try_from(info.current_available_slots).ok(),
        })
    });
    Occupancy {
        queue: beat.task_queue.clone(),
        slots: slots.collect(),
    }
}

fn activity_totals(beat: &WorkerHeartbeat) -> ActivityTotals {
    let count = |count: i32| u64::try_from(count).unwrap_or_default();
    let attempts = beat.activity_task_slots_info.as_ref().map(|slots| Ratio {
        failed: count(slots.total_failed_tasks),
        total: count(slots.total_processed_tasks.max(slots.total_failed_tasks)),
    });
    ActivityTotals {
        worker: beat.worker_instance_key.clone(),
        started_at: time(beat.start_time),
        attempts: attempts.unwrap_or_default(),
    }
}

/// An unversioned worker may report a build ID, but no deployment.
fn version(wire: WorkerDeploymentVersion) -> Option<VersionId> {
    (!wire.deployment_name.is_empty()).then_some(VersionId {
        deployment: wire.deployment_name,
        build_id: wire.build_id,
    })
}

#[cfg(test)]
mod tests {
    use proto::worker::v1::WorkerPollerInfo;

    use super::*;

    #[test]
    fn a_running_worker_works_if_it_polls_or_has_no_free_slot() {
        let cases = [
            ("idle", WorkerStatus::Running, 2, 0, 5, true),
            ("full", WorkerStatus::Running, 0, 5, 0, true),
            (
                "full, by its own measure",
                WorkerStatus::Running,
                0,
                5,
                -1,
                true,
            ),
            ("stuck", WorkerStatus::Running, 0, 1, 4, false),
            ("stopping", WorkerStatus::ShuttingDown, 0, 5, 0, false),
        ];
        for (case, status, current_pollers, used, free, works) in cases {
            let beat = WorkerHeartbeat {
                status: status.into(),
                deployment_version: Some(WorkerDeploymentVersion {
                    deployment_name: "shop/orders".into(),
                    build_id: "v1".into(),
                }),
                activity_poller_info: Some(WorkerPollerInfo {
                    current_pollers,
                    ..Default::default()
                }),
                activity_task_slots_info: Some(WorkerSlotsInfo {
                    current_used_slots: used,
                    current_available_slots: free,
                    ..Default::default()
                }),
                ..Default::default()
            };
            assert_eq!(detailed(beat).unwrap().was_working, works, "{case}");
        }
    }
}
