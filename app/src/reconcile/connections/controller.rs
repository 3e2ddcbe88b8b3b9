//! Checks a connection of any kind, and keeps a deleted one until its last dependant has gone.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain::condition::{READY, Verdict};
use domain::connection::Expiry;
use domain::connection::resolve::{AnyConnectionSpec, ConnectionResource};
use domain::connection::verdict::Rights;
use domain::event::Event;
use domain::for_each_kind;
use domain::lifecycle::Verb;
use domain::problem::{Problem, Retry};
use domain::reason::Reason;
use domain::resource::{ConnectionId, ConnectionKind, Key, Kind, Lookup, Resource, Status};
use domain::workers::MIGRATION_FINALIZER;
use parking_lot::Mutex;
use ports::kubernetes::Store;
use ports::temporal::{Fault, TemporalError};
use tokio::time::Instant;

use super::{FoundConnection, cluster, rights};
use crate::reconcile::lifecycle::guests;
use crate::reconcile::queue::Lane;
use crate::reconcile::runtime::{
    Cleanup, Controller, FinalizerPolicy, Halt, KindHandle, Report, StatusWriter,
};
use crate::reconcile::sessions::Session;
use crate::reconcile::stores::Stored;
use crate::reconcile::{Context, faults};

/// An uninstall deletes the CRDs one after another, so a connection's may go first. The connection
/// waits this long for the deletion of its dependants to begin.
const UNINSTALL_GRACE: Duration = Duration::from_secs(3);

/// A deletion that is paused or held up may never end, and must not keep the CRD for ever. It
/// changes nothing once its connection has gone.
const LONGEST_UNINSTALL: Duration = Duration::from_secs(120);

pub(crate) struct ConnectionController<K> {
    context: Arc<Context>,
    /// Holds the time when each connection was first seen being deleted along with its CRD.
    uninstalling_since: Mutex<HashMap<Key, Instant>>,
    kind: PhantomData<K>,
}

#[async_trait]
impl<K: ConnectionResource + Stored> Controller for ConnectionController<K> {
    type Kind = K;

    const FINALIZER: &'static str = K::FINALIZER;
    const INHERITED_FINALIZERS: &'static [&'static str] = &[MIGRATION_FINALIZER];
    const PAUSE_STOPS_CLEANUP: bool = false;

    fn new(context: Arc<Context>) -> Self {
        Self {
            context,
            uninstalling_since: Mutex::default(),
            kind: PhantomData,
        }
    }

    fn triggers(context: &Arc<Context>, handle: &KindHandle<K>) {
        let connections = handle.clone();
        context.secrets.listen(Box::new(move |secret| {
            let named = if K::CLUSTER_SCOPED {
                secret.cluster_wide()
            } else {
                secret.clone()
            };
            connections.wake(&Lookup::secret(named), |_| true);
        }));
        // A connection that is not Ready has its own retries.
        let connections = handle.clone();
        context.connections.on_doubt(Box::new(move |id| {
            let is_ready = |found: Arc<Resource<K>>| found.verdict() == Verdict::Ready;
            let key = id.resource_key();
            if id.kind == K::CONNECTION_KIND && connections.store.get(&key).is_some_and(is_ready) {
                connections.enqueuer.enqueue(&key);
            }
        }));
        for_each_kind!(D => on_change_of_use(&**context.stores.of::<D>(), handle.clone()));
    }

    fn lane(&self, connection: &Resource<K>) -> Lane {
        Lane::Connection(Self::id(&connection.meta.key))
    }

    /// The worker controller's kinds have their finalizer only while in use, as they do under it.
    fn finalizer_policy(&self, connection: &Resource<K>) -> FinalizerPolicy {
        let is_shared = K::CONNECTION_KIND == ConnectionKind::Shared;
        if is_shared || !self.dependants(&connection.meta.key).is_empty() {
            FinalizerPolicy::Add
        } else {
            FinalizerPolicy::Remove
        }
    }

    async fn apply(&self, writer: &mut StatusWriter<K>) -> Result<Report, Halt> {
        if K::CONNECTION_KIND == ConnectionKind::Shared {
            writer.resource.usable_spec()?;
        }
        let found = FoundConnection::of(&writer.resource);
        if K::CLUSTER_SCOPED
            && let Some(report) = cluster::check(&self.context, &found).await?
        {
            return Ok(report);
        }
        let (connections, id) = (&self.context.connections, found.id.clone());
        let session = match &found.spec {
            Ok(AnyConnectionSpec::Shared(spec)) => connections.session_of(&id.key, spec).await?,
            _ => connections.open(found).await?.session,
        };
        let expiry = session.settings.expiry();
        if let Some(expiry) = &expiry {
            expiry.check(self.context.clock.now())?;
        }
        let rights = match K::CONNECTION_KIND {
            ConnectionKind::Shared => self.check_credentials(writer, &session).await?,
            ConnectionKind::Worker | ConnectionKind::Temporal | ConnectionKind::Cluster => {
                check_health(&session).await?
            }
        };
        let mut report = Report {
            ready: rights.verdict()?,
            retry: Retry::Resync,
        };
        if let Some(expiry) = &expiry {
            self.note_expiry(writer, expiry, &mut report);
        }
        Ok(report)
    }

    /// A deleted connection goes on working, because its dependants need it for their own cleanup.
    async fn cleanup(&self, writer: &mut StatusWriter<K>) -> Result<Cleanup, Halt> {
        let dependants = self.dependants(&writer.resource.meta.key);
        if dependants.is_empty() {
            return Ok(Cleanup::Done);
        }
        let mut report = match writer.paused() {
            Some(paused) => paused,
            None => match self.apply(writer).await {
                Err(Halt::Problem(problem)) => problem.into(),
                checked => checked?,
            },
        };
        report.ready.message += &format!(
            " It is deleted, and stays until the resources that use it have gone: {}.",
            dependants.join(", ")
        );
        Ok(Cleanup::Pending(report))
    }

    /// Dependants that are being deleted need the connection to clear their owner markers. The
    /// others change nothing once it has gone, so they do not hold up the CRD.
    async fn orphan(&self, writer: &mut StatusWriter<K>) -> Result<Cleanup, Halt> {
        let key = &writer.resource.meta.key;
        let since = *(self.uninstalling_since.lock())
            .entry(key.clone())
            .or_insert_with(Instant::now);
        let connections = &self.context.connections;
        let is_needed = connections.has_departing_dependants(&Self::id(key))
            || (since.elapsed() < UNINSTALL_GRACE && !self.dependants(key).is_empty());
        if is_needed && since.elapsed() < LONGEST_UNINSTALL {
            return Ok(Cleanup::LookAgain(UNINSTALL_GRACE));
        }
        Ok(Cleanup::Done)
    }

    fn forget(&self, key: &Key) {
        self.uninstalling_since.lock().remove(key);
        self.context.connections.close(&Self::id(key));
    }
}

