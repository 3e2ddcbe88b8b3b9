//! An API server in memory. The operator sees it through its real cache.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use adapters::kubernetes::cache::Cache;
use async_trait::async_trait;
use domain::condition::READY;
use domain::connection::SecretData;
use domain::resource::{Key, Kind, Lookup, Meta, Resource, Status};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use parking_lot::Mutex;
use ports::Clock;
use ports::kubernetes::{KubernetesError, Listener, SecretListener, Secrets, Store};
use tokio::sync::mpsc;

use super::{Chaos, Effect, Process};

pub type Stored<K> = Arc<Resource<K>>;

/// The resources of one kind, as the API server holds them. Its own methods are a user's.
pub struct Table<K: Kind> {
    chaos: Arc<Chaos>,
    rows: Mutex<Rows<K>>,
}

struct Rows<K: Kind> {
    resources: BTreeMap<Key, Stored<K>>,
    version: u64,
    watch: Option<mpsc::UnboundedSender<(Key, Option<Stored<K>>)>>,
    confirmed: Vec<Stored<K>>,
    uninstalling: bool,
}

impl<K: Kind> Table<K> {
    pub fn new(chaos: &Arc<Chaos>) -> Arc<Self> {
        let rows = Rows {
            resources: BTreeMap::new(),
            version: 0,
            watch: None,
            confirmed: Vec::new(),
            uninstalling: false,
        };
        Arc::new(Self {
            chaos: chaos.clone(),
            rows: Mutex::new(rows),
        })
    }

    pub fn get(&self, key: &Key) -> Option<Stored<K>> {
        self.rows.lock().resources.get(key).cloned()
    }

    pub fn all(&self) -> Vec<Stored<K>> {
        self.rows.lock().resources.values().cloned().collect()
    }

    /// Every state that `Store::is_current` has said yes to.
    pub fn confirmed(&self) -> Vec<Stored<K>> {
        self.rows.lock().confirmed.clone()
    }

    /// Creates the resource, or replaces its spec. Nothing is created while the CRD is deleted.
    pub fn apply(&self, key: &Key, spec: K::Spec) {
        if self.get(key).is_some() {
            return self.edit(key, |held| *held = spec);
        }
        let mut rows = self.rows.lock();
        if rows.uninstalling {
            return;
        }
        let uid = format!("{}-{}", K::PLURAL, rows.version).to_lowercase();
        let created = jiff::Timestamp::from_second(self.chaos.now().as_second()).expect("a time");
        let meta = Meta {
            key: key.clone(),
            uid,
            generation: 1,
            created,
            ..Meta::default()
        };
        rows.put(Resource {
            meta,
            spec: Ok(spec),
            status: K::Status::default(),
        });
    }

    pub fn edit(&self, key: &Key, edit: impl FnOnce(&mut K::Spec)) {
        self.change(key, |resource| {
            let before = resource.spec.clone();
            let _undecodable = resource.spec.as_mut().map(edit);
            resource.meta.generation += i64::from(resource.spec != before);
        });
    }

    pub fn delete(&self, key: &Key) {
        self.change(key, |resource| {
            resource.meta.generation += i64::from(!resource.meta.deleting);
            resource.meta.deleting = true;
            resource.meta.deleted_at.get_or_insert(self.chaos.now());
        });
    }

    /// Puts the resource back as a backup tool does: with a new UID, no status and no owner.
    pub fn restore(&self, key: &Key) {
        self.change(key, |resource| {
            resource.meta.uid.push_str("-restored");
            resource.meta.owners.clear();
            resource.status = K::Status::default();
        });
    }

    /// Deletes the CRD, and so every resource.
    pub fn uninstall(&self) {
        self.rows.lock().uninstalling = true;
        for resource in self.all() {
            self.delete(&resource.meta.key);
        }
    }

    /// Creates the CRD again, and says whether it could. The old one goes with its last resource.
    pub fn reinstall(&self) -> bool {
        let mut rows = self.rows.lock();
        rows.uninstalling &= !rows.resources.is_empty();
        !rows.uninstalling
    }

    pub fn is_uninstalling(&self) -> bool {
        self.rows.lock().uninstalling
    }

    /// Any change at all, such as to an annotation. Nothing happens if the resource is absent.
    pub fn change(&self, key: &Key, change: impl FnOnce(&mut Resource<K>)) {
        if let Some(mut resource) = self.get(key).map(Arc::unwrap_or_clone) {
            change(&mut resource);
            self.rows.lock().put(resource);
        }
    }

    /// The operator's view, listed now and watched from now on.
    pub fn store(self: &Arc<Self>, process: &Process) -> Arc<dyn Store<K>> {
        let (cache, (watch, mut events)) = (Arc::new(Cache::default()), mpsc::unbounded_channel());
        self.all()
            .into_iter()
            .for_each(|resource| cache.put_listed(resource));
        self.rows.lock().watch = Some(watch);
        let view = View {
            table: self.clone(),
            process: process.clone(),
            cache: Arc::downgrade(&cache),
        };
        let watcher = process.clone();
        process.spawn(async move {
            while let Some((key, resource)) = events.recv().await {
                watcher.watch_lag().await;
                match resource {
                    Some(resource) => cache.put_watched(resource),
                    None => cache.remove(&key),
                }
            }
        });
        Arc::new(view)
    }
}

