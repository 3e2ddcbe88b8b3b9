//! Turns the looks at one comparison into a judgement, and says when to look again.

use jiff::{SignedDuration, Timestamp};

use super::activities::{Activities, FIRST_HEARTBEAT_WITHIN};
use super::evidence::{Look, Window};
use super::outcomes::Outcomes;
use super::restarts::Restarts;
use super::signal::{Finding, Signal};
use super::{
    AnalysisReport, Comparison, DesiredAnalysis, Example, Exposure, Judgement, Verdict, stuck,
};
use crate::names::cut;
use crate::time::after;
use crate::workers::heartbeat::Heartbeats;

/// A look that may soon be confirmed or put right is followed by another after this long.
const SOON: SignedDuration = SignedDuration::from_secs(10);

/// A verdict lapses this long after the next look was due.
const GRACE: SignedDuration = SignedDuration::from_mins(1);

const LONGEST_ID: usize = 120;
const LONGEST_ERROR: usize = 200;

/// A step ends when the share changes, and also when the ramp is withdrawn.
type Step = (Timestamp, Exposure);

#[derive(Clone, Debug)]
pub struct Analyst {
    first: Comparison,
    /// The largest share that the build has had, which errs in its favour.
    share: f64,
    outcomes: Outcomes,
    activities: Activities,
    restarts: Restarts,
    baseline_restarts: Restarts,
    /// The step of the last look that succeeded.
    judged_step: Option<Step>,
    /// When the last look began, and at which step.
    tried: Option<(Timestamp, Step)>,
    /// Why the last look could not be made.
    read_error: Option<String>,
    findings: Vec<Finding>,
    missing_signals: Vec<String>,
    examples: Vec<Example>,
    failed_looks: u32,
}

impl Analyst {
    pub fn new(comparison: &Comparison) -> Self {
        Self {
            first: comparison.clone(),
            share: 0.0,
            outcomes: Outcomes::default(),
            activities: Activities::default(),
            restarts: Restarts::default(),
            baseline_restarts: Restarts::default(),
            judged_step: None,
            tried: None,
            read_error: None,
            findings: Vec::new(),
            missing_signals: Vec::new(),
            examples: Vec::new(),
            failed_looks: 0,
        }
    }

    /// Whether the evidence so far belongs to this comparison. A time that was stored has lost its
    /// fraction of a second.
    pub fn follows(&self, comparison: &Comparison) -> bool {
        let is_promoted = |it: &Comparison| it.exposure == Exposure::Promoted;
        self.first.build_id == comparison.build_id
            && self.first.baseline == comparison.baseline
            && self.first.since.as_second() == comparison.since.as_second()
            && is_promoted(&self.first) == is_promoted(comparison)
    }

    /// Returns the build's window and the baseline's. Steps that we did not see are left out, as
    /// their results cannot be told apart any more.
    pub fn windows(&self, now: Timestamp) -> (Window, Window) {
        let from = self.first.since.max(self.first.step_since);
        let own = Window { from, until: None };
        if self.first.exposure != Exposure::Promoted {
            return (own, own);
        }
        (own, Window::before(from, now.duration_since(from).abs()))
    }

    pub fn take(&mut self, rules: &DesiredAnalysis, comparison: &Comparison, look: &Look) {
        self.share = self.share.max(share_of(comparison.exposure));
        self.findings.clear();
        self.missing_signals.clear();
        self.examples.clear();
        if comparison.baseline.is_some() {
            self.judge_workflows(rules, comparison, look);
            self.judge_activities(rules, comparison, look);
        }
        self.restarts.note(look.at, &look.pods);
        self.baseline_restarts.note(look.at, &look.baseline_pods);
        let restarts = self.restarts.judge(rules, &self.baseline_restarts);
        self.findings.push(restarts);

        // A new step is looked at at once, so its first look completes the step before.
        let step = step_of(comparison);
        if self
            .judged_step
            .replace(step)
            .is_some_and(|last| last != step)
        {
            self.outcomes.end_step();
        }
        self.tried = Some((look.at, step));
        self.read_error = None;
        self.failed_looks = match self.verdict() {
            Verdict::Failed => self.failed_looks.saturating_add(1),
            _ => 0,
        };
    }

    fn judge_workflows(&mut self, rules: &DesiredAnalysis, comparison: &Comparison, look: &Look) {
        let Some(workflows) = &look.workflows else {
            return;
        };
        self.findings.push(self.outcomes.judge(rules, workflows));
        let windows = self.windows(look.at);
        let (finding, examples) =
            stuck::judge(rules, comparison, windows, self.share, &workflows.stuck);
        self.findings.push(finding);
        if finding.verdict == Verdict::Failed {
            self.illustrate(examples);
        }
        if workflows.lacks_reported_problems {
            self.missing_signals.push("ReportedProblems".into());
        }
    }

