//! The Temporal ports, over a self-hosted Service's workflow and operator services.

mod archival;
mod attributes;
mod contents;
mod endpoints;
mod namespaces;
mod replication;
mod schedules;
mod service_turns;
mod task_queues;
mod visibility;
mod workers;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain::connection::trust::Signer;
use domain::connection::{Server, ServiceFacts, ServiceId};
use parking_lot::Mutex;
use ports::temporal::{
    Contents, Fault, Namespaces, NexusEndpoints, Result, Results, Schedules, SearchAttributes,
    Service, TaskQueues, TemporalError, WorkerDeployments,
};
use proto::workflowservice::v1::workflow_service_client::WorkflowServiceClient as Workflow;
use proto::workflowservice::v1::{
    GetClusterInfoRequest, GetClusterInfoResponse, GetSystemInfoRequest,
};
use tokio::sync::Semaphore;
use tokio::time::Instant;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient as Health;

pub(crate) use self::service_turns::ServiceTurns;
use crate::grpc::{Channel, DENIED, call};
use crate::shares::Shares;

const PAGE_SIZE: i32 = 1000;

const HEALTH_DEADLINE: Duration = Duration::from_secs(3);

/// How long a frontend may go on denying a namespace that it has just registered, or resolving one
/// that it has just deleted. It is a second or two on one process, and longer on a cluster.
const CACHE_LAG: Duration = Duration::from_secs(12);

/// Temporal allows 20 registrations, updates and attribute batches a second. More callers would only
/// be refused more often, and the unlucky ones for good.
const NAMESPACE_WRITES_AT_ONCE: usize = 8;

pub(crate) struct SelfHosted {
    channel: Channel,
    namespace_writes: Semaphore,
    /// One team may use every turn at those writes, but cannot queue for more.
    write_shares: Shares,
    /// Additions of search attributes take turns here, if attributes belong to the whole Service.
    attribute_turns: Arc<ServiceTurns>,
    /// Namespaces that we deleted, each with the time when no frontend resolves its name any more.
    fading: Mutex<HashMap<String, Instant>>,
}

impl SelfHosted {
    pub(crate) fn new(channel: Channel) -> Self {
        Self {
            channel,
            namespace_writes: Semaphore::new(NAMESPACE_WRITES_AT_ONCE),
            write_shares: Shares::new(NAMESPACE_WRITES_AT_ONCE),
            attribute_turns: Arc::default(),
            fading: Mutex::default(),
        }
    }

    /// Makes this adapter take turns with the others that share `attribute_turns`.
    pub(crate) fn sharing(self, attribute_turns: Arc<ServiceTurns>) -> Self {
        Self {
            attribute_turns,
            ..self
        }
    }

    async fn in_turn<T>(&self, namespace_write: impl Future<Output = T>) -> T {
        let _share = self.write_shares.enter().await;
        let _turn = self.namespace_writes.acquire().await;
        namespace_write.await
    }

    /// Returns `None` if the credentials may not read the cluster's information.
    async fn cluster_info(&self) -> Result<Option<GetClusterInfoResponse>> {
        match call!(
            self.channel,
            Workflow::get_cluster_info,
            "",
            GetClusterInfoRequest {}
        )
        .await
        {
            Err(error) if error.fault == Fault::PermissionDenied => Ok(None),
            other => other.map(Some),
        }
    }

    /// Makes a call that needs `namespace`. Most calls look it up in a cache that remembers a
    /// miss, so "not found" is believed only if DescribeNamespace, which does not, agrees.
    async fn despite_cache_lag<T, Attempt>(
        &self,
        namespace: &str,
        attempt: impl Fn() -> Attempt,
    ) -> Result<T>
    where
        Attempt: Future<Output = Result<T>>,
    {
        let started = Instant::now();
        loop {
            match attempt().await.map_err(unwrap_missing_namespace) {
                Err(error) if error.fault == Fault::NotFound => {
                    if self.describe_namespace(namespace).await?.is_none() {
                        return Err(error);
                    }
                    if started.elapsed() > CACHE_LAG {
                        return Err(TemporalError {
                            fault: Fault::Unavailable,
                            ..error
                        });
                    }
                }
                other => return other,
            }
            tokio::time::sleep(Duration::from_millis(150).max(started.elapsed() / 4)).await;
        }
    }
}

