//! Turns a failed call into a fault, and a message that a person can act on.
//!
//! One broken connection fails in many ways from try to try. Each cause gets one fixed text, so
//! that a resource that keeps failing costs no status write.

use std::error::Error;
use std::io;

use domain::connection::{Origin, Remedies, Sensitive, Settings};
use domain::namespace::Replication;
use domain::reason::Reason;
use http::StatusCode;
use jiff::Timestamp;
use ports::temporal::{Fault, TemporalError};
use rustls::{AlertDescription, CertificateError};
use tonic::{Code, Status};

use super::details::reason_for_denial;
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

/// A mesh or a gRPC proxy wraps these in `UNAVAILABLE` when its own connection to Temporal breaks.
/// The first two are Envoy's words, and the others those of Go's gRPC client.
const BROKEN_UPSTREAM: [&str; 5] = [
    "upstream connect error",
    "reset reason",
    "error reading from server",
    "transport is closing",
    "connection is draining",
];

const NOT_THE_OPS_API: &str = " Check the rights of the credentials. Temporal Cloud manages namespaces, \
    search attributes and Nexus endpoints only through its Ops API: for those, give the Connection \
    cloud: {} and the address saas-api.tmprl.cloud:443.";

pub(crate) const DENIED: &str =
    " Permission is denied: give the Connection's credentials the right to do this.";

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

pub(super) fn broke_behind_a_proxy(status: &Status) -> bool {
    let says = |text: &&str| status.message().contains(*text);
    status.code() == Code::Unavailable && BROKEN_UPSTREAM.iter().any(says)
}

pub(super) fn was_closed_unexplained(status: &Status) -> bool {
    is_transport_error(status)
        && plain_reply(status).is_none()
        && !is_silence(status)
        && known_cause(status, &Origin::default().remedies()).is_none()
}

/// Blames credentials that have expired for a denial or a closed connection, as no server does.
pub(super) fn expired(
    status: &Status,
    settings: &Settings,
    now: Timestamp,
) -> Option<TemporalError> {
    let fault = match status.code() {
        Code::Unauthenticated | Code::PermissionDenied => Fault::Unauthenticated,
        _ if was_closed_unexplained(status) => Fault::Unreachable,
        _ => return None,
    };
    let problem = settings.expiry()?.check(now).err()?;
    Some(TemporalError::new(fault, problem.message))
}

pub(super) fn only_http1(settings: &Settings) -> TemporalError {
    let message = format!(
        "Cannot reach {}: {NOT_HTTP2} If it uses TLS, {}.",
        settings.address,
        settings.origin.remedies().turn_tls_on
    );
    TemporalError::new(Fault::Unreachable, message)
}

fn has_timed_out(status: &Status) -> bool {
    status.code() == Code::DeadlineExceeded
        || causes(status).any(|cause| cause.is::<tonic::TimeoutExpired>())
}

/// A frozen server's kernel still accepts connections. So whichever timer ends first, that of the
/// call, of the ping or of a new handshake, the cause is the same.
fn is_silence(status: &Status) -> bool {
    let is_timer = |cause: &(dyn Error + 'static)| {
        let kind = cause.downcast_ref::<io::Error>().map(io::Error::kind);
        cause.downcast_ref().is_some_and(hyper::Error::is_timeout)
            || kind == Some(io::ErrorKind::TimedOut)
            || ["TLS handshake timeout.", "keep-alive timed out"].contains(&&*cause.to_string())
    };
    let was_accepted = known_cause(status, &Origin::default().remedies()).is_none();
    has_timed_out(status) || (was_accepted && causes(status).any(is_timer))
}

fn plain_reply(status: &Status) -> Option<StatusCode> {
    causes(status).find_map(|cause| Some(cause.downcast_ref::<PlainHttp>()?.0))
}

