//! The rule that turns a load into a size.

use jiff::{SignedDuration, Timestamp};

use super::load::{Load, Share};
use super::spec::DesiredScaling;
use super::{Scaling, ScalingReason as Why};
use crate::time::after;
use crate::workers::group::WorkloadId;

/// Temporal's rates forget a task after about half a minute, so a longer gap may have hidden some.
const LONGEST_GAP: SignedDuration = SignedDuration::from_secs(45);

/// However short the delay, a size that we did not choose is kept this long.
const SHORTEST_WATCH: SignedDuration = SignedDuration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Current,
    /// The build is new, ramps or is being judged, so it always has a pod.
    Rising,
    /// The build takes all the traffic back if its successor fails, so it does not shrink.
    StandingBy,
    Draining,
    /// The sunset takes the last pod of such a build. Until then, one that drained at zero wakes
    /// for a query of a closed workflow.
    Drained,
}

/// A Deployment that `autoscaling` sizes.
#[derive(Clone, Debug)]
pub struct Subject {
    pub id: WorkloadId,
    pub deployment: String,
    pub rules: DesiredScaling,
    pub share: Share,
    pub role: Role,
    /// Temporal has no statistics of a build that has never polled.
    pub is_registered: bool,
    /// During a ramp, Temporal splits a backlog by the percentage, whichever build is slow.
    pub shares_backlog: bool,
    pub replicas: i32,
    /// What the status says.
    pub reported: Option<Scaling>,
}

/// What an unbroken run of readings has shown. Losing it only makes the delays begin again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    read_at: Option<Timestamp>,
    /// The Deployment's size at the last reading, or the size that was chosen then if that is more.
    known_size: i32,
    /// The sizes that were needed, each with the time until which it is kept.
    peaks: Vec<(i32, Timestamp)>,
    idle_since: Option<Timestamp>,
}

impl History {
    fn keep(&mut self, size: i32, now: Timestamp, delay: SignedDuration) {
        let until = after(now, delay);
        self.peaks
            .retain(|(kept, end)| *end > now && (*kept > size || *end > until));
        self.peaks.push((size, until));
    }

    fn peak(&self) -> i32 {
        let sizes = self.peaks.iter().map(|(size, _)| *size);
        sizes.max().unwrap_or_default()
    }
}

fn sized(desired_replicas: i32, reason: Why) -> Scaling {
    Scaling {
        desired_replicas,
        reason,
    }
}

/// Returns the size, and the history for the next call. `load` is `None` if it could not be read.
pub fn decide(
    subject: &Subject,
    load: Option<&Load>,
    mut history: History,
    now: Timestamp,
) -> (Scaling, History) {
    let (rules, replicas, floor) = (&subject.rules, subject.replicas, floor(subject));
    let Some(load) = load else {
        let reason = if subject.is_registered {
            Why::Unreadable
        } else {
            Why::Rollout
        };
        let size = replicas.max(floor.desired_replicas);
        return (sized(size, reason), History::default());
    };
    let is_unbroken = |at| now.duration_since(at) <= LONGEST_GAP;
    if !history.read_at.is_some_and(is_unbroken) {
        history = History::default();
    }
    if replicas > history.known_size {
        history.keep(replicas, now, rules.scale_down_delay.max(SHORTEST_WATCH));
        history.idle_since = None;
    }
    let is_idle = !load.has_traffic && load.busy_hosts.is_empty();
    history.idle_since = is_idle.then(|| history.idle_since.unwrap_or(now));

    let mut needed = need(subject, load, history.idle_since, now);
    needed.desired_replicas = needed.desired_replicas.min(rules.max);
    if floor.desired_replicas >= needed.desired_replicas.max(1) {
        needed = floor;
    }
    // The pod that an idle version keeps is no need, or the two delays would add up.
    let used = if is_idle { floor } else { needed };
    history.keep(used.desired_replicas, now, rules.scale_down_delay);
    // Without the heartbeats, any pod may be busy.
    let kept = match load.keeps_heartbeats {
        None => sized(replicas, Why::Unreadable),
        Some(_) => sized(
            history.peak().min(replicas).min(rules.max),
            Why::ScaleDownDelay,
        ),
    };
    let chosen = if kept.desired_replicas > needed.desired_replicas {
        kept
    } else {
        needed
    };
    history.read_at = Some(now);
    history.known_size = replicas.max(chosen.desired_replicas);
    (steadied(chosen, subject.reported), history)
}

