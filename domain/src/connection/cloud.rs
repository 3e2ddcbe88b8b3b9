//! What sets Temporal Cloud apart, for every kind.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::address::{host, is_loopback};
use super::{Origin, Settings, Tls};
use crate::problem::{Problem, Retry};
use crate::reason::Reason;

/// How long to wait for an operation when Cloud does not say.
pub const CHECK_AFTER: Duration = Duration::from_secs(5);

pub const OPS_API_ADDRESS: &str = "saas-api.tmprl.cloud:443";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CloudSpec {}

/// A Temporal Cloud account, by its ID.
#[derive(Clone, Debug, PartialEq)]
pub struct Account(pub String);

impl Account {
    /// A name with a dot is an ID already.
    pub fn namespace_id(&self, name: &str) -> String {
        if name.contains('.') {
            name.to_owned()
        } else {
            format!("{name}.{}", self.0)
        }
    }

    /// The ID of another account's namespace stays whole.
    pub fn namespace_name<'a>(&self, id: &'a str) -> &'a str {
        id.strip_suffix(&self.0)
            .and_then(|rest| rest.strip_suffix('.'))
            .unwrap_or(id)
    }
}

/// Where an object is in its life. A self-hosted one is always active.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Phase {
    #[default]
    Active,
    Activating,
    Updating,
    Deleting,
    /// The last update failed for this reason. The object serves as before, and takes new writes.
    UpdateFailed(String),
    /// The object is failed, suspended, expired or in an unknown state, which Cloud calls this.
    Halted(String),
}

impl Phase {
    pub(crate) fn require_active(&self, noun: &str) -> Result<(), Problem> {
        let doing = match self {
            Self::Active | Self::UpdateFailed(_) => return Ok(()),
            Self::Activating => "creating",
            Self::Updating => "updating",
            Self::Deleting => "deleting",
            Self::Halted(state) => {
                let message = format!(
                    "Temporal Cloud reports the {noun} as {state}, so nothing is changed. \
                     Ask Temporal's support to restore it."
                );
                return Err(Problem::persistent(Reason::NotActive, message));
            }
        };
        Err(Problem {
            reason: Reason::OperationPending,
            message: format!("Temporal Cloud is {doing} the {noun}."),
            retry: Retry::After(CHECK_AFTER),
            rejected: false,
        })
    }

    /// A namespace is updating whenever one of its attributes is added, and it serves all along.
    /// If that counted, each attribute would take the namespace and all its dependants down.
    pub(crate) fn require_serving(&self) -> Result<(), Problem> {
        match self {
            Self::Updating => Ok(()),
            other => other.require_active("namespace"),
        }
    }
}

pub(crate) fn cloud_only(field: &str) -> Problem {
    let message = format!(
        "{field} has a meaning only on Temporal Cloud, and the Connection has no spec.cloud. \
         Nothing is changed. Remove {field}, or use a Cloud Connection."
    );
    Problem::persistent(Reason::CloudOnly, message)
}

impl Settings {
    /// Turns the settings of an ordinary Connection into those of the Ops API.
    pub(super) fn into_cloud(self, tls_demanded: bool) -> Result<Self, Problem> {
        if self.api_key.is_none() {
            return Err(Problem::persistent(
                Reason::InvalidConfiguration,
                "Temporal Cloud's Ops API needs an API key. Add apiKey to the credentials.",
            ));
        }
        let stand_in =
            is_loopback(&self.address) && !tls_demanded && self.tls == Some(Tls::default());
        Ok(Self {
            cloud: true,
            tls: self.tls.filter(|_| !stand_in),
            ..self
        })
    }

    /// Returns the settings by which a Cloud Connection reaches a namespace's own address. A
    /// namespace that takes only client certificates is not sent the API key.
    pub fn for_namespace_at(&self, address: &str, takes_api_key: bool) -> Self {
        let stand_in = self.tls.is_none() && is_loopback(address);
        let tls = Tls {
            server_name: None,
            ..self.tls.clone().unwrap_or_default()
        };
        Self {
            address: address.to_owned(),
            tls: (!stand_in).then_some(tls),
            api_key: self.api_key.clone().filter(|_| takes_api_key),
            oauth2: None,
            codec: self.codec.clone(),
            use_proxy: self.use_proxy,
            cloud: false,
            origin: Origin::CloudNamespace,
            allowed_addresses: self.allowed_addresses.clone(),
        }
    }

    /// Whether this leads to Temporal Cloud, though the Connection does not say so.
    pub fn is_undeclared_cloud(&self) -> bool {
        let named = self.tls.as_ref().and_then(|tls| tls.server_name.as_deref());
        let name = named.unwrap_or(host(&self.address)).to_ascii_lowercase();
        !self.cloud
            && [".tmprl.cloud", ".api.temporal.io"]
                .iter()
                .any(|end| name.ends_with(end))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn resolve(address: &str, tls: Option<bool>) -> Settings {
        let spec =
            json!({"address": address, "tls": tls, "cloud": {}, "credentials": {"apiKey": "k"}});
        Settings::resolve(&serde_json::from_value(spec).unwrap(), None).unwrap()
    }

    #[test]
    fn the_key_travels_in_the_clear_only_to_loopback() {
        let cases = [
            ("ops.example.com:443", None, true),
            ("ops.example.com:443", Some(false), true),
            ("localhost.example.com:443", None, true),
            ("127.0.0.1:1", Some(true), true),
            ("127.0.0.1:1", None, false),
            ("[::1]:1", None, false),
            ("localhost:1", Some(false), false),
        ];
        for (address, tls, secure) in cases {
            assert_eq!(
                resolve(address, tls).tls.is_some(),
                secure,
                "{address} {tls:?}"
            );
        }
        let stand_in = resolve("127.0.0.1:1", None);
        assert_eq!(stand_in.for_namespace_at("127.0.0.1:2", true).tls, None);
        assert!(
            stand_in
                .for_namespace_at("a.example.com:2", true)
                .tls
                .is_some()
        );
        assert_eq!(
            stand_in.for_namespace_at("a.example.com:2", false).api_key,
            None
        );
    }

    #[test]
    fn the_ops_api_needs_a_key() {
        let spec = serde_json::from_value(json!({"address": "a:1", "cloud": {}})).unwrap();
        assert!(
            Settings::resolve(&spec, None)
                .unwrap_err()
                .message
                .contains("Add apiKey")
        );
    }

    #[test]
    fn cloud_is_recognised_by_its_host_names() {
        let plain = |address: &str| Settings {
            address: address.into(),
            ..Default::default()
        };
        assert!(plain("orders.a1b2c.tmprl.cloud:7233").is_undeclared_cloud());
        assert!(plain("us-east-1.aws.API.temporal.io:7233").is_undeclared_cloud());
        assert!(!plain("temporal:7233").is_undeclared_cloud());
        assert!(!resolve(OPS_API_ADDRESS, None).is_undeclared_cloud());
    }

    #[test]
    fn names_and_ids_convert_both_ways() {
        let account = Account("a1".into());
        for (name, id) in [("orders", "orders.a1"), ("theirs.xa1", "theirs.xa1")] {
            assert_eq!(account.namespace_id(name), id);
            assert_eq!(account.namespace_name(id), name);
        }
    }

    #[test]
    fn a_namespace_is_not_dialled_by_the_ops_apis_server_name() {
        let mut settings = resolve(OPS_API_ADDRESS, None);
        settings.tls.as_mut().unwrap().server_name = Some("ops".into());
        let dialled = settings.for_namespace_at("a.example.com:2", true);
        assert_eq!(dialled.tls, Some(Tls::default()));
    }
}
