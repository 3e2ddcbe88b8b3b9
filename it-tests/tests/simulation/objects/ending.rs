//! How each resource must end up, once the faults have stopped.

use domain::condition::Verdict;
use domain::connection::Connection;
use domain::lifecycle::Ownership;
use domain::resource::{Kind, Resource};
use it_tests::memory::Stored;
use it_tests::memory::temporal::{State, cloud};

use super::subjects::{Subject, object_of};
use crate::base::Base;

pub fn check<K: Subject>(all: &[Stored<K>], base: &Base, state: &State) -> Result<(), String> {
    for resource in all {
        let allowed = allowed_reasons(resource, all, base, state);
        let reason = resource
            .status
            .conditions
            .ready_reason()
            .unwrap_or_default();
        // A failed operation is tried again after a wait, so it is never how things end.
        let will_retry = format!("{:?}", resource.status.conditions).contains(cloud::FAILURE);
        if will_retry || resource.verdict() == Verdict::Awaited || !allowed.contains(&reason) {
            return Err(format!(
                "{} {} ends as {reason:?}, not as one of {allowed:?}",
                K::KIND,
                resource.meta.key
            ));
        }
    }
    Ok(())
}

fn allowed_reasons<K: Subject>(
    resource: &Resource<K>,
    all: &[Stored<K>],
    base: &Base,
    state: &State,
) -> Vec<&'static str> {
    let (spec, id, key) = (
        resource.spec.as_ref().unwrap(),
        object_of(resource),
        &resource.meta.key,
    );
    let object = K::objects(state).remove(&id);
    if resource.meta.paused() {
        return vec!["Paused"];
    }
    let common = K::common(spec);
    if base.connections.get(&common.connection.key(key)).is_none() {
        return vec!["ConnectionNotFound"];
    }
    if resource.meta.deleting {
        let unmarked = object.is_some_and(|object| object.marker.is_none());
        let reasons = [
            (unmarked, "OwnershipUnverified"),
            (K::is_protected(spec, &id, state), "DeleteFailed"),
            (K::is_needed(&id, base), "WaitingForDependants"),
        ];
        return reasons
            .into_iter()
            .filter_map(|(holds, reason)| holds.then_some(reason))
            .collect();
    }
    match common
        .namespace
        .map(|name| base.namespaces.get(&key.sibling(name)))
    {
        Some(None) => return vec!["NamespaceNotFound"],
        Some(Some(parent)) if parent.meta.deleting || parent.verdict() != Verdict::Ready => {
            return vec!["NamespaceNotReady"];
        }
        _ => {}
    }
    let mut allowed = Vec::new();
    let standing = |of: &Resource<K>| {
        (
            of.status.claim.ownership,
            std::cmp::Reverse((of.meta.created, of.meta.key.clone())),
        )
    };
    let beats = |other: &&Stored<K>| object_of(other) == id && standing(other) > standing(resource);
    let strongest = all
        .iter()
        .filter(beats)
        .map(|rival| rival.status.claim.ownership)
        .max();
    allowed.extend(strongest.map(|_| K::TAKEN.as_str()));
    if strongest > Some(Some(Ownership::Creating)) {
        // Invariant 3: against an established claim there is no other ending.
    } else if object.is_some_and(|object| object.marker.is_some_and(|uid| uid != resource.meta.uid))
    {
        allowed.push("OwnershipConflict");
    } else if K::is_incompatible(spec, &id, state) {
        allowed.push("TypeConflict");
    } else if K::matches(spec, &id, state) && resource.status.claim.is_established() {
        allowed.push("Reconciled");
    }
    allowed
}

/// `users` are the Connections that some resource names.
pub fn check_connections(base: &Base, users: &[domain::resource::Key]) -> Result<(), String> {
    let wrong = base.connections.all().into_iter().find(|connection| {
        connection.verdict() != Verdict::Ready
            || (connection.meta.deleting && !users.contains(&connection.meta.key))
    });
    wrong.map_or(Ok(()), |wrong| {
        Err(format!(
            "{} {} has not settled",
            Connection::KIND,
            wrong.meta.key
        ))
    })
}
