//! Joins the use cases to the real adapters.

use std::sync::Arc;

use adapters::budget::Budgets;
use adapters::kubernetes::watch::Watches;
use adapters::kubernetes::{
    Cluster, KubeChildren, KubeConfigMaps, KubeDeployments, KubeEvents, KubeSecrets, KubeStore,
};
use adapters::metrics::Metrics;
use adapters::{GrpcConnector, SystemClock};
use domain::for_each_kind;
use domain::resource::Kind;
use ports::kubernetes::Store;

use crate::reconcile::Ports;
use crate::reconcile::stores::{StoreSource, Stores};

pub(super) struct Wiring {
    pub cluster: Cluster,
    pub metrics: Arc<Metrics>,
    pub budgets: Arc<Budgets>,
    pub watches: Watches,
    /// If this is false, nothing of `temporal.io` is watched, so its stores stay empty.
    pub serves_workers: bool,
}

impl Wiring {
    /// Starts the watches that feed the ports.
    pub(super) fn ports(&mut self) -> Ports {
        let deployments = KubeDeployments::new(&self.cluster);
        let config_maps = KubeConfigMaps::new(&self.cluster);
        if self.serves_workers {
            config_maps.watch(&mut self.watches);
            deployments.watch(&mut self.watches);
        }
        let stores = Stores::open(self);
        for_each_kind!(K => self.metrics.count_resources(stores.of::<K>().clone()));
        Ports {
            clock: Arc::new(SystemClock),
            events: Arc::new(KubeEvents {
                cluster: self.cluster.clone(),
                metrics: self.metrics.clone(),
            }),
            telemetry: self.metrics.clone(),
            stores,
            secrets: KubeSecrets::watch(&self.cluster, &mut self.watches),
            config_maps,
            deployments,
            cluster: Arc::new(self.cluster.clone()),
            children: KubeChildren::new(&self.cluster),
            connector: Arc::new(GrpcConnector {
                metrics: self.metrics.clone(),
                budgets: self.budgets.clone(),
                ..Default::default()
            }),
        }
    }
}

impl StoreSource for Wiring {
    fn open<K: Kind>(&mut self) -> Arc<dyn Store<K>> {
        if K::GROUP == domain::WORKER_GROUP && !self.serves_workers {
            return KubeStore::new(&self.cluster);
        }
        KubeStore::<K>::watch(&self.cluster, &mut self.watches)
    }
}
