//! The status of WorkerResourceTemplate.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::condition::{ConditionUpdate, Conditions, to_second};
use crate::names::cut;
use crate::reason::Reason;
use crate::resource::{Key, Status};
use crate::workers::child::ApiKind;
use crate::workers::child_failure::ChildFailure;

const LONGEST_ERROR: usize = 1024;

/// What the operator last saw.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkerResourceTemplateStatus {
    /// Each build that has a copy or should have one, by build ID.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<CopyReport>,
    /// The generation of the spec that the last pass saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    #[serde(default, skip_serializing_if = "Conditions::is_empty")]
    pub conditions: Conditions,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CopyReport {
    /// The build.
    #[serde(rename = "buildID")]
    pub build_id: String,
    /// The name of its copy.
    #[serde(default)]
    pub resource_name: String,
    /// The generation of the template that the copy matches, or 0 after a failure.
    #[serde(default)]
    pub last_applied_generation: i64,
    /// Why the copy could not be applied or deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub apply_error: Option<String>,
    /// True if Kubernetes refused the copy, which waiting will not change.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub refused: bool,
    /// What the copy's own conditions say is wrong with it, though it was applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// Opaque. It is set while the copy exists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_applied_hash: Option<String>,
    /// When this entry last changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_transition_time: Option<Time>,
}

impl CopyReport {
    #[must_use]
    pub fn applied(self, generation: i64, receipt: String) -> Self {
        Self {
            last_applied_generation: generation,
            last_applied_hash: Some(receipt),
            ..self.without_error()
        }
    }

    #[must_use]
    pub fn failed(self, message: String) -> Self {
        Self {
            last_applied_generation: 0,
            apply_error: Some(message),
            ..self.without_error()
        }
    }

    /// Records that the copy at `key` was applied, and does not work.
    #[must_use]
    pub fn failing(mut self, kind: &ApiKind, key: &Key, failure: &ChildFailure) -> Self {
        let Key { namespace, name } = key;
        self.failure = Some(format!(
            "{} {name} reports {}. For more, run `kubectl describe {kind} {name} --namespace \
             {namespace}`.",
            kind.kind,
            cut(&failure.text, LONGEST_ERROR / 2),
        ));
        self
    }

    /// Records that the version has no copy of ours.
    #[must_use]
    pub fn absent(mut self) -> Self {
        self.last_applied_hash = None;
        self
    }

    #[must_use]
    pub fn without_error(mut self) -> Self {
        self.apply_error = None;
        self.refused = false;
        self.failure = None;
        self
    }
}

impl WorkerResourceTemplateStatus {
    pub fn copy(&self, build_id: &str) -> Option<&CopyReport> {
        self.versions.iter().find(|copy| copy.build_id == build_id)
    }

    /// Recording the same report again changes nothing, so it costs no write.
    pub fn record(&mut self, mut report: CopyReport, now: Timestamp) {
        let shorten = |error: String| cut(&error, LONGEST_ERROR).to_owned();
        report.apply_error = report.apply_error.map(shorten);
        report.failure = report.failure.map(shorten);
        let before = self.copy(&report.build_id);
        report.last_transition_time = before.and_then(|before| before.last_transition_time.clone());
        if before != Some(&report) {
            report.last_transition_time = Some(Time(to_second(now)));
            self.forget(&report.build_id);
            self.versions.push(report);
            self.versions.sort_by(|a, b| a.build_id.cmp(&b.build_id));
        }
    }

    pub fn forget(&mut self, build_id: &str) {
        self.versions.retain(|copy| copy.build_id != build_id);
    }

    pub fn readiness(&self) -> ConditionUpdate {
        let unapplied = self.first_failure(Reason::ApplyFailed, |copy| copy.apply_error.as_ref());
        let failing = self.first_failure(Reason::CopyFailed, |copy| copy.failure.as_ref());
        let message = if self.versions.is_empty() {
            "No version needs a copy."
        } else {
            "Every version that needs a copy has one."
        };
        let applied = || ConditionUpdate::success(Reason::AllVersionsApplied, message);
        unapplied.or(failing).unwrap_or_else(applied)
    }

    fn first_failure(
        &self,
        reason: Reason,
        error: fn(&CopyReport) -> Option<&String>,
    ) -> Option<ConditionUpdate> {
        let told = |copy: &CopyReport| Some(format!("Build {}: {}", copy.build_id, error(copy)?));
        let mut failures = self.versions.iter().filter_map(told);
        let mut message = failures.next()?;
        if failures.next().is_some() {
            message += " See status.versions for the other builds.";
        }
        Some(ConditionUpdate::failure(reason, message))
    }
}

impl Status for WorkerResourceTemplateStatus {
    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn set_ready(&mut self, ready: &ConditionUpdate, generation: i64, now: Timestamp) {
        self.observed_generation = Some(generation);
        let refused =
            ready.reason == Reason::ApplyFailed && self.versions.iter().any(|copy| copy.refused);
        let ready = ConditionUpdate {
            rejected: refused,
            ..ready.clone()
        };
        self.conditions.set_readiness(&ready, generation, now);
    }
}
