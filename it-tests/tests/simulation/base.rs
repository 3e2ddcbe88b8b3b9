//! What every scenario has: a cluster with all of our kinds, and a Service.

use std::sync::Arc;
use std::time::Duration;

use app::reconcile::operator::Operator;
use app::reconcile::stores::Stores;
use app::reconcile::{Options, Ports};
use domain::connection::Connection;
use domain::connection::worker::{ClusterConnection, TemporalConnection, WorkerConnection};
use domain::namespace::Namespace;
use domain::nexus_endpoint::NexusEndpoint;
use domain::schedule::Schedule;
use domain::search_attribute::SearchAttribute;
use domain::task_queue::TaskQueue;
use domain::workers::pool::WorkerPool;
use domain::workers::template::WorkerResourceTemplate;
use domain::workers::{TemporalWorkerDeployment, WorkerDeployment};
use it_tests::memory::temporal::{MemoryTemporal, State};
use it_tests::memory::workers::Deployments;
use it_tests::memory::{Chaos, MemoryConfigMaps, MemorySecrets, Objects, Process, Table};
use parking_lot::Mutex;

use crate::engine::RESYNC;

pub const BETWEEN_READS: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_secs(10);

pub struct Base {
    pub connections: Arc<Table<Connection>>,
    pub namespaces: Arc<Table<Namespace>>,
    pub attributes: Arc<Table<SearchAttribute>>,
    pub endpoints: Arc<Table<NexusEndpoint>>,
    pub schedules: Arc<Table<Schedule>>,
    pub task_queues: Arc<Table<TaskQueue>>,
    pub worker_connections: Arc<Table<WorkerConnection>>,
    pub temporal_connections: Arc<Table<TemporalConnection>>,
    pub cluster_connections: Arc<Table<ClusterConnection>>,
    pub workers: Arc<Table<WorkerDeployment>>,
    pub temporal_workers: Arc<Table<TemporalWorkerDeployment>>,
    pub templates: Arc<Table<WorkerResourceTemplate>>,
    pub pools: Arc<Table<WorkerPool>>,
    pub deployments: Arc<Deployments>,
    pub objects: Arc<Objects>,
    pub temporal: Arc<Mutex<State>>,
    pub secrets: MemorySecrets,
    pub config_maps: Arc<MemoryConfigMaps>,
}

impl Base {
    pub fn new(chaos: &Arc<Chaos>) -> Self {
        Self {
            connections: Table::new(chaos),
            namespaces: Table::new(chaos),
            attributes: Table::new(chaos),
            endpoints: Table::new(chaos),
            schedules: Table::new(chaos),
            task_queues: Table::new(chaos),
            worker_connections: Table::new(chaos),
            temporal_connections: Table::new(chaos),
            cluster_connections: Table::new(chaos),
            workers: Table::new(chaos),
            temporal_workers: Table::new(chaos),
            templates: Table::new(chaos),
            pools: Table::new(chaos),
            deployments: Arc::default(),
            objects: Arc::default(),
            temporal: Arc::default(),
            secrets: MemorySecrets::default(),
            config_maps: Arc::default(),
        }
    }

    pub fn operator(&self, process: &Process) -> Operator {
        let temporal = MemoryTemporal {
            state: self.temporal.clone(),
            process: process.clone(),
        };
        let stores = Stores {
            connections: self.connections.store(process),
            namespaces: self.namespaces.store(process),
            attributes: self.attributes.store(process),
            endpoints: self.endpoints.store(process),
            schedules: self.schedules.store(process),
            task_queues: self.task_queues.store(process),
            worker_connections: self.worker_connections.store(process),
            temporal_connections: self.temporal_connections.store(process),
            cluster_connections: self.cluster_connections.store(process),
            workers: self.workers.store(process),
            temporal_workers: self.temporal_workers.store(process),
            templates: self.templates.store(process),
            pools: self.pools.store(process),
        };
        let view = self.deployments.view(process);
        let ports = Ports {
            clock: process.chaos.clone(),
            events: Arc::new(process.clone()),
            telemetry: Arc::new(process.clone()),
            stores,
            secrets: Arc::new(self.secrets.clone()),
            config_maps: self.config_maps.clone(),
            deployments: view.clone(),
            cluster: view,
            children: self.objects.view(process),
            connector: Arc::new(temporal),
        };
        let options = Options {
            resync_period: RESYNC,
            worker_poll_period: POLL,
            worker_check_period: Duration::from_mins(1),
            between_empty_reads: BETWEEN_READS,
            heir_wait: Duration::from_secs(5),
            idle_after: None,
            contest_quiet_period: Duration::from_mins(5),
            template_policy: Default::default(),
            is_scoped: false,
            limits: Default::default(),
        };
        Operator::new(ports, options)
    }
}
