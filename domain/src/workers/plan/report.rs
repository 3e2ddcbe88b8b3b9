//! What the status and the Events say of an observation and its plan.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

use super::{Action, Facts, Goal, Observed, Plan};
use crate::condition::{Finding, READY, to_second};
use crate::event::Event;
use crate::problem::Problem;
use crate::resource::Meta;
use crate::workers::deployment::Stage;
use crate::workers::live::Route;
use crate::workers::reason;
use crate::workers::status::{
    CONNECTION_HEALTHY, DeploymentRef, ROLLOUT_COMPLETE, TaskQueueName, VersionReport,
    VersionStatus, WaitingFor, WorkerDeploymentStatus, encode_token,
};

/// The status after a pass. A `problem` is one that kept a question or an action from succeeding.
pub fn status(
    meta: &Meta,
    seen: &Observed,
    facts: &Facts,
    plan: &Plan,
    problem: Option<&Problem>,
) -> WorkerDeploymentStatus {
    let report = |build_id: &str| version(&meta.key.namespace, seen, plan, build_id);
    let current = seen.live.and_then(|live| live.current.as_deref());
    let running = seen
        .versions
        .iter()
        .map(|version| version.workload.build_id.as_str());
    let mut deprecated: Vec<&str> = running.chain(seen.leftovers()).collect();
    // A current version that has lost its Deployment stays listed, or we would forget it is ours.
    let running_current = current.filter(|build_id| seen.version(build_id).is_some());
    deprecated.retain(|build_id| ![seen.target(), running_current].contains(&Some(build_id)));
    deprecated.sort_unstable();
    let text = |text: &String| (!text.is_empty()).then(|| text.clone());

    let mut status = WorkerDeploymentStatus {
        target_version: seen
            .target()
            .map(|build_id| target(report(build_id), seen, facts, plan)),
        current_version: current.map(report),
        deprecated_versions: deprecated
            .into_iter()
            .map(|id| deprecated_version(report(id), seen, plan))
            .collect(),
        ignored_deployments: seen.previous.ignored_deployments.clone(),
        waiting_for: plan.waiting.as_ref().map(super::Wait::category),
        routing_held_by: plan.held_by.clone(),
        version_conflict_token: seen.live.map(|live| encode_token(&live.conflict_token)),
        last_modifier_identity: seen.live.and_then(|live| text(&live.last_modifier)),
        manager_identity: seen.live.and_then(|live| text(&live.manager)),
        version_count: seen
            .live
            .and_then(|live| live.versions.len().try_into().ok()),
        observed_generation: None,
        conditions: seen.previous.conditions.clone(),
    };
    let (generation, now) = (meta.generation, seen.now);
    let healthy = Finding::success(reason::CONNECTION_HEALTHY, "Temporal answers.");
    status
        .conditions
        .set(CONNECTION_HEALTHY, &healthy, generation, now);
    let ready = problem.map_or_else(|| readiness(seen, plan), Problem::finding);
    status.conclude(&ready, problem.is_none() && !ready.holds, generation, now);
    if ready.holds {
        status
            .conditions
            .set(ROLLOUT_COMPLETE, &ready, generation, now);
    }
    status
}

fn readiness(seen: &Observed, plan: &Plan) -> Finding {
    let waiting = plan.waiting.as_ref().map(|wait| wait.message(seen));
    let Goal::Run { target, .. } = seen.goal else {
        return Finding::failure(
            reason::DELETING,
            waiting.unwrap_or_else(|| "Nothing is left.".into()),
        );
    };
    let waits_for_routing = plan.waiting.as_ref().is_some_and(|wait| {
        use WaitingFor::{Gate, Handback, NewBuild, Promotion, Routing};
        matches!(
            wait.category(),
            Gate | Handback | NewBuild | Promotion | Routing
        )
    });
    let reason = match seen.status_of(target) {
        VersionStatus::Current => {
            let more = waiting
                .map(|message| format!(" {message}"))
                .unwrap_or_default();
            return Finding::success(
                reason::ROLLOUT_COMPLETE,
                format!("Build {target} is current.{more}"),
            );
        }
        VersionStatus::Ramping => reason::RAMPING,
        VersionStatus::Inactive => reason::WAITING_FOR_PROMOTION,
        _ if waits_for_routing => reason::WAITING_FOR_PROMOTION,
        _ => reason::WAITING_FOR_POLLERS,
    };
    Finding::failure(reason, waiting.unwrap_or_default())
}

fn time(time: Option<Timestamp>) -> Option<Time> {
    time.map(|time| Time(to_second(time)))
}

fn version(namespace: &str, seen: &Observed, plan: &Plan, build_id: &str) -> VersionReport {
    let version = seen.version(build_id);
    let ramp = seen.live.and_then(|live| live.ramp_to(build_id));
    VersionReport {
        build_id: build_id.into(),
        status: seen.status_of(build_id),
        healthy_since: time(version.and_then(|version| version.workload.healthy_since)),
        deployment: version.map(|version| DeploymentRef {
            api_version: "apps/v1".into(),
            kind: "Deployment".into(),
            namespace: namespace.into(),
            name: version.workload.name.clone(),
            uid: version.workload.uid.clone(),
        }),
        connection: version.and_then(|version| version.workload.binding.connection.clone()),
        autoscaler: version.and_then(|version| Some(version.autoscaler.as_ref()?.name.clone())),
        autoscaler_removed_at: time(
            version.and_then(|version| seen.autoscaler_removed_at(version)),
        ),
        gate_run_to_delete: plan.secret_gates.contains(build_id),
        ramp_percentage: ramp.map(|ramp| ramp.percentage),
        ramping_since: time(ramp.and_then(|ramp| ramp.since)),
        ramp_last_modified_at: time(ramp.and_then(|ramp| ramp.changed_at)),
        drained_since: time(seen.drained_since(build_id)),
        message: plan.notes.get(build_id).map(|note| (*note).to_owned()),
        ..VersionReport::default()
    }
}

