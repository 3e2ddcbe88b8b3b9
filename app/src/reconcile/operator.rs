//! Puts the use cases together.

use std::sync::Arc;

use domain::condition::Verdict;
use domain::connection::Connection;
use domain::namespace::Namespace;
use domain::nexus_endpoint::NexusEndpoint;
use domain::resource::{Key, Kind, Lookup, Resource};
use domain::schedule::Schedule;
use domain::search_attribute::SearchAttribute;
use ports::kubernetes::Store;
use tokio_util::sync::CancellationToken;

use super::connection::{Connections, InUse};
use super::deletions::ManagedDependants;
use super::lifecycle::{Driver, Lifecycle};
use super::queue::{Queue, Reconciler, Trigger, Waker};
use super::{Context, wakes};

/// Build it from stores that have had their first list.
pub struct Operator {
    pub context: Arc<Context>,
    queues: Vec<Queue>,
    connections: Arc<Connections>,
    served_connections: Served<Connection>,
    pub(super) served_namespaces: Served<Namespace>,
}

/// The resources of one kind, and the means to ask for a pass over them.
#[derive(Clone)]
pub struct Served<K: Kind> {
    pub store: Arc<dyn Store<K>>,
    pub waker: Waker,
}

impl<K: Kind> Served<K> {
    pub fn wake(&self, lookup: &Lookup, wanted: impl Fn(&Resource<K>) -> bool) {
        for resource in self
            .store
            .find(lookup)
            .iter()
            .filter(|resource| wanted(resource))
        {
            self.waker.wake(&resource.meta.key);
        }
    }
}

impl Operator {
    /// Serves Connections, Namespaces and the three kinds given. `serve` adds more.
    pub fn new(
        context: Context,
        attributes: Arc<dyn Store<SearchAttribute>>,
        endpoints: Arc<dyn Store<NexusEndpoint>>,
        schedules: Arc<dyn Store<Schedule>>,
    ) -> Self {
        let context = Arc::new(context);
        let connections = Arc::new(Connections::new(context.clone()));
        let (queue, served) = enqueue(connections.clone(), context.connections.clone());
        let served_connections = served.clone();
        let on_secret = move |secret: &Key| served.wake(&Lookup::secret(secret.clone()), |_| true);
        context.sessions.secrets.listen(Box::new(on_secret));

        let lifecycle = Lifecycle::new(context.clone(), context.namespaces.clone());
        let (namespace_queue, namespaces) =
            enqueue(Arc::new(lifecycle), context.namespaces.clone());
        context
            .deletions
            .schedules
            .get_or_init(|| schedules.clone());
        let mut operator = Self {
            context,
            queues: vec![queue, namespace_queue],
            connections,
            served_connections,
            served_namespaces: namespaces.clone(),
        };
        operator.install_wakes(&namespaces);
        wakes::refused_schedules(&*attributes, operator.manage(schedules.clone()));
        wakes::unused_attributes(&*schedules, operator.manage(attributes));
        wakes::retargeted_endpoints(&*endpoints, namespaces);
        operator.manage(endpoints);
        operator
    }

    /// Serves a kind by its own use case: a pass for each resource now, and at each change.
    pub fn serve<K: Kind>(
        &mut self,
        reconciler: Arc<dyn Reconciler>,
        store: Arc<dyn Store<K>>,
    ) -> Served<K> {
        let (queue, served) = enqueue(reconciler, store);
        self.queues.push(queue);
        served
    }

    /// Serves a kind that depends on a Namespace, by the common lifecycle.
    fn manage<K: Driver>(&mut self, store: Arc<dyn Store<K>>) -> Served<K> {
        let served = self.serve(
            Arc::new(Lifecycle::new(self.context.clone(), store.clone())),
            store.clone(),
        );
        wakes::departed_dependants(&*store, self.served_namespaces.clone());
        let deletions = &self.context.deletions;
        deletions.add_dependants(ManagedDependants(store));
        self.install_wakes(&served);
        served
    }

    fn install_wakes<K: Driver>(&self, served: &Served<K>) {
        let store = served.store.clone();
        let in_use = move |key: &Key| store.has(&Lookup::refers_to::<Connection>(key.clone()));
        self.depend_on_connections(served, Box::new(in_use));
        wakes::on_verdict(&*self.context.namespaces, served.clone());
        wakes::successors(served.clone());
        wakes::heirs(served.clone());
        wakes::lost_standing(served.clone());
    }

    /// For a kind whose lookups include the Connection that it names: the Connection wakes it,
    /// and outlives it.
    pub fn depend_on_connections<K: Kind>(&self, served: &Served<K>, in_use: InUse) {
        self.connections.add_dependants(K::KIND, in_use);
        let connections = &self.context.connections;
        wakes::on_verdict(&**connections, served.clone());
        wakes::on_new_service(&**connections, served.clone());
        wakes::on_accepted_address(&**connections, served.clone());
        wakes::on_new_credentials(
            &*self.context.sessions.secrets,
            connections.clone(),
            served.clone(),
        );
        wakes::deleted_connections(&*served.store, self.served_connections.clone());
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

fn enqueue<K: Kind>(
    reconciler: Arc<dyn Reconciler>,
    store: Arc<dyn Store<K>>,
) -> (Queue, Served<K>) {
    let (queue, waker) = Queue::new(reconciler);
    let on_change = waker.clone();
    store.listen(Box::new(move |old, new| match (old, new) {
        (Some(old), Some(new)) if !new.meta.calls_for_work_since(&old.meta) => {}
        _ => new
            .or(old)
            .iter()
            .for_each(|changed| on_change.wake(&changed.meta.key)),
    }));
    for resource in store.all() {
        let unseen = resource.verdict() == Verdict::Awaited;
        waker.send(
            &resource.meta.key,
            if unseen {
                Trigger::Changed
            } else {
                Trigger::Due
            },
        );
    }
    (queue, Served { store, waker })
}
