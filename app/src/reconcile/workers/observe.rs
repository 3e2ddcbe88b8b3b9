//! Reads what the planner needs, and no more.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use domain::problem::Problem;
use domain::reason::Reason;
use domain::resource::{Key, Meta};
use domain::workers::autoscaler::Autoscaler;
use domain::workers::deployment::Workload;
use domain::workers::drainage::Drainage;
use domain::workers::heartbeat::Heartbeats;
use domain::workers::live::{LiveDeployment, VersionDetails, VersionId};
use domain::workers::naming::group_selector;
use domain::workers::plan::{
    self, Build, Facts, Observed, Phase, Plan, Question, Review, ReviewMemory, RolloutMemory,
};
use domain::workers::pod_failure::{pod_failure, ready_pods, recent_crash};
use domain::workers::status::WorkerDeploymentStatus;
use domain::workers::template::{self, copies};
use jiff::SignedDuration;
use ports::Clock;
use ports::temporal::{self, Fault, Scope, TemporalError, WorkerDeployments};
use tokio::time::{Instant, timeout, timeout_at};

use super::pods;
use super::worker::{StoredWorker, Worker};
use crate::reconcile::Context;
use crate::reconcile::sessions::Session;

/// However seldom Temporal is polled, an answer about parked versions is shared no longer than this.
const PARKED_ANSWER_LIFE: Duration = Duration::from_secs(15);

/// What a pass can do without gets this long, so that it never uses up the pass's time.
const PATIENCE: Duration = Duration::from_secs(10);

/// A namespace's heartbeats are listed at most this many times in a check period.
const LISTS_PER_CHECK: u32 = 4;

/// A draining version with no known workflow is asked this many times in a check period.
const DRAINAGE_LOOKS_PER_CHECK: u32 = 2;

/// Answers the planner's questions about one worker.
pub(super) struct Observer<'a> {
    pub temporal: &'a dyn WorkerDeployments,
    context: &'a Context,
    session: &'a Session,
    at: Scope<'a>,
    key: &'a Key,
    /// The worker is deleted and its Temporal namespace has gone, with all of its workflows.
    namespace_is_gone: bool,
}

impl<'a> Observer<'a> {
    /// Reads the Worker Deployment, which every pass starts from.
    pub(super) async fn describe(
        context: &'a Context,
        session: &'a Session,
        at: Scope<'a>,
        worker: &'a Meta,
    ) -> Result<(Self, Option<LiveDeployment>), Problem> {
        let temporal = session.service.workers().ok_or_else(|| {
            Problem::persistent(
                Reason::TemporalClientCreationFailed,
                "Workers cannot poll the Service of this connection.",
            )
        })?;
        let (live, namespace_is_gone) = match temporal.describe(at).await {
            Ok(live) => (live, false),
            Err(error) if error.fault == Fault::NotFound && worker.deleting => (None, true),
            Err(error) => {
                let hindrance = super::hindrance::of_failed_read(session, at.namespace, &error);
                if let Some(problem) = hindrance.await {
                    return Err(problem);
                }
                let message =
                    format!("Cannot read the Worker Deployment, so nothing is changed: {error}");
                return Err(Problem::transient(
                    Reason::TemporalStateFetchFailed,
                    message,
                ));
            }
        };
        let observer = Self {
            temporal,
            context,
            session,
            at,
            key: &worker.key,
            namespace_is_gone,
        };
        Ok((observer, live))
    }

    /// Returns `None` in the moment between Temporal's listing a version and being able to describe it.
    pub(super) async fn version(&self, build_id: &str) -> Result<Option<VersionDetails>, Problem> {
        match self.temporal.describe_version(self.at, build_id).await {
            Ok(version) => Ok(Some(version)),
            Err(error) if error.fault == Fault::NotFound => Ok(None),
            Err(error) => {
                let message =
                    format!("Cannot read build {build_id}, so nothing is changed: {error}");
                Err(Problem::transient(
                    Reason::TemporalStateFetchFailed,
                    message,
                ))
            }
        }
    }

