//! Reads objects one at a time, so that one which cannot be decoded costs only itself.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use domain::json::Shape;
use domain::resource::Key;
use futures::Stream;
use k8s_openapi::api::apps::v1::{ControllerRevision, Deployment};
use k8s_openapi::api::core::v1::{ConfigMap, Namespace, Secret};
use kube::api::{
    DeleteParams, DynamicObject, GetParams, ListParams, ObjectMeta, Patch, PatchParams, WatchEvent,
    WatchParams,
};
use kube::core::{PartialObjectMeta, Request};
use kube::{Api, Client, Error, Resource};
use regex::Regex;
use serde::Deserialize;
use serde::de::{DeserializeOwned, Error as _, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;

use super::client::patch_params;

/// Kubernetes stores any year, while a `Timestamp` ends on 30 December 9999.
static TIME_OUT_OF_RANGE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let field = r#""[A-Za-z]*(?:[tT]ime|Timestamp|At)":"#;
    let date = "(?:9999-12-3[01]|(?:[0-9]{5,}|-[0-9]+)-[0-9]{2}-[0-9]{2})";
    Regex::new(&format!(r#"({field})"{date}T[0-9:.]+Z""#)).ok()
});

/// A type into which the API server's objects are read.
pub(crate) trait Decodable: DeserializeOwned {
    /// A text that holds more is not decoded, as that could take all of our memory.
    const LIMIT: Option<Shape> = Some(Shape::OTHER_KIND);
}

impl Decodable for ConfigMap {}
impl Decodable for ControllerRevision {}
impl Decodable for Deployment {}
impl Decodable for DynamicObject {}
impl Decodable for Namespace {}
impl Decodable for PartialObjectMeta<ConfigMap> {}
impl Decodable for PartialObjectMeta<Secret> {}
impl Decodable for Secret {}

/// This stands for a reply that nothing reads.
impl Decodable for IgnoredAny {
    const LIMIT: Option<Shape> = None;
}

/// Only commands read this, and they must see every field.
impl Decodable for Value {
    const LIMIT: Option<Shape> = None;
}

#[derive(Deserialize)]
struct WholeMetadata {
    metadata: ObjectMeta,
}

/// A limit would drop the `managedFields` that a takeover needs.
impl Decodable for WholeMetadata {
    const LIMIT: Option<Shape> = None;
}

/// What can be read of any object, and of a list.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Identity {
    namespace: String,
    name: String,
    pub resource_version: String,
    #[serde(rename = "continue")]
    pub next_page: String,
}

impl Identity {
    pub(super) fn of(object: &str) -> Self {
        #[derive(Deserialize)]
        struct Outline {
            metadata: Identity,
        }
        let outline = serde_json::from_str::<Outline>(object);
        outline.map(|outline| outline.metadata).unwrap_or_default()
    }

    pub(super) fn key(&self) -> Key {
        Key::new(&self.namespace, &self.name)
    }
}

/// One resource in one scope, whose objects arrive as text.
pub(super) struct Collection {
    client: Client,
    request: Request,
    metadata_only: bool,
}

impl Collection {
    pub(super) fn of<T: Resource>(api: Api<T>) -> Self {
        Self {
            request: Request::new(api.resource_url()),
            client: api.into_client(),
            metadata_only: T::metadata_api(),
        }
    }

    pub(super) fn path(&self) -> &str {
        &self.request.url_path
    }

    /// Gives each object of one page to `each`, and returns the page's own metadata.
    pub(super) async fn page(
        &self,
        params: &ListParams,
        each: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Identity, Error> {
        #[derive(Deserialize)]
        struct Page<'a> {
            #[serde(default)]
            metadata: Identity,
            #[serde(borrow)]
            items: Option<Vec<&'a RawValue>>,
        }
        let request = match self.metadata_only {
            true => self.request.list_metadata(params),
            false => self.request.list(params),
        };
        let request = request.map_err(Error::BuildRequest)?;
        let text = self.client.request_text(request).await?;
        let page: Page = serde_json::from_str(&text).map_err(Error::SerdeError)?;
        for object in page.items.unwrap_or_default() {
            each(object.get());
        }
        Ok(page.metadata)
    }

    pub(super) async fn events(
        &self,
        params: &WatchParams,
        version: &str,
    ) -> Result<impl Stream<Item = Result<WatchEvent<Box<RawValue>>, Error>> + use<>, Error> {
        let request = match self.metadata_only {
            true => self.request.watch_metadata(params, version),
            false => self.request.watch(params, version),
        };
        let request = request.map_err(Error::BuildRequest)?;
        self.client.request_events(request).await
    }

    pub(super) async fn get<T: Decodable>(&self, name: &str) -> Result<Option<T>, Error> {
        let request = self.request.get(name, &GetParams::default());
        match self.reply(request.map_err(Error::BuildRequest)?).await {
            Err(Error::Api(status)) if status.code == 404 => Ok(None),
            found => found.map(Some),
        }
    }

    pub(super) async fn metadata(&self, name: &str) -> Result<ObjectMeta, Error> {
        let request = self.request.get_metadata(name, &GetParams::default());
        let found: WholeMetadata = self.reply(request.map_err(Error::BuildRequest)?).await?;
        Ok(found.metadata)
    }

    pub(super) async fn patch<T: Decodable>(
        &self,
        name: &str,
        params: &PatchParams,
        patch: &Patch<Value>,
    ) -> Result<T, Error> {
        let request = self.request.patch(name, params, patch);
        self.reply(request.map_err(Error::BuildRequest)?).await
    }

