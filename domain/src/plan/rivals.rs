//! Finds the resources that the manifests alone show to name one object.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::Declarations;
use crate::connection::Connection;
use crate::lifecycle::{Managed, ObjectId, Precedence, Rival, taken};
use crate::problem::Problem;
use crate::resource::{Key, Meta};

/// Says which Connections lead to one Service, as far as that shows with no call.
#[derive(Debug, Default)]
pub struct Services(BTreeMap<Key, Key>);

impl Services {
    /// A proxy may choose its backend by the server name. All Cloud accounts have one address, so
    /// there it proves nothing.
    pub fn of(connections: &Declarations<Connection>) -> Self {
        let (mut firsts, mut services) = (BTreeMap::new(), BTreeMap::new());
        for (key, declared) in connections {
            let spec = &declared.spec;
            if spec.cloud.is_none() {
                let place = (spec.address.to_ascii_lowercase(), &spec.tls_server_name);
                let first = firsts.entry(place).or_insert_with(|| key.clone());
                services.insert(key.clone(), first.clone());
            }
        }
        Self(services)
    }

    /// Returns the Connection that stands for all those that lead where this one does.
    pub fn behind<'a>(&'a self, connection: &'a Key) -> &'a Key {
        self.0.get(connection).unwrap_or(connection)
    }
}

/// Two resources with equal sites certainly name one object.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectSite {
    /// This is the answer of [`Services::behind`].
    pub service: Key,
    /// The object lives in this Namespace resource, whose Temporal name no manifest gives.
    pub unknown_namespace: Option<Key>,
    pub object: ObjectId,
}

/// The resource that gets each object of one kind.
#[derive(Debug, Default)]
pub struct Holders(BTreeMap<ObjectSite, Rival>);

impl Holders {
    /// Gives the object to the first resource that asks, and refuses every later one.
    pub fn claim<K: Managed>(&mut self, site: ObjectSite, meta: &Meta) -> Result<(), Problem> {
        match self.0.entry(site) {
            Entry::Occupied(held) => Err(taken::<K>(&held.key().object, &meta.key, held.get())),
            Entry::Vacant(free) => {
                free.insert(Rival::named(Precedence::new(meta, None)));
                Ok(())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;
    use crate::plan::connections::stand_in;

    #[test]
    fn only_an_equal_address_and_server_name_show_one_service() {
        let plain = json!({"address": "a:1"});
        let cloud = json!({"address": "a:1", "cloud": {}});
        let named = json!({"address": "a:1", "tlsServerName": "b"});
        let cases = [
            (plain.clone(), json!({"address": "A:1"}), true),
            (plain.clone(), json!({"address": "b:1"}), false),
            (plain, named, false),
            (cloud.clone(), cloud, false),
        ];
        let (one, other) = (Key::new("x", "c"), Key::new("y", "c"));
        for (first, second, expected) in cases {
            let mut connections = Declarations::<Connection>::new();
            for (key, spec) in [(&one, &first), (&other, &second)] {
                let declared = stand_in("f", from_value(spec.clone()).unwrap());
                connections.insert(key.clone(), declared);
            }
            let services = Services::of(&connections);
            let is_one = services.behind(&one) == services.behind(&other);
            assert_eq!(is_one, expected, "{first} {second}");
        }
    }
}
