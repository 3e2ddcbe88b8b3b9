//! Carries a plan out.

use std::time::Duration;

use domain::connection::{CodecSettings, CodecSpec};
use domain::problem::Problem;
use domain::reason::Reason;
use domain::workers::desired::{GateInput, gate_input};
use domain::workers::gate_encoding::GateEncoding;
use domain::workers::gate_record::GateRecord;
use domain::workers::group::WorkloadId;
use domain::workers::live::GateRun;
use domain::workers::plan::{
    Action, Facts, GateId, Observed, Work, explain_refusal, is_same_identity,
};
use domain::workers::status::RunStatus;
use ports::temporal::{GateStart, Scope, TemporalError, WorkerDeployments};

use super::deployments::DeploymentWriter;
use super::failure::Failure;
use super::repeats::Repeats;

#[derive(Default)]
pub(super) struct Effect {
    pub changed: bool,
    /// Someone else wrote first, so the plan is out of date.
    pub overtaken: bool,
    /// The problem of the first action that failed.
    pub problem: Option<Problem>,
}

pub(super) struct Executor<'a> {
    pub temporal: &'a dyn WorkerDeployments,
    pub at: Scope<'a>,
    pub codec: Option<&'a CodecSpec>,
    pub deployments: DeploymentWriter<'a>,
}

impl Executor<'_> {
    pub(super) async fn execute(
        &self,
        seen: &Observed<'_>,
        facts: &Facts,
        work: &Work,
        repeats: &mut Repeats,
    ) -> Effect {
        let (context, generation) = (self.deployments.context, self.deployments.worker.generation);
        repeats.note_plan(work.sequences.concat(), generation);
        let mut effect = Effect::default();
        let mut token = seen.temporal().conflict_token.clone();
        for sequence in &work.sequences {
            for action in sequence {
                if let Some(refusal) = repeats.held_back(action) {
                    effect.problem.get_or_insert(refusal.clone());
                    break;
                }
                let Err(failure) = self.carry_out(seen, action, &mut token).await else {
                    effect.changed = true;
                    if let Some(event) = action.event() {
                        let worker = &self.deployments.reference;
                        context.events.publish(worker, event).await;
                    }
                    continue;
                };
                let failed = |reason, why| {
                    Problem::transient(reason, format!("Cannot {}: {why}", action.purpose()))
                };
                effect.overtaken |= matches!(failure, Failure::Overtaken);
                let rejected = matches!(failure, Failure::Refused(_) | Failure::Denied(_));
                let growing = repeats.growing_hold(action, context.options.worker_poll_period);
                let (problem, hold) = match failure {
                    Failure::TooEarly | Failure::Overtaken => break,
                    Failure::Refused(why) => {
                        let why = explain_refusal(seen, facts, action, why);
                        (failed(Reason::PlanExecutionFailed, why), growing)
                    }
                    Failure::Denied(why) => (failed(Reason::PlanExecutionFailed, why), growing),
                    Failure::Hindered(reason, why) => (failed(reason, why), growing),
                    Failure::Other(why) => {
                        (failed(Reason::PlanExecutionFailed, why), Duration::ZERO)
                    }
                    Failure::Invalid(why) => {
                        (failed(Reason::InvalidSpec, why), context.resyncs.period())
                    }
                };
                let problem = Problem {
                    rejected,
                    ..problem
                };
                repeats.hold(action, generation, hold, &problem);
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
        token: &mut Vec<u8>,
    ) -> Result<(), Failure> {
        let (temporal, at, deployments) = (self.temporal, self.at, &self.deployments);
        let part = |id: &WorkloadId| {
            let found = seen.part(&id.build_id, id.group.as_deref());
            found.ok_or(Failure::Overtaken)
        };
        match action {
            Action::Create(id, replicas) => deployments.create(id, *replicas).await?,
            Action::Edit(id, edit) => deployments.edit(part(id)?, edit).await?,
            Action::Delete(id) => deployments.delete(&part(id)?.workload).await?,
            Action::StartGate { gate, record } => self.start_gate(gate, *record).await?,
            Action::RecordGate(gate, run) => self.record_gate(gate, run).await?,
            Action::DeleteGate(gate) => {
                temporal.delete_gate(at, &gate.workflow_id(at.name)).await?;
                // The run goes up to a minute later, so there is nothing to read back yet.
                return Err(Failure::TooEarly);
            }
            Action::Record(build_id, record) => {
                temporal.record_rollout(at, build_id, record).await?
            }
            Action::ClaimManager => *token = temporal.set_manager(at, at.identity, token).await?,
            Action::ClearManager => *token = temporal.set_manager(at, "", token).await?,
            Action::Route(route) => {
                temporal
                    .route(at, route, token, seen.ignores_missing_queues())
                    .await?
            }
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
                let failure = temporal
                    .gate_failure(at, &gate.workflow_id(at.name))
                    .await?;
                ended(failure.redacted())
            }
        };
        temporal
            .record_gate(at, &gate.build_id, &gate.key(), &record)
            .await
    }

    async fn start_gate(&self, id: &GateId, record: bool) -> Result<(), Failure> {
        let (build_id, task_queue) = (&id.build_id, &id.task_queue);
        let gate = self
            .deployments
            .blueprint
            .and_then(|blueprint| blueprint.desired.gate_of(id.step))
            .ok_or(Failure::Overtaken)?;
        let input = match gate.input {
            Some(input) => Some(self.read(input, gate.encoding).await?),
            None => None,
        };
        let codec = match self.codec {
            Some(codec) if input.is_some() => Some(self.resolve(codec).await?),
            _ => None,
        };
        if record {
            self.temporal
                .record_gate(self.at, build_id, &id.key(), &GateRecord::Started)
                .await?;
        }
        let start = GateStart {
            workflow_id: &id.workflow_id(self.at.name),
            workflow_type: gate.workflow_type,
            task_queue,
            build_id,
            input: input.as_deref(),
            encoding: gate.encoding,
            message_type: gate.message_type,
            codec: codec.as_ref(),
            timeout: gate.timeout.unsigned_abs(),
        };
        Ok(self.temporal.start_gate(self.at, start).await?)
    }

    async fn resolve(&self, codec: &CodecSpec) -> Result<CodecSettings, Failure> {
        let (context, key) = (self.deployments.context, &self.deployments.worker.key);
        let secret = match codec.secret_name() {
            Some(name) => context.secrets.get(&key.sibling(name)).await?,
            None => None,
        };
        let resolved = codec.resolve(secret.as_deref(), false);
        let allowed = resolved.and_then(|settings| {
            let dialled = settings.endpoint_for(self.at.namespace);
            let limits = &context.options.limits;
            limits.check_address("codec.endpoint", &dialled)?;
            Ok(settings)
        });
        allowed.map_err(|problem| Failure::Other(problem.message))
    }

    async fn read(&self, input: GateInput<'_>, encoding: GateEncoding) -> Result<Vec<u8>, Failure> {
        let (context, key) = (self.deployments.context, &self.deployments.worker.key);
        let checked = match input {
            GateInput::Inline(json) => Ok(json.as_str().into()),
            GateInput::ConfigMap(from) => {
                let value = context
                    .cluster
                    .config_value(&key.sibling(&from.name), &from.key)
                    .await?;
                gate_input("ConfigMap", from, encoding, value)
            }
            GateInput::Secret(from) => {
                let secret = context.secrets.get(&key.sibling(&from.name)).await?;
                gate_input(
                    "Secret",
                    from,
                    encoding,
                    secret.and_then(|secret| secret.0.get(&from.key).cloned()),
                )
            }
        };
        checked.map_err(Failure::Other)
    }
}
