//! Which copies a template has, what each holds, and when one counts as an autoscaler.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use serde_json::{Value, json};

use super::spec::WorkerResourceTemplateSpec;
use super::tokens::Facts;
use super::{FINALIZER, KIND_UNAVAILABLE, PARENT_NOT_FOUND, WorkerResourceTemplate, points, rules};
use crate::condition::Verdict;
use crate::digest::sha256_hex;
use crate::names::cut;
use crate::problem::{Problem, Reason, Retry};
use crate::resource::{Key, Meta, ObjectRef, Resource};
use crate::workers::autoscaler::Autoscaler;
use crate::workers::child::{Child, Claim, Keeper};
use crate::workers::deployment::Workload;
use crate::workers::naming::{self, MAX_CHILD_NAME, dns};
use crate::workers::status::WorkerDeploymentStatus;
use crate::workers::{GROUP, WorkerKind, controlled_by};

const HASH_DIGITS: usize = 8;

/// The worker controller gives the same name, which is how its copies are found.
pub fn copy_name(worker: &str, template: &str, build_id: &str) -> String {
    let readable = dns(&format!("{worker}-{template}-{build_id}"));
    let readable = cut(&readable, MAX_CHILD_NAME - HASH_DIGITS - 1).trim_end_matches('-');
    format!(
        "{readable}-{}",
        cut(
            &sha256_hex(format!("{worker}{template}{build_id}")),
            HASH_DIGITS
        )
    )
}

/// A worker of either kind.
#[derive(Clone, Debug)]
pub struct Parent<'a> {
    pub reference: ObjectRef,
    pub deleting: bool,
    /// `None` if its spec cannot be read.
    pub temporal_namespace: Option<&'a str>,
    pub status: &'a WorkerDeploymentStatus,
}

impl<'a> Parent<'a> {
    pub fn of<K: WorkerKind>(worker: &'a Resource<K>) -> Self {
        let options = worker.spec.as_ref().ok().map(|spec| &spec.worker_options);
        Self {
            reference: worker.reference(),
            deleting: worker.meta.deleting,
            temporal_namespace: options.map(|options| options.temporal_namespace.as_str()),
            status: &worker.status,
        }
    }
}

pub fn parent_not_found(name: &str) -> Problem {
    let message = format!(
        "No WorkerDeployment or TemporalWorkerDeployment is named {name:?} in this namespace. \
         The copies are made as soon as one is."
    );
    Problem {
        reason: PARENT_NOT_FOUND,
        message,
        retry: Retry::OnChange,
    }
}

/// The template's owners, if they must change. While a worker exists under both kinds, both own it,
/// so that it outlives the one that is deleted. One that is going is not added: that would undo an
/// orphaning deletion.
pub fn owners(template: &Meta, parents: &[Parent]) -> Option<Vec<OwnerReference>> {
    let mut owners = template.owners.clone();
    for parent in parents
        .iter()
        .filter(|parent| !parent.deleting)
        .map(|parent| &parent.reference)
    {
        if owners.iter().all(|owner| owner.uid != parent.uid) {
            owners.retain(|owner| {
                !(owner.api_version.starts_with(GROUP) && owner.kind == parent.kind)
            });
            let is_first = owners.iter().all(|owner| owner.controller != Some(true));
            owners.push(OwnerReference {
                controller: is_first.then_some(true),
                ..controlled_by(parent)
            });
        }
    }
    (owners != template.owners).then_some(owners)
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Apply(Value),
    Remove,
    /// Too little is known of the version to do either.
    Leave,
}

/// One template, and the versions of the worker that it names.
#[derive(Clone, Copy, Debug)]
pub struct Copies<'a> {
    pub template: &'a Resource<WorkerResourceTemplate>,
    pub spec: &'a WorkerResourceTemplateSpec,
    pub worker: &'a Key,
    pub parents: &'a [Parent<'a>],
    /// Whoever owns them.
    pub versions: &'a [Workload],
    pub strip_prefix: bool,
}

