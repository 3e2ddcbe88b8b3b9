//! The values in a schedule's input, memos and search attributes, compared by meaning.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use jiff::SignedDuration;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::field::{Flaw, at, each};
use super::spec::AttributeSpec;
use crate::json::Shape;
use crate::lifecycle::Changes;
use crate::search_attribute::{AttributeType, Attributes};

/// A float keeps this many digits for certain.
const EXACT_DIGITS: usize = 15;

#[derive(Clone, Debug)]
pub enum Payload {
    /// The text is sent as it was written, so that no number loses a digit.
    Json { text: String, value: Value },
    /// An object, or a list of more than strings. Parsed, it would take a hundred times its text,
    /// so it is compared by `meaning`, a spelling that equal values share.
    Compound { text: String, meaning: String },
    /// The payload is encrypted, binary or stored elsewhere. No manifest can declare its equal.
    Unreadable,
}

pub type Memo = BTreeMap<String, Payload>;

impl Payload {
    pub fn parse(text: &str) -> Result<Self, String> {
        let not_json = |error| {
            format!("it is not JSON ({error}); a string needs its own quotes, as in '\"text\"'")
        };
        let text = text.trim().to_owned();
        if Shape::of(&text).check(Shape::SPEC).is_err() {
            // Temporal returns the text that it was given, so ours still compares as equal.
            serde_json::from_str::<IgnoredAny>(&text).map_err(not_json)?;
            let meaning = text.clone();
            return Ok(Self::Compound { text, meaning });
        }
        let value: Value = serde_json::from_str(&text).map_err(not_json)?;
        let is_flat = match &value {
            Value::Array(items) => items.iter().all(Value::is_string),
            other => !other.is_object(),
        };
        Ok(if is_flat {
            Self::Json { text, value }
        } else {
            let meaning = value.to_string();
            Self::Compound { text, meaning }
        })
    }

    pub fn string(text: &str) -> Self {
        let value = Value::from(text);
        Self::Json {
            text: value.to_string(),
            value,
        }
    }

    pub fn is_readable(&self) -> bool {
        !matches!(self, Self::Unreadable)
    }

    /// Whether the payload is readable, and holds something.
    pub fn is_set(&self) -> bool {
        self.is_readable() && self.value() != Some(&Value::Null)
    }

    /// Returns a scalar or a list of strings, which is all that a search attribute can hold.
    fn value(&self) -> Option<&Value> {
        match self {
            Self::Json { value, .. } => Some(value),
            Self::Compound { .. } | Self::Unreadable => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.value()?.as_str()
    }

    pub(super) fn text(&self) -> Option<String> {
        self.is_readable().then(|| self.to_string())
    }
}

impl PartialEq for Payload {
    fn eq(&self, other: &Self) -> bool {
        let is_same = match (self, other) {
            (Self::Json { value: a, .. }, Self::Json { value: b, .. }) => a == b,
            (Self::Compound { meaning: a, .. }, Self::Compound { meaning: b, .. }) => a == b,
            _ => !self.is_readable() && !other.is_readable(),
        };
        is_same && long_numbers(self) == long_numbers(other)
    }
}

/// Parsing rounds long numbers, so their digits are compared too.
fn long_numbers(payload: &Payload) -> BTreeSet<&str> {
    let (Payload::Json { text, .. } | Payload::Compound { text, .. }) = payload else {
        return BTreeSet::new();
    };
    let numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.');
    numbers
        .filter(|number| number.len() > EXACT_DIGITS)
        .collect()
}

impl Display for Payload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Json { text, .. } | Self::Compound { text, .. } => text,
            Self::Unreadable => "(encrypted or binary)",
        })
    }
}

#[derive(Clone, Debug)]
pub struct AttributeValue {
    /// This is `None` if Temporal does not give the type.
    pub kind: Option<AttributeType>,
    pub payload: Payload,
}

pub type AttributeValues = BTreeMap<String, AttributeValue>;

impl AttributeValue {
    fn from_spec(spec: &AttributeSpec) -> Result<Self, String> {
        let payload = Payload::parse(&spec.value)?;
        let fits = payload.value().is_some_and(|value| match spec.kind {
            AttributeType::Bool => value.is_boolean(),
            AttributeType::Datetime => time(value).is_some(),
            AttributeType::Double => value.is_number(),
            AttributeType::Int => value.is_i64(),
            AttributeType::Keyword | AttributeType::Text => value.is_string(),
            AttributeType::KeywordList => value
                .as_array()
                .is_some_and(|items| items.iter().all(Value::is_string)),
        });
        if !fits {
            return Err(format!(
                "the value of {} is not JSON of the type {}",
                spec.name, spec.kind
            ));
        }
        Ok(Self {
            kind: Some(spec.kind),
            payload,
        })
    }

    /// Temporal takes both `null` and an empty list to mean that the attribute has no value.
    fn is_empty(&self) -> bool {
        let value = self.payload.value();
        value.is_some_and(|value| value.is_null() || value.as_array().is_some_and(Vec::is_empty))
    }

