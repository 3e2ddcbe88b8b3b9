//! Finds out where each version's connection leads, and records that on the version's Deployment.

use std::collections::HashMap;

use domain::connection::accepts_address;
use domain::problem::Problem;
use domain::reason::Reason;
use domain::workers::assignment::{Assignment, Assignments, EarlierConnection, Remark};
use domain::workers::binding::Binding;
use domain::workers::deployment::{Blueprint, Workload, outdate_wiring};
use domain::workers::destination::{self, Choice, Destination, Presence};
use domain::workers::live::{LiveDeployment, VersionId};
use ports::kubernetes::KubernetesError;
use ports::temporal::{self, Fault, Scope};

use super::worker::{StoredWorker, Worker, read_as_seen};
use crate::reconcile::connections::OpenConnection;
use crate::reconcile::runtime::StatusWriter;

/// What earlier passes learnt, so that a settled worker costs no further request.
#[derive(Default)]
pub(super) struct SurveyMemory {
    /// Maps each connection's name to its address and to that Service's report of the namespace.
    namespaces: HashMap<String, (String, Presence)>,
    /// Maps a Deployment's UID to the generation at which Kubernetes rejected its binding.
    rejected: HashMap<String, i64>,
}

impl SurveyMemory {
    /// Clears the cached namespaces, because a failure may mean that one has been replaced.
    pub(super) fn forget_namespaces(&mut self) {
        self.namespaces.clear();
    }
}

pub(super) struct Survey<'a, K: StoredWorker> {
    worker: &'a Worker<'a, K>,
    at: Scope<'a>,
    memory: &'a mut SurveyMemory,
}

impl<'a, K: StoredWorker> Survey<'a, K> {
    pub(super) fn new(
        worker: &'a Worker<'a, K>,
        memory: &'a mut SurveyMemory,
    ) -> Result<Self, Problem> {
        let at = worker.scope()?;
        Ok(Self { worker, at, memory })
    }

    /// Holds the worker as it is, if its connection would take it from the Service that has its
    /// work. This makes no call while the versions are at the connection's address.
    pub(super) async fn check_service(
        &mut self,
        connection: &OpenConnection,
        target: Option<&str>,
    ) -> Result<(), Problem> {
        let worker = self.worker;
        let all = worker.labelled().versions;
        let leading = destination::leading_version(&all, target, &worker.resource.status);
        let mut present = before_any_call(connection);
        let deciding = present.deciding_versions(&all, leading);
        if deciding.iter().all(|version| present.is_at(version)) {
            return Ok(());
        }
        let unreadable = |error| {
            let message =
                format!("Cannot read the Temporal namespace, so nothing is changed: {error}");
            Problem::transient(Reason::TemporalStateFetchFailed, message)
        };
        present.namespace = self.presence(connection).await.map_err(unreadable)?;
        if deciding
            .iter()
            .any(|version| present.has_namespace_of(version).is_none())
        {
            self.describe(connection, &mut present)
                .await
                .map_err(unreadable)?;
        }
        present.check_edit(&all, leading)?;

        let Some(target) = present.target_moving_unasked(&worker.resource.meta, &all, target)
        else {
            return Ok(());
        };
        let own = match self.open_own(target).await {
            Some(connection) => self.ask(&connection, target, true).await,
            None => None,
        };
        if own.is_some_and(|own| own.shows_no_pinned_work(target, &all)) {
            return Ok(());
        }
        Err(present.hold_for_pinned(target))
    }

    /// Returns where the present connection leads, once `live` has been read through it.
    pub(super) async fn destination(
        &mut self,
        connection: &OpenConnection,
        live: Option<&LiveDeployment>,
    ) -> Destination {
        Destination {
            // Without the ID, a version that is at another address is only treated with more care.
            namespace: self.presence(connection).await.unwrap_or_default(),
            live: live.cloned().unwrap_or_default(),
            ..before_any_call(connection)
        }
    }

    pub(super) async fn assign(
        &mut self,
        writer: &StatusWriter<K>,
        present: &Destination,
        target: Option<&str>,
        blueprint: Option<Blueprint<'_>>,
    ) -> Result<Assignments, KubernetesError> {
        let worker = self.worker;
        let (meta, all) = (&worker.resource.meta, worker.owned());
        let mut assignments = Assignments::default();
        for version in &all {
            let is_target = target == Some(&version.build_id);
            let choice = present.choose(meta, version, &all, is_target);
            let mut assignment = match (choice, blueprint) {
                (Choice::Present, Some(blueprint)) => {
                    let moves = !present.hosts(version, &all);
                    self.bind(writer, version, present.binding_of(version, &all), moves)
                        .await?;
                    Assignment::to(blueprint.connection)
                }
                (Choice::Present, None) => Assignment::default(),
                (Choice::LeftBehind, _) => {
                    Assignment::default().left_alone(version, Remark::OutOfSight)
                }
                (Choice::Earlier, _) => {
                    self.keep_earlier(writer, version, &all, present, blueprint)
                        .await?
                }
            };
            if present.could_stop_a_stranger(meta, version, &all, choice, is_target) {
                assignment = assignment.left_alone(version, Remark::Unknown);
            }
            assignments.insert(meta, version, present, assignment);
        }
        Ok(assignments)
    }

