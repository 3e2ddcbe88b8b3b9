//! Carries the owners of pod lists over from the schema in which those lists were atomic.
//!
//! Under that schema `managedFields` names only the list. Kubernetes reads such an entry as owning
//! none of the items, so a sidecar or a limit that its owner's next apply drops would stay for ever.

use std::time::Duration;

use domain::json::Shape;
use domain::workers::merge_keys::merge_keys;
use domain::workers::pool::WorkerPool;
use domain::workers::{TemporalWorkerDeployment, WorkerDeployment};
use kube::api::ApiResource;
use ports::kubernetes::KubernetesError;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::decode::field;
use super::lenient::Collection;
use super::{Cluster, resource_of};

const RETRY: Duration = Duration::from_secs(2);

impl Cluster {
    /// Returns once it has seen every resource with a pod template. It writes only to those that
    /// need it, and changes no spec.
    pub async fn migrate_list_owners(self) {
        let kinds = [
            resource_of::<WorkerDeployment>(),
            resource_of::<TemporalWorkerDeployment>(),
            resource_of::<WorkerPool>(),
        ];
        let mut pending = Vec::new();
        for kind in &kinds {
            pending.extend(self.scopes().into_iter().map(|scope| (kind, scope)));
        }
        // A namespace that is forbidden must not hold up those after it.
        loop {
            for (kind, scope) in std::mem::take(&mut pending) {
                if let Err(error) = self.migrate_all(kind, scope.as_deref()).await {
                    tracing::debug!(kind = kind.kind, %error, "cannot update managedFields yet");
                    pending.push((kind, scope));
                }
            }
            if pending.is_empty() {
                return;
            }
            tokio::time::sleep(RETRY).await;
        }
    }

    async fn migrate_all(
        &self,
        kind: &ApiResource,
        scope: Option<&str>,
    ) -> Result<(), KubernetesError> {
        let (mut outcome, mut from) = (Ok(()), None);
        loop {
            let mut migrations = Vec::new();
            let mut keep = |item: &str| migrations.extend(Migration::of(item));
            let next = self.page(kind, scope, "", from, &mut keep).await?;
            for migration in migrations {
                outcome = outcome.and(self.migrate_one(kind, migration).await);
            }
            if next.is_none() {
                return outcome;
            }
            from = next;
        }
    }

    async fn migrate_one(
        &self,
        kind: &ApiResource,
        migration: Migration,
    ) -> Result<(), KubernetesError> {
        let name = migration.name.as_str();
        let collection = Collection::of(self.api(kind, Some(migration.namespace.as_str())));
        let patch = json!({"metadata": {"managedFields": migration.managers}});
        let merge = collection.merge_at::<IgnoredAny>(name, &migration.resource_version, patch);
        match self.send(merge).await {
            Err(KubernetesError::Refused(why) | KubernetesError::Invalid(why)) => {
                tracing::warn!(
                    kind = kind.kind,
                    name,
                    why,
                    "cannot update managedFields; apply the resource unchanged before you remove \
                     anything from its pod template"
                );
                Ok(())
            }
            written => written.map(drop),
        }
    }
}

struct Migration {
    namespace: String,
    name: String,
    resource_version: String,
    managers: Vec<Value>,
}

impl Migration {
    /// Parses only the parts that it needs, since a gate's input may be of any size.
    fn of(text: &str) -> Option<Self> {
        let part = |object: &str, name: &str| {
            let text = field(object, name)?.get();
            Shape::of(text).check(Shape::OTHER_KIND).ok()?;
            serde_json::from_str::<Value>(text).ok()
        };
        let spec = field(text, "spec")?.get();
        let object = json!({
            "metadata": part(text, "metadata"),
            "spec": {"template": part(spec, "template"), "deployment": part(spec, "deployment")},
        });
        let managers = migrated_managers(&object)?;
        let meta = |name: &str| object["metadata"][name].as_str().map(str::to_owned);
        Some(Self {
            namespace: meta("namespace")?,
            name: meta("name")?,
            resource_version: meta("resourceVersion")?,
            managers,
        })
    }
}

/// Gives `None` if nothing needs to change. Only an apply removes fields, so only appliers matter.
fn migrated_managers(object: &Value) -> Option<Vec<Value>> {
    let stored = object["metadata"]["managedFields"].as_array()?;
    let mut managers = stored.clone();
    for entry in &mut managers {
        if entry["operation"] != "Apply" {
            continue;
        }
        for (owned, pod) in [
            ("/f:template", &object["spec"]["template"]["spec"]),
            (
                "/f:deployment/f:template",
                &object["spec"]["deployment"]["template"]["spec"],
            ),
        ] {
            if let Some(owned) = entry.pointer_mut(&format!("/fieldsV1/f:spec{owned}/f:spec")) {
                own_items(owned, pod);
            }
        }
    }
    (managers != *stored).then_some(managers)
}

/// Makes the manager that owns a whole list in `pod` the owner of each item of that list.
fn own_items(owned: &mut Value, pod: &Value) {
    for (name, list) in pod.as_object().into_iter().flatten() {
        let entry = owned.get_mut(format!("f:{name}"));
        if let Some(entry) = entry.filter(|entry| **entry == json!({}) && list.is_array()) {
            *entry = field_set(name, list).into();
        }
    }
}

/// All that is in the field of this name, in the notation of `managedFields`. An image is left
/// without an owner: no apply has to remove one, and a pipeline can then set it with no conflict.
fn field_set(name: &str, value: &Value) -> Map<String, Value> {
    match (value, merge_keys(name)) {
        (Value::Object(fields), _) => fields
            .iter()
            .filter(|(name, value)| *name != "image" || !value.is_string())
            .map(|(name, value)| (format!("f:{name}"), field_set(name, value).into()))
            .collect(),
        (Value::Array(items), Some(keys)) => items
            .iter()
            .map(|item| {
                let key = keys
                    .iter()
                    .map(|key| ((*key).to_owned(), item[key].clone()));
                let mut fields = field_set("", item);
                fields.insert(".".into(), json!({}));
                (format!("k:{}", Value::Object(key.collect())), fields.into())
            })
            .collect(),
        _ => Map::new(),
    }
}