    fn judge_activities(&mut self, rules: &DesiredAnalysis, comparison: &Comparison, look: &Look) {
        let finding = match &look.heartbeats {
            Heartbeats::Listed { at, all } => self
                .activities
                .judge(rules, comparison, self.share, *at, all),
            Heartbeats::Unavailable => None,
        };
        let is_only_traffic = look.workflows.is_none();
        let Some(mut finding) = finding else {
            self.missing_signals.push("Heartbeats".into());
            // A first heartbeat can take a minute, and until then nothing speaks for such a build.
            let may_yet_come = matches!(look.heartbeats, Heartbeats::Listed { .. })
                && look.at.duration_since(self.first.since) < FIRST_HEARTBEAT_WITHIN;
            if is_only_traffic && may_yet_come {
                self.findings.push(Finding {
                    signal: Signal::ActivityFailures,
                    value: 0,
                    limit: rules.max_activity_failure_percent,
                    verdict: Verdict::Inconclusive,
                });
            }
            return;
        };
        if is_only_traffic && self.activities.attempts() < u64::from(rules.min_workflows) {
            finding = finding.with(Verdict::Inconclusive);
        }
        self.findings.push(finding);
    }

    /// Notes a look that could not be made. It neither adds to the failed looks nor ends them.
    pub fn miss(&mut self, comparison: &Comparison, at: Timestamp, error: String) {
        self.tried = Some((at, step_of(comparison)));
        self.read_error = Some(error);
    }

    /// Returns the failed check that has no failing workflows to show yet.
    pub fn lacks_examples(&self) -> Option<Signal> {
        if !self.examples.is_empty() {
            return None;
        }
        self.failures().next().map(|finding| finding.signal)
    }

    pub fn illustrate(&mut self, examples: Vec<Example>) {
        let bounded = examples.iter().take(Example::MOST).map(|it| Example {
            workflow_id: cut(&it.workflow_id, LONGEST_ID).into(),
            error: cut(&it.error, LONGEST_ERROR).into(),
        });
        self.examples = bounded.collect();
    }

    /// Returns when the next look should begin, which may be in the past.
    pub fn due_at(
        &self,
        rules: &DesiredAnalysis,
        comparison: &Comparison,
        now: Timestamp,
    ) -> Timestamp {
        let is_present =
            |(at, step): &(Timestamp, Step)| *at <= now && *step == step_of(comparison);
        let Some((at, _)) = self.tried.filter(is_present) else {
            return now;
        };
        let is_unconfirmed = (1..rules.failure_limit).contains(&self.failed_looks);
        let doubts_activities = self.findings.iter().any(|it| {
            it.signal == Signal::ActivityFailures
                && it.verdict == Verdict::Inconclusive
                && it.value > i64::from(it.limit)
        });
        let awaits_heartbeat = doubts_activities && self.activities.is_waiting();
        let wait = if is_unconfirmed || awaits_heartbeat || self.read_error.is_some() {
            rules.interval.min(SOON)
        } else {
            rules.interval
        };
        after(at, wait)
    }

    pub fn judgement(
        &self,
        rules: &DesiredAnalysis,
        comparison: &Comparison,
        now: Timestamp,
    ) -> Judgement {
        let due_at = self.due_at(rules, comparison, now);
        let is_fresh = self.read_error.is_none() && now.duration_since(due_at) < GRACE;
        let verdict = self.verdict();
        let stands = match verdict {
            Verdict::Failed => self.failed_looks >= rules.failure_limit,
            _ => self.judged_step == Some(step_of(comparison)),
        };
        Judgement {
            report: self.tried.map(|_| self.report()),
            verdict: (is_fresh && stands).then_some(verdict),
            next_at: Some(due_at),
        }
    }

    fn failures(&self) -> impl Iterator<Item = &Finding> {
        self.findings
            .iter()
            .filter(|it| it.verdict == Verdict::Failed)
    }

    fn verdict(&self) -> Verdict {
        let has = |verdict: Verdict| self.findings.iter().any(|it| it.verdict == verdict);
        if has(Verdict::Failed) {
            Verdict::Failed
        } else if has(Verdict::Inconclusive) || self.findings.is_empty() {
            Verdict::Inconclusive
        } else {
            Verdict::Passed
        }
    }

    fn report(&self) -> AnalysisReport {
        AnalysisReport {
            verdict: self.verdict(),
            checks: self.findings.iter().map(Finding::check).collect(),
            examples: self.examples.clone(),
            missing_signals: self.missing_signals.clone(),
            message: self.message(),
        }
    }

    fn message(&self) -> String {
        match (self.verdict(), &self.read_error) {
            (Verdict::Failed, _) => {
                let examples = self
                    .examples
                    .iter()
                    .map(|it| format!("Workflow {:?} failed with {:?}.", it.workflow_id, it.error));
                Vec::from_iter(self.failures().map(Finding::sentence).chain(examples)).join(" ")
            }
            (_, Some(error)) => format!(
                "The build's results cannot be read: {}.",
                error.trim_end_matches('.')
            ),
            (Verdict::Inconclusive, None) => {
                "There are too few results to tell whether the build is worse than the one before."
                    .into()
            }
            (Verdict::Passed, None) if self.first.baseline.is_none() => {
                "There is no build to compare with, so only restarts are judged.".into()
            }
            (Verdict::Passed, None) => "Every check is within its limit.".into(),
        }
    }
}

fn step_of(comparison: &Comparison) -> Step {
    (comparison.step_since, comparison.exposure)
}

fn share_of(exposure: Exposure) -> f64 {
    match exposure {
        Exposure::Ramp(percentage) | Exposure::Withdrawn(percentage) => {
            f64::from(percentage).clamp(1.0, 99.0) / 100.0
        }
        // Each build has had all the work, for windows of the same length.
        Exposure::Promoted => 0.5,
    }
}
