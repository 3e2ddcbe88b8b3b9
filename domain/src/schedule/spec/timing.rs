//! `spec.schedule`: when a schedule runs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules;
use crate::schema::rule;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule(
        "has(self.calendars) || has(self.intervals) || has(self.cron)",
        "set at least one of calendars, intervals and cron",
    ),
    rule(
        "!has(self.startAt) || !has(self.endAt) || self.endAt > self.startAt",
        "endAt must be after startAt",
    ),
]))]
pub struct TimingSpec {
    /// Cron strings of five fields, six (with a year) or seven (with a leading second), or
    /// `@daily` and the like, or `@every 6h/5m`. `CRON_TZ=` may lead, and a `#` comment follow.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(min = 1), inner(length(min = 1, max = 1000)))]
    pub cron: Vec<String>,
    /// Times of the calendar. A time matches one when every field does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(min = 1))]
    pub calendars: Vec<CalendarSpec>,
    /// Fixed periods, counted from the Unix epoch.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(min = 1, max = 1000))]
    pub intervals: Vec<IntervalSpec>,
    /// Times to skip. An omitted hour, minute or second means 0 here too, so a whole day needs
    /// their full ranges. One with no time of day that would let a run through is refused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(min = 1))]
    pub exclude_calendars: Vec<CalendarSpec>,
    /// Nothing runs before this time.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("format" = "date-time"))]
    pub start_at: Option<String>,
    /// Nothing runs after this time.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("format" = "date-time"))]
    pub end_at: Option<String>,
    /// Delays each run by a random time up to this.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(transform = rules::duration)]
    pub jitter: Option<String>,
    /// The IANA zone of calendars and cron strings, such as `Europe/London`. UTC when omitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 255))]
    pub time_zone: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CalendarSpec {
    /// 0 to 59. 0 when omitted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "rules::ranges::<0, 59>")]
    pub second: Vec<Range>,
    /// 0 to 59. 0 when omitted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "rules::ranges::<0, 59>")]
    pub minute: Vec<Range>,
    /// 0 to 23. 0 when omitted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "rules::ranges::<0, 23>")]
    pub hour: Vec<Range>,
    /// 1 to 31. All when omitted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "rules::ranges::<1, 31>")]
    pub day_of_month: Vec<Range>,
    /// 1 to 12. All when omitted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "rules::ranges::<1, 12>")]
    pub month: Vec<Range>,
    /// 0 (Sunday) to 6. All when omitted. The status refuses a 7, and gives the spelling that works.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "rules::ranges::<0, 7>")]
    pub day_of_week: Vec<Range>,
    /// 2000 to 2100. All when omitted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "rules::ranges::<2000, 2100>")]
    pub year: Vec<Range>,
    /// What the calendar is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 200))]
    pub comment: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Range {
    pub start: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<i32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [rules::offset_below_every()]))]
pub struct IntervalSpec {
    /// The period; 1s or more.
    #[schemars(transform = rules::duration)]
    #[schemars(extend("x-kubernetes-validations" = [rules::at_least("every", "1s")]))]
    pub every: String,
    /// How far into each period the run falls; less than `every`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(transform = rules::duration)]
    pub offset: Option<String>,
}
