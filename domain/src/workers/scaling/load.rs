//! Reduces a version's statistics and heartbeats to the load on one of its Deployments.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::rule::Subject;
use crate::workers::group::spec::DeclaredQueue;
use crate::workers::heartbeat::{Heartbeat, Heartbeats};
use crate::workers::live::{QueueKind, SESSION_SUFFIX, TaskQueue};

/// What Temporal counts for one version on one task queue.
#[derive(Clone, Debug, PartialEq)]
pub struct QueueLoad {
    pub queue: TaskQueue,
    pub tasks: u64,
    /// Whether a task has lately arrived. A query or a Nexus call shows in nothing else.
    pub is_added_to: bool,
    pub is_dispatched: bool,
    pub is_rate_limited: bool,
}

/// The slots of a running worker, which polls one task queue.
#[derive(Clone, Debug, PartialEq)]
pub struct Occupancy {
    pub queue: String,
    pub slots: Vec<Slots>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slots {
    pub kind: QueueKind,
    pub used: u64,
    /// A supplier that sizes itself does not know.
    pub free: Option<u64>,
}

/// The part of a build's work that falls to one of its Deployments.
#[derive(Clone, Debug, Default)]
pub struct Share {
    /// This is empty in a build without groups, whose one Deployment has all the work.
    pub own_queues: Vec<DeclaredQueue>,
    pub other_queues: Vec<DeclaredQueue>,
    pub other_deployments: Vec<String>,
}

fn declares(declared: &[DeclaredQueue], queue: &TaskQueue) -> bool {
    let name = queue.name.trim_end_matches(SESSION_SUFFIX);
    let mut named = declared.iter().filter(|it| it.name == name);
    named.any(|it| it.types.is_empty() || it.types.contains(&queue.kind))
}

/// Whether this is a name that Kubernetes gives to the pods of the Deployment.
pub fn is_pod_of(deployment: &str, host: &str) -> bool {
    let is_generated =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let suffix = host.strip_prefix(deployment);
    let parts = suffix.and_then(|suffix| suffix.strip_prefix('-')?.split_once('-'));
    parts.is_some_and(|(set, pod)| is_generated(set) && is_generated(pod))
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Load {
    /// The waiting tasks that more pods could take.
    pub backlog: u64,
    /// The waiting tasks that a rate limit holds back.
    pub limited_backlog: u64,
    pub has_traffic: bool,
    pub has_sessions: bool,
    /// This is `None` if the heartbeats could not be read.
    pub keeps_heartbeats: Option<bool>,
    pub used_slots: u64,
    /// How many pods the slots in use would fill, in percent of one pod.
    pub filled_percent: u64,
    /// Whether the workers have told of their slots, and over half of each kind are free.
    pub is_mostly_free: bool,
    /// The hosts that run an activity or a Nexus task.
    pub busy_hosts: BTreeSet<String>,
    /// When each host sent the oldest of the heartbeats that still count.
    pub heard_at: BTreeMap<String, Timestamp>,
}

impl Load {
    pub fn of(subject: &Subject, queues: &[QueueLoad], heartbeats: Option<&Heartbeats>) -> Self {
        let mut load = Self {
            keeps_heartbeats: heartbeats.map(|it| *it != Heartbeats::Unavailable),
            ..Self::default()
        };
        for queue in queues {
            load.add_queue(subject, queue);
        }
        // Temporal lists a worker for minutes after its pod has gone.
        if let Some(Heartbeats::Listed { at, all }) = heartbeats
            && subject.replicas > 0
        {
            let own = all.iter().filter(|beat| is_from(subject, beat));
            load.add_heartbeats(subject, queues, own.filter(|beat| beat.is_recent(*at)));
        }
        load
    }

    fn add_queue(&mut self, subject: &Subject, stats: &QueueLoad) {
        let (share, queue) = (&subject.share, &stats.queue);
        let has_work = stats.tasks > 0 || stats.is_added_to;
        if !share.own_queues.is_empty() && !declares(&share.own_queues, queue) {
            // An old build may poll a queue that no group declares now, so each group has a try.
            let is_unclaimed = !declares(&share.other_queues, queue);
            self.has_traffic |= is_unclaimed && has_work && !stats.is_dispatched;
            return;
        }
        self.has_traffic |= has_work || stats.is_dispatched;
        self.has_sessions |= queue.name.ends_with(SESSION_SUFFIX);
        if !subject.rules.counts(&queue.name) {
            return;
        }
        if stats.is_rate_limited {
            self.limited_backlog = self.limited_backlog.saturating_add(stats.tasks);
        } else {
            self.backlog = self.backlog.saturating_add(stats.tasks);
        }
    }

    fn add_heartbeats<'a>(
        &mut self,
        subject: &Subject,
        queues: &[QueueLoad],
        beats: impl Iterator<Item = &'a Heartbeat>,
    ) {
        let mut filled = BTreeMap::<(&str, QueueKind), u64>::new();
        let (mut has_known_slots, mut has_few_free) = (false, false);
        for beat in beats {
            let (Some(occupancy), Some(sent_at)) = (&beat.occupancy, beat.sent_at) else {
                continue;
            };
            let heard_at = self.heard_at.entry(beat.host.clone()).or_insert(sent_at);
            *heard_at = sent_at.min(*heard_at);
            self.has_sessions |= occupancy.queue.ends_with(SESSION_SUFFIX);
            // A pod that serves a queue which its group does not declare is not idle either.
            let mut declared = subject.share.own_queues.iter();
            if !declared.any(|it| it.name == occupancy.queue) {
                let mut polled = queues.iter().filter(|it| it.queue.name == occupancy.queue);
                self.has_traffic |= polled.any(|it| it.tasks > 0 || it.is_dispatched);
            }
            for slots in &occupancy.slots {
                self.used_slots += slots.used;
                if slots.used > 0 && slots.kind != QueueKind::Workflow {
                    self.busy_hosts.insert(beat.host.clone());
                }
                if !subject.rules.counts(&occupancy.queue) {
                    continue;
                }
                has_few_free |= slots.used > 0 && slots.free.is_none_or(|free| free <= slots.used);
                if let Some(free) = slots.free {
                    has_known_slots = true;
                    let key = (occupancy.queue.as_str(), slots.kind);
                    let percent = (100 * slots.used).div_ceil((slots.used + free).max(1));
                    *filled.entry(key).or_default() += percent;
                }
            }
        }
        self.filled_percent = filled.into_values().max().unwrap_or_default();
        self.is_mostly_free = has_known_slots && !has_few_free;
    }
}

/// A pod may have a host name of its own, and then its task queue tells its group.
fn is_from(subject: &Subject, beat: &Heartbeat) -> bool {
    let share = &subject.share;
    if beat.version.build_id != subject.id.build_id {
        return false;
    }
    if share.own_queues.is_empty() || is_pod_of(&subject.deployment, &beat.host) {
        return true;
    }
    let mut others = share.other_deployments.iter();
    let is_of_another = others.any(|name| is_pod_of(name, &beat.host));
    let polls_own_queue = beat.occupancy.as_ref().is_some_and(|occupancy| {
        let mut own = share.own_queues.iter();
        own.any(|queue| queue.name == occupancy.queue)
    });
    polls_own_queue && !is_of_another
}
