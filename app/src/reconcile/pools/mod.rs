//! The controller of WorkerPool: a StatefulSet, its Service, and disks that follow the policy.

mod disks;
mod objects;
mod ownership;
mod rotation;
mod service;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain::problem::Retry;
use domain::resource::Resource;
use domain::workers::child::still_owns_children;
use domain::workers::pod_failure::pod_failure;
use domain::workers::pool::disks::Moment;
use domain::workers::pool::objects::selector;
use domain::workers::pool::{FINALIZER, WorkerPool, status};

use super::connections::triggers::on_any_connection;
use super::runtime::{
    Cleanup, Controller, FinalizerPolicy, Halt, KindHandle, Report, StatusWriter,
};
use super::{Context, children};

/// Pods are not watched, so a pool that is not Ready looks at them this often.
const LOOK_AT_PODS: Duration = Duration::from_secs(10);

type Pool = Resource<WorkerPool>;
type Writer = StatusWriter<WorkerPool>;

pub(crate) struct PoolController {
    context: Arc<Context>,
}

#[async_trait]
impl Controller for PoolController {
    type Kind = WorkerPool;

    const FINALIZER: &'static str = FINALIZER;

    fn new(context: Arc<Context>) -> Self {
        Self { context }
    }

    fn triggers(context: &Arc<Context>, handle: &KindHandle<WorkerPool>) {
        on_any_connection(context, handle);
        children::on_change(context, handle);
        // A pool polls nothing, and its connection's verdict need not change with a Secret.
        let pools = handle.clone();
        context.secrets.listen(Box::new(move |secret| {
            for pool in pools.store.all() {
                if pool.meta.key.namespace == secret.namespace {
                    pools.enqueuer.enqueue(&pool.meta.key);
                }
            }
        }));
    }

    fn finalizer_policy(&self, _: &Pool) -> FinalizerPolicy {
        FinalizerPolicy::Add
    }

    async fn apply(&self, writer: &mut Writer) -> Result<Report, Halt> {
        let (context, pool) = (&*self.context, writer.resource.clone());
        let (key, spec) = (&pool.meta.key, pool.usable_spec()?);
        disks::follow_policy(context, writer, spec, Moment::BeforeApply).await?;
        let mut restart_waits = false;
        let applied = objects::apply(context, writer, spec, &mut restart_waits).await;
        let live = match &applied {
            Ok(set) => Some(set.clone()),
            Err(_) => disks::stateful_set(context, &pool).await?,
        };
        let set = live.clone().unwrap_or_default();
        writer.status.count(&key.name, &set);
        if let Some(live) = &live {
            let moment = match applied {
                Ok(_) => Moment::Applied(live),
                Err(_) => Moment::NotApplied(live),
            };
            disks::follow_policy(context, writer, spec, moment).await?;
        }
        applied?;
        if set.is_settled() {
            return Ok(Report {
                ready: status::readiness(key, &set, None),
                retry: if restart_waits {
                    Retry::After(LOOK_AT_PODS)
                } else {
                    Retry::OnChange
                },
            });
        }
        // The pods only make the message more precise, so a failure to list them is ignored.
        let labels = selector(&key.name);
        let pods = context.cluster.pods(&key.namespace, &labels).await;
        let failure = pod_failure(&pods.unwrap_or_default());
        Ok(Report {
            ready: status::readiness(key, &set, failure.as_ref()),
            retry: Retry::After(LOOK_AT_PODS),
        })
    }

    /// Garbage collection does the deleting. The pool stays only until its last policy is in force.
    async fn cleanup(&self, writer: &mut Writer) -> Result<Cleanup, Halt> {
        let (context, pool) = (&*self.context, writer.resource.clone());
        if let Ok(spec) = &pool.spec
            && let Some(set) = disks::stateful_set(context, &pool).await?
            && !set.deleting
        {
            disks::follow_policy(context, writer, spec, Moment::Deleted(&set)).await?;
        }
        Ok(Cleanup::Done)
    }

    async fn orphan(&self, writer: &mut Writer) -> Result<Cleanup, Halt> {
        let disowned = ownership::disown(&self.context, &writer.resource).await;
        disowned.map_err(still_owns_children)?;
        let message = "The CRD is being deleted, so the pods keep running with their disks. A new \
                       WorkerPool of this name takes them back.";
        Ok(Cleanup::LeftInPlace(message.into()))
    }
}
