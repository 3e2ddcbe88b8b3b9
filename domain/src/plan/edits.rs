//! The fields in which two specs differ.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};

use crate::lifecycle::Change;

pub fn edits<T: Serialize>(old: &T, new: &T) -> Vec<Change> {
    let mut changes = Vec::new();
    compare("", &json!(old), &json!(new), &mut changes);
    changes
}

fn compare(field: &str, old: &Value, new: &Value, changes: &mut Vec<Change>) {
    match (old, new) {
        _ if old == new => {}
        (Value::Object(before), Value::Object(after)) => {
            for name in BTreeSet::from_iter(before.keys().chain(after.keys())) {
                let below = format!("{field}.{name}");
                compare(
                    below.trim_start_matches('.'),
                    &old[name],
                    &new[name],
                    changes,
                );
            }
        }
        (Value::Array(before), Value::Array(after)) => {
            for index in 0..before.len().max(after.len()) {
                compare(
                    &format!("{field}[{index}]"),
                    &old[index],
                    &new[index],
                    changes,
                );
            }
        }
        _ => changes.push(Change {
            field: field.to_owned(),
            from: shown(old),
            to: shown(new),
        }),
    }
}

fn shown(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        _ => value.to_string(),
    }
}
