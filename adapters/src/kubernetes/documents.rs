//! Whole objects as JSON, for commands that must see every field, whoever's CRD stored it.

use domain::resource::Key;
use domain::workers::child::ApiKind;
use kube::api::{ApiResource, ListParams, ObjectMeta};
use ports::kubernetes::KubernetesError;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::Cluster;
use super::children::resource;
use super::client::scope_of;
use super::lenient::Collection;

const PAGE_SIZE: u32 = 100;

/// Others write these objects too, as an autoscaler does its own status.
const PATCH_ATTEMPTS: usize = 8;

/// Keeps only the metadata of an object that is nested too deeply to parse.
fn parse(item: &str) -> Option<Value> {
    #[derive(Deserialize)]
    struct Shallow {
        metadata: Value,
    }
    serde_json::from_str(item).ok().or_else(|| {
        let Shallow { metadata } = serde_json::from_str(item).ok()?;
        Some(serde_json::json!({"metadata": metadata}))
    })
}

impl Cluster {
    /// Returns the namespace of the current context.
    pub fn default_namespace(&self) -> String {
        self.client().default_namespace().into()
    }

    /// Lists the objects that match a label selector, in every namespace if none is given. A kind
    /// that is not served is empty.
    pub async fn documents(
        &self,
        kind: &ApiKind,
        namespace: Option<&str>,
        selector: &str,
    ) -> Result<Vec<Value>, KubernetesError> {
        let (kind, mut all, mut from) = (resource(kind), Vec::new(), None);
        loop {
            let mut keep = |item: &str| all.extend(parse(item));
            let next = self
                .page(&kind, namespace, selector, from, &mut keep)
                .await?;
            if next.is_none() {
                return Ok(all);
            }
            from = next;
        }
    }

    /// Gives `each` the items on one page of such a list, and returns the token of any next page.
    pub(super) async fn page(
        &self,
        kind: &ApiResource,
        namespace: Option<&str>,
        selector: &str,
        from: Option<String>,
        each: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Option<String>, KubernetesError> {
        let collection = Collection::of(self.api(kind, namespace));
        let mut params = ListParams::default().labels(selector).limit(PAGE_SIZE);
        params.continue_token = from;
        match self.send(collection.page(&params, each)).await {
            Err(KubernetesError::NotFound) => Ok(None),
            page => Ok(Some(page?.next_page).filter(|next| !next.is_empty())),
        }
    }

    /// Reads the metadata of an object that is in no namespace.
    pub async fn metadata(
        &self,
        kind: &ApiKind,
        name: &str,
    ) -> Result<ObjectMeta, KubernetesError> {
        let collection = Collection::of(self.api(&resource(kind), None));
        self.send(collection.metadata(name)).await
    }

    /// Sends the merge patch that `patch_for` gives for the object as it is now, and to `/status`
    /// if that is what it changes. An object that has gone, or has another UID, needs nothing.
    pub async fn amend(
        &self,
        kind: &ApiKind,
        key: &Key,
        uid: &str,
        patch_for: impl Fn(&Value) -> Option<Value>,
    ) -> Result<(), KubernetesError> {
        let collection = Collection::of(self.api(&resource(kind), scope_of(key)));
        for _ in 0..PATCH_ATTEMPTS {
            let found = self.send(collection.get::<Value>(&key.name)).await?;
            let found = found.filter(|found| found["metadata"]["uid"] == uid);
            let Some(found) = found else { return Ok(()) };
            let Some(patch) = patch_for(&found) else {
                return Ok(());
            };
            let version = found["metadata"]["resourceVersion"].as_str();
            let version = version.unwrap_or_default();
            let merge = collection.merge_at::<IgnoredAny>(&key.name, version, patch);
            match self.write(merge).await {
                Err(KubernetesError::Conflict) => {}
                Ok(_) | Err(KubernetesError::NotFound) => return Ok(()),
                Err(error) => return Err(error),
            }
        }
        Err(KubernetesError::Conflict)
    }
}
