//! Whether a resource may follow its Connection to an edited address.

use super::{Claim, Managed};
use crate::connection::{ACCEPT_ADDRESS, ServiceId};
use crate::namespace::{LiveNamespace, Namespace};
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{Key, Kind, Resource};

/// Says whose status shows which Temporal namespace an edited address must lead to.
#[derive(Clone, Debug, PartialEq)]
pub enum Witness {
    /// The resource has worked in the Temporal namespace of this name.
    Itself(String),
    /// A new resource goes by the Namespace resource with this key, which may not have noticed the
    /// edit yet.
    Parent(Key),
    /// A new resource with this `temporalNamespace` goes by the Namespace resources that declare it.
    NamespacesNamed(String),
    /// An endpoint that leads to a URL has no namespace, so it goes by those of its Connection.
    NamespacesOfConnection,
    Nobody,
}

impl Witness {
    /// `address` is the one that the resource's Connection has now.
    pub fn of<K: Managed>(resource: &Resource<K>, spec: &K::Spec, address: &str) -> Self {
        let (claim, common) = (&resource.status.claim, K::common(spec));
        let is_edited = claim.predates(&common.connection.label(), address);
        let own = if K::KIND == Namespace::KIND {
            Some(K::object_name(&resource.meta, spec))
        } else {
            claim.temporal_namespace.as_deref()
        };
        match (own, common.namespace, common.temporal_namespace) {
            (Some(name), _, _) if is_edited => Self::Itself(name.into()),
            (_, Some(parent), _) => Self::Parent(resource.meta.key.sibling(parent)),
            (None, None, Some(name)) => Self::NamespacesNamed(name.into()),
            (None, None, None) if is_edited => Self::NamespacesOfConnection,
            _ => Self::Nobody,
        }
    }

    /// Returns a Namespace's Temporal name and claim, if it recorded them through this Connection
    /// at an earlier address.
    pub fn record_of(
        namespace: &Resource<Namespace>,
        connection: &str,
        address: &str,
    ) -> Option<(String, Claim)> {
        let (spec, claim) = (namespace.spec.as_ref().ok()?, &namespace.status.claim);
        let name = Namespace::object_name(&namespace.meta, spec);
        let reference = &spec.connection_ref;
        (reference.name == connection && claim.predates(&reference.label(), address))
            .then(|| (name.to_owned(), claim.clone()))
    }
}

impl Claim {
    /// Whether the resource worked in its Temporal namespace while the Connection had another
    /// address, and so can be led away from that namespace.
    fn predates(&self, connection: &str, address: &str) -> bool {
        let knows_its_namespace = self.is_established() || self.temporal_namespace_id.is_some();
        knows_its_namespace && self.is_readdressed(connection, address)
    }

    /// Whether the resource names another Connection now. A status that does not say which it
    /// used is taken to have used this one.
    pub(crate) fn is_repointed(&self, connection: &str) -> bool {
        let used = self.connection.as_deref();
        used.is_some_and(|used| used != connection)
    }

    /// Whether this Connection had another address when the resource last worked through it.
    pub fn is_readdressed(&self, connection: &str, address: &str) -> bool {
        let known = self.service.as_ref();
        !self.is_repointed(connection)
            && known.is_some_and(|known| !known.address.eq_ignore_ascii_case(address))
    }

