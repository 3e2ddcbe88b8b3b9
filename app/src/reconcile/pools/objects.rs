//! Applies a pool's Service and StatefulSet.

use domain::problem::Problem;
use domain::reason::Reason;
use domain::workers::child::{ApiKind, Child};
use domain::workers::pool::live::LiveSet;
use domain::workers::pool::objects::not_applied;
use domain::workers::pool::service::PoolService;
use domain::workers::pool::spec::WorkerPoolSpec;
use domain::workers::pool::{WorkerPool, objects};
use ports::kubernetes::KubernetesError;
use serde_json::Value;

use super::rotation::Rotation;
use super::{Writer, ownership, service};
use crate::reconcile::Context;
use crate::reconcile::children::{Applied, ApplyError, ChildApplier};
use crate::reconcile::runtime::Halt;
use crate::reconcile::workers::imports::read_imports;

/// Sets `restart_waits` if the pods are to get new credentials that Temporal has not accepted yet.
pub(super) async fn apply(
    context: &Context,
    writer: &mut Writer,
    spec: &WorkerPoolSpec,
    restart_waits: &mut bool,
) -> Result<LiveSet, Halt> {
    let pool = writer.resource.clone();
    let key = &pool.meta.key;
    let (services, sets) = (objects::services(), objects::stateful_sets());
    // Taking back needs no connection, so the count and the policy reach restored pods at once.
    let cached_services = ownership::take_back(context, writer, &services).await?;
    let cached_sets = ownership::take_back(context, writer, &sets).await?;

    let connection = spec.worker_options.connection_ref.key(key);
    let found = context.connections.find::<WorkerPool>(&connection)?;
    let resolved = context.connections.resolve(&found).await;
    let connection = &resolved.map_err(Halt::of_dependency)?.pods;
    let place = PoolService {
        connection: found.id.reference(),
        address: connection.address.clone(),
        temporal_namespace: spec.worker_options.temporal_namespace.clone(),
        namespace_id: None,
    };
    service::follow(context, writer, &found, place, cached_sets.first()).await?;
    let service = objects::service(&pool);
    let receipt = writer.status.service_hash.as_deref();
    let applied = apply_child(
        context,
        writer,
        &services,
        &service,
        &cached_services,
        receipt,
    );
    writer.status.service_hash = Some(applied.await?.receipt);

    let imports = read_imports(&*context.secrets, key, &spec.template, connection).await;
    let imports = imports.map_err(|why| not_applied(&sets, key, why))?;
    let template = objects::pod_template(key, spec, connection, &imports, cached_sets.first());
    let mut set = objects::stateful_set(&pool, spec, &template);
    let rotation =
        Rotation::of(context, key, spec, &found, connection, cached_sets.first()).await?;
    rotation.write_to(&mut set);
    *restart_waits = rotation.waits;
    let receipt = writer.status.stateful_set_hash.as_deref();
    let applied = apply_child(context, writer, &sets, &set, &cached_sets, receipt).await?;
    writer.status.stateful_set_hash = Some(applied.receipt);
    Ok(LiveSet::of(&applied.child))
}

async fn apply_child(
    context: &Context,
    writer: &Writer,
    kind: &ApiKind,
    desired: &Value,
    cached: &[Child],
    receipt: Option<&str>,
) -> Result<Applied, Problem> {
    let pool = &*writer.resource;
    let key = &pool.meta.key;
    let applier = ChildApplier {
        children: &*context.children,
        kind,
        key: key.clone(),
        provenance: &|child| objects::provenance(pool, child),
    };
    let named = format!("{} {}", kind.kind, key.name);
    let applied = applier.apply(writer, desired, cached, receipt).await;
    let mut applied = applied.map_err(|error| match error {
        ApplyError::NameTaken => Problem::transient(
            Reason::NameTaken,
            format!("{named} is not this pool's, and is left alone. Delete it, or give the pool another name."),
        ),
        ApplyError::Terminating => Problem::transient(
            Reason::WaitingForPods,
            format!("{named} is being deleted, and is made again once it has gone."),
        ),
        ApplyError::Kubernetes { error, .. } => Problem {
            rejected: matches!(error, KubernetesError::Invalid(_)),
            ..not_applied(kind, key, &error)
        },
    })?;
    if let Some(event) = applied.event.take() {
        context.events.publish(&pool.reference(), event).await;
    }
    Ok(applied)
}
