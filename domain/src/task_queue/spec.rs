//! The TaskQueue resource as users write it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::connection::grant::SharedRef;
use crate::lifecycle::DeletionPolicy;
use crate::resource::LocalRef;
use crate::schema::{
    connection_namespace_immutable, immutable, name_immutable, name_required,
    namespace_form_immutable, namespace_ref_immutable, one_namespace,
};

/// The rate limits and fairness settings of a Temporal task queue.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [one_namespace(), namespace_form_immutable()]))]
pub struct TaskQueueSpec {
    /// The Connection to the Service. Immutable.
    #[schemars(extend("x-kubernetes-validations" = [
        name_required("connectionRef"), name_immutable("connectionRef"),
        connection_namespace_immutable(),
    ]))]
    pub connection_ref: SharedRef,
    /// The Namespace resource that the queue belongs to. Immutable.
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
    /// The queue's name in Temporal. Immutable.
    #[schemars(length(min = 1, max = 1000))]
    #[schemars(extend("x-kubernetes-validations" = [immutable("taskQueue")]))]
    pub task_queue: String,
    /// Settings for workflow tasks, which Temporal does not limit by rate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workflow: Option<WeightsSpec>,
    /// Settings for activity tasks. What is omitted is unmanaged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activity: Option<LimitsSpec>,
    /// Settings for Nexus tasks. What is omitted is unmanaged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nexus: Option<LimitsSpec>,
    /// `Delete` and `Purge` unset what this resource wrote when it is deleted. `Orphan` leaves it.
    #[serde(default)]
    pub deletion_policy: DeletionPolicy,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WeightsSpec {
    /// A weight above 0 for each fairness key. Other keys are left alone.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = 1000))]
    pub fairness_weights: BTreeMap<String, f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LimitsSpec {
    /// Tasks a second for the whole queue. 0 stops dispatch.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub rate_limit: Option<f64>,
    /// Tasks a second for each fairness key of weight 1. 0 stops dispatch.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub fairness_key_rate_limit: Option<f64>,
    /// A weight above 0 for each fairness key. Other keys are left alone.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = 1000))]
    pub fairness_weights: BTreeMap<String, f64>,
}
