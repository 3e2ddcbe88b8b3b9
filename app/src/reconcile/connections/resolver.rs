//! Finds the connection that a `connectionRef` names, and keeps one session open for it.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use domain::connection::pods::PodConnection;
use domain::connection::resolve::{
    AnyConnectionSpec, ConnectionResource, FoundSecrets, ResolvedConnection,
};
use domain::connection::{Connection, ConnectionSpec, Limits, SecretData, Settings, reference};
use domain::for_each_kind;
use domain::problem::Problem;
use domain::reason::Reason;
use domain::resource::{ConnectionId, ConnectionKind, Key, Kind, Lookup, Meta, Resource};
use domain::workers::destination::Presence;
use domain::workers::pod::rotation::CredentialDigests;
use parking_lot::Mutex;
use ports::kubernetes::{KubernetesError, Secrets};
use ports::temporal::{self, Connector, Fault};

use crate::reconcile::queue::Lane;
use crate::reconcile::runtime::Halt;
use crate::reconcile::sessions::Session;
use crate::reconcile::stores::Stores;

/// A connection of any kind, as the cache holds it.
#[derive(Clone)]
pub(crate) struct FoundConnection {
    pub id: ConnectionId,
    pub meta: Meta,
    /// The error says why the stored spec cannot be decoded.
    pub spec: Result<AnyConnectionSpec, String>,
}

impl FoundConnection {
    pub(crate) fn of<K: ConnectionResource>(resource: &Resource<K>) -> Self {
        let (kind, key) = (K::CONNECTION_KIND, resource.meta.key.clone());
        Self {
            id: ConnectionId { kind, key },
            meta: resource.meta.clone(),
            spec: resource
                .spec
                .as_ref()
                .map(K::any_spec)
                .map_err(String::clone),
        }
    }

    pub(crate) fn owner_scope(&self) -> Option<&str> {
        self.spec.as_ref().ok()?.owner_scope()
    }
}

/// A worker's connection, with the session through which the operator calls Temporal.
pub(crate) struct OpenConnection {
    pub found: FoundConnection,
    pub session: Arc<Session>,
    /// The connection as pods get it. This is `None` if the connection no longer resolves, in which
    /// case the session is the last one that could be opened.
    pub pods: Option<PodConnection>,
}

impl OpenConnection {
    /// Asks what the Service knows of a Temporal namespace.
    pub(crate) async fn presence_of(&self, namespace: &str) -> temporal::Result<Presence> {
        match self.session.service.namespaces().find(namespace).await {
            Ok(Some(found)) => Ok(found.instance.map(Presence::Id).unwrap_or_default()),
            Ok(None) => Ok(Presence::Missing),
            Err(error) if error.fault == Fault::PermissionDenied => Ok(Presence::Unidentified),
            Err(error) => Err(error),
        }
    }
}

pub struct ConnectionResolver {
    stores: Stores,
    secrets: Arc<dyn Secrets>,
    connector: Arc<dyn Connector>,
    is_scoped: bool,
    limits: Limits,
    sessions: Mutex<HashMap<ConnectionId, Arc<Session>>>,
    doubt_listeners: Mutex<Vec<DoubtListener>>,
}

type DoubtListener = Box<dyn Fn(&ConnectionId) + Send>;

impl ConnectionResolver {
    pub(crate) fn new(
        stores: Stores,
        secrets: Arc<dyn Secrets>,
        connector: Arc<dyn Connector>,
        is_scoped: bool,
        limits: Limits,
    ) -> Self {
        Self {
            stores,
            secrets,
            connector,
            is_scoped,
            limits,
            sessions: Mutex::default(),
            doubt_listeners: Mutex::default(),
        }
    }

    /// Says that a call through this connection has failed, so that its verdict may be out of date.
    pub(crate) fn doubt(&self, id: &ConnectionId) {
        for listener in self.doubt_listeners.lock().iter() {
            listener(id);
        }
    }

    pub(super) fn on_doubt(&self, listener: DoubtListener) {
        self.doubt_listeners.lock().push(listener);
    }

    /// Returns the connection that a resource of kind `D` means by this reference.
    pub(crate) fn find<D: Kind>(&self, key: &Key) -> Result<FoundConnection, Problem> {
        if self.is_scoped && reference::cluster_key(key).is_some() {
            return Err(reference::unsupported());
        }
        let mut candidates = ConnectionId::candidates(D::CONNECTION_ORDER, key).into_iter();
        let found = candidates.find_map(|id| self.get(id));
        found.ok_or_else(|| reference::not_found(key))
    }

