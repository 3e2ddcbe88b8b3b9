//! Deployments and their autoscalers in memory. The operator sees them through its real cache.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use adapters::kubernetes::summaries::Summaries;
use adapters::kubernetes::watch::{Sink, key_of};
use async_trait::async_trait;
use domain::resource::Key;
use domain::workers::autoscaler::Autoscaler;
use domain::workers::backup::BACKUP_LABEL;
use domain::workers::deployment::Workload;
use domain::workers::stored::StoredDeployment;
use k8s_openapi::api::apps::v1::{
    ControllerRevision, Deployment, DeploymentCondition, DeploymentStatus,
};
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use parking_lot::Mutex;
use ports::Clock;
use ports::deployments::WorkloadListener;
use ports::kubernetes::{ClusterReader, KubernetesError};
use serde_json::{Value, from_value, json};
use tokio::sync::mpsc;

use crate::memory::{Effect, Process};

type Cache = Summaries<Deployment, Workload>;

/// What the operator did to a Deployment that existed.
#[derive(Debug)]
pub struct Write {
    pub before: Workload,
    pub after: Option<Workload>,
    pub restarts_pods: bool,
    /// Whether the Deployment had an autoscaler that the operator's cache showed.
    pub autoscaled: bool,
}

/// As the API server holds them. Its own methods are a user's, or a controller's.
#[derive(Default)]
pub struct Deployments(Mutex<Rows>);

#[derive(Default)]
struct Rows {
    objects: BTreeMap<Key, Deployment>,
    backups: BTreeMap<Key, ControllerRevision>,
    autoscaled: Vec<Key>,
    version: u64,
    /// What the operator's cache of autoscalers holds while it lags.
    stale_autoscaled: Option<Vec<Key>>,
    watch: Option<mpsc::UnboundedSender<(Key, Option<Deployment>)>>,
    writes: Vec<Write>,
}

impl Rows {
    fn put(&mut self, mut object: Deployment) -> Deployment {
        self.version += 1;
        let (key, meta) = (key_of(&object.metadata), &mut object.metadata);
        let held = self.objects.get(&key);
        let same = held.is_some_and(|held| {
            held.spec == object.spec && held.metadata.annotations == meta.annotations
        });
        meta.generation = Some(meta.generation.unwrap_or_default() + i64::from(!same));
        meta.resource_version = Some(self.version.to_string());
        meta.uid
            .get_or_insert(format!("deployment-{}", self.version));
        self.objects.insert(key.clone(), object.clone());
        self.watch
            .take_if(|watch| watch.send((key, Some(object.clone()))).is_err());
        object
    }

    fn seems_autoscaled(&self, key: &Key) -> bool {
        let cached = self.stale_autoscaled.as_ref();
        cached.unwrap_or(&self.autoscaled).contains(key)
    }

    fn remove(&mut self, key: &Key) {
        self.objects.remove(key);
        self.autoscaled.retain(|other| other != key);
        self.watch
            .take_if(|watch| watch.send((key.clone(), None)).is_err());
    }

    /// Applies a merge patch, in which a UID and a resource version are preconditions.
    fn patch(&mut self, key: &Key, patch: &Value) -> Result<Deployment, KubernetesError> {
        let mut object = json!(self.objects.get(key).ok_or(KubernetesError::NotFound)?);
        for guard in ["uid", "resourceVersion"] {
            let expected = &patch["metadata"][guard];
            if !expected.is_null() && *expected != object["metadata"][guard] {
                return Err(KubernetesError::Conflict);
            }
        }
        merge(&mut object, patch);
        let object = from_value(object).expect("a Deployment");
        self.record(key, Some(&object));
        Ok(self.put(object))
    }

    fn record(&mut self, key: &Key, after: Option<&Deployment>) {
        let before = &self.objects[key];
        let autoscaled = self.autoscaled.contains(key) && self.seems_autoscaled(key);
        self.writes
            .extend(Workload::of(before).map(|workload| Write {
                before: workload,
                after: after.and_then(Workload::of),
                restarts_pods:
                    after.is_some_and(|after| after.spec.template != before.spec.template),
                autoscaled,
            }));
    }
}

fn merge(into: &mut Value, patch: &Value) {
    let Some(fields) = patch.as_object() else {
        return into.clone_from(patch);
    };
    for (name, value) in fields {
        merge(&mut into[name], value);
    }
    if let Some(merged) = into.as_object_mut() {
        merged.retain(|_, value| !value.is_null());
    }
}

impl Deployments {
    pub fn object(&self, key: &Key) -> Option<Deployment> {
        self.0.lock().objects.get(key).cloned()
    }

    /// Creates the Deployment, or replaces it.
    pub fn put(&self, object: Deployment) {
        self.0.lock().put(object);
    }

    pub fn remove(&self, key: &Key) {
        self.0.lock().remove(key);
    }

    pub fn backups(&self) -> Vec<ControllerRevision> {
        self.0.lock().backups.values().cloned().collect()
    }

