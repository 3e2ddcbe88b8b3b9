//! SearchAttribute: one custom search attribute of a namespace.

mod users;

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::users::{ScheduleUse, ScheduleUsers, ScheduleUses};
use crate::connection::grant::SharedRef;
use crate::lifecycle::{
    self, Changes, Common, DeletionPolicy, Evidence, Managed, NoDetails, ObjectId, ObjectStatus,
    Placement,
};
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{Kind, LocalRef, Lookup, Meta, Resource};
use crate::schema::{
    connection_namespace_immutable, immutable, name_immutable, name_required,
    namespace_form_immutable, namespace_ref_immutable, one_namespace,
};

#[derive(Clone, Debug)]
pub struct SearchAttribute;

pub(crate) type SearchAttributeStatus = ObjectStatus<NoDetails>;

/// A custom search attribute of a Temporal namespace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [one_namespace(), namespace_form_immutable()]))]
pub struct SearchAttributeSpec {
    /// The Connection to the Service. Immutable.
    #[schemars(extend("x-kubernetes-validations" = [
        name_required("connectionRef"), name_immutable("connectionRef"),
        connection_namespace_immutable(),
    ]))]
    pub connection_ref: SharedRef,
    /// The Namespace resource that the attribute belongs to. Immutable.
    #[schemars(extend("x-kubernetes-validations" = [
        name_required("namespaceRef"), namespace_ref_immutable(),
    ]))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace_ref: Option<LocalRef>,
    /// The namespace's name in Temporal, in place of `namespaceRef`. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1000))]
    #[schemars(extend("x-kubernetes-validations" = [immutable("temporalNamespace")]))]
    pub temporal_namespace: Option<String>,
    /// The name in Temporal, case-sensitive. Immutable.
    #[schemars(length(min = 1), extend("x-kubernetes-validations" = [immutable("name")]))]
    pub name: String,
    /// The type of its values. Immutable.
    #[serde(rename = "type")]
    #[schemars(extend("x-kubernetes-validations" = [immutable("type")]))]
    pub kind: AttributeType,
    /// What deleting the resource does to an attribute that it created. `Delete` removes it only
    /// if nothing uses it, `Purge` removes it all the same, and `Orphan` leaves it.
    #[serde(default)]
    pub deletion_policy: DeletionPolicy,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub enum AttributeType {
    Bool,
    Datetime,
    Double,
    Int,
    Keyword,
    KeywordList,
    Text,
}

impl AttributeType {
    pub const ALL: [Self; 7] = [
        Self::Bool,
        Self::Datetime,
        Self::Double,
        Self::Int,
        Self::Keyword,
        Self::KeywordList,
        Self::Text,
    ];
}

impl Display for AttributeType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct DesiredAttribute {
    pub id: ObjectId,
    pub kind: AttributeType,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LiveAttribute {
    /// This is `None` if the attribute has a type that this release does not know.
    pub kind: Option<AttributeType>,
    /// An attribute has no ID. The ID of its namespace at least tells it from an attribute in a
    /// later namespace of the same name.
    pub namespace_instance: Option<String>,
}

/// The types of one namespace's custom attributes, by name.
pub type Attributes = BTreeMap<String, Option<AttributeType>>;

impl Kind for SearchAttribute {
    const KIND: &'static str = "SearchAttribute";
    const PLURAL: &'static str = "searchattributes";
    type Spec = SearchAttributeSpec;
    type Status = SearchAttributeStatus;

    fn lookups(resource: &Resource<Self>) -> Vec<Lookup> {
        lifecycle::lookups(resource)
    }
}

impl Managed for SearchAttribute {
    const FINALIZER: &'static str = "temporal.simonemms.com/search-attribute";
    const NOUN: &'static str = "search attribute";
    const TAKEN: Reason = Reason::AttributeTaken;
    const LIVES_IN_NAMESPACE: bool = true;
    type Details = NoDetails;
    type Desired = DesiredAttribute;
    type Live = LiveAttribute;

    fn common(spec: &SearchAttributeSpec) -> Common<'_> {
        Common {
            connection: &spec.connection_ref,
            namespace: spec
                .namespace_ref
                .as_ref()
                .map(|parent| parent.name.as_str()),
            temporal_namespace: spec.temporal_namespace.as_deref(),
            deletion_policy: spec.deletion_policy,
        }
    }

    fn object_name<'a>(_: &'a Meta, spec: &'a SearchAttributeSpec) -> &'a str {
        &spec.name
    }

    fn desire(
        spec: &SearchAttributeSpec,
        placement: &Placement,
    ) -> Result<DesiredAttribute, Problem> {
        Ok(DesiredAttribute {
            id: placement.object_id::<Self>(),
            kind: spec.kind,
        })
    }

    /// An attribute is a name and a type, and neither can change.
    fn compare(desired: &DesiredAttribute, live: &LiveAttribute) -> Result<Changes, Problem> {
        check_type(desired.kind, live.kind).map(|()| Changes::default())
    }

    fn evidence(spec: &SearchAttributeSpec, live: &LiveAttribute) -> Evidence {
        match check_type(spec.kind, live.kind) {
            Ok(()) => Evidence::Likeness {
                fingerprint: spec.kind.to_string(),
                id: live.namespace_instance.clone(),
            },
            Err(problem) => Evidence::Incompatible(problem),
        }
    }

    fn immutable_fields_agree(earlier: &SearchAttributeSpec, later: &SearchAttributeSpec) -> bool {
        earlier.kind == later.kind
    }

    fn fingerprint(desired: &DesiredAttribute) -> Option<String> {
        Some(desired.kind.to_string())
    }
}

fn check_type(wanted: AttributeType, live: Option<AttributeType>) -> Result<(), Problem> {
    if live == Some(wanted) {
        return Ok(());
    }
    let held = live.map_or("unknown to this operator".to_owned(), |kind| {
        kind.to_string()
    });
    let message = format!(
        "The attribute exists with the type {held}, not {wanted}, and Temporal cannot change a \
         type. Replace this resource with one of that type, or of another name."
    );
    Err(Problem::persistent(Reason::TypeConflict, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_declared_type_can_be_ours() {
        let spec = SearchAttributeSpec {
            connection_ref: SharedRef::default(),
            namespace_ref: None,
            temporal_namespace: None,
            name: "CustomerId".into(),
            kind: AttributeType::Keyword,
            deletion_policy: DeletionPolicy::Delete,
        };
        let desired = SearchAttribute::desire(&spec, &Placement::default()).unwrap();
        let fingerprint = SearchAttribute::fingerprint(&desired).unwrap();
        assert_eq!(fingerprint, "Keyword", "it is stored in statuses");
        let id = Some("namespace-id".to_owned());
        let live = |kind| LiveAttribute {
            kind,
            namespace_instance: id.clone(),
        };
        let evidence = |kind| SearchAttribute::evidence(&spec, &live(kind));
        assert_eq!(
            evidence(Some(spec.kind)),
            Evidence::Likeness {
                fingerprint,
                id: id.clone()
            }
        );
        for other in [Some(AttributeType::Text), None] {
            let problem = SearchAttribute::compare(&desired, &live(other)).unwrap_err();
            assert_eq!(problem.reason, Reason::TypeConflict);
            assert_eq!(evidence(other), Evidence::Incompatible(problem));
        }
    }
}