impl<K: Kind> Rows<K> {
    fn put(&mut self, mut resource: Resource<K>) -> Stored<K> {
        self.version += 1;
        resource.meta.resource_version = self.version.to_string();
        let (key, resource) = (resource.meta.key.clone(), Arc::new(resource));
        let kept = Some(resource.clone())
            .filter(|kept| !kept.meta.deleting || !kept.meta.finalizers.is_empty());
        self.resources.remove(&key);
        self.resources
            .extend(kept.clone().map(|kept| (key.clone(), kept)));
        let _nobody_watches = self.watch.as_ref().map(|watch| watch.send((key, kept)));
        resource
    }

    fn current(&self, resource: &Resource<K>) -> Option<Stored<K>> {
        let held = self.resources.get(&resource.meta.key);
        held.filter(|held| held.meta.resource_version == resource.meta.resource_version)
            .cloned()
    }
}

struct View<K: Kind> {
    table: Arc<Table<K>>,
    process: Process,
    /// Listeners hold their store, so a strong reference would never be freed.
    cache: Weak<Cache<Resource<K>>>,
}

impl<K: Kind> View<K> {
    fn cache(&self) -> Arc<Cache<Resource<K>>> {
        self.cache.upgrade().unwrap_or_default()
    }

    async fn write(
        &self,
        resource: &Resource<K>,
        what: impl Fn() -> String,
        change: impl FnOnce(&mut Resource<K>),
    ) -> Result<Stored<K>, KubernetesError> {
        let label = || format!("{} {}: {}", K::KIND, resource.meta.key, what());
        let write = || {
            let mut rows = self.table.rows.lock();
            let missed = match rows.resources.contains_key(&resource.meta.key) {
                true => KubernetesError::Conflict,
                false => KubernetesError::NotFound,
            };
            let mut held = Arc::unwrap_or_clone(rows.current(resource).ok_or(missed)?);
            change(&mut held);
            Ok(rows.put(held))
        };
        let written = self
            .process
            .call_kubernetes(Effect::Write, label, write)
            .await?;
        self.cache().put_written(written.clone());
        Ok(written)
    }
}

#[async_trait]
impl<K: Kind> Store<K> for View<K> {
    fn get(&self, key: &Key) -> Option<Stored<K>> {
        self.cache().get(key)
    }

    fn find(&self, lookup: &Lookup) -> Vec<Stored<K>> {
        self.cache().find(lookup)
    }

    fn has(&self, lookup: &Lookup) -> bool {
        self.cache().has(lookup)
    }

    fn all(&self) -> Vec<Stored<K>> {
        self.cache().all()
    }

    fn listen(&self, listener: Listener<K>) {
        self.cache().listen(listener);
    }

    async fn is_current(&self, resource: &Resource<K>) -> Result<bool, KubernetesError> {
        let check = || {
            let mut rows = self.table.rows.lock();
            let current = rows.current(resource);
            rows.confirmed.extend(current.clone());
            Ok(current.is_some())
        };
        let label = || format!("{} {}: read", K::KIND, resource.meta.key);
        self.process
            .call_kubernetes(Effect::Read, label, check)
            .await
    }

    async fn is_uninstalling(&self) -> Result<bool, KubernetesError> {
        let label = || format!("{}: read the CRD", K::KIND);
        self.process
            .call_kubernetes(Effect::Read, label, || Ok(self.table.is_uninstalling()))
            .await
    }

    async fn set_status(
        &self,
        resource: &Resource<K>,
        status: &K::Status,
    ) -> Result<Stored<K>, KubernetesError> {
        let what = || match status.conditions().get(READY) {
            Some(ready) => format!("status {}: {}", ready.reason, ready.message),
            None => "status".to_owned(),
        };
        self.write(resource, what, |held| held.status = status.clone())
            .await
    }

    async fn set_finalizers(
        &self,
        resource: &Resource<K>,
        finalizers: &[String],
    ) -> Result<Stored<K>, KubernetesError> {
        let what = || format!("{} finalizers", finalizers.len());
        self.write(resource, what, |held| {
            held.meta.finalizers = finalizers.to_vec()
        })
        .await
    }

    async fn set_annotation(
        &self,
        resource: &Resource<K>,
        name: &str,
        value: Option<&str>,
    ) -> Result<Stored<K>, KubernetesError> {
        let what = || format!("annotation {name}: {value:?}");
        self.write(resource, what, |held| {
            let notes = &mut held.meta.annotations;
            notes.remove(name);
            notes.extend(value.map(|value| (name.into(), value.into())));
        })
        .await
    }

    async fn set_owners(
        &self,
        resource: &Resource<K>,
        owners: &[OwnerReference],
    ) -> Result<Stored<K>, KubernetesError> {
        let what = || format!("{} owners", owners.len());
        self.write(resource, what, |held| held.meta.owners = owners.to_vec())
            .await
    }
}

/// Secrets that never change. The real adapter answers these from memory too.
#[derive(Clone, Default)]
pub struct MemorySecrets(pub BTreeMap<Key, Arc<SecretData>>);

#[async_trait]
impl Secrets for MemorySecrets {
    async fn get(&self, key: &Key) -> Result<Option<Arc<SecretData>>, KubernetesError> {
        Ok(self.0.get(key).cloned())
    }

    fn listen(&self, _: SecretListener) {}

    fn retain(&self, _: &dyn Fn(&Key) -> bool) {}
}
