//! Payloads that we cannot read, as when a codec has encrypted them. We never write over one.

use std::collections::{BTreeMap, BTreeSet};

use super::declared::DeclaredFields;
use super::payload::Payload;
use super::workflow::{Workflow, path};
use super::{DesiredSchedule, LiveSchedule};
use crate::lifecycle::incomparable;
use crate::problem::Problem;

fn unreadable(payload: &Payload) -> bool {
    !payload.is_readable()
}

impl Workflow {
    /// Returns each payload with its field, and with its key if that field is a map.
    fn payloads(&self) -> impl Iterator<Item = (&'static str, Option<&String>, &Payload)> {
        let input = self.input.iter().map(|item| ("input", None, item));
        let memo = (self.memo.iter()).map(|(key, value)| ("memo", Some(key), value));
        let attributes = (self.attributes.iter())
            .map(|(name, value)| ("searchAttributes", Some(name), &value.payload));
        let summary = (self.summary.iter()).map(|text| ("staticSummary", None, text));
        let details = (self.details.iter()).map(|text| ("staticDetails", None, text));
        let maps = memo.chain(attributes);
        input.chain(maps).chain(summary).chain(details)
    }

    /// Returns the paths, below `spec`, of the fields that hold a payload that we cannot read.
    pub(super) fn unreadable_fields(&self) -> Vec<String> {
        let found = self.payloads().filter(|(.., payload)| unreadable(payload));
        let mut fields = Vec::from_iter(found.map(|(field, ..)| path(field)));
        fields.dedup();
        fields
    }

    /// Takes over each of `live`'s unreadable payloads that the manifest neither declares nor
    /// clears. Arguments count by position, so one unreadable argument keeps them all.
    pub(super) fn keep_unreadable(&mut self, live: &Self, declared: &DeclaredFields) {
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
    let wanted = desired.workflow.payloads();
    let wanted = BTreeSet::from_iter(wanted.map(|(field, key, _)| (field, key)));
    let mut fields = Vec::new();
    for (field, key, payload) in live.workflow.payloads() {
        if unreadable(payload) && wanted.contains(&(field, key)) {
            fields.push(key.map_or(path(field), |key| format!("{}.{key}", path(field))));
        }
    }
    fields.dedup();
    if !fields.is_empty() {
        let remedy = "Omit it to keep what is there. To replace it with plain text, first clear it \
                      with an empty value, such as input: [], memo: {} or staticSummary: \"\". \
                      If a codec encoded it, set codec on the Connection.";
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
    let remedy =
        "Omit it to keep what is there. If a codec encoded it, set codec on the Connection.";
    Err(incomparable(&fields.join(", "), remedy))
}
