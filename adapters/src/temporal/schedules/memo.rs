//! Changes a schedule's own memo, which Temporal allows unless a workflow backs the schedule.

use domain::lifecycle::{ObjectId, SCOPE_KEY, UID_KEY};
use domain::schedule::Memo;
use ports::temporal::Result;
use proto::common::v1 as common;
use proto::workflowservice::v1::{DescribeScheduleRequest, DescribeWorkflowExecutionRequest};

use super::values;
use crate::grpc::{call, optional};
use crate::temporal::{SelfHosted, Workflow};

const SCHEDULER_ID_PREFIX: &str = "temporal-sys-scheduler:";
const SCHEDULER_TYPE: &str = "temporal-sys-scheduler-workflow";

impl SelfHosted {
    /// A server that will not say is taken to have such a workflow.
    pub(super) async fn is_backed_by_workflow(&self, id: &ObjectId) -> Result<bool> {
        let request = DescribeWorkflowExecutionRequest {
            namespace: id.namespace.clone(),
            execution: Some(common::WorkflowExecution {
                workflow_id: format!("{SCHEDULER_ID_PREFIX}{}", id.name),
                ..Default::default()
            }),
        };
        let described = call!(
            self.channel,
            Workflow::describe_workflow_execution,
            &id.namespace,
            request
        );
        let described = match optional(described.await) {
            Err(error) if error.is_refusal() => return Ok(true),
            described => described?,
        };
        let info = described.and_then(|described| described.workflow_execution_info);
        let running = info.filter(|info| info.close_time.is_none());
        let kind = running.and_then(|info| info.r#type);
        Ok(kind.is_some_and(|kind| kind.name == SCHEDULER_TYPE))
    }

    /// An update replaces the whole memo, so the bytes that must stay are read first.
    pub(super) async fn memo_to_send(&self, id: &ObjectId, wanted: &Memo) -> Result<common::Memo> {
        let request = DescribeScheduleRequest {
            namespace: id.namespace.clone(),
            schedule_id: id.name.clone(),
        };
        let described = call!(
            self.channel,
            Workflow::describe_schedule,
            &id.namespace,
            request
        )
        .await?;
        Ok(merge(described.memo.unwrap_or_default(), wanted))
    }
}

fn merge(mut memo: common::Memo, wanted: &Memo) -> common::Memo {
    memo.fields.retain(|key, held| {
        key == UID_KEY || key == SCOPE_KEY || !values::from_wire(held).is_readable()
    });
    for (key, value) in wanted.iter().filter(|(_, value)| value.is_set()) {
        memo.fields.insert(key.clone(), values::to_wire(value));
    }
    memo
}

#[cfg(test)]
mod tests {
    use domain::schedule::Payload;

    use super::*;

    #[test]
    fn a_new_memo_keeps_the_marker_and_what_cannot_be_read() {
        let text = |key: &str| (key.to_owned(), Payload::string("x"));
        let mut held = values::memo_to_wire(&[text(UID_KEY), text("old")].into()).unwrap();
        let sealed = common::Payload {
            metadata: [("encoding".to_owned(), b"binary/encrypted".to_vec())].into(),
            ..Default::default()
        };
        held.fields.insert("sealed".into(), sealed.clone());
        let merged = merge(held, &[text("new")].into()).fields;
        assert_eq!(Vec::from_iter(merged.keys()), ["new", "sealed", UID_KEY]);
        assert_eq!(merged["sealed"], sealed);
    }
}
