//! A calendar by its meaning: the values that each field matches, however they were written.

mod matching;

use std::fmt::{self, Display};

use super::spec::{CalendarSpec, Range};

/// Temporal counts a comment's length in bytes.
const LONGEST_COMMENT: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Unit {
    pub name: &'static str,
    pub min: i32,
    pub max: i32,
}

const fn unit(name: &'static str, min: i32, max: i32) -> Unit {
    Unit { name, min, max }
}

pub(super) const SECOND: Unit = unit("second", 0, 59);
pub(super) const MINUTE: Unit = unit("minute", 0, 59);
pub(super) const HOUR: Unit = unit("hour", 0, 23);
pub(super) const DAY_OF_MONTH: Unit = unit("dayOfMonth", 1, 31);
pub(super) const MONTH: Unit = unit("month", 1, 12);
pub(super) const DAY_OF_WEEK: Unit = unit("dayOfWeek", 0, 6);
pub(super) const YEAR: Unit = unit("year", 2000, 2100);

/// Cron accepts 7 for Sunday, as well as 0.
pub(super) const LATE_SUNDAY: i32 = 7;

/// The units are in the order of a seven-field cron string, as is every array of seven here.
pub(super) const UNITS: [Unit; 7] = [SECOND, MINUTE, HOUR, DAY_OF_MONTH, MONTH, DAY_OF_WEEK, YEAR];

impl Unit {
    /// Sets one bit for each value, counted from `min`. Values outside the unit match no time.
    fn bits(self, ranges: &[Range]) -> u128 {
        let matched = |value: &i32| {
            ranges.iter().any(|range| {
                let end = range.end.unwrap_or_default().max(range.start);
                let step = range.step.unwrap_or_default().max(1);
                (range.start..=end).contains(value)
                    && value
                        .abs_diff(range.start)
                        .is_multiple_of(step.unsigned_abs())
            })
        };
        let values = (self.min..=self.max).filter(matched);
        values.fold(0, |bits, value| bits | 1 << (value - self.min))
    }

    fn all(self) -> u128 {
        (1 << (self.max - self.min + 1)) - 1
    }

    fn values(self, bits: u128) -> impl DoubleEndedIterator<Item = i32> {
        (self.min..=self.max).filter(move |value| self.holds(bits, *value))
    }

    fn holds(self, bits: u128, value: i32) -> bool {
        (self.min..=self.max).contains(&value) && bits >> (value - self.min) & 1 == 1
    }

    pub(super) fn is_spanned_by(self, ranges: &[Range]) -> bool {
        self.bits(ranges) == self.all()
    }

    /// Returns the values that a manifest means by leaving the field out.
    fn when_omitted(self) -> u128 {
        if [SECOND, MINUTE, HOUR].contains(&self) {
            1
        } else {
            self.all()
        }
    }

    /// Joins each run of three or more evenly spaced values.
    fn ranges(self, bits: u128) -> Vec<Range> {
        let values: Vec<i32> = self.values(bits).collect();
        let mut ranges = Vec::new();
        let mut rest = values.as_slice();
        while let [start, later @ ..] = rest {
            let step = later.first().map_or(1, |next| next - start);
            let steps = rest
                .windows(2)
                .take_while(|pair| pair[1] - pair[0] == step)
                .count();
            let steps = if steps < 2 { 0 } else { steps };
            ranges.push(Range {
                start: *start,
                end: (steps > 0).then(|| rest[steps]),
                step: (steps > 0 && step > 1).then_some(step),
            });
            rest = &later[steps..];
        }
        ranges
    }

    fn check(self, range: &Range) -> Result<(), String> {
        let Self { name, min, max } = self;
        let end = range.end.unwrap_or(range.start);
        if range.start < min
            || end > max
            || end < range.start
            || range.step.is_some_and(|step| step < 1)
        {
            return Err(format!(
                "each range of {name} must run upwards within {min} to {max}, by a step of 1 or more"
            ));
        }
        Ok(())
    }