    /// Asks the versions whose drain Temporal may have failed to list. One that does not answer
    /// stays draining.
    pub(super) async fn correct_drainage(
        &self,
        live: &mut LiveDeployment,
        status: &WorkerDeploymentStatus,
        drainage: &mut Drainage,
    ) {
        let period = self.context.options.worker_check_period / DRAINAGE_LOOKS_PER_CHECK;
        let period = period.try_into().unwrap_or(SignedDuration::MAX);
        drainage.correct(live);
        let doubted = drainage.doubted(live, status, self.context.clock.now(), period);
        for build_id in &doubted {
            let version = self.temporal.describe_version(self.at, build_id).await;
            if let Some(since) = version.ok().and_then(|version| version.drained_since) {
                drainage.note(build_id, since);
            }
        }
        drainage.correct(live);
    }

    fn version_id(&self, build_id: &str) -> VersionId {
        VersionId {
            deployment: self.at.name.into(),
            build_id: build_id.into(),
        }
    }

    async fn parked_and_pinned(&self, builds: &[String]) -> temporal::Result<BTreeSet<String>> {
        if self.namespace_is_gone {
            return Ok(BTreeSet::new());
        }
        let versions = Vec::from_iter(builds.iter().map(|build_id| self.version_id(build_id)));
        let max_age = self
            .context
            .options
            .worker_poll_period
            .min(PARKED_ANSWER_LIFE);
        self.session
            .parked
            .pinned(self.temporal, self.at.namespace, &versions, max_age)
            .await
    }

    pub(super) async fn heartbeats(&self) -> temporal::Result<Heartbeats> {
        let max_age = self.context.options.worker_check_period / LISTS_PER_CHECK;
        let clock = &*self.context.clock;
        let own = shared_heartbeats(self.session, self.temporal, clock, self.at, max_age);
        let own = timeout(PATIENCE, own).await;
        own.map_err(|_| TemporalError::new(Fault::Unavailable, "No answer in time."))?
    }

    /// Reviews until no new question comes up, or time is up.
    pub(super) async fn review(
        &self,
        seen: &Observed<'_>,
        facts: &mut Facts,
        phase: &Phase,
        memory: &ReviewMemory,
    ) -> Review {
        let (mut asked, deadline) = (BTreeSet::new(), Instant::now() + PATIENCE);
        loop {
            let review = plan::review(seen, facts, phase, memory);
            let mut new = review.work.questions.clone();
            new.retain(|question| asked.insert(question.clone()));
            if new.is_empty() {
                return review;
            }
            for question in new {
                let answered = timeout_at(deadline, self.answer(&question, facts)).await;
                if let Ok(Err(error)) = answered {
                    tracing::debug!(%error, "cannot read {}", question.subject());
                }
            }
        }
    }

    /// Plans until no new question comes up. Also returns the problem of the first question that
    /// got no answer.
    pub(super) async fn plan(
        &self,
        seen: &Observed<'_>,
        mut facts: Facts,
        memory: &RolloutMemory,
    ) -> (Plan, Facts, Option<Problem>) {
        let (mut asked, mut problem) = (BTreeSet::new(), None);
        loop {
            let plan = plan::plan(seen, &facts, memory);
            let mut new = plan.work.questions.clone();
            new.retain(|question| asked.insert(question.clone()));
            if new.is_empty() {
                return (plan, facts, problem);
            }
            for question in new {
                let Err(error) = self.answer(&question, &mut facts).await else {
                    continue;
                };
                // Temporal cannot describe a new version at once. The answer would only have ended
                // a short wait early, as heartbeats would.
                if !matches!(
                    (&plan.phase, &question),
                    (Phase::Registering(_), Question::Version(_)) | (_, Question::Heartbeats)
                ) {
                    let message = format!("Cannot read {}: {error}", question.subject());
                    problem
                        .get_or_insert(Problem::transient(Reason::PlanGenerationFailed, message));
                }
            }
        }
    }

