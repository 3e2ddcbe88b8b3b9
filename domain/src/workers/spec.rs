//! The spec of WorkerDeployment and TemporalWorkerDeployment.

use std::collections::BTreeMap;

use k8s_openapi::api::apps::v1::DeploymentStrategy;
use k8s_openapi::api::core::v1::PodTemplateSpec;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use schemars::transform::{RecursiveTransform, Transform, transform_subschemas};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::analysis::spec::Analysis;
use super::gate_encoding::{
    GateEncoding, binary_has_source, protobuf_has_type, type_is_of_protobuf,
};
use super::group::labels;
use super::group::spec::{DeclaredQueue, DrainingDeployment, ONLY_GROUPS, WorkerGroup};
use super::pod::imported_secrets;
use super::scaling::spec::{Autoscaling, ONE_SIZE};
use crate::connection::CodecSpec;
use crate::connection::reference::{ConnectionRef, one_form};
use crate::json::JsonText;
use crate::resource::KeyRef;
use crate::schema::{rule, rule_unless_stored};
use crate::workers::merge_keys::merge_by_key;
use crate::workers::pod_schema::like_a_deployment;

pub(super) const ONE_TEMPLATE: &str = "give the pod template at exactly one of template and deployment.template, or give workerGroups";
pub(super) const ONE_COUNT: &str = "give replicas or deployment.replicas, not both";
pub(super) const STEPS_REQUIRED: &str = "the Progressive strategy needs at least one step";
pub(super) const RISING_STEPS: &str =
    "each step's rampPercentage must be higher than the one before";
pub(super) const ONE_INPUT: &str = "give the gate input or inputFrom, not both";
pub(super) const ONE_SOURCE: &str =
    "inputFrom needs exactly one of configMapKeyRef and secretKeyRef";
pub(super) const ONE_PAUSE: &str = "give each step exactly one of pauseDuration and pause";
pub(super) const GATE_TIMEOUT: &str = "1h";
pub(super) const SCALEDOWN_DELAY: &str = "1h";
pub(super) const DELETE_DELAY: &str = "24h";

pub(super) const DURATION: &str =
    r"^(0|([0-9]+d)?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))*)$";

/// A pause may be written in every way that CEL reads, and with days in front.
const PAUSE: &str = "^[+]?(0|([0-9]+d)?(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))*)$";
/// CEL knows no days, so it gets only what follows them.
const LONG_PAUSE: &str = "self.matches('^[+]?0*[1-9][0-9]*d') || \
    duration(self.substring(self.indexOf('d') + 1) + '0s') >= duration('30s')";

/// Drops the descriptions below a Kubernetes type. With them a CRD is too large for `kubectl apply`.
pub(crate) fn undescribed(schema: &mut Schema) {
    let mut strip = RecursiveTransform(|schema: &mut Schema| {
        schema.remove("description");
    });
    transform_subschemas(&mut strip, schema);
}

/// A step has no stored self to compare with, so its gate gets the plain form of the gate's rule.
fn without_history(schema: &mut Schema) {
    let one_input = rule("!(has(dyn(self).input) && has(self.inputFrom))", ONE_INPUT);
    let mut replace = RecursiveTransform(|schema: &mut Schema| {
        if schema.pointer("/properties/workflowType").is_some() {
            let rules = json!([
                one_input,
                binary_has_source(),
                protobuf_has_type(),
                type_is_of_protobuf()
            ]);
            schema.insert("x-kubernetes-validations".into(), rules);
        }
    });
    replace.transform(schema);
}

fn any_json(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"x-kubernetes-preserve-unknown-fields": true})
}

