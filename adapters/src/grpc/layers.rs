//! The tower layers on a channel: headers, the concurrency bound and the deadline.

use std::sync::Arc;
use std::time::Duration;

use domain::connection::Settings;
use http::{HeaderMap, HeaderValue, Request, Response, header};
use ports::temporal::Result;
use tonic::Status;
use tonic::body::Body;
use tonic::transport::Channel;
use tower::timeout::error::Elapsed;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, ServiceBuilder};

use super::diagnosis::misconfigured;
use super::replies;

/// This deadline covers one attempt. Describing a worker deployment can block for 4 s, and deleting
/// many namespaces at once takes as long.
const DEADLINE: Duration = Duration::from_secs(15);

/// This is well above what the passes of a few hung Temporal namespaces can hold.
pub(super) const CALLS_OF_ONE_TEAM: usize = 256;

/// A shared Connection still has room while all the calls of three teams hang.
const CALLS_AT_ONCE: usize = 4 * CALLS_OF_ONE_TEAM;

pub(crate) type Transport = BoxCloneSyncService<Request<Body>, Response<Body>, Status>;

pub(super) fn wrap(
    channel: Channel,
    settings: &Settings,
    extra_headers: &[(&'static str, &'static str)],
) -> Result<Transport> {
    let headers = Arc::new(headers(settings, extra_headers)?);
    let inner = ServiceBuilder::new()
        .map_result(|reply: std::result::Result<_, Status>| replies::screen(reply?))
        .map_err(into_status)
        .map_request(move |mut request: Request<Body>| {
            request.headers_mut().extend(HeaderMap::clone(&headers));
            request
        })
        .concurrency_limit(CALLS_AT_ONCE)
        .timeout(DEADLINE)
        .service(channel);
    Ok(Transport::new(inner))
}

fn headers(settings: &Settings, extra: &[(&'static str, &'static str)]) -> Result<HeaderMap> {
    let mut headers = HeaderMap::new();
    for (name, value) in extra {
        headers.insert(*name, HeaderValue::from_static(value));
    }
    // So that the server gives up when we do, and no write lands long after it was abandoned.
    headers.extend(
        HeaderValue::try_from(format!("{}S", DEADLINE.as_secs()))
            .ok()
            .map(|timeout| (header::HeaderName::from_static("grpc-timeout"), timeout)),
    );
    if let Some(key) = &settings.api_key {
        let mut bearer = HeaderValue::try_from(format!("Bearer {}", key.expose()))
            .map_err(|_| misconfigured("The API key holds characters that no header can carry."))?;
        bearer.set_sensitive(true);
        headers.insert(header::AUTHORIZATION, bearer);
    }
    Ok(headers)
}

/// The cause stays attached, which tells a failure to reach the server from its answer.
fn into_status(error: BoxError) -> Status {
    if error.is::<Elapsed>() {
        return Status::deadline_exceeded("");
    }
    let mut status = Status::unavailable("");
    status.set_source(Arc::from(error));
    status
}
