//! A self-hosted Service with what the dev server lacks: archival, Elasticsearch and global
//! namespaces. Its rules were read from the server's source, not measured.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use proto::enums::v1::ArchivalState;
use proto::namespace::v1::{NamespaceConfig, NamespaceInfo};
use proto::operatorservice::v1::operator_service_server::{OperatorService, OperatorServiceServer};
use proto::operatorservice::v1::*;
use proto::replication::v1::{ClusterReplicationConfig, NamespaceReplicationConfig};
use proto::workflowservice::v1::workflow_service_server::{WorkflowService, WorkflowServiceServer};
use proto::workflowservice::v1::*;
use tokio::task::JoinSet;
use tonic::transport::server::{Server, TcpIncoming};
use tonic::{Request, Response, Status};

use crate::harness::unique;

/// How long an add takes between reading the list of attributes and writing it back.
const ADD_TAKES: Duration = Duration::from_millis(200);

pub const DEFAULT_URI: &str = "file:///archive/default";

type Reply<T> = Result<Response<T>, Status>;

#[derive(Default)]
pub struct State {
    pub cluster_id: String,
    /// The names of the namespaces that someone has promoted.
    pub global: BTreeSet<String>,
    /// While this is set, the global namespaces are on the clusters `here` and `there`, and active
    /// on this one of them.
    pub active_cluster: Option<String>,
    /// The clusters of each namespace that a client has made global.
    pub replication: BTreeMap<String, NamespaceReplicationConfig>,
    /// Whether another cluster is the master.
    pub is_follower: bool,
    pub server_version: String,
    pub namespaces: BTreeMap<String, (NamespaceInfo, NamespaceConfig)>,
    /// Search attributes belong to the whole Service.
    pub attributes: BTreeMap<String, i32>,
    pub updates: usize,
    /// The adds that began while another was running.
    pub overlapping_adds: usize,
    running_adds: usize,
}

#[derive(Clone, Default)]
struct Handler(Arc<Mutex<State>>);

pub struct SelfHostedStandIn {
    pub address: String,
    handler: Handler,
    _server: JoinSet<Result<(), tonic::transport::Error>>,
}

impl SelfHostedStandIn {
    pub async fn start() -> Self {
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).expect("a free port");
        let address = incoming.local_addr().expect("a bound socket").to_string();
        let (handler, (reporter, health)) =
            (Handler::default(), tonic_health::server::health_reporter());
        handler.0.lock().cluster_id = unique("cluster");
        reporter
            .set_serving::<WorkflowServiceServer<Handler>>()
            .await;
        let router = Server::builder()
            .add_service(health)
            .add_service(WorkflowServiceServer::new(handler.clone()))
            .add_service(OperatorServiceServer::new(handler.clone()));
        let mut server = JoinSet::new();
        server.spawn(router.serve_with_incoming(incoming));
        Self {
            address,
            handler,
            _server: server,
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.handler.0.lock()
    }
}

fn replicated(active_cluster_name: String) -> NamespaceReplicationConfig {
    let cluster = |name: &str| ClusterReplicationConfig {
        cluster_name: name.into(),
        ..Default::default()
    };
    NamespaceReplicationConfig {
        active_cluster_name,
        clusters: vec![cluster("here"), cluster("there")],
        ..Default::default()
    }
}

fn configure(held: &mut NamespaceConfig, sent: NamespaceConfig) -> Result<(), Status> {
    let mut next = held.clone();
    let retention = sent.workflow_execution_retention_ttl;
    next.workflow_execution_retention_ttl = retention.or(held.workflow_execution_retention_ttl);
    archive(
        (
            &mut next.history_archival_state,
            &mut next.history_archival_uri,
        ),
        (sent.history_archival_state, sent.history_archival_uri),
    )?;
    archive(
        (
            &mut next.visibility_archival_state,
            &mut next.visibility_archival_uri,
        ),
        (sent.visibility_archival_state, sent.visibility_archival_uri),
    )?;
    *held = next;
    Ok(())
}

fn archive(held: (&mut i32, &mut String), (state, uri): (i32, String)) -> Result<(), Status> {
    if !held.1.is_empty() && !uri.is_empty() && *held.1 != uri {
        return Err(Status::invalid_argument(
            "Cannot update existing archival URI",
        ));
    }
    // A production server answers so to a URI that none of its archivers takes.
    if !uri.is_empty() && !uri.starts_with("file:///") && !uri.starts_with("s3://") {
        return Err(Status::unknown(
            "something went wrong, please retry (0e4f8e39)",
        ));
    }
    if state != ArchivalState::Unspecified as i32 {
        *held.0 = state;
    }
    if !uri.is_empty() {
        *held.1 = uri;
    }
    if *held.0 == ArchivalState::Enabled as i32 && held.1.is_empty() {
        *held.1 = DEFAULT_URI.into();
    }
    Ok(())
}

#[tonic::async_trait]
impl WorkflowService for Handler {
    async fn get_cluster_info(
        &self,
        _: Request<GetClusterInfoRequest>,
    ) -> Reply<GetClusterInfoResponse> {
        Ok(Response::new(GetClusterInfoResponse {
            cluster_id: self.0.lock().cluster_id.clone(),
            cluster_name: "here".into(),
            visibility_store: "elasticsearch".into(),
            ..Default::default()
        }))
    }

