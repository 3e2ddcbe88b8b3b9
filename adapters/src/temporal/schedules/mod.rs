//! Schedules, over a namespace's workflow service.

mod coding;
mod extras;
mod memo;
mod payloads;
mod retry;
mod timing;
mod values;
mod workflow;

use std::time::Duration;

use async_trait::async_trait;
use domain::lifecycle::{ENCODED_OWNER, Marker, ObjectId, SCOPE_KEY, UID_KEY};
use domain::reason::Reason;
use domain::schedule::{Coding, DesiredSchedule, LiveSchedule, Overlap, Payload};
use jiff::Timestamp;
use ports::temporal::{Fault, Result, Schedules, TemporalError};
use prost::Message;
use proto::enums::v1::ScheduleOverlapPolicy;
use proto::schedule::v1::schedule_action::Action;
use proto::schedule::v1::{Schedule, SchedulePolicies, ScheduleState};
use proto::workflowservice::v1::{
    CreateScheduleRequest, DeleteScheduleRequest, DescribeScheduleRequest,
    DescribeScheduleResponse, ListSchedulesRequest, UpdateScheduleRequest,
};
use uuid::Uuid;

use super::attributes::UNKNOWN_ATTRIBUTE;
use super::{PAGE_SIZE, SelfHosted, Workflow, recognise};
use crate::grpc::{all_pages, call, optional, wire};

const IDENTITY: &str = "temporal-resource-operator";

/// These are field numbers in `Schedule`.
const SPEC: u32 = 1;
const ACTION: u32 = 2;
const POLICIES: u32 = 3;
const STATE: u32 = 4;
/// This is a field number in `ScheduleAction`.
const START_WORKFLOW: u32 = 1;
/// These are field numbers in `SchedulePolicies`.
const OVERLAP: u32 = 1;
const CATCHUP_WINDOW: u32 = 2;
const PAUSE_ON_FAILURE: u32 = 3;
/// These are field numbers in `ScheduleState`.
const NOTES: u32 = 1;
const PAUSED: u32 = 2;
const LIMITED_ACTIONS: u32 = 3;
const REMAINING_ACTIONS: u32 = 4;

const OVERLAPS: [(Overlap, ScheduleOverlapPolicy); 7] = [
    (Overlap::Skip, ScheduleOverlapPolicy::Skip),
    (Overlap::Skip, ScheduleOverlapPolicy::Unspecified),
    (Overlap::BufferOne, ScheduleOverlapPolicy::BufferOne),
    (Overlap::BufferAll, ScheduleOverlapPolicy::BufferAll),
    (Overlap::CancelOther, ScheduleOverlapPolicy::CancelOther),
    (
        Overlap::TerminateOther,
        ScheduleOverlapPolicy::TerminateOther,
    ),
    (Overlap::AllowAll, ScheduleOverlapPolicy::AllowAll),
];

#[async_trait]
impl Schedules for SelfHosted {
    async fn find(&self, id: &ObjectId) -> Result<Option<LiveSchedule>> {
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
        .await;
        let described = optional(described.map_err(explain).map_err(explain_undescribed))?;
        match described {
            Some(found) => self.decode_schedule(&id.namespace, found).await.map(Some),
            None => Ok(None),
        }
    }

    async fn list(&self, namespace: &str) -> Result<Vec<String>> {
        let page = |next_page_token| async move {
            let request = ListSchedulesRequest {
                namespace: namespace.into(),
                maximum_page_size: PAGE_SIZE,
                next_page_token,
                ..Default::default()
            };
            let page = call!(self.channel, Workflow::list_schedules, namespace, request).await?;
            let ids = page.schedules.into_iter().map(|entry| entry.schedule_id);
            Ok((ids.collect(), page.next_page_token))
        };
        self.despite_cache_lag(namespace, || all_pages(page))
            .await
            .map_err(explain)
    }

