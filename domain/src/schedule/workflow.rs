//! The workflow that a schedule starts. Zero and empty mean "not set", as they do in Temporal.

use std::time::Duration;

use super::field::{Flaw, at, each, note, optional, span, span_text, unless_default};
use super::payload::{self, AttributeValues, Memo, Payload};
use super::spec::{PrioritySpec, TimeoutsSpec, WorkflowSpec};
use crate::lifecycle::Changes;
use crate::search_attribute::Attributes;

const LONGEST_FAIRNESS_KEY: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workflow {
    pub kind: String,
    pub task_queue: String,
    pub id: String,
    pub input: Vec<Payload>,
    pub memo: Memo,
    pub attributes: AttributeValues,
    pub task_timeout: Duration,
    pub run_timeout: Duration,
    pub execution_timeout: Duration,
    pub priority_key: i32,
    pub fairness_key: String,
    pub fairness_weight: f32,
    pub summary: Option<Payload>,
    pub details: Option<Payload>,
}

pub(super) fn path(field: &str) -> String {
    format!("action.workflow.{field}")
}

fn weight(text: &str) -> Result<f32, String> {
    let in_range = text
        .parse::<f64>()
        .is_ok_and(|weight| (0.001..=1000.0).contains(&weight));
    let weight = text.parse().ok().filter(|_| in_range);
    weight.ok_or_else(|| format!("{text:?} is not a decimal from 0.001 to 1000"))
}

impl Workflow {
    pub(super) fn from_spec(spec: &WorkflowSpec, schedule_id: &str) -> Result<Self, Flaw> {
        let timeouts = spec.timeouts.clone().unwrap_or_default();
        let timeout = |field, text| {
            span(&path(field), text, Duration::from_nanos(1)).map(Option::unwrap_or_default)
        };
        let priority = spec.priority.clone().unwrap_or_default();
        let fairness_key = priority.fairness_key.unwrap_or_default();
        if fairness_key.len() > LONGEST_FAIRNESS_KEY {
            let cause = format!("it is longer than {LONGEST_FAIRNESS_KEY} bytes");
            return Err(at(&path("priority.fairnessKey"), cause));
        }
        let markdown = |text: &Option<String>| {
            text.as_deref()
                .and_then(unless_default)
                .map(Payload::string)
        };
        Ok(Self {
            kind: spec.kind.clone(),
            task_queue: spec.task_queue.clone(),
            id: spec.workflow_id.clone().unwrap_or(schedule_id.into()),
            input: each(
                &path("input"),
                spec.input.as_deref().unwrap_or_default(),
                |text| Payload::parse(text),
            )?,
            memo: payload::read_memo(&path("memo"), &spec.memo.clone().unwrap_or_default())?,
            attributes: payload::read_attributes(
                &path("searchAttributes"),
                spec.search_attributes.as_deref().unwrap_or_default(),
            )?,
            task_timeout: timeout("timeouts.task", &timeouts.task)?,
            run_timeout: timeout("timeouts.run", &timeouts.run)?,
            execution_timeout: timeout("timeouts.execution", &timeouts.execution)?,
            priority_key: priority.key.unwrap_or_default(),
            fairness_key,
            fairness_weight: optional(
                &path("priority.fairnessWeight"),
                &priority.fairness_weight,
                weight,
            )?
            .unwrap_or_default(),
            summary: markdown(&spec.static_summary),
            details: markdown(&spec.static_details),
        })
    }

    /// Omits the payloads that we cannot read, so that applying the spec keeps them. The error
    /// names a part that we can read but a manifest cannot hold.
    pub(super) fn to_spec(
        &self,
        schedule_id: &str,
        registered: &Attributes,
    ) -> Result<WorkflowSpec, &'static str> {
        let markdown = |payload: &Option<Payload>| {
            let readable = payload.as_ref().filter(|payload| payload.is_readable());
            let text = readable.map(|payload| payload.as_str().ok_or("summary or details"));
            text.transpose().map(|text| text.map(str::to_owned))
        };
        let input: Option<_> = self.input.iter().map(Payload::text).collect();
        let mut memo = self.memo.clone();
        memo.retain(|_, payload| payload.is_readable());
        let attributes = payload::write_attributes(&self.attributes, registered);
        Ok(WorkflowSpec {
            kind: self.kind.clone(),
            task_queue: self.task_queue.clone(),
            workflow_id: unless_default(self.id.clone()).filter(|id| id != schedule_id),
            input: input.and_then(unless_default),
            memo: payload::write_memo(&memo).and_then(unless_default),
            search_attributes: unless_default(attributes.ok_or("search attributes")?),
            timeouts: unless_default(self.timeouts()),
            priority: unless_default(self.priority()),
            retry_policy: None,
            static_summary: markdown(&self.summary)?,
            static_details: markdown(&self.details)?,
        })
    }

    fn timeouts(&self) -> TimeoutsSpec {
        TimeoutsSpec {
            task: span_text(self.task_timeout),
            run: span_text(self.run_timeout),
            execution: span_text(self.execution_timeout),
        }
    }

    fn priority(&self) -> PrioritySpec {
        PrioritySpec {
            key: unless_default(self.priority_key),
            fairness_key: unless_default(self.fairness_key.clone()),
            fairness_weight: unless_default(self.fairness_weight).map(|weight| weight.to_string()),
        }
    }

    pub(super) fn compare(&self, live: &Self, schedule_id: &str, changes: &mut Changes) {
        let fields = |workflow: &Self| {
            let (timeouts, priority) = (workflow.timeouts(), workflow.priority());
            // Temporal accepts an empty ID, which a manifest can declare only by omitting it.
            let id = unless_default(workflow.id.as_str()).unwrap_or(schedule_id);
            [
                ("type", unless_default(workflow.kind.clone())),
                ("taskQueue", unless_default(workflow.task_queue.clone())),
                ("workflowId", Some(id.to_owned())),
                ("timeouts.task", timeouts.task),
                ("timeouts.run", timeouts.run),
                ("timeouts.execution", timeouts.execution),
                ("priority.key", priority.key.map(|key| key.to_string())),
                ("priority.fairnessKey", priority.fairness_key),
                ("priority.fairnessWeight", priority.fairness_weight),
            ]
        };
        for ((field, held), (_, wanted)) in fields(live).into_iter().zip(fields(self)) {
            note(changes, &path(field), held, wanted);
        }
        for index in 0..live.input.len().max(self.input.len()) {
            let field = path(&format!("input[{index}]"));
            changes.compare_payload(&field, live.input.get(index), self.input.get(index));
        }
        payload::compare_entries(changes, &path("memo"), &live.memo, &self.memo);
        let field = path("searchAttributes");
        payload::compare_attributes(changes, &field, &live.attributes, &self.attributes);
        for (field, held, wanted) in [
            ("staticSummary", &live.summary, &self.summary),
            ("staticDetails", &live.details, &self.details),
        ] {
            changes.compare_payload(&path(field), held.as_ref(), wanted.as_ref());
        }
    }
}
