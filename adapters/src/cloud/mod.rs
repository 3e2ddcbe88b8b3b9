//! The Temporal ports, over Temporal Cloud's Ops API.

mod attributes;
mod contents;
mod data_plane;
mod endpoints;
mod namespace_spec;
mod namespaces;
mod operations;
mod schedules;
mod task_queues;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use domain::connection::cloud::Account;
use domain::connection::{ServiceFacts, ServiceId, Settings};
use parking_lot::Mutex;
use ports::temporal::{
    Contents, Fault, Namespaces, NexusEndpoints, Progress, Result, Schedules, SearchAttributes,
    Service, TaskQueues, TemporalError,
};
use proto::cloud::cloudservice::v1::GetAccountRequest;
use proto::cloud::cloudservice::v1::cloud_service_client::CloudServiceClient as Ops;

pub(crate) use self::data_plane::DataPlane;
use crate::budget::Budgets;
use crate::grpc::{Channel, call};
use crate::metrics::Metrics;

const PAGE_SIZE: i32 = 1000;

pub struct Cloud {
    channel: Channel,
    metrics: Arc<Metrics>,
    budgets: Arc<Budgets>,
    /// The account is read once, because an API key never moves to another account.
    account: OnceLock<Account>,
    /// Each data plane is filed under the name of its namespace.
    data_planes: Mutex<BTreeMap<String, DataPlane>>,
}

impl Cloud {
    pub fn open(settings: &Settings, metrics: Arc<Metrics>) -> Result<Self> {
        let version = [("temporal-cloud-api-version", proto::CLOUD_API_VERSION)];
        Ok(Self {
            channel: Channel::open(settings, &version, metrics.clone())?,
            metrics,
            budgets: Arc::default(),
            account: OnceLock::new(),
            data_planes: Mutex::default(),
        })
    }

    /// Makes the calls to each namespace's own address draw on these budgets.
    pub(crate) fn within(self, budgets: Arc<Budgets>) -> Self {
        Self { budgets, ..self }
    }

    async fn account(&self) -> Result<&Account> {
        match self.account.get() {
            Some(account) => Ok(account),
            None => self.fetch_account().await,
        }
    }

    async fn fetch_account(&self) -> Result<&Account> {
        let reply = call!(self.channel, Ops::get_account, "", GetAccountRequest {}).await;
        // Never `NotFound`, which a caller would take for the absence of its own object.
        let account = crate::grpc::optional(reply)?.and_then(|reply| reply.account);
        let id = account
            .map(|account| account.id)
            .filter(|id| !id.is_empty());
        let id = id.ok_or_else(|| {
            TemporalError::new(
                Fault::Unavailable,
                "Temporal Cloud names no account for the API key.",
            )
        })?;
        Ok(self.account.get_or_init(|| Account(id)))
    }
}

#[async_trait]
impl Service for Cloud {
    /// The Ops API has no health service, so any deliberate answer from it counts as healthy.
    async fn check_health(&self) -> Result<()> {
        match self.fetch_account().await {
            Err(error)
                if !matches!(
                    error.fault,
                    Fault::Unauthenticated | Fault::PermissionDenied
                ) =>
            {
                Err(error)
            }
            _ => Ok(()),
        }
    }

    async fn identify(&self) -> Result<ServiceFacts> {
        let account = self
            .fetch_account()
            .await
            .map_err(|error| match error.fault {
                // Every role may read the account.
                Fault::PermissionDenied => TemporalError {
                    fault: Fault::Unauthenticated,
                    ..error
                },
                _ => error,
            })?;
        Ok(ServiceFacts {
            id: ServiceId {
                id: Some(account.0.clone()),
                address: self.channel.settings().address.clone(),
            },
            narrow_credentials: false,
            cloud: Some(account.clone()),
        })
    }

    async fn outcome_of(&self, operation: &str) -> Result<Progress> {
        operations::outcome(self.operation(operation).await?)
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
}
