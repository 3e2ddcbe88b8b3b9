//! WorkerPools: a StatefulSet and its Service, and disks that follow the declared policy.

mod ownership;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain::condition::Finding;
use domain::problem::{Problem, Retry};
use domain::resource::{Key, Kind, Resource};
use domain::workers::child::{ApiKind, Child, Keeper};
use domain::workers::pod::PodConnection;
use domain::workers::pool::objects::{self, LiveSet};
use domain::workers::pool::spec::WorkerPoolSpec;
use domain::workers::pool::status::{self, WorkerPoolStatus};
use domain::workers::pool::{FINALIZER, NAME_TAKEN, WAITING_FOR_PODS, WorkerPool};
use domain::workers::template::APPLY_FAILED;
use domain::workers::trouble::pod_trouble;
use k8s_openapi::api::core::v1::PodTemplateSpec;
use ports::children::Children;
use ports::kubernetes::{KubernetesError, Store};
use ports::workers::Workloads;
use serde_json::Value;

use super::Context;
use super::children::{Obstacle, Slot};
use super::connections::triggers::on_any_connection;
use super::operator::Operator;
use super::queue::{Lane, Outcome, Reconciler, Trigger};
use super::record::{Conclusion, Halt, Record};
use super::workers::imports::read_imports;

/// Pods are not watched, so a pool that is not Ready looks at them this often.
const LOOK_AT_PODS: Duration = Duration::from_secs(10);

type Pool = Resource<WorkerPool>;

pub fn serve(operator: &mut Operator) {
    let context = operator.context.clone();
    let children = context.children.clone();
    let pools = Pools {
        context: context.clone(),
        store: context.stores.pools.clone(),
        workloads: context.workloads.clone(),
        children: children.clone(),
    };
    let served = operator.serve(Arc::new(pools), context.stores.pools.clone());
    on_any_connection(&context, &served);
    // A pool polls nothing, and its connection's verdict need not change with a Secret.
    let woken = served.clone();
    context.secrets.listen(Box::new(move |secret| {
        let pools = woken.store.all();
        let nearby = pools
            .iter()
            .filter(|pool| pool.meta.key.namespace == secret.namespace);
        nearby.for_each(|pool| woken.waker.wake(&pool.meta.key));
    }));
    children.listen(Box::new(move |keeper| {
        keeper
            .key::<WorkerPool>()
            .iter()
            .for_each(|key| served.waker.wake(key))
    }));
}

struct Pools {
    context: Arc<Context>,
    store: Arc<dyn Store<WorkerPool>>,
    workloads: Arc<dyn Workloads>,
    children: Arc<dyn Children>,
}

#[async_trait]
impl Reconciler for Pools {
    fn kind(&self) -> &'static str {
        WorkerPool::KIND
    }

    /// A pool makes no call to Temporal, so those of one Kubernetes namespace share a bound.
    fn lane(&self, key: &Key) -> Lane {
        Lane::Namespace(key.namespace.clone())
    }

    async fn reconcile(&self, key: &Key, _: Trigger) -> Outcome {
        let held = self
            .store
            .get(key)
            .filter(|pool| !pool.meta.is_released(FINALIZER));
        let Some(pool) = held else {
            return Outcome::DONE;
        };
        let mut record = Record::new(&self.context, &*self.store, pool.clone());
        let mut status = pool.status.clone();
        let uninstalled = match record.is_uninstalled().await {
            Ok(uninstalled) => uninstalled,
            Err(error) => return error.into(),
        };
        let result = if uninstalled {
            match self.leave_running(&pool).await {
                Ok(()) => return record.let_go(FINALIZER).await,
                Err(problem) => Err(problem.into()),
            }
        } else if pool.meta.paused() {
            Ok((
                Finding::paused(&pool.meta, &status.conditions),
                Retry::OnChange,
            ))
        } else if pool.meta.deleting {
            match self.let_go(&pool).await {
                Ok(()) => {
                    return record.let_go(FINALIZER).await;
                }
                Err(halt) => Err(halt),
            }
        } else {
            self.converge(&mut record, &mut status).await
        };
        let (finding, retry) = match result.or_else(Halt::conclude) {
            Ok(conclusion) => conclusion,
            Err(outcome) => return outcome,
        };
        let (generation, now) = (pool.meta.generation, self.context.clock.now());
        status.observed_generation = Some(generation);
        (status.conditions).set_readiness(&finding, false, generation, now);
        record.report(&status, (finding, retry)).await
    }
}

