//! The queue's bookkeeping: who waits, who runs and who is due when.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use domain::problem::Retry;
use domain::resource::Key;
use ports::work::WorkClass;
use tokio::time::Instant;

use super::lane::{Lane, Line, TemporalNamespace};
use crate::reconcile::resync::ResyncSchedule;

const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trigger {
    /// The resource's resync or retry is due, or the operator has just started.
    Due,
    /// The resource or one of its dependencies has changed.
    Changed,
}

/// Says where a pass over a resource waits.
#[derive(Clone, Debug, PartialEq)]
pub struct Seat {
    pub lane: Lane,
    pub temporal_namespace: TemporalNamespace,
    pub class: WorkClass,
}

pub(super) struct QueueState {
    resyncs: ResyncSchedule,
    /// Whether each resource resyncs at a moment of its own, and not together with its lane.
    spreads_resyncs: bool,
    entries: HashMap<Key, Entry>,
    timers: BTreeSet<(Instant, Key)>,
    lines: BTreeMap<(WorkClass, Lane), Line>,
    arrivals: u64,
}

#[derive(Default)]
struct Entry {
    failures: usize,
    due: Option<Instant>,
    /// The pass that has been asked for. It joins its line once no pass over the resource runs.
    wanted: Option<Request>,
    running_in: Option<Seat>,
}

struct Request {
    trigger: Trigger,
    seat: Seat,
    number: u64,
}

impl QueueState {
    pub(super) fn new(resyncs: ResyncSchedule, spreads_resyncs: bool) -> Self {
        Self {
            resyncs,
            spreads_resyncs,
            entries: HashMap::new(),
            timers: BTreeSet::new(),
            lines: BTreeMap::new(),
            arrivals: 0,
        }
    }

    pub(super) fn enqueue(&mut self, key: &Key, mut seat: Seat, mut trigger: Trigger) {
        let entry = self.entries.entry(key.clone()).or_default();
        if let Some(due) = entry.due.take() {
            self.timers.remove(&(due, key.clone()));
        }
        if entry.failures > 0 && trigger == Trigger::Due {
            seat.class = WorkClass::Retry;
        }
        self.arrivals += 1;
        let mut number = self.arrivals;
        if let Some(earlier) = entry.wanted.take() {
            line_of(&mut self.lines, &earlier.seat)
                .leave(&earlier.seat.temporal_namespace, earlier.number);
            trigger = trigger.max(earlier.trigger);
            seat.class = seat.class.min(earlier.seat.class);
            number = earlier.number;
        }
        if entry.running_in.is_none() {
            line_of(&mut self.lines, &seat).join(&seat.temporal_namespace, number, key);
        }
        entry.wanted = Some(Request {
            trigger,
            seat,
            number,
        });
    }

    pub(super) fn start_next(&mut self) -> Option<(Key, Trigger, WorkClass)> {
        let Some(key) = self.lines.values_mut().find_map(Line::start_next) else {
            self.lines.retain(|_, line| !line.is_empty());
            return None;
        };
        let entry = self.entries.get_mut(&key)?;
        let Request { trigger, seat, .. } = entry.wanted.take()?;
        let class = entry.running_in.insert(seat).class;
        Some((key, trigger, class))
    }

    /// `seat` tells where a pass with that trigger would wait, now that this one has ended.
    pub(super) fn finish(&mut self, key: &Key, retry: Retry, seat: impl FnOnce(Trigger) -> Seat) {
        let Some(entry) = self.entries.get_mut(key) else {
            return;
        };
        if let Some(ran_in) = entry.running_in.take() {
            line_of(&mut self.lines, &ran_in).finish(&ran_in.temporal_namespace, key);
        }
        entry.failures = if retry == Retry::Backoff {
            entry.failures.saturating_add(1)
        } else {
            0
        };
        if let Some(Request { trigger, .. }) = entry.wanted.take() {
            return self.enqueue(key, seat(trigger), trigger);
        }
        let wait = match retry {
            Retry::Backoff => backoff(entry.failures, self.resyncs.period()),
            Retry::Resync if self.spreads_resyncs => self.resyncs.until_next_round(key),
            Retry::Resync => self
                .resyncs
                .until_next_round(&seat(Trigger::Due).lane.for_resync()),
            Retry::After(wait) => wait,
            Retry::OnChange => return drop(self.entries.remove(key)),
        };
        entry.due = Instant::now().checked_add(wait);
        self.timers.extend(entry.due.map(|due| (due, key.clone())));
    }