    async fn create(&self, desired: &DesiredSchedule) -> Result<()> {
        let ObjectId { namespace, name } = &desired.id;
        let mut memo = desired.memo.clone().unwrap_or_default();
        memo.extend(
            desired
                .marker
                .entries()
                .map(|(key, value)| (key, Payload::string(&value))),
        );
        let blank = LiveSchedule {
            encoded: extras::to_wire(&desired.extras),
            ..Default::default()
        };
        let schedule = merge(desired, &blank)?;
        let schedule = self.encode_schedule(namespace, schedule).await?;
        let memo = self
            .encode_memo(namespace, values::memo_to_wire(&memo))
            .await?;
        let request = CreateScheduleRequest {
            namespace: namespace.clone(),
            schedule_id: name.clone(),
            schedule,
            identity: IDENTITY.into(),
            request_id: Uuid::new_v4().to_string(),
            memo,
            search_attributes: (desired.attributes.as_ref())
                .map(|wanted| values::attributes_to_wire(wanted, &blank.attributes)),
            ..Default::default()
        };
        let send = || {
            call!(
                self.channel,
                Workflow::create_schedule,
                namespace,
                request.clone()
            )
        };
        let send = || self.despite_cache_lag(namespace, send);
        self.despite_attribute_lag(namespace, &attribute_names(desired), send)
            .await
            .map(drop)
            .map_err(explain)
    }

    async fn memo_can_change(&self, id: &ObjectId) -> Result<bool> {
        Ok(!self.is_backed_by_workflow(id).await?)
    }

    async fn update(&self, desired: &DesiredSchedule, live: &LiveSchedule) -> Result<()> {
        let memo = match desired.memo.as_ref().filter(|_| live.memo_can_change) {
            Some(wanted) => {
                let mut memo = self.memo_to_send(&desired.id, wanted).await?;
                // An empty memo also removes what the codec decodes. `live.memo` lacks the marker.
                if wanted.is_empty() {
                    let is_readable =
                        |key: &str| live.memo.get(key).is_some_and(Payload::is_readable);
                    memo.fields.retain(|key, _| !is_readable(key));
                }
                self.encode_memo(&desired.id.namespace, Some(memo)).await?
            }
            None => None,
        };
        let attributes = desired
            .attributes
            .as_ref()
            .filter(|wanted| **wanted != live.attributes);
        let schedule = merge(&desired.over(live), live)?;
        let schedule = self
            .encode_schedule(&desired.id.namespace, schedule)
            .await?;
        let request = UpdateScheduleRequest {
            namespace: desired.id.namespace.clone(),
            schedule_id: desired.id.name.clone(),
            schedule,
            conflict_token: live.version.clone(),
            identity: IDENTITY.into(),
            request_id: Uuid::new_v4().to_string(),
            search_attributes: attributes
                .map(|wanted| values::attributes_to_wire(wanted, &live.attributes)),
            memo,
        };
        let (namespace, names) = (&desired.id.namespace, attribute_names(desired));
        let send = || {
            call!(
                self.channel,
                Workflow::update_schedule,
                namespace,
                request.clone()
            )
        };
        let sent = self.despite_attribute_lag(namespace, &names, send).await;
        sent.map(drop).map_err(|error| match error.fault {
            Fault::NotFound => TemporalError {
                fault: Fault::Stale,
                ..error
            },
            _ => recognise(explain(error), "conflict token", Fault::Stale, ""),
        })?;
        // A read takes the schedule's own attributes before it makes the server apply the update.
        // So the first one shows the old values, and must not serve as the read-back.
        if attributes.is_some() {
            self.find(&desired.id).await?;
        }
        Ok(())
    }

    async fn delete(&self, id: &ObjectId) -> Result<()> {
        let request = DeleteScheduleRequest {
            namespace: id.namespace.clone(),
            schedule_id: id.name.clone(),
            identity: IDENTITY.into(),
        };
        let sent = call!(
            self.channel,
            Workflow::delete_schedule,
            &id.namespace,
            request
        )
        .await;
        sent.map(drop).map_err(explain)
    }
}

fn attribute_names(desired: &DesiredSchedule) -> Vec<&String> {
    let own = desired.attributes.iter().flat_map(|own| own.keys());
    own.chain(desired.workflow.attributes.keys()).collect()
}