impl Pools {
    async fn converge(
        &self,
        record: &mut Record<'_, WorkerPool>,
        status: &mut WorkerPoolStatus,
    ) -> Result<Conclusion, Halt> {
        record.hold(FINALIZER).await?;
        let pool = &record.stored.clone();
        let (key, spec) = (&pool.meta.key, pool.usable_spec()?);
        if spec.deletes_disks_with_pool() {
            // Recorded first, or after a crash a switch to Retain would not free the disks.
            status.owns_disks = true;
            record.save(status).await?;
        }
        let (child, halt) = match self.apply(record, spec, status).await {
            Ok(child) => (Some(child), None),
            Err(halt) => (self.keep_essentials(pool, spec).await?, Some(halt)),
        };
        let set = child.as_ref().map(LiveSet::of).unwrap_or_default();
        status.count(&key.name, &set);
        if let Some(child) =
            child.filter(|_| status.owns_disks && set.observed && !spec.deletes_disks_with_pool())
        {
            self.free_disks(key, &child).await?;
            status.owns_disks = false;
        }
        if let Some(halt) = halt {
            return Err(halt);
        }
        if set.is_settled() {
            return Ok((status::finding(&key.name, &set, None), Retry::OnChange));
        }
        // This only makes a message more precise, so its failure is not the pool's.
        let pods = self
            .workloads
            .pods(&key.namespace, &objects::selector(&key.name))
            .await;
        let trouble = pod_trouble(&pods.unwrap_or_default());
        Ok((
            status::finding(&key.name, &set, trouble.as_ref()),
            Retry::After(LOOK_AT_PODS),
        ))
    }

    /// Gives the StatefulSet.
    async fn apply(
        &self,
        record: &mut Record<'_, WorkerPool>,
        spec: &WorkerPoolSpec,
        status: &mut WorkerPoolStatus,
    ) -> Result<Child, Halt> {
        self.take_back(record, status).await?;
        let pool = &*record.stored;
        let connection = pool
            .meta
            .key
            .sibling(&spec.worker_options.connection_ref.name);
        let connections = &self.context.connections;
        let found = connections.find::<WorkerPool>(&connection)?;
        let link = connections.resolve(&found).await?;
        self.keep(
            pool,
            &objects::services(),
            objects::service(pool),
            &mut status.service_hash,
        )
        .await?;
        let set = objects::stateful_set(
            pool,
            spec,
            &self.pod_template(pool, spec, &link.pods).await?,
        );
        Ok(self
            .keep(
                pool,
                &objects::stateful_sets(),
                set,
                &mut status.stateful_set_hash,
            )
            .await?)
    }

    async fn pod_template(
        &self,
        pool: &Pool,
        spec: &WorkerPoolSpec,
        connection: &PodConnection,
    ) -> Result<PodTemplateSpec, Problem> {
        let (key, secrets) = (&pool.meta.key, &*self.context.secrets);
        let failed = |why: String| {
            Problem::passing(
                APPLY_FAILED,
                format!("Cannot apply StatefulSet {}: {why}", key.name),
            )
        };
        let imports = read_imports(secrets, key, &spec.template, connection)
            .await
            .map_err(failed)?;
        let keeper = Keeper::of::<WorkerPool>(key);
        let live = self
            .children
            .kept_for(&objects::stateful_sets(), &keeper)
            .await;
        let live = live.map_err(|error| failed(error.to_string()))?;
        Ok(objects::pod_template(
            key,
            spec,
            connection,
            &imports,
            live.first(),
        ))
    }

