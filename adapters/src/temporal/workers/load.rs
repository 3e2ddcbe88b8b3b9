//! Reads what waits for a version, and whether a rate limit is why.

use std::time::Duration;

use domain::workers::live::{QueueKind, TaskQueue};
use domain::workers::scaling::{LimitedQueue, QueueLoad};
use ports::temporal::{Result, Scope};
use proto::workflowservice::v1::{DescribeTaskQueueRequest, DescribeTaskQueueResponse};

use super::{task_queue, translate};
use crate::grpc::call;
use crate::temporal::{SelfHosted, Workflow};

impl SelfHosted {
    pub(super) async fn read_loads(&self, at: Scope<'_>, build_id: &str) -> Result<Vec<QueueLoad>> {
        let reply = self.read_version(at, build_id, true).await?;
        let mut loads = Vec::new();
        for wire in reply.version_task_queues {
            let kinds = [QueueKind::Workflow, QueueKind::Activity, QueueKind::Nexus];
            let is_its = |kind: &QueueKind| translate::queue_type(*kind) == wire.r#type();
            let Some(kind) = kinds.into_iter().find(is_its) else {
                continue;
            };
            let stats = wire.stats.unwrap_or_default();
            let mut load = QueueLoad {
                queue: TaskQueue {
                    name: wire.name,
                    kind,
                },
                tasks: u64::try_from(stats.approximate_backlog_count).unwrap_or_default(),
                is_added_to: stats.tasks_add_rate > 0.0,
                is_dispatched: stats.tasks_dispatch_rate > 0.0,
                is_rate_limited: stats.rate_limiting_active,
            };
            // Servers before 1.32 do not set the flag. A failure here must not keep a pod from work.
            if load.tasks > 0 && !load.is_rate_limited && kind != QueueKind::Workflow {
                let reply = self.describe_limit(at, &load.queue).await;
                load.is_rate_limited = reply.is_ok_and(|reply| is_at_its_limit(&reply));
            }
            loads.push(load);
        }
        Ok(loads)
    }

    async fn describe_limit(
        &self,
        at: Scope<'_>,
        queue: &TaskQueue,
    ) -> Result<DescribeTaskQueueResponse> {
        let request = DescribeTaskQueueRequest {
            namespace: at.namespace.into(),
            task_queue: task_queue(&queue.name),
            task_queue_type: translate::queue_type(queue.kind).into(),
            report_stats: true,
            report_config: true,
            ..Default::default()
        };
        call!(
            self.channel,
            Workflow::describe_task_queue,
            at.namespace,
            request
        )
        .await
    }
}

fn is_at_its_limit(reply: &DescribeTaskQueueResponse) -> bool {
    let (Some(limit), Some(stats)) = (&reply.effective_rate_limit, &reply.stats) else {
        return false;
    };
    let is_set = limit.requests_per_second > 0.0 || limit.rate_limit_source != 0;
    let age = stats.approximate_backlog_age.unwrap_or_default();
    let queue = LimitedQueue {
        limit: limit.requests_per_second,
        dispatch_rate: stats.tasks_dispatch_rate,
        tasks: u64::try_from(stats.approximate_backlog_count).unwrap_or_default(),
        backlog_age: Duration::try_from(age).unwrap_or_default(),
    };
    is_set && queue.is_at_its_limit()
}
