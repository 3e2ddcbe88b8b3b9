//! What the `plan` command settles before it reads Temporal.

mod connections;

use std::collections::BTreeMap;

pub use self::connections::Connections;
use crate::resource::{Key, Kind, Meta};

#[derive(Debug)]
pub struct Declared<K: Kind> {
    /// Says where the resource was read from, for messages.
    pub place: String,
    pub meta: Meta,
    pub spec: K::Spec,
}

pub type Declarations<K> = BTreeMap<Key, Declared<K>>;

#[cfg(test)]
mod tests;
