//! The status of a managed resource. It is the only record of ownership for some kinds.

use std::fmt::{self, Display};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Managed, Placement};
use crate::condition::{ConditionUpdate, Conditions};
use crate::connection::ServiceId;
use crate::reason::Reason;
use crate::resource::{Data, Status};

/// What the operator last saw and did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ObjectStatus<Details> {
    #[serde(default, skip_serializing_if = "Conditions::is_empty")]
    pub conditions: Conditions,
    /// The generation of the spec that the last pass saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    #[serde(flatten)]
    pub claim: Claim,
    /// The write that the Service is still carrying out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<Operation>,
    /// Why the object stays, once the deletion of this resource has decided that it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_in_place: Option<String>,
    #[serde(flatten)]
    pub details: Details,
}

impl<Details> ObjectStatus<Details> {
    /// Whether the Service is carrying out the object's deletion.
    pub fn is_deleting_object(&self) -> bool {
        let running = self.operation.as_ref();
        running.is_some_and(|operation| operation.action == Verb::Delete)
    }
}

impl<Details: Data + Default> Status for ObjectStatus<Details> {
    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn set_ready(&mut self, ready: &ConditionUpdate, generation: i64, now: Timestamp) {
        self.observed_generation = Some(generation);
        self.conditions.set_readiness(ready, generation, now);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NoDetails {}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    /// Whether this resource made the object. Only what it made is ever deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ownership: Option<Ownership>,
    /// The Service that `ownership` holds for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<ServiceId>,
    /// The Connection that led to that Service.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connection: Option<String>,
    /// The Temporal name that `namespaceRef` or `temporalNamespace` gave. Deletion goes by it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temporal_namespace: Option<String>,
    /// The server's ID of the resource's Temporal namespace. An edited address must lead to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temporal_namespace_id: Option<String>,
    /// A digest of the create that is under way, for an object that can carry no marker.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intent: Option<String>,
    /// The server's ID of the endpoint that this resource made, or of its attribute's namespace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created_id: Option<String>,
    /// The owner markers of the resources that handed the object over to this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inherited_markers: Vec<String>,
}

/// In order of strength, where two resources name one object.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub enum Ownership {
    Creating,
    Adopted,
    Created,
}

impl Claim {
    pub fn is_established(&self) -> bool {
        matches!(
            self.ownership,
            Some(Ownership::Created | Ownership::Adopted)
        )
    }

    pub fn has_intent(&self) -> bool {
        self.ownership == Some(Ownership::Creating) || self.intent.is_some()
    }

    /// Whether the resource holds an object that lives in, or targets, this Temporal namespace.
    pub fn is_in(&self, service: &ServiceId, namespace: &str) -> bool {
        let won_on = self.service.as_ref();
        self.ownership.is_some()
            && self.temporal_namespace.as_deref() == Some(namespace)
            && won_on.is_none_or(|won_on| won_on.is_same_as(service))
    }

    /// Whether the claim was made on the object that `placement` leads to. A status that does not
    /// say where, as the reference operator's does not, is believed.
    pub fn holds_in<K: Managed>(&self, placement: &Placement) -> bool {
        let moved = K::LIVES_IN_NAMESPACE
            && self.temporal_namespace.is_some()
            && self.temporal_namespace != placement.temporal_namespace;
        !moved
            && self
                .service
                .as_ref()
                .is_none_or(|won_on| won_on.is_same_as(&placement.service.id))
    }

    /// Returns the claim as it stands in `placement`. Ownership of an object on another Service, or in
    /// another namespace, does not carry over.
    pub fn placed_in<K: Managed>(&self, placement: &Placement) -> Self {
        let kept = if self.holds_in::<K>(placement) {
            self.clone()
        } else {
            Self::default()
        };
        let mut service = placement.service.id.clone();
        // Credentials that can no longer read the ID must not make us forget it.
        service.id = service.id.or(kept.service.and_then(|known| known.id));
        let mut namespace_id = self.temporal_namespace_id.clone();
        if self.temporal_namespace != placement.temporal_namespace {
            namespace_id = None;
        }
        Self {
            service: Some(service),
            connection: self.connection.clone(),
            temporal_namespace: placement.temporal_namespace.clone(),
            temporal_namespace_id: namespace_id,
            // Markers are replicated with their object, so they still count after a failover.
            inherited_markers: self.inherited_markers.clone(),
            ..kept
        }
    }

