//! Keeps watches running, and says when all have delivered their first list.

use std::collections::HashSet;
use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use domain::resource::Key;
use futures::StreamExt;
use kube::api::{ApiResource, DynamicObject, ObjectMeta};
use kube::runtime::watcher::{self, Event};
use kube::{Api, Resource};
use serde::de::DeserializeOwned;
use tokio::sync::SetOnce;
use tokio::task::{AbortHandle, JoinSet};

use super::Cluster;

/// A page is decoded whole, so its size sets the peak of memory.
const PAGE_SIZE: u32 = 100;

/// A list needs our own deadline, because kube sets one only for a running watch.
const LONGEST_SILENCE_IN_LIST: Duration = Duration::from_secs(90);

/// A watch waits this long after a failure, such as a missing CRD. Jitter can double each wait.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(125))
    .with_max_delay(Duration::from_millis(7_500))
    .with_jitter()
    .without_max_times();

pub trait Sink<T>: Send + Sync + 'static {
    /// `listed` is true for an object from a list, which wins even if the cache looks newer.
    fn apply(&self, object: T, listed: bool);

    fn delete(&self, key: &Key);

    /// Runs after a list, to remove the entries that are `gone`: the watch missed their deletion.
    fn sweep(&self, gone: &dyn Fn(&Key) -> bool);
}

/// Owns the running watches, and ends them all when it is dropped.
#[derive(Default)]
pub struct Watches {
    tasks: JoinSet<()>,
    handles: Vec<AbortHandle>,
    first_lists: Vec<Arc<SetOnce<()>>>,
}

impl Watches {
    /// Watches one resource in each of the cluster's scopes.
    pub fn add(
        &mut self,
        cluster: &Cluster,
        resource: &ApiResource,
        labels: Option<&str>,
        sink: Arc<dyn Sink<DynamicObject>>,
    ) {
        for scope in cluster.scopes() {
            self.add_api(
                cluster.api(resource, scope.as_deref()),
                labels,
                sink.clone(),
            );
        }
    }

    pub(crate) fn add_api<T>(&mut self, api: Api<T>, labels: Option<&str>, sink: Arc<dyn Sink<T>>)
    where
        T: Resource + Clone + Debug + DeserializeOwned + Send + 'static,
    {
        let mut config = watcher::Config::default().page_size(PAGE_SIZE);
        config.label_selector = labels.map(str::to_owned);
        let first_list = Arc::new(SetOnce::new());
        self.first_lists.push(first_list.clone());
        let handle = self.tasks.spawn(follow(api, config, sink, first_list));
        self.handles.push(handle);
    }

    /// Until this returns, a cache's silence does not mean that an object is absent.
    pub async fn synced(&self) {
        for first_list in &self.first_lists {
            first_list.wait().await;
        }
    }

    /// Returns only if a watch has died, after which the caches cannot be trusted.
    pub async fn ended(&mut self) {
        self.tasks.join_next().await;
    }

    pub(super) fn has_ended(&self) -> bool {
        self.handles.iter().any(AbortHandle::is_finished)
    }
}

async fn follow<T>(
    api: Api<T>,
    config: watcher::Config,
    sink: Arc<dyn Sink<T>>,
    first_list: Arc<SetOnce<()>>,
) where
    T: Resource + Clone + Debug + DeserializeOwned + Send + 'static,
{
    let (path, scope) = (
        api.resource_url().to_owned(),
        api.namespace().map(str::to_owned),
    );
    let mut seen = HashSet::new();
    let mut events = watcher::watcher(api.clone(), config.clone()).boxed();
    // kube's own backoff starts over with each list, so one that always fails is never spaced out.
    let mut waits = BACKOFF.build();
    let mut silence = LONGEST_SILENCE_IN_LIST;
    loop {
        let Ok(event) = tokio::time::timeout(silence, events.next()).await else {
            tracing::warn!(path, "the API server has gone silent; listing again");
            events = watcher::watcher(api.clone(), config.clone()).boxed();
            continue;
        };
        let Some(event) = event else { return };
        match &event {
            Ok(Event::Init) => silence = LONGEST_SILENCE_IN_LIST,
            Ok(Event::InitApply(_)) | Err(_) => {}
            Ok(_) => (waits, silence) = (BACKOFF.build(), Duration::MAX),
        }
        let failed = event.is_err();
        match event {
            Ok(Event::Init) => seen.clear(),
            Ok(Event::InitApply(object)) => {
                seen.insert(key_of(object.meta()));
                sink.apply(object, true);
            }
            Ok(Event::InitDone) => {
                let seen = std::mem::take(&mut seen);
                let in_scope = |key: &Key| scope.as_deref().is_none_or(|ns| *key.namespace == *ns);
                sink.sweep(&|key| in_scope(key) && !seen.contains(key));
                let _not_the_first = first_list.set(());
            }
            Ok(Event::Apply(object)) => sink.apply(object, false),
            Ok(Event::Delete(object)) => sink.delete(&key_of(object.meta())),
            Err(error) => match status_code(&error) {
                Some(404) => {
                    if first_list.set(()).is_ok() {
                        tracing::info!(path, "not installed; it is served as soon as it is");
                    }
                }
                // The watch fell behind, and lists again by itself.
                Some(410) => {}
                _ => tracing::warn!(path, %error, "cannot watch; trying again"),
            },
        }
        if failed {
            tokio::time::sleep(waits.next().unwrap_or_default()).await;
        }
    }
}

fn status_code(error: &watcher::Error) -> Option<u16> {
    match error {
        watcher::Error::WatchError(status)
        | watcher::Error::InitialListFailed(kube::Error::Api(status))
        | watcher::Error::WatchStartFailed(kube::Error::Api(status)) => Some(status.code),
        _ => None,
    }
}

pub fn key_of(meta: &ObjectMeta) -> Key {
    Key::new(
        meta.namespace.as_deref().unwrap_or_default(),
        meta.name.as_deref().unwrap_or_default(),
    )
}
