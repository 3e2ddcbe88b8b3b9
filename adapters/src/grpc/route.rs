//! The way from the operator to a Service, its token server or its codec server.

use std::io;

use http::{Request, Response, Uri};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Bytes;
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use ports::temporal::Result;

use super::diagnosis::misconfigured;
use crate::net::{Dialer, Proxy, dialer, with_tls};

pub(super) fn dialer_for(destination: &Uri, use_proxy: bool) -> Result<Dialer> {
    let proxy = match use_proxy {
        true => Proxy::from_environment(destination)
            .map_err(|error| misconfigured(format!("In the operator's HTTPS_PROXY, {error}.")))?,
        false => None,
    };
    dialer(proxy)
        .map_err(|error| misconfigured(format!("The proxy's TLS cannot be set up: {error}.")))
}

/// Such requests are seldom, so no connection or root store is kept. No redirect is followed.
pub(super) async fn exchange(
    dialer: Dialer,
    authorities: Option<&str>,
    request: Request<Vec<u8>>,
    largest_reply: usize,
) -> io::Result<Response<Bytes>> {
    let connector = with_tls(dialer, authorities).map_err(io::Error::other)?;
    let client = Client::builder(TokioExecutor::new()).build(connector);
    let reply = client.request(request.map(Full::<Bytes>::from)).await;
    let (head, body) = reply.map_err(io::Error::other)?.into_parts();
    let body = Limited::new(body, largest_reply).collect().await;
    let body = body.map_err(io::Error::other)?.to_bytes();
    Ok(Response::from_parts(head, body))
}