    /// Whether what the status says of the object still applies in `placement`. It does when only
    /// the Service behind the Connection has changed, as in a failover or a rebuild.
    pub(crate) fn names_same_object_in<K: Managed>(
        &self,
        placement: &Placement,
        connection: &str,
    ) -> bool {
        let same_namespace = self.temporal_namespace == placement.temporal_namespace;
        self.holds_in::<K>(placement) || (!self.is_repointed(connection) && same_namespace)
    }

    /// Whether the kind's own status fields are carried into `placement`.
    pub fn keeps_details_in<K: Managed>(&self, placement: &Placement, connection: &str) -> bool {
        K::DETAILS_OUTLIVE_OBJECT || self.names_same_object_in::<K>(placement, connection)
    }

    /// Whether the claim has moved to another Service or namespace since `earlier`.
    pub fn has_left(&self, earlier: &Claim) -> bool {
        earlier.service.is_some()
            && (&self.service, &self.temporal_namespace)
                != (&earlier.service, &earlier.temporal_namespace)
    }

    /// An adopted object is restored without a marker, so that the operator never deletes it.
    pub fn is_adopted_in<K: Managed>(&self, placement: &Placement) -> bool {
        self.ownership == Some(Ownership::Adopted) && self.holds_in::<K>(placement)
    }

    /// Announces a create. A restore leaves established ownership as it is.
    pub fn intend(&mut self, fingerprint: Option<String>) {
        self.ownership.get_or_insert(Ownership::Creating);
        if self.ownership != Some(Ownership::Adopted) {
            self.intent = fingerprint;
        }
    }

    /// The server's ID proves the object ours, even if it does not look like what we sent.
    pub fn note_created(&mut self, id: Option<String>) {
        if self.ownership != Some(Ownership::Adopted) {
            self.created_id = id;
        }
    }

    /// Returns why a resource whose object needs no write is Ready. `before` is its earlier claim.
    pub fn reason_at_rest(&self, before: &Claim) -> Reason {
        match self.ownership {
            Some(Ownership::Adopted) if before.ownership != self.ownership => Reason::Adopted,
            Some(Ownership::Created) if before.has_intent() => Reason::Created,
            _ => Reason::Reconciled,
        }
    }

    /// Takes back the intent to create, and keeps established ownership.
    pub fn withdraw(&mut self) {
        self.ownership
            .take_if(|ownership| *ownership == Ownership::Creating);
        self.intent = None;
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Operation {
    /// The Service's ID for it.
    pub id: String,
    /// What it does.
    pub action: Verb,
}

/// A step that calls Temporal.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Verb {
    Describe,
    Create,
    Update,
    Delete,
}

impl Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Describe => "read",
            Self::Create => "create",
            Self::Update => "update",
            Self::Delete => "delete",
        })
    }
}

