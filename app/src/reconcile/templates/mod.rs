//! WorkerResourceTemplates: their copies, and what wakes a template or its worker.

pub mod admission;
mod draining;
mod pass;
mod uninstall;

use std::sync::Arc;

use async_trait::async_trait;
use domain::resource::{Key, Kind, Resource};
use domain::workers::template::rules::Policy;
use domain::workers::template::{self, WorkerResourceTemplate};
use domain::workers::{TemporalWorkerDeployment, WorkerDeployment, WorkerKind};
use ports::children::Children;
use ports::kubernetes::Store;
use ports::workers::Workloads;

use super::Context;
use super::operator::Operator;
use super::queue::{Lane, Outcome, Reconciler, Trigger};
use super::runtime::KindHandle;

pub fn serve(operator: &mut Operator) {
    let context = operator.context.clone();
    let (stores, children) = (&context.stores, &context.children);
    let templates = Templates {
        context: context.clone(),
        store: stores.templates.clone(),
        workers: stores.workers.clone(),
        older_workers: stores.temporal_workers.clone(),
        workloads: context.workloads.clone(),
        children: children.clone(),
        policy: context.options.template_policy.clone(),
    };
    let served = operator.serve(Arc::new(templates), stores.templates.clone());
    on_new_versions(&served, &*stores.workers);
    on_new_versions(&served, &*stores.temporal_workers);

    let waker = served.waker.clone();
    children.listen(Box::new(move |keeper| {
        keeper
            .key::<WorkerResourceTemplate>()
            .iter()
            .for_each(|key| waker.wake(key));
    }));
    context.workloads.listen(Box::new(move |worker| {
        served.wake(&template::lookup(worker.clone()), |_| true)
    }));
}

/// A template follows its worker's versions.
fn on_new_versions<K: WorkerKind>(
    templates: &KindHandle<WorkerResourceTemplate>,
    workers: &dyn Store<K>,
) {
    let woken = templates.clone();
    workers.listen(Box::new(move |old, new| {
        let state = |worker: &Resource<K>| {
            let versions = worker
                .status
                .versions()
                .map(|version| (version.build_id.clone(), version.status));
            (
                worker.meta.uid.clone(),
                worker.meta.generation,
                versions.collect::<Vec<_>>(),
            )
        };
        if let Some(worker) = new.or(old).filter(|_| old.map(state) != new.map(state)) {
            woken.wake(&template::lookup(worker.meta.key.clone()), |_| true);
        }
    }));
}

struct Templates {
    context: Arc<Context>,
    store: Arc<dyn Store<WorkerResourceTemplate>>,
    workers: Arc<dyn Store<WorkerDeployment>>,
    older_workers: Arc<dyn Store<TemporalWorkerDeployment>>,
    workloads: Arc<dyn Workloads>,
    children: Arc<dyn Children>,
    policy: Policy,
}

#[async_trait]
impl Reconciler for Templates {
    fn kind(&self) -> &'static str {
        WorkerResourceTemplate::KIND
    }

    /// A template needs no Connection, so those of one Kubernetes namespace share a bound.
    fn lane(&self, key: &Key) -> Lane {
        Lane::Namespace(key.namespace.clone())
    }

    async fn reconcile(&self, key: &Key, _: Trigger) -> Outcome {
        match self.store.get(key) {
            Some(template) if !template.meta.is_released(template::FINALIZER) => {
                pass::run(self, template).await
            }
            _ => Outcome::DONE,
        }
    }
}
