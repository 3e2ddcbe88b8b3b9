//! Which fields a manifest spells out. Omitting a field and declaring its default lead to the same
//! schedule, but only the second asks for what is there to go.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::ScheduleSpec;

/// Fields are named by their paths below `spec`, as in a `Change`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DeclaredFields {
    named: BTreeSet<String>,
    emptied: BTreeSet<String>,
}

impl DeclaredFields {
    pub(super) fn of(spec: &ScheduleSpec) -> Self {
        let mut declared = Self::default();
        declared.add_fields("", &json!(spec));
        declared
    }

    fn add_fields(&mut self, prefix: &str, value: &Value) {
        for (name, value) in value.as_object().into_iter().flatten() {
            let field = format!("{prefix}{name}");
            self.add_fields(&format!("{field}."), value);
            if *value == json!([]) || *value == json!({}) {
                self.emptied.insert(field.clone());
            }
            self.named.insert(field);
        }
    }

    pub(super) fn names(&self, field: &str) -> bool {
        self.named.contains(field)
    }

    /// Returns whether the field is declared as an empty list or map.
    pub(super) fn clears(&self, field: &str) -> bool {
        self.emptied.contains(field)
    }
}
