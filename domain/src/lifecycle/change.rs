//! Differences between a spec and Temporal, field by field.

use std::fmt::Display;

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// The field's path below `spec`.
    pub field: String,
    pub from: String,
    pub to: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Changes(pub Vec<Change>);

impl Changes {
    /// Notes a difference, unless the field is omitted and so unmanaged.
    pub fn compare<T: PartialEq + Display>(&mut self, field: &str, live: T, wanted: Option<T>) {
        if let Some(wanted) = wanted.filter(|wanted| *wanted != live) {
            self.0.push(Change {
                field: field.into(),
                from: live.to_string(),
                to: wanted.to_string(),
            });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Lists only the names of the changed fields, because values can be long or private.
    pub fn fields(&self) -> String {
        self.0
            .iter()
            .map(|change| change.field.as_str())
            .collect::<Vec<_>>()
            .join(", ")
    }
}
