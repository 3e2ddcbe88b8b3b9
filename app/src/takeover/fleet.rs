//! The workers of one namespace or of all, with everything around them.

use std::collections::{BTreeMap, BTreeSet};

use adapters::kubernetes::crds::Pruner;
use adapters::kubernetes::{Cluster, decode};
use anyhow::{Context, Result};
use domain::connection::reference::{cluster_key, not_found};
use domain::connection::resolve::{AnyConnectionSpec, ConnectionResource};
use domain::for_each_kind;
use domain::problem::Problem;
use domain::resource::{ConnectionId, Key, Kind, Resource};
use domain::workers::child::ApiKind;
use domain::workers::deployment::Workload;
use domain::workers::naming::{BUILD_LABEL, NAME_LABEL};
use domain::workers::stored::StoredDeployment;
use domain::workers::template::{self, WorkerResourceTemplate};
use domain::workers::{TemporalWorkerDeployment, WorkerDeployment, WorkerKind};
use ports::kubernetes::KubernetesError;
use serde_json::Value;

pub(super) fn api_kind<K: Kind>() -> ApiKind {
    let api_version = format!("{}/{}", K::GROUP, K::VERSION);
    ApiKind {
        namespaced: !K::CLUSTER_SCOPED,
        ..ApiKind::namespaced(&api_version, K::KIND, K::PLURAL)
    }
}

pub(super) fn deployments() -> ApiKind {
    ApiKind::namespaced("apps/v1", "Deployment", "deployments")
}

/// A resource as the operator would read it, and as it is stored.
pub(super) struct Found<K: Kind> {
    pub resource: Resource<K>,
    pub stored: Value,
    /// The paths of the stored fields that our CRD lacks.
    pub dropped: Vec<String>,
}

pub(super) struct Version {
    pub workload: Workload,
    pub stored: StoredDeployment,
}

/// All that has one worker's name. Templates and Deployments can be there without a worker.
#[derive(Default)]
pub(super) struct Family {
    pub newer: Option<Found<WorkerDeployment>>,
    pub older: Option<Found<TemporalWorkerDeployment>>,
    pub templates: Vec<Found<WorkerResourceTemplate>>,
    /// The Deployments that carry the worker's labels, whoever owns them.
    pub labelled: Vec<Version>,
}

impl Family {
    pub(super) fn workloads(&self) -> Vec<Workload> {
        let versions = self.labelled.iter();
        versions.map(|version| version.workload.clone()).collect()
    }

    /// Returns the keys of the ClusterConnections that its resources name.
    fn cluster_connections(&self, key: &Key) -> Vec<Key> {
        let newer = self.newer.iter().flat_map(|found| &found.resource.spec);
        let older = self.older.iter().flat_map(|found| &found.resource.spec);
        let named = newer
            .chain(older)
            .map(|spec| spec.worker_options.connection_ref.key(key));
        named
            .filter_map(|reference| cluster_key(&reference))
            .collect()
    }

    /// Returns the UIDs of the worker's resources, of either kind.
    pub(super) fn owners(&self) -> Vec<&str> {
        let newer = self.newer.iter().map(|found| &*found.resource.meta.uid);
        let older = self.older.iter().map(|found| &*found.resource.meta.uid);
        newer.chain(older).collect()
    }
}

pub(super) struct FoundConnection {
    pub kind: ApiKind,
    pub spec: Result<AnyConnectionSpec, String>,
    pub stored: Value,
    /// The paths of the stored fields that our CRD lacks.
    pub dropped: Vec<String>,
}

pub(crate) struct Fleet {
    pub(super) families: BTreeMap<Key, Family>,
    pub(super) connections: BTreeMap<ConnectionId, FoundConnection>,
}

