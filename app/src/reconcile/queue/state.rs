//! The queue's bookkeeping: who waits, who runs and who is due when.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use domain::problem::Retry;
use domain::resource::{ConnectionId, Key};
use tokio::time::Instant;

use crate::reconcile::resync::ResyncSchedule;

/// This many passes may run at once in a lane. Passes that run together share reads and batches.
const PASSES_AT_ONCE: usize = 64;

/// Passes that are merely due get only this many of those, so that a change never waits behind a
/// resync, and a resync is no burst on either server.
const DUE_PASSES_AT_ONCE: usize = 4;

const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

/// Resources in one lane share a bound on running passes, and resync together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lane {
    Connection(ConnectionId),
    /// The resources of one Kubernetes namespace that make no call to Temporal.
    Namespace(Arc<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trigger {
    /// The resource's resync or retry is due, or the operator has just started.
    Due,
    /// The resource or one of its dependencies has changed. These passes run before those due.
    Changed,
}

pub(super) struct QueueState {
    resyncs: ResyncSchedule,
    entries: HashMap<Key, Entry>,
    timers: BTreeSet<(Instant, Key)>,
    lanes: BTreeMap<Lane, LaneState>,
}

#[derive(Default)]
struct Entry {
    failures: usize,
    due: Option<Instant>,
    /// The pass that has been asked for, and the lane that it waits in.
    wanted: Option<(Trigger, Lane)>,
    running_in: Option<Lane>,
}

/// A lane's queues may hold a key that has since moved, so `Entry::wanted` has the last word.
#[derive(Default)]
struct LaneState {
    running: usize,
    changed: VecDeque<Key>,
    due: VecDeque<Key>,
}

impl QueueState {
    pub(super) fn new(resyncs: ResyncSchedule) -> Self {
        Self {
            resyncs,
            entries: HashMap::new(),
            timers: BTreeSet::new(),
            lanes: BTreeMap::new(),
        }
    }

    pub(super) fn enqueue(&mut self, key: &Key, lane: Lane, trigger: Trigger) {
        let entry = self.entries.entry(key.clone()).or_default();
        if let Some(due) = entry.due.take() {
            self.timers.remove(&(due, key.clone()));
        }
        let trigger = entry
            .wanted
            .as_ref()
            .map_or(trigger, |(asked, _)| trigger.max(*asked));
        let wanted = Some((trigger, lane.clone()));
        if entry.wanted != wanted && entry.running_in.is_none() {
            let lane = self.lanes.entry(lane).or_default();
            match trigger {
                Trigger::Changed => lane.changed.push_back(key.clone()),
                Trigger::Due => lane.due.push_back(key.clone()),
            }
        }
        entry.wanted = wanted;
    }

    pub(super) fn start_next(&mut self) -> Option<(Key, Trigger)> {
        for (name, lane) in &mut self.lanes {
            while let Some(key) = lane.next() {
                let entry = self
                    .entries
                    .get_mut(&key)
                    .filter(|entry| entry.running_in.is_none());
                let Some(entry) = entry else { continue };
                if let Some((trigger, lane_name)) =
                    entry.wanted.take_if(|(_, waits_in)| waits_in == name)
                {
                    entry.running_in = Some(lane_name);
                    lane.running += 1;
                    return Some((key, trigger));
                }
            }
        }
        // With nothing running, both lines have just been emptied.
        self.lanes.retain(|_, lane| lane.running > 0);
        None
    }

    /// `lane` is the one that the resource belongs in now.
    pub(super) fn finish(&mut self, key: &Key, lane: Lane, retry: Retry) {
        let Some(entry) = self.entries.get_mut(key) else {
            return;
        };
        if let Some(ran_in) = entry
            .running_in
            .take()
            .and_then(|name| self.lanes.get_mut(&name))
        {
            ran_in.running -= 1;
        }
        entry.failures = if retry == Retry::Backoff {
            entry.failures.saturating_add(1)
        } else {
            0
        };
        if let Some((trigger, _)) = entry.wanted.take() {
            return self.enqueue(key, lane, trigger);
        }
        let wait = match retry {
            Retry::Backoff => backoff(entry.failures, self.resyncs.period()),
            Retry::Resync => self.resyncs.until_next_round(&lane),
            Retry::After(wait) => wait,
            Retry::OnChange => return drop(self.entries.remove(key)),
        };
        entry.due = Instant::now().checked_add(wait);
        self.timers.extend(entry.due.map(|due| (due, key.clone())));
    }

    pub(super) fn next_due(&self) -> Option<Instant> {
        self.timers.first().map(|(due, _)| *due)
    }

    pub(super) fn take_due(&mut self) -> Option<Key> {
        self.next_due().filter(|due| *due <= Instant::now())?;
        self.timers.pop_first().map(|(_, key)| key)
    }
}

impl LaneState {
    fn next(&mut self) -> Option<Key> {
        let changed = (self.running < PASSES_AT_ONCE)
            .then(|| self.changed.pop_front())
            .flatten();
        changed.or_else(|| {
            (self.running < DUE_PASSES_AT_ONCE)
                .then(|| self.due.pop_front())
                .flatten()
        })
    }
}

/// Jitter can double a wait, so the bounds are halved.
fn backoff(failures: usize, resync: Duration) -> Duration {
    let waits = ExponentialBuilder::new()
        .with_min_delay(FIRST_BACKOFF / 2)
        .with_max_delay(LONGEST_BACKOFF.min(resync) / 2)
        .with_max_times(failures.min(16))
        .with_jitter();
    waits.build().last().unwrap_or(FIRST_BACKOFF)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(name: impl ToString) -> Key {
        Key::new("team", &name.to_string())
    }

    fn lane(name: &str) -> Lane {
        Lane::Namespace(name.into())
    }

    fn state() -> QueueState {
        QueueState::new(ResyncSchedule::new(Duration::from_secs(300)))
    }

    fn started(state: &mut QueueState) -> Vec<Key> {
        std::iter::from_fn(|| state.start_next())
            .map(|(key, _)| key)
            .collect()
    }

    #[test]
    fn a_full_lane_delays_no_other() {
        let mut state = state();
        (0..100).for_each(|n| state.enqueue(&key(n), lane("dead"), Trigger::Changed));
        assert_eq!(started(&mut state).len(), PASSES_AT_ONCE);
        state.enqueue(&key("other"), lane("healthy"), Trigger::Changed);
        state.enqueue(&key(99), lane("healthy"), Trigger::Changed);
        assert_eq!(
            started(&mut state),
            [key("other"), key(99)],
            "a repointed resource moves too"
        );
    }

    #[test]
    fn a_change_overtakes_a_resync() {
        let mut state = state();
        (0..100).for_each(|n| state.enqueue(&key(n), lane("lane"), Trigger::Due));
        assert_eq!(started(&mut state).len(), DUE_PASSES_AT_ONCE);
        state.enqueue(&key(99), lane("lane"), Trigger::Changed);
        assert_eq!(state.start_next(), Some((key(99), Trigger::Changed)));
    }

    #[test]
    fn changes_during_a_pass_earn_exactly_one_more() {
        let mut state = state();
        for _ in 0..3 {
            state.enqueue(&key("a"), lane("lane"), Trigger::Changed);
            started(&mut state);
        }
        state.finish(&key("a"), lane("lane"), Retry::OnChange);
        assert_eq!(started(&mut state), [key("a")]);
        state.finish(&key("a"), lane("lane"), Retry::OnChange);
        assert_eq!(started(&mut state), []);
        assert!(
            state.entries.is_empty() && state.lanes.is_empty(),
            "nothing is left behind"
        );
    }

    #[test]
    fn backoff_grows_to_its_ceiling() {
        let hour = Duration::from_secs(3_600);
        assert!(backoff(1, hour) <= FIRST_BACKOFF);
        assert!((LONGEST_BACKOFF / 2..=LONGEST_BACKOFF).contains(&backoff(usize::MAX, hour)));
        assert!(backoff(usize::MAX, FIRST_BACKOFF) <= FIRST_BACKOFF);
    }
}
