//! Manifests for what a Service holds. Each is put through the operator's own comparison, and is
//! left out unless applying it would change nothing.

mod specs;

use std::collections::BTreeMap;

use serde::Serialize;

use crate::connection::{Connection, ConnectionSpec, ServiceFacts};
use crate::lifecycle::{DeletionPolicy, Evidence, Managed, Marker, Placement};
use crate::names::{child_names, resource_name};
use crate::namespace::{LiveNamespace, Namespace, NamespaceSpec};
use crate::nexus_endpoint::{LiveEndpoint, NexusEndpoint, NexusEndpointSpec, Target};
use crate::resource::{Kind, LocalRef};
use crate::schedule::{LiveSchedule, Schedule, ScheduleSpec, UNREADABLE_FIELDS};
use crate::search_attribute::{Attributes, LiveAttribute, SearchAttribute, SearchAttributeSpec};

/// Whatever happens to the manifests, what was there before them stays.
const DELETION_POLICY: DeletionPolicy = DeletionPolicy::Orphan;

pub fn is_system_namespace(name: &str) -> bool {
    name == "temporal-system"
}

#[derive(Clone, Debug, Default)]
pub struct Holdings {
    pub service: ServiceFacts,
    pub namespaces: Vec<HeldNamespace>,
    pub endpoints: Vec<LiveEndpoint>,
    /// Only some namespaces were asked for, and so only the endpoints that lead to them.
    pub partial: bool,
}

#[derive(Clone, Debug, Default)]
pub struct HeldNamespace {
    pub live: LiveNamespace,
    pub attributes: Attributes,
    pub schedules: BTreeMap<String, LiveSchedule>,
    /// The schedules that Temporal refused to describe, each with the cause.
    pub undescribed: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    api_version: String,
    kind: &'static str,
    metadata: Metadata,
    spec: Spec,
}

#[derive(Clone, Debug, Serialize)]
struct Metadata {
    name: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    annotations: BTreeMap<&'static str, String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Spec {
    Connection(Box<ConnectionSpec>),
    Namespace(Box<NamespaceSpec>),
    Attribute(Box<SearchAttributeSpec>),
    Endpoint(Box<NexusEndpointSpec>),
    Schedule(Box<ScheduleSpec>),
}

impl Manifest {
    fn new<K: Kind>(name: &str, spec: Spec) -> Self {
        Self {
            api_version: format!("{}/{}", K::GROUP, K::VERSION),
            kind: K::KIND,
            metadata: Metadata {
                name: name.to_owned(),
                annotations: BTreeMap::new(),
            },
            spec,
        }
    }
}

fn named(name: &str) -> LocalRef {
    LocalRef {
        name: name.to_owned(),
    }
}

#[derive(Debug, Default)]
pub struct Export {
    /// The Connection, each namespace with its attributes and schedules, then the endpoints.
    pub manifests: Vec<Manifest>,
    pub warnings: Vec<String>,
}

/// Says why the API server would refuse a manifest.
pub type Admission<'a> = &'a dyn Fn(&Manifest) -> Result<(), String>;

pub fn export(
    connection: &str,
    spec: ConnectionSpec,
    mut holdings: Holdings,
    admit: Admission,
) -> Export {
    let manifests = vec![Manifest::new::<Connection>(
        connection,
        Spec::Connection(spec.into()),
    )];
    let mut writer = Writer {
        export: Export {
            manifests,
            warnings: Vec::new(),
        },
        connection: named(connection),
        service: &holdings.service,
        namespaces: BTreeMap::new(),
        admit,
    };
    holdings
        .namespaces
        .sort_by(|a, b| a.live.name.cmp(&b.live.name));
    holdings.endpoints.sort_by(|a, b| a.name.cmp(&b.name));
    for held in &holdings.namespaces {
        writer.namespace(held);
    }
    for live in holdings
        .endpoints
        .iter()
        .filter(|live| !live.name.starts_with("__temporal"))
    {
        writer.endpoint(live, holdings.partial);
    }
    writer.export
}

struct Writer<'a> {
    export: Export,
    connection: LocalRef,
    service: &'a ServiceFacts,
    /// The resource of each namespace that was written.
    namespaces: BTreeMap<String, LocalRef>,
    admit: Admission<'a>,
}

