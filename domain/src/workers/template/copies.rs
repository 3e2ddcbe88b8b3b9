//! Which copies a template has, what each holds, and when one counts as an autoscaler.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use serde_json::{Value, json};

use super::rules::Policy;
use super::spec::WorkerResourceTemplateSpec;
use super::status::WorkerResourceTemplateStatus;
use super::tokens::VersionValues;
use super::{FINALIZER, WorkerResourceTemplate, points, rules};
use crate::WORKER_GROUP;
use crate::condition::{ConditionUpdate, Verdict};
use crate::digest::sha256_hex;
use crate::names::cut;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{Key, Meta, ObjectRef, Resource};
use crate::workers::autoscaler::Autoscaler;
use crate::workers::child::{Child, ChildOwner, Provenance};
use crate::workers::deployment::Workload;
use crate::workers::naming::{self, MAX_CHILD_NAME, dns};
use crate::workers::proof::Labelled;
use crate::workers::status::WorkerDeploymentStatus;
use crate::workers::{WorkerKind, controlled_by};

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

#[derive(Clone, Debug)]
pub struct Parent {
    pub reference: ObjectRef,
    pub deleting: bool,
    /// This is `None` if the worker's spec cannot be read.
    pub temporal_namespace: Option<String>,
    /// The names of the groups in the worker's spec.
    pub groups: Vec<String>,
    pub status: WorkerDeploymentStatus,
}

impl Parent {
    pub fn of<K: WorkerKind>(worker: &Resource<K>) -> Self {
        let options = worker.spec.as_ref().ok().map(|spec| &spec.worker_options);
        let groups = worker.spec.iter().flat_map(|spec| &spec.worker_groups);
        Self {
            reference: worker.reference(),
            deleting: worker.meta.deleting,
            temporal_namespace: options.map(|options| options.temporal_namespace.clone()),
            groups: groups.map(|group| group.name.clone()).collect(),
            status: worker.status.clone(),
        }
    }
}

