//! Whole objects as JSON, for commands that must see every field, whoever's CRD stored it.

use domain::resource::Key;
use domain::workers::child::ApiKind;
use kube::api::{ApiResource, ListParams, ObjectMeta};
use kube::core::{ListMeta, Request};
use ports::kubernetes::KubernetesError;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Cluster;
use super::children::resource;
use super::client::scope_of;
use super::lenient::Collection;

const PAGE_SIZE: u32 = 100;

/// Others write these objects too, as an autoscaler does its own status.
const PATCH_ATTEMPTS: usize = 8;

/// The items are unparsed, so that one which is nested too deeply spoils no other.
#[derive(Deserialize)]
struct Page {
    metadata: ListMeta,
    items: Vec<Box<RawValue>>,
}

/// Keeps only the metadata of an object that is nested too deeply to parse.
fn parse(item: &RawValue) -> Option<Value> {
    #[derive(Deserialize)]
    struct Shallow {
        metadata: Value,
    }
    serde_json::from_str(item.get()).ok().or_else(|| {
        let Shallow { metadata } = serde_json::from_str(item.get()).ok()?;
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
            let (items, next) = self.page(&kind, namespace, selector, from).await?;
            all.extend(items.iter().filter_map(|item| parse(item)));
            if next.is_none() {
                return Ok(all);
            }
            from = next;
        }
    }

    /// Returns one page of such a list, and the token of the next if there is one. The items are
    /// unparsed, because a page of parsed ones takes many times the memory.
    pub(super) async fn page(
        &self,
        kind: &ApiResource,
        namespace: Option<&str>,
        selector: &str,
        from: Option<String>,
    ) -> Result<(Vec<Box<RawValue>>, Option<String>), KubernetesError> {
        let requests = Request::new(self.api(kind, namespace).resource_url());
        let mut params = ListParams::default().labels(selector).limit(PAGE_SIZE);
        params.continue_token = from;
        let list = async {
            let request = requests.list(&params).map_err(kube::Error::BuildRequest)?;
            self.client().request::<Page>(request).await
        };
        let page = match self.send(list).await {
            Err(KubernetesError::NotFound) => return Ok((Vec::new(), None)),
            page => page?,
        };
        let next = page.metadata.continue_.filter(|next| !next.is_empty());
        Ok((page.items, next))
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
