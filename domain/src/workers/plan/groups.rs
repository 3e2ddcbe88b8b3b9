//! What a build's groups must each show before the build takes traffic.
//!
//! Temporal knows no groups. Its own check skips an idle or a new task queue, and a gate's
//! activities can run on the old build, so neither proves that a group polls.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::{Build, Facts, Observed, Question, pod_queues};
use crate::workers::group::spec::DeclaredQueue;
use crate::workers::live::TaskQueue;

/// Returns the names of the groups that the build should have, with or without a Deployment. For
/// any build but the target, only the status remembers them.
pub(super) fn names<'a>(observed: &'a Observed, build_id: &str) -> BTreeSet<&'a str> {
    match observed
        .desired()
        .filter(|_| observed.has_specs_groups(build_id))
    {
        Some(desired) => desired.groups.iter().filter_map(|it| it.name).collect(),
        None => {
            let reports = observed.previous.version(build_id).into_iter();
            let groups = reports.flat_map(|report| &report.worker_groups);
            groups.map(|group| group.name.as_str()).collect()
        }
    }
}

/// Returns a group of the build that has no Deployment.
pub(super) fn missing<'a>(observed: &'a Observed, build_id: &str) -> Option<&'a str> {
    let mut names = names(observed, build_id).into_iter();
    names.find(|name| observed.part(build_id, Some(*name)).is_none())
}

/// Returns the first group of the build that has pods and is not seen to poll.
pub(super) fn silent<'a>(
    observed: &'a Observed,
    facts: &Facts,
    build_id: &str,
) -> Result<Option<&'a Build>, Question> {
    for part in observed.needed_parts(build_id) {
        let has_pods = part.workload.replicas > 0 && part.workload.progress.available > 0;
        if part.group().is_some() && has_pods && !polls(observed, facts, part)? {
            return Ok(Some(part));
        }
    }
    Ok(None)
}

pub(super) fn all_poll(observed: &Observed, facts: &Facts, build_id: &str) -> bool {
    matches!(silent(observed, facts, build_id), Ok(None))
}

fn polls(observed: &Observed, facts: &Facts, part: &Build) -> Result<bool, Question> {
    let listed = facts.queues(part.id())?;
    if unlisted(observed, listed, part).is_some() {
        return Ok(false);
    }
    Ok(has_polled_queue(observed, facts, listed, part)? || has_polling_pod(facts, listed, part)?)
}

/// Whether the spec's task queues are asked of this build. During a hold they may be the next
/// build's, which can delay a promotion but must not make a current build look down.
fn is_described(observed: &Observed, build_id: &str) -> bool {
    let is_current = observed.temporal().current.as_deref() == Some(build_id);
    observed.has_specs_groups(build_id) || (observed.rolls_out(build_id) && !is_current)
}

/// The spec describes the target, and says nothing of what another build's groups poll.
fn declared<'a>(observed: &'a Observed, part: &Build) -> &'a [DeclaredQueue] {
    match observed.desired_group(part) {
        Some(group) if is_described(observed, part.id()) => group.task_queues,
        _ => &[],
    }
}

/// Describes a task queue that the group declares and the version has never polled.
fn unlisted(observed: &Observed, listed: &[TaskQueue], part: &Build) -> Option<String> {
    let mut wanted = declared(observed, part).iter();
    wanted.find_map(|it| it.missing_from(listed))
}

/// Whether the task queues alone show that the group polls, whatever its workers call themselves.
fn has_polled_queue(
    observed: &Observed,
    facts: &Facts,
    listed: &[TaskQueue],
    part: &Build,
) -> Result<bool, Question> {
    // Another build has taken traffic before, so its version lists the queues of all its groups.
    if !is_described(observed, part.id()) {
        for queue in listed {
            if facts.identities(part.id(), queue)?.is_empty() {
                return Ok(false);
            }
        }
        return Ok(!listed.is_empty());
    }
    let parts = observed.needed_parts(part.id());
    let mut others = observed.parts(part.id());
    others.retain(|it| it.group() != part.group());
    // Another group may poll a task queue that it does not declare.
    let may_be_own =
        |identity: &String| !(others.iter()).any(|it| pod_queues::names_a_pod(identity, it));
    for queue in listed {
        let declares = |it: &Build| declared(observed, it).iter().any(|d| d.covers(queue));
        let is_shared = parts
            .iter()
            .any(|it| it.group() != part.group() && declares(it));
        if declares(part)
            && !is_shared
            && facts.identities(part.id(), queue)?.iter().any(may_be_own)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn ready_pods<'a>(facts: &'a Facts, part: &Build) -> Result<&'a [String], Question> {
    let id = part.workload.id();
    let pods = facts.ready_pods.get(&id).map(Vec::as_slice);
    pods.ok_or(Question::ReadyPods(id))
}

