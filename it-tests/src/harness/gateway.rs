//! A gRPC proxy that gives the dev server what it lacks: TLS, an API key, and faults on demand.
//!
//! Methods go by their bare name, such as `RegisterNamespace`. The health check is `Check`.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::sync::Arc;

use hyper::body::Incoming;
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioIo};
use jiff::Timestamp;
use parking_lot::Mutex;
use prost::encoding;
use proto::errordetails::v1::PermissionDeniedFailure;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tonic::body::Body;
use tonic::{Code, Status};

use super::{Identity, Pki, eventually, eventually_ok};

/// What Temporal's default authorizer lets anyone call.
const OPEN_METHODS: [&str; 2] = ["Check", "GetSystemInfo"];

pub enum Security<'a> {
    Plain,
    /// The gateway presents this certificate.
    Tls(&'a Identity),
    /// The gateway presents this certificate, and demands one that this CA issued.
    MutualTls(&'a Identity, &'a Pki),
}

/// The gateway runs on the test's runtime, and closes its connections when it is dropped.
pub struct Gateway {
    address: String,
    state: Arc<Mutex<State>>,
    _listener: JoinSet<()>,
}

type Verifier = Box<dyn Fn(&str) -> bool + Send>;
type Screen = Box<dyn Fn(&str, &http::HeaderMap) -> Result<(), Status> + Send>;

#[derive(Default)]
struct State {
    screen: Option<Screen>,
    key: Option<String>,
    verifier: Option<Verifier>,
    faults: BTreeMap<String, Status>,
    calls: BTreeMap<String, Vec<Timestamp>>,
    connections: u64,
    to_withhold: BTreeSet<String>,
    withheld: BTreeSet<String>,
    overlaps: BTreeMap<String, Overlap>,
    hung_namespace: Option<String>,
}

#[derive(Default)]
struct Overlap {
    now: usize,
    most: usize,
}

impl Gateway {
    /// Listens on 127.0.0.1 and forwards to the plain gRPC server at `upstream`.
    pub async fn start(upstream: &str, security: Security<'_>) -> Self {
        Self::start_at("127.0.0.1:0", upstream, security).await
    }

    /// Like `start`, at a given address. It waits while another test run holds that.
    pub async fn start_at(address: &str, upstream: &str, security: Security<'_>) -> Self {
        let socket = eventually_ok(&format!("{address} is free"), async || {
            let bound = TcpListener::bind(address).await;
            bound.map_err(|error| error.to_string())
        })
        .await;
        let address = socket.local_addr().expect("a bound socket").to_string();
        let state = Arc::<Mutex<State>>::default();
        let proxy = Proxy {
            upstream: upstream.to_owned(),
            client: Client::builder(TokioExecutor::new())
                .http2_only(true)
                .build_http(),
            state: state.clone(),
        };
        let mut listener = JoinSet::new();
        listener.spawn(proxy.accept(socket, acceptor(security)));
        Self {
            address,
            state,
            _listener: listener,
        }
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    /// From now on, a call without this bearer key is `UNAUTHENTICATED`.
    pub fn require_key(&self, key: &str) {
        self.state.lock().key = Some(key.to_owned());
    }

    /// From now on, a call whose bearer token fails this check is denied, as by a JWT authorizer.
    pub fn require_token(&self, is_valid: impl Fn(&str) -> bool + Send + 'static) {
        self.state.lock().verifier = Some(Box::new(is_valid));
    }

    /// Answers `method` with this error, without forwarding it, until `heal`.
    pub fn fail(&self, method: &str, code: Code, message: &str) {
        let fault = Status::new(code, message);
        self.state.lock().faults.insert(method.to_owned(), fault);
    }

    /// Like `fail`, with a denial as Temporal sends it when its authorizer gives a reason.
    pub fn deny(&self, method: &str, reason: &str) {
        let failure = PermissionDeniedFailure {
            reason: reason.into(),
        };
        let (mut any, mut status) = (Vec::new(), Vec::new());
        let kind = "type.googleapis.com/temporal.api.errordetails.v1.PermissionDeniedFailure";
        encoding::string::encode(1, &kind.to_owned(), &mut any);
        encoding::message::encode(2, &failure, &mut any);
        encoding::int32::encode(1, &(Code::PermissionDenied as i32), &mut status);
        encoding::bytes::encode(3, &any, &mut status);
        let denial = Status::with_details(
            Code::PermissionDenied,
            "Request unauthorized.",
            status.into(),
        );
        self.state.lock().faults.insert(method.to_owned(), denial);
    }

    /// From now on, a call is forwarded only if `screen` passes its method and its headers.
    pub fn screen(
        &self,
        screen: impl Fn(&str, &http::HeaderMap) -> Result<(), Status> + Send + 'static,
    ) {
        self.state.lock().screen = Some(Box::new(screen));
    }

    pub fn heal(&self, method: &str) {
        self.state.lock().faults.remove(method);
    }

    /// From now on, forwards `method` and never passes the server's answer back.
    pub fn withhold(&self, method: &str) {
        self.state.lock().to_withhold.insert(method.to_owned());
    }

    /// From now on, a call on behalf of this Temporal namespace is not forwarded, counted or answered.
    pub fn hang_namespace(&self, namespace: &str) {
        self.state.lock().hung_namespace = Some(namespace.to_owned());
    }

    /// Whether the server has answered a call of `method` that its caller still waits for.
    pub fn has_withheld(&self, method: &str) -> bool {
        self.state.lock().withheld.contains(method)
    }

    /// Counts the calls of `method` so far, including refused ones.
    pub fn calls(&self, method: &str) -> u64 {
        self.arrivals(method).len() as u64
    }

    /// Returns the time at which each call of `method` arrived.
    pub fn arrivals(&self, method: &str) -> Vec<Timestamp> {
        (self.state.lock().calls.get(method).cloned()).unwrap_or_default()
    }

    /// Waits until `method` has been called this many more times.
    pub async fn wait_calls(&self, method: &str, more: u64) {
        let goal = self.calls(method) + more;
        eventually(&format!("{more} more calls of {method}"), async || {
            (self.calls(method) >= goal).then_some(())
        })
        .await;
    }

    pub fn all_calls(&self) -> BTreeMap<String, u64> {
        let calls = self.state.lock().calls.clone().into_iter();
        calls
            .map(|(method, all)| (method, all.len() as u64))
            .collect()
    }

    /// The most calls of `method` that have awaited the server's answer at one time.
    pub fn most_at_once(&self, method: &str) -> usize {
        (self.state.lock().overlaps.get(method)).map_or(0, |overlap| overlap.most)
    }

    /// Counts the TCP connections that the gateway has accepted.
    pub fn connections(&self) -> u64 {
        self.state.lock().connections
    }
}

#[derive(Clone)]
struct Proxy {
    upstream: String,
    client: Client<HttpConnector, Incoming>,
    state: Arc<Mutex<State>>,
}

impl Proxy {
    async fn accept(self, socket: TcpListener, tls: Option<TlsAcceptor>) {
        let mut connections = JoinSet::new();
        while let Ok((stream, _)) = socket.accept().await {
            self.state.lock().connections += 1;
            let _ = stream.set_nodelay(true);
            let (proxy, tls) = (self.clone(), tls.clone());
            connections.spawn(async move {
                match tls {
                    None => proxy.serve(stream).await,
                    Some(tls) => {
                        if let Ok(stream) = tls.accept(stream).await {
                            proxy.serve(stream).await;
                        }
                    }
                }
            });
        }
    }

