//! What a schedule has that no manifest declares and a restore needs, on the wire.

use domain::schedule::Extras;
use prost::Message;
use proto::schedule::v1::schedule_action::Action;
use proto::schedule::v1::{Schedule, ScheduleAction, SchedulePolicies, ScheduleState};
use proto::workflow::v1::NewWorkflowExecutionInfo;

fn workflow(schedule: &Schedule) -> Option<&NewWorkflowExecutionInfo> {
    let Action::StartWorkflow(workflow) = schedule.action.as_ref()?.action.as_ref()?;
    Some(workflow)
}

pub(super) fn has_headers(schedule: &Schedule) -> bool {
    let header = workflow(schedule).and_then(|workflow| workflow.header.as_ref());
    header.is_some_and(|header| !header.fields.is_empty())
}

pub(super) fn has_undeclarable_settings(schedule: &Schedule) -> bool {
    let has_one = |held: &NewWorkflowExecutionInfo| {
        held.versioning_override.is_some()
            || held.workflow_id_reuse_policy != 0
            || !held.cron_schedule.is_empty()
    };
    workflow(schedule).is_some_and(has_one)
        || (schedule.policies.iter()).any(|policies| policies.keep_original_workflow_id)
}

/// The settings are picked by name, so that no payload can slip into a status with them. They are
/// encoded as a `Schedule` that has nothing else, which is a stored format.
pub(super) fn from_wire(schedule: &Schedule) -> Extras {
    let workflow = workflow(schedule).map(|held| NewWorkflowExecutionInfo {
        workflow_id_reuse_policy: held.workflow_id_reuse_policy,
        retry_policy: held.retry_policy.clone(),
        cron_schedule: held.cron_schedule.clone(),
        versioning_override: held.versioning_override.clone(),
        ..Default::default()
    });
    let workflow = workflow.filter(|workflow| workflow.encoded_len() > 0);
    let keeps_id = (schedule.policies.iter()).any(|policies| policies.keep_original_workflow_id);
    let settings = Schedule {
        action: workflow.map(|workflow| ScheduleAction {
            action: Some(Action::StartWorkflow(workflow)),
        }),
        policies: keeps_id.then(|| SchedulePolicies {
            keep_original_workflow_id: true,
            ..Default::default()
        }),
        ..Default::default()
    };
    let limited = (schedule.state.as_ref()).filter(|state| state.limited_actions);
    Extras {
        remaining_actions: limited.map(|state| state.remaining_actions),
        settings: settings.encode_to_vec(),
    }
}

/// Encodes a `Schedule` that has the extras and nothing else.
pub(super) fn to_wire(extras: &Extras) -> Vec<u8> {
    let limit = Schedule {
        state: extras.remaining_actions.map(|count| ScheduleState {
            limited_actions: true,
            remaining_actions: count,
            ..Default::default()
        }),
        ..Default::default()
    };
    [&extras.settings[..], &limit.encode_to_vec()].concat()
}
