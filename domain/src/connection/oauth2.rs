//! OAuth 2's client credentials grant, by which the operator gets tokens that expire.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::address::is_loopback;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OAuth2Spec {
    /// The token endpoint, such as `https://login.example.com/oauth2/token`.
    #[serde(rename = "tokenURL")]
    #[schemars(length(min = 1, max = 2048))]
    pub token_url: String,
    /// The scopes to ask for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<String>,
    /// Sent as the `audience` parameter, for a server that needs one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audience: Option<String>,
}

/// No message repeats the URL, which can hold a password.
pub(super) fn token_url(url: &str, allow_plaintext: bool) -> Result<String, &'static str> {
    let (scheme, rest) = url.split_once("://").unwrap_or_default();
    let authority = rest.split(['/', '?', '#', '\\']).next().unwrap_or_default();
    if !["http", "https"].contains(&scheme) || authority.is_empty() || authority.contains('@') {
        return Err(
            "oauth2.tokenURL is not an https:// URL, or holds a user name. \
             Write it like https://login.example.com/oauth2/token.",
        );
    }
    if scheme == "http" && !allow_plaintext && !is_loopback(authority) {
        return Err(
            "oauth2.tokenURL would send the client's secret without TLS. Use https://, \
             or set allowPlaintextCredentials: true if a service mesh encrypts the traffic.",
        );
    }
    Ok(url.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clients_secret_travels_in_the_clear_only_by_consent_or_on_loopback() {
        for (url, allow_plaintext, is_taken) in [
            ("https://login.example.com/token", false, true),
            ("http://login.example.com/token", false, false),
            ("http://login.example.com/token", true, true),
            ("http://127.0.0.1:8080/token", false, true),
            ("http://localhost:1@login.example.com/", false, false),
            ("login.example.com/token", true, false),
            ("file:///etc/passwd", true, false),
        ] {
            assert_eq!(token_url(url, allow_plaintext).is_ok(), is_taken, "{url}");
        }
    }
}
