//! Compares how often the builds' activities fail, from the totals in their workers' heartbeats.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::evidence::{Pair, Ratio};
use super::signal::{Finding, Signal};
use super::{Comparison, DesiredAnalysis, Exposure, Verdict};
use crate::workers::heartbeat::{ActivityTotals, Heartbeat};

/// One activity that fails is tried again and again, so this many attempts weigh as one.
const CLUSTERING: f64 = 3.0;

/// A worker that has run for longer before we first hear of it brings old attempts along.
pub(super) const FIRST_HEARTBEAT_WITHIN: SignedDuration = SignedDuration::from_mins(2);

#[derive(Clone, Debug, Default)]
pub(super) struct Activities {
    /// The last totals of each worker.
    by_worker: BTreeMap<String, Ratio>,
    first_listed_at: Option<Timestamp>,
    counted: Pair,
    /// The build's attempts that are newer than the baseline's heartbeats. They must wait, or the
    /// build that reports an outage first would be blamed for it.
    unmatched: Vec<(Timestamp, Ratio)>,
}

impl Activities {
    /// Returns `None` while either build has yet to send a heartbeat.
    pub(super) fn judge(
        &mut self,
        rules: &DesiredAnalysis,
        comparison: &Comparison,
        share: f64,
        listed_at: Timestamp,
        beats: &[Heartbeat],
    ) -> Option<Finding> {
        let is_promoted = comparison.exposure == Exposure::Promoted;
        let (mut hears_build, mut hears_baseline) = (false, false);
        let mut matched_until = Timestamp::MAX;
        for beat in beats {
            let (Some(totals), Some(sent_at)) = (&beat.activities, beat.sent_at) else {
                continue;
            };
            if beat.version.build_id == comparison.build_id {
                hears_build = true;
                let new = self.news(totals, false);
                self.unmatched
                    .extend((new.total > 0).then_some((sent_at, new)));
            } else if Some(&beat.version.build_id) == comparison.baseline.as_ref() {
                hears_baseline = true;
                let new = self.news(totals, is_promoted);
                self.counted.baseline = self.counted.baseline + new;
                if !is_promoted && beat.shows_work(listed_at) {
                    matched_until = matched_until.min(sent_at);
                }
            }
        }
        self.first_listed_at.get_or_insert(listed_at);
        let is_matched = |it: &mut (Timestamp, Ratio)| it.0 <= matched_until;
        for (_, attempts) in self.unmatched.extract_if(.., is_matched) {
            self.counted.build = self.counted.build + attempts;
        }
        let share = (!is_promoted).then_some(share);
        (hears_build && hears_baseline).then(|| self.finding(rules, share))
    }

    /// Whether attempts wait for the baseline's next heartbeat.
    pub(super) fn is_waiting(&self) -> bool {
        !self.unmatched.is_empty()
    }

    pub(super) fn attempts(&self) -> u64 {
        self.counted.build.total
    }

    /// Returns the worker's attempts since its last heartbeat.
    fn news(&mut self, totals: &ActivityTotals, takes_its_past: bool) -> Ratio {
        let is_new = self.first_listed_at.is_some_and(|first| {
            let age = totals.started_at.map(|at| first.duration_since(at));
            age.is_none_or(|age| age < FIRST_HEARTBEAT_WITHIN)
        });
        let before = match self
            .by_worker
            .insert(totals.worker.clone(), totals.attempts)
        {
            Some(before) => before,
            None if is_new || takes_its_past => Ratio::default(),
            None => totals.attempts,
        };
        totals.attempts.since(before)
    }

    fn finding(&self, rules: &DesiredAnalysis, share: Option<f64>) -> Finding {
        let of = |build: Ratio| {
            let baseline = undiluted(self.counted.baseline, build, share);
            let (pairs, limit) = (
                [Pair { build, baseline }],
                rules.max_activity_failure_percent,
            );
            let finding = Finding::of_ratio(Signal::ActivityFailures, &pairs, limit, CLUSTERING);
            // A build may have few activities or none, and must still be able to pass.
            if build.total < u64::from(rules.min_workflows) {
                return finding.with(Verdict::Passed);
            }
            finding
        };
        let matched = of(self.counted.build);
        let all = (self.unmatched.iter()).fold(self.counted.build, |sum, it| sum + it.1);
        let all = of(all);
        if matched.verdict == Verdict::Passed && all.verdict != Verdict::Passed {
            return all.with(Verdict::Inconclusive);
        }
        matched
    }
}

/// The baseline's heartbeats span more time and more traffic than the build's, which would thin an
/// outage out. So all of its failures are set against only as many attempts as its share predicts.
fn undiluted(baseline: Ratio, build: Ratio, share: Option<f64>) -> Ratio {
    let Some(share) = share else {
        return baseline;
    };
    let predicted = (build.total as f64 * (1.0 - share) / share).ceil() as u64;
    let total = baseline.total.min(predicted);
    let failed = baseline.failed.min(total);
    Ratio { failed, total }
}
