//! Objects of any kind in memory. The operator sees them through its real cache.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use adapters::kubernetes::summaries::Summaries;
use adapters::kubernetes::watch::Sink;
use async_trait::async_trait;
use domain::resource::Key;
use domain::workers::child::{ApiKind, CHILD_LABEL, Child, ChildOwner};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::DynamicObject;
use parking_lot::Mutex;
use ports::children::{ChildListener, Children};
use ports::kubernetes::KubernetesError;
use serde_json::{Value, from_value, json};
use tokio::sync::mpsc;

use super::{Effect, Process};

type Result<T> = std::result::Result<T, KubernetesError>;
type Caches = BTreeMap<&'static str, Summaries<DynamicObject, Child>>;

pub const CLAIM: &str = "PersistentVolumeClaim";
const SERVED: [(&str, &str, &str); 4] = [
    ("apps/v1", "StatefulSet", "statefulsets"),
    (
        "autoscaling/v2",
        "HorizontalPodAutoscaler",
        "horizontalpodautoscalers",
    ),
    ("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"),
    ("v1", "Service", "services"),
];

/// As the API server holds them, by kind. Its own methods are a user's, or a controller's.
#[derive(Default)]
pub struct Objects(Mutex<Rows>);

#[derive(Default)]
struct Rows {
    objects: BTreeMap<(String, Key), Value>,
    version: u64,
    watch: Option<mpsc::UnboundedSender<(String, Key, Option<Value>)>>,
}

fn dynamic(object: Value) -> DynamicObject {
    from_value(object).expect("an object with metadata")
}

fn child(object: Value) -> Child {
    let object = dynamic(object);
    Child::of(&object.metadata, &object.data)
}

fn merge(into: &mut Value, patch: &Value) {
    match patch.as_object() {
        Some(fields) => fields
            .iter()
            .for_each(|(name, value)| merge(&mut into[name], value)),
        None => into.clone_from(patch),
    }
}

impl Rows {
    fn get(&self, kind: &str, key: &Key) -> Option<Value> {
        self.objects.get(&(kind.into(), key.clone())).cloned()
    }

    /// `None` stands for a free name.
    fn guarded(&self, kind: &str, key: &Key, uid: Option<&str>) -> Result<Value> {
        let held = self.get(kind, key).unwrap_or_default();
        if held["metadata"]["uid"].as_str() == uid {
            Ok(held)
        } else {
            Err(KubernetesError::Conflict)
        }
    }

    fn put(&mut self, kind: &str, key: &Key, mut object: Value) -> Value {
        let held = self.get(kind, key).unwrap_or_default();
        if held == object {
            return object;
        }
        self.version += 1;
        let generation = held["metadata"]["generation"].as_i64().unwrap_or(0)
            + i64::from(held["spec"] != object["spec"]);
        let uid = held["metadata"]["uid"]
            .as_str()
            .map_or(format!("object-{}", self.version), Into::into);
        let identity = json!({
            "namespace": &*key.namespace, "name": &*key.name, "uid": uid,
            "generation": generation, "resourceVersion": self.version.to_string(),
        });
        merge(&mut object["metadata"], &identity);
        self.objects
            .insert((kind.into(), key.clone()), object.clone());
        self.announce(kind, key);
        object
    }

    fn remove(&mut self, kind: &str, key: &Key) {
        self.objects.remove(&(kind.into(), key.clone()));
        self.announce(kind, key);
    }

    fn announce(&self, kind: &str, key: &Key) {
        let _nobody_watches = self
            .watch
            .as_ref()
            .map(|watch| watch.send((kind.into(), key.clone(), self.get(kind, key))));
    }
}

impl Objects {
    pub fn get(&self, kind: &str, key: &Key) -> Option<Value> {
        self.0.lock().get(kind, key)
    }

