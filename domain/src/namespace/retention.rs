//! How long a namespace keeps closed workflows.

use std::time::Duration;

use crate::duration::{self, DAY};
use crate::problem::Problem;
use crate::reason::Reason;

/// A namespace that declares no retention is registered with this one. It is never applied to an
/// existing namespace, because shortening retention destroys history.
pub(crate) const AT_REGISTRATION: Duration = Duration::from_secs(72 * 3_600);

pub(super) const MESSAGE: &str =
    "retention must be a duration from 1 to 90 days, such as 7d, 72h or 1d12h";

/// The pattern settles the syntax. CEL cannot multiply a duration, so the days become a time
/// since the epoch and the rest is added to it. One-element lists stand in for variables.
pub(super) const RULE: &str = concat!(
    "size(self) > 0 && self != '+' && ",
    "self.matches('^[+]?([0-9]{1,4}d)?(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))*$') && ",
    "[self.indexOf('d')].all(i, ",
    "[timestamp(i < 0 ? 0 : 86400 * int(self.substring(0, i))) + ",
    "duration(self.endsWith('d') ? '0s' : self.substring(i + 1))].all(t, ",
    "t >= timestamp(86400) && t <= timestamp(7776000)))",
);

/// Only the spec as a whole can tell whether `RULE` applies.
pub(super) fn spec_rule() -> String {
    let bounded = RULE.replace("self", "self.retention");
    format!(
        "!has(self.retention) || (has(self.unboundedRetention) && self.unboundedRetention) || ({bounded})"
    )
}

/// A self-hosted server has no upper limit. Its lower one is a day for a global namespace.
pub(crate) fn least(is_global: bool) -> Duration {
    if is_global { DAY } else { DAY / 24 }
}

pub(super) fn parse_unbounded(text: &str, is_global: bool) -> Result<Duration, Problem> {
    let least = least(is_global);
    duration::parse(text)
        .ok()
        .filter(|kept| *kept >= least)
        .ok_or_else(|| {
            let least = duration::format(least);
            let message = format!(
                "retention must be a duration of {least} or more, such as 365d, not {text:?}"
            );
            Problem::until_changed(Reason::InvalidRetention, message)
        })
}

/// Enforces `RULE` too, because a value may predate the rule or never pass an API server.
pub fn parse(text: &str) -> Result<Duration, Problem> {
    let day_digits = text.trim_start_matches('+').find('d').unwrap_or(0);
    let in_range = |value: &Duration| day_digits <= 4 && (DAY..=DAY * 90).contains(value);
    duration::parse(text).ok().filter(in_range).ok_or_else(|| {
        Problem::until_changed(Reason::InvalidRetention, format!("{MESSAGE}, not {text:?}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_one_to_ninety_days_however_written() {
        let accepted =
            "1d 24h 1440m 86400s 90d 2160h 7d 1d12h 7d30m 72h 24h0m0s 1.5h24h 90d0ns +0007d";
        let refused = "1h 23h59m59s 1439m 91d 2161h 90d1ns 7days 7dd 1d2d 1.5d soon 0 0s -7d \
                       12h1d 99999999999999999999d 00007d";
        for text in accepted.split(' ') {
            assert!(parse(text).is_ok(), "{text}");
        }
        for text in refused.split(' ') {
            assert_eq!(
                parse(text).unwrap_err().reason,
                Reason::InvalidRetention,
                "{text}"
            );
        }
    }
}
