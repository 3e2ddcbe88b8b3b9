//! Between the API server's JSON and the domain's resources. No spec or status can fail it.

use std::collections::BTreeMap;
use std::fmt;

use domain::json::Shape;
use domain::resource::{ARGO_CD_TRACKING, Kind, Meta, Resource};
use domain::time::{LATEST_TIME, since_epoch};
use kube::api::{DynamicObject, ObjectMeta};
use serde::Deserializer;
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::object::Object;
use super::watch::key_of;

/// Decodes an object from a user's file, whose metadata is expected to be valid throughout.
pub fn manifest<K: Kind>(object: DynamicObject) -> Resource<K> {
    let field = |name| object.data.get(name).cloned().unwrap_or_default();
    Resource {
        spec: spec::<K>(&field("spec").to_string()),
        status: leniently(&field("status")),
        meta: meta(object.metadata),
    }
}

/// Decodes an object that the API server has sent. It fails only if the metadata is malformed.
pub fn document<K: Kind>(object: Value) -> Result<Resource<K>, serde_json::Error> {
    serde_json::from_value(object).map(manifest)
}

pub(super) fn resource<K: Kind>(object: Object) -> Resource<K> {
    let text = object.spec.as_ref().map_or("null", |raw| raw.get());
    Resource {
        spec: spec::<K>(text),
        status: leniently(&object.status),
        meta: meta(object.metadata),
    }
}

fn spec<K: Kind>(text: &str) -> Result<K::Spec, String> {
    let most = match K::GROUP {
        domain::WORKER_GROUP => Shape::WORKER_SPEC,
        _ => Shape::SPEC,
    };
    let shape = Shape::of(text);
    (shape.check(most)).or_else(|_| shape.without(gate_input(text)).check(most))?;
    let mut json = serde_json::Deserializer::from_str(text);
    serde_path_to_error::deserialize(&mut json).map_err(|error| {
        if error.path().to_string().starts_with("credentials") {
            return format!("{}: not valid", error.path());
        }
        // The position is in the API server's text, which the user never sees.
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map(|(cause, _)| cause);
        cause.unwrap_or(&message).to_owned()
    })
}

/// Finds a worker's gate input, which stays text and so may be of any size.
fn gate_input(spec: &str) -> Option<&RawValue> {
    field(field(field(spec, "rollout")?.get(), "gate")?.get(), "input")
}

/// Finds a field of a JSON object, and parses no value.
pub(crate) fn field<'a>(object: &'a str, name: &str) -> Option<&'a RawValue> {
    struct Find<'n>(&'n str);

    impl<'de> Visitor<'de> for Find<'_> {
        type Value = Option<&'de RawValue>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<M: MapAccess<'de>>(self, mut fields: M) -> Result<Self::Value, M::Error> {
            let mut found = None;
            while let Some((name, value)) = fields.next_entry::<String, _>()? {
                found = found.or((name == self.0).then_some(value));
            }
            Ok(found)
        }
    }

    let mut json = serde_json::Deserializer::from_str(object);
    json.deserialize_map(Find(name)).ok()?
}

pub(crate) fn managed_fields(object: &str) -> Option<&RawValue> {
    field(field(object, "metadata")?.get(), "managedFields")
}

fn meta(meta: ObjectMeta) -> Meta {
    let key = key_of(&meta);
    let ours = |all: Option<BTreeMap<String, String>>| {
        let all = all.into_iter().flatten();
        all.filter(|(name, _)| name.starts_with("temporal.") || name == ARGO_CD_TRACKING)
            .collect()
    };
    Meta {
        key,
        uid: meta.uid.unwrap_or_default(),
        resource_version: meta.resource_version.unwrap_or_default(),
        generation: meta.generation.unwrap_or_default(),
        created: meta
            .creation_timestamp
            .map(|time| time.0)
            .unwrap_or_default(),
        deleting: meta.deletion_timestamp.is_some(),
        deleted_at: meta.deletion_timestamp.map(|time| time.0),
        finalizers: meta.finalizers.unwrap_or_default(),
        owners: meta.owner_references.unwrap_or_default(),
        annotations: ours(meta.annotations),
        labels: ours(meta.labels),
    }
}

/// Skips what it cannot decode, so that one bad field does not lose the recorded ownership.
fn leniently<T: DeserializeOwned + Default>(status: &Value) -> T {
    T::deserialize(status).unwrap_or_else(|_| {
        let mut readable = Value::Object(Map::new());
        for (name, value) in status.as_object().into_iter().flatten() {
            let mut wider = readable.clone();
            wider[name] = value.clone();
            bring_times_in_range(&mut wider[name]);
            if T::deserialize(&wider).is_ok() {
                readable = wider;
            }
        }
        T::deserialize(&readable).unwrap_or_default()
    })
}

