//! The rules shared by every kind that stands for one object in Temporal.

mod address;
mod change;
mod conflict;
mod contents;
mod creation;
mod decision;
mod handover;
mod marker;
mod payloads;
mod record;
pub mod remedy;
mod status;

use std::fmt::{self, Debug, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::address::Witness;
pub use self::change::{Change, Changes};
pub use self::conflict::{Location, Namesake, Precedence, Rival, contends, strongest_rival, taken};
pub(crate) use self::contents::wait_for_users;
pub use self::contents::{
    Content, Countable, Occupancy, Survey, name_dependant, wait_for_departures,
};
pub use self::creation::{Creation, Missing};
pub use self::decision::{
    Decision, Evidence, Proof, Removal, decide, decide_removal, release_unseen,
};
pub use self::handover::{
    Heir, bequeath, can_hand_over, choose_heir, has_inherited_marker, may_yet_win,
};
pub use self::marker::{ENCODED_OWNER, Marker, SCOPE_KEY, UID_KEY};
pub(crate) use self::payloads::incomparable;
pub use self::record::{move_status, ownership_event, record_details};
pub use self::status::{Claim, Operation, Ownership, Verb};
pub(crate) use self::status::{NoDetails, ObjectStatus};
use crate::condition::ConditionUpdate;
use crate::connection::ServiceFacts;
use crate::connection::grant::{Reach, SharedRef};
use crate::event::Event;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{Data, Kind, Lookup, Meta, Resource};
use crate::schema::ONE_NAMESPACE;

pub(crate) const NAMESPACE_KIND: &str = "Namespace";

/// A kind implements this to tell the lifecycle everything about itself that needs no I/O.
pub trait Managed: Kind<Status = ObjectStatus<<Self as Managed>::Details>> {
    const FINALIZER: &'static str;
    /// What Temporal calls the object, for messages.
    const NOUN: &'static str;
    /// A resource reports this reason when it loses its object to another resource.
    const TAKEN: Reason;
    /// Whether the object's name is unique in its Temporal namespace, rather than in the Service.
    const LIVES_IN_NAMESPACE: bool;
    /// Whether the status keeps its details for `decide_creation` while the object is missing. It
    /// then does so on another Service too, where the claim no longer holds.
    const DETAILS_OUTLIVE_OBJECT: bool = false;
    /// Whether Temporal has the object under any name, so that a deletion only undoes our writes.
    const ALWAYS_EXISTS: bool = false;

    /// The kind's own status fields.
    type Details: Data + Default;
    /// The declared object, in the terms that it is compared and sent in.
    type Desired: Debug + Send + Sync;
    /// The object as Temporal holds it.
    type Live: Clone + Debug + Send + Sync + 'static;

    fn common(spec: &Self::Spec) -> Common<'_>;

    fn object_name<'a>(meta: &'a Meta, spec: &'a Self::Spec) -> &'a str;

    /// Finds what makes the spec unusable on any Service. It runs before dependencies are sought.
    fn validate(_spec: &Self::Spec) -> Result<(), Problem> {
        Ok(())
    }

    /// Returns what a grant must cover besides the kind and the Temporal namespace.
    fn reach(_spec: &Self::Spec) -> Reach<'_> {
        Reach::default()
    }

    /// Returns what the object touches now, if that can differ from what the spec declares.
    fn live_reach(_live: &Self::Live) -> Option<Reach<'_>> {
        None
    }

    fn desire(spec: &Self::Spec, placement: &Placement) -> Result<Self::Desired, Problem>;

    /// Returns what an update would change, ignoring fields that the spec omits. An error means
    /// that the object cannot be brought to the spec, and that nothing may be written.
    fn compare(desired: &Self::Desired, live: &Self::Live) -> Result<Changes, Problem>;

    /// Returns what the live object shows about who created it.
    fn evidence(spec: &Self::Spec, live: &Self::Live) -> Evidence;

    /// Whether an object that another resource made may be watched. It is then never written.
    fn is_replica(_desired: &Self::Desired, _live: &Self::Live) -> bool {
        false
    }

    /// Returns the fingerprint of what a create would make, if the kind can carry no marker.
    fn fingerprint(_desired: &Self::Desired) -> Option<String> {
        None
    }

    /// Finds what stops the object from being created, though it could be adopted.
    fn check_creatable(_desired: &Self::Desired) -> Result<(), Problem> {
        Ok(())
    }

    /// Finds what stops an object that has vanished from being made again.
    fn check_restorable(_last_seen: &Self::Details) -> Result<(), Problem> {
        Ok(())
    }

    /// Decides whether a missing object is made, and with what beyond the spec.
    fn decide_creation(
        _desired: &Self::Desired,
        _missing: Missing<Self::Details>,
    ) -> Result<Creation<Self::Desired>, Problem> {
        Ok(Creation::AsDeclared)
    }

    /// Finds what stops a resource with no claim from adopting the object.
    fn check_adoptable(_desired: &Self::Desired, _live: &Self::Live) -> Result<(), Problem> {
        Ok(())
    }

    /// Returns what a Ready resource reports, if it has more to say than that it is in sync.
    fn remark(_desired: &Self::Desired, _details: &Self::Details) -> Option<ConditionUpdate> {
        None
    }

    /// Whether a resource with the `later` spec could manage what `earlier` declared, as far as
    /// the fields go that Temporal cannot change.
    fn immutable_fields_agree(_earlier: &Self::Spec, _later: &Self::Spec) -> bool {
        true
    }

    /// Returns the server's ID for the object, if the object is a namespace.
    fn namespace_id(_live: &Self::Live) -> Option<&String> {
        None
    }

    /// Returns a Warning with what the user must know once the object has been deleted.
    fn deletion_warning(_last_seen: &Self::Details) -> Option<Event> {
        None
    }

    /// Finds what is declared and can never hold on this Service. `compare` reports it only once
    /// the rest is applied; `plan` asks in advance.
    fn check_supported(_desired: &Self::Desired) -> Result<(), Problem> {
        Ok(())
    }

    /// Returns any update that must precede the object's deletion. An error blocks the deletion.
    fn before_deletion(
        _spec: &Self::Spec,
        _live: &Self::Live,
    ) -> Result<Option<Self::Desired>, Problem> {
        Ok(None)
    }

    fn details(_live: &Self::Live) -> Self::Details {
        Self::Details::default()
    }

    /// Returns the details that applying this spec is taken to have left. A plan with no cluster
    /// uses them in place of the status.
    fn presumed_details(_applied: &Self::Spec) -> Self::Details {
        Self::Details::default()
    }

    /// Adds to the details what a later pass must know of this decision. They are saved before any
    /// write, and `Driver::find_for` hands them back.
    fn note_decision(
        _desired: &Self::Desired,
        _live: &Self::Live,
        _decision: &Decision,
        _details: &mut Self::Details,
    ) {
    }

    /// Explains changes that Temporal accepted and did not make, where the kind knows why.
    fn explain_unapplied(_changes: &Changes) -> Option<Problem> {
        None
    }

    /// Whether an update of these fields must wait, because an earlier one met this refusal.
    fn holds_back(_refusal: &Problem, _changes: &Changes) -> bool {
        true
    }

    /// Says how a new resource can get an object that has another's owner marker. A kind that has
    /// no marker returns `None`.
    fn marker_advice(_name: &str, _claim: &Claim, _details: &Self::Details) -> Option<String> {
        None
    }
}

