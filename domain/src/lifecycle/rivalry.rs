//! Which of several resources that name one object gets it.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::{Managed, ObjectId, Ownership};
use crate::problem::Problem;
use crate::resource::{Key, Meta};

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

/// What the loser reports.
pub fn taken<K: Managed>(object: &ObjectId, winner: &Key) -> Problem {
    let message = format!(
        "{} {winner} already manages the {} {object}, so this resource changes nothing. \
         Deleting this one is safe.",
        K::KIND,
        K::NOUN,
    );
    Problem::lasting(K::TAKEN, message)
}

#[cfg(test)]
mod tests {
    use super::Ownership::*;
    use super::*;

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
