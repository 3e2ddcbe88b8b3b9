//! What the census must know of each kind.

use super::WorkerSummary;
use crate::connection::Connection;
use crate::connection::resolve::ConnectionResource;
use crate::connection::worker::{ClusterConnection, TemporalConnection, WorkerConnection};
use crate::namespace::Namespace;
use crate::nexus_endpoint::NexusEndpoint;
use crate::resource::{ConnectionKind, Key, Kind, Lookup, Resource};
use crate::schedule::Schedule;
use crate::search_attribute::SearchAttribute;
use crate::task_queue::TaskQueue;
use crate::workers::pool::WorkerPool;
use crate::workers::template::{self, WorkerResourceTemplate};
use crate::workers::{TemporalWorkerDeployment, WorkerDeployment};

pub trait Counted: Kind {
    /// Which kind of connection this is, if it is one.
    const AS_CONNECTION: Option<ConnectionKind> = None;

    /// Returns what the resource cannot work without.
    fn dependencies(resource: &Resource<Self>) -> Vec<Lookup> {
        Self::lookups(resource)
    }

    /// Returns the lookup by which other resources depend on the one with this key.
    fn known_as(key: Key) -> Lookup {
        Lookup::refers_to::<Self>(key)
    }

    fn worker(_: &Resource<Self>) -> Option<WorkerSummary> {
        None
    }
}

macro_rules! connections {
    ($($kind:ty),*) => {$(
        impl Counted for $kind {
            const AS_CONNECTION: Option<ConnectionKind> = Some(Self::CONNECTION_KIND);
        }
    )*};
}

macro_rules! workers {
    ($($kind:ty),*) => {$(
        impl Counted for $kind {
            /// The connection of a draining build says nothing of the current one, so it is left out.
            fn dependencies(worker: &Resource<Self>) -> Vec<Lookup> {
                let specs = worker.spec.iter();
                let named = specs.map(|spec| spec.worker_options.connection_ref.key(&worker.meta.key));
                Vec::from_iter(named.map(Lookup::connection))
            }

            fn known_as(key: Key) -> Lookup {
                template::lookup(key)
            }

            fn worker(worker: &Resource<Self>) -> Option<WorkerSummary> {
                Some(WorkerSummary::of(worker))
            }
        }
    )*};
}

connections!(
    Connection,
    WorkerConnection,
    TemporalConnection,
    ClusterConnection
);
workers!(WorkerDeployment, TemporalWorkerDeployment);
impl Counted for Namespace {}
impl Counted for SearchAttribute {}
impl Counted for NexusEndpoint {}
impl Counted for TaskQueue {}
impl Counted for Schedule {}
impl Counted for WorkerResourceTemplate {}
impl Counted for WorkerPool {}
