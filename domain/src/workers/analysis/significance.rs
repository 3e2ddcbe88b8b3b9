//! Whether an excess of failures could be chance.
//!
//! Each test asks how much likelier the results are if the build is worse than the baseline than if
//! it is the same. For equal builds, the chance that this ratio ever reaches `PROOF` is about one in
//! `PROOF` at most, however often it is looked at (Ville's inequality).

use super::evidence::{Pair, Ratio};

const PROOF: f64 = 1000.0;

/// A worse build's odds of failing are taken to be one of these multiples of the baseline's.
const ODDS: [f64; 5] = [1.25, 2.0, 4.0, 16.0, 256.0];

/// A larger sample is scaled down to this, which bounds the work and only weakens the evidence.
const LARGEST_SAMPLE: u64 = 5_000;

/// Each pair is compared within itself. `clustering` is how many failures one cause tends to bring.
pub(super) fn fails_more_often(pairs: &[Pair], clustering: f64) -> bool {
    is_proven(|odds| {
        let ratios = pairs.iter().map(|pair| log_likelihood_ratio(*pair, odds));
        ratios.sum::<f64>() / clustering
    })
}

/// Whether the build has more of the failures than its `share` of the work, from 0 to 1, explains.
pub(super) fn exceeds_its_share(build: f64, baseline: f64, share: f64) -> bool {
    is_proven(|odds| build * odds.ln() - (build + baseline) * (1.0 - share + share * odds).ln())
}

fn is_proven(log_ratio: impl Fn(f64) -> f64) -> bool {
    let ratios = ODDS.iter().map(|odds| log_ratio(*odds).exp());
    ratios.sum::<f64>() / ODDS.len() as f64 >= PROOF
}

/// Given the number of failures in all, the build's part of them is hypergeometric, whatever the
/// rate at which both builds fail.
fn log_likelihood_ratio(pair: Pair, odds: f64) -> f64 {
    let (build, baseline) = (scaled(pair.build), scaled(pair.baseline));
    let failed = build.failed + baseline.failed;
    let fewest = failed.saturating_sub(baseline.total);
    let tilt = |part: u64| (part as f64 - build.failed as f64) * odds.ln();
    let (mut weight, mut if_equal, mut if_worse) = (0.0, 0.0, tilt(fewest));
    for part in fewest..failed.min(build.total) {
        let more = (build.total - part) * (failed - part);
        let fewer = (part + 1) * (baseline.total + part + 1 - failed);
        weight += (more as f64 / fewer as f64).ln();
        if_equal = log_sum(if_equal, weight);
        if_worse = log_sum(if_worse, weight + tilt(part + 1));
    }
    if_equal - if_worse
}

fn scaled(ratio: Ratio) -> Ratio {
    let total = ratio.total.min(LARGEST_SAMPLE);
    let failed = ratio.failed as f64 * total as f64 / ratio.total.max(1) as f64;
    let failed = (failed.round() as u64).min(total);
    Ratio { failed, total }
}

fn log_sum(a: f64, b: f64) -> f64 {
    a.max(b) + (-(a - b).abs()).exp().ln_1p()
}
