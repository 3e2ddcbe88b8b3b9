//! The short waits of a deletion, which span several passes.

use std::collections::HashMap;
use std::time::Duration;

use domain::resource::{Key, Meta};
use parking_lot::Mutex;
use tokio::time::Instant;

/// A deleted resource waits this long, as Argo CD applies its heir just after the deletion.
const HEIR_WAIT: Duration = Duration::from_secs(2);

/// An observation that is older than this is too stale to pair with a new one.
const LONGEST_BREAK: Duration = Duration::from_secs(2 * 60);

/// The deleted resources that wait for an heir, or have done so.
#[derive(Default)]
pub(super) struct HeirWaits(Mutex<HashMap<Key, HeirWait>>);

struct HeirWait {
    uid: String,
    /// The end of the wait, or `None` once a pass has found that the wait is over.
    until: Option<Instant>,
}

impl HeirWaits {
    /// The first call for a resource starts its wait.
    pub(super) fn remaining(&self, meta: &Meta) -> Option<Duration> {
        let (mut waits, now) = (self.0.lock(), Instant::now());
        let known = waits.remove(&meta.key).filter(|wait| wait.uid == meta.uid);
        let until = known.map_or(Some(now + HEIR_WAIT), |wait| wait.until);
        let (uid, until) = (meta.uid.clone(), until.filter(|until| *until > now));
        waits.insert(meta.key.clone(), HeirWait { uid, until });
        until.map(|until| until - now)
    }

    pub(super) fn forget(&self, key: &Key) {
        self.0.lock().remove(key);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Seen {
    Empty,
    Occupied,
    Uninstalling,
}

/// Remembers since when the passes over each deleted resource have observed the same thing.
pub(super) struct Streaks {
    between_reads: Duration,
    streaks: Mutex<HashMap<Key, Streak>>,
}

struct Streak {
    uid: String,
    seen: Seen,
    first: Instant,
    last: Instant,
}

impl Streaks {
    pub(super) fn new(between_reads: Duration) -> Self {
        Self {
            between_reads,
            streaks: Mutex::default(),
        }
    }

    /// Records an observation, and returns the time since which every observation has agreed.
    pub(super) fn note(&self, meta: &Meta, seen: Seen) -> Instant {
        let (mut streaks, now) = (self.streaks.lock(), Instant::now());
        let longest_break = LONGEST_BREAK.saturating_add(self.between_reads);
        let unbroken = streaks.get(&meta.key).filter(|streak| {
            streak.uid == meta.uid && streak.seen == seen && now - streak.last < longest_break
        });
        let first = unbroken.map_or(now, |streak| streak.first);
        let streak = Streak {
            uid: meta.uid.clone(),
            seen,
            first,
            last: now,
        };
        streaks.insert(meta.key.clone(), streak);
        first
    }

    /// Notes a read, and returns how long to wait for the one that confirms it. It returns `None`
    /// if this read was asked for long enough after the answer to a first one that agrees.
    pub(super) fn until_confirmed(
        &self,
        meta: &Meta,
        seen: Seen,
        asked_at: Instant,
    ) -> Option<Duration> {
        let first_answer = self.note(meta, seen);
        let is_confirmed = asked_at - first_answer >= self.between_reads;
        (!is_confirmed).then(|| self.between_reads.saturating_sub(first_answer.elapsed()))
    }

    pub(super) fn forget(&self, key: &Key) {
        self.streaks.lock().remove(key);
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    const BETWEEN_READS: Duration = Duration::from_secs(5);

    fn with_uid(uid: &str) -> Meta {
        Meta {
            uid: uid.into(),
            ..Meta::default()
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_streak_ends_with_another_finding_another_resource_or_a_long_break() {
        let (streaks, meta) = (Streaks::new(BETWEEN_READS), with_uid("a"));
        let first = streaks.note(&meta, Seen::Empty);
        advance(BETWEEN_READS).await;
        assert_eq!(streaks.note(&meta, Seen::Empty), first);
        assert_eq!(streaks.note(&meta, Seen::Occupied), Instant::now());
        advance(LONGEST_BREAK * 2).await;
        assert_eq!(streaks.note(&meta, Seen::Occupied), Instant::now());
        advance(BETWEEN_READS).await;
        assert_eq!(streaks.note(&with_uid("b"), Seen::Occupied), Instant::now());
    }

    #[tokio::test(start_paused = true)]
    async fn a_slow_answer_to_an_early_question_confirms_nothing() {
        let (streaks, meta) = (Streaks::new(BETWEEN_READS), with_uid("a"));
        let wait = |asked_at| streaks.until_confirmed(&meta, Seen::Empty, asked_at);
        let early = Instant::now();
        assert_eq!(wait(early), Some(BETWEEN_READS));
        advance(BETWEEN_READS).await;
        assert_eq!(wait(early), Some(Duration::ZERO));
        assert_eq!(wait(Instant::now()), None);
    }
}
