//! What the simulation must know of each kind. It judges by the fake's own state, never by the
//! comparisons that it is there to test.

use std::collections::BTreeMap;

use domain::duration::{self, DAY};
use domain::lifecycle::{Managed, Marker, ObjectId};
use domain::namespace::{DesiredNamespace, Namespace};
use domain::nexus_endpoint::{DesiredEndpoint, NexusEndpoint, Target};
use domain::resource::Resource;
use domain::search_attribute::{AttributeType, SearchAttribute};
use fastrand::Rng;
use it_tests::memory::Table;
use it_tests::memory::temporal::State;
use serde_json::{Value, json};

use crate::base::Base;

pub const NAMESPACES: [&str; 2] = ["one", "two"];

#[derive(Clone, PartialEq)]
pub struct Object {
    pub serial: u64,
    /// What no spec in the simulation declares.
    pub unmanaged: String,
    /// The UID in its marker, for a kind that has one.
    pub marker: Option<String>,
}

pub trait Subject: Managed {
    const NAMES: &[&str];
    /// Whether an object that a stranger makes is known not to be ours.
    const TELLS_STRANGERS_APART: bool = true;

    /// The fields of a spec besides `connectionRef`. Variants differ only in what is mutable.
    fn fields(name: &str, variant: usize) -> Value;

    fn add_cloud_fields(_fields: &mut Value, _variant: usize) {}

    fn objects(state: &State) -> BTreeMap<ObjectId, Object>;

    fn matches(spec: &Self::Spec, object: &ObjectId, state: &State) -> bool;

    /// Whether the object cannot become what the spec describes.
    fn is_incompatible(_: &Self::Spec, _: &ObjectId, _: &State) -> bool {
        false
    }

    /// Whether Temporal would refuse to delete it.
    fn is_protected(_: &Self::Spec, _: &ObjectId, _: &State) -> bool {
        false
    }

    /// Whether another resource may hold up its deletion.
    fn is_needed(_: &ObjectId, _: &Base) -> bool {
        false
    }

    /// Whether the Service can delete such an object at all.
    fn is_removable(_: &State) -> bool {
        true
    }

    /// A stranger makes the object, or changes it if it exists.
    fn meddle(object: &ObjectId, state: &mut State, random: &mut Rng);

    fn destroy(object: &ObjectId, state: &mut State);
}

/// In the simulation a Namespace resource has the name of its Temporal namespace.
pub fn object_of<K: Subject>(resource: &Resource<K>) -> ObjectId {
    let spec = resource.spec.as_ref().unwrap();
    ObjectId::of::<K>(
        K::object_name(&resource.meta, spec),
        K::common(spec).namespace,
    )
}

fn has_departing<K: Managed>(table: &Table<K>, namespace: &str) -> bool {
    table.all().iter().any(|resource| {
        let recorded = resource.status.claim.temporal_namespace.as_deref();
        resource.meta.deleting && recorded == Some(namespace)
    })
}

impl Subject for Namespace {
    const NAMES: &[&str] = &NAMESPACES;

    fn fields(_: &str, variant: usize) -> Value {
        json!({ "retention": ([None, Some("7d"), Some("48h")][variant % 3]) })
    }

    fn add_cloud_fields(fields: &mut Value, variant: usize) {
        let protection = [None, Some(false), Some(true)][variant % 3];
        fields["cloud"] =
            json!({ "regions": [it_tests::cloud::REGION], "deleteProtection": protection });
    }

    fn objects(state: &State) -> BTreeMap<ObjectId, Object> {
        let entries = state.namespaces.iter().map(|(name, held)| {
            let (unmanaged, marker) = (held.live.description.clone(), held.live.marker.uid.clone());
            (
                ObjectId::of::<Self>(name, None),
                Object {
                    serial: held.serial,
                    unmanaged,
                    marker,
                },
            )
        });
        entries.collect()
    }

    fn matches(spec: &Self::Spec, object: &ObjectId, state: &State) -> bool {
        let wanted = spec
            .retention
            .as_deref()
            .map(|text| duration::parse(text).unwrap());
        let held = state.namespaces.get(&object.name);
        held.is_some_and(|held| wanted.is_none_or(|wanted| wanted == held.live.retention))
    }

    fn is_protected(spec: &Self::Spec, object: &ObjectId, state: &State) -> bool {
        let declared = spec
            .cloud
            .as_ref()
            .and_then(|cloud| cloud.delete_protection);
        state.is_targeted(&object.name) || declared.unwrap_or(state.is_protected(&object.name))
    }

    fn is_needed(object: &ObjectId, base: &Base) -> bool {
        has_departing(&base.attributes, &object.name)
            || has_departing(&base.endpoints, &object.name)
            || has_departing(&base.schedules, &object.name)
    }

