//! The steps of one pass over one worker, in order.

use std::time::Duration;

use domain::problem::{Problem, Retry};
use domain::workers::adoption::{self, Teardown};
use domain::workers::configuration::Hold;
use domain::workers::deployment::Blueprint;
use domain::workers::desired::DesiredWorker;
use domain::workers::drainage::Drainage;
use domain::workers::inheritance::{self, MANAGER};
use domain::workers::plan::{
    self, Build, Course, Facts, Goal, Observed, Phase, ReviewMemory, RolloutMemory,
};
use domain::workers::spec::Gate;
use domain::workers::{FINALIZER, controlled_by, remedy};
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use ports::kubernetes::KubernetesError;
use ports::temporal::Scope;

use super::absence::ConnectionAbsence;
use super::act::Executor;
use super::backups::Backups;
use super::configuration::Settling;
use super::copies::{self, Copies};
use super::deployments::DeploymentWriter;
use super::judge::Judge;
use super::observe::{self, Observer};
use super::records::Records;
use super::repeats::Repeats;
use super::scaler::Scaler;
use super::survey::{Survey, SurveyMemory};
use super::target::{self, Mismatches};
use super::worker::{StoredWorker, Worker};
use super::{hindrance, ownership, rotation};
use crate::reconcile::connections::OpenConnection;
use crate::reconcile::runtime::{Cleanup, Halt, Report, StatusWriter};

/// What a worker's passes remember. Losing it only repeats reads, and begins an analysis again.
#[derive(Default)]
pub(super) struct Memory {
    pub uid: String,
    pub namespace_uid: Option<String>,
    pub repeats: Repeats,
    /// Whether the next pass is for a step that is due, and is no mere poll.
    pub has_deadline: bool,
    pub rollout: RolloutMemory,
    pub review: ReviewMemory,
    pub records: Records,
    pub drainage: Drainage,
    pub judge: Judge,
    pub scaler: Scaler,
    pub backups: Backups,
    pub settling: Settling,
    pub copies: Copies,
    pub survey: SurveyMemory,
    pub mismatches: Mismatches,
    pub connection_absence: ConnectionAbsence,
}

struct Progress {
    report: Report,
    /// Whether the worker is deleted and nothing of it is left.
    is_removed: bool,
}

pub(super) async fn converge<K: StoredWorker>(
    worker: &Worker<'_, K>,
    writer: &mut StatusWriter<K>,
    memory: &mut Memory,
) -> Result<Report, Halt> {
    // The backups come first, because a deletion may come while the spec or the connection is broken.
    if worker.resource.meta.has_finalizer(FINALIZER) {
        memory.backups.keep(worker, writer).await?;
    }
    let desired = DesiredWorker::of(&worker.key().name, worker.resource.usable_spec()?)?;
    worker.check_no_conflict()?;
    writer.add_finalizer().await?;
    let (desired, held) = memory.settling.configure(worker, writer, desired).await?;
    let target = match &held {
        Some(held) => held.build_id.clone(),
        None => target::find(worker, writer, &desired, &mut memory.mismatches).await?,
    };
    let hold = held.as_ref().map(|held| &held.hold);
    if hold.is_none() {
        let (generation, now) = (worker.resource.meta.generation, worker.context.clock.now());
        writer
            .status
            .recall_abort(&desired, &target, generation, now);
    }

    let connection = worker
        .context
        .connections
        .open(worker.connection()?)
        .await?;
    let mut survey = Survey::new(worker, &mut memory.survey)?;
    survey.check_service(&connection, Some(&target)).await?;

    let owner = controlled_by(&worker.resource.reference());
    let blueprint = blueprint(worker, &owner, Some(&desired), &connection);
    if let Some(blueprint) = &blueprint
        && ownership::adopt(worker, writer, blueprint).await?
    {
        // The changed Deployments trigger the next pass, which may find another target among them.
        return Err(Halt::Awaiting);
    }
    let goal = Goal::Run(&desired, &target);
    Ok(
        advance(worker, writer, memory, &connection, goal, blueprint, hold)
            .await?
            .report,
    )
}

