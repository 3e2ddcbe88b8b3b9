//! When resyncs happen. All resources of one Connection resync together, so that they can share
//! one listing. Different Connections are spread over the period.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use tokio::time::Instant;

/// Identifies one resync of one Connection, whose passes can share a listing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Round(u128);

#[derive(Clone, Copy, Debug)]
pub struct ResyncSchedule {
    origin: Instant,
    period: Duration,
}

impl ResyncSchedule {
    pub(crate) fn new(period: Duration) -> Self {
        Self {
            origin: Instant::now(),
            period: period.max(Duration::from_millis(1)),
        }
    }

    pub(crate) fn period(&self) -> Duration {
        self.period
    }

    pub(crate) fn round(&self, lane: &impl Hash) -> Round {
        Round(self.position(lane) / self.period.as_nanos())
    }

    pub(crate) fn until_next_round(&self, lane: &impl Hash) -> Duration {
        let into_round = self.position(lane) % self.period.as_nanos();
        self.period.saturating_sub(Duration::from_nanos(
            into_round.try_into().unwrap_or(u64::MAX),
        ))
    }

    fn position(&self, lane: &impl Hash) -> u128 {
        let mut hasher = DefaultHasher::new();
        lane.hash(&mut hasher);
        self.origin.elapsed().as_nanos() + u128::from(hasher.finish()) % self.period.as_nanos()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_round_lasts_until_the_announced_moment() {
        let (resyncs, key) = (ResyncSchedule::new(Duration::from_secs(300)), "a lane");
        let (round, wait) = (resyncs.round(&key), resyncs.until_next_round(&key));
        tokio::time::advance(wait - Duration::from_millis(1)).await;
        assert_eq!(resyncs.round(&key), round);
        tokio::time::advance(Duration::from_millis(1)).await;
        assert_ne!(resyncs.round(&key), round);
        assert_eq!(resyncs.until_next_round(&key), resyncs.period());
    }
}