    pub fn all(&self) -> Vec<Workload> {
        self.0
            .lock()
            .objects
            .values()
            .filter_map(Workload::of)
            .collect()
    }

    pub fn take_writes(&self) -> Vec<Write> {
        std::mem::take(&mut self.0.lock().writes)
    }

    pub fn scale(&self, key: &Key, replicas: i32) {
        let mut rows = self.0.lock();
        let mut object = rows.objects[key].clone();
        object.spec.replicas = Some(replicas);
        rows.put(object);
    }

    pub fn is_autoscaled(&self, key: &Key) -> bool {
        self.0.lock().autoscaled.contains(key)
    }

    pub fn set_autoscaled(&self, key: &Key, autoscaled: bool) {
        let mut rows = self.0.lock();
        rows.autoscaled.retain(|other| other != key);
        rows.autoscaled.extend(autoscaled.then(|| key.clone()));
    }

    /// While the operator's cache lags, it sees no autoscaler come or go.
    pub fn set_autoscaler_lag(&self, lags: bool) {
        let mut rows = self.0.lock();
        rows.stale_autoscaled = lags.then(|| rows.autoscaled.clone());
    }

    /// Plays the Deployment controller and a kubelet: every pod that is asked for is ready.
    pub fn run_pods(&self) {
        let mut rows = self.0.lock();
        let behind = |object: &&Deployment| {
            object
                .status
                .as_ref()
                .and_then(|status| status.observed_generation)
                != object.metadata.generation
        };
        for mut object in Vec::from_iter(rows.objects.values().filter(behind).cloned()) {
            let (type_, status) = (Some("Available".into()), Some("True".into()));
            object.status = Some(DeploymentStatus {
                observed_generation: object.metadata.generation,
                replicas: object.spec.replicas,
                updated_replicas: object.spec.replicas,
                available_replicas: object.spec.replicas,
                conditions: Some(vec![DeploymentCondition {
                    type_,
                    status,
                    ..Default::default()
                }]),
                ..Default::default()
            });
            rows.put(object);
        }
    }

    /// The operator's view, listed now and watched from now on.
    pub fn view(self: &Arc<Self>, process: &Process) -> Arc<View> {
        let cache = Arc::new(Cache::new(Workload::by_worker));
        let (watch, mut events) = mpsc::unbounded_channel();
        let mut rows = self.0.lock();
        rows.objects
            .values()
            .for_each(|object| cache.put(object, true));
        rows.watch = Some(watch);
        let view = View {
            table: self.clone(),
            process: process.clone(),
            cache: Arc::downgrade(&cache),
        };
        let watcher = process.clone();
        process.spawn(async move {
            while let Some((key, object)) = events.recv().await {
                watcher.watch_lag().await;
                match object {
                    Some(object) => cache.apply(object, false),
                    None => cache.delete(&key),
                }
            }
        });
        Arc::new(view)
    }
}

pub struct View {
    table: Arc<Deployments>,
    process: Process,
    /// Listeners hold this view, so a strong reference would never be freed.
    cache: Weak<Cache>,
}

impl View {
    fn cache(&self) -> Arc<Cache> {
        self.cache
            .upgrade()
            .unwrap_or_else(|| Arc::new(Cache::new(Workload::by_worker)))
    }

    async fn call<T>(
        &self,
        effect: Effect,
        (verb, key): (&str, &Key),
        call: impl FnOnce(&mut Rows) -> Result<T, KubernetesError>,
    ) -> Result<T, KubernetesError> {
        let label = || format!("Deployment {key}: {verb}");
        self.process
            .call_kubernetes(effect, label, || call(&mut self.table.0.lock()))
            .await
    }
}

#[async_trait]
impl ports::deployments::Deployments for View {
    fn versions(&self, worker: &Key) -> Vec<Workload> {
        self.cache().find(worker)
    }

    fn autoscalers(&self, key: &Key) -> Vec<Autoscaler> {
        let name = "HorizontalPodAutoscaler/hpa".into();
        let is_autoscaled = self.table.0.lock().seems_autoscaled(key);
        Vec::from_iter(is_autoscaled.then_some(Autoscaler {
            name,
            from_template: false,
            lifts_from_zero: false,
        }))
    }

    fn listen(&self, listener: WorkloadListener) {
        self.cache().listen(listener);
    }

    async fn get(&self, key: &Key) -> Result<Option<StoredDeployment>, KubernetesError> {
        let found = self
            .call(Effect::Read, ("read", key), |rows| {
                Ok(rows.objects.get(key).cloned())
            })
            .await?;
        self.cache().put_read(key, found.as_ref());
        Ok(found.map(|found| StoredDeployment::parse(json!(found)).expect("a Deployment")))
    }

    async fn create(&self, object: &Value) -> Result<bool, KubernetesError> {
        let object: Deployment = from_value(object.clone()).expect("a Deployment");
        let key = key_of(&object.metadata);
        let create = |rows: &mut Rows| {
            Ok((!rows.objects.contains_key(&key)).then(|| rows.put(object.clone())))
        };
        let created = self.call(Effect::Write, ("create", &key), create).await?;
        Ok(created
            .map(|created| self.cache().put(&created, false))
            .is_some())
    }