/// A versioned worker. Each build runs as a Deployment of its own until its workflows have ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule("has(self.workerGroups) || has(self.template) != (has(self.deployment) && has(self.deployment.template))", ONE_TEMPLATE),
    rule(
        "!has(self.workerGroups) || !(has(self.template) || has(self.replicas) || has(self.deployment) || \
         has(self.drainingDeployment) || has(self.deploymentLabels))",
        ONLY_GROUPS,
    ),
    rule("!(has(self.replicas) && has(self.deployment) && has(self.deployment.replicas))", ONE_COUNT),
    rule("!has(self.autoscaling) || !(has(self.replicas) || (has(self.deployment) && has(self.deployment.replicas)))", ONE_SIZE),
    rule("!has(self.autoscaling) || !has(self.workerGroups)", ONLY_GROUPS),
]))]
pub struct WorkerDeploymentSpec {
    /// The pods of each version that takes new work. Omit it to leave the count to an autoscaler.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = i32::MAX))]
    pub replicas: Option<i32>,
    /// In place of `replicas`: sizes each version from its task queues.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub autoscaling: Option<Autoscaling>,
    /// The pod template. A change makes a new build.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(transform = undescribed, transform = merge_by_key, transform = like_a_deployment)]
    pub template: Option<Box<PodTemplateSpec>>,
    /// How long a pod must be ready to count as available.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = i32::MAX), extend("default" = 0))]
    pub min_ready_seconds: Option<i32>,
    /// How long a version's Deployment may make no progress before Kubernetes says so.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = i32::MAX), extend("default" = 600))]
    pub progress_deadline_seconds: Option<i32>,
    /// The same four fields, and more, in the shape of a Deployment's spec.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deployment: Option<DeploymentOptions>,
    /// The size of a version that is draining.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draining_deployment: Option<DrainingDeployment>,
    /// Labels for every version's Deployment. A change restarts no pod.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("x-kubernetes-validations" = [labels::schema_rule()]))]
    pub deployment_labels: BTreeMap<String, String>,
    /// In place of one template: several, which are released as one build.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(min = 1, max = 32), extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub worker_groups: Vec<WorkerGroup>,
    /// ConfigMaps whose content is part of the build. A change is a release, and each build's pods
    /// read immutable copies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64), inner(length(min = 1, max = 253)))]
    pub versioned_config_maps: Vec<String>,
    pub worker_options: WorkerOptions,
    pub rollout: Rollout,
    #[serde(default)]
    pub sunset: Sunset,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeploymentOptions {
    /// In place of `spec.replicas`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = i32::MAX))]
    pub replicas: Option<i32>,
    /// In place of `spec.template`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(transform = undescribed, transform = merge_by_key, transform = like_a_deployment)]
    pub template: Option<Box<PodTemplateSpec>>,
    /// Overrides `spec.minReadySeconds`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = i32::MAX))]
    pub min_ready_seconds: Option<i32>,
    /// Overrides `spec.progressDeadlineSeconds`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = i32::MAX))]
    pub progress_deadline_seconds: Option<i32>,
    /// How many old ReplicaSets a version's Deployment keeps.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = i32::MAX))]
    pub revision_history_limit: Option<i32>,
    /// How pods are replaced within one version.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(transform = undescribed)]
    pub strategy: Option<DeploymentStrategy>,
    /// Pauses the target's Deployment, if it exists. A new one is never paused, as it would get no pods.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paused: Option<bool>,
    /// Accepted and ignored: each version has a selector of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(transform = undescribed)]
    pub selector: Option<LabelSelector>,
}

/// Where the workers connect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkerOptions {
    /// The connection, by `name` or by `objectRef`.
    #[schemars(extend("x-kubernetes-validations" = [one_form()]))]
    pub connection_ref: ConnectionRef,
    /// The Temporal namespace that the workers poll.
    #[schemars(length(min = 1, max = 1000), extend("x-kubernetes-validations" = [rule(
        "self == oldSelf",
        "temporalNamespace is immutable, as workflows are pinned to the versions there; create another resource",
    )]))]
    pub temporal_namespace: String,
    /// The task queues that a build must poll before it takes traffic. Omitted, they are those that
    /// the current build polls, except a pod's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 100))]
    pub task_queues: Vec<DeclaredQueue>,
    /// A build ID of your own. While it stays the same, a changed template is rolled out in
    /// place, so the new code must be able to replay the version's workflows.
    #[serde(
        rename = "unsafeCustomBuildID",
        skip_serializing_if = "Option::is_none"
    )]
    #[schemars(
        length(max = 63),
        regex(pattern = r"^[a-zA-Z0-9]([a-zA-Z0-9._-]*[a-zA-Z0-9])?$")
    )]
    pub unsafe_custom_build_id: Option<String>,
    /// Whether pods restart when a value that they get from the connection's Secrets changes.
    /// Omitted, they do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restart_on_credential_change: Option<bool>,
    /// The codec server that encodes a gate's input, in place of the Connection's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub codec: Option<CodecSpec>,
}