fn floor(subject: &Subject) -> Scaling {
    let rules = &subject.rules;
    match subject.role {
        Role::Current => sized(rules.min, Why::Minimum),
        Role::Rising => sized(rules.min.max(1), Why::Rollout),
        Role::StandingBy => {
            let size = subject.replicas.min(rules.max).max(rules.min).max(1);
            sized(size, Why::Rollout)
        }
        Role::Draining => sized(rules.draining_min, Why::Minimum),
        // A pod stays once it is there, as Temporal may refuse a query of a drained version at zero.
        Role::Drained if subject.replicas == 0 => sized(rules.draining_min, Why::Minimum),
        Role::Drained => sized(rules.draining_min.max(1), Why::Minimum),
    }
}

/// Returns the size that the load asks for now.
fn need(subject: &Subject, load: &Load, idle_since: Option<Timestamp>, now: Timestamp) -> Scaling {
    if let Some(since) = idle_since {
        return need_when_idle(subject, load, since, now);
    }
    let (rules, replicas) = (&subject.rules, subject.replicas);
    let pods = |count: u64| i32::try_from(count).unwrap_or(i32::MAX);
    let mut by_backlog = pods(load.backlog.div_ceil(rules.target_backlog));
    if subject.shares_backlog && load.is_mostly_free {
        by_backlog = by_backlog.min(replicas);
    }
    let busy_pods = pods(load.busy_hosts.len() as u64).min(replicas);
    let by_slots = pods(load.filled_percent.div_ceil(rules.target_slot_percent)).max(busy_pods);
    let size = by_backlog.max(by_slots).max(1);
    let reason = if load.limited_backlog > 0 && by_backlog < size {
        Why::RateLimited
    } else if by_slots == size {
        Why::Slots
    } else if by_backlog == size {
        Why::Backlog
    } else {
        Why::Traffic
    };
    sized(size, reason)
}

/// The last pod goes only once every pod has said, since the queues fell quiet, that it is idle.
fn need_when_idle(subject: &Subject, load: &Load, since: Timestamp, now: Timestamp) -> Scaling {
    let heard = load.heard_at.values().filter(|at| **at > since).count();
    let has_heard_all = usize::try_from(subject.replicas).is_ok_and(|pods| heard >= pods);
    if subject.replicas == 0 {
        sized(0, Why::Idle)
    } else if load.has_sessions {
        sized(1, Why::Sessions)
    } else if load.keeps_heartbeats == Some(false) {
        sized(1, Why::NoHeartbeats)
    } else if now.duration_since(since) < subject.rules.idle_after {
        sized(1, Why::ScaleDownDelay)
    } else if load.keeps_heartbeats.is_none() {
        sized(1, Why::Unreadable)
    } else if has_heard_all {
        sized(0, Why::Idle)
    } else {
        sized(1, Why::NoHeartbeats)
    }
}

/// Keeps the reported reason while the size stays and the new one says no more, so that neither
/// a load that comes and goes nor a restart costs a write.
fn steadied(chosen: Scaling, reported: Option<Scaling>) -> Scaling {
    let Some(reported) = reported.filter(|it| it.desired_replicas == chosen.desired_replicas)
    else {
        return chosen;
    };
    match (reported.reason, chosen.reason) {
        (Why::Unreadable | Why::OtherAutoscaler, _) => chosen,
        (_, Why::ScaleDownDelay)
        | (Why::Backlog | Why::Slots | Why::Traffic, Why::Backlog | Why::Traffic) => reported,
        _ => chosen,
    }
}
