//! What a build's rollout must remember beyond Temporal's routing.
//!
//! The version's metadata holds it, so that it outlives the status, the Deployment and the cluster.
//! The status has a copy, for a build that has no version yet, and for a write that has yet to land.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::verb::VerbReport;

/// The record's key in the version's metadata.
pub const KEY: &str = "temporal.io/rollout";

/// Its encoding is stored, so fields may only be added.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RolloutRecord {
    /// It rises with each change, so the newer of two copies can be told.
    pub revision: i32,
    /// The hash of the template that was rolled out. Under a custom build ID, that can change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<String>,
    /// Why the build gets no traffic until a retry or a new template.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub abort: Option<Abort>,
    /// Why a failed analysis holds the ramp until a person decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pause: Option<String>,
    /// A person has ended the steps up to this percentage. 100 stands for all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub promoted: Option<i32>,
    /// The last time that the ramp was withdrawn for want of pods.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withdrawal: Option<Withdrawal>,
    /// When a person last set a failure aside. What came before is not judged again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judged_since: Option<Time>,
    /// How often the build was retried. Each retry has gate runs of its own.
    pub retries: i32,
    /// The latest verbs that were handled.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub verbs: Vec<VerbReport>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Abort {
    pub at: Time,
    /// Who or what aborted the build.
    pub message: String,
    /// Whether its traffic has been taken away.
    #[serde(default)]
    pub is_complete: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Withdrawal {
    /// The share that the ramp had, and resumes at.
    pub percentage: i32,
    /// How much of the step's pause had run.
    pub served_seconds: i64,
    /// When the ramp was first set.
    pub ramping_since: Time,
    /// When the withdrawn ramp was last changed, which tells it from the one that resumes.
    pub step_since: Time,
}

impl RolloutRecord {
    pub(super) const ALL_STEPS: i32 = 100;

    /// Whether the record says anything that a later rollout of this build must not inherit.
    pub(super) fn is_underway(&self) -> bool {
        *self != self.ended()
    }

    /// Returns what outlasts a rollout. The revision stays the same.
    pub(super) fn ended(&self) -> Self {
        Self {
            revision: self.revision,
            template: self.template.clone(),
            retries: self.retries,
            verbs: self.verbs.clone(),
            ..Self::default()
        }
    }

    pub(super) fn revised(self) -> Self {
        let revision = self.revision.saturating_add(1);
        Self { revision, ..self }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn the_stored_format_is_pinned() {
        let time = "2026-01-02T03:04:05Z";
        let stored = json!({
            "revision": 3, "template": "abc", "pause": "why", "promoted": 10, "retries": 1,
            "abort": {"at": time, "message": "why", "isComplete": true},
            "withdrawal": {"percentage": 5, "servedSeconds": 9, "rampingSince": time, "stepSince": time},
            "judgedSince": time,
            "verbs": [{"verb": "promote-full", "value": "v2:1", "outcome": "Refused", "message": "why"}],
        });
        let record: RolloutRecord = from_value(stored.clone()).unwrap();
        assert_eq!(json!(record), stored);
    }
}
