//! Gathers the evidence for one look at a build and its baseline.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use domain::resource::Key;
use domain::workers::analysis::{
    Analyst, Cohort, Comparison, DesiredAnalysis, Example, Look, Pair, RunId, Signal, Stuck,
    Window, Workflows,
};
use domain::workers::deployment::Workload;
use domain::workers::heartbeat::Heartbeats;
use domain::workers::live::QueueKind;
use futures::future::try_join_all;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::Pod;
use ports::Clock;
use ports::kubernetes::ClusterReader;
use ports::temporal::{self, Fault, Results, Scope, TemporalError, WorkerDeployments};
use tokio::time::timeout;

use super::observe::shared_heartbeats;
use super::pods;
use crate::reconcile::sessions::Session;

/// A look reads this many new suspects, so many at a time. The rest wait for the next.
const DIAGNOSES_PER_LOOK: usize = 64;
const DIAGNOSES_AT_ONCE: usize = 8;

const HEARTBEATS_MAX_AGE: Duration = Duration::from_secs(5);

/// A verdict does not wait longer than this for the workflows that illustrate it.
const EXAMPLES_PATIENCE: Duration = Duration::from_secs(5);

/// A previous build whose last window was quiet is measured over this long.
const QUIET_BASELINE: SignedDuration = SignedDuration::from_hours(24);

/// What one look hands to the next.
#[derive(Clone)]
pub(super) struct Case {
    pub analyst: Analyst,
    diagnoses: BTreeMap<RunId, Option<Stuck>>,
}

impl Case {
    pub(super) fn new(analyst: Analyst) -> Self {
        Self {
            analyst,
            diagnoses: BTreeMap::new(),
        }
    }
}

pub(super) struct Lookout {
    pub session: Arc<Session>,
    pub cluster: Arc<dyn ClusterReader>,
    pub clock: Arc<dyn Clock>,
    pub namespace: String,
    pub deployment: String,
    pub worker: Key,
    pub versions: Vec<Workload>,
    pub rules: DesiredAnalysis,
    pub comparison: Comparison,
}

impl Lookout {
    /// The build is always read before the baseline, which thus shows no less of an outage.
    pub(super) async fn look(&self, mut case: Case, now: Timestamp) -> Result<Case, String> {
        let mut look = Look {
            at: now,
            pods: self.pods(&self.comparison.build_id).await?,
            baseline_pods: Vec::new(),
            workflows: None,
            heartbeats: Heartbeats::Unavailable,
        };
        if let Some(baseline) = &self.comparison.baseline {
            look.baseline_pods = self.pods(baseline).await?;
            let workflows = self.workflows(&mut case, baseline, now).await;
            look.workflows = workflows.map_err(|error| error.to_string())?;
            look.heartbeats = self.heartbeats().await.map_err(|error| error.to_string())?;
        }
        case.analyst.take(&self.rules, &self.comparison, &look);
        if let Some(signal) = case.analyst.lacks_examples() {
            let since = case.analyst.windows(now).0.from;
            match timeout(EXAMPLES_PATIENCE, self.examples(signal, since)).await {
                Ok(Ok(examples)) => case.analyst.illustrate(examples),
                Ok(Err(error)) => tracing::warn!(%error, "cannot name the failing workflows"),
                Err(_) => tracing::warn!("cannot name the failing workflows in time"),
            }
        }
        Ok(case)
    }

