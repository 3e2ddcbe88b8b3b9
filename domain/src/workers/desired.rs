//! Checks a worker's spec, and gives each setting one form whichever field declared it.

use jiff::SignedDuration;

use super::analysis::DesiredAnalysis;
use super::configuration::{self, Configuration};
use super::gate_encoding::GateEncoding;
use super::group::DesiredGroup;
use super::group::spec::DeclaredQueue;
use super::naming;
use super::spec::{
    DELETE_DELAY, GATE_TIMEOUT, Gate, ONE_INPUT, ONE_PAUSE, ONE_SOURCE, RISING_STEPS, Rollout,
    SCALEDOWN_DELAY, STEPS_REQUIRED, Strategy, WorkerDeploymentSpec,
};
use crate::duration;
use crate::json::JsonText;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::KeyRef;

pub const NAME_RULE: &str =
    "the name must have at most 63 characters and no dot, which Temporal refuses";

#[derive(Clone, Debug)]
pub struct DesiredWorker<'a> {
    /// There is at least one, and they are sorted by name.
    pub groups: Vec<DesiredGroup<'a>>,
    /// The hash of the pod template, or of the names and pod templates of all groups.
    pub template_hash: String,
    pub custom_build_id: Option<&'a str>,
    pub ignores_missing_queues: bool,
    pub task_queues: &'a [DeclaredQueue],
    pub temporal_namespace: &'a str,
    pub strategy: Strategy,
    pub steps: Vec<RampStep<'a>>,
    pub gate: Option<DesiredGate<'a>>,
    pub analysis: Option<DesiredAnalysis>,
    pub sunset: SunsetDelays,
    /// This is empty until `configured` has been called.
    pub configuration: Configuration,
    /// Whether the target is an earlier build than the template's, so that no pod may be made from it.
    pub is_held: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct RampStep<'a> {
    pub percentage: u8,
    /// With no pause, the step lasts until a person ends it.
    pub pause: Option<SignedDuration>,
    pub gate: Option<DesiredGate<'a>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SunsetDelays {
    pub scale_down: SignedDuration,
    pub delete: SignedDuration,
}

#[derive(Clone, Copy, Debug)]
pub struct DesiredGate<'a> {
    pub workflow_type: &'a str,
    pub task_queues: &'a [String],
    pub input: Option<GateInput<'a>>,
    pub encoding: GateEncoding,
    pub message_type: Option<&'a str>,
    pub attempts: u32,
    pub timeout: SignedDuration,
}