    /// Returns when a pass may next be able to start, though none has finished or been asked for.
    pub(super) fn next_wake(&self) -> Option<Instant> {
        let timer = self.timers.first().map(|(due, _)| *due);
        let stalls = self.lines.values().filter_map(|line| line.full_until);
        stalls.chain(timer).min()
    }

    pub(super) fn take_due(&mut self) -> Option<Key> {
        let (due, _) = self.timers.first()?;
        if *due > Instant::now() {
            return None;
        }
        self.timers.pop_first().map(|(_, key)| key)
    }
}

fn line_of<'a>(lines: &'a mut BTreeMap<(WorkClass, Lane), Line>, seat: &Seat) -> &'a mut Line {
    let line = lines.entry((seat.class, seat.lane.clone()));
    line.or_insert_with(|| Line::new(seat.class))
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
    use WorkClass::{Create, Deadline, Edit, Resync};

    use super::*;

    fn key(name: impl ToString) -> Key {
        Key::new("team", &name.to_string())
    }

    fn seat(lane: &str, temporal_namespace: impl ToString, class: WorkClass) -> Seat {
        Seat {
            lane: Lane::Namespace(lane.into()),
            temporal_namespace: temporal_namespace.to_string().into(),
            class,
        }
    }

    fn state() -> QueueState {
        QueueState::new(ResyncSchedule::new(Duration::from_secs(300)), false)
    }

    fn started(state: &mut QueueState) -> Vec<Key> {
        std::iter::from_fn(|| state.start_next())
            .map(|(key, ..)| key)
            .collect()
    }

    #[tokio::test(start_paused = true)]
    async fn a_full_lane_delays_no_other() {
        let mut state = state();
        (0..100).for_each(|n| state.enqueue(&key(n), seat("dead", n, Edit), Trigger::Changed));
        assert_eq!(started(&mut state).len(), 64);
        state.enqueue(&key("other"), seat("healthy", "", Edit), Trigger::Changed);
        state.enqueue(&key(99), seat("healthy", "", Edit), Trigger::Changed);
        assert_eq!(
            started(&mut state),
            [key(99), key("other")],
            "a repointed resource moves too"
        );
    }

    #[tokio::test(start_paused = true)]
    async fn no_class_of_work_waits_for_another() {
        let mut state = state();
        for class in [Create, Resync, WorkClass::Retry, Edit, Deadline] {
            for n in 0..100 {
                let name = key(format!("{class:?}-{n}"));
                state.enqueue(&name, seat("lane", "", class), Trigger::Due);
            }
            let started = started(&mut state);
            assert_eq!(started[0], key(format!("{class:?}-0")));
            assert!(started.len() <= 32, "{class:?}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_change_overtakes_a_resync() {
        let mut state = state();
        (0..100).for_each(|n| state.enqueue(&key(n), seat("lane", "", Resync), Trigger::Due));
        assert_eq!(started(&mut state).len(), 4);
        state.enqueue(&key(99), seat("lane", "", Edit), Trigger::Changed);
        assert_eq!(state.start_next(), Some((key(99), Trigger::Changed, Edit)));
    }

    #[tokio::test(start_paused = true)]
    async fn one_hung_namespace_delays_no_other_and_several_only_briefly() {
        let mut state = state();
        let ask = |state: &mut QueueState, namespace: &str, passes| {
            for n in 0..passes {
                let name = key(format!("{namespace}-{n}"));
                state.enqueue(&name, seat("lane", namespace, Resync), Trigger::Due);
            }
            started(state).len()
        };
        assert_eq!(ask(&mut state, "hung", 8), 4);
        assert_eq!(ask(&mut state, "also-hung", 8), 4);
        assert_eq!(ask(&mut state, "healthy", 1), 0);
        let stalled_at = state.next_wake().unwrap();
        assert_eq!(stalled_at - Instant::now(), Duration::from_secs(1));
        tokio::time::sleep_until(stalled_at).await;
        assert_eq!(started(&mut state), [key("healthy-0")]);
        assert_eq!(state.next_wake(), None);
    }

    #[tokio::test(start_paused = true)]
    async fn changes_during_a_pass_earn_exactly_one_more() {
        let (mut state, seat) = (state(), |_| seat("lane", "", Edit));
        for _ in 0..3 {
            state.enqueue(&key("a"), seat(Trigger::Changed), Trigger::Changed);
            started(&mut state);
        }
        state.finish(&key("a"), Retry::OnChange, seat);
        assert_eq!(started(&mut state), [key("a")]);
        state.finish(&key("a"), Retry::OnChange, seat);
        assert_eq!(started(&mut state), []);
        assert!(
            state.entries.is_empty() && state.lines.is_empty(),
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