    /// A look only reads, so it needs no identity.
    fn at(&self) -> Scope<'_> {
        Scope {
            namespace: &self.namespace,
            name: &self.deployment,
            identity: "",
        }
    }

    fn deployments(&self) -> temporal::Result<&dyn WorkerDeployments> {
        self.session.service.workers().ok_or_else(no_workers)
    }

    fn results(&self) -> temporal::Result<&dyn Results> {
        self.session.service.results().ok_or_else(no_workers)
    }

    async fn pods(&self, build_id: &str) -> Result<Vec<Pod>, String> {
        let pods = pods::of_build(&*self.cluster, &self.worker, &self.versions, build_id).await;
        pods.map_err(|error| error.to_string())
    }

    async fn heartbeats(&self) -> temporal::Result<Heartbeats> {
        let max_age = HEARTBEATS_MAX_AGE.min(self.rules.interval.unsigned_abs());
        let temporal = self.deployments()?;
        shared_heartbeats(&self.session, temporal, &*self.clock, self.at(), max_age).await
    }

    async fn workflows(
        &self,
        case: &mut Case,
        baseline: &str,
        now: Timestamp,
    ) -> temporal::Result<Option<Workflows>> {
        let (results, at) = (self.results()?, self.at());
        let version = self
            .deployments()?
            .describe_version(at, &self.comparison.build_id)
            .await?;
        let mut queues = Vec::new();
        for queue in &version.queues {
            if queue.kind == QueueKind::Workflow {
                queues.push(queue.name.clone());
            }
        }
        if queues.is_empty() && !version.queues.is_empty() {
            return Ok(None);
        }

        let (own, theirs) = case.analyst.windows(now);
        let mut new = self.outcomes(baseline, own, theirs, Cohort::New).await?;
        let older = self.outcomes(baseline, own, theirs, Cohort::Older).await?;
        let is_quiet = new.baseline.total < u64::from(self.rules.min_workflows);
        if let Some(until) = theirs.until
            && is_quiet
            && new.build.failed > 0
        {
            let longer = Window::before(until, QUIET_BASELINE);
            new.baseline = results.outcomes(at, baseline, longer, Cohort::New).await?;
        }

        let suspects = results.suspects(at, &queues, theirs.from).await?;
        self.diagnose(case, &suspects.runs, own.from).await?;
        Ok(Some(Workflows {
            new,
            older,
            stuck: case.diagnoses.values().flatten().cloned().collect(),
            lacks_reported_problems: suspects.lacks_reported_problems,
        }))
    }

    async fn outcomes(
        &self,
        baseline: &str,
        own: Window,
        theirs: Window,
        cohort: Cohort,
    ) -> temporal::Result<Pair> {
        let (results, at) = (self.results()?, self.at());
        Ok(Pair {
            build: results
                .outcomes(at, &self.comparison.build_id, own, cohort)
                .await?,
            baseline: results.outcomes(at, baseline, theirs, cohort).await?,
        })
    }

    /// A workflow that has recovered is forgotten, unless it got stuck before `from`. After a
    /// promotion those are all that is known of the baseline.
    async fn diagnose(
        &self,
        case: &mut Case,
        suspects: &[RunId],
        from: Timestamp,
    ) -> temporal::Result<()> {
        let (results, at) = (self.results()?, self.at());
        let listed = BTreeSet::from_iter(suspects);
        let known = &mut case.diagnoses;
        known.retain(|run, stuck| {
            listed.contains(run) || stuck.as_ref().is_some_and(|it| it.since < from)
        });
        let mut unread = suspects.to_vec();
        unread.retain(|run| !known.contains_key(run));
        unread.truncate(DIAGNOSES_PER_LOOK);
        for runs in unread.chunks(DIAGNOSES_AT_ONCE) {
            let reads = Vec::from_iter(runs.iter().map(|run| results.diagnose(at, run)));
            let found = try_join_all(reads).await?;
            known.extend(runs.iter().cloned().zip(found));
        }
        Ok(())
    }

    async fn examples(&self, signal: Signal, since: Timestamp) -> temporal::Result<Vec<Example>> {
        let (at, build_id) = (self.at(), &self.comparison.build_id);
        match signal {
            Signal::FailedWorkflows => self.results()?.failed_workflows(at, build_id, since).await,
            Signal::ActivityFailures => self.results()?.failing_activities(at, build_id).await,
            Signal::StuckWorkflows | Signal::PodRestarts => Ok(Vec::new()),
        }
    }
}

fn no_workers() -> TemporalError {
    TemporalError::new(
        Fault::Unsupported,
        "Workers cannot poll the Service of this connection.",
    )
}
