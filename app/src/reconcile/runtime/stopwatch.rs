//! The time that a pass is allowed for the Service.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use domain::problem::Problem;
use domain::reason::Reason;
use parking_lot::Mutex;
use tokio::time::{Instant, timeout};

/// The time limit is checked at most this often, even if the watch is stopped just short of it.
const GRAIN: Duration = Duration::from_millis(100);

/// Measures the time that counts against a pass's limit. Clones share one reading.
#[derive(Clone)]
pub(crate) struct Stopwatch(Arc<Mutex<Reading>>);

struct Reading {
    counted: Duration,
    running_since: Option<Instant>,
}

impl Stopwatch {
    pub(crate) fn start() -> Self {
        Self(Arc::new(Mutex::new(Reading {
            counted: Duration::ZERO,
            running_since: Some(Instant::now()),
        })))
    }

    /// Abandons `work` when its time is up, which is as safe as a crash.
    pub(crate) async fn within<T, E: From<Problem>>(
        &self,
        limit: Option<(Duration, Reason)>,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        let Some((limit, reason)) = limit else {
            return work.await;
        };
        let mut work = pin!(work);
        while self.elapsed() < limit {
            let left = limit.saturating_sub(self.elapsed());
            if let Ok(result) = timeout(left.max(GRAIN), &mut work).await {
                return result;
            }
        }
        let message =
            "A pass ran out of time. Check how fast the Service and the API server answer.";
        Err(Problem::transient(reason, message).into())
    }

    /// All Connections share one queue for Kubernetes, and a long one is not the Service's fault.
    /// `wait` must have a deadline of its own. Never stop it between a read and a removal that
    /// rests on that read: the limit is what bounds the read's age.
    pub(crate) async fn stopped_for<T>(&self, wait: impl Future<Output = T>) -> T {
        *self.0.lock() = Reading {
            counted: self.elapsed(),
            running_since: None,
        };
        let result = wait.await;
        self.0.lock().running_since = Some(Instant::now());
        result
    }

    fn elapsed(&self) -> Duration {
        let reading = self.0.lock();
        let running = reading.running_since.map(|since| since.elapsed());
        reading.counted + running.unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn only_the_time_that_it_runs_counts_against_the_limit() {
        let finishes = async |before, stopped, after| {
            let (watch, seconds) = (Stopwatch::start(), Duration::from_secs);
            let work = async {
                sleep(seconds(before)).await;
                watch.stopped_for(sleep(seconds(stopped))).await;
                sleep(seconds(after)).await;
                Ok::<(), Problem>(())
            };
            let limited = watch.within(Some((seconds(30), Reason::ConnectionFailed)), work);
            limited.await.is_ok()
        };
        assert!(finishes(14, 100, 15).await);
        assert!(!finishes(14, 100, 17).await);
        assert!(!finishes(31, 0, 0).await);
    }
}