    async fn keep(
        &self,
        pool: &Pool,
        kind: &ApiKind,
        wanted: Value,
        receipt: &mut Option<String>,
    ) -> Result<Child, Problem> {
        let (key, claim) = (&pool.meta.key, |child: &Child| objects::claim(pool, child));
        let slot = Slot {
            children: &*self.children,
            kind,
            key: key.clone(),
            claim: &claim,
        };
        let kept = match self
            .children
            .kept_for(kind, &Keeper::of::<WorkerPool>(key))
            .await
        {
            Ok(cached) => slot.keep(&wanted, &cached, receipt.as_deref()).await,
            Err(error) => Err(error.into()),
        };
        let named = format!("{} {}", kind.kind, key.name);
        let kept = kept.map_err(|obstacle| match obstacle {
            Obstacle::Taken => Problem::passing(
                NAME_TAKEN,
                format!("{named} is not this pool's, and is left alone. Delete it, or give the pool another name."),
            ),
            Obstacle::Terminating => {
                Problem::passing(WAITING_FOR_PODS, format!("{named} is being deleted, and is made again once it has gone."))
            }
            Obstacle::Kubernetes { error, .. } => Problem::passing(APPLY_FAILED, format!("Cannot apply {named}: {error}")),
        })?;
        *receipt = Some(kept.receipt);
        if let Some(event) = kept.event {
            self.context.events.publish(&pool.reference(), event).await;
        }
        Ok(kept.child)
    }

    /// Gives the StatefulSet, if there is one of ours.
    async fn keep_essentials(
        &self,
        pool: &Pool,
        spec: &WorkerPoolSpec,
    ) -> Result<Option<Child>, Problem> {
        let (kind, key, claim) = (
            &objects::stateful_sets(),
            &pool.meta.key,
            |child: &Child| objects::claim(pool, child),
        );
        let slot = Slot {
            children: &*self.children,
            kind,
            key: key.clone(),
            claim: &claim,
        };
        let kept = async {
            let Some(child) = slot.read().await? else {
                return Ok(None);
            };
            // So that we hear when Kubernetes has acted on the patch.
            self.children
                .kept_for(kind, &Keeper::of::<WorkerPool>(key))
                .await?;
            match LiveSet::of(&child).essentials(spec) {
                Some(patch) => self
                    .children
                    .amend(kind, key, &child.uid, patch)
                    .await
                    .map(Some),
                None => Ok(Some(child)),
            }
        };
        kept.await.map_err(|error| policy_not_kept(&error))
    }

    /// A switch to `whenDeleted: Retain` makes Kubernetes free only the claims that have a pod.
    async fn free_disks(&self, pool: &Key, set: &Child) -> Result<(), Problem> {
        let labels = objects::selector(&pool.name);
        let freed = self
            .children
            .disown_claims(&pool.namespace, &labels, &set.uid)
            .await;
        freed.map_err(|error| policy_not_kept(&error))
    }

    /// Garbage collection does the deleting. The pool only stays until its last policy is in force.
    async fn let_go(&self, pool: &Pool) -> Result<(), Halt> {
        let Ok(spec) = &pool.spec else { return Ok(()) };
        let Some(child) = self
            .keep_essentials(pool, spec)
            .await?
            .filter(|child| !child.deleting)
        else {
            return Ok(());
        };
        if !LiveSet::of(&child).observed {
            let message = "It is deleted once Kubernetes has acted on its retention policy.";
            return Err(Problem::passing(WAITING_FOR_PODS, message).into());
        }
        if !spec.deletes_disks_with_pool() {
            self.free_disks(&pool.meta.key, &child).await?;
        }
        Ok(())
    }
}

fn policy_not_kept(error: &KubernetesError) -> Problem {
    Problem::passing(
        APPLY_FAILED,
        format!("Cannot put the retention policy and the count in force: {error}"),
    )
}
