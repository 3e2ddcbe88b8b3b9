//! A gRPC channel to Temporal, with what every call on it needs.

mod diagnosis;
mod layers;
pub mod payload;
mod tls;
pub mod wire;

use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use domain::connection::Settings;
use ports::temporal::{Fault, Result, TemporalError};
use tonic::transport::Endpoint;
use tonic::{Code, Request, Response, Status};

pub(crate) use self::layers::Transport;
use crate::metrics::Metrics;

const CONNECT_DEADLINE: Duration = Duration::from_secs(5);

/// This deadline covers a call together with all of its retries.
const DEADLINE: Duration = Duration::from_secs(20);

/// A call waits this long after it hits a rate limit. Jitter can double each wait.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(35))
    .with_max_delay(Duration::from_millis(1_400))
    .with_jitter()
    .without_max_times();
const BACKOFF_ON_CLOUD: ExponentialBuilder = BACKOFF.with_min_delay(Duration::from_millis(350));
const RETRY_FOR: Duration = Duration::from_secs(10);

/// A page of a thousand endpoints with long descriptions is past tonic's 4 MiB.
pub(crate) const LARGEST_REPLY: usize = 64 << 20;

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
    settings: Arc<Settings>,
    metrics: Arc<Metrics>,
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
            .connect_timeout(CONNECT_DEADLINE)
            // Without these, a peer that vanished in silence would be kept for ever.
            .http2_keep_alive_interval(Duration::from_secs(30))
            .keep_alive_timeout(Duration::from_secs(15));
        if let Some(settings) = &settings.tls {
            endpoint = tls::secure(endpoint, settings)?;
        }
        let transport = layers::wrap(endpoint.connect_lazy(), settings, headers)?;
        Ok(Self {
            transport,
            settings: Arc::new(settings.clone()),
            metrics,
        })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Sends a call on behalf of `call!`. It retries only a request that the server has clearly not
    /// carried out, or will recognise as a repeat.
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
        let started = tokio::time::Instant::now();
        let backoff = if self.settings.cloud {
            BACKOFF_ON_CLOUD
        } else {
            BACKOFF
        };
        let mut waits = backoff.build();
        loop {
            let mut request = Request::new(message.clone());
            if let Some(name) = namespace.parse().ok().filter(|_| !namespace.is_empty()) {
                request.metadata_mut().insert("temporal-namespace", name);
            }
            let sent = Box::pin(send(self.transport.clone(), request));
            let result = (tokio::time::timeout_at(started + DEADLINE, sent).await)
                .unwrap_or_else(|_| Err(Status::deadline_exceeded("")));
            // Not in a layer, which sees only headers: a rate limit's code is in the trailers.
            let code = result.as_ref().map_or_else(Status::code, |_| Code::Ok);
            self.metrics.call_finished(wire_name(method), code);
            let status = match result {
                Ok(reply) => return Ok(reply.into_inner()),
                Err(status) => status,
            };
            if !diagnosis::is_safe_to_repeat(&status, &self.settings)
                || started.elapsed() > RETRY_FOR
            {
                return Err(diagnosis::diagnose(&status, &self.settings));
            }
            tokio::time::sleep(waits.next().unwrap_or_default()).await;
        }
    }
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

fn misconfigured(message: impl Into<String>) -> TemporalError {
    TemporalError::new(Fault::Misconfigured, message)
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
