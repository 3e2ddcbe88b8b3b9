//! Builds every controller from the ports, and runs them.

use std::sync::Arc;

use domain::condition::Verdict;
use domain::connection::Connection;
use domain::connection::worker::{ClusterConnection, TemporalConnection, WorkerConnection};
use domain::for_each_kind;
use domain::namespace::Namespace;
use domain::nexus_endpoint::NexusEndpoint;
use domain::schedule::Schedule;
use domain::search_attribute::SearchAttribute;
use domain::task_queue::TaskQueue;
use domain::workers::pool::WorkerPool;
use domain::workers::template::WorkerResourceTemplate;
use domain::workers::{TemporalWorkerDeployment, WorkerDeployment};
use tokio_util::sync::CancellationToken;

use super::connections::ConnectionController;
use super::lifecycle::ObjectController;
use super::pools::PoolController;
use super::queue::{Queue, Trigger};
use super::runtime::{Controller, ControllerDriver, KindHandle};
use super::stores::Stored;
use super::templates::TemplateController;
use super::workers::WorkerController;
use super::{Context, Options, Ports};

/// A kind that has a controller. A kind in the domain's list that has none does not compile.
trait Controlled: Stored {
    type Controller: Controller<Kind = Self>;
}

macro_rules! controllers {
    ($($kind:ty => $controller:ty,)*) => {
        $(impl Controlled for $kind {
            type Controller = $controller;
        })*
    };
}

controllers! {
    Connection => ConnectionController<Self>,
    WorkerConnection => ConnectionController<Self>,
    TemporalConnection => ConnectionController<Self>,
    ClusterConnection => ConnectionController<Self>,
    Namespace => ObjectController<Self>,
    SearchAttribute => ObjectController<Self>,
    NexusEndpoint => ObjectController<Self>,
    Schedule => ObjectController<Self>,
    TaskQueue => ObjectController<Self>,
    WorkerDeployment => WorkerController<Self>,
    TemporalWorkerDeployment => WorkerController<Self>,
    WorkerResourceTemplate => TemplateController,
    WorkerPool => PoolController,
}

pub struct Operator {
    context: Arc<Context>,
    queues: Vec<Queue>,
}

impl Operator {
    /// Every store must have had its first list, or a resource would be taken for absent.
    pub fn new(ports: Ports, options: Options) -> Self {
        let mut operator = Self {
            context: Arc::new(Context::new(ports, options)),
            queues: Vec::new(),
        };
        for_each_kind!(K => operator.control::<K>());
        operator
    }

    /// Asks for a pass over each resource of the kind now, and at each change to it.
    fn control<K: Controlled>(&mut self) {
        let store = self.context.stores.of::<K>().clone();
        let driver = ControllerDriver::<K::Controller>::new(&self.context);
        let (queue, enqueuer) = Queue::new(Arc::new(driver));
        self.queues.push(queue);
        super::secrets::drop_when_unused::<K>(&self.context);
        let on_change = enqueuer.clone();
        store.listen(Box::new(move |old, new| {
            let is_our_own_write =
                (old.zip(new)).is_some_and(|(old, new)| !new.meta.calls_for_work_since(&old.meta));
            if let Some(changed) = new.or(old)
                && !is_our_own_write
            {
                on_change.enqueue(&changed.meta.key);
            }
        }));
        for resource in store.all() {
            let trigger = match resource.verdict() {
                Verdict::Awaited => Trigger::Changed,
                Verdict::Ready | Verdict::NotReady => Trigger::Due,
            };
            enqueuer.send(&resource.meta.key, trigger);
        }
        K::Controller::triggers(&self.context, &KindHandle { store, enqueuer });
    }

    /// Runs until `stop` fires and the running passes end. Dropping the future abandons them.
    pub async fn run(self, stop: CancellationToken) -> anyhow::Result<()> {
        let queues = self.queues.into_iter().map(|queue| {
            queue.run(
                self.context.resyncs,
                self.context.telemetry.clone(),
                stop.clone(),
            )
        });
        futures::future::try_join_all(queues).await.map(drop)
    }
}
