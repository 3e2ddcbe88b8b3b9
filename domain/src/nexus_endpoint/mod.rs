//! NexusEndpoint: one Nexus endpoint of a Service.

mod spec;

use std::collections::BTreeSet;

pub(crate) use self::spec::{EndpointDetails, NexusEndpointSpec};
use crate::connection::cloud::{Phase, cloud_only};
use crate::connection::grant::Reach;
use crate::digest;
use crate::lifecycle::{
    self, Changes, Common, Evidence, Managed, ObjectStatus, Placement, incomparable,
};
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{Kind, Lookup, Meta, Resource};

/// Stands in for a description that is not JSON text, as when a codec encrypted it.
pub(crate) const UNREADABLE: &str = "(not readable as text)";

#[derive(Clone, Debug)]
pub struct NexusEndpoint;

pub(crate) type NexusEndpointStatus = ObjectStatus<EndpointDetails>;

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Worker {
        namespace: String,
        task_queue: String,
    },
    External {
        url: String,
    },
}

/// Returns a target's namespace, task queue and URL, each empty if the target has none.
fn parts(target: Option<&Target>) -> [&str; 3] {
    match target {
        Some(Target::Worker {
            namespace,
            task_queue,
        }) => [namespace, task_queue, ""],
        Some(Target::External { url }) => ["", "", url],
        None => ["", "", ""],
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct DesiredEndpoint {
    pub name: String,
    pub target: Target,
    /// `None` keeps the live description, and an empty string removes it.
    pub description: Option<String>,
    /// The callers are Cloud namespace IDs. `None` keeps the live callers.
    pub allowed_callers: Option<BTreeSet<String>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveEndpoint {
    pub id: String,
    /// An update must carry this version, so that it fails if the endpoint has changed.
    pub version: String,
    pub name: String,
    /// This is `None` if the target has a form that this release does not know.
    pub target: Option<Target>,
    /// This is empty if there is no description, and `None` if it is not readable as text.
    pub description: Option<String>,
    /// The callers are Cloud namespace IDs.
    pub allowed_callers: BTreeSet<String>,
    pub phase: Phase,
    /// The spec as the server encoded it, so that an update can keep what we do not know.
    pub encoded: Vec<u8>,
}

impl Kind for NexusEndpoint {
    const KIND: &'static str = "NexusEndpoint";
    const PLURAL: &'static str = "nexusendpoints";
    type Spec = NexusEndpointSpec;
    type Status = NexusEndpointStatus;

    fn lookups(resource: &Resource<Self>) -> Vec<Lookup> {
        lifecycle::lookups(resource)
    }
}

impl Managed for NexusEndpoint {
    const FINALIZER: &'static str = "temporal.simonemms.com/nexus-endpoint";
    const NOUN: &'static str = "Nexus endpoint";
    const TAKEN: Reason = Reason::EndpointTaken;
    const LIVES_IN_NAMESPACE: bool = false;
    type Details = EndpointDetails;
    type Desired = DesiredEndpoint;
    type Live = LiveEndpoint;

    fn common(spec: &NexusEndpointSpec) -> Common<'_> {
        Common {
            connection: &spec.connection_ref,
            namespace: spec
                .namespace_ref
                .as_ref()
                .map(|namespace| namespace.name.as_str()),
            temporal_namespace: spec.temporal_namespace.as_deref(),
            deletion_policy: spec.deletion_policy,
        }
    }

    fn object_name<'a>(_: &'a Meta, spec: &'a NexusEndpointSpec) -> &'a str {
        &spec.name
    }

    fn validate(spec: &NexusEndpointSpec) -> Result<(), Problem> {
        let common = Self::common(spec);
        target(spec, common.namespace.or(common.temporal_namespace)).map(drop)
    }

    fn reach(spec: &NexusEndpointSpec) -> Reach<'_> {
        Reach {
            endpoint: Some(&spec.name),
            url: spec.url.as_deref(),
            ..Reach::default()
        }
    }

    fn live_reach(live: &LiveEndpoint) -> Option<Reach<'_>> {
        let mut reach = Reach {
            endpoint: Some(&live.name),
            ..Reach::default()
        };
        match &live.target {
            Some(Target::Worker { namespace, .. }) => reach.temporal_namespace = Some(namespace),
            Some(Target::External { url }) => reach.url = Some(url),
            None => reach.is_unknown = true,
        }
        Some(reach)
    }

    fn desire(spec: &NexusEndpointSpec, placement: &Placement) -> Result<DesiredEndpoint, Problem> {
        if spec.url.is_some() && placement.service.cloud.is_some() {
            return Err(Problem::persistent(
                Reason::SelfHostedOnly,
                "An endpoint on Temporal Cloud cannot lead to a URL. Set namespaceRef and taskQueue instead.",
            ));
        }
        Ok(DesiredEndpoint {
            name: spec.name.clone(),
            target: target(spec, placement.temporal_namespace.as_deref())?,
            description: spec.description.clone(),
            allowed_callers: allowed_callers(spec, placement)?,
        })
    }

    fn compare(desired: &DesiredEndpoint, live: &LiveEndpoint) -> Result<Changes, Problem> {
        live.phase.require_active(Self::NOUN)?;
        let mut changes = Changes::default();
        let pairs = parts(live.target.as_ref())
            .into_iter()
            .zip(parts(Some(&desired.target)));
        for (field, (held, wanted)) in ["namespaceRef", "taskQueue", "url"].into_iter().zip(pairs) {
            changes.compare(field, held, Some(wanted));
        }
        compare_description(desired, live, &mut changes)?;
        changes.compare(
            "allowedCallerNamespaces",
            listed(&live.allowed_callers),
            desired.allowed_callers.as_ref().map(listed),
        );
        Ok(changes)
    }

    fn evidence(_: &NexusEndpointSpec, live: &LiveEndpoint) -> Evidence {
        let description = live.description.as_deref().unwrap_or(UNREADABLE);
        let fingerprint = fingerprint(
            live.target.as_ref(),
            description,
            Some(&live.allowed_callers),
        );
        Evidence::Likeness {
            fingerprint,
            id: Some(live.id.clone()),
        }
    }

    fn fingerprint(desired: &DesiredEndpoint) -> Option<String> {
        Some(fingerprint(
            Some(&desired.target),
            desired.description.as_deref().unwrap_or_default(),
            desired.allowed_callers.as_ref(),
        ))
    }

    fn details(live: &LiveEndpoint) -> EndpointDetails {
        EndpointDetails {
            endpoint_id: Some(live.id.clone()),
        }
    }
}

