//! A schedule's payloads, memos and search attributes, on the wire.

use domain::schedule::{AttributeValue, AttributeValues, Memo, Payload};
use domain::search_attribute::AttributeType;
use proto::common::v1 as wire;

use crate::grpc::payload;

/// The metadata key for a search attribute's type.
const TYPE: &str = "type";

pub(super) fn to_wire(value: &Payload) -> wire::Payload {
    match value.is_set() {
        true => payload::from_json(value.to_string()),
        false => payload::null(),
    }
}

pub(super) fn from_wire(value: &wire::Payload) -> Payload {
    let json = payload::to_json(value).and_then(|text| Payload::parse(text).ok());
    json.unwrap_or(Payload::Unreadable)
}

pub(super) fn memo_to_wire(memo: &Memo) -> Option<wire::Memo> {
    let fields = memo
        .iter()
        .map(|(key, value)| (key.clone(), to_wire(value)));
    (!memo.is_empty()).then(|| wire::Memo {
        fields: fields.collect(),
    })
}

pub(super) fn memo_from_wire(memo: Option<wire::Memo>) -> Memo {
    let fields = memo.unwrap_or_default().fields.into_iter();
    fields
        .map(|(key, value)| (key, from_wire(&value)))
        .collect()
}

pub(super) fn attribute_to_wire(value: &AttributeValue) -> wire::Payload {
    let mut payload = to_wire(&value.payload);
    let kind = value.kind.map(|kind| kind.to_string().into_bytes());
    payload
        .metadata
        .extend(kind.map(|kind| (TYPE.to_owned(), kind)));
    payload
}

/// A value that `live` has too is sent as it is written there.
pub(super) fn attributes_to_wire(
    values: &AttributeValues,
    live: &AttributeValues,
) -> wire::SearchAttributes {
    let field = |(name, value): (&String, &AttributeValue)| {
        let unchanged = live.get(name).filter(|held| *held == value);
        (name.clone(), attribute_to_wire(unchanged.unwrap_or(value)))
    };
    wire::SearchAttributes {
        indexed_fields: values.iter().map(field).collect(),
    }
}

pub(super) fn attributes_from_wire(values: Option<wire::SearchAttributes>) -> AttributeValues {
    let value = |(name, payload): (String, wire::Payload)| {
        let named = payload.metadata.get(TYPE).map(Vec::as_slice);
        let kind = AttributeType::ALL
            .into_iter()
            .find(|kind| named == Some(kind.to_string().as_bytes()));
        (
            name,
            AttributeValue {
                kind,
                payload: from_wire(&payload),
            },
        )
    };
    values
        .unwrap_or_default()
        .indexed_fields
        .into_iter()
        .map(value)
        .collect()
}

/// Reads a schedule's search attributes, without those that the server adds for its own use.
pub(super) fn own_attributes_from_wire(values: Option<wire::SearchAttributes>) -> AttributeValues {
    let mut values = attributes_from_wire(values);
    values.retain(|name, _| {
        !name.starts_with("Temporal") && name != "BuildIds" && name != "BinaryChecksums"
    });
    values
}
