//! What the status and the Events say of an observation and its plan.

use std::collections::BTreeSet;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

use super::sunset::{self, SunsetState};
use super::{
    Build, Facts, Goal, Observed, Phase, Review, gate, groups, interference, message, phase,
    pinned, pods, queue_limit, ramp, record, replicas, scaling, secret_gate,
};
use crate::condition::{ConditionUpdate, READY, to_second};
use crate::event::Event;
use crate::reason::Reason;
use crate::resource::{Meta, Status};
use crate::workers::analysis::{AnalysisReport, Verdict};
use crate::workers::failed_release;
use crate::workers::live::Route;
use crate::workers::status::{
    CONNECTION_HEALTHY, CURRENT_VERSION_HEALTHY, DeploymentRef, GroupReport, ROLLOUT_COMPLETE,
    TaskQueueName, VersionReport, VersionStatus, WaitingFor, WorkerDeploymentStatus, encode_token,
};
use crate::workers::verb::Outcome;

/// Returns the status after a pass. `rollout` is its [`readiness`], and `ready` is what `Ready` is to
/// say, which differs if the pass met a problem.
pub fn status(
    meta: &Meta,
    observed: &Observed,
    facts: &Facts,
    review: &Review,
    rollout: &ConditionUpdate,
    ready: &ConditionUpdate,
) -> WorkerDeploymentStatus {
    let phase = &review.phase;
    let (live, target) = (observed.temporal(), observed.goal.target(observed.previous));
    let report = |build_id: &str| version(&meta.key.namespace, observed, facts, phase, build_id);
    // A current version that has lost its Deployment stays listed, or we would forget it is ours.
    let running_current = live
        .current
        .as_deref()
        .filter(|id| observed.build(id).is_some());
    let mut deprecated = BTreeSet::from_iter(observed.own_builds());
    deprecated.retain(|id| ![target, running_current].contains(&Some(id)));
    let deprecated = deprecated.into_iter().map(report);
    let text = |text: &String| (!text.is_empty()).then(|| text.clone());

    let mut status = WorkerDeploymentStatus {
        target_version: target.map(|id| as_target(report(id), observed, facts)),
        current_version: live.current.as_deref().map(report),
        deprecated_versions: deprecated
            .map(|report| as_deprecated(report, observed, facts))
            .collect(),
        stranded_versions: pinned::stranded(observed, facts),
        waiting_for: phase.waiting_for(),
        routing_held_by: match phase {
            Phase::RoutingHeld(holder) => Some(holder.clone()),
            _ => None,
        },
        verbs: observed.course.verbs.clone(),
        version_conflict_token: observed.live.map(|live| encode_token(&live.conflict_token)),
        last_modifier_identity: text(&live.last_modifier),
        manager_identity: text(&live.manager),
        version_count: observed.live.and(live.versions.len().try_into().ok()),
        ..observed.previous.clone()
    };
    let (generation, now) = (meta.generation, observed.now);
    let healthy = ConditionUpdate::success(Reason::ConnectionHealthy, "Temporal answers.");
    let conditions = &mut status.conditions;
    conditions.set(CONNECTION_HEALTHY, &healthy, generation, now);
    match &review.health {
        Some(health) => conditions.set(CURRENT_VERSION_HEALTHY, health, generation, now),
        None => conditions.remove(CURRENT_VERSION_HEALTHY),
    }
    status.note_release(rollout, generation, now);
    status.set_ready(ready, generation, now);
    if ready.holds {
        let conditions = &mut status.conditions;
        conditions.set(ROLLOUT_COMPLETE, ready, generation, now);
    }
    status
}

