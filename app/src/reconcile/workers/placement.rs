//! Finds out where each version's connection leads, and records it on the version's Deployment.

use std::collections::{BTreeMap, HashMap};

use domain::connection::accepts_address;
use domain::event::Event;
use domain::problem::Problem;
use domain::workers::binding::Binding;
use domain::workers::deployment::{Blueprint, Workload, outdate_wiring};
use domain::workers::live::{LiveDeployment, VersionId};
use domain::workers::placement::{self, Destination, Place, Presence, Remark, Spared};
use domain::workers::plan::Build;
use domain::workers::pod::PodConnection;
use domain::workers::reason::STATE_FETCH_FAILED;
use domain::workers::status::WorkerDeploymentStatus;
use domain::workers::{WorkerKind, naming};
use ports::kubernetes::KubernetesError;
use ports::temporal::{self, Fault};
use ports::workers::Scope;

use super::deployments::read_as_seen;
use super::pass::Pass;
use crate::reconcile::connections::OpenConnection;
use crate::reconcile::record::Halt;

/// What earlier passes learnt, so that a settled worker costs no further request.
#[derive(Default)]
pub(super) struct Known {
    /// By connection, its address and the namespace there. A pass that fails forgets these.
    pub namespaces: HashMap<String, (String, Presence)>,
    /// By UID, the generation of each Deployment on which Kubernetes refused to record a binding.
    refused: HashMap<String, i64>,
}

/// What the planner and the status need to know of the versions' connections, by build ID.
#[derive(Default)]
pub(super) struct Placements {
    /// The connection of each version that keeps an earlier one, if its edits may reach the pods.
    pub kept: BTreeMap<String, PodConnection>,
    deleting: bool,
    following: Vec<String>,
    spared: BTreeMap<String, Spared>,
    remarks: BTreeMap<String, (Remark, String)>,
}

impl Placements {
    pub fn apply(&self, versions: &mut [Build], blueprint: Option<Blueprint<'_>>) {
        for version in versions {
            let build_id = &version.workload.build_id;
            let wanted = blueprint.and_then(|blueprint| {
                let present = self
                    .following
                    .contains(build_id)
                    .then_some(blueprint.connection);
                let connection = self.kept.get(build_id).or(present)?;
                Some(
                    Blueprint {
                        connection,
                        ..blueprint
                    }
                    .connection_hash(build_id),
                )
            });
            let applied = version.workload.applied.connection.as_ref();
            version.connection_changed = wanted.zip(applied).is_some_and(|(a, b)| a != *b);
            version.spared = self.spared.get(build_id).copied();
        }
    }

    pub fn explain(&self, status: &mut WorkerDeploymentStatus) {
        for version in status
            .target_version
            .iter_mut()
            .chain(&mut status.deprecated_versions)
        {
            if let Some((_, message)) = self.remarks.get(&version.build_id) {
                version.message = Some(message.clone());
            }
        }
    }

    pub fn new_warnings(
        &self,
        before: &WorkerDeploymentStatus,
        after: &WorkerDeploymentStatus,
    ) -> Vec<Event> {
        let remarks = self.remarks.iter();
        remarks
            .filter_map(|(build_id, (remark, _))| remark.warning(build_id, before, after))
            .collect()
    }

    fn remark(&mut self, version: &Workload, remark: Remark, present: &Destination) {
        let message = remark.message(version, &present.connection, self.deleting);
        self.remarks
            .insert(version.build_id.clone(), (remark, message));
    }

    /// A version that we have retired has no pods to lose.
    fn leave(&mut self, version: &Workload, remark: Remark, present: &Destination) {
        if !placement::is_retired(version) {
            self.spared.insert(version.build_id.clone(), Spared::AsItIs);
            self.remark(version, remark, present);
        }
    }
}

