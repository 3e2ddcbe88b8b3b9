//! Task queues' settings, over a namespace's workflow service.

use async_trait::async_trait;
use domain::lifecycle::ObjectId;
use domain::reason::Reason;
use domain::task_queue::{Control, Edits, Setting, Settings, TaskType};
use ports::temporal::{Fault, Result, TaskQueues, TemporalError};
use proto::enums::v1::{TaskQueueKind, TaskQueueType};
use proto::taskqueue::v1::{RateLimit, TaskQueue};
use proto::workflowservice::v1::update_task_queue_config_request::RateLimitUpdate;
use proto::workflowservice::v1::{DescribeTaskQueueRequest, UpdateTaskQueueConfigRequest};

use super::{SelfHosted, Workflow};
use crate::grpc::{call, optional};

const IDENTITY: &str = "temporal-resource-operator";

/// A request sets and unsets at most this many weights.
const EDITS_AT_ONCE: usize = 1000;

fn to_wire(tasks: TaskType) -> i32 {
    i32::from(match tasks {
        TaskType::Workflow => TaskQueueType::Workflow,
        TaskType::Activity => TaskQueueType::Activity,
        TaskType::Nexus => TaskQueueType::Nexus,
    })
}

#[async_trait]
impl TaskQueues for SelfHosted {
    async fn settings(&self, id: &ObjectId) -> Result<Option<Settings>> {
        let mut settings = Settings::new();
        for tasks in TaskType::ALL {
            let request = DescribeTaskQueueRequest {
                namespace: id.namespace.clone(),
                task_queue: Some(TaskQueue {
                    name: id.name.clone(),
                    kind: TaskQueueKind::Normal.into(),
                    ..Default::default()
                }),
                task_queue_type: to_wire(tasks),
                report_config: true,
                ..Default::default()
            };
            let send = || {
                call!(
                    self.channel,
                    Workflow::describe_task_queue,
                    &id.namespace,
                    request.clone()
                )
            };
            let Some(described) = optional(self.despite_cache_lag(&id.namespace, send).await)?
            else {
                return Ok(None);
            };
            let config = described.config.unwrap_or_default();
            for (control, held) in [
                (Control::RateLimit, config.queue_rate_limit),
                (
                    Control::FairnessKeyRateLimit,
                    config.fairness_keys_rate_limit_default,
                ),
            ] {
                // A rate that was unset leaves its metadata behind.
                if let Some(limit) = held.and_then(|held| held.rate_limit) {
                    settings.insert(Setting(tasks, control), limit.requests_per_second);
                }
            }
            for (key, weight) in config.fairness_weight_overrides {
                settings.insert(Setting(tasks, Control::Weight(key)), weight);
            }
        }
        Ok(Some(settings))
    }

    async fn edit(&self, id: &ObjectId, edits: &Edits) -> Result<()> {
        for request in requests(id, edits) {
            let sent = call!(
                self.channel,
                Workflow::update_task_queue_config,
                &id.namespace,
                request
            );
            sent.await.map_err(explain)?;
        }
        Ok(())
    }
}

fn requests(id: &ObjectId, edits: &Edits) -> Vec<UpdateTaskQueueConfigRequest> {
    let mut requests = Vec::new();
    for tasks in TaskType::ALL {
        let mut own = Vec::from_iter(edits.iter().filter(|(setting, _)| setting.0 == tasks));
        // Removals go first, to make room in a queue that is full of keys.
        own.sort_by_key(|(_, value)| value.is_some());
        for batch in own.chunks(EDITS_AT_ONCE) {
            let mut request = UpdateTaskQueueConfigRequest {
                namespace: id.namespace.clone(),
                identity: IDENTITY.into(),
                task_queue: id.name.clone(),
                task_queue_type: to_wire(tasks),
                ..Default::default()
            };
            for &(setting, value) in batch {
                add(&mut request, &setting.1, *value);
            }
            requests.push(request);
        }
    }
    requests
}

fn add(request: &mut UpdateTaskQueueConfigRequest, control: &Control, value: Option<f32>) {
    let rate = Some(RateLimitUpdate {
        rate_limit: value.map(|requests_per_second| RateLimit {
            requests_per_second,
        }),
        reason: "Declared in Kubernetes".into(),
    });
    match (control, value) {
        (Control::RateLimit, _) => request.update_queue_rate_limit = rate,
        (Control::FairnessKeyRateLimit, _) => request.update_fairness_key_rate_limit_default = rate,
        (Control::Weight(key), Some(weight)) => {
            request
                .set_fairness_weight_overrides
                .insert(key.clone(), weight);
        }
        (Control::Weight(key), None) => request.unset_fairness_weight_overrides.push(key.clone()),
    }
}

fn explain(error: TemporalError) -> TemporalError {
    if error.fault != Fault::Refused || !error.message.contains("This call is not served there") {
        return error;
    }
    let message = "The address does not serve task queue settings, which need Temporal 1.29. Upgrade \
                   the Service, or have any proxy pass UpdateTaskQueueConfig on.";
    TemporalError::new(
        Fault::SwitchedOff(Reason::TaskQueueSettingsUnavailable),
        message,
    )
}
