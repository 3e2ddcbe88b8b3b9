//! Judges a build by its results, beside those of the build that it is to replace.

mod activities;
mod analyst;
mod evidence;
mod outcomes;
mod report;
mod restarts;
mod signal;
mod significance;
pub mod spec;
mod stuck;
#[cfg(test)]
mod tests;

use jiff::Timestamp;

pub use self::analyst::Analyst;
pub use self::evidence::{Cohort, Look, Pair, Ratio, RunId, Stuck, Window, Workflows};
pub use self::report::{AnalysisReport, Check, Example, Verdict};
pub use self::signal::Signal;
pub use self::spec::DesiredAnalysis;

/// What is to be judged. Evidence is kept for as long as `build_id` and `since` stay the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub build_id: String,
    /// The current build, or after a promotion the one before. Without one, only restarts count.
    pub baseline: Option<String>,
    /// Only what has happened from this time on counts.
    pub since: Timestamp,
    /// When the present step of the ramp began.
    pub step_since: Timestamp,
    pub exposure: Exposure,
}

/// How much of the new work the build gets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exposure {
    /// It gets this percentage.
    Ramp(f32),
    /// It had this percentage, and gets nothing until it has pods again.
    Withdrawn(f32),
    /// It is current, so the baseline's results are those from before.
    Promoted,
}

/// Where a comparison stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Judgement {
    /// What the status shows, once there has been a look.
    pub report: Option<AnalysisReport>,
    /// What the rollout may act on. It is `None` until a look at the present step has succeeded,
    /// after a failed read, and while a check has failed fewer times than `failureLimit`.
    pub verdict: Option<Verdict>,
    /// When there may be news.
    pub next_at: Option<Timestamp>,
}