    pub fn all(&self, kind: &str) -> Vec<(Key, Value)> {
        let rows = self.0.lock();
        let of_kind = rows.objects.iter().filter(|((other, _), _)| other == kind);
        of_kind
            .map(|((_, key), object)| (key.clone(), object.clone()))
            .collect()
    }

    /// Merges `patch` into the object, which is created if it is absent.
    pub fn patch(&self, kind: &str, key: &Key, patch: Value) {
        let mut rows = self.0.lock();
        let mut object = rows.get(kind, key).unwrap_or_default();
        merge(&mut object, &patch);
        rows.put(kind, key, object);
    }

    pub fn delete(&self, kind: &str, key: &Key) {
        self.0.lock().remove(kind, key);
    }

    /// Puts the object back as a backup tool does: with a new UID, no status and no owner.
    pub fn restore(&self, kind: &str, key: &Key) {
        if let Some(mut object) = self.get(kind, key) {
            self.delete(kind, key);
            object["metadata"]["uid"].take();
            object["metadata"]["ownerReferences"] = json!([]);
            object["status"].take();
            self.patch(kind, key, object);
        }
    }

    /// Plays the garbage collector. An owner lives if it is here or among `living`.
    pub fn collect(&self, living: &[String]) {
        let mut rows = self.0.lock();
        let lives = |uid: &str| {
            living.iter().any(|other| other == uid)
                || rows
                    .objects
                    .values()
                    .any(|object| object["metadata"]["uid"] == uid)
        };
        let is_garbage = |object: &Value| {
            object["metadata"]["ownerReferences"][0]["uid"]
                .as_str()
                .is_some_and(|uid| !lives(uid))
        };
        let garbage = Vec::from_iter(
            rows.objects
                .iter()
                .filter(|(_, object)| is_garbage(object))
                .map(|(at, _)| at.clone()),
        );
        garbage
            .iter()
            .for_each(|(kind, key)| rows.remove(kind, key));
    }

    /// The operator's view, listed now and watched from now on.
    pub fn view(self: &Arc<Self>, process: &Process) -> Arc<dyn Children> {
        let caches = Arc::new(Caches::from(SERVED.map(|(_, kind, _)| {
            (
                kind,
                Summaries::new(|object: &DynamicObject| {
                    Child::of(&object.metadata, &object.data).by_owner()
                }),
            )
        })));
        let view = View {
            table: self.clone(),
            process: process.clone(),
            caches: Arc::downgrade(&caches),
        };
        let show = move |kind: &str, key: &Key, object: Option<Value>| {
            let labelled =
                object.filter(|object| object["metadata"]["labels"][CHILD_LABEL].is_string());
            match (caches.get(kind), labelled) {
                (Some(cache), Some(object)) => cache.apply(dynamic(object), false),
                (Some(cache), None) => cache.delete(key),
                (None, _) => {}
            }
        };
        let (watch, mut events) = mpsc::unbounded_channel();
        let mut rows = self.0.lock();
        rows.objects
            .iter()
            .for_each(|((kind, key), object)| show(kind, key, Some(object.clone())));
        rows.watch = Some(watch);
        let watcher = process.clone();
        process.spawn(async move {
            while let Some((kind, key, object)) = events.recv().await {
                watcher.watch_lag().await;
                show(&kind, &key, object);
            }
        });
        Arc::new(view)
    }
}

struct View {
    table: Arc<Objects>,
    process: Process,
    /// Listeners hold this view, so a strong reference would never be freed.
    caches: Weak<Caches>,
}

impl View {
    async fn call<T>(
        &self,
        verb: &str,
        kind: &str,
        key: &Key,
        call: impl FnOnce(&mut Rows) -> Result<T>,
    ) -> Result<T> {
        let effect = if verb == "read" {
            Effect::Read
        } else {
            Effect::Write
        };
        let label = || format!("{kind} {key}: {verb}");
        self.process
            .call_kubernetes(effect, label, || call(&mut self.table.0.lock()))
            .await
    }