fn not_grpc(reply: StatusCode, settings: &Settings) -> TemporalError {
    let no_route = format!(
        "Check that this is the frontend's gRPC port, and that any proxy routes /temporal.api.* \
         for this host. {} to the host that it routes by, if that is another.",
        settings.origin.remedies().set_server_name
    );
    let (fault, remedy) = match reply.as_u16() {
        401 => (
            Fault::Unauthenticated,
            "Check the Connection's credentials.",
        ),
        403 => (
            Fault::PermissionDenied,
            "Check what the proxy in front of Temporal allows.",
        ),
        429 => (
            Fault::Unavailable,
            "Raise the rate limit of the proxy in front of Temporal.",
        ),
        500.. => (
            Fault::Unavailable,
            "Check that the proxy in front of Temporal can reach it.",
        ),
        status => (
            if status == 404 {
                Fault::Refused
            } else {
                Fault::Unavailable
            },
            no_route.as_str(),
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
    if is_silence(status) {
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
    let says = |text| status.message().contains(text);
    let go_to_active = format!(" {}", Replication::REMEDY);
    let use_ops_api = way_to_ops_api(settings);
    let lacks_cloud = !use_ops_api.is_empty();
    let (fault, remedy) = match status.code() {
        Code::FailedPrecondition if says("is a standby cluster") => {
            (Fault::Passive, go_to_active.as_str())
        }
        // Temporal's own remedy is the right one for a namespace's deletion.
        _ if says("is passive in current cluster") => (Fault::Passive, ""),
        // The server's own worker has not answered a query, as on a passive cluster.
        _ if says("no poller seen for task queue recently") => (Fault::Unavailable, ""),
        Code::FailedPrecondition if says("Namespace has invalid state: Deprecated") => (
            Fault::SwitchedOff(Reason::NamespaceDeprecated),
            " Temporal cannot undo a deprecation. Move to another namespace.",
        ),
        Code::NotFound => (Fault::NotFound, ""),
        Code::AlreadyExists => (Fault::AlreadyExists, ""),
        Code::Aborted => (Fault::Stale, ""),
        Code::InvalidArgument | Code::FailedPrecondition | Code::OutOfRange => (Fault::Refused, ""),
        Code::Unauthenticated => (
            Fault::Unauthenticated,
            " Check the Connection's credentials.",
        ),
        Code::PermissionDenied if lacks_cloud => (Fault::PermissionDenied, use_ops_api),
        Code::Unimplemented if lacks_cloud => (Fault::Refused, use_ops_api),
        Code::Unimplemented if settings.cloud => (
            Fault::Refused,
            " With spec.cloud the address must be Temporal Cloud's Ops API, saas-api.tmprl.cloud:443.",
        ),
        Code::PermissionDenied => (Fault::PermissionDenied, DENIED),
        // Never `Unsupported`: a proxy with a missing route says the same.
        Code::Unimplemented => (
            Fault::Refused,
            " This call is not served there: check that the address is a Temporal frontend's gRPC \
             port, and that the server is new enough for it.",
        ),
        _ => (Fault::Unavailable, ""),
    };
    let mut said = match status.message().trim_end_matches(['.', ' ', '\n']) {
        "" => status.code().description().to_owned(),
        said => said.to_owned(),
    };
    if let Some(reason) = reason_for_denial(status) {
        said += &format!(". The authorizer says: {reason}");
    }
    for key in settings.api_key.iter().chain(token) {
        said = said.replace(key.expose(), "<hidden>");
    }
    TemporalError::new(fault, format!("{}.{remedy}", abridged(said)))
}

/// Returns nothing unless the settings lead to a Cloud namespace, and could lead to the Ops API.
fn way_to_ops_api(settings: &Settings) -> &'static str {
    match settings.origin {
        _ if !settings.is_undeclared_cloud() => "",
        Origin::Connection => NOT_THE_OPS_API,
        Origin::CommandLine => " To read Temporal Cloud, add --cloud, and give no address.",
        Origin::WorkerConnection | Origin::CloudNamespace => "",
    }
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
pub(super) fn known_cause(error: &(dyn Error + 'static), remedies: &Remedies) -> Option<String> {
    if causes(error).any(|cause| cause.is::<ProxyFailure>()) {
        return Some(failed_tunnel(error).into());
    }
    causes(error).find_map(|cause| {
        let known = match cause.to_string().as_str() {
            "dns error" => "the host name does not resolve. Check the address.",
            "tcp connect error" => {
                "nothing accepts connections there. Check the address, the port, and any network policy."
            }
            "HTTP/2 was not negotiated." => NOT_HTTP2,
            _ => return failed_handshake(cause.downcast_ref()?, remedies),
        };
        Some(known.into())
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

fn unreachable(status: &Status, settings: &Settings) -> String {
    let remedies = settings.origin.remedies();
    if let Some(cause) = known_cause(status, &remedies) {
        return cause;
    }
    let Some(tls) = &settings.tls else {
        return format!(
            "it closed the connection. If it uses TLS, {}; else check that it runs, and that this \
             is its gRPC port.",
            remedies.turn_tls_on
        );
    };
    let guess = match tls.identity {
        None => "demand a client certificate",
        Some(_) => "not trust the client certificate",
    };
    format!(
        "it closed the TLS connection. It may {guess}. If it does not use TLS on this port, {}.",
        remedies.turn_tls_off
    )
}

fn failed_handshake(error: &rustls::Error, remedies: &Remedies) -> Option<String> {
    let error = match error {
        rustls::Error::InvalidCertificate(error) => error,
        rustls::Error::AlertReceived(AlertDescription::NoApplicationProtocol) => {
            return Some(NOT_HTTP2.into());
        }
        _ => return None,
    };
    Some(match error {
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
            format!(
                "its TLS certificate is for another name. {} to one of its alternative names.",
                remedies.set_server_name
            )
        }
        CertificateError::ExpiredContext { not_after, .. } => {
            let end = Timestamp::from_second(not_after.as_secs().try_into().ok()?).ok()?;
            format!("its TLS certificate expired at {end}. Renew it on the server.")
        }
        CertificateError::Expired => {
            "its TLS certificate has expired. Renew it on the server.".into()
        }
        _ => format!(
            "its TLS certificate is not trusted. {}.",
            remedies.give_authority
        ),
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

    fn failed_on_its_way(cause: impl Error + Send + Sync + 'static) -> Status {
        let mut status = Status::unavailable("");
        status.set_source(std::sync::Arc::new(cause));
        status
    }

    #[test]
    fn every_timer_that_a_frozen_server_outlasts_gives_the_same_error() {
        let told = |status: &Status| diagnose(status, &Settings::default(), None);
        for status in [
            failed_on_its_way(io::Error::other("TLS handshake timeout.")),
            failed_on_its_way(io::Error::other("keep-alive timed out")),
            failed_on_its_way(io::Error::from(io::ErrorKind::TimedOut)),
        ] {
            assert_eq!(told(&status), told(&Status::deadline_exceeded("")));
            assert!(!was_closed_unexplained(&status));
        }
    }

    #[test]
    fn a_remedy_names_a_field_of_the_place_where_the_settings_were_written() {
        let closed = failed_on_its_way(io::Error::from(io::ErrorKind::ConnectionReset));
        for (origin, remedy) in [
            (Origin::Connection, "set tls: true"),
            (Origin::WorkerConnection, "set tls.serverName"),
            (Origin::CommandLine, "add --tls"),
        ] {
            let settings = Settings {
                origin,
                ..Default::default()
            };
            let error = diagnose(&closed, &settings, None);
            assert!(error.message.contains(remedy), "{error}");
        }
    }

    #[test]
    fn a_passive_or_deprecated_namespace_is_no_plain_refusal() {
        for (said, fault) in [
            (
                "Namespace: X is active in cluster: b, while current cluster a is a standby cluster.",
                Fault::Passive,
            ),
            (
                "namespace X is passive in current cluster a: remove cluster a from cluster list",
                Fault::Passive,
            ),
            (
                "no poller seen for task queue recently, worker may be down",
                Fault::Unavailable,
            ),
            (
                "Namespace has invalid state: Deprecated. Must be Registered.",
                Fault::SwitchedOff(Reason::NamespaceDeprecated),
            ),
        ] {
            let status = Status::failed_precondition(said);
            assert_eq!(diagnose(&status, &Settings::default(), None).fault, fault);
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
