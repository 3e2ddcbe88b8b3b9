//! Connection: where a Temporal Service is, and how to authenticate to it.

mod address;
pub mod cloud;
mod codec;
mod expiry;
pub mod grant;
mod limits;
mod oauth2;
mod origin;
pub mod pattern;
pub mod pods;
pub mod reference;
pub mod resolve;
mod server;
mod service;
mod settings;
pub mod trust;
pub mod verdict;
pub mod worker;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::codec::{CodecSettings, CodecSpec};
pub use self::expiry::{Expiry, time_left_of_token};
pub use self::limits::Limits;
pub use self::oauth2::OAuth2Spec;
pub use self::origin::{Origin, Remedies};
pub use self::server::{Feature, Server};
pub use self::service::{ServiceFacts, ServiceId};
pub(crate) use self::settings::{API_KEY_KEYS, CA_KEYS, CERTIFICATE_KEYS, PRIVATE_KEY_KEYS};
pub use self::settings::{ClientCredentials, ClientIdentity, SecretData, Sensitive, Settings, Tls};
use crate::condition::{ConditionUpdate, Conditions};
use crate::resource::{Kind, LocalRef, Lookup, Meta, Resource, Status};
use crate::schema::{name_required, rule};

/// Keeps a deleted Connection, still working, until its last dependant has gone.
pub const FINALIZER: &str = "temporal.simonemms.com/connection-in-use";

/// This annotation on a connection names an address that is meant to lead to another Service.
pub const ACCEPT_ADDRESS: &str = "temporal.simonemms.com/accept-address";

/// Whether the connection's dependants may follow it to `address`, whatever Service is there.
pub fn accepts_address(connection: &Meta, address: &str) -> bool {
    let accepted = connection.annotations.get(ACCEPT_ADDRESS);
    accepted.is_some_and(|accepted| accepted.trim() == address.trim())
}

const ONE_CREDENTIAL_FORM: &str = "credentials and credentialsSecretRef are mutually exclusive";

#[derive(Clone, Debug)]
pub struct Connection;

impl Kind for Connection {
    const KIND: &'static str = "Connection";
    const PLURAL: &'static str = "connections";
    type Spec = ConnectionSpec;
    type Status = ConnectionStatus;

    fn lookups(resource: &Resource<Self>) -> Vec<Lookup> {
        let secrets = resource.spec.iter().flat_map(ConnectionSpec::secret_names);
        secrets
            .map(|name| Lookup::secret(resource.meta.key.sibling(name)))
            .collect()
    }
}

/// Where a Temporal Service is, and how to authenticate to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule("!(has(self.credentials) && has(self.credentialsSecretRef))", ONE_CREDENTIAL_FORM),
]))]
pub struct ConnectionSpec {
    /// The `host:port` of the Service's gRPC endpoint.
    #[schemars(length(min = 1))]
    pub address: String,
    /// `{}` makes this a Connection to Temporal Cloud's Ops API, which `address` then names. It
    /// needs an API key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cloud: Option<cloud::CloudSpec>,
    /// Turns TLS on. A server name, a CA, a client certificate, an API key or `oauth2` also turns
    /// it on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tls: Option<bool>,
    /// The name to verify on the server's certificate, if it is not the host in `address`. It is
    /// also sent as `:authority`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tls_server_name: Option<String>,
    /// Lets an API key or a token travel without TLS, for a service mesh that encrypts the traffic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_plaintext_credentials: Option<bool>,
    /// Makes the operator follow its own `HTTPS_PROXY` and `NO_PROXY` for this Connection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub use_proxy: Option<bool>,
    /// Makes the operator get its tokens by OAuth 2's client credentials grant, with `clientID` and
    /// `clientSecret` from the Secret. Pods get neither those nor a token.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oauth2: Option<OAuth2Spec>,
    /// The codec server that encodes the payloads of schedules and gates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub codec: Option<CodecSpec>,
    /// Credentials in the clear, for development. Excludes `credentialsSecretRef`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credentials: Option<Credentials>,
    /// A Secret with any of `apiKey`, `clientCert` (or `tls.crt`), `clientKey` (or `tls.key`)
    /// and `caCert` (or `ca.crt`).
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-kubernetes-validations" = [name_required("credentialsSecretRef")]))]
    pub credentials_secret_ref: Option<LocalRef>,
    /// Names this cluster in owner markers, so that after a rebuild from Git its resources adopt
    /// what their predecessors created.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 253))]
    pub owner_scope: Option<String>,
    /// What resources in other Kubernetes namespaces may do through this Connection. With none, it
    /// serves only its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grants: Vec<grant::Grant>,
}

impl ConnectionSpec {
    pub fn codec_secret_name(&self) -> Option<&str> {
        self.codec.as_ref()?.secret_name()
    }

    fn secret_names(&self) -> impl Iterator<Item = &str> {
        let credentials = self.credentials_secret_ref.iter();
        (credentials.map(|secret| secret.name.as_str())).chain(self.codec_secret_name())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Credentials {
    /// Sent as a bearer token.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_key: Option<Sensitive>,
    /// The client certificate and its chain, in PEM. Needs `clientKey`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_cert: Option<String>,
    /// The certificate's private key, in PEM: PKCS#1, PKCS#8 or EC.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_key: Option<Sensitive>,
    /// Certificate authorities to trust besides the system's, in PEM.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ca_cert: Option<String>,
}

/// What the operator last saw.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConnectionStatus {
    #[serde(default, skip_serializing_if = "Conditions::is_empty")]
    pub conditions: Conditions,
    /// The generation of the spec that the last pass saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// The Service that last answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<ServiceId>,
}

impl Status for ConnectionStatus {
    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn set_ready(&mut self, ready: &ConditionUpdate, generation: i64, now: Timestamp) {
        self.observed_generation = Some(generation);
        self.conditions.set_readiness(ready, generation, now);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resource::{Key, Meta};

    #[test]
    fn a_connection_is_filed_under_its_secret_so_that_a_rotation_wakes_it() {
        let spec = serde_json::json!({"address": "a:1", "credentialsSecretRef": {"name": "creds"}});
        let connection = Resource {
            meta: Meta {
                key: Key::new("ns", "c"),
                ..Meta::default()
            },
            spec: Ok(serde_json::from_value(spec).unwrap()),
            status: Default::default(),
        };
        assert_eq!(
            Connection::lookups(&connection),
            [Lookup::secret(Key::new("ns", "creds"))]
        );
    }
}
