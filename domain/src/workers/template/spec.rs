//! The spec of WorkerResourceTemplate.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::resource::NameRef;
use crate::schema::rule;
use crate::workers::status::VersionStatus;

pub(super) const ONE_PARENT: &str =
    "give exactly one of workerDeploymentRef and temporalWorkerDeploymentRef";
const SAME_PARENT: &str = "the worker that a template names is immutable; create another template";

/// The schema itself makes the template's type immutable, so that this needs no webhook.
fn any_object(_: &mut SchemaGenerator) -> Schema {
    let fixed = |field: &str| {
        let message =
            format!("template.{field} is immutable; delete the template and create another");
        rule(
            &format!(
                "!has(oldSelf.{field}) || (has(self.{field}) && self.{field} == oldSelf.{field})"
            ),
            &message,
        )
    };
    json_schema!({
        "type": "object",
        "x-kubernetes-preserve-unknown-fields": true,
        "properties": {
            "apiVersion": {"type": "string", "maxLength": 317, "description": "The API version of the copies."},
            "kind": {"type": "string", "maxLength": 63, "description": "The kind of the copies."},
        },
        "x-kubernetes-validations": [fixed("apiVersion"), fixed("kind")],
    })
}

/// An object, such as an autoscaler, of which each version of a worker gets a copy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule("has(self.workerDeploymentRef) != has(self.temporalWorkerDeploymentRef)", ONE_PARENT),
    rule(
        "(has(self.workerDeploymentRef) ? self.workerDeploymentRef.name : \
         has(self.temporalWorkerDeploymentRef) ? self.temporalWorkerDeploymentRef.name : '') == \
         (has(oldSelf.workerDeploymentRef) ? oldSelf.workerDeploymentRef.name : \
         oldSelf.temporalWorkerDeploymentRef.name)",
        SAME_PARENT,
    ),
]))]
pub struct WorkerResourceTemplateSpec {
    /// Any namespaced object of an allowed kind, without a name or a namespace.
    #[schemars(schema_with = "any_object")]
    pub template: Value,
    /// The worker, of either kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worker_deployment_ref: Option<NameRef>,
    /// The older spelling of `workerDeploymentRef`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temporal_worker_deployment_ref: Option<NameRef>,
    /// The group whose Deployments get a copy. Omitted, only builds that have no groups get one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 24))]
    pub worker_group: Option<String>,
    /// Only versions in one of these states get a copy. Omitted or empty, all do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub version_statuses: Vec<VersionStatus>,
}

impl WorkerResourceTemplateSpec {
    pub(crate) fn parent(&self) -> Option<&str> {
        let named = self
            .worker_deployment_ref
            .as_ref()
            .xor(self.temporal_worker_deployment_ref.as_ref());
        named.map(|parent| parent.name.as_str())
    }

    /// Returns an empty string if the template has none.
    pub fn api_version(&self) -> &str {
        self.template["apiVersion"].as_str().unwrap_or_default()
    }

    /// Returns an empty string if the template has none.
    pub fn kind(&self) -> &str {
        self.template["kind"].as_str().unwrap_or_default()
    }
}