/// Returns the template's owners, if they must change. While a worker exists under both kinds, both
/// own the template, so that it outlives the one that is deleted. A worker that is being deleted is
/// not added, since that would undo `--cascade=orphan`.
pub fn owners(template: &Meta, parents: &[Parent]) -> Option<Vec<OwnerReference>> {
    let mut owners = template.owners.clone();
    for parent in parents
        .iter()
        .filter(|parent| !parent.deleting)
        .map(|parent| &parent.reference)
    {
        if owners.iter().all(|owner| owner.uid != parent.uid) {
            owners.retain(|owner| {
                !(owner.api_version.starts_with(WORKER_GROUP) && owner.kind == parent.kind)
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
pub enum CopyAction {
    Apply(Value),
    Remove,
    /// The template is forbidden, or too little is known of the version to apply or remove.
    Leave,
}

/// One template, and the versions of the worker that it names.
#[derive(Clone, Debug)]
pub struct Copies<'a> {
    pub template: &'a Resource<WorkerResourceTemplate>,
    pub spec: &'a WorkerResourceTemplateSpec,
    pub worker: Key,
    pub parents: Vec<Parent>,
    /// The Deployments of the template's group, whoever owns them. None is being deleted.
    pub versions: Vec<Workload>,
    pub strip_prefix: bool,
    /// The error says why the policy forbids the template, which then applies nothing.
    pub allowed: Result<(), Problem>,
    /// The template is deleted, and its worker needs no copy any more.
    pub removes_all: bool,
}

impl<'a> Copies<'a> {
    /// `labelled` are the Deployments that carry the worker's labels. This fails if the template's
    /// spec cannot be read.
    pub fn new(
        template: &'a Resource<WorkerResourceTemplate>,
        policy: &Policy,
        parents: Vec<Parent>,
        labelled: &[Workload],
    ) -> Result<Self, Problem> {
        let spec = template.usable_spec()?;
        let owners = Vec::from_iter(parents.iter().map(|parent| parent.reference.uid.as_str()));
        let mut statuses = parents.iter().map(|parent| &parent.status);
        let active = statuses.find(|status| status.target_version.is_some());
        let mut sorted = Labelled::sort(labelled, &owners, active.unwrap_or(&Default::default()));
        sorted.versions.retain(|it| it.group == spec.worker_group);
        Ok(Self {
            template,
            spec,
            worker: super::parent_of(template).unwrap_or_default(),
            versions: sorted.versions,
            parents,
            strip_prefix: policy.strip_prefix,
            allowed: policy.check(spec),
            removes_all: false,
        })
    }

    /// Returns what `Ready` says once the plan is carried out and recorded in `status`.
    pub fn readiness(&self, status: &WorkerResourceTemplateStatus) -> ConditionUpdate {
        if let Err(forbidden) = &self.allowed {
            return forbidden.readiness();
        }
        if self.parents.is_empty() {
            let message = format!(
                "No WorkerDeployment or TemporalWorkerDeployment is named {:?} in this namespace. \
                 The copies are made as soon as one is.",
                self.worker.name
            );
            return ConditionUpdate::failure(Reason::WorkerDeploymentNotFound, message);
        }
        if let Some(message) = self.missing_group() {
            return ConditionUpdate::failure(Reason::WorkerGroupNotFound, message);
        }
        status.readiness()
    }

    /// A group that the spec has dropped still counts while an old build has it.
    fn missing_group(&self) -> Option<String> {
        let (worker, parents) = (&self.worker.name, &self.parents);
        let Some(group) = &self.spec.worker_group else {
            let has_groups = parents.iter().all(|parent| !parent.groups.is_empty());
            return has_groups.then(|| {
                format!("Worker {worker:?} has workerGroups. Name one of them in workerGroup.")
            });
        };
        let is_declared = parents.iter().any(|parent| parent.groups.contains(group));
        (!is_declared && self.versions.is_empty()).then(|| {
            format!("Worker {worker:?} has no group {group:?}. Correct or remove workerGroup.")
        })
    }

    pub fn key(&self, build_id: &str) -> Key {
        let name = copy_name(&self.worker.name, &self.template.meta.key.name, build_id);
        self.worker.sibling(&name)
    }

    pub fn child_owner(&self) -> ChildOwner {
        ChildOwner::of::<WorkerResourceTemplate>(&self.template.meta.key)
    }

    /// A copy belongs to its version's Deployment.
    pub fn owner_reference(&self, version: &Workload) -> OwnerReference {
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
            .find(|version| version.build_id == build_id)
    }

    pub fn provenance(&self, child: &Child, build_id: &str) -> Provenance {
        let controller = child.controller.as_ref();
        match &child.kept_for {
            Some(child_owner) if **child_owner != *self.child_owner().0.name => Provenance::Foreign,
            // A restore from a backup drops the owner.
            Some(_) if controller.is_none() => Provenance::Inherited,
            // The worker controller leaves our marks on a copy that it has had back.
            _ if controller == Some(&self.template.meta.uid) => Provenance::Inherited,
            Some(_) => Provenance::Ours,
            None if self
                .version(build_id)
                .is_some_and(|version| controller == Some(&version.uid)) =>
            {
                Provenance::Ours
            }
            None => Provenance::Foreign,
        }
    }

    /// Returns an action for each build that has a copy, may have one or needs one. Removals come
    /// first, as they can free a quota.
    pub fn plan(&self, existing: &[Child]) -> Vec<(String, CopyAction)> {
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
                .filter(|id| child.name == *self.key(id).name)
        });
        let mut actions: BTreeMap<_, _> = recorded
            .chain(found)
            .map(|id| (id.clone(), CopyAction::Remove))
            .collect();
        for version in &self.versions {
            match self.action(version) {
                // A deletion gets no later pass, so it also looks for copies that no record shows yet.
                CopyAction::Remove if !self.removes_all => None,
                action => actions.insert(version.build_id.clone(), action),
            };
        }
        let mut actions = Vec::from_iter(actions);
        actions.sort_by_key(|(_, action)| *action != CopyAction::Remove);
        actions
    }

    fn action(&self, version: &Workload) -> CopyAction {
        if self.removes_all {
            return CopyAction::Remove;
        }
        let owns = |parent: &&Parent| version.owner.as_ref() == Some(&parent.reference.uid);
        let Some(parent) = self.parents.iter().find(owns) else {
            return CopyAction::Leave;
        };
        match (
            covers(self.spec, version, &parent.status),
            &parent.temporal_namespace,
        ) {
            (Some(true), Some(temporal_namespace)) if self.allowed.is_ok() => {
                CopyAction::Apply(self.render(version, temporal_namespace))
            }
            (Some(false), _) => CopyAction::Remove,
            _ => CopyAction::Leave,
        }
    }

    fn render(&self, version: &Workload, temporal_namespace: &str) -> Value {
        let values = VersionValues {
            namespace: &self.worker.namespace,
            worker: &self.worker.name,
            build_id: &version.build_id,
            group: version.group.as_deref(),
            deployment: &version.name,
            temporal_namespace,
            strip_prefix: self.strip_prefix,
        };
        let mut copy = self.spec.template.clone();
        values.substitute(&mut copy);
        points::fill(&mut copy, &values);

        let mut meta = rules::metadata(&copy).unwrap_or_default();
        meta.labels
            .get_or_insert_default()
            .extend(naming::group_selector(
                values.worker,
                values.build_id,
                values.group,
            ));
        let meta = self.child_owner().mark(
            meta,
            &self.key(values.build_id).name,
            self.owner_reference(version),
        );
        if let Some(fields) = copy.as_object_mut() {
            fields.remove("status");
            fields.insert("metadata".into(), json!(meta));
        }
        copy
    }
}

/// Whether the version should have a copy. It is `None` while that depends on an unknown state.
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
        .filter(|spec| points::scales(&spec.template) && spec.worker_group == version.group)?;
    let copy = template.status.copy(&version.build_id);
    let refused = template.verdict() == Verdict::NotReady
        && [Reason::InvalidSpec, Reason::KindUnavailable]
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
        lifts_from_zero: spec.kind() != "HorizontalPodAutoscaler",
    })
}
