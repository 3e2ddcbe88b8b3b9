//! What the `plan` command settles before it reads Temporal.

mod builds;
mod connections;
mod departures;
mod edits;
mod references;
mod review;
mod rivals;
mod schedule_users;

use std::collections::BTreeMap;

pub use self::builds::{Build, ConfigMaps, Revision};
pub use self::connections::Connections;
pub use self::departures::Departures;
pub use self::edits::edits;
pub use self::review::{goes_with_companion, review, review_companion};
pub use self::rivals::{Holders, ObjectSite, Services};
pub use self::schedule_users::{PlannedSchedule, ScheduleFate, users_after};
use crate::resource::{Key, Kind, Meta};

#[derive(Clone, Debug)]
pub struct Declared<K: Kind> {
    /// Says where the resource was read from, for messages.
    pub place: String,
    pub meta: Meta,
    pub spec: K::Spec,
}

pub type Declarations<K> = BTreeMap<Key, Declared<K>>;

#[cfg(test)]
mod tests;
