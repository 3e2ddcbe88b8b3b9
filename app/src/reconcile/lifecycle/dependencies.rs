//! Finds the Connection and the Namespace that a resource names.

use std::sync::Arc;
use std::time::Duration;

use domain::condition::Verdict;
use domain::connection::{Connection, ServiceFacts, accepts_address};
use domain::lifecycle::{Common, Managed, Verb, Witness};
use domain::namespace::Namespace;
use domain::problem::Problem;
use domain::reason::Reason;
use domain::resource::{Key, Kind, Lookup, Resource};

use super::grants;
use crate::reconcile::runtime::Halt;
use crate::reconcile::sessions::Session;
use crate::reconcile::stores::{Stored, Stores};
use crate::reconcile::{Context, faults};

/// Ownership is tied to the Service's identity, so a pass that may write needs one this recent.
pub(super) const RECENT: Duration = Duration::from_secs(1);

pub(super) struct Dependencies {
    pub connection: Arc<Resource<Connection>>,
    pub session: Arc<Session>,
    pub temporal_namespace: Option<String>,
}

/// Fails unless the Connection, and then the Namespace, is Ready.
pub(super) async fn for_apply<K: Managed>(
    context: &Context,
    resource: &Resource<K>,
    spec: &K::Spec,
) -> Result<Dependencies, Halt> {
    let (stores, key, common) = (&context.stores, &resource.meta.key, K::common(spec));
    let connection = common.connection.key(key);
    context.options.limits.check_may_manage(&connection)?;
    grants::check_declared(stores, resource)?;
    let connection = existing::<Connection>(stores, &connection, Reason::ConnectionNotFound)?;
    let verdict = connection.verdict();
    check_ready(&connection, verdict, Reason::ConnectionNotReady)?;
    let session = context.connections.session(&connection).await?;
    check_address(context, resource, spec, &connection, &session).await?;
    if let Some(name) = common.namespace {
        let namespace = key.sibling(name);
        let namespace = existing::<Namespace>(stores, &namespace, Reason::NamespaceNotFound)?;
        namespace.check_not_deprecated()?;
        let verdict = if namespace.meta.deleting {
            Verdict::NotReady
        } else {
            namespace.verdict_for_dependants()
        };
        check_ready(&namespace, verdict, Reason::NamespaceNotReady)?;
    }
    Ok(Dependencies {
        connection,
        session,
        temporal_namespace: temporal_name(stores, key, common),
    })
}

/// A deletion needs a Connection that works, whether it is Ready or not, and no Namespace resource.
pub(super) async fn for_deletion<K: Managed>(
    context: &Context,
    resource: &Resource<K>,
    spec: &K::Spec,
) -> Result<Dependencies, Halt> {
    let (stores, key, common) = (&context.stores, &resource.meta.key, K::common(spec));
    let connection = common.connection.key(key);
    context.options.limits.check_may_manage(&connection)?;
    grants::check_declared(stores, resource)?;
    let connection = existing::<Connection>(stores, &connection, Reason::ConnectionNotFound)?;
    let session = context.connections.session_or_last(&connection).await?;
    check_address(context, resource, spec, &connection, &session).await?;
    let recorded = resource.status.claim.temporal_namespace.clone();
    Ok(Dependencies {
        connection,
        session,
        temporal_namespace: recorded.or_else(|| temporal_name(stores, key, common)),
    })
}

/// Returns the Temporal name that a Namespace resource declares, if it exists and can be read.
pub(super) fn declared_name(stores: &Stores, key: &Key) -> Option<String> {
    let namespace = stores.namespaces.get(key)?;
    let spec = namespace.spec.as_ref().ok()?;
    Some(Namespace::object_name(&namespace.meta, spec).to_owned())
}

/// Asks the Service who it is, unless it was asked less than `age` ago.
pub(super) async fn identify(session: &Session, age: Duration) -> Result<ServiceFacts, Problem> {
    let facts = session.facts(age).await;
    facts.map_err(|error| faults::problem(Verb::Describe, "the Service's identity", &error))
}

