//! What we read from a pool's StatefulSet.

use serde::Deserialize;
use serde_json::{Value, json};

use super::spec::{RetentionPolicy, WorkerPoolSpec};
use crate::workers::child::Child;

pub(crate) const POOL_LABEL: &str = "temporal.io/worker-pool";
pub(super) const POLICY: &str = "persistentVolumeClaimRetentionPolicy";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveSet {
    pub uid: String,
    pub deleting: bool,
    pub replicas: i32,
    pub retention: RetentionPolicy,
    /// Whether Kubernetes has acted on the StatefulSet's present spec.
    pub observed: bool,
    pub pods: i32,
    pub ready: i32,
    pub updated: i32,
}

impl LiveSet {
    pub fn of(child: &Child) -> Self {
        let set = child.content();
        let (spec, status) = (&set["spec"], &set["status"]);
        let count = |value: &Value| i32::deserialize(value).unwrap_or_default();
        Self {
            uid: child.uid.clone(),
            deleting: child.deleting,
            replicas: count(&spec["replicas"]),
            retention: RetentionPolicy::deserialize(&spec[POLICY]).unwrap_or_default(),
            observed: status["observedGeneration"].as_i64()
                >= set["metadata"]["generation"].as_i64(),
            pods: count(&status["replicas"]),
            ready: count(&status["readyReplicas"]),
            updated: count(&status["updatedReplicas"]),
        }
    }

    /// Returns the merge patch that sets the policy and the count, if either differs. They decide
    /// whether a disk is deleted, and need neither a connection nor a valid pod template.
    pub(crate) fn policy_patch(&self, spec: &WorkerPoolSpec) -> Option<Value> {
        let differs = self.retention != spec.retention() || self.replicas != spec.replicas;
        differs.then(|| json!({"spec": {"replicas": spec.replicas, POLICY: spec.retention()}}))
    }

    pub fn is_settled(&self) -> bool {
        self.observed && [self.pods, self.ready, self.updated] == [self.replicas; 3]
    }
}