    fn meddle(object: &ObjectId, state: &mut State, random: &mut Rng) {
        let theirs = DesiredNamespace {
            name: object.name.clone(),
            retention: Some(DAY * 30),
            description: Some(format!("note {}", random.u8(..))),
            ..Default::default()
        };
        let marker = Marker {
            uid: (random.u8(..4) == 0).then(|| "another-cluster".into()),
            scope: None,
        };
        let made = state.create_namespace(&DesiredNamespace {
            marker,
            ..theirs.clone()
        });
        let _refused = made.or_else(|_| state.update_namespace(&theirs));
    }

    fn destroy(object: &ObjectId, state: &mut State) {
        let _refused = state.delete_namespace(&object.name);
    }
}

impl Subject for SearchAttribute {
    const NAMES: &[&str] = &["a", "b"];
    const TELLS_STRANGERS_APART: bool = false;

    fn fields(name: &str, _: usize) -> Value {
        json!({ "name": name, "type": "Keyword", "namespaceRef": { "name": NAMESPACES[0] } })
    }

    fn objects(state: &State) -> BTreeMap<ObjectId, Object> {
        let entries = state.attributes.iter().map(|((namespace, name), held)| {
            let object = Object {
                serial: held.serial,
                unmanaged: String::new(),
                marker: None,
            };
            (ObjectId::of::<Self>(name, Some(namespace)), object)
        });
        entries.collect()
    }

    fn matches(spec: &Self::Spec, object: &ObjectId, state: &State) -> bool {
        attribute_type(object, state) == Some(spec.kind)
    }

    fn is_removable(state: &State) -> bool {
        state.cloud.is_none()
    }

    fn is_needed(object: &ObjectId, base: &Base) -> bool {
        let schedules = base.schedules.all();
        let specs = schedules.iter().map(|held| held.spec.as_ref().unwrap());
        let mut used =
            specs.flat_map(|spec| spec.action.workflow.search_attributes.iter().flatten());
        used.any(|used| used.name == object.name)
    }

    fn is_incompatible(spec: &Self::Spec, object: &ObjectId, state: &State) -> bool {
        attribute_type(object, state).is_some_and(|held| held != spec.kind)
    }

    fn meddle(object: &ObjectId, state: &mut State, random: &mut Rng) {
        let kind = if random.bool() {
            AttributeType::Keyword
        } else {
            AttributeType::Int
        };
        let _refused =
            state.add_attributes(&object.namespace, &[(object.name.clone(), kind)].into());
    }

    fn destroy(object: &ObjectId, state: &mut State) {
        state
            .attributes
            .remove(&(object.namespace.clone(), object.name.clone()));
    }
}

fn attribute_type(object: &ObjectId, state: &State) -> Option<AttributeType> {
    state
        .attributes
        .get(&(object.namespace.clone(), object.name.clone()))
        .map(|held| held.live)
}

impl Subject for NexusEndpoint {
    const NAMES: &[&str] = &["api"];

    fn fields(name: &str, variant: usize) -> Value {
        let namespace = json!({ "name": NAMESPACES[variant % 2] });
        json!({ "name": name, "namespaceRef": namespace, "taskQueue": format!("queue-{variant}") })
    }

    fn objects(state: &State) -> BTreeMap<ObjectId, Object> {
        let entries = state.endpoints.iter().map(|(name, held)| {
            let unmanaged = held.live.description.clone().unwrap_or_default();
            (
                ObjectId::of::<Self>(name, None),
                Object {
                    serial: held.serial,
                    unmanaged,
                    marker: None,
                },
            )
        });
        entries.collect()
    }

    fn matches(spec: &Self::Spec, object: &ObjectId, state: &State) -> bool {
        let namespace = spec.namespace_ref.clone().unwrap().name;
        let wanted = Target::Worker {
            namespace,
            task_queue: spec.task_queue.clone().unwrap(),
        };
        state
            .endpoints
            .get(&object.name)
            .is_some_and(|held| held.live.target == Some(wanted))
    }

    fn meddle(object: &ObjectId, state: &mut State, random: &mut Rng) {
        let theirs = DesiredEndpoint {
            name: object.name.clone(),
            target: Target::External {
                url: "https://example.com".into(),
            },
            description: Some(format!("note {}", random.u8(..))),
            allowed_callers: None,
        };
        match state
            .endpoints
            .get(&object.name)
            .map(|held| held.live.clone())
        {
            Some(live) => state.update_endpoint(&theirs, &live).unwrap(),
            None => drop(state.create_endpoint(&theirs).unwrap()),
        }
    }

    fn destroy(object: &ObjectId, state: &mut State) {
        state.endpoints.remove(&object.name);
    }
}
