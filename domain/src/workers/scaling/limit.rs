//! Whether a task queue's rate limit is why its tasks wait.

use std::time::Duration;

/// Temporal's rates are averages over this many seconds.
const WINDOW: f32 = 30.0;

/// A rate is an average, so it stays a little under the limit that holds it.
const NEAR_THE_LIMIT: f32 = 0.8;

/// A task queue that has a rate limit. A limit holds for all versions together, and so do these.
#[derive(Clone, Copy, Debug)]
pub struct LimitedQueue {
    /// The tasks that may be dispatched in a second.
    pub limit: f32,
    pub dispatch_rate: f32,
    pub tasks: u64,
    /// How long the oldest task has waited. It is zero where Temporal does not know.
    pub backlog_age: Duration,
}

impl LimitedQueue {
    pub fn is_at_its_limit(&self) -> bool {
        self.dispatch_rate >= NEAR_THE_LIMIT * self.limit * self.busy_share()
    }

    /// Returns the share of the window that the queue is taken to have been busy for.
    ///
    /// The average of a young burst includes the quiet before it. But earlier traffic would pass
    /// for the burst's, so the age counts only for more tasks than the limit lets out in a window.
    fn busy_share(&self) -> f32 {
        let outlasts_the_window = self.tasks as f32 > self.limit * WINDOW;
        if outlasts_the_window && !self.backlog_age.is_zero() {
            (self.backlog_age.as_secs_f32() / WINDOW).min(1.0)
        } else {
            1.0
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_shows_from_the_first_seconds_of_a_burst_that_it_holds() {
        for (case, limit, dispatched, tasks, age, expected) in [
            ("a young burst at the limit", 5.0, 15.0, 1_000, 3, true),
            ("an old backlog at the limit", 5.0, 140.0, 1_000, 600, true),
            ("a small backlog at the limit", 5.0, 140.0, 20, 4, true),
            ("a stopped queue", 0.0, 0.0, 1_000, 3, true),
            ("too few pods for a young burst", 5.0, 5.0, 1_000, 3, false),
            ("too few pods for long", 5.0, 100.0, 1_000, 600, false),
            ("no pod", 5.0, 0.0, 1_000, 1, false),
            ("an unknown age", 5.0, 15.0, 1_000, 0, false),
            ("a burst within the limit", 100.0, 1_500.0, 1_000, 1, false),
        ] {
            let queue = LimitedQueue {
                limit,
                dispatch_rate: dispatched / WINDOW,
                tasks,
                backlog_age: Duration::from_secs(age),
            };
            assert_eq!(queue.is_at_its_limit(), expected, "{case}");
        }
    }
}