/// Every SDK puts the host's name, which is the pod's, in a worker's default identity.
fn has_poller_of(facts: &Facts, queue: &TaskQueue, part: &Build) -> Result<bool, Question> {
    let pods = ready_pods(facts, part)?;
    let names_a_pod = |identity: &String| pods.iter().any(|pod| identity.contains(pod.as_str()));
    Ok(facts.identities(part.id(), queue)?.iter().any(names_a_pod))
}

fn has_polling_pod(facts: &Facts, listed: &[TaskQueue], part: &Build) -> Result<bool, Question> {
    let pods = ready_pods(facts, part)?;
    for queue in listed {
        if has_poller_of(facts, queue, part)? {
            return Ok(true);
        }
    }
    let heartbeats = facts.heartbeats()?.of_hosts(pods);
    Ok(heartbeats.show_work(part.id(), Timestamp::MIN))
}

/// Says which group holds the build back, if one does.
pub(super) fn explain(observed: &Observed, facts: &Facts, build_id: &str) -> Option<String> {
    let part = silent(observed, facts, build_id).ok()??;
    let (group, listed) = (part.group()?, facts.queues(build_id).ok()?);
    let advice = match unlisted(observed, listed, part) {
        Some(queue) => format!(
            "It has never polled task queue {queue}. See the log of its pods, or correct its \
             taskQueues."
        ),
        None => String::from(
            "See the log of its pods. If its workers set an identity that lacks the pod's name, \
             list its taskQueues.",
        ),
    };
    Some(format!(
        "Temporal shows no worker of group {group} polling, so build {build_id} gets no more \
         traffic. {advice}"
    ))
}

/// Names the current build's groups that the spec no longer has.
pub(super) fn removed(observed: &Observed) -> Option<String> {
    let parts = observed.parts(observed.temporal().current.as_deref()?);
    let gone = parts
        .into_iter()
        .filter(|it| observed.desired_group(it).is_none());
    let names = Vec::from_iter(gone.filter_map(Build::group));
    (!names.is_empty()).then(|| names.join(", "))
}

/// Returns a task queue that has work, and would lose its workers with this group of the target,
/// which the spec has dropped. The routing does not change, so Temporal makes no check of its own.
pub(super) fn busy_queue<'a>(
    observed: &Observed,
    facts: &'a Facts,
    dropped: &Build,
) -> Result<Option<&'a TaskQueue>, Question> {
    let build_id = dropped.id();
    let is_ignored = (observed.desired()).is_some_and(|it| it.ignores_missing_queues);
    let may_get_work = observed.status_of(build_id).may_get_work();
    if is_ignored || !may_get_work || dropped.workload.progress.available == 0 {
        return Ok(None);
    }
    let backlogs = facts.backlogs(build_id)?.iter();
    let busy = backlogs.filter(|it| it.tasks > 0 || it.is_dispatched);
    for queue in busy.filter_map(|it| it.queue.as_ref()) {
        let mut is_taken_over = false;
        for kept in observed.needed_parts(build_id) {
            is_taken_over = is_taken_over
                || (observed.desired_group(kept).is_some()
                    && (declared(observed, kept).iter().any(|it| it.covers(queue))
                        || has_poller_of(facts, queue, kept)?));
        }
        if !is_taken_over && has_poller_of(facts, queue, dropped)? {
            return Ok(Some(queue));
        }
    }
    Ok(None)
}

/// Says why a group that the spec has dropped from the target is still there.
pub(super) fn explain_kept(observed: &Observed, facts: &Facts, target: &str) -> Option<String> {
    let parts = observed.parts(target).into_iter();
    let mut dropped = parts.filter(|part| observed.desired_group(part).is_none());
    dropped.find_map(|part| {
        let (group, queue) = (part.group()?, busy_queue(observed, facts, part).ok()??);
        Some(format!(
            "Group {group} stays, as no other group polls its busy task queue {:?}. To remove it \
             all the same, set rollout.ignoreMissingTaskQueues to true.",
            queue.name
        ))
    })
}
