//! The annotation that a command writes, and how the status answers it.

use super::Snapshot;
use crate::reason::Reason;
use crate::workers::rollout_record::RolloutRecord;
use crate::workers::spec::Strategy;
use crate::workers::status::{VersionReport, VersionStatus, WaitingFor};
use crate::workers::verb::{HOLD, Outcome, Verb, build_of};
use crate::workers::{FINALIZER, LEAVE_RUNNING, MIGRATION_FINALIZER};

/// The answer to [`Request::LeaveRunning`], which may also be that the worker has gone.
pub const LEFT_RUNNING: &str = "The operator has let the worker go, and its versions keep running. \
    A new worker of this name takes them back.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    Once(Verb),
    Pause,
    Resume,
    LeaveRunning,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    request: Request,
    /// The annotation's new value. With none, it is removed.
    pub value: Option<String>,
}

impl Request {
    /// Returns what to write, or why nothing can be. It returns `None` while the status does not
    /// name the build of the present template. `token` must never have been used.
    pub fn change(self, worker: &Snapshot, token: &str) -> Option<Result<Change, String>> {
        if worker.meta.deleting && self != Self::LeaveRunning {
            return Some(Err("The worker is being deleted.".into()));
        }
        let value = match self {
            Self::Once(_) | Self::Pause if worker.is_stopped_by_its_spec() => {
                // An abort of any other build could undo a good release once the spec is valid.
                match (self, ramping(worker)) {
                    (Self::Once(Verb::Abort), Some(build_id)) => {
                        Some(format!("{build_id}:{token}"))
                    }
                    _ => return Some(Err(invalid_spec(worker))),
                }
            }
            Self::Once(_) => Some(format!("{}:{token}", worker.target()?.build_id)),
            Self::Pause => {
                let target = worker.target()?;
                if let Some(why) = nothing_to_hold(target) {
                    return Some(Err(why));
                }
                Some(target.build_id.clone())
            }
            Self::Resume => None,
            Self::LeaveRunning if worker.meta.deleting => Some("true".into()),
            // It may be the resource that has taken the versions back, where the mark would linger.
            Self::LeaveRunning => {
                return Some(Err(format!(
                    "The worker is not being deleted. To prepare a deletion, put the annotation \
                     {LEAVE_RUNNING}=true in its manifest."
                )));
            }
        };
        Some(Ok(Change {
            request: self,
            value,
        }))
    }
}

impl Change {
    pub fn annotation(&self) -> &'static str {
        match self.request {
            Request::Once(verb) => verb.annotation(),
            Request::Pause | Request::Resume => HOLD,
            Request::LeaveRunning => LEAVE_RUNNING,
        }
    }

    /// Returns why the operator cannot answer the change that was written, if waiting is of no use.
    pub fn obstacle(&self, worker: &Snapshot) -> Option<String> {
        worker.is_stopped_by_its_spec().then(|| {
            format!(
                "the change to {} is written, but has not acted. It acts once the spec is valid, \
                 unless that spec gives another build. {}",
                self.annotation(),
                invalid_spec(worker)
            )
        })
    }

    /// Returns what became of the change, or `None` while the operator has yet to act on it.
    pub fn answer(&self, worker: &Snapshot) -> Option<Result<String, String>> {
        let value = self.value.as_deref().unwrap_or_default();
        let build_id = build_of(value);
        match self.request {
            Request::Once(verb) => {
                let report = worker
                    .status
                    .verbs
                    .iter()
                    .find(|it| it.is_of(verb, value))?;
                Some(match report.outcome {
                    Outcome::Done => Ok(done(verb, build_id)),
                    Outcome::Refused | Outcome::Ignored => Err(report.message.clone()),
                })
            }
            Request::Pause => answer_to_pause(worker, build_id),
            Request::Resume => {
                let is_held = worker.status.waiting_for == Some(WaitingFor::Resume);
                (!is_held).then(|| Ok("The rollout is not paused any more.".into()))
            }
            Request::LeaveRunning => {
                let finalizers = [FINALIZER, MIGRATION_FINALIZER];
                let is_free = finalizers.iter().all(|it| worker.meta.is_released(it));
                is_free.then(|| Ok(LEFT_RUNNING.into()))
            }
        }
    }
}

/// Returns the last target that the operator had, if that was left with a ramp.
fn ramping(worker: &Snapshot) -> Option<&str> {
    let target = worker.status.target_version.as_ref()?;
    (target.status == VersionStatus::Ramping).then_some(target.build_id.as_str())
}

fn invalid_spec(worker: &Snapshot) -> String {
    let effect = match ramping(worker) {
        Some(build_id) => format!("build {build_id} keeps its share of new workflows"),
        None => "the routing stays as it is".into(),
    };
    format!(
        "While the spec is invalid the operator takes no step, so {effect}. Correct the spec, or \
         apply the last valid one again. {}",
        worker.state()
    )
}

fn done(verb: Verb, build_id: &str) -> String {
    match verb {
        Verb::Retry => format!("Build {build_id} is tried again."),
        Verb::Abort => format!("The abort of build {build_id} is accepted."),
        Verb::Promote => format!("The promotion of build {build_id} is accepted."),
        Verb::PromoteFull => format!("The full promotion of build {build_id} is accepted."),
    }
}

/// Returns why a hold would not stop this target, if it would not.
fn nothing_to_hold(target: &VersionReport) -> Option<String> {
    let build_id = &target.build_id;
    if target.status == VersionStatus::Current {
        return Some(format!(
            "Build {build_id} is already current, so there is no ramp to pause."
        ));
    }
    let promoted = target.rollout.as_ref().and_then(|record| record.promoted);
    (promoted == Some(RolloutRecord::ALL_STEPS)).then(|| {
        format!(
            "Build {build_id} is promoted, so it becomes current once it polls and has passed any \
             gate. Only an abort stops that."
        )
    })
}

/// The status shows a hold only once that is all that the rollout waits for.
fn answer_to_pause(worker: &Snapshot, build_id: &str) -> Option<Result<String, String>> {
    use WaitingFor::{Analysis, Pause, Promotion, Resume, Routing};
    let target = worker.target()?;
    if target.build_id != build_id {
        let successor = &target.build_id;
        return Some(Err(format!(
            "Build {successor} has replaced build {build_id}."
        )));
    }
    if let Some(why) = nothing_to_hold(target) {
        return Some(Err(why));
    }
    let is_manual = worker.spec.as_ref().ok()?.rollout.strategy == Strategy::Manual;
    let has_failed = (worker.status.conditions).has_ready_reason(Reason::AnalysisFailed);
    match worker.status.waiting_for {
        Some(Resume) => Some(Ok(format!("The rollout of build {build_id} is paused."))),
        Some(Pause | Analysis | Routing | Promotion) if !is_manual && !has_failed => None,
        _ => Some(Ok(format!(
            "Build {build_id} takes no further step until it is resumed."
        ))),
    }
}
