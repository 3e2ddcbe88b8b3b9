//! The four things that are checked, and how a measure becomes a verdict.

use super::evidence::Pair;
use super::{Check, Verdict, significance};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    FailedWorkflows,
    StuckWorkflows,
    ActivityFailures,
    PodRestarts,
}

impl Signal {
    fn name(self) -> &'static str {
        match self {
            Self::FailedWorkflows => "FailedWorkflows",
            Self::StuckWorkflows => "StuckWorkflows",
            Self::ActivityFailures => "ActivityFailures",
            Self::PodRestarts => "PodRestarts",
        }
    }

    fn unit(self) -> &'static str {
        match self {
            Self::FailedWorkflows | Self::ActivityFailures => "percentage points",
            Self::StuckWorkflows => "workflows",
            Self::PodRestarts => "restarts",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Finding {
    pub signal: Signal,
    pub value: i64,
    pub limit: u32,
    pub verdict: Verdict,
}

impl Finding {
    /// An excess above the limit that may be chance neither passes nor fails.
    pub(super) fn of(
        signal: Signal,
        excess: f64,
        limit: u32,
        is_significant: impl FnOnce() -> bool,
    ) -> Self {
        // A rounding error must not lift a value that is at its limit over it.
        let value = ((excess - 1e-6).ceil() as i64).max(0);
        let verdict = if value <= i64::from(limit) {
            Verdict::Passed
        } else if is_significant() {
            Verdict::Failed
        } else {
            Verdict::Inconclusive
        };
        Self {
            signal,
            value,
            limit,
            verdict,
        }
    }

    /// Measures by how many points the build fails more often than each pair's baseline predicts.
    pub(super) fn of_ratio(signal: Signal, pairs: &[Pair], limit: u32, clustering: f64) -> Self {
        let (mut excess, mut total) = (0.0, 0.0);
        for Pair { build, baseline } in pairs {
            let rate = baseline.failed as f64 / baseline.total.max(1) as f64;
            excess += build.failed as f64 - rate * build.total as f64;
            total += build.total as f64;
        }
        let points = 100.0 * excess / f64::max(total, 1.0);
        Self::of(signal, points, limit, || {
            significance::fails_more_often(pairs, clustering)
        })
    }

    pub(super) fn with(self, verdict: Verdict) -> Self {
        Self { verdict, ..self }
    }

    pub(super) fn check(&self) -> Check {
        Check {
            name: self.signal.name().into(),
            value: self.value,
            limit: self.limit.into(),
            verdict: self.verdict,
        }
    }

    pub(super) fn sentence(&self) -> String {
        let (name, unit) = (self.signal.name(), self.signal.unit());
        let Self { value, limit, .. } = self;
        format!("The check {name} found an excess of {value} {unit}, and its limit is {limit}.")
    }
}
