//! Carries a plan out.

use domain::problem::{Problem, Reason};
use domain::workers::gate_record::GateRecord;
use domain::workers::naming::gate_workflow_id;
use domain::workers::plan::{Action, Observed, Plan};
use domain::workers::reason::PLAN_EXECUTION_FAILED;
use domain::workers::wanted::{GateInput, gate_input};
use ports::kubernetes::KubernetesError;
use ports::temporal::{Fault, TemporalError};
use ports::workers::{GateStart, Scope};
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
        plan: &Plan,
        deployments: &Deployments<'_>,
        refusal: &mut Option<Box<Refusal>>,
    ) -> Effect {
        let (context, generation) = (&self.shared.context, self.meta.generation);
        refusal
            .take_if(|refusal| refusal.generation != generation || refusal.until <= Instant::now());
        let mut effect = Effect::default();
        for action in &plan.actions {
            if let Some(refusal) = refusal.as_ref().filter(|refusal| refusal.action == *action) {
                effect.problem.get_or_insert(refusal.problem.clone());
                continue;
            }
            let failed = |reason, why| {
                Problem::passing(reason, format!("Cannot {}: {why}", action.purpose()))
            };
            match self.carry_out(seen, action, deployments).await {
                Ok(()) => {
                    effect.changed = true;
                    if let Some(event) = action.event() {
                        context.events.publish(&self.resource, event).await;
                    }
                }
                Err(Failure::TooEarly) => {}
                Err(Failure::Overtaken) => effect.overtaken = true,
                Err(Failure::Refused(why)) => {
                    let problem = failed(PLAN_EXECUTION_FAILED, plan.explain_refusal(action, why));
                    effect.problem.get_or_insert(problem);
                }
                Err(Failure::Other(why)) => {
                    effect
                        .problem
                        .get_or_insert(failed(PLAN_EXECUTION_FAILED, why));
                }
                Err(Failure::Invalid(why)) => {
                    let (problem, until) = (
                        failed(Reason::INVALID_SPEC, why),
                        Instant::now() + context.cadence.period(),
                    );
                    effect.problem.get_or_insert(problem.clone());
                    *refusal = Some(Box::new(Refusal {
                        action: action.clone(),
                        generation,
                        until,
                        problem,
                    }));
                }
            }
        }
        effect
    }

    async fn carry_out(
        &self,
        seen: &Observed<'_>,
        action: &Action,
        deployments: &Deployments<'_>,
    ) -> Result<(), Failure> {
        let (temporal, at) = (self.temporal, self.at);
        let token = seen.live.map_or(&[][..], |live| &live.conflict_token);
        let version = |build_id| seen.version(build_id).ok_or(Failure::Overtaken);
        match action {
            Action::Create { build_id, replicas } => {
                deployments.create(build_id, *replicas).await?
            }
            Action::Edit { build_id, edit } => deployments.edit(version(build_id)?, edit).await?,
            Action::Delete { build_id } => deployments.delete(&version(build_id)?.workload).await?,
            Action::StartGate { task_queue, record } => {
                self.start_gate(seen.target().unwrap_or_default(), task_queue, *record)
                    .await?
            }
            Action::RecordGate {
                build_id,
                task_queue,
                run,
            } => self.record_gate(build_id, task_queue, run).await?,
            Action::DeleteGate {
                build_id,
                task_queue,
            } => {
                let workflow_id = gate_workflow_id(at.name, build_id, task_queue);
                temporal.delete_gate(at, &workflow_id).await?;
                // The run goes up to a minute later, so there is nothing to read back yet.
                return Err(Failure::TooEarly);
            }
            Action::Route {
                route,
                claim: false,
            } => temporal.route(at, route, token).await?,
            Action::Route { route, claim: true } => {
                let token = temporal.set_manager(at, at.identity, token).await?;
                temporal.route(at, route, &token).await?;
            }
            Action::ClearManager => drop(temporal.set_manager(at, "", token).await?),
            Action::DeleteVersion {
                build_id,
                skip_drainage,
            } => {
                // Temporal takes this only from the manager, which may be another name of ours.
                let manager = seen.live.map(|live| live.manager.as_str());
                let ours = manager.filter(|manager| seen.is_us(manager));
                let at = Scope {
                    identity: ours.unwrap_or(at.identity),
                    ..at
                };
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

    async fn start_gate(
        &self,
        build_id: &str,
        task_queue: &str,
        record: bool,
    ) -> Result<(), Failure> {
        let gate = self
            .blueprint
            .and_then(|blueprint| blueprint.wanted.gate)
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
            workflow_id: &gate_workflow_id(self.at.name, build_id, task_queue),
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
