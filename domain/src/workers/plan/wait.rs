//! What a rollout or a deletion waits for, and how the status says it.

use jiff::Timestamp;

use super::Observed;
use crate::workers::SKIP_DRAIN;
use crate::workers::live::LiveDeployment;
use crate::workers::status::{TestWorkflow, WaitingFor};
use crate::workers::trouble::PodTrouble;

/// Temporal's default limit on the versions of one Worker Deployment.
const VERSION_LIMIT: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub enum Wait {
    Pods(Option<PodTrouble>),
    PodsRefused(String),
    Zero {
        autoscaler: Option<String>,
    },
    Pollers,
    Registration,
    Gate,
    GateWithoutQueue,
    GateFailed(TestWorkflow),
    Promotion,
    Pause {
        percentage: u8,
        until: Timestamp,
        unshared_queues: Vec<String>,
    },
    Routing,
    Handback {
        holder: String,
        is_manager: bool,
    },
    Withdrawal {
        holder: String,
    },
    Drain(Vec<String>),
    Records,
}

impl Wait {
    pub fn category(&self) -> WaitingFor {
        match self {
            Self::Pods(Some(PodTrouble::ImagePull { .. })) => WaitingFor::ImagePull,
            Self::Zero {
                autoscaler: Some(_),
            } => WaitingFor::Autoscaler,
            Self::Pods(_) | Self::PodsRefused(_) | Self::Zero { .. } => WaitingFor::Pods,
            Self::Pollers | Self::Registration => WaitingFor::Pollers,
            Self::Gate | Self::GateWithoutQueue => WaitingFor::Gate,
            Self::GateFailed(_) => WaitingFor::NewBuild,
            Self::Promotion => WaitingFor::Promotion,
            Self::Pause { .. } => WaitingFor::Pause,
            Self::Routing => WaitingFor::Routing,
            Self::Handback { .. } | Self::Withdrawal { .. } => WaitingFor::Handback,
            Self::Drain(_) => WaitingFor::PinnedWorkflows,
            Self::Records => WaitingFor::Cleanup,
        }
    }

    pub fn message(&self, seen: &Observed) -> String {
        let (name, build) = (seen.name, seen.target().unwrap_or_default());
        let cli = "temporal worker deployment";
        let skip =
            format!("To stop the workers now, annotate this resource with {SKIP_DRAIN}=true.");
        match self {
            Self::Pods(None) => format!("Waiting for the pods of build {build} to be ready."),
            Self::Pods(Some(trouble)) => {
                format!("The pods of build {build} are not ready: {trouble}.")
            }
            Self::PodsRefused(why) => {
                format!("Kubernetes creates no pods for build {build}: {why}")
            }
            Self::Zero {
                autoscaler: Some(autoscaler),
            } => format!(
                "{autoscaler} holds build {build} at zero replicas, so it never polls and cannot take \
                 traffic. Give the autoscaler a minimum of 1."
            ),
            Self::Zero { autoscaler: None } => {
                format!("Build {build} has zero replicas, so it never polls. Raise replicas.")
            }
            Self::Pollers if is_at_version_limit(seen) => format!(
                "Temporal has not registered build {build}, and already lists {VERSION_LIMIT} versions, its \
                 default limit. Finish or move the workflows that are pinned to old builds."
            ),
            Self::Pollers => format!(
                "Temporal sees no worker of build {build} polling. The worker must turn versioning on, with \
                 the values of TEMPORAL_DEPLOYMENT_NAME and TEMPORAL_WORKER_BUILD_ID."
            ),
            Self::Registration => format!(
                "Build {build} has begun to poll. Waiting for all of its task queues to register."
            ),
            Self::Gate => format!("Waiting for the gate workflow to complete on build {build}."),
            Self::GateWithoutQueue => format!(
                "Build {build} polls no workflow task queue, so the gate cannot run. Register the gate \
                 workflow in the worker, or remove rollout.gate."
            ),
            Self::GateFailed(run) => {
                let mut message = format!(
                    "The gate workflow {} ended as {:?}, so build {build} takes no traffic. Roll out \
                     another build, or go back to the last one.",
                    run.workflow_id, run.status
                );
                if seen.has_secret_gate {
                    message += &format!(
                        " Once a run with input from a Secret is deleted, its error is in the version's \
                         metadata: {cli} describe-version --deployment-name {name} --build-id {build}"
                    );
                }
                message
            }
            Self::Promotion => format!(
                "Build {build} is ready. To promote it: {cli} set-current-version --deployment-name {name} \
                 --build-id {build}"
            ),
            Self::Pause {
                percentage,
                until,
                unshared_queues,
            } => {
                let mut message = format!(
                    "Build {build} takes {percentage}% of new workflows. The next step is due at {until}."
                );
                if !unshared_queues.is_empty() {
                    message += &format!(
                        " No unversioned worker polls task queue {}, so the rest of the new work there \
                         waits for a later step.",
                        unshared_queues.join(", ")
                    );
                }
                message
            }
            Self::Routing => "Changing the routing in Temporal.".into(),
            Self::Handback {
                holder,
                is_manager: true,
            } => format!(
                "{holder} manages the routing, so the operator leaves it alone. To hand it back: {cli} \
                 manager-identity unset --deployment-name {name}"
            ),
            Self::Handback {
                holder,
                is_manager: false,
            } => format!(
                "{holder} changed the routing by hand, so the operator leaves it alone until the template \
                 changes. To hand it back sooner: {cli} manager-identity set --deployment-name {name} \
                 --manager-identity {}",
                seen.identity
            ),
            Self::Withdrawal { holder } => format!(
                "Temporal still sends new work to these workers, and {holder} manages the routing. Route it \
                 elsewhere, or run: {cli} manager-identity unset --deployment-name {name}. {skip}"
            ),
            Self::Drain(builds) => format!(
                "Waiting for Temporal to find no open workflow pinned to {}. {skip}",
                builds.join(", ")
            ),
            Self::Records => {
                "Removing the workers and their versions. Temporal lets a version be deleted \
                              about five minutes after its last poll."
                    .into()
            }
        }
    }
}

fn is_at_version_limit(seen: &Observed) -> bool {
    let unregistered =
        |live: &LiveDeployment| seen.target().and_then(|t| live.version(t)).is_none();
    seen.live
        .is_some_and(|live| live.versions.len() >= VERSION_LIMIT && unregistered(live))
}
