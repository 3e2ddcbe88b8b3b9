//! WorkerResourceTemplates: their copies, and what wakes a template or its worker.

pub mod admission;
pub mod certificate;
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
use super::operator::{Operator, Served};
use super::queue::{Outcome, Reconciler, Trigger};
use super::workers::ServedWorkers;

pub fn serve(
    operator: &mut Operator,
    workers: &ServedWorkers,
    children: Arc<dyn Children>,
    policy: Policy,
) {
    let templates = Templates {
        context: operator.context.clone(),
        store: workers.templates.clone(),
        workers: workers.workers.store.clone(),
        older_workers: workers.older_workers.store.clone(),
        workloads: workers.workloads.clone(),
        children: children.clone(),
        policy,
    };
    let served = operator.serve(Arc::new(templates), workers.templates.clone());
    wake_each_other(&served, &workers.workers);
    wake_each_other(&served, &workers.older_workers);

    let waker = served.waker.clone();
    children.listen(Box::new(move |keeper| {
        keeper
            .key::<WorkerResourceTemplate>()
            .iter()
            .for_each(|key| waker.wake(key));
    }));
    workers.workloads.listen(Box::new(move |worker| {
        served.wake(&template::lookup(worker.clone()), |_| true)
    }));
}

/// A template follows its worker's versions, and the worker learns of its autoscalers from the template.
fn wake_each_other<K: WorkerKind>(templates: &Served<WorkerResourceTemplate>, workers: &Served<K>) {
    let woken = templates.clone();
    workers.store.listen(Box::new(move |old, new| {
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
    let woken = workers.clone();
    templates.store.listen(Box::new(move |old, new| {
        if let Some(key) = new
            .or(old)
            .and_then(template::parent_of)
            .filter(|key| woken.store.get(key).is_some())
        {
            woken.waker.wake(&key);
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
    fn lane(&self, key: &Key) -> Key {
        key.sibling("")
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
