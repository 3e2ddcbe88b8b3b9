//! Writes a workflow's payloads over those that it has. One that already means what is wanted, or
//! that we cannot read, keeps its bytes.

use std::collections::BTreeMap;

use domain::schedule::{Payload, Workflow};
use ports::temporal::Result;
use prost::Message;

use super::values;
use crate::grpc::wire;

/// These are field numbers in `NewWorkflowExecutionInfo`.
pub(super) const INPUT: u32 = 4;
pub(super) const MEMO: u32 = 11;
const SEARCH_ATTRIBUTES: u32 = 12;
pub(super) const USER_METADATA: u32 = 14;
/// These are field numbers in `UserMetadata`.
pub(super) const SUMMARY: u32 = 1;
pub(super) const DETAILS: u32 = 2;
/// The one field of `Payloads`, `Memo` and `SearchAttributes`.
pub(super) const ITEMS: u32 = 1;
/// These are field numbers in an entry of a protobuf map.
const KEY: u32 = 1;
pub(super) const VALUE: u32 = 2;

/// `held` is the encoding of `live`.
pub(super) fn merge(held: &[u8], live: &Workflow, wanted: &Workflow) -> Result<Vec<u8>> {
    let mut merged = held.to_vec();
    if live.input != wanted.input {
        merged = edit_items(&merged, INPUT, |held| {
            Ok(arguments(&held, &live.input, &wanted.input))
        })?;
    }
    if live.memo != wanted.memo {
        merged = edit_items(&merged, MEMO, |held| {
            entries(held, &live.memo, &wanted.memo, values::to_wire)
        })?;
    }
    if live.attributes != wanted.attributes {
        merged = edit_items(&merged, SEARCH_ATTRIBUTES, |held| {
            entries(
                held,
                &live.attributes,
                &wanted.attributes,
                values::attribute_to_wire,
            )
        })?;
    }
    for (number, live, wanted) in [
        (SUMMARY, &live.summary, &wanted.summary),
        (DETAILS, &live.details, &wanted.details),
    ] {
        if live != wanted {
            let text = wanted.iter().map(encoded).collect();
            merged = wire::edit(&merged, USER_METADATA, |held| {
                wire::set_items(held, number, text)
            })?;
        }
    }
    Ok(merged)
}

fn encoded(payload: &Payload) -> Vec<u8> {
    values::to_wire(payload).encode_to_vec()
}

/// Edits the items of the message in this field. With none left, the field is unset.
fn edit_items(
    workflow: &[u8],
    number: u32,
    edit: impl FnOnce(Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>>,
) -> Result<Vec<u8>> {
    let held = wire::items(workflow, number)?.concat();
    let items = edit(wire::items(&held, ITEMS)?)?;
    if items.is_empty() {
        return wire::set_items(workflow, number, Vec::new());
    }
    wire::set_items(
        workflow,
        number,
        vec![wire::set_items(&held, ITEMS, items)?],
    )
}

fn arguments(held: &[Vec<u8>], live: &[Payload], wanted: &[Payload]) -> Vec<Vec<u8>> {
    let argument = |(index, wanted): (usize, &Payload)| match held.get(index) {
        Some(bytes) if live.get(index) == Some(wanted) => bytes.clone(),
        _ => encoded(wanted),
    };
    wanted.iter().enumerate().map(argument).collect()
}

fn entries<T: PartialEq>(
    held: Vec<Vec<u8>>,
    live: &BTreeMap<String, T>,
    wanted: &BTreeMap<String, T>,
    to_wire: fn(&T) -> proto::common::v1::Payload,
) -> Result<Vec<Vec<u8>>> {
    let mut by_key = BTreeMap::new();
    for entry in held {
        by_key.insert(wire::items(&entry, KEY)?.concat(), entry);
    }
    let entry = |(key, value): (&String, &T)| match by_key.remove(key.as_bytes()) {
        Some(entry) if live.get(key) == Some(value) => Ok(entry),
        _ => {
            let keyed = wire::set_items(&[], KEY, vec![key.clone().into_bytes()])?;
            wire::set_items(&keyed, VALUE, vec![to_wire(value).encode_to_vec()])
        }
    };
    wanted.iter().map(entry).collect()
}
