//! A schedule's timing, on the wire.

use std::collections::BTreeSet;

use domain::schedule::spec::Range;
use domain::schedule::{Calendar, Interval, Timing};
use domain::time::LATEST_TIME;
use jiff::Timestamp;
use proto::schedule::v1::{self as wire, IntervalSpec, ScheduleSpec, StructuredCalendarSpec};

use super::{span_from_wire, span_to_wire};

/// Every field of `ScheduleSpec` that our protos know.
pub(super) const FIELDS: &[u32] = &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];

pub(super) fn to_wire(timing: &Timing) -> ScheduleSpec {
    let interval = |interval: &Interval| IntervalSpec {
        interval: span_to_wire(interval.every),
        phase: span_to_wire(interval.offset),
    };
    ScheduleSpec {
        structured_calendar: timing.calendars.iter().map(calendar_to_wire).collect(),
        interval: timing.intervals.iter().map(interval).collect(),
        exclude_structured_calendar: timing.exclusions.iter().map(calendar_to_wire).collect(),
        start_time: timing.start.map(time_to_wire),
        end_time: timing.end.map(time_to_wire),
        jitter: span_to_wire(timing.jitter),
        timezone_name: timing.zone.clone(),
        ..Default::default()
    }
}

/// The server has already turned cron strings and the older calendars into these.
pub(super) fn from_wire(spec: ScheduleSpec) -> Timing {
    let interval = |spec: IntervalSpec| Interval {
        every: span_from_wire(spec.interval),
        offset: span_from_wire(spec.phase),
    };
    Timing {
        calendars: calendars_from_wire(spec.structured_calendar),
        intervals: spec.interval.into_iter().map(interval).collect(),
        exclusions: calendars_from_wire(spec.exclude_structured_calendar),
        start: spec.start_time.and_then(time_from_wire),
        end: spec.end_time.and_then(time_from_wire),
        jitter: span_from_wire(spec.jitter),
        zone: spec.timezone_name,
        has_zone_data: !spec.timezone_data.is_empty(),
    }
}

fn calendar_to_wire(calendar: &Calendar) -> StructuredCalendarSpec {
    let range = |range: Range| wire::Range {
        start: range.start,
        end: range.end.unwrap_or(range.start),
        step: range.step.unwrap_or(1),
    };
    let [second, minute, hour, day_of_month, month, day_of_week, year] = calendar
        .ranges()
        .map(|ranges| ranges.into_iter().map(range).collect());
    let comment = calendar.comment.clone();
    StructuredCalendarSpec {
        second,
        minute,
        hour,
        day_of_month,
        month,
        year,
        day_of_week,
        comment,
    }
}

fn calendars_from_wire(calendars: Vec<StructuredCalendarSpec>) -> BTreeSet<Calendar> {
    let range = |range: wire::Range| Range {
        start: range.start,
        end: Some(range.end),
        step: Some(range.step),
    };
    let calendar = |c: StructuredCalendarSpec| {
        let fields = [
            c.second,
            c.minute,
            c.hour,
            c.day_of_month,
            c.month,
            c.day_of_week,
            c.year,
        ];
        Calendar::from_ranges(
            &fields.map(|ranges| ranges.into_iter().map(range).collect()),
            &c.comment,
        )
    };
    calendars.into_iter().filter_map(calendar).collect()
}

fn time_to_wire(time: Timestamp) -> prost_types::Timestamp {
    std::time::SystemTime::from(time).into()
}

/// A time past the last that jiff holds, late in the year 9999, is read as that one.
pub(super) fn time_from_wire(time: prost_types::Timestamp) -> Option<Timestamp> {
    if time.seconds >= LATEST_TIME.as_second() {
        return Some(LATEST_TIME);
    }
    Timestamp::new(time.seconds, time.nanos).ok()
}
