//! Which days and times a calendar matches.

use jiff::civil::{Date, Time};

use super::{Calendar, DAY_OF_MONTH, DAY_OF_WEEK, HOUR, MINUTE, MONTH, SECOND, YEAR};

impl Calendar {
    pub(in crate::schedule) fn matches_day(&self, day: Date) -> bool {
        let [.., days, months, weekdays, years] = self.fields;
        DAY_OF_MONTH.holds(days, day.day().into())
            && MONTH.holds(months, day.month().into())
            && DAY_OF_WEEK.holds(weekdays, day.weekday().to_sunday_zero_offset().into())
            && YEAR.holds(years, day.year().into())
    }

    pub(in crate::schedule) fn matches_time(&self, time: Time) -> bool {
        let [seconds, minutes, hours, ..] = self.fields;
        SECOND.holds(seconds, time.second().into())
            && MINUTE.holds(minutes, time.minute().into())
            && HOUR.holds(hours, time.hour().into())
    }

    pub(in crate::schedule) fn days_backwards(&self) -> impl Iterator<Item = Date> {
        let [.., days, months, _, years] = self.fields;
        let date = |year: i32, month: i32, day: i32| {
            Date::new(
                year.try_into().ok()?,
                month.try_into().ok()?,
                day.try_into().ok()?,
            )
            .ok()
        };
        let dates = YEAR.values(years).flat_map(move |year| {
            MONTH.values(months).flat_map(move |month| {
                DAY_OF_MONTH
                    .values(days)
                    .filter_map(move |day| date(year, month, day))
            })
        });
        dates.rev().filter(|day| self.matches_day(*day))
    }

    /// Narrows the calendar to the days that `other` matches. Returns `None` if a field is emptied.
    pub(in crate::schedule) fn on_days_of(&self, other: &Self) -> Option<Self> {
        let mut narrowed = self.clone();
        for (field, days) in narrowed.fields.iter_mut().zip(other.fields).skip(3) {
            *field &= days;
        }
        (!narrowed.fields.contains(&0)).then_some(narrowed)
    }

    pub(in crate::schedule) fn covers(&self, other: &Self) -> bool {
        let mut pairs = self.fields.iter().zip(other.fields);
        pairs.all(|(own, others)| own & others == others)
    }

    /// Finds the calendar's first time of day that none of `others` matches.
    pub(in crate::schedule) fn first_time_outside(&self, others: &[&Self]) -> Option<Time> {
        let [seconds, minutes, hours, ..] = self.fields;
        let in_minute = |hour: i32, minute: i32| {
            let left = others.iter().fold(seconds, |left, other| {
                let [seconds, minutes, hours, ..] = other.fields;
                if HOUR.holds(hours, hour) && MINUTE.holds(minutes, minute) {
                    left & !seconds
                } else {
                    left
                }
            });
            let second = (left != 0).then(|| left.trailing_zeros())?;
            Time::new(
                hour.try_into().ok()?,
                minute.try_into().ok()?,
                second.try_into().ok()?,
                0,
            )
            .ok()
        };
        HOUR.values(hours).find_map(|hour| {
            MINUTE
                .values(minutes)
                .find_map(|minute| in_minute(hour, minute))
        })
    }
}
