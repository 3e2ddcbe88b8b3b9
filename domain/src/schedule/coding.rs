//! What a codec changes in how a schedule's payloads are compared, kept and shown.

use std::collections::BTreeSet;

use super::LiveSchedule;
use super::payload::Payload;
use super::workflow::Workflow;

/// Where a workflow holds a payload that a codec encodes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Input(usize),
    Memo(String),
    Summary,
    Details,
}

/// How the readable payloads are stored. This is empty without a codec.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coding {
    decoded: BTreeSet<Place>,
    clear: BTreeSet<Place>,
    /// These keys of the schedule's own memo were decoded.
    pub(super) decoded_memo: BTreeSet<String>,
}

impl Workflow {
    fn places(&mut self) -> impl Iterator<Item = (Place, &mut Payload)> {
        let input = (self.input.iter_mut().enumerate()).map(|(at, item)| (Place::Input(at), item));
        let memo = (self.memo.iter_mut()).map(|(key, value)| (Place::Memo(key.clone()), value));
        let summary = self.summary.iter_mut().map(|text| (Place::Summary, text));
        let details = self.details.iter_mut().map(|text| (Place::Details, text));
        input.chain(memo).chain(summary).chain(details)
    }

    fn readable_places(&self) -> BTreeSet<Place> {
        let mut copy = self.clone();
        let readable = copy.places().filter(|(_, payload)| payload.is_readable());
        readable.map(|(place, _)| place).collect()
    }

    fn hiding(&self, is_hidden: impl Fn(&Place) -> bool) -> Self {
        let mut copy = self.clone();
        for (_, payload) in copy.places().filter(|(place, _)| is_hidden(place)) {
            *payload = Payload::Unreadable;
        }
        copy
    }
}

impl LiveSchedule {
    /// Joins the schedule as it is stored with the same schedule as a codec decoded it.
    pub fn with_decoded(self, decoded: Self) -> Self {
        let clear = self.workflow.readable_places();
        let mut decoded_memo = BTreeSet::from_iter(decoded.memo.keys().cloned());
        decoded_memo.retain(|key| !self.memo.get(key).is_some_and(Payload::is_readable));
        let coding = Coding {
            decoded: &decoded.workflow.readable_places() - &clear,
            clear,
            decoded_memo,
        };
        Self {
            workflow: decoded.workflow,
            memo: decoded.memo,
            marker: decoded.marker,
            coding,
            ..self
        }
    }

    /// Returns the schedule as `export` may print it.
    pub fn for_export(mut self, shows_decoded: bool) -> Self {
        if !shows_decoded {
            self.workflow = self.stored_workflow();
            for key in &self.coding.decoded_memo {
                self.memo.insert(key.clone(), Payload::Unreadable);
            }
        }
        self.coding = Coding::default();
        self
    }

    /// Returns the workflow as it reads without the codec.
    pub(super) fn stored_workflow(&self) -> Workflow {
        (self.workflow).hiding(|place| self.coding.decoded.contains(place))
    }

    /// Returns the workflow to compare with `wanted`, which has taken over what it keeps. What is
    /// kept then compares as equal, and what is declared but stored in the clear does not.
    pub fn workflow_beside(&self, wanted: &Workflow) -> Workflow {
        let Coding { decoded, clear, .. } = &self.coding;
        let declared = wanted.readable_places();
        let keeps_input = !wanted.input.iter().all(Payload::is_readable);
        self.workflow.hiding(|place| match place {
            Place::Input(_) if keeps_input => decoded.contains(place),
            _ if declared.contains(place) => clear.contains(place),
            _ => decoded.contains(place),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::lifecycle::{Managed, Placement};
    use crate::schedule::record::RestoreRecord;
    use crate::schedule::{DesiredSchedule, Overlap, Schedule};

    fn desired(input: Value) -> DesiredSchedule {
        let spec = serde_json::from_value(json!({
            "connectionRef": {}, "namespaceRef": {}, "scheduleId": "s",
            "schedule": {"cron": ["@daily"]},
            "action": {"workflow": {"type": "T", "taskQueue": "q", "input": input}},
        }));
        Schedule::desire(&spec.unwrap(), &Placement::default()).unwrap()
    }

    /// The codec reads its one argument as `"private"`.
    fn live(stored: Payload) -> LiveSchedule {
        let with = |argument| {
            let mut declared = desired(Value::Null);
            declared.workflow.input = vec![argument];
            LiveSchedule {
                timing: declared.timing,
                workflow: declared.workflow,
                overlap: Some(Overlap::default()),
                ..LiveSchedule::default()
            }
        };
        with(stored).with_decoded(with(Payload::string("private")))
    }

    #[test]
    fn decoded_input_is_compared_if_declared_and_kept_if_omitted() {
        let live = live(Payload::Unreadable);
        for (input, differs) in [
            (json!(["\"private\""]), false),
            (Value::Null, false),
            (json!(["\"other\""]), true),
            (json!([]), true),
        ] {
            let changes = Schedule::compare(&desired(input.clone()), &live).unwrap();
            assert_eq!(!changes.is_empty(), differs, "{input}");
            assert!(!format!("{changes:?}").contains("private"));
        }
    }

    #[test]
    fn input_that_is_stored_in_the_clear_is_drift() {
        let live = live(Payload::string("private"));
        let changes = Schedule::compare(&desired(json!(["\"private\""])), &live).unwrap();
        assert!(!changes.is_empty());
    }

    #[test]
    fn an_empty_memo_removes_the_schedules_own_encoded_memo() {
        let with = |value| LiveSchedule {
            memo: [("team".to_owned(), value)].into(),
            ..LiveSchedule::default()
        };
        let live = with(Payload::Unreadable).with_decoded(with(Payload::string("private")));
        let changes = crate::schedule::memo_changes(Some(&crate::schedule::Memo::new()), &live);
        assert_eq!(changes.fields(), "memo.team");
        assert!(!format!("{changes:?}").contains("private"));
        assert!(crate::schedule::memo_changes(None, &live).is_empty());
    }

    #[test]
    fn a_restore_lacks_decoded_input_only_if_the_manifest_omits_it() {
        let record = RestoreRecord::of(&live(Payload::Unreadable));
        let lacks_input = |input| {
            let lost = record.lost(&desired(input), Default::default());
            lost.iter().any(|field| field.ends_with("input"))
        };
        assert!(lacks_input(Value::Null));
        assert!(!lacks_input(json!(["1"])));
    }

    #[test]
    fn an_export_holds_decoded_input_only_on_request() {
        let input = |shows| live(Payload::Unreadable).for_export(shows).workflow.input;
        assert_eq!(input(false), [Payload::Unreadable]);
        assert_eq!(input(true), [Payload::string("private")]);
    }
}
