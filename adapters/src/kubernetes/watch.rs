//! Keeps watches running, and says when all have delivered a list.

use std::sync::Arc;
use std::time::Duration;

use domain::resource::Key;
use kube::api::{ApiResource, DynamicObject, ObjectMeta};
use kube::{Api, Resource};
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};

use super::Cluster;
use super::denials::Denials;
use super::follower::{Follower, Round, TextSink};
use super::lenient::{Collection, Decodable, Identity, decode_or_warn};

const BETWEEN_LOOKS_AT_DENIALS: Duration = Duration::from_millis(250);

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
    asked: watch::Sender<Round>,
    listed: Vec<watch::Receiver<Option<Round>>>,
    pub(super) denials: Denials,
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
        T: Resource + Decodable + 'static,
    {
        self.follow(api, labels, sink, self.denials.clone(), None);
    }

    /// Watches a resource that only `feature` needs. A forbidden list stops nothing else, and goes
    /// on record in `denials`.
    pub(super) fn add_optional<T>(
        &mut self,
        feature: &'static str,
        api: Api<T>,
        sink: Arc<dyn Sink<T>>,
        denials: Denials,
    ) where
        T: Resource + Decodable + 'static,
    {
        self.follow(api, None, sink, denials, Some(feature));
    }

    fn follow<T>(
        &mut self,
        api: Api<T>,
        labels: Option<&str>,
        sink: Arc<dyn Sink<T>>,
        denials: Denials,
        only_for: Option<&'static str>,
    ) where
        T: Resource + Decodable + 'static,
    {
        let follower = Follower {
            namespace: api.namespace().map(str::to_owned),
            collection: Collection::of(api),
            labels: labels.map(str::to_owned),
            sink: Box::new(Decoding(sink)),
            listed: watch::Sender::default(),
            denials,
            only_for,
        };
        self.listed.push(follower.listed.subscribe());
        let handle = self.tasks.spawn(follower.run(self.asked.subscribe()));
        self.handles.push(handle);
    }

    /// Until this returns, a cache's silence does not mean that an object is absent. It does
    /// not wait for a namespace in which a list is forbidden.
    pub async fn synced(&self) {
        all_reach(self.listed.clone(), 0).await;
    }

    /// Like `synced`, but also waits while every namespace is forbidden, as with wrong RBAC.
    pub async fn can_serve(&self, cluster: &Cluster) {
        self.synced().await;
        let is_forbidden = |scope: &Option<String>| {
            let denial = scope.as_deref().and_then(|name| self.denials.of(name));
            denial.is_some()
        };
        while cluster.scopes().iter().all(is_forbidden) {
            tokio::time::sleep(BETWEEN_LOOKS_AT_DENIALS).await;
        }
    }

    /// Once it is awaited, this makes every watch start over, and waits for their new lists.
    pub fn list_again(&self) -> impl Future<Output = ()> + use<> {
        let (asked, listed) = (self.asked.clone(), self.listed.clone());
        async move {
            asked.send_modify(|round| *round += 1);
            let round = *asked.borrow();
            all_reach(listed, round).await;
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

async fn all_reach(followers: Vec<watch::Receiver<Option<Round>>>, round: Round) {
    for mut listed in followers {
        let has_died = listed.wait_for(|last| *last >= Some(round)).await.is_err();
        if has_died {
            std::future::pending::<()>().await;
        }
    }
}

struct Decoding<T>(Arc<dyn Sink<T>>);

impl<T: Resource + Decodable + 'static> TextSink for Decoding<T> {
    /// An object that cannot be decoded leaves the cache, so that its old state is not acted on.
    fn apply(&self, path: &str, text: &str, listed: bool) -> (Key, String) {
        let Some(object) = decode_or_warn::<T>(path, text) else {
            let identity = Identity::of(text);
            self.0.delete(&identity.key());
            return (identity.key(), identity.resource_version);
        };
        let key = key_of(object.meta());
        let version = object.meta().resource_version.clone();
        self.0.apply(object, listed);
        (key, version.unwrap_or_default())
    }

    fn delete(&self, key: &Key) {
        self.0.delete(key);
    }

    fn sweep(&self, gone: &dyn Fn(&Key) -> bool) {
        self.0.sweep(gone);
    }
}

pub fn key_of(meta: &ObjectMeta) -> Key {
    Key::new(
        meta.namespace.as_deref().unwrap_or_default(),
        meta.name.as_deref().unwrap_or_default(),
    )
}