pub(super) async fn tear_down<K: StoredWorker>(
    worker: &Worker<'_, K>,
    writer: &mut StatusWriter<K>,
    memory: &mut Memory,
    skip_drain: bool,
) -> Result<Cleanup, Halt> {
    if !skip_drain {
        memory.backups.keep(worker, writer).await?;
    }
    let teardown = ownership::begin_teardown(worker).await?;
    if teardown == Teardown::NeverStarted {
        copies::discard(worker, writer).await?;
    }
    if teardown != Teardown::Required {
        return Ok(Cleanup::Done);
    }
    let (patience, now) = (worker.context.options.heir_wait, worker.context.clock.now());
    if let Some(wait) = adoption::wait_for_heir(&worker.resource, patience, now)
        && !worker.owned().is_empty()
    {
        return Ok(Cleanup::Pending(wait.into()));
    }
    let connection = worker
        .context
        .connections
        .open_or_last(worker.connection()?)
        .await?;
    let mut survey = Survey::new(worker, &mut memory.survey)?;
    survey.check_service(&connection, None).await?;

    let owner = controlled_by(&worker.resource.reference());
    let desired = DesiredWorker::of(&worker.key().name, worker.resource.usable_spec()?).ok();
    let blueprint = blueprint(worker, &owner, desired.as_ref(), &connection);
    let goal = Goal::Remove { skip_drain };
    let progress = advance(worker, writer, memory, &connection, goal, blueprint, None).await?;
    Ok(if progress.is_removed {
        copies::discard(worker, writer).await?;
        Cleanup::Done
    } else {
        Cleanup::Pending(progress.report)
    })
}

/// Returns `None` if the spec or the connection is broken, which does not stop a deletion.
fn blueprint<'a, K: StoredWorker>(
    worker: &'a Worker<'_, K>,
    owner: &'a OwnerReference,
    desired: Option<&'a DesiredWorker<'a>>,
    connection: &'a OpenConnection,
) -> Option<Blueprint<'a>> {
    Some(Blueprint {
        namespace: &worker.key().namespace,
        owner,
        desired: desired?,
        connection: connection.pods.as_ref()?,
    })
}

/// Observes both systems, plans the way to the goal, takes the steps that are due, and writes the
/// result into the pass's status.
async fn advance<K: StoredWorker>(
    worker: &Worker<'_, K>,
    writer: &mut StatusWriter<K>,
    memory: &mut Memory,
    connection: &OpenConnection,
    goal: Goal<'_>,
    blueprint: Option<Blueprint<'_>>,
    hold: Option<&Hold>,
) -> Result<Progress, Halt> {
    let (context, resource) = (worker.context, &worker.resource);
    let identity = identity(worker, memory, connection).await?;
    let at = Scope {
        identity: &identity,
        ..worker.scope()?
    };
    let (observer, mut live) =
        Observer::describe(context, &connection.session, at, &resource.meta).await?;
    if let Some(live) = &mut live {
        observer
            .correct_drainage(live, &resource.status, &mut memory.drainage)
            .await;
    }
    let inherited_manager = inheritance::manager(&resource.meta, &worker.owned(), live.as_ref());
    let recorded = writer.set_annotation(MANAGER, inherited_manager).await;
    recorded.map_err(|error| target::unrecorded(error, "this resource"))?;
    let mut survey = Survey::new(worker, &mut memory.survey)?;
    let present = survey.destination(connection, live.as_ref()).await;
    let target = goal.target(&resource.status);
    let assignments = survey.assign(writer, &present, target, blueprint).await?;
    let not_restarted = rotation::follow(worker, writer, connection, blueprint, at).await;
    let mut builds = observe::builds(worker);
    assignments.apply(&mut builds, blueprint);

    let mut facts = Facts::default();
    let stored = match goal {
        Goal::Run(_, target) => {
            memory
                .records
                .stored(&observer, live.as_ref(), target, &mut facts)
                .await?
        }
        Goal::Remove { .. } => Default::default(),
    };
    let recalled = Course::recall(goal, &resource.status, stored);
    let gate = resource.usable_spec()?.rollout.gate.as_ref();
    let mut seen = Observed {
        now: context.clock.now(),
        check_period: (context.options.worker_check_period.try_into())
            .unwrap_or(SignedDuration::MAX),
        temporal_namespace: at.namespace,
        name: at.name,
        identity: at.identity,
        inherited_manager,
        created: resource.meta.created,
        generation: resource.meta.generation,
        has_secret_gate: gate.is_some_and(Gate::reads_a_secret),
        goal,
        previous: &resource.status,
        live: live.as_ref(),
        builds: &builds,
        course: &recalled,
    };
    let analysis = blueprint.and_then(|blueprint| blueprint.desired.analysis);
    let subject = analysis.zip(plan::comparison(&seen));
    let judgement = memory
        .judge
        .judgement(context, connection, at, worker.key(), subject);
    let course = plan::steer(&seen, &resource.meta.annotations, judgement);
    seen.course = &course;
    let sized = autoscale(worker, &mut memory.scaler, &observer, at, &seen).await;
    if let Some(sized) = &sized {
        seen.builds = sized.as_slice();
    }

    let (plan, mut facts, unanswered) = observer.plan(&seen, facts, &memory.rollout).await;
    if let Goal::Run(_, target) = goal
        && memory.records.is_outdated(target, &course.stored, &facts)
    {
        return Err(KubernetesError::Conflict.into());
    }
    memory.records.forget_if_written(&plan.work);
    memory.rollout = plan.memory;
    if !plan.work.sequences.is_empty() {
        // The cache may not show a rollback or a deletion yet.
        writer.check_current().await?;
    }
    let not_copied = memory.copies.keep(worker, writer, &seen).await;
    let executor = Executor {
        temporal: observer.temporal,
        at,
        codec: resource.usable_spec()?.worker_options.codec.as_ref(),
        deployments: DeploymentWriter {
            context,
            worker: &resource.meta,
            reference: resource.reference(),
            blueprint,
            binding: present.binding(),
            assignments: &assignments,
        },
    };
    let effect = executor
        .execute(&seen, &facts, &plan.work, &mut memory.repeats)
        .await;

    let (problem, session) = (effect.problem.or(unanswered), &connection.session);
    let problem = hindrance::behind(problem, context, session, at.namespace, &seen).await;
    let mut problem = match (problem, goal) {
        (Some(problem), Goal::Run(..)) => Some(problem),
        (Some(problem), Goal::Remove { skip_drain: true }) => return Err(problem.into()),
        (Some(problem), Goal::Remove { .. }) => Some(Problem {
            message: format!("{} {}", problem.message, remedy::WAY_OUT),
            ..problem
        }),
        (None, _) => memory.backups.stranded(worker, &seen, &plan.phase).await?,
    };
    let review = observer
        .review(&seen, &mut facts, &plan.phase, &memory.review)
        .await;
    memory.review = review.memory.clone();
    writer.events.extend(review.warning.clone());
    if matches!(goal, Goal::Run(..)) {
        problem = problem.or(not_copied).or(not_restarted);
    }
    let rollout = plan::readiness(&seen, &facts, &review);
    let mut ready = match &problem {
        Some(problem) => problem.readiness(),
        None => rollout.clone(),
    };
    if let Some(hold) = hold {
        ready = hold.problem_beside(&ready).readiness();
    }
    writer.status = plan::status(&resource.meta, &seen, &facts, &review, &rollout, &ready);
    writer.status.ignored_deployments = worker.labelled().look_alikes;
    let options = &resource.usable_spec()?.worker_options;
    writer.status.observed_connection_ref = Some(options.connection_ref.clone());
    writer
        .events
        .extend(assignments.explain(&resource.status, &mut writer.status));

    let due = (plan.work + review.work).wake_at;
    let reads_back = effect.changed || effect.overtaken;
    let wait = schedule_next_pass(worker, memory, seen.now, due, reads_back, hold);
    Ok(Progress {
        is_removed: plan.phase == Phase::Removed && problem.is_none() && !effect.overtaken,
        report: Report {
            ready,
            retry: Retry::After(wait),
        },
    })
}

