//! Manifests for what a Service holds. Each is put through the operator's own comparison, and is
//! left out unless applying it would change nothing.

mod connection;
mod files;
mod kinds;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

pub use self::connection::ConnectionExport;
pub use self::files::file_name;
use crate::connection::ServiceFacts;
use crate::connection::grant::SharedRef;
use crate::lifecycle::{Evidence, Managed, Marker, Placement};
use crate::names::{child_names, resource_name};
use crate::namespace::{LiveNamespace, Namespace};
use crate::resource::{Kind, LocalRef};
use crate::schedule::UNREADABLE_FIELDS;
use crate::search_attribute::{Attributes, LiveAttribute, SearchAttribute};

pub trait Exportable: Managed {
    /// Returns the spec that declares the object, or why no spec can.
    fn to_spec(live: &Self::Live, origin: &Origin) -> Result<Self::Spec, String>;

    /// Returns the namespace that an object of the whole Service leads to.
    fn target_namespace(_: &Self::Live) -> Option<&str> {
        None
    }

    /// Names what the object has and its spec does not declare.
    fn omissions(_: &Self::Live, _: &Self::Spec) -> Vec<&'static str> {
        Vec::new()
    }

    /// Annotations record what a spec cannot declare.
    fn annotations(_: &Self::Live) -> Annotations {
        Annotations::new()
    }
}

pub(crate) type Annotations = BTreeMap<&'static str, String>;

/// The objects of one kind, by name. An error says why Temporal refused to describe one.
pub type Objects<K> = BTreeMap<String, Result<<K as Managed>::Live, String>>;

/// The namespace whose objects are being exported.
#[derive(Debug, Default)]
pub struct Parent {
    pub live: LiveNamespace,
    pub attributes: Attributes,
}

impl Parent {
    pub fn live_attributes(&self) -> Objects<SearchAttribute> {
        let live = |kind| LiveAttribute {
            kind,
            namespace_instance: self.live.instance.clone(),
        };
        let attributes = self.attributes.iter();
        attributes
            .map(|(name, kind)| (name.clone(), Ok(live(*kind))))
            .collect()
    }
}

/// Says where an object is, and what its manifest refers to.
#[derive(Debug)]
pub struct Origin<'a> {
    /// This is the object's name in Temporal.
    pub name: &'a str,
    pub namespace: Option<&'a str>,
    /// The namespace has these search attributes.
    pub attributes: &'a Attributes,
    pub connection_ref: SharedRef,
    pub service: &'a ServiceFacts,
}

impl Origin<'_> {
    fn namespace_ref(&self) -> Option<LocalRef> {
        let name = resource_name(self.namespace?);
        (self.connection_ref.namespace.is_none()).then_some(LocalRef { name })
    }

    /// A team that shares a Connection uses its Temporal namespaces without owning them.
    fn temporal_namespace(&self) -> Option<String> {
        let is_shared = self.connection_ref.namespace.is_some();
        self.namespace.filter(|_| is_shared).map(str::to_owned)
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase", bound = "")]
pub struct Manifest<K: Kind> {
    api_version: String,
    kind: &'static str,
    metadata: Metadata,
    spec: K::Spec,
}

#[derive(Debug, Serialize)]
struct Metadata {
    name: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    annotations: Annotations,
}

impl<K: Kind> Manifest<K> {
    fn new(name: &str, annotations: Annotations, spec: K::Spec) -> Self {
        let name = name.to_owned();
        Self {
            api_version: format!("{}/{}", K::GROUP, K::VERSION),
            kind: K::KIND,
            metadata: Metadata { name, annotations },
            spec,
        }
    }
}

pub trait Printer {
    /// Returns the manifest's text, or why the API server would refuse it.
    fn print<K: Kind>(&self, manifest: &Manifest<K>) -> Result<String, String>;
}

#[derive(Debug, Default)]
pub struct Export {
    pub manifests: Vec<String>,
    /// The name of a file for each of the manifests, in their order.
    pub files: Vec<String>,
    pub warnings: Vec<String>,
    /// The Temporal namespaces with these names have a manifest.
    pub namespaces: BTreeSet<String>,
}

impl Extend<Self> for Export {
    fn extend<I: IntoIterator<Item = Self>>(&mut self, parts: I) {
        for part in parts {
            self.manifests.extend(part.manifests);
            self.files.extend(part.files);
            self.warnings.extend(part.warnings);
            self.namespaces.extend(part.namespaces);
        }
    }
}

/// Reads the names that were given for `--namespace`. On Cloud, a name may end in its account's ID.
pub fn chosen_namespaces<'a>(given: &'a [String], service: &ServiceFacts) -> BTreeSet<&'a str> {
    let name = |given: &'a String| match &service.cloud {
        Some(account) => account.namespace_name(given),
        None => given.as_str(),
    };
    given
        .iter()
        .filter(|name| !name.is_empty())
        .map(name)
        .collect()
}

