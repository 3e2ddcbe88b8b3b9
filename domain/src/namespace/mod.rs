//! Namespace: one Temporal namespace.

mod archival;
mod cloud;
mod departure;
mod global;
mod replication;
pub mod retention;
mod spec;
mod standing;

use std::collections::BTreeMap;
use std::time::Duration;

pub use self::archival::Archival;
pub(crate) use self::archival::ArchivalSpec;
pub use self::cloud::{
    CertificateFilter, CloudNamespaceSpec, LiveCloudNamespace, Mtls, NamespaceDetails,
};
pub use self::departure::DepartingWorker;
pub use self::replication::ReplicationSpec;
pub use self::spec::NamespaceSpec;
pub(crate) use self::spec::RESERVED_PREFIX;
pub use self::standing::{Replication, Standing};
use crate::condition::ConditionUpdate;
use crate::connection::cloud::{Phase, cloud_only};
use crate::duration;
use crate::event::Event;
use crate::lifecycle::{
    self, Changes, Claim, Common, Evidence, Managed, Marker, ObjectStatus, Placement, remedy,
};
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{Kind, Lookup, Meta, Resource};

#[derive(Clone, Debug)]
pub struct Namespace;

pub(crate) type NamespaceStatus = ObjectStatus<NamespaceDetails>;

/// The namespace that a spec declares. A field that the spec omits is left as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DesiredNamespace {
    pub name: String,
    pub retention: Option<Duration>,
    pub description: Option<String>,
    pub owner_email: Option<String>,
    pub data: BTreeMap<String, String>,
    pub archival: ArchivalSpec,
    pub replication: Option<ReplicationSpec>,
    /// This is set exactly when the Service is Temporal Cloud.
    pub cloud: Option<CloudNamespaceSpec>,
    pub marker: Marker,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveNamespace {
    /// This ID tells the namespace from an earlier one of its name, if the Service gives one.
    pub instance: Option<String>,
    pub name: String,
    pub retention: Duration,
    pub description: String,
    pub owner_email: String,
    /// The namespace's data, without the keys of the owner marker.
    pub data: BTreeMap<String, String>,
    pub history_archival: Archival,
    pub visibility_archival: Archival,
    /// Whether the namespace can be replicated to other clusters.
    pub global: bool,
    pub clusters: Vec<String>,
    pub active_cluster: Option<String>,
    pub standing: Standing,
    pub cloud: Option<LiveCloudNamespace>,
    pub marker: Marker,
}

impl DesiredNamespace {
    pub fn for_registration(&self) -> Self {
        Self {
            retention: self.retention.or(Some(retention::AT_REGISTRATION)),
            cloud: self
                .cloud
                .as_ref()
                .map(CloudNamespaceSpec::for_registration),
            ..self.clone()
        }
    }

    /// An update never writes a UID, so it cannot mark what someone else made.
    pub fn for_update_of(&self, live: &LiveNamespace) -> Self {
        Self {
            marker: Marker {
                uid: None,
                scope: self.scope_for(live),
            },
            ..self.clone()
        }
    }

    /// An owner scope that is set later is written only to a namespace that we created.
    fn scope_for(&self, live: &LiveNamespace) -> Option<String> {
        self.marker
            .scope
            .clone()
            .filter(|_| self.marker.uid == live.marker.uid)
    }
}

impl Kind for Namespace {
    const KIND: &'static str = lifecycle::NAMESPACE_KIND;
    const PLURAL: &'static str = "namespaces";
    type Spec = NamespaceSpec;
    type Status = NamespaceStatus;

    fn lookups(resource: &Resource<Self>) -> Vec<Lookup> {
        lifecycle::lookups(resource)
    }
}

impl Managed for Namespace {
    const FINALIZER: &'static str = "temporal.simonemms.com/namespace";
    const NOUN: &'static str = "namespace";
    const TAKEN: Reason = Reason::OwnershipConflict;
    const LIVES_IN_NAMESPACE: bool = false;
    type Details = NamespaceDetails;
    type Desired = DesiredNamespace;
    type Live = LiveNamespace;

