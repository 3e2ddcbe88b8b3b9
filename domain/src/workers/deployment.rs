//! The Kubernetes Deployment of one version: how it is made and changed, and what we read from it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use k8s_openapi::api::apps::v1::{Deployment, DeploymentCondition, DeploymentSpec};
use k8s_openapi::api::core::v1::PodTemplateSpec;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta, OwnerReference};

use super::binding::Binding;
use super::desired::DesiredWorker;
use super::group::labels::{self, APPLIED_LABELS};
use super::group::{DesiredGroup, WorkloadId};
use super::naming::{self, BUILD_LABEL, NAME_LABEL};
use super::pod::rotation::CREDENTIALS_RECORD;
use super::pod::{Imports, Wiring, runs_build};
use super::pod_progress::PodProgress;
use crate::connection::pods::PodConnection;
use crate::digest::fingerprint;
use crate::resource::Meta;

pub(crate) const TEMPLATE_HASH: &str = "temporal.io/pod-template-spec-hash";

// What we last wrote is recorded on the Deployment itself, where an edit restarts no pod.
const APPLIED_TEMPLATE: &str = "temporal.io/applied-template";
const APPLIED_CONNECTION: &str = "temporal.io/applied-connection";
const APPLIED_SETTINGS: &str = "temporal.io/applied-settings";
const INHERITED: &str = "temporal.io/inherited";
const STAGE: &str = "temporal.io/stage";
const TAKEN_OVER: &str = "temporal.io/taken-over";
const PAUSED: &str = "temporal.io/applied-pause";
pub(crate) const RECORDS: [&str; 10] = [
    APPLIED_LABELS,
    PAUSED,
    super::alteration::ALTERATIONS,
    CREDENTIALS_RECORD,
    APPLIED_TEMPLATE,
    APPLIED_CONNECTION,
    APPLIED_SETTINGS,
    INHERITED,
    STAGE,
    TAKEN_OVER,
];

/// What the operator has done to a version's size, which it undoes when the version is needed again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Stage {
    #[default]
    Serving,
    /// We gave the version one pod, for its pinned workflows.
    Revived,
    /// The version goes to zero once the autoscaler that a template gave it has gone.
    Retiring,
    /// We scaled the version to zero at this time.
    Retired(Timestamp),
}

impl Stage {
    /// While this is false, no template may attach an autoscaler to the version.
    pub fn takes_autoscaler(self) -> bool {
        matches!(self, Self::Serving | Self::Revived)
    }

    fn encode(self) -> Option<String> {
        match self {
            Self::Serving => None,
            Self::Revived => Some("revived".into()),
            Self::Retiring => Some("retiring".into()),
            Self::Retired(at) => Some(format!("retired {at}")),
        }
    }

    fn decode(text: Option<&str>) -> Self {
        match text {
            Some("revived") => Self::Revived,
            Some("retiring") => Self::Retiring,
            other => {
                let at = other.and_then(|text| text.strip_prefix("retired ")?.parse().ok());
                at.map_or(Self::Serving, Self::Retired)
            }
        }
    }
}

/// The part of a version's Deployment that decisions need. Only this is cached.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workload {
    pub name: String,
    pub uid: String,
    pub generation: i64,
    /// The name of the worker resource, from the label.
    pub worker: String,
    pub build_id: String,
    /// This is `None` in a build that has no groups.
    pub group: Option<String>,
    /// The labels that came from `deploymentLabels`.
    pub added_labels: BTreeMap<String, String>,
    /// The UID of the controlling owner.
    pub owner: Option<String>,
    /// Whether the selector and the pods show that the Deployment runs this build of this worker.
    pub proven: bool,
    pub deleting: bool,
    pub replicas: i32,
    /// The pods that exist, ready or not.
    pub pods: i32,
    /// This is set while the Deployment is Available at its present size, with at least one pod.
    pub healthy_since: Option<Timestamp>,
    pub progress: PodProgress,
    /// Why Kubernetes creates no pods, such as a quota.
    pub failure: Option<String>,
    /// The images that were changed by hand, each as `container=image`.
    pub changed_images: Vec<String>,
    pub stage: Stage,
    /// Whether the worker controller made the Deployment.
    pub inherited: bool,
    /// Whether the Deployment is inherited or had no owner, as after a restore or a new install.
    pub taken_over: bool,
    pub binding: Binding,
    pub applied: Applied,
}

/// Hashes of what the operator last wrote.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Applied {
    pub template: Option<String>,
    /// This is `None` on a Deployment that we have not taken over yet.
    pub connection: Option<String>,
    pub settings: Option<String>,
    pub credentials: Option<String>,
}

