//! A Kubernetes resource as the rules see it.

use std::collections::BTreeMap;
use std::fmt::{self, Debug, Display};
use std::sync::Arc;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::condition::{ConditionUpdate, Conditions, Verdict};
use crate::connection::reference::cluster_key;
use crate::problem::Problem;
use crate::reason::Reason;

/// This annotation, set to `"true"`, stops the operator from acting on one resource.
pub const PAUSE_ANNOTATION: &str = "temporal.simonemms.com/paused";

/// Argo CD puts this annotation on what it applies.
pub const ARGO_CD_TRACKING: &str = "argocd.argoproj.io/tracking-id";

const CONNECTION: &str = "Connection";

pub trait Kind: Clone + Debug + Sized + Send + Sync + 'static {
    const GROUP: &'static str = crate::GROUP;
    const VERSION: &'static str = crate::VERSION;
    const KIND: &'static str;
    const PLURAL: &'static str;

    /// The key of a resource of such a kind has an empty namespace.
    const CLUSTER_SCOPED: bool = false;

    /// The kinds of connection that its `connectionRef` can name, in the order of lookup.
    const CONNECTION_ORDER: &'static [ConnectionKind] = &[ConnectionKind::Shared];

    type Spec: Data;
    type Status: Status;

    /// The lookups under which a cache files this resource.
    fn lookups(resource: &Resource<Self>) -> Vec<Lookup>;
}

pub trait Status: Data + Default {
    fn conditions(&self) -> &Conditions;

    /// Records the result of a pass over this generation: `Ready`, and whichever of the kind's
    /// conditions follow from it.
    fn set_ready(&mut self, ready: &ConditionUpdate, generation: i64, now: Timestamp);
}

/// Plain data that is stored in Kubernetes.
pub trait Data:
    Clone + Debug + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static
{
}

impl<T> Data for T where
    T: Clone + Debug + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static
{
}

#[derive(Clone, Debug)]
pub struct Resource<K: Kind> {
    pub meta: Meta,
    /// The error says why the stored spec cannot be decoded.
    pub spec: Result<K::Spec, String>,
    pub status: K::Status,
}

impl<K: Kind> Resource<K> {
    pub fn usable_spec(&self) -> Result<&K::Spec, Problem> {
        self.spec.as_ref().map_err(|cause| {
            let message = format!("The spec cannot be read: {cause}. Correct it and apply again.");
            Problem::until_changed(Reason::InvalidSpec, message)
        })
    }

    /// Returns what the status says of the resource's present generation.
    pub fn verdict(&self) -> Verdict {
        self.status.conditions().verdict(self.meta.generation)
    }

