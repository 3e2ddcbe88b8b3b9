//! Reads objects one at a time, so that one which cannot be decoded costs only itself.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use domain::json::Shape;
use domain::resource::Key;
use futures::Stream;
use k8s_openapi::api::apps::v1::{ControllerRevision, Deployment};
use k8s_openapi::api::core::v1::{ConfigMap, Namespace, Secret};
use kube::api::{DynamicObject, GetParams, ListParams, WatchEvent, WatchParams};
use kube::core::{PartialObjectMeta, Request};
use kube::{Api, Client, Error, Resource};
use regex::Regex;
use serde::Deserialize;
use serde::de::{DeserializeOwned, Error as _};
use serde_json::value::RawValue;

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

/// Unlike kube's own `get`, this logs no part of an object that it cannot decode.
pub(super) async fn get<T>(api: Api<T>, name: &str) -> Result<Option<T>, Error>
where
    T: Resource + Decodable,
{
    let collection = Collection::of(api);
    let request = collection.request.get(name, &GetParams::default());
    let request = request.map_err(Error::BuildRequest)?;
    match collection.client.request_text(request).await {
        Err(Error::Api(status)) if status.code == 404 => Ok(None),
        text => decode(&text?).map(Some).map_err(Error::SerdeError),
    }
}

pub(super) fn decode_or_warn<T: Decodable>(path: &str, object: &str) -> Option<T> {
    let warn = |error: &serde_json::Error| {
        let object = Identity::of(object).key();
        tracing::warn!(path, %object, %error, "ignoring an object that cannot be decoded");
    };
    decode(object).inspect_err(warn).ok()
}

fn decode<T: Decodable>(object: &str) -> serde_json::Result<T> {
    within_limit(object).or_else(|_| within_limit(&mended(object)?))
}

fn within_limit<T: Decodable>(object: &str) -> serde_json::Result<T> {
    if let Some(limit) = T::LIMIT {
        let verdict = Shape::of(object).check(limit);
        verdict.map_err(serde_json::Error::custom)?;
    }
    serde_json::from_str(object)
}

/// Returns the object without `managedFields`, and with its times in range.
fn mended(object: &str) -> serde_json::Result<String> {
    type Fields<'a> = BTreeMap<String, &'a RawValue>;
    let mut fields: Fields = serde_json::from_str(object)?;
    let mut metadata: Fields =
        serde_json::from_str(fields.get("metadata").map_or("{}", |raw| raw.get()))?;
    metadata.remove("managedFields");
    let metadata = serde_json::value::to_raw_value(&metadata)?;
    fields.insert("metadata".into(), &metadata);
    let text = serde_json::to_string(&fields)?;
    Ok(match &*TIME_OUT_OF_RANGE {
        Some(time) => (time.replace_all(&text, r#"${1}"9999-12-30T00:00:00Z""#)).into_owned(),
        None => text,
    })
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
