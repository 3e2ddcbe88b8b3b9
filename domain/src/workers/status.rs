//! The status of WorkerDeployment and TemporalWorkerDeployment.

use base64::Engine;
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::analysis::AnalysisReport;
use super::rollout_record::{Abort, RolloutRecord};
use super::scaling::Scaling;
use super::verb::VerbReport;
use crate::condition::{ConditionUpdate, Conditions, READY, RECONCILING, Truth};
use crate::connection::reference::ConnectionRef;
use crate::reason::Reason;
use crate::resource::Status;

pub(crate) const PROGRESSING: &str = "Progressing";
pub(crate) const CONNECTION_HEALTHY: &str = "ConnectionHealthy";
pub(crate) const ROLLOUT_COMPLETE: &str = "RolloutComplete";
pub const CURRENT_VERSION_HEALTHY: &str = "CurrentVersionHealthy";

const CONNECTION_FAILURES: [Reason; 5] = [
    Reason::ClusterConnectionUnsupported,
    Reason::ConnectionNotFound,
    Reason::AuthSecretInvalid,
    Reason::TemporalClientCreationFailed,
    Reason::TemporalStateFetchFailed,
];

/// What the operator last saw.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkerDeploymentStatus {
    /// The build of the present template.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_version: Option<VersionReport>,
    /// The build that takes new work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current_version: Option<VersionReport>,
    /// Every other build of this resource, until it has gone from Kubernetes and from Temporal.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deprecated_versions: Vec<VersionReport>,
    /// The builds that have pinned workflows and no Deployment.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stranded_versions: Vec<String>,
    /// Deployments that have this worker's labels and are not its versions. They are left alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored_deployments: Vec<String>,
    /// What the rollout or the deletion waits for. The `Ready` condition has the details.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting_for: Option<WaitingFor>,
    /// Who has taken over the routing, while the operator holds back a change for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub routing_held_by: Option<String>,
    /// What became of each annotation that steers the rollout.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub verbs: Vec<VerbReport>,
    /// Temporal's token for the routing, in base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version_conflict_token: Option<String>,
    /// Who last changed the Worker Deployment in Temporal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_modifier_identity: Option<String>,
    /// The only identity from which Temporal takes routing changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manager_identity: Option<String>,
    /// How many versions Temporal lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version_count: Option<i32>,
    /// The `connectionRef` through which the operator last read Temporal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_connection_ref: Option<ConnectionRef>,
    /// The generation of the spec that the last pass saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    #[serde(default, skip_serializing_if = "Conditions::is_empty")]
    pub conditions: Conditions,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VersionReport {
    /// The build.
    #[serde(rename = "buildID")]
    pub build_id: String,
    /// Its state in Temporal.
    pub status: VersionStatus,
    /// Since when its Deployments are all available.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub healthy_since: Option<Time>,
    /// Its Deployment, if it has one and no groups.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deployment: Option<DeploymentRef>,
    /// Its groups, in place of `deployment`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub worker_groups: Vec<GroupReport>,
    /// How many pods it is meant to have, in all groups.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<i32>,
    /// How many of its pods are available.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub available_replicas: Option<i32>,
    /// The connection that its pods use. A draining version keeps its own when `connectionRef` changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connection: Option<String>,
    /// The size that `autoscaling` gives it, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scaling: Option<Scaling>,
    /// The autoscaler that holds its replica count. Without one, `spec.replicas` does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub autoscaler: Option<String>,
    /// When its autoscaler went. For 30 seconds after that, the count is not lowered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub autoscaler_removed_at: Option<Time>,
    /// The task queues that it polls. Only for a target that is not current.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub task_queues: Vec<TaskQueueName>,
    /// How many task queues it has, once that is near Temporal's default limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_queue_count: Option<i32>,
    /// The gate's runs. Only for a target that is not current.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub test_workflows: Vec<TestWorkflow>,
    /// Temporal may hold a gate run of this build whose input came from a Secret. The operator deletes it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub gate_run_to_delete: bool,
    /// How its results compare with those of the build before. Only for the target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub analysis: Option<AnalysisReport>,
    /// What people and the analysis have decided about it. The version's metadata has the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rollout: Option<RolloutRecord>,
    /// Its share of new workflows, while it ramps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ramp_percentage: Option<f32>,
    /// When its ramp began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ramping_since: Option<Time>,
    /// When its ramp last changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ramp_last_modified_at: Option<Time>,
    /// When it stopped taking new work. Only for a deprecated or aborted version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draining_since: Option<Time>,
    /// About how many open workflows are pinned to it. Only for a deprecated or aborted version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned_workflows: Option<i64>,
    /// Why no pod serves the workflows that are pinned to it. Only for a deprecated or aborted version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unserved: Option<String>,
    /// The images that were changed by hand, each as `container=image` or `group/container=image`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed_images: Vec<String>,
    /// When its sunset delays began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drained_since: Option<Time>,
    /// It has drained, has no pods, and no workflow is known to be pinned to it. Only for a deprecated version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eligible_for_deletion: Option<bool>,
    /// Why a version that is due to go is still here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GroupReport {
    /// The group.
    pub name: String,
    /// Its Deployment, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deployment: Option<DeploymentRef>,
    /// Since when its Deployment is available.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub healthy_since: Option<Time>,
    /// How many pods its Deployment is meant to have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<i32>,
    /// How many of its pods are available.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub available_replicas: Option<i32>,
    /// The size that `autoscaling` gives it, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scaling: Option<Scaling>,
    /// The autoscaler that holds its replica count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub autoscaler: Option<String>,
    /// When its autoscaler went. For 30 seconds after that, the count is not lowered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub autoscaler_removed_at: Option<Time>,
}

