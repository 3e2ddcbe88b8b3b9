//! Which connection each version's pods get, and which versions the sunset must spare because their
//! work is on another Service.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::SKIP_DRAIN;
use super::deployment::{Blueprint, Workload};
use super::destination::{Destination, MOVE_VERSIONS};
use super::group::WorkloadId;
use super::plan::{Build, Spared};
use super::status::{VersionStatus, WorkerDeploymentStatus};
use crate::connection::pods::PodConnection;
use crate::event::Event;
use crate::reason::Reason;
use crate::resource::Meta;

/// What was learnt through the connection that a version had before `connectionRef` changed.
pub struct EarlierConnection {
    pub destination: Destination,
    /// Whether a workflow there is pinned to the version. It is `None` if the Service did not say.
    pub pinned: Option<bool>,
}

impl EarlierConnection {
    pub fn shows_no_pinned_work(&self, version: &Workload, all: &[Workload]) -> bool {
        self.destination.hosts(version, all) && self.pinned == Some(false)
    }
}

/// The default leaves a version's connection as it is, and lets the sunset apply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assignment {
    /// The connection that the pods are to have. With `None` they keep the one that they have.
    connection: Option<PodConnection>,
    spared: Option<Spared>,
    remark: Option<Remark>,
    /// Whether the present Service has ever had a poll from the version.
    has_polled: bool,
}

impl Assignment {
    pub fn to(connection: &PodConnection) -> Self {
        Self {
            connection: Some(connection.clone()),
            ..Self::default()
        }
    }

    /// Keeps the version at its size, unless we have retired it: then it has no pods, and may go.
    pub fn left_alone(mut self, version: &Workload, remark: Remark) -> Self {
        if !version.is_retired() {
            self.spared = Some(Spared::AsItIs);
            self.remark = Some(remark);
        }
        self
    }

    /// Returns the assignment of a version whose earlier connection gave no answer. With
    /// `is_hosted`, the present connection leads to its Service too.
    pub fn unanswered(version: &Workload, is_hosted: bool) -> Self {
        if is_hosted {
            return Self::default();
        }
        Self::default().left_alone(version, Remark::OutOfSight)
    }

    /// Returns the assignment of a version whose earlier connection now leads to another Service.
    pub fn misled(version: &Workload, is_hosted: bool) -> Self {
        let mut assignment = Self::unanswered(version, is_hosted);
        if is_hosted {
            assignment.remark = Some(Remark::EditWithheld);
        }
        assignment
    }

    /// Spares the version while its own Service, which is not the present one, has a use for it.
    /// `scale_down` is the sunset's delay, and `None` in a deletion.
    pub fn on_another_service(
        mut self,
        version: &Workload,
        own: &EarlierConnection,
        now: Timestamp,
        scale_down: Option<SignedDuration>,
    ) -> Self {
        let Some(pinned) = own.pinned else {
            return self.left_alone(version, Remark::OutOfSight);
        };
        let live = &own.destination.live;
        let status = live.status_of(&version.build_id);
        // We route only on the present Service, so a deletion would wait for ever for that to change.
        let is_routed_to = status.takes_new_work() && scale_down.is_some();
        let drained_since = live
            .version(&version.build_id)
            .and_then(|live| live.drained_since);
        let is_early = drained_since
            .zip(scale_down)
            .is_some_and(|(since, delay)| now.duration_since(since) < delay);
        if pinned || is_routed_to || status == VersionStatus::Draining {
            self.spared = Some(Spared::Needed);
            self.remark = Some(Remark::OnAnotherService);
        } else if is_early || own.destination.may_poll_elsewhere(version) {
            return self.left_alone(version, Remark::OnAnotherService);
        }
        self
    }
}

/// The assignment of each of a worker's Deployments, with the message for its remark.
#[derive(Default)]
pub struct Assignments(BTreeMap<WorkloadId, (Assignment, Option<String>)>);

impl Assignments {
    pub fn insert(
        &mut self,
        worker: &Meta,
        version: &Workload,
        present: &Destination,
        mut assignment: Assignment,
    ) {
        assignment.has_polled = !matches!(
            present.live.status_of(&version.build_id),
            VersionStatus::NotRegistered | VersionStatus::Created
        );
        let message = assignment
            .remark
            .map(|remark| remark.message(version, &present.connection, worker.deleting));
        self.0.insert(version.id(), (assignment, message));
    }

    pub fn connection(&self, version: &Workload) -> Option<&PodConnection> {
        self.0.get(&version.id())?.0.connection.as_ref()
    }

