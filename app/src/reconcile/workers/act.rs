//! Carries a plan out.

use domain::problem::{Problem, Reason};
use domain::workers::desired::{GateInput, gate_input};
use domain::workers::gate_record::GateRecord;
use domain::workers::live::GateRun;
use domain::workers::plan::{
    Action, Facts, GateId, Observed, Work, explain_refusal, is_same_identity,
};
use domain::workers::reason::PLAN_EXECUTION_FAILED;
use domain::workers::status::RunStatus;
use ports::kubernetes::KubernetesError;
use ports::temporal::{Fault, TemporalError};
use ports::workers::GateStart;
use tokio::time::Instant;

use super::deployments::Deployments;
use super::observe::Site;

#[derive(Default)]
pub(super) struct Effect {
    pub changed: bool,
    /// Someone else wrote first, so the plan is out of date.
    pub overtaken: bool,
    /// That of the first action that failed.
    pub problem: Option<Problem>,
}

/// A Deployment that the API server called invalid. It is not sent again at every poll.
pub(super) struct Refusal {
    action: Action,
    generation: i64,
    until: Instant,
    problem: Problem,
}

pub(super) enum Failure {
    Overtaken,
    /// Temporal is not ready for it, which is no fault.
    TooEarly,
    Invalid(String),
    /// Temporal said no.
    Refused(String),
    Other(String),
}

impl From<KubernetesError> for Failure {
    fn from(error: KubernetesError) -> Self {
        match error {
            KubernetesError::Stale => Self::Overtaken,
            KubernetesError::Refused(why)
                if why.contains(" is invalid") || why.contains("cannot be handled") =>
            {
                Self::Invalid(why)
            }
            other => Self::Other(other.to_string()),
        }
    }
}

impl From<TemporalError> for Failure {
    fn from(error: TemporalError) -> Self {
        match error.fault {
            Fault::Stale | Fault::AlreadyExists => Self::Overtaken,
            Fault::Refused => Self::Refused(error.message),
            _ => Self::Other(error.message),
        }
    }
}

