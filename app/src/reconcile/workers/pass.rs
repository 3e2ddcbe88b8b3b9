//! One pass over one worker resource.

use std::sync::Arc;
use std::time::Duration;

use domain::condition::Finding;
use domain::event::Event;
use domain::problem::{Problem, Retry};
use domain::resource::{Key, Resource};
use domain::workers::deployment::Blueprint;
use domain::workers::desired::DesiredWorker;
use domain::workers::plan::{self, Goal, Observed, Phase};
use domain::workers::reason::STATE_FETCH_FAILED;
use domain::workers::spec::Gate;
use domain::workers::{
    FINALIZER, MIGRATION_FINALIZER, SKIP_DRAIN, WorkerKind, controlled_by, naming, proof, remedy,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use ports::kubernetes::KubernetesError;
use ports::workers::Scope;

use super::deployments::Deployments;
use super::observe::Site;
use super::{Memory, Shared, Workers, backups};
use crate::reconcile::connections::OpenConnection;
use crate::reconcile::queue::Outcome;
use crate::reconcile::record::{Halt, Record};

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// How soon a change is read back.
const READ_BACK: Duration = Duration::from_millis(500);

pub(super) struct Pass<'a, K: WorkerKind> {
    pub workers: &'a Workers<K>,
    pub shared: &'a Shared,
    /// As it was when the pass began.
    pub resource: Arc<Resource<K>>,
    pub record: Record<'a, K>,
    pub memory: &'a mut Memory,
    /// The resource is being deleted along with its CRD.
    uninstalling: bool,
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
            uninstalling: false,
        }
    }

    pub async fn run(mut self) -> Outcome {
        let meta = self.resource.meta.clone();
        if meta.is_released(FINALIZER) && meta.is_released(MIGRATION_FINALIZER) {
            return Outcome::DONE;
        }
        let stopwatch = self.record.stopwatch.clone();
        let work = async {
            self.uninstalling = meta.deleting && self.workers.store.is_uninstalling().await?;
            match (meta.paused(), meta.deleting) {
                _ if self.uninstalling => self.leave_running().await,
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
        meta.deleting && meta.is_switched_on(SKIP_DRAIN) && !self.uninstalling
    }

    /// Nothing tells a resource that is already being deleted that its CRD now is too.
    fn retry_at_change(&self) -> Retry {
        match self.resource.meta.deleting {
            true => Retry::After(self.until_poll()),
            false => Retry::OnChange,
        }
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
        Ok(Outcome::fine(self.retry_at_change()))
    }

    async fn fail(&mut self, mut problem: Problem) -> Outcome {
        self.memory.placement.namespaces.clear();
        if self.skips_drain() {
            return self
                .leave_records(problem)
                .await
                .unwrap_or_else(Outcome::from);
        }
        self.add_way_out(&mut problem);
        let mut status = self.record.stored.status.clone();
        status.fail(
            &problem,
            self.resource.meta.generation,
            self.shared.context.clock.now(),
        );
        let retry = match problem.retry {
            Retry::OnChange => self.retry_at_change(),
            _ => Retry::After(self.until_poll()),
        };
        self.record
            .report(&status, (problem.finding(), retry))
            .await
    }

    /// The status says it too, since a Kubernetes namespace that is being deleted refuses Events.
    async fn leave_records(&mut self, cause: Problem) -> Result<Outcome, KubernetesError> {
        let (meta, mut status) = (&self.resource.meta, self.record.stored.status.clone());
        let name = naming::temporal_name(&meta.key.namespace, &meta.key.name);
        let left = remedy::left_in_place(&name, &cause);
        status.fail(&left, meta.generation, self.shared.context.clock.now());
        self.record.save(&status).await?;
        self.record
            .announce(Event::warning(left.reason, left.message))
            .await;
        self.release().await
    }

    fn add_way_out(&self, problem: &mut Problem) {
        if self.resource.meta.deleting && !self.uninstalling {
            problem.message += &format!(
                " To stop the workers without Temporal, annotate this resource with {SKIP_DRAIN}=true."
            );
        }
    }

    /// The garbage collector takes whatever Deployments the resource still owns.
    pub async fn release(&mut self) -> Result<Outcome, KubernetesError> {
        let (workloads, meta) = (&*self.shared.workloads, &self.resource.meta);
        let twin = self
            .workers
            .twins
            .get(&meta.key)
            .map(|twin| twin.meta.uid.clone());
        backups::discard(workloads, &meta.key, |saved| {
            twin.is_none() || saved.owner != twin
        })
        .await?;
        self.record.release(MIGRATION_FINALIZER).await?;
        self.record.release(FINALIZER).await?;
        Ok(Outcome::DONE)
    }

    async fn converge(&mut self) -> Result<Outcome, Halt> {
        let resource = self.resource.clone();
        // A deletion may come while the spec or the connection is of no use.
        if resource.meta.has_finalizer(FINALIZER) {
            self.keep_backups().await?;
        }
        let (key, spec) = (&resource.meta.key, resource.usable_spec()?);
        let desired = DesiredWorker::of(&key.name, spec)?;
        self.check_no_rival()?;
        self.record.hold(FINALIZER).await?;
        let connection = key.sibling(&spec.worker_options.connection_ref.name);
        let connections = &self.shared.context.connections;
        let link = connections
            .open(connections.find::<K>(&connection)?)
            .await?;
        let owner = controlled_by(&resource.reference());
        let blueprint = blueprint(key, &owner, Some(&desired), &link);
        self.check_service(&link, Some(&desired.target(&self.owned())))
            .await?;
        if let Some(blueprint) = &blueprint {
            self.adopt(blueprint).await?;
        }
        let goal = Goal::Run(&desired, &desired.target(&self.owned()));
        self.drive(&link, goal, blueprint).await
    }

    async fn finalize(&mut self) -> Result<Outcome, Halt> {
        let skip_drain = self.skips_drain();
        if !skip_drain {
            self.keep_backups().await?;
        }
        if self.has_nothing_to_tear_down().await? {
            return Ok(self.release().await?);
        }
        let resource = self.resource.clone();
        let (key, spec) = (&resource.meta.key, resource.usable_spec()?);
        let connection = key.sibling(&spec.worker_options.connection_ref.name);
        let connections = &self.shared.context.connections;
        let link = connections
            .open_or_last(connections.find::<K>(&connection)?)
            .await?;
        self.check_service(&link, None).await?;
        let owner = controlled_by(&resource.reference());
        let desired = DesiredWorker::of(&key.name, spec).ok();
        let blueprint = blueprint(key, &owner, desired.as_ref(), &link);
        self.drive(&link, Goal::Remove { skip_drain }, blueprint)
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
        link: &OpenConnection,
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
            &link.session,
            at,
            resource.reference(),
            meta,
            blueprint,
        )?;

        let live = site.describe().await?;
        let present = self.destination(link, at, live.as_ref()).await;
        let target = goal.target(&resource.status);
        let placements = self.place(&present, at, target, blueprint).await?;
        let mut builds = site.builds(self.owned(), &resource.status);
        placements.apply(&mut builds, blueprint);
        let seen = Observed {
            now: self.shared.context.clock.now(),
            name: &name,
            identity: &identity,
            created: meta.created,
            has_secret_gate: gate.is_some_and(Gate::reads_a_secret),
            goal,
            previous: &resource.status,
            live: live.as_ref(),
            builds: &builds,
        };
        let (plan, facts, unanswered) = site.plan(&seen, &self.memory.rollout).await;
        self.memory.rollout = plan.memory.clone();
        // A cache can trail a rollback, or a deletion.
        if !plan.work.sequences.is_empty()
            && !self.workers.store.is_current(&self.record.stored).await?
        {
            return Err(KubernetesError::Stale.into());
        }
        let deployments = Deployments {
            workloads: &*self.shared.workloads,
            secrets: &*self.shared.context.secrets,
            worker: meta,
            blueprint,
            binding: present.binding(),
            kept: &placements.kept,
        };
        let effect = site
            .act(
                &seen,
                &facts,
                &plan.work,
                &deployments,
                &mut self.memory.refusal,
            )
            .await;
        let mut problem = effect.problem.or(unanswered);
        if plan.phase == Phase::Removed && problem.is_none() && !effect.overtaken {
            return Ok(self.release().await?);
        }
        if let Some(problem) = problem.take_if(|_| self.skips_drain()) {
            return Err(problem.into());
        }
        problem
            .iter_mut()
            .for_each(|problem| self.add_way_out(problem));
        if problem.is_none() {
            problem = self.stranded(&seen, &plan).await?;
        }

        let until_due = plan
            .work
            .wake_at
            .and_then(|due| seen.now.duration_until(due).try_into().ok());
        let read_back = (effect.changed || effect.overtaken).then_some(READ_BACK);
        let retry = Retry::After(
            until_due
                .into_iter()
                .chain(read_back)
                .fold(self.until_poll(), Duration::min),
        );
        let mut status = plan::status(meta, &seen, &facts, &plan.phase, problem.as_ref());
        status.ignored_deployments = self.labelled().look_alikes;
        placements.explain(&mut status);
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
        let (before, after) = (&resource.status, &self.record.stored.status);
        let mut warnings = Vec::from_iter(plan::stoppage(before, after));
        warnings.extend(proof::new_look_alikes(before, after));
        warnings.extend(placements.new_warnings(before, after));
        for event in warnings {
            self.record.announce(event).await;
        }
        Ok(outcome)
    }
}

/// `None` if the spec or the connection is of no use, which does not stop a deletion.
fn blueprint<'a>(
    key: &'a Key,
    owner: &'a OwnerReference,
    desired: Option<&'a DesiredWorker<'a>>,
    link: &'a OpenConnection,
) -> Option<Blueprint<'a>> {
    Some(Blueprint {
        namespace: &key.namespace,
        owner,
        desired: desired?,
        connection: link.pods.as_ref()?,
    })
}