/// The spec fields that every managed kind has.
#[derive(Clone, Copy, Debug)]
pub struct Common<'a> {
    pub connection: &'a SharedRef,
    /// The Namespace resource that this one waits for.
    pub namespace: Option<&'a str>,
    /// The Temporal namespace, if the spec names it in place of a Namespace resource.
    pub temporal_namespace: Option<&'a str>,
    pub deletion_policy: DeletionPolicy,
}

/// Finds what makes a spec unusable, in the common fields or in the kind's own.
pub fn validate<K: Managed>(spec: &K::Spec) -> Result<(), Problem> {
    let common = K::common(spec);
    match (
        common.namespace,
        common.temporal_namespace,
        K::LIVES_IN_NAMESPACE,
    ) {
        (Some(_), Some(_), _) | (None, None, true) => {
            Err(Problem::until_changed(Reason::InvalidSpec, ONE_NAMESPACE))
        }
        _ => K::validate(spec),
    }
}

/// Where a resource puts its object: under which name, in which namespace and on which Service.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    pub name: String,
    /// The Temporal name behind `Common::namespace`, or else `Common::temporal_namespace`.
    pub temporal_namespace: Option<String>,
    /// The marker that a create leaves on the object. It is empty for a resource that adopted it.
    pub marker: Marker,
    pub service: ServiceFacts,
}