    async fn serve(self, stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) {
        let service = hyper::service::service_fn(move |request| {
            let proxy = self.clone();
            async move {
                let answer = proxy.forward(request).await;
                Ok::<_, Infallible>(answer.unwrap_or_else(Status::into_http))
            }
        });
        let _ = hyper::server::conn::http2::Builder::new(TokioExecutor::new())
            .serve_connection(TokioIo::new(stream), service)
            .await;
    }

    async fn forward(
        &self,
        mut request: http::Request<Incoming>,
    ) -> Result<http::Response<Body>, Status> {
        let path = request.uri().path().to_owned();
        let method = path.rsplit('/').next().unwrap_or_default();
        let hung = self.state.lock().hung_namespace.clone();
        let namespace = request.headers().get("temporal-namespace");
        if hung.is_some_and(|hung| namespace.is_some_and(|named| *named == hung)) {
            std::future::pending::<()>().await;
        }
        self.admit(method, &request)?;
        let target = format!("http://{}{path}", self.upstream);
        *request.uri_mut() = target.parse().expect("a valid upstream address");
        self.count_overlap(method, 1);
        let answer = self.client.request(request).await;
        self.count_overlap(method, -1);
        if self.state.lock().to_withhold.contains(method) {
            self.state.lock().withheld.insert(method.to_owned());
            std::future::pending::<()>().await;
        }
        match answer {
            Ok(response) => Ok(response.map(Body::new)),
            Err(error) => Err(Status::unavailable(format!("upstream: {error}"))),
        }
    }

    fn count_overlap(&self, method: &str, change: isize) {
        let mut state = self.state.lock();
        let overlap = state.overlaps.entry(method.to_owned()).or_default();
        overlap.now = overlap.now.saturating_add_signed(change);
        overlap.most = overlap.most.max(overlap.now);
    }

    fn admit(&self, method: &str, request: &http::Request<Incoming>) -> Result<(), Status> {
        let mut state = self.state.lock();
        state
            .calls
            .entry(method.to_owned())
            .or_default()
            .push(Timestamp::now());
        let sent = request.headers().get(http::header::AUTHORIZATION);
        if let Some(key) = &state.key
            && !OPEN_METHODS.contains(&method)
            && sent.is_none_or(|sent| *sent != format!("Bearer {key}"))
        {
            return Err(Status::unauthenticated("Request unauthenticated."));
        }
        let token = sent.and_then(|sent| sent.to_str().ok()?.strip_prefix("Bearer "));
        if let Some(is_valid) = &state.verifier
            && !OPEN_METHODS.contains(&method)
            && !is_valid(token.unwrap_or_default())
        {
            return Err(Status::permission_denied("Request unauthorized."));
        }
        if let Some(screen) = &state.screen {
            screen(method, request.headers())?;
        }
        state.faults.get(method).cloned().map_or(Ok(()), Err)
    }
}

fn acceptor(security: Security<'_>) -> Option<TlsAcceptor> {
    let provider = Arc::new(adapters::crypto_provider());
    let (identity, verifier) = match security {
        Security::Plain => return None,
        Security::Tls(identity) => (identity, WebPkiClientVerifier::no_client_auth()),
        Security::MutualTls(identity, clients) => {
            let verifier =
                WebPkiClientVerifier::builder_with_provider(clients.roots(), provider.clone())
                    .build();
            (identity, verifier.expect("a client verifier"))
        }
    };
    let cert = CertificateDer::from_pem_slice(identity.cert.as_bytes()).expect("a certificate");
    let key = PrivateKeyDer::from_pem_slice(identity.key.as_bytes()).expect("a key");
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .expect("TLS 1.2 and 1.3")
        .with_client_cert_verifier(verifier)
        .with_single_cert(vec![cert], key)
        .expect("a matching certificate and key");
    config.alpn_protocols = vec![b"h2".to_vec()];
    Some(TlsAcceptor::from(Arc::new(config)))
}
