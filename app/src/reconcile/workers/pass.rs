//! One pass over one worker resource.

use std::sync::Arc;
use std::time::Duration;

use domain::condition::Finding;
use domain::event::Event;
use domain::problem::{Problem, Reason, Retry};
use domain::resource::{Key, Resource};
use domain::workers::deployment::Blueprint;
use domain::workers::plan::{self, Goal, Observed};
use domain::workers::reason::STATE_FETCH_FAILED;
use domain::workers::spec::Gate;
use domain::workers::wanted::Wanted;
use domain::workers::{
    FINALIZER, MIGRATION_FINALIZER, SKIP_DRAIN, WorkerKind, controlled_by, naming,
};
use ports::kubernetes::KubernetesError;
use ports::workers::Scope;

use super::observe::Site;
use super::{Memory, Shared, Workers};
use crate::reconcile::queue::Outcome;
use crate::reconcile::record::{Halt, Record};
use crate::reconcile::sessions::Session;

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// How soon a change is read back.
const READ_BACK: Duration = Duration::from_millis(500);

pub(super) struct Pass<'a, K: WorkerKind> {
    pub workers: &'a Workers<K>,
    pub shared: &'a Shared,
    /// As it was when the pass began.
    pub resource: Arc<Resource<K>>,
    pub record: Record<'a, K>,
    memory: &'a mut Memory,
}

impl<'a, K: WorkerKind> Pass<'a, K> {
    pub fn new(
        workers: &'a Workers<K>,
        resource: Arc<Resource<K>>,
        memory: &'a mut Memory,
    ) -> Self {
        let shared = &*workers.shared;
        let record = Record::new(&shared.context, &*workers.store, resource.clone());
        Self {
            workers,
            shared,
            resource,
            record,
            memory,
        }
    }

    pub async fn run(mut self) -> Outcome {
        let meta = self.resource.meta.clone();
        if meta.is_released(FINALIZER) && meta.is_released(MIGRATION_FINALIZER) {
            return Outcome::DONE;
        }
        let stopwatch = self.record.stopwatch.clone();
        let work = async {
            match (meta.paused(), meta.deleting) {
                (true, _) => self.rest().await,
                (_, true) => self.finalize().await,
                (_, false) => self.converge().await,
            }
        };
        let result = stopwatch
            .within(Some((TIME_LIMIT, STATE_FETCH_FAILED)), work)
            .await;
        match result {
            Ok(outcome) => outcome,
            Err(Halt::Problem(problem)) => self.fail(problem).await,
            Err(Halt::Kubernetes(error)) => error.into(),
            Err(Halt::Awaiting) => Outcome::fine(Retry::After(self.until_poll())),
        }
    }

    pub fn key(&self) -> &Key {
        &self.resource.meta.key
    }

    /// Each resource polls at a moment of its own in the period.
    fn until_poll(&self) -> Duration {
        self.shared.polls.until_next_round(self.key())
    }

    fn skips_drain(&self) -> bool {
        let meta = &self.resource.meta;
        meta.deleting && meta.is_switched_on(SKIP_DRAIN)
    }

    async fn rest(&mut self) -> Result<Outcome, Halt> {
        let (meta, mut status) = (&self.resource.meta, self.resource.status.clone());
        let finding = Finding::paused(meta, &status.conditions);
        status.conclude(
            &finding,
            false,
            meta.generation,
            self.shared.context.clock.now(),
        );
        self.record.save(&status).await?;
        Ok(Outcome::DONE)
    }

    async fn fail(&mut self, mut problem: Problem) -> Outcome {
        if self.skips_drain() {
            let message = format!(
                "Temporal keeps what is left of the Worker Deployment. {}",
                problem.message
            );
            self.record
                .announce(Event::warning(Reason::LEFT_IN_PLACE, message))
                .await;
            return self.release().await.unwrap_or_else(Outcome::from);
        }
        self.add_way_out(&mut problem);
        let mut status = self.record.stored.status.clone();
        status.fail(
            &problem,
            self.resource.meta.generation,
            self.shared.context.clock.now(),
        );
        let retry = match problem.retry {
            Retry::OnChange => Retry::OnChange,
            _ => Retry::After(self.until_poll()),
        };
        self.record
            .report(&status, (problem.finding(), retry))
            .await
    }

    fn add_way_out(&self, problem: &mut Problem) {
        if self.resource.meta.deleting {
            problem.message += &format!(
                " To stop the workers without Temporal, annotate this resource with {SKIP_DRAIN}=true."
            );
        }
    }

    /// The garbage collector takes whatever Deployments the resource still owns.
    async fn release(&mut self) -> Result<Outcome, KubernetesError> {
        self.record.release(MIGRATION_FINALIZER).await?;
        self.record.release(FINALIZER).await?;
        Ok(Outcome::DONE)
    }

