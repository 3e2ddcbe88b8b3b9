//! Nexus endpoints on Temporal Cloud.

use std::collections::BTreeSet;

use async_trait::async_trait;
use domain::connection::cloud::Account;
use domain::nexus_endpoint::{DesiredEndpoint, LiveEndpoint, Target};
use ports::temporal::{Fault, NexusEndpoints, Progress, Result, TemporalError};
use prost::Message;
use proto::cloud::cloudservice::v1::{
    CreateNexusEndpointRequest, DeleteNexusEndpointRequest, GetNexusEndpointRequest,
    GetNexusEndpointsRequest, UpdateNexusEndpointRequest,
};
use proto::cloud::nexus::v1::endpoint_policy_spec::Variant::AllowedCloudNamespacePolicySpec as Allows;
use proto::cloud::nexus::v1::endpoint_target_spec::Variant::WorkerTargetSpec as Worker;
use proto::cloud::nexus::v1::{
    AllowedCloudNamespacePolicySpec, Endpoint, EndpointPolicySpec, EndpointSpec, WorkerTargetSpec,
};

use super::operations::{Revision, new_id, phase, stale, started};
use super::{Cloud, Ops, PAGE_SIZE};
use crate::grpc::{all_pages, call, optional, payload, wire};

/// These are field numbers in `EndpointSpec`.
const TARGET: u32 = 2;
const POLICIES: u32 = 3;
const OLD_DESCRIPTION: u32 = 4;
const DESCRIPTION: u32 = 5;

/// This is a field number in `EndpointTargetSpec`.
const WORKER: u32 = 1;

/// These are field numbers in `WorkerTargetSpec`.
const NAMESPACE_ID: u32 = 1;
const TASK_QUEUE: u32 = 2;

impl Cloud {
    /// Lists the endpoints of this name, or all endpoints if the name is empty.
    async fn endpoints_named(&self, name: &str) -> Result<Vec<LiveEndpoint>> {
        let account = self.account().await?;
        all_pages(|page_token| async move {
            let request = GetNexusEndpointsRequest {
                page_size: PAGE_SIZE,
                page_token,
                name: name.into(),
                ..Default::default()
            };
            let page = call!(self.channel, Ops::get_nexus_endpoints, "", request).await?;
            let present = page
                .endpoints
                .into_iter()
                .filter_map(|held| to_live(held, account).transpose());
            Ok((present.collect::<Result<_>>()?, page.next_page_token))
        })
        .await
    }

    async fn endpoint(&self, id: &str) -> Result<Option<Endpoint>> {
        let request = GetNexusEndpointRequest {
            endpoint_id: id.into(),
        };
        let reply = optional(call!(self.channel, Ops::get_nexus_endpoint, "", request).await)?;
        Ok(reply.and_then(|reply| reply.endpoint))
    }

    async fn endpoint_revision(&self, id: &str) -> Result<Option<Revision>> {
        Ok(self.endpoint(id).await?.and_then(|held| {
            Some(Revision {
                phase: phase(held.state)?,
                version: held.resource_version,
                operation: held.async_operation_id,
            })
        }))
    }
}

#[async_trait]
impl NexusEndpoints for Cloud {
    async fn find(&self, name: &str) -> Result<Option<LiveEndpoint>> {
        Ok(self
            .endpoints_named(name)
            .await?
            .into_iter()
            .find(|live| live.name == name))
    }

    async fn get(&self, id: &str) -> Result<Option<LiveEndpoint>> {
        match self.endpoint(id).await? {
            Some(held) => to_live(held, self.account().await?),
            None => Ok(None),
        }
    }

    async fn list(&self) -> Result<Vec<LiveEndpoint>> {
        self.endpoints_named("").await
    }

    async fn create(&self, desired: &DesiredEndpoint) -> Result<(Option<String>, Progress)> {
        let named = EndpointSpec {
            name: desired.name.clone(),
            ..Default::default()
        };
        let request = CreateNexusEndpointRequest {
            spec: edited(&named.encode_to_vec(), desired, self.account().await?)?,
            async_operation_id: new_id(),
        };
        let reply = call!(self.channel, Ops::create_nexus_endpoint, "", request).await?;
        let id = Some(reply.endpoint_id).filter(|id| !id.is_empty());
        Ok((id, started(Ok(reply.async_operation))?))
    }

