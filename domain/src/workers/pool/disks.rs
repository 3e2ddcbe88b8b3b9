//! The steps that make a pool's disks follow the retention policy that was declared last.

use serde_json::Value;

use super::spec::WorkerPoolSpec;
use crate::workers::pool::live::LiveSet;

/// The moments of a pass at which the disks may need something.
#[derive(Clone, Copy, Debug)]
pub enum Moment<'a> {
    BeforeApply,
    /// The StatefulSet was applied whole.
    Applied(&'a LiveSet),
    /// The StatefulSet exists, but the connection or the pod template is unusable.
    NotApplied(&'a LiveSet),
    /// The pool is deleted, and garbage collection takes the StatefulSet once the pool has gone.
    Deleted(&'a LiveSet),
}

#[derive(Clone, Debug, PartialEq)]
pub enum DiskAction {
    /// Stores `ownsDisks` before the StatefulSet can come to own a claim. Otherwise a switch to
    /// `Retain` after a crash would not free the claims.
    RecordOwnership,
    /// Sends a merge patch of the policy and the count to the StatefulSet with this UID.
    SetPolicy {
        uid: String,
        patch: Value,
    },
    /// Holds the deleted pool until Kubernetes has acted on the policy.
    AwaitKubernetes,
    /// Removes the StatefulSet with this UID from the claims' owners. After a switch to `Retain`,
    /// Kubernetes does that only for the claims that have a pod.
    FreeClaims {
        uid: String,
    },
    ForgetOwnership,
}

/// The actions are in order, and each depends on the success of those before it.
pub fn plan(moment: Moment, spec: &WorkerPoolSpec, owns_disks: bool) -> Vec<DiskAction> {
    let retains = !spec.deletes_disks_with_pool();
    let (set, policy) = match moment {
        Moment::BeforeApply if retains || owns_disks => return Vec::new(),
        Moment::BeforeApply => return vec![DiskAction::RecordOwnership],
        Moment::Applied(set) => (set, None),
        Moment::NotApplied(set) | Moment::Deleted(set) => (set, set.policy_patch(spec)),
    };
    let is_in_force = policy.is_none() && set.observed;
    let is_deleted = matches!(moment, Moment::Deleted(_));
    let mut actions = Vec::new();
    if let Some(patch) = policy {
        let uid = set.uid.clone();
        actions.push(DiskAction::SetPolicy { uid, patch });
    }
    if is_deleted && !is_in_force {
        actions.push(DiskAction::AwaitKubernetes);
    }
    if is_in_force && retains && (owns_disks || is_deleted) {
        let uid = set.uid.clone();
        actions.extend([DiskAction::FreeClaims { uid }, DiskAction::ForgetOwnership]);
    }
    actions
}
