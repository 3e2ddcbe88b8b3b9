//! Spaces out the descriptions of workers, to stay within Temporal's rate limit.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// Temporal allows a namespace 50 descriptions a second.
const BETWEEN_DESCRIPTIONS: Duration = Duration::from_millis(25);

/// Holds the earliest time at which each Temporal namespace of a connection may be asked again.
#[derive(Default)]
pub(crate) struct Pace(Mutex<HashMap<String, Instant>>);

impl Pace {
    pub(crate) fn next_turn(&self, namespace: &str) -> Instant {
        let (mut turns, now) = (self.0.lock(), Instant::now());
        turns.retain(|_, turn| *turn > now);
        let turn = turns.get(namespace).copied().unwrap_or(now);
        turns.insert(namespace.into(), turn + BETWEEN_DESCRIPTIONS);
        turn
    }
}
