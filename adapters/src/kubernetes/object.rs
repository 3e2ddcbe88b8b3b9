//! One of our resources as the API server sends it, less what we never read.
//!
//! `managedFields` is the larger part of each object, and kube's `DynamicObject` would decode it
//! in each reply and again in each watch event.

use std::borrow::Cow;
use std::collections::BTreeMap;

use domain::json::Shape;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{OwnerReference, Time};
use kube::Resource;
use kube::api::{ApiResource, DynamicObject, ObjectMeta};
use kube::core::DynamicResourceScope;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::lenient::Decodable;

/// Spec and status are untyped, so that one object we cannot decode spoils no list.
#[derive(Clone, Debug, Deserialize)]
pub struct Object {
    #[serde(deserialize_with = "what_we_read")]
    pub metadata: ObjectMeta,
    /// The spec stays unparsed, as the API server stores deeper nesting than serde_json reads.
    pub spec: Option<Box<RawValue>>,
    #[serde(default, deserialize_with = "what_fits")]
    pub status: Value,
}

/// A spec that is too large must still get a status that says so.
impl Decodable for Object {
    const LIMIT: Option<Shape> = None;
}

/// Leaves out a field that would take too much memory, and keeps the rest, such as the ownership.
fn what_fits<'de, D: Deserializer<'de>>(status: D) -> Result<Value, D::Error> {
    let fields = Option::<BTreeMap<String, Box<RawValue>>>::deserialize(status)?;
    let fitting = fields.into_iter().flatten().filter_map(|(name, text)| {
        Shape::of(text.get()).check(Shape::SPEC).ok()?;
        Some((name, serde_json::from_str::<Value>(text.get()).ok()?))
    });
    Ok(fitting.collect())
}

fn what_we_read<'de, D: Deserializer<'de>>(metadata: D) -> Result<ObjectMeta, D::Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Read {
        namespace: Option<String>,
        name: Option<String>,
        uid: Option<String>,
        resource_version: Option<String>,
        generation: Option<i64>,
        creation_timestamp: Option<Time>,
        deletion_timestamp: Option<Time>,
        finalizers: Option<Vec<String>>,
        owner_references: Option<Vec<OwnerReference>>,
        annotations: Option<BTreeMap<String, String>>,
        labels: Option<BTreeMap<String, String>>,
    }
    let read = Read::deserialize(metadata)?;
    Ok(ObjectMeta {
        namespace: read.namespace,
        name: read.name,
        uid: read.uid,
        resource_version: read.resource_version,
        generation: read.generation,
        creation_timestamp: read.creation_timestamp,
        deletion_timestamp: read.deletion_timestamp,
        finalizers: read.finalizers,
        owner_references: read.owner_references,
        annotations: read.annotations,
        labels: read.labels,
        ..ObjectMeta::default()
    })
}

impl Resource for Object {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        DynamicObject::kind(resource)
    }

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        DynamicObject::group(resource)
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        DynamicObject::version(resource)
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        DynamicObject::plural(resource)
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}
