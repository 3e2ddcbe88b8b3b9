//! The Schedule resource as users write it.

mod action;
mod rules;
mod timing;

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::action::{
    ActionSpec, AttributeSpec, PrioritySpec, RetryPolicySpec, TimeoutsSpec, WorkflowSpec,
};
pub use self::rules::DURATION;
pub(crate) use self::timing::{CalendarSpec, TimingSpec};
pub use self::timing::{IntervalSpec, Range};
use crate::connection::grant::SharedRef;
use crate::lifecycle::DeletionPolicy;
use crate::resource::LocalRef;
use crate::schema::{
    connection_namespace_immutable, immutable, name_immutable, name_required,
    namespace_form_immutable, namespace_ref_immutable, one_namespace,
};

/// A Temporal Schedule, which starts a workflow at set times.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [one_namespace(), namespace_form_immutable()]))]
pub struct ScheduleSpec {
    /// The Connection to the Service. Immutable.
    #[schemars(extend("x-kubernetes-validations" = [
        name_required("connectionRef"), name_immutable("connectionRef"),
        connection_namespace_immutable(),
    ]))]
    pub connection_ref: SharedRef,
    /// The Namespace resource that the schedule belongs to. Immutable.
    #[schemars(extend("x-kubernetes-validations" = [
        name_required("namespaceRef"), namespace_ref_immutable(),
    ]))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace_ref: Option<LocalRef>,
    /// The namespace's name in Temporal, in place of `namespaceRef`. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1000))]
    #[schemars(extend("x-kubernetes-validations" = [immutable("temporalNamespace")]))]
    pub temporal_namespace: Option<String>,
    /// The ID in Temporal, unique in the namespace. Immutable.
    #[schemars(length(min = 1, max = 977))]
    #[schemars(extend("x-kubernetes-validations" = [immutable("scheduleId")]))]
    pub schedule_id: String,
    /// When it runs: at every time that a calendar, an interval or a cron string gives.
    pub schedule: TimingSpec,
    /// What it does.
    pub action: ActionSpec,
    /// What happens when runs overlap, are missed or fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policies: Option<PoliciesSpec>,
    /// The pause, its note and the run limit. What is omitted is unmanaged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<StateSpec>,
    /// Another place for `state.notes`. If both are set, they must be the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<String>,
    /// The schedule's own memo; each value is JSON text. Unmanaged when omitted. Many servers
    /// cannot change it after creation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memo: Option<BTreeMap<String, String>>,
    /// The schedule's own search attributes. Unmanaged when omitted; an empty list clears them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub search_attributes: Option<Vec<AttributeSpec>>,
    /// `Delete` and `Purge` remove a schedule that this resource created when the resource is
    /// deleted. `Orphan` leaves it. Workflows that it started run on either way.
    #[serde(default)]
    pub deletion_policy: DeletionPolicy,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PoliciesSpec {
    /// What to do when a run is due while the last one is still open. `Skip` when omitted.
    // The API server prunes a null from a plain enum, and refuses it in a nullable one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Overlap")]
    pub overlap: Option<Overlap>,
    /// How late a missed run may still start; 10s or more. Unmanaged when omitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(transform = rules::duration)]
    #[schemars(extend("x-kubernetes-validations" = [rules::at_least("catchupWindow", "10s")]))]
    pub catchup_window: Option<String>,
    /// Whether a failed run pauses the schedule. False when omitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pause_on_failure: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Overlap {
    #[default]
    Skip,
    BufferOne,
    BufferAll,
    CancelOther,
    TerminateOther,
    AllowAll,
}

impl Display for Overlap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StateSpec {
    /// Enforced when set. Omit it, and a pause made by hand or by a failure stays.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paused: Option<bool>,
    /// How many more runs may start. It is set at creation and when this value changes, and is
    /// never refilled.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub remaining_actions: Option<i64>,
    /// A note on the state. Enforced when set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<String>,
}
