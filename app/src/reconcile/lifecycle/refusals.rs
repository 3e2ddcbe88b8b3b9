//! Remembers writes that Temporal refused.
//!
//! Each try at a create costs two status writes, one to record the intent and one to withdraw it.
//! So a refused write is not tried again until something changes, or a long wait has passed.

use std::collections::HashMap;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use domain::lifecycle::Verb;
use domain::problem::Problem;
use domain::resource::Key;
use parking_lot::Mutex;
use tokio::time::Instant;

const FIRST_WAIT: Duration = Duration::from_secs(2 * 60);
const LONGEST_WAIT: Duration = Duration::from_secs(30 * 60);

#[derive(Default)]
pub(super) struct Refusals(Mutex<HashMap<Key, Refusal>>);

struct Refusal {
    verb: Verb,
    problem: Problem,
    circumstances: Option<String>,
    until: Instant,
    later_waits: ExponentialBackoff,
}

impl Refusals {
    pub(super) fn note(
        &self,
        key: &Key,
        verb: Verb,
        problem: &Problem,
        circumstances: Option<String>,
    ) {
        let mut refusals = self.0.lock();
        let backoff = ExponentialBuilder::new()
            .with_min_delay(FIRST_WAIT)
            .with_max_delay(LONGEST_WAIT)
            .without_max_times();
        let earlier = refusals.remove(key);
        let mut waits = earlier.map_or_else(|| backoff.build(), |earlier| earlier.later_waits);
        let refusal = Refusal {
            verb,
            problem: problem.clone(),
            circumstances,
            until: Instant::now() + waits.next().unwrap_or(LONGEST_WAIT),
            later_waits: waits,
        };
        refusals.insert(key.clone(), refusal);
    }

    /// Returns the refusal that still holds this write back, with the circumstances that it came in.
    pub(super) fn in_force(&self, key: &Key, verb: Verb) -> Option<(Problem, Option<String>)> {
        let refusals = self.0.lock();
        let last = refusals.get(key)?;
        let holds = last.verb == verb && Instant::now() < last.until;
        holds.then(|| (last.problem.clone(), last.circumstances.clone()))
    }

    pub(super) fn forget(&self, key: &Key) {
        self.0.lock().remove(key);
    }
}
