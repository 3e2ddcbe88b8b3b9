//! The NexusEndpoint resource as users write it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::connection::grant::SharedRef;
use crate::lifecycle::DeletionPolicy;
use crate::resource::LocalRef;
use crate::schema::{
    ONE_NAMESPACE, connection_namespace_immutable, immutable, name_immutable, name_required, rule,
};

pub(super) const ONE_TARGET: &str =
    "set either namespaceRef and taskQueue, or url; temporalNamespace can replace namespaceRef";

/// A Nexus endpoint, which leads to a task queue or to an external URL.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [rule(
    "(has(self.namespaceRef) || has(self.temporalNamespace)) == has(self.taskQueue) && \
     has(self.taskQueue) != has(self.url)",
    ONE_TARGET,
), rule("!(has(self.namespaceRef) && has(self.temporalNamespace))", ONE_NAMESPACE)]))]
pub struct NexusEndpointSpec {
    /// The Connection to the Service. Immutable.
    #[schemars(extend("x-kubernetes-validations" = [
        name_required("connectionRef"), name_immutable("connectionRef"),
        connection_namespace_immutable(),
    ]))]
    pub connection_ref: SharedRef,
    /// The name in Temporal, unique in the Service: letters, digits and hyphens. Immutable.
    #[schemars(length(min = 1), extend("x-kubernetes-validations" = [immutable("name")]))]
    pub name: String,
    /// The Namespace resource whose workers serve the endpoint. Needs `taskQueue`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-kubernetes-validations" = [name_required("namespaceRef")]))]
    pub namespace_ref: Option<LocalRef>,
    /// The namespace's name in Temporal, in place of `namespaceRef`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1000))]
    pub temporal_namespace: Option<String>,
    /// The task queue that those workers poll.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1))]
    pub task_queue: Option<String>,
    /// An external `http` or `https` target, in place of `namespaceRef` and `taskQueue`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern("^https?://."))]
    pub url: Option<String>,
    /// Markdown. Unmanaged when omitted; an empty string removes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// On Temporal Cloud, the namespaces that may call the endpoint, by Temporal name or by ID.
    /// Unmanaged when omitted; an empty list allows none, as on a new endpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 1000), inner(length(min = 1)))]
    #[schemars(extend("x-kubernetes-list-type" = "set"))]
    pub allowed_caller_namespaces: Option<Vec<String>>,
    /// `Delete` and `Purge` remove an endpoint that this resource created when the resource is
    /// deleted. `Orphan` leaves it.
    #[serde(default)]
    pub deletion_policy: DeletionPolicy,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EndpointDetails {
    /// The server's ID for the endpoint. It does not prove ownership.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endpoint_id: Option<String>,
}
