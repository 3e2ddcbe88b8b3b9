//! The ports, over Kubernetes and Temporal. Adapters translate, page and cache; they decide nothing.

pub mod budget;
pub mod cloud;
pub mod grpc;
pub mod http;
pub mod kubernetes;
pub mod manifests;
pub mod metrics;
mod net;
mod shares;
pub mod temporal;

use std::sync::Arc;

use domain::connection::Settings;
use jiff::Timestamp;
use ports::Clock;
use ports::temporal::{Connector, Service};

use crate::budget::Budgets;
use crate::cloud::Cloud;
use crate::grpc::Channel;
use crate::metrics::Metrics;
pub use crate::net::{crypto_provider, install_crypto_provider};
use crate::temporal::{SelfHosted, ServiceTurns};

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }
}

/// Opens the adapter that a Connection's settings call for.
#[derive(Default)]
pub struct GrpcConnector {
    pub metrics: Arc<Metrics>,
    pub attribute_turns: Arc<ServiceTurns>,
    pub budgets: Arc<Budgets>,
}

impl Connector for GrpcConnector {
    fn open(&self, settings: &Settings) -> ports::temporal::Result<Arc<dyn Service>> {
        if settings.cloud {
            let cloud = Cloud::open(settings, self.metrics.clone())?;
            return Ok(Arc::new(cloud.within(self.budgets.clone())));
        }
        let channel = Channel::open(settings, &[], self.metrics.clone())?;
        let channel = channel.within(self.budgets.clone());
        let service = SelfHosted::new(channel).sharing(self.attribute_turns.clone());
        Ok(Arc::new(service))
    }
}