    /// This API server has no defaults and no webhooks.
    async fn dry_run(&self, object: &Value) -> Result<StoredDeployment, KubernetesError> {
        let answer = StoredDeployment::parse(object.clone()).expect("a Deployment");
        let key = key_of(&answer.known.metadata);
        let admit = |rows: &mut Rows| match rows.objects.contains_key(&key) {
            true => Err(KubernetesError::Conflict),
            false => Ok(answer),
        };
        self.call(Effect::Read, ("dry run", &key), admit).await
    }

    async fn patch(&self, key: &Key, patch: &Value) -> Result<(), KubernetesError> {
        let verb = format!(
            "patch, with annotations {}",
            patch["metadata"]["annotations"]
        );
        let patch = |rows: &mut Rows| rows.patch(key, patch);
        let written = self.call(Effect::Write, (&verb, key), patch).await?;
        self.cache().put_updated(&written);
        Ok(())
    }

    async fn scale(
        &self,
        key: &Key,
        uid: &str,
        resource_version: Option<&str>,
        replicas: i32,
    ) -> Result<(), KubernetesError> {
        let scale = |rows: &mut Rows| {
            let metadata = json!({"uid": uid, "resourceVersion": resource_version});
            rows.patch(
                key,
                &json!({"metadata": metadata, "spec": {"replicas": replicas}}),
            )
        };
        let verb = format!("scale to {replicas}");
        let written = self.call(Effect::Write, (&verb, key), scale).await?;
        self.cache().put_updated(&written);
        Ok(())
    }

    /// This cluster holds no pods.
    async fn set_deletion_cost(&self, pod: &Key, _: i32) -> Result<(), KubernetesError> {
        let absent = |_: &mut Rows| Err(KubernetesError::NotFound);
        self.call(Effect::Write, ("protect pod", pod), absent).await
    }

    async fn delete(&self, key: &Key, uid: &str) -> Result<(), KubernetesError> {
        let delete = |rows: &mut Rows| {
            if rows
                .objects
                .get(key)
                .is_some_and(|held| held.metadata.uid.as_deref() == Some(uid))
            {
                rows.record(key, None);
                rows.remove(key);
            }
            Ok(())
        };
        self.call(Effect::Write, ("delete", key), delete).await?;
        self.cache()
            .amend(key, |workload| workload.deleting |= workload.uid == uid);
        Ok(())
    }

    async fn backups(&self, worker: &Key) -> Result<Vec<ControllerRevision>, KubernetesError> {
        let is_its = |backup: &&ControllerRevision| {
            key_of(&backup.metadata).namespace == worker.namespace
                && json!(backup.metadata.labels)[BACKUP_LABEL] == *worker.name
        };
        let list = |rows: &mut Rows| Ok(rows.backups.values().filter(is_its).cloned().collect());
        self.call(Effect::Read, ("list backups", worker), list)
            .await
    }

    async fn create_backup(&self, backup: &ControllerRevision) -> Result<(), KubernetesError> {
        let (key, mut backup) = (key_of(&backup.metadata), backup.clone());
        let create = |rows: &mut Rows| {
            rows.version += 1;
            backup.metadata.uid = Some(format!("backup-{}", rows.version));
            backup.metadata.creation_timestamp = Some(Time(self.process.chaos.now()));
            rows.backups.entry(key.clone()).or_insert(backup);
            Ok(())
        };
        self.call(Effect::Write, ("create backup", &key), create)
            .await
    }

    async fn delete_backup(&self, key: &Key, uid: &str) -> Result<(), KubernetesError> {
        let delete = |rows: &mut Rows| {
            rows.backups
                .retain(|_, backup| backup.metadata.uid.as_deref() != Some(uid));
            Ok(())
        };
        self.call(Effect::Write, ("delete backup", key), delete)
            .await
    }
}

#[async_trait]
impl ClusterReader for View {
    async fn pods(
        &self,
        namespace: &str,
        _: &BTreeMap<String, String>,
    ) -> Result<Vec<Pod>, KubernetesError> {
        self.call(
            Effect::Read,
            ("list pods", &Key::new(namespace, "")),
            |_| Ok(Vec::new()),
        )
        .await
    }

    async fn config_value(&self, key: &Key, _: &str) -> Result<Option<Vec<u8>>, KubernetesError> {
        self.call(Effect::Read, ("read ConfigMap", key), |_| Ok(None))
            .await
    }

    async fn namespace_uid(&self, namespace: &str) -> Result<String, KubernetesError> {
        self.call(
            Effect::Read,
            ("read namespace", &Key::new(namespace, "")),
            |_| Ok(format!("uid-of-{namespace}")),
        )
        .await
    }

    async fn is_namespace_deleting(&self, namespace: &str) -> Result<bool, KubernetesError> {
        let key = Key::new(namespace, "");
        self.call(Effect::Read, ("read namespace", &key), |_| Ok(false))
            .await
    }
}