    /// An earlier connection is asked only when it has been edited, or leads to another Service
    /// than the present one.
    async fn keep_earlier(
        &mut self,
        writer: &StatusWriter<K>,
        version: &Workload,
        all: &[Workload],
        present: &Destination,
        blueprint: Option<Blueprint<'_>>,
    ) -> Result<Assignment, KubernetesError> {
        let is_hosted = present.hosts(version, all);
        let connection = self.open_own(version).await;
        let mut edit = connection.as_ref().and_then(|open| open.pods.as_ref());
        edit.take_if(|pods| {
            blueprint.is_none_or(|blueprint| blueprint.using(pods).is_applied_to(version))
        });
        let own = match &connection {
            Some(connection) if edit.is_some() || !is_hosted => {
                self.ask(connection, version, !is_hosted).await
            }
            _ => None,
        };
        let worker = self.worker;
        let delay = match blueprint {
            Some(blueprint) if !worker.resource.meta.deleting => {
                Some(blueprint.desired.sunset.scale_down)
            }
            _ => None,
        };
        let Some(own) = own else {
            return Ok(Assignment::unanswered(version, is_hosted));
        };
        if !own.destination.hosts(version, all) {
            return Ok(Assignment::misled(version, is_hosted));
        }
        if edit.is_some() {
            self.bind(
                writer,
                version,
                own.destination.binding_of(version, all),
                false,
            )
            .await?;
        }
        let assignment = edit.map(Assignment::to).unwrap_or_default();
        if is_hosted {
            return Ok(assignment);
        }
        Ok(assignment.on_another_service(version, &own, worker.context.clock.now(), delay))
    }

    async fn open_own(&self, version: &Workload) -> Option<OpenConnection> {
        let key = self
            .worker
            .key()
            .sibling(version.binding.connection.as_ref()?);
        let connections = &self.worker.context.connections;
        connections
            .open_or_last(connections.find::<K>(&key).ok()?)
            .await
            .ok()
    }

    /// Asks where a version's own connection leads. Returns `None` if that gets no answer.
    async fn ask(
        &mut self,
        connection: &OpenConnection,
        version: &Workload,
        counts_pinned: bool,
    ) -> Option<EarlierConnection> {
        let mut destination = before_any_call(connection);
        destination.namespace = self.presence(connection).await.ok()?;
        self.describe(connection, &mut destination).await.ok()?;
        let id = [VersionId {
            deployment: self.at.name.into(),
            build_id: version.build_id.clone(),
        }];
        let pinned = match connection.session.service.workers() {
            // The workflows went with their namespace.
            _ if destination.namespace == Presence::Missing => Some(false),
            Some(workers) if counts_pinned => workers
                .has_pinned_workflows(self.at.namespace, &id)
                .await
                .ok(),
            _ => None,
        };
        Some(EarlierConnection {
            destination,
            pinned,
        })
    }

    async fn presence(&mut self, connection: &OpenConnection) -> temporal::Result<Presence> {
        let (name, address) = (
            connection.found.id.reference(),
            connection.session.address(),
        );
        if let Some((asked_at, presence)) = self.memory.namespaces.get(&name)
            && asked_at == address
        {
            return Ok(presence.clone());
        }
        let presence = connection.presence_of(self.at.namespace).await?;
        if presence == Presence::Missing {
            return Ok(presence);
        }
        self.memory
            .namespaces
            .insert(name, (address.into(), presence.clone()));
        Ok(presence)
    }

    /// Reads the Worker Deployment into `destination`.
    async fn describe(
        &self,
        connection: &OpenConnection,
        destination: &mut Destination,
    ) -> temporal::Result<()> {
        let Some(workers) = connection.session.service.workers() else {
            return Ok(());
        };
        match workers.describe(self.at).await {
            Ok(live) => destination.live = live.unwrap_or_default(),
            Err(error) if error.fault == Fault::NotFound => {
                destination.namespace = Presence::Missing
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Records the binding. With `moves`, the version is to poll another Service, so its pods get
    /// the connection even if a takeover assumed that they have it.
    async fn bind(
        &mut self,
        writer: &StatusWriter<K>,
        version: &Workload,
        binding: Binding,
        moves: bool,
    ) -> Result<(), KubernetesError> {
        let was_rejected = self.memory.rejected.get(&version.uid) == Some(&version.generation);
        if version.binding == binding || was_rejected {
            return Ok(());
        }
        let (context, key) = (self.worker.context, self.worker.key());
        let stored = read_as_seen(context, key, version).await?;
        writer.check_current().await?;
        let patch = stored.patch(|deployment| {
            binding.record(deployment);
            if moves {
                outdate_wiring(deployment);
            }
        });
        match context
            .deployments
            .patch(&key.sibling(&version.name), &patch)
            .await
        {
            // The address that the pods dial still tells where the version polls.
            Err(error) if error.rejection().is_some() => {
                tracing::warn!(%error, deployment = version.name, "cannot record its connection");
                self.memory
                    .rejected
                    .insert(version.uid.clone(), version.generation);
                Ok(())
            }
            other => other,
        }
    }
}

/// Returns what is known of where a connection leads before any call.
fn before_any_call(connection: &OpenConnection) -> Destination {
    let address = connection.session.address();
    Destination {
        connection: connection.found.id.reference(),
        address: address.into(),
        accepted: accepts_address(&connection.found.meta, address),
        ..Destination::default()
    }
}
