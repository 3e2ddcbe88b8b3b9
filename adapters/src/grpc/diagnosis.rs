//! Turns a failed call into a fault, and a message that a person can act on.
//!
//! One broken connection fails in many ways from try to try. Each cause gets one fixed text, so
//! that a resource that keeps failing costs no status write.

use std::error::Error;

use domain::connection::{Sensitive, Settings};
use http::StatusCode;
use ports::temporal::{Fault, TemporalError};
use rustls::{AlertDescription, CertificateError};
use tonic::{Code, Status};

use super::replies::PlainHttp;
use crate::net::{ProxyFailure, causes};

/// A longer message keeps this many characters of its start, and of its end.
const KEPT_OF_EACH_END: usize = 1_500;

const NOT_HTTP2: &str = "it answers in plain HTTP/1, not gRPC. Check that this is the frontend's \
    gRPC port, and that any proxy in front of it serves HTTP/2.";

/// Temporal wraps these in `UNAVAILABLE`, though the write has clearly not happened.
const LOST_RACES: [&str; 3] = [
    "rate limit exceeded",
    "conditional update",
    "mapping unavailable",
];

const NOT_THE_OPS_API: &str = " Check the rights of the credentials. Temporal Cloud manages namespaces, \
    search attributes and Nexus endpoints only through its Ops API: for those, give the Connection \
    cloud: {} and the address saas-api.tmprl.cloud:443.";

pub(super) fn misconfigured(message: impl Into<String>) -> TemporalError {
    TemporalError::new(Fault::Misconfigured, message)
}

pub(super) fn is_safe_to_repeat(status: &Status, settings: &Settings) -> bool {
    let lost_race = LOST_RACES
        .iter()
        .any(|text| status.message().contains(text));
    // Each write to Cloud has an ID, by which it knows a repeat.
    let recognised = settings.cloud && status.source().is_none();
    status.code() == Code::ResourceExhausted
        || (status.code() == Code::Unavailable && (lost_race || recognised))
}

/// Whether the call failed on its way, so that Temporal's own answer is unknown.
pub(super) fn is_transport_error(status: &Status) -> bool {
    match plain_reply(status) {
        Some(reply) => reply.is_server_error(),
        None => status.source().is_some() && !has_timed_out(status),
    }
}

pub(super) fn was_closed_unexplained(status: &Status) -> bool {
    is_transport_error(status) && plain_reply(status).is_none() && known_cause(status).is_none()
}

pub(super) fn only_http1(settings: &Settings) -> TemporalError {
    let message = format!(
        "Cannot reach {}: {NOT_HTTP2} If it uses TLS, set tls: true.",
        settings.address
    );
    TemporalError::new(Fault::Unreachable, message)
}

fn has_timed_out(status: &Status) -> bool {
    status.code() == Code::DeadlineExceeded
        || causes(status).any(|cause| cause.is::<tonic::TimeoutExpired>())
}

fn plain_reply(status: &Status) -> Option<StatusCode> {
    causes(status).find_map(|cause| Some(cause.downcast_ref::<PlainHttp>()?.0))
}

fn not_grpc(reply: StatusCode, settings: &Settings) -> TemporalError {
    let (fault, remedy) = match reply.as_u16() {
        401 => (
            Fault::Unauthenticated,
            "Check the Connection's credentials.",
        ),
        403 => (
            Fault::PermissionDenied,
            "Check what the proxy in front of Temporal allows.",
        ),
        429 | 500.. => (
            Fault::Unavailable,
            "Check that the proxy in front of Temporal can reach it.",
        ),
        status => (
            if status == 404 {
                Fault::Refused
            } else {
                Fault::Unavailable
            },
            "Check that this is the frontend's gRPC port, and that any proxy routes /temporal.api.* \
             for this host. Set tlsServerName if it routes by another host name.",
        ),
    };
    let message = format!(
        "{} answers with plain HTTP status {}, not gRPC. {remedy}",
        settings.address,
        reply.as_u16()
    );
    TemporalError::new(fault, message)
}

/// `token` is the OAuth 2 token that the call carried.
pub(super) fn diagnose(
    status: &Status,
    settings: &Settings,
    token: Option<&Sensitive>,
) -> TemporalError {
    if let Some(reply) = plain_reply(status) {
        return not_grpc(reply, settings);
    }
    if has_timed_out(status) {
        let message = format!(
            "{} did not answer in time. Check the Service's health.",
            settings.address
        );
        return TemporalError::new(Fault::Unavailable, message);
    }
    if status.source().is_some() {
        let message = format!(
            "Cannot reach {}: {}",
            settings.address,
            unreachable(status, settings)
        );
        return TemporalError::new(Fault::Unreachable, message);
    }
    let (fault, remedy) = match status.code() {
        Code::NotFound => (Fault::NotFound, ""),
        Code::AlreadyExists => (Fault::AlreadyExists, ""),
        Code::Aborted => (Fault::Stale, ""),
        Code::InvalidArgument | Code::FailedPrecondition | Code::OutOfRange => (Fault::Refused, ""),
        Code::Unauthenticated => (
            Fault::Unauthenticated,
            " Check the Connection's credentials.",
        ),
        Code::PermissionDenied if settings.is_undeclared_cloud() => {
            (Fault::PermissionDenied, NOT_THE_OPS_API)
        }
        Code::Unimplemented if settings.is_undeclared_cloud() => (Fault::Refused, NOT_THE_OPS_API),
        Code::Unimplemented if settings.cloud => (
            Fault::Refused,
            " With spec.cloud the address must be Temporal Cloud's Ops API, saas-api.tmprl.cloud:443.",
        ),
        Code::PermissionDenied => (
            Fault::PermissionDenied,
            " Permission is denied: give the Connection's credentials the right to do this.",
        ),
        // Never `Unsupported`: a proxy with a missing route says the same.
        Code::Unimplemented => (
            Fault::Refused,
            " This call is not served there: check that the address is a Temporal frontend's gRPC port.",
        ),
        _ => (Fault::Unavailable, ""),
    };
    let mut said = match status.message().trim_end_matches(['.', ' ', '\n']) {
        "" => status.code().description().to_owned(),
        said => said.to_owned(),
    };
    for key in settings.api_key.iter().chain(token) {
        said = said.replace(key.expose(), "<hidden>");
    }
    TemporalError::new(fault, format!("{}.{remedy}", abridged(said)))
}