fn explain(error: TemporalError) -> TemporalError {
    if error.message.contains("Schedules are disabled") {
        let message = "Schedules are disabled on this namespace. Set frontend.enableSchedules in the Service's dynamic config.";
        return TemporalError::new(Fault::SwitchedOff(Reason::SchedulesNotAllowed), message);
    }
    let remedy = "Check that the namespace has this search attribute, with this type.";
    // An attribute that is missing may be on its way, as a SearchAttribute of the same apply.
    let says = |text: &&str| error.message.contains(text);
    let fault = if UNKNOWN_ATTRIBUTE.iter().any(says) {
        Fault::NotFound
    } else {
        Fault::Refused
    };
    recognise(error, "search attribute", fault, remedy)
}

/// Temporal fails with an internal error, whose text it hides by default, once the namespace has
/// lost a search attribute that the schedule's workflow uses.
fn explain_undescribed(error: TemporalError) -> TemporalError {
    let texts = [
        "something went wrong, please retry",
        "annotate search attributes",
    ];
    if error.fault != Fault::Unavailable || !texts.iter().any(|text| error.message.contains(text)) {
        return error;
    }
    let message = format!(
        "{error} Temporal answers so when a search attribute that the schedule's workflow uses has \
         been removed from the namespace. Add that attribute again, with its old name and type, \
         and the schedule can be read, edited and deleted as before."
    );
    TemporalError::new(Fault::Refused, message)
}

/// Returns the live schedule's own bytes, with the declared fields written over them.
fn merge(desired: &DesiredSchedule, live: &LiveSchedule) -> Result<Vec<u8>> {
    let overlap = OVERLAPS
        .iter()
        .find(|(overlap, _)| *overlap == desired.overlap);
    let policies = SchedulePolicies {
        overlap_policy: overlap.map_or(0, |(_, policy)| *policy as i32),
        catchup_window: desired.catchup_window.and_then(span_to_wire),
        pause_on_failure: desired.pause_on_failure,
        ..Default::default()
    };
    let state = ScheduleState {
        notes: desired.notes.clone().unwrap_or_default(),
        paused: desired.paused.unwrap_or_default(),
        limited_actions: desired.remaining_actions.is_some(),
        remaining_actions: desired.remaining_actions.unwrap_or_default(),
    };
    let policy_fields = chosen(&[
        (OVERLAP, true),
        (CATCHUP_WINDOW, desired.catchup_window.is_some()),
        (PAUSE_ON_FAILURE, true),
    ]);
    let state_fields = chosen(&[
        (NOTES, desired.notes.is_some()),
        (PAUSED, desired.paused.is_some()),
        (LIMITED_ACTIONS, desired.remaining_actions.is_some()),
        (REMAINING_ACTIONS, desired.remaining_actions.is_some()),
    ]);

    let merged = wire::edit(&live.encoded, SPEC, |spec| {
        wire::replace(spec, timing::FIELDS, &timing::to_wire(&desired.timing))
    })?;
    let merged = wire::edit(&merged, ACTION, |action| {
        wire::edit(action, START_WORKFLOW, |held| {
            let merged = workflow::merge(
                held,
                &live.workflow_beside(&desired.workflow),
                &desired.workflow,
            )?;
            match &desired.retry_policy {
                Some(policy) => retry::merge(&merged, policy.as_ref()),
                None => Ok(merged),
            }
        })
    })?;
    let merged = wire::edit(&merged, POLICIES, |held| {
        wire::replace(held, &policy_fields, &policies)
    })?;
    wire::edit(&merged, STATE, |held| {
        wire::replace(held, &state_fields, &state)
    })
}

fn chosen(fields: &[(u32, bool)]) -> Vec<u32> {
    fields
        .iter()
        .filter(|(_, chosen)| *chosen)
        .map(|(number, _)| *number)
        .collect()
}

