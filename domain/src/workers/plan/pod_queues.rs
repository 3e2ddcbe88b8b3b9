//! Tells a task queue that belongs to one pod from one that every build is meant to serve.

use super::{Build, Facts, Observed, Question};
use crate::workers::live::{SESSION_SUFFIX, TaskQueue};

/// Kubernetes draws the generated parts of a pod's name from these characters.
const GENERATED: &str = "bcdfghjklmnpqrstvwxz2456789-";
/// A ReplicaSet's hash and a pod's suffix are together no shorter than this.
const SHORTEST_GENERATED: usize = 11;

/// The Go SDK opens sessions on one task queue, and runs them on `<UUID>@<host>`.
fn is_of_session(name: &str) -> bool {
    let is_uuid = |id: &str| {
        id.split('-').map(str::len).eq([8, 4, 4, 4, 12])
            && id.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
    };
    name.ends_with(SESSION_SUFFIX) || name.split_once('@').is_some_and(|(id, _)| is_uuid(id))
}

/// Whether the text holds the name of a pod of this Deployment, which may have gone since.
pub(super) fn names_a_pod(text: &str, part: &Build) -> bool {
    let prefix = format!("{}-", part.workload.name);
    text.split(prefix.as_str()).skip(1).any(|rest| {
        let generated = rest.chars().take_while(|c| GENERATED.contains(*c));
        generated.count() >= SHORTEST_GENERATED
    })
}

/// Whether the name alone shows that the task queue is that of one of the build's pods.
pub(super) fn is_named_for_a_pod(observed: &Observed, build_id: &str, name: &str) -> bool {
    let mut parts = observed.parts(build_id).into_iter();
    is_of_session(name) || parts.any(|part| names_a_pod(name, part))
}

/// A part that sleeps or is only just waking polls nothing, which shows no task queue to be unused.
fn is_asleep(part: &Build) -> bool {
    let autoscaler = part.autoscaler.as_ref();
    let can_wake = part.scaling.is_some() || autoscaler.is_some_and(|it| it.lifts_from_zero);
    can_wake && (part.workload.replicas == 0 || part.workload.progress.available == 0)
}

/// Whether the build still polls the task queue, or would on waking, and not as one pod's own.
pub(super) fn is_shared(
    observed: &Observed,
    facts: &Facts,
    build_id: &str,
    queue: &TaskQueue,
) -> Result<bool, Question> {
    if is_named_for_a_pod(observed, build_id, &queue.name) {
        return Ok(false);
    }
    match facts.identities(build_id, queue)? {
        [] => Ok(observed.parts(build_id).into_iter().any(is_asleep)),
        [only] => Ok(!is_one_of_several(observed, facts, build_id, only)?),
        _ => Ok(true),
    }
}

/// Whether the worker with this identity runs in one of several pods that are alike.
fn is_one_of_several(
    observed: &Observed,
    facts: &Facts,
    build_id: &str,
    identity: &str,
) -> Result<bool, Question> {
    let has_several = |part: &Build| part.workload.progress.available > 1;
    let mut parts = observed.parts(build_id).into_iter();
    if let Some(part) = parts.find(|part| names_a_pod(identity, part)) {
        return Ok(has_several(part));
    }
    if !observed.part(build_id, None).is_some_and(has_several) {
        return Ok(false);
    }
    // All pods may share one identity, unless another task queue shows that they do not.
    for queue in facts.queues(build_id)? {
        if facts.identities(build_id, queue)?.len() > 1 {
            return Ok(true);
        }
    }
    Ok(false)
}