    async fn write(
        &self,
        verb: &str,
        kind: &ApiKind,
        key: &Key,
        uid: Option<&str>,
        patch: &Value,
    ) -> Result<Child> {
        let write = |rows: &mut Rows| {
            let mut object = rows.guarded(&kind.kind, key, uid)?;
            merge(&mut object, patch);
            // As the API server fills in defaults.
            object["spec"]["defaulted"] = true.into();
            Ok(child(rows.put(&kind.kind, key, object)))
        };
        self.call(verb, &kind.kind, key, write).await
    }
}

#[async_trait]
impl Children for View {
    async fn discover(&self, api_version: &str, kind: &str) -> Result<Option<ApiKind>> {
        let found = SERVED
            .iter()
            .find(|served| (served.0, served.1) == (api_version, kind));
        Ok(found.map(|(_, _, plural)| ApiKind::namespaced(api_version, kind, plural)))
    }

    async fn kept_for(&self, kind: &ApiKind, child_owner: &ChildOwner) -> Result<Vec<Child>> {
        Ok(self
            .caches
            .upgrade()
            .map(|caches| caches[&*kind.kind].find(&child_owner.0))
            .unwrap_or_default())
    }

    fn listen(&self, listener: ChildListener) {
        let listener = Arc::new(listener);
        for cache in self
            .caches
            .upgrade()
            .iter()
            .flat_map(|caches| caches.values())
        {
            let listener = listener.clone();
            cache.listen(Box::new(move |child_owner| {
                listener(&ChildOwner(child_owner.clone()))
            }));
        }
    }

    async fn get(&self, kind: &ApiKind, key: &Key) -> Result<Option<Child>> {
        self.call("read", &kind.kind, key, |rows| {
            Ok(rows.get(&kind.kind, key).map(child))
        })
        .await
    }

    /// It keeps no record of who set a field, so it never removes one.
    async fn apply(
        &self,
        kind: &ApiKind,
        key: &Key,
        uid: Option<&str>,
        object: &Value,
    ) -> Result<Child> {
        self.write("apply", kind, key, uid, object).await
    }

    async fn inherit(
        &self,
        kind: &ApiKind,
        key: &Key,
        uid: &str,
        owner: &OwnerReference,
    ) -> Result<()> {
        let patch = json!({"metadata": {"ownerReferences": [owner]}});
        self.write("inherit", kind, key, Some(uid), &patch)
            .await
            .map(drop)
    }

    async fn amend(&self, kind: &ApiKind, key: &Key, uid: &str, patch: Value) -> Result<Child> {
        self.write("amend", kind, key, Some(uid), &patch).await
    }

    async fn delete(&self, kind: &ApiKind, key: &Key, uid: &str) -> Result<()> {
        let delete = |rows: &mut Rows| {
            if rows.guarded(&kind.kind, key, Some(uid)).is_ok() {
                rows.remove(&kind.kind, key);
            }
            Ok(())
        };
        self.call("delete", &kind.kind, key, delete).await
    }

    async fn disown_claims(
        &self,
        namespace: &str,
        labels: &BTreeMap<String, String>,
        owner_uid: &str,
    ) -> Result<()> {
        let claims = self
            .call("read", CLAIM, &Key::new(namespace, ""), |rows| {
                Ok(rows.objects.clone())
            })
            .await?;
        for ((kind, key), mut claim) in claims {
            let meta = &mut claim["metadata"];
            if kind == CLAIM
                && meta["labels"] == json!(labels)
                && meta["ownerReferences"][0]["uid"] == owner_uid
            {
                meta["ownerReferences"] = json!([]);
                let write = |rows: &mut Rows| {
                    rows.guarded(CLAIM, &key, claim["metadata"]["uid"].as_str())?;
                    Ok(rows.put(CLAIM, &key, claim))
                };
                self.call("disown", CLAIM, &key, write).await?;
            }
        }
        Ok(())
    }
}
