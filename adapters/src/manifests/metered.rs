//! Builds a value while it counts the memory that the value takes, so that a limit ends the parsing.

use std::cell::Cell;
use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::documents::{DEEPEST, LARGEST_EXPANSION};

/// A list may have twice the room that its items need, and a text has a block of its own.
const SIZE_OF_A_VALUE: usize = 96;
/// A mapping with one key already has room for eleven.
const SIZE_OF_A_MAPPING: usize = 640;

thread_local! {
    /// The bytes that are left. The readers of streams take a type, and so can be given no state.
    pub(super) static ROOM: Cell<usize> = const { Cell::new(0) };
}

pub(super) struct Metered(pub Value);

impl<'de> Deserialize<'de> for Metered {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        AtDepth(0).deserialize(from).map(Self)
    }
}

fn spend<E: Error>(bytes: usize) -> Result<(), E> {
    let left = ROOM.get().checked_sub(bytes).ok_or_else(|| {
        E::custom(format!(
            "the input expands to more than {} MiB; plan it in parts",
            LARGEST_EXPANSION >> 20
        ))
    })?;
    ROOM.set(left);
    Ok(())
}

#[derive(Clone, Copy)]
struct AtDepth(usize);

impl<'de> DeserializeSeed<'de> for AtDepth {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        if self.0 > DEEPEST {
            let cause = format!("it is nested more than {DEEPEST} deep");
            return Err(D::Error::custom(cause));
        }
        spend::<D::Error>(SIZE_OF_A_VALUE)?;
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for AtDepth {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        spend::<E>(text.len())?;
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut from: A) -> Result<Value, A::Error> {
        spend::<A::Error>(SIZE_OF_A_VALUE)?;
        let mut items = Vec::new();
        while let Some(item) = from.next_element_seed(Self(self.0 + 1))? {
            items.push(item);
        }
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut from: A) -> Result<Value, A::Error> {
        spend::<A::Error>(SIZE_OF_A_MAPPING)?;
        let mut fields = Map::new();
        while let Some(key) = from.next_key::<String>()? {
            spend::<A::Error>(SIZE_OF_A_VALUE + key.len())?;
            fields.insert(key, from.next_value_seed(Self(self.0 + 1))?);
        }
        Ok(Value::Object(fields))
    }
}
