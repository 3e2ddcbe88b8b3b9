//! Which build a worker's manifest makes, and how that build would be rolled out.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::SignedDuration;
use serde::Serialize;

use super::edits;
use super::review::flaw_of_reference;
use crate::duration;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{Key, Meta};
use crate::workers::configuration::{Configuration, Content};
use crate::workers::desired::DesiredWorker;
use crate::workers::inheritance::Links;
use crate::workers::spec::{Strategy, WorkerDeploymentSpec};

pub type ConfigMaps = BTreeMap<Key, Arc<Content>>;

const SHORTEST_PAUSE: SignedDuration = SignedDuration::from_secs(30);

/// A worker as one side of a change declares it.
#[derive(Clone, Copy)]
pub struct Revision<'a> {
    pub spec: &'a WorkerDeploymentSpec,
    pub config_maps: &'a ConfigMaps,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Build {
    /// The ID is unknown while the content of a versioned ConfigMap is.
    pub id: Option<String>,
    pub is_new: bool,
    /// The edits that the build or its pods are made from.
    pub fields: Vec<String>,
    pub steps: Vec<String>,
}

impl Revision<'_> {
    /// `target` is the build that the cluster is rolling out, which counts for more than `earlier`.
    /// With neither, the build is the worker's first.
    pub fn build(
        self,
        meta: &Meta,
        earlier: Option<Revision<'_>>,
        target: Option<&str>,
    ) -> Result<Build, Problem> {
        let desired = DesiredWorker::of(&meta.key.name, self.spec)?;
        check_admissible(self.spec, &desired)?;
        let id = self.id(meta);
        let fields = earlier.map_or_else(Vec::new, |earlier| self.causes(&meta.key, earlier));
        let before = target.map(str::to_owned).or_else(|| earlier?.id(meta));
        let is_new = match (&id, &before, earlier) {
            (Some(id), Some(before), _) => id != before,
            (_, _, Some(_)) => !fields.is_empty(),
            (_, _, None) => true,
        };
        let steps = match (is_new, earlier) {
            (false, _) => Vec::new(),
            (true, earlier) => steps(&desired, earlier.is_none()),
        };
        Ok(Build {
            id,
            is_new,
            fields,
            steps,
        })
    }

    fn id(self, meta: &Meta) -> Option<String> {
        let mut configuration = Configuration::default();
        for name in &self.spec.versioned_config_maps {
            let content = self.config_maps.get(&meta.key.sibling(name))?;
            configuration.0.insert(name.clone(), content.clone());
        }
        let desired = DesiredWorker::of(&meta.key.name, self.spec).ok()?;
        let desired = desired.configured(configuration);
        Some(Links::of(meta, &desired, &[]).target(&desired))
    }

    fn causes(self, key: &Key, earlier: Revision<'_>) -> Vec<String> {
        let hash = |spec: &WorkerDeploymentSpec| {
            DesiredWorker::of(&key.name, spec)
                .ok()
                .map(|it| it.template_hash)
        };
        let pods_differ = hash(self.spec) != hash(earlier.spec);
        let is_cause = |field: &String| {
            let is_group = field.starts_with("workerGroups")
                && (!field.contains('.') || field.ends_with("].name"));
            let is_pod = is_group
                || field == "deployment"
                || field.split('.').any(|part| part == "template");
            (is_pod && pods_differ)
                || field.starts_with("versionedConfigMaps")
                || field.ends_with("unsafeCustomBuildID")
        };
        let edited = edits(earlier.spec, self.spec).into_iter();
        let mut causes = Vec::from_iter(edited.map(|edit| edit.field).filter(is_cause));
        for name in &self.spec.versioned_config_maps {
            let key = key.sibling(name);
            if self.config_maps.get(&key) != earlier.config_maps.get(&key) {
                causes.push(format!("ConfigMap {name}"));
            }
        }
        causes
    }
}

/// Checks the CRD's rules that the operator leaves to the API server.
fn check_admissible(spec: &WorkerDeploymentSpec, desired: &DesiredWorker) -> Result<(), Problem> {
    let reference = &spec.worker_options.connection_ref;
    let mut pauses = desired.steps.iter().filter_map(|step| step.pause);
    let cause = if pauses.any(|pause| pause < SHORTEST_PAUSE) {
        "pauseDuration must be at least 30s"
    } else if let Some(flaw) = flaw_of_reference(reference) {
        flaw
    } else {
        return Ok(());
    };
    let message = format!("The spec is not valid: {cause}.");
    Err(Problem::until_changed(Reason::InvalidSpec, message))
}

fn steps(desired: &DesiredWorker, is_first: bool) -> Vec<String> {
    let mut steps = vec!["start its pods".to_owned()];
    if desired.strategy == Strategy::Manual {
        steps.push("wait for a person to make it current".into());
        return steps;
    }
    steps.extend(
        desired
            .gate
            .map(|gate| format!("pass the gate {}", gate.workflow_type)),
    );
    // A first build has no other to share the traffic with.
    let ramp = if is_first {
        &[][..]
    } else {
        &desired.steps[..]
    };
    for step in ramp {
        let pause = match step.pause {
            Some(pause) => format!("for {}", duration::format(pause.unsigned_abs())),
            None => "until it is promoted".to_owned(),
        };
        steps.push(format!("ramp to {}% {pause}", step.percentage));
        steps.extend(
            step.gate
                .map(|gate| format!("pass the gate {}", gate.workflow_type)),
        );
    }
    steps.push("become current".into());
    steps
}