impl Site<'_> {
    pub async fn act(
        &self,
        seen: &Observed<'_>,
        facts: &Facts,
        work: &Work,
        deployments: &Deployments<'_>,
        refusal: &mut Option<Box<Refusal>>,
    ) -> Effect {
        let (context, generation) = (&self.shared.context, self.meta.generation);
        refusal
            .take_if(|refusal| refusal.generation != generation || refusal.until <= Instant::now());
        let mut effect = Effect::default();
        let mut token = seen.temporal().conflict_token.clone();
        for sequence in &work.sequences {
            for action in sequence {
                if let Some(refusal) = refusal.as_ref().filter(|refusal| refusal.action == *action)
                {
                    effect.problem.get_or_insert(refusal.problem.clone());
                    break;
                }
                let Err(failure) = self.carry_out(seen, action, deployments, &mut token).await
                else {
                    effect.changed = true;
                    if let Some(event) = action.event() {
                        context.events.publish(&self.resource, event).await;
                    }
                    continue;
                };
                let failed = |reason, why| {
                    Problem::passing(reason, format!("Cannot {}: {why}", action.purpose()))
                };
                effect.overtaken |= matches!(failure, Failure::Overtaken);
                let problem = match failure {
                    Failure::TooEarly | Failure::Overtaken => break,
                    Failure::Refused(why) => {
                        let why = explain_refusal(seen, facts, action, why);
                        failed(PLAN_EXECUTION_FAILED, why)
                    }
                    Failure::Other(why) => failed(PLAN_EXECUTION_FAILED, why),
                    Failure::Invalid(why) => {
                        let problem = failed(Reason::INVALID_SPEC, why);
                        *refusal = Some(Box::new(Refusal {
                            action: action.clone(),
                            generation,
                            until: Instant::now() + context.cadence.period(),
                            problem: problem.clone(),
                        }));
                        problem
                    }
                };
                effect.problem.get_or_insert(problem);
                // The rest of the sequence depends on this action.
                break;
            }
        }
        effect
    }

    async fn carry_out(
        &self,
        seen: &Observed<'_>,
        action: &Action,
        deployments: &Deployments<'_>,
        token: &mut Vec<u8>,
    ) -> Result<(), Failure> {
        let (temporal, at) = (self.temporal, self.at);
        let build = |build_id| seen.build(build_id).ok_or(Failure::Overtaken);
        match action {
            Action::Create(build_id, replicas) => deployments.create(build_id, *replicas).await?,
            Action::Edit(build_id, edit) => deployments.edit(build(build_id)?, edit).await?,
            Action::Delete(build_id) => deployments.delete(&build(build_id)?.workload).await?,
            Action::StartGate { gate, record } => self.start_gate(gate, *record).await?,
            Action::RecordGate(gate, run) => self.record_gate(gate, run).await?,
            Action::DeleteGate(gate) => {
                temporal.delete_gate(at, &self.workflow_id(gate)).await?;
                // The run goes up to a minute later, so there is nothing to read back yet.
                return Err(Failure::TooEarly);
            }
            Action::ClaimManager => *token = temporal.set_manager(at, at.identity, token).await?,
            Action::ClearManager => *token = temporal.set_manager(at, "", token).await?,
            Action::Route(route) => temporal.route(at, route, token).await?,
            Action::DeleteVersion {
                build_id,
                skip_drainage,
            } => {
                // Temporal takes this only from the manager, which may be another name of ours.
                let (mut at, manager) = (at, &seen.temporal().manager);
                if is_same_identity(at.identity, manager) {
                    at.identity = manager;
                }
                if !temporal
                    .delete_version(at, build_id, *skip_drainage)
                    .await?
                {
                    return Err(Failure::TooEarly);
                }
            }
            Action::DeleteWorkerDeployment => temporal.delete(at).await?,
        }
        Ok(())
    }

    async fn record_gate(&self, gate: &GateId, run: &GateRun) -> Result<(), TemporalError> {
        let (temporal, at) = (self.temporal, self.at);
        let ended = |error| GateRecord::Ended {
            run_id: run.run_id.clone(),
            status: run.status,
            error,
        };
        let record = match run.status {
            RunStatus::Running => GateRecord::Abandoned,
            RunStatus::Completed => ended(String::new()),
            _ => {
                let failure = temporal.gate_failure(at, &self.workflow_id(gate)).await?;
                ended(failure.redacted())
            }
        };
        temporal
            .record_gate(at, &gate.build_id, &gate.task_queue, &record)
            .await
    }

    async fn start_gate(&self, id: &GateId, record: bool) -> Result<(), Failure> {
        let (build_id, task_queue) = (&id.build_id, &id.task_queue);
        let gate = self
            .blueprint
            .and_then(|blueprint| blueprint.desired.gate)
            .ok_or(Failure::Overtaken)?;
        let input = match gate.input {
            Some(input) => Some(self.read(input).await?),
            None => None,
        };
        if record {
            self.temporal
                .record_gate(self.at, build_id, task_queue, &GateRecord::Started)
                .await?;
        }
        let start = GateStart {
            workflow_id: &self.workflow_id(id),
            workflow_type: gate.workflow_type,
            task_queue,
            build_id,
            input: input.as_deref(),
        };
        Ok(self.temporal.start_gate(self.at, start).await?)
    }

    async fn read(&self, input: GateInput<'_>) -> Result<Vec<u8>, Failure> {
        let key = &self.meta.key;
        let checked = match input {
            GateInput::Inline(value) => Ok(value.to_string().into_bytes()),
            GateInput::ConfigMap(from) => {
                let value = self
                    .shared
                    .workloads
                    .config_value(&key.sibling(&from.name), &from.key)
                    .await?;
                gate_input("ConfigMap", from, value)
            }
            GateInput::Secret(from) => {
                let secret = self
                    .shared
                    .context
                    .secrets
                    .get(&key.sibling(&from.name))
                    .await?;
                gate_input(
                    "Secret",
                    from,
                    secret.and_then(|secret| secret.0.get(&from.key).cloned()),
                )
            }
        };
        checked.map_err(Failure::Other)
    }
}
