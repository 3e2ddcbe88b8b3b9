//! Turns a Connection and its Secret into all that is needed to dial.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::oauth2::{OAuth2Spec, token_url};
use super::{CodecSettings, ConnectionSpec, Credentials, ONE_CREDENTIAL_FORM, Origin};
use crate::problem::Problem;
use crate::reason::Reason;

/// The Secret keys that may hold each part, in the order that they are tried.
pub(crate) const API_KEY_KEYS: &[&str] = &["apiKey"];
pub(crate) const CERTIFICATE_KEYS: &[&str] = &["clientCert", "tls.crt"];
pub(crate) const PRIVATE_KEY_KEYS: &[&str] = &["clientKey", "tls.key"];
pub(crate) const CA_KEYS: &[&str] = &["caCert", "ca.crt"];

/// Text that must reach no log, event, status or metric.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Sensitive(String);

impl Sensitive {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Sensitive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<hidden>")
    }
}

/// A Secret's data. It has no `Debug`, on purpose.
#[derive(Clone, Default, PartialEq)]
pub struct SecretData(pub BTreeMap<String, Vec<u8>>);

impl SecretData {
    /// Returns the first of `keys` that holds more than white space, with its text.
    pub(crate) fn first_of<'k>(&self, keys: &[&'k str]) -> Option<(&'k str, String)> {
        keys.iter().find_map(|key| {
            let text = String::from_utf8_lossy(self.0.get(*key)?);
            Some((*key, tidy(&text)?.to_owned()))
        })
    }
}