    /// Tells the planner which versions need their connection updated, and which to spare.
    pub fn apply(&self, builds: &mut [Build], blueprint: Option<Blueprint<'_>>) {
        for build in builds {
            let workload = &build.workload;
            let assigned = blueprint.zip(self.connection(workload));
            let has_polled = (self.0.get(&workload.id())).is_some_and(|(it, _)| it.has_polled);
            let pods_connect =
                has_polled && (workload.pods == 0 || workload.progress.available > 0);
            build.connection_changed = workload.applied.connection.is_some()
                && assigned.is_some_and(|(blueprint, pods)| {
                    !blueprint.using(pods).suits(workload, pods_connect)
                });
            build.spared = self
                .0
                .get(&workload.id())
                .and_then(|(assignment, _)| assignment.spared);
        }
    }

    /// Writes the remarks into `status`, and returns a Warning for each worrying one that `before` lacks.
    pub fn explain(
        &self,
        before: &WorkerDeploymentStatus,
        status: &mut WorkerDeploymentStatus,
    ) -> Vec<Event> {
        let mut warnings = Vec::new();
        for report in status
            .target_version
            .iter_mut()
            .chain(&mut status.deprecated_versions)
        {
            let build_id = &report.build_id;
            let mut remarks = self.0.iter().filter(|(_, (_, message))| message.is_some());
            let remark = remarks.find(|(id, _)| id.build_id == *build_id);
            let Some((_, (assignment, Some(message)))) = remark else {
                continue;
            };
            let said = before
                .version(build_id)
                .and_then(|was| was.message.as_ref());
            if assignment.remark != Some(Remark::OnAnotherService) && said != Some(message) {
                warnings.push(Event::warning(
                    Reason::ServiceChanged,
                    format!("Build {build_id}. {message}"),
                ));
            }
            report.message = Some(message.clone());
        }
        warnings
    }
}

/// What the status says of a version that does not simply use the present connection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remark {
    OnAnotherService,
    /// The version's own Service cannot be asked, so the version keeps running.
    OutOfSight,
    /// The version's connection has been edited to lead to another Service.
    EditWithheld,
    Unknown,
}

impl Remark {
    /// In a deletion, a Deployment that is deleted by hand comes back, so the advice differs.
    fn message(self, version: &Workload, present: &str, deleting: bool) -> String {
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
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;
    use crate::workers::destination::tests::{destination, id, version};

    #[test]
    fn a_version_on_another_service_goes_once_it_has_drained_there() {
        use VersionStatus::*;
        let (hour, none) = (
            Some(SignedDuration::from_hours(1)),
            Some(SignedDuration::ZERO),
        );
        let cases = [
            (Draining, Some(false), None, Some(Spared::Needed)),
            (Drained, Some(true), none, Some(Spared::Needed)),
            (Current, Some(false), none, Some(Spared::Needed)),
            (Current, Some(false), None, None),
            (Drained, Some(false), hour, Some(Spared::AsItIs)),
            (Drained, None, none, Some(Spared::AsItIs)),
            (Drained, Some(false), none, None),
        ];
        let version = version("v1", "main", "b:1", Some("1"));
        for (status, pinned, delay, expected) in cases {
            let destination = destination(id("1"), &[("v1", status)]);
            let own = EarlierConnection {
                destination,
                pinned,
            };
            let assignment = Assignment::default().on_another_service(
                &version,
                &own,
                Timestamp::UNIX_EPOCH,
                delay,
            );
            assert_eq!(
                assignment.spared, expected,
                "{status:?} {pinned:?} {delay:?}"
            );
        }
    }

    #[test]
    fn a_version_is_spared_only_where_no_connection_shows_its_service() {
        let version = version("v1", "earlier", "a:1", None);
        for assign in [Assignment::unanswered, Assignment::misled] {
            assert_eq!(assign(&version, true).spared, None);
            assert_eq!(assign(&version, false).spared, Some(Spared::AsItIs));
        }
        assert_eq!(
            Assignment::misled(&version, true).remark,
            Some(Remark::EditWithheld)
        );
    }

    #[test]
    fn a_version_that_is_left_as_it_is_is_warned_of_once() {
        let (version, present) = (
            version("v1", "earlier", "a:1", None),
            destination(id("1"), &[]),
        );
        let report = json!({"buildID": "v1", "status": "NotRegistered"});
        let mut status: WorkerDeploymentStatus =
            from_value(json!({"deprecatedVersions": [report]})).unwrap();
        for (remark, warnings) in [
            (Remark::OnAnotherService, 0),
            (Remark::OutOfSight, 1),
            (Remark::OutOfSight, 0),
        ] {
            let mut assignments = Assignments::default();
            let assignment = Assignment::default().left_alone(&version, remark);
            assignments.insert(&Meta::default(), &version, &present, assignment);
            assert_eq!(
                assignments.explain(&status.clone(), &mut status).len(),
                warnings
            );
        }
    }
}
