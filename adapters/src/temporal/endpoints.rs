//! Nexus endpoints on a self-hosted Service.

use async_trait::async_trait;
use domain::nexus_endpoint::{DesiredEndpoint, LiveEndpoint, Target};
use ports::temporal::{Fault, NexusEndpoints, Progress, Result, TemporalError};
use proto::nexus::v1::endpoint_target::{External, Variant, Worker};
use proto::nexus::v1::{Endpoint, EndpointSpec, EndpointTarget};
use proto::operatorservice::v1::operator_service_client::OperatorServiceClient as Operator;
use proto::operatorservice::v1::{
    CreateNexusEndpointRequest, DeleteNexusEndpointRequest, GetNexusEndpointRequest,
    ListNexusEndpointsRequest, UpdateNexusEndpointRequest,
};

use super::{PAGE_SIZE, SelfHosted, page_of, recognise};
use crate::grpc::{all_pages, call, optional, payload, wire};

/// These are field numbers in `EndpointSpec`.
const DESCRIPTION: u32 = 2;
const TARGET: u32 = 3;

impl SelfHosted {
    /// Lists the endpoints of this name, or all endpoints if the name is empty.
    async fn endpoints_named(&self, name: &str) -> Result<Vec<LiveEndpoint>> {
        all_pages(|token| self.page_of_endpoints(name, PAGE_SIZE, token)).await
    }

    async fn page_of_endpoints(
        &self,
        name: &str,
        page_size: i32,
        next_page_token: Vec<u8>,
    ) -> Result<(Vec<LiveEndpoint>, Vec<u8>)> {
        let request = ListNexusEndpointsRequest {
            page_size,
            next_page_token,
            name: name.into(),
        };
        let page = call!(self.channel, Operator::list_nexus_endpoints, "", request).await?;
        let endpoints = page.endpoints.into_iter().map(to_live);
        Ok((endpoints.collect::<Result<_>>()?, page.next_page_token))
    }

    /// Sends a write that the server checks against the target's namespace.
    async fn aimed_at<T, Attempt>(
        &self,
        target: &Target,
        attempt: impl Fn() -> Attempt,
    ) -> Result<T>
    where
        Attempt: Future<Output = Result<T>>,
    {
        let Target::Worker { namespace, .. } = target else {
            return attempt().await;
        };
        let missing = |error| recognise(error, "could not verify namespace", Fault::NotFound, "");
        let attempt = || futures::TryFutureExt::map_err(attempt(), missing);
        self.despite_cache_lag(namespace, attempt).await
    }
}

#[async_trait]
impl NexusEndpoints for SelfHosted {
    async fn find(&self, name: &str) -> Result<Option<LiveEndpoint>> {
        Ok(self
            .endpoints_named(name)
            .await?
            .into_iter()
            .find(|live| live.name == name))
    }

    async fn get(&self, id: &str) -> Result<Option<LiveEndpoint>> {
        let request = GetNexusEndpointRequest { id: id.into() };
        let reply = optional(call!(self.channel, Operator::get_nexus_endpoint, "", request).await)?;
        reply
            .and_then(|reply| reply.endpoint)
            .map(to_live)
            .transpose()
    }

    async fn list(&self) -> Result<Vec<LiveEndpoint>> {
        self.endpoints_named("").await
    }

    async fn list_some(&self, most: usize) -> Result<Vec<LiveEndpoint>> {
        let listed = match page_of(most) {
            Some(size) => self.page_of_endpoints("", size, Vec::new()).await?.0,
            None => self.list().await?,
        };
        Ok(listed.into_iter().take(most).collect())
    }

    async fn create(&self, desired: &DesiredEndpoint) -> Result<(Option<String>, Progress)> {
        let request = CreateNexusEndpointRequest {
            spec: Some(to_spec(desired)),
        };
        let send = || {
            call!(
                self.channel,
                Operator::create_nexus_endpoint,
                "",
                request.clone()
            )
        };
        let created = self.aimed_at(&desired.target, send).await?;
        let id = created.endpoint.unwrap_or_default().id;
        Ok((Some(id), Progress::Done))
    }

    async fn update(&self, desired: &DesiredEndpoint, live: &LiveEndpoint) -> Result<Progress> {
        let managed: &[u32] = match desired.over(live).description {
            Some(_) => &[TARGET, DESCRIPTION],
            None => &[TARGET],
        };
        let request = UpdateNexusEndpointRequest {
            id: live.id.clone(),
            version: live.version.parse().unwrap_or_default(),
            spec: wire::replace(&live.encoded, managed, &to_spec(desired))?,
        };
        let send = || async {
            let sent = call!(
                self.channel,
                Operator::update_nexus_endpoint,
                "",
                request.clone()
            );
            sent.await.map_err(|error| match error.fault {
                // It is the endpoint that has gone, not its namespace.
                Fault::NotFound => TemporalError {
                    fault: Fault::Stale,
                    ..error
                },
                _ => recognise(error, "version mismatch", Fault::Stale, ""),
            })
        };
        self.aimed_at(&desired.target, send).await?;
        Ok(Progress::Done)
    }

    async fn delete(&self, live: &LiveEndpoint) -> Result<Progress> {
        let version = live.version.parse().unwrap_or_default();
        let request = DeleteNexusEndpointRequest {
            id: live.id.clone(),
            version,
        };
        call!(self.channel, Operator::delete_nexus_endpoint, "", request).await?;
        Ok(Progress::Done)
    }
}

fn to_spec(desired: &DesiredEndpoint) -> EndpointSpec {
    let variant = match desired.target.clone() {
        Target::Worker {
            namespace,
            task_queue,
        } => Variant::Worker(Worker {
            namespace,
            task_queue,
        }),
        Target::External { url } => Variant::External(External { url }),
    };
    let description = desired
        .description
        .as_deref()
        .filter(|text| !text.is_empty());
    EndpointSpec {
        name: desired.name.clone(),
        description: description.map(payload::from_text),
        target: Some(EndpointTarget {
            variant: Some(variant),
        }),
    }
}

fn to_live(endpoint: Endpoint) -> Result<LiveEndpoint> {
    let spec: EndpointSpec = wire::decode(&endpoint.spec)?;
    Ok(LiveEndpoint {
        id: endpoint.id,
        version: endpoint.version.to_string(),
        name: spec.name,
        target: spec
            .target
            .and_then(|target| target.variant)
            .map(|variant| match variant {
                Variant::Worker(Worker {
                    namespace,
                    task_queue,
                }) => Target::Worker {
                    namespace,
                    task_queue,
                },
                Variant::External(External { url }) => Target::External { url },
            }),
        description: payload::to_description(spec.description),
        encoded: endpoint.spec,
        ..Default::default()
    })
}