impl Verb {
    pub fn failure(self) -> Reason {
        match self {
            Self::Describe => Reason::DescribeFailed,
            Self::Create => Reason::CreateFailed,
            Self::Update => Reason::UpdateFailed,
            Self::Delete => Reason::DeleteFailed,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Ownership::*;
    use super::*;
    use crate::nexus_endpoint::NexusEndpoint;
    use crate::search_attribute::SearchAttribute;

    fn placement(service: Option<&str>, namespace: &str) -> Placement {
        let mut placement = Placement {
            temporal_namespace: Some(namespace.into()),
            ..Default::default()
        };
        placement.service.id.id = service.map(str::to_owned);
        placement
    }

    #[test]
    fn ownership_holds_only_where_it_was_won() {
        let unplaced = Claim {
            ownership: Some(Created),
            ..Default::default()
        };
        let claim = unplaced.placed_in::<SearchAttribute>(&placement(Some("s1"), "a"));
        assert_eq!(
            claim.ownership,
            Some(Created),
            "a status that names no Service is believed"
        );

        let attribute = |placement| claim.placed_in::<SearchAttribute>(&placement);
        assert_eq!(attribute(placement(Some("s1"), "a")), claim);
        assert_eq!(
            attribute(placement(None, "a")),
            claim,
            "the ID is remembered"
        );
        assert_eq!(attribute(placement(Some("s2"), "a")).ownership, None);
        assert_eq!(attribute(placement(Some("s1"), "b")).ownership, None);

        let retargeted = claim.placed_in::<NexusEndpoint>(&placement(Some("s1"), "b"));
        assert_eq!(
            retargeted.ownership,
            Some(Created),
            "an endpoint only targets a namespace"
        );
    }

    #[test]
    fn an_intent_never_changes_established_ownership() {
        let cases = [
            (None, Some(Creating), true, None),
            (Some(Created), Some(Created), true, Some(Created)),
            (Some(Adopted), Some(Adopted), false, Some(Adopted)),
        ];
        for (before, intending, has_intent, withdrawn) in cases {
            let mut claim = Claim {
                ownership: before,
                ..Default::default()
            };
            claim.intend(Some("sent".into()));
            assert_eq!(
                (claim.ownership, claim.has_intent()),
                (intending, has_intent)
            );
            claim.withdraw();
            assert_eq!((claim.ownership, claim.has_intent()), (withdrawn, false));
        }
    }

    fn placed(ownership: Ownership, placement: &Placement) -> Claim {
        let claim = Claim {
            ownership: Some(ownership),
            ..Default::default()
        };
        claim.placed_in::<SearchAttribute>(placement)
    }

    #[test]
    fn an_adoption_counts_only_where_it_was_made() {
        let cases = [
            (Adopted, "s1", true),
            (Adopted, "s2", false),
            (Created, "s1", false),
        ];
        for (ownership, service, expected) in cases {
            let claim = placed(ownership, &placement(Some("s1"), "a"));
            let adopted = claim.is_adopted_in::<SearchAttribute>(&placement(Some(service), "a"));
            assert_eq!(adopted, expected, "{ownership:?} on {service}");
        }
    }

    #[test]
    fn a_claim_is_in_a_namespace_only_on_its_own_service() {
        let service = |id| placement(Some(id), "a").service.id;
        let mut claim = placed(Adopted, &placement(Some("s1"), "a"));
        assert!(claim.is_in(&service("s1"), "a"));
        assert!(!claim.is_in(&service("s1"), "b"));
        assert!(!claim.is_in(&service("s2"), "a"));
        claim.ownership = None;
        assert!(!claim.is_in(&service("s1"), "a"), "it holds nothing");
    }

    #[test]
    fn only_the_pass_that_settles_ownership_reports_it() {
        let cases = [
            (None, Adopted, Reason::Adopted),
            (Some(Creating), Created, Reason::Created),
            (Some(Adopted), Adopted, Reason::Reconciled),
            (Some(Created), Created, Reason::Reconciled),
        ];
        for (ownership, now, expected) in cases {
            let before = Claim {
                ownership,
                ..Default::default()
            };
            let claim = placed(now, &Placement::default());
            assert_eq!(claim.reason_at_rest(&before), expected, "{ownership:?}");
        }
    }

    #[test]
    fn a_claim_leaves_only_a_place_that_it_had() {
        let at = |service, namespace| placed(Created, &placement(Some(service), namespace));
        let cases = [
            ("the same place", at("s1", "a"), false),
            ("another Service", at("s2", "a"), true),
            ("another namespace", at("s1", "b"), true),
            ("no place yet", Claim::default(), false),
        ];
        for (rule, earlier, expected) in cases {
            assert_eq!(at("s1", "a").has_left(&earlier), expected, "{rule}");
        }
    }

    #[test]
    fn restoring_what_was_adopted_leaves_no_proof_of_creation() {
        for (ownership, id) in [
            (Creating, Some("id")),
            (Created, Some("id")),
            (Adopted, None),
        ] {
            let mut claim = placed(ownership, &Placement::default());
            claim.note_created(Some("id".into()));
            assert_eq!(claim.created_id.as_deref(), id, "{ownership:?}");
        }
    }
}
