//! What the analysis of a build needs from Temporal.

use async_trait::async_trait;
use domain::workers::analysis::{Cohort, Example, Ratio, RunId, Stuck, Window};
use jiff::Timestamp;

use super::error::Result;
use super::workers::Scope;

/// The workflows that may be stuck, on whichever build.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Suspects {
    pub runs: Vec<RunId>,
    /// If the Service reports no problems, only workflows that have timed out are listed.
    pub lacks_reported_problems: bool,
}

/// How a build's workflows fare. Gate runs and their children are left out of every list and count,
/// and those can trail by seconds.
#[async_trait]
pub trait Results: Send + Sync {
    /// Counts the build's workflows that closed in the window. One that timed out has failed, and
    /// one that was cancelled or terminated is left out. It is one visibility call.
    async fn outcomes(
        &self,
        at: Scope<'_>,
        build_id: &str,
        window: Window,
        cohort: Cohort,
    ) -> Result<Ratio>;

    /// Lists a few hundred at most of the task queues' workflows that have a reported problem, or
    /// that have timed out since this time. It is one visibility call.
    async fn suspects(
        &self,
        at: Scope<'_>,
        task_queues: &[String],
        since: Timestamp,
    ) -> Result<Suspects>;

    /// Returns `None` if the run has gone, if its last task did not fail, or if it is of another
    /// Worker Deployment.
    async fn diagnose(&self, at: Scope<'_>, run: &RunId) -> Result<Option<Stuck>>;

    /// Returns a few of the build's workflows that have failed since this time.
    async fn failed_workflows(
        &self,
        at: Scope<'_>,
        build_id: &str,
        since: Timestamp,
    ) -> Result<Vec<Example>>;

    /// Returns a few of the build's open workflows that have an activity whose last attempt failed.
    async fn failing_activities(&self, at: Scope<'_>, build_id: &str) -> Result<Vec<Example>>;
}
