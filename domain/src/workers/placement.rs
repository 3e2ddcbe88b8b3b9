//! Which versions follow a changed connection, and which stay with the Service that holds their work.

use jiff::{SignedDuration, Timestamp};

use super::SKIP_DRAIN;
use super::binding::Binding;
use super::deployment::{Stage, Workload};
use super::live::LiveDeployment;
use super::status::{VersionStatus, WorkerDeploymentStatus};
use crate::connection::ACCEPT_ADDRESS;
use crate::event::Event;
use crate::problem::{Problem, Reason};
use crate::resource::Meta;

/// On a worker, it names the connection that every version is to use. It counts only while
/// `connectionRef` names that one, so an annotation that is left behind moves nothing later.
pub const MOVE_VERSIONS: &str = "temporal.io/move-versions-to";

pub fn moves_all(worker: &Meta, connection: &str) -> bool {
    let named = worker.annotations.get(MOVE_VERSIONS);
    named.is_some_and(|named| named.trim() == connection)
}

/// What a Service says of the worker's Temporal namespace.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Presence {
    Missing,
    /// Its ID was not read, as when the credentials may not.
    #[default]
    Unidentified,
    Id(String),
}

/// Where a connection leads now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Destination {
    pub connection: String,
    pub address: String,
    /// The connection's annotation names this address.
    pub accepted: bool,
    pub namespace: Presence,
    /// The Worker Deployment there. It is empty if there is none, or if it was not read.
    pub live: LiveDeployment,
}

/// What becomes of a version's connection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// It uses the resource's present connection.
    Present,
    /// It keeps an earlier connection.
    Kept,
    /// Its connection now leads to another Service, so it keeps the address that it has.
    LeftBehind,
}

/// Why the sunset does not apply to a version that the present Service has no work for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spared {
    /// Another Service has work for it.
    Needed,
    /// It keeps its size, as nothing shows that it is due to go.
    AsItIs,
}

impl Destination {
    pub fn is_at(&self, version: &Workload) -> bool {
        let address = version.binding.address.as_ref();
        address.is_none_or(|address| address.eq_ignore_ascii_case(&self.address))
    }

    pub fn is_used_by(&self, version: &Workload) -> bool {
        let connection = version.binding.connection.as_ref();
        connection.is_none_or(|connection| *connection == self.connection)
    }

    fn knows(&self, version: &Workload) -> bool {
        self.live.status_of(&version.build_id) != VersionStatus::NotRegistered
    }

    /// Whether this is the version's namespace. `None` where an ID is lacking to tell.
    pub fn has_namespace_of(&self, version: &Workload) -> Option<bool> {
        match (&self.namespace, &version.binding.namespace_id) {
            (Presence::Missing, _) => Some(false),
            (Presence::Id(here), Some(recorded)) => Some(here == recorded),
            _ => None,
        }
    }

    /// Whether this is the Service that the version polls. Where no ID tells, it must know one of
    /// `all` that polls the same address.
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

    /// For a Deployment that is made for this connection.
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

    /// For a version that uses this connection from now on.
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

    /// This is the resource's present connection. With `must_follow`, the version is its target or
    /// the user has asked for it to move.
    pub fn place(&self, version: &Workload, all: &[Workload], must_follow: bool) -> Place {
        let takes_new_work = self.live.status_of(&version.build_id).takes_new_work();
        match (self.is_used_by(version), self.hosts(version, all)) {
            _ if must_follow => Place::Present,
            (true, true) => Place::Present,
            (true, false) => Place::LeftBehind,
            (false, true) if takes_new_work => Place::Present,
            (false, _) => Place::Kept,
        }
    }

    /// Whether a version that we took over runs, and nothing shows that it ever polled here.
    pub fn may_poll_elsewhere(&self, version: &Workload) -> bool {
        version.taken_over
            && !self.knows(version)
            && self.namespace != Presence::Missing
            && self.has_namespace_of(version) != Some(true)
    }

