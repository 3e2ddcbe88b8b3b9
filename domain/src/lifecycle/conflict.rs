//! Which of several resources that name one object gets it.

use std::cmp::Reverse;
use std::sync::Arc;

use jiff::Timestamp;

use super::{Claim, Managed, ObjectId, Ownership, Placement};
use crate::connection::ServiceId;
use crate::connection::grant::recorded_connection;
use crate::problem::Problem;
use crate::reason::Reason;
use crate::resource::{Key, Meta, Resource};

/// The greater precedence wins: the stronger claim, then the older resource, then the first name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Precedence {
    ownership: Option<Ownership>,
    seniority: Reverse<(Timestamp, Key)>,
}

impl Precedence {
    pub fn new(meta: &Meta, ownership: Option<Ownership>) -> Self {
        Self {
            ownership,
            seniority: Reverse((meta.created, meta.key.clone())),
        }
    }

    pub fn of<K: Managed>(resource: &Resource<K>) -> Self {
        Self::new(&resource.meta, resource.status.claim.ownership)
    }

    pub fn key(&self) -> &Key {
        &self.seniority.0.1
    }
}

/// The strongest other resource that competes for a resource's object.
#[derive(Clone, Debug)]
pub struct Rival {
    pub precedence: Precedence,
    /// Whether the resource's status and Events may give the rival's Kubernetes namespace and name.
    pub may_be_named: bool,
}

impl Rival {
    /// Returns `other` as `own` may know of it. A grant tells no team the names of another.
    pub fn of<K: Managed>(own: &Resource<K>, other: &Resource<K>) -> Self {
        let are_neighbours = own.meta.key.namespace == other.meta.key.namespace;
        Self {
            precedence: Precedence::of(other),
            may_be_named: are_neighbours || !(is_guest(own) || is_guest(other)),
        }
    }

    /// Returns a rival for a reader who can see both resources anyway.
    pub fn named(precedence: Precedence) -> Self {
        Self {
            precedence,
            may_be_named: true,
        }
    }
}

/// Whether the resource uses another Kubernetes namespace's Connection, or won its claim through one.
fn is_guest<K: Managed>(resource: &Resource<K>) -> bool {
    let (key, spec) = (&resource.meta.key, resource.spec.as_ref().ok());
    let declared = spec.map(|spec| K::common(spec).connection.key(key));
    let recorded = recorded_connection(&resource.status.claim);
    let mut connections = declared.into_iter().chain(recorded);
    connections.any(|connection| connection.namespace != key.namespace)
}

/// Where a resource's object is, as far as Kubernetes knows.
#[derive(Clone, Debug, Default)]
pub struct Location {
    pub service: Option<ServiceId>,
    pub temporal_namespace: Option<String>,
}

/// One of the resources that give their object a certain name.
#[derive(Clone, Debug)]
pub struct Namesake<K: Managed> {
    pub resource: Arc<Resource<K>>,
    /// Where its `connectionRef` and `namespaceRef` lead now.
    pub referred: Location,
}

impl<K: Managed> Namesake<K> {
    /// Whether this resource wants, or holds, the object in this placement.
    fn competes_for(&self, placement: &Placement) -> bool {
        let (resource, referred) = (&*self.resource, &self.referred);
        let (claim, Ok(spec)) = (&resource.status.claim, &resource.spec) else {
            return false;
        };
        let holds = claim.ownership.is_some() && resource.meta.has_finalizer(K::FINALIZER);
        if !contends(resource) || (resource.meta.deleting && !holds) {
            return false;
        }
        let namespace = (claim.temporal_namespace.as_deref())
            .or(referred.temporal_namespace.as_deref())
            .or(K::common(spec).namespace);
        let service = match &claim.service {
            Some(recorded) if holds => Some(recorded),
            _ => referred.service.as_ref(),
        };
        (!K::LIVES_IN_NAMESPACE || namespace == placement.temporal_namespace.as_deref())
            && service.is_some_and(|service| service.is_same_as(&placement.service.id))
    }
}

