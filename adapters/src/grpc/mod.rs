//! A gRPC channel to Temporal, with what every call on it needs.

mod codec_server;
mod details;
mod diagnosis;
mod layers;
pub mod payload;
mod replies;
mod route;
mod tls;
mod token_server;
mod tokens;
pub mod wire;

use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use domain::connection::trust::Signer;
use domain::connection::{Sensitive, Settings};
use http::Uri;
use ports::temporal::{Fault, Result, TemporalError};
use ports::work::WorkClass;
use tonic::metadata::{AsciiMetadataValue, MetadataMap};
use tonic::transport::Endpoint;
use tonic::{Code, Request, Response, Status};

pub(crate) use self::codec_server::CodecServer;
pub(crate) use self::diagnosis::DENIED;
use self::diagnosis::misconfigured;
pub(crate) use self::layers::Transport;
use self::route::dialer_for;
use self::token_server::TokenServer;
use self::tokens::Tokens;
use crate::budget::{Budget, Budgets, Turn};
use crate::metrics::Metrics;
use crate::net::{Dialer, Trust};
use crate::shares::Shares;

/// This deadline covers a call together with all of its retries.
const DEADLINE: Duration = Duration::from_secs(20);

/// A call waits this long after it hits a rate limit. Jitter can double each wait.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(35))
    .with_max_delay(Duration::from_millis(1_400))
    .with_jitter()
    .without_max_times();
const SLOW_BACKOFF: ExponentialBuilder = BACKOFF.with_min_delay(Duration::from_millis(350));
const RETRY_FOR: Duration = Duration::from_secs(10);

/// A call waits this long at most for its namespace's budget. The deadline starts after that.
const LONGEST_WAIT_FOR_TURN: Duration = Duration::from_secs(45);

/// These are the limits of Temporal's CLI. An error's message travels in a header, and can quote a
/// whole request.
pub(crate) const LARGEST_REPLY: usize = 128 << 20;
const LARGEST_HEADERS: u32 = 16 << 20;

/// Sends `$message` by `$client::$method` over `$channel`, on behalf of a Temporal namespace if
/// `$namespace` is not empty.
macro_rules! call {
    ($channel:expr, $client:ident :: $method:ident, $namespace:expr, $message:expr) => {
        $channel.call(
            stringify!($method),
            $namespace,
            $message,
            |transport, request| async move {
                let client = $client::new(transport);
                client
                    .accept_compressed(tonic::codec::CompressionEncoding::Gzip)
                    .max_decoding_message_size($crate::grpc::LARGEST_REPLY)
                    .$method(request)
                    .await
            },
        )
    };
}
pub(crate) use call;

/// A gRPC channel to one address. Clones share the connection.
#[derive(Clone)]
pub struct Channel {
    transport: Transport,
    server: Uri,
    dialer: Dialer,
    trust: Option<Arc<Trust>>,
    tokens: Option<Arc<Tokens>>,
    codec: Option<Arc<CodecServer>>,
    settings: Arc<Settings>,
    metrics: Arc<Metrics>,
    budgets: Arc<Budgets>,
    shares: Arc<Shares>,
}

