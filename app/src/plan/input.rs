//! What a plan is made from.

use std::collections::{BTreeMap, BTreeSet};

use domain::connection::{Connection, ConnectionSpec, SecretData};
use domain::lifecycle::Managed;
use domain::namespace::Namespace;
use domain::nexus_endpoint::NexusEndpoint;
use domain::resource::{Key, Kind, Resource};
use domain::schedule::Schedule;
use domain::search_attribute::SearchAttribute;

pub struct Declared<K: Kind> {
    /// Where it was read, for messages.
    pub place: String,
    pub paused: bool,
    /// Those of its manifest that start with `temporal.`.
    pub annotations: BTreeMap<String, String>,
    pub spec: K::Spec,
    /// What the cluster holds under this name.
    pub stored: Option<Resource<K>>,
    /// If not, it is only in the cluster, and counts as a dependency or a rival.
    pub is_applied: bool,
}

pub type Resources<K> = BTreeMap<Key, Declared<K>>;

#[derive(Default)]
pub struct Input {
    pub connections: Resources<Connection>,
    pub secrets: BTreeMap<Key, SecretData>,
    /// The Connections whose Secret the input lacks, and which may not have the cluster's.
    pub denied_secrets: BTreeSet<Key>,
    pub namespaces: Resources<Namespace>,
    pub attributes: Resources<SearchAttribute>,
    pub endpoints: Resources<NexusEndpoint>,
    pub schedules: Resources<Schedule>,
    /// How many documents were of other kinds.
    pub ignored: usize,
    /// Unless it was, `Declared::stored` says nothing.
    pub asked_cluster: bool,
}

impl<K: Kind> Declared<K> {
    /// For a resource that the manifests refer to and do not hold.
    pub fn from_elsewhere(place: &str, spec: K::Spec) -> Self {
        Self {
            place: place.to_owned(),
            paused: false,
            annotations: BTreeMap::new(),
            spec,
            stored: None,
            is_applied: true,
        }
    }
}

impl Input {
    /// The Connections that some resource refers to, present or not.
    pub fn connections_in_use(&self) -> BTreeSet<Key> {
        fn named<K: Managed>(resources: &Resources<K>) -> impl Iterator<Item = Key> {
            resources
                .iter()
                .filter(|(_, declared)| declared.is_applied)
                .map(|(key, declared)| key.sibling(K::common(&declared.spec).connection))
        }
        let (namespaces, attributes) = (named(&self.namespaces), named(&self.attributes));
        namespaces
            .chain(attributes)
            .chain(named(&self.endpoints))
            .chain(named(&self.schedules))
            .collect()
    }

    /// The Secret that this Connection needs and the input lacks.
    pub fn missing_secret(&self, key: &Key, spec: &ConnectionSpec) -> Option<Key> {
        let secret = key.sibling(&spec.credentials_secret_ref.as_ref()?.name);
        (spec.credentials.is_none() && !self.secrets.contains_key(&secret)).then_some(secret)
    }
}
