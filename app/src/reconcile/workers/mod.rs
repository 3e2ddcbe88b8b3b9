//! Versioned workers: observe both systems, plan in `domain`, carry the plan out, report.

mod act;
mod connections;
mod departures;
mod gates;
pub mod imports;
pub mod links;
mod observe;
mod ownership;
mod parked;
mod pass;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain::resource::Key;
use domain::workers::connection::{TemporalConnection, WorkerConnection};
use domain::workers::template::WorkerResourceTemplate;
use domain::workers::{TemporalWorkerDeployment, WorkerDeployment, WorkerKind};
use parking_lot::Mutex;
use ports::kubernetes::Store;
use ports::workers::Workloads;

use self::act::Refusal;
use self::links::Links;
use self::pass::Pass;
use super::Context;
use super::cadence::Cadence;
use super::operator::{Operator, Served};
use super::queue::{Outcome, Reconciler, Trigger};

pub struct WorkerPorts {
    pub workers: Arc<dyn Store<WorkerDeployment>>,
    pub older_workers: Arc<dyn Store<TemporalWorkerDeployment>>,
    pub connections: Arc<dyn Store<WorkerConnection>>,
    pub older_connections: Arc<dyn Store<TemporalConnection>>,
    pub templates: Arc<dyn Store<WorkerResourceTemplate>>,
    pub workloads: Arc<dyn Workloads>,
}

/// What other kinds of `temporal.io` build on.
pub struct ServedWorkers {
    pub links: Arc<Links>,
    pub templates: Arc<dyn Store<WorkerResourceTemplate>>,
    pub workloads: Arc<dyn Workloads>,
    pub workers: Served<WorkerDeployment>,
    pub older_workers: Served<TemporalWorkerDeployment>,
}

/// Temporal has no watch, so each worker is described once in every `poll_period`.
pub fn serve(operator: &mut Operator, ports: WorkerPorts, poll_period: Duration) -> ServedWorkers {
    let links = Links::serve(operator, ports.connections, ports.older_connections);
    let shared = Arc::new(Shared {
        context: operator.context.clone(),
        links: links.clone(),
        templates: ports.templates.clone(),
        workloads: ports.workloads.clone(),
        polls: Cadence::new(poll_period),
    });
    ServedWorkers {
        links,
        templates: ports.templates,
        workloads: ports.workloads,
        workers: serve_kind(operator, &shared, &ports.workers, &ports.older_workers),
        older_workers: serve_kind(operator, &shared, &ports.older_workers, &ports.workers),
    }
}

fn serve_kind<K: WorkerKind>(
    operator: &mut Operator,
    shared: &Arc<Shared>,
    store: &Arc<dyn Store<K>>,
    twins: &Arc<dyn Store<K::Twin>>,
) -> Served<K> {
    let workers = Workers {
        shared: shared.clone(),
        store: store.clone(),
        twins: twins.clone(),
        memory: Mutex::default(),
    };
    let served = operator.serve(Arc::new(workers), store.clone());
    shared.links.add_dependants(operator, &served, K::LINKS);
    departures::hold_namespaces(operator, &shared.links, store);

    let woken = served.clone();
    let wake = move |key: &Key| {
        if woken.store.get(key).is_some() {
            woken.waker.wake(key);
        }
    };
    shared.workloads.listen(Box::new(wake.clone()));
    twins.listen(Box::new(move |old, new| {
        if let (Some(alone), None) | (None, Some(alone)) = (old, new) {
            wake(&alone.meta.key);
        }
    }));
    served
}

/// The same for both kinds.
struct Shared {
    context: Arc<Context>,
    links: Arc<Links>,
    templates: Arc<dyn Store<WorkerResourceTemplate>>,
    workloads: Arc<dyn Workloads>,
    polls: Cadence,
}

struct Workers<K: WorkerKind> {
    shared: Arc<Shared>,
    store: Arc<dyn Store<K>>,
    twins: Arc<dyn Store<K::Twin>>,
    memory: Mutex<HashMap<Key, Memory>>,
}

/// Saves requests between passes. Losing it changes no decision.
#[derive(Default)]
struct Memory {
    uid: String,
    namespace_uid: Option<String>,
    refusal: Option<Box<Refusal>>,
}

#[async_trait]
impl<K: WorkerKind> Reconciler for Workers<K> {
    fn kind(&self) -> &'static str {
        K::KIND
    }

    fn lane(&self, key: &Key) -> Key {
        let resource = self.store.get(key);
        let spec = resource
            .as_ref()
            .and_then(|resource| resource.spec.as_ref().ok());
        key.sibling(spec.map_or("", |spec| &spec.worker_options.connection_ref.name))
    }

    async fn reconcile(&self, key: &Key, _: Trigger) -> Outcome {
        let memory = self.memory.lock().remove(key);
        let Some(resource) = self.store.get(key) else {
            return Outcome::DONE;
        };
        let uid = resource.meta.uid.clone();
        let mut memory = memory.filter(|memory| memory.uid == uid).unwrap_or(Memory {
            uid,
            ..Memory::default()
        });
        let outcome = Pass::new(self, resource, &mut memory).run().await;
        self.memory.lock().insert(key.clone(), memory);
        outcome
    }
}
