//! Restarts each version's pods in place when their connection's credentials change.

use std::time::Duration;

use domain::problem::Problem;
use domain::reason::Reason;
use domain::workers::deployment::{Blueprint, Workload};
use domain::workers::pod::rotation::{
    CREDENTIALS_RECORD, CREDENTIALS_REVISION, needs_restart, next_revision, restart_event,
};
use ports::kubernetes::KubernetesError;
use ports::temporal::Scope;
use tokio::time::timeout;

use super::worker::{StoredWorker, Worker, read_as_seen};
use crate::reconcile::Context;
use crate::reconcile::connections::OpenConnection;
use crate::reconcile::runtime::StatusWriter;

/// An earlier connection's Service may be down, which must not use up the pass's time.
const ASK_WITHIN: Duration = Duration::from_secs(3);

/// Returns the problem of a restart that Kubernetes rejects. It stops nothing else.
pub(super) async fn follow<K: StoredWorker>(
    worker: &Worker<'_, K>,
    writer: &StatusWriter<K>,
    present: &OpenConnection,
    blueprint: Option<Blueprint<'_>>,
    at: Scope<'_>,
) -> Option<Problem> {
    let options = &worker.resource.spec.as_ref().ok()?.worker_options;
    if options.restart_on_credential_change == Some(false) {
        return None;
    }
    let (blueprint, connections) = (blueprint?, &worker.context.connections);
    let mut problem = None;
    for version in worker.owned() {
        let earlier = match version.binding.connection.as_deref() {
            Some(name) if name != present.found.id.reference() => {
                let Ok(found) = connections.find::<K>(&worker.key().sibling(name)) else {
                    continue;
                };
                let Ok(open) = connections.open(found).await else {
                    continue;
                };
                Some(open)
            }
            _ => None,
        };
        let own = earlier.as_ref().unwrap_or(present);
        // Any other failure is tried again at the next poll.
        if let Err(error) = restart(worker, writer, &version, own, blueprint, at).await
            && let Some(why) = error.rejection()
        {
            let name = &version.name;
            let message = format!("Cannot give Deployment {name} the new credentials: {why}");
            problem.get_or_insert(Problem::transient(Reason::PlanExecutionFailed, message));
        }
    }
    problem
}

async fn restart<K: StoredWorker>(
    worker: &Worker<'_, K>,
    writer: &StatusWriter<K>,
    version: &Workload,
    connection: &OpenConnection,
    blueprint: Blueprint<'_>,
    at: Scope<'_>,
) -> Result<(), KubernetesError> {
    let (context, key) = (worker.context, worker.key());
    let Some(pods) = &connection.pods else {
        return Ok(());
    };
    let Some(record) = pods.digests.record(&key.namespace, &key.name) else {
        return Ok(());
    };
    let before = version.applied.credentials.as_deref();
    // Pods that lack the connection itself get the new values along with it.
    if before == Some(record.as_str())
        || version.deleting
        || !blueprint.using(pods).is_applied_to(version)
    {
        return Ok(());
    }
    if before.is_some() && !is_accepted(context, connection, at).await {
        return Ok(());
    }
    let stored = read_as_seen(context, key, version).await?;
    writer.check_current().await?;
    let template = &stored.known.spec.template;
    let restarts = needs_restart(template, pods, before, &record);
    let is_paused = stored.known.spec.paused == Some(true);
    let patch = stored.patch(|deployment| {
        let notes = deployment.metadata.annotations.get_or_insert_default();
        notes.insert(CREDENTIALS_RECORD.into(), record);
        if restarts {
            let meta = deployment.spec.template.metadata.get_or_insert_default();
            let notes = meta.annotations.get_or_insert_default();
            notes.insert(CREDENTIALS_REVISION.into(), next_revision(template));
        }
    });
    let deployment = key.sibling(&version.name);
    context.deployments.patch(&deployment, &patch).await?;
    if restarts {
        let event = restart_event(&version.id(), &version.name, is_paused);
        writer.announce(event).await;
    }
    Ok(())
}

/// Whether the Temporal namespace can be read with the connection's present values.
async fn is_accepted(context: &Context, connection: &OpenConnection, at: Scope<'_>) -> bool {
    let Some(workers) = connection.session.service.workers() else {
        return false;
    };
    if !matches!(timeout(ASK_WITHIN, workers.describe(at)).await, Ok(Ok(_))) {
        return false;
    }
    let connections = &context.connections;
    let accepts_key = connections.accepts_key_of_pods(connection, at.namespace);
    timeout(ASK_WITHIN, accepts_key).await == Ok(true)
}