    async fn get_system_info(
        &self,
        _: Request<GetSystemInfoRequest>,
    ) -> Reply<GetSystemInfoResponse> {
        Ok(Response::new(GetSystemInfoResponse {
            server_version: self.0.lock().server_version.clone(),
            capabilities: None,
        }))
    }

    async fn describe_namespace(
        &self,
        request: Request<DescribeNamespaceRequest>,
    ) -> Reply<DescribeNamespaceResponse> {
        let held = self
            .0
            .lock()
            .namespaces
            .get(&request.get_ref().namespace)
            .cloned();
        let (namespace_info, config) = held
            .ok_or(Status::not_found("The namespace is not found."))
            .map(Some)?
            .unzip();
        let active_cluster = self.0.lock().active_cluster.clone();
        let own = self
            .0
            .lock()
            .replication
            .get(&request.get_ref().namespace)
            .cloned();
        Ok(Response::new(DescribeNamespaceResponse {
            replication_config: own.or(active_cluster.map(replicated)),
            namespace_info,
            config,
            is_global_namespace: self.0.lock().global.contains(&request.get_ref().namespace),
            ..Default::default()
        }))
    }

    async fn register_namespace(
        &self,
        request: Request<RegisterNamespaceRequest>,
    ) -> Reply<RegisterNamespaceResponse> {
        let sent = request.into_inner();
        if sent.is_global_namespace {
            let mut state = self.0.lock();
            if state.is_follower {
                return Err(Status::invalid_argument(
                    "Cluster is not master cluster, cannot do namespace registration or namespace update.",
                ));
            }
            let config = NamespaceReplicationConfig {
                active_cluster_name: sent.active_cluster_name,
                clusters: sent.clusters,
                ..Default::default()
            };
            state.global.insert(sent.namespace.clone());
            state.replication.insert(sent.namespace.clone(), config);
        }
        let info = NamespaceInfo {
            name: sent.namespace.clone(),
            id: unique("namespace"),
            data: sent.data,
            ..Default::default()
        };
        let mut config = NamespaceConfig::default();
        let wanted = NamespaceConfig {
            workflow_execution_retention_ttl: sent.workflow_execution_retention_period,
            history_archival_state: sent.history_archival_state,
            history_archival_uri: sent.history_archival_uri,
            visibility_archival_state: sent.visibility_archival_state,
            visibility_archival_uri: sent.visibility_archival_uri,
            ..Default::default()
        };
        configure(&mut config, wanted)?;
        self.0
            .lock()
            .namespaces
            .insert(sent.namespace, (info, config));
        Ok(Response::new(Default::default()))
    }

    async fn update_namespace(
        &self,
        request: Request<UpdateNamespaceRequest>,
    ) -> Reply<UpdateNamespaceResponse> {
        let (sent, mut state) = (request.into_inner(), self.0.lock());
        state.updates += 1;
        if let Some(wanted) = sent.replication_config {
            if !state.global.contains(&sent.namespace) || !wanted.active_cluster_name.is_empty() {
                return Err(Status::invalid_argument("Invalid replication config."));
            }
            let held = state.replication.entry(sent.namespace.clone());
            held.or_insert_with(|| replicated("here".into())).clusters = wanted.clusters;
        }
        if sent.promote_namespace {
            state.global.insert(sent.namespace.clone());
        }
        let (info, config) = state
            .namespaces
            .get_mut(&sent.namespace)
            .ok_or(Status::not_found("The namespace is not found."))?;
        configure(config, sent.config.unwrap_or_default())?;
        info.data.extend(sent.update_info.unwrap_or_default().data);
        Ok(Response::new(Default::default()))
    }
}

#[tonic::async_trait]
impl OperatorService for Handler {
    async fn list_search_attributes(
        &self,
        _: Request<ListSearchAttributesRequest>,
    ) -> Reply<ListSearchAttributesResponse> {
        let custom_attributes = self.0.lock().attributes.clone();
        Ok(Response::new(ListSearchAttributesResponse {
            custom_attributes,
            ..Default::default()
        }))
    }

    async fn add_search_attributes(
        &self,
        request: Request<AddSearchAttributesRequest>,
    ) -> Reply<AddSearchAttributesResponse> {
        let mut attributes = {
            let mut state = self.0.lock();
            state.overlapping_adds += usize::from(state.running_adds > 0);
            state.running_adds += 1;
            state.attributes.clone()
        };
        attributes.extend(request.into_inner().search_attributes);
        tokio::time::sleep(ADD_TAKES).await;
        let mut state = self.0.lock();
        state.running_adds -= 1;
        state.attributes = attributes;
        Ok(Response::new(Default::default()))
    }

    async fn delete_namespace(
        &self,
        request: Request<DeleteNamespaceRequest>,
    ) -> Reply<DeleteNamespaceResponse> {
        let held = (self.0.lock().namespaces).remove(&request.get_ref().namespace);
        held.ok_or(Status::not_found("The namespace is not found."))?;
        Ok(Response::new(Default::default()))
    }

    async fn remove_search_attributes(
        &self,
        request: Request<RemoveSearchAttributesRequest>,
    ) -> Reply<RemoveSearchAttributesResponse> {
        self.0
            .lock()
            .attributes
            .retain(|name, _| !request.get_ref().search_attributes.contains(name));
        Ok(Response::new(Default::default()))
    }
}
