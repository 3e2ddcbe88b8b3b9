//! The spec of a worker group, and the fields that a worker without groups shares with it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::labels;
use crate::schema::rule;
use crate::workers::live::{QueueKind, TaskQueue};
use crate::workers::scaling::spec::{Autoscaling, NEEDS_QUEUES, ONE_SIZE};
use crate::workers::spec::DeploymentOptions;

pub(crate) const ONLY_GROUPS: &str = "with workerGroups, give template, replicas, autoscaling, \
    deployment, drainingDeployment and deploymentLabels in each group, and not at the top";
pub(super) const GROUP_TEMPLATE: &str = "each group needs deployment.template";
pub(super) const GROUP_NAME: &str =
    "a group's name must be a DNS label of at most 24 characters, and not default";

/// A part of every build, with a Deployment of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule("self.name != 'default'", GROUP_NAME),
    rule("has(self.deployment.template)", GROUP_TEMPLATE),
    rule("!has(self.autoscaling) || !has(self.deployment.replicas)", ONE_SIZE),
    rule("!has(self.autoscaling) || (has(self.taskQueues) && size(self.taskQueues) > 0)", NEEDS_QUEUES),
]))]
pub struct WorkerGroup {
    /// A DNS label other than `default`.
    #[schemars(length(max = 24), regex(pattern = r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))]
    pub name: String,
    /// The group's pods, in the shape of a Deployment's spec.
    pub deployment: DeploymentOptions,
    /// In place of `deployment.replicas`: sizes the group from its `taskQueues`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub autoscaling: Option<Autoscaling>,
    /// The group's size in a build that is draining.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draining_deployment: Option<DrainingDeployment>,
    /// Labels for the group's Deployment in every build. A change restarts no pod.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("x-kubernetes-validations" = [labels::schema_rule()]))]
    pub deployment_labels: BTreeMap<String, String>,
    /// The task queues that the group polls. A build takes no traffic until it has them all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 100))]
    pub task_queues: Vec<DeclaredQueue>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DrainingDeployment {
    /// The pods of a draining version. It applies only while `replicas` is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = i32::MAX))]
    pub replicas: Option<i32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DeclaredQueue {
    /// The task queue.
    #[schemars(length(min = 1, max = 1000))]
    pub name: String,
    /// The types of task that are polled from it. Omitted, any one will do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 3))]
    pub types: Vec<QueueKind>,
}

impl DeclaredQueue {
    pub(crate) fn covers(&self, queue: &TaskQueue) -> bool {
        self.name == queue.name && (self.types.is_empty() || self.types.contains(&queue.kind))
    }

    /// Describes what a version with these task queues lacks of this one.
    pub(crate) fn missing_from(&self, listed: &[TaskQueue]) -> Option<String> {
        let named = listed.iter().filter(|queue| queue.name == self.name);
        let kinds = Vec::from_iter(named.map(|queue| queue.kind));
        match self.types.iter().find(|kind| !kinds.contains(*kind)) {
            Some(kind) => Some(format!("{:?} ({kind:?})", self.name)),
            None => kinds.is_empty().then(|| format!("{:?}", self.name)),
        }
    }
}