impl Workload {
    pub fn id(&self) -> WorkloadId {
        WorkloadId::new(&self.build_id, self.group.as_deref())
    }

    pub fn is_owned_by(&self, worker: &Meta) -> bool {
        self.owner.as_ref() == Some(&worker.uid)
    }

    /// Whether the Deployment is on record as running the worker's present template. While the next
    /// build is held, whatever it runs is right.
    pub fn runs(&self, desired: &DesiredWorker) -> bool {
        let group = desired.group(self.group.as_deref());
        desired.is_held
            || group.is_some_and(|it| self.applied.template.as_ref() == Some(&it.template_hash))
    }

    pub(crate) fn is_retired(&self) -> bool {
        matches!(self.stage, Stage::Retired(_))
    }

    /// Returns the summary, with the worker's name, which a cache files it under.
    pub fn by_worker(deployment: &Deployment) -> Option<(String, Self)> {
        Self::of(deployment).map(|workload| (workload.worker.clone(), workload))
    }

    /// Returns `None` for a Deployment that lacks a worker's labels.
    pub fn of(deployment: &Deployment) -> Option<Self> {
        let meta = &deployment.metadata;
        let labels = meta.labels.as_ref()?;
        let note = |key: &str| meta.annotations.as_ref()?.get(key).cloned();
        let status = deployment.status.as_ref();
        let holds =
            |kind: &str| -> Option<&DeploymentCondition> {
                status?.conditions.as_ref()?.iter().find(|c| {
                    c.type_.as_deref() == Some(kind) && c.status.as_deref() == Some("True")
                })
            };
        let progress = PodProgress::of(deployment);
        // `Available` stays true for a moment after a scale-up.
        let serves = progress.is_observed && progress.is_available;
        let available = holds("Available").filter(|_| serves);
        let (worker, build_id) = (labels.get(NAME_LABEL)?, labels.get(BUILD_LABEL)?);
        let inherited = note(INHERITED).is_some() || note(APPLIED_CONNECTION).is_none();
        Some(Self {
            name: meta.name.clone()?,
            uid: meta.uid.clone().unwrap_or_default(),
            generation: meta.generation.unwrap_or_default(),
            worker: worker.clone(),
            build_id: build_id.clone(),
            group: naming::group_of(deployment).map(String::from),
            added_labels: labels::added(meta),
            owner: super::controller_of(meta),
            proven: runs_build(deployment, worker, build_id),
            deleting: meta.deletion_timestamp.is_some(),
            replicas: deployment.spec.replicas.unwrap_or(1),
            pods: status
                .and_then(|status| status.replicas)
                .unwrap_or_default(),
            healthy_since: available.map(|c| {
                c.last_transition_time
                    .as_ref()
                    .map(|t| t.0)
                    .unwrap_or_default()
            }),
            progress,
            failure: holds("ReplicaFailure").and_then(|c| c.message.clone()),
            changed_images: super::hand_edit::changed_images(deployment),
            stage: Stage::decode(note(STAGE).as_deref()),
            inherited,
            taken_over: inherited || note(TAKEN_OVER).is_some(),
            binding: Binding::of(deployment, worker, build_id),
            applied: Applied {
                template: note(APPLIED_TEMPLATE),
                connection: note(APPLIED_CONNECTION),
                settings: note(APPLIED_SETTINGS),
                credentials: note(CREDENTIALS_RECORD),
            },
        })
    }
}

/// A change to a live Deployment. What it does not name stays as it is, `replicas` above all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edit {
    pub replicas: Option<i32>,
    pub stage: Option<Stage>,
    /// Whether to replace the pod template with the resource's.
    pub template: bool,
    /// Whether to give the pods the present connection.
    pub connection: bool,
    pub settings: bool,
    pub labels: bool,
}

impl Edit {
    /// Returns the writes that make this edit to a Deployment at stage `from`. The size has a write of its
    /// own, and the order lets a crash never leave a zero of ours that is not recorded as such.
    pub fn steps(&self, from: Stage) -> Vec<Self> {
        let retires =
            matches!(self.stage, Some(Stage::Retired(_))) && !matches!(from, Stage::Retired(_));
        let (mut before, mut size, mut after) = (self.clone(), Self::default(), Self::default());
        size.replicas = before.replicas.take();
        if size.replicas.is_some() && !retires {
            after.stage = before.stage.take();
        }
        let steps = [before, size, after].into_iter();
        steps.filter(|step| *step != Self::default()).collect()
    }
}

