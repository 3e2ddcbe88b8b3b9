//! A stand-in for Temporal Cloud, on loopback. Where Cloud's behaviour is not
//! documented it follows our best guess, so real Cloud may use other codes and words.

mod account;
mod data_plane;
mod endpoints;
mod face;
mod namespaces;

use std::sync::Arc;
use std::time::Duration;

use domain::connection::{Sensitive, Settings};
use parking_lot::{Mutex, MutexGuard};
use proto::cloud::cloudservice::v1::cloud_service_server::CloudServiceServer;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;

pub use self::account::{Account, Object};
pub use self::data_plane::DataPlane;
use self::data_plane::Registrar;
pub use self::face::Traffic;
use crate::harness::Temporal;

pub const ACCOUNT_ID: &str = "a1b2c";
pub const API_KEY: &str = "stand-in-ops-key";
pub const REGION: &str = "aws-us-east-1";

/// An operation takes two ticks.
const TICK: Duration = Duration::from_millis(50);

pub fn namespace_id(name: &str) -> String {
    format!("{name}.{ACCOUNT_ID}")
}

/// A local server that stands in for Temporal Cloud. It stops when it is dropped.
pub struct StandIn {
    address: String,
    face: Arc<face::Face>,
    pub data_plane: DataPlane,
    _tasks: JoinSet<()>,
}

impl StandIn {
    /// No server is behind the data plane, so a call that it admits is unimplemented.
    pub async fn start() -> Self {
        Self::launch(None).await
    }

    /// The dev server serves the data plane, and is given each namespace of the account.
    pub async fn backed_by(temporal: &Temporal) -> Self {
        Self::launch(Some(temporal.address())).await
    }

    async fn launch(backend: Option<&str>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let address = listener.local_addr().expect("a bound port").to_string();
        let face = Arc::new(face::Face {
            account: Mutex::default(),
            traffic: Mutex::default(),
        });
        let data_plane = DataPlane::start(backend.unwrap_or(&address), &face).await;
        face.account.lock().address_for_keys = data_plane.for_keys.address().into();
        face.account.lock().address_for_certificates = data_plane.for_certificates.address().into();
        let mut registrar = backend.map(Registrar::new);
        let (service, clock) = (CloudServiceServer::from_arc(face.clone()), face.clone());
        let mut tasks = JoinSet::new();
        tasks.spawn(async move {
            let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
            Server::builder()
                .serve_with_incoming(service, incoming)
                .await
                .expect("the stand-in serves");
        });
        tasks.spawn(async move {
            loop {
                tokio::time::sleep(TICK).await;
                if let Some(registrar) = &mut registrar {
                    registrar.catch_up(&clock).await;
                }
                clock.account.lock().tick();
            }
        });
        Self {
            address,
            face,
            data_plane,
            _tasks: tasks,
        }
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    /// Returns the settings that a Cloud Connection to the stand-in resolves to.
    pub fn settings(&self) -> Settings {
        Settings {
            address: self.address.clone(),
            tls: None,
            api_key: Some(Sensitive::new(API_KEY)),
            cloud: true,
            ..Settings::default()
        }
    }

    /// Returns the manifest of a Cloud Connection to the stand-in.
    pub fn connection(&self, name: &str) -> String {
        let spec = serde_json::json!({"address": self.address, "cloud": {}, "credentials": {"apiKey": API_KEY}});
        format!(
            "apiVersion: temporal.simonemms.com/v1beta1\nkind: Connection\nmetadata: {{name: {name}}}\nspec: {spec}\n"
        )
    }

    /// Moves the namespaces' address for API keys. A dev server there must have a namespace that
    /// is named by the ID.
    pub fn advertise(&self, address: &str) {
        self.account().address_for_keys = address.to_owned();
    }

    /// Returns the account, for a test to read or to edit behind the operator's back.
    pub fn account(&self) -> MutexGuard<'_, Account> {
        self.face.account.lock()
    }

    pub fn traffic(&self) -> MutexGuard<'_, Traffic> {
        self.face.traffic.lock()
    }
}