    async fn update(&self, desired: &DesiredEndpoint, live: &LiveEndpoint) -> Result<Progress> {
        let now = self.endpoint_revision(&live.id).await?.ok_or_else(stale)?;
        if let busy @ Progress::Pending { .. } = self.running_write_at(&now).await? {
            return Ok(busy);
        }
        let request = UpdateNexusEndpointRequest {
            endpoint_id: live.id.clone(),
            spec: edited(&live.encoded, &desired.over(live), self.account().await?)?,
            resource_version: live.version.clone(),
            async_operation_id: new_id(),
        };
        let reply = call!(self.channel, Ops::update_nexus_endpoint, "", request).await;
        let reply = reply.map(|reply| reply.async_operation);
        self.started_at(&live.version, reply, self.endpoint_revision(&live.id))
            .await
    }

    async fn delete(&self, live: &LiveEndpoint) -> Result<Progress> {
        let gone = || TemporalError::new(Fault::NotFound, "The endpoint has gone.");
        let now = self.endpoint_revision(&live.id).await?.ok_or_else(gone)?;
        if let busy @ Progress::Pending { .. } = self.running_write_at(&now).await? {
            return Ok(busy);
        }
        let request = DeleteNexusEndpointRequest {
            endpoint_id: live.id.clone(),
            resource_version: now.version.clone(),
            async_operation_id: new_id(),
        };
        let reply = call!(self.channel, Ops::delete_nexus_endpoint, "", request).await;
        let reply = reply.map(|reply| reply.async_operation);
        self.started_at(&now.version, reply, self.endpoint_revision(&live.id))
            .await
    }
}

/// Replaces what is declared, and copies the rest: an update clears whatever it leaves out.
fn edited(encoded: &[u8], desired: &DesiredEndpoint, account: &Account) -> Result<Vec<u8>> {
    let Target::Worker {
        namespace,
        task_queue,
    } = &desired.target
    else {
        return Err(TemporalError::new(
            Fault::Unsupported,
            "An endpoint on Temporal Cloud cannot lead to a URL.",
        ));
    };
    let worker = WorkerTargetSpec {
        namespace_id: account.namespace_id(namespace),
        task_queue: task_queue.clone(),
    };
    let mut spec = wire::edit(encoded, TARGET, |target| {
        // The variants exclude each other, and the last on the wire counts.
        wire::edit(target, WORKER, |held| {
            wire::replace(held, &[NAMESPACE_ID, TASK_QUEUE], &worker)
        })
    })?;
    if let Some(text) = &desired.description {
        let description = (!text.is_empty()).then(|| payload::from_text(text));
        spec = wire::replace(
            &spec,
            &[DESCRIPTION, OLD_DESCRIPTION],
            &EndpointSpec {
                description,
                ..Default::default()
            },
        )?;
    }
    if let Some(callers) = &desired.allowed_callers {
        spec = wire::set_items(
            &spec,
            POLICIES,
            policies(wire::items(&spec, POLICIES)?, callers.clone())?,
        )?;
    }
    Ok(spec)
}

/// Keeps the policies of callers that are still allowed, and any that our protos cannot read.
fn policies(held: Vec<Vec<u8>>, mut missing: BTreeSet<String>) -> Result<Vec<Vec<u8>>> {
    let mut policies = Vec::new();
    for policy in held {
        if caller(wire::decode(&policy)?).is_none_or(|id| missing.remove(&id)) {
            policies.push(policy);
        }
    }
    policies.extend(missing.into_iter().map(|namespace_id| {
        let variant = Some(Allows(AllowedCloudNamespacePolicySpec { namespace_id }));
        EndpointPolicySpec { variant }.encode_to_vec()
    }));
    Ok(policies)
}

fn caller(policy: EndpointPolicySpec) -> Option<String> {
    policy.variant.map(|Allows(allowed)| allowed.namespace_id)
}

/// Returns `None` if the endpoint has been deleted.
fn to_live(held: Endpoint, account: &Account) -> Result<Option<LiveEndpoint>> {
    let Some(phase) = phase(held.state) else {
        return Ok(None);
    };
    let spec: EndpointSpec = wire::decode(&held.spec)?;
    let target = spec
        .target_spec
        .and_then(|target| target.variant)
        .map(|Worker(worker)| Target::Worker {
            namespace: account.namespace_name(&worker.namespace_id).to_owned(),
            task_queue: worker.task_queue,
        });
    Ok(Some(LiveEndpoint {
        id: held.id,
        version: held.resource_version,
        name: spec.name,
        target,
        description: payload::to_description(spec.description),
        allowed_callers: spec.policy_specs.into_iter().filter_map(caller).collect(),
        phase,
        encoded: held.spec,
    }))
}