impl Channel {
    /// Opens a channel that dials at its first call, and sends `headers` with every call.
    pub fn open(
        settings: &Settings,
        headers: &[(&'static str, &'static str)],
        metrics: Arc<Metrics>,
    ) -> Result<Self> {
        let scheme = if settings.tls.is_some() {
            "https"
        } else {
            "http"
        };
        let mut endpoint = Endpoint::from_shared(format!("{scheme}://{}", settings.address))
            .map_err(|_| misconfigured("The address is not host:port."))?
            .http2_max_header_list_size(LARGEST_HEADERS)
            // Without these, a peer that vanished in silence would be kept for ever.
            .http2_keep_alive_interval(Duration::from_secs(30))
            .keep_alive_timeout(Duration::from_secs(15))
            .keep_alive_while_idle(true);
        let mut trust = None;
        if let Some(settings) = &settings.tls {
            trust = Trust::in_system_and(settings.authorities.as_deref());
            endpoint = tls::secure(endpoint, settings, trust.clone())?;
        }
        let server = endpoint.uri().clone();
        let dialer = dialer_for(&server, settings.use_proxy)?;
        let channel = endpoint.connect_with_connector_lazy(dialer.clone());
        let token_server = (settings.oauth2.as_ref())
            .map(|grant| TokenServer::new(grant, settings.use_proxy))
            .transpose()?;
        Ok(Self {
            transport: layers::wrap(channel, settings, headers)?,
            server,
            dialer,
            trust,
            tokens: token_server.map(|server| Arc::new(Tokens::new(server))),
            codec: (settings.codec.as_ref())
                .map(|codec| Arc::new(CodecServer::new(codec, settings.use_proxy))),
            settings: Arc::new(settings.clone()),
            metrics,
            budgets: Arc::default(),
            shares: Arc::new(Shares::new(layers::CALLS_OF_ONE_TEAM)),
        })
    }

    /// Makes this channel draw on the same budgets as the others that are given them.
    pub(crate) fn within(self, budgets: Arc<Budgets>) -> Self {
        Self { budgets, ..self }
    }

    pub(crate) fn codec(&self) -> Option<&CodecServer> {
        self.codec.as_deref()
    }

