//! TaskQueue: the settings of one task queue.
//!
//! A queue always exists and carries no marker, so the status records each setting that we wrote.

mod setting;
mod spec;

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::setting::{Control, Edits, Setting, Settings, TaskType};
pub use self::spec::TaskQueueSpec;
use crate::lifecycle::{
    self, Change, Changes, Common, Decision, Evidence, Managed, ObjectId, ObjectStatus, Placement,
};
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{Kind, Lookup, Meta, Resource};

#[derive(Clone, Debug)]
pub struct TaskQueue;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskQueueDetails {
    /// The settings that this resource wrote. Only these are ever unset.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub written: Vec<Written>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Written {
    /// The setting's path below `spec`.
    pub setting: String,
    /// The value that was written. Any other in Temporal is someone else's.
    pub value: String,
}

impl Written {
    fn new(setting: &Setting, value: f32) -> Self {
        Self {
            setting: setting.to_string(),
            value: value.to_string(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct DesiredQueue {
    pub id: ObjectId,
    pub settings: Settings,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveQueue {
    pub settings: Settings,
    /// These settings still have a value that we wrote.
    ours: Settings,
}

impl LiveQueue {
    pub fn new(settings: Settings, details: &TaskQueueDetails) -> Self {
        let written = BTreeSet::from_iter(&details.written);
        let mut ours = settings.clone();
        ours.retain(|setting, value| written.contains(&Written::new(setting, *value)));
        Self { settings, ours }
    }

    /// Returns what must be sent for the queue to have `wanted`, and nothing else of ours.
    pub fn edits_for(&self, wanted: &Settings) -> Edits {
        let mut edits: Edits = self
            .ours
            .keys()
            .map(|setting| (setting.clone(), None))
            .collect();
        edits.extend(
            wanted
                .iter()
                .map(|(setting, value)| (setting.clone(), Some(*value))),
        );
        edits.retain(|setting, value| self.settings.get(setting) != value.as_ref());
        edits
    }
}

impl Kind for TaskQueue {
    const KIND: &'static str = "TaskQueue";
    const PLURAL: &'static str = "taskqueues";
    type Spec = TaskQueueSpec;
    type Status = ObjectStatus<TaskQueueDetails>;

    fn lookups(resource: &Resource<Self>) -> Vec<Lookup> {
        lifecycle::lookups(resource)
    }
}

impl Managed for TaskQueue {
    const FINALIZER: &'static str = "temporal.simonemms.com/task-queue";
    const NOUN: &'static str = "task queue configuration";
    const TAKEN: Reason = Reason::TaskQueueTaken;
    const LIVES_IN_NAMESPACE: bool = true;
    const ALWAYS_EXISTS: bool = true;
    type Details = TaskQueueDetails;
    type Desired = DesiredQueue;
    type Live = LiveQueue;

    fn common(spec: &TaskQueueSpec) -> Common<'_> {
        Common {
            connection: &spec.connection_ref,
            namespace: spec
                .namespace_ref
                .as_ref()
                .map(|parent| parent.name.as_str()),
            temporal_namespace: spec.temporal_namespace.as_deref(),
            deletion_policy: spec.deletion_policy,
        }
    }

    fn object_name<'a>(_: &'a Meta, spec: &'a TaskQueueSpec) -> &'a str {
        &spec.task_queue
    }

    fn validate(spec: &TaskQueueSpec) -> Result<(), Problem> {
        setting::declared(spec).map(drop)
    }

    fn desire(spec: &TaskQueueSpec, placement: &Placement) -> Result<DesiredQueue, Problem> {
        Ok(DesiredQueue {
            id: placement.object_id::<Self>(),
            settings: setting::declared(spec)?,
        })
    }

    fn compare(desired: &DesiredQueue, live: &LiveQueue) -> Result<Changes, Problem> {
        let text = |value: Option<&f32>| value.map(f32::to_string).unwrap_or_default();
        let change = |(setting, value): (Setting, Option<f32>)| Change {
            field: setting.to_string(),
            from: text(live.settings.get(&setting)),
            to: text(value.as_ref()),
        };
        let edits = live.edits_for(&desired.settings);
        Ok(Changes(edits.into_iter().map(change).collect()))
    }

    fn evidence(_: &TaskQueueSpec, _: &LiveQueue) -> Evidence {
        Evidence::Recorded
    }

    fn details(live: &LiveQueue) -> TaskQueueDetails {
        let ours = live.ours.iter();
        TaskQueueDetails {
            written: ours
                .map(|(setting, value)| Written::new(setting, *value))
                .collect(),
        }
    }

    /// The worse is assumed: that the resource wrote each setting that it declared.
    fn presumed_details(applied: &TaskQueueSpec) -> TaskQueueDetails {
        let declared = setting::declared(applied).unwrap_or_default();
        TaskQueueDetails {
            written: declared
                .iter()
                .map(|(setting, value)| Written::new(setting, *value))
                .collect(),
        }
    }

    /// The old value stays on record beside the new one, as the write may or may not land.
    fn note_decision(
        desired: &DesiredQueue,
        live: &LiveQueue,
        decision: &Decision,
        details: &mut TaskQueueDetails,
    ) {
        if matches!(decision, Decision::Update(_)) {
            for (setting, value) in live.edits_for(&desired.settings) {
                details
                    .written
                    .extend(value.map(|value| Written::new(&setting, value)));
            }
        }
    }

    /// A server that has rates and no weights answers success, and drops the weights.
    fn explain_unapplied(changes: &Changes) -> Option<Problem> {
        let is_dropped =
            |change: &Change| change.field.contains(".fairnessWeights.") && change.from.is_empty();
        changes.0.iter().all(is_dropped).then(|| {
            let message = "The Service did not take fairnessWeights, which need Temporal 1.30. \
                           Upgrade it, or remove them. The rest of the spec is applied.";
            Problem::persistent(Reason::TaskQueueSettingsUnavailable, message)
        })
    }
}

#[cfg(test)]
mod tests;
