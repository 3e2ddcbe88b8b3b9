//! A Temporal Service, as the use cases see it. Every call has a deadline.
//!
//! A lookup returns `None` only when the Service confirms that the object is absent. A refused
//! or failed lookup is an error.

mod contents;
mod error;
mod progress;
mod results;
mod schedules;
mod task_queues;
mod workers;

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use domain::connection::trust::Signer;
use domain::connection::{Server, ServiceFacts, Settings};
use domain::namespace::{DesiredNamespace, LiveNamespace};
use domain::nexus_endpoint::{DesiredEndpoint, LiveEndpoint};
use domain::search_attribute::{AttributeType, Attributes};

pub use self::contents::Contents;
pub use self::error::{Fault, Result, TemporalError};
pub use self::progress::Progress;
pub use self::results::{Results, Suspects};
pub use self::schedules::Schedules;
pub use self::task_queues::TaskQueues;
pub use self::workers::{GateStart, Scope, WorkerDeployments};

pub trait Connector: Send + Sync {
    /// Makes no call, as the first request dials. Unusable settings fail as `Misconfigured`.
    fn open(&self, settings: &Settings) -> Result<Arc<dyn Service>>;
}

/// One channel to one Service.
#[async_trait]
pub trait Service: Send + Sync {
    /// Succeeds if the Service says that it is serving. That proves nothing about credentials.
    async fn check_health(&self) -> Result<()>;

    /// Fails as `Unauthenticated` if the Service rejects the credentials outright. Narrow ones pass,
    /// though they may have no right at all.
    async fn identify(&self) -> Result<ServiceFacts>;

    /// Returns the server's version and capabilities, which needs no right.
    async fn server(&self) -> Result<Server> {
        Ok(Server::default())
    }

    /// Says who vouched for the server at the last TLS handshake. It makes no call.
    fn signer(&self) -> Signer {
        Signer::Unknown
    }

    /// Returns how far a pending write has come. It fails as `Refused` if the write failed, and as
    /// `NotFound` if the Service does not know the operation.
    async fn outcome_of(&self, _operation: &str) -> Result<Progress> {
        Err(TemporalError::new(
            Fault::NotFound,
            "this Service has no asynchronous operations",
        ))
    }

    /// This accessor and those below make no call to the Service.
    fn namespaces(&self) -> &dyn Namespaces;
    fn attributes(&self) -> &dyn SearchAttributes;
    fn endpoints(&self) -> &dyn NexusEndpoints;
    fn schedules(&self) -> &dyn Schedules;
    fn task_queues(&self) -> &dyn TaskQueues;
    fn contents(&self) -> &dyn Contents;

    /// Returns `None` for a Service that workers cannot poll.
    fn workers(&self) -> Option<&dyn WorkerDeployments> {
        None
    }

    /// Returns `None` where `workers` does.
    fn results(&self) -> Option<&dyn Results> {
        None
    }
}

#[async_trait]
pub trait Namespaces: Send + Sync {
    /// Returns `None` only if the Service confirms that it has no namespace of this name.
    async fn find(&self, name: &str) -> Result<Option<LiveNamespace>>;

    /// Returns the namespaces of every page. If one page fails, the whole call fails.
    async fn list(&self) -> Result<Vec<LiveNamespace>>;

    /// Returns any `most` of the namespaces, or all of them if there are no more.
    async fn list_some(&self, most: usize) -> Result<Vec<LiveNamespace>> {
        Ok(self.list().await?.into_iter().take(most).collect())
    }

    /// Fails as `AlreadyExists` if the name is taken.
    async fn create(&self, desired: &DesiredNamespace) -> Result<Progress>;

    /// Leaves the fields that `desired` omits as they are. The call is safe to repeat.
    async fn update(&self, desired: &DesiredNamespace, live: &LiveNamespace) -> Result<Progress>;

    /// Also deletes the namespace's attributes and schedules. Fails as `Refused` while an endpoint
    /// targets it.
    async fn delete(&self, live: &LiveNamespace) -> Result<Progress>;
}

#[async_trait]
pub trait SearchAttributes: Send + Sync {
    /// Returns the custom attributes, or `None` if the namespace is absent.
    async fn list(&self, namespace: &str) -> Result<Option<Attributes>>;

    /// Returns `Pending` while a write to the namespace runs, which `list` does not show yet.
    async fn running_write(&self, _namespace: &str) -> Result<Progress> {
        Ok(Progress::Done)
    }

    /// Adds all of the attributes or none. It skips a name that exists, whatever its type.
    async fn add(
        &self,
        namespace: &str,
        attributes: &BTreeMap<String, AttributeType>,
    ) -> Result<Progress>;

    /// Passes over absent names. It fails as `Contents::check_attributes_removable` does.
    async fn remove(&self, namespace: &str, names: &[String]) -> Result<()>;
}

#[async_trait]
pub trait NexusEndpoints: Send + Sync {
    /// Finds an endpoint by name, which costs a self-hosted Service as much as `list` does.
    async fn find(&self, name: &str) -> Result<Option<LiveEndpoint>>;

    /// Returns `None` only if the Service confirms that no endpoint has this ID.
    async fn get(&self, id: &str) -> Result<Option<LiveEndpoint>>;

    /// Returns the endpoints of every page. If one page fails, the whole call fails.
    async fn list(&self) -> Result<Vec<LiveEndpoint>>;

    /// Returns any `most` of the endpoints, or all of them if there are no more.
    async fn list_some(&self, most: usize) -> Result<Vec<LiveEndpoint>> {
        Ok(self.list().await?.into_iter().take(most).collect())
    }

    /// Also returns the new ID, once the write has started. Fails as `AlreadyExists` if the name is
    /// taken, and as `NotFound` if the target namespace is absent.
    async fn create(&self, desired: &DesiredEndpoint) -> Result<(Option<String>, Progress)>;

    /// Keeps the ID and whatever `desired` does not cover. Fails as `Stale` if `live` is out of
    /// date.
    async fn update(&self, desired: &DesiredEndpoint, live: &LiveEndpoint) -> Result<Progress>;

    /// Deletes by ID, so it never hits a later endpoint of the same name. Fails as `NotFound` if the
    /// endpoint is gone.
    async fn delete(&self, live: &LiveEndpoint) -> Result<Progress>;
}
