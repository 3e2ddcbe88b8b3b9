//! Serves an axum router over HTTP/1.1, with or without TLS. `axum::serve` has neither TLS nor
//! deadlines, so the connections are accepted here.

use std::fmt::{self, Display};
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::pin;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rustls::ServerConfig;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;

use super::connections::{Connections, IdleSince};

/// How long a TLS handshake or a request's body may take.
pub(super) const READ_DEADLINE: Duration = Duration::from_secs(15);

/// This outlasts the idle timeout of Go's clients, so that they close the connection first.
const IDLE_DEADLINE: Duration = Duration::from_secs(120);

/// Where to listen: `0` for nowhere, `:PORT` for every address, or `IP:PORT`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BindAddress {
    Off,
    Everywhere(u16),
    At(SocketAddr),
}

impl FromStr for BindAddress {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let address = match text.strip_prefix(':') {
            Some(port) => port.parse().ok().map(Self::Everywhere),
            None if text == "0" => Some(Self::Off),
            None => text.parse().ok().map(Self::At),
        };
        address.ok_or("write :PORT, IP:PORT, or 0 to turn it off")
    }
}

impl Display for BindAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Off => f.write_str("0"),
            Self::Everywhere(port) => write!(f, ":{port}"),
            Self::At(address) => address.fmt(f),
        }
    }
}

/// A port that is served in the background. Dropping this does not stop it.
#[derive(Default)]
pub struct Server(Option<(watch::Sender<bool>, JoinHandle<()>)>);

impl Server {
    /// Stops accepting connections, and returns once the requests in progress have been answered.
    pub async fn finish(self) {
        if let Some((stop, accepting)) = self.0 {
            stop.send_replace(true);
            let _panicked = accepting.await;
        }
    }
}

/// Returns once the server listens.
pub async fn serve(
    address: BindAddress,
    router: Router,
    tls: Option<Arc<ServerConfig>>,
) -> io::Result<Server> {
    let listener = match address {
        BindAddress::Off => return Ok(Server::default()),
        BindAddress::At(address) => TcpListener::bind(address).await?,
        // The first address takes both families. The second is for a machine without IPv6.
        BindAddress::Everywhere(port) => {
            let choices = [
                SocketAddr::from((Ipv6Addr::UNSPECIFIED, port)),
                SocketAddr::from((Ipv4Addr::UNSPECIFIED, port)),
            ];
            TcpListener::bind(&choices[..]).await?
        }
    };
    let stop = watch::Sender::new(false);
    let accepting = accept(listener, router, tls.map(TlsAcceptor::from), stop.clone());
    Ok(Server(Some((stop, tokio::spawn(accepting)))))
}

async fn accept(
    listener: TcpListener,
    router: Router,
    tls: Option<TlsAcceptor>,
    stop: watch::Sender<bool>,
) {
    let (mut connections, mut stopped) = (Connections::default(), stop.subscribe());
    loop {
        let next = async {
            let accepted = listener.accept().await;
            connections.make_room().await;
            accepted
        };
        let accepted = tokio::select! {
            accepted = next => accepted,
            _ = stopped.changed() => break,
        };
        match accepted {
            Ok((stream, _)) => {
                let (router, idle) = (router.clone(), IdleSince::now());
                let served = converse(stream, router, tls.clone(), idle.clone(), stopped.clone());
                connections.add(tokio::spawn(served), idle);
            }
            Err(error) => {
                tracing::warn!(%error, "cannot accept an HTTP connection");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        }
    }
    drop(listener);
    connections.closed().await;
}

async fn converse(
    stream: TcpStream,
    router: Router,
    tls: Option<TlsAcceptor>,
    idle: IdleSince,
    mut stopped: watch::Receiver<bool>,
) {
    let _only_slower = stream.set_nodelay(true);
    let stream: Box<dyn Stream> = match tls {
        None => Box::new(stream),
        Some(tls) => match timeout(READ_DEADLINE, tls.accept(stream)).await {
            Ok(Ok(stream)) => Box::new(stream),
            Ok(Err(error)) => return tracing::debug!(%error, "a TLS handshake failed"),
            Err(_) => return,
        },
    };
    let router = TowerToHyperService::new(router);
    let service = service_fn(|request| idle.clone().during(router.call(request)));
    let connection = hyper::server::conn::http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_DEADLINE)
        .max_buf_size(64 * 1024)
        .serve_connection(TokioIo::new(stream), service);
    let mut connection = pin!(connection);
    tokio::select! {
        _client_left = connection.as_mut() => return,
        _ = stopped.changed() => connection.as_mut().graceful_shutdown(),
    }
    let _client_left = connection.await;
}

/// Streams are boxed, so that one copy of hyper's code serves both kinds of connection.
trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_read_back_as_written() {
        for good in ["0", ":8080", "127.0.0.1:8080", "[::1]:8080"] {
            assert_eq!(good.parse::<BindAddress>().unwrap().to_string(), good);
        }
        for bad in ["", "8080", ":", ":99999", "127.0.0.1", "host:80"] {
            assert!(bad.parse::<BindAddress>().is_err(), "{bad}");
        }
    }
}
