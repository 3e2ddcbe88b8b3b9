//! Decides which of a lane's waiting passes may start.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use domain::resource::{ConnectionId, Key};
use ports::work::WorkClass;
use tokio::time::Instant;

/// Resources in one lane share bounds on running passes, and resync together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lane {
    Connection(ConnectionId),
    /// The resources of another Kubernetes namespace on a Connection, which wait for no other team.
    Guest(ConnectionId, Arc<str>),
    /// The resources of one Kubernetes namespace that make no call to Temporal.
    Namespace(Arc<str>),
}

impl Lane {
    /// Guests resync with their Connection, so that all can share its listings.
    pub(super) fn for_resync(self) -> Self {
        match self {
            Self::Guest(id, _) => Self::Connection(id),
            own => own,
        }
    }
}

/// Names the resources of a lane that hang together. It is empty if they have no namespace.
pub(crate) type TemporalNamespace = Arc<str>;

/// The passes of one class of work in one lane. No class waits for another.
pub(super) struct Line {
    /// One Temporal namespace may run this many passes at once, and all of them twice as many.
    share: usize,
    /// A pass that has run for this long counts only against its own Temporal namespace.
    stalled_after: Duration,
    /// The passes that wait, by the order of their arrival.
    waiting: BTreeMap<TemporalNamespace, BTreeMap<u64, Key>>,
    running: HashMap<Key, Instant>,
    running_in: HashMap<TemporalNamespace, usize>,
    /// If the line was last found full, this is when the next running pass counts as stalled.
    pub full_until: Option<Instant>,
}

impl Line {
    pub(super) fn new(class: WorkClass) -> Self {
        let (share, stalled_after) = match class {
            // Passes that run together share reads and batches, and queue for the API server.
            WorkClass::Edit | WorkClass::Create => (32, Duration::from_secs(8)),
            WorkClass::Deadline => (16, Duration::from_secs(2)),
            // These come for every resource at once, and must be no burst on either server.
            WorkClass::Retry | WorkClass::Resync => (4, Duration::from_secs(1)),
        };
        Self {
            share,
            stalled_after,
            waiting: BTreeMap::new(),
            running: HashMap::new(),
            running_in: HashMap::new(),
            full_until: None,
        }
    }

    pub(super) fn join(&mut self, namespace: &TemporalNamespace, number: u64, key: &Key) {
        let waiting = self.waiting.entry(namespace.clone()).or_default();
        waiting.insert(number, key.clone());
    }

    pub(super) fn leave(&mut self, namespace: &TemporalNamespace, number: u64) -> Option<Key> {
        let waiting = self.waiting.get_mut(namespace)?;
        let key = waiting.remove(&number);
        if waiting.is_empty() {
            self.waiting.remove(namespace);
        }
        key
    }

    /// Starts the pass that has waited longest, among the namespaces that are below their share.
    pub(super) fn start_next(&mut self) -> Option<Key> {
        self.full_until = self.next_stall_if_full();
        if self.full_until.is_some() {
            return None;
        }
        let has_room = |namespace| self.running_in.get(namespace) < Some(&self.share);
        let (number, namespace) = (self.waiting.iter())
            .filter(|(namespace, _)| has_room(*namespace))
            .filter_map(|(namespace, waiting)| Some((*waiting.first_key_value()?.0, namespace)))
            .min()?;
        let namespace = namespace.clone();
        let key = self.leave(&namespace, number)?;
        self.running.insert(key.clone(), Instant::now());
        *self.running_in.entry(namespace).or_default() += 1;
        Some(key)
    }

    pub(super) fn finish(&mut self, namespace: &TemporalNamespace, key: &Key) {
        self.running.remove(key);
        match self.running_in.get_mut(namespace) {
            Some(running) if *running > 1 => *running -= 1,
            _ => drop(self.running_in.remove(namespace)),
        }
    }

    fn next_stall_if_full(&self) -> Option<Instant> {
        if self.waiting.is_empty() {
            return None;
        }
        let now = Instant::now();
        let stall_times = self.running.values().map(|at| *at + self.stalled_after);
        let lively = stall_times.filter(|stalls_at| *stalls_at > now);
        if lively.clone().count() < 2 * self.share {
            return None;
        }
        lively.min()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.running.is_empty()
    }
}
