//! Looks for workflows that are pinned to versions with no pods. Temporal allows a namespace ten
//! visibility queries a second, so the workers of one connection share a query.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use domain::workers::live::VersionId;
use parking_lot::Mutex;
use ports::temporal;
use ports::temporal::WorkerDeployments;
use tokio::time::Instant;

/// A query names at most this many versions on behalf of other workers.
const MOST_PASSENGERS: usize = 200;
/// A version that no pass has asked about for this long has pods again, or has gone.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(90);

/// The versions with no pods, by Temporal namespace.
#[derive(Default)]
pub(crate) struct Parked(Mutex<BTreeMap<String, BTreeMap<VersionId, Seen>>>);

struct Seen {
    asked_at: Instant,
    /// The start time of the last query that found no workflow pinned to the version.
    free_at: Option<Instant>,
}

impl Parked {
    /// Returns those of `versions` that have a pinned workflow. The answer that a version has none
    /// may be `max_age` old, so it never justifies a deletion.
    pub(crate) async fn pinned(
        &self,
        temporal: &dyn WorkerDeployments,
        namespace: &str,
        versions: &[VersionId],
        max_age: Duration,
    ) -> temporal::Result<BTreeSet<String>> {
        let mut pinned = BTreeSet::new();
        let Some(passengers) = self.enrol(namespace, versions, max_age) else {
            return Ok(pinned);
        };
        let has_passengers = !passengers.is_empty();
        let all = [versions, &passengers].concat();
        if has_passengers && self.are_free(temporal, namespace, &all).await? {
            return Ok(pinned);
        }
        // A count cannot be grouped by version, so a group that has a workflow is halved.
        let mut groups = vec![versions];
        while let Some(group) = groups.pop() {
            if self.are_free(temporal, namespace, group).await? {
                continue;
            }
            if let [version] = group {
                self.forget(namespace, version);
                pinned.insert(version.build_id.clone());
            } else {
                groups.extend(group.chunks(group.len().div_ceil(2).max(1)));
            }
        }
        Ok(pinned)
    }

    /// Returns other workers' versions to include in the query, or `None` if no query is due.
    fn enrol(
        &self,
        namespace: &str,
        versions: &[VersionId],
        max_age: Duration,
    ) -> Option<Vec<VersionId>> {
        let (mut namespaces, now) = (self.0.lock(), Instant::now());
        namespaces.retain(|_, known| {
            known.retain(|_, seen| now - seen.asked_at < FORGOTTEN_AFTER);
            !known.is_empty()
        });
        let known = namespaces.entry(namespace.into()).or_default();
        let mut is_due = false;
        for version in versions {
            let free_at = known.get(version).and_then(|seen| seen.free_at);
            is_due |= free_at.is_none_or(|at| now - at >= max_age);
            let asked_at = now;
            known.insert(version.clone(), Seen { asked_at, free_at });
        }
        if !is_due {
            return None;
        }
        let mut others = Vec::from_iter(known.iter().filter(|(id, _)| !versions.contains(id)));
        others.sort_by_key(|(_, seen)| seen.free_at);
        others.truncate(MOST_PASSENGERS);
        Some(others.into_iter().map(|(id, _)| id.clone()).collect())
    }

    async fn are_free(
        &self,
        temporal: &dyn WorkerDeployments,
        namespace: &str,
        versions: &[VersionId],
    ) -> temporal::Result<bool> {
        let began = Instant::now();
        if temporal.has_pinned_workflows(namespace, versions).await? {
            return Ok(false);
        }
        if let Some(known) = self.0.lock().get_mut(namespace) {
            for version in versions {
                if let Some(seen) = known.get_mut(version) {
                    seen.free_at = Some(began);
                }
            }
        }
        Ok(true)
    }

    /// Drops a version from shared queries, because a pinned one would make each of them match.
    fn forget(&self, namespace: &str, version: &VersionId) {
        if let Some(known) = self.0.lock().get_mut(namespace) {
            known.remove(version);
        }
    }
}
