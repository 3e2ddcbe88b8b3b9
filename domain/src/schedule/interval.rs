//! A schedule's fixed period between runs.

use std::fmt::{self, Display};
use std::time::Duration;

use super::field::span_text;
use crate::duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Interval {
    pub every: Duration,
    pub offset: Duration,
}

impl Interval {
    pub(super) fn parse(every: &str, offset: Option<&str>) -> Result<Self, String> {
        let every = duration::parse(every)?;
        let offset = offset.map(duration::parse).transpose()?.unwrap_or_default();
        if every < Duration::from_secs(1) || offset >= every {
            return Err("the period must be at least 1s, and the offset less than it".into());
        }
        Ok(Self { every, offset })
    }
}

impl Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@every {}", duration::format(self.every))?;
        span_text(self.offset).map_or(Ok(()), |offset| write!(f, "/{offset}"))
    }
}
