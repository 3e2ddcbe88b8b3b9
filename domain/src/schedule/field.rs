//! Reading and comparing one field of a schedule.

use std::fmt::Display;
use std::time::Duration;

use crate::duration;
use crate::lifecycle::{Change, Changes};

#[derive(Debug)]
pub(super) struct Flaw(pub String);

pub(super) fn at(field: &str, cause: impl Display) -> Flaw {
    Flaw(format!("spec.{field}: {cause}"))
}

pub(super) fn each<Item, Read, All: FromIterator<Read>>(
    field: &str,
    items: &[Item],
    read: impl Fn(&Item) -> Result<Read, String>,
) -> Result<All, Flaw> {
    let read = |(index, item)| read(item).map_err(|cause| at(&format!("{field}[{index}]"), cause));
    items.iter().enumerate().map(read).collect()
}

pub(super) fn optional<Read>(
    field: &str,
    text: &Option<String>,
    read: impl Fn(&str) -> Result<Read, String>,
) -> Result<Option<Read>, Flaw> {
    text.as_deref()
        .map(read)
        .transpose()
        .map_err(|cause| at(field, cause))
}

pub(super) fn span(
    field: &str,
    text: &Option<String>,
    least: Duration,
) -> Result<Option<Duration>, Flaw> {
    optional(field, text, |text| match duration::parse(text)? {
        span if span < least => Err(format!("it must be at least {}", duration::format(least))),
        span => Ok(span),
    })
}

pub(super) fn unless_default<T: Default + PartialEq>(value: T) -> Option<T> {
    Some(value).filter(|value| *value != T::default())
}

/// Temporal does not tell a duration of zero from none.
pub(super) fn span_text(span: Duration) -> Option<String> {
    (!span.is_zero()).then(|| duration::format(span))
}

/// Notes a difference in a field that is removed when it is omitted.
pub(super) fn note<T: PartialEq + Display>(
    changes: &mut Changes,
    field: &str,
    live: Option<T>,
    wanted: Option<T>,
) {
    if live != wanted {
        let text = |value: Option<T>| value.map(|value| value.to_string()).unwrap_or_default();
        changes.0.push(Change {
            field: field.to_owned(),
            from: text(live),
            to: text(wanted),
        });
    }
}