fn target(mut report: VersionReport, seen: &Observed, facts: &Facts, plan: &Plan) -> VersionReport {
    if report.status != VersionStatus::Current {
        report.test_workflows.clone_from(&plan.gate_runs);
        report.task_queues = match &facts.queues {
            Some(queues) => queues
                .iter()
                .map(|queue| TaskQueueName {
                    name: queue.name.clone(),
                })
                .collect(),
            None => seen
                .previous_target()
                .map(|before| before.task_queues.clone())
                .unwrap_or_default(),
        };
        report.task_queues.sort_by(|a, b| a.name.cmp(&b.name));
        report.task_queues.dedup();
    }
    report
}

fn deprecated_version(mut report: VersionReport, seen: &Observed, plan: &Plan) -> VersionReport {
    let has_pods = seen
        .version(&report.build_id)
        .is_some_and(|version| version.workload.pods > 0);
    let is_needed = has_pods || plan.found_pinned(&report.build_id);
    report.eligible_for_deletion = Some(report.status == VersionStatus::Drained && !is_needed);
    report
}

/// A warning for a rollout that has just come to a stop.
pub fn stoppage(before: &WorkerDeploymentStatus, after: &WorkerDeploymentStatus) -> Option<Event> {
    let reason = match after
        .waiting_for
        .filter(|_| after.waiting_for != before.waiting_for)?
    {
        WaitingFor::NewBuild => reason::GATE_FAILED,
        WaitingFor::Handback => reason::ROUTING_HELD,
        _ => return None,
    };
    Some(Event::warning(
        reason,
        after.conditions.get(READY)?.message.clone(),
    ))
}

impl Action {
    /// What to publish once the action has succeeded.
    pub fn event(&self) -> Option<Event> {
        let (reason, message) = match self {
            Self::Create { build_id, replicas } => (
                reason::VERSION_CREATED,
                format!("Created build {build_id} with {replicas} replicas."),
            ),
            Self::Edit { build_id, edit } => match (edit.stage, edit.replicas) {
                (Some(Stage::Retired(_)), _) => (
                    reason::VERSION_RETIRED,
                    format!("Scaled build {build_id} to zero: no workflow needs it."),
                ),
                (_, Some(count)) => (
                    reason::VERSION_SCALED,
                    format!("Scaled build {build_id} to {count}."),
                ),
                _ if edit.template || edit.connection => (
                    reason::VERSION_UPDATED,
                    format!("Updated the pods of build {build_id} in place."),
                ),
                _ => return None,
            },
            Self::Delete { build_id } => (
                reason::DEPLOYMENT_DELETED,
                format!("Deleted the Deployment of build {build_id}."),
            ),
            Self::RecordGate {
                build_id,
                task_queue,
                ..
            } => (
                reason::GATE_RECORDED,
                format!(
                    "Recorded the gate of build {build_id} on task queue {task_queue} in the version's \
                     metadata. Its run is deleted next, as its input came from a Secret."
                ),
            ),
            Self::StartGate { task_queue, .. } => (
                reason::GATE_STARTED,
                format!("Started the gate workflow on task queue {task_queue}."),
            ),
            Self::Route { route, .. } => match route {
                Route::Promote { build_id } => (
                    reason::VERSION_PROMOTED,
                    format!("Made build {build_id} current."),
                ),
                Route::Ramp {
                    build_id,
                    percentage,
                } => (
                    reason::RAMPING,
                    format!("Sent {percentage}% of new workflows to build {build_id}."),
                ),
                Route::ClearRamp => (
                    reason::RAMP_CLEARED,
                    "Ended a ramp that is no longer wanted.".into(),
                ),
                Route::Withdraw => (
                    reason::ROUTING_WITHDRAWN,
                    "Stopped sending new work to these workers.".into(),
                ),
            },
            Self::DeleteVersion { build_id, .. } => (
                reason::VERSION_DELETED,
                format!("Deleted build {build_id} in Temporal."),
            ),
            Self::ClearManager | Self::DeleteGate { .. } | Self::DeleteWorkerDeployment => {
                return None;
            }
        };
        Some(Event::normal(reason, message))
    }

    /// Completes "Cannot ...".
    pub fn purpose(&self) -> String {
        match self {
            Self::Create { build_id, .. } => format!("create the Deployment of build {build_id}"),
            Self::Edit { build_id, .. } => format!("update the Deployment of build {build_id}"),
            Self::Delete { build_id } => format!("delete the Deployment of build {build_id}"),
            Self::RecordGate { build_id, .. } => {
                format!("record the gate's verdict on build {build_id}")
            }
            Self::DeleteGate { build_id, .. } => {
                format!(
                    "delete the gate workflow of build {build_id}, whose input came from a Secret"
                )
            }
            Self::StartGate { task_queue, .. } => {
                format!("start the gate workflow on task queue {task_queue}")
            }
            Self::Route { .. } => "change the routing".into(),
            Self::ClearManager => "clear the manager identity".into(),
            Self::DeleteVersion { build_id, .. } => format!("delete build {build_id} in Temporal"),
            Self::DeleteWorkerDeployment => "delete the Worker Deployment in Temporal".into(),
        }
    }
}