pub(crate) fn temporal_name(stores: &Stores, beside: &Key, common: Common<'_>) -> Option<String> {
    let Some(name) = common.namespace else {
        return common.temporal_namespace.map(str::to_owned);
    };
    declared_name(stores, &beside.sibling(name)).or_else(|| Some(name.to_owned()))
}

fn existing<D: Stored>(
    stores: &Stores,
    key: &Key,
    reason: Reason,
) -> Result<Arc<Resource<D>>, Problem> {
    stores.of::<D>().get(key).ok_or_else(|| {
        let message = format!(
            "{} {:?} does not exist. Create it in this Kubernetes namespace.",
            D::KIND,
            key.name
        );
        Problem::persistent(reason, message)
    })
}

fn check_ready<D: Kind>(
    dependency: &Resource<D>,
    verdict: Verdict,
    reason: Reason,
) -> Result<(), Halt> {
    match verdict {
        Verdict::Ready => Ok(()),
        Verdict::Awaited => Err(Halt::Awaiting),
        Verdict::NotReady => {
            let name = &dependency.meta.key.name;
            let message = format!(
                "{} {name:?} is not Ready. Its own status says why.",
                D::KIND
            );
            Err(Problem::persistent(reason, message).into())
        }
    }
}

/// Fails if the Connection's address has been edited, and leads away from the resource's namespace.
/// It makes no call while the address is the one that the resource has worked with.
async fn check_address<K: Managed>(
    context: &Context,
    resource: &Resource<K>,
    spec: &K::Spec,
    connection: &Resource<Connection>,
    session: &Session,
) -> Result<(), Problem> {
    let stores = &context.stores;
    let key = &connection.meta.key;
    let declared = connection.spec.as_ref().map_or("", |spec| &spec.address);
    let records_of = |namespaces: Vec<Arc<Resource<Namespace>>>| {
        let records = namespaces.iter().filter(|found| {
            let spec = found.spec.as_ref();
            spec.is_ok_and(|spec| spec.connection_ref.key(&found.meta.key) == *key)
                && grants::has_standing::<Namespace>(context, found)
        });
        Vec::from_iter(records.filter_map(|found| Witness::record_of(found, &key.name, declared)))
    };
    let witness = Witness::of(resource, spec, declared);
    let is_guest = key.namespace != resource.meta.key.namespace;
    let goes_by_others = is_guest && witness == Witness::NamespacesOfConnection;
    // A guest must not learn the names of other teams' namespaces.
    let discreet = |mut problem: Problem| {
        if goes_by_others {
            problem.message = format!(
                "The address of Connection {key} was edited, and is not known to lead to the same \
                 Service. Ask its owner."
            );
        }
        problem
    };
    let records = match witness {
        Witness::Itself(name) => vec![(name, resource.status.claim.clone())],
        Witness::Parent(parent) => records_of(Vec::from_iter(stores.namespaces.get(&parent))),
        Witness::NamespacesNamed(name) => records_of(stores.namespaces.find(&Lookup::Names(name))),
        Witness::NamespacesOfConnection => {
            records_of(stores.namespaces.find(&Lookup::connection(key.clone())))
        }
        Witness::Nobody => Vec::new(),
    };
    for (name, claim) in records {
        // A deletion may be using the channel from before the edit, so the session has the say.
        let service = identify(session, RECENT).await?.id;
        let used = claim.connection.as_deref().unwrap_or_default();
        if !claim.is_readdressed(used, &service.address)
            || accepts_address(&connection.meta, &service.address)
        {
            continue;
        }
        let found = (session.service.namespaces().find(&name).await).map_err(|error| {
            discreet(faults::problem(
                Verb::Describe,
                format!("the namespace {name:?}"),
                &error,
            ))
        })?;
        claim
            .check_same_namespace(&name, found.as_ref(), &service)
            .map_err(discreet)?;
    }
    Ok(())
}
