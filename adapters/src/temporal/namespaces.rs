//! Namespaces on a self-hosted Service.

use std::collections::BTreeMap;
use std::time::Duration;

use async_trait::async_trait;
use domain::lifecycle::{Marker, SCOPE_KEY, UID_KEY};
use domain::namespace::{Archival, DesiredNamespace, LiveNamespace, Replication, Standing};
use domain::reason::Reason;
use ports::temporal::{Fault, Namespaces, Progress, Result, TemporalError};
use proto::enums::v1::{ArchivalState, NamespaceState};
use proto::namespace::v1::{NamespaceConfig, UpdateNamespaceInfo};
use proto::operatorservice::v1::DeleteNamespaceRequest;
use proto::operatorservice::v1::operator_service_client::OperatorServiceClient as Operator;
use proto::workflowservice::v1::{
    DescribeNamespaceRequest, DescribeNamespaceResponse, ListNamespacesRequest,
    RegisterNamespaceRequest, UpdateNamespaceRequest,
};
use tokio::time::{Instant, sleep_until};

use super::{
    CACHE_LAG, PAGE_SIZE, SelfHosted, Workflow, archival, page_of, recognise, replication,
};
use crate::grpc::{all_pages, call, optional};

impl SelfHosted {
    pub(super) async fn describe_namespace(
        &self,
        name: &str,
    ) -> Result<Option<DescribeNamespaceResponse>> {
        let request = DescribeNamespaceRequest {
            namespace: name.into(),
            ..Default::default()
        };
        let described = call!(self.channel, Workflow::describe_namespace, name, request);
        // A proxy with no route answers "not found" too, which says nothing of the namespace.
        optional(described.await.map_err(|mut error| {
            let said = error.message.to_lowercase();
            let from_temporal = said.contains("namespace") && said.contains("not found");
            if error.fault == Fault::NotFound && !from_temporal {
                error.fault = Fault::Unavailable;
            }
            error
        }))
    }

    async fn page_of_namespaces(
        &self,
        page_size: i32,
        next_page_token: Vec<u8>,
    ) -> Result<(Vec<LiveNamespace>, Vec<u8>)> {
        let request = ListNamespacesRequest {
            page_size,
            next_page_token,
            ..Default::default()
        };
        let page = call!(self.channel, Workflow::list_namespaces, "", request).await?;
        Ok((self.translate(page.namespaces).await?, page.next_page_token))
    }

    /// Only a namespace that is on several clusters costs the call that names this one.
    async fn translate(&self, all: Vec<DescribeNamespaceResponse>) -> Result<Vec<LiveNamespace>> {
        let mut here = None;
        if all.iter().any(|one| active_cluster(one).is_some()) {
            let name = self.cluster_info().await?.map(|info| info.cluster_name);
            here = name.filter(|name| !name.is_empty());
        }
        let live = all.into_iter().map(|one| to_live(one, here.as_deref()));
        Ok(live.collect())
    }

    async fn register(&self, desired: DesiredNamespace) -> Result<()> {
        let (info, config) = (info(&desired), config(&desired));
        let global = desired.replication.as_ref();
        let request = RegisterNamespaceRequest {
            namespace: desired.name.clone(),
            description: info.description,
            owner_email: info.owner_email,
            data: info.data,
            workflow_execution_retention_period: config.workflow_execution_retention_ttl,
            history_archival_state: config.history_archival_state,
            history_archival_uri: config.history_archival_uri,
            visibility_archival_state: config.visibility_archival_state,
            visibility_archival_uri: config.visibility_archival_uri,
            is_global_namespace: global.is_some(),
            clusters: global.map(replication::clusters).unwrap_or_default(),
            active_cluster_name: global
                .and_then(|global| global.initial_active_cluster.clone())
                .unwrap_or_default(),
            ..Default::default()
        };
        let sent = call!(
            self.channel,
            Workflow::register_namespace,
            &desired.name,
            request
        );
        self.in_turn(sent)
            .await
            .map(drop)
            .map_err(replication::explain)
    }

    async fn amend(&self, desired: DesiredNamespace) -> Result<()> {
        let request = UpdateNamespaceRequest {
            namespace: desired.name.clone(),
            update_info: Some(info(&desired)),
            config: Some(config(&desired)),
            ..Default::default()
        };
        let send = || {
            self.in_turn(call!(
                self.channel,
                Workflow::update_namespace,
                &desired.name,
                request.clone()
            ))
        };
        self.despite_cache_lag(&desired.name, send)
            .await
            .map(drop)
            .map_err(replication::explain)
    }

    fn note_deletion(&self, name: &str) {
        let (mut fading, now) = (self.fading.lock(), Instant::now());
        fading.retain(|_, until| *until > now);
        fading.insert(name.into(), now + CACHE_LAG);
    }

    /// Until then a new endpoint would be bound to the old namespace of this name. Once that is
    /// purged, Temporal cannot read the endpoint, and so we cannot mend it.
    async fn wait_until_forgotten(&self, name: &str) {
        let until = self.fading.lock().get(name).copied();
        if let Some(until) = until {
            sleep_until(until).await;
        }
    }
}

#[async_trait]
impl Namespaces for SelfHosted {
    async fn find(&self, name: &str) -> Result<Option<LiveNamespace>> {
        let described = Vec::from_iter(self.describe_namespace(name).await?);
        Ok(self.translate(described).await?.pop())
    }

    async fn list(&self) -> Result<Vec<LiveNamespace>> {
        all_pages(|token| self.page_of_namespaces(PAGE_SIZE, token)).await
    }

