//! Finds the edits that a CRD's rules on immutable fields refuse.

use serde_json::Value;

/// Returns the message of the first rule that the edit breaks. As in the API server, a rule holds
/// only where both sides have the field that it is on.
pub(super) fn refusal(schema: &Value, old: &Value, new: &Value) -> Option<String> {
    if old == new || old.is_null() || new.is_null() {
        return None;
    }
    let mut rules = schema["x-kubernetes-validations"]
        .as_array()
        .into_iter()
        .flatten();
    let broken = rules.find_map(|rule| {
        let (text, message) = (rule["rule"].as_str()?, rule["message"].as_str()?);
        let is_about_edits = text.contains("oldSelf") && message.contains("immutable");
        (is_about_edits && differs(text, old, new)).then(|| message.to_owned())
    });
    broken.or_else(|| {
        let mut fields = schema["properties"].as_object()?.iter();
        fields.find_map(|(name, field)| refusal(field, &old[name], &new[name]))
    })
}

/// A rule that only asks whether the old value has a field lets that field's value change.
fn differs(rule: &str, old: &Value, new: &Value) -> bool {
    let (old, new) = (guarded(rule, old), guarded(rule, new));
    if rule.matches("oldSelf").count() == rule.matches("has(oldSelf.").count() {
        return old.len() != new.len();
    }
    old != new
}

/// Returns the parts of a value that a rule compares: the fields of `oldSelf` that it names, or
/// else the whole.
fn guarded<'a>(rule: &str, value: &'a Value) -> Vec<&'a Value> {
    let after = rule.split("oldSelf.").skip(1);
    // A field whose name CEL reserves is written like `__namespace__`.
    let names = after.filter_map(|rest| {
        let mut words = rest
            .trim_start_matches('_')
            .split(|c: char| !c.is_ascii_alphanumeric());
        words.next()
    });
    let mut parts = Vec::from_iter(names.map(|name| &value[name]));
    if parts.is_empty() {
        return vec![value];
    }
    parts.retain(|part| !part.is_null());
    parts.dedup();
    parts
}

#[cfg(test)]
mod tests {
    use domain::task_queue::TaskQueue;
    use serde_json::{from_value, json};

    use crate::manifests::Admission;

    #[test]
    fn the_place_of_a_connection_and_the_form_of_a_namespace_are_immutable() {
        let admission = Admission::default();
        let old = json!({"connectionRef": {"name": "c"}, "namespaceRef": {"name": "n"}, "taskQueue": "q"});
        let refusal = |field: &str, value| {
            let mut new = old.clone();
            new[field] = value;
            let (old, new) = (from_value(old.clone()).unwrap(), from_value(new).unwrap());
            admission.refusal_of_edit::<TaskQueue>(&old, &new).unwrap()
        };
        let moved = refusal(
            "connectionRef",
            json!({"name": "c", "namespace": "platform"}),
        );
        assert!(moved.contains("connectionRef.namespace"), "{moved}");
        assert!(refusal("namespaceRef", json!(null)).contains("temporalNamespace"));
        assert!(!refusal("namespaceRef", json!({"name": "m"})).contains("temporalNamespace"));
    }
}
