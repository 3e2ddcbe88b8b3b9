//! One list, and the watches that follow it for as long as they can be trusted.
//!
//! A watch is resumed only after the API server has ended it on time. Any other end may hide a
//! restore of etcd, after which a watch at our resource version would wait in silence.

use std::collections::HashSet;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use domain::resource::Key;
use futures::StreamExt;
use kube::api::{ListParams, WatchEvent, WatchParams};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::denials::{Denials, freeing_command};
use super::lenient::{Collection, Identity};
use crate::net::with_root_cause;

/// A page is held whole, so its size sets the peak of memory.
const PAGE_SIZE: u32 = 100;

/// The API server is asked to end each watch after this long, which proves the connection alive.
/// Unlike a ping, that works through any proxy.
const WATCH_SECONDS: u32 = 30;
const WATCH_LENGTH: Duration = Duration::from_secs(WATCH_SECONDS as u64);

/// A watch that has not ended this long after its time has gone silent.
const GRACE: Duration = Duration::from_secs(10);

/// The first try of a list waits no longer than a watch would. Later ones outwait the API server's
/// own limit of a minute, so that a slow list can finish.
const FIRST_PATIENCE: Duration = Duration::from_secs(40);
const LATER_PATIENCE: Duration = Duration::from_secs(70);

/// A list waits this long after a failure, such as a missing CRD. Jitter can double each wait.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(125))
    .with_max_delay(Duration::from_millis(7_500))
    .with_jitter()
    .without_max_times();

/// Takes objects as text, so that one copy of the follower's code serves every type.
pub(super) trait TextSink: Send + Sync {
    /// Returns the object's key and its resource version.
    fn apply(&self, path: &str, object: &str, listed: bool) -> (Key, String);

    fn delete(&self, key: &Key);

    fn sweep(&self, gone: &dyn Fn(&Key) -> bool);
}

/// Counts the times that a fresh list has been asked for.
pub(super) type Round = u64;

pub(super) struct Follower {
    pub collection: Collection,
    pub namespace: Option<String>,
    pub labels: Option<String>,
    pub sink: Box<dyn TextSink>,
    /// The last round for which the sink holds a whole list.
    pub listed: watch::Sender<Option<Round>>,
    pub denials: Denials,
    /// This is set if only one feature needs the list. `denials` is then that feature's own record.
    pub only_for: Option<&'static str>,
}

#[derive(Debug, thiserror::Error)]
enum Break {
    #[error("the API server has gone silent")]
    Silent,
    #[error("the watch ended before its time")]
    Early,
    #[error("{0}")]
    Failed(#[from] kube::Error),
}

impl Follower {
    pub(super) async fn run(self, mut asked: watch::Receiver<Round>) {
        loop {
            let round = *asked.borrow_and_update();
            tokio::select! {
                () = self.follow(round) => {}
                Ok(()) = asked.changed() => {}
            }
        }
    }

    async fn follow(&self, round: Round) {
        let path = self.collection.path();
        let can_go_without = self.namespace.is_some() || self.only_for.is_some();
        let (mut waits, mut patience) = (BACKOFF.build(), FIRST_PATIENCE);
        loop {
            let error = match self.list(patience).await {
                Ok(version) => {
                    self.note_allowed();
                    self.listed.send_replace(Some(round));
                    patience = FIRST_PATIENCE;
                    let started = Instant::now();
                    let error = self.watch_from(version).await;
                    // A watch that always breaks at once must not cause a stream of lists.
                    if started.elapsed() > GRACE {
                        waits = BACKOFF.build();
                    }
                    error
                }
                Err(Break::Failed(kube::Error::Api(status)))
                    if status.code == 403 && can_go_without =>
                {
                    self.note_forbidden(&status.message);
                    self.listed.send_replace(Some(round));
                    sleep(waits.next().unwrap_or_default()).await;
                    continue;
                }
                Err(Break::Silent) => {
                    patience = LATER_PATIENCE;
                    Break::Silent
                }
                Err(error) => error,
            };
            match error {
                Break::Failed(kube::Error::Api(status)) if status.code == 404 => {
                    self.note_allowed();
                    if *self.listed.borrow() != Some(round) {
                        tracing::info!(path, "not installed; it is served as soon as it is");
                        self.sweep(&HashSet::new());
                        self.listed.send_replace(Some(round));
                    }
                }
                // The watch fell behind.
                Break::Failed(kube::Error::Api(status)) if status.code == 410 => {}
                Break::Early => tracing::info!(path, "the watch ended early; listing again"),
                error => {
                    let error = with_root_cause(&error);
                    tracing::warn!(path, %error, "cannot watch; trying again");
                }
            }
            sleep(waits.next().unwrap_or_default()).await;
        }
    }

