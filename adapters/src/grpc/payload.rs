//! Payloads, as the SDKs' default converter writes them.

use proto::common::v1::Payload;

const ENCODING: &str = "encoding";
const MESSAGE_TYPE: &str = "messageType";
const JSON: &[u8] = b"json/plain";
const NULL: &[u8] = b"binary/null";

/// `json` must hold one JSON value.
pub(crate) fn from_json(json: impl Into<Vec<u8>>) -> Payload {
    let metadata = [(ENCODING.to_owned(), JSON.to_vec())].into();
    Payload {
        metadata,
        data: json.into(),
        ..Default::default()
    }
}

/// `data` must already be in this encoding.
pub(crate) fn labelled(data: &[u8], encoding: &str, message_type: Option<&str>) -> Payload {
    let labels = [(ENCODING, Some(encoding)), (MESSAGE_TYPE, message_type)].into_iter();
    let metadata =
        labels.filter_map(|(key, value)| Some((key.to_owned(), value?.as_bytes().to_vec())));
    Payload {
        metadata: metadata.collect(),
        data: data.to_vec(),
        ..Default::default()
    }
}

/// The SDKs give null an encoding of its own.
pub fn null() -> Payload {
    Payload {
        metadata: [(ENCODING.to_owned(), NULL.to_vec())].into(),
        ..Default::default()
    }
}

/// Returns `None` if the payload is not encoded as JSON, or if its data is stored elsewhere.
pub fn to_json(payload: &Payload) -> Option<&str> {
    match payload.metadata.get(ENCODING)?.as_slice() {
        _ if !payload.external_payloads.is_empty() => None,
        JSON => str::from_utf8(&payload.data).ok(),
        NULL => Some("null"),
        _ => None,
    }
}

pub(crate) fn from_text(text: &str) -> Payload {
    from_json(serde_json::Value::from(text).to_string())
}

/// Decodes a JSON string, or returns `None`. Compare the result, as writers escape differently.
pub fn to_text(payload: &Payload) -> Option<String> {
    serde_json::from_str(to_json(payload)?).ok()
}

/// Works as `to_text` does, but reads a missing or empty payload as the empty text.
pub(crate) fn to_description(payload: Option<Payload>) -> Option<String> {
    let payload = payload.filter(|payload| !payload.data.is_empty());
    payload.as_ref().map_or(Some(String::new()), to_text)
}

/// Whether the payload is as an SDK's converter wrote it, so that no codec has encoded it.
pub(crate) fn is_plain(payload: &Payload) -> bool {
    matches!(
        payload.metadata.get(ENCODING).map(Vec::as_slice),
        Some(
            b"json/plain"
                | b"json/protobuf"
                | b"binary/null"
                | b"binary/plain"
                | b"binary/protobuf"
        )
    )
}

/// Whether a codec may have written the payload. One with no metadata tells no codec how to read it.
pub(crate) fn is_encoded(payload: &Payload) -> bool {
    !payload.metadata.is_empty() && !is_plain(payload)
}
