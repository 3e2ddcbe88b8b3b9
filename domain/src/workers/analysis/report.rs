//! What the status says of an analysis.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Verdict {
    Passed,
    Failed,
    #[default]
    Inconclusive,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct AnalysisReport {
    /// What the last look found.
    pub verdict: Verdict,
    /// Each check that was made.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
    /// A few of the build's failing workflows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Example>,
    /// The signals that the server or the SDK lacks, and that are left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_signals: Vec<String>,
    /// Why the verdict is what it is.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Check {
    pub name: String,
    /// What the build shows, above what the build before it predicts.
    pub value: i64,
    pub limit: i64,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Example {
    #[serde(rename = "workflowID")]
    pub workflow_id: String,
    pub error: String,
}

impl Example {
    /// A report names this many workflows at most.
    pub const MOST: usize = 3;
}