impl Placement {
    pub fn object_id<K: Managed>(&self) -> ObjectId {
        ObjectId::of::<K>(&self.name, self.temporal_namespace.as_deref())
    }
}

/// Names an object within one Service.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    /// It is empty for a kind whose names are unique in the Service.
    pub namespace: String,
    pub name: String,
}

impl ObjectId {
    pub fn of<K: Managed>(name: &str, temporal_namespace: Option<&str>) -> Self {
        let namespace = temporal_namespace.filter(|_| K::LIVES_IN_NAMESPACE);
        Self {
            namespace: namespace.unwrap_or_default().to_owned(),
            name: name.to_owned(),
        }
    }

    pub fn describe<K: Managed>(&self) -> String {
        format!("the {} {self}", K::NOUN)
    }
}

impl Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.name)?;
        if !self.namespace.is_empty() {
            write!(f, " in namespace {:?}", self.namespace)?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum DeletionPolicy {
    #[default]
    Delete,
    Orphan,
    Purge,
}

pub fn lookups<K: Managed>(resource: &Resource<K>) -> Vec<Lookup> {
    let Ok(spec) = &resource.spec else {
        return Vec::new();
    };
    let (common, key) = (K::common(spec), &resource.meta.key);
    let name = K::object_name(&resource.meta, spec);
    let mut lookups = vec![
        Lookup::Names(name.into()),
        Lookup::connection(common.connection.key(key)),
    ];
    if K::LIVES_IN_NAMESPACE {
        let recorded = resource.status.claim.temporal_namespace.clone();
        lookups.push(Lookup::NamesIn(recorded, name.into()));
    }
    lookups.extend(namespace_lookups(resource));
    lookups
}

/// Returns the lookups that find the resources which share this one's Temporal namespace.
pub fn namespace_lookups<K: Managed>(resource: &Resource<K>) -> Vec<Lookup> {
    let Ok(spec) = &resource.spec else {
        return Vec::new();
    };
    let (common, key) = (K::common(spec), &resource.meta.key);
    let parent = (common.namespace).map(|name| Lookup::Refers(NAMESPACE_KIND, key.sibling(name)));
    let recorded = resource.status.claim.temporal_namespace.as_deref();
    let named = common.temporal_namespace.or(recorded);
    let within = named.map(|name| Lookup::Within(name.into()));
    parent.into_iter().chain(within).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;
    use crate::namespace::Namespace;
    use crate::nexus_endpoint::NexusEndpoint;
    use crate::resource::Key;
    use crate::schedule::Schedule;
    use crate::search_attribute::SearchAttribute;

    fn filed<K: Managed>(mut spec: Value) -> Vec<Lookup> {
        spec["connectionRef"] = json!({"name": "c"});
        K::lookups(&Resource {
            meta: Meta {
                key: Key::new("ns", "resource"),
                ..Meta::default()
            },
            spec: Ok(from_value(spec).unwrap()),
            status: Default::default(),
        })
    }

    /// Namesakes find each other by these lookups, and a dependency wakes its dependants by them.
    #[test]
    fn a_resource_is_filed_under_its_object_and_its_dependencies() {
        let names = |name: &str| Lookup::Names(name.into());
        let connection = || Lookup::Refers("Connection", Key::new("ns", "c"));
        assert_eq!(
            filed::<Namespace>(json!({})),
            [names("resource"), connection()]
        );
        assert_eq!(
            filed::<Namespace>(json!({"name": "x"})),
            [names("x"), connection()]
        );

        let parent = json!({"name": "n"});
        let action = json!({"workflow": {"type": "T", "taskQueue": "q"}});
        let namespace = || Lookup::Refers("Namespace", Key::new("ns", "n"));
        let endpoint = json!({"namespaceRef": parent, "name": "x", "taskQueue": "q"});
        assert_eq!(
            filed::<NexusEndpoint>(endpoint),
            [names("x"), connection(), namespace()]
        );

        let attribute = json!({"namespaceRef": parent, "name": "x", "type": "Int"});
        let schedule =
            json!({"namespaceRef": parent, "scheduleId": "x", "schedule": {}, "action": action});
        for lookups in [
            filed::<SearchAttribute>(attribute),
            filed::<Schedule>(schedule),
        ] {
            let unplaced = Lookup::NamesIn(None, "x".into());
            assert_eq!(lookups, [names("x"), connection(), unplaced, namespace()]);
        }
    }
}