/// Returns what `Ready` says after a pass whose questions and actions all succeeded.
pub fn readiness(observed: &Observed, facts: &Facts, review: &Review) -> ConditionUpdate {
    use WaitingFor::{
        Analysis, Gate, Handback, ImagePull, NewBuild, Pods, Pollers, Promotion, Resume, Routing,
    };
    let phase = match &review.phase {
        // A bad build can keep its step's gate open for an hour, which must not hide the failure.
        Phase::Gating(_) if observed.course.record.pause.is_some() => &Phase::AnalysisFailed,
        phase => phase,
    };
    let message = phase.message(observed, facts);
    let Goal::Run(_, target) = observed.goal else {
        let way_back = message::way_back(observed);
        let message = match phase {
            // This message ends in a command of its own.
            Phase::WithdrawalHeld => format!("{way_back}. {message}"),
            _ => format!("{message} {way_back}"),
        };
        return ConditionUpdate::failure(Reason::Deleting, message);
    };
    if let Some(abort) = &observed.course.record.abort {
        let mut ready = failed_release::aborted(target, abort);
        ready.message = format!("{} {message}", ready.message);
        return ready;
    }
    let build = observed.build(target);
    let is_withdrawing =
        *phase == Phase::Routing(Route::ClearRamp) && ramp::live(observed).is_some();
    let is_withdrawn = ramp::withdrawn(observed).is_some()
        && matches!(phase.waiting_for(), Some(Pods | ImagePull | Pollers));
    let reason = match (observed.status_of(target), phase.waiting_for()) {
        _ if *phase == Phase::AnalysisFailed => Reason::AnalysisFailed,
        _ if *phase == Phase::DeadlineMissed => Reason::ProgressDeadlineExceeded,
        _ if is_withdrawing || is_withdrawn => {
            let message = format!(
                "Build {target} lost all of its pods, so its ramp is withdrawn until they are back. \
                 {message}"
            );
            return ConditionUpdate::failure(Reason::RampWithdrawn, message);
        }
        (_, Some(NewBuild)) => Reason::GateWorkflowFailed,
        (VersionStatus::Current, None | Some(Analysis)) => {
            let stranded = pinned::stranded(observed, facts);
            let message = match stranded.as_slice() {
                [] => message,
                builds => format!("{message} {}", message::stranded(builds)),
            };
            let message = match queue_limit::count(observed, facts, target) {
                Some(count) => format!("{message} {}", queue_limit::advice(target, count)),
                None => message,
            };
            let message = match groups::explain_kept(observed, facts, target) {
                Some(why) => format!("{message} {why}"),
                None => message,
            };
            return ConditionUpdate::success(Reason::RolloutComplete, message);
        }
        // Another build's ramp has yet to be cleared, which says nothing against the target.
        (VersionStatus::Current, Some(Handback | Routing)) => {
            return beside_stray_ramp(observed, facts, review, message);
        }
        (VersionStatus::Current, Some(Pollers)) => match &review.health {
            Some(health) if health.reason == Reason::TaskQueueLimit => return health.clone(),
            _ => Reason::WaitingForPollers,
        },
        (VersionStatus::Current, Some(_)) if build.is_some_and(|b| pods::is_failing(facts, b)) => {
            Reason::PodsFailing
        }
        (VersionStatus::Current, Some(_)) => Reason::WaitingForPods,
        (VersionStatus::Ramping, _) => Reason::Ramping,
        _ if matches!(phase, Phase::AwaitingQueues(_)) => Reason::WaitingForPollers,
        (_, Some(Pollers)) if !groups::all_poll(observed, facts, target) => {
            Reason::WaitingForPollers
        }
        (VersionStatus::Inactive, _) => Reason::WaitingForPromotion,
        (_, Some(Gate | Handback | Promotion | Resume | Routing)) => Reason::WaitingForPromotion,
        _ => Reason::WaitingForPollers,
    };
    ConditionUpdate::failure(reason, message)
}

/// Returns what `Ready` says of a current target, where the phase is about the routing alone.
fn beside_stray_ramp(
    observed: &Observed,
    facts: &Facts,
    review: &Review,
    message: String,
) -> ConditionUpdate {
    let phase = match (phase::of_target_pods(observed, facts), &review.health) {
        (Some(phase), _) => phase,
        (None, Some(health)) if !health.holds => Phase::Unpolled,
        (None, _) => Phase::Complete,
    };
    let review = Review {
        phase,
        ..review.clone()
    };
    let mut ready = readiness(observed, facts, &review);
    ready.message = format!("{} {message}", ready.message);
    ready
}

