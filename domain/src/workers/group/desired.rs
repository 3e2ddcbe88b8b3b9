//! Checks what a spec says of each Deployment, and gives it one form whichever field declared it.

use std::collections::BTreeMap;

use k8s_openapi::api::apps::v1::DeploymentStrategy;
use k8s_openapi::api::core::v1::PodTemplateSpec;
use serde::Serialize;

use super::labels;
use super::spec::{DeclaredQueue, GROUP_NAME, GROUP_TEMPLATE, ONLY_GROUPS, WorkerGroup};
use crate::workers::naming;
use crate::workers::scaling::spec::{DesiredScaling, NEEDS_QUEUES, ONE_SIZE};
use crate::workers::spec::{DeploymentOptions, ONE_COUNT, ONE_TEMPLATE, WorkerDeploymentSpec};

#[derive(Clone, Debug)]
pub struct DesiredGroup<'a> {
    /// This is `None` for the one group of a worker that declares none.
    pub name: Option<&'a str>,
    pub template: &'a PodTemplateSpec,
    pub template_hash: String,
    pub replicas: Option<i32>,
    pub draining_replicas: Option<i32>,
    pub autoscaling: Option<DesiredScaling>,
    pub settings: DeploymentSettings,
    pub labels: &'a BTreeMap<String, String>,
    pub task_queues: &'a [DeclaredQueue],
}

/// What can change on a Deployment without restarting a pod. The field names feed a stored hash.
#[derive(Clone, Debug, Serialize)]
pub struct DeploymentSettings {
    pub min_ready_seconds: Option<i32>,
    pub progress_deadline_seconds: Option<i32>,
    pub revision_history_limit: Option<i32>,
    pub strategy: Option<DeploymentStrategy>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
}

impl DeploymentSettings {
    fn of(spec: &WorkerDeploymentSpec, nested: Option<&DeploymentOptions>) -> Self {
        let min_ready_seconds = nested.and_then(|d| d.min_ready_seconds);
        let deadline = nested.and_then(|d| d.progress_deadline_seconds);
        Self {
            min_ready_seconds: min_ready_seconds.or(spec.min_ready_seconds),
            progress_deadline_seconds: deadline.or(spec.progress_deadline_seconds),
            revision_history_limit: nested.and_then(|d| d.revision_history_limit),
            strategy: nested.and_then(|d| d.strategy.clone()),
            paused: nested.is_some_and(|d| d.paused == Some(true)),
        }
    }
}

impl<'a> DesiredGroup<'a> {
    /// Returns at least one group. They are sorted by name, so their order makes no new build.
    pub(crate) fn all_of(spec: &'a WorkerDeploymentSpec) -> Result<Vec<Self>, String> {
        if spec.worker_groups.is_empty() {
            return Ok(vec![Self::unnamed(spec)?.checked()?]);
        }
        if spec.template.is_some()
            || spec.replicas.is_some()
            || spec.autoscaling.is_some()
            || spec.deployment.is_some()
            || spec.draining_deployment.is_some()
            || !spec.deployment_labels.is_empty()
        {
            return Err(ONLY_GROUPS.into());
        }
        let mut by_name = BTreeMap::new();
        for group in &spec.worker_groups {
            let name = &group.name;
            let desired = Self::named(spec, group).and_then(Self::checked);
            let desired = desired.map_err(|cause| format!("in group {name:?}, {cause}"))?;
            if by_name.insert(name, desired).is_some() {
                return Err(format!("two groups are named {name:?}; rename one"));
            }
        }
        Ok(by_name.into_values().collect())
    }

    fn unnamed(spec: &'a WorkerDeploymentSpec) -> Result<Self, String> {
        let nested = spec.deployment.as_ref();
        let nested_template = nested.and_then(|d| d.template.as_deref());
        let template = spec.template.as_deref().xor(nested_template);
        let template = template.ok_or(ONE_TEMPLATE)?;
        let nested_replicas = nested.and_then(|d| d.replicas);
        if spec.replicas.is_some() && nested_replicas.is_some() {
            return Err(ONE_COUNT.into());
        }
        Ok(Self {
            name: None,
            template,
            template_hash: naming::template_hash(template),
            replicas: spec.replicas.or(nested_replicas),
            draining_replicas: spec.draining_deployment.as_ref().and_then(|d| d.replicas),
            autoscaling: spec
                .autoscaling
                .as_ref()
                .map(DesiredScaling::of)
                .transpose()?,
            settings: DeploymentSettings::of(spec, nested),
            labels: &spec.deployment_labels,
            task_queues: &[],
        })
    }

    fn named(spec: &WorkerDeploymentSpec, group: &'a WorkerGroup) -> Result<Self, String> {
        let name = group.name.as_str();
        let is_dns_label = naming::is_build_id(name) && naming::dns(name) == name;
        if !is_dns_label || name.len() > 24 || name == "default" {
            return Err(GROUP_NAME.into());
        }
        let template = group.deployment.template.as_deref().ok_or(GROUP_TEMPLATE)?;
        Ok(Self {
            name: Some(name),
            template,
            template_hash: naming::template_hash(template),
            replicas: group.deployment.replicas,
            draining_replicas: group.draining_deployment.as_ref().and_then(|d| d.replicas),
            autoscaling: group
                .autoscaling
                .as_ref()
                .map(DesiredScaling::of)
                .transpose()?,
            settings: DeploymentSettings::of(spec, Some(&group.deployment)),
            labels: &group.deployment_labels,
            task_queues: &group.task_queues,
        })
    }

    fn checked(self) -> Result<Self, String> {
        let pod = self.template.spec.as_ref();
        if pod.is_none_or(|pod| pod.containers.is_empty()) {
            return Err("the pod template needs at least one container".into());
        }
        if self.draining_replicas.is_some_and(|count| count < 1) {
            return Err("drainingDeployment.replicas must be at least 1".into());
        }
        if self.autoscaling.is_some() && self.replicas.is_some() {
            return Err(ONE_SIZE.into());
        }
        if self.autoscaling.is_some() && self.name.is_some() && self.task_queues.is_empty() {
            return Err(NEEDS_QUEUES.into());
        }
        labels::check(self.labels)?;
        Ok(self)
    }
}
