//! Slows down what a worker's passes would otherwise do again and again to no effect.

use std::time::Duration;

use domain::problem::Problem;
use domain::workers::plan::Action;
use tokio::time::Instant;

/// A change is read back after this long.
const READ_BACK: Duration = Duration::from_millis(500);

/// Temporal shows a change of routing at once, and people wait for the status to say so.
const READ_BACK_OF_ROUTING: Duration = Duration::from_millis(50);

/// An action that Temporal keeps refusing is tried again after at most this many polls.
const LONGEST_HOLD_IN_POLLS: u32 = 3;

/// An action that was refused, and is not sent again at every poll.
struct Refusal {
    action: Action,
    generation: i64,
    since: Instant,
    until: Instant,
    problem: Problem,
}

#[derive(Default)]
pub(super) struct Repeats {
    refusals: Vec<Refusal>,
    /// The actions of the last pass, and how many passes before it planned the same.
    planned: Vec<Action>,
    times: u32,
}

impl Repeats {
    /// Forgets the refusals that an edit or another plan has made irrelevant.
    pub(super) fn note_plan(&mut self, planned: Vec<Action>, generation: i64) {
        self.refusals.retain(|refusal| {
            refusal.generation == generation && planned.contains(&refusal.action)
        });
        self.times = if planned == self.planned {
            self.times.saturating_add(1)
        } else {
            0
        };
        self.planned = planned;
    }

    /// Returns the wait before the read-back. It doubles while the same changes do not take.
    pub(super) fn read_back(&self) -> Duration {
        let routes = |action: &Action| matches!(action, Action::Route(_));
        if self.times == 0 && self.planned.iter().any(routes) {
            return READ_BACK_OF_ROUTING;
        }
        READ_BACK.saturating_mul(2_u32.saturating_pow(self.times))
    }

    /// Returns the refusal that still holds this action back.
    pub(super) fn held_back(&self, action: &Action) -> Option<&Problem> {
        let refusal = self.refusal_of(action)?;
        (Instant::now() < refusal.until).then_some(&refusal.problem)
    }

    /// Returns how long to hold back an action that may yet pass: half as long as it has been refused.
    pub(super) fn growing_hold(&self, action: &Action, poll: Duration) -> Duration {
        let refused_for = self.refusal_of(action).map(|last| last.since.elapsed());
        let longest = poll.saturating_mul(LONGEST_HOLD_IN_POLLS);
        longest.min(refused_for.unwrap_or_default() / 2)
    }

    pub(super) fn hold(&mut self, action: &Action, generation: i64, wait: Duration, why: &Problem) {
        let now = Instant::now();
        let since = self.refusal_of(action).map_or(now, |last| last.since);
        self.refusals.retain(|refusal| refusal.action != *action);
        self.refusals.push(Refusal {
            action: action.clone(),
            generation,
            since,
            until: now.checked_add(wait).unwrap_or(now),
            problem: why.clone(),
        });
    }

    fn refusal_of(&self, action: &Action) -> Option<&Refusal> {
        let mut refusals = self.refusals.iter();
        refusals.find(|refusal| refusal.action == *action)
    }
}

#[cfg(test)]
mod tests {
    use domain::reason::Reason;

    use super::*;

    const POLL: Duration = Duration::from_secs(10);

    #[test]
    fn a_change_that_does_not_take_is_read_back_later_and_later() {
        let mut repeats = Repeats::default();
        let mut wait_after = |action| {
            repeats.note_plan(vec![action], 1);
            repeats.read_back().as_millis()
        };
        let same = [(); 4].map(|()| wait_after(Action::ClearManager));
        assert_eq!(same, [500, 1_000, 2_000, 4_000]);
        assert_eq!(wait_after(Action::ClaimManager), 500);
    }

    #[tokio::test(start_paused = true)]
    async fn a_refused_action_is_sent_less_and_less_often_until_an_edit() {
        let (mut repeats, action) = (Repeats::default(), Action::ClaimManager);
        let problem = Problem::transient(Reason::PlanExecutionFailed, "no");
        let mut sent_at = Vec::new();
        for poll in 0..13 {
            tokio::time::advance(POLL).await;
            repeats.note_plan(vec![action.clone()], 1);
            if repeats.held_back(&action).is_none() {
                sent_at.push(poll);
                repeats.hold(&action, 1, repeats.growing_hold(&action, POLL), &problem);
            }
        }
        assert_eq!(sent_at, [0, 1, 2, 3, 5, 8, 11]);
        repeats.note_plan(vec![action.clone()], 2);
        assert_eq!(repeats.held_back(&action), None);
    }
}
