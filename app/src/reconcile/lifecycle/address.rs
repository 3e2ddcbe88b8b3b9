//! Holds a resource whose Connection's edited address leads away from its namespace.

use domain::connection::{Connection, accepts_address};
use domain::lifecycle::{Action, Claim, Managed};
use domain::namespace::Namespace;
use domain::problem::Problem;
use domain::resource::{Kind, Lookup, Resource};

use super::Driver;
use super::converge::RECENT;
use super::pass::{Pass, Site};
use crate::reconcile::faults;
use crate::reconcile::sessions::Session;

impl<K: Driver> Pass<'_, K> {
    /// Makes no call while the address is the one that the resource has worked with.
    pub async fn check_address(
        &self,
        spec: &K::Spec,
        connection: &Resource<Connection>,
        session: &Session,
    ) -> Result<(), Problem> {
        let connection_name = &connection.meta.key.name;
        let declared = connection.spec.as_ref().map_or("", |spec| &spec.address);
        for (name, claim) in self.known_namespaces(spec, declared) {
            let service = session.facts(RECENT).await.map_err(|error| {
                faults::problem(Action::Describe, "the Service's identity", &error)
            })?;
            // A deletion may be using the channel from before the edit.
            let address = &service.id.address;
            if !claim.is_readdressed(connection_name, address)
                || accepts_address(&connection.meta, address)
            {
                continue;
            }
            let found = (session.service.namespaces().find(&name).await).map_err(|error| {
                faults::problem(Action::Describe, format!("the namespace {name:?}"), &error)
            })?;
            claim.check_same_namespace(&name, found.as_ref(), &service.id)?;
        }
        Ok(())
    }

    /// The Temporal namespaces that this resource is judged by, each with what was recorded of it
    /// at another address than this one.
    fn known_namespaces(&self, spec: &K::Spec, address: &str) -> Vec<(String, Claim)> {
        let (meta, claim, common) = (&self.resource.meta, &self.status.claim, K::common(spec));
        let is_edited = |claim: &Claim| {
            claim.knows_its_namespace() && claim.is_readdressed(common.connection, address)
        };
        let is_namespace = K::KIND == Namespace::KIND;
        let own = if is_namespace {
            Some(K::object_name(meta, spec))
        } else {
            claim.temporal_namespace.as_deref()
        };
        let store = &self.lifecycle.context.stores.namespaces;
        let witnesses = match (own, common.namespace) {
            (Some(name), _) if is_edited(claim) => return vec![(name.into(), claim.clone())],
            // The Namespace of a new resource may not have noticed the edit yet.
            (_, Some(parent)) => Vec::from_iter(store.get(&meta.key.sibling(parent))),
            // An endpoint that leads to a URL has no namespace, so it goes by the Connection's.
            (None, None) if is_edited(claim) => {
                store.find(&Lookup::connection(meta.key.sibling(common.connection)))
            }
            _ => Vec::new(),
        };
        let known = witnesses.iter().filter_map(|namespace| {
            let (spec, claim) = (namespace.spec.as_ref().ok()?, &namespace.status.claim);
            let name = Namespace::object_name(&namespace.meta, spec);
            (spec.connection_ref.name == common.connection && is_edited(claim))
                .then(|| (name.to_owned(), claim.clone()))
        });
        known.collect()
    }

    /// The claim as it stands at `site`, with what a later edit of the address is judged by.
    pub async fn placed_claim(&self, spec: &K::Spec, site: &Site) -> Result<Claim, Problem> {
        let mut claim = self.status.claim.placed_in::<K>(&site.setting);
        claim.connection = Some(K::common(spec).connection.to_owned());
        if let Some(id) = self.namespace_id(spec, site).await? {
            claim.temporal_namespace_id = Some(id);
        }
        Ok(claim)
    }

    /// The ID of the Temporal namespace that `namespaceRef` leads to. The Namespace resource has
    /// it on record, unless that is on another Service or has not been looked at yet.
    async fn namespace_id(&self, spec: &K::Spec, site: &Site) -> Result<Option<String>, Problem> {
        let setting = &site.setting;
        let (Some(parent), Some(name)) = (K::common(spec).namespace, &setting.temporal_namespace)
        else {
            return Ok(None);
        };
        let store = &self.lifecycle.context.stores.namespaces;
        if let Some(parent) = store.get(&self.resource.meta.key.sibling(parent)) {
            let claim = &parent.status.claim;
            let service = claim.service.as_ref();
            let is_here = service.is_some_and(|known| known.is_same_as(&setting.service.id));
            if is_here && claim.connection.is_some() {
                return Ok(claim.temporal_namespace_id.clone());
            }
        }
        match site.session.service.namespaces().find(name).await {
            Ok(found) => Ok(found.and_then(|live| live.instance)),
            Err(error) if error.is_refusal() => Ok(None),
            Err(error) => {
                let subject = format!("the namespace {name:?}");
                Err(faults::problem(Action::Describe, subject, &error))
            }
        }
    }
}