/// Returns the strongest other resource that competes for the object of the resource with this
/// metadata and claim. A predecessor that has handed the object over to it is no rival.
pub fn strongest_rival<K: Managed>(
    meta: &Meta,
    claim: &Claim,
    placement: &Placement,
    namesakes: impl IntoIterator<Item = Namesake<K>>,
) -> Option<Namesake<K>> {
    let rivals = namesakes.into_iter().filter(|other| {
        let theirs = &other.resource.meta;
        theirs.key != meta.key
            && !claim.has_inherited(Some(&theirs.uid))
            && other.competes_for(placement)
    });
    rivals.max_by_key(|rival| Precedence::of(&rival.resource))
}

/// Whether a resource counts against its rivals. With no claim, it counts only if its last pass
/// read the object and lost it, or while its first pass has still to show whether it can read.
pub fn contends<K: Managed>(resource: &Resource<K>) -> bool {
    let status = &resource.status;
    // Such a resource keeps its record in case the grant comes back, and blocks nobody meanwhile.
    if status.conditions.has_ready_reason(Reason::NotGranted) {
        return false;
    }
    status.claim.ownership.is_some()
        || is_untried(resource)
        || status.conditions.has_ready_reason(K::TAKEN)
}

/// Whether a resource has neither a claim nor the result of a pass.
pub(super) fn is_untried<K: Managed>(resource: &Resource<K>) -> bool {
    resource.status.claim.ownership.is_none() && resource.status.conditions.is_empty()
}

