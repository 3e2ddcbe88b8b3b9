//! Whether a schedule can fire at all.

use super::Timing;

impl Timing {
    /// Whether it has calendars alone, and no date matches any of them. A schedule with no timing
    /// at all is meant to be triggered by hand.
    pub(crate) fn names_no_real_day(&self) -> bool {
        let mut days = self.calendars.iter().flat_map(|it| it.days_backwards());
        self.intervals.is_empty() && !self.calendars.is_empty() && days.next().is_none()
    }
}
