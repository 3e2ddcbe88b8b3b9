//! The resources of one kind, with an index and listeners.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use domain::resource::{Key, Kind, Lookup, Resource};
use parking_lot::RwLock;
use ports::kubernetes::Listener;

use super::watch::order_of;

pub struct Cache<K: Kind> {
    contents: RwLock<Contents<K>>,
    listeners: RwLock<Vec<Listener<K>>>,
}

struct Contents<K: Kind> {
    resources: BTreeMap<Key, Arc<Resource<K>>>,
    /// Each list is sorted. Most hold one key, which a set would store in ten times the room.
    index: HashMap<Lookup, Vec<Key>>,
}

impl<K: Kind> Default for Cache<K> {
    fn default() -> Self {
        let contents = Contents {
            resources: BTreeMap::new(),
            index: HashMap::new(),
        };
        Self {
            contents: RwLock::new(contents),
            listeners: RwLock::default(),
        }
    }
}

impl<K: Kind> Cache<K> {
    pub fn get(&self, key: &Key) -> Option<Arc<Resource<K>>> {
        self.contents.read().resources.get(key).cloned()
    }

    pub fn find(&self, lookup: &Lookup) -> Vec<Arc<Resource<K>>> {
        let contents = self.contents.read();
        let keys = contents.index.get(lookup).into_iter().flatten();
        keys.filter_map(|key| contents.resources.get(key).cloned())
            .collect()
    }

    pub fn has(&self, lookup: &Lookup) -> bool {
        self.contents.read().index.contains_key(lookup)
    }

    pub fn all(&self) -> Vec<Arc<Resource<K>>> {
        self.contents.read().resources.values().cloned().collect()
    }

    pub fn listen(&self, listener: Listener<K>) {
        self.listeners.write().push(listener);
    }

    /// Takes what a list said.
    pub fn put_listed(&self, resource: Arc<Resource<K>>) {
        let unchanged = |held: &Resource<K>| held.meta == resource.meta;
        self.replace(&resource.meta.key, Some(&resource), |held| {
            !held.is_some_and(unchanged)
        });
    }

    /// Takes what a watch said, unless one of our own writes has overtaken it.
    pub fn put_watched(&self, resource: Arc<Resource<K>>) {
        self.replace(&resource.meta.key, Some(&resource), |held| {
            held.is_none_or(|held| version(held) < version(&resource))
        });
    }

    /// Takes the reply to one of our own writes, unless the watch has overtaken it.
    pub fn put_written(&self, resource: Arc<Resource<K>>) {
        self.replace(&resource.meta.key, Some(&resource), |held| {
            held.is_some_and(|held| version(held) <= version(&resource))
        });
    }

    pub fn remove(&self, key: &Key) {
        self.replace(key, None, |held| held.is_some());
    }

    fn replace(
        &self,
        key: &Key,
        new: Option<&Arc<Resource<K>>>,
        wanted: impl Fn(Option<&Resource<K>>) -> bool,
    ) {
        let mut contents = self.contents.write();
        if !wanted(contents.resources.get(key).map(Arc::as_ref)) {
            return;
        }
        let old = contents.resources.remove(key);
        contents
            .resources
            .extend(new.map(|new| (key.clone(), new.clone())));
        let (old, new) = (old.as_deref(), new.map(Arc::as_ref));
        let (before, after) = (old.map(K::lookups), new.map(K::lookups));
        if before != after {
            contents.reindex(key, before.unwrap_or_default(), after.unwrap_or_default());
        }
        drop(contents);
        self.listeners
            .read_recursive()
            .iter()
            .for_each(|listener| listener(old, new));
    }
}

impl<K: Kind> Contents<K> {
    fn reindex(&mut self, key: &Key, before: Vec<Lookup>, after: Vec<Lookup>) {
        for lookup in before {
            let Some(keys) = self.index.get_mut(&lookup) else {
                continue;
            };
            if let Ok(position) = keys.binary_search(key) {
                keys.remove(position);
            }
            if keys.is_empty() {
                self.index.remove(&lookup);
            }
        }
        for lookup in after {
            let keys = self
                .index
                .entry(lookup)
                .or_insert_with(|| Vec::with_capacity(1));
            if let Err(position) = keys.binary_search(key) {
                keys.insert(position, key.clone());
            }
        }
    }
}

fn version<K: Kind>(resource: &Resource<K>) -> (usize, &str) {
    order_of(&resource.meta.resource_version)
}

#[cfg(test)]
mod tests {
    use domain::namespace::{Namespace, NamespaceSpec};
    use domain::resource::Meta;

    use super::*;

    fn key() -> Key {
        Key::new("team", "orders")
    }

    fn at(version: u32, name: &str) -> Arc<Resource<Namespace>> {
        Arc::new(Resource {
            meta: Meta {
                key: key(),
                resource_version: version.to_string(),
                ..Meta::default()
            },
            spec: Ok(NamespaceSpec {
                name: Some(name.into()),
                ..Default::default()
            }),
            status: Default::default(),
        })
    }

    #[test]
    fn only_a_list_moves_it_back_in_time() {
        let cache = Cache::default();
        let held = || {
            cache
                .get(&key())
                .map(|held| held.meta.resource_version.clone())
        };
        cache.put_watched(at(8, "a"));
        cache.put_written(at(10, "a"));
        cache.put_watched(at(9, "a"));
        assert_eq!(held().as_deref(), Some("10"));
        cache.put_listed(at(3, "a"));
        assert_eq!(held().as_deref(), Some("3"), "as after a restore of etcd");
        cache.remove(&key());
        cache.put_written(at(11, "a"));
        assert_eq!(held(), None, "a late reply revives nothing");
    }

    #[test]
    fn the_index_follows_the_resource() {
        let cache = Cache::default();
        let found = |name: &str| cache.find(&Lookup::Names(name.into())).len();
        cache.put_watched(at(1, "a"));
        cache.put_watched(at(2, "b"));
        assert_eq!((found("a"), found("b")), (0, 1));
        let has = |name: &str| cache.has(&Lookup::Names(name.into()));
        assert_eq!((has("a"), has("b")), (false, true));
        cache.remove(&key());
        assert!(cache.contents.read().index.is_empty());
    }
}
