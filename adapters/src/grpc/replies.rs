//! Looks at a reply before tonic does, for what tonic would misreport or panic on.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use http::{HeaderMap, HeaderValue, Response, StatusCode, Uri, header};
use http_body_util::BodyExt;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tonic::body::Body;
use tonic::{Code, Status};
use tower::{BoxError, ServiceExt};

use crate::net::Dialer;

const DETAILS: &str = "grpc-status-details-bin";
const MESSAGE: &str = "grpc-message";

const PROBE_DEADLINE: Duration = Duration::from_secs(2);

/// Something other than a gRPC server has answered, such as an ingress with no route.
#[derive(Debug, thiserror::Error)]
#[error("a plain HTTP reply with status {0}")]
pub(super) struct PlainHttp(pub StatusCode);

pub(super) fn screen(mut reply: Response<Body>) -> Result<Response<Body>, Status> {
    let media = reply.headers().get(header::CONTENT_TYPE);
    let is_grpc = media.is_some_and(|media| media.as_bytes().starts_with(b"application/grpc"));
    let has_status = reply.headers().contains_key(Status::GRPC_STATUS);
    if !has_status && (!is_grpc || reply.status() != StatusCode::OK) {
        let mut status = Status::new(code_for(reply.status()), "");
        status.set_source(Arc::new(PlainHttp(reply.status())));
        return Err(status);
    }
    recode_envoys_limit(reply.headers_mut());
    drop_damaged_details(reply.headers_mut());
    mend_message(reply.headers_mut());
    Ok(reply.map(|body| {
        Body::new(body.map_frame(|mut frame| {
            if let Some(trailers) = frame.trailers_mut() {
                drop_damaged_details(trailers);
                mend_message(trailers);
            }
            frame
        }))
    }))
}

/// Envoy turns its 429 into `UNAVAILABLE` for a gRPC caller, and marks it in one of two ways.
fn recode_envoys_limit(headers: &mut HeaderMap) {
    let has = |name: &str, text: &str| headers.get(name).is_some_and(|value| value == text);
    let is_limited =
        headers.contains_key("x-envoy-ratelimited") || has(MESSAGE, "local_rate_limited");
    if is_limited && has("grpc-status", "14") {
        headers.insert(
            Status::GRPC_STATUS,
            HeaderValue::from(Code::ResourceExhausted as i32),
        );
    }
}

/// This is the mapping that gRPC's specification gives, except that a proxy's rate limit counts as
/// Temporal's own does.
fn code_for(status: StatusCode) -> Code {
    match status.as_u16() {
        400 => Code::Internal,
        401 => Code::Unauthenticated,
        403 => Code::PermissionDenied,
        404 => Code::Unimplemented,
        429 => Code::ResourceExhausted,
        502..=504 => Code::Unavailable,
        _ => Code::Unknown,
    }
}

/// tonic panics on details that are not base64.
fn drop_damaged_details(headers: &mut HeaderMap) {
    let Some(details) = headers.remove(DETAILS) else {
        return;
    };
    let unpadded = details.to_str().unwrap_or("!").trim_end_matches('=');
    if STANDARD_NO_PAD.decode(unpadded).is_ok()
        && let Ok(details) = unpadded.parse()
    {
        headers.insert(DETAILS, details);
    }
}

/// tonic loses both the code and the message if that is not UTF-8, as when it is cut in a letter.
fn mend_message(headers: &mut HeaderMap) {
    let Some(message) = headers.get(MESSAGE) else {
        return;
    };
    let bytes = percent_decoded(message.as_bytes());
    if std::str::from_utf8(&bytes).is_ok() {
        return;
    }
    let text = String::from_utf8_lossy(&bytes);
    let encoded = String::from_iter(text.bytes().map(|byte| format!("%{byte:02X}")));
    if let Ok(message) = encoded.parse() {
        headers.insert(MESSAGE, message);
    }
}

fn percent_decoded(mut rest: &[u8]) -> Vec<u8> {
    let digit = |byte: &u8| u8::try_from(char::from(*byte).to_digit(16)?).ok();
    let mut bytes = Vec::new();
    while let [first, after @ ..] = rest {
        if let [b'%', high, low, after @ ..] = rest
            && let (Some(high), Some(low)) = (digit(high), digit(low))
        {
            bytes.push(high * 16 + low);
            rest = after;
        } else {
            bytes.push(*first);
            rest = after;
        }
    }
    bytes
}

/// Whether a server answers HTTP/2's greeting in HTTP/1. A failed call cannot tell, since its error
/// depends on whether the answer or the close came first.
pub(super) async fn speaks_only_http1(dialer: Dialer, server: Uri) -> bool {
    let greet = async {
        let mut stream = TokioIo::new(dialer.oneshot(server).await?);
        stream
            .write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
            .await?;
        let mut start = [0; 7];
        stream.read_exact(&mut start).await?;
        Ok::<_, BoxError>(start == *b"HTTP/1.")
    };
    matches!(
        tokio::time::timeout(PROBE_DEADLINE, greet).await,
        Ok(Ok(true))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proxys_rate_limit_counts_as_temporals_does() {
        let plain = Response::builder().status(429).body(Body::empty()).unwrap();
        let refused = screen(plain).err().map(|status| status.code());
        assert_eq!(refused, Some(Code::ResourceExhausted));
        for (name, value, code) in [
            ("x-envoy-ratelimited", "true", Code::ResourceExhausted),
            (MESSAGE, "local_rate_limited", Code::ResourceExhausted),
            (MESSAGE, "no healthy upstream", Code::Unavailable),
        ] {
            let reply = Response::builder()
                .header("grpc-status", "14")
                .header(name, value);
            let reply = screen(reply.body(Body::empty()).unwrap()).unwrap();
            let status = Status::from_header_map(reply.headers()).unwrap();
            assert_eq!(status.code(), code, "{value}");
        }
    }

    #[test]
    fn damaged_details_lose_neither_the_code_nor_the_message() {
        for (details, kept) in [("not base64!", ""), ("YQ==", "a"), ("YQ", "a")] {
            let reply = Response::builder()
                .header("grpc-status", "5")
                .header("grpc-message", "gone")
                .header(DETAILS, details);
            let reply = screen(reply.body(Body::empty()).unwrap()).unwrap();
            let status = Status::from_header_map(reply.headers()).unwrap();
            assert_eq!((status.code(), status.message()), (Code::NotFound, "gone"));
            assert_eq!(status.details(), kept.as_bytes());
        }
    }

    #[test]
    fn a_message_that_is_cut_in_a_letter_keeps_its_code_and_its_words() {
        let reply = Response::builder()
            .header("grpc-status", "3")
            .header(MESSAGE, "100% of %C3%A9%C3");
        let reply = screen(reply.body(Body::empty()).unwrap()).unwrap();
        let status = Status::from_header_map(reply.headers()).unwrap();
        assert_eq!(status.code(), Code::InvalidArgument);
        assert_eq!(status.message(), "100% of é\u{fffd}");
    }
}
