//! The Service in memory as Temporal Cloud: writes take time and can fail late, an object takes
//! one at a time, and no attribute can be removed.

mod operations;

use std::collections::BTreeMap;

use async_trait::async_trait;
use domain::connection::ServiceFacts;
use domain::connection::cloud::{Account, Phase};
use domain::lifecycle::Countable;
use domain::namespace::{DesiredNamespace, LiveNamespace};
use domain::nexus_endpoint::{DesiredEndpoint, LiveEndpoint};
use domain::search_attribute::{AttributeType, Attributes};
use ports::temporal::{
    Contents, Fault, Namespaces, NexusEndpoints, Progress, Result, Schedules, SearchAttributes,
    Service, TaskQueues,
};

pub use self::operations::{FAILURE, Operations};
use self::operations::{Object, View, cloud_settings};
use super::{MemoryTemporal, State, fail};
use crate::cloud::ACCOUNT_ID;
use crate::memory::Plan;

/// While faults are mixed in at random, one operation in this many fails.
const FAILURE_ODDS: u8 = 8;

pub(super) struct MemoryCloud(pub MemoryTemporal);

impl MemoryCloud {
    async fn view(&self, object: Object) -> Result<View> {
        self.0
            .read("read", &format!("{object:?}"), |state| state.view(&object))
            .await
    }

    async fn start(
        &self,
        object: Object,
        phase: Phase,
        write: impl FnOnce(&mut State) -> Result<()>,
    ) -> Result<Progress> {
        let stormy = matches!(self.0.process.chaos.state().plan, Plan::OneIn(_));
        let succeeds = !stormy || fastrand::u8(..FAILURE_ODDS) > 0;
        let what = if succeeds { "start" } else { "start, in vain," };
        let of = format!("{phase:?} {object:?}");
        let start = |state: &mut State| state.start(object, phase, succeeds, write);
        self.0.write(what, &of, start).await
    }
}

#[async_trait]
impl Service for MemoryCloud {
    async fn check_health(&self) -> Result<()> {
        self.0.check_health().await
    }

    async fn identify(&self) -> Result<ServiceFacts> {
        Ok(ServiceFacts {
            cloud: Some(Account(ACCOUNT_ID.into())),
            ..self.0.identify().await?
        })
    }

    async fn outcome_of(&self, operation: &str) -> Result<Progress> {
        self.0
            .read("read operation", operation, |state| {
                state.outcome_of(operation)
            })
            .await?
    }

    fn namespaces(&self) -> &dyn Namespaces {
        self
    }

    fn attributes(&self) -> &dyn SearchAttributes {
        self
    }

    fn contents(&self) -> &dyn Contents {
        self
    }

    fn task_queues(&self) -> &dyn TaskQueues {
        &self.0
    }

    fn endpoints(&self) -> &dyn NexusEndpoints {
        self
    }

    /// A namespace's own address serves them as a self-hosted Service does.
    fn schedules(&self) -> &dyn Schedules {
        self.0.schedules()
    }
}

impl View {
    fn namespace(self) -> Option<(LiveNamespace, Attributes)> {
        match self {
            Self::Namespace(live, attributes) => Some((*live, attributes)),
            _ => None,
        }
    }

    fn endpoint(self) -> Option<LiveEndpoint> {
        match self {
            Self::Endpoint(live) => Some(live),
            _ => None,
        }
    }
}

fn set_protection(state: &mut State, desired: &DesiredNamespace) {
    let declared = desired
        .cloud
        .as_ref()
        .and_then(|cloud| cloud.delete_protection);
    if let Some((held, protected)) = state.namespaces.get_mut(&desired.name).zip(declared) {
        cloud_settings(&mut held.live).delete_protection = protected;
    }
}

fn set_callers(state: &mut State, desired: &DesiredEndpoint) {
    if let Some((held, callers)) = state
        .endpoints
        .get_mut(&desired.name)
        .zip(desired.allowed_callers.clone())
    {
        held.live.allowed_callers = callers;
    }
}

#[async_trait]
impl Namespaces for MemoryCloud {
    async fn find(&self, name: &str) -> Result<Option<LiveNamespace>> {
        Ok(self
            .view(Object::Namespace(name.into()))
            .await?
            .namespace()
            .map(|(live, _)| live))
    }

    async fn list(&self) -> Result<Vec<LiveNamespace>> {
        let views = self.0.read("list", "namespaces", State::views).await?;
        Ok(views
            .into_iter()
            .filter_map(View::namespace)
            .map(|(live, _)| live)
            .collect())
    }

