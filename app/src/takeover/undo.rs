//! Gives workers back to the worker controller: first a plan as data, and then its steps.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::sync::Arc;

use adapters::kubernetes::{Cluster, KubeChildren, KubeDeployments, hand_back};
use anyhow::{Context, Result, anyhow, bail};
use domain::resource::{ConnectionKind, Key};
use domain::takeover::releases::{RELEASE_LABEL, serves_workers};
use domain::takeover::undo::{Claim, Reversal};
use domain::workers::backup::Backup;
use domain::workers::child::{ApiKind, Child, Provenance};
use domain::workers::naming::{BUILD_LABEL, NAME_LABEL};
use domain::workers::template::WorkerResourceTemplate;
use domain::workers::template::copies::{Copies, Parent};
use domain::workers::template::rules::{Policy, is_api_version};
use domain::workers::{TemporalWorkerDeployment, WorkerKind, controlled_by};
use ports::children::Children;
use ports::deployments::Deployments;
use ports::kubernetes::KubernetesError;
use ports::temporal::Connector;
use serde_json::Value;

use super::fleet::{Family, Fleet, Found, api_kind, deployments};
use super::routing::{Routing, Routings};

/// Fails if a release of ours still serves one of the namespaces, since it would take its workers
/// again at once. Returns a warning if the releases cannot be seen.
pub(crate) async fn check_unwatched(cluster: &Cluster, fleet: &Fleet) -> Result<Option<String>> {
    let selector = format!("{RELEASE_LABEL},!{BUILD_LABEL}");
    let releases = match cluster.documents(&deployments(), None, &selector).await {
        Err(KubernetesError::Refused(why)) => {
            return Ok(Some(format!(
                "cannot see whether the operator still serves these workers: {why}"
            )));
        }
        listed => listed.context("cannot list Deployments")?,
    };
    for namespace in fleet.namespaces() {
        if let Some(operator) = releases.iter().find(|one| serves_workers(one, namespace)) {
            bail!(
                "the operator in Deployment {} still serves namespace {namespace}, so nothing was \
                 changed. Take the namespace out of its watchNamespaces, set workers.enabled=false, \
                 or uninstall it",
                identify(operator).0
            );
        }
    }
    Ok(None)
}

fn identify(object: &Value) -> (Key, String) {
    let text = |field| object["metadata"][field].as_str().unwrap_or_default();
    (
        Key::new(text("namespace"), text("name")),
        text("uid").into(),
    )
}

enum Step {
    ClearManager(Box<Routing>),
    Amend {
        kind: ApiKind,
        key: Key,
        uid: String,
        reversal: Reversal,
    },
    DeleteBackups(Key, Vec<Backup>),
}

impl Step {
    /// Returns `None` if the object needs no such change.
    fn amend(kind: &ApiKind, object: &Value, reversal: Reversal) -> Option<Self> {
        reversal.patch(object)?;
        let (key, uid) = identify(object);
        Some(Self::Amend {
            kind: kind.clone(),
            key,
            uid,
            reversal,
        })
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ClearManager(routing) => write!(f, "{routing}: clear our manager identity"),
            Self::Amend {
                kind,
                key,
                reversal,
                ..
            } => write!(f, "{} {}: {}", kind.kind, key.name, reversal.describe()),
            Self::DeleteBackups(..) => f.write_str("ControllerRevisions: delete our backups"),
        }
    }
}

/// The steps for one worker or one connection. A failure stops the rest of them, and no other's.
#[derive(Default)]
struct Sequence {
    steps: Vec<Step>,
    notes: BTreeSet<String>,
}

pub(crate) struct Undo {
    cluster: Cluster,
    children: Arc<KubeChildren>,
    deployments: Arc<KubeDeployments>,
    /// Each sequence has its heading. An error says why that worker cannot be given back.
    sequences: Vec<(String, Result<Sequence>)>,
}