    async fn converge(&mut self) -> Result<Outcome, Halt> {
        let resource = self.resource.clone();
        let (key, spec) = (&resource.meta.key, resource.usable_spec()?);
        let wanted = Wanted::of(&key.name, spec)?;
        self.check_no_rival()?;
        self.record.hold(FINALIZER).await?;
        let connection = key.sibling(&spec.worker_options.connection_ref.name);
        let connections = &self.shared.context.connections;
        let open = connections
            .open(connections.find::<K>(&connection)?)
            .await?;
        let (session, pods) = (open.session, open.pods.unwrap_or_default());
        let owner = controlled_by(&resource.reference());
        let blueprint = Blueprint {
            namespace: &key.namespace,
            owner: &owner,
            wanted: &wanted,
            connection: &pods,
        };
        self.adopt(&blueprint).await?;
        let target = wanted.target(&self.owned());
        self.drive(
            &session,
            Goal::Run {
                wanted: &wanted,
                target: &target,
            },
            Some(blueprint),
        )
        .await
    }

    async fn finalize(&mut self) -> Result<Outcome, Halt> {
        if self.has_nothing_to_tear_down().await? {
            return Ok(self.release().await?);
        }
        let resource = self.resource.clone();
        let (key, spec) = (&resource.meta.key, resource.usable_spec()?);
        let connections = &self.shared.context.connections;
        let found =
            connections.find::<K>(&key.sibling(&spec.worker_options.connection_ref.name))?;
        let open = connections.open_or_last(found).await?;
        let (session, pods) = (open.session, open.pods);
        let (owner, wanted) = (
            controlled_by(&resource.reference()),
            Wanted::of(&key.name, spec).ok(),
        );
        let blueprint = wanted
            .as_ref()
            .zip(pods.as_ref())
            .map(|(wanted, connection)| Blueprint {
                namespace: &key.namespace,
                owner: &owner,
                wanted,
                connection,
            });
        self.drive(
            &session,
            Goal::Remove {
                skip_drain: self.skips_drain(),
            },
            blueprint,
        )
        .await
    }

    async fn identity(&mut self, connection: &str) -> Result<String, KubernetesError> {
        let key = &self.resource.meta.key;
        let uid = match self.memory.namespace_uid.take() {
            Some(uid) => uid,
            None => self.shared.workloads.namespace_uid(&key.namespace).await?,
        };
        let uid = self.memory.namespace_uid.insert(uid);
        let connections = &self.shared.context.connections;
        let found = connections.find::<K>(&key.sibling(connection)).ok();
        let scope = found.as_ref().and_then(|found| found.owner_scope());
        Ok(plan::identity(&key.namespace, uid, scope))
    }

    async fn drive(
        &mut self,
        session: &Session,
        goal: Goal<'_>,
        blueprint: Option<Blueprint<'_>>,
    ) -> Result<Outcome, Halt> {
        let resource = self.resource.clone();
        let (meta, options) = (&resource.meta, &resource.usable_spec()?.worker_options);
        let name = naming::temporal_name(&meta.key.namespace, &meta.key.name);
        let identity = self.identity(&options.connection_ref.name).await?;
        let gate = resource.usable_spec()?.rollout.gate.as_ref();
        let at = Scope {
            namespace: &options.temporal_namespace,
            name: &name,
            identity: &identity,
        };
        let mut site = Site::new(
            self.shared,
            session,
            at,
            resource.reference(),
            meta,
            blueprint,
        )?;

        let live = site.describe().await?;
        let versions = site.versions(self.owned(), &resource.status);
        let seen = Observed {
            now: self.shared.context.clock.now(),
            name: &name,
            identity: &identity,
            created: meta.created,
            has_secret_gate: gate.is_some_and(Gate::reads_a_secret),
            goal,
            previous: &resource.status,
            live: live.as_ref(),
            versions: &versions,
        };
        let (plan, facts, unanswered) = site.plan(&seen).await;
        // A cache can trail a rollback, or a deletion.
        if !plan.actions.is_empty() && !self.workers.store.is_current(&self.record.stored).await? {
            return Err(KubernetesError::Stale.into());
        }
        let effect = site.act(&seen, &plan, &mut self.memory.refusal).await;
        let mut problem = effect.problem.or(unanswered);
        if plan.removed && problem.is_none() && !effect.overtaken {
            return Ok(self.release().await?);
        }
        if let Some(problem) = problem.take_if(|_| self.skips_drain()) {
            return Err(problem.into());
        }
        problem
            .iter_mut()
            .for_each(|problem| self.add_way_out(problem));

        let until_due = plan
            .wake_at
            .and_then(|due| seen.now.duration_until(due).try_into().ok());
        let read_back = (effect.changed || effect.overtaken).then_some(READ_BACK);
        let retry = Retry::After(
            until_due
                .into_iter()
                .chain(read_back)
                .fold(self.until_poll(), Duration::min),
        );
        let status = plan::status(meta, &seen, &facts, &plan, problem.as_ref());
        let outcome = match problem {
            Some(problem) => {
                self.record
                    .report(&status, (problem.finding(), retry))
                    .await
            }
            None => self
                .record
                .save(&status)
                .await
                .map(|()| Outcome::fine(retry))?,
        };
        if let Some(event) = plan::stoppage(&resource.status, &self.record.stored.status) {
            self.record.announce(event).await;
        }
        Ok(outcome)
    }
}
