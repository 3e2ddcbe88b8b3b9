//! Asks for a token with OAuth 2's client credentials grant.
//!
//! No message quotes the server's answer. It may hold a token, and the URL is the user's to choose.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicU16, Ordering};
use std::time::Duration;

use domain::connection::{ClientCredentials, Origin, Remedies, Sensitive, time_left_of_token};
use futures::future::BoxFuture;
use http::{Uri, header};
use jiff::Timestamp;
use oauth2::basic::{BasicClient, BasicErrorResponseType};
use oauth2::{
    AsyncHttpClient, AuthType, ClientId, ClientSecret, HttpRequest, HttpResponse,
    RequestTokenError, Scope, TokenResponse, TokenUrl,
};
use ports::temporal::{Fault, Result, TemporalError};
use serde_json::{Value, json};

use super::diagnosis::{self, misconfigured};
use super::route::{dialer_for, exchange};
use crate::net::Dialer;

const DEADLINE: Duration = Duration::from_secs(10);

const LARGEST_REPLY: usize = 256 << 10;

/// `tlsServerName` is for the Service alone.
const REMEDIES: Remedies = Remedies {
    set_server_name: "Change the host in oauth2.tokenURL",
    ..Origin::Connection.remedies()
};

pub(super) struct TokenServer {
    grant: ClientCredentials,
    url: TokenUrl,
    dialer: Dialer,
    /// Whether the server last accepted the client's secret in the body, instead of in a header.
    wants_secret_in_body: AtomicBool,
}

pub(super) struct Issued {
    pub token: Sensitive,
    pub lifetime: Option<Duration>,
}

impl TokenServer {
    pub(super) fn new(grant: &ClientCredentials, use_proxy: bool) -> Result<Self> {
        let not_a_url = || misconfigured("oauth2.tokenURL is not a URL. Correct it.");
        let url = TokenUrl::new(grant.token_url.clone()).map_err(|_| not_a_url())?;
        let uri: Uri = url.url().as_str().parse().map_err(|_| not_a_url())?;
        Ok(Self {
            grant: grant.clone(),
            url,
            dialer: dialer_for(&uri, use_proxy)?,
            wants_secret_in_body: AtomicBool::new(false),
        })
    }

    /// Servers differ in where they want the client's secret, so a refusal tries the other place.
    pub(super) fn issue(&self) -> BoxFuture<'_, Result<Issued>> {
        let either_way = async move {
            let in_body = self.wants_secret_in_body.load(Ordering::Relaxed);
            match self.request(in_body).await {
                Err(refusal) if refusal.fault == Fault::Unauthenticated => {
                    let issued = self.request(!in_body).await.map_err(|_| refusal)?;
                    self.wants_secret_in_body.store(!in_body, Ordering::Relaxed);
                    Ok(issued)
                }
                answer => answer,
            }
        };
        Box::pin(async move {
            let answer = tokio::time::timeout(DEADLINE, either_way).await;
            answer.unwrap_or_else(|_| Err(unavailable("did not answer in time")))
        })
    }

    async fn request(&self, secret_in_body: bool) -> Result<Issued> {
        let grant = &self.grant;
        let client = BasicClient::new(ClientId::new(grant.client_id.clone()))
            .set_client_secret(ClientSecret::new(grant.client_secret.expose().into()))
            .set_token_uri(self.url.clone())
            .set_auth_type(match secret_in_body {
                true => AuthType::RequestBody,
                false => AuthType::BasicAuth,
            });
        let scopes = Vec::from_iter(grant.scopes.iter().cloned().map(Scope::new));
        let mut request = client.exchange_client_credentials().add_scopes(scopes);
        if let Some(audience) = &grant.audience {
            request = request.add_extra_param("audience", audience);
        }
        let exchange = Exchange {
            dialer: self.dialer.clone(),
            authorities: grant.authorities.clone(),
            status: AtomicU16::new(0),
        };
        let answer = request.request_async(&exchange).await;
        match (answer, exchange.status.into_inner()) {
            (Ok(reply), _) => Ok(Issued {
                token: Sensitive::new(reply.access_token().secret()),
                lifetime: reply.expires_in(),
            }),
            (Err(RequestTokenError::Request(error)), _) => {
                let why = diagnosis::known_cause(&error, &REMEDIES);
                let why = why.as_deref().unwrap_or("the connection failed.");
                let message = format!("Cannot reach the token server at oauth2.tokenURL: {why}");
                Err(TemporalError::new(Fault::Unavailable, message))
            }
            (Err(RequestTokenError::ServerResponse(refusal)), 400..=403) => {
                Err(refused(match refusal.error() {
                    BasicErrorResponseType::Extension(_) => "access denied",
                    standard => standard.as_ref(),
                }))
            }
            (Err(_), 400..=403) => Err(refused("access denied")),
            (Err(_), status) => Err(unavailable(&format!(
                "answered with HTTP status {status} and no token"
            ))),
        }
    }
}

