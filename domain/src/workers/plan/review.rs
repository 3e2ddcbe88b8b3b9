//! What a pass finds out only to report it. That comes after the pass's actions, so it delays
//! none, and a question that gets no answer is no failure.

use jiff::{SignedDuration, Timestamp};

use super::pollers::{CLOSE_WATCH, Look};
use super::{
    Facts, Observed, Phase, Work, after, course, gate, health, interference, pinned, pods,
    registration, sunset,
};
use crate::condition::ConditionUpdate;
use crate::event::Event;
use crate::reason::Reason;
use crate::workers::live::Route;

/// The number of check periods for which a target's missing poller is watched closely.
const PERIODS_OF_CLOSE_WATCH: i32 = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct Review {
    /// The plan's phase, with what the review has added to it.
    pub phase: Phase,
    /// What `CurrentVersionHealthy` says.
    pub health: Option<ConditionUpdate>,
    /// The work holds no action.
    pub work: Work,
    pub warning: Option<Event>,
    /// The caller hands this to the worker's next pass.
    pub memory: ReviewMemory,
}

/// A restart loses this, which costs a look, and starts the waits for bad news again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReviewMemory {
    look: Option<Look>,
    /// The plan promotes a build only once it has seen it poll.
    promoted: Option<Look>,
    hold: Option<Hold>,
}

/// A target that has registered, and is held back because it is not seen to poll.
#[derive(Clone, Debug, PartialEq)]
struct Hold {
    build_id: String,
    since: Timestamp,
    is_announced: bool,
}

pub fn review(observed: &Observed, facts: &Facts, phase: &Phase, memory: &ReviewMemory) -> Review {
    let target = observed.goal.target(observed.previous).unwrap_or_default();
    let current = observed.temporal().current.as_deref().unwrap_or_default();
    let mut looks = memory.promoted.iter().chain(&memory.look);
    let health = health::of(observed, facts, looks.find(|look| look.is_of(current)));
    let reason = health.condition.as_ref().map(|health| health.reason);
    let is_unpolled = matches!(
        reason,
        Some(Reason::WaitingForPollers | Reason::TaskQueueLimit)
    );
    let mut review = Review {
        phase: phase.clone(),
        health: health.condition,
        work: health.work + pinned::part(observed, facts) + interference::part(observed, facts),
        warning: None,
        memory: ReviewMemory {
            look: health.look,
            ..ReviewMemory::default()
        },
    };
    // The plan has not asked about the other builds, which the status still describes.
    if course::is_urgent(observed) {
        let skipped = sunset::part(observed, facts) + pods::part(observed);
        review.work.questions.extend(skipped.questions);
    }
    match phase {
        Phase::Complete | Phase::Probation(_) if is_unpolled => {
            review.phase = Phase::Unpolled;
        }
        Phase::Routing(Route::Promote(build_id)) => {
            review.memory.promoted = Some(Look::active(observed, build_id));
        }
        Phase::GateFailed(run) => {
            let error = gate::error(observed, facts, target, run);
            review.work.questions.extend(error.err());
        }
        Phase::Gating(_) => {
            let errors = gate::ask_task_errors(observed, facts, target);
            review.work.questions.extend(errors.questions);
        }
        Phase::Unregistered => {
            let is_refused = registration::is_refused(observed, facts, target);
            review.work.questions.extend(is_refused.err());
        }
        Phase::AwaitingPollers => return watch_hold(review, observed, facts, target, memory),
        _ => {}
    }
    review
}

/// An idle worker polls again within a minute, so a longer hold gets a Warning.
fn watch_hold(
    mut review: Review,
    observed: &Observed,
    facts: &Facts,
    target: &str,
    memory: &ReviewMemory,
) -> Review {
    let last = memory.hold.as_ref().filter(|hold| hold.build_id == target);
    let since = last.map_or(observed.now, |hold| hold.since);
    let has_lasted = |time: SignedDuration| observed.now >= after(since, time);
    let is_announced = has_lasted(observed.check_period);
    if is_announced && !last.is_some_and(|hold| hold.is_announced) {
        let message = review.phase.message(observed, facts);
        review.warning = Some(Event::warning(Reason::WaitingForPollers, message));
    }
    if !has_lasted(observed.check_period.saturating_mul(PERIODS_OF_CLOSE_WATCH)) {
        review.work = review.work + Work::wake(after(observed.now, CLOSE_WATCH));
    }
    review.memory.hold = Some(Hold {
        build_id: target.into(),
        since,
        is_announced,
    });
    review
}
