//! Edits an encoded message without decoding it, since prost drops the fields it does not know.

use ports::temporal::{Fault, Result, TemporalError};
use prost::Message;
use prost::encoding::{DecodeContext, bytes, decode_key, skip_field};

pub fn decode<M: Message + Default>(encoded: &[u8]) -> Result<M> {
    M::decode(encoded).map_err(undecodable)
}

/// `encoded` with the fields of these numbers taken from `new`, where one that is unset is
/// cleared. Every other field is copied byte for byte.
pub fn replace(encoded: &[u8], numbers: &[u32], new: &impl Message) -> Result<Vec<u8>> {
    let mut merged = select(encoded, &|number| !numbers.contains(&number))?;
    merged.extend(select(&new.encode_to_vec(), &|number| {
        numbers.contains(&number)
    })?);
    Ok(merged)
}

/// Passes the message in this field through `edit`. An unset field counts as an empty message.
pub fn edit(
    encoded: &[u8],
    number: u32,
    edit: impl FnOnce(&[u8]) -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    // A message may come in parts, which read as one when joined.
    set_items(
        encoded,
        number,
        vec![edit(&items(encoded, number)?.concat())?],
    )
}

/// Returns the encoded messages in a repeated field.
pub fn items(encoded: &[u8], number: u32) -> Result<Vec<Vec<u8>>> {
    let field = select(encoded, &|found| found == number)?;
    let (mut rest, mut items) = (field.as_slice(), Vec::new());
    while !rest.is_empty() {
        let (_, wire_type) = decode_key(&mut rest).map_err(undecodable)?;
        bytes::merge_repeated(wire_type, &mut items, &mut rest, DecodeContext::default())
            .map_err(undecodable)?;
    }
    Ok(items)
}

pub(crate) fn set_items(encoded: &[u8], number: u32, items: Vec<Vec<u8>>) -> Result<Vec<u8>> {
    let mut merged = select(encoded, &|found| found != number)?;
    bytes::encode_repeated(number, &items, &mut merged);
    Ok(merged)
}

fn select(mut rest: &[u8], wanted: &dyn Fn(u32) -> bool) -> Result<Vec<u8>> {
    let mut selected = Vec::new();
    while !rest.is_empty() {
        let start = rest;
        let (number, wire_type) = decode_key(&mut rest).map_err(undecodable)?;
        skip_field(wire_type, number, &mut rest, DecodeContext::default()).map_err(undecodable)?;
        if wanted(number) {
            selected.extend(start.iter().take(start.len() - rest.len()));
        }
    }
    Ok(selected)
}

fn undecodable(error: prost::DecodeError) -> TemporalError {
    TemporalError::new(
        Fault::Unavailable,
        format!("The Service's answer cannot be read: {error}."),
    )
}

#[cfg(test)]
mod tests {
    use proto::nexus::v1::EndpointSpec;

    use super::*;
    use crate::grpc::payload;

    #[test]
    fn unknown_fields_survive_and_unset_ones_are_cleared() {
        let description = Some(payload::from_text("old"));
        let mut encoded = EndpointSpec {
            name: "a".into(),
            description,
            target: None,
        }
        .encode_to_vec();
        let unknown = [15 << 3, 7];
        encoded.extend(unknown);

        let new = EndpointSpec {
            name: "b".into(),
            ..Default::default()
        };
        let merged = replace(&encoded, &[1, 2], &new).unwrap();
        assert_eq!(decode::<EndpointSpec>(&merged).unwrap(), new);
        assert!(merged.starts_with(&unknown));
    }

    #[test]
    fn a_cut_message_is_an_error() {
        assert!(replace(&[1 << 3 | 2, 200, 1], &[2], &EndpointSpec::default()).is_err());
    }
}
