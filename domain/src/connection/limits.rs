//! What the administrator lets any connection do.

use super::pattern::{matches, matches_authority, split_url};
use super::{ConnectionSpec, Settings, address};
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::Key;

/// An empty list of patterns sets no limit.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    /// The Kubernetes namespaces whose Connections may manage Temporal objects.
    pub connection_namespaces: Vec<String>,
    /// Each is a `host:port`, or a host on any port.
    pub addresses: Vec<String>,
    pub forbids_inline_credentials: bool,
}

impl Limits {
    pub fn check_may_manage(&self, connection: &Key) -> Result<(), Problem> {
        let (allowed, home) = (&self.connection_namespaces, &connection.namespace);
        if allowed.is_empty() || allowed.iter().any(|pattern| matches(pattern, home)) {
            return Ok(());
        }
        let message = format!(
            "The operator's --connection-namespaces lets no Connection in {home:?} manage Temporal \
             objects. Use a Connection that is granted to you, or ask the administrator."
        );
        Err(Problem::persistent(Reason::NotGranted, message))
    }

    /// Every place that the operator dials for a user must pass this. `target` is a `host:port` or
    /// a URL, and `what` names it in the message, which leaves out a URL as it may hold a secret.
    pub fn check_address(&self, what: &str, target: &str) -> Result<(), Problem> {
        let dialled = match split_url(target) {
            Some((_, host, _)) if host.contains(':') && !host.ends_with(']') => host.to_owned(),
            Some((scheme, host, _)) if scheme.eq_ignore_ascii_case("http") => format!("{host}:80"),
            Some((_, host, _)) => format!("{host}:443"),
            None => target.to_owned(),
        };
        let allows = |pattern: &String| {
            matches_authority(pattern, &dialled)
                || (matches_authority("*", &dialled)
                    && matches_authority(pattern, address::host(&dialled)))
        };
        if self.addresses.is_empty() || self.addresses.iter().any(allows) {
            return Ok(());
        }
        let message = format!(
            "The operator's --allowed-addresses does not include {what}, so it is not dialled. Use \
             one of {}, or ask the administrator.",
            self.addresses.join(", ")
        );
        Err(Problem::persistent(Reason::NotAllowed, message))
    }

    pub fn check_settings(&self, settings: &Settings) -> Result<(), Problem> {
        self.check_address("the connection's address", &settings.address)?;
        if let Some(oauth2) = &settings.oauth2 {
            self.check_address("oauth2.tokenURL", &oauth2.token_url)?;
        }
        if let Some(codec) = &settings.codec {
            self.check_address("codec.endpoint", &codec.endpoint_for_any())?;
        }
        Ok(())
    }

    /// A certificate authority is no secret, so it may stay inline.
    pub fn check_credentials(&self, spec: &ConnectionSpec) -> Result<(), Problem> {
        let inline = spec.credentials.as_ref();
        let has_key = inline.is_some_and(|own| own.api_key.is_some() || own.client_key.is_some());
        if self.forbids_inline_credentials && has_key {
            return Err(Problem::persistent(
                Reason::NotAllowed,
                "The operator runs with --forbid-inline-credentials. Move spec.credentials into a \
                 Secret, and name it in credentialsSecretRef.",
            ));
        }
        Ok(())
    }
}

impl Settings {
    /// Fails unless the administrator allows this address, which Temporal Cloud gave for a namespace.
    pub fn check_namespace_address(&self) -> Result<(), Problem> {
        let limits = Limits {
            addresses: self.allowed_addresses.clone(),
            ..Limits::default()
        };
        let what = format!("the namespace's own address, {}", self.address);
        limits.check_address(&what, &self.address)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn only_a_listed_address_is_dialled() {
        let limits = Limits {
            addresses: vec![
                "*.svc:7233".into(),
                "login.test:443".into(),
                "codec.test".into(),
            ],
            ..Limits::default()
        };
        let cases = [
            ("Temporal.svc:7233", true),
            ("temporal.svc:7234", false),
            ("other.test/.svc:7233", false),
            ("https://login.test/token", true),
            ("http://login.test/token", false),
            ("http://codec.test:8080/x", true),
            ("http://codec.test:1@other.test/x", false),
        ];
        for (target, expected) in cases {
            assert_eq!(
                limits.check_address("it", target).is_ok(),
                expected,
                "{target}"
            );
            assert_eq!(Limits::default().check_address("it", target), Ok(()));
        }
    }

    #[test]
    fn a_codec_must_be_allowed_for_every_namespace() {
        let limits = Limits {
            addresses: ["a:1", "*.codecs.test", "orders.test"]
                .map(String::from)
                .into(),
            ..Limits::default()
        };
        for (endpoint, expected) in [
            ("https://orders.test/{namespace}", true),
            ("https://{namespace}.codecs.test", true),
            ("https://{namespace}.test", false),
            ("https://orders.test{namespace}", false),
            ("https://other.test", false),
        ] {
            let spec = from_value(json!({"address": "a:1", "codec": {"endpoint": endpoint}}));
            let settings = Settings::resolve_with(&spec.unwrap(), None, None).unwrap();
            assert_eq!(
                limits.check_settings(&settings).is_ok(),
                expected,
                "{endpoint}"
            );
        }
    }

    #[test]
    fn namespaces_and_inline_keys_are_limited_only_on_request() {
        let limits = Limits {
            connection_namespaces: vec!["platform".into()],
            forbids_inline_credentials: true,
            ..Limits::default()
        };
        let inline = json!({"address": "a:1", "credentials": {"apiKey": "k"}});
        let (inline, team) = (from_value(inline).unwrap(), Key::new("team", "c"));
        assert!(limits.check_credentials(&inline).is_err());
        assert!(limits.check_may_manage(&team).is_err());
        assert_eq!(limits.check_may_manage(&Key::new("platform", "c")), Ok(()));
        assert_eq!(Limits::default().check_credentials(&inline), Ok(()));
        assert_eq!(Limits::default().check_may_manage(&team), Ok(()));
    }

    #[test]
    fn the_address_of_a_cloud_namespace_is_limited_too() {
        let ops = Settings {
            allowed_addresses: vec!["*.allowed.test".into()],
            ..Settings::default()
        };
        for (address, expected) in [("a.allowed.test:7233", true), ("other.test:7233", false)] {
            let settings = ops.for_namespace_at(address, true);
            assert_eq!(settings.check_namespace_address().is_ok(), expected);
        }
    }
}
