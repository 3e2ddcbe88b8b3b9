//! One channel for each Connection, rebuilt only when its settings change.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use domain::connection::{Connection, SecretData, ServiceFacts, Settings};
use domain::problem::{Problem, Reason};
use domain::resource::{Key, Kind, Resource};
use parking_lot::Mutex;
use ports::kubernetes::{KubernetesError, Secrets};
use ports::temporal::{self, Connector, Service};

use super::record::Halt;
use super::shared::Reader;

pub struct Sessions {
    connector: Arc<dyn Connector>,
    pub secrets: Arc<dyn Secrets>,
    /// By the kind and key of the resource that describes the connection.
    open: Mutex<HashMap<(TypeId, Key), Arc<Session>>>,
}

pub struct Session {
    pub service: Arc<dyn Service>,
    settings: Settings,
    facts: Reader<temporal::Result<ServiceFacts>>,
    shared: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

impl Sessions {
    pub fn new(connector: Arc<dyn Connector>, secrets: Arc<dyn Secrets>) -> Self {
        Self {
            connector,
            secrets,
            open: Mutex::default(),
        }
    }

    pub async fn of(&self, connection: &Resource<Connection>) -> Result<Arc<Session>, Halt> {
        let (key, spec) = (&connection.meta.key, connection.usable_spec()?);
        let secret = match &spec.credentials_secret_ref {
            Some(secret) => {
                let key = key.sibling(&secret.name);
                self.secret(&key, Reason::INVALID_CONFIGURATION).await?
            }
            None => None,
        };
        Ok(self.open::<Connection>(key, Settings::resolve(spec, secret.as_deref())?)?)
    }

    /// `reason` is the status's, if the operator may not read it.
    pub async fn secret(&self, key: &Key, reason: Reason) -> Result<Option<Arc<SecretData>>, Halt> {
        self.secrets.get(key).await.map_err(|error| match error {
            KubernetesError::Refused(why) => {
                let message = format!("Let the operator read Secret {:?}: {why}", key.name);
                Problem::passing(reason, message).into()
            }
            other => other.into(),
        })
    }

    /// For deletions, which must finish though the Secret went first.
    pub async fn of_or_last(
        &self,
        connection: &Resource<Connection>,
    ) -> Result<Arc<Session>, Halt> {
        let last = || self.last::<Connection>(&connection.meta.key);
        self.of(connection).await.or_else(|halt| last().ok_or(halt))
    }

    pub fn open<K: Kind>(&self, key: &Key, settings: Settings) -> Result<Arc<Session>, Problem> {
        let mut open = self.open.lock();
        let slot = (TypeId::of::<K>(), key.clone());
        if let Some(session) = open
            .get(&slot)
            .filter(|session| session.settings == settings)
        {
            return Ok(session.clone());
        }
        let session = Session::open(&*self.connector, settings)?;
        Ok(open
            .entry(slot)
            .insert_entry(Arc::new(session))
            .get()
            .clone())
    }

    /// The last one that could be opened, whatever the settings are now.
    pub fn last<K: Kind>(&self, key: &Key) -> Option<Arc<Session>> {
        self.open
            .lock()
            .get(&(TypeId::of::<K>(), key.clone()))
            .cloned()
    }

    pub fn close<K: Kind>(&self, key: &Key) {
        self.open.lock().remove(&(TypeId::of::<K>(), key.clone()));
    }
}

impl Session {
    pub fn open(connector: &dyn Connector, settings: Settings) -> Result<Self, Problem> {
        let service = connector
            .open(&settings)
            .map_err(|error| Problem::lasting(Reason::INVALID_CONFIGURATION, error.message))?;
        Ok(Self {
            service,
            settings,
            facts: Reader::default(),
            shared: Mutex::default(),
        })
    }

    /// Who answers on this channel, as asked less than `age` ago.
    pub async fn facts(&self, age: Duration) -> temporal::Result<ServiceFacts> {
        self.facts.no_older_than(age, self.service.identify()).await
    }

    /// The one `T` that all passes on this channel share, such as a listing or a batch.
    pub fn shared<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut shared = self.shared.lock();
        let held = shared
            .entry(TypeId::of::<T>())
            .or_insert_with(|| Arc::new(T::default()));
        held.clone().downcast().unwrap_or_default()
    }
}
