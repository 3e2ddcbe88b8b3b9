//! How the status words a phase. Nothing reads these sentences back.

use super::{Action, Build, Facts, Observed, Phase, gate, groups, queues, ramp, registration};
use crate::condition::to_second;
use crate::names::shell_word;
use crate::workers::live::{Poller, Route, TaskQueue};
use crate::workers::pod_failure::PodFailure;
use crate::workers::status::{RunStatus, WaitingFor};
use crate::workers::verb::HOLD;
use crate::workers::{LEAVE_RUNNING, SKIP_DRAIN};

/// Temporal's default limit on the versions of one Worker Deployment.
const VERSION_LIMIT: usize = 100;

impl Phase {
    pub fn waiting_for(&self) -> Option<WaitingFor> {
        Some(match self {
            Self::AwaitingPods(Some(PodFailure::ImagePull { .. })) => WaitingFor::ImagePull,
            Self::ScaledToZero(Some(_)) => WaitingFor::Autoscaler,
            Self::Deploying | Self::ScaledToZero(None) => WaitingFor::Pods,
            Self::PodsRefused(_) | Self::AwaitingPods(_) | Self::DeadlineMissed => WaitingFor::Pods,
            Self::Unregistered | Self::Registering(_) | Self::AwaitingPollers | Self::Unpolled => {
                WaitingFor::Pollers
            }
            Self::AwaitingQueues(_) => WaitingFor::Pollers,
            Self::Gating(_) | Self::GateWithoutQueue | Self::GateQueueMissing(_) => {
                WaitingFor::Gate
            }
            Self::GateFailed(_) | Self::Aborted => WaitingFor::NewBuild,
            Self::AwaitingPromotion | Self::UntilPromoted(_) | Self::AnalysisFailed => {
                WaitingFor::Promotion
            }
            Self::Analyzing(_) | Self::Probation(_) => WaitingFor::Analysis,
            Self::Held => WaitingFor::Resume,
            Self::RollingBack(_) => WaitingFor::Pollers,
            Self::Pausing { .. } => WaitingFor::Pause,
            Self::Routing(_) | Self::Withdrawing(_) | Self::Disclaiming => WaitingFor::Routing,
            Self::RoutingHeld(_) | Self::WithdrawalHeld => WaitingFor::Handback,
            Self::Draining(_) => WaitingFor::PinnedWorkflows,
            Self::CleaningUp => WaitingFor::Cleanup,
            Self::Complete | Self::Removed => return None,
        })
    }

