//! The part of a plan that moves the routing on from its phase.

use super::manager::Manager;
use super::{
    Action, Facts, Goal, Observed, Phase, Question, Work, gate, groups, queues, record,
    registration, reinstatement,
};
use crate::workers::live::{Poller, Route};
use crate::workers::spec::Strategy;

pub(super) fn part(observed: &Observed, facts: &Facts, phase: &Phase) -> Work {
    let (live, manager) = (observed.temporal(), Manager::of(observed));
    let target = observed.goal.target(observed.previous).unwrap_or_default();
    let poller_questions = facts.split_queues(target, &Poller::Unversioned).err();
    let knows_pollers = poller_questions.is_none();
    let ask_pollers = Work::ask(poller_questions.unwrap_or_default());
    let ask_pods = Work::ask([Question::PodFailure(target.into())]);
    let ask_groups = || Work::ask(groups::silent(observed, facts, target).err());
    // The status lists the target's task queues, which are read once for that.
    let ask_queues = match observed.previous_target(target) {
        Some(previous) if !previous.task_queues.is_empty() => Work::default(),
        _ => Work::ask(facts.queues(target).err()),
    };
    // Versions that are not ours keep the Worker Deployment alive.
    let is_empty = observed.live.is_some_and(|live| live.versions.is_empty());
    let work = match phase {
        Phase::AwaitingPods(None) | Phase::DeadlineMissed => ask_pods,
        Phase::Unregistered => ask_pods + registration::look_again(observed, target),
        Phase::Registering(until) => registration::part(observed, facts, target, *until),
        Phase::AwaitingQueues(_) => {
            Work::ask(queues::missing(observed, facts).err())
                + registration::look_again(observed, target)
        }
        Phase::Routing(Route::Promote(id) | Route::Ramp(id, _)) if id == target => {
            queues::before_routing(observed, facts)
        }
        Phase::GateFailed(run) => ask_queues + gate::ask_if_deserted(observed, facts, target, run),
        Phase::Gating(step) => gate::part(observed, facts, target, *step),
        Phase::AwaitingPromotion | Phase::UntilPromoted(_) => ask_queues,
        Phase::Probation(until) => Work::wake(*until),
        Phase::RollingBack(previous) => await_pollers(observed, facts, previous),
        // The status names the task queues that unversioned workers do not share.
        Phase::Pausing { until, .. } if live.current.is_none() => Work::wake(*until) + ask_pollers,
        Phase::Pausing { until, .. } => Work::wake(*until) + ask_queues,
        Phase::AwaitingPollers if !knows_pollers => {
            ask_pollers + ask_groups() + registration::look_again(observed, target)
        }
        Phase::AwaitingPollers => {
            let ask_heartbeats = Work::ask(facts.heartbeats().err());
            ask_pods + ask_heartbeats + ask_groups() + registration::look_again(observed, target)
        }
        Phase::Disclaiming => Work::act(Action::ClearManager),
        Phase::Removed if is_empty && manager != Manager::Other => {
            Work::act(Action::DeleteWorkerDeployment)
        }
        Phase::Removed if manager == Manager::Us => Work::act(Action::ClearManager),
        _ => Work::default(),
    };
    // Under `Manual` people route, which a claim of ours would refuse. But the claim that a deletion
    // left is what shows that a build is to be current again, so it stays until then.
    let is_manual = matches!(observed.goal, Goal::Run(desired, _) if desired.strategy == Strategy::Manual)
        && reinstatement::awaited(observed).is_none();
    let mut actions = Vec::from_iter(record::of_target(observed));
    if is_manual && matches!(manager, Manager::Us | Manager::Inherited) {
        actions.push(Action::ClearManager);
    }
    if let Phase::Routing(route) | Phase::Withdrawing(route) = phase {
        let must_claim = !is_manual && live.manager != observed.identity;
        actions.extend(must_claim.then_some(Action::ClaimManager));
        actions.push(Action::Route(route.clone()));
    }
    work + Work::in_order(actions) + Work::wake(observed.course.judgement.next_at)
}

/// Asks whether a build that has its pods back also polls.
fn await_pollers(observed: &Observed, facts: &Facts, build_id: &str) -> Work {
    let questions = match facts.split_queues(build_id, &Poller::Unversioned) {
        Err(questions) => questions,
        Ok(_) => Vec::from_iter(facts.heartbeats().err()),
    };
    let ask_groups = Work::ask(groups::silent(observed, facts, build_id).err());
    Work::ask(questions) + ask_groups + registration::look_again(observed, build_id)
}
