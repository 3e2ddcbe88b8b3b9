//! Where a connection leads, and so which versions follow it and which stay with the Service that
//! holds their work.

use std::slice;

use super::binding::Binding;
use super::deployment::Workload;
use super::live::LiveDeployment;
use super::status::{VersionStatus, WorkerDeploymentStatus};
use crate::connection::ACCEPT_ADDRESS;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::Meta;

/// This annotation on a worker names the connection that every version is to use. It counts only
/// while `connectionRef` names the same one, so a forgotten annotation moves nothing later.
pub(crate) const MOVE_VERSIONS: &str = "temporal.io/move-versions-to";

fn moves_all(worker: &Meta, connection: &str) -> bool {
    let named = worker.annotations.get(MOVE_VERSIONS);
    named.is_some_and(|named| named.trim() == connection)
}

/// What a Service says of the worker's Temporal namespace.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Presence {
    Missing,
    /// The namespace's ID was not read, as when the credentials may not read it.
    #[default]
    Unidentified,
    Id(String),
}

/// Where a connection leads now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Destination {
    pub connection: String,
    pub address: String,
    /// Whether the connection's `accept-address` annotation names this address.
    pub accepted: bool,
    pub namespace: Presence,
    /// The Worker Deployment there. It is empty if there is none, or if it was not read.
    pub live: LiveDeployment,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    /// The version uses the resource's present connection.
    Present,
    /// The version keeps an earlier connection.
    Earlier,
    /// The version's connection now leads to another Service, so it keeps its present address.
    LeftBehind,
}

impl Destination {
    pub fn is_at(&self, version: &Workload) -> bool {
        let address = version.binding.address.as_ref();
        address.is_none_or(|address| address.eq_ignore_ascii_case(&self.address))
    }

    fn is_used_by(&self, version: &Workload) -> bool {
        let connection = version.binding.connection.as_ref();
        connection.is_none_or(|connection| *connection == self.connection)
    }

    fn knows(&self, version: &Workload) -> bool {
        self.live.status_of(&version.build_id) != VersionStatus::NotRegistered
    }

    /// Whether this Service has the version's Temporal namespace. Returns `None` if either ID is unknown.
    pub fn has_namespace_of(&self, version: &Workload) -> Option<bool> {
        match (&self.namespace, &version.binding.namespace_id) {
            (Presence::Missing, _) => Some(false),
            (Presence::Id(here), Some(recorded)) => Some(here == recorded),
            _ => None,
        }
    }

    /// Whether this is the Service that the version polls. If the namespace IDs cannot tell, the
    /// Service must know one of `all` that polls the same address.
    pub fn hosts(&self, version: &Workload, all: &[Workload]) -> bool {
        let knows_a_neighbour = || {
            all.iter()
                .any(|other| other.binding.address == version.binding.address && self.knows(other))
        };
        self.is_at(version)
            || self
                .has_namespace_of(version)
                .unwrap_or_else(knows_a_neighbour)
    }

    /// Returns the binding of a new Deployment that uses this connection.
    pub fn binding(&self) -> Binding {
        Binding {
            connection: Some(self.connection.clone()),
            address: Some(self.address.clone()),
            namespace_id: match &self.namespace {
                Presence::Id(id) => Some(id.clone()),
                Presence::Missing | Presence::Unidentified => None,
            },
        }
    }

    /// Returns the binding of a version that uses this connection from now on.
    pub fn binding_of(&self, version: &Workload, all: &[Workload]) -> Binding {
        let mut binding = self.binding();
        // An address can mean one Service to the operator and another to pods that it never wired.
        if version.taken_over && !self.knows(version) {
            binding.namespace_id = None;
        }
        if binding.namespace_id.is_none() && self.hosts(version, all) {
            binding
                .namespace_id
                .clone_from(&version.binding.namespace_id);
        }
        binding
    }

    /// Chooses the connection of a version, where `self` is the worker's present connection.
    pub fn choose(
        &self,
        worker: &Meta,
        version: &Workload,
        all: &[Workload],
        is_target: bool,
    ) -> Choice {
        // In a deletion the target drains like the rest, so it keeps an earlier connection too.
        let leads = is_target && (!worker.deleting || self.is_used_by(version));
        let takes_new_work = self.live.status_of(&version.build_id).takes_new_work();
        match (self.is_used_by(version), self.hosts(version, all)) {
            _ if leads || moves_all(worker, &self.connection) => Choice::Present,
            (true, true) => Choice::Present,
            (true, false) => Choice::LeftBehind,
            (false, true) if takes_new_work => Choice::Present,
            (false, _) => Choice::Earlier,
        }
    }