    pub(super) fn message(&self, observed: &Observed, facts: &Facts) -> String {
        let live = observed.temporal();
        let build = observed.goal.target(observed.previous).unwrap_or_default();
        let cli = |verb| command(observed, verb);
        let unset = format!("{} --yes", cli("manager-identity unset"));
        let pods = || {
            observed
                .build(build)
                .map(|it| pods(facts, it))
                .unwrap_or_default()
        };
        let skip = format!(
            "To stop the workers now, annotate this resource with {SKIP_DRAIN}=true (under Flux, \
             with --field-manager=temporal-resource-operator)."
        );
        if *self == Self::AwaitingPollers
            && let Some(message) = groups::explain(observed, facts, build)
        {
            return message;
        }
        match self {
            Self::RoutingHeld(holder) if live.manager.is_empty() => format!(
                "{holder} changed the routing by hand, so the operator leaves it alone until the \
                 template changes. To hand it back sooner: {} --manager-identity {} --yes",
                cli("manager-identity set"),
                shell_word(observed.identity)
            ),
            Self::RoutingHeld(holder) => format!(
                "{holder} manages the routing, so the operator leaves it alone. To hand it back: {unset}"
            ),
            Self::Deploying => format!("Waiting for the pods of build {build} to be ready."),
            Self::ScaledToZero(Some(autoscaler)) => format!(
                "{autoscaler} holds build {build} at zero replicas, so it never polls and cannot take \
                 traffic. Give the autoscaler a minimum of 1. With KEDA you can go back to 0 once the \
                 build is current, if initialCooldownPeriod gives later builds the time to start."
            ),
            Self::ScaledToZero(None) => {
                let mut parts = observed.needed_parts(build).into_iter();
                let empty = parts.find(|part| part.workload.replicas == 0);
                let build = empty.map_or(build.into(), |part| part.workload.id());
                format!("Build {build} has zero replicas, so it never polls. Raise replicas.")
            }
            Self::PodsRefused(_) | Self::AwaitingPods(_) => pods(),
            Self::DeadlineMissed => format!(
                "Build {build} has made no progress within progressDeadlineSeconds. {} Remove the \
                 cause, or roll out another build.",
                pods()
            ),
            Self::Unregistered => unregistered(observed, facts, build),
            Self::AwaitingPollers => format!(
                "Build {build} has registered, but Temporal lists no poller of it now, so it gets no \
                 more traffic. Check that its pods can reach Temporal. If the server's \
                 matching.PollerHistoryTTL is shorter than a long poll, it hides idle workers: raise it \
                 to 2m or more."
            ),
            Self::Unpolled => unpolled(observed, build),
            Self::Registering(_) => format!(
                "Build {build} has begun to poll. Waiting for all of its task queues to register."
            ),
            Self::AwaitingQueues(missing) => queues::explain(observed, build, missing),
            Self::Gating(_) => gating(observed, facts, build),
            Self::GateQueueMissing(queue) => format!(
                "Build {build} does not poll task queue {queue:?} for workflows, so the gate cannot \
                 run there. See the log of its pods, or correct the gate's taskQueues."
            ),
            Self::GateWithoutQueue => format!(
                "Build {build} polls no workflow task queue, so the gate cannot run. Register the gate \
                 workflow in the worker, or remove the gate from the rollout."
            ),
            Self::GateFailed(run) => {
                let more = if ramp::share(observed).is_some() {
                    "more "
                } else {
                    ""
                };
                let mut message = format!(
                    "The gate workflow {} ended as {:?}, so build {build} takes no {more}traffic. Roll \
                     out another build, go back to the last one, or run the gate again with `{}`.",
                    run.workflow_id,
                    run.status,
                    verb(observed, "retry")
                );
                let error = gate::error(observed, facts, build, run).unwrap_or_default();
                if !error.is_empty() {
                    message += &format!(" Its error: {error:?}.");
                }
                if gate::reads_a_secret(observed, gate::id_of(observed, build, run).step) {
                    message += &format!(
                        " Once a run with input from a Secret is deleted, its error is in the version's \
                         metadata: {} --build-id {}",
                        cli("describe-version"),
                        shell_word(build)
                    );
                }
                message
            }
            Self::AwaitingPromotion => format!(
                "Build {build} is ready. Promote it with `{}`, or with credentials for Temporal: {} \
                 --build-id {} --yes",
                verb(observed, "promote"),
                cli("set-current-version"),
                shell_word(build)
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
            Self::UntilPromoted(percentage) => format!(
                "Build {build} takes {percentage}% of new workflows until it is promoted: {}",
                verb(observed, "promote")
            ),
            Self::Analyzing(percentage) => {
                let report = observed.course.judgement.report.as_ref();
                format!(
                    "Build {build} takes {percentage}% of new workflows until its analysis passes. {} \
                     To go on without it: {}",
                    report.map_or("There has been no look yet.", |report| &report.message),
                    verb(observed, "promote")
                )
            }
            Self::AnalysisFailed => format!(
                "The ramp of build {build} is paused. {} Promote it, retry it or stop it: {}",
                observed.course.record.pause.as_deref().unwrap_or_default(),
                verb(observed, "abort")
            ),
            Self::Held => format!(
                "The annotation {HOLD} holds build {build} where it is. To go on: {}",
                verb(observed, "resume")
            ),
            Self::RollingBack(previous) => rolling_back(observed, previous),
            Self::Aborted if live.current.as_deref() == Some(build) => String::from(
                "It stays current, as the build before it has no Deployment. Apply the template of a \
                 build that works.",
            ),
            Self::Aborted => format!(
                "It takes no new work. Roll out another build, go back to the last one, or try it \
                 again: {}",
                verb(observed, "retry")
            ),
            Self::Probation(until) => format!(
                "Build {build} is current, and is judged until {}.",
                to_second(*until)
            ),
            Self::Routing(_) | Self::Withdrawing(_) | Self::Disclaiming => {
                "Changing the routing in Temporal.".into()
            }
            Self::Complete => format!("Build {build} is current."),
            Self::WithdrawalHeld => format!(
                "Temporal still sends new work to these workers, and {} manages the routing. {skip} \
                 Otherwise route the work elsewhere, or run: {unset}",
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

/// A previous build gets no work, so an autoscaler that has put it at zero never wakes it.
fn rolling_back(observed: &Observed, previous: &str) -> String {
    let waiting = format!("It stays current until build {previous} has pods that poll.");
    let parts = observed.needed_parts(previous).into_iter();
    let mut asleep = parts.filter(|it| it.workload.replicas == 0 && !it.workload.is_retired());
    match asleep.find_map(|part| part.autoscaler.as_ref()) {
        Some(autoscaler) => format!(
            "{waiting} {} holds that build at zero replicas, so give it a minimum of 1.",
            autoscaler.name
        ),
        None => waiting,
    }
}

fn gating(observed: &Observed, facts: &Facts, build: &str) -> String {
    let waiting = format!("Waiting for the gate workflow to complete on build {build}.");
    let runs = gate::runs(observed, facts).into_iter();
    let mut open = runs.filter(|run| run.status == RunStatus::Running);
    match open.find_map(|run| Some((run.task_queue, run.error?))) {
        Some((queue, error)) => format!(
            "{waiting} Its workflow task has failed on task queue {queue:?}: {error:?}. Roll out a \
             build that can run it there, or list only the queues that can in the gate's taskQueues."
        ),
        None => waiting,
    }
}

/// A message ends with its command, so that no punctuation is copied along with it.
fn command(observed: &Observed, verb: &str) -> String {
    format!(
        "temporal worker deployment {verb} --namespace {} --deployment-name {}",
        shell_word(observed.temporal_namespace),
        shell_word(observed.name)
    )
}

/// A tool that syncs from Git creates the resource again only once it has gone.
pub(super) fn way_back(observed: &Observed) -> String {
    format!(
        "To undo the deletion, let this resource go with its versions running, and create it \
         again. The annotation {LEAVE_RUNNING}=true does that, as does: {}",
        verb(observed, "leave-running")
    )
}

/// Kubernetes' names need no quotes.
fn verb(observed: &Observed, verb: &str) -> String {
    let (namespace, name) = observed.name.split_once('/').unwrap_or_default();
    format!("temporal-resource-operator rollout {verb} {name} -n {namespace}")
}

/// Says why a build's pods are not ready.
pub(super) fn pods(facts: &Facts, build: &Build) -> String {
    let id = build.workload.id();
    match (&build.workload.failure, facts.pod_failures.get(build.id())) {
        (Some(why), _) => format!("Kubernetes creates no pods for build {id}: {why}"),
        (None, Some(failure)) => format!("The pods of build {id} are not ready: {failure}."),
        (None, None) => format!("Waiting for the pods of build {id} to be ready."),
    }
}

pub(super) fn unpolled(observed: &Observed, build_id: &str) -> String {
    if observed.build(build_id).and_then(Build::group).is_some() {
        return format!(
            "A group of build {build_id} does not poll, so its work waits. See the log of each \
             group's pods, and check that they can reach Temporal."
        );
    }
    format!(
        "No worker of build {build_id} polls, so its work waits. See the log of its pods, and check \
         that they can reach Temporal."
    )
}

/// Temporal does not tell its limits, so only a worker that polls in vain shows that one is reached.
fn unregistered(observed: &Observed, facts: &Facts, build: &str) -> String {
    let live = observed.temporal();
    let is_refused = registration::is_refused(observed, facts, build) == Ok(true);
    let count = live.versions.len();
    let make_room = "Finish or move the workflows that are pinned to old builds, or raise the \
        server's matching.maxVersionsInDeployment.";
    if is_refused && count == 0 {
        return format!(
            "The workers of build {build} run, but Temporal has not registered it. See their log. The \
             Temporal namespace may be at the server's limit matching.maxDeployments."
        );
    }
    if is_refused {
        return format!(
            "The workers of build {build} run, but Temporal has not registered it. It may be at its \
             limit of versions, of which it lists {count}. {make_room}"
        );
    }
    if count >= VERSION_LIMIT && live.version(build).is_none() {
        return format!(
            "Temporal has not registered build {build}, and lists {count} versions, where its default \
             limit is {VERSION_LIMIT}. See the log of the pods. If it names that limit: {make_room}"
        );
    }
    if !registration::is_overdue(observed, build) {
        return format!("Waiting for the workers of build {build} to begin to poll.");
    }
    format!(
        "Temporal sees no worker of build {build} polling. See the log of its pods. The worker must \
         reach Temporal, and turn versioning on with the values of TEMPORAL_DEPLOYMENT_NAME and \
         TEMPORAL_WORKER_BUILD_ID."
    )
}

pub(super) fn stranded(builds: &[String]) -> String {
    format!(
        "Open workflows are pinned to {}, for which there is no Deployment, so they wait unless it \
         runs elsewhere. Apply that build's template again, or move or end those workflows.",
        builds.join(", ")
    )
}

/// Adds what we know to Temporal's reason for refusing an action.
pub fn explain_refusal(observed: &Observed, facts: &Facts, action: &Action, why: String) -> String {
    let why = queues::name_busy(observed, facts, why);
    if let Action::Route(Route::Ramp(build_id, _)) = action
        && let Some(queues) = unshared_queues(observed, facts, build_id)
    {
        return format!(
            "{why} The rollout holds. This build shares its work with unversioned workers, which do \
             not poll task queue {queues}. Let them poll it, or set rollout.strategy to AllAtOnce."
        );
    }
    if matches!(action, Action::Route(Route::Ramp(..) | Route::Promote(_)))
        && let Some(names) = groups::removed(observed)
    {
        return format!("{why} The spec drops these groups of the current build: {names}.");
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
