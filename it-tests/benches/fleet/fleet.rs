//! The fleet: namespaces, each with 9 attributes and 10 endpoints, on servers of its own.

use domain::search_attribute::AttributeType;
use futures::StreamExt;
use it_tests::harness::{Cluster, Scope, Temporal};
use it_tests::manifests::{Manifest, attribute, connection, endpoint, namespace};

pub const OBJECTS_PER_NAMESPACE: usize = 20;

pub struct Group {
    pub namespace: String,
    pub attributes: Vec<(String, AttributeType)>,
    pub endpoints: Vec<String>,
}

impl Group {
    pub fn numbered(number: usize) -> Self {
        let namespace = format!("fleet-{number}");
        let kinds = AttributeType::ALL
            .into_iter()
            .chain([AttributeType::Keyword; 2]);
        Self {
            attributes: kinds
                .enumerate()
                .map(|(index, kind)| (format!("Field{index}"), kind))
                .collect(),
            endpoints: (0..10)
                .map(|index| format!("{namespace}-api-{index}"))
                .collect(),
            namespace,
        }
    }

    pub fn attribute_resource(&self, name: &str) -> String {
        format!("{}-{}", self.namespace, name.to_lowercase())
    }

    fn manifests(&self) -> Vec<Manifest> {
        let attributes = self.attributes.iter().map(|(name, kind)| {
            attribute(&self.namespace, name, &kind.to_string())
                .named(&self.attribute_resource(name))
        });
        let endpoints = self
            .endpoints
            .iter()
            .map(|name| endpoint(&self.namespace, name));
        [namespace(&self.namespace)]
            .into_iter()
            .chain(attributes)
            .chain(endpoints)
            .collect()
    }
}

/// Declared in Kubernetes, with nothing in Temporal yet.
pub struct Fleet {
    pub groups: Vec<Group>,
    pub scope: Scope,
    pub temporal: Temporal,
}

impl Fleet {
    pub async fn declare(objects: usize) -> Self {
        let (cluster, temporal) = tokio::join!(Cluster::dedicated(), Temporal::start());
        let groups: Vec<Group> = (0..objects / OBJECTS_PER_NAMESPACE)
            .map(Group::numbered)
            .collect();
        let scope = cluster.scope().await;
        apply_all(
            &scope,
            groups
                .iter()
                .flat_map(Group::manifests)
                .chain([connection(temporal.address())]),
        )
        .await;
        // The API server prepares a kind at its first request, which a real cluster has behind it.
        scope.kubectl(&["get", "temporal"]).await;
        Self {
            groups,
            scope,
            temporal,
        }
    }
}

pub async fn apply_all(scope: &Scope, manifests: impl Iterator<Item = Manifest>) {
    let apply = async |manifest: Manifest| scope.apply(&manifest.0.to_string()).await;
    futures::stream::iter(manifests)
        .for_each_concurrent(16, apply)
        .await;
}
