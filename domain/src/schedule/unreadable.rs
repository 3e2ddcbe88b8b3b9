//! Payloads that we cannot read, as when a codec has encrypted them. We never write over one.

use std::collections::BTreeMap;

use super::declared::Declared;
use super::payload::Payload;
use super::workflow::{Workflow, path};
use super::{DesiredSchedule, LiveSchedule};
use crate::lifecycle::incomparable;
use crate::problem::Problem;

fn unreadable(payload: &Payload) -> bool {
    payload.value().is_none()
}

impl Workflow {
    /// The fields that hold a payload that we cannot read, by their paths below `spec`.
    pub(super) fn unreadable_fields(&self) -> Vec<String> {
        let mut attributes = self.attributes.values().map(|value| &value.payload);
        let fields = [
            ("input", self.input.iter().any(unreadable)),
            ("memo", self.memo.values().any(unreadable)),
            ("searchAttributes", attributes.any(unreadable)),
            ("staticSummary", self.summary.iter().any(unreadable)),
            ("staticDetails", self.details.iter().any(unreadable)),
        ];
        let found = fields.into_iter().filter(|(_, unreadable)| *unreadable);
        found.map(|(field, _)| path(field)).collect()
    }

    /// Takes over each of `live`'s unreadable payloads that the manifest neither declares nor
    /// clears. Arguments count by position, so one unreadable argument keeps them all.
    pub(super) fn keep_unreadable(&mut self, live: &Self, declared: &Declared) {
        if !declared.names(&path("input")) && live.input.iter().any(unreadable) {
            self.input = live.input.clone();
        }
        if !declared.clears(&path("memo")) {
            keep_entries(&mut self.memo, &live.memo, unreadable);
        }
        if !declared.clears(&path("searchAttributes")) {
            keep_entries(&mut self.attributes, &live.attributes, |value| {
                unreadable(&value.payload)
            });
        }
        for (field, wanted, held) in [
            ("staticSummary", &mut self.summary, &live.summary),
            ("staticDetails", &mut self.details, &live.details),
        ] {
            if !declared.names(&path(field)) && held.iter().any(unreadable) {
                *wanted = held.clone();
            }
        }
    }
}

fn keep_entries<T: Clone>(
    wanted: &mut BTreeMap<String, T>,
    live: &BTreeMap<String, T>,
    is_kept: impl Fn(&T) -> bool,
) {
    for (key, value) in live.iter().filter(|(_, value)| is_kept(value)) {
        wanted.entry(key.clone()).or_insert_with(|| value.clone());
    }
}

/// Refuses a manifest that declares a value where Temporal holds one that we cannot read.
pub(super) fn check_comparable(
    desired: &DesiredSchedule,
    live: &LiveSchedule,
) -> Result<(), Problem> {
    let (wanted, held) = (&desired.workflow, &live.workflow);
    let mut fields = Vec::new();
    if !wanted.input.is_empty() && held.input.iter().any(unreadable) {
        fields.push(path("input"));
    }
    for key in wanted.memo.keys() {
        if held.memo.get(key).is_some_and(unreadable) {
            fields.push(path(&format!("memo.{key}")));
        }
    }
    for name in wanted.attributes.keys() {
        let value = held.attributes.get(name);
        if value.is_some_and(|value| unreadable(&value.payload)) {
            fields.push(path(&format!("searchAttributes.{name}")));
        }
    }
    for (field, wanted, held) in [
        ("staticSummary", &wanted.summary, &held.summary),
        ("staticDetails", &wanted.details, &held.details),
    ] {
        if wanted.is_some() && held.iter().any(unreadable) {
            fields.push(path(field));
        }
    }
    if !fields.is_empty() {
        let remedy = "Omit it to keep what is there. To replace it with plain text, first clear it \
                      with an empty value, such as input: [], memo: {} or staticSummary: \"\".";
        return Err(incomparable(&fields.join(", "), remedy));
    }

    for key in desired.memo.iter().flat_map(|memo| memo.keys()) {
        if live.memo.get(key).is_some_and(unreadable) {
            fields.push(format!("memo.{key}"));
        }
    }
    if fields.is_empty() {
        return Ok(());
    }
    let remedy = "Omit it, as Temporal cannot change a schedule's own memo.";
    Err(incomparable(&fields.join(", "), remedy))
}
