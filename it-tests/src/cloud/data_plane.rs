//! The two addresses that every namespace of the stand-in has: one for API keys, and one for client
//! certificates. Each lets through only what Cloud's would, to a dev server.

use std::collections::BTreeSet;
use std::sync::Arc;

use domain::duration::DAY;
use proto::cloud::namespace::v1::NamespaceSpec;
use proto::workflowservice::v1::RegisterNamespaceRequest;
use proto::workflowservice::v1::workflow_service_client::WorkflowServiceClient;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Status};

use super::API_KEY;
use super::account::Result;
use super::face::Face;
use super::namespaces::takes_api_keys;
use crate::harness::{Gateway, Pki, Security};

/// These calls name no namespace.
const OPEN: [&str; 2] = ["Check", "GetSystemInfo"];

/// Cloud does these through its Ops API, or not at all.
const MANAGEMENT: [&str; 7] = [
    "Cluster",
    "DeleteNamespace",
    "ListNamespaces",
    "NexusEndpoint",
    "RegisterNamespace",
    "SearchAttributes",
    "UpdateNamespace",
];

pub struct DataPlane {
    pub for_keys: Gateway,
    pub for_certificates: Gateway,
    /// It signed the certificate of `for_certificates`, which trusts only its clients.
    pub pki: Pki,
}

impl DataPlane {
    pub(super) async fn start(upstream: &str, face: &Arc<Face>) -> Self {
        let pki = Pki::new();
        let identity = pki.server(&["127.0.0.1"]);
        let for_keys = Gateway::start(upstream, Security::Plain).await;
        let for_certificates = Gateway::start(upstream, Security::MutualTls(&identity, &pki)).await;
        for_keys.require_key(API_KEY);
        for (gateway, by_key) in [(&for_keys, true), (&for_certificates, false)] {
            let face = face.clone();
            gateway.screen(move |method, headers| admit(&face, by_key, method, headers));
        }
        Self {
            for_keys,
            for_certificates,
            pki,
        }
    }
}

/// A namespace that is absent, or takes the other auth method, is denied as any stranger's is.
fn admit(face: &Face, by_key: bool, method: &str, headers: &http::HeaderMap) -> Result<()> {
    let id = headers
        .get("temporal-namespace")
        .and_then(|id| id.to_str().ok());
    let account = face.account.lock();
    let held = id.and_then(|id| account.existing(id).ok());
    let is_served =
        held.is_some_and(|held| takes_api_keys(&held.decoded::<NamespaceSpec>()) == by_key);
    let manages = MANAGEMENT.iter().any(|part| method.contains(part));
    if OPEN.contains(&method) || (is_served && !manages) {
        return Ok(());
    }
    Err(Status::permission_denied("Request unauthorized."))
}

/// Gives a dev server each of the account's namespaces, under its ID.
pub(super) struct Registrar {
    client: WorkflowServiceClient<Channel>,
    registered: BTreeSet<String>,
}

impl Registrar {
    pub(super) fn new(address: &str) -> Self {
        let endpoint = Endpoint::from_shared(format!("http://{address}")).expect("an address");
        Self {
            client: WorkflowServiceClient::new(endpoint.connect_lazy()),
            registered: BTreeSet::new(),
        }
    }

    /// A registration that fails is sent again at the next call.
    pub(super) async fn catch_up(&mut self, face: &Face) {
        let mut ids = Vec::from_iter(face.account.lock().objects.keys().cloned());
        ids.retain(|id| id.contains('.') && !self.registered.contains(id));
        for id in ids {
            let request = RegisterNamespaceRequest {
                namespace: id.clone(),
                workflow_execution_retention_period: DAY.try_into().ok(),
                ..Default::default()
            };
            let refusal = self.client.register_namespace(request).await.err();
            if refusal.is_none_or(|status| status.code() == Code::AlreadyExists) {
                self.registered.insert(id);
            }
        }
    }
}
