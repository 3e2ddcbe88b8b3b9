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
        (is_about_edits && guarded(text, old) != guarded(text, new)).then(|| message.to_owned())
    });
    broken.or_else(|| {
        let mut fields = schema["properties"].as_object()?.iter();
        fields.find_map(|(name, field)| refusal(field, &old[name], &new[name]))
    })
}

/// Returns the parts of a value that a rule compares: the fields of `oldSelf` that it names, or
/// else the whole.
fn guarded<'a>(rule: &str, value: &'a Value) -> Vec<&'a Value> {
    let after = rule.split("oldSelf.").skip(1);
    let names = after.filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphanumeric()).next());
    let mut parts = Vec::from_iter(names.map(|name| &value[name]));
    if parts.is_empty() {
        return vec![value];
    }
    parts.retain(|part| !part.is_null());
    parts.dedup();
    parts
}
