//! An OAuth 2 token server on loopback, for the client credentials grant.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::State;
use axum::routing::post;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::{HeaderMap, StatusCode, header};
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::unique;

/// It knows the client `operator`, whose secret is `s3cret`. Each token starts with `s3cret` too.
pub struct TokenServer {
    address: String,
    ledger: Arc<Mutex<TokenLedger>>,
    _listener: JoinSet<()>,
}

#[derive(Default)]
pub struct TokenLedger {
    pub lifetime: Duration,
    /// The server then takes the secret only in the body, and quotes `expires_in`.
    pub is_quirky: bool,
    pub is_down: bool,
    /// The form of each request that got a token.
    pub granted: Vec<String>,
    /// Each token that is not revoked, with the time when it expires.
    pub tokens: BTreeMap<String, Instant>,
    /// Counts the calls that carried no valid token.
    pub denied: usize,
}

impl TokenServer {
    pub async fn start(lifetime: Duration) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let address = socket.local_addr().expect("a bound socket").to_string();
        let ledger = Arc::new(Mutex::new(TokenLedger {
            lifetime,
            ..TokenLedger::default()
        }));
        let routes = Router::new().route("/token", post(grant));
        let service = TowerToHyperService::new(routes.with_state(ledger.clone()));
        let mut listener = JoinSet::new();
        listener.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = socket.accept().await {
                let stream = TokioIo::new(stream);
                connections.spawn(http1::Builder::new().serve_connection(stream, service.clone()));
            }
        });
        Self {
            address,
            ledger,
            _listener: listener,
        }
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    pub fn ledger(&self) -> parking_lot::MutexGuard<'_, TokenLedger> {
        self.ledger.lock()
    }

    /// Returns the check that an authorizer makes of a token.
    pub fn verifier(&self) -> impl Fn(&str) -> bool + Send + use<> {
        let ledger = self.ledger.clone();
        move |token| {
            let mut ledger = ledger.lock();
            let expiry = ledger.tokens.get(token);
            let is_valid = expiry.is_some_and(|expiry| Instant::now() < *expiry);
            ledger.denied += usize::from(!is_valid);
            is_valid
        }
    }
}

async fn grant(
    State(ledger): State<Arc<Mutex<TokenLedger>>>,
    headers: HeaderMap,
    form: String,
) -> (StatusCode, [(header::HeaderName, &'static str); 1], String) {
    let mut ledger = ledger.lock();
    let has = |pair: &str| form.split('&').any(|sent| sent == pair);
    let basic = format!("Basic {}", BASE64_STANDARD.encode("operator:s3cret"));
    let is_known = match ledger.is_quirky {
        true => has("client_id=operator") && has("client_secret=s3cret"),
        false => (headers.get(header::AUTHORIZATION)).is_some_and(|sent| *sent == basic),
    };
    let (status, reply) = if ledger.is_down {
        (StatusCode::SERVICE_UNAVAILABLE, json!("down"))
    } else if !is_known || !has("grant_type=client_credentials") {
        (StatusCode::UNAUTHORIZED, json!({"error": "invalid_client"}))
    } else {
        let (token, lifetime) = (unique("s3cret"), ledger.lifetime);
        let expires_in = match ledger.is_quirky {
            true => json!(lifetime.as_secs().to_string()),
            false => json!(lifetime.as_secs()),
        };
        ledger.granted.push(form.clone());
        (ledger.tokens).insert(token.clone(), Instant::now() + lifetime);
        let reply =
            json!({"access_token": token, "token_type": "Bearer", "expires_in": expires_in});
        (StatusCode::OK, reply)
    };
    let media = [(header::CONTENT_TYPE, "application/json")];
    (status, media, reply.to_string())
}