impl Copies<'_> {
    pub fn name(&self, build_id: &str) -> String {
        copy_name(&self.worker.name, &self.template.meta.key.name, build_id)
    }

    pub fn keeper(&self) -> Keeper {
        Keeper::of::<WorkerResourceTemplate>(&self.template.meta.key)
    }

    /// A copy belongs to its version's Deployment.
    pub fn owner(&self, version: &Workload) -> OwnerReference {
        controlled_by(&ObjectRef {
            api_version: "apps/v1".into(),
            kind: "Deployment",
            key: self.worker.sibling(&version.name),
            uid: version.uid.clone(),
        })
    }

    fn version(&self, build_id: &str) -> Option<&Workload> {
        self.versions
            .iter()
            .find(|version| version.build_id == build_id && !version.deleting)
    }

    pub fn claim(&self, child: &Child, build_id: &str) -> Claim {
        let controller = child.controller.as_ref();
        match &child.keeper {
            Some(keeper) if **keeper != *self.keeper().0.name => Claim::Foreign,
            // A restore from a backup drops the owner.
            Some(_) if controller.is_none() => Claim::Inherited,
            Some(_) => Claim::Ours,
            None if controller == Some(&self.template.meta.uid) => Claim::Inherited,
            None if self
                .version(build_id)
                .is_some_and(|version| controller == Some(&version.uid)) =>
            {
                Claim::Ours
            }
            None => Claim::Foreign,
        }
    }

    /// A step for each build that has a copy, may have one or needs one. Removals come first, as
    /// they can free a quota.
    pub fn plan(&self, existing: &[Child]) -> Vec<(String, Step)> {
        let recorded = self
            .template
            .status
            .versions
            .iter()
            .map(|copy| &copy.build_id);
        let found = existing.iter().filter_map(|child| {
            child
                .build_id
                .as_ref()
                .filter(|id| child.name == self.name(id))
        });
        let mut steps: BTreeMap<_, _> = recorded
            .chain(found)
            .map(|id| (id.clone(), Step::Remove))
            .collect();
        for version in self.versions.iter().filter(|version| !version.deleting) {
            match self.step(version) {
                // A deletion gets no later pass, so it also looks for copies that no record shows yet.
                Step::Remove if !self.template.meta.deleting => None,
                step => steps.insert(version.build_id.clone(), step),
            };
        }
        let mut steps = Vec::from_iter(steps);
        steps.sort_by_key(|(_, step)| *step != Step::Remove);
        steps
    }

    fn step(&self, version: &Workload) -> Step {
        if self.template.meta.deleting {
            return Step::Remove;
        }
        let owns = |parent: &&Parent| version.owner.as_ref() == Some(&parent.reference.uid);
        let Some(parent) = self.parents.iter().find(owns) else {
            return Step::Leave;
        };
        match (
            covers(self.spec, version, parent.status),
            parent.temporal_namespace,
        ) {
            (Some(true), Some(temporal_namespace)) => {
                Step::Apply(self.render(version, temporal_namespace))
            }
            (Some(false), _) => Step::Remove,
            _ => Step::Leave,
        }
    }

    fn render(&self, version: &Workload, temporal_namespace: &str) -> Value {
        let facts = Facts {
            namespace: &self.worker.namespace,
            worker: &self.worker.name,
            build_id: &version.build_id,
            deployment: &version.name,
            temporal_namespace,
            strip_prefix: self.strip_prefix,
        };
        let mut copy = self.spec.template.clone();
        facts.substitute(&mut copy);
        points::fill(&mut copy, &facts);

        let mut meta = rules::metadata(&copy).unwrap_or_default();
        meta.labels
            .get_or_insert_default()
            .extend(naming::selector(facts.worker, facts.build_id));
        let meta = self
            .keeper()
            .mark(meta, &self.name(facts.build_id), self.owner(version));
        if let Some(fields) = copy.as_object_mut() {
            fields.remove("status");
            fields.insert("metadata".into(), json!(meta));
        }
        copy
    }
}

/// Whether the version should have a copy. `None` while that hangs on a state that is not known.
fn covers(
    spec: &WorkerResourceTemplateSpec,
    version: &Workload,
    parent: &WorkerDeploymentStatus,
) -> Option<bool> {
    if !version.stage.takes_autoscaler() && points::scales(&spec.template) {
        Some(false)
    } else if spec.version_statuses.is_empty() {
        Some(true)
    } else {
        Some(
            spec.version_statuses
                .contains(&parent.version(&version.build_id)?.status),
        )
    }
}

/// The autoscaler that the template gives a version. It counts from the moment that the version
/// needs it, so that no count dips while a copy is made or repaired, and until the copy has gone.
pub fn autoscaler(
    template: &Resource<WorkerResourceTemplate>,
    version: &Workload,
    parent: &WorkerDeploymentStatus,
) -> Option<Autoscaler> {
    let spec = template
        .spec
        .as_ref()
        .ok()
        .filter(|spec| points::scales(&spec.template))?;
    let copy = template.status.copy(&version.build_id);
    let refused = template.verdict() == Verdict::NotReady
        && [Reason::INVALID_SPEC, KIND_UNAVAILABLE]
            .iter()
            .any(|r| template.status.conditions.has_ready_reason(*r));
    let stuck =
        refused || template.meta.paused() || copy.is_some_and(|copy| copy.apply_error.is_some());
    // A copy that fails still holds the count, or a new version would shrink as it takes the traffic.
    let in_force = !refused || template.meta.has_finalizer(FINALIZER);
    let coming = in_force && !template.meta.deleting && covers(spec, version, parent) == Some(true);
    let exists = copy.is_some_and(|copy| copy.last_applied_hash.is_some());
    let name = copy_name(spec.parent()?, &template.meta.key.name, &version.build_id);
    (coming || exists).then(|| Autoscaler {
        name: format!("{}/{name}", spec.kind()),
        // A sunset does not wait for a copy that nobody is going to remove.
        from_template: !stuck,
    })
}