    async fn answer(&self, question: &Question, facts: &mut Facts) -> temporal::Result<()> {
        let (temporal, at, key) = (self.temporal, self.at, self.key);
        match question {
            Question::Version(build_id) => {
                let version = temporal.describe_version(at, build_id).await?;
                facts.versions.insert(build_id.clone(), version);
            }
            Question::Pollers(queue) => {
                let pollers = temporal.pollers(at, queue).await?;
                facts.pollers.insert(queue.clone(), pollers);
            }
            Question::Identities(build_id, queue) => {
                let found = temporal.identities(at, build_id, queue).await?;
                facts
                    .identities
                    .insert((build_id.clone(), queue.clone()), found);
            }
            Question::ReadyPods(id) => {
                let labels = group_selector(&key.name, &id.build_id, id.group.as_deref());
                let pods = self.context.cluster.pods(&key.namespace, &labels).await;
                let pods = pods
                    .map_err(|error| TemporalError::new(Fault::Unavailable, error.to_string()))?;
                facts.ready_pods.insert(id.clone(), ready_pods(&pods));
            }
            Question::GateRun(gate) => {
                let run = temporal.gate_run(at, &gate.workflow_id(at.name)).await?;
                facts.gate_runs.insert(gate.clone(), run);
            }
            Question::Parked(builds) => {
                facts.parked_and_pinned = Some(self.parked_and_pinned(builds).await?);
            }
            Question::Pinned(build_id) => {
                let version = [self.version_id(build_id)];
                let pinned = !self.namespace_is_gone
                    && temporal
                        .has_pinned_workflows(at.namespace, &version)
                        .await?;
                facts.pinned.insert(build_id.clone(), pinned);
            }
            Question::Heartbeats => facts.heartbeats = Some(self.heartbeats().await?),
            Question::Backlogs(build_id) => {
                let backlogs = temporal.backlogs(at, build_id).await?;
                facts.backlogs.insert(build_id.clone(), backlogs);
            }
            Question::GateError { gate, is_secret } => {
                let failure = temporal
                    .gate_failure(at, &gate.workflow_id(at.name))
                    .await?;
                let error = if *is_secret {
                    failure.redacted()
                } else {
                    failure.unredacted()
                };
                facts.gate_errors.insert(gate.clone(), error);
            }
            Question::Count(tally) => {
                let counts = self.session.pinned_counts.of(at.namespace);
                let (service, max_age) = (
                    &self.session.service,
                    self.context.options.worker_check_period,
                );
                let count = counts.last(service, at.namespace, at.name, tally, max_age);
                facts
                    .counts
                    .extend(count.map(|count| (tally.clone(), count)));
            }
            // This only makes a verdict more precise, so its failure is not the resource's.
            Question::PodFailure(build_id) => {
                let versions = self.context.deployments.versions(key);
                match pods::of_build(&*self.context.cluster, key, &versions, build_id).await {
                    Ok(pods) => {
                        let now = self.context.clock.now();
                        let failure = pod_failure(&pods).or_else(|| recent_crash(&pods, now));
                        let found = failure.map(|failure| (build_id.clone(), failure));
                        facts.pod_failures.extend(found);
                    }
                    Err(error) => tracing::warn!(%error, "cannot see why the pods are not ready"),
                }
            }
        }
        Ok(())
    }
}

/// Returns the heartbeats of one Worker Deployment. One list serves all the workers of a connection
/// and a Temporal namespace.
pub(super) async fn shared_heartbeats(
    session: &Session,
    temporal: &dyn WorkerDeployments,
    clock: &dyn Clock,
    scope: Scope<'_>,
    max_age: Duration,
) -> temporal::Result<Heartbeats> {
    let list = async {
        let listed = temporal.heartbeats(scope.namespace).await?;
        let at = clock.now();
        let listed = listed.map(|all| Heartbeats::Listed { at, all });
        Ok(Arc::new(listed.unwrap_or(Heartbeats::Unavailable)))
    };
    let reader = session.heartbeats.of(scope.namespace);
    let all = reader.no_older_than(max_age, list).await?;
    Ok(all.of_deployment(scope.name))
}

/// Returns the worker's own builds, each with its autoscaler.
pub(super) fn builds<K: StoredWorker>(worker: &Worker<'_, K>) -> Vec<Build> {
    let (context, key) = (worker.context, worker.key());
    let templates = context
        .stores
        .templates
        .find(&template::lookup(key.clone()));
    let build = |workload: Workload| {
        let mut attached = context
            .deployments
            .autoscalers(&key.sibling(&workload.name));
        let status = &worker.resource.status;
        attached.extend(
            templates
                .iter()
                .filter_map(|found| copies::autoscaler(found, &workload, status)),
        );
        Build {
            autoscaler: Autoscaler::of(&attached),
            workload,
            ..Build::default()
        }
    };
    worker.owned().into_iter().map(build).collect()
}
