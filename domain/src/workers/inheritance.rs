//! What a worker keeps of a takeover: which templates its inherited builds run, and whose claim on
//! the routing it may replace. Both are annotations on the worker, so that they outlive any
//! Deployment and the status.

use std::collections::BTreeMap;

use serde_json::json;

use super::deployment::Workload;
use super::desired::DesiredWorker;
use super::live::LiveDeployment;
use super::naming;
use super::status::{VersionReport, WorkerDeploymentStatus};
use super::takeover::is_worker_controller;
use crate::resource::Meta;

/// Holds the [`Links`], as a JSON object.
pub const LINKS: &str = "temporal.io/inherited-builds";
/// Holds the worker controller's manager identity. It is empty once there is none to replace.
pub const MANAGER: &str = "temporal.io/inherited-manager";

/// The inherited build that runs each template, by the template's hash. A link is never judged again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Links(BTreeMap<String, String>);

impl Links {
    /// Returns the links in the worker's annotation. A user can edit it, so whatever is not a link
    /// is left out.
    pub fn recorded(worker: &Meta) -> Self {
        let text = worker.annotations.get(LINKS).map_or("", String::as_str);
        let mut links: BTreeMap<String, String> = serde_json::from_str(text).unwrap_or_default();
        links.retain(|_, build_id| naming::is_build_id(build_id));
        Self(links)
    }

    /// Returns the recorded links, and those that the Deployments show.
    pub fn of(worker: &Meta, desired: &DesiredWorker, versions: &[Workload]) -> Self {
        Self::with_match(worker, desired, versions, None)
    }

    /// Like `of`, with a link to the version that was just found to run the present template.
    pub fn with_match(
        worker: &Meta,
        desired: &DesiredWorker,
        versions: &[Workload],
        matched: Option<&Workload>,
    ) -> Self {
        let mut links = Self::recorded(worker);
        if let Some(version) = matched {
            links.add(&desired.template_hash, &version.build_id);
        }
        for version in versions.iter().filter(|version| can_be_linked(version)) {
            if let Some(hash) = &version.applied.template {
                links.add(hash, &version.build_id);
            }
        }
        // Under a custom ID, another template replaces the pods, and so ends the build's links.
        if let Some(custom) = desired.custom_build_id
            && links.build_for(desired) != Some(custom)
        {
            links.0.retain(|_, build_id| build_id != custom);
        }
        links
    }

    fn add(&mut self, template_hash: &str, build_id: &str) {
        let link = self.0.entry(template_hash.into());
        link.or_insert_with(|| build_id.into());
    }

    pub fn build_for(&self, desired: &DesiredWorker) -> Option<&str> {
        self.0.get(&desired.template_hash).map(String::as_str)
    }

    pub fn leads_to(&self, build_id: &str) -> bool {
        self.0.values().any(|linked| linked == build_id)
    }

    /// Returns the build to roll out.
    pub fn target(&self, desired: &DesiredWorker) -> String {
        // A link leads to pods that read no copies.
        if !desired.configuration.is_empty() {
            return (desired.configuration).build_id(desired.derived_build_id());
        }
        let known = desired.custom_build_id.or(self.build_for(desired));
        known.map_or_else(|| desired.derived_build_id(), str::to_owned)
    }

    /// Returns the annotation's value, or `None` if there is no link.
    pub fn encode(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| json!(self.0).to_string())
    }
}

/// One group of a build does not show what the whole build runs.
fn can_be_linked(version: &Workload) -> bool {
    version.inherited && version.group.is_none()
}

/// Returns the inherited builds to compare with the template, in the order of preference. There are
/// none if the template's hash already names a build.
pub fn candidates<'a>(
    worker: &Meta,
    desired: &DesiredWorker,
    status: &WorkerDeploymentStatus,
    versions: &'a [Workload],
) -> Vec<&'a Workload> {
    if desired.group(None).is_none() {
        return Vec::new();
    }
    let mut found = Vec::from_iter(versions.iter().filter(|version| can_be_linked(version)));
    let links = Links::of(worker, desired, versions);
    let target = links.target(desired);
    let is_linked = links.build_for(desired) == Some(&target);
    // A build of ours that was given back and taken over again is inherited like any other.
    let is_ours = match versions.iter().find(|version| version.build_id == target) {
        Some(version) => !version.inherited,
        None => status.version(&target).is_some(),
    };
    // The worker controller's pods read no copies, so they never run a build that has any.
    if is_linked || is_ours || !desired.configuration.is_empty() {
        return Vec::new();
    }
    if desired.custom_build_id.is_some() {
        found.retain(|version| version.build_id == target && !version.runs(desired));
    }
    // Several builds can match one template, and the status tells which was meant.
    found.sort_by_key(|version| {
        let is_not = |report: &Option<VersionReport>| {
            report.as_ref().map(|report| &report.build_id) != Some(&version.build_id)
        };
        (
            is_not(&status.target_version),
            is_not(&status.current_version),
        )
    });
    found
}

/// Whether `version` may be the target that the worker controller left, and was never compared.
/// Passing over it without a verdict could roll out, or restart, a worker that has not changed.
pub fn needs_a_verdict(version: &Workload, status: &WorkerDeploymentStatus) -> bool {
    let target = status.target_version.as_ref();
    version.applied.template.is_none()
        && target.is_none_or(|target| target.build_id == version.build_id)
}

