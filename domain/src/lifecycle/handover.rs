//! How an object passes from a deleted resource to its heir, as when a resource is renamed.

use super::{Action, Claim, DeletionPolicy, Managed, Marker, Ownership, release_unseen};
use crate::connection::ServiceId;
use crate::problem::Reason;
use crate::resource::Resource;

pub const HANDED_OVER: Reason = Reason::new("HandedOver");

/// Where a resource's object is, as far as Kubernetes knows.
#[derive(Clone, Debug, Default)]
pub struct Location {
    pub service: Option<ServiceId>,
    pub temporal_namespace: Option<String>,
}

/// How sure we are that a resource wants the object of a deleted one. The greater is preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heir {
    /// Its Connection or Namespace does not say yet where it leads. It gets the object all the
    /// same: a claim holds only where it was won, so a mistake merely leaves the object behind.
    Possible,
    Certain,
    /// It has been given the object already.
    Served,
}

/// Whether this is a deleted resource with something that an heir could get now.
pub fn has_legacy<K: Managed>(resource: &Resource<K>) -> bool {
    let (meta, status, Ok(spec)) = (&resource.meta, &resource.status, &resource.spec) else {
        return false;
    };
    let needs_no_call = release_unseen(K::common(spec).deletion_policy, &status.claim).is_some();
    let held_by_pause = meta.paused() && !needs_no_call;
    let running = status.operation.as_ref().map(|operation| operation.action);
    meta.deleting
        && meta.has_finalizer(K::FINALIZER)
        && status.claim.ownership.is_some()
        && !held_by_pause
        && running != Some(Action::Delete)
}

/// Whether `other` may have the object of `leaving`. Both give their object the same name.
pub fn weigh_heir<K: Managed>(
    (leaving, here): (&Resource<K>, &Location),
    (other, there): (&Resource<K>, &Location),
) -> Option<Heir> {
    if other.meta.key.namespace != leaving.meta.key.namespace {
        return None;
    }
    if other.status.claim.has_inherited(Some(&leaving.meta.uid)) {
        return Some(Heir::Served);
    }
    let (earlier, later) = (leaving.spec.as_ref().ok()?, other.spec.as_ref().ok()?);
    if other.meta.deleting || !K::immutable_fields_agree(earlier, later) {
        return None;
    }
    let has_claim = other.status.claim.ownership.is_some();
    let same_connection = K::common(earlier).connection == K::common(later).connection;
    let service = match (&here.service, &there.service) {
        (Some(ours), Some(theirs)) if ours.is_same_as(theirs) => Heir::Certain,
        _ if same_connection && !has_claim => Heir::Certain,
        (Some(_), Some(_)) if has_claim => return None,
        (Some(ours), Some(theirs)) if ours.id.is_some() && theirs.id.is_some() => return None,
        _ => Heir::Possible,
    };
    let namespace = match (&here.temporal_namespace, &there.temporal_namespace) {
        _ if !K::LIVES_IN_NAMESPACE => Heir::Certain,
        (Some(ours), Some(theirs)) if ours == theirs => Heir::Certain,
        (Some(_), Some(_)) => return None,
        _ => Heir::Possible,
    };
    Some(service.min(namespace))
}

/// The status that `heir` has once it is given the object. `marker` is that of `leaving`.
pub fn bequeath<K: Managed>(
    leaving: &Resource<K>,
    marker: &Marker,
    heir: &Resource<K>,
) -> K::Status {
    let mut status = heir.status.clone();
    let mut markers = status.claim.inherited_markers.clone();
    markers.extend(leaving.status.claim.inherited_markers.iter().cloned());
    markers.extend(marker.entries().map(|(_, value)| value));
    markers.sort();
    markers.dedup();
    if !status.claim.is_established() {
        status.claim = leaving.status.claim.clone();
        status.operation = leaving.status.operation.clone();
        status.details = leaving.status.details.clone();
        // Whoever set `Orphan` wanted the object kept, so another policy must not undo that.
        let was_orphaned = orphans(leaving) && !orphans(heir);
        // An object that had to stay is never deleted later, and may have lost its marker.
        let had_to_stay = leaving.status.left_in_place.is_some();
        if was_orphaned || had_to_stay {
            status.claim.ownership = Some(Ownership::Adopted);
            status.claim.intent = None;
            status.claim.created_id = None;
        }
    }
    status.claim.inherited_markers = markers;
    status
}

fn orphans<K: Managed>(resource: &Resource<K>) -> bool {
    let spec = resource.spec.as_ref();
    spec.is_ok_and(|spec| K::common(spec).deletion_policy == DeletionPolicy::Orphan)
}

impl Claim {
    /// Whether this part of a marker is that of a resource which handed the object over.
    pub fn has_inherited(&self, value: Option<&String>) -> bool {
        value.is_some_and(|value| self.inherited_markers.contains(value))
    }

    /// Whether a predecessor made the object with this marker, and passed on the right to delete it.
    pub fn owns_by_inheritance(&self, found: &Marker) -> bool {
        let may_delete = matches!(
            self.ownership,
            Some(Ownership::Creating | Ownership::Created)
        );
        may_delete && self.has_inherited(found.uid.as_ref())
    }
}

#[cfg(test)]
mod tests;