fn to_live(described: DescribeScheduleResponse) -> Result<LiveSchedule> {
    let schedule: Schedule = wire::decode(&described.schedule)?;
    let extras = extras::from_wire(&schedule);
    let has_headers = extras::has_headers(&schedule);
    let has_undeclarable_settings = extras::has_undeclarable_settings(&schedule);
    // Decoding drops what our protos lack.
    let has_unknown_fields = schedule.encoded_len() < described.schedule.len();
    let policies = schedule.policies.unwrap_or_default();
    let state = schedule.state.unwrap_or_default();
    let action = schedule.action.and_then(|action| action.action);
    let retry_policy =
        (action.as_ref()).and_then(|Action::StartWorkflow(start)| retry::from_wire(start));
    let overlap = OVERLAPS
        .iter()
        .find(|(_, policy)| *policy as i32 == policies.overlap_policy);
    let upcoming = described.info.unwrap_or_default().future_action_times;
    let mut memo = values::memo_from_wire(described.memo);
    let marker = Marker::read(|key| match memo.get(key)? {
        Payload::Unreadable if key == UID_KEY => Some(ENCODED_OWNER.to_owned()),
        value => value.as_str().map(str::to_owned),
    });
    memo.retain(|key, _| key != UID_KEY && key != SCOPE_KEY);
    Ok(LiveSchedule {
        timing: timing::from_wire(schedule.spec.unwrap_or_default()),
        workflow: action
            .map(|Action::StartWorkflow(start)| workflow::from_wire(start))
            .unwrap_or_default(),
        overlap: overlap.map(|(overlap, _)| *overlap),
        catchup_window: span_from_wire(policies.catchup_window),
        pause_on_failure: policies.pause_on_failure,
        paused: state.paused,
        notes: state.notes,
        retry_policy,
        run_limit: None,
        was_seen: false,
        memo_can_change: false,
        memo,
        attributes: values::own_attributes_from_wire(described.search_attributes),
        marker,
        coding: Coding::default(),
        extras,
        has_headers,
        has_undeclarable_settings,
        has_unknown_fields,
        upcoming: upcoming
            .into_iter()
            .filter_map(timing::time_from_wire)
            .collect(),
        read_at: Timestamp::now(),
        version: described.conflict_token,
        encoded: described.schedule,
    })
}

fn span_to_wire(span: Duration) -> Option<prost_types::Duration> {
    span.try_into().ok().filter(|_| !span.is_zero())
}

fn span_from_wire(span: Option<prost_types::Duration>) -> Duration {
    span.and_then(|span| span.try_into().ok())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use domain::lifecycle::{Managed, Placement};
    use serde_json::json;

    use super::*;

    #[test]
    fn an_update_keeps_fields_that_our_protos_lack() {
        let spec = serde_json::from_value(json!({
            "connectionRef": {}, "namespaceRef": {}, "scheduleId": "s",
            "schedule": {"cron": ["@daily"]},
            "action": {"workflow": {"type": "T", "taskQueue": "q", "priority": {"key": 1}}},
        }));
        let desired =
            domain::schedule::Schedule::desire(&spec.unwrap(), &Placement::default()).unwrap();
        let unknown = [0xF8, 0x7F, 42];
        fn plant(held: &[u8], path: &[u32], unknown: &[u8]) -> Result<Vec<u8>> {
            match path {
                [] => Ok([held, unknown].concat()),
                [first, rest @ ..] => wire::edit(held, *first, |inner| plant(inner, rest, unknown)),
            }
        }
        let places: [&[u32]; 8] = [
            &[],
            &[1],
            &[2],
            &[2, 1],
            &[2, 1, 3],
            &[2, 1, 16],
            &[3],
            &[4],
        ];
        let encoded = places.iter().fold(Vec::new(), |held, path| {
            plant(&held, path, &unknown).unwrap()
        });

        let schedule = merge(
            &desired,
            &LiveSchedule {
                encoded,
                ..Default::default()
            },
        )
        .unwrap();
        assert_eq!(
            schedule
                .windows(3)
                .filter(|bytes| *bytes == unknown)
                .count(),
            places.len()
        );
        let read = to_live(DescribeScheduleResponse {
            schedule,
            ..Default::default()
        })
        .unwrap();
        assert!(read.has_unknown_fields);
        assert_eq!(
            (read.timing, read.workflow),
            (desired.timing, desired.workflow)
        );
    }
}
