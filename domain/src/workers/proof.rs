//! Which of the Deployments that carry a worker's labels are its versions. A label is no proof.

use std::cmp::Reverse;

use super::deployment::Workload;
use super::naming;
use super::status::WorkerDeploymentStatus;
use crate::event::Event;
use crate::reason::Reason;

/// The Deployments with one worker's labels, less those that are being deleted.
#[derive(Debug, Default, PartialEq)]
pub struct Labelled {
    /// The worker's versions, whoever owns them. A resource has at most one for each group of a
    /// build, so those lead to one UID.
    pub versions: Vec<Workload>,
    /// The names of the other labelled Deployments, which the operator leaves alone.
    pub look_alikes: Vec<String>,
}

impl Labelled {
    /// `owners` are the UIDs of the resources of this name, of either kind.
    pub fn sort(all: &[Workload], owners: &[&str], status: &WorkerDeploymentStatus) -> Self {
        let is_owned = |workload: &Workload| {
            let owner = workload.owner.as_deref();
            owner.is_some_and(|owner| owners.contains(&owner))
        };
        // A template's copy has its version's labels, and may itself be a Deployment.
        let is_copy = |workload: &Workload| {
            all.iter()
                .any(|version| workload.owner.as_ref() == Some(&version.uid))
        };
        let may_be_version = |workload: &Workload| {
            !workload.deleting && (is_owned(workload) || (workload.proven && !is_copy(workload)))
        };
        let rank = |workload: &Workload| {
            (
                is_owned(workload),
                is_in_status(workload, status),
                has_usual_name(workload),
                Reverse(workload.name.clone()),
            )
        };
        let displaces = |other: &Workload, workload: &Workload| {
            let between_twins = is_owned(workload) && other.owner != workload.owner;
            other.build_id == workload.build_id
                && other.group == workload.group
                && may_be_version(other)
                && !between_twins
                && rank(other) > rank(workload)
        };
        let mut sorted = Self::default();
        for workload in all.iter().filter(|workload| !workload.deleting) {
            if may_be_version(workload) && !all.iter().any(|other| displaces(other, workload)) {
                sorted.versions.push(workload.clone());
            } else if !is_copy(workload) {
                sorted.look_alikes.push(workload.name.clone());
            }
        }
        sorted
    }
}

fn is_in_status(workload: &Workload, status: &WorkerDeploymentStatus) -> bool {
    let mut recorded = status.versions().flat_map(|version| version.deployments());
    recorded.any(|deployment| deployment.uid == workload.uid)
}

fn has_usual_name(workload: &Workload) -> bool {
    naming::deployment_names(&workload.worker, &workload.id(), false).contains(&workload.name)
}

/// Returns a Warning for each look-alike that the status did not list before.
pub fn new_look_alikes(
    before: &WorkerDeploymentStatus,
    after: &WorkerDeploymentStatus,
) -> Vec<Event> {
    let is_new = |name: &&String| !before.ignored_deployments.contains(name);
    let warning = |name| {
        let message = format!(
            "Deployment {name} has this worker's labels, and is left alone: its selector and its \
             pods do not show that it is one of this worker's builds, or another Deployment runs \
             that build. If it is not meant to have the labels {} and {}, remove them.",
            naming::NAME_LABEL,
            naming::BUILD_LABEL
        );
        Event::warning(Reason::DeploymentIgnored, message)
    };
    let names = after.ignored_deployments.iter();
    names.filter(is_new).map(warning).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_build_has_one_deployment_and_the_rest_are_left_alone() {
        type Row = (&'static str, Option<&'static str>, bool);
        type Names = &'static [&'static str];
        let cases: [(&str, &[Row], Names, Names); 8] = [
            ("a label alone", &[("a", None, false)], &[], &["a"]),
            (
                "another's label",
                &[("a", Some("them"), false)],
                &[],
                &["a"],
            ),
            ("an orphan", &[("a", None, true)], &["a"], &[]),
            (
                "ours over a clone",
                &[("a", None, true), ("b", Some("us"), false)],
                &["b"],
                &["a"],
            ),
            (
                "the usual name",
                &[("a", None, true), ("app-v1", None, true)],
                &["app-v1"],
                &["a"],
            ),
            (
                "the one in the status",
                &[("app-v1", Some("us"), true), ("known", Some("us"), true)],
                &["known"],
                &["app-v1"],
            ),
            (
                "a template's copy",
                &[("a", Some("b"), true), ("b", None, true)],
                &["b"],
                &[],
            ),
            (
                "each twin's",
                &[("a", Some("twin"), true), ("b", Some("us"), true)],
                &["a", "b"],
                &[],
            ),
        ];
        let target = json!({"buildID": "v1", "status": "Current", "deployment": {"uid": "known"}});
        let status = from_value(json!({"targetVersion": target})).unwrap();
        for (rule, rows, versions, look_alikes) in cases {
            let workload = |(name, owner, proven): &Row| Workload {
                name: (*name).into(),
                uid: (*name).into(),
                worker: "app".into(),
                build_id: "v1".into(),
                owner: owner.map(str::to_owned),
                proven: *proven,
                ..Workload::default()
            };
            let all = Vec::from_iter(rows.iter().map(workload));
            let sorted = Labelled::sort(&all, &["us", "twin"], &status);
            let names = Vec::from_iter(sorted.versions.iter().map(|version| &*version.name));
            assert_eq!(names, versions, "{rule}");
            assert_eq!(sorted.look_alikes, look_alikes, "{rule}");
        }
    }
}