    fn common(spec: &NamespaceSpec) -> Common<'_> {
        Common {
            connection: &spec.connection_ref,
            namespace: None,
            temporal_namespace: None,
            deletion_policy: spec.deletion_policy,
        }
    }

    fn object_name<'a>(meta: &'a Meta, spec: &'a NamespaceSpec) -> &'a str {
        spec.name.as_deref().unwrap_or(&meta.key.name)
    }

    fn validate(spec: &NamespaceSpec) -> Result<(), Problem> {
        if spec.data.keys().any(|key| key.starts_with(RESERVED_PREFIX)) {
            return Err(Problem::until_changed(
                Reason::InvalidSpec,
                spec::RESERVED_MESSAGE,
            ));
        }
        if let Some(mtls) = spec.cloud.as_ref().and_then(|cloud| cloud.mtls.as_ref()) {
            mtls.validate()?;
        }
        if let Some(replication) = &spec.replication {
            replication.validate()?;
        }
        spec.read_retention().map(drop)
    }

    fn desire(spec: &NamespaceSpec, placement: &Placement) -> Result<DesiredNamespace, Problem> {
        let on_cloud = placement.service.cloud.is_some();
        if spec.cloud.is_some() && !on_cloud {
            return Err(cloud_only("spec.cloud"));
        }
        if on_cloud {
            cloud::check_name(&placement.name)?;
            // Cloud's own limits are the usual ones.
            spec.retention
                .as_deref()
                .map(retention::parse)
                .transpose()?;
            if spec.replication.is_some() {
                let message = "Temporal Cloud has no spec.replication. Use spec.cloud.regions.";
                return Err(Problem::until_changed(Reason::SelfHostedOnly, message));
            }
        }
        Ok(DesiredNamespace {
            name: placement.name.clone(),
            retention: spec.read_retention()?.map(|kept| {
                if on_cloud {
                    cloud::whole_days(kept)
                } else {
                    kept
                }
            }),
            cloud: on_cloud.then(|| spec.cloud.clone().unwrap_or_default()),
            description: spec.description.clone(),
            owner_email: spec.owner_email.clone(),
            data: spec.data.clone(),
            archival: spec.archival.clone().unwrap_or_default(),
            replication: spec.replication.clone(),
            marker: placement.marker.clone(),
        })
    }

    fn compare(desired: &DesiredNamespace, live: &LiveNamespace) -> Result<Changes, Problem> {
        let mut changes = Changes::default();
        let retention = desired.retention.map(duration::format);
        changes.compare("retention", duration::format(live.retention), retention);
        let scope = live.marker.scope.clone().unwrap_or_default();
        changes.compare("ownerScope", scope, desired.scope_for(live));
        match desired.cloud.as_ref().zip(live.cloud.as_ref()) {
            None => compare_self_hosted(desired, live, &mut changes)?,
            Some((wanted, held)) => {
                wanted.compare(held, &mut changes)?;
                if changes.is_empty() {
                    cloud::check_supported(desired)?;
                }
            }
        }
        // A deprecated namespace still takes updates, so its retention can be shortened.
        if changes.is_empty() {
            live.standing.check_not_deprecated(&live.name)?;
        }
        Ok(changes)
    }

    fn evidence(_: &NamespaceSpec, live: &LiveNamespace) -> Evidence {
        Evidence::Marker(live.marker.clone())
    }

    /// The owner marker is replicated too, so on the other clusters it is always another's.
    fn is_replica(desired: &DesiredNamespace, live: &LiveNamespace) -> bool {
        desired.replication.is_some() && live.global
    }

    fn check_creatable(desired: &DesiredNamespace) -> Result<(), Problem> {
        desired
            .cloud
            .as_ref()
            .map_or(Ok(()), CloudNamespaceSpec::check_creatable)
    }

    fn check_restorable(last_seen: &NamespaceDetails) -> Result<(), Problem> {
        global::check_restorable(last_seen)
    }

    fn immutable_fields_agree(earlier: &NamespaceSpec, later: &NamespaceSpec) -> bool {
        earlier.immutable_fields_agree(later)
    }

    fn namespace_id(live: &LiveNamespace) -> Option<&String> {
        live.instance.as_ref()
    }

    fn deletion_warning(last_seen: &NamespaceDetails) -> Option<Event> {
        global::deletion_warning(last_seen)
    }

    fn check_supported(desired: &DesiredNamespace) -> Result<(), Problem> {
        match desired.cloud {
            Some(_) => cloud::check_supported(desired),
            None => Ok(()),
        }
    }

    fn before_deletion(
        spec: &NamespaceSpec,
        live: &LiveNamespace,
    ) -> Result<Option<DesiredNamespace>, Problem> {
        cloud::lift_protection(spec.cloud.as_ref(), live)
    }

    fn details(live: &LiveNamespace) -> NamespaceDetails {
        NamespaceDetails {
            global: live.global,
            namespace_id: live.cloud.as_ref().map(|cloud| cloud.id.clone()),
            grpc_address: live
                .cloud
                .as_ref()
                .and_then(|cloud| cloud.grpc_address.clone()),
            active_cluster: match &live.standing.replication {
                Replication::Passive { active } => Some(active.clone()),
                _ => live.active_cluster.clone().filter(|_| live.global),
            },
            passive: matches!(live.standing.replication, Replication::Passive { .. }),
            failed_update: match live.cloud.as_ref().map(|cloud| &cloud.phase) {
                Some(Phase::UpdateFailed(why)) => Some(why.clone()),
                _ => None,
            },
        }
    }

    fn remark(_: &DesiredNamespace, details: &NamespaceDetails) -> Option<ConditionUpdate> {
        standing::remark(details)
    }

    fn explain_unapplied(changes: &Changes) -> Option<Problem> {
        archival::explain_unapplied(changes)
    }

    fn holds_back(refusal: &Problem, changes: &Changes) -> bool {
        refusal.reason != Reason::ArchivalURIRefused || archival::is_all(changes)
    }

    fn marker_advice(name: &str, claim: &Claim, details: &NamespaceDetails) -> Option<String> {
        let address = claim.service.as_ref().map(|service| &*service.address);
        let on_cloud = details.namespace_id.is_some();
        Some(remedy::clear_namespace_marker(name, address, on_cloud))
    }
}

fn compare_self_hosted(
    desired: &DesiredNamespace,
    live: &LiveNamespace,
    changes: &mut Changes,
) -> Result<(), Problem> {
    changes.compare(
        "description",
        &live.description,
        desired.description.as_ref(),
    );
    changes.compare(
        "ownerEmail",
        &live.owner_email,
        desired.owner_email.as_ref(),
    );
    for (key, value) in &desired.data {
        let held = live.data.get(key).map_or("", String::as_str);
        changes.compare(&format!("data.{key}"), held, Some(value));
    }
    if let Some(replication) = &desired.replication {
        replication.compare(live, changes)?;
    }
    let ArchivalSpec {
        history,
        visibility,
    } = &desired.archival;
    archival::compare("history", history.as_ref(), &live.history_archival, changes)?;
    archival::compare(
        "visibility",
        visibility.as_ref(),
        &live.visibility_archival,
        changes,
    )?;
    Ok(())
}

#[cfg(test)]
mod tests;