    /// Returns the value as a manifest spells it. An SDK's untyped attributes are lists of one,
    /// whatever their type, and Temporal also takes one string for a KeywordList.
    fn spelt_as(&self, kind: Option<AttributeType>) -> Payload {
        let text = self.payload.to_string();
        let respelt = match kind {
            None => None,
            Some(AttributeType::KeywordList) if self.is_empty() => Some("[]".to_owned()),
            Some(AttributeType::KeywordList) => self.payload.as_str().map(|_| format!("[{text}]")),
            Some(_) => (text.strip_prefix('['))
                .and_then(|rest| rest.strip_suffix(']'))
                .map(str::to_owned),
        };
        let parsed = respelt.and_then(|text| Payload::parse(&text).ok());
        parsed.unwrap_or_else(|| self.payload.clone())
    }
}

fn time(value: &Value) -> Option<SignedDuration> {
    crate::time::since_epoch(value.as_str()?)
}

/// The type belongs to the namespace and no update can change it, so it only guides the reading.
impl PartialEq for AttributeValue {
    fn eq(&self, other: &Self) -> bool {
        let kind = self.kind.or(other.kind);
        let (ours, theirs) = (self.spelt_as(kind), other.spelt_as(kind));
        let same_meaning = match (kind, ours.value().zip(theirs.value())) {
            (Some(AttributeType::Double), Some((a, b))) => {
                a.is_number() && a.as_f64() == b.as_f64()
            }
            (Some(AttributeType::Datetime), Some((a, b))) => {
                time(a).is_some() && time(a) == time(b)
            }
            _ => false,
        };
        same_meaning || ours == theirs
    }
}

impl Display for AttributeValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.payload.fmt(f)
    }
}

pub(super) fn read_memo(field: &str, memo: &BTreeMap<String, String>) -> Result<Memo, Flaw> {
    let entry = |(key, text): (&String, &String)| {
        let payload = Payload::parse(text).map_err(|cause| at(&format!("{field}.{key}"), cause))?;
        Ok((key.clone(), payload))
    };
    memo.iter().map(entry).collect()
}

pub(super) fn read_attributes(
    field: &str,
    specs: &[AttributeSpec],
) -> Result<AttributeValues, Flaw> {
    let values: AttributeValues = each(field, specs, |spec| {
        Ok((spec.name.clone(), AttributeValue::from_spec(spec)?))
    })?;
    if values.len() < specs.len() {
        return Err(at(field, "a name is given twice"));
    }
    Ok(values)
}

/// An update passes the schedule's own attributes through a float, so a larger Int never settles.
pub(super) fn read_own_attributes(specs: &[AttributeSpec]) -> Result<AttributeValues, Flaw> {
    let values = read_attributes("searchAttributes", specs)?;
    for (name, value) in &values {
        let number = value.payload.value().and_then(Value::as_i64);
        if value.kind == Some(AttributeType::Int)
            && number.is_some_and(|number| number.unsigned_abs() > 1 << 53)
        {
            let cause = format!(
                "Temporal would round the value of {name}, which is beyond 2^53; use a Keyword"
            );
            return Err(at("searchAttributes", cause));
        }
    }
    Ok(values)
}

/// Returns `None` if a manifest cannot hold one of the values.
pub(super) fn write_memo(memo: &Memo) -> Option<BTreeMap<String, String>> {
    memo.iter()
        .map(|(key, payload)| Some((key.clone(), payload.text()?)))
        .collect()
}

/// Returns `None` if a manifest cannot hold one of the values.
pub(super) fn write_attributes(
    values: &AttributeValues,
    registered: &Attributes,
) -> Option<Vec<AttributeSpec>> {
    let mut specs = Vec::new();
    for (name, value) in values {
        let kind = value.kind.or(registered.get(name).copied().flatten());
        // A manifest says that any other type has no value by omitting it.
        if value.is_empty() && kind != Some(AttributeType::KeywordList) {
            continue;
        }
        let spec = AttributeSpec {
            name: name.clone(),
            kind: kind?,
            value: value.spelt_as(kind).text()?,
        };
        AttributeValue::from_spec(&spec).ok()?;
        specs.push(spec);
    }
    Some(specs)
}

/// Returns `None`, which leaves them all unmanaged, if a manifest may not declare one of the values.
pub(super) fn write_own_attributes(
    values: &AttributeValues,
    registered: &Attributes,
) -> Option<Vec<AttributeSpec>> {
    write_attributes(values, registered).filter(|specs| read_own_attributes(specs).is_ok())
}

/// An attribute with no value is the same as one that is absent.
pub(super) fn compare_attributes(
    changes: &mut Changes,
    field: &str,
    live: &AttributeValues,
    wanted: &AttributeValues,
) {
    let [live, wanted] = [live, wanted].map(|values| {
        let mut values = values.clone();
        values.retain(|_, value| !value.is_empty());
        values
    });
    compare_entries(changes, field, &live, &wanted);
}

pub(super) fn compare_entries<T: PartialEq + Display>(
    changes: &mut Changes,
    field: &str,
    live: &BTreeMap<String, T>,
    wanted: &BTreeMap<String, T>,
) {
    for key in live.keys().chain(wanted.keys()).collect::<BTreeSet<_>>() {
        changes.compare_payload(&format!("{field}.{key}"), live.get(key), wanted.get(key));
    }
}