impl Fleet {
    pub(crate) async fn read(cluster: &Cluster, namespace: Option<&str>) -> Result<Self> {
        let pruner = Pruner::default();
        let mut families = BTreeMap::<Key, Family>::new();
        for found in read::<WorkerDeployment>(cluster, namespace, &pruner).await? {
            let key = found.resource.meta.key.clone();
            families.entry(key).or_default().newer = Some(found);
        }
        for found in read::<TemporalWorkerDeployment>(cluster, namespace, &pruner).await? {
            let key = found.resource.meta.key.clone();
            families.entry(key).or_default().older = Some(found);
        }
        for found in read::<WorkerResourceTemplate>(cluster, namespace, &pruner).await? {
            let own = || found.resource.meta.key.clone();
            let key = template::parent_of(&found.resource).unwrap_or_else(own);
            families.entry(key).or_default().templates.push(found);
        }
        let (kind, selector) = (deployments(), format!("{NAME_LABEL},{BUILD_LABEL}"));
        let listed = cluster.documents(&kind, namespace, &selector).await;
        for mut whole in listed.context("cannot list Deployments")? {
            whole["apiVersion"] = kind.api_version.clone().into();
            whole["kind"] = kind.kind.clone().into();
            let stored = StoredDeployment::parse(whole).context("cannot decode a Deployment")?;
            let namespace = stored.known.metadata.namespace.as_deref();
            if let Some(workload) = Workload::of(&stored.known)
                && let Some(family) =
                    families.get_mut(&Key::new(namespace.unwrap_or_default(), &workload.worker))
            {
                family.labelled.push(Version { workload, stored });
            }
        }
        let mut connections = BTreeMap::new();
        let shared = families
            .iter()
            .flat_map(|(key, family)| family.cluster_connections(key));
        let shared = BTreeSet::from_iter(shared);
        for_each_kind!(K in connections => {
            let found = if K::CLUSTER_SCOPED {
                read_shared::<K>(cluster, namespace, &pruner, &shared).await?
            } else {
                read::<K>(cluster, namespace, &pruner).await?
            };
            for Found { resource, stored, dropped } in found {
                let id = ConnectionId { kind: K::CONNECTION_KIND, key: resource.meta.key };
                let (kind, spec) = (api_kind::<K>(), resource.spec.map(|spec| K::any_spec(&spec)));
                connections.insert(id, FoundConnection { kind, spec, stored, dropped });
            }
        });
        Ok(Self {
            families,
            connections,
        })
    }

    pub(crate) fn namespaces(&self) -> BTreeSet<&str> {
        self.families.keys().map(|key| &*key.namespace).collect()
    }

    /// Returns the connection that the worker's `connectionRef` names.
    pub(super) fn connection_of<K: WorkerKind>(
        &self,
        worker: &Resource<K>,
    ) -> Result<&FoundConnection, Problem> {
        let options = &worker.usable_spec()?.worker_options;
        let reference = options.connection_ref.key(&worker.meta.key);
        let candidates = ConnectionId::candidates(K::CONNECTION_ORDER, &reference);
        let found = candidates.iter().find_map(|id| {
            let (kind, key) = (id.kind, id.resource_key());
            self.connections.get(&ConnectionId { kind, key })
        });
        found.ok_or_else(|| not_found(&reference))
    }
}

/// Reads a cluster-scoped kind. One namespace gets only what it uses, and nobody needs the right
/// to a kind that their workers do not use.
async fn read_shared<K: Kind>(
    cluster: &Cluster,
    namespace: Option<&str>,
    pruner: &Pruner,
    used: &BTreeSet<Key>,
) -> Result<Vec<Found<K>>> {
    let is_refusal = |error: &anyhow::Error| {
        matches!(
            error.downcast_ref::<KubernetesError>(),
            Some(KubernetesError::Refused(_))
        )
    };
    let mut all = match read::<K>(cluster, None, pruner).await {
        Err(error) if used.is_empty() && is_refusal(&error) => Vec::new(),
        listed => listed?,
    };
    all.retain(|found| namespace.is_none() || used.contains(&found.resource.meta.key));
    Ok(all)
}

async fn read<K: Kind>(
    cluster: &Cluster,
    namespace: Option<&str>,
    pruner: &Pruner,
) -> Result<Vec<Found<K>>> {
    let kind = api_kind::<K>();
    let decode = |stored: Value| {
        let mut pruned = stored.clone();
        let dropped = pruner.prune(&kind.to_string(), &mut pruned);
        let resource = decode::document(pruned).with_context(|| format!("cannot decode {kind}"))?;
        Ok(Found {
            resource,
            stored,
            dropped,
        })
    };
    let listed = match cluster.documents(&kind, namespace, "").await {
        // The worker controller's users have no right to our own kind of Connection before the move.
        Err(KubernetesError::Refused(_)) if K::GROUP == domain::GROUP => Vec::new(),
        listed => listed.with_context(|| format!("cannot list {kind}"))?,
    };
    listed.into_iter().map(decode).collect()
}
