//! Carries out the plan for a pool's disks.

use std::fmt::Display;

use domain::problem::Problem;
use domain::reason::Reason;
use domain::workers::child::{ChildOwner, Provenance};
use domain::workers::pool::disks::{self, DiskAction, Moment};
use domain::workers::pool::live::LiveSet;
use domain::workers::pool::spec::WorkerPoolSpec;
use domain::workers::pool::{WorkerPool, objects};

use super::{Pool, Writer};
use crate::reconcile::Context;
use crate::reconcile::runtime::Halt;

/// Reads the pool's StatefulSet from the API server, if the pool has one.
pub(super) async fn stateful_set(
    context: &Context,
    pool: &Pool,
) -> Result<Option<LiveSet>, Problem> {
    let (kind, key) = (objects::stateful_sets(), &pool.meta.key);
    // This starts the watch that tells us when Kubernetes has acted on a new policy.
    let owner = ChildOwner::of::<WorkerPool>(key);
    let watched = context.children.kept_for(&kind, &owner).await;
    watched.map_err(policy_not_kept)?;
    let live = context.children.get(&kind, key).await;
    let live = live.map_err(policy_not_kept)?;
    let ours = live.filter(|child| objects::provenance(pool, child) == Provenance::Ours);
    Ok(ours.as_ref().map(LiveSet::of))
}

pub(super) async fn follow_policy(
    context: &Context,
    writer: &mut Writer,
    spec: &WorkerPoolSpec,
    moment: Moment<'_>,
) -> Result<(), Halt> {
    let (children, key) = (&context.children, writer.resource.meta.key.clone());
    for action in disks::plan(moment, spec, writer.status.owns_disks) {
        match action {
            DiskAction::RecordOwnership => {
                writer.status.owns_disks = true;
                writer.save().await?;
            }
            DiskAction::SetPolicy { uid, patch } => {
                writer.check_current().await?;
                let kind = objects::stateful_sets();
                let patched = children.amend(&kind, &key, &uid, patch).await;
                patched.map_err(policy_not_kept)?;
            }
            DiskAction::AwaitKubernetes => {
                let message = "It is deleted once Kubernetes has acted on its retention policy.";
                return Err(Problem::transient(Reason::WaitingForPods, message).into());
            }
            DiskAction::FreeClaims { uid } => {
                writer.check_current().await?;
                let labels = objects::selector(&key.name);
                let freed = children.disown_claims(&key.namespace, &labels, &uid).await;
                freed.map_err(policy_not_kept)?;
            }
            DiskAction::ForgetOwnership => writer.status.owns_disks = false,
        }
    }
    Ok(())
}

fn policy_not_kept(error: impl Display) -> Problem {
    let message = format!("Cannot put the retention policy and the count in force: {error}");
    Problem::transient(Reason::ApplyFailed, message)
}