    /// Succeeds if `found`, which `service` gave for `name`, is the namespace that the resource knows.
    pub fn check_same_namespace(
        &self,
        name: &str,
        found: Option<&LiveNamespace>,
        service: &ServiceId,
    ) -> Result<(), Problem> {
        let known = self.service.clone().unwrap_or_default();
        let ids = found.map(|live| (&self.temporal_namespace_id, &live.instance));
        let finding = match ids {
            None => "is missing",
            Some((Some(recorded), Some(live))) if recorded == live => return Ok(()),
            Some((Some(_), Some(_))) => "has another ID",
            // Temporal Cloud gives a namespace no such ID, and an older status has none.
            Some(_) if known.is_same_as(service) => return Ok(()),
            Some(_) => "cannot be shown to be the same",
        };
        let (before, now) = (&known.address, &service.address);
        let message = format!(
            "The Connection's address has changed from {before} to {now}, where the namespace \
             {name:?} {finding}. So nothing is created, changed or deleted there. Put the old \
             address back, or annotate the Connection with {ACCEPT_ADDRESS}={now} to go on at the \
             new one."
        );
        Err(Problem::persistent(Reason::ServiceChanged, message))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;
    use crate::nexus_endpoint::NexusEndpoint;

    fn service(id: &str, address: &str) -> ServiceId {
        ServiceId {
            id: Some(id.into()),
            address: address.into(),
        }
    }

    fn claim(namespace_id: Option<&str>) -> Claim {
        Claim {
            service: Some(service("1", "a:1")),
            connection: Some("temporal".into()),
            temporal_namespace_id: namespace_id.map(str::to_owned),
            ..Claim::default()
        }
    }

    #[test]
    fn only_another_address_of_the_same_connection_is_an_edit() {
        let mut claim = claim(None);
        assert!(claim.is_readdressed("temporal", "b:1"));
        assert!(!claim.is_readdressed("temporal", "A:1"));
        assert!(!claim.is_readdressed("other", "b:1"));
        claim.connection = None;
        assert!(claim.is_readdressed("temporal", "b:1"), "an older status");
        assert!(!Claim::default().is_readdressed("temporal", "b:1"));
    }

    #[test]
    fn a_resource_with_no_record_of_its_own_goes_by_a_namespace() {
        let witness = |parent: Option<&str>, recorded: Option<&str>, address: &str| {
            let mut endpoint = Resource::<NexusEndpoint> {
                meta: Default::default(),
                spec: Err(String::new()),
                status: Default::default(),
            };
            endpoint.meta.key = Key::new("team", "api");
            endpoint.status.claim = claim(Some("n"));
            endpoint.status.claim.temporal_namespace = recorded.map(str::to_owned);
            let parent = parent.map(|name| json!({"name": name}));
            let connection = json!({"name": "temporal"});
            let spec = json!({"connectionRef": connection, "namespaceRef": parent, "name": "api"});
            Witness::of(&endpoint, &from_value(spec).unwrap(), address)
        };
        let itself = Witness::Itself("own".into());
        let parent = Witness::Parent(Key::new("team", "p"));
        assert_eq!(witness(Some("p"), Some("own"), "b:1"), itself);
        assert_eq!(witness(Some("p"), None, "b:1"), parent);
        assert_eq!(witness(None, None, "b:1"), Witness::NamespacesOfConnection);
        assert_eq!(witness(None, None, "a:1"), Witness::Nobody);
    }

    #[test]
    fn a_new_resource_with_no_reference_goes_by_whoever_declares_its_namespace() {
        let endpoint = Resource::<NexusEndpoint> {
            meta: Default::default(),
            spec: Err(String::new()),
            status: Default::default(),
        };
        let connection = json!({"name": "temporal", "namespace": "platform"});
        let spec = json!({"connectionRef": connection, "temporalNamespace": "n", "name": "api"});
        let witness = Witness::of(&endpoint, &from_value(spec).unwrap(), "b:1");
        assert_eq!(witness, Witness::NamespacesNamed("n".into()));
    }

    #[test]
    fn a_resource_follows_only_its_own_namespace() {
        let cases = [
            ("a failover", Some("n"), Some(Some("n")), "2", true),
            ("a namesake", Some("n"), Some(Some("m")), "2", false),
            ("missing", Some("n"), None, "2", false),
            ("missing in an old copy", Some("n"), None, "1", false),
            ("no ID on record", None, Some(Some("n")), "2", false),
            ("no ID, on the same Service", None, Some(None), "1", true),
        ];
        for (rule, recorded, found, cluster, follows) in cases {
            let found = found.map(|id: Option<&str>| LiveNamespace {
                instance: id.map(str::to_owned),
                ..Default::default()
            });
            let service = service(cluster, "b:1");
            let verdict = claim(recorded).check_same_namespace("n", found.as_ref(), &service);
            assert_eq!(verdict.is_ok(), follows, "{rule}");
        }
    }
}
