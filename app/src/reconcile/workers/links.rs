//! Finds what a `connectionRef` names, among the three kinds that it can.

use std::sync::{Arc, OnceLock};

use domain::connection::Connection;
use domain::problem::Problem;
use domain::resource::{Key, Kind, Lookup};
use domain::workers::connection::{TemporalConnection, WorkerConnection, WorkerConnectionKind};
use domain::workers::link::{self, FoundSecrets, Link, LinkKind, LinkSpec};
use domain::workers::pod::PodConnection;
use domain::workers::reason::{AUTH_SECRET_INVALID, CLIENT_CREATION_FAILED};
use parking_lot::RwLock;
use ports::kubernetes::Store;

use super::connections::Connections;
use crate::reconcile::Context;
use crate::reconcile::connection::InUse;
use crate::reconcile::operator::{Operator, Served};
use crate::reconcile::queue::Waker;
use crate::reconcile::record::Halt;
use crate::reconcile::sessions::Session;

/// The kinds to look in, in order.
pub type Order = [LinkKind; 3];

pub struct Links {
    pub(super) context: Arc<Context>,
    connections: Arc<dyn Store<WorkerConnection>>,
    older_connections: Arc<dyn Store<TemporalConnection>>,
    dependants: RwLock<Vec<(Order, InUse)>>,
    /// Of the two kinds of `temporal.io`.
    wakers: OnceLock<[Waker; 2]>,
}

impl Links {
    pub(super) fn serve(
        operator: &mut Operator,
        connections: Arc<dyn Store<WorkerConnection>>,
        older_connections: Arc<dyn Store<TemporalConnection>>,
    ) -> Arc<Self> {
        let links = Arc::new(Self {
            context: operator.context.clone(),
            connections: connections.clone(),
            older_connections: older_connections.clone(),
            dependants: RwLock::default(),
            wakers: OnceLock::new(),
        });
        let wakers = [
            links.serve_kind(operator, connections),
            links.serve_kind(operator, older_connections),
        ];
        links.wakers.get_or_init(|| wakers);
        links
    }

    fn serve_kind<K: WorkerConnectionKind>(
        self: &Arc<Self>,
        operator: &mut Operator,
        store: Arc<dyn Store<K>>,
    ) -> Waker {
        let served = operator.serve(
            Arc::new(Connections {
                links: self.clone(),
                store: store.clone(),
            }),
            store,
        );
        let waker = served.waker.clone();
        let on_secret = move |secret: &Key| served.wake(&Lookup::secret(secret.clone()), |_| true);
        self.context.sessions.secrets.listen(Box::new(on_secret));
        waker
    }

    /// For a kind whose lookups include `link::lookup`: its connection wakes it, and outlives it.
    pub fn add_dependants<K: Kind>(
        self: &Arc<Self>,
        operator: &Operator,
        served: &Served<K>,
        order: Order,
    ) {
        let store = served.store.clone();
        let named = move |key: &Key| store.has(&link::lookup(key.clone()));
        self.dependants
            .write()
            .push((order, Box::new(named.clone())));
        let links = self.clone();
        let uses_shared =
            move |key: &Key| named(key) && links.kind_of(key, order) == Some(LinkKind::Shared);
        operator.depend_on_connections(served, Box::new(uses_shared));

        wake_at_change(&*self.connections, served.clone());
        wake_at_change(&*self.older_connections, served.clone());
        wake_at_change(&*self.context.connections, served.clone());

        let links = self.clone();
        served.store.listen(Box::new(move |old, new| {
            let (before, after) = (old.map(K::lookups), new.map(K::lookups));
            if before == after {
                return;
            }
            for lookup in before.into_iter().chain(after).flatten() {
                if let Lookup::Refers(Connection::KIND, key) = lookup {
                    links
                        .wakers
                        .get()
                        .into_iter()
                        .flatten()
                        .for_each(|waker| waker.wake(&key));
                }
            }
        }));
    }

