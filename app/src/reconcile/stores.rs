//! The store of every kind, so that any controller can read any resource.

use std::sync::Arc;

use domain::connection::Connection;
use domain::connection::worker::{ClusterConnection, TemporalConnection, WorkerConnection};
use domain::namespace::Namespace;
use domain::nexus_endpoint::NexusEndpoint;
use domain::resource::Kind;
use domain::schedule::Schedule;
use domain::search_attribute::SearchAttribute;
use domain::task_queue::TaskQueue;
use domain::workers::pool::WorkerPool;
use domain::workers::template::WorkerResourceTemplate;
use domain::workers::{TemporalWorkerDeployment, WorkerDeployment};
use ports::kubernetes::Store;

/// Opens the store of any kind. The store of a kind that is not served is empty.
pub trait StoreSource {
    fn open<K: Kind>(&mut self) -> Arc<dyn Store<K>>;
}

pub trait Stored: Kind {
    fn store(stores: &Stores) -> &Arc<dyn Store<Self>>;
}

macro_rules! stores {
    ($($field:ident: $kind:ty,)*) => {
        #[derive(Clone)]
        pub struct Stores {
            $(pub $field: Arc<dyn Store<$kind>>,)*
        }

        impl Stores {
            pub fn open(source: &mut impl StoreSource) -> Self {
                Self { $($field: source.open(),)* }
            }

            pub fn of<K: Stored>(&self) -> &Arc<dyn Store<K>> {
                K::store(self)
            }
        }

        $(impl Stored for $kind {
            fn store(stores: &Stores) -> &Arc<dyn Store<Self>> {
                &stores.$field
            }
        })*
    };
}

stores! {
    connections: Connection,
    worker_connections: WorkerConnection,
    temporal_connections: TemporalConnection,
    cluster_connections: ClusterConnection,
    namespaces: Namespace,
    attributes: SearchAttribute,
    endpoints: NexusEndpoint,
    schedules: Schedule,
    task_queues: TaskQueue,
    workers: WorkerDeployment,
    temporal_workers: TemporalWorkerDeployment,
    templates: WorkerResourceTemplate,
    pools: WorkerPool,
}