impl DesiredGate<'_> {
    pub(super) fn reads_a_secret(&self) -> bool {
        matches!(self.input, Some(GateInput::Secret(_)))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum GateInput<'a> {
    Inline(&'a JsonText),
    ConfigMap(&'a KeyRef),
    Secret(&'a KeyRef),
}

impl<'a> DesiredWorker<'a> {
    pub fn of(name: &str, spec: &'a WorkerDeploymentSpec) -> Result<Self, Problem> {
        Self::check(name, spec).map_err(|cause| {
            Problem::until_changed(
                Reason::InvalidSpec,
                format!("The spec is not valid: {cause}."),
            )
        })
    }

    /// `None` names the one group of a worker that declares none.
    pub fn group(&self, name: Option<&str>) -> Option<&DesiredGroup<'a>> {
        self.groups.iter().find(|group| group.name == name)
    }

    /// Returns the build ID that the pod templates give.
    pub fn derived_build_id(&self) -> String {
        let first = self.groups.first().map(|group| group.template);
        naming::build_id_from(first, &self.template_hash)
    }

    /// Returns the gate of the step with this percentage, or else `rollout.gate`.
    pub fn gate_of(&self, step: Option<u8>) -> Option<DesiredGate<'a>> {
        let Some(percentage) = step else {
            return self.gate;
        };
        let mut steps = self.steps.iter();
        steps.find(|step| step.percentage == percentage)?.gate
    }

    fn check(name: &str, spec: &'a WorkerDeploymentSpec) -> Result<Self, String> {
        if name.len() > 63 || name.contains('.') {
            return Err(NAME_RULE.into());
        }
        configuration::check(spec)?;
        let groups = DesiredGroup::all_of(spec)?;
        let sunset = &spec.sunset;
        Ok(Self {
            template_hash: naming::hash_of_groups(&groups),
            groups,
            custom_build_id: spec.worker_options.unsafe_custom_build_id.as_deref(),
            task_queues: &spec.worker_options.task_queues,
            ignores_missing_queues: spec.rollout.ignore_missing_task_queues == Some(true),
            temporal_namespace: &spec.worker_options.temporal_namespace,
            strategy: spec.rollout.strategy,
            steps: steps(&spec.rollout)?,
            gate: spec.rollout.gate.as_ref().map(gate).transpose()?,
            analysis: DesiredAnalysis::of(&spec.rollout)?,
            configuration: Configuration::default(),
            is_held: false,
            sunset: SunsetDelays {
                scale_down: delay(
                    "scaledownDelay",
                    sunset.scaledown_delay.as_deref().unwrap_or(SCALEDOWN_DELAY),
                )?,
                delete: delay(
                    "deleteDelay",
                    sunset.delete_delay.as_deref().unwrap_or(DELETE_DELAY),
                )?,
            },
        })
    }
}

pub(super) fn delay(field: &str, text: &str) -> Result<SignedDuration, String> {
    let parsed = duration::parse(text).map_err(|cause| format!("{field}: {cause}"))?;
    Ok(SignedDuration::try_from(parsed).unwrap_or(SignedDuration::MAX))
}

fn steps(rollout: &Rollout) -> Result<Vec<RampStep<'_>>, String> {
    if rollout.strategy != Strategy::Progressive {
        return Ok(Vec::new());
    }
    if rollout.steps.is_empty() {
        return Err(STEPS_REQUIRED.into());
    }
    if !rollout
        .steps
        .is_sorted_by(|a, b| a.ramp_percentage < b.ramp_percentage)
    {
        return Err(RISING_STEPS.into());
    }
    let steps = rollout.steps.iter().map(|step| {
        let percentage = u8::try_from(step.ramp_percentage)
            .ok()
            .filter(|p| (1..=99).contains(p));
        let percentage = percentage.ok_or("rampPercentage must be from 1 to 99")?;
        let pause = match (&step.pause_duration, step.pause) {
            (Some(text), None) => Some(delay("pauseDuration", text)?),
            (None, Some(_)) => None,
            _ => return Err(ONE_PAUSE.into()),
        };
        Ok(RampStep {
            percentage,
            pause,
            gate: step.gate.as_ref().map(gate).transpose()?,
        })
    });
    steps.collect()
}

fn gate(gate: &Gate) -> Result<DesiredGate<'_>, String> {
    let input = match (&gate.input, &gate.input_from) {
        (Some(_), Some(_)) => return Err(ONE_INPUT.into()),
        (input, None) => input.as_ref().map(GateInput::Inline),
        (None, Some(source)) => {
            let config_map = source.config_map_key_ref.as_ref().map(GateInput::ConfigMap);
            Some(
                config_map
                    .xor(source.secret_key_ref.as_ref().map(GateInput::Secret))
                    .ok_or(ONE_SOURCE)?,
            )
        }
    };
    let timeout = gate.timeout.as_deref().unwrap_or(GATE_TIMEOUT);
    let timeout = delay("the gate's timeout", timeout)?;
    if timeout < SignedDuration::from_secs(1) {
        return Err("the gate's timeout must be at least 1s".into());
    }
    Ok(DesiredGate {
        workflow_type: &gate.workflow_type,
        task_queues: &gate.task_queues,
        input,
        encoding: GateEncoding::of(gate)?,
        message_type: gate.message_type.as_deref(),
        attempts: gate.attempts.map_or(1, i32::unsigned_abs),
        timeout,
    })
}