    async fn list_some(&self, most: usize) -> Result<Vec<LiveNamespace>> {
        let listed = match page_of(most) {
            Some(size) => self.page_of_namespaces(size, Vec::new()).await?.0,
            None => self.list().await?,
        };
        Ok(listed.into_iter().take(most).collect())
    }

    async fn create(&self, desired: &DesiredNamespace) -> Result<Progress> {
        self.wait_until_forgotten(&desired.name).await;
        archival::register(desired, |sent| self.register(sent)).await?;
        Ok(Progress::Done)
    }

    async fn update(&self, desired: &DesiredNamespace, live: &LiveNamespace) -> Result<Progress> {
        // The retention goes first, since a promotion is refused while it is under a day.
        let amended = archival::update(desired, live, |sent| self.amend(sent)).await;
        let goes_on =
            |error: &TemporalError| error.fault == Fault::SwitchedOff(Reason::ArchivalURIRefused);
        if let Some(wanted) = &desired.replication
            && amended.as_ref().err().is_none_or(goes_on)
        {
            self.replicate(wanted, live)
                .await
                .map_err(replication::explain)?;
        }
        amended?;
        Ok(Progress::Done)
    }

    async fn delete(&self, live: &LiveNamespace) -> Result<Progress> {
        // By name: the server keys the job on this field, so deletes by ID alone run into each
        // other, answer success and leave namespaces behind.
        let request = DeleteNamespaceRequest {
            namespace: live.name.clone(),
            ..Default::default()
        };
        let send = || {
            call!(
                self.channel,
                Operator::delete_namespace,
                &live.name,
                request.clone()
            )
        };
        let deleted = self.despite_cache_lag(&live.name, send).await;
        // After a failure too, which may be a lost reply.
        self.note_deletion(&live.name);
        deleted.map(|_| Progress::Done).map_err(|error| {
            recognise(
                error,
                "Nexus endpoint",
                Fault::Refused,
                "Delete or retarget that endpoint.",
            )
        })
    }
}

/// The server reads an empty field as "no change", and merges `data` by key.
fn info(desired: &DesiredNamespace) -> UpdateNamespaceInfo {
    UpdateNamespaceInfo {
        description: desired.description.clone().unwrap_or_default(),
        owner_email: desired.owner_email.clone().unwrap_or_default(),
        data: desired
            .data
            .clone()
            .into_iter()
            .chain(desired.marker.entries())
            .collect(),
        ..Default::default()
    }
}

fn config(desired: &DesiredNamespace) -> NamespaceConfig {
    let state = |archival: &Option<Archival>| match archival {
        None => ArchivalState::Unspecified,
        Some(archival) if archival.enabled => ArchivalState::Enabled,
        Some(_) => ArchivalState::Disabled,
    };
    let uri =
        |archival: &Option<Archival>| archival.clone().and_then(|a| a.uri).unwrap_or_default();
    NamespaceConfig {
        workflow_execution_retention_ttl: desired.retention.and_then(|kept| kept.try_into().ok()),
        history_archival_state: state(&desired.archival.history).into(),
        history_archival_uri: uri(&desired.archival.history),
        visibility_archival_state: state(&desired.archival.visibility).into(),
        visibility_archival_uri: uri(&desired.archival.visibility),
        ..Default::default()
    }
}

/// Returns `None` unless the namespace is on several clusters.
fn active_cluster(described: &DescribeNamespaceResponse) -> Option<&str> {
    let config = described.replication_config.as_ref()?;
    let is_replicated = described.is_global_namespace && config.clusters.len() > 1;
    is_replicated.then_some(config.active_cluster_name.as_str())
}

/// `here` is the name of the cluster that answered, if that is known.
fn to_live(described: DescribeNamespaceResponse, here: Option<&str>) -> LiveNamespace {
    let replication = match (active_cluster(&described).map(str::to_owned), here) {
        (Some(active), None) => Replication::Unknown { active },
        (Some(active), Some(here)) if active != here => Replication::Passive { active },
        _ => Replication::Active,
    };
    let placed = described.replication_config.unwrap_or_default();
    let info = described.namespace_info.unwrap_or_default();
    let standing = Standing {
        deprecated: info.state() == NamespaceState::Deprecated,
        replication,
    };
    let config = described.config.unwrap_or_default();
    let archival = |state, uri: &str| Archival {
        enabled: state == ArchivalState::Enabled,
        uri: (!uri.is_empty()).then(|| uri.to_owned()),
    };
    let retention = config.workflow_execution_retention_ttl.unwrap_or_default();
    let (marker, data): (BTreeMap<_, _>, _) = info
        .data
        .into_iter()
        .partition(|(key, _)| key == UID_KEY || key == SCOPE_KEY);
    LiveNamespace {
        instance: Some(info.id),
        name: info.name,
        retention: Duration::try_from(retention).unwrap_or_default(),
        description: info.description,
        owner_email: info.owner_email,
        data,
        history_archival: archival(
            config.history_archival_state(),
            &config.history_archival_uri,
        ),
        visibility_archival: archival(
            config.visibility_archival_state(),
            &config.visibility_archival_uri,
        ),
        marker: Marker::read(|key| marker.get(key).cloned()),
        global: described.is_global_namespace,
        clusters: placed
            .clusters
            .into_iter()
            .map(|cluster| cluster.cluster_name)
            .collect(),
        active_cluster: Some(placed.active_cluster_name).filter(|name| !name.is_empty()),
        standing,
        cloud: None,
    }
}