    fn as_cron(self, bits: u128) -> String {
        let part = |range: &Range| match (range.end, range.step) {
            (None, _) => range.start.to_string(),
            (Some(end), None) => format!("{}-{end}", range.start),
            (Some(end), Some(step)) if range.start == self.min && end + step > self.max => {
                format!("*/{step}")
            }
            (Some(end), Some(step)) => format!("{}-{end}/{step}", range.start),
        };
        if bits == self.all() {
            return "*".to_owned();
        }
        self.ranges(bits)
            .iter()
            .map(part)
            .collect::<Vec<_>>()
            .join(",")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Calendar {
    fields: [u128; 7],
    pub comment: String,
}

impl Calendar {
    /// Reads ranges as Temporal does: no year means every year, and any other empty field means
    /// never. Such a calendar has no meaning, and gives `None`.
    pub fn from_ranges(ranges: &[Vec<Range>; 7], comment: &str) -> Option<Self> {
        let fields = std::array::from_fn(|at| match (UNITS[at], ranges[at].as_slice()) {
            (YEAR, []) => YEAR.all(),
            (unit, ranges) => unit.bits(ranges),
        });
        (!fields.contains(&0)).then(|| Self {
            fields,
            comment: comment.to_owned(),
        })
    }

    /// Returns the ranges to send to Temporal.
    pub fn ranges(&self) -> [Vec<Range>; 7] {
        self.ranges_unless(|unit, bits| unit == YEAR && bits == YEAR.all())
    }

    fn ranges_unless(&self, implied: fn(Unit, u128) -> bool) -> [Vec<Range>; 7] {
        std::array::from_fn(|at| match (UNITS[at], self.fields[at]) {
            (unit, bits) if implied(unit, bits) => Vec::new(),
            (unit, bits) => unit.ranges(bits),
        })
    }

    pub(super) fn declared(ranges: [&[Range]; 7], comment: &str) -> Result<Self, String> {
        if comment.len() > LONGEST_COMMENT {
            return Err(format!(
                "the comment is longer than {LONGEST_COMMENT} bytes"
            ));
        }
        let mut fields = UNITS.map(Unit::when_omitted);
        for ((field, unit), ranges) in fields.iter_mut().zip(UNITS).zip(ranges) {
            ranges.iter().try_for_each(|range| unit.check(range))?;
            if !ranges.is_empty() {
                *field = unit.bits(ranges);
            }
        }
        Ok(Self {
            fields,
            comment: comment.to_owned(),
        })
    }

    pub(super) fn from_spec(spec: &CalendarSpec) -> Result<Self, String> {
        let CalendarSpec {
            second,
            minute,
            hour,
            day_of_month,
            month,
            day_of_week,
            year,
            comment,
        } = spec;
        check_no_late_sunday(day_of_week)?;
        let ranges = [second, minute, hour, day_of_month, month, day_of_week, year];
        Self::declared(
            ranges.map(Vec::as_slice),
            comment.as_deref().unwrap_or_default(),
        )
    }

    pub(super) fn to_spec(&self) -> CalendarSpec {
        self.to_spec_unless(|unit, bits| bits == unit.when_omitted())
    }

    /// An exclusion spells its time of day out, midnight too, or it would be refused.
    pub(super) fn to_exclusion_spec(&self) -> CalendarSpec {
        self.to_spec_unless(|unit, bits| bits == unit.when_omitted() && bits == unit.all())
    }

    fn to_spec_unless(&self, implied: fn(Unit, u128) -> bool) -> CalendarSpec {
        let [second, minute, hour, day_of_month, month, day_of_week, year] =
            self.ranges_unless(implied);
        let comment = Some(self.comment.clone()).filter(|comment| !comment.is_empty());
        CalendarSpec {
            second,
            minute,
            hour,
            day_of_month,
            month,
            day_of_week,
            year,
            comment,
        }
    }
}

/// The API server lets a 7 through, as a tool may delete a resource that it calls invalid.
fn check_no_late_sunday(weekdays: &[Range]) -> Result<(), String> {
    let names_it = |range: &Range| range.end.unwrap_or(range.start) == LATE_SUNDAY;
    if !weekdays.iter().any(names_it) {
        return Ok(());
    }
    let eight_days = unit(DAY_OF_WEEK.name, 0, LATE_SUNDAY).bits(weekdays);
    let week = (eight_days | eight_days >> LATE_SUNDAY) & DAY_OF_WEEK.all();
    let spelling = serde_json::to_string(&DAY_OF_WEEK.ranges(week)).unwrap_or_default();
    Err(format!(
        "a calendar has no day 7, as its Sunday is 0; write dayOfWeek: {spelling}"
    ))
}

/// A calendar is shown as the shortest cron string.
impl Display for Calendar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: [String; 7] = std::array::from_fn(|at| UNITS[at].as_cron(self.fields[at]));
        let shown = match (parts[0].as_str(), parts[6].as_str()) {
            ("0", "*") => &parts[1..6],
            ("0", _) => &parts[1..],
            _ => &parts[..],
        };
        f.write_str(&shown.join(" "))?;
        if !self.comment.is_empty() {
            write!(f, " # {}", self.comment)?;
        }
        Ok(())
    }
}
