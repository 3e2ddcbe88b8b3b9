//! Which resources the metrics name, and what they say of each.

mod kinds;
#[cfg(test)]
mod tests;
mod worker;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

pub use self::kinds::Counted;
pub use self::worker::{RolloutPhase, WorkerSummary};
use crate::condition::{STALLED, Truth, Verdict};
use crate::reason::Reason;
use crate::resource::{ConnectionId, ConnectionKind, Key, Kind, Lookup, Resource, Status};

/// A connection that has one of these reasons gets no answer from Temporal.
const UNREACHABLE: [Reason; 2] = [Reason::ConnectionFailed, Reason::HealthCheckFailed];

/// A resource that has one of these reasons only repeats the trouble of another.
const BEHIND_ANOTHER: [Reason; 2] = [Reason::ConnectionNotReady, Reason::NamespaceNotReady];

/// A resource that is not Ready, is being deleted, or is a worker.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub group: &'static str,
    pub kind: &'static str,
    pub key: Key,
    /// Why it is not Ready. The reason is empty until a pass has seen its present generation.
    pub not_ready: Option<String>,
    pub stalled: bool,
    pub deleting: bool,
    /// Whether it is a connection that cannot reach Temporal.
    pub unreachable: bool,
    /// The name of the unreachable connection that explains its trouble, which may be itself.
    pub outage: Option<Arc<str>>,
    pub worker: Option<WorkerSummary>,
}

/// Who gets a name first, when there are too many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// It could raise an alert of its own.
    Troubled,
    /// It is a worker with nothing wrong.
    Settled,
    /// The alert of another resource covers it.
    Dependant,
}

impl Entry {
    pub fn priority(&self) -> Priority {
        let reason = self.not_ready.as_deref();
        let is_behind = BEHIND_ANOTHER.iter().any(|it| reason == Some(it.as_str()));
        let is_troubled_worker = self.worker.as_ref().is_some_and(WorkerSummary::is_troubled);
        if self.unreachable {
            Priority::Troubled
        } else if self.outage.is_some() || (is_behind && !self.deleting) {
            Priority::Dependant
        } else if reason.is_some() || self.deleting || is_troubled_worker {
            Priority::Troubled
        } else {
            Priority::Settled
        }
    }
}

/// An entry, with what it takes to trace its trouble to a connection.
struct Member {
    entry: Entry,
    /// The kinds of connection that its `connectionRef` can name, in the order of lookup.
    connection_order: &'static [ConnectionKind],
    dependencies: Vec<Lookup>,
    /// How its own dependants refer to it.
    known_as: Lookup,
}

/// One look at every resource.
#[derive(Default)]
pub struct Census {
    members: Vec<Member>,
    /// Holds every connection, and whether it is unreachable.
    connections: HashMap<ConnectionId, bool>,
}

#[derive(Debug, Default)]
pub struct Roll {
    pub named: Vec<Entry>,
    /// How many entries the limit left out.
    pub unnamed: BTreeMap<Priority, usize>,
}

impl Census {
    pub fn add<K: Counted>(&mut self, resource: &Resource<K>) {
        let (meta, conditions) = (&resource.meta, resource.status.conditions());
        let verdict = resource.verdict();
        let mut unreachable = false;
        if let Some(kind) = K::AS_CONNECTION {
            let has_reason = |reason| conditions.has_ready_reason(reason);
            unreachable = verdict == Verdict::NotReady && UNREACHABLE.into_iter().any(has_reason);
            let key = meta.key.clone();
            self.connections
                .insert(ConnectionId { kind, key }, unreachable);
        }
        let worker = K::worker(resource);
        if verdict == Verdict::Ready && !meta.deleting && worker.is_none() {
            return;
        }
        let not_ready = match verdict {
            Verdict::Ready => None,
            Verdict::NotReady => conditions.ready_reason().map(String::from),
            Verdict::Awaited => Some(String::new()),
        };
        self.members.push(Member {
            entry: Entry {
                group: K::GROUP,
                kind: K::KIND,
                key: meta.key.clone(),
                not_ready,
                stalled: is_stalled(resource),
                deleting: meta.deleting,
                unreachable,
                outage: unreachable.then(|| meta.key.name.clone()),
                worker,
            },
            connection_order: K::CONNECTION_ORDER,
            dependencies: K::dependencies(resource),
            known_as: K::known_as(meta.key.clone()),
        });
    }

    /// Names at most `limit` entries. Within a priority, Kubernetes namespaces take turns, so that
    /// one team's many failures hide no other team's.
    pub fn roll(mut self, limit: usize) -> Roll {
        self.trace_outages();
        let mut entries = Vec::from_iter(self.members.into_iter().map(|member| member.entry));
        // The same resources must be named at each scrape, or their alerts would never mature.
        entries.sort_by(|a, b| {
            let order = |it: &Entry| (!it.unreachable, it.kind, it.group);
            order(a).cmp(&order(b)).then_with(|| a.key.cmp(&b.key))
        });
        let mut turns = BTreeMap::<_, usize>::new();
        let mut queue = Vec::from_iter(entries.into_iter().map(|entry| {
            let priority = entry.priority();
            let turn = turns
                .entry((priority, entry.key.namespace.clone()))
                .or_default();
            *turn += 1;
            (priority, *turn, entry)
        }));
        queue.sort_by_key(|(priority, turn, _)| (*priority, *turn));

        let mut roll = Roll::default();
        for (priority, _, entry) in queue {
            if roll.named.len() < limit {
                roll.named.push(entry);
            } else {
                *roll.unnamed.entry(priority).or_default() += 1;
            }
        }
        roll
    }

    /// Marks what uses an unreachable connection, and then what depends on those. No outage
    /// explains a stalled resource.
    fn trace_outages(&mut self) {
        let mut cut_off = BTreeMap::new();
        for member in self.members.iter_mut().filter(|it| !it.entry.stalled) {
            let mut lookups = member.dependencies.iter().cloned();
            let Some(key) = lookups.find_map(Lookup::into_connection) else {
                continue;
            };
            let mut candidates =
                ConnectionId::candidates(member.connection_order, &key).into_iter();
            if candidates.find_map(|id| self.connections.get(&id)) == Some(&true) {
                member.entry.outage = Some(key.name.clone());
                cut_off.insert(member.known_as.clone(), key.name.clone());
            }
        }
        for member in &mut self.members {
            if !member.entry.stalled && member.entry.outage.is_none() {
                let mut lookups = member.dependencies.iter();
                member.entry.outage = lookups.find_map(|it| cut_off.get(it)).cloned();
            }
        }
    }
}

fn is_stalled<K: Kind>(resource: &Resource<K>) -> bool {
    let stalled = resource.status.conditions().get(STALLED);
    resource.verdict() == Verdict::NotReady && stalled.is_some_and(|it| it.status == Truth::True)
}