impl DesiredEndpoint {
    /// Returns what an update of `live` must write. A matching description keeps its bytes.
    pub fn over(&self, live: &LiveEndpoint) -> Self {
        let mut wanted = self.clone();
        wanted
            .description
            .take_if(|text| Some(&*text) == live.description.as_ref());
        wanted
    }
}

/// A description is a payload, so a codec may have encrypted it.
fn compare_description(
    desired: &DesiredEndpoint,
    live: &LiveEndpoint,
    changes: &mut Changes,
) -> Result<(), Problem> {
    let Some(wanted) = desired.description.as_deref() else {
        return Ok(());
    };
    if live.description.is_none() && !wanted.is_empty() {
        let remedy = "Omit it to keep what is there. To replace it with plain text, first clear it \
                      with description: \"\".";
        return Err(incomparable("description", remedy));
    }
    let held = live.description.as_deref().unwrap_or(UNREADABLE);
    let [held, wanted] = [held, wanted].map(|text| (!text.is_empty()).then_some(text));
    changes.compare_payload("description", held, wanted);
    Ok(())
}

fn target(spec: &NexusEndpointSpec, namespace: Option<&str>) -> Result<Target, Problem> {
    match (namespace, spec.task_queue.clone(), spec.url.clone()) {
        (Some(namespace), Some(task_queue), None) => Ok(Target::Worker {
            namespace: namespace.to_owned(),
            task_queue,
        }),
        (None, None, Some(url)) => Ok(Target::External { url }),
        _ => Err(Problem::until_changed(
            Reason::InvalidSpec,
            spec::ONE_TARGET,
        )),
    }
}

fn allowed_callers(
    spec: &NexusEndpointSpec,
    placement: &Placement,
) -> Result<Option<BTreeSet<String>>, Problem> {
    match (&spec.allowed_caller_namespaces, &placement.service.cloud) {
        (None, _) => Ok(None),
        (Some(_), None) => Err(cloud_only("allowedCallerNamespaces")),
        (Some(names), Some(account)) => Ok(Some(
            names
                .iter()
                .map(|name| account.namespace_id(name))
                .collect(),
        )),
    }
}

fn listed(ids: &BTreeSet<String>) -> String {
    Vec::from_iter(ids.iter().map(String::as_str)).join(", ")
}

