//! What a template may hold. The webhook and the controller both use these rules.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;
use serde_json::Value;

use super::points;
use super::spec::{ONE_PARENT, WorkerResourceTemplateSpec};
use crate::problem::Problem;
use crate::reason::Reason;
use crate::workers::child::ApiKind;

pub const ALLOWED_KINDS: &str = "HorizontalPodAutoscaler,PodDisruptionBudget";
/// The kinds that run pods. A worker's pods come from its versions alone.
pub const BANNED_KINDS: &str = "Deployment,StatefulSet,DaemonSet,ReplicaSet,Job,CronJob,Pod";

/// What the operator's administrator has set.
#[derive(Clone, Debug)]
pub struct Policy {
    /// The allowed kinds, by name alone, in any case and separated by commas, or `*` for all.
    pub allowed: String,
    /// The banned kinds, in the same form. They win over `allowed`.
    pub banned: String,
    /// Whether metric labels omit the `temporal_` prefix.
    pub strip_prefix: bool,
    /// Whether a template belongs to its worker, unless Argo CD tracks it.
    pub owner_reference: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            allowed: ALLOWED_KINDS.into(),
            banned: BANNED_KINDS.into(),
            strip_prefix: false,
            owner_reference: true,
        }
    }
}

fn lists(kinds: &str, kind: &str) -> bool {
    kinds
        .split(',')
        .map(str::trim)
        .any(|listed| listed == "*" || listed.eq_ignore_ascii_case(kind))
}

fn invalid(complaints: &[String]) -> Problem {
    Problem::until_changed(
        Reason::InvalidSpec,
        format!("The template is not valid: {}.", complaints.join("; ")),
    )
}

impl Policy {
    /// Checks the template, and reports all of its faults in one message.
    pub fn check(&self, spec: &WorkerResourceTemplateSpec) -> Result<(), Problem> {
        let template = &spec.template;
        let mut complaints = Vec::from_iter(self.complaint_about_kind(spec.kind()));
        if !is_api_version(spec.api_version()) {
            complaints.push("template.apiVersion must be given, such as autoscaling/v2".into());
        }
        if spec.api_version().starts_with("rbac.authorization.k8s.io/") {
            complaints.push("roles and bindings are never allowed, as they could grant the operator's own rights".into());
        }
        if spec.parent().is_none() {
            complaints.push(ONE_PARENT.into());
        }
        match metadata(template) {
            Ok(meta) => {
                let given = [
                    ("name", meta.name),
                    ("generateName", meta.generate_name),
                    ("namespace", meta.namespace),
                ];
                let given = given
                    .into_iter()
                    .filter(|(_, value)| value.as_ref().is_some_and(|v| !v.is_empty()));
                complaints.extend(given.map(|(field, _)| {
                    format!("template.metadata.{field} must be left out, as the operator names and places each copy")
                }));
            }
            Err(error) => complaints.push(format!("template.metadata cannot be read: {error}")),
        }
        complaints.extend(points::complaints(template, self.strip_prefix));
        if spec.kind() == "HorizontalPodAutoscaler" && is_zero(&template["spec"]["minReplicas"]) {
            complaints.push(
                "template.spec.minReplicas must be 1 or more, as a queue that nobody polls reports no backlog".into(),
            );
        }
        if complaints.is_empty() {
            Ok(())
        } else {
            Err(invalid(&complaints))
        }
    }

    fn complaint_about_kind(&self, kind: &str) -> Option<String> {
        if kind.is_empty() {
            Some("template.kind must be given".into())
        } else if lists(&self.banned, kind) {
            Some(format!(
                "the kind {kind} is on the operator's deny list (BANNED_KINDS)"
            ))
        } else {
            (!lists(&self.allowed, kind)).then(|| {
                format!(
                    "the kind {kind} is not on the operator's allow-list ({}); an administrator can add it to the \
                     chart's workerResourceTemplate.allowedResources",
                    if self.allowed.is_empty() { "which is empty" } else { &self.allowed },
                )
            })
        }
    }
}

/// Refuses only what the operator refuses whatever its administrator has set.
pub(crate) fn check_under_any_policy(spec: &WorkerResourceTemplateSpec) -> Result<(), Problem> {
    let lenient = |strip_prefix| Policy {
        allowed: "*".into(),
        banned: String::new(),
        strip_prefix,
        ..Policy::default()
    };
    if lenient(true).check(spec).is_ok() {
        return Ok(());
    }
    lenient(false).check(spec)
}

pub(super) fn metadata(template: &Value) -> serde_json::Result<ObjectMeta> {
    Option::deserialize(&template["metadata"]).map(Option::unwrap_or_default)
}

/// An API version becomes part of a URL, so it is checked before it is used.
pub fn is_api_version(text: &str) -> bool {
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part
                .chars()
                .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c))
    };
    text.splitn(2, '/').all(is_name)
}

fn is_zero(value: &Value) -> bool {
    value.as_f64() == Some(0.0)
}

/// Judges what the API server's discovery said of the template's kind.
pub fn usable_kind(
    spec: &WorkerResourceTemplateSpec,
    served: Option<ApiKind>,
) -> Result<ApiKind, Problem> {
    let (kind, api_version) = (spec.kind(), spec.api_version());
    match served {
        Some(served) if served.namespaced => Ok(served),
        Some(_) => Err(invalid(&[format!(
            "the kind {kind} is cluster-scoped, and only a namespaced one can be copied"
        )])),
        None => Err(Problem::transient(
            Reason::KindUnavailable,
            format!(
                "The cluster serves no {kind} in {api_version}. Check the spelling, or install its CRD."
            ),
        )),
    }
}

/// Warns of what is allowed, but is often a mistake.
pub fn warnings(spec: &WorkerResourceTemplateSpec) -> Vec<String> {
    let inner = &spec.template["spec"];
    let least = &inner["minReplicaCount"];
    let reaches_zero = least.is_null() || is_zero(least) || is_zero(&inner["idleReplicaCount"]);
    let cooldown = inner["initialCooldownPeriod"].as_f64();
    let spares_new_builds = cooldown.is_some_and(|seconds| seconds > 0.0);
    let warning = match spec.kind() {
        "ScaledObject" | "HorizontalPodAutoscaler" if !points::scales(&spec.template) => {
            "template.spec.scaleTargetRef is missing, so no copy can be applied. Write {}: some tools drop a null."
        }
        "ScaledObject" if reaches_zero && !spares_new_builds => {
            "This ScaledObject can scale to zero. A new build with no pods never polls, so its rollout waits. \
             Set initialCooldownPeriod to more seconds than a rollout takes, such as 300. \
             Or set minReplicaCount to 1 or more, and no idleReplicaCount."
        }
        _ => return Vec::new(),
    };
    vec![warning.into()]
}