/// What the Deployments of one resource are made from.
#[derive(Clone, Copy, Debug)]
pub struct Blueprint<'a> {
    pub namespace: &'a str,
    pub owner: &'a OwnerReference,
    pub desired: &'a DesiredWorker<'a>,
    pub connection: &'a PodConnection,
}

impl<'a> Blueprint<'a> {
    /// Returns the blueprint for a version that has another connection than the worker's present one.
    pub fn using(self, connection: &'a PodConnection) -> Self {
        Self { connection, ..self }
    }

    /// Whether the version's pods have the present state of this blueprint's connection.
    pub fn is_applied_to(&self, version: &Workload) -> bool {
        self.suits(version, true)
    }

    /// Like `is_applied_to`, but pods that do not connect must also have the CA that the server needs.
    pub(super) fn suits(&self, version: &Workload, pods_connect: bool) -> bool {
        let has = |connection: &PodConnection| {
            let blueprint = Blueprint {
                connection,
                ..*self
            };
            version.applied.connection == Some(blueprint.connection_hash(&version.build_id))
        };
        has(self.connection) || self.connection.tolerated(pods_connect).iter().any(has)
    }

    fn wired<T>(&self, build_id: &str, with: impl FnOnce(Wiring) -> T) -> T {
        let name = naming::temporal_name(self.namespace, &self.owner.name);
        with(Wiring {
            connection: self.connection,
            temporal_namespace: self.desired.temporal_namespace,
            version: Some((&name, build_id)),
        })
    }

    pub(crate) fn connection_hash(&self, build_id: &str) -> String {
        self.wired(build_id, |wiring| wiring.hash())
    }

    /// Returns the Deployment of a build that has no groups.
    pub fn create(
        &self,
        name: &str,
        build_id: &str,
        replicas: i32,
        imports: &Imports,
    ) -> Deployment {
        self.create_part(name, &build_id.into(), replicas, imports)
    }

    pub fn create_part(
        &self,
        name: &str,
        id: &WorkloadId,
        replicas: i32,
        imports: &Imports,
    ) -> Deployment {
        let (build_id, group) = (id.build_id.as_str(), id.group.as_deref());
        let labels = Some(naming::group_selector(&self.owner.name, build_id, group));
        let mut deployment = Deployment {
            metadata: ObjectMeta {
                name: Some(name.into()),
                namespace: Some(self.namespace.into()),
                labels: labels.clone(),
                owner_references: Some(vec![self.owner.clone()]),
                ..ObjectMeta::default()
            },
            spec: DeploymentSpec {
                selector: LabelSelector {
                    match_labels: labels,
                    match_expressions: None,
                },
                ..DeploymentSpec::default()
            },
            status: None,
        };
        let all = Edit {
            replicas: Some(replicas),
            template: true,
            settings: true,
            labels: true,
            ..Edit::default()
        };
        self.edit(&mut deployment, build_id, &all, imports);
        // A Deployment that is created paused gets no pods.
        set_paused(&mut deployment, false);
        deployment
    }

    pub fn edit(
        &self,
        deployment: &mut Deployment,
        build_id: &str,
        edit: &Edit,
        imports: &Imports,
    ) {
        resize(deployment, edit);
        // An old build may have a group that the spec has dropped.
        let group = self.desired.group(naming::group_of(deployment));
        let notes = deployment.metadata.annotations.get_or_insert_default();
        let spec = &mut deployment.spec;
        if edit.template
            && let Some(group) = group
        {
            let given = group.template.metadata.as_ref();
            let given = given.and_then(|meta| meta.annotations.as_ref());
            let ours = [STAGE, INHERITED, TAKEN_OVER, APPLIED_LABELS, PAUSED];
            let copied = given
                .into_iter()
                .flatten()
                .filter(|(key, _)| !ours.contains(&key.as_str()));
            notes.extend(copied.map(|(key, value)| (key.clone(), value.clone())));
            notes.insert(APPLIED_TEMPLATE.into(), group.template_hash.clone());
            spec.template = self.pod_template(build_id, group);
            self.wired(build_id, |wiring| wiring.apply(&mut spec.template, imports));
        } else if edit.connection {
            let running = group.filter(|it| notes.get(APPLIED_TEMPLATE) == Some(&it.template_hash));
            let declared = running
                .filter(|_| !self.desired.is_held)
                .map(|group| group.template);
            self.wired(build_id, |wiring| {
                wiring.reapply(&mut spec.template, declared, imports)
            });
        }
        if edit.template || edit.connection {
            notes.insert(APPLIED_CONNECTION.into(), self.connection_hash(build_id));
            match (self.connection.digests).record(self.namespace, &self.owner.name) {
                Some(record) => notes.insert(CREDENTIALS_RECORD.into(), record),
                None => notes.remove(CREDENTIALS_RECORD),
            };
        }
        let Some(group) = group else {
            return;
        };
        if edit.settings {
            let settings = &group.settings;
            spec.min_ready_seconds = settings.min_ready_seconds;
            spec.progress_deadline_seconds = settings.progress_deadline_seconds;
            spec.revision_history_limit = settings.revision_history_limit;
            spec.strategy.clone_from(&settings.strategy);
            notes.insert(APPLIED_SETTINGS.into(), fingerprint(settings));
            set_paused(deployment, settings.paused);
        }
        if edit.labels {
            labels::apply(&mut deployment.metadata, group.labels);
        }
    }

