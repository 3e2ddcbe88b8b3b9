//! Schema fragments for durations and ranges. The code that reads a spec checks the same, for
//! values that never passed an API server.

use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use crate::schema::rule;

pub const DURATION: &str = concat!(
    "^[+]?(0|[0-9]{1,5}d|([0-9]{1,5}d)?",
    "(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$",
);

pub(super) fn duration(schema: &mut Schema) {
    schema.insert("maxLength".into(), 32.into());
    schema.insert("pattern".into(), DURATION.into());
}

/// CEL cannot multiply a duration, so one with days becomes a time since the epoch.
fn since_epoch(text: &str) -> String {
    let days = format!("{text}.indexOf('d')");
    format!(
        "timestamp({days} < 0 ? 0 : 86400 * int({text}.substring(0, {days}))) + \
         duration({text}.endsWith('d') ? '0s' : {text}.substring({days} + 1))"
    )
}

pub(super) fn at_least(field: &str, least: &str) -> Value {
    let value = since_epoch("self");
    rule(
        &format!("{value} >= timestamp(0) + duration('{least}')"),
        &format!("{field} must be at least {least}"),
    )
}

pub(super) fn offset_below_every() -> Value {
    let (offset, every) = (since_epoch("self.offset"), since_epoch("self.every"));
    rule(
        &format!("!has(self.offset) || {offset} < {every}"),
        "offset must be less than every",
    )
}

pub(super) fn ranges<const MIN: i32, const MAX: i32>(_: &mut SchemaGenerator) -> Schema {
    let number = |description: &str, minimum: i32, maximum: i32| {
        json_schema!({
            "description": description,
            "type": "integer",
            "format": "int32",
            "minimum": minimum,
            "maximum": maximum,
        })
    };
    json_schema!({
        "type": "array",
        "minItems": 1,
        "items": {
            "type": "object",
            "required": ["start"],
            "properties": {
                "start": number("The first value.", MIN, MAX),
                "end": number("The last value. `start` when omitted.", MIN, MAX),
                "step": number("The distance between values. 1 when omitted.", 1, i32::MAX),
            },
            "x-kubernetes-validations": [
                rule("!has(self.end) || self.end >= self.start", "end must not be below start"),
            ],
        },
    })
}
