//! A watch cache of Kubernetes' own kinds that keeps only a summary of each object.

use std::collections::{BTreeMap, BTreeSet};

use domain::resource::Key;
use kube::Resource;
use parking_lot::RwLock;

use super::watch::{Sink, key_of, order_of};

/// Gives an object's summary, with the name under which `find` returns it.
type Summarise<T, S> = fn(&T) -> Option<(String, S)>;
type Listener = Box<dyn Fn(&Key) + Send + Sync>;

pub struct Summaries<T, S> {
    summarise: Summarise<T, S>,
    contents: RwLock<Contents<S>>,
    listeners: RwLock<Vec<Listener>>,
}

struct Contents<S> {
    entries: BTreeMap<Key, Entry<S>>,
    /// Pairs of a group and an object in it.
    index: BTreeSet<(Key, Key)>,
}

struct Entry<S> {
    resource_version: String,
    group: Key,
    summary: S,
}

impl<T: Resource, S: Clone + PartialEq> Summaries<T, S> {
    pub fn new(summarise: Summarise<T, S>) -> Self {
        let contents = Contents {
            entries: BTreeMap::new(),
            index: BTreeSet::new(),
        };
        Self {
            summarise,
            contents: RwLock::new(contents),
            listeners: RwLock::default(),
        }
    }

    pub fn get(&self, key: &Key) -> Option<S> {
        self.contents
            .read()
            .entries
            .get(key)
            .map(|entry| entry.summary.clone())
    }

    /// In the order of the objects' names.
    pub fn find(&self, group: &Key) -> Vec<S> {
        let contents = self.contents.read();
        let members = contents.index.range((group.clone(), Key::default())..);
        let members = members.take_while(|(other, _)| other == group);
        members
            .filter_map(|(_, key)| Some(contents.entries.get(key)?.summary.clone()))
            .collect()
    }

    /// The listener hears of each group in which a summary changed.
    pub fn listen(&self, listener: Listener) {
        self.listeners.write().push(listener);
    }

    /// Takes a watch's event or the reply to a write, unless the other has overtaken it.
    pub fn put(&self, object: &T, even_if_older: bool) {
        let key = key_of(object.meta());
        let version = object.meta().resource_version.clone().unwrap_or_default();
        let entry = (self.summarise)(object).map(|(group, summary)| Entry {
            resource_version: version.clone(),
            group: key.sibling(&group),
            summary,
        });
        self.replace(&key, entry, |held| {
            even_if_older || order_of(held) < order_of(&version)
        });
    }

    /// Takes the outcome of a read, which is at least as new as anything that the watch has said.
    pub fn put_read(&self, key: &Key, found: Option<&T>) {
        match found {
            Some(object) => self.put(object, false),
            None => self.replace(key, None, |_| true),
        }
    }

    /// Takes the reply to an update, unless the object has gone meanwhile.
    pub fn put_updated(&self, object: &T) {
        if self.get(&key_of(object.meta())).is_some() {
            self.put(object, false);
        }
    }

    /// Changes a summary ahead of the watch, for a write whose reply holds no object.
    pub fn amend(&self, key: &Key, change: impl FnOnce(&mut S)) {
        if let Some(entry) = self.contents.write().entries.get_mut(key) {
            change(&mut entry.summary);
        }
    }

    fn replace(&self, key: &Key, new: Option<Entry<S>>, supersedes: impl Fn(&str) -> bool) {
        let mut contents = self.contents.write();
        if contents
            .entries
            .get(key)
            .is_some_and(|held| !supersedes(&held.resource_version))
        {
            return;
        }
        let old = contents.entries.remove(key);
        let same = old
            .as_ref()
            .zip(new.as_ref())
            .is_some_and(|(a, b)| (&a.group, &a.summary) == (&b.group, &b.summary));
        let groups: BTreeSet<Key> = old
            .iter()
            .chain(&new)
            .map(|entry| entry.group.clone())
            .collect();
        if let Some(old) = old {
            contents.index.remove(&(old.group, key.clone()));
        }
        if let Some(new) = new {
            contents.index.insert((new.group.clone(), key.clone()));
            contents.entries.insert(key.clone(), new);
        }
        drop(contents);
        for group in groups.iter().filter(|_| !same) {
            self.listeners
                .read_recursive()
                .iter()
                .for_each(|listener| listener(group));
        }
    }
}

impl<T: Resource + 'static, S: Clone + PartialEq + Send + Sync + 'static> Sink<T>
    for Summaries<T, S>
{
    fn apply(&self, object: T, listed: bool) {
        self.put(&object, listed);
    }

    fn delete(&self, key: &Key) {
        self.replace(key, None, |_| true);
    }

    fn sweep(&self, gone: &dyn Fn(&Key) -> bool) {
        let keys: Vec<Key> = self
            .contents
            .read()
            .entries
            .keys()
            .filter(|key| gone(key))
            .cloned()
            .collect();
        keys.iter().for_each(|key| self.delete(key));
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::ConfigMap;
    use serde_json::json;

    use super::*;

    fn object(name: &str, group: &str, version: u32) -> ConfigMap {
        let meta = json!({"namespace": "ns", "name": name, "resourceVersion": version.to_string()});
        serde_json::from_value(json!({"metadata": meta, "data": {"group": group}})).unwrap()
    }

    #[test]
    fn a_late_event_does_not_undo_a_write() {
        let cache = Summaries::new(|object: &ConfigMap| {
            Some((
                object.data.as_ref()?.get("group")?.clone(),
                object.metadata.name.clone()?,
            ))
        });
        for (name, group, version) in [("x", "a", 8), ("y", "b", 1), ("x", "b", 10), ("x", "a", 9)]
        {
            cache.put(&object(name, group, version), false);
        }
        assert!(cache.find(&Key::new("ns", "a")).is_empty());
        assert_eq!(cache.find(&Key::new("ns", "b")), ["x", "y"]);
        cache.sweep(&|key| &*key.name == "y");
        assert_eq!(cache.find(&Key::new("ns", "b")), ["x"]);
    }
}