    pub(super) fn is_in_use(&self, kind: LinkKind, key: &Key) -> bool {
        let dependants = self.dependants.read();
        dependants
            .iter()
            .any(|(order, named)| named(key) && self.kind_of(key, *order) == Some(kind))
    }

    /// Only a Connection of `temporal.simonemms.com` can have one.
    pub(super) fn owner_scope(&self, key: &Key, order: Order) -> Option<String> {
        match self.spec(self.kind_of(key, order)?, key)?.ok()? {
            LinkSpec::Shared(spec) => spec.owner_scope,
            LinkSpec::Worker(_) => None,
        }
    }

    fn kind_of(&self, key: &Key, order: Order) -> Option<LinkKind> {
        order
            .into_iter()
            .find(|kind| self.spec(*kind, key).is_some())
    }

    fn spec(&self, kind: LinkKind, key: &Key) -> Option<Result<LinkSpec, String>> {
        Some(match kind {
            LinkKind::Worker => self
                .connections
                .get(key)?
                .spec
                .clone()
                .map(LinkSpec::Worker),
            LinkKind::Temporal => self
                .older_connections
                .get(key)?
                .spec
                .clone()
                .map(LinkSpec::Worker),
            LinkKind::Shared => self
                .context
                .connections
                .get(key)?
                .spec
                .clone()
                .map(LinkSpec::Shared),
        })
    }

    /// Reads the connection and its Secrets. It makes no call to Temporal.
    pub async fn resolve(&self, key: &Key, order: &[LinkKind]) -> Result<(LinkKind, Link), Halt> {
        let found = order
            .iter()
            .find_map(|kind| Some((*kind, self.spec(*kind, key)?)));
        let (kind, spec) = found.ok_or_else(|| link::not_found(&key.name))?;
        let spec = spec.map_err(|cause| {
            Problem::lasting(
                CLIENT_CREATION_FAILED,
                format!("The connection cannot be read: {cause}."),
            )
        })?;
        let mut secrets = FoundSecrets::new();
        for name in spec.secret_names() {
            let (sessions, secret) = (&self.context.sessions, key.sibling(name));
            let found = sessions.secret(&secret, AUTH_SECRET_INVALID).await?;
            secrets.extend(found.map(|data| (name.to_owned(), data)));
        }
        Ok((kind, spec.resolve(&secrets)?))
    }

    pub(super) async fn open(
        &self,
        key: &Key,
        order: &[LinkKind],
    ) -> Result<(Arc<Session>, PodConnection), Halt> {
        let (kind, Link { settings, pods }) = self.resolve(key, order).await?;
        let sessions = &self.context.sessions;
        let session = match kind {
            LinkKind::Worker => sessions.open::<WorkerConnection>(key, settings),
            LinkKind::Temporal => sessions.open::<TemporalConnection>(key, settings),
            LinkKind::Shared => sessions.open::<Connection>(key, settings),
        };
        Ok((
            session.map_err(|problem| Problem {
                reason: CLIENT_CREATION_FAILED,
                ..problem
            })?,
            pods,
        ))
    }

    /// For deletions, which must finish though the Secret went first.
    pub(super) fn last_session(&self, key: &Key, order: Order) -> Option<Arc<Session>> {
        let sessions = &self.context.sessions;
        match self.kind_of(key, order)? {
            LinkKind::Worker => sessions.last::<WorkerConnection>(key),
            LinkKind::Temporal => sessions.last::<TemporalConnection>(key),
            LinkKind::Shared => sessions.last::<Connection>(key),
        }
    }
}

fn wake_at_change<C: Kind, K: Kind>(connections: &dyn Store<C>, dependants: Served<K>) {
    connections.listen(Box::new(move |old, new| {
        let same = old
            .zip(new)
            .is_some_and(|(old, new)| old.spec == new.spec && old.verdict() == new.verdict());
        if let Some(connection) = new.or(old).filter(|_| !same) {
            dependants.wake(&link::lookup(connection.meta.key.clone()), |_| true);
        }
    }));
}