/// Carries one request for the `oauth2` crate, and notes the status that the crate leaves out.
struct Exchange {
    dialer: Dialer,
    authorities: Option<String>,
    status: AtomicU16,
}

impl<'c> AsyncHttpClient<'c> for Exchange {
    type Error = io::Error;
    type Future = BoxFuture<'c, io::Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(self.send(request))
    }
}

impl Exchange {
    async fn send(&self, request: HttpRequest) -> io::Result<HttpResponse> {
        let (dialer, authorities) = (self.dialer.clone(), self.authorities.as_deref());
        let reply = exchange(dialer, authorities, request, LARGEST_REPLY).await?;
        let (mut head, body) = reply.into_parts();
        self.status.store(head.status.as_u16(), Ordering::Relaxed);
        let Some(body) = in_standard_form(&body, Timestamp::now()) else {
            return Ok(HttpResponse::from_parts(head, body.to_vec()));
        };
        head.headers.remove(header::CONTENT_TYPE);
        Ok(HttpResponse::from_parts(
            head,
            body.to_string().into_bytes(),
        ))
    }
}

/// Returns what we use of an answer that holds a token. Servers depart from the standard in many
/// ways that the `oauth2` crate refuses, and need not state a lifetime that the token itself does.
fn in_standard_form(body: &[u8], now: Timestamp) -> Option<Value> {
    let reply: Value = serde_json::from_slice(body).ok()?;
    let token = reply.get("access_token")?.as_str()?;
    let stated = match reply.get("expires_in") {
        Some(Value::String(seconds)) => seconds.parse::<f64>().ok(),
        other => other.and_then(Value::as_f64),
    };
    let lifetime = stated
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .filter(|lifetime| !lifetime.is_zero())
        .or_else(|| time_left_of_token(token, now));
    let seconds = lifetime.map(|lifetime| lifetime.as_secs().max(1));
    Some(json!({"access_token": token, "token_type": "bearer", "expires_in": seconds}))
}

fn refused(what: &str) -> TemporalError {
    let message = format!(
        "The token server refuses to issue a token ({what}). Check clientID and clientSecret in \
         the Secret, and oauth2.scopes and oauth2.audience."
    );
    TemporalError::new(Fault::Unauthenticated, message)
}

fn unavailable(what: &str) -> TemporalError {
    let message =
        format!("The token server {what}. Check oauth2.tokenURL and the server's health.");
    TemporalError::new(Fault::Unavailable, message)
}

#[cfg(test)]
mod tests {
    use oauth2::basic::BasicTokenResponse;

    use super::*;

    /// Its claims are `{"exp":100}`.
    const JWT: &str = "e30.eyJleHAiOjEwMH0.c2ln";

    #[test]
    fn a_lifetime_is_read_however_the_server_gives_it() {
        let now = Timestamp::from_second(40).unwrap();
        for (reply, seconds) in [
            (json!({"access_token": JWT, "expires_in": 30}), Some(30)),
            (json!({"access_token": "a", "expires_in": "30"}), Some(30)),
            (json!({"access_token": "a", "expires_in": 30.5}), Some(30)),
            (json!({"access_token": JWT, "expires_in": 0}), Some(60)),
            (json!({"access_token": JWT}), Some(60)),
            (json!({"access_token": "a", "scope": ["b"]}), None),
        ] {
            let standard = in_standard_form(reply.to_string().as_bytes(), now).unwrap();
            let read: BasicTokenResponse = serde_json::from_value(standard).unwrap();
            assert_eq!(
                read.expires_in(),
                seconds.map(Duration::from_secs),
                "{reply}"
            );
        }
        assert_eq!(
            in_standard_form(br#"{"error": "invalid_client"}"#, now),
            None
        );
    }
}