/// Returns the problem that the loser reports.
pub fn taken<K: Managed>(object: &ObjectId, loser: &Key, rival: &Rival) -> Problem {
    let winner = rival.precedence.key();
    let manager = if rival.may_be_named {
        format!("{} {winner}", K::KIND)
    } else {
        "A resource in another Kubernetes namespace".to_owned()
    };
    let mut message = format!(
        "{manager} already manages the {} {object}, so this resource changes nothing. \
         Deleting this one is safe.",
        K::NOUN,
    );
    if loser.namespace == winner.namespace {
        message += " If this one is to replace it, delete that one.";
    } else if !rival.may_be_named {
        message += " The operator's log names the other.";
    }
    Problem::persistent(K::TAKEN, message)
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::Ownership::*;
    use super::*;
    use crate::condition::{ConditionUpdate, READY};
    use crate::nexus_endpoint::NexusEndpoint;
    use crate::search_attribute::SearchAttribute;

    #[test]
    fn a_resource_that_cannot_read_keeps_a_claim_and_wins_none() {
        let cases = [
            (None, None, true),
            (None, Some(NexusEndpoint::TAKEN), true),
            (None, Some(Reason::DescribeFailed), false),
            (None, Some(Reason::ConnectionNotReady), false),
            (None, Some(Reason::NamespaceNotReady), false),
            (None, Some(Reason::CreateFailed), false),
            (Some(Created), Some(Reason::NotGranted), false),
            (Some(Adopted), Some(Reason::DescribeFailed), true),
            (Some(Created), Some(Reason::ConnectionNotReady), true),
        ];
        for (ownership, reason, expected) in cases {
            let mut resource = Resource::<NexusEndpoint> {
                meta: Meta::default(),
                spec: Ok(Default::default()),
                status: Default::default(),
            };
            resource.status.claim.ownership = ownership;
            if let Some(reason) = reason {
                let (finding, now) = (ConditionUpdate::failure(reason, ""), Timestamp::default());
                resource.status.conditions.set(READY, &finding, 1, now);
            }
            assert_eq!(contends(&resource), expected, "{ownership:?} {reason:?}");
        }
    }

    #[test]
    fn a_rival_is_another_resource_that_contends_in_the_same_place() {
        type Edit = fn(&mut Resource<SearchAttribute>, &mut Location);
        fn service(id: &str) -> ServiceId {
            let (id, address) = (Some(id.to_owned()), id.to_owned());
            ServiceId { id, address }
        }
        fn hold_on(id: &str, other: &mut Resource<SearchAttribute>) {
            other.meta.finalizers = vec![SearchAttribute::FINALIZER.into()];
            other.status.claim.ownership = Some(Created);
            other.status.claim.service = Some(service(id));
        }
        let cases: [(&str, Edit, bool); 9] = [
            ("a new namesake", |_, _| {}, true),
            ("itself", |r, _| r.meta.key = Key::default(), false),
            ("a predecessor", |r, _| r.meta.uid = "old".into(), false),
            (
                "deleted with no claim",
                |r, _| r.meta.deleting = true,
                false,
            ),
            ("a holder", |r, _| hold_on("here", r), true),
            ("a holder elsewhere", |r, _| hold_on("there", r), false),
            ("unchecked", |_, to| to.service = None, false),
            (
                "elsewhere",
                |_, to| to.service = Some(service("there")),
                false,
            ),
            (
                "in another namespace",
                |_, to| to.temporal_namespace = Some("other".into()),
                false,
            ),
        ];
        let mut placement = Placement {
            temporal_namespace: Some("orders".into()),
            ..Default::default()
        };
        placement.service.id = service("here");
        let claim = Claim {
            inherited_markers: vec!["old".into()],
            ..Default::default()
        };
        let spec = json!({
            "connectionRef": {}, "namespaceRef": {"name": "orders"}, "name": "A", "type": "Int",
        });
        for (rule, edit, expected) in cases {
            let mut other = Resource::<SearchAttribute> {
                meta: Meta {
                    key: Key::new("team", "other"),
                    ..Meta::default()
                },
                spec: Ok(from_value(spec.clone()).unwrap()),
                status: Default::default(),
            };
            let mut referred = Location {
                service: Some(service("here")),
                temporal_namespace: None,
            };
            edit(&mut other, &mut referred);
            let resource = Arc::new(other);
            let namesakes = [Namesake { resource, referred }];
            let rival = strongest_rival(&Meta::default(), &claim, &placement, namesakes);
            assert_eq!(rival.is_some(), expected, "{rule}");
        }
    }

    #[test]
    fn a_conflict_on_a_shared_connection_names_no_other_team() {
        let through = |team: &str, host: Option<&str>| {
            let spec = json!({
                "connectionRef": {"name": "temporal", "namespace": host},
                "temporalNamespace": "orders", "name": "A", "type": "Int",
            });
            Resource::<SearchAttribute> {
                meta: Meta {
                    key: Key::new(team, "private"),
                    ..Meta::default()
                },
                spec: Ok(from_value(spec).unwrap()),
                status: Default::default(),
            }
        };
        let own = |team: &str| through(team, None);
        let guest = |team: &str| through(team, Some("platform"));
        let mut former_guest = own("blue");
        former_guest.status.claim.ownership = Some(Created);
        former_guest.status.claim.connection = Some("platform/temporal".into());
        let cases = [
            ("own Connections", own("red"), own("blue"), true),
            ("spelt out", through("red", Some("red")), own("blue"), true),
            ("one team", guest("blue"), guest("blue"), true),
            ("two guests", guest("red"), guest("blue"), false),
            ("a guest loses", guest("red"), own("blue"), false),
            ("a guest wins", own("red"), guest("blue"), false),
            ("a guest's claim", own("red"), former_guest, false),
        ];
        let object = ObjectId::of::<SearchAttribute>("A", Some("orders"));
        for (rule, loser, winner, is_named) in cases {
            let rival = Rival::of(&loser, &winner);
            let message = taken::<SearchAttribute>(&object, &loser.meta.key, &rival).message;
            for name in ["blue", "private"] {
                assert_eq!(message.contains(name), is_named, "{rule}: {message}");
            }
        }
    }

    #[test]
    fn the_established_claim_wins_else_the_older_one() {
        let precedence = |ownership, second, name| {
            let created = Timestamp::from_second(second).unwrap();
            Precedence::new(
                &Meta {
                    created,
                    key: Key::new("ns", name),
                    ..Meta::default()
                },
                ownership,
            )
        };
        let strongest_first = [
            precedence(Some(Created), 9, "z"),
            precedence(Some(Adopted), 8, "z"),
            precedence(Some(Creating), 7, "z"),
            precedence(None, 1, "z"),
            precedence(None, 2, "a"),
            precedence(None, 2, "b"),
        ];
        assert!(strongest_first.is_sorted_by(|a, b| a > b));
        assert_eq!(strongest_first[0].key(), &Key::new("ns", "z"));
    }
}
