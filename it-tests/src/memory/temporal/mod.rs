//! The Temporal ports, over a Service in memory.

pub mod cloud;
mod contents;
mod schedules;
mod state;
mod task_queues;

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use domain::connection::{ServiceFacts, ServiceId, Settings};
use domain::namespace::{DesiredNamespace, LiveNamespace};
use domain::nexus_endpoint::{DesiredEndpoint, LiveEndpoint};
use domain::search_attribute::{AttributeType, Attributes};
use parking_lot::Mutex;
use ports::temporal::{
    Connector, Contents, Namespaces, NexusEndpoints, Progress, Result, Results, SearchAttributes,
    Service, TaskQueues, WorkerDeployments,
};

pub use self::contents::{VISIBILITY_LAG, Work, Workload};
pub use self::state::{Held, State, fail};
use super::{Effect, Process};

/// One process's way to a Service. Every address leads to it, but those in `State::elsewhere`.
#[derive(Clone)]
pub struct MemoryTemporal {
    pub state: Arc<Mutex<State>>,
    pub process: Process,
}

impl MemoryTemporal {
    pub async fn read<T>(&self, what: &str, of: &str, read: impl FnOnce(&State) -> T) -> Result<T> {
        let label = || format!("Temporal: {what} {of}");
        self.process
            .call_temporal(Effect::Read, label, || Ok(read(&self.state.lock())))
            .await
    }

    pub async fn write<T>(
        &self,
        what: &str,
        of: &str,
        write: impl FnOnce(&mut State) -> Result<T>,
    ) -> Result<T> {
        let label = || format!("Temporal: {what} {of}");
        self.process
            .call_temporal(Effect::Write, label, || write(&mut self.state.lock()))
            .await
    }
}

impl Connector for MemoryTemporal {
    fn open(&self, settings: &Settings) -> Result<Arc<dyn Service>> {
        if let Some(state) = self.state.lock().elsewhere.get(&settings.address).cloned() {
            return Ok(Arc::new(Self {
                state,
                ..self.clone()
            }));
        }
        if self.state.lock().cloud.is_some() {
            return Ok(Arc::new(cloud::MemoryCloud(self.clone())));
        }
        Ok(Arc::new(self.clone()))
    }
}

#[async_trait]
impl Service for MemoryTemporal {
    async fn check_health(&self) -> Result<()> {
        self.read("check", "health", |_| ()).await
    }

    async fn identify(&self) -> Result<ServiceFacts> {
        let id = ServiceId {
            id: Some("memory".into()),
            address: "memory:7233".into(),
        };
        self.read("read", "identity", |_| ServiceFacts {
            id,
            ..Default::default()
        })
        .await
    }

    fn namespaces(&self) -> &dyn Namespaces {
        self
    }

    fn attributes(&self) -> &dyn SearchAttributes {
        self
    }

    fn schedules(&self) -> &dyn ports::temporal::Schedules {
        self
    }

    fn contents(&self) -> &dyn Contents {
        self
    }

    fn task_queues(&self) -> &dyn TaskQueues {
        self
    }

    fn endpoints(&self) -> &dyn NexusEndpoints {
        self
    }

    fn workers(&self) -> Option<&dyn WorkerDeployments> {
        Some(self)
    }

    fn results(&self) -> Option<&dyn Results> {
        Some(self)
    }
}

fn one<T: Clone>(all: &BTreeMap<String, Held<T>>, name: &str) -> Option<T> {
    all.get(name).map(|held| held.live.clone())
}

fn every<T: Clone>(all: &BTreeMap<String, Held<T>>) -> Vec<T> {
    all.values().map(|held| held.live.clone()).collect()
}

#[async_trait]
impl Namespaces for MemoryTemporal {
    async fn find(&self, name: &str) -> Result<Option<LiveNamespace>> {
        self.read("find namespace", name, |state| one(&state.namespaces, name))
            .await
    }

    async fn list(&self) -> Result<Vec<LiveNamespace>> {
        self.read("list", "namespaces", |state| every(&state.namespaces))
            .await
    }

    async fn create(&self, desired: &DesiredNamespace) -> Result<Progress> {
        self.write("create namespace", &desired.name, |state| {
            state.create_namespace(desired)
        })
        .await
        .map(|()| Progress::Done)
    }

    async fn update(&self, desired: &DesiredNamespace, _: &LiveNamespace) -> Result<Progress> {
        self.write("update namespace", &desired.name, |state| {
            state.update_namespace(desired)
        })
        .await
        .map(|()| Progress::Done)
    }

    async fn delete(&self, live: &LiveNamespace) -> Result<Progress> {
        self.write("delete namespace", &live.name, |state| {
            state.delete_namespace(&live.name)
        })
        .await
        .map(|()| Progress::Done)
    }
}

#[async_trait]
impl SearchAttributes for MemoryTemporal {
    async fn list(&self, namespace: &str) -> Result<Option<Attributes>> {
        let list = |state: &State| state.attributes_of(namespace);
        self.read("list attributes of", namespace, list).await
    }

    async fn add(
        &self,
        namespace: &str,
        added: &BTreeMap<String, AttributeType>,
    ) -> Result<Progress> {
        self.write("add attributes to", namespace, |state| {
            state.add_attributes(namespace, added)
        })
        .await
        .map(|()| Progress::Done)
    }

    async fn remove(&self, namespace: &str, names: &[String]) -> Result<()> {
        self.write("remove attributes of", namespace, |state| {
            state.remove_attributes(namespace, names)
        })
        .await
    }
}

#[async_trait]
impl NexusEndpoints for MemoryTemporal {
    async fn find(&self, name: &str) -> Result<Option<LiveEndpoint>> {
        self.read("find endpoint", name, |state| one(&state.endpoints, name))
            .await
    }

    async fn get(&self, id: &str) -> Result<Option<LiveEndpoint>> {
        let all = NexusEndpoints::list(self).await?;
        Ok(all.into_iter().find(|live| live.id == id))
    }

    async fn list(&self) -> Result<Vec<LiveEndpoint>> {
        self.read("list", "endpoints", |state| every(&state.endpoints))
            .await
    }

    async fn create(&self, desired: &DesiredEndpoint) -> Result<(Option<String>, Progress)> {
        self.write("create endpoint", &desired.name, |state| {
            state.create_endpoint(desired)
        })
        .await
        .map(|id| (Some(id), Progress::Done))
    }

    async fn update(&self, desired: &DesiredEndpoint, live: &LiveEndpoint) -> Result<Progress> {
        self.write("update endpoint", &live.name, |state| {
            state.update_endpoint(desired, live)
        })
        .await
        .map(|()| Progress::Done)
    }

    async fn delete(&self, live: &LiveEndpoint) -> Result<Progress> {
        self.write("delete endpoint", &live.name, |state| {
            state.delete_endpoint(live)
        })
        .await
        .map(|()| Progress::Done)
    }
}