    fn pod_template(&self, build_id: &str, group: &DesiredGroup) -> PodTemplateSpec {
        let mut template = group.template.clone();
        (self.desired.configuration).point_at_copies(&mut template, &self.owner.name, build_id);
        let meta = template.metadata.get_or_insert_default();
        meta.labels
            .get_or_insert_default()
            .extend(naming::group_selector(
                &self.owner.name,
                build_id,
                group.name,
            ));
        let annotations = meta.annotations.get_or_insert_default();
        annotations.insert(TEMPLATE_HASH.into(), group.template_hash.clone());
        template
    }

    /// Makes a Deployment ours by its metadata alone, so that no pod restarts. Its pods count as
    /// having the present connection.
    pub fn adopt(&self, deployment: &mut Deployment, build_id: &str) {
        set_controller(deployment, self.owner);
        let notes = deployment.metadata.annotations.get_or_insert_default();
        if notes.contains_key(APPLIED_CONNECTION) {
            notes.insert(TAKEN_OVER.into(), "true".into());
            return;
        }
        notes.insert(INHERITED.into(), "true".into());
        notes.insert(APPLIED_CONNECTION.into(), self.connection_hash(build_id));
    }
}

/// Ends only a pause of ours, since ending one that a person made could restart the pods.
fn set_paused(deployment: &mut Deployment, paused: bool) {
    let notes = deployment.metadata.annotations.get_or_insert_default();
    if paused {
        notes.insert(PAUSED.into(), "true".into());
        deployment.spec.paused = Some(true);
    } else if notes.remove(PAUSED).is_some() {
        deployment.spec.paused = None;
    }
}

/// Records that the pods run the present template, though they were made from another spelling of it.
pub fn record_template(deployment: &mut Deployment, desired: &DesiredWorker) {
    let notes = deployment.metadata.annotations.get_or_insert_default();
    notes.insert(APPLIED_TEMPLATE.into(), desired.template_hash.clone());
}

/// Records that a new Deployment is of a build that the worker controller made.
pub fn record_inherited(deployment: &mut Deployment) {
    let notes = deployment.metadata.annotations.get_or_insert_default();
    notes.insert(INHERITED.into(), "true".into());
}

/// Applies the part of an edit that needs neither a valid spec nor a connection.
pub fn resize(deployment: &mut Deployment, edit: &Edit) {
    if edit.replicas.is_some() {
        deployment.spec.replicas = edit.replicas;
    }
    if let Some(stage) = edit.stage {
        let notes: &mut BTreeMap<_, _> = deployment.metadata.annotations.get_or_insert_default();
        match stage.encode() {
            Some(text) => notes.insert(STAGE.into(), text),
            None => notes.remove(STAGE),
        };
    }
}

pub(super) fn set_controller(deployment: &mut Deployment, owner: &OwnerReference) {
    let owners = deployment.metadata.owner_references.get_or_insert_default();
    owners.retain(|other| other.controller != Some(true) && other.uid != owner.uid);
    owners.push(owner.clone());
}

pub(super) fn remove_owner(deployment: &mut Deployment, owner_uid: &str) {
    let owners = &mut deployment.metadata.owner_references;
    owners
        .iter_mut()
        .for_each(|owners| owners.retain(|owner| owner.uid != owner_uid));
    owners.take_if(|owners| owners.is_empty());
}

/// Records that the pods lack the present connection, which a takeover had assumed them to have.
pub fn outdate_wiring(deployment: &mut Deployment) {
    let notes = deployment.metadata.annotations.get_or_insert_default();
    notes.insert(APPLIED_CONNECTION.into(), "outdated".into());
}

#[cfg(test)]
mod tests;