#[async_trait]
impl Service for SelfHosted {
    /// A proxy may route only Temporal's own services, so only a clear answer from the health
    /// service counts. Without one, a call that needs no credentials shows whether it is there.
    async fn check_health(&self) -> Result<()> {
        let service = "temporal.api.workflowservice.v1.WorkflowService".to_owned();
        let check = call!(
            self.channel,
            Health::check,
            "",
            HealthCheckRequest { service }
        );
        let reply = tokio::time::timeout(HEALTH_DEADLINE, check).await;
        match reply.ok().and_then(Result::ok).map(|reply| reply.status()) {
            Some(ServingStatus::Serving) => Ok(()),
            Some(ServingStatus::NotServing) => Err(TemporalError::new(
                Fault::Unavailable,
                "The Service reports itself as NOT_SERVING.",
            )),
            _ => self.server().await.map(drop),
        }
    }

    fn signer(&self) -> Signer {
        self.channel.signer()
    }

    async fn server(&self) -> Result<Server> {
        let request = GetSystemInfoRequest {};
        let info = call!(self.channel, Workflow::get_system_info, "", request).await?;
        Ok(Server {
            version: Some(info.server_version).filter(|version| !version.is_empty()),
            has_schedules: info.capabilities.map(|offered| offered.supports_schedules),
            has_nexus: info.capabilities.map(|offered| offered.nexus),
        })
    }

    async fn identify(&self) -> Result<ServiceFacts> {
        let info = self.cluster_info().await?;
        if info.is_none() {
            // Temporal denies bad credentials and narrow ones in the same words. But it denies
            // bad ones every call, even this one, which it otherwise allows to anyone.
            let settings = self.channel.settings();
            if !settings.has_credentials() {
                let remedy = settings.origin.remedies().give_credentials;
                let message = format!("The Service demands credentials. {remedy}.");
                return Err(TemporalError::new(Fault::Unauthenticated, message));
            }
            self.server().await.map_err(|error| match error.fault {
                Fault::PermissionDenied => {
                    let said = error.message.trim_end_matches(DENIED);
                    let message = format!(
                        "The Service rejects the Connection's credentials: {said} Check that they \
                         are valid, and come from an issuer that it trusts."
                    );
                    TemporalError::new(Fault::Unauthenticated, message)
                }
                _ => error,
            })?;
        }
        Ok(ServiceFacts {
            narrow_credentials: info.is_none(),
            cloud: None,
            id: ServiceId {
                id: info.map(|info| info.cluster_id).filter(|id| !id.is_empty()),
                address: self.channel.settings().address.clone(),
            },
        })
    }

    fn namespaces(&self) -> &dyn Namespaces {
        self
    }

    fn attributes(&self) -> &dyn SearchAttributes {
        self
    }

    fn schedules(&self) -> &dyn Schedules {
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

/// For some seconds after a namespace's deletion, the calls about its search attributes report its
/// absence as `UNAVAILABLE`.
fn unwrap_missing_namespace(mut error: TemporalError) -> TemporalError {
    let says = |text| error.message.contains(text);
    let is_missing = says("Unable to get namespace") && says("is not found");
    if error.fault == Fault::Unavailable && is_missing {
        error.fault = Fault::NotFound;
    }
    error
}

/// Returns the size of a page that holds `most` items, unless no one page is that large.
fn page_of(most: usize) -> Option<i32> {
    i32::try_from(most)
        .ok()
        .filter(|size| (1..=PAGE_SIZE).contains(size))
}

/// Gives an error this fault and remedy if it has this text, as its code does not identify it.
fn recognise(error: TemporalError, text: &str, fault: Fault, remedy: &str) -> TemporalError {
    if error.fault != Fault::Refused || !error.message.contains(text) {
        return error;
    }
    TemporalError::new(fault, format!("{} {remedy}", error.message).trim_end())
}
