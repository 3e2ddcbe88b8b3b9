//! Checks a Connection, and keeps it until its last dependant has gone.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain::condition::{Finding, READY};
use domain::connection::{Connection, ConnectionStatus, FINALIZER, ServiceFacts};
use domain::lifecycle::Action;
use domain::problem::{Problem, Reason, Retry};
use domain::resource::{Key, Kind, Resource};
use parking_lot::RwLock;
use ports::kubernetes::KubernetesError;
use ports::temporal::{Fault, TemporalError};

use super::deletions::{Seen, retry_while_held};
use super::queue::{Outcome, Reconciler, Trigger};
use super::record::{Conclusion, Halt, Record};
use super::{Context, faults};

/// How long a Connection holds up its CRD after the last of its dependants has changed. Those that
/// go with their own CRDs need it to clear their markers.
const UNINSTALL_PATIENCE: Duration = Duration::from_secs(15);

/// Whether any resource of one kind uses the Connection with this key.
pub type InUse = Box<dyn Fn(&Key) -> bool + Send + Sync>;

pub struct Connections {
    context: Arc<Context>,
    dependants: RwLock<Vec<(&'static str, InUse)>>,
}

impl Connections {
    pub fn new(context: Arc<Context>) -> Self {
        Self {
            context,
            dependants: RwLock::default(),
        }
    }

    pub fn add_dependants(&self, kind: &'static str, in_use: InUse) {
        self.dependants.write().push((kind, in_use));
    }

    fn kinds_using(&self, key: &Key) -> Vec<&'static str> {
        let dependants = self.dependants.read();
        dependants
            .iter()
            .filter(|(_, in_use)| in_use(key))
            .map(|(kind, _)| *kind)
            .collect()
    }

    /// How much longer a deleted Connection waits for its dependants. It is `None` unless the CRD
    /// is being deleted, since there is no limit otherwise.
    async fn patience_left(&self, uid: &str) -> Result<Option<Duration>, KubernetesError> {
        if !self.context.connections.is_uninstalling().await? {
            return Ok(None);
        }
        let since = self.context.deletions.seen_since(uid, Seen::Uninstalling);
        Ok(Some(UNINSTALL_PATIENCE.saturating_sub(since.elapsed())))
    }

    async fn check(
        &self,
        connection: &Resource<Connection>,
        status: &mut ConnectionStatus,
    ) -> Result<Conclusion, Halt> {
        if connection.meta.paused() {
            return Ok((
                Finding::paused(&connection.meta, &status.conditions),
                Retry::OnChange,
            ));
        }
        let session = self.context.sessions.of(connection).await?;
        match session.service.check_health().await {
            // A denial is about the credentials, which the next call judges.
            Err(error) if error.fault != Fault::PermissionDenied => Err(unhealthy(&error))?,
            _ => {}
        }
        let facts = session
            .facts(Duration::ZERO)
            .await
            .map_err(|error| unhealthy(&error))?;
        let finding = Finding::success(Reason::CONNECTED, connected(&facts));
        status.service = Some(facts.id);
        Ok((finding, Retry::Resync))
    }
}

#[async_trait]
impl Reconciler for Connections {
    fn kind(&self) -> &'static str {
        Connection::KIND
    }

    fn lane(&self, key: &Key) -> Key {
        key.clone()
    }

    async fn reconcile(&self, key: &Key, trigger: Trigger) -> Outcome {
        let context = &*self.context;
        let connection = context.connections.get(key);
        let held = connection.filter(|found| !found.meta.is_released(FINALIZER));
        let Some(connection) = held else {
            context.sessions.close::<Connection>(key);
            return Outcome::DONE;
        };
        let mut record = Record::new(context, &*context.connections, connection.clone());
        let blockers = if connection.meta.deleting {
            self.kinds_using(key)
        } else {
            Vec::new()
        };
        if connection.meta.deleting && blockers.is_empty() {
            return record.let_go(FINALIZER).await;
        }
        if connection.meta.deleting {
            if trigger == Trigger::Changed {
                context.deletions.forget(&connection.meta.uid);
            }
            match self.patience_left(&connection.meta.uid).await {
                Ok(None) => {}
                Ok(Some(Duration::ZERO)) => return record.let_go(FINALIZER).await,
                Ok(Some(left)) => return Outcome::fine(Retry::After(left)),
                Err(error) => return error.into(),
            }
        }
        if let Err(error) = record.hold(FINALIZER).await {
            return error.into();
        }

        let mut status = record.stored.status.clone();
        let (mut finding, mut retry) = match self
            .check(&connection, &mut status)
            .await
            .or_else(Halt::conclude)
        {
            Ok(conclusion) => conclusion,
            Err(outcome) => return outcome,
        };
        if !blockers.is_empty() {
            finding.message += &format!(
                " It is deleted, and stays until the resources that use it have gone: {}.",
                blockers.join(", ")
            );
            retry = retry_while_held(retry, context.cadence.period());
        }
        status.observed_generation = Some(connection.meta.generation);
        status.conditions.set(
            READY,
            &finding,
            connection.meta.generation,
            context.clock.now(),
        );
        record.report(&status, (finding, retry)).await
    }
}

fn connected(facts: &ServiceFacts) -> &'static str {
    if facts.narrow_credentials {
        "The Service is healthy. It accepts the credentials, though not for Service-wide calls."
    } else {
        "The Service is healthy and accepts calls."
    }
}

fn unhealthy(error: &TemporalError) -> Problem {
    match faults::problem(Action::Describe, "the Service", error) {
        problem if problem.reason != Reason::DESCRIBE_FAILED => problem,
        _ => Problem::passing(Reason::HEALTH_CHECK_FAILED, &error.message),
    }
}