    /// Whether the sunset would stop a build that we took over, merely because this Service does
    /// not know it.
    pub fn could_stop_a_stranger(
        &self,
        worker: &Meta,
        version: &Workload,
        all: &[Workload],
        choice: Choice,
        is_target: bool,
    ) -> bool {
        let is_judged_here = self.hosts(version, all) || choice == Choice::Present;
        let could_be_stopped = (worker.deleting || !is_target) && version.replicas > 0;
        is_judged_here && could_be_stopped && self.may_poll_elsewhere(version)
    }

    /// Returns the versions whose addresses tell whether this connection still leads to their Service.
    pub fn deciding_versions<'a>(
        &self,
        all: &'a [Workload],
        leading: Option<&'a Workload>,
    ) -> &'a [Workload] {
        match leading {
            Some(leading) if self.is_used_by(leading) => slice::from_ref(leading),
            _ => all,
        }
    }

    /// Returns the target, if it would move to another Service and no annotation asks for that.
    pub fn target_moving_unasked<'a>(
        &self,
        worker: &Meta,
        all: &'a [Workload],
        target: Option<&str>,
    ) -> Option<&'a Workload> {
        let is_asked = self.accepted || moves_all(worker, &self.connection);
        let target = all
            .iter()
            .find(|version| Some(&*version.build_id) == target)?;
        (!is_asked && !self.hosts(target, all)).then_some(target)
    }

    /// Whether we took the version over, and nothing shows that it ever polled here.
    pub(crate) fn may_poll_elsewhere(&self, version: &Workload) -> bool {
        version.taken_over
            && !self.knows(version)
            && self.namespace != Presence::Missing
            && self.has_namespace_of(version) != Some(true)
    }

    /// Holds the resource while its present connection has been edited to lead away from its
    /// versions. `leading` is the build that stands for the resource, if it has a Deployment: the
    /// others may have been left behind by a change that was accepted long ago.
    pub fn check_edit(&self, all: &[Workload], leading: Option<&Workload>) -> Result<(), Problem> {
        let mut witnesses = Vec::from_iter(self.deciding_versions(all, leading));
        witnesses.retain(|version| {
            self.is_used_by(version) && (leading == Some(version) || !version.is_retired())
        });
        let is_home = witnesses.iter().any(|version| self.hosts(version, all));
        match witnesses.first() {
            Some(version) if !is_home && !self.accepted => Err(self.hold(version, "")),
            _ => Ok(()),
        }
    }

    /// Returns the problem of a target that a changed `connectionRef` would take away from its pinned workflows.
    pub fn hold_for_pinned(&self, target: &Workload) -> Problem {
        self.hold(target, " Workflows may be pinned to it there.")
    }

    fn hold(&self, version: &Workload, more: &str) -> Problem {
        let Self {
            connection,
            address,
            ..
        } = self;
        let evidence = match (&self.namespace, self.has_namespace_of(version)) {
            (Presence::Missing, _) => "lacks the Temporal namespace",
            (_, Some(_)) => "has another Temporal namespace of that name",
            (_, None) => "knows none of these builds",
        };
        let message = format!(
            "Connection {connection:?} leads to {address}, a Service that {evidence}, so nothing \
             is changed. Build {} polls {}.{more} Undo the change, or if the worker is meant to \
             move, annotate the connection with {ACCEPT_ADDRESS}={address}.",
            version.build_id,
            version.binding.address.as_deref().unwrap_or_default(),
        );
        Problem::persistent(Reason::ServiceChanged, message)
    }
}

/// Returns the build that stands for the worker: its target, or else the last one that it had.
pub fn leading_version<'a>(
    all: &'a [Workload],
    target: Option<&str>,
    status: &WorkerDeploymentStatus,
) -> Option<&'a Workload> {
    let find = |build_id: &str| all.iter().find(|version| version.build_id == build_id);
    let last_target = status.target_version.as_ref();
    target
        .and_then(find)
        .or_else(|| find(&last_target?.build_id))
}

#[cfg(test)]
pub(super) mod tests;
