//! Builds every controller from the ports, and runs them.

use std::sync::Arc;

use domain::condition::Verdict;
use domain::for_each_kind;
use domain::resource::Kind;
use ports::kubernetes::Store;
use tokio_util::sync::CancellationToken;

use super::connections::ConnectionController;
use super::lifecycle::ObjectController;
use super::queue::{Queue, Reconciler, Trigger};
use super::runtime::{Controller, ControllerDriver, KindHandle};
use super::{Context, Options, Ports, pools, templates, workers};

pub struct Operator {
    pub(super) context: Arc<Context>,
    queues: Vec<Queue>,
}

impl Operator {
    /// Every store must have had its first list, or a resource would be taken for absent.
    pub fn new(ports: Ports, options: Options) -> Self {
        let mut operator = Self {
            context: Arc::new(Context::new(ports, options)),
            queues: Vec::new(),
        };
        for_each_kind!(K in connections => operator.control::<ConnectionController<K>>());
        for_each_kind!(K in objects => operator.control::<ObjectController<K>>());

        for_each_kind!(K in workers => workers::serve::<K>(&mut operator));

        operator.control::<templates::TemplateController>();
        operator.control::<pools::PoolController>();
        operator
    }

    fn control<C: Controller>(&mut self) {
        let driver = Arc::new(ControllerDriver::<C>::new(&self.context));
        let handle = self.serve(driver, self.context.stores.of::<C::Kind>().clone());
        C::triggers(&self.context, &handle);
    }

    /// Asks for a pass over each resource now, and at each change to it.
    pub(super) fn serve<K: Kind>(
        &mut self,
        reconciler: Arc<dyn Reconciler>,
        store: Arc<dyn Store<K>>,
    ) -> KindHandle<K> {
        let (queue, waker) = Queue::new(reconciler);
        self.queues.push(queue);
        let on_change = waker.clone();
        store.listen(Box::new(move |old, new| {
            let is_our_own_write =
                (old.zip(new)).is_some_and(|(old, new)| !new.meta.calls_for_work_since(&old.meta));
            if let Some(changed) = new.or(old)
                && !is_our_own_write
            {
                on_change.wake(&changed.meta.key);
            }
        }));
        for resource in store.all() {
            let trigger = match resource.verdict() {
                Verdict::Awaited => Trigger::Changed,
                Verdict::Ready | Verdict::NotReady => Trigger::Due,
            };
            waker.send(&resource.meta.key, trigger);
        }
        KindHandle { store, waker }
    }

    /// After `stop`, returns once the running passes have ended. Dropping it abandons them.
    pub async fn run(self, stop: CancellationToken) -> anyhow::Result<()> {
        let queues = self
            .queues
            .into_iter()
            .map(|queue| queue.run(self.context.clone(), stop.clone()));
        futures::future::try_join_all(queues).await.map(drop)
    }
}
