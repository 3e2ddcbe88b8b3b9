//! The status of WorkerPool.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::condition::{ConditionUpdate, Conditions};
use crate::reason::Reason;
use crate::resource::{Key, Status};
use crate::workers::pod_failure::PodFailure;
use crate::workers::pool::live::{LiveSet, POOL_LABEL};
use crate::workers::pool::service::PoolService;

/// What the operator last saw.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkerPoolStatus {
    /// The pods that exist.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<i32>,
    /// The pods that are ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready_replicas: Option<i32>,
    /// The pods that run the present template.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_replicas: Option<i32>,
    /// The label selector of the pods, for autoscalers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    /// True while deleting the pool may delete a disk.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub owns_disks: bool,
    /// Where the pods were last sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<PoolService>,
    /// Opaque: what was last applied to the StatefulSet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stateful_set_hash: Option<String>,
    /// Opaque: what was last applied to the Service.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service_hash: Option<String>,
    /// The generation of the spec that the last pass saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    #[serde(default, skip_serializing_if = "Conditions::is_empty")]
    pub conditions: Conditions,
}

impl WorkerPoolStatus {
    pub fn count(&mut self, pool: &str, set: &LiveSet) {
        self.replicas = Some(set.pods);
        self.ready_replicas = Some(set.ready);
        self.updated_replicas = Some(set.updated);
        self.selector = Some(format!("{POOL_LABEL}={pool}"));
    }
}

pub fn readiness(pool: &Key, set: &LiveSet, failure: Option<&PodFailure>) -> ConditionUpdate {
    let LiveSet {
        replicas,
        pods,
        ready,
        updated,
        ..
    } = set;
    if set.is_settled() {
        return ConditionUpdate::success(
            Reason::PodsReady,
            "Every pod runs the present template and is ready.",
        );
    }
    let message = match failure {
        _ if !set.observed => "Kubernetes has not acted on the last change yet.".into(),
        Some(PodFailure::Unschedulable) => {
            "A pod cannot be scheduled: no node can take it, or one of its PersistentVolumeClaims is not bound.".into()
        }
        Some(failure) if updated < pods => format!(
            "The pods are not ready: {failure}. Once the template is right, delete any pod that is stuck on an older one."
        ),
        Some(failure) => format!("The pods are not ready: {failure}."),
        None if pods < replicas => {
            let Key { namespace, name } = pool;
            format!("{pods} of {replicas} pods exist. If that lasts, `kubectl describe statefulset {name} --namespace {namespace}` says why.")
        }
        None if pods > replicas => format!("Scaling down from {pods} pods to {replicas}."),
        None => format!("Of {replicas} pods, {ready} are ready and {updated} run the present template."),
    };
    ConditionUpdate::failure(Reason::WaitingForPods, message)
}

impl Status for WorkerPoolStatus {
    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn set_ready(&mut self, ready: &ConditionUpdate, generation: i64, now: Timestamp) {
        self.observed_generation = Some(generation);
        self.conditions.set_readiness(ready, generation, now);
    }
}
