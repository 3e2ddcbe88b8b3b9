//! Narrows the resources that name one object to those that can win it.

use std::collections::BTreeMap;

use domain::lifecycle::{Claim, Namesake, ObjectId, strongest_rival};
use domain::resource::Meta;

use super::candidate::Candidate;
use crate::reconcile::lifecycle::Driver;

/// Holds the two strongest resources for each object on each Service. Whichever resource asks, its
/// strongest rival is one of them.
pub(super) struct Rivals<K: Driver>(BTreeMap<(ObjectId, String), Vec<Namesake<K>>>);

impl<K: Driver> Rivals<K> {
    pub(super) fn among(candidates: &[&Candidate<'_, K>]) -> Self {
        let mut namesakes = BTreeMap::<ObjectId, Vec<_>>::new();
        for candidate in candidates {
            namesakes
                .entry(candidate.object())
                .or_default()
                .push(candidate.namesake());
        }
        let mut strongest = BTreeMap::new();
        for candidate in candidates {
            strongest.entry(contest(candidate)).or_insert_with(|| {
                let rival_of = |meta: &Meta| {
                    let all = namesakes[&candidate.object()].iter().cloned();
                    strongest_rival(meta, &Claim::default(), &candidate.placement, all)
                };
                let first = rival_of(&Meta::default());
                let second = first.as_ref().and_then(|it| rival_of(&it.resource.meta));
                Vec::from_iter(first.into_iter().chain(second))
            });
        }
        Self(strongest)
    }

    pub(super) fn of(&self, candidate: &Candidate<'_, K>) -> Vec<Namesake<K>> {
        self.0.get(&contest(candidate)).cloned().unwrap_or_default()
    }
}

fn contest<K: Driver>(candidate: &Candidate<'_, K>) -> (ObjectId, String) {
    (
        candidate.object(),
        format!("{:?}", candidate.reached.facts.id),
    )
}
