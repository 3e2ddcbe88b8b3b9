//! How a gate's argument is labelled, so that the worker's SDK picks the right converter.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::spec::Gate;
use crate::schema::rule;

const NEEDS_SOURCE: &str = "a binary encoding needs inputFrom";
const NEEDS_TYPE: &str = "the encoding binary/protobuf needs messageType";
const NEEDS_PROTOBUF: &str = "messageType needs the encoding json/protobuf or binary/protobuf";

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum GateEncoding {
    #[default]
    #[serde(rename = "json/plain")]
    Json,
    #[serde(rename = "binary/plain")]
    Binary,
    #[serde(rename = "json/protobuf")]
    ProtobufJson,
    #[serde(rename = "binary/protobuf")]
    Protobuf,
}

impl GateEncoding {
    pub(super) fn of(gate: &Gate) -> Result<Self, &'static str> {
        let encoding = gate.encoding.unwrap_or_default();
        if encoding.is_binary() && gate.input_from.is_none() {
            return Err(NEEDS_SOURCE);
        }
        match (encoding, &gate.message_type) {
            (Self::Protobuf, None) => Err(NEEDS_TYPE),
            (Self::Json | Self::Binary, Some(_)) => Err(NEEDS_PROTOBUF),
            _ => Ok(encoding),
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Json => "json/plain",
            Self::Binary => "binary/plain",
            Self::ProtobufJson => "json/protobuf",
            Self::Protobuf => "binary/protobuf",
        }
    }

    pub(super) fn is_binary(self) -> bool {
        matches!(self, Self::Binary | Self::Protobuf)
    }
}

pub(super) fn binary_has_source() -> Value {
    rule(
        "has(self.inputFrom) || !has(self.encoding) || \
         self.encoding == 'json/plain' || self.encoding == 'json/protobuf'",
        NEEDS_SOURCE,
    )
}

pub(super) fn protobuf_has_type() -> Value {
    rule(
        "has(self.messageType) || !has(self.encoding) || self.encoding != 'binary/protobuf'",
        NEEDS_TYPE,
    )
}

pub(super) fn type_is_of_protobuf() -> Value {
    rule(
        "!has(self.messageType) || (has(self.encoding) && \
         (self.encoding == 'json/protobuf' || self.encoding == 'binary/protobuf'))",
        NEEDS_PROTOBUF,
    )
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn an_encoding_is_sent_as_written_if_it_has_what_it_needs() {
        let (source, name) = (json!({"secretKeyRef": {"key": "k"}}), Some("shop.Probe"));
        let cases = [
            (None, None, false, Ok("json/plain")),
            (None, name, false, Err(NEEDS_PROTOBUF)),
            (Some("json/plain"), None, true, Ok("json/plain")),
            (Some("json/protobuf"), None, false, Ok("json/protobuf")),
            (Some("json/protobuf"), name, false, Ok("json/protobuf")),
            (Some("binary/plain"), None, true, Ok("binary/plain")),
            (Some("binary/plain"), None, false, Err(NEEDS_SOURCE)),
            (Some("binary/plain"), name, true, Err(NEEDS_PROTOBUF)),
            (Some("binary/protobuf"), name, true, Ok("binary/protobuf")),
            (Some("binary/protobuf"), name, false, Err(NEEDS_SOURCE)),
            (Some("binary/protobuf"), None, true, Err(NEEDS_TYPE)),
        ];
        for (encoding, message_type, has_source, expected) in cases {
            let written = json!({
                "workflowType": "Gate", "encoding": encoding, "messageType": message_type,
                "inputFrom": has_source.then_some(&source),
            });
            let gate: Gate = from_value(written).unwrap();
            let found = GateEncoding::of(&gate).map(GateEncoding::as_str);
            assert_eq!(found, expected, "{gate:?}");
        }
    }
}