/// No patch of ours removes a time that we never read, so it would hide the rest of its field for ever.
fn bring_times_in_range(value: &mut Value) {
    let is_late = |text: &str| since_epoch(text) > Some(LATEST_TIME.as_duration());
    match value {
        Value::String(text) if is_late(text.as_str()) => *text = LATEST_TIME.to_string(),
        Value::Array(items) => items.iter_mut().for_each(bring_times_in_range),
        Value::Object(fields) => fields.values_mut().for_each(bring_times_in_range),
        _ => {}
    }
}

/// Returns the JSON merge patch that turns `old` into `new`. It leaves alone what neither has, such
/// as fields that another release stored.
pub(crate) fn merge_patch(old: &Value, new: Value) -> Value {
    let (Some(old), Value::Object(fields)) = (old.as_object(), &new) else {
        return new;
    };
    let removed = old.keys().filter(|name| !fields.contains_key(*name));
    let mut patch: Map<_, _> = removed.map(|name| (name.clone(), Value::Null)).collect();
    for (name, value) in fields
        .iter()
        .filter(|(name, value)| old.get(*name) != Some(value))
    {
        patch.insert(
            name.clone(),
            merge_patch(old.get(name).unwrap_or(&Value::Null), value.clone()),
        );
    }
    Value::Object(patch)
}

#[cfg(test)]
mod tests {
    use domain::lifecycle::Ownership;
    use domain::namespace::Namespace;
    use serde_json::json;

    use super::*;

    #[test]
    fn what_can_be_read_of_a_damaged_resource_is_kept() {
        let object = json!({
            "metadata": {"name": "a", "annotations": {"temporal.io/x": "1", "other": "2"}},
            "spec": {"connectionRef": {"name": 7}},
            "status": {"conditions": "nonsense", "ownership": "Created"},
        });
        let resource = resource::<Namespace>(serde_json::from_value(object).unwrap());
        assert!(
            resource
                .spec
                .unwrap_err()
                .starts_with("connectionRef.name: invalid type")
        );
        assert_eq!(resource.status.claim.ownership, Some(Ownership::Created));
        assert_eq!(resource.meta.annotations.len(), 1);
    }

    #[test]
    fn a_late_time_in_a_status_hides_nothing_beside_it() {
        type Status = BTreeMap<String, Vec<BTreeMap<String, jiff::Timestamp>>>;
        let times = json!({"late": "9999-12-31T23:59:59Z", "early": "1970-01-01T00:00:00Z"});
        let read: Status = leniently(&json!({"versions": [times]}));
        assert_eq!(read["versions"][0]["late"], LATEST_TIME);
        assert_eq!(read["versions"][0]["early"], jiff::Timestamp::UNIX_EPOCH);
    }

    #[test]
    fn a_spec_that_is_nested_too_deeply_spoils_only_itself() {
        let with_depth = |depth: usize| {
            let nest = "[".repeat(depth - 1) + &"]".repeat(depth - 1);
            let spec = format!(r#"{{"connectionRef": {{"name": "a"}}, "extra": {nest}}}"#);
            let object = format!(r#"{{"metadata": {{"name": "a"}}, "spec": {spec}}}"#);
            resource::<Namespace>(serde_json::from_str(&object).unwrap()).spec
        };
        with_depth(100).unwrap();
        for depth in [101, 10_000] {
            assert!(with_depth(depth).unwrap_err().contains("100 levels"));
        }
    }

    #[test]
    fn a_gate_input_may_be_of_any_size_and_the_rest_of_a_spec_may_not() {
        let many = json!(vec![json!({}); 20_000]);
        let decoded = |input: &Value, containers: &Value| {
            let options = json!({"connectionRef": {"name": "a"}, "temporalNamespace": "b"});
            let gate = json!({"workflowType": "Gate", "input": input});
            let fields = json!({
                "workerOptions": options,
                "rollout": {"strategy": "AllAtOnce", "gate": gate},
                "sunset": {},
                "template": {"spec": {"containers": containers}},
            });
            spec::<domain::workers::WorkerDeployment>(&fields.to_string())
        };
        let input = decoded(&many, &json!([]))
            .unwrap()
            .rollout
            .gate
            .unwrap()
            .input;
        assert_eq!(input.unwrap().as_str(), many.to_string());
        assert!(
            decoded(&json!(1), &many)
                .unwrap_err()
                .contains("3000 objects")
        );
    }

    #[test]
    fn a_patch_holds_only_the_difference() {
        let old = json!({"same": 1, "gone": 2, "inner": {"same": 1, "gone": 2}, "list": [1]});
        let new = json!({"same": 1, "added": 3, "inner": {"same": 1}, "list": [1, 2]});
        let patch = json!({"gone": null, "added": 3, "inner": {"gone": null}, "list": [1, 2]});
        assert_eq!(merge_patch(&old, new), patch);
    }
}
