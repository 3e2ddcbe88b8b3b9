//! Joins the use cases to the real adapters.

use std::sync::Arc;

use adapters::kubernetes::watch::Watches;
use adapters::kubernetes::{
    Cluster, KubeChildren, KubeEvents, KubeSecrets, KubeStore, KubeWorkloads,
};
use adapters::metrics::Metrics;
use adapters::{GrpcConnector, SystemClock};
use domain::resource::Kind;
use ports::kubernetes::Store;

use super::Options;
use crate::reconcile::cadence::Cadence;
use crate::reconcile::deletions::Deletions;
use crate::reconcile::operator::Operator;
use crate::reconcile::sessions::Sessions;
use crate::reconcile::workers::{self, WorkerPorts};
use crate::reconcile::{Context, pools, templates};

pub struct Wiring {
    pub cluster: Cluster,
    pub metrics: Arc<Metrics>,
    pub watches: Watches,
}

impl Wiring {
    /// Starts the watches. Call the result once they have synced and it is our turn to act.
    pub fn prepare(&mut self, options: &Options) -> impl FnOnce() -> Operator + use<> {
        let connector = Arc::new(GrpcConnector {
            metrics: self.metrics.clone(),
            ..Default::default()
        });
        let context = Context {
            clock: Arc::new(SystemClock),
            events: Arc::new(KubeEvents {
                cluster: self.cluster.clone(),
                metrics: self.metrics.clone(),
            }),
            telemetry: self.metrics.clone(),
            connections: self.store(),
            namespaces: self.store(),
            sessions: Sessions::new(
                connector,
                KubeSecrets::watch(&self.cluster, &mut self.watches),
            ),
            cadence: Cadence::new(options.resync_period),
            deletions: Deletions::new(options.between_empty_reads),
        };
        let (attributes, endpoints, schedules) = (self.store(), self.store(), self.store());
        let worker_ports = options.workers.then(|| (self.worker_ports(), self.store()));
        let (children, policy) = (KubeChildren::new(&self.cluster), options.templates.policy());
        let poll_period = options.worker_poll_period;
        move || {
            let mut operator = Operator::new(context, attributes, endpoints, schedules);
            if let Some((ports, pool_store)) = worker_ports {
                let workers = workers::serve(&mut operator, ports, poll_period);
                templates::serve(&mut operator, &workers, children.clone(), policy);
                pools::serve(&mut operator, &workers, pool_store, children);
            }
            operator
        }
    }

    fn worker_ports(&mut self) -> WorkerPorts {
        WorkerPorts {
            workers: self.store(),
            older_workers: self.store(),
            connections: self.store(),
            older_connections: self.store(),
            templates: self.store(),
            workloads: KubeWorkloads::watch(&self.cluster, &mut self.watches),
        }
    }

    fn store<K: Kind>(&mut self) -> Arc<dyn Store<K>> {
        let store = KubeStore::<K>::watch(&self.cluster, &mut self.watches);
        self.metrics.count_resources::<K>(store.clone());
        store
    }
}