/// Two Connections with equal settings are dialled alike.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub address: String,
    pub tls: Option<Tls>,
    pub api_key: Option<Sensitive>,
    /// If this is set, its tokens are sent and there is no API key.
    pub oauth2: Option<ClientCredentials>,
    pub codec: Option<CodecSettings>,
    pub use_proxy: bool,
    /// The address is Temporal Cloud's Ops API, and the key is for the operator alone.
    pub cloud: bool,
    pub origin: Origin,
    /// The administrator's limit, for the addresses that only the server's answers reveal.
    pub allowed_addresses: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tls {
    pub server_name: Option<String>,
    /// These PEM certificates are trusted in addition to the system's roots.
    pub authorities: Option<String>,
    pub identity: Option<ClientIdentity>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ClientIdentity {
    pub certificate: String,
    pub key: Sensitive,
}

/// All that is needed to ask for an OAuth 2 token.
#[derive(Clone, Debug, PartialEq)]
pub struct ClientCredentials {
    pub token_url: String,
    pub scopes: Vec<String>,
    pub audience: Option<String>,
    pub client_id: String,
    pub client_secret: Sensitive,
    /// These PEM certificates are trusted in addition to the system's roots.
    pub authorities: Option<String>,
}

impl Settings {
    /// `secret` is the Secret that the spec names, if that exists.
    pub fn resolve(spec: &ConnectionSpec, secret: Option<&SecretData>) -> Result<Self, Problem> {
        Self::resolve_with(spec, secret, None)
    }

    /// `codec_secret` is the Secret that the spec's codec names, if that exists.
    pub fn resolve_with(
        spec: &ConnectionSpec,
        secret: Option<&SecretData>,
        codec_secret: Option<&SecretData>,
    ) -> Result<Self, Problem> {
        let credentials = match (&spec.credentials, &spec.credentials_secret_ref) {
            (Some(_), Some(_)) => return Err(invalid(ONE_CREDENTIAL_FORM).rejected()),
            (None, Some(reference)) => from_secret(&reference.name, secret, spec)?,
            (inline, None) => inline.clone().unwrap_or_default(),
        };
        let api_key = credentials
            .api_key
            .as_ref()
            .and_then(|key| tidy(key.expose()));
        if api_key.is_some_and(|key| !key.bytes().all(|b| b.is_ascii_graphic())) {
            return Err(invalid(
                "The API key holds a space, a line break or a character outside ASCII. \
                 Store the key alone, without \"Bearer\".",
            ));
        }
        let tls = Tls {
            server_name: spec
                .tls_server_name
                .as_deref()
                .and_then(tidy)
                .map(str::to_owned),
            authorities: credentials.ca_cert.as_deref().and_then(tidy_pem),
            identity: identity(&credentials)?,
        };
        let allow_plaintext = spec.allow_plaintext_credentials == Some(true);
        let oauth2 = (spec.oauth2.as_ref())
            .map(|oauth2| client_credentials(oauth2, secret, &tls, allow_plaintext))
            .transpose()?;
        let protects_token = (api_key.is_some() || oauth2.is_some()) && !allow_plaintext;
        let secure = spec.tls == Some(true) || protects_token || tls != Tls::default();
        let settings = Self {
            address: address(&spec.address).map_err(Problem::rejected)?,
            tls: secure.then_some(tls),
            // Beside `oauth2`, an API key is for pods alone.
            api_key: api_key.filter(|_| oauth2.is_none()).map(Sensitive::new),
            oauth2,
            codec: (spec.codec.as_ref())
                .map(|codec| codec.resolve(codec_secret, allow_plaintext))
                .transpose()?,
            use_proxy: spec.use_proxy == Some(true),
            cloud: false,
            origin: Origin::Connection,
            allowed_addresses: Vec::new(),
        };
        let codec = settings.codec.as_ref();
        if !spec.grants.is_empty() && codec.is_some_and(CodecSettings::authorizes_to_any_host) {
            return Err(invalid(
                "codec.endpoint has {namespace} in its host, so a team could have the shared \
                 authorization sent to a server of its own. Put {namespace} in the path, or take \
                 authorization out of the codec's Secret.",
            ));
        }
        let is_cloud = spec.cloud.is_some() || settings.is_undeclared_cloud();
        if is_cloud && (allow_plaintext || settings.oauth2.is_some()) {
            return Err(invalid(
                "Temporal Cloud takes neither allowPlaintextCredentials nor oauth2. \
                 Remove them, and use an API key.",
            )
            .rejected());
        }
        match spec.cloud {
            Some(_) => settings.into_cloud(spec.tls == Some(true)),
            None => Ok(settings),
        }
    }

    /// Returns how pods dial, if the Secret has a key for them that the operator's calls never carry.
    pub fn with_key_of_pods(&self, secret: &SecretData) -> Option<Self> {
        self.oauth2.as_ref()?;
        let (_, key) = secret.first_of(API_KEY_KEYS)?;
        Some(Self {
            api_key: Some(Sensitive(key)),
            oauth2: None,
            ..self.clone()
        })
    }

    pub fn has_credentials(&self) -> bool {
        let has_certificate = self.tls.as_ref().is_some_and(|tls| tls.identity.is_some());
        self.api_key.is_some() || self.oauth2.is_some() || has_certificate
    }
}

fn invalid(message: impl Into<String>) -> Problem {
    Problem::persistent(Reason::InvalidConfiguration, message)
}

fn from_secret(
    name: &str,
    secret: Option<&SecretData>,
    spec: &ConnectionSpec,
) -> Result<Credentials, Problem> {
    let secret = secret.ok_or_else(|| {
        invalid(format!(
            "Secret {name:?} does not exist. Create it beside the Connection."
        ))
    })?;
    let text = |keys| secret.first_of(keys).map(|(_, text)| text);
    let credentials = Credentials {
        api_key: text(API_KEY_KEYS).map(Sensitive),
        client_cert: text(CERTIFICATE_KEYS),
        client_key: text(PRIVATE_KEY_KEYS).map(Sensitive),
        ca_cert: text(CA_KEYS),
    };
    if credentials == Credentials::default() && spec.oauth2.is_none() {
        let keys = [API_KEY_KEYS, CERTIFICATE_KEYS, PRIVATE_KEY_KEYS, CA_KEYS]
            .concat()
            .join(", ");
        return Err(invalid(format!(
            "Secret {name:?} has none of the keys {keys}. Add one."
        )));
    }
    Ok(credentials)
}

fn client_credentials(
    spec: &OAuth2Spec,
    secret: Option<&SecretData>,
    tls: &Tls,
    allow_plaintext: bool,
) -> Result<ClientCredentials, Problem> {
    let read = |key| {
        let found = secret.and_then(|secret| secret.first_of(&[key]));
        found.map(|(_, text)| text).ok_or_else(|| {
            invalid(format!(
                "oauth2 needs {key}. Add it to a Secret, and name that in credentialsSecretRef."
            ))
        })
    };
    Ok(ClientCredentials {
        token_url: token_url(spec.token_url.trim(), allow_plaintext).map_err(invalid)?,
        scopes: spec.scopes.clone(),
        audience: spec.audience.clone().filter(|name| !name.is_empty()),
        client_id: read("clientID")?,
        client_secret: Sensitive(read("clientSecret")?),
        authorities: tls.authorities.clone(),
    })
}

fn identity(credentials: &Credentials) -> Result<Option<ClientIdentity>, Problem> {
    let certificate = credentials.client_cert.as_deref().and_then(tidy_pem);
    let key = credentials
        .client_key
        .as_ref()
        .and_then(|key| tidy_pem(key.expose()));
    match (certificate, key) {
        (Some(certificate), Some(key)) => Ok(Some(ClientIdentity {
            certificate,
            key: Sensitive(key),
        })),
        (None, None) => Ok(None),
        (Some(_), None) => Err(invalid(
            "The client certificate has no key. Add clientKey or tls.key.",
        )),
        (None, Some(_)) => Err(invalid(
            "The client key has no certificate. Add clientCert or tls.crt.",
        )),
    }
}

fn address(written: &str) -> Result<String, Problem> {
    // Go's gRPC takes this prefix, so manifests written for other operators may have it.
    let address = written.trim().trim_start_matches("dns:///");
    let in_host = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let valid = address.rsplit_once(':').is_some_and(|(host, port)| {
        let ipv6 = host
            .strip_prefix('[')
            .and_then(|host| host.strip_suffix(']'));
        let named = !host.is_empty() && host.chars().all(in_host);
        port.parse::<u16>().is_ok()
            && ipv6.map_or(named, |ip| ip.parse::<std::net::Ipv6Addr>().is_ok())
    });
    // The text is not repeated: a URL can hold a password.
    valid.then(|| address.to_owned()).ok_or_else(|| {
        invalid(
            "The address is not host:port. Write it with no scheme or path, such as \
             temporal-frontend.temporal.svc:7233, and turn TLS on with tls: true.",
        )
    })
}

fn tidy(text: &str) -> Option<&str> {
    let text = text.trim_start_matches('\u{feff}').trim();
    (!text.is_empty()).then_some(text)
}

/// Undoes what editors and YAML do to PEM: a byte order mark, CRLF and indentation.
pub(crate) fn tidy_pem(text: &str) -> Option<String> {
    Some(
        tidy(text)?
            .lines()
            .map(|line| format!("{}\n", line.trim()))
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::resource::LocalRef;

    fn resolve(entries: &[(&str, &str)]) -> Result<Settings, Problem> {
        let spec = ConnectionSpec {
            address: "temporal:7233".into(),
            credentials_secret_ref: Some(LocalRef {
                name: "creds".into(),
            }),
            ..Default::default()
        };
        let data = entries
            .iter()
            .map(|(key, text)| (key.to_string(), text.as_bytes().to_vec()));
        Settings::resolve(&spec, Some(&SecretData(data.collect())))
    }

    #[test]
    fn a_key_is_trimmed_turns_tls_on_and_is_never_printed() {
        let settings = resolve(&[("apiKey", "\u{feff}s3cret\r\n")]).unwrap();
        assert_eq!(settings.api_key, Some(Sensitive::new("s3cret")));
        assert_eq!(settings.tls, Some(Tls::default()));
        assert!(!format!("{settings:?}").contains("s3cret"));
    }

    #[test]
    fn a_token_goes_without_tls_only_by_consent_and_never_to_cloud() {
        let secret = ["apiKey", "clientID", "clientSecret"].map(|key| (key.into(), b"x".into()));
        let secret = SecretData(secret.into());
        let has_tls = |address: &str, mut spec: serde_json::Value| {
            spec["address"] = address.into();
            spec["credentialsSecretRef"]["name"] = "creds".into();
            let settings = Settings::resolve(&serde_json::from_value(spec).unwrap(), Some(&secret));
            settings.ok().map(|settings| settings.tls.is_some())
        };
        let oauth2 = json!({"tokenURL": "https://login/token"});
        for (spec, expected) in [
            (json!({"tls": false}), Some(true)),
            (json!({"oauth2": oauth2}), Some(true)),
            (json!({"allowPlaintextCredentials": true}), Some(false)),
            (
                json!({"allowPlaintextCredentials": true, "tls": true}),
                Some(true),
            ),
            (
                json!({"allowPlaintextCredentials": true, "cloud": {}}),
                None,
            ),
            (json!({"oauth2": oauth2, "cloud": {}}), None),
        ] {
            assert_eq!(has_tls("a:1", spec.clone()), expected, "{spec}");
        }
        let plaintext = json!({"allowPlaintextCredentials": true});
        assert_eq!(has_tls("a.b.tmprl.cloud:7233", plaintext), None);
    }

    #[test]
    fn a_key_beside_oauth2_is_tried_in_place_of_the_token() {
        let secret = ["apiKey", "clientID", "clientSecret"].map(|key| (key.into(), b"x".into()));
        let secret = SecretData(secret.into());
        let resolve = |spec: &serde_json::Value| {
            let spec = serde_json::from_value(spec.clone()).unwrap();
            Settings::resolve(&spec, Some(&secret)).unwrap()
        };
        let mut spec = json!({"address": "a:1", "credentialsSecretRef": {"name": "creds"}});
        let by_key = resolve(&spec);
        spec["oauth2"] = json!({"tokenURL": "https://login/token"});
        let by_token = resolve(&spec);
        assert_eq!(by_key.with_key_of_pods(&secret), None);
        assert_eq!(by_token.with_key_of_pods(&SecretData::default()), None);
        assert_eq!(by_token.with_key_of_pods(&secret), Some(by_key));
    }

    #[test]
    fn cert_managers_keys_mean_the_same_as_ours() {
        let ours = resolve(&[("clientCert", "c\nd"), ("clientKey", "k"), ("caCert", "a")]);
        let theirs = resolve(&[
            ("tls.crt", " c\r\n d\r\n"),
            ("tls.key", "k\n"),
            ("ca.crt", "a"),
        ]);
        assert!(ours.as_ref().unwrap().has_credentials());
        assert_eq!(ours, theirs);
        assert!(!resolve(&[("caCert", "a")]).unwrap().has_credentials());
    }

    #[test]
    fn an_unusable_secret_is_told_its_remedy() {
        let cases: [(&[(&str, &str)], &str); 5] = [
            (&[("token", "x")], "none of the keys"),
            (&[("apiKey", "\n")], "none of the keys"),
            (&[("apiKey", "Bearer x")], "without \"Bearer\""),
            (&[("tls.crt", "c")], "Add clientKey"),
            (&[("tls.key", "k")], "Add clientCert"),
        ];
        for (entries, remedy) in cases {
            assert!(
                resolve(entries).unwrap_err().message.contains(remedy),
                "{remedy}"
            );
        }
    }

    #[test]
    fn an_address_is_a_host_and_a_port() {
        for good in ["a:1", "a.b-c:7233", "[::1]:7233", " dns:///a:1 "] {
            assert!(address(good).is_ok(), "{good}");
        }
        for bad in [
            "a",
            ":1",
            "a:",
            "a:99999",
            "https://a:1",
            "a:1/x",
            "u:p@a:1",
            "[x]:1",
        ] {
            assert!(address(bad).is_err(), "{bad}");
        }
    }
}
