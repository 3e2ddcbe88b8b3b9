//! The one watch cache: entries by key, with an index and listeners. Our own writes pass through
//! it, so that a pass never reads a state older than the one that it wrote.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::sync::Arc;

use domain::resource::{Key, Kind, Lookup, Resource};
use parking_lot::RwLock;

/// What a cache keeps of one object.
pub trait Entry: Send + Sync + 'static {
    type Index: Eq + Hash + Send + Sync;

    fn key(&self) -> &Key;

    fn resource_version(&self) -> &str;

    /// Returns the indexes under which `Cache::find` finds this entry.
    fn indexes(&self) -> Vec<Self::Index>;

    /// Whether `other`, which comes from a list, is this entry unchanged.
    fn is_same(&self, other: &Self) -> bool;
}

impl<K: Kind> Entry for Resource<K> {
    type Index = Lookup;

    fn key(&self) -> &Key {
        &self.meta.key
    }

    fn resource_version(&self) -> &str {
        &self.meta.resource_version
    }

    fn indexes(&self) -> Vec<Lookup> {
        K::lookups(self)
    }

    fn is_same(&self, other: &Self) -> bool {
        self.meta == other.meta
    }
}

type Listener<E> = Box<dyn Fn(Option<&E>, Option<&E>) + Send + Sync>;

pub struct Cache<E: Entry> {
    contents: RwLock<Contents<E>>,
    listeners: RwLock<Vec<Listener<E>>>,
}

struct Contents<E: Entry> {
    entries: BTreeMap<Key, Arc<E>>,
    /// Each list is sorted. Most hold one key, which a set would store in ten times the room.
    index: HashMap<E::Index, Vec<Key>>,
}

impl<E: Entry> Default for Cache<E> {
    fn default() -> Self {
        let contents = Contents {
            entries: BTreeMap::new(),
            index: HashMap::new(),
        };
        Self {
            contents: RwLock::new(contents),
            listeners: RwLock::default(),
        }
    }
}

impl<E: Entry> Cache<E> {
    pub fn get(&self, key: &Key) -> Option<Arc<E>> {
        self.contents.read().entries.get(key).cloned()
    }

    /// Returns the entries in the order of their keys.
    pub fn find(&self, index: &E::Index) -> Vec<Arc<E>> {
        let contents = self.contents.read();
        let keys = contents.index.get(index).into_iter().flatten();
        keys.filter_map(|key| contents.entries.get(key).cloned())
            .collect()
    }

    pub fn has(&self, index: &E::Index) -> bool {
        self.contents.read().index.contains_key(index)
    }

    pub fn all(&self) -> Vec<Arc<E>> {
        self.contents.read().entries.values().cloned().collect()
    }

    /// The listener gets the entry before and after each change, and may read any cache.
    pub fn listen(&self, listener: Listener<E>) {
        self.listeners.write().push(listener);
    }

    /// Stores a listed entry even if the cache looks newer, as it can after a restore of etcd.
    pub fn put_listed(&self, entry: Arc<E>) {
        self.replace(entry.key(), Some(&entry), |held| {
            held.is_none_or(|held| !held.is_same(&entry))
        });
    }

    /// Stores an entry from a watch or a read, unless one of our own writes is newer.
    pub fn put_watched(&self, entry: Arc<E>) {
        self.replace(entry.key(), Some(&entry), |held| {
            held.is_none_or(|held| order(held) < order(&*entry))
        });
    }

    /// Stores the reply to one of our own updates, unless the watch has delivered a newer entry.
    pub fn put_written(&self, entry: Arc<E>) {
        self.replace(entry.key(), Some(&entry), |held| {
            held.is_some_and(|held| order(held) <= order(&*entry))
        });
    }

    pub fn remove(&self, key: &Key) {
        self.replace(key, None, |held| held.is_some());
    }

    pub(super) fn sweep(&self, gone: &dyn Fn(&Key) -> bool) {
        for entry in self.all().iter().filter(|entry| gone(entry.key())) {
            self.remove(entry.key());
        }
    }

    fn replace(&self, key: &Key, new: Option<&Arc<E>>, wanted: impl Fn(Option<&E>) -> bool) {
        let mut contents = self.contents.write();
        if !wanted(contents.entries.get(key).map(Arc::as_ref)) {
            return;
        }
        let old = match new {
            Some(new) => contents.entries.insert(key.clone(), new.clone()),
            None => contents.entries.remove(key),
        };
        let (old, new) = (old.as_deref(), new.map(Arc::as_ref));
        let (before, after) = (old.map(E::indexes), new.map(E::indexes));
        if before != after {
            contents.reindex(key, before.unwrap_or_default(), after.unwrap_or_default());
        }
        drop(contents);
        for listener in self.listeners.read_recursive().iter() {
            listener(old, new);
        }
    }
}

impl<E: Entry> Contents<E> {
    fn reindex(&mut self, key: &Key, before: Vec<E::Index>, after: Vec<E::Index>) {
        for index in before {
            let Some(keys) = self.index.get_mut(&index) else {
                continue;
            };
            if let Ok(position) = keys.binary_search(key) {
                keys.remove(position);
            }
            if keys.is_empty() {
                self.index.remove(&index);
            }
        }
        for index in after {
            let keys = self.index.entry(index);
            let keys = keys.or_insert_with(|| Vec::with_capacity(1));
            if let Err(position) = keys.binary_search(key) {
                keys.insert(position, key.clone());
            }
        }
    }
}

/// The versions of one resource type are decimal numbers that only grow.
fn order(entry: &impl Entry) -> (usize, &str) {
    let version = entry.resource_version();
    (version.len(), version)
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
        let cache = Cache::<Resource<Namespace>>::default();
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
        let cache = Cache::<Resource<Namespace>>::default();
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
