//! Plans one pass over a worker: what was observed goes in, and actions come out.
//!
//! The [`Course`] is settled first. One function then computes the [`Phase`]. Sizing, sunset and routing each return their part of
//! the [`Work`]. Where a decision needs more than was observed, the work holds a [`Question`]; the
//! caller adds the answer to the [`Facts`] and plans again. Once the actions are done, a [`Review`]
//! asks in the same way for what only the status needs.

mod action;
mod course;
mod facts;
mod gate;
mod gate_queues;
mod groups;
mod health;
mod interference;
mod judging;
mod manager;
mod message;
mod observed;
mod phase;
mod pinned;
mod pod_queues;
mod pods;
mod pollers;
mod queue_limit;
mod queues;
mod ramp;
mod record;
mod registration;
mod reinstatement;
mod replicas;
mod report;
mod review;
mod rollback;
mod routing;
mod scaling;
mod secret_gate;
mod silence;
mod sunset;
#[cfg(test)]
mod tests;
mod verbs;
mod work;

pub use self::action::Action;
pub use self::course::{Course, steer};
pub use self::facts::{Facts, Question, Tally};
pub use self::judging::comparison;
pub use self::manager::{identity, is_same_identity};
pub use self::message::explain_refusal;
pub(crate) use self::observed::Spared;
pub use self::observed::{Build, Goal, Observed};
pub use self::phase::Phase;
pub use self::report::{readiness, status, warnings};
pub use self::review::{Review, ReviewMemory, review};
pub use self::scaling::scaling_subjects;
pub use self::work::Work;
pub use super::gate_id::GateId;
use crate::time::after;

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub phase: Phase,
    pub work: Work,
    /// The caller hands this to the worker's next pass.
    pub memory: RolloutMemory,
}

/// What one pass tells the next. A restart loses it, so it only ever saves a question.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RolloutMemory {
    passed_gates: gate::Passed,
    cleared_queues: Option<queues::Cleared>,
}

pub fn plan(observed: &Observed, facts: &Facts, memory: &RolloutMemory) -> Plan {
    let passed_gates = gate::passed(observed, facts, &memory.passed_gates);
    let cleared_queues = queues::cleared(observed, facts, memory.cleared_queues.as_ref());
    let memory = RolloutMemory {
        passed_gates,
        cleared_queues,
    };
    let phase = phase::of(observed, facts, &memory);
    let sunset = match phase {
        // A deletion removes no build until it has given the routing up.
        Phase::Withdrawing(_) | Phase::Disclaiming => Work::default(),
        // The build that is about to be current again may have drained.
        _ if reinstatement::due(observed).is_some() => Work::default(),
        _ => sunset::part(observed, facts),
    };
    let upkeep = if course::is_urgent(observed) {
        Work::default()
    } else {
        secret_gate::part(observed, facts)
            + record::part(observed, facts)
            + replicas::part(observed, facts)
            + pods::part(observed)
            + sunset
    };
    let work = upkeep + routing::part(observed, facts, &phase);
    Plan {
        phase,
        work,
        memory,
    }
}