impl<K: WorkerKind> Pass<'_, K> {
    /// Holds the resource as it is, if its connection would take it from the Service that has its
    /// work. While every version is at the connection's address, this makes no call.
    pub(super) async fn check_service(
        &mut self,
        link: &OpenConnection,
        target: Option<&str>,
    ) -> Result<(), Problem> {
        let resource = self.resource.clone();
        let key = &resource.meta.key;
        let at = Scope {
            namespace: &resource.usable_spec()?.worker_options.temporal_namespace,
            name: &naming::temporal_name(&key.namespace, &key.name),
            // Only writes name a manager.
            identity: "",
        };
        let all = self.labelled().versions;
        let find = |build_id: &str| all.iter().find(|version| version.build_id == build_id);
        let last_target = self.resource.status.target_version.as_ref();
        let target = target.and_then(find);
        let leading = target.or_else(|| find(&last_target?.build_id));
        let mut present = unasked(link);
        let on_this_connection = leading.filter(|leading| present.is_used_by(leading));
        let deciding = on_this_connection.map_or(&all[..], std::slice::from_ref);
        if deciding.iter().all(|version| present.is_at(version)) {
            return Ok(());
        }
        let unreadable = |error| {
            let message =
                format!("Cannot read the Temporal namespace, so nothing is changed: {error}");
            Problem::passing(STATE_FETCH_FAILED, message)
        };
        present.namespace = self.presence(link, at).await.map_err(unreadable)?;
        if deciding
            .iter()
            .any(|version| present.has_namespace_of(version).is_none())
        {
            describe(link, at, &mut present).await.map_err(unreadable)?;
        }
        present.check_edit(&all, leading)?;

        let is_asked =
            present.accepted || placement::moves_all(&self.resource.meta, &present.connection);
        if let Some(target) = target
            && !is_asked
            && !present.hosts(target, &all)
            && self.may_have_pinned(target, at, &all).await
        {
            return Err(present.hold_for_pinned(target));
        }
        Ok(())
    }

    async fn may_have_pinned(
        &mut self,
        version: &Workload,
        at: Scope<'_>,
        all: &[Workload],
    ) -> bool {
        match self.reach_own(version, at).await {
            Some((link, own)) if own.hosts(version, all) => {
                is_pinned(&link, &own, at, version).await != Some(false)
            }
            _ => true,
        }
    }

    /// Where the present connection leads, once `live` has been read through it.
    pub(super) async fn destination(
        &mut self,
        link: &OpenConnection,
        at: Scope<'_>,
        live: Option<&LiveDeployment>,
    ) -> Destination {
        Destination {
            // Without the ID, a version that is at another address is only treated with more care.
            namespace: self.presence(link, at).await.unwrap_or_default(),
            live: live.cloned().unwrap_or_default(),
            ..unasked(link)
        }
    }

    async fn presence(
        &mut self,
        link: &OpenConnection,
        at: Scope<'_>,
    ) -> temporal::Result<Presence> {
        let (known, address) = (
            &mut self.memory.placement.namespaces,
            link.session.address(),
        );
        if let Some((_, presence)) = known
            .get(&*link.found.id.key.name)
            .filter(|(at, _)| at == address)
        {
            return Ok(presence.clone());
        }
        let presence = match link.session.service.namespaces().find(at.namespace).await {
            Ok(Some(namespace)) => namespace.instance.map(Presence::Id).unwrap_or_default(),
            Ok(None) => return Ok(Presence::Missing),
            Err(error) if error.fault == Fault::PermissionDenied => Presence::Unidentified,
            Err(error) => return Err(error),
        };
        known.insert(
            link.found.id.key.name.to_string(),
            (address.into(), presence.clone()),
        );
        Ok(presence)
    }

    async fn open_own(&self, version: &Workload) -> Option<OpenConnection> {
        let key = self.key().sibling(version.binding.connection.as_ref()?);
        let connections = &self.shared.context.connections;
        connections
            .open_or_last(connections.find::<K>(&key).ok()?)
            .await
            .ok()
    }

    /// Asks through the connection that a version has. `None` if that gets no answer.
    async fn reach_own(
        &mut self,
        version: &Workload,
        at: Scope<'_>,
    ) -> Option<(OpenConnection, Destination)> {
        let link = self.open_own(version).await?;
        let mut own = unasked(&link);
        own.namespace = self.presence(&link, at).await.ok()?;
        describe(&link, at, &mut own).await.ok()?;
        Some((link, own))
    }

    pub(super) async fn place(
        &mut self,
        present: &Destination,
        at: Scope<'_>,
        target: Option<&str>,
        blueprint: Option<Blueprint<'_>>,
    ) -> Result<Placements, Halt> {
        let (all, deleting) = (self.owned(), self.resource.meta.deleting);
        let mut placements = Placements {
            deleting,
            ..Placements::default()
        };
        let moves_all = placement::moves_all(&self.resource.meta, &present.connection);
        for version in &all {
            let is_target = target == Some(&version.build_id);
            // In a deletion the target drains like the rest, so it keeps its connection too.
            let leads = is_target && (!deleting || present.is_used_by(version));
            let place = present.place(version, &all, moves_all || leads);
            let is_hosted = present.hosts(version, &all);
            match place {
                Place::Present if blueprint.is_some() => {
                    self.bind(version, present.binding_of(version, &all), !is_hosted)
                        .await?;
                    placements.following.push(version.build_id.clone());
                }
                Place::Present => {}
                Place::LeftBehind => placements.leave(version, Remark::OutOfSight, present),
                Place::Kept => {
                    self.keep(version, &all, present, at, blueprint, &mut placements)
                        .await?
                }
            }
            let is_here = is_hosted || place == Place::Present;
            let could_be_stopped = (deleting || !is_target) && version.replicas > 0;
            if is_here && could_be_stopped && present.may_poll_elsewhere(version) {
                placements.leave(version, Remark::Unknown, present);
            }
        }
        Ok(placements)
    }

    /// For a version that keeps an earlier connection. That is asked only when it has been edited,
    /// or leads to another Service than the present one.
    async fn keep(
        &mut self,
        version: &Workload,
        all: &[Workload],
        present: &Destination,
        at: Scope<'_>,
        blueprint: Option<Blueprint<'_>>,
        placements: &mut Placements,
    ) -> Result<(), Halt> {
        let is_hosted = present.hosts(version, all);
        let pods = self.open_own(version).await.and_then(|link| link.pods);
        let is_edited = blueprint
            .zip(pods.as_ref())
            .is_some_and(|(blueprint, connection)| {
                let wanted = Blueprint {
                    connection,
                    ..blueprint
                }
                .connection_hash(&version.build_id);
                version.applied.connection != Some(wanted)
            });
        if is_hosted && !is_edited {
            return Ok(());
        }
        let reached = self.reach_own(version, at).await;
        let was_reached = reached.is_some();
        let Some((link, own)) = reached.filter(|(_, own)| own.hosts(version, all)) else {
            if !is_hosted {
                placements.leave(version, Remark::OutOfSight, present);
            } else if was_reached {
                placements.remark(version, Remark::EditWithheld, present);
            }
            return Ok(());
        };
        if let Some(pods) = link.pods.clone().filter(|_| is_edited) {
            self.bind(version, own.binding_of(version, all), false)
                .await?;
            placements.kept.insert(version.build_id.clone(), pods);
        }
        if is_hosted {
            return Ok(());
        }
        let Some(pinned) = is_pinned(&link, &own, at, version).await else {
            placements.leave(version, Remark::OutOfSight, present);
            return Ok(());
        };
        let running = blueprint.filter(|_| !self.resource.meta.deleting);
        let delay = running.map(|blueprint| blueprint.desired.sunset.scale_down);
        let now = self.shared.context.clock.now();
        if let Some(spared) = placement::spare_elsewhere(&own, version, pinned, now, delay) {
            placements.spared.insert(version.build_id.clone(), spared);
            placements.remark(version, Remark::OnAnotherService, present);
        }
        Ok(())
    }

    /// With `moves`, the version is to poll another Service, whatever its pods were taken to have.
    async fn bind(
        &mut self,
        version: &Workload,
        binding: Binding,
        moves: bool,
    ) -> Result<(), KubernetesError> {
        let was_refused =
            self.memory.placement.refused.get(&version.uid) == Some(&version.generation);
        if version.binding == binding || was_refused {
            return Ok(());
        }
        let (workloads, meta) = (&*self.shared.workloads, &self.resource.meta);
        let stored = read_as_seen(workloads, meta, version).await?;
        if !self.workers.store.is_current(&self.record.stored).await? {
            return Err(KubernetesError::Stale);
        }
        let patch = stored.patch(|deployment| {
            binding.record(deployment);
            if moves {
                outdate_wiring(deployment);
            }
        });
        match workloads
            .patch(&meta.key.sibling(&version.name), &patch)
            .await
        {
            // The pods' own address still tells where the version polls.
            Err(KubernetesError::Refused(why)) => {
                tracing::warn!(
                    why,
                    deployment = version.name,
                    "cannot record its connection"
                );
                let refused = &mut self.memory.placement.refused;
                refused.insert(version.uid.clone(), version.generation);
                Ok(())
            }
            other => other,
        }
    }
}