    pub(crate) fn signer(&self) -> Signer {
        self.trust.as_deref().map(Trust::signer).unwrap_or_default()
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Sends a call on behalf of `call!`. It retries only a request that the server has clearly not
    /// carried out, or will recognise as a repeat, or that only reads.
    pub async fn call<Message: Clone, Reply, Sent>(
        &self,
        method: &str,
        namespace: &str,
        message: Message,
        send: impl Fn(Transport, Request<Message>) -> Sent,
    ) -> Result<Reply>
    where
        Sent: Future<Output = std::result::Result<Response<Reply>, Status>>,
    {
        let budget = self.budgets.of(&self.settings.address, namespace, method);
        let mut first_turn = await_turn(budget.as_deref(), namespace).await?;
        let started = tokio::time::Instant::now();
        let backoff = if self.settings.cloud || budget.is_some() {
            SLOW_BACKOFF
        } else {
            BACKOFF
        };
        let mut waits = backoff.build();
        let mut may_repeat_once = true;
        loop {
            let mut request = Request::new(message.clone());
            let token = self.authorize(request.metadata_mut()).await?;
            if let Some(name) = namespace.parse().ok().filter(|_| !namespace.is_empty()) {
                request.metadata_mut().insert("temporal-namespace", name);
            }
            let sent = Box::pin(send(self.transport.clone(), request));
            let answered = async {
                let _share = self.shares.enter().await;
                sent.await
            };
            let result = (tokio::time::timeout_at(started + DEADLINE, answered).await)
                .unwrap_or_else(|_| Err(Status::deadline_exceeded("")));
            // Not in a layer, which sees only headers: a rate limit's code is in the trailers.
            let code = result.as_ref().map_or_else(Status::code, |_| Code::Ok);
            self.metrics.call_finished(wire_name(method), code);
            // One call that is refused again and again slows the namespace's others only once.
            match (&budget, code, first_turn.take()) {
                (Some(budget), Code::ResourceExhausted, Some(turn)) => budget.note_refusal(turn),
                (Some(budget), Code::Ok | Code::NotFound, _) => budget.note_success(),
                _ => {}
            }
            let status = match result {
                Ok(reply) => return Ok(reply.into_inner()),
                Err(status) => status,
            };
            let repeats = diagnosis::is_safe_to_repeat(&status, &self.settings)
                || (self.deserves_second_try(method, &status, token.as_ref())
                    && std::mem::take(&mut may_repeat_once));
            if !repeats || started.elapsed() > RETRY_FOR {
                return Err(Box::pin(self.explain(status, token)).await);
            }
            tokio::time::sleep(waits.next().unwrap_or_default()).await;
            if let Some(budget) = &budget {
                // The call has waited in line once, and its deadline is running.
                let turn = WorkClass::Deadline.scope(budget.turn());
                if tokio::time::timeout_at(started + RETRY_FOR, turn)
                    .await
                    .is_err()
                {
                    return Err(Box::pin(self.explain(status, token)).await);
                }
            }
        }
    }

    /// Adds the OAuth 2 token to a request, if the Connection uses one, and returns it.
    async fn authorize(&self, metadata: &mut MetadataMap) -> Result<Option<Sensitive>> {
        let Some(tokens) = &self.tokens else {
            return Ok(None);
        };
        let token = tokens.current().await?;
        let mut bearer = AsciiMetadataValue::try_from(format!("Bearer {}", token.expose()))
            .map_err(|_| {
                misconfigured("The token server issues tokens that no header can carry.")
            })?;
        bearer.set_sensitive(true);
        metadata.insert("authorization", bearer);
        Ok(Some(token))
    }

    /// A frontend ends each connection after a few minutes, and a token can be revoked early.
    fn deserves_second_try(
        &self,
        method: &str,
        status: &Status,
        token: Option<&Sensitive>,
    ) -> bool {
        let is_denied = matches!(
            status.code(),
            Code::Unauthenticated | Code::PermissionDenied
        );
        match self.tokens.as_ref().zip(token) {
            Some((tokens, token)) if is_denied => tokens.doubt(token),
            _ => {
                is_read(method)
                    && (diagnosis::is_transport_error(status)
                        || diagnosis::broke_behind_a_proxy(status))
            }
        }
    }

    async fn explain(&self, status: Status, token: Option<Sensitive>) -> TemporalError {
        if let Some(expired) = diagnosis::expired(&status, &self.settings, jiff::Timestamp::now()) {
            return expired;
        }
        if diagnosis::was_closed_unexplained(&status)
            && self.settings.tls.is_none()
            && replies::speaks_only_http1(self.dialer.clone(), self.server.clone()).await
        {
            return diagnosis::only_http1(&self.settings);
        }
        diagnosis::diagnose(&status, &self.settings, token.as_ref())
    }
}

fn is_read(method: &str) -> bool {
    let verb = method.split('_').next().unwrap_or_default();
    ["check", "count", "describe", "get", "list"].contains(&verb)
}

async fn await_turn(budget: Option<&Budget>, namespace: &str) -> Result<Option<Turn>> {
    let Some(budget) = budget else {
        return Ok(None);
    };
    let turn = tokio::time::timeout(LONGEST_WAIT_FOR_TURN, budget.turn()).await;
    turn.map(Some).map_err(|_| {
        let message = format!(
            "More calls wait for the namespace {namespace:?} than its rate limits allow. Raise \
             those, or the operator's --worker-poll-period."
        );
        TemporalError::new(Fault::Unavailable, message)
    })
}

/// Turns a method name such as `get_cluster_info` into `GetClusterInfo`.
fn wire_name(method: &str) -> String {
    let capitalised = method.split('_').flat_map(|word| {
        let mut letters = word.chars();
        let first = letters.next().map(|first| first.to_ascii_uppercase());
        first.into_iter().chain(letters)
    });
    capitalised.collect()
}

pub fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.fault == Fault::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Follows page tokens to the end. `page` returns the items and the next token.
pub(crate) async fn all_pages<Item, Token: Default + PartialEq + Clone, Page>(
    page: impl Fn(Token) -> Page,
) -> Result<Vec<Item>>
where
    Page: Future<Output = Result<(Vec<Item>, Token)>>,
{
    let (mut all, mut token) = (Vec::new(), Token::default());
    loop {
        let (items, next) = page(token.clone()).await?;
        all.extend(items);
        if next == Token::default() {
            return Ok(all);
        }
        if next == token {
            return Err(TemporalError::new(
                Fault::Unavailable,
                "The Service repeats one page.",
            ));
        }
        token = next;
    }
}
