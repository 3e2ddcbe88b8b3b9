//! How the status words a phase. Nothing reads these sentences back.

use super::{Action, Facts, Observed, Phase};
use crate::condition::to_second;
use crate::workers::SKIP_DRAIN;
use crate::workers::live::{Poller, Route, TaskQueue};
use crate::workers::pod_failure::PodFailure;
use crate::workers::status::WaitingFor;

/// Temporal's default limit on the versions of one Worker Deployment.
const VERSION_LIMIT: usize = 100;

impl Phase {
    pub fn waiting_for(&self) -> Option<WaitingFor> {
        Some(match self {
            Self::AwaitingPods(Some(PodFailure::ImagePull { .. })) => WaitingFor::ImagePull,
            Self::ScaledToZero(Some(_)) => WaitingFor::Autoscaler,
            Self::Deploying | Self::ScaledToZero(None) => WaitingFor::Pods,
            Self::PodsRefused(_) | Self::AwaitingPods(_) => WaitingFor::Pods,
            Self::Unregistered | Self::Registering(_) | Self::AwaitingPollers => {
                WaitingFor::Pollers
            }
            Self::Gating | Self::GateWithoutQueue => WaitingFor::Gate,
            Self::GateFailed(_) => WaitingFor::NewBuild,
            Self::AwaitingPromotion => WaitingFor::Promotion,
            Self::Pausing { .. } => WaitingFor::Pause,
            Self::Routing(_) | Self::Withdrawing(_) | Self::Disclaiming => WaitingFor::Routing,
            Self::RoutingHeld(_) | Self::WithdrawalHeld => WaitingFor::Handback,
            Self::Draining(_) => WaitingFor::PinnedWorkflows,
            Self::CleaningUp => WaitingFor::Cleanup,
            Self::Complete | Self::Removed => return None,
        })
    }

    pub(super) fn message(&self, observed: &Observed, facts: &Facts) -> String {
        let (name, live) = (observed.name, observed.temporal());
        let build = observed.goal.target(observed.previous).unwrap_or_default();
        let is_at_limit = live.versions.len() >= VERSION_LIMIT && live.version(build).is_none();
        let cli = |verb| format!("temporal worker deployment {verb} --deployment-name {name}");
        let unset = cli("manager-identity unset");
        let skip =
            format!("To stop the workers now, annotate this resource with {SKIP_DRAIN}=true.");
        match self {
            Self::RoutingHeld(holder) if live.manager.is_empty() => format!(
                "{holder} changed the routing by hand, so the operator leaves it alone until the \
                 template changes. To hand it back sooner: {} --manager-identity {}",
                cli("manager-identity set"),
                observed.identity
            ),
            Self::RoutingHeld(holder) => format!(
                "{holder} manages the routing, so the operator leaves it alone. To hand it back: {unset}"
            ),
            Self::Deploying | Self::AwaitingPods(None) => {
                format!("Waiting for the pods of build {build} to be ready.")
            }
            Self::ScaledToZero(Some(autoscaler)) => format!(
                "{autoscaler} holds build {build} at zero replicas, so it never polls and cannot take \
                 traffic. Give the autoscaler a minimum of 1."
            ),
            Self::ScaledToZero(None) => {
                format!("Build {build} has zero replicas, so it never polls. Raise replicas.")
            }
            Self::PodsRefused(why) => {
                format!("Kubernetes creates no pods for build {build}: {why}")
            }
            Self::AwaitingPods(Some(failure)) => {
                format!("The pods of build {build} are not ready: {failure}.")
            }
            Self::Unregistered if is_at_limit => format!(
                "Temporal has not registered build {build}, and already lists {VERSION_LIMIT} versions, its \
                 default limit. Finish or move the workflows that are pinned to old builds."
            ),
            Self::Unregistered | Self::AwaitingPollers => format!(
                "Temporal sees no worker of build {build} polling. The worker must turn versioning on, with \
                 the values of TEMPORAL_DEPLOYMENT_NAME and TEMPORAL_WORKER_BUILD_ID."
            ),
            Self::Registering(_) => format!(
                "Build {build} has begun to poll. Waiting for all of its task queues to register."
            ),
            Self::Gating => format!("Waiting for the gate workflow to complete on build {build}."),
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
                if observed.has_secret_gate {
                    message += &format!(
                        " Once a run with input from a Secret is deleted, its error is in the version's \
                         metadata: {} --build-id {build}",
                        cli("describe-version")
                    );
                }
                message
            }
            Self::AwaitingPromotion => format!(
                "Build {build} is ready. To promote it: {} --build-id {build}",
                cli("set-current-version")
            ),
            Self::Pausing { percentage, until } => {
                let mut message = format!(
                    "Build {build} takes {percentage}% of new workflows. The next step is due at {}.",
                    to_second(*until)
                );
                if let Some(queues) = unshared_queues(observed, facts, build) {
                    message += &format!(
                        " No unversioned worker polls task queue {queues}, so the rest of the new work \
                         there waits for a later step."
                    );
                }
                message
            }
            Self::Routing(_) | Self::Withdrawing(_) | Self::Disclaiming => {
                "Changing the routing in Temporal.".into()
            }
            Self::Complete => format!("Build {build} is current."),
            Self::WithdrawalHeld => format!(
                "Temporal still sends new work to these workers, and {} manages the routing. Route it \
                 elsewhere, or run: {unset}. {skip}",
                live.manager
            ),
            Self::Draining(builds) => format!(
                "Waiting for Temporal to find no open workflow pinned to {}. {skip}",
                builds.join(", ")
            ),
            Self::CleaningUp => String::from(
                "Removing the workers and their versions. Temporal lets a version be deleted about \
                 five minutes after its last poll.",
            ),
            Self::Removed => "Nothing is left.".into(),
        }
    }
}

/// Adds what we know to Temporal's reason for refusing an action.
pub fn explain_refusal(observed: &Observed, facts: &Facts, action: &Action, why: String) -> String {
    if let Action::Route(Route::Ramp(build_id, _)) = action
        && let Some(queues) = unshared_queues(observed, facts, build_id)
    {
        return format!(
            "{why} The rollout holds. This build shares its work with unversioned workers, which do \
             not poll task queue {queues}. Let them poll it, or set rollout.strategy to AllAtOnce."
        );
    }
    why
}

/// For a build that ramps beside unversioned workers, lists its task queues that they do not poll.
fn unshared_queues(observed: &Observed, facts: &Facts, build_id: &str) -> Option<String> {
    let (shared, unshared) = facts.split_queues(build_id, &Poller::Unversioned).ok()?;
    let describe = |queue: &TaskQueue| format!("{} ({:?})", queue.name, queue.kind);
    let names = Vec::from_iter(unshared.into_iter().map(describe));
    let is_first = observed.temporal().current.is_none();
    (is_first && !shared.is_empty() && !names.is_empty()).then(|| names.join(", "))
}