impl Undo {
    /// Reads both systems, and changes nothing. `address` replaces that of each connection.
    pub(crate) async fn plan(
        cluster: &Cluster,
        fleet: &Fleet,
        connector: &dyn Connector,
        address: Option<&str>,
    ) -> Self {
        let mut undo = Self {
            cluster: cluster.clone(),
            children: KubeChildren::new(cluster),
            deployments: KubeDeployments::new(cluster),
            sequences: Vec::new(),
        };
        let mut routings = Routings::new(cluster, fleet, connector, address);
        for (key, family) in &fleet.families {
            let sequence = undo.plan_family(key, family, &mut routings).await;
            undo.sequences.push((format!("Worker {key}"), sequence));
        }
        for (id, connection) in &fleet.connections {
            let amend = |reversal| Step::amend(&connection.kind, &connection.stored, reversal);
            let mut steps = Vec::from_iter(amend(Reversal::ConnectionStatus));
            if id.kind == ConnectionKind::Temporal {
                steps.extend(amend(Reversal::OlderKindFinalizer));
            }
            if !steps.is_empty() && id.kind != ConnectionKind::Shared {
                let notes = BTreeSet::new();
                let heading = match id.kind {
                    ConnectionKind::Cluster => format!("ClusterConnection {}", id.key),
                    _ => format!("Connection {}", id.key),
                };
                undo.sequences
                    .push((heading, Ok(Sequence { steps, notes })));
            }
        }
        undo
    }

    async fn plan_family(
        &self,
        key: &Key,
        family: &Family,
        routings: &mut Routings<'_>,
    ) -> Result<Sequence> {
        let mut sequence = Sequence::default();
        if let Some(worker) = &family.newer {
            plan_worker(worker, family, routings, &mut sequence).await?;
        }
        if let Some(worker) = &family.older {
            plan_worker(worker, family, routings, &mut sequence).await?;
            let kind = api_kind::<TemporalWorkerDeployment>();
            let step = Step::amend(&kind, &worker.stored, Reversal::OlderKindFinalizer);
            sequence.steps.extend(step);
        }
        let owners = family.owners();
        for version in &family.labelled {
            let owner = version.workload.owner.as_deref();
            if owner.is_some_and(|owner| owners.contains(&owner)) {
                let whole = &version.stored.whole;
                let step = Step::amend(&deployments(), whole, Reversal::VersionRecords);
                sequence.steps.extend(step);
                if !version.workload.inherited {
                    let build_id = &version.workload.build_id;
                    sequence.notes.insert(format!(
                        "We made build {build_id}, so its pods will roll once more."
                    ));
                }
            }
        }
        for template in &family.templates {
            // The finalizer goes last, or a deleted template would leave its copies behind.
            sequence
                .steps
                .extend(self.plan_copies(key, family, template).await?);
            let kind = api_kind::<WorkerResourceTemplate>();
            let own = [Reversal::Progress, Reversal::TemplateFinalizer];
            let own = own.map(|reversal| Step::amend(&kind, &template.stored, reversal));
            sequence.steps.extend(own.into_iter().flatten());
        }
        let revisions = self.deployments.backups(key).await;
        let backups = Backup::all_of(key, revisions.context("cannot list ControllerRevisions")?);
        if !backups.is_empty() {
            sequence
                .steps
                .push(Step::DeleteBackups(key.clone(), backups));
        }
        Ok(sequence)
    }

    async fn plan_copies(
        &self,
        worker: &Key,
        family: &Family,
        template: &Found<WorkerResourceTemplate>,
    ) -> Result<Vec<Step>> {
        let newer = family.newer.iter().map(|one| Parent::of(&one.resource));
        let older = family.older.iter().map(|one| Parent::of(&one.resource));
        let (template, parents) = (&template.resource, newer.chain(older).collect());
        // A template that cannot be read, or whose kind is not served, has no copies.
        let Ok(copies) = Copies::new(template, &Policy::default(), parents, &family.workloads())
        else {
            return Ok(Vec::new());
        };
        let (api_version, kind) = (copies.spec.api_version(), copies.spec.kind());
        if !is_api_version(api_version) {
            return Ok(Vec::new());
        }
        let Some(kind) = self.children.discover(api_version, kind).await? else {
            return Ok(Vec::new());
        };
        let selector = format!("{NAME_LABEL},{BUILD_LABEL}");
        let namespace = Some(&*worker.namespace);
        let listed = self.cluster.documents(&kind, namespace, &selector).await;
        let is_copy = |object: &&Value| {
            let meta = serde_json::from_value(object["metadata"].clone()).unwrap_or_default();
            let child = Child::of(&meta, &Value::Null);
            child.build_id.as_ref().is_some_and(|build_id| {
                child.name == *copies.key(build_id).name
                    && copies.provenance(&child, build_id) != Provenance::Foreign
            })
        };
        let reversal = Reversal::CopyOwner(controlled_by(&template.reference()));
        let listed = listed.with_context(|| format!("cannot list {kind}"))?;
        let own = listed.iter().filter(is_copy);
        Ok(own
            .filter_map(|copy| Step::amend(&kind, copy, reversal.clone()))
            .collect())
    }

