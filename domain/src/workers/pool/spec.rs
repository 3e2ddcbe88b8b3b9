//! The spec of WorkerPool.

use k8s_openapi::api::core::v1::{PersistentVolumeClaim, PodTemplateSpec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::connection::reference::{ConnectionRef, one_form};
use crate::schema::rule;
use crate::workers::merge_keys::merge_by_key;
use crate::workers::pod_schema::{like_a_deployment, with_pod_rules};
use crate::workers::spec::undescribed;

/// A Service's name starts with a letter, and a pod's revision label adds 11 characters to its set's.
pub const NAME_PATTERN: &str = "^[a-z][-a-z0-9]{0,51}$";
pub const NAME_RULE: &str = "the name must start with a letter, and have at most 52 characters and no dot, as a StatefulSet and a Service get it";

const FIXED_CLAIMS: &str = "volumeClaimTemplates is immutable, as it is in a StatefulSet. To grow a disk, edit its \
                            PersistentVolumeClaim. For any other change, create a pool with another name";

/// CEL tells `creationTimestamp: null` from no such field, and generators write either. So the
/// second half lets claims pass that differ in nothing that shapes a disk.
const SAME_CLAIMS: &str = "(has(self.volumeClaimTemplates) ? self.volumeClaimTemplates : []) == \
    (has(oldSelf.volumeClaimTemplates) ? oldSelf.volumeClaimTemplates : []) || \
    (has(self.volumeClaimTemplates) && has(oldSelf.volumeClaimTemplates) && \
    self.volumeClaimTemplates.map(c, c.?spec) == \
    oldSelf.volumeClaimTemplates.map(c, c.?spec) && \
    self.volumeClaimTemplates.map(c, c.?metadata.?name) == \
    oldSelf.volumeClaimTemplates.map(c, c.?metadata.?name) && \
    self.volumeClaimTemplates.map(c, c.?metadata.?labels) == \
    oldSelf.volumeClaimTemplates.map(c, c.?metadata.?labels) && \
    self.volumeClaimTemplates.map(c, c.?metadata.?annotations) == \
    oldSelf.volumeClaimTemplates.map(c, c.?metadata.?annotations))";

/// Workers that have a disk each. They run as a StatefulSet, and are not versioned.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [rule(SAME_CLAIMS, FIXED_CLAIMS)]))]
pub struct WorkerPoolSpec {
    /// The number of pods. `kubectl scale` and autoscalers set it.
    #[serde(default = "one")]
    #[schemars(range(min = 0, max = i32::MAX))]
    pub replicas: i32,
    pub worker_options: PoolOptions,
    /// The pod template. A change rolls the pods in place.
    #[schemars(transform = undescribed, transform = merge_by_key, transform = like_a_deployment)]
    pub template: Box<PodTemplateSpec>,
    /// The disks of each pod. They cannot be changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64), transform = undescribed, transform = with_pod_rules)]
    pub volume_claim_templates: Vec<PersistentVolumeClaim>,
    /// When disks are deleted. Omitted, they never are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub persistent_volume_claim_retention_policy: Option<RetentionPolicy>,
}

fn one() -> i32 {
    1
}

/// Where the workers connect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PoolOptions {
    /// The connection, by `name` or by `objectRef`.
    #[schemars(extend("x-kubernetes-validations" = [one_form()]))]
    pub connection_ref: ConnectionRef,
    /// The Temporal namespace that the workers poll.
    #[schemars(length(min = 1, max = 1000))]
    pub temporal_namespace: String,
    /// Whether pods restart when a value that they get from the connection's Secrets changes.
    /// Omitted, they do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restart_on_credential_change: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RetentionPolicy {
    /// What becomes of the disks when the pool is deleted: Retain or Delete.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>", extend("x-kubernetes-validations" = [fate_rule("whenDeleted")]))]
    pub when_deleted: Option<Fate>,
    /// What becomes of a pod's disks when a scale-down removes the pod: Retain or Delete.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>", extend("x-kubernetes-validations" = [fate_rule("whenScaled")]))]
    pub when_scaled: Option<Fate>,
}

/// The schema has a rule and no enum, because an enum's refusal would offer the empty string as
/// a third choice.
fn fate_rule(field: &str) -> serde_json::Value {
    rule(
        "self in ['', 'Retain', 'Delete']",
        &format!("{field} must be Retain or Delete"),
    )
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Fate {
    #[default]
    #[serde(alias = "")]
    Retain,
    Delete,
}

impl WorkerPoolSpec {
    /// Both fields are always sent, so that removing one returns to Retain whoever wrote it last.
    pub fn retention(&self) -> RetentionPolicy {
        let given = self
            .persistent_volume_claim_retention_policy
            .unwrap_or_default();
        RetentionPolicy {
            when_deleted: Some(given.when_deleted.unwrap_or_default()),
            when_scaled: Some(given.when_scaled.unwrap_or_default()),
        }
    }

    pub fn deletes_disks_with_pool(&self) -> bool {
        self.retention().when_deleted == Some(Fate::Delete)
    }
}
