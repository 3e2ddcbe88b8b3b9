//! The worker controller's kinds of connection, which share one spec.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::condition::{ConditionUpdate, Conditions};
use crate::resource::{KeyRef, Kind, Lookup, NameRef, Resource, Status};
use crate::schema::rule;

pub(crate) const ONE_CREDENTIAL: &str =
    "only one of mutualTLSSecretRef and apiKeySecretRef may be set";

/// `connections.temporal.io`, whose CRD is opt-in.
#[derive(Clone, Debug)]
pub struct WorkerConnection;

#[derive(Clone, Debug)]
pub struct TemporalConnection;

/// Its Secrets are in the Kubernetes namespace of each resource that uses it.
#[derive(Clone, Debug)]
pub struct ClusterConnection;

macro_rules! connection_kind {
    ($kind:ty, $name:literal, $plural:literal, cluster_scoped: $cluster_scoped:literal) => {
        impl Kind for $kind {
            const GROUP: &'static str = crate::WORKER_GROUP;
            const VERSION: &'static str = crate::WORKER_VERSION;
            const KIND: &'static str = $name;
            const PLURAL: &'static str = $plural;
            const CLUSTER_SCOPED: bool = $cluster_scoped;
            type Spec = WorkerConnectionSpec;
            type Status = WorkerConnectionStatus;

            fn lookups(resource: &Resource<Self>) -> Vec<Lookup> {
                let names = resource
                    .spec
                    .iter()
                    .flat_map(WorkerConnectionSpec::secret_names);
                names
                    .map(|name| Lookup::secret(resource.meta.key.sibling(name)))
                    .collect()
            }
        }
    };
}

connection_kind!(WorkerConnection, "Connection", "connections", cluster_scoped: false);
connection_kind!(
    TemporalConnection,
    "TemporalConnection",
    "temporalconnections",
    cluster_scoped: false
);
connection_kind!(
    ClusterConnection,
    "ClusterConnection",
    "clusterconnections",
    cluster_scoped: true
);

/// How the operator and the workers reach a Temporal Service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule("!(has(self.mutualTLSSecretRef) && has(self.apiKeySecretRef))", ONE_CREDENTIAL),
]))]
pub struct WorkerConnectionSpec {
    /// The `host:port` of the Service's gRPC endpoint.
    #[schemars(regex(pattern = r"^[a-zA-Z0-9.-]+:[0-9]+$"))]
    pub host_port: String,
    /// How to verify the server. Either field turns TLS on, as does either credential.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tls: Option<WorkerTls>,
    /// A Secret with `tls.crt` and `tls.key`. Its `ca.crt`, if any, adds to the system's roots.
    #[serde(rename = "mutualTLSSecretRef", skip_serializing_if = "Option::is_none")]
    pub mutual_tls_secret_ref: Option<NameRef>,
    /// The key of a Secret that holds an API key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_key_secret_ref: Option<KeyRef>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkerTls {
    /// The name to verify on the server's certificate, if it is not the host in `hostPort`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(regex(pattern = r"^[a-zA-Z0-9.-]+$"))]
    pub server_name: Option<String>,
    /// A Secret with the private certificate authority that signed the server's certificate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ca_cert_secret_ref: Option<AuthorityRef>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AuthorityRef {
    /// The Secret's name.
    #[schemars(length(min = 1, max = 253))]
    pub name: String,
    /// The key that holds the PEM, if it is not `ca.crt`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

/// What the operator last saw.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkerConnectionStatus {
    /// The generation of the spec that the last pass saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    #[serde(default, skip_serializing_if = "Conditions::is_empty")]
    pub conditions: Conditions,
}

impl Status for WorkerConnectionStatus {
    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn set_ready(&mut self, ready: &ConditionUpdate, generation: i64, now: Timestamp) {
        self.observed_generation = Some(generation);
        self.conditions.set_readiness(ready, generation, now);
    }
}

impl WorkerConnectionSpec {
    pub(crate) fn authority(&self) -> Option<&AuthorityRef> {
        self.tls.as_ref()?.ca_cert_secret_ref.as_ref()
    }

    pub fn secret_names(&self) -> impl Iterator<Item = &str> {
        let identity = self.mutual_tls_secret_ref.iter().map(|secret| &secret.name);
        let api_key = self.api_key_secret_ref.iter().map(|secret| &secret.name);
        identity
            .chain(api_key)
            .chain(self.authority().map(|secret| &secret.name))
            .map(String::as_str)
    }
}
