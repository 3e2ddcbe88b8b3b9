//! Feeds a cache with a summary of each object, for Kubernetes' own kinds, of which we read little.

use std::sync::Arc;

use domain::resource::Key;
use kube::Resource;

use super::cache::{Cache, Entry};
use super::watch::{Sink, key_of};

/// Returns an object's summary and the name of its group, or `None` if it is of no interest.
type Summarise<T, S> = fn(&T) -> Option<(String, S)>;

pub struct Summaries<T, S: Summary> {
    summarise: Summarise<T, S>,
    cache: Cache<Summarised<S>>,
}

pub trait Summary: Clone + PartialEq + Send + Sync + 'static {}

impl<S: Clone + PartialEq + Send + Sync + 'static> Summary for S {}

#[derive(Clone, PartialEq)]
struct Summarised<S> {
    key: Key,
    resource_version: String,
    group: Key,
    summary: S,
}

impl<S: Summary> Entry for Summarised<S> {
    type Index = Key;

    fn key(&self) -> &Key {
        &self.key
    }

    fn resource_version(&self) -> &str {
        &self.resource_version
    }

    fn indexes(&self) -> Vec<Key> {
        vec![self.group.clone()]
    }

    fn is_same(&self, other: &Self) -> bool {
        self == other
    }
}

impl<T: Resource, S: Summary> Summaries<T, S> {
    pub fn new(summarise: Summarise<T, S>) -> Self {
        let cache = Cache::default();
        Self { summarise, cache }
    }

    pub fn get(&self, key: &Key) -> Option<S> {
        self.cache.get(key).map(|entry| entry.summary.clone())
    }

    /// Returns the summaries of one group, in the order of the objects' names.
    pub fn find(&self, group: &Key) -> Vec<S> {
        let found = self.cache.find(group).into_iter();
        found.map(|entry| entry.summary.clone()).collect()
    }

    /// The listener hears of each group in which a summary changed.
    pub fn listen(&self, listener: Box<dyn Fn(&Key) + Send + Sync>) {
        self.cache
            .listen(Box::new(move |old, new| match (old, new) {
                (Some(old), Some(new)) if old.group == new.group => {
                    if old.summary != new.summary {
                        listener(&new.group);
                    }
                }
                _ => old
                    .iter()
                    .chain(&new)
                    .for_each(|entry| listener(&entry.group)),
            }));
    }

    /// Stores an object from a list, a watch or the reply to a create.
    pub fn put(&self, object: &T, listed: bool) {
        let put = if listed {
            Cache::put_listed
        } else {
            Cache::put_watched
        };
        self.put_by(object, put);
    }

    /// Stores the result of a read, which is at least as new as anything that the watch delivered.
    pub fn put_read(&self, key: &Key, found: Option<&T>) {
        match found {
            Some(object) => self.put(object, false),
            None => self.cache.remove(key),
        }
    }

    /// Stores the reply to an update, unless the object has gone meanwhile.
    pub fn put_updated(&self, object: &T) {
        self.put_by(object, Cache::put_written);
    }

    /// Changes a summary ahead of the watch, for a write whose reply holds no object.
    pub fn amend(&self, key: &Key, change: impl FnOnce(&mut S)) {
        if let Some(mut entry) = self.cache.get(key).map(Arc::unwrap_or_clone) {
            change(&mut entry.summary);
            self.cache.put_written(Arc::new(entry));
        }
    }

    fn put_by(&self, object: &T, put: impl Fn(&Cache<Summarised<S>>, Arc<Summarised<S>>)) {
        let key = key_of(object.meta());
        let Some((group, summary)) = (self.summarise)(object) else {
            return self.cache.remove(&key);
        };
        let entry = Summarised {
            resource_version: object.meta().resource_version.clone().unwrap_or_default(),
            group: key.sibling(&group),
            key,
            summary,
        };
        put(&self.cache, Arc::new(entry));
    }
}

impl<T: Resource + 'static, S: Summary> Sink<T> for Summaries<T, S> {
    fn apply(&self, object: T, listed: bool) {
        self.put(&object, listed);
    }

    fn delete(&self, key: &Key) {
        self.cache.remove(key);
    }

    fn sweep(&self, gone: &dyn Fn(&Key) -> bool) {
        self.cache.sweep(gone);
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
