//! The annotations by which a person steers a rollout. Each names a build, so one that lingers in
//! Git does nothing to the next.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::cut;

/// While this annotation names the target, its ramp stays where it is.
pub const HOLD: &str = "temporal.simonemms.com/hold";

/// Values are stored, so only this much of one counts.
const LONGEST_VALUE: usize = 200;

/// The verbs that act once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verb {
    Retry,
    Abort,
    Promote,
    PromoteFull,
}

impl Verb {
    /// Verbs that arrive together act in this order, so an abort always wins.
    pub const ALL: [Self; 4] = [Self::Retry, Self::Abort, Self::Promote, Self::PromoteFull];

    pub fn annotation(self) -> &'static str {
        match self {
            Self::Retry => "temporal.simonemms.com/retry",
            Self::Abort => "temporal.simonemms.com/abort",
            Self::Promote => "temporal.simonemms.com/promote",
            Self::PromoteFull => "temporal.simonemms.com/promote-full",
        }
    }

    pub fn value(self, annotations: &BTreeMap<String, String>) -> Option<&str> {
        let value = annotations.get(self.annotation())?;
        Some(cut(value.trim(), LONGEST_VALUE))
    }
}

/// A value is `<build ID>` or `<build ID>:<token>`.
pub fn build_of(value: &str) -> &str {
    let value = value.trim();
    value.split_once(':').map_or(value, |(build, _)| build)
}

/// What became of one value of a verb.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct VerbReport {
    pub verb: Verb,
    /// The annotation's value.
    pub value: String,
    /// A value that is `Done` or `Refused` never acts again. One that is `Ignored` names another
    /// build than the target.
    pub outcome: Outcome,
    /// Why it did nothing.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Outcome {
    Done,
    Refused,
    Ignored,
}

impl VerbReport {
    pub fn is_of(&self, verb: Verb, value: &str) -> bool {
        self.verb == verb && self.value == value
    }
}