impl<K: ConnectionResource + Stored> ConnectionController<K> {
    fn id(key: &Key) -> ConnectionId {
        let (kind, key) = (K::CONNECTION_KIND, key.clone());
        ConnectionId { kind, key }
    }

    fn dependants(&self, key: &Key) -> Vec<String> {
        let kinds = self.context.connections.dependants(&Self::id(key));
        let mut holders = Vec::from_iter(kinds.into_iter().map(str::to_owned));
        if K::CONNECTION_KIND == ConnectionKind::Shared {
            holders.extend(guests(&self.context.stores, key));
        }
        holders
    }

    async fn check_credentials(
        &self,
        writer: &mut StatusWriter<K>,
        session: &Session,
    ) -> Result<Rights, Problem> {
        // A denial is about the credentials, which the next call judges.
        if let Err(error) = session.service.check_health().await
            && error.fault != Fault::PermissionDenied
        {
            return Err(unhealthy(error));
        }
        let facts = session.facts(Duration::ZERO).await.map_err(unhealthy)?;
        K::set_service(&mut writer.status, facts.id);
        if !facts.narrow_credentials {
            return Ok(Rights::ServiceWide);
        }
        let id = Self::id(&writer.resource.meta.key);
        Ok(rights::of_narrow_credentials(&self.context, &id, &*session.service).await)
    }

    /// Warns once of credentials that expire soon, and has the next pass come on time.
    fn note_expiry(&self, writer: &mut StatusWriter<K>, expiry: &Expiry, report: &mut Report) {
        let now = self.context.clock.now();
        if let Some(notice) = expiry.notice(now) {
            report.ready.message += &format!(" {notice}");
            let shown = writer.resource.status.conditions().get(READY);
            if shown.is_none_or(|ready| !ready.message.contains(&notice)) {
                writer
                    .events
                    .push(Event::warning(Reason::CredentialsExpiring, notice));
            }
        }
        let until_resync = self
            .context
            .resyncs
            .until_next_round(&self.lane(&writer.resource));
        // Credentials that have expired during this pass have no change to come.
        let until_change = expiry.until_change(now).unwrap_or_default();
        if until_change < until_resync {
            report.retry = Retry::After(until_change);
        }
    }
}

/// A worker's credentials may be good for its Temporal namespace alone, so a denial is no failure.
pub(super) async fn check_health(session: &Session) -> Result<Rights, Problem> {
    if let Err(error) = session.service.check_health().await
        && ![Fault::PermissionDenied, Fault::Unauthenticated].contains(&error.fault)
    {
        return Err(Problem::transient(Reason::ConnectionFailed, error.message));
    }
    Ok(Rights::Unchecked)
}

fn unhealthy(error: TemporalError) -> Problem {
    match faults::problem(Verb::Describe, "the Service", &error) {
        problem if problem.reason != Reason::DescribeFailed => problem,
        _ => Problem::transient(Reason::HealthCheckFailed, error.message),
    }
}

/// Wakes a connection whose finalizer or verdict may depend on who names it, when that changes.
fn on_change_of_use<D: Kind, K: ConnectionResource>(
    dependants: &dyn Store<D>,
    connections: KindHandle<K>,
) {
    let named = |dependant: Option<&Resource<D>>| -> Vec<Key> {
        let lookups = dependant.into_iter().flat_map(D::lookups);
        lookups.filter_map(Lookup::into_connection).collect()
    };
    if !D::CONNECTION_ORDER.contains(&K::CONNECTION_KIND) {
        return;
    }
    dependants.listen(Box::new(move |old, new| {
        let (before, after) = (named(old), named(new));
        if before == after {
            return;
        }
        for key in before.iter().chain(&after) {
            let depends_on_use = |connection: Arc<Resource<K>>| {
                let conditions = connection.status.conditions();
                connection.meta.deleting
                    || K::CONNECTION_KIND != ConnectionKind::Shared
                    || conditions.has_ready_reason(Reason::Unauthenticated)
            };
            if connections.store.get(key).is_some_and(depends_on_use) {
                connections.enqueuer.enqueue(key);
            }
        }
    }));
}