    /// The denial goes on record before the cache is emptied, so that no pass acts on the gap.
    fn note_forbidden(&self, why: &str) {
        let namespace = self.namespace.as_deref().unwrap_or_default();
        let path = self.collection.path();
        let is_first = self.denials.add(namespace, path, why);
        if is_first && let Some(feature) = self.only_for {
            tracing::warn!(
                path,
                error = why,
                "{feature} cannot be used until this list is allowed"
            );
        } else if is_first {
            tracing::warn!(
                namespace,
                error = why,
                "a Kubernetes namespace is missing or forbidden, and is served once that ends. If \
                 it is stuck in deletion, this frees its resources and leaves Temporal as it is: `{}`",
                freeing_command(namespace)
            );
        }
        self.sweep(&HashSet::new());
    }

    fn note_allowed(&self) {
        let namespace = self.namespace.as_deref().unwrap_or_default();
        let path = self.collection.path();
        let was_last = self.denials.remove(namespace, path);
        if was_last && let Some(feature) = self.only_for {
            tracing::info!(path, "{feature} can be used again");
        } else if was_last {
            tracing::info!(namespace, "a Kubernetes namespace is served again");
        }
    }

    /// Returns the resource version to watch from.
    async fn list(&self, patience: Duration) -> Result<String, Break> {
        let mut params = ListParams::default().limit(PAGE_SIZE);
        params.label_selector = self.labels.clone();
        let mut seen = HashSet::new();
        loop {
            let mut apply = |object: &str| {
                // A pass that this object starts must not find the feature still denied.
                if self.only_for.is_some() && seen.is_empty() {
                    self.note_allowed();
                }
                seen.insert(self.sink.apply(self.collection.path(), object, true).0);
            };
            let page = timeout(patience, self.collection.page(&params, &mut apply)).await;
            let page = page.map_err(|_| Break::Silent)??;
            if page.next_page.is_empty() {
                self.sweep(&seen);
                return Ok(page.resource_version);
            }
            params.continue_token = Some(page.next_page);
        }
    }

    fn sweep(&self, seen: &HashSet<Key>) {
        let namespace = self.namespace.as_deref();
        let in_scope = |key: &Key| namespace.is_none_or(|name| *key.namespace == *name);
        self.sink.sweep(&|key| in_scope(key) && !seen.contains(key));
    }

    async fn watch_from(&self, mut version: String) -> Break {
        loop {
            if let Err(error) = self.watch(&mut version).await {
                return error;
            }
        }
    }

    async fn watch(&self, version: &mut String) -> Result<(), Break> {
        let mut params = WatchParams::default().timeout(WATCH_SECONDS);
        params.label_selector = self.labels.clone();
        let due = Instant::now() + WATCH_LENGTH;
        let events = timeout_at(due, self.collection.events(&params, version)).await;
        let mut events = events.map_err(|_| Break::Silent)??.boxed();
        loop {
            let next = timeout_at(due.max(Instant::now()) + GRACE, events.next()).await;
            let Some(event) = next.map_err(|_| Break::Silent)? else {
                // The two clocks may run at slightly different speeds.
                let is_on_time = Instant::now() + Duration::from_secs(1) > due;
                return if is_on_time {
                    Ok(())
                } else {
                    Err(Break::Early)
                };
            };
            *version = match event? {
                WatchEvent::Added(object) | WatchEvent::Modified(object) => {
                    let path = self.collection.path();
                    self.sink.apply(path, object.get(), false).1
                }
                WatchEvent::Deleted(object) => {
                    let identity = Identity::of(object.get());
                    self.sink.delete(&identity.key());
                    identity.resource_version
                }
                WatchEvent::Bookmark(bookmark) => bookmark.metadata.resource_version,
                WatchEvent::Error(status) => return Err(kube::Error::Api(status).into()),
            };
        }
    }
}