fn version(
    namespace: &str,
    observed: &Observed,
    facts: &Facts,
    phase: &Phase,
    build_id: &str,
) -> VersionReport {
    let time = |time: Option<Timestamp>| time.map(|time| Time(to_second(time)));
    let (build, ramp) = (
        observed.build(build_id),
        observed.temporal().ramp_to(build_id),
    );
    let awaits_secret_run = observed.rolls_out(build_id)
        && matches!(phase, Phase::Gating(step) if gate::awaits_secret_run(observed, facts, *step));
    let is_ours = build.is_some() || observed.is_leftover(build_id);
    let parts = observed.parts(build_id);
    let sole = observed.part(build_id, None);
    let sole = sole
        .map(|part| group(namespace, observed, part))
        .unwrap_or_default();
    let total = |count: fn(&Build) -> i32| {
        let counts = parts.iter().map(|part| count(part));
        counts.reduce(i32::saturating_add)
    };
    let message = match sunset::state(observed, facts, build_id) {
        Some(SunsetState::Pinned) => Some("Open workflows are pinned to this version."),
        Some(SunsetState::RemovingAutoscaler) => Some("Waiting for its autoscaler to be removed."),
        Some(SunsetState::Stranded) => Some(
            "Its Deployment is gone, but workflows may be pinned to it. Apply its template again to run it.",
        ),
        Some(SunsetState::DeletingVersion) => Some(
            "Its pods are gone. Temporal lets the version be deleted about five minutes after its last poll.",
        ),
        _ => None,
    };
    VersionReport {
        build_id: build_id.into(),
        status: observed.status_of(build_id),
        healthy_since: time(build.and_then(|build| build.workload.healthy_since)),
        deployment: sole.deployment,
        worker_groups: worker_groups(namespace, observed, build_id),
        replicas: total(|part| part.workload.replicas),
        available_replicas: total(|part| part.workload.progress.available),
        connection: build.and_then(|build| build.workload.binding.connection.clone()),
        scaling: sole.scaling,
        autoscaler: sole.autoscaler,
        autoscaler_removed_at: sole.autoscaler_removed_at,
        gate_run_to_delete: (is_ours && secret_gate::remains(observed, facts, build_id))
            || awaits_secret_run,
        rollout: record::copy(observed, facts, build_id),
        ramp_percentage: ramp.map(|ramp| ramp.percentage),
        ramping_since: time(ramp.and_then(|ramp| ramp.since)),
        ramp_last_modified_at: time(ramp.and_then(|ramp| ramp.changed_at)),
        drained_since: time(sunset::drained_since(observed, build_id)),
        task_queue_count: queue_limit::count(observed, facts, build_id),
        unserved: interference::unserved(observed, facts, build_id),
        changed_images: interference::changed_images(observed, build_id),
        message: message.map(String::from),
        ..VersionReport::default()
    }
}

fn group(namespace: &str, observed: &Observed, part: &Build) -> GroupReport {
    let time = |time: Timestamp| Time(to_second(time));
    let workload = &part.workload;
    GroupReport {
        name: workload.group.clone().unwrap_or_default(),
        deployment: Some(DeploymentRef {
            api_version: "apps/v1".into(),
            kind: "Deployment".into(),
            namespace: namespace.into(),
            name: workload.name.clone(),
            uid: workload.uid.clone(),
        }),
        healthy_since: workload.healthy_since.map(time),
        replicas: Some(workload.replicas),
        available_replicas: Some(workload.progress.available),
        scaling: scaling::report(observed, part),
        autoscaler: part.autoscaler.as_ref().map(|it| it.name.clone()),
        autoscaler_removed_at: replicas::autoscaler_removed_at(observed, part).map(time),
    }
}

/// A group that has lost its Deployment stays listed while the build has any other.
fn worker_groups(namespace: &str, observed: &Observed, build_id: &str) -> Vec<GroupReport> {
    let parts = observed.parts(build_id);
    if parts.is_empty() {
        return Vec::new();
    }
    let mut names = groups::names(observed, build_id);
    names.extend(parts.into_iter().filter_map(Build::group));
    let report = |name: &str| match observed.part(build_id, Some(name)) {
        Some(part) => group(namespace, observed, part),
        None => GroupReport {
            name: name.into(),
            ..GroupReport::default()
        },
    };
    names.into_iter().map(report).collect()
}

fn as_target(mut report: VersionReport, observed: &Observed, facts: &Facts) -> VersionReport {
    report.analysis = analysis(observed, &report.build_id);
    if report.status == VersionStatus::Current {
        return report;
    }
    if observed.is_aborted() {
        report.draining_since = draining_since(observed, &report).map(|at| Time(to_second(at)));
        report.pinned_workflows = pinned::shown_count(observed, facts, &report.build_id);
    }
    report.test_workflows = gate::runs(observed, facts);
    if let Ok(queues) = facts.queues(&report.build_id) {
        let names = BTreeSet::from_iter(queues.iter().map(|queue| queue.name.clone()));
        report.task_queues = Vec::from_iter(names.into_iter().map(|name| TaskQueueName { name }));
    } else if let Some(previous) = observed.previous_target(&report.build_id) {
        report.task_queues = previous.task_queues.clone();
    }
    report
}