/// Returns what the annotation [`MANAGER`] should hold. The worker controller's identity is taken
/// from the first read after a takeover, and one that appears later may be another cluster's.
pub fn manager<'a>(
    worker: &'a Meta,
    versions: &[Workload],
    live: Option<&'a LiveDeployment>,
) -> Option<&'a str> {
    let recorded = worker.annotations.get(MANAGER).map(String::as_str);
    let Some(live) = live else {
        return recorded;
    };
    let has_inherited =
        versions.iter().any(|version| version.inherited) || worker.annotations.contains_key(LINKS);
    if recorded.is_none() && !has_inherited {
        return None;
    }
    let is_replaceable =
        is_worker_controller(&live.manager) && recorded.is_none_or(|known| known == live.manager);
    Some(if is_replaceable { &live.manager } else { "" })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value};

    use super::*;
    use crate::workers::fixtures::spec;

    fn annotated(name: &str, value: Option<&str>) -> Meta {
        Meta {
            annotations: BTreeMap::from_iter(value.map(|value| (name.into(), value.into()))),
            ..Meta::default()
        }
    }

    fn version(build_id: &str, inherited: bool, template: Option<&str>) -> Workload {
        let mut version = Workload {
            build_id: build_id.into(),
            inherited,
            ..Workload::default()
        };
        version.applied.template = template.map(str::to_owned);
        version
    }

    #[test]
    fn a_link_is_a_stored_format_that_outlives_its_deployment() {
        let spec = spec(json!({}));
        let desired = DesiredWorker::of("a", &spec).unwrap();
        let (hash, derived) = (&*desired.template_hash, desired.derived_build_id());
        let links = |note: Option<&str>, versions: &[Workload]| {
            let worker = annotated("temporal.io/inherited-builds", note);
            Links::of(&worker, &desired, versions)
        };
        let note = links(None, &[version("theirs", true, Some(hash))]).encode();
        assert_eq!(note, Some(format!(r#"{{"{hash}":"theirs"}}"#)));
        assert_eq!(links(note.as_deref(), &[]).target(&desired), "theirs");

        let no_label = json!({hash: "a b"}).to_string();
        for unlinked in [
            links(None, &[version("theirs", true, Some("another"))]),
            links(None, &[version("ours", false, Some(hash))]),
            links(Some("{"), &[]),
            links(Some(&no_label), &[]),
        ] {
            assert_eq!(unlinked.target(&desired), derived);
        }
    }

    #[test]
    fn a_build_that_is_changed_in_place_loses_its_links() {
        let mut spec = spec(json!({}));
        spec.worker_options.unsafe_custom_build_id = Some("one".into());
        let desired = DesiredWorker::of("a", &spec).unwrap();
        let worker = annotated(LINKS, Some(r#"{"old": "one", "older": "zero"}"#));
        let links = Links::of(&worker, &desired, &[version("one", true, Some("old"))]);
        assert!(!links.leads_to("one") && links.leads_to("zero"));
    }

    #[test]
    fn inherited_builds_are_compared_only_while_the_hash_names_no_build() {
        let spec = spec(json!({}));
        let desired = DesiredWorker::of("a", &spec).unwrap();
        let (hash, derived) = (&*desired.template_hash, &*desired.derived_build_id());
        let report = |build_id: &str| json!({"buildID": build_id, "status": "Inactive"});
        let compared = |status: Value, further: Option<Workload>| {
            let inherited = ["a", "b", "c"].map(|id| version(id, true, None));
            let versions = Vec::from_iter(inherited.into_iter().chain(further));
            let status = from_value(status).unwrap();
            let found = candidates(&Meta::default(), &desired, &status, &versions);
            String::from_iter(found.iter().map(|version| &*version.build_id))
        };
        let theirs = json!({"targetVersion": report("c"), "currentVersion": report("b")});
        assert_eq!(compared(theirs.clone(), None), "cba");
        let given_back = Some(version(derived, true, None));
        assert_eq!(compared(theirs, given_back), format!("cba{derived}"));
        assert_eq!(
            compared(json!({"targetVersion": report(derived)}), None),
            ""
        );
        assert_eq!(compared(json!({}), Some(version(derived, false, None))), "");
        assert_eq!(
            compared(json!({}), Some(version("d", true, Some(hash)))),
            ""
        );
    }

    #[test]
    fn only_the_identity_that_was_found_at_the_takeover_may_be_replaced() {
        let (old, other) = ("worker-controller/old", "worker-controller/other");
        let cases = [
            ("no takeover", None, false, Some(old), None),
            ("the first read", None, true, Some(old), Some(old)),
            ("a person", None, true, Some("on-call"), Some("")),
            ("no Deployment", Some(old), false, Some(old), Some(old)),
            ("nothing to read", Some(old), true, None, Some(old)),
            ("another cluster", Some(old), true, Some(other), Some("")),
            ("a later claim", Some(""), true, Some(old), Some("")),
            ("an edit", Some("on-call"), true, Some("on-call"), Some("")),
        ];
        for (rule, recorded, inherited, holder, expected) in cases {
            let worker = annotated("temporal.io/inherited-manager", recorded);
            let live = holder.map(|holder| LiveDeployment {
                manager: holder.into(),
                ..LiveDeployment::default()
            });
            let found = manager(&worker, &[version("v1", inherited, None)], live.as_ref());
            assert_eq!(found, expected, "{rule}");
        }
    }
}
