//! Compares how many workflows each build has left stuck.

use super::evidence::{Stuck, Window};
use super::signal::{Finding, Signal};
use super::{Comparison, DesiredAnalysis, Example, significance};

/// `windows` are the build's and the baseline's, and `share` is the build's part of their work.
pub(super) fn judge(
    rules: &DesiredAnalysis,
    comparison: &Comparison,
    (own, theirs): (Window, Window),
    share: f64,
    all: &[Stuck],
) -> (Finding, Vec<Example>) {
    let is_builds = |it: &&Stuck| it.build_id == comparison.build_id;
    let of_build = all.iter().filter(is_builds);
    let of_build = Vec::from_iter(of_build.filter(|it| it.since >= own.from));
    let in_window = all.iter().filter(|it| it.since >= theirs.from);
    let of_baseline = in_window.filter(|it| {
        let is_baselines = Some(&it.build_id) == comparison.baseline.as_ref();
        match theirs.until {
            None => is_baselines,
            // A promotion hands the workflows that were already stuck to the new build.
            Some(until) => it.since < until && (is_baselines || is_builds(it)),
        }
    });
    let (build, baseline) = (of_build.len() as f64, of_baseline.count() as f64);
    let excess = build - baseline * share / (1.0 - share);
    let limit = rules.max_stuck_workflows;
    let finding = Finding::of(Signal::StuckWorkflows, excess, limit, || {
        significance::exceeds_its_share(build, baseline, share)
    });
    let examples = of_build.iter().take(Example::MOST);
    (finding, examples.map(|it| it.example.clone()).collect())
}