impl VersionReport {
    pub fn deployments(&self) -> impl Iterator<Item = &DeploymentRef> {
        let of_groups = self.worker_groups.iter().flat_map(|it| &it.deployment);
        self.deployment.iter().chain(of_groups)
    }

    pub fn abort(&self) -> Option<&Abort> {
        self.rollout.as_ref()?.abort.as_ref()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct DeploymentRef {
    pub api_version: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub uid: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskQueueName {
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TestWorkflow {
    #[serde(rename = "workflowID")]
    pub workflow_id: String,
    #[serde(rename = "runID")]
    pub run_id: String,
    pub status: RunStatus,
    pub task_queue: String,
    /// Why the run did not complete, or why a task of an open run failed. Values from a Secret are hidden.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl TestWorkflow {
    pub(crate) fn has_failed(&self) -> bool {
        !matches!(self.status, RunStatus::Running | RunStatus::Completed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum RunStatus {
    Running,
    Completed,
    Failed,
    Canceled,
    Terminated,
    TimedOut,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum VersionStatus {
    #[default]
    #[serde(alias = "")]
    NotRegistered,
    Created,
    Inactive,
    Ramping,
    Current,
    Draining,
    Drained,
}

impl VersionStatus {
    pub fn takes_new_work(self) -> bool {
        matches!(self, Self::Current | Self::Ramping)
    }

    /// Whether Temporal itself says that it may still route work here.
    pub fn may_get_work(self) -> bool {
        self.takes_new_work() || self == Self::Draining
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum WaitingFor {
    Pods,
    ImagePull,
    Autoscaler,
    Pollers,
    Gate,
    NewBuild,
    Promotion,
    Pause,
    Analysis,
    Resume,
    Routing,
    Handback,
    PinnedWorkflows,
    Cleanup,
}

impl WorkerDeploymentStatus {
    /// Whether Temporal listed any of the worker's builds when it was last asked.
    pub fn has_registered(&self) -> bool {
        self.versions()
            .any(|version| version.status != VersionStatus::NotRegistered)
    }

    /// Whether a rollout waits for something that only a call to Temporal can show or do.
    pub fn is_mid_rollout(&self) -> bool {
        use WaitingFor::{Analysis, Gate, Pause, Pollers, Routing};
        matches!(
            self.waiting_for,
            Some(Pollers | Gate | Pause | Analysis | Routing)
        )
    }

    pub fn versions(&self) -> impl Iterator<Item = &VersionReport> {
        self.target_version
            .iter()
            .chain(&self.current_version)
            .chain(&self.deprecated_versions)
    }

    pub fn version(&self, build_id: &str) -> Option<&VersionReport> {
        self.versions().find(|version| version.build_id == build_id)
    }

    /// Returns what `CurrentVersionHealthy` says.
    pub(crate) fn health(&self) -> Option<ConditionUpdate> {
        let health = self.conditions.get(CURRENT_VERSION_HEALTHY)?;
        let mut reasons = Reason::ALL.iter();
        let reason = *reasons.find(|reason| reason.as_str() == health.reason)?;
        Some(match health.status {
            Truth::True => ConditionUpdate::success(reason, &health.message),
            _ => ConditionUpdate::failure(reason, &health.message),
        })
    }

    /// Returns what `Progressing` says. Once the target is current, its reason is that of the pollers.
    fn progress(&self, ready: &ConditionUpdate) -> ConditionUpdate {
        use Reason::*;
        let of_pollers = self.health().filter(|health| {
            ready.reason == RolloutComplete
                && matches!(health.reason, ActivePollers | PollerStatusUnknown)
        });
        ConditionUpdate {
            holds: matches!(
                ready.reason,
                Ramping
                    | WaitingForPromotion
                    | WaitingForPollers
                    | WaitingForPods
                    | Deleting
                    | Reason::WaitingForConfigMaps
            ),
            ..of_pollers.unwrap_or_else(|| ready.clone())
        }
    }

    /// The builds that this resource runs or ran. The current one may be someone else's.
    pub(crate) fn own_builds(&self) -> impl Iterator<Item = &str> {
        let current = self
            .current_version
            .iter()
            .filter(|version| version.deployments().next().is_some());
        let all = self
            .target_version
            .iter()
            .chain(current)
            .chain(&self.deprecated_versions);
        all.map(|version| version.build_id.as_str())
    }
}

impl Status for WorkerDeploymentStatus {
    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn set_ready(&mut self, ready: &ConditionUpdate, generation: i64, now: Timestamp) {
        if CONNECTION_FAILURES.contains(&ready.reason) {
            self.conditions
                .set(CONNECTION_HEALTHY, ready, generation, now);
        }
        self.observed_generation = Some(generation);
        if self.stays_failed(ready, generation) {
            self.conditions.set(READY, ready, generation, now);
            self.conditions.remove(RECONCILING);
        } else {
            self.conditions.set_readiness(ready, generation, now);
        }
        let progress = self.progress(ready);
        self.conditions.set(PROGRESSING, &progress, generation, now);
    }
}

pub(super) fn encode_token(token: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(token)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::condition::STALLED;

    #[test]
    fn a_rollout_or_a_deletion_that_takes_its_course_is_progress_and_no_failure() {
        let cases = [
            (Reason::Ramping, Truth::True),
            (Reason::Deleting, Truth::True),
            (Reason::WorkStranded, Truth::False),
        ];
        for (reason, progressing) in cases {
            let (mut status, ready) = (
                WorkerDeploymentStatus::default(),
                ConditionUpdate::failure(reason, ""),
            );
            status.set_ready(&ready, 1, Timestamp::UNIX_EPOCH);
            assert_eq!(
                status.conditions.get(PROGRESSING).unwrap().status,
                progressing
            );
            assert_eq!(ready.is_failure(), progressing == Truth::False);
        }
    }

    /// Tools that wait for a resource read these by name, and take `Stalled` as a failure.
    #[test]
    fn a_failure_is_stalled_only_where_the_spec_must_change() {
        let (yes, no) = (Some(Truth::True), Some(Truth::False));
        let read = |status: &WorkerDeploymentStatus| {
            [READY, STALLED, RECONCILING, CONNECTION_HEALTHY]
                .map(|kind| Some(status.conditions.get(kind)?.status))
        };
        let steps = [
            (Reason::InvalidSpec, [no, yes, None, None]),
            (Reason::TemporalStateFetchFailed, [no, None, yes, no]),
        ];
        let (mut status, now) = (WorkerDeploymentStatus::default(), Timestamp::UNIX_EPOCH);
        for (reason, expected) in steps {
            status.set_ready(&ConditionUpdate::failure(reason, ""), 1, now);
            assert_eq!(read(&status), expected, "{reason}");
        }
        let ready = ConditionUpdate::success(Reason::RolloutComplete, "");
        status.set_ready(&ready, 2, now);
        assert_eq!(read(&status)[..3], [yes, None, None]);
        assert_eq!(status.observed_generation, Some(2));
    }

    #[test]
    fn a_worker_has_registered_only_once_temporal_lists_a_build() {
        for (status, expected) in [
            (VersionStatus::NotRegistered, false),
            (VersionStatus::Draining, true),
        ] {
            let worker = WorkerDeploymentStatus {
                target_version: Some(VersionReport {
                    status,
                    ..VersionReport::default()
                }),
                ..WorkerDeploymentStatus::default()
            };
            assert_eq!(worker.has_registered(), expected, "{status:?}");
        }
    }
}
