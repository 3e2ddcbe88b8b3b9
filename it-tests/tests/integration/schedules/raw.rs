//! Schedules as an SDK with a codec makes them, and as the server encodes them.

use it_tests::harness::eventually_ok;
use prost::Message;
use proto::common::v1::{Payload, WorkflowType};
use proto::schedule::v1::schedule_action::Action;
use proto::schedule::v1::{Schedule, ScheduleAction, ScheduleSpec, ScheduleState};
use proto::taskqueue::v1::TaskQueue;
use proto::workflow::v1::NewWorkflowExecutionInfo;
use proto::workflowservice::v1::workflow_service_client::WorkflowServiceClient;
use proto::workflowservice::v1::{CreateScheduleRequest, DescribeScheduleRequest};
use tonic::transport::{Channel, Endpoint};

use super::World;

pub fn payload(encoding: &str, data: &str) -> Payload {
    let metadata = [("encoding", encoding), ("writer", "an SDK")];
    Payload {
        metadata: metadata
            .map(|(key, value)| (key.into(), value.into()))
            .into(),
        data: data.into(),
        ..Default::default()
    }
}

pub fn workflow_of(schedule: &Schedule) -> NewWorkflowExecutionInfo {
    let Action::StartWorkflow(workflow) = schedule.action.clone().unwrap().action.unwrap();
    workflow
}

impl World {
    fn client(&self) -> WorkflowServiceClient<Channel> {
        let endpoint = Endpoint::from_shared(format!("http://{}", self.temporal.address()));
        WorkflowServiceClient::new(endpoint.unwrap().connect_lazy())
    }

    /// Makes what `manifests::schedule` declares, with this state and more in its workflow.
    pub async fn create_raw(&self, id: &str, state: ScheduleState, more: NewWorkflowExecutionInfo) {
        let workflow = NewWorkflowExecutionInfo {
            workflow_id: id.into(),
            workflow_type: Some(WorkflowType {
                name: "Report".into(),
            }),
            task_queue: Some(TaskQueue {
                name: "queue".into(),
                ..Default::default()
            }),
            ..more
        };
        let schedule = Schedule {
            spec: Some(ScheduleSpec {
                cron_string: vec!["@yearly".into()],
                ..Default::default()
            }),
            action: Some(ScheduleAction {
                action: Some(Action::StartWorkflow(workflow)),
            }),
            state: Some(state),
            policies: None,
        };
        let request = CreateScheduleRequest {
            namespace: "default".into(),
            schedule_id: id.into(),
            request_id: uuid::Uuid::new_v4().to_string(),
            schedule: schedule.encode_to_vec(),
            ..Default::default()
        };
        self.client().create_schedule(request).await.unwrap();
    }

    /// Waits until the schedule exists.
    pub async fn describe_raw(&self, id: &str) -> Schedule {
        let request = DescribeScheduleRequest {
            namespace: "default".into(),
            schedule_id: id.into(),
        };
        let what = format!("{id} is described");
        let described = eventually_ok(&what, async || {
            let answer = self.client().describe_schedule(request.clone()).await;
            answer.map_err(|status| status.to_string())
        });
        Schedule::decode(&*described.await.into_inner().schedule).unwrap()
    }
}