/// The last report stays once judging has ended, unless a person has set it aside.
fn analysis(observed: &Observed, target: &str) -> Option<AnalysisReport> {
    let course = observed.course;
    let previous = observed.previous_target(target).filter(|previous| {
        let judged_since = previous
            .rollout
            .as_ref()
            .and_then(|it| it.judged_since.as_ref());
        judged_since == course.record.judged_since.as_ref()
    });
    let last = previous.and_then(|previous| previous.analysis.clone());
    course.judgement.report.clone().or(last)
}

fn as_deprecated(mut report: VersionReport, observed: &Observed, facts: &Facts) -> VersionReport {
    let parts = observed.parts(&report.build_id);
    let has_pods = parts.iter().any(|part| part.workload.pods > 0);
    let state = sunset::state(observed, facts, &report.build_id);
    let is_needed = has_pods || state.is_some_and(SunsetState::has_work);
    report.eligible_for_deletion = Some(report.status == VersionStatus::Drained && !is_needed);
    report.draining_since = draining_since(observed, &report).map(|at| Time(to_second(at)));
    report.pinned_workflows = pinned::shown_count(observed, facts, &report.build_id);
    report
}

fn draining_since(observed: &Observed, report: &VersionReport) -> Option<Timestamp> {
    if !matches!(
        report.status,
        VersionStatus::Draining | VersionStatus::Drained
    ) {
        return None;
    }
    let version = observed.temporal().version(&report.build_id)?;
    let previous = observed.previous.version(&report.build_id);
    let recorded = previous.and_then(|report| Some(report.draining_since.as_ref()?.0));
    let first_seen = version.drained_since.unwrap_or(observed.now);
    version.deactivated_at.or(recorded).or(Some(first_seen))
}

/// Returns the Warnings for what has just gone wrong, and is not the failure that `Ready` reports.
pub fn warnings(before: &WorkerDeploymentStatus, after: &WorkerDeploymentStatus) -> Vec<Event> {
    let mut warnings = Vec::new();
    let is_held =
        |status: &WorkerDeploymentStatus| status.waiting_for == Some(WaitingFor::Handback);
    if is_held(after)
        && !is_held(before)
        && let Some(ready) = after.conditions.get(READY)
    {
        warnings.push(Event::warning(Reason::RoutingHeld, &ready.message));
    }
    if let (Some(was), Some(health)) = (before.health(), after.health())
        && was.holds
        && !health.holds
        && !after.conditions.has_ready_reason(Reason::PodsFailing)
    {
        warnings.push(Event::warning(Reason::CurrentVersionDown, health.message));
    }
    warnings.extend(failed_analysis(before, after));
    warnings.extend(queue_limit::warnings(before, after));
    warnings.extend(interference::warnings(before, after));
    warnings.extend(scaling::warnings(before, after));
    for verb in after.verbs.iter().filter(|it| !before.verbs.contains(it)) {
        let subject = format!("{}={:?}", verb.verb.annotation(), verb.value);
        warnings.push(match verb.outcome {
            Outcome::Done => Event::normal(Reason::VerbAccepted, format!("Accepted {subject}.")),
            Outcome::Refused | Outcome::Ignored => {
                let message = format!("{subject} did nothing. {}", verb.message);
                Event::warning(Reason::VerbRefused, message)
            }
        });
    }
    let mut stranded = after.stranded_versions.clone();
    stranded.retain(|build_id| !before.stranded_versions.contains(build_id));
    if !stranded.is_empty() {
        let message = message::stranded(&stranded);
        warnings.push(Event::warning(Reason::WorkStranded, message));
    }
    warnings
}

/// A failure that stops the rollout is reported through `Ready`.
fn failed_analysis(
    before: &WorkerDeploymentStatus,
    after: &WorkerDeploymentStatus,
) -> Option<Event> {
    let failure = |status: &WorkerDeploymentStatus| {
        let target = status.target_version.as_ref()?;
        let report = target.analysis.as_ref()?;
        (report.verdict == Verdict::Failed)
            .then(|| (target.build_id.clone(), report.message.clone()))
    };
    let (build_id, why) = failure(after)?;
    let is_known = failure(before).is_some_and(|(earlier, _)| earlier == build_id);
    let has_stopped = [Reason::RolloutAborted, Reason::AnalysisFailed]
        .map(|reason| after.conditions.has_ready_reason(reason));
    // The look may be the first of those that abort the build.
    let message = format!(
        "Build {build_id} failed a look of its analysis, which has not stopped the rollout so far. {why}"
    );
    (!is_known && !has_stopped.contains(&true))
        .then(|| Event::warning(Reason::AnalysisFailed, message))
}
