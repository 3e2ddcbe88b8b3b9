//! Compares how the builds' workflows end.

use super::evidence::{Pair, Workflows};
use super::signal::{Finding, Signal};
use super::{DesiredAnalysis, Verdict};

/// Each step is compared within itself. Most of a build's workflows are from its latest step and
/// most of the baseline's from earlier ones, so in one sum a late outage would look like its fault.
#[derive(Clone, Debug, Default)]
pub(super) struct Outcomes {
    earlier_steps: Vec<Pair>,
    /// The counts of each cohort when the present step began.
    at_step: [Pair; 2],
    latest: [Pair; 2],
}

impl Outcomes {
    pub(super) fn judge(&mut self, rules: &DesiredAnalysis, workflows: &Workflows) -> Finding {
        self.latest = [workflows.new, workflows.older];
        let pairs = [&self.earlier_steps[..], &self.present_step()[..]].concat();
        let limit = rules.max_failed_percent;
        let finding = Finding::of_ratio(Signal::FailedWorkflows, &pairs, limit, 1.0);
        let closed = (workflows.new.build + workflows.older.build).total;
        if closed < u64::from(rules.min_workflows) {
            return finding.with(Verdict::Inconclusive);
        }
        finding
    }

    pub(super) fn end_step(&mut self) {
        let ended = self.present_step();
        self.earlier_steps.extend(ended);
        self.at_step = self.latest;
    }

    fn present_step(&self) -> [Pair; 2] {
        [0, 1].map(|cohort| {
            let (latest, earlier) = (self.latest[cohort], self.at_step[cohort]);
            Pair {
                build: latest.build.since(earlier.build),
                baseline: latest.baseline.since(earlier.baseline),
            }
        })
    }
}