    async fn create(&self, desired: &DesiredNamespace) -> Result<Progress> {
        let create = |state: &mut State| {
            state
                .create_namespace(desired)
                .map(|()| set_protection(state, desired))
        };
        self.start(
            Object::Namespace(desired.name.clone()),
            Phase::Activating,
            create,
        )
        .await
    }

    async fn update(&self, desired: &DesiredNamespace, _: &LiveNamespace) -> Result<Progress> {
        let update = |state: &mut State| {
            state
                .update_namespace(desired)
                .map(|()| set_protection(state, desired))
        };
        self.start(
            Object::Namespace(desired.name.clone()),
            Phase::Updating,
            update,
        )
        .await
    }

    async fn delete(&self, live: &LiveNamespace) -> Result<Progress> {
        let delete = |state: &mut State| match state.namespaces.get(&live.name) {
            Some(held) if held.live.marker.uid != live.marker.uid => {
                fail(Fault::Stale, "it was replaced")
            }
            _ if state.is_protected(&live.name) => fail(Fault::Refused, "it is protected"),
            _ => state.delete_namespace(&live.name),
        };
        self.start(
            Object::Namespace(live.name.clone()),
            Phase::Deleting,
            delete,
        )
        .await
    }
}

impl State {
    pub fn is_protected(&self, namespace: &str) -> bool {
        let settings = self
            .namespaces
            .get(namespace)
            .and_then(|held| held.live.cloud.as_ref());
        settings.is_some_and(|cloud| cloud.delete_protection)
    }
}

#[async_trait]
impl SearchAttributes for MemoryCloud {
    async fn list(&self, namespace: &str) -> Result<Option<Attributes>> {
        Ok(self
            .view(Object::Namespace(namespace.into()))
            .await?
            .namespace()
            .map(|(_, attributes)| attributes))
    }

    async fn running_write(&self, namespace: &str) -> Result<Progress> {
        let object = Object::Namespace(namespace.into());
        self.0
            .read("read the operation on", namespace, |state| {
                state.running_write(&object)
            })
            .await
    }

    async fn add(
        &self,
        namespace: &str,
        added: &BTreeMap<String, AttributeType>,
    ) -> Result<Progress> {
        let add = |state: &mut State| state.add_attributes(namespace, added);
        self.start(Object::Namespace(namespace.into()), Phase::Updating, add)
            .await
    }

    async fn remove(&self, _: &str, _: &[String]) -> Result<()> {
        self.check_attributes_removable().await
    }
}

#[async_trait]
impl Contents for MemoryCloud {
    async fn count(&self, namespace: &str, what: &Countable) -> Result<u64> {
        self.0.count(namespace, what).await
    }

    async fn check_attributes_removable(&self) -> Result<()> {
        fail(Fault::Unsupported, "Cloud removes no attribute")
    }

    async fn clear_marker(&self, live: &LiveNamespace) -> Result<Progress> {
        let clear = |state: &mut State| state.clear_marker(&live.name);
        self.start(Object::Namespace(live.name.clone()), Phase::Updating, clear)
            .await
    }
}

#[async_trait]
impl NexusEndpoints for MemoryCloud {
    async fn find(&self, name: &str) -> Result<Option<LiveEndpoint>> {
        Ok(self.view(Object::Endpoint(name.into())).await?.endpoint())
    }

    async fn get(&self, id: &str) -> Result<Option<LiveEndpoint>> {
        let all = NexusEndpoints::list(self).await?;
        Ok(all.into_iter().find(|live| live.id == id))
    }

    async fn list(&self) -> Result<Vec<LiveEndpoint>> {
        let views = self.0.read("list", "endpoints", State::views).await?;
        Ok(views.into_iter().filter_map(View::endpoint).collect())
    }

    async fn create(&self, desired: &DesiredEndpoint) -> Result<(Option<String>, Progress)> {
        let mut id = None;
        let create = |state: &mut State| {
            id = Some(state.create_endpoint(desired)?);
            set_callers(state, desired);
            Ok(())
        };
        let started = self
            .start(
                Object::Endpoint(desired.name.clone()),
                Phase::Activating,
                create,
            )
            .await;
        Ok((id, started?))
    }

    async fn update(&self, desired: &DesiredEndpoint, live: &LiveEndpoint) -> Result<Progress> {
        let update = |state: &mut State| {
            state
                .update_endpoint(desired, live)
                .map(|()| set_callers(state, desired))
        };
        self.start(Object::Endpoint(live.name.clone()), Phase::Updating, update)
            .await
    }

    async fn delete(&self, live: &LiveEndpoint) -> Result<Progress> {
        self.start(
            Object::Endpoint(live.name.clone()),
            Phase::Deleting,
            |state| state.delete_endpoint(live),
        )
        .await
    }
}
