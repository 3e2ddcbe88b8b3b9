//! How an object passes from a deleted resource to its heir, as when a resource is renamed.

use std::sync::Arc;

use super::conflict::is_untried;
use super::{
    Claim, DeletionPolicy, Evidence, Location, Managed, Marker, Namesake, Ownership, Precedence,
    release_unseen,
};
use crate::resource::Resource;

/// How sure we are that a resource wants the object of a deleted one. The greater is preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heir {
    /// The resource's Connection or Namespace does not say yet where it leads. It still gets the
    /// object: a claim counts only on its own Service, so a mistake merely leaves the object
    /// behind.
    Possible,
    Certain,
    /// The heir has already been given the object.
    Served,
}

/// Whether this is a deleted resource with something that an heir could get now.
pub fn can_hand_over<K: Managed>(resource: &Resource<K>) -> bool {
    let (meta, status, Ok(spec)) = (&resource.meta, &resource.status, &resource.spec) else {
        return false;
    };
    let needs_no_call = release_unseen(K::common(spec).deletion_policy, &status.claim).is_some();
    let held_by_pause = meta.paused() && !needs_no_call;
    meta.deleting
        && meta.has_finalizer(K::FINALIZER)
        && status.claim.ownership.is_some()
        && !held_by_pause
        && !status.is_deleting_object()
}

/// Returns the surest heir of a deleted resource, and among those the one that would win anyway.
pub fn choose_heir<K: Managed>(
    leaving: &Namesake<K>,
    namesakes: impl IntoIterator<Item = Namesake<K>>,
) -> Option<(Heir, Arc<Resource<K>>)> {
    let heirs = namesakes
        .into_iter()
        .filter_map(|other| Some((other.as_heir_of(leaving)?, other.resource)));
    heirs.max_by_key(|(heir, resource)| (*heir, Precedence::of(resource)))
}

/// Whether the winner of a conflict is about to hand the object to the loser, or has still to show
/// that it can read the object.
pub fn may_yet_win<K: Managed>(loser: &Namesake<K>, winner: &Namesake<K>) -> bool {
    let is_senior = Precedence::of(&winner.resource) > Precedence::of(&loser.resource);
    (is_untried(&winner.resource) && is_senior) || loser.as_heir_of(winner).is_some()
}

/// Whether the object belongs to the resource with this claim, and still has a predecessor's marker.
pub fn has_inherited_marker<K: Managed>(spec: &K::Spec, live: &K::Live, claim: &Claim) -> bool {
    match K::evidence(spec, live) {
        Evidence::Marker(found) => claim.owns_by_inheritance(&found),
        Evidence::Likeness { .. } | Evidence::Recorded | Evidence::Incompatible(_) => false,
    }
}

impl<K: Managed> Namesake<K> {
    fn as_heir_of(&self, leaving: &Self) -> Option<Heir> {
        let is_itself = self.resource.meta.key == leaving.resource.meta.key;
        if is_itself || !can_hand_over(&leaving.resource) {
            return None;
        }
        let (here, there) = (leaving.location(), self.location());
        weigh_heir((&*leaving.resource, &here), (&*self.resource, &there))
    }

    /// Returns where the resource has its claim, or else where its references lead.
    fn location(&self) -> Location {
        let claim = &self.resource.status.claim;
        let recorded = Location {
            service: claim.service.clone(),
            temporal_namespace: claim.temporal_namespace.clone(),
        };
        let (first, second) = match claim.ownership {
            Some(_) => (recorded, self.referred.clone()),
            None => (self.referred.clone(), recorded),
        };
        Location {
            service: first.service.or(second.service),
            temporal_namespace: first.temporal_namespace.or(second.temporal_namespace),
        }
    }
}

/// Whether `other` may have the object of `leaving`. Both give their object the same name.
fn weigh_heir<K: Managed>(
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

/// Returns the status that `heir` has once it gets the object. `marker` is that of `leaving`.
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
    pub(crate) fn has_inherited(&self, value: Option<&String>) -> bool {
        value.is_some_and(|value| self.inherited_markers.contains(value))
    }

    /// Whether a predecessor made the object with this marker, and passed on the right to delete it.
    pub(crate) fn owns_by_inheritance(&self, found: &Marker) -> bool {
        let may_delete = matches!(
            self.ownership,
            Some(Ownership::Creating | Ownership::Created)
        );
        may_delete && self.has_inherited(found.uid.as_ref())
    }
}

#[cfg(test)]
mod tests;