    /// Sends a merge patch that holds only at this resource version. It goes to `/status` if that
    /// is what it changes.
    pub(super) async fn merge_at<T: Decodable>(
        &self,
        name: &str,
        resource_version: &str,
        mut patch: Value,
    ) -> Result<T, Error> {
        patch["metadata"]["resourceVersion"] = resource_version.into();
        let is_status = patch.get("status").is_some();
        let (params, patch) = (patch_params(), Patch::Merge(patch));
        let request = match is_status {
            true => self
                .request
                .patch_subresource("status", name, &params, &patch),
            false => self.request.patch(name, &params, &patch),
        };
        self.reply(request.map_err(Error::BuildRequest)?).await
    }

    pub(super) async fn delete(&self, name: &str, params: &DeleteParams) -> Result<(), Error> {
        let request = self.request.delete(name, params);
        let request = request.map_err(Error::BuildRequest)?;
        self.client.request_text(request).await.map(drop)
    }

    /// Unlike kube's own calls, this logs no part of an object that it cannot decode.
    async fn reply<T: Decodable>(&self, request: http::Request<Vec<u8>>) -> Result<T, Error> {
        let text = self.client.request_text(request).await?;
        decode(&text).map_err(Error::SerdeError)
    }
}

/// Lists one page, without the objects that cannot be decoded.
pub(super) async fn list<T>(api: Api<T>, params: &ListParams) -> Result<Vec<T>, Error>
where
    T: Resource + Decodable + Send,
{
    list_as(Collection::of(api), params).await
}

/// Like `list`, but into a type that may hold only a part of each object.
pub(super) async fn list_as<T: Decodable + Send>(
    collection: Collection,
    params: &ListParams,
) -> Result<Vec<T>, Error> {
    let mut objects = Vec::new();
    let mut keep = |object: &str| objects.extend(decode_or_warn::<T>(collection.path(), object));
    collection.page(params, &mut keep).await?;
    Ok(objects)
}

pub(super) async fn get<T>(api: Api<T>, name: &str) -> Result<Option<T>, Error>
where
    T: Resource + Decodable,
{
    Collection::of(api).get(name).await
}

pub(super) fn decode_or_warn<T: Decodable>(path: &str, object: &str) -> Option<T> {
    let warn = |error: &serde_json::Error| {
        let object = Identity::of(object).key();
        tracing::warn!(path, %object, %error, "ignoring an object that cannot be decoded");
    };
    decode(object).inspect_err(warn).ok()
}

fn decode<T: Decodable>(object: &str) -> serde_json::Result<T> {
    within_limit(object).or_else(|_| {
        let object = with_times_in_range(object);
        within_limit(&object).or_else(|_| within_limit(&without_managed_fields(&object)?))
    })
}

fn within_limit<T: Decodable>(object: &str) -> serde_json::Result<T> {
    if let Some(limit) = T::LIMIT {
        let verdict = Shape::of(object).check(limit);
        verdict.map_err(serde_json::Error::custom)?;
    }
    serde_json::from_str(object)
}

fn with_times_in_range(object: &str) -> Cow<'_, str> {
    match &*TIME_OUT_OF_RANGE {
        Some(time) => time.replace_all(object, r#"${1}"9999-12-30T00:00:00Z""#),
        None => Cow::Borrowed(object),
    }
}

fn without_managed_fields(object: &str) -> serde_json::Result<String> {
    type Fields<'a> = BTreeMap<String, &'a RawValue>;
    let mut fields: Fields = serde_json::from_str(object)?;
    let mut metadata: Fields =
        serde_json::from_str(fields.get("metadata").map_or("{}", |raw| raw.get()))?;
    metadata.remove("managedFields");
    let metadata = serde_json::value::to_raw_value(&metadata)?;
    fields.insert("metadata".into(), &metadata);
    serde_json::to_string(&fields)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_time_that_only_kubernetes_can_hold_loses_nothing_else() {
        for time in [
            "9999-12-31T23:59:59Z",
            "10000-01-01T22:59:59Z",
            "-0001-12-31T01:00:00Z",
        ] {
            let object = json!({
                "metadata": {"name": "a", "labels": {"b": "c"}, "managedFields": [{"time": time}]},
                "status": {
                    "readyReplicas": 2,
                    "conditions": [{"type": "A", "status": "True", "lastUpdateTime": time}],
                },
            });
            let read: Deployment = decode(&object.to_string()).unwrap();
            assert_eq!(read.metadata.labels.unwrap()["b"], "c");
            assert_eq!(read.metadata.managed_fields.unwrap().len(), 1);
            assert_eq!(read.status.unwrap().ready_replicas, Some(2));
        }
    }

    #[test]
    fn only_managed_fields_may_take_an_object_past_the_limit() {
        let dense = vec![json!({}); Shape::OTHER_KIND.objects];
        let managed = json!({"metadata": {"name": "a", "managedFields": dense}});
        let read: DynamicObject = decode(&managed.to_string()).unwrap();
        assert_eq!(read.metadata.name.unwrap(), "a");
        let large = json!({"metadata": {"name": "a"}, "spec": dense});
        let error = decode::<DynamicObject>(&large.to_string()).unwrap_err();
        assert!(error.to_string().contains("7000 objects"), "{error}");
    }

    #[test]
    fn an_object_past_mending_still_has_a_name() {
        let object = r#"{"metadata": {"namespace": "n", "name": "a"}, "spec": {"replicas": "x"}}"#;
        assert!(decode_or_warn::<Deployment>("", object).is_none());
        assert_eq!(Identity::of(object).key(), Key::new("n", "a"));
    }
}