    pub(crate) fn has_steps(&self) -> bool {
        let mut planned = self.sequences.iter().flat_map(|(_, sequence)| sequence);
        planned.any(|sequence| !sequence.steps.is_empty())
    }

    /// Returns the plan as the user sees it.
    pub(crate) fn to_text(&self) -> String {
        let mut text = String::new();
        for (heading, sequence) in &self.sequences {
            let lines = match sequence {
                Ok(Sequence { steps, notes }) => {
                    let steps = steps.iter().map(|step| format!("- {step}"));
                    Vec::from_iter(steps.chain(notes.iter().cloned()))
                }
                Err(error) => vec![format!("It cannot be given back: {error:#}")],
            };
            if !lines.is_empty() {
                text += &format!("{heading}\n  {}\n", lines.join("\n  "));
            }
        }
        text
    }

    /// Returns what could not be planned or done. Running it again does only what is left.
    pub(crate) async fn carry_out(&self) -> Vec<anyhow::Error> {
        let mut failures = Vec::new();
        for (heading, sequence) in &self.sequences {
            let done = match sequence {
                Ok(sequence) => self.run(&sequence.steps).await,
                Err(error) => Err(anyhow!("{error:#}")),
            };
            failures.extend(done.context(heading.clone()).err());
        }
        failures
    }

    async fn run(&self, steps: &[Step]) -> Result<()> {
        for step in steps {
            self.take(step).await.with_context(|| step.to_string())?;
        }
        Ok(())
    }

    async fn take(&self, step: &Step) -> Result<()> {
        match step {
            Step::ClearManager(routing) => routing.clear_manager().await?,
            Step::Amend {
                kind,
                key,
                uid,
                reversal,
            } => {
                let patch_for = |object: &Value| {
                    let mut patch = reversal.patch(object)?;
                    if matches!(reversal, Reversal::CopyOwner(_)) {
                        patch["metadata"]["managedFields"] = hand_back(object);
                    }
                    Some(patch)
                };
                self.cluster.amend(kind, key, uid, patch_for).await?;
            }
            Step::DeleteBackups(worker, backups) => {
                for Backup { name, uid, .. } in backups {
                    let key = worker.sibling(name);
                    self.deployments.delete_backup(&key, uid).await?;
                }
            }
        }
        Ok(())
    }
}

async fn plan_worker<K: WorkerKind>(
    Found {
        resource, stored, ..
    }: &Found<K>,
    family: &Family,
    routings: &mut Routings<'_>,
    sequence: &mut Sequence,
) -> Result<()> {
    let mut versions = family.labelled.iter();
    let runs_pods = versions.any(|version| version.workload.is_owned_by(&resource.meta));
    // A resource that has never run anything has claimed nothing, and may have no connection.
    if runs_pods || resource.status.version_conflict_token.is_some() {
        match routings.read(resource).await? {
            (routing, Claim::Ours) => sequence.steps.push(Step::ClearManager(routing.into())),
            (_, Claim::Open) => {}
            (routing, Claim::Other(manager)) => drop(sequence.notes.insert(format!(
                "{routing} stays with its manager {manager:?}. The worker controller cannot route \
                 until that is cleared."
            ))),
        }
    }
    let connection = routings.fleet.connection_of(resource);
    if connection.is_ok_and(|connection| connection.kind.group() != domain::WORKER_GROUP) {
        sequence.notes.insert(format!(
            "The worker controller cannot read its Connection of {}. Create one of {}.",
            domain::GROUP,
            domain::WORKER_GROUP
        ));
    }
    let own = [Reversal::WorkerRecords, Reversal::Progress];
    let own = own.map(|reversal| Step::amend(&api_kind::<K>(), stored, reversal));
    sequence.steps.extend(own.into_iter().flatten());
    Ok(())
}