fn fingerprint(
    target: Option<&Target>,
    description: &str,
    callers: Option<&BTreeSet<String>>,
) -> String {
    let [namespace, task_queue, url] = parts(target);
    let mut parts = vec![namespace, task_queue, url, description];
    parts.extend(callers.into_iter().flatten().map(String::as_str));
    digest::of_parts(&parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn worker(task_queue: &str) -> Target {
        Target::Worker {
            namespace: "orders".into(),
            task_queue: task_queue.into(),
        }
    }

    fn desired(target: Target, description: Option<&str>) -> DesiredEndpoint {
        DesiredEndpoint {
            name: "e".into(),
            target,
            description: description.map(str::to_owned),
            allowed_callers: None,
        }
    }

    fn live(description: Option<&str>) -> LiveEndpoint {
        let description = description.map(str::to_owned);
        LiveEndpoint {
            target: Some(worker("q")),
            description,
            ..Default::default()
        }
    }

    #[test]
    fn the_target_is_always_managed_and_the_description_if_declared() {
        let external = Target::External {
            url: "https://example.com".into(),
        };
        let cases = [
            (desired(worker("q"), None), Some("kept"), ""),
            (desired(worker("q"), None), None, ""),
            (desired(worker("q"), Some("")), Some(""), ""),
            (desired(worker("q"), Some("")), Some("old"), "description"),
            (desired(worker("q"), Some("")), None, "description"),
            (desired(worker("r"), None), Some(""), "taskQueue"),
            (
                desired(external, None),
                Some(""),
                "namespaceRef, taskQueue, url",
            ),
        ];
        for (desired, held, drift) in cases {
            let changes = NexusEndpoint::compare(&desired, &live(held)).unwrap();
            assert_eq!(changes.fields(), drift, "{desired:?} against {held:?}");
        }
    }

    #[test]
    fn a_description_is_never_shown_rewritten_or_written_over_unread() {
        let declared = desired(worker("r"), Some("new"));
        let changes = NexusEndpoint::compare(&declared, &live(Some("private"))).unwrap();
        assert!(!format!("{changes:?}").contains("private"), "{changes:?}");
        assert_eq!(declared.over(&live(Some("old"))), declared);
        assert_eq!(declared.over(&live(Some("new"))).description, None);
        let refusal = NexusEndpoint::compare(&declared, &live(None)).unwrap_err();
        assert_eq!(refusal.reason, Reason::PayloadUnreadable);
    }

    #[test]
    fn what_we_sent_is_told_from_what_someone_else_made() {
        let sent = NexusEndpoint::fingerprint(&desired(worker("q"), None)).unwrap();
        assert_eq!(
            sent, "214a35d09e1b42e4eefe7196b4e1e58d",
            "it is stored in statuses"
        );
        let looks_sent = |description| {
            let evidence = NexusEndpoint::evidence(&Default::default(), &live(description));
            matches!(evidence, Evidence::Likeness { fingerprint, .. } if fingerprint == sent)
        };
        assert_eq!(
            [Some(""), Some("theirs"), None].map(looks_sent),
            [true, false, false]
        );
    }

    #[test]
    fn callers_are_a_set_of_ids_and_are_never_ignored() {
        let spec = NexusEndpointSpec {
            task_queue: Some("q".into()),
            allowed_caller_namespaces: Some(vec!["b.a1".into(), "a".into(), "b".into()]),
            ..Default::default()
        };
        let mut placement = Placement {
            temporal_namespace: Some("orders".into()),
            ..Default::default()
        };
        assert_eq!(
            NexusEndpoint::desire(&spec, &placement)
                .unwrap_err()
                .reason
                .as_str(),
            "CloudOnly"
        );

        placement.service.cloud = Some(crate::connection::cloud::Account("a1".into()));
        let desired = NexusEndpoint::desire(&spec, &placement).unwrap();
        let changes = NexusEndpoint::compare(&desired, &live(None)).unwrap();
        assert_eq!(changes.fields(), "allowedCallerNamespaces");
        assert_eq!(changes.0[0].to, "a.a1, b.a1");
    }

    #[test]
    fn a_stored_spec_needs_exactly_one_target() {
        let url = NexusEndpointSpec {
            url: Some("https://example.com".into()),
            ..Default::default()
        };
        assert_eq!(NexusEndpoint::validate(&url), Ok(()));
        let both = NexusEndpointSpec {
            task_queue: Some("q".into()),
            ..url
        };
        for spec in [both, NexusEndpointSpec::default()] {
            assert_eq!(
                NexusEndpoint::validate(&spec).unwrap_err().reason,
                Reason::InvalidSpec
            );
        }
    }
}
