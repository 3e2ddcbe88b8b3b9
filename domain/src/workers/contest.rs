//! Notices that another controller runs a worker too, because it keeps writing the worker's status.
//!
//! Writes to Deployments prove nothing, as autoscalers make them too.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use crate::condition::{ConditionUpdate, Verdict};
use crate::event::Event;
use crate::reason::Reason;
use crate::resource::{Kind, Meta, Resource};

/// A single write may be a person's or a restore's. Two within this time are a controller's.
const WINDOW: SignedDuration = SignedDuration::from_mins(1);

/// Kubernetes does not report a write that changes nothing, so a controller that has had its way
/// looks quiet. We therefore change the status first, and give it this long to change it back.
/// The worker controller writes every 10 s.
const PROBE_TIME: Duration = Duration::from_secs(20);

/// What is known of the writes to one worker's status.
#[derive(Debug, Default)]
pub struct Contest {
    /// The version that our last unanswered write was guarded by.
    written_over: Option<u64>,
    /// A relist can move the cache back. The changes up to this version have been counted before.
    counted_up_to: u64,
    last_foreign_write: Option<Timestamp>,
    state: State,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum State {
    #[default]
    Free,
    Unannounced,
    Announced,
    /// The status has been quiet for long enough, and we changed it at this time.
    Probing(Timestamp),
}

/// Whether a pass may write.
#[derive(Debug, Default, PartialEq)]
pub struct Ruling {
    /// If this is set, the pass must not act, and it is worth asking again after this long.
    pub wait: Option<Duration>,
    /// Whether the pass is to write [`probe`] into the status, and nothing else.
    pub probes: bool,
    pub event: Option<Event>,
}

fn version(meta: &Meta) -> u64 {
    meta.resource_version.parse().unwrap_or_default()
}

impl Contest {
    /// Our writes are guarded by the resource's version, and the watch may deliver one before its
    /// reply does. So the change that follows this version counts as ours.
    pub fn begin_write(&mut self, over: &Meta) {
        self.written_over = Some(version(over));
    }

    /// Call this only after a success. A write that failed may still have landed.
    pub fn end_write(&mut self) {
        self.written_over = None;
    }

    /// Records a step of the cache, and returns whether someone else wrote the status in it.
    pub fn observe(
        &mut self,
        old: &Meta,
        new: &Meta,
        has_new_status: bool,
        now: Timestamp,
    ) -> bool {
        let is_replay = version(new) <= self.counted_up_to.max(version(old));
        self.counted_up_to = self.counted_up_to.max(version(old));
        if !has_new_status || is_replay || self.written_over == Some(version(old)) {
            return false;
        }
        let previous = self.last_foreign_write.replace(now);
        let is_second = previous.is_some_and(|at| now.duration_since(at) <= WINDOW);
        match self.state {
            State::Free if is_second => self.state = State::Unannounced,
            State::Probing(_) => self.state = State::Announced,
            _ => {}
        }
        true
    }

    pub fn is_contested(&self) -> bool {
        self.state != State::Free
    }

    /// Each beginning and each end of a contest is announced once.
    pub fn rule(&mut self, quiet: Duration, now: Timestamp) -> Ruling {
        let left = |since: Timestamp, period: Duration| {
            let passed = now.duration_since(since).try_into().unwrap_or_default();
            period.checked_sub(passed).filter(|left| !left.is_zero())
        };
        let mut ruling = Ruling::default();
        if self.state == State::Unannounced {
            (self.state, ruling.event) = (State::Announced, Some(warning(quiet)));
        }
        if self.state == State::Announced {
            ruling.wait = self.last_foreign_write.and_then(|at| left(at, quiet));
            if ruling.wait.is_none() {
                self.state = State::Probing(now);
            }
        }
        if let State::Probing(since) = self.state {
            ruling.wait = left(since, PROBE_TIME.min(quiet));
            ruling.probes = ruling.wait.is_some();
            if !ruling.probes {
                (self.state, ruling.event) = (State::Free, Some(all_clear()));
            }
        }
        ruling
    }
}

/// Returns the `Ready` condition that another controller would replace. A worker that is Ready stays so.
pub fn probe<K: Kind>(worker: &Resource<K>) -> ConditionUpdate {
    ConditionUpdate {
        holds: !worker.meta.deleting && worker.verdict() == Verdict::Ready,
        reason: Reason::StatusContested,
        message: "Someone else was writing this status. The operator carries on in a moment, \
                  unless they write it again."
            .into(),
        rejected: false,
    }
}

fn warning(quiet: Duration) -> Event {
    let quiet = SignedDuration::try_from(quiet).unwrap_or(SignedDuration::MAX);
    let message = format!(
        "Someone else wrote this worker's status twice within a minute, so the operator changes \
         nothing of it until the status has been left alone for {quiet:#}. If Temporal's worker \
         controller serves this namespace, uninstall it or take the namespace out of its \
         rbac.restrictWatchNamespaces. This resource's metadata.managedFields name the writer."
    );
    Event::warning(Reason::StatusContested, message)
}

fn all_clear() -> Event {
    let message =
        "Nobody else has changed this worker's status lately, so the operator carries on.";
    Event::normal(Reason::Resumed, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUIET: Duration = Duration::from_mins(5);

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn meta(version: u64) -> Meta {
        Meta {
            resource_version: version.to_string(),
            ..Meta::default()
        }
    }

    fn write(contest: &mut Contest, old: u64, new: u64, second: i64) -> bool {
        contest.observe(&meta(old), &meta(new), true, at(second))
    }

    #[test]
    fn two_writes_within_a_minute_hold_a_worker_until_five_quiet_minutes_have_passed() {
        let mut contest = Contest::default();
        let ruling = |contest: &mut Contest, second| {
            let Ruling { wait, event, .. } = contest.rule(QUIET, at(second));
            (wait.map(|wait| wait.as_secs()), event.map(|e| e.reason))
        };
        write(&mut contest, 1, 2, 0);
        write(&mut contest, 2, 3, 61);
        assert_eq!(ruling(&mut contest, 61), (None, None));
        write(&mut contest, 3, 4, 121);
        let warned = Some(Reason::StatusContested);
        assert_eq!(ruling(&mut contest, 121), (Some(300), warned));
        write(&mut contest, 4, 5, 400);
        assert_eq!(ruling(&mut contest, 699), (Some(1), None));
        assert!(!contest.rule(QUIET, at(699)).probes);
        assert!(contest.rule(QUIET, at(700)).probes);
        write(&mut contest, 6, 7, 710);
        assert_eq!(ruling(&mut contest, 710), (Some(300), None), "it answered");
        assert_eq!(ruling(&mut contest, 1010), (Some(20), None));
        assert_eq!(ruling(&mut contest, 1030), (None, Some(Reason::Resumed)));
        assert_eq!(ruling(&mut contest, 1031), (None, None));
    }

    #[test]
    fn our_own_writes_edits_and_replays_do_not_count() {
        let mut contest = Contest::default();
        contest.begin_write(&meta(1));
        assert!(!write(&mut contest, 1, 2, 0), "ours, with its reply lost");
        assert!(!contest.observe(&meta(2), &meta(3), false, at(0)));
        for (old, new) in [(3, 1), (1, 2), (2, 3)] {
            assert!(!write(&mut contest, old, new, 0), "after a relist");
        }
        contest.begin_write(&meta(3));
        contest.end_write();
        assert!(write(&mut contest, 3, 4, 0), "ours had changed nothing");
    }
}