/// How new work moves to a new build.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule("self.strategy != 'Progressive' || (has(self.steps) && size(self.steps) > 0)", STEPS_REQUIRED),
    rule_unless_stored(
        "self.strategy != 'Progressive' || !has(self.steps) || \
         (self.steps.map(s, s.rampPercentage).isSorted() && \
         self.steps.all(a, self.steps.exists_one(b, b.rampPercentage == a.rampPercentage)))",
        "oldSelf.value().strategy == self.strategy && has(oldSelf.value().steps) && \
         oldSelf.value().steps.map(s, s.rampPercentage) == self.steps.map(s, s.rampPercentage)",
        RISING_STEPS,
    ),
]))]
pub struct Rollout {
    /// `Manual` never changes the routing, `AllAtOnce` promotes a ready build, and `Progressive`
    /// ramps through `steps` first.
    pub strategy: Strategy,
    /// The ramp, in rising order. Only `Progressive` reads it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 20))]
    pub steps: Vec<RolloutStep>,
    /// A workflow that must complete on each of a build's task queues before it takes traffic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<Gate>,
    /// How the build is judged by its results. Without it, a `Progressive` ramp is still aborted if
    /// it fails, and otherwise goes on by its timer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub analysis: Option<Analysis>,
    /// Lets a build take traffic though it does not poll a task queue of the current build.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ignore_missing_task_queues: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Strategy {
    Manual,
    #[default]
    AllAtOnce,
    Progressive,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule("has(self.pauseDuration) != has(self.pause)", ONE_PAUSE),
]))]
pub struct RolloutStep {
    /// The share of new workflows that the build takes.
    #[schemars(range(min = 1, max = 99))]
    pub ramp_percentage: i32,
    /// How long to stay at this step: at least `30s`. A day is `1d`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 64), extend("x-kubernetes-validations" = [
        rule(&format!("self.matches('{PAUSE}')"), "pauseDuration must be a duration such as 30s, 1.5h or 1d12h"),
        rule(&format!("!self.matches('{PAUSE}') || {LONG_PAUSE}"), "pauseDuration must be at least 30s"),
    ]))]
    pub pause_duration: Option<String>,
    /// In place of `pauseDuration`: the step lasts until a person promotes the build.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pause: Option<OpenPause>,
    /// A workflow that starts with this step, and must complete before the step ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(transform = without_history)]
    pub gate: Option<Gate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum OpenPause {
    UntilPromoted,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
// CEL's checker does not see a field that takes any JSON, so the rule reaches `input` through `dyn`.
#[schemars(extend("x-kubernetes-validations" = [
    rule_unless_stored(
        "!(has(dyn(self).input) && has(self.inputFrom))",
        "has(dyn(oldSelf.value()).input) && has(oldSelf.value().inputFrom)",
        ONE_INPUT,
    ),
    binary_has_source(),
    protobuf_has_type(),
    type_is_of_protobuf(),
]))]
pub struct Gate {
    /// The workflow to run.
    #[schemars(length(min = 1))]
    pub workflow_type: String,
    /// The task queues to run it on. Omitted, they are the build's workflow task queues.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 100), inner(length(min = 1, max = 1000)))]
    pub task_queues: Vec<String>,
    /// Its one argument: any JSON. Excludes `inputFrom`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub input: Option<JsonText>,
    /// A key that holds its one argument. A run whose input came from a Secret is deleted
    /// once it has ended, or its build is replaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_from: Option<InputSource>,
    /// How the argument is encoded. The default is `json/plain`. A binary one needs `inputFrom`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<GateEncoding>,
    /// The full name of the argument's Protobuf message. `binary/protobuf` needs it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1))]
    pub message_type: Option<String>,
    /// How many runs on one task queue may fail before the gate does. The default is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 10))]
    pub attempts: Option<i32>,
    /// How long one run may take: at least `1s`, and `1h` by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 64), regex(pattern = DURATION))]
    pub timeout: Option<String>,
}

impl Gate {
    pub fn reads_a_secret(&self) -> bool {
        let source = self.input_from.as_ref();
        source.is_some_and(|source| source.secret_key_ref.is_some())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule("has(self.configMapKeyRef) != has(self.secretKeyRef)", ONE_SOURCE),
]))]
pub struct InputSource {
    /// A key of a ConfigMap.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config_map_key_ref: Option<KeyRef>,
    /// A key of a Secret. Temporal stores the value in the workflow's history.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret_key_ref: Option<KeyRef>,
}

/// When a version that Temporal calls drained goes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sunset {
    /// From drained until its pods are stopped.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 64), regex(pattern = DURATION), extend("default" = SCALEDOWN_DELAY))]
    pub scaledown_delay: Option<String>,
    /// From then until it is deleted, in Kubernetes and in Temporal.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 64), regex(pattern = DURATION), extend("default" = DELETE_DELAY))]
    pub delete_delay: Option<String>,
}

impl WorkerDeploymentSpec {
    /// The Secrets that the operator reads for this worker, beside those of its connection.
    pub(super) fn secret_names(&self) -> impl Iterator<Item = &str> {
        let of_groups = self.worker_groups.iter().map(|group| &group.deployment);
        let nested = self.deployment.iter().chain(of_groups);
        let nested = nested.flat_map(|nested| &nested.template);
        let templates = self.template.iter().chain(nested);
        let imported = templates.flat_map(|template| imported_secrets(template));
        let step_gates = self.rollout.steps.iter().flat_map(|step| &step.gate);
        let gates = self.rollout.gate.iter().chain(step_gates);
        let sources = gates.flat_map(|gate| &gate.input_from);
        let inputs = sources.flat_map(|source| &source.secret_key_ref);
        let codec = (self.worker_options.codec.as_ref()).and_then(CodecSpec::secret_name);
        (imported.map(|(name, _)| name))
            .chain(inputs.map(|input| input.name.as_str()))
            .chain(codec)
    }
}