impl Writer<'_> {
    fn namespace(&mut self, held: &HeldNamespace) {
        let name = resource_name(&held.live.name);
        let spec = NamespaceSpec {
            connection_ref: self.connection.clone(),
            deletion_policy: DELETION_POLICY,
            ..specs::namespace(&held.live, &name)
        };
        let placement = self.placement(&held.live.name, None);
        if self.add::<Namespace>(&name, &placement, Ok(spec), &held.live, Spec::Namespace) {
            self.attributes(held, &name);
            self.schedules(held, &name);
            self.namespaces.insert(held.live.name.clone(), named(&name));
        }
    }

    fn attributes(&mut self, held: &HeldNamespace, parent: &str) {
        let names = child_names(parent, held.attributes.keys());
        for ((name, live), resource) in held.attributes.iter().zip(names.values()) {
            let spec = live
                .ok_or("its type is unknown to this release".to_owned())
                .map(|kind| SearchAttributeSpec {
                    connection_ref: self.connection.clone(),
                    namespace_ref: named(parent),
                    name: name.clone(),
                    kind,
                    deletion_policy: DELETION_POLICY,
                });
            let placement = self.placement(name, Some(&held.live.name));
            let live = LiveAttribute {
                kind: *live,
                namespace_instance: held.live.instance.clone(),
            };
            self.add::<SearchAttribute>(resource, &placement, spec, &live, Spec::Attribute);
        }
    }

    fn schedules(&mut self, held: &HeldNamespace, parent: &str) {
        // One that cannot be described still counts, so that the others keep their names.
        let ids = held.schedules.keys().chain(held.undescribed.keys());
        for (id, resource) in child_names(parent, ids) {
            let placement = self.placement(id, Some(&held.live.name));
            let object = format!("{} {}", Schedule::NOUN, placement.object_id::<Schedule>());
            let Some(live) = held.schedules.get(id) else {
                let causes = held.undescribed.get(id);
                self.export
                    .warnings
                    .extend(causes.map(|cause| left_out(&object, cause)));
                continue;
            };
            let spec = live.to_spec(id, &held.attributes).map(|spec| ScheduleSpec {
                connection_ref: self.connection.clone(),
                namespace_ref: named(parent),
                deletion_policy: DELETION_POLICY,
                ..spec
            });
            if self.add::<Schedule>(&resource, &placement, spec, live, Spec::Schedule) {
                self.annotate_last(&object, live);
            }
        }
    }

    /// Without these annotations, the manifest would one day make the schedule again with no limit
    /// or no input.
    fn annotate_last(&mut self, object: &str, live: &LiveSchedule) {
        let annotations = live.export_annotations();
        if let Some(fields) = annotations.get(UNREADABLE_FIELDS) {
            self.export.warnings.push(format!(
                "The manifest of the {object} omits what is encrypted or not plain JSON in {fields}. Temporal keeps that as it is."
            ));
        }
        if let Some(manifest) = self.export.manifests.last_mut() {
            manifest.metadata.annotations = annotations;
        }
    }

    fn endpoint(&mut self, live: &LiveEndpoint, partial: bool) {
        let target = match &live.target {
            Some(Target::Worker { namespace, .. }) => Some(namespace.as_str()),
            _ => None,
        };
        let namespace_ref = target
            .and_then(|namespace| self.namespaces.get(namespace))
            .cloned();
        let spec = match (target, namespace_ref) {
            (_, None) if partial => return,
            (Some(namespace), None) => Err(format!(
                "it leads to the namespace {namespace:?}, which is not exported"
            )),
            (_, namespace_ref) => Ok(NexusEndpointSpec {
                connection_ref: self.connection.clone(),
                namespace_ref,
                deletion_policy: DELETION_POLICY,
                ..specs::endpoint(live, self.service)
            }),
        };
        let placement = self.placement(&live.name, target);
        self.add::<NexusEndpoint>(
            &resource_name(&live.name),
            &placement,
            spec,
            live,
            Spec::Endpoint,
        );
    }

    fn placement(&self, name: &str, namespace: Option<&str>) -> Placement {
        Placement {
            name: name.to_owned(),
            temporal_namespace: namespace.map(str::to_owned),
            marker: Marker::default(),
            service: self.service.clone(),
        }
    }

    /// Returns whether it was written.
    fn add<K: Managed>(
        &mut self,
        name: &str,
        placement: &Placement,
        spec: Result<K::Spec, String>,
        live: &K::Live,
        wrap: fn(Box<K::Spec>) -> Spec,
    ) -> bool {
        let object = format!("{} {}", K::NOUN, placement.object_id::<K>());
        let checked = spec.and_then(|spec| {
            check_faithful::<K>(&spec, placement, live)?;
            let evidence = K::evidence(&spec, live);
            let manifest = Manifest::new::<K>(name, wrap(spec.into()));
            (self.admit)(&manifest)
                .map_err(|cause| format!("a manifest cannot hold it: {cause}"))?;
            Ok((manifest, evidence))
        });
        let Export {
            manifests,
            warnings,
        } = &mut self.export;
        match checked {
            Ok((manifest, evidence)) => {
                manifests.push(manifest);
                if let Evidence::Marker(Marker { uid: Some(uid), .. }) = evidence {
                    warnings.push(format!(
                        "The {object} was made by a resource (UID {uid}). Any other that declares it reports OwnershipConflict."
                    ));
                }
                true
            }
            Err(cause) => {
                warnings.push(left_out(&object, &cause));
                false
            }
        }
    }
}

fn left_out(object: &str, cause: &str) -> String {
    format!("Left out the {object}: {}.", cause.trim_end_matches('.'))
}

fn check_faithful<K: Managed>(
    spec: &K::Spec,
    placement: &Placement,
    live: &K::Live,
) -> Result<(), String> {
    let desired = K::validate(spec).and_then(|()| K::desire(spec, placement));
    let desired =
        desired.map_err(|problem| format!("a manifest cannot hold it: {}", problem.message))?;
    match K::compare(&desired, live).map_err(|problem| problem.message)? {
        changes if changes.is_empty() => Ok(()),
        changes => Err(format!(
            "applying a manifest would change its {}",
            changes.fields()
        )),
    }
}

#[cfg(test)]
mod tests;
