//! What the deletions of different resources know of each other, and remember between passes.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use domain::connection::ServiceId;
use domain::lifecycle::Managed;
use domain::namespace::LiveNamespace;
use domain::problem::Retry;
use domain::schedule::Schedule;
use parking_lot::{Mutex, RwLock};
use ports::kubernetes::Store;
use tokio::time::Instant;

/// An observation that is older than this is too stale to pair with a new one.
const LONGEST_BREAK: Duration = Duration::from_secs(2 * 60);

/// The deletion of a CRD changes nothing on a resource that is already being deleted, so no watch
/// reports it, and a held deletion has to look for itself.
const LONGEST_REST: Duration = Duration::from_secs(30);

/// The resources of one kind that need a Temporal namespace until their own deletion has ended.
#[async_trait]
pub trait Dependants: Send + Sync {
    /// Names those on this namespace that are being deleted.
    async fn departing(&self, service: &ServiceId, namespace: &LiveNamespace) -> Vec<String>;
}

/// What a pass has seen of a deleted resource.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seen {
    Empty,
    Occupied,
    Uninstalling,
}

struct Streak {
    seen: Seen,
    first: Instant,
    last: Instant,
}

/// Losing this in a restart only makes a deletion begin its wait again.
pub struct Deletions {
    /// How far apart the two reads are that find an object empty.
    pub between_reads: Duration,
    pub schedules: OnceLock<Arc<dyn Store<Schedule>>>,
    dependants: RwLock<Vec<Arc<dyn Dependants>>>,
    /// By the resource's UID.
    streaks: Mutex<HashMap<String, Streak>>,
}

impl Deletions {
    pub fn new(between_reads: Duration) -> Self {
        Self {
            between_reads,
            schedules: OnceLock::new(),
            dependants: RwLock::default(),
            streaks: Mutex::default(),
        }
    }

    pub fn add_dependants(&self, dependants: impl Dependants + 'static) {
        self.dependants.write().push(Arc::new(dependants));
    }

    pub async fn departing(&self, service: &ServiceId, namespace: &LiveNamespace) -> Vec<String> {
        let kinds = self.dependants.read().clone();
        let mut names = Vec::new();
        for kind in kinds {
            names.extend(kind.departing(service, namespace).await);
        }
        names.sort();
        names
    }

    /// Notes what has just been seen, and returns the time since which nothing else has.
    pub fn seen_since(&self, uid: &str, seen: Seen) -> Instant {
        let (mut streaks, now) = (self.streaks.lock(), Instant::now());
        let longest_break = LONGEST_BREAK.saturating_add(self.between_reads);
        streaks.retain(|_, streak| now - streak.last < longest_break);
        let unbroken = streaks.get(uid).filter(|streak| streak.seen == seen);
        let first = unbroken.map_or(now, |streak| streak.first);
        let last = now;
        streaks.insert(uid.to_owned(), Streak { seen, first, last });
        first
    }

    pub fn forget(&self, uid: &str) {
        self.streaks.lock().remove(uid);
    }
}

/// When to look again at a deleted resource that something holds.
pub fn retry_while_held(retry: Retry, resync_period: Duration) -> Retry {
    match retry {
        Retry::Resync | Retry::OnChange => Retry::After(resync_period.min(LONGEST_REST)),
        Retry::Backoff | Retry::After(_) => retry,
    }
}

/// The resources of a kind on the common lifecycle.
pub struct ManagedDependants<K: Managed>(pub Arc<dyn Store<K>>);

#[async_trait]
impl<K: Managed> Dependants for ManagedDependants<K> {
    async fn departing(&self, service: &ServiceId, namespace: &LiveNamespace) -> Vec<String> {
        let all = self.0.all();
        let departing = all.iter().filter(|resource| {
            let held = resource.meta.deleting && resource.meta.has_finalizer(K::FINALIZER);
            held && resource.status.claim.is_in(service, &namespace.name)
        });
        departing
            .map(|resource| format!("{} {}", K::KIND, resource.meta.key))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_streak_ends_with_another_finding_or_a_long_break() {
        let deletions = Deletions::new(Duration::from_secs(5));
        let first = deletions.seen_since("a", Seen::Empty);
        advance(Duration::from_secs(30)).await;
        assert_eq!(deletions.seen_since("a", Seen::Empty), first);
        assert_eq!(deletions.seen_since("b", Seen::Empty), Instant::now());
        assert_eq!(deletions.seen_since("a", Seen::Occupied), Instant::now());
        advance(LONGEST_BREAK * 2).await;
        assert_eq!(deletions.seen_since("a", Seen::Occupied), Instant::now());
    }
}
