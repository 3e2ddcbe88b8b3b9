//! What a pass records in the status, and what it announces of that.

use super::{Claim, Managed, Ownership, Placement, Proof};
use crate::event::Event;
use crate::reason::Reason;
use crate::resource::Resource;

/// Replaces the claim with its `placed` form, and drops what the status knew of another object.
pub fn move_status<K: Managed>(
    status: &mut K::Status,
    placed: Claim,
    placement: &Placement,
    spec: &K::Spec,
) {
    let before = std::mem::replace(&mut status.claim, placed);
    if !before.holds_in::<K>(placement) {
        status.operation = None;
    }
    if !before.keeps_details_in::<K>(placement, &K::common(spec).connection.label()) {
        status.details = K::Details::default();
    }
}

/// Records what a fresh read found. A resource shows details only of an object that it holds.
pub fn record_details<K: Managed>(status: &mut K::Status, found: Option<&(K::Live, Proof)>) {
    let is_gone =
        found.is_none_or(|(_, proof)| matches!(proof, Proof::Foreign(_) | Proof::Undecodable));
    if K::DETAILS_OUTLIVE_OBJECT && is_gone {
        return;
    }
    let held = found.filter(|_| status.claim.is_established());
    status.details = held.map(|(live, _)| K::details(live)).unwrap_or_default();
}

/// Returns the Event for ownership that a write of the status has established.
pub fn ownership_event<K: Managed>(before: &Resource<K>, after: &Resource<K>) -> Option<Event> {
    let ownership = after.status.claim.ownership;
    if ownership == before.status.claim.ownership {
        return None;
    }
    let (reason, did) = match ownership? {
        Ownership::Creating => return None,
        Ownership::Created => (Reason::Created, "Created the"),
        Ownership::Adopted => (Reason::Adopted, "Adopted, and will never delete, the"),
    };
    let name = K::object_name(&after.meta, after.spec.as_ref().ok()?);
    let message = format!("{did} {} {name:?}.", K::NOUN);
    Some(Event::normal(reason, message))
}

#[cfg(test)]
mod tests {
    use super::Ownership::*;
    use super::*;
    use crate::connection::ServiceId;
    use crate::lifecycle::{Operation, Verb};
    use crate::namespace::{LiveNamespace, Namespace, NamespaceSpec};

    fn owned(ownership: Option<Ownership>) -> Resource<Namespace> {
        let mut resource = Resource::<Namespace> {
            meta: Default::default(),
            spec: Ok(NamespaceSpec::default()),
            status: Default::default(),
        };
        resource.status.claim.ownership = ownership;
        resource
    }

    #[test]
    fn established_ownership_is_announced_once() {
        let cases = [
            (None, Some(Creating), None),
            (Some(Creating), Some(Created), Some(Reason::Created)),
            (None, Some(Adopted), Some(Reason::Adopted)),
            (Some(Created), Some(Created), None),
            (Some(Creating), None, None),
        ];
        for (before, after, expected) in cases {
            let event = ownership_event(&owned(before), &owned(after));
            assert_eq!(event.map(|event| event.reason), expected, "{after:?}");
        }
    }

    #[test]
    fn only_a_holder_shows_details() {
        let live = LiveNamespace {
            global: true,
            ..Default::default()
        };
        let found = (live, Proof::Unmarked);
        for (ownership, shown) in [(Some(Adopted), true), (None, false)] {
            let mut status = owned(ownership).status;
            record_details::<Namespace>(&mut status, Some(&found));
            assert_eq!(status.details.global, shown);
        }
    }

    #[test]
    fn a_status_that_moves_to_another_connections_service_forgets_its_object() {
        let service = |id: &str| ServiceId {
            id: Some(id.into()),
            address: format!("{id}:7233"),
        };
        for (now, kept) in [("old", true), ("new", false)] {
            let mut status = owned(Some(Created)).status;
            status.claim.service = Some(service("old"));
            status.claim.connection = Some("earlier".into());
            status.details.global = true;
            status.operation = Some(Operation {
                id: "1".into(),
                action: Verb::Update,
            });
            let mut placement = Placement::default();
            placement.service.id = service(now);
            let placed = status.claim.placed_in::<Namespace>(&placement);
            move_status::<Namespace>(&mut status, placed, &placement, &NamespaceSpec::default());
            assert_eq!(status.operation.is_some(), kept);
            assert_eq!(status.details.global, kept);
        }
    }
}
