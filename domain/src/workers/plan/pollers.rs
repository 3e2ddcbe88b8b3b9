//! Whether the current build's workers poll.
//!
//! Temporal's list of pollers lacks a worker whose slots are all full, and can lack one that waits
//! in a long poll. So heartbeats and backlogs are asked next, and bad news must last to count.

use jiff::{SignedDuration, Timestamp};

use super::{Facts, Observed, Question, Work, after, groups, queue_limit};
use crate::reason::Reason;
use crate::workers::heartbeat::Heartbeats;
use crate::workers::live::{Backlog, QueueKind};

/// Temporal may list an idle poller for only a few seconds of each long poll, so we look this often
/// for one that we miss.
pub(super) const CLOSE_WATCH: SignedDuration = SignedDuration::from_secs(4);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Polling {
    Active,
    /// Nothing shows whether the workers are busy or gone.
    Unknown,
    Absent,
    /// The version is at its limit of task queues, and a worker polls a new one in vain.
    Refused,
}

/// The verdict on one build, and when to look at it again.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Look {
    build_id: String,
    pub verdict: Polling,
    next_at: Timestamp,
    /// Since when each look has found worse than the verdict says.
    doubted_since: Option<Timestamp>,
}

impl Look {
    pub(super) fn active(observed: &Observed, build_id: &str) -> Self {
        Self {
            build_id: build_id.into(),
            verdict: Polling::Active,
            next_at: after(observed.now, observed.check_period),
            doubted_since: None,
        }
    }

    pub(super) fn is_of(&self, build_id: &str) -> bool {
        self.build_id == build_id
    }
}

/// `last` is this build's look of the pass before, which a restart loses.
pub(super) fn look(
    observed: &Observed,
    facts: &Facts,
    build_id: &str,
    last: Option<&Look>,
) -> (Look, Work) {
    let now = observed.now;
    if let Some(last) = last.filter(|last| now < last.next_at) {
        return (last.clone(), Work::default());
    }
    let standing = last.map(|last| last.verdict).or(reported(observed));
    let answer = find(observed, facts, build_id);
    let found = match answer {
        Ok(found) => found,
        // Silence from Temporal does not clear a build that is down.
        Err(_) if standing == Some(Polling::Absent) => Polling::Absent,
        Err(_) if standing == Some(Polling::Refused) => Polling::Refused,
        Err(_) => Polling::Unknown,
    };
    let since = last.and_then(|last| last.doubted_since).unwrap_or(now);
    let doubted = standing.filter(|standing| {
        let is_worse = matches!(
            (*standing, found),
            (
                Polling::Active,
                Polling::Unknown | Polling::Absent | Polling::Refused
            ) | (Polling::Unknown, Polling::Absent | Polling::Refused)
        );
        is_worse && now < after(since, observed.check_period)
    });
    let is_settled = doubted.is_none() && answer.is_ok() && found != Polling::Absent;
    let look = Look {
        build_id: build_id.into(),
        verdict: doubted.unwrap_or(found),
        next_at: if is_settled {
            after(now, observed.check_period)
        } else {
            now
        },
        doubted_since: doubted.map(|_| since),
    };
    let work = match answer {
        Ok(_) => Work::wake(doubted.map(|_| after(now, CLOSE_WATCH))),
        Err(question) => Work::ask([question]),
    };
    (look, work)
}

/// Returns the verdict that the status holds, which stands until worse news has lasted.
fn reported(observed: &Observed) -> Option<Polling> {
    match observed.previous_health() {
        Some(Reason::ActivePollers) => Some(Polling::Active),
        Some(Reason::WaitingForPollers) => Some(Polling::Absent),
        Some(Reason::TaskQueueLimit) => Some(Polling::Refused),
        Some(Reason::WaitingForPods | Reason::PodsFailing) => None,
        Some(_) => Some(Polling::Unknown),
        None => observed.was_ready().then_some(Polling::Unknown),
    }
}

/// Asks one question at a time, so that a build that polls costs two calls.
fn find(observed: &Observed, facts: &Facts, build_id: &str) -> Result<Polling, Question> {
    let queues = facts.queues(build_id)?;
    if queue_limit::refuses_polls(facts, build_id)? {
        return Ok(Polling::Refused);
    }
    if groups::silent(observed, facts, build_id)?.is_some() {
        // Only a heartbeat would show a group whose slots are all full.
        return Ok(match facts.heartbeats()? {
            Heartbeats::Unavailable => Polling::Unknown,
            Heartbeats::Listed { .. } => Polling::Absent,
        });
    }
    if facts.polls_any(build_id, &observed.poller(build_id))? {
        return Ok(Polling::Active);
    }
    if queues.is_empty() {
        return Ok(Polling::Absent);
    }
    let heartbeats = facts.heartbeats()?;
    if heartbeats.show_work(build_id, Timestamp::MIN) {
        return Ok(Polling::Active);
    }
    let backlogs = facts.backlogs(build_id)?;
    let waiting = Vec::from_iter(backlogs.iter().filter(|backlog| backlog.tasks > 0));
    let is_moving = |backlog: &&Backlog| backlog.is_dispatched;
    // A worker that was stopped within a minute of its start has sent no heartbeat. Workflow tasks
    // are short, so full slots do not explain a missing poller of a workflow task queue.
    let runs_workflows = queues.iter().any(|queue| queue.kind == QueueKind::Workflow);
    let would_show = *heartbeats != Heartbeats::Unavailable
        && (runs_workflows || heartbeats.has_any_of(build_id));
    Ok(if waiting.iter().any(is_moving) {
        Polling::Active
    } else if would_show || !waiting.is_empty() {
        Polling::Absent
    } else {
        Polling::Unknown
    })
}
