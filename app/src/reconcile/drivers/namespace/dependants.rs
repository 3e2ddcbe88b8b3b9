//! The resources that a deleted Namespace waits for.
//!
//! A worker that is being deleted needs its Temporal namespace to the end. Once that has gone,
//! Cloud may answer PermissionDenied, which never proves that a version has drained.

use std::time::Duration;

use domain::connection::ServiceId;
use domain::for_each_kind;
use domain::lifecycle::{Managed, name_dependant};
use domain::namespace::{DepartingWorker, LiveNamespace, Namespace};
use domain::reason::Reason;
use domain::resource::{Key, Kind, Lookup, Resource};
use domain::workers::{self, WorkerKind};
use ports::temporal::{Result, Scope};

use crate::reconcile::Context;
use crate::reconcile::lifecycle::{SurveyScope, has_standing};
use crate::reconcile::runtime::KindHandle;
use crate::reconcile::sessions::Session;
use crate::reconcile::stores::{Stored, Stores};

/// A worker's dead connection must not use up the pass of a Namespace.
const IDENTIFY_WITHIN: Duration = Duration::from_secs(1);
const IDENTITY_LASTS: Duration = Duration::from_secs(60);

/// Names the resources on this namespace that are being deleted. Anyone can name a Temporal
/// namespace in a worker, so one from outside `home` counts only if Temporal has listed a build of it.
pub(super) async fn departing(
    scope: &SurveyScope<'_>,
    namespace: &LiveNamespace,
) -> Result<Vec<String>> {
    let SurveyScope {
        context,
        home,
        service,
        ..
    } = *scope;
    let mut names = Vec::new();
    for_each_kind!(K in objects => for resource in context.stores.of::<K>().all() {
        let is_on_it = resource.status.claim.is_in(service, &namespace.name);
        if is_on_it
            && is_departing(&resource, K::FINALIZER)
            && has_standing::<K>(context, &resource)
        {
            names.push(mention(K::KIND, &resource.meta.key, home));
        }
    });
    for_each_kind!(K in workers => for worker in context.stores.of::<K>().all() {
        if is_departing(&worker, workers::FINALIZER)
            && (*worker.meta.key.namespace == *home || worker.status.has_registered())
            && works_on(scope, &worker, namespace).await?
        {
            names.push(mention(K::KIND, &worker.meta.key, home));
        }
    });
    names.sort();
    names.dedup();
    Ok(names)
}

/// The status does not name another team's resource, so the log does.
fn mention(kind: &str, other: &Key, home: &str) -> String {
    if *other.namespace != *home {
        tracing::info!(%other, "another team's {kind} on the namespace is being deleted");
    }
    name_dependant(kind, other, home)
}

fn is_departing<K: Kind>(resource: &Resource<K>, finalizer: &str) -> bool {
    resource.meta.deleting && resource.meta.has_finalizer(finalizer)
}

async fn works_on<K: WorkerKind>(
    scope: &SurveyScope<'_>,
    worker: &Resource<K>,
    namespace: &LiveNamespace,
) -> Result<bool> {
    let Ok(spec) = &worker.spec else {
        return Ok(false);
    };
    let (key, options) = (&worker.meta.key, &spec.worker_options);
    if let Some(cloud) = &namespace.cloud {
        // The ID is unique across accounts, and the worker dials another address than we do.
        return Ok(options.temporal_namespace == cloud.id);
    }
    if options.temporal_namespace != namespace.name {
        return Ok(false);
    }
    let is_neighbour = *key.namespace == *scope.home;
    let is_in_namespace = if is_neighbour {
        None
    } else {
        has_worker_deployment(scope.session, &namespace.name, key).await?
    };
    let connection = options.connection_ref.key(key);
    let departing = DepartingWorker {
        is_neighbour,
        service: service_of::<K>(scope.context, &connection).await,
        is_in_namespace,
    };
    Ok(departing.holds_up(scope.service))
}

/// Asks through the Namespace's own Connection, which the worker's team cannot point elsewhere.
/// Returns `None` if the Service will not say.
async fn has_worker_deployment(
    session: &Session,
    namespace: &str,
    worker: &Key,
) -> Result<Option<bool>> {
    let Some(port) = session.service.workers() else {
        return Ok(None);
    };
    let name = workers::naming::temporal_name(&worker.namespace, &worker.name);
    let at = Scope {
        namespace,
        name: &name,
        identity: "",
    };
    match port.describe(at).await {
        Ok(found) => Ok(Some(found.is_some())),
        Err(error) if error.is_outage() => Err(error),
        Err(_) => Ok(None),
    }
}

async fn service_of<K: Kind>(context: &Context, connection: &Key) -> Option<ServiceId> {
    let id = context.connections.find::<K>(connection).ok()?.id;
    let session = context.connections.last_session(&id)?;
    let facts = tokio::time::timeout(IDENTIFY_WITHIN, session.facts(IDENTITY_LASTS)).await;
    Some(facts.ok()?.ok()?.id)
}

/// Wakes a deleted Namespace whenever something that may hold it up has gone.
pub(super) fn triggers(stores: &Stores, namespaces: &KindHandle<Namespace>) {
    for_each_kind!(K in objects => on_departed_object::<K>(stores, namespaces.clone()));
    for_each_kind!(K in workers => on_departed_worker::<K>(stores, namespaces.clone()));
    on_updated_endpoint(stores, namespaces.clone());
}

fn wake_deleted(namespaces: &KindHandle<Namespace>, name: &str) {
    namespaces.wake(&Lookup::Names(name.into()), |found| found.meta.deleting);
}

fn on_departed_object<K: Managed + Stored>(stores: &Stores, namespaces: KindHandle<Namespace>) {
    stores.of::<K>().listen(Box::new(move |old, new| {
        if let Some(old) = old
            && new.is_none_or(|new| new.meta.is_released(K::FINALIZER))
            && let Some(name) = &old.status.claim.temporal_namespace
        {
            wake_deleted(&namespaces, name);
        }
    }));
}

fn on_departed_worker<K: WorkerKind + Stored>(stores: &Stores, namespaces: KindHandle<Namespace>) {
    stores.of::<K>().listen(Box::new(move |old, new| {
        if let Some(old) = old
            && new.is_none_or(|new| new.meta.is_released(workers::FINALIZER))
            && let Ok(spec) = &old.spec
        {
            let named = &spec.worker_options.temporal_namespace;
            wake_deleted(&namespaces, named);
            // On Cloud a worker names its namespace by the ID, which is the name and the account.
            if let Some((name, _account)) = named.rsplit_once('.') {
                wake_deleted(&namespaces, name);
            }
        }
    }));
}

/// Temporal refuses to delete a namespace that an endpoint targets. An endpoint's old target leaves
/// its status before the update is sent, so every deleted Namespace tries again.
fn on_updated_endpoint(stores: &Stores, namespaces: KindHandle<Namespace>) {
    stores.endpoints.listen(Box::new(move |old, new| {
        if let (Some(old), Some(new)) = (old, new)
            && new.status.conditions.has_ready_reason(Reason::Updated)
            && old.status != new.status
        {
            let all = namespaces.store.all();
            let deleted = all.iter().filter(|namespace| namespace.meta.deleting);
            deleted.for_each(|namespace| namespaces.enqueuer.enqueue(&namespace.meta.key));
        }
    }));
}
