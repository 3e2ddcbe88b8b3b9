//! What a version's metadata keeps of a gate run whose input came from a Secret. Anyone who may
//! read the Temporal namespace can read a run's input, so the run itself is deleted.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::status::RunStatus;
use crate::json::Shape;
use crate::names::cut;

/// A record's key in the metadata is this, followed by the key of the run.
pub const KEY_PREFIX: &str = "temporal.io/gate/";

const LONGEST_ERROR: usize = 1000;
/// An input value shorter than this is not redacted, as that would garble an error's words.
const SHORTEST_SECRET: usize = 3;

/// The record of a gate run in a version's metadata. Its encoding is stored, and must not change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state")]
pub enum GateRecord {
    /// This is written before the run starts, so that the run is deleted whatever becomes of the spec.
    Started,
    /// The run was still open when nothing needed it any more. The build may run the gate again.
    Abandoned,
    Ended {
        #[serde(rename = "runID")]
        run_id: String,
        status: RunStatus,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        error: String,
    },
}

/// Why a run did not complete. It has no `Debug`, as both fields may hold a secret.
#[derive(Clone, Default)]
pub struct GateFailure {
    pub message: String,
    /// The argument that the run was started with.
    pub input: Vec<u8>,
}

impl GateFailure {
    /// Returns the message of a run whose input is no secret.
    pub fn unredacted(&self) -> String {
        cut(&self.message, LONGEST_ERROR).into()
    }

    /// Returns the message, without any value of the input that it repeats.
    pub fn redacted(&self) -> String {
        // An open run with no error must not seem to have a hidden one.
        if self.message.is_empty() {
            return String::new();
        }
        if Shape::of(&self.input).check(Shape::SPEC).is_err() {
            return "The error is not shown, as the input is too large to redact from it.".into();
        }
        let mut secrets = Vec::new();
        match serde_json::from_slice::<Value>(&self.input) {
            Ok(input) => collect_values(&input, &mut secrets),
            Err(_) if self.input.is_empty() => {}
            Err(_) => {
                return "The error is not shown, as binary input cannot be redacted from it."
                    .into();
            }
        }
        secrets.push(String::from_utf8_lossy(&self.input).trim().to_owned());
        secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
        // A short value may be part of a long one, which would then no longer be found.
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        let hidden = secrets.iter().fold(self.message.clone(), |text, secret| {
            text.replace(secret, "***")
        });
        cut(&hidden, LONGEST_ERROR).into()
    }
}

fn collect_values(input: &Value, values: &mut Vec<String>) {
    match input {
        Value::String(text) => {
            let escaped = input.to_string();
            values.push(escaped.trim_matches('"').into());
            values.push(text.clone());
        }
        Value::Number(number) => values.push(number.to_string()),
        Value::Array(items) => items.iter().for_each(|item| collect_values(item, values)),
        Value::Object(fields) => fields
            .values()
            .for_each(|field| collect_values(field, values)),
        Value::Null | Value::Bool(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_stored_format_is_pinned() {
        let ended = GateRecord::Ended {
            run_id: "r1".into(),
            status: RunStatus::Failed,
            error: "no".into(),
        };
        assert_eq!(
            json!([GateRecord::Started, GateRecord::Abandoned, ended]),
            json!([
                {"state": "Started"},
                {"state": "Abandoned"},
                {"state": "Ended", "runID": "r1", "status": "Failed", "error": "no"},
            ])
        );
    }

    #[test]
    fn an_error_does_not_repeat_a_field_of_binary_input() {
        let failure = GateFailure {
            message: "token s3cret has expired".into(),
            input: b"\x0a\x06s3cret\x10\x02".to_vec(),
        };
        assert!(!failure.redacted().contains("s3cret"));
    }

    #[test]
    fn an_error_does_not_repeat_the_input() {
        let input =
            json!({"user": "ada", "keys": ["ada-s3cret", "two\nlines"], "pin": 4711, "n": 1});
        let cases = [
            ("1 check failed", "1 check failed"),
            ("ada-s3cret is not for ada", "*** is not for ***"),
            ("{'pin': 4711}", "{'pin': ***}"),
            ("two\nlines, or two\\nlines", "***, or ***"),
            (&format!("bad input {input}"), "bad input ***"),
            (&"é".repeat(5000), cut(&"é".repeat(5000), LONGEST_ERROR)),
        ]
        .map(|(message, expected)| (message.to_owned(), expected.to_owned()));
        for (message, expected) in cases {
            let input = input.to_string().into_bytes();
            assert_eq!(GateFailure { message, input }.redacted(), expected);
        }
    }

    #[test]
    fn a_run_with_encoded_input_and_no_error_shows_none() {
        let healthy = GateFailure {
            message: String::new(),
            input: vec![0xff],
        };
        assert_eq!(healthy.redacted(), "");
    }
}
