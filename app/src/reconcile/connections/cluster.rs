//! What sets a ClusterConnection apart: it has users, and Secrets, in many Kubernetes namespaces.

use std::collections::BTreeSet;
use std::sync::Arc;

use domain::condition::ConditionUpdate;
use domain::connection::resolve::{AnyConnectionSpec, FoundSecrets};
use domain::connection::worker::WorkerConnectionSpec;
use domain::for_each_kind;
use domain::problem::Retry;
use domain::reason::Reason;
use domain::resource::{Key, Lookup};

use super::FoundConnection;
use super::controller::check_health;
use crate::reconcile::Context;
use crate::reconcile::runtime::{Halt, Report};
use crate::reconcile::stores::Stores;

/// A check gives up after this many namespaces, since each may wait for a silent Service.
const MOST_TRIES: usize = 3;

/// Returns the Kubernetes namespaces whose resources use the ClusterConnection with this key.
fn namespaces_using(stores: &Stores, connection: &Key) -> BTreeSet<Arc<str>> {
    let (lookup, mut namespaces) = (Lookup::connection(connection.clone()), BTreeSet::new());
    for_each_kind!(K => for user in stores.of::<K>().find(&lookup) {
        namespaces.insert(user.meta.key.namespace.clone());
    });
    namespaces
}

/// Returns the ClusterConnections that read this Secret for a resource in its namespace.
pub(crate) fn reading(stores: &Stores, secret: &Key) -> Vec<Key> {
    let lookup = Lookup::secret(secret.cluster_wide());
    let naming_it = stores.cluster_connections.find(&lookup);
    let keys = naming_it.iter().map(|found| found.meta.key.clone());
    keys.filter(|key| namespaces_using(stores, key).contains(&secret.namespace))
        .collect()
}

/// Checks the Service with the Secrets of its users. One team's bad Secret is that team's
/// trouble, so any answer is enough. Returns `None` if the connection can be checked on its own.
pub(super) async fn check(
    context: &Context,
    found: &FoundConnection,
) -> Result<Option<Report>, Halt> {
    let namespaces = namespaces_using(&context.stores, &found.meta.key);
    context.connections.close_unused(&found.id, &namespaces);
    let Ok(AnyConnectionSpec::Worker(spec)) = &found.spec else {
        return Ok(None);
    };
    if spec.secret_names().next().is_none() {
        return Ok(None);
    }
    // A malformed address is the connection's own fault, whatever the Secrets hold.
    let address_alone = WorkerConnectionSpec {
        host_port: spec.host_port.clone(),
        ..WorkerConnectionSpec::default()
    };
    AnyConnectionSpec::Worker(address_alone).resolve(&FoundSecrets::new())?;
    let limits = &context.options.limits;
    limits.check_address("the connection's address", &spec.host_port)?;

    let report = |ready| Report {
        ready,
        retry: Retry::Resync,
    };
    let mut failures = Vec::new();
    for namespace in &namespaces {
        let mut as_used = found.clone();
        as_used.id.key.namespace = namespace.clone();
        let session = match context.connections.open(as_used).await {
            Ok(open) => open.session,
            Err(Halt::Problem(_)) => continue,
            Err(halt) => return Err(halt),
        };
        match check_health(&session).await {
            Ok(rights) => return Ok(Some(report(rights.verdict()?))),
            Err(problem) => failures.push(problem),
        }
        if failures.len() == MOST_TRIES {
            break;
        }
    }
    if let Some(problem) = failures.into_iter().next() {
        return Err(problem.into());
    }
    let unchecked = "The Service is checked once a worker or a pool uses this connection, and has \
                     its Secrets in its own namespace.";
    let ready = ConditionUpdate::success(Reason::Reconciled, unchecked);
    Ok(Some(report(ready)))
}
