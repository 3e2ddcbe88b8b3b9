//! One channel to a Service, and what the passes that use it share.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use domain::connection::{ServiceFacts, Settings};
use domain::problem::{Problem, Reason};
use parking_lot::Mutex;
use ports::temporal::{self, Connector, Service};

use super::shared::Reader;

pub struct Session {
    pub service: Arc<dyn Service>,
    pub settings: Settings,
    facts: Reader<temporal::Result<ServiceFacts>>,
    shared: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

impl Session {
    pub fn open(connector: &dyn Connector, settings: Settings) -> Result<Self, Problem> {
        let service = connector
            .open(&settings)
            .map_err(|error| Problem::lasting(Reason::INVALID_CONFIGURATION, error.message))?;
        Ok(Self {
            service,
            settings,
            facts: Reader::default(),
            shared: Mutex::default(),
        })
    }

    pub fn address(&self) -> &str {
        &self.settings.address
    }

    /// Who answers on this channel, as asked less than `age` ago.
    pub async fn facts(&self, age: Duration) -> temporal::Result<ServiceFacts> {
        self.facts.no_older_than(age, self.service.identify()).await
    }

    /// The one `T` that all passes on this channel share, such as a listing or a batch.
    pub fn shared<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut shared = self.shared.lock();
        let held = shared
            .entry(TypeId::of::<T>())
            .or_insert_with(|| Arc::new(T::default()));
        held.clone().downcast().unwrap_or_default()
    }
}
