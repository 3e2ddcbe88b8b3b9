//! RFC 3339 times, up to the end of the year 9999, which people write for "never".

use jiff::civil::{DateTime, date};
use jiff::fmt::temporal::Pieces;
use jiff::{SignedDuration, Timestamp};

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);

/// A `Timestamp` ends 26 hours before that year does. A later bound of a schedule is read as this
/// one, from the spec and from Temporal alike.
pub const LATEST_TIME: Timestamp = Timestamp::constant(253_402_207_200, 0);

/// Returns the exact time since the Unix epoch.
pub fn since_epoch(text: &str) -> Option<SignedDuration> {
    let pieces = Pieces::parse(text).ok()?;
    let local = pieces.date().to_datetime(pieces.time()?);
    let offset = SignedDuration::from_secs(pieces.to_numeric_offset()?.seconds().into());
    local.duration_since(EPOCH).checked_sub(offset)
}

pub(crate) fn bound(text: &str) -> Result<Timestamp, String> {
    let time = since_epoch(text).map(|time| time.min(LATEST_TIME.as_duration()));
    time.and_then(|time| Timestamp::from_duration(time).ok())
        .ok_or_else(|| format!("{text:?} is not an RFC 3339 time, such as 2030-01-31T09:00:00Z"))
}

/// Returns when a delay ends. One that is too long for the calendar never does.
pub(crate) fn after(time: Timestamp, delay: SignedDuration) -> Timestamp {
    time.checked_add(delay).unwrap_or(Timestamp::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_never_is_a_bound() {
        assert_eq!(LATEST_TIME.as_second(), Timestamp::MAX.as_second());
        for text in [
            "9999-12-31T23:59:59Z",
            "9999-12-31T23:59:59.999999999Z",
            "9999-12-31T00:00:00+01:00",
            "9999-12-31T23:59:59-12:00",
        ] {
            assert_eq!(bound(text), Ok(LATEST_TIME), "{text}");
        }
    }

    #[test]
    fn other_times_are_exact() {
        for text in [
            "0001-01-01T00:00:00Z",
            "1969-12-31T23:59:59.5Z",
            "2030-01-31T09:00:00.25+05:30",
        ] {
            assert_eq!(bound(text).ok(), Some(text.parse().unwrap()), "{text}");
        }
        let late = ["9999-12-31T23:59:58Z", "9999-12-31T23:59:59Z"].map(since_epoch);
        assert!(late[0].is_some() && late[0] < late[1]);
        for text in [
            "",
            "2030-01-31",
            "2030-01-31T09:00:00",
            "9999-12-32T00:00:00Z",
        ] {
            assert!(bound(text).is_err(), "{text}");
        }
    }
}
