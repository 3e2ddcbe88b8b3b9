//! Passes a worker's children from one owner to the next.

use domain::problem::Problem;
use domain::reason::Reason;
use domain::workers::adoption::{self, Teardown, Transfer};
use domain::workers::deployment::{Blueprint, Workload};
use domain::workers::inheritance::{LINKS, MANAGER};
use domain::workers::{FINALIZER, controlled_by, template};
use ports::kubernetes::KubernetesError;

use super::worker::{StoredWorker, Worker, read_afresh, read_as_seen};
use crate::reconcile::runtime::{Halt, StatusWriter};

/// Takes over the Deployments that the worker controller made, and any of this worker's that have
/// no owner. Returns whether there were any.
pub(super) async fn adopt<K: StoredWorker>(
    worker: &Worker<'_, K>,
    writer: &mut StatusWriter<K>,
    blueprint: &Blueprint<'_>,
) -> Result<bool, Halt> {
    let versions = worker.labelled().versions;
    let mut found = Vec::new();
    for version in versions.iter().filter(|version| adoption::is_due(version)) {
        found.push(read_as_seen(worker.context, worker.key(), version).await?);
    }
    if found.is_empty() {
        return Ok(false);
    }
    // They may have no owner because this resource has just been deleted with `--cascade=orphan`.
    writer.check_current().await?;
    let transfers = adoption::adopt(&found, blueprint)?;
    if versions
        .iter()
        .any(|version| version.applied.connection.is_none())
    {
        // The worker controller has been at work since any earlier takeover, so its claim is read anew.
        writer.set_annotation(MANAGER, None).await?;
    }
    for transfer in transfers {
        let doing = format!("Cannot take over Deployment {}", transfer.version.name);
        let written = carry_out(worker, &transfer).await;
        written.map_err(|error| halt(error, Reason::PlanExecutionFailed, &doing))?;
        writer.announce(transfer.adopted()).await;
    }
    Ok(true)
}

/// Finds out whether a deleted worker is to be torn down, and gives its Deployments to its twin if
/// that inherits them.
pub(super) async fn begin_teardown<K: StoredWorker>(
    worker: &Worker<'_, K>,
) -> Result<Teardown, KubernetesError> {
    let found = read_afresh(worker, &worker.labelled().versions).await?;
    let versions = Vec::from_iter(
        found
            .iter()
            .filter_map(|stored| Workload::of(&stored.known)),
    );
    let twin = worker.twin();
    let teardown = Teardown::of(&worker.resource, twin.as_deref(), &versions);
    let (Teardown::HandedOver, Some(mut heir)) = (teardown, twin) else {
        return Ok(teardown);
    };
    let transfers = adoption::hand_over(
        &found,
        &worker.resource.meta,
        &controlled_by(&heir.reference()),
    );
    let heirs = worker.context.stores.of::<K::Twin>();
    // Without our finalizer on the heir, deleting both at once would let the garbage collector take the pods.
    if !transfers.is_empty() && !heir.meta.has_finalizer(FINALIZER) {
        let finalizers = [&heir.meta.finalizers[..], &[FINALIZER.to_owned()]].concat();
        heir = heirs.set_finalizers(&heir, &finalizers).await?;
    }
    for name in [LINKS, MANAGER] {
        if let Some(value) = worker.resource.meta.annotations.get(name)
            && !heir.meta.annotations.contains_key(name)
        {
            heir = heirs.set_annotation(&heir, name, Some(value)).await?;
        }
    }
    for transfer in &transfers {
        carry_out(worker, transfer).await?;
    }
    Ok(teardown)
}

/// Removes the worker's owner reference from its Deployments and templates, so that they outlive it.
pub(super) async fn disown_children<K: StoredWorker>(
    worker: &Worker<'_, K>,
) -> Result<(), KubernetesError> {
    let (context, meta) = (worker.context, &worker.resource.meta);
    let found = read_afresh(worker, &context.deployments.versions(&meta.key)).await?;
    for transfer in adoption::disown(&found, meta) {
        carry_out(worker, &transfer).await?;
    }
    let templates = &context.stores.templates;
    for template in templates.find(&template::lookup(meta.key.clone())) {
        let mut owners = template.meta.owners.clone();
        owners.retain(|owner| owner.uid != meta.uid);
        if owners != template.meta.owners && !template.meta.deleting {
            templates.set_owners(&template, &owners).await?;
        }
    }
    Ok(())
}

async fn carry_out<K: StoredWorker>(
    worker: &Worker<'_, K>,
    transfer: &Transfer,
) -> Result<(), KubernetesError> {
    let key = worker.key().sibling(&transfer.version.name);
    worker
        .context
        .deployments
        .patch(&key, &transfer.patch)
        .await
}

/// A request that Kubernetes rejects would be rejected again, so the status must report it.
pub(super) fn halt(error: KubernetesError, reason: Reason, doing: &str) -> Halt {
    match error.rejection() {
        Some(why) => Problem::transient(reason, format!("{doing}: {why}")).into(),
        None => error.into(),
    }
}
