//! Reads what the planner needs, and no more.

use std::collections::BTreeSet;
use std::time::Duration;

use domain::problem::Problem;
use domain::resource::{Meta, ObjectRef};
use domain::workers::autoscaler::Autoscaler;
use domain::workers::deployment::{Blueprint, Workload};
use domain::workers::live::{LiveDeployment, VersionId};
use domain::workers::naming::{gate_workflow_id, selector};
use domain::workers::plan::{self, Build, Facts, GateId, Observed, Plan, Question, RolloutMemory};
use domain::workers::pod_failure::pod_failure;
use domain::workers::reason::{CLIENT_CREATION_FAILED, PLAN_GENERATION_FAILED, STATE_FETCH_FAILED};
use domain::workers::status::WorkerDeploymentStatus;
use domain::workers::template::{self, copies};
use ports::temporal::{self, Fault};
use ports::workers::{Scope, WorkerDeployments};

use super::Shared;
use crate::reconcile::sessions::Session;

/// However seldom Temporal is polled, an answer about parked versions is shared no longer than this.
const PARKED_ANSWER_LIFE: Duration = Duration::from_secs(15);

/// Both systems, as one resource sees them.
pub(super) struct Site<'a> {
    pub shared: &'a Shared,
    pub temporal: &'a dyn WorkerDeployments,
    pub at: Scope<'a>,
    pub resource: ObjectRef,
    pub meta: &'a Meta,
    /// A deletion goes on without one.
    pub blueprint: Option<Blueprint<'a>>,
    session: &'a Session,
    namespace_is_gone: bool,
}

impl<'a> Site<'a> {
    pub fn new(
        shared: &'a Shared,
        session: &'a Session,
        at: Scope<'a>,
        resource: ObjectRef,
        meta: &'a Meta,
        blueprint: Option<Blueprint<'a>>,
    ) -> Result<Self, Problem> {
        let temporal = session.service.workers().ok_or_else(|| {
            Problem::lasting(
                CLIENT_CREATION_FAILED,
                "Workers cannot poll the Service of this connection.",
            )
        })?;
        Ok(Self {
            shared,
            temporal,
            at,
            resource,
            meta,
            blueprint,
            session,
            namespace_is_gone: false,
        })
    }

    pub async fn describe(&mut self) -> Result<Option<LiveDeployment>, Problem> {
        self.await_turn().await;
        match self.temporal.describe(self.at).await {
            // Its workflows went with the namespace, so a deletion has nothing to wait for.
            Err(error) if error.fault == Fault::NotFound && self.meta.deleting => {
                self.namespace_is_gone = true;
                Ok(None)
            }
            other => other.map_err(|error| {
                let message =
                    format!("Cannot read the Worker Deployment, so nothing is changed: {error}");
                Problem::passing(STATE_FETCH_FAILED, message)
            }),
        }
    }

    async fn await_turn(&self) {
        tokio::time::sleep_until(self.session.pace.next_turn(self.at.namespace)).await;
    }

    pub fn workflow_id(&self, gate: &GateId) -> String {
        gate_workflow_id(self.at.name, &gate.build_id, &gate.task_queue)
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
        let max_age = self.shared.polls.period().min(PARKED_ANSWER_LIFE);
        self.session
            .parked
            .pinned(self.temporal, self.at.namespace, &versions, max_age)
            .await
    }

    pub fn builds(
        &self,
        workloads: Vec<Workload>,
        previous: &WorkerDeploymentStatus,
    ) -> Vec<Build> {
        let build = |workload: Workload| Build {
            autoscaler: self.autoscaler_of(&workload, previous),
            workload,
            ..Build::default()
        };
        workloads.into_iter().map(build).collect()
    }

    fn autoscaler_of(
        &self,
        workload: &Workload,
        previous: &WorkerDeploymentStatus,
    ) -> Option<Autoscaler> {
        let mut attached = self
            .shared
            .workloads
            .autoscalers(&self.meta.key.sibling(&workload.name));
        let templates = self
            .shared
            .templates
            .find(&template::lookup(self.meta.key.clone()));
        attached.extend(
            templates
                .iter()
                .filter_map(|found| copies::autoscaler(found, workload, previous)),
        );
        Autoscaler::of(&attached)
    }

    /// Plans until no new question comes up. The problem is that of the first that got no answer.
    pub async fn plan(
        &self,
        seen: &Observed<'_>,
        memory: &RolloutMemory,
    ) -> (Plan, Facts, Option<Problem>) {
        let (mut facts, mut asked, mut problem) = (Facts::default(), BTreeSet::new(), None);
        loop {
            let plan = plan::plan(seen, &facts, memory);
            let mut new = plan.work.questions.clone();
            new.retain(|question| asked.insert(question.clone()));
            if new.is_empty() {
                return (plan, facts, problem);
            }
            for question in new {
                if let Err(error) = self.answer(&question, &mut facts).await {
                    let message = format!("Cannot read {}: {error}", question.subject());
                    problem.get_or_insert(Problem::passing(PLAN_GENERATION_FAILED, message));
                }
            }
        }
    }

    async fn answer(&self, question: &Question, facts: &mut Facts) -> temporal::Result<()> {
        let (temporal, at, key) = (self.temporal, self.at, &self.meta.key);
        match question {
            Question::Version(build_id) => {
                self.await_turn().await;
                let version = temporal.describe_version(at, build_id).await?;
                facts.versions.insert(build_id.clone(), version);
            }
            Question::Pollers(queue) => {
                let pollers = temporal.pollers(at, queue).await?;
                facts.pollers.insert(queue.clone(), pollers);
            }
            Question::GateRun(gate) => {
                let run = temporal.gate_run(at, &self.workflow_id(gate)).await?;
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
            // This only makes a message more precise, so its failure is not the resource's.
            Question::PodFailure(build_id) => match self
                .shared
                .workloads
                .pods(&key.namespace, &selector(&key.name, build_id))
                .await
            {
                Ok(pods) => {
                    let found = pod_failure(&pods).map(|failure| (build_id.clone(), failure));
                    facts.pod_failures.extend(found);
                }
                Err(error) => tracing::warn!(%error, "cannot see why the pods are not ready"),
            },
        }
        Ok(())
    }
}
