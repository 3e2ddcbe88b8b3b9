//! Durations as manifests write them: Go's syntax, with an optional number of days in front.

use std::time::Duration;

pub const DAY: Duration = Duration::from_secs(86_400);

const SECOND: u128 = 1_000_000_000;
const UNITS: [(&str, u128); 8] = [
    ("ns", 1),
    ("us", 1_000),
    ("µs", 1_000),
    ("μs", 1_000),
    ("ms", 1_000_000),
    ("s", SECOND),
    ("m", 60 * SECOND),
    ("h", 3_600 * SECOND),
];

/// Reads `90s`, `1h30m`, `1.5h` or `7d12h`. The error says what is accepted.
pub fn parse(text: &str) -> Result<Duration, String> {
    let nanos = nanoseconds(text).ok_or_else(|| {
        format!(
            "{text:?} is not a duration; write whole days, then hours, minutes or seconds, \
             such as 7d, 1d12h, 1.5h or 30s"
        )
    })?;
    let nanos = i64::try_from(nanos)
        .map_err(|_| format!("{text:?} is too long; write 106751d, about 292 years, or less"))?;
    Ok(Duration::from_nanos(nanos.unsigned_abs()))
}

fn nanoseconds(text: &str) -> Option<u128> {
    let text = text.strip_prefix('+').unwrap_or(text);
    match text {
        "" => return None,
        "0" => return Some(0),
        _ => {}
    }
    let (mut total, mut rest) = match text.split_once('d') {
        Some((days, rest)) => (digits(days)?.checked_mul(DAY.as_nanos())?, rest),
        None => (0, text),
    };
    let numeric = |c: char| c.is_ascii_digit() || c == '.';
    while !rest.is_empty() {
        let (number, tail) = rest.split_at(rest.find(|c| !numeric(c))?);
        let (unit, tail) = tail.split_at(tail.find(numeric).unwrap_or(tail.len()));
        let (_, scale) = UNITS.iter().find(|(name, _)| *name == unit)?;
        total = total.checked_add(scaled(number, *scale)?)?;
        rest = tail;
    }
    Some(total)
}

fn scaled(number: &str, scale: u128) -> Option<u128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let value = digits(&format!("{whole}{fraction}"))?;
    let divisor = 10_u128.checked_pow(u32::try_from(fraction.len()).ok()?)?;
    Some(value.checked_mul(scale)? / divisor)
}

fn digits(text: &str) -> Option<u128> {
    text.bytes()
        .all(|b| b.is_ascii_digit())
        .then(|| text.parse().ok())?
}

/// Returns the shortest spelling that `parse` reads back exactly, such as `3d` or `1h30m`.
pub fn format(duration: Duration) -> String {
    let units = [("d", DAY.as_nanos())]
        .into_iter()
        .chain(UNITS.into_iter().rev());
    let mut rest = duration.as_nanos();
    let mut text = String::new();
    for (unit, scale) in units.filter(|(unit, _)| unit.is_ascii()) {
        if rest >= scale {
            text += &format!("{}{unit}", rest / scale);
            rest %= scale;
        }
    }
    if text.is_empty() {
        "0s".to_owned()
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn reads_each_unit() {
        let cases = [
            ("0", 0),
            ("0s", 0),
            ("+1d", 86_400_000_000_000),
            ("1d30m", 88_200_000_000_000),
            ("1.5h", 5_400_000_000_000),
            (".5s1.ms", 501_000_000),
            ("1us1µs1μs1ns", 3_001),
        ];
        for (text, nanos) in cases {
            assert_eq!(parse(text), Ok(Duration::from_nanos(nanos)), "{text}");
        }
    }

    #[test]
    fn refuses_the_rest() {
        for text in [
            "", "+", "5", "d", ".s", "1.2.3s", "-1s", "1 s", "++1d", "1w", "999999d",
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn one_that_is_too_long_is_told_the_longest() {
        assert!(parse("106752d").unwrap_err().contains("write 106751d"));
        assert!(parse("106751d").is_ok());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn what_is_written_is_read_back(nanos in 0..=i64::MAX as u64) {
            let duration = Duration::from_nanos(nanos);
            prop_assert_eq!(parse(&format(duration)), Ok(duration));
        }

        #[test]
        fn what_is_read_can_be_written(text in "[0-9.dhmsnuµ+-]{0,60}|\\PC{0,12}") {
            if let Ok(duration) = parse(&text) {
                prop_assert_eq!(parse(&format(duration)), Ok(duration));
            }
        }
    }
}
