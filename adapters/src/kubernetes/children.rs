//! The `Children` port. A kind costs nothing until a resource uses it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use async_trait::async_trait;
use domain::resource::Key;
use domain::workers::child::{ApiKind, CHILD_LABEL, Child, ChildOwner};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::Api;
use kube::api::{ApiResource, DynamicObject, ListParams, Patch, PatchParams};
use parking_lot::{Mutex, RwLock};
use ports::children::{ChildListener, Children};
use ports::kubernetes::KubernetesError;
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use tokio::time::{Instant, timeout, timeout_at};

use super::client::{DEADLINE, labelled, patch_params};
use super::field_managers::take_over;
use super::lenient::Collection;
use super::summaries::Summaries;
use super::watch::{Watches, key_of};
use super::{Cluster, lenient};

type Result<T> = std::result::Result<T, KubernetesError>;

/// No object has this version and a create ignores it, so an apply that names it can only create.
const NO_VERSION: &str = "1";

pub struct KubeChildren {
    cluster: Cluster,
    kinds: Mutex<Vec<ApiKind>>,
    watched: Mutex<HashMap<ApiKind, Arc<OnceCell<Watched>>>>,
    listeners: Arc<RwLock<Vec<ChildListener>>>,
}

struct Watched {
    /// The children are indexed by their owner.
    children: Arc<Summaries<DynamicObject, Child>>,
    watches: Watches,
    /// Passes wait for the kind's first list until this time, though the list may take longer.
    awaited_until: Instant,
}

impl KubeChildren {
    pub fn new(cluster: &Cluster) -> Arc<Self> {
        Arc::new(Self {
            cluster: cluster.clone(),
            kinds: Mutex::default(),
            watched: Mutex::default(),
            listeners: Arc::default(),
        })
    }

    fn api(&self, kind: &ApiKind, key: &Key) -> Api<DynamicObject> {
        self.cluster.api(&resource(kind), Some(&key.namespace))
    }

    /// Starts a kind over if its watch has died, because its cache would never change again.
    fn slot_for(&self, kind: &ApiKind) -> Arc<OnceCell<Watched>> {
        let mut watched = self.watched.lock();
        let slot = watched.entry(kind.clone()).or_default();
        if slot.get().is_some_and(|old| old.watches.has_ended()) {
            tracing::warn!(%kind, "a watch has ended; listing again");
            *slot = Arc::default();
        }
        slot.clone()
    }

    async fn watch(&self, kind: &ApiKind, namespace: &str) -> Result<Watched> {
        // A watch retries a refusal in silence, so one list shows first that it can work.
        let probe = ListParams::default().labels(CHILD_LABEL).limit(1);
        let is_cluster_wide = self.cluster.scopes().contains(&None);
        let scope = (!is_cluster_wide).then_some(namespace);
        let api = self.cluster.api(&resource(kind), scope);
        self.cluster.send(lenient::list(api, &probe)).await?;
        let children = Arc::new(Summaries::new(|object| child(object).by_owner()));
        let listeners = self.listeners.clone();
        children.listen(Box::new(move |child_owner| {
            listeners
                .read_recursive()
                .iter()
                .for_each(|listener| listener(&ChildOwner(child_owner.clone())));
        }));
        let mut watches = Watches::default();
        watches.add(
            &self.cluster,
            &resource(kind),
            Some(CHILD_LABEL),
            children.clone(),
        );
        Ok(Watched {
            children,
            watches,
            awaited_until: Instant::now() + DEADLINE,
        })
    }

    async fn patch(&self, kind: &ApiKind, key: &Key, patch: Patch<Value>) -> Result<Child> {
        let force = matches!(patch, Patch::Apply(_));
        let params = PatchParams {
            force,
            ..patch_params()
        };
        let collection = Collection::of(self.api(kind, key));
        let request = collection.patch::<DynamicObject>(&key.name, &params, &patch);
        let written = self.cluster.write(request).await;
        if written
            .as_ref()
            .is_err_and(|error| *error == KubernetesError::NotFound)
        {
            // Its CRD may have gone.
            self.kinds.lock().retain(|known| known != kind);
        }
        Ok(child(&written?))
    }
}

fn child(object: &DynamicObject) -> Child {
    Child::of(&object.metadata, &object.data)
}

pub(super) fn resource(kind: &ApiKind) -> ApiResource {
    ApiResource {
        group: kind.group().into(),
        version: kind
            .api_version
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .into(),
        api_version: kind.api_version.clone(),
        kind: kind.kind.clone(),
        plural: kind.plural.clone(),
    }
}

