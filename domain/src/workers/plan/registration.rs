//! The short wait between a build's pods turning ready and Temporal knowing all that they poll.

use jiff::{SignedDuration, Timestamp};

use super::{Facts, Goal, Observed, Question, Work, after};

/// Task queues join a new version one by one, and get this long to do so.
const REGISTRATION: SignedDuration = SignedDuration::from_secs(3);

/// Temporal has no watch. So for this long after the pods turn ready, we look more often than we poll.
const EAGER_FOR: SignedDuration = SignedDuration::from_secs(10);
const SHORTEST_LOOK: SignedDuration = SignedDuration::from_millis(100);

/// Returns the time until which more task queues may join the target, if that is worth waiting for.
pub(super) fn awaited_until(observed: &Observed, facts: &Facts, target: &str) -> Option<Timestamp> {
    let created_at = observed.temporal().version(target)?.created_at?;
    let until = after(created_at, REGISTRATION);
    let is_awaited = observed.now < until && !lists_every_queue(observed, facts, target);
    is_awaited.then_some(until)
}

/// Returns the build whose task queues the target is expected to poll. A gate must also run on any
/// queue that is new, so with a gate no build can say when the list is complete.
fn predecessor<'a>(observed: &'a Observed) -> Option<&'a str> {
    match observed.goal {
        Goal::Run(desired, _) if desired.gate.is_none() => observed.temporal().current.as_deref(),
        _ => None,
    }
}

fn lists_every_queue(observed: &Observed, facts: &Facts, target: &str) -> bool {
    let before = predecessor(observed).and_then(|build_id| facts.queues(build_id).ok());
    let (Some(before), Ok(listed)) = (before, facts.queues(target)) else {
        return false;
    };
    !before.is_empty() && before.iter().all(|queue| listed.contains(queue))
}

/// Returns the work of a target whose task queues may join until this time.
pub(super) fn part(observed: &Observed, facts: &Facts, target: &str, until: Timestamp) -> Work {
    let Some(predecessor) = predecessor(observed) else {
        return Work::wake(until);
    };
    let questions = [target, predecessor].map(|build_id| facts.queues(build_id).err());
    Work::wake(until) + Work::ask(questions.into_iter().flatten()) + look_again(observed, target)
}

/// Whether the target's pods have been ready for longer than a worker usually takes to register.
pub(super) fn is_overdue(observed: &Observed, target: &str) -> bool {
    let build = observed.build(target);
    let ready_at = build.and_then(|build| build.workload.healthy_since);
    ready_at.is_some_and(|at| observed.now >= after(at, EAGER_FOR))
}

/// Whether the workers of an unregistered target poll as they should, so that it is Temporal that
/// does not take the version, as at its limit of versions.
pub(super) fn is_refused(
    observed: &Observed,
    facts: &Facts,
    target: &str,
) -> Result<bool, Question> {
    if !is_overdue(observed, target) {
        return Ok(false);
    }
    if let Some(current) = &observed.temporal().current
        && facts.polls_any(current, &observed.poller(target))?
    {
        return Ok(true);
    }
    Ok(facts.heartbeats()?.has_any_of(target))
}

/// Asks for another look at a build whose pods have just turned ready, less and less often.
pub(super) fn look_again(observed: &Observed, target: &str) -> Work {
    let build = observed.build(target);
    let Some(ready_at) = build.and_then(|build| build.workload.healthy_since) else {
        return Work::default();
    };
    // Kubernetes rounds that time down to the second, and its clock may be ahead of ours.
    let waited = observed.now.duration_since(ready_at).abs() - SignedDuration::from_secs(1);
    if waited >= EAGER_FOR {
        return Work::default();
    }
    Work::wake(after(observed.now, SHORTEST_LOOK.max(waited / 2)))
}
