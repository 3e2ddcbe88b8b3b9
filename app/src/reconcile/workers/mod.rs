//! Versioned workers: observe both systems, plan in `domain`, carry the plan out, report.

mod act;
mod backups;
mod deployments;
pub mod imports;
mod observe;
mod ownership;
mod pace;
mod parked;
mod pass;
mod placement;
mod uninstall;

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use domain::resource::Key;
use domain::workers::WorkerKind;
use domain::workers::plan::RolloutMemory;
use domain::workers::template::{self, WorkerResourceTemplate};
use parking_lot::Mutex;
use ports::kubernetes::Store;
use ports::workers::Workloads;

use self::act::Refusal;
use self::backups::Backups;
pub(super) use self::pace::Pace;
pub(super) use self::parked::Parked;
use self::pass::Pass;
use super::Context;
use super::cadence::Cadence;
use super::connections::triggers::on_any_connection;
use super::operator::Operator;
use super::queue::{Lane, Outcome, Reconciler, Trigger};
use super::stores::Stored;

pub fn serve<K: WorkerKind<Twin: Stored> + Stored>(operator: &mut Operator) {
    let context = operator.context.clone();
    let (store, twins) = (context.stores.of::<K>(), context.stores.of::<K::Twin>());
    let workers = Workers {
        shared: Arc::new(Shared {
            context: context.clone(),
            templates: context.stores.templates.clone(),
            workloads: context.workloads.clone(),
            polls: Cadence::new(context.options.worker_poll_period),
        }),
        store: store.clone(),
        twins: twins.clone(),
        memory: Mutex::default(),
    };
    let served = operator.serve(Arc::new(workers), store.clone());
    on_any_connection(&context, &served);

    let wake = move |key: &Key| served.wake_key(key);
    context.workloads.listen(Box::new(wake.clone()));
    // A worker learns of its autoscalers from its templates.
    let wake_parent = wake.clone();
    context.stores.templates.listen(Box::new(move |old, new| {
        if let Some(key) = new.or(old).and_then(template::parent_of) {
            wake_parent(&key);
        }
    }));
    twins.listen(Box::new(move |old, new| {
        if let (Some(alone), None) | (None, Some(alone)) = (old, new) {
            wake(&alone.meta.key);
        }
    }));
}

/// The same for both kinds.
struct Shared {
    context: Arc<Context>,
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
    rollout: RolloutMemory,
    backups: Backups,
    placement: placement::Known,
}

#[async_trait]
impl<K: WorkerKind> Reconciler for Workers<K> {
    fn kind(&self) -> &'static str {
        K::KIND
    }

    fn lane(&self, key: &Key) -> Lane {
        let resource = self.store.get(key);
        let spec = resource
            .as_ref()
            .and_then(|resource| resource.spec.as_ref().ok());
        let name = spec.map_or("", |spec| &spec.worker_options.connection_ref.name);
        self.shared
            .context
            .connections
            .lane::<K>(&key.sibling(name))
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