    pub fn reference(&self) -> ObjectRef {
        ObjectRef {
            api_version: format!("{}/{}", K::GROUP, K::VERSION),
            kind: K::KIND,
            key: self.meta.key.clone(),
            uid: self.meta.uid.clone(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Meta {
    pub key: Key,
    pub uid: String,
    pub resource_version: String,
    pub generation: i64,
    pub created: Timestamp,
    pub deleting: bool,
    /// When the API server took the request to delete the resource.
    pub deleted_at: Option<Timestamp>,
    pub finalizers: Vec<String>,
    pub owners: Vec<OwnerReference>,
    /// Only annotations that start with `temporal.` are kept, and Argo CD's mark, so that caches
    /// stay small.
    pub annotations: BTreeMap<String, String>,
    /// Only labels that start with `temporal.` are kept, for the same reason.
    pub labels: BTreeMap<String, String>,
}

impl Meta {
    pub fn has_finalizer(&self, finalizer: &str) -> bool {
        self.finalizers.iter().any(|held| held == finalizer)
    }

    /// Whether the resource is deleted, and this finalizer no longer holds it.
    pub fn is_released(&self, finalizer: &str) -> bool {
        self.deleting && !self.has_finalizer(finalizer)
    }

    pub fn paused(&self) -> bool {
        self.is_switched_on(PAUSE_ANNOTATION)
    }

    /// Returns what a paused resource reports. It stays Ready if it was, so that its dependants
    /// carry on.
    pub fn paused_readiness(&self, conditions: &Conditions) -> ConditionUpdate {
        ConditionUpdate {
            holds: !self.deleting && conditions.verdict(self.generation) == Verdict::Ready,
            reason: Reason::Paused,
            message: format!(
                "Nothing is checked, changed or deleted until the annotation \
                 {PAUSE_ANNOTATION} is removed."
            ),
            rejected: false,
        }
    }

    pub fn is_switched_on(&self, annotation: &str) -> bool {
        let value = self.annotations.get(annotation);
        value.is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// Whether the step from `earlier` is one that the operator must act on. Its own writes,
    /// which set the status and add finalizers, are not.
    pub fn calls_for_work_since(&self, earlier: &Meta) -> bool {
        self.uid != earlier.uid
            || self.generation != earlier.generation
            || self.deleting != earlier.deleting
            || self.annotations != earlier.annotations
            || self.labels != earlier.labels
            || self.finalizers.len() < earlier.finalizers.len()
            || self.owners.len() < earlier.owners.len()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub namespace: Arc<str>,
    pub name: Arc<str>,
}

impl Key {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self {
            namespace: namespace.into(),
            name: name.into(),
        }
    }

    /// Returns the key of `name` in the same namespace.
    pub fn sibling(&self, name: &str) -> Self {
        Self {
            namespace: self.namespace.clone(),
            name: name.into(),
        }
    }

    /// Returns the key of the same name in no namespace.
    pub fn cluster_wide(&self) -> Self {
        Self::new("", &self.name)
    }
}

impl Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.namespace.is_empty() {
            return f.write_str(&self.name);
        }
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

/// The kinds that a `connectionRef` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ConnectionKind {
    /// `connections.temporal.io`
    Worker,
    /// `temporalconnections.temporal.io`
    Temporal,
    /// `connections.temporal.simonemms.com`
    Shared,
    /// `clusterconnections.temporal.io`, which only an `objectRef` can name.
    Cluster,
}

impl ConnectionKind {
    pub(crate) const NEWER_FIRST: &[Self] =
        &[Self::Worker, Self::Temporal, Self::Shared, Self::Cluster];
    pub(crate) const OLDER_FIRST: &[Self] =
        &[Self::Temporal, Self::Worker, Self::Shared, Self::Cluster];
}

/// Identifies a connection, and so its session and its lane in the queue.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId {
    pub kind: ConnectionKind,
    /// The connection's name, in the Kubernetes namespace that its Secrets are read from. Users
    /// in different namespaces therefore never share a session.
    pub key: Key,
}

impl ConnectionId {
    pub fn shared(key: Key) -> Self {
        let kind = ConnectionKind::Shared;
        Self { kind, key }
    }
}

/// What an Event or an owner reference points at.
#[derive(Clone, Debug, PartialEq)]
pub struct ObjectRef {
    pub api_version: String,
    pub kind: &'static str,
    pub key: Key,
    pub uid: String,
}

/// A question that a cache answers without a scan.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lookup {
    /// The resources that refer to this one, of this kind.
    Refers(&'static str, Key),
    /// The resources that name this object in Temporal, on whichever Service.
    Names(String),
    /// The resources that name this object and have recorded this Temporal namespace, or none yet.
    /// Every namespace may have an attribute of the same name, so this narrows the search for
    /// rivals.
    NamesIn(Option<String>, String),
    /// The resources that name this Temporal namespace as theirs, or have recorded it.
    Within(String),
}

impl Lookup {
    pub fn refers_to<K: Kind>(key: Key) -> Self {
        Self::Refers(K::KIND, key)
    }

    /// Finds the resources whose `connectionRef` has this name, whichever kind answers to it.
    /// The users of a ClusterConnection are filed together, under that resource's key.
    pub fn connection(key: Key) -> Self {
        Self::Refers(CONNECTION, cluster_key(&key).unwrap_or(key))
    }

    /// Returns the connection's key, if `Lookup::connection` made this lookup.
    pub fn into_connection(self) -> Option<Key> {
        match self {
            Self::Refers(CONNECTION, key) => Some(key),
            _ => None,
        }
    }

    pub fn secret(key: Key) -> Self {
        Self::Refers("Secret", key)
    }

    pub fn is_secret(&self) -> bool {
        matches!(self, Self::Refers("Secret", _))
    }
}

/// Another resource in the same Kubernetes namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LocalRef {
    /// The name of the resource.
    #[serde(default)]
    #[schemars(length(max = 253))]
    pub name: String,
}

/// An object in the same Kubernetes namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NameRef {
    /// Its name.
    #[schemars(
        length(max = 253),
        regex(pattern = r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$")
    )]
    pub name: String,
}

/// One key of an object in the same Kubernetes namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct KeyRef {
    /// The object's name.
    #[serde(default)]
    pub name: String,
    /// The key.
    pub key: String,
    /// Accepted and ignored: a missing object or key is always an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optional: Option<bool>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_while_paused_is_not_ready() {
        let mut conditions = Conditions::default();
        let ready = ConditionUpdate::success(Reason::Created, "");
        conditions.set(crate::condition::READY, &ready, 1, Timestamp::UNIX_EPOCH);
        let generation = |generation| Meta {
            generation,
            ..Meta::default()
        };
        assert!(generation(1).paused_readiness(&conditions).holds);
        assert!(!generation(2).paused_readiness(&conditions).holds);
    }

    #[test]
    fn only_changes_from_outside_call_for_work() {
        let before = Meta {
            finalizers: vec!["a".into()],
            owners: vec![OwnerReference::default()],
            ..Meta::default()
        };
        type Edit = fn(&mut Meta);
        let cases: [(&str, Edit, bool); 8] = [
            ("a status write", |m| m.resource_version = "2".into(), false),
            ("a new finalizer", |m| m.finalizers.push("b".into()), false),
            ("a lost finalizer", |m| m.finalizers.clear(), true),
            ("a lost owner", |m| m.owners.clear(), true),
            ("an edit", |m| m.generation += 1, true),
            ("a deletion", |m| m.deleting = true, true),
            ("a replacement", |m| m.uid = "new".into(), true),
            (
                "a pause",
                |m| m.annotations.extend([("temporal.x".into(), "y".into())]),
                true,
            ),
        ];
        for (rule, change, expected) in cases {
            let mut after = before.clone();
            change(&mut after);
            assert_eq!(after.calls_for_work_since(&before), expected, "{rule}");
        }
    }

    #[test]
    fn a_deleted_resource_is_released_once_our_finalizer_has_gone() {
        let cases = [
            (true, "theirs", true),
            (true, "ours", false),
            (false, "theirs", false),
        ];
        for (deleting, finalizer, released) in cases {
            let meta = Meta {
                deleting,
                finalizers: vec![finalizer.into()],
                ..Meta::default()
            };
            assert_eq!(meta.is_released("ours"), released, "{meta:?}");
        }
    }
}