/// A message that quotes a long request has its cause at one end or the other.
fn abridged(message: String) -> String {
    let mut places = message.char_indices().map(|(place, _)| place);
    match (
        places.nth(KEPT_OF_EACH_END),
        places.nth_back(KEPT_OF_EACH_END),
    ) {
        (Some(head), Some(tail)) => format!("{} … {}", &message[..head], &message[tail..]),
        _ => message,
    }
}

/// Names the cause of a failure to connect, if it is one that we know.
pub(super) fn known_cause(error: &(dyn Error + 'static)) -> Option<&'static str> {
    if causes(error).any(|cause| cause.is::<ProxyFailure>()) {
        return Some(failed_tunnel(error));
    }
    causes(error).find_map(|cause| match cause.to_string().as_str() {
        "dns error" => Some("the host name does not resolve. Check the address."),
        "tcp connect error" => Some(
            "nothing accepts connections there. Check the address, the port, and any network policy.",
        ),
        "HTTP/2 was not negotiated." => Some(NOT_HTTP2),
        _ => cause.downcast_ref().and_then(failed_handshake),
    })
}

fn failed_tunnel(error: &(dyn Error + 'static)) -> &'static str {
    let says = |text| causes(error).any(|cause| cause.to_string().contains(text));
    if says("proxy authorization required") {
        "the proxy demands credentials. Put them into the URL in the operator's HTTPS_PROXY."
    } else if says("failed to create underlying connection") {
        "the proxy cannot be reached. Check the operator's HTTPS_PROXY."
    } else {
        "the proxy opens no tunnel there. Allow the address at the proxy, or add it to NO_PROXY."
    }
}

fn unreachable(status: &Status, settings: &Settings) -> &'static str {
    known_cause(status).unwrap_or(match &settings.tls {
        None => "it closed the connection. If it uses TLS, set tls: true; else check that this is its gRPC port.",
        Some(tls) if tls.identity.is_none() => {
            "it closed the TLS connection. It may demand a client certificate, or not use TLS on this port."
        }
        Some(_) => {
            "it closed the TLS connection. It may not trust the client certificate, or not use TLS on this port."
        }
    })
}

fn failed_handshake(error: &rustls::Error) -> Option<&'static str> {
    let error = match error {
        rustls::Error::InvalidCertificate(error) => error,
        rustls::Error::AlertReceived(AlertDescription::NoApplicationProtocol) => {
            return Some(NOT_HTTP2);
        }
        _ => return None,
    };
    Some(match error {
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
            "its TLS certificate is for another name. Set tlsServerName to one of its alternative names."
        }
        CertificateError::Expired | CertificateError::ExpiredContext { .. } => {
            "its TLS certificate has expired. Renew it."
        }
        _ => "its TLS certificate is not trusted. Give the CA that signed it as caCert or ca.crt.",
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_the_server_echoes_is_hidden() {
        let settings = Settings {
            api_key: Some(Sensitive::new("s3cret")),
            ..Default::default()
        };
        let error = diagnose(
            &Status::unauthenticated("bad token s3cret"),
            &settings,
            None,
        );
        assert_eq!(
            error.message,
            "bad token <hidden>. Check the Connection's credentials."
        );
    }

    #[test]
    fn a_refusal_at_a_cloud_namespaces_address_says_what_to_change() {
        for (address, told) in [
            ("orders.a1b2c.tmprl.cloud:7233", true),
            ("temporal:7233", false),
        ] {
            let settings = Settings {
                address: address.into(),
                ..Default::default()
            };
            for status in [Status::permission_denied("no"), Status::unimplemented("no")] {
                assert_eq!(
                    diagnose(&status, &settings, None)
                        .message
                        .contains("cloud: {}"),
                    told
                );
            }
        }
    }

    #[test]
    fn a_write_that_may_have_landed_is_not_repeated() {
        let is_safe_to_repeat = |status: &Status| is_safe_to_repeat(status, &Settings::default());
        assert!(is_safe_to_repeat(&Status::resource_exhausted("busy")));
        assert!(is_safe_to_repeat(&Status::unavailable(
            "error: service rate limit exceeded"
        )));
        assert!(!is_safe_to_repeat(&Status::unavailable("database is gone")));
        assert!(!is_safe_to_repeat(&Status::deadline_exceeded("")));
    }
}