pub struct Exporter<'a, P> {
    /// Every manifest refers to the Connection of this name.
    pub connection: &'a str,
    /// The Kubernetes namespace of a Connection that is shared by a grant.
    pub connection_namespace: Option<&'a str>,
    pub service: &'a ServiceFacts,
    /// Only some namespaces were asked for, and so only the objects that lead to them.
    pub partial: bool,
    pub printer: &'a P,
}

impl<P: Printer> Exporter<'_, P> {
    /// Returns whether the namespace has a manifest, without which its objects can have none.
    pub fn add_namespace(&self, export: &mut Export, parent: &Parent) -> bool {
        let name = &parent.live.name;
        let origin = self.origin(name, None, &parent.attributes);
        let added = self.add::<Namespace>(export, &resource_name(name), &origin, Ok(&parent.live));
        if added {
            export.namespaces.insert(name.clone());
        }
        added
    }

    pub fn add_children<K: Exportable>(
        &self,
        export: &mut Export,
        parent: &Parent,
        objects: &Objects<K>,
    ) {
        let namespace = parent.live.name.as_str();
        let resources = child_names(&resource_name(namespace), objects.keys());
        for ((name, live), resource) in objects.iter().zip(resources.values()) {
            let origin = self.origin(name, Some(namespace), &parent.attributes);
            self.add::<K>(
                export,
                resource,
                &origin,
                live.as_ref().map_err(String::clone),
            );
        }
    }

    /// Adds objects that belong to the whole Service. The namespaces must have been added.
    pub fn add_shared<K: Exportable>(&self, export: &mut Export, objects: &Objects<K>) {
        let no_attributes = Attributes::new();
        for (name, live) in objects {
            let target = live.as_ref().ok().and_then(K::target_namespace);
            let has_target = target.is_some_and(|target| export.namespaces.contains(target));
            let live = match target {
                _ if self.partial && !has_target => continue,
                Some(target) if !has_target => Err(format!(
                    "it leads to the namespace {target:?}, which is not exported"
                )),
                _ => live.as_ref().map_err(String::clone),
            };
            let origin = self.origin(name, target, &no_attributes);
            self.add::<K>(export, &resource_name(name), &origin, live);
        }
    }

    fn origin<'a>(
        &'a self,
        name: &'a str,
        namespace: Option<&'a str>,
        attributes: &'a Attributes,
    ) -> Origin<'a> {
        Origin {
            name,
            namespace,
            attributes,
            connection_ref: SharedRef {
                namespace: self.connection_namespace.map(str::to_owned),
                name: self.connection.to_owned(),
            },
            service: self.service,
        }
    }

    /// Returns whether the object got a manifest. If it did not, a warning says why.
    fn add<K: Exportable>(
        &self,
        export: &mut Export,
        resource: &str,
        origin: &Origin,
        live: Result<&K::Live, String>,
    ) -> bool {
        // A shared Connection's namespaces are its owner's to declare.
        if self.connection_namespace.is_some() && K::KIND == crate::lifecycle::NAMESPACE_KIND {
            return true;
        }
        let placement = Placement {
            name: origin.name.to_owned(),
            temporal_namespace: origin.namespace.map(str::to_owned),
            marker: Marker::default(),
            service: self.service.clone(),
        };
        let object = format!("{} {}", K::NOUN, placement.object_id::<K>());
        let added = live.and_then(|live| {
            let manifest = Manifest::<K>::new(resource, K::annotations(live), K::to_spec(live, origin)?);
            check_faithful::<K>(&manifest.spec, &placement, live)?;
            let text = self.printer.print(&manifest);
            export.manifests.push(text.map_err(|cause| format!("a manifest cannot hold it: {cause}"))?);
            export.files.push(file_name(K::KIND, resource));
            let omitted = K::omissions(live, &manifest.spec).join(", ");
            if !omitted.is_empty() {
                export.warnings.push(format!(
                    "The manifest of the {object} does not declare its {omitted}. Temporal keeps that as it is."
                ));
            }
            if let Evidence::Marker(Marker { uid: Some(uid), .. }) = K::evidence(&manifest.spec, live) {
                export.warnings.push(format!(
                    "The {object} was made by a resource (UID {uid}). Any other that declares it reports OwnershipConflict."
                ));
            }
            if let Some(fields) = manifest.metadata.annotations.get(UNREADABLE_FIELDS) {
                export.warnings.push(format!(
                    "The manifest of the {object} omits what is encrypted or not plain JSON in {fields}. Temporal keeps that as it is."
                ));
            }
            Ok(())
        });
        if let Err(cause) = &added {
            let cause = cause.trim_end_matches('.');
            export
                .warnings
                .push(format!("Left out the {object}: {cause}."));
        }
        added.is_ok()
    }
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