    /// Holds the resource while its present connection has been edited to lead away from its
    /// versions. `leading` is the build that stands for the resource, if it has a Deployment: the
    /// others may have been left behind by a change that was accepted long ago.
    pub fn check_edit(&self, all: &[Workload], leading: Option<&Workload>) -> Result<(), Problem> {
        let in_use = |version: &&Workload| self.is_used_by(version);
        let running = all.iter().filter(|version| !is_retired(version));
        let witnesses: Vec<_> = match leading.filter(in_use) {
            Some(leading) => vec![leading],
            None => running.filter(in_use).collect(),
        };
        let is_home = witnesses.iter().any(|version| self.hosts(version, all));
        match witnesses.first() {
            Some(version) if !is_home && !self.accepted => Err(self.hold(version, "")),
            _ => Ok(()),
        }
    }

    /// For a target that a changed `connectionRef` would take away from its pinned workflows.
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
        Problem::lasting(Reason::SERVICE_CHANGED, message)
    }
}

pub fn is_retired(version: &Workload) -> bool {
    matches!(version.stage, Stage::Retired(_))
}

/// Whether a version's own Service, which is not the present one, still has a use for it.
/// `scale_down` is the sunset's delay, and `None` in a deletion.
pub fn spare_elsewhere(
    own: &Destination,
    version: &Workload,
    pinned: bool,
    now: Timestamp,
    scale_down: Option<SignedDuration>,
) -> Option<Spared> {
    let status = own.live.status_of(&version.build_id);
    // We route only on the present Service, so a deletion would wait for ever for that to change.
    let is_routed_to = status.takes_new_work() && scale_down.is_some();
    if pinned || is_routed_to || status == VersionStatus::Draining {
        return Some(Spared::Needed);
    }
    let drained_since = own
        .live
        .version(&version.build_id)
        .and_then(|live| live.drained_since);
    let is_early = drained_since
        .zip(scale_down)
        .is_some_and(|(since, delay)| now.duration_since(since) < delay);
    let stays = is_early || own.may_poll_elsewhere(version);
    (stays && !is_retired(version)).then_some(Spared::AsItIs)
}

/// What the status says of a version that does not simply use the present connection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remark {
    OnAnotherService,
    /// Its own Service cannot be asked, so it keeps running.
    OutOfSight,
    /// The connection that it keeps has been edited to lead to another Service.
    EditWithheld,
    Unknown,
}

impl Remark {
    /// In a deletion, a Deployment that is deleted by hand comes back, so the advice differs.
    pub fn message(self, version: &Workload, present: &str, deleting: bool) -> String {
        let binding = &version.binding;
        let address = binding.address.as_deref().unwrap_or_default();
        let connection = binding.connection.as_deref().unwrap_or(present);
        let delete = if deleting {
            format!("annotate this resource with {SKIP_DRAIN}=true to stop it")
        } else {
            format!("delete Deployment {} once it has no work", version.name)
        };
        let moving =
            format!("annotate this resource with {MOVE_VERSIONS}={present} to move every version");
        match self {
            Self::OnAnotherService => format!(
                "It polls another Service, through connection {connection:?}, and goes once it has drained there."
            ),
            Self::OutOfSight => format!(
                "It is left as it is: it polls {address}, and connection {connection:?} cannot tell whether \
                 workflows are pinned to it there. Mend that, {delete}, or {moving}."
            ),
            Self::EditWithheld => format!(
                "It is left as it is: it polls {address}, and connection {connection:?} now leads to another \
                 Service. Undo that edit, or {moving}."
            ),
            Self::Unknown => format!(
                "It is left as it is: it was taken over, and this Service does not know it, so it may poll \
                 another. Correct the connection, or {delete}."
            ),
        }
    }

    /// The Warning for a build with this remark, if its message in the status has just changed.
    pub fn warning(
        self,
        build_id: &str,
        before: &WorkerDeploymentStatus,
        after: &WorkerDeploymentStatus,
    ) -> Option<Event> {
        let message = after.version(build_id)?.message.as_ref()?;
        let said = before
            .version(build_id)
            .and_then(|was| was.message.as_ref());
        let is_news = self != Self::OnAnotherService && said != Some(message);
        is_news.then(|| {
            Event::warning(
                Reason::SERVICE_CHANGED,
                format!("Build {build_id}. {message}"),
            )
        })
    }
}

#[cfg(test)]
mod tests;
