//! Which of several resources that name one object gets it.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::{Managed, ObjectId, Ownership};
use crate::problem::Problem;
use crate::resource::{Key, Meta, Resource};

/// The greater standing wins: the stronger claim, then the older resource, then the first name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing {
    ownership: Option<Ownership>,
    seniority: Reverse<(Timestamp, Key)>,
}

impl Standing {
    pub fn new(meta: &Meta, ownership: Option<Ownership>) -> Self {
        Self {
            ownership,
            seniority: Reverse((meta.created, meta.key.clone())),
        }
    }

    pub fn key(&self) -> &Key {
        &self.seniority.0.1
    }
}

/// Whether a resource counts against its rivals. With no claim, it counts only if its last pass
/// read the object and lost it, or while its first pass has still to show whether it can read.
pub fn contends<K: Managed>(resource: &Resource<K>) -> bool {
    let status = &resource.status;
    status.claim.ownership.is_some()
        || is_untried(resource)
        || status.conditions.has_ready_reason(K::TAKEN)
}

/// Whether a resource has neither a claim nor the result of a pass.
pub fn is_untried<K: Managed>(resource: &Resource<K>) -> bool {
    resource.status.claim.ownership.is_none() && resource.status.conditions.is_empty()
}

/// What the loser reports.
pub fn taken<K: Managed>(object: &ObjectId, loser: &Key, winner: &Key) -> Problem {
    let mut message = format!(
        "{} {winner} already manages the {} {object}, so this resource changes nothing. \
         Deleting this one is safe.",
        K::KIND,
        K::NOUN,
    );
    if loser.namespace == winner.namespace {
        message += " If this one is to replace it, delete that one.";
    }
    Problem::lasting(K::TAKEN, message)
}

#[cfg(test)]
mod tests {
    use super::Ownership::*;
    use super::*;
    use crate::condition::{Finding, READY};
    use crate::nexus_endpoint::NexusEndpoint;
    use crate::problem::Reason;

    #[test]
    fn a_resource_that_cannot_read_keeps_a_claim_and_wins_none() {
        let cases = [
            (None, None, true),
            (None, Some(NexusEndpoint::TAKEN), true),
            (None, Some(Reason::DESCRIBE_FAILED), false),
            (None, Some(Reason::CONNECTION_NOT_READY), false),
            (None, Some(Reason::NAMESPACE_NOT_READY), false),
            (None, Some(Reason::CREATE_FAILED), false),
            (Some(Adopted), Some(Reason::DESCRIBE_FAILED), true),
            (Some(Created), Some(Reason::CONNECTION_NOT_READY), true),
        ];
        for (ownership, reason, expected) in cases {
            let mut resource = Resource::<NexusEndpoint> {
                meta: Meta::default(),
                spec: Ok(Default::default()),
                status: Default::default(),
            };
            resource.status.claim.ownership = ownership;
            if let Some(reason) = reason {
                let (finding, now) = (Finding::failure(reason, ""), Timestamp::default());
                resource.status.conditions.set(READY, &finding, 1, now);
            }
            assert_eq!(contends(&resource), expected, "{ownership:?} {reason:?}");
        }
    }

    #[test]
    fn the_established_claim_wins_else_the_older_one() {
        let standing = |ownership, second, name| {
            let created = Timestamp::from_second(second).unwrap();
            Standing::new(
                &Meta {
                    created,
                    key: Key::new("ns", name),
                    ..Meta::default()
                },
                ownership,
            )
        };
        let strongest_first = [
            standing(Some(Created), 9, "z"),
            standing(Some(Adopted), 8, "z"),
            standing(Some(Creating), 7, "z"),
            standing(None, 1, "z"),
            standing(None, 2, "a"),
            standing(None, 2, "b"),
        ];
        assert!(strongest_first.is_sorted_by(|a, b| a > b));
        assert_eq!(strongest_first[0].key(), &Key::new("ns", "z"));
    }
}
