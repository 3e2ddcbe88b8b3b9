//! Moves new work to the target. A ramp's progress lives in Temporal, so it survives a restart.

use jiff::SignedDuration;

use super::rollback::is_rollback;
use super::{Action, Plan, Planner, Question, Wait, after};
use crate::condition::to_second;
use crate::workers::live::{Poller, Route, TaskQueue};
use crate::workers::spec::Strategy;
use crate::workers::status::VersionStatus;
use crate::workers::wanted::{Step, Wanted};

/// Task queues join a new version one by one.
const REGISTRATION: SignedDuration = SignedDuration::from_secs(3);

impl Planner<'_> {
    pub(super) fn roll_out(&mut self, wanted: &Wanted, target: &str) -> Option<Wait> {
        let is_current = self.live.status_of(target) == VersionStatus::Current;
        let stray_ramp = self.live.ramp.is_some() && self.live.ramp_to(target).is_none();
        if !is_current && wanted.gate.is_some() {
            let before = self.seen.previous_target();
            self.plan.gate_runs = before
                .map(|target| target.test_workflows.clone())
                .unwrap_or_default();
        }
        if wanted.strategy == Strategy::Manual {
            if self.seen.is_us(&self.live.manager) || self.inherits_claim() {
                self.act(Action::ClearManager);
            }
        } else if let Some(holder) = self.holder().filter(|_| stray_ramp || !is_current) {
            self.plan.held_by = Some(holder.clone());
            return Some(Wait::Handback {
                holder,
                is_manager: !self.live.manager.is_empty(),
            });
        } else if stray_ramp {
            // The build that was ramping has been replaced, perhaps because it is bad.
            self.route(Route::ClearRamp);
            return Some(Wait::Routing);
        }
        if is_current {
            let is_off = self
                .seen
                .version(target)
                .is_some_and(|version| version.workload.replicas == 0);
            return if is_off {
                None
            } else {
                self.await_pods(target).err()
            };
        }
        Some(match self.next_route(wanted, target) {
            Ok(route) => {
                self.route(route);
                Wait::Routing
            }
            Err(wait) => wait,
        })
    }

    fn next_route(&mut self, wanted: &Wanted, target: &str) -> Result<Route, Wait> {
        self.await_pods(target)?;
        self.await_registration(target)?;
        let is_rollback = is_rollback(self.live, target, self.seen.now);
        if wanted.gate.is_some() && !is_rollback {
            self.pass_gate(target)?;
        }
        let percentage = match wanted.strategy {
            Strategy::Manual => return Err(Wait::Promotion),
            Strategy::Progressive if !is_rollback => self.next_percentage(&wanted.steps, target)?,
            Strategy::Progressive | Strategy::AllAtOnce => None,
        };
        // Temporal routes to a registered version even when its workers have all gone.
        let pollers = self.pollers().ok_or(Wait::Pollers)?;
        let ours = Poller::Versioned {
            deployment: self.seen.name.into(),
            build_id: target.into(),
        };
        if !pollers.iter().any(|(_, pollers)| pollers.contains(&ours)) {
            return Err(Wait::Pollers);
        }
        // A ramp leaves the rest of the work to the current version, or to unversioned workers.
        let can_share = self.live.current.is_some() || self.unversioned_workers_poll();
        let build_id = target.into();
        Ok(match percentage.filter(|_| can_share) {
            Some(percentage) => Route::Ramp {
                build_id,
                percentage,
            },
            None => Route::Promote { build_id },
        })
    }

    fn await_pods(&mut self, target: &str) -> Result<(), Wait> {
        let version = self.seen.version(target).ok_or(Wait::Pods(None))?;
        let workload = &version.workload;
        let about_to_change = self.plan.actions.iter().any(|action| {
            matches!(action, Action::Edit { build_id, edit } if build_id == target
                && (edit.template || edit.replicas > Some(workload.replicas)))
        });
        if about_to_change {
            return Err(Wait::Pods(None));
        }
        if workload.replicas == 0 {
            return Err(Wait::Zero {
                autoscaler: version.autoscaler.as_ref().map(|a| a.name.clone()),
            });
        }
        if workload.healthy_since.is_some() {
            return Ok(());
        }
        if let Some(failure) = &workload.failure {
            return Err(Wait::PodsRefused(failure.clone()));
        }
        Err(Wait::Pods(
            self.ask(Question::PodTrouble, self.facts.pod_trouble.clone()),
        ))
    }

    fn await_registration(&mut self, target: &str) -> Result<(), Wait> {
        let version = self
            .live
            .version(target)
            .filter(|v| v.status != VersionStatus::Created);
        let created_at = version.ok_or(Wait::Pollers)?.created_at;
        if created_at.is_some_and(|at| !self.has_come(after(at, REGISTRATION))) {
            return Err(Wait::Registration);
        }
        if self
            .seen
            .previous_target()
            .is_none_or(|target| target.task_queues.is_empty())
        {
            self.ask(Question::Queues, self.facts.queues.as_ref());
        }
        Ok(())
    }

    /// The percentage to ramp to now, or `None` when the last pause is over.
    fn next_percentage(&mut self, steps: &[Step], target: &str) -> Result<Option<u8>, Wait> {
        let first = Ok(steps.first().map(|step| step.percentage));
        let Some(ramp) = self.live.ramp_to(target) else {
            return first;
        };
        let Some(active) = steps
            .iter()
            .rfind(|step| f32::from(step.percentage) <= ramp.percentage)
        else {
            return first;
        };
        if f32::from(active.percentage) < ramp.percentage {
            return Ok(Some(active.percentage));
        }
        let until = after(
            ramp.changed_at.or(ramp.since).unwrap_or_default(),
            active.pause,
        );
        if !self.has_come(until) {
            if self.live.current.is_none() {
                // This only makes the message more precise.
                self.unversioned_workers_poll();
            }
            return Err(Wait::Pause {
                unshared_queues: self.plan.unshared_queues.clone(),
                percentage: active.percentage,
                until: to_second(until),
            });
        }
        Ok(steps
            .iter()
            .map(|step| step.percentage)
            .find(|next| *next > active.percentage))
    }

    /// Whether they poll any of the target's task queues. If so, the plan names the other queues.
    fn unversioned_workers_poll(&mut self) -> bool {
        let (shared, unshared): (Vec<_>, Vec<_>) = self
            .pollers()
            .unwrap_or_default()
            .into_iter()
            .partition(|(_, pollers)| pollers.contains(&Poller::Unversioned));
        if shared.is_empty() {
            return false;
        }
        let describe = |(queue, _): &(TaskQueue, _)| format!("{} ({:?})", queue.name, queue.kind);
        self.plan.unshared_queues = unshared.iter().map(describe).collect();
        true
    }

    /// The pollers of each of the target's task queues.
    fn pollers(&mut self) -> Option<Vec<(TaskQueue, Vec<Poller>)>> {
        let queues = self.ask(Question::Queues, self.facts.queues.as_ref())?;
        let ask = |queue: &TaskQueue| {
            let known = self.facts.pollers.get(queue).cloned();
            let pollers = self.ask(Question::Pollers(queue.clone()), known)?;
            Some((queue.clone(), pollers))
        };
        // Collected first, so that all the questions are asked in one round.
        let answers: Vec<_> = queues.iter().map(ask).collect();
        answers.into_iter().collect()
    }
}

impl Plan {
    /// Adds what we know to Temporal's reason for refusing an action.
    pub fn explain_refusal(&self, action: &Action, why: String) -> String {
        let is_ramp = matches!(
            action,
            Action::Route {
                route: Route::Ramp { .. },
                ..
            }
        );
        if !is_ramp || self.unshared_queues.is_empty() {
            return why;
        }
        format!(
            "{why} The rollout holds. This build shares its work with unversioned workers, which do \
             not poll task queue {}. Let them poll it, or set rollout.strategy to AllAtOnce.",
            self.unshared_queues.join(", ")
        )
    }
}