/// Returns what is known of where a connection leads before any call.
fn unasked(link: &OpenConnection) -> Destination {
    let address = link.session.address();
    Destination {
        connection: link.found.id.key.name.to_string(),
        address: address.into(),
        accepted: accepts_address(&link.found.meta, address),
        ..Destination::default()
    }
}

/// Reads the Worker Deployment into `destination`.
async fn describe(
    link: &OpenConnection,
    at: Scope<'_>,
    destination: &mut Destination,
) -> temporal::Result<()> {
    let Some(workers) = link.session.service.workers() else {
        return Ok(());
    };
    match workers.describe(at).await {
        Ok(live) => destination.live = live.unwrap_or_default(),
        Err(error) if error.fault == Fault::NotFound => destination.namespace = Presence::Missing,
        Err(error) => return Err(error),
    }
    Ok(())
}

/// `None` if the Service does not say. Workflows go with their namespace.
async fn is_pinned(
    link: &OpenConnection,
    own: &Destination,
    at: Scope<'_>,
    version: &Workload,
) -> Option<bool> {
    if own.namespace == Presence::Missing {
        return Some(false);
    }
    let workers = link.session.service.workers()?;
    let id = VersionId {
        deployment: at.name.into(),
        build_id: version.build_id.clone(),
    };
    workers.has_pinned_workflows(at.namespace, &[id]).await.ok()
}