/// Checks a gate's input as read from `kind`. Temporal would start a run with malformed
/// JSON, and that run would hang for an hour. The error never repeats the value.
pub fn gate_input(
    kind: &str,
    from: &KeyRef,
    encoding: GateEncoding,
    value: Option<Vec<u8>>,
) -> Result<Vec<u8>, String> {
    let place = format!("key {:?} of {kind} {:?}", from.key, from.name);
    let value =
        value.ok_or_else(|| format!("the gate's input, {place}, does not exist; create it"))?;
    if encoding.is_binary() {
        return Ok(value);
    }
    match serde_json::from_slice::<serde::de::IgnoredAny>(&value) {
        Ok(_) => Ok(value),
        Err(_) => Err(format!(
            "the gate's input, {place}, is not JSON; put text in double quotes"
        )),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::workers::fixtures::{spec, template};

    #[test]
    fn a_bad_spec_is_told_why() {
        let step = |percentage: i32| json!({"rampPercentage": percentage, "pauseDuration": "1m"});
        let gate = json!({"workflowType": "Gate", "input": 1, "inputFrom": {"secretKeyRef": {"key": "k"}}});
        let cases = [
            ("a.b", json!({}), "no dot"),
            ("a", json!({"template": null}), "exactly one of template"),
            (
                "a",
                json!({"deployment": {"template": template("x")}}),
                "exactly one of template",
            ),
            ("a", json!({"template": {}}), "at least one container"),
            (
                "a",
                json!({"replicas": 1, "deployment": {"replicas": 1}}),
                "not both",
            ),
            (
                "a",
                json!({"rollout": {"strategy": "Progressive", "steps": [step(5), step(5)]}}),
                "higher",
            ),
            (
                "a",
                json!({"rollout": {"strategy": "Manual", "gate": gate}}),
                "input or inputFrom",
            ),
            (
                "a",
                json!({"sunset": {"deleteDelay": "99999999999h"}}),
                "deleteDelay",
            ),
        ];
        for (name, fields, expected) in cases {
            let problem = DesiredWorker::of(name, &spec(fields)).unwrap_err();
            assert!(problem.message.contains(expected), "{problem}");
        }
    }

    #[test]
    fn moving_the_template_under_deployment_makes_no_new_build() {
        let flat = spec(json!({"replicas": 2}));
        let nested = spec(
            json!({"template": null, "deployment": {"replicas": 2, "template": flat.template}}),
        );
        let [flat, nested] = [&flat, &nested].map(|spec| DesiredWorker::of("a", spec).unwrap());
        assert_eq!(
            (flat.derived_build_id(), flat.groups[0].replicas),
            (nested.derived_build_id(), nested.groups[0].replicas)
        );
    }

    #[test]
    fn bad_gate_input_is_refused_and_not_repeated() {
        let from = KeyRef {
            name: "gate".into(),
            key: "input".into(),
            optional: Some(true),
        };
        let bytes = vec![0x08, 0xff];
        assert_eq!(
            gate_input("Secret", &from, GateEncoding::Protobuf, Some(bytes.clone())),
            Ok(bytes)
        );
        assert_eq!(
            gate_input("Secret", &from, GateEncoding::Json, Some(b"{}\n".into())),
            Ok(b"{}\n".into())
        );
        assert!(
            gate_input("Secret", &from, GateEncoding::Binary, None)
                .unwrap_err()
                .contains("does not exist")
        );
        assert!(
            !gate_input(
                "Secret",
                &from,
                GateEncoding::ProtobufJson,
                Some(b"hunter2".into())
            )
            .unwrap_err()
            .contains("hunter2")
        );
    }

    #[test]
    fn a_name_fits_in_a_label() {
        let accepted = |length| DesiredWorker::of(&"a".repeat(length), &spec(json!({}))).is_ok();
        assert!(accepted(63) && !accepted(64));
    }
}