/// Returns the builds with the sizes that `autoscaling` gives them, or `None` if it sizes none.
async fn autoscale<K: StoredWorker>(
    worker: &Worker<'_, K>,
    scaler: &mut Scaler,
    observer: &Observer<'_>,
    at: Scope<'_>,
    seen: &Observed<'_>,
) -> Option<Vec<Build>> {
    let subjects = plan::scaling_subjects(seen);
    if subjects.is_empty() {
        *scaler = Scaler::default();
        return None;
    }
    let mut builds = seen.builds.to_vec();
    scaler
        .size(
            worker.context,
            observer,
            (worker.key(), at),
            subjects,
            &mut builds,
        )
        .await;
    Some(builds)
}

/// Returns the wait until the next pass, and remembers whether that comes before the next poll.
fn schedule_next_pass<K: StoredWorker>(
    worker: &Worker<'_, K>,
    memory: &mut Memory,
    now: Timestamp,
    due: Option<Timestamp>,
    reads_back: bool,
    hold: Option<&Hold>,
) -> Duration {
    let poll_period = worker.context.options.worker_poll_period;
    let waits: [Option<Duration>; 4] = [
        due.and_then(|due| now.duration_until(due).try_into().ok()),
        reads_back.then(|| memory.repeats.read_back()),
        hold.and_then(Hold::ends_in),
        memory.scaler.next_read(poll_period),
    ];
    let until_poll = worker.until_poll();
    let wait = waits.into_iter().flatten().fold(until_poll, Duration::min);
    memory.has_deadline = wait < until_poll;
    wait
}

/// Returns the identity under which we manage the worker's routing.
async fn identity<K: StoredWorker>(
    worker: &Worker<'_, K>,
    memory: &mut Memory,
    connection: &OpenConnection,
) -> Result<String, KubernetesError> {
    let namespace = &worker.key().namespace;
    let uid = match memory.namespace_uid.take() {
        Some(uid) => uid,
        None => worker.context.cluster.namespace_uid(namespace).await?,
    };
    let uid = memory.namespace_uid.insert(uid);
    Ok(plan::identity(
        namespace,
        uid,
        connection.found.owner_scope(),
    ))
}
