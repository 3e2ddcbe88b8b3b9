//! Cron strings, read as Temporal reads them. It differs from Unix cron: a time must match both
//! the day of the month and the day of the week.

use super::calendar::{Calendar, DAY_OF_WEEK, LATE_SUNDAY, MONTH, UNITS, Unit};
use super::spec::Range;
use crate::schedule::interval::Interval;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const DAYS: [&str; 7] = [
    "sunday",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cron {
    Calendar {
        calendar: Calendar,
        zone: Option<String>,
    },
    Every(Interval),
}

pub(super) fn parse(text: &str) -> Result<Cron, String> {
    let text = text.trim();
    let zoned = text.strip_prefix("CRON_TZ=").or(text.strip_prefix("TZ="));
    let (zone, text) = match zoned {
        Some(zoned) => zoned
            .split_once(' ')
            .ok_or("a space and the fields must follow the time zone")?,
        None => ("", text),
    };
    let (text, comment) = text.split_once('#').unwrap_or((text, ""));
    let text = match text.trim() {
        "@yearly" | "@annually" => "0 0 1 1 *",
        "@monthly" => "0 0 1 * *",
        "@weekly" => "0 0 * * 0",
        "@daily" | "@midnight" => "0 0 * * *",
        "@hourly" => "0 * * * *",
        other => other,
    };
    if let Some(period) = text.strip_prefix("@every ") {
        let (every, offset) = period.split_once('/').unwrap_or((period, ""));
        let offset = Some(offset).filter(|offset| !offset.is_empty());
        return Interval::parse(every, offset).map(Cron::Every);
    }
    Ok(Cron::Calendar {
        calendar: calendar(text, comment.trim())?,
        zone: Some(zone.to_owned()).filter(|zone| !zone.is_empty()),
    })
}

fn calendar(text: &str, comment: &str) -> Result<Calendar, String> {
    let mut fields: Vec<&str> = text.split_whitespace().collect();
    match fields.len() {
        5 | 6 => fields.insert(0, "0"),
        7 => {}
        count => {
            return Err(format!(
                "it needs 5 fields (minute, hour, day of month, month, day of week), 6 (then a \
                 year) or 7 (first a second), and has {count}; or write @hourly, @daily, @weekly, \
                 @monthly, @yearly or @every 1h"
            ));
        }
    }
    let mut ranges: [Vec<Range>; 7] = Default::default();
    for ((ranges, unit), field) in ranges.iter_mut().zip(UNITS).zip(fields) {
        let parts = field.split(',').map(|part| range(part, unit));
        *ranges = parts.collect::<Result<_, _>>()?;
        if unit == DAY_OF_WEEK {
            *ranges = weekdays(field, ranges)?;
        }
    }
    Calendar::declared(ranges.each_ref().map(Vec::as_slice), comment)
}

fn range(part: &str, unit: Unit) -> Result<Range, String> {
    let max = if unit == DAY_OF_WEEK {
        LATE_SUNDAY
    } else {
        unit.max
    };
    let refusal = || {
        format!(
            "{} {part:?} is not *, a value from {} to {max} or a rising range of them, with or \
             without a /step",
            unit.name, unit.min
        )
    };
    let value = |text| {
        let value = named(text, unit).or(text.parse().ok());
        value
            .filter(|value| (unit.min..=max).contains(value))
            .ok_or_else(refusal)
    };
    let (span, step) = match part.split_once('/') {
        Some((span, step)) => (span, Some(step.parse().map_err(|_| refusal())?)),
        None => (part, None),
    };
    let (start, end) = match span.split_once('-') {
        _ if span == "*" => (unit.min, max),
        Some((start, end)) => (value(start)?, value(end)?),
        None if step.is_some() => (value(span)?, max),
        None => (value(span)?, value(span)?),
    };
    if end < start || step.is_some_and(|step| step < 1) {
        return Err(refusal());
    }
    Ok(Range {
        start,
        end: Some(end),
        step,
    })
}

/// Reads a month from its first three letters or more, and a day from its first two or more.
fn named(text: &str, unit: Unit) -> Option<i32> {
    let (names, shortest): (&[&str], _) = match unit {
        MONTH => (&MONTHS, 3),
        DAY_OF_WEEK => (&DAYS, 2),
        _ => return None,
    };
    let text = text.to_ascii_lowercase();
    let mut numbered = names.iter().zip(unit.min..);
    let found = numbered.find(|(name, _)| text.len() >= shortest && name.starts_with(&text));
    found.map(|(_, value)| value)
}

/// Refuses the days that name Sunday as 7 where Temporal would lose it. We cannot read them as
/// they were meant, as that would start a schedule that exists on Sundays.
fn weekdays(field: &str, written: &[Range]) -> Result<Vec<Range>, String> {
    let read: Vec<Range> = written.iter().copied().flat_map(within_week).collect();
    let has_sunday = read.iter().any(|range| range.start == 0);
    if written.iter().any(loses_sunday) && !has_sunday {
        return Err(format!(
            "Temporal reads the days {field:?} as Monday to Saturday, without Sunday; write * or \
             0-6 for every day, or 1-6 to leave Sunday out"
        ));
    }
    Ok(read)
}

fn loses_sunday(range: &Range) -> bool {
    (range.start, range.end, range.step.unwrap_or(1)) == (1, Some(LATE_SUNDAY), 1)
}

/// Turns day 7 into day 0, wherever Temporal does.
fn within_week(range: Range) -> Vec<Range> {
    if range.end != Some(LATE_SUNDAY) {
        return vec![range];
    }
    let weekdays = Range {
        end: Some(DAY_OF_WEEK.max),
        ..range
    };
    let step = range.step.unwrap_or(1);
    let reaches_sunday = (LATE_SUNDAY - range.start) % step == 0 && !loses_sunday(&range);
    let sunday = reaches_sunday.then(Range::default);
    sunday
        .into_iter()
        .chain((range.start < LATE_SUNDAY).then_some(weekdays))
        .collect()
}
