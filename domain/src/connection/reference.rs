//! The `connectionRef` of a worker or a pool, and the connections that it can mean.
//!
//! Everything that is stored names a connection by one text, its *reference*. That is the plain
//! name for a connection in the same namespace, and `ClusterConnection/NAME` otherwise. No
//! object's name holds a slash, so the two cannot be mixed up.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{ConnectionId, ConnectionKind, Key};
use crate::schema::rule;

const CLUSTER_PREFIX: &str = "ClusterConnection/";
const NAME: &str = r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$";

/// This rule is on the spec's field, so that it never refuses another controller's status.
pub(crate) fn one_form() -> Value {
    rule(
        "has(self.name) != has(self.objectRef)",
        "connectionRef needs exactly one of name and objectRef",
    )
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConnectionRef {
    /// A Connection of either API group, or a TemporalConnection, in the same Kubernetes namespace.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(length(max = 253), regex(pattern = NAME))]
    pub name: String,
    /// In place of `name`: a connection with its kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object_ref: Option<TypedRef>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TypedRef {
    /// Only `temporal.io`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_group: Option<RefGroup>,
    /// `Connection` means the same as `connectionRef.name`.
    pub kind: RefKind,
    /// Its name.
    #[schemars(length(max = 253), regex(pattern = NAME))]
    pub name: String,
    /// Refused: a reference never leads to another Kubernetes namespace.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 63), extend("x-kubernetes-validations" = [rule(
        "size(self) == 0",
        "objectRef takes no namespace; to share a connection, use a ClusterConnection",
    )]))]
    pub namespace: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum RefGroup {
    #[serde(rename = "temporal.io")]
    Temporal,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum RefKind {
    Connection,
    ClusterConnection,
}

impl ConnectionRef {
    /// Returns the reference, in the Kubernetes namespace of the resource that holds it.
    pub fn key(&self, user: &Key) -> Key {
        match &self.object_ref {
            None => user.sibling(&self.name),
            Some(typed) if typed.kind == RefKind::Connection => user.sibling(&typed.name),
            Some(typed) => user.sibling(&format!("{CLUSTER_PREFIX}{}", typed.name)),
        }
    }
}

/// Returns the key of the ClusterConnection that this reference means, if it means one. That
/// resource's own key means it too.
pub fn cluster_key(reference: &Key) -> Option<Key> {
    match reference.name.strip_prefix(CLUSTER_PREFIX) {
        Some(name) => Some(Key::new("", name)),
        None => reference.namespace.is_empty().then(|| reference.clone()),
    }
}

impl ConnectionId {
    /// Returns what a reference can mean to a kind with this order of lookup, best first.
    pub fn candidates(order: &[ConnectionKind], reference: &Key) -> Vec<Self> {
        let cluster = cluster_key(reference);
        let key = reference.sibling(&cluster.as_ref().unwrap_or(reference).name);
        let fits = |kind: &ConnectionKind| (*kind == ConnectionKind::Cluster) == cluster.is_some();
        let kinds = order.iter().copied().filter(fits);
        Vec::from_iter(kinds.map(|kind| Self {
            kind,
            key: key.clone(),
        }))
    }

    /// Returns the key of the connection's own resource.
    pub fn resource_key(&self) -> Key {
        match self.kind {
            ConnectionKind::Cluster => self.key.cluster_wide(),
            _ => self.key.clone(),
        }
    }

    pub fn reference(&self) -> String {
        match self.kind {
            ConnectionKind::Cluster => format!("{CLUSTER_PREFIX}{}", self.key.name),
            _ => self.key.name.to_string(),
        }
    }
}

pub fn not_found(reference: &Key) -> Problem {
    let message = match cluster_key(reference) {
        Some(key) => format!("No ClusterConnection is named {:?}. Create one.", key.name),
        None => format!(
            "No Connection or TemporalConnection is named {:?} in this namespace. Create one.",
            reference.name
        ),
    };
    Problem::persistent(Reason::ConnectionNotFound, message)
}

pub fn unsupported() -> Problem {
    Problem::persistent(
        Reason::ClusterConnectionUnsupported,
        "The operator serves only some Kubernetes namespaces, so it reads no ClusterConnection. \
         Name a connection in this namespace, or install the operator without watchNamespaces.",
    )
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;
    use crate::resource::Lookup;

    fn key(written: Value) -> Key {
        let reference: ConnectionRef = from_value(written).unwrap();
        reference.key(&Key::new("shop", "orders"))
    }

    fn typed(kind: &str) -> Key {
        key(json!({"objectRef": {"apiGroup": "temporal.io", "kind": kind, "name": "prod"}}))
    }

    #[test]
    fn a_connection_in_the_namespace_is_stored_by_its_plain_name_in_either_form() {
        for reference in [key(json!({"name": "prod"})), typed("Connection")] {
            let found = ConnectionId::candidates(ConnectionKind::NEWER_FIRST, &reference);
            assert_eq!(found.len(), 3);
            for id in found {
                assert_ne!(id.kind, ConnectionKind::Cluster);
                assert_eq!(id.reference(), "prod");
                assert_eq!(id.resource_key(), Key::new("shop", "prod"));
            }
        }
    }

    #[test]
    fn a_cluster_connection_is_one_resource_with_the_secrets_of_each_user() {
        let (reference, own) = (typed("ClusterConnection"), Key::new("", "prod"));
        let id = ConnectionId {
            kind: ConnectionKind::Cluster,
            key: Key::new("shop", "prod"),
        };
        assert_eq!(id.resource_key(), own);
        assert_eq!(id.reference(), "ClusterConnection/prod");
        assert_eq!(id.key.sibling(&id.reference()), reference);
        assert_eq!(
            ConnectionId::candidates(ConnectionKind::OLDER_FIRST, &reference),
            [id]
        );
        assert!(ConnectionId::candidates(&[ConnectionKind::Shared], &reference).is_empty());
        assert!(not_found(&reference).message.contains("ClusterConnection"));
        assert_eq!(Lookup::connection(reference), Lookup::connection(own));
    }
}
