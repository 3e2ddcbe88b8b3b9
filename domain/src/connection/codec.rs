//! A codec server, which encodes payloads as a team's workers expect them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::address::is_loopback;
use super::pattern::split_url;
use super::{CA_KEYS, SecretData, Sensitive};
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::LocalRef;
use crate::schema::name_required;

const AUTHORIZATION_KEY: &str = "authorization";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CodecSpec {
    /// The codec server's URL, without `/encode` or `/decode`. `{namespace}` in it stands for the
    /// Temporal namespace.
    #[schemars(length(min = 1, max = 2048))]
    pub endpoint: String,
    /// A Secret with `authorization`, the whole value of that header, or `caCert` (or `ca.crt`).
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-kubernetes-validations" = [name_required("authSecretRef")]))]
    pub auth_secret_ref: Option<LocalRef>,
    /// Only a command's flag sets this, so no manifest holds it.
    #[serde(skip)]
    pub authorization: Option<Sensitive>,
}

/// All that is needed to call a codec server.
#[derive(Clone, Debug, PartialEq)]
pub struct CodecSettings {
    pub endpoint: String,
    pub authorization: Option<Sensitive>,
    /// These PEM certificates are trusted in addition to the system's roots.
    pub authorities: Option<String>,
}

impl CodecSpec {
    pub fn secret_name(&self) -> Option<&str> {
        Some(&self.auth_secret_ref.as_ref()?.name)
    }

    /// `secret` is the Secret that the spec names, if that exists. No message repeats the URL,
    /// which can hold a password.
    pub fn resolve(
        &self,
        secret: Option<&SecretData>,
        allow_plaintext: bool,
    ) -> Result<CodecSettings, Problem> {
        let endpoint = self.endpoint.trim().trim_end_matches('/');
        let (scheme, rest) = endpoint.split_once("://").unwrap_or_default();
        let authority = rest.split('/').next().unwrap_or_default();
        if !["http", "https"].contains(&scheme)
            || authority.is_empty()
            || authority.contains('@')
            || rest.contains(|c: char| !c.is_ascii_graphic() || "?#\\".contains(c))
        {
            let message = "codec.endpoint is not an http:// or https:// URL, or holds a user name \
                           or a query. Write it like https://codec.example.com.";
            return Err(invalid(message).rejected());
        }
        let mut settings = CodecSettings {
            endpoint: endpoint.to_owned(),
            authorization: self.authorization.clone(),
            authorities: None,
        };
        if let Some(name) = self.secret_name() {
            let read = |keys: &[&str]| Some(secret?.first_of(keys)?.1);
            settings.authorization = read(&[AUTHORIZATION_KEY]).map(Sensitive::new);
            settings.authorities = read(CA_KEYS).as_deref().and_then(super::settings::tidy_pem);
            if settings.authorization.is_none() && settings.authorities.is_none() {
                return Err(invalid(format!(
                    "Secret {name:?}, which codec.authSecretRef names, does not exist or has \
                     neither {AUTHORIZATION_KEY} nor caCert. Create it, or add one of those keys."
                )));
            }
        }
        let is_exposed = scheme == "http" && !allow_plaintext && !is_loopback(authority);
        if settings.authorization.is_some() && is_exposed {
            return Err(invalid(
                "codec.endpoint would get its authorization without TLS. Use https://. If a \
                 service mesh encrypts the traffic, declare the codec on a Connection with \
                 allowPlaintextCredentials: true.",
            ));
        }
        Ok(settings)
    }
}

fn invalid(message: impl Into<String>) -> Problem {
    Problem::persistent(Reason::InvalidConfiguration, message)
}

impl CodecSettings {
    /// Returns the endpoint for one namespace, whose name cannot change the URL's structure.
    pub fn endpoint_for(&self, namespace: &str) -> String {
        let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._".contains(&byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        let escaped: String = namespace.bytes().map(escape).collect();
        self.endpoint.replace("{namespace}", &escaped)
    }

    /// Whether the name of a namespace chooses the server that gets the authorization.
    pub(super) fn authorizes_to_any_host(&self) -> bool {
        let parts = split_url(&self.endpoint);
        self.authorization.is_some()
            && parts.is_some_and(|(_, host, _)| host.contains("{namespace}"))
    }

    /// Puts `*` in place of the namespace. Only a pattern's own `*` matches that, so a pattern that
    /// allows the result allows the endpoint of every namespace.
    pub(super) fn endpoint_for_any(&self) -> String {
        self.endpoint.replace("{namespace}", "*")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spec(endpoint: &str, has_secret: bool) -> CodecSpec {
        CodecSpec {
            endpoint: endpoint.into(),
            auth_secret_ref: has_secret.then(|| LocalRef { name: "s".into() }),
            authorization: None,
        }
    }

    #[test]
    fn an_authorization_travels_in_the_clear_only_by_consent_or_on_loopback() {
        let secret = SecretData([(AUTHORIZATION_KEY.to_owned(), b"Bearer t".to_vec())].into());
        for (endpoint, has_secret, allow_plaintext, is_taken) in [
            ("https://codec.example.com", true, false, true),
            ("http://codec.example.com", false, false, true),
            ("http://codec.example.com", true, false, false),
            ("http://codec.example.com", true, true, true),
            ("http://127.0.0.1:8081/", true, false, true),
            ("https://me:pw@codec.example.com", false, false, false),
            ("https://codec.example.com?a=b", false, false, false),
            ("codec.example.com", false, true, false),
        ] {
            let resolved = spec(endpoint, has_secret).resolve(Some(&secret), allow_plaintext);
            assert_eq!(resolved.is_ok(), is_taken, "{endpoint}");
        }
        assert!(spec("https://a", true).resolve(None, false).is_err());
    }

    #[test]
    fn a_namespace_stays_text_in_the_url() {
        let settings = spec("https://a/{namespace}/", false).resolve(None, false);
        assert_eq!(settings.unwrap().endpoint_for("b/c?"), "https://a/b%2Fc%3F");
    }
}
