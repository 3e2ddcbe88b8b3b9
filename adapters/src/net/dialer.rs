//! Opens a connection, directly or through a proxy's tunnel.

use std::sync::Arc;
use std::time::Duration;

use http::Uri;
use hyper_rustls::{HttpsConnector, MaybeHttpsStream};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::rt::TokioIo;
use rustls::{ClientConfig, RootCertStore};
use tokio::net::TcpStream;
use tower::timeout::Timeout;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, ServiceExt};

use super::{Proxy, Trust, crypto_provider};

const CONNECT_DEADLINE: Duration = Duration::from_secs(5);

/// This deadline covers reaching a proxy, and its reaching the server.
const TUNNEL_DEADLINE: Duration = Duration::from_secs(8);

/// The stream has TLS only if that is how the proxy is reached. The caller adds the server's.
pub(crate) type Dialer = BoxCloneSyncService<Uri, MaybeHttpsStream<TokioIo<TcpStream>>, BoxError>;

#[derive(Debug, thiserror::Error)]
#[error("the proxy opened no tunnel")]
pub(crate) struct ProxyFailure(#[source] BoxError);

pub(crate) fn dialer(proxy: Option<Proxy>) -> Result<Dialer, rustls::Error> {
    let Some(proxy) = proxy else {
        return Ok(direct());
    };
    let tunnel = Timeout::new(tunnel(proxy)?, TUNNEL_DEADLINE);
    let tunnel = tunnel.map_err(|cause| BoxError::from(ProxyFailure(cause)));
    Ok(Dialer::new(tunnel))
}

fn tcp() -> HttpConnector {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(CONNECT_DEADLINE));
    tcp
}

fn direct() -> Dialer {
    let plain = tcp().map_response(MaybeHttpsStream::Http);
    Dialer::new(plain.map_err(BoxError::from))
}

fn tunnel(Proxy(proxy): Proxy) -> Result<Dialer, rustls::Error> {
    let address = proxy.uri().clone();
    let to_proxy = match address.scheme_str() {
        Some("http") => direct(),
        Some("https") => Dialer::new(with_tls(tcp(), None)?),
        _ => {
            let mut socks = SocksV5::new(address, tcp());
            if let Some((user, password)) = proxy.raw_auth() {
                socks = socks.with_auth(user.into(), password.into());
            }
            let socks = socks.map_response(MaybeHttpsStream::Http);
            return Ok(Dialer::new(socks.map_err(BoxError::from)));
        }
    };
    let mut tunnel = Tunnel::new(address, to_proxy);
    if let Some(credentials) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(credentials.clone());
    }
    Ok(Dialer::new(tunnel.map_err(BoxError::from)))
}

/// Adds TLS for `https` URLs. It trusts the system's roots, and the PEM in `authorities`.
pub(crate) fn with_tls<C>(
    connector: C,
    authorities: Option<&str>,
) -> Result<HttpsConnector<C>, rustls::Error> {
    let mut config = ClientConfig::builder_with_provider(Arc::new(crypto_provider()))
        .with_safe_default_protocol_versions()?
        .with_root_certificates(RootCertStore::empty())
        .with_no_client_auth();
    if let Some(trust) = Trust::in_system_and(authorities) {
        config.dangerous().set_certificate_verifier(trust);
    }
    Ok(HttpsConnector::from((connector, config)))
}
