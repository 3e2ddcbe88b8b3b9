//! Holds the objects that were asked for by name, until a watch of their metadata shows a change.

use std::collections::HashMap;
use std::sync::Arc;

use domain::resource::Key;
use parking_lot::{Mutex, RwLock};
use ports::kubernetes::KubernetesError;
use tokio::sync::OnceCell;

type Listener = Box<dyn Fn(&Key) + Send + Sync>;

pub(super) struct FetchCache<T> {
    /// A slot exists from before its fetch, so a change in mid-fetch is not missed.
    asked_for: Mutex<HashMap<Key, Arc<OnceCell<Fetched<T>>>>>,
    listeners: RwLock<Vec<Listener>>,
}

/// Both fields are `None` for an object that is absent.
pub(super) struct Fetched<T> {
    pub version: Option<String>,
    pub data: Option<Arc<T>>,
}

impl<T> FetchCache<T> {
    pub(super) fn new() -> Self {
        Self {
            asked_for: Mutex::default(),
            listeners: RwLock::default(),
        }
    }

    /// `fetch` is awaited only if the object is not held.
    pub(super) async fn get(
        &self,
        key: &Key,
        fetch: impl Future<Output = Result<Fetched<T>, KubernetesError>>,
    ) -> Result<Option<Arc<T>>, KubernetesError> {
        let slot = self
            .asked_for
            .lock()
            .entry(key.clone())
            .or_default()
            .clone();
        Ok(slot.get_or_try_init(|| fetch).await?.data.clone())
    }

    pub(super) fn listen(&self, listener: Listener) {
        self.listeners.write().push(listener);
    }

    pub(super) fn retain(&self, is_used: &dyn Fn(&Key) -> bool) {
        self.asked_for.lock().retain(|key, _| is_used(key));
    }

    pub(super) fn forget_unless_at(&self, key: &Key, version: Option<&String>) {
        let mut asked_for = self.asked_for.lock();
        let Some(slot) = asked_for.get(key) else {
            return;
        };
        if slot
            .get()
            .is_some_and(|fetched| fetched.version.as_ref() == version)
        {
            return;
        }
        asked_for.remove(key);
        drop(asked_for);
        self.listeners
            .read()
            .iter()
            .for_each(|listener| listener(key));
    }

    pub(super) fn sweep(&self, gone: &dyn Fn(&Key) -> bool) {
        let keys: Vec<Key> = self.asked_for.lock().keys().cloned().collect();
        keys.iter()
            .filter(|key| gone(key))
            .for_each(|key| self.forget_unless_at(key, None));
    }
}
