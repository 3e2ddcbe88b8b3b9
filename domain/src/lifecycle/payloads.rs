//! What is said of the payloads in Temporal. They may be private, so no live one is ever shown.

use std::fmt::Display;

use super::{Change, Changes};
use crate::problem::Problem;
use crate::reason::Reason;

const NOT_SHOWN: &str = "(differs, not shown)";

impl Changes {
    /// Notes that a payload differs, with the manifest's value alone. `None` is no payload.
    pub(crate) fn compare_payload<T: PartialEq + Display>(
        &mut self,
        field: &str,
        live: Option<T>,
        wanted: Option<T>,
    ) {
        if live != wanted {
            self.0.push(Change {
                field: field.to_owned(),
                from: live.map(|_| NOT_SHOWN.to_owned()).unwrap_or_default(),
                to: wanted.map(|value| value.to_string()).unwrap_or_default(),
            });
        }
    }
}

/// Returns the refusal to overwrite payloads that we cannot read. `remedy` is a whole sentence.
pub(crate) fn incomparable(fields: &str, remedy: &str) -> Problem {
    let message = format!(
        "What Temporal holds for {fields} is encrypted or not plain JSON, so it cannot be compared \
         with what the manifest declares, and nothing is updated. {remedy}"
    );
    Problem::persistent(Reason::PayloadUnreadable, message)
}