    fn get(&self, id: ConnectionId) -> Option<FoundConnection> {
        for_each_kind!(K in connections => if K::CONNECTION_KIND == id.kind {
            let resource = self.stores.of::<K>().get(&id.resource_key())?;
            return Some(FoundConnection { id, ..FoundConnection::of::<K>(&resource) });
        });
        None
    }

    /// Returns the lane of a resource of kind `D` whose `connectionRef` has this name.
    pub(crate) fn lane<D: Kind>(&self, key: &Key) -> Lane {
        match self.find::<D>(key) {
            Ok(found) => Lane::Connection(found.id),
            Err(_) => Lane::Namespace(key.namespace.clone()),
        }
    }

    /// Returns the kinds of the resources that use this connection, other than through a grant.
    pub(crate) fn dependants(&self, id: &ConnectionId) -> Vec<&'static str> {
        let lookup = Lookup::connection(id.key.clone());
        let mut kinds = Vec::new();
        let is_own = |user: &Key| user.namespace == id.key.namespace;
        for_each_kind!(D => if self.stores.of::<D>().has(&lookup) && self.means::<D>(id) {
            let users = || self.stores.of::<D>().find(&lookup);
            if id.kind != ConnectionKind::Shared || users().iter().any(|it| is_own(&it.meta.key)) {
                kinds.push(D::KIND);
            }
        });
        kinds
    }

    /// Whether a resource that uses this connection is being deleted.
    pub(crate) fn has_departing_dependants(&self, id: &ConnectionId) -> bool {
        let lookup = Lookup::connection(id.key.clone());
        for_each_kind!(D => {
            let naming_it = self.stores.of::<D>().find(&lookup);
            if self.means::<D>(id) && naming_it.iter().any(|dependant| dependant.meta.deleting) {
                return true;
            }
        });
        false
    }

    /// Whether this name in a `connectionRef` of kind `D` resolves to this connection's kind.
    pub(super) fn means<D: Kind>(&self, id: &ConnectionId) -> bool {
        self.find::<D>(&id.key).is_ok_and(|found| found.id == *id)
    }

    /// Opens a Connection for the operator's own calls. Unlike pods, those can use inline
    /// credentials and Cloud's Ops API.
    pub(crate) async fn session(
        &self,
        connection: &Resource<Connection>,
    ) -> Result<Arc<Session>, Halt> {
        self.session_of(&connection.meta.key, connection.usable_spec()?)
            .await
    }

    pub(super) async fn session_of(
        &self,
        key: &Key,
        spec: &ConnectionSpec,
    ) -> Result<Arc<Session>, Halt> {
        self.limits.check_credentials(spec)?;
        let secret = match &spec.credentials_secret_ref {
            Some(secret) => {
                let key = key.sibling(&secret.name);
                self.secret(&key, Reason::InvalidConfiguration).await?
            }
            None => None,
        };
        let codec_secret = match spec.codec_secret_name() {
            Some(name) => {
                self.secret(&key.sibling(name), Reason::InvalidConfiguration)
                    .await?
            }
            None => None,
        };
        let settings = Settings::resolve_with(spec, secret.as_deref(), codec_secret.as_deref());
        let settings = settings.map_err(|mut problem| {
            // With no Secret to wait for, the fault is in the spec.
            problem.rejected |=
                spec.credentials_secret_ref.is_none() && spec.codec_secret_name().is_none();
            problem
        })?;
        Ok(self.session_with(&ConnectionId::shared(key.clone()), settings)?)
    }

    /// Falls back on the last session, since a deletion must finish though the Secret went first.
    pub(crate) async fn session_or_last(
        &self,
        connection: &Resource<Connection>,
    ) -> Result<Arc<Session>, Halt> {
        let id = ConnectionId::shared(connection.meta.key.clone());
        let opened = self.session(connection).await;
        opened.or_else(|halt| self.last_session(&id).ok_or(halt))
    }

    /// Reads the connection's Secrets for pods. It dials Temporal only to learn which CA they need.
    pub(crate) async fn resolve(
        &self,
        found: &FoundConnection,
    ) -> Result<ResolvedConnection, Halt> {
        let spec = found.spec.as_ref().map_err(|cause| {
            let message = format!("The connection cannot be read: {cause}.");
            Problem::persistent(Reason::TemporalClientCreationFailed, message).rejected()
        })?;
        let mut secrets = FoundSecrets::new();
        for name in spec.secret_names() {
            let key = found.id.key.sibling(name);
            let secret = self.secret(&key, Reason::AuthSecretInvalid).await?;
            secrets.extend(secret.map(|data| (name.to_owned(), data)));
        }
        let mut resolved = spec.resolve(&secrets)?;
        self.limits.check_settings(&resolved.settings)?;
        resolved.pods.digests = CredentialDigests::of(&resolved.pods, &secrets);
        if resolved.pods.depends_on_signer()
            && let Ok(session) = self.session_with(&found.id, resolved.settings.clone())
        {
            resolved.pods.follow_signer(session.signer().await);
        }
        Ok(resolved)
    }

    /// Opens a connection that both the operator and pods will use.
    pub(crate) async fn open(&self, found: FoundConnection) -> Result<OpenConnection, Halt> {
        let ResolvedConnection { settings, pods } = self.resolve(&found).await?;
        let session = self.session_with(&found.id, settings);
        let session = session.map_err(|problem| Problem {
            reason: Reason::TemporalClientCreationFailed,
            ..problem
        })?;
        Ok(OpenConnection {
            found,
            session,
            pods: Some(pods),
        })
    }

    /// Whether Temporal accepts the key that pods get beside `oauth2`, which the session's own calls
    /// cannot show. It is true if there is no such key.
    pub(crate) async fn accepts_key_of_pods(&self, open: &OpenConnection, namespace: &str) -> bool {
        let settings = &open.session.settings;
        let key = open.pods.as_ref().and_then(|pods| pods.api_key.as_ref());
        let (Some(key), Some(_)) = (key, &settings.oauth2) else {
            return true;
        };
        let name = open.found.id.key.sibling(&key.secret);
        let Ok(Some(secret)) = self.secrets.get(&name).await else {
            return false;
        };
        let Some(of_pods) = settings.with_key_of_pods(&secret) else {
            return false;
        };
        let Ok(service) = self.connector.open(&of_pods) else {
            return false;
        };
        let found = service.namespaces().find(namespace).await;
        matches!(found, Ok(Some(_)))
    }

    /// Falls back on the last session, since a drain must finish though the Secret went first.
    pub(crate) async fn open_or_last(
        &self,
        found: FoundConnection,
    ) -> Result<OpenConnection, Halt> {
        let last = self.last_session(&found.id);
        match (self.open(found.clone()).await, last) {
            (Err(_), Some(session)) => Ok(OpenConnection {
                found,
                session,
                pods: None,
            }),
            (opened, _) => opened,
        }
    }

    /// Returns the last session that could be opened, whatever the connection says now.
    pub(crate) fn last_session(&self, id: &ConnectionId) -> Option<Arc<Session>> {
        self.sessions.lock().get(id).cloned()
    }

    pub(super) fn close(&self, id: &ConnectionId) {
        self.sessions.lock().remove(id);
        self.close_unused(id, &BTreeSet::new());
    }

    /// Closes the sessions that a ClusterConnection has for any namespace but these.
    pub(super) fn close_unused(&self, id: &ConnectionId, used_in: &BTreeSet<Arc<str>>) {
        self.sessions.lock().retain(|open, _| {
            let is_for_a_user = open != id && open.kind == id.kind && open.resource_key() == id.key;
            !is_for_a_user || used_in.contains(&open.key.namespace)
        });
    }

    /// A session is replaced only when its settings change, so that its channel stays open.
    fn session_with(&self, id: &ConnectionId, settings: Settings) -> Result<Arc<Session>, Problem> {
        self.limits.check_settings(&settings)?;
        let settings = Settings {
            allowed_addresses: self.limits.addresses.clone(),
            ..settings
        };
        let mut sessions = self.sessions.lock();
        if let Some(session) = sessions.get(id).filter(|open| open.settings == settings) {
            return Ok(session.clone());
        }
        let session = Arc::new(Session::open(&*self.connector, settings)?);
        sessions.insert(id.clone(), session.clone());
        Ok(session)
    }

    /// Reports a Secret that the operator may not read as a problem with this `reason`.
    pub(crate) async fn secret(
        &self,
        key: &Key,
        reason: Reason,
    ) -> Result<Option<Arc<SecretData>>, Halt> {
        self.secrets.get(key).await.map_err(|error| match error {
            KubernetesError::Refused(why) => {
                let message = format!("Let the operator read Secret {:?}: {why}", key.name);
                Problem::transient(reason, message).into()
            }
            other => other.into(),
        })
    }
}