#[async_trait]
impl Children for KubeChildren {
    async fn discover(&self, api_version: &str, kind: &str) -> Result<Option<ApiKind>> {
        let is_it = |known: &&ApiKind| known.api_version == api_version && known.kind == kind;
        if let Some(known) = self.kinds.lock().iter().find(is_it) {
            return Ok(Some(known.clone()));
        }
        let client = self.cluster.client();
        let listed = match api_version.contains('/') {
            true => {
                self.cluster
                    .send(client.list_api_group_resources(api_version))
                    .await
            }
            false => {
                self.cluster
                    .send(client.list_core_api_resources(api_version))
                    .await
            }
        };
        let served = match listed {
            Err(KubernetesError::NotFound) => return Ok(None),
            other => other?.resources,
        };
        let found = served
            .into_iter()
            .find(|served| served.kind == kind && !served.name.contains('/'));
        let found = found.map(|served| ApiKind {
            namespaced: served.namespaced,
            ..ApiKind::namespaced(api_version, kind, &served.name)
        });
        self.kinds.lock().extend(found.clone());
        Ok(found)
    }

    async fn kept_for(&self, kind: &ApiKind, child_owner: &ChildOwner) -> Result<Vec<Child>> {
        let cell = self.slot_for(kind);
        let unlisted = |_| KubernetesError::Failed(format!("{kind} could not be listed yet"));
        // After a failure each waiter tries in turn, so the wait needs a limit of its own.
        let namespace = &*child_owner.0.namespace;
        let watch = || self.watch(kind, namespace);
        let started = timeout(DEADLINE * 2, cell.get_or_try_init(watch));
        let watched = started.await.map_err(unlisted)??;
        let listed = timeout_at(watched.awaited_until, watched.watches.synced());
        listed.await.map_err(unlisted)?;
        if let Some(why) = watched.watches.denials.of(namespace) {
            return Err(KubernetesError::Refused(why));
        }
        Ok(watched.children.find(&child_owner.0))
    }

    fn listen(&self, listener: ChildListener) {
        self.listeners.write().push(listener);
    }

    async fn get(&self, kind: &ApiKind, key: &Key) -> Result<Option<Child>> {
        let found = lenient::get(self.api(kind, key), &key.name);
        Ok(self.cluster.send(found).await?.as_ref().map(child))
    }

    async fn apply(
        &self,
        kind: &ApiKind,
        key: &Key,
        uid: Option<&str>,
        object: &Value,
    ) -> Result<Child> {
        let mut object = object.clone();
        match uid {
            Some(uid) => object["metadata"]["uid"] = uid.into(),
            None => object["metadata"]["resourceVersion"] = NO_VERSION.into(),
        }
        self.patch(kind, key, Patch::Apply(object)).await
    }

    async fn inherit(
        &self,
        kind: &ApiKind,
        key: &Key,
        uid: &str,
        owner: &OwnerReference,
    ) -> Result<()> {
        let collection = Collection::of(self.api(kind, key));
        let live = self.cluster.send(collection.metadata(&key.name)).await?;
        if live.uid.as_deref() != Some(uid) {
            return Err(KubernetesError::Conflict);
        }
        let mut owners = live.owner_references.unwrap_or_default();
        owners.retain(|other| other.controller != Some(true) && other.uid != owner.uid);
        owners.push(owner.clone());
        let metadata = json!({
            "resourceVersion": live.resource_version,
            "managedFields": take_over(live.managed_fields.unwrap_or_default()),
            "ownerReferences": owners,
        });
        self.patch(kind, key, Patch::Merge(json!({"metadata": metadata})))
            .await
            .map(drop)
    }

    async fn amend(&self, kind: &ApiKind, key: &Key, uid: &str, mut patch: Value) -> Result<Child> {
        patch["metadata"]["uid"] = uid.into();
        self.patch(kind, key, Patch::Merge(patch)).await
    }

    async fn delete(&self, kind: &ApiKind, key: &Key, uid: &str) -> Result<()> {
        let api = self.api(kind, key);
        self.cluster.delete_exactly(api, &key.name, uid).await
    }

    async fn disown_claims(
        &self,
        namespace: &str,
        labels: &BTreeMap<String, String>,
        owner_uid: &str,
    ) -> Result<()> {
        let kind = ApiKind::namespaced("v1", "PersistentVolumeClaim", "persistentvolumeclaims");
        let params = labelled(labels);
        let api = self.cluster.api(&resource(&kind), Some(namespace));
        for claim in self.cluster.send(lenient::list(api, &params)).await? {
            let (meta, key) = (&claim.metadata, key_of(&claim.metadata));
            let (gone, kept): (Vec<_>, Vec<_>) = meta
                .owner_references
                .iter()
                .flatten()
                .partition(|o| o.uid == owner_uid);
            if !gone.is_empty() {
                let patch = json!({"metadata": {"resourceVersion": meta.resource_version, "ownerReferences": kept}});
                self.patch(&kind, &key, Patch::Merge(patch)).await?;
            }
        }
        Ok(())
    }
}
