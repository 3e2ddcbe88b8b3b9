//! Finds the Connection and the Namespace that a resource names, and the site that they lead to.

use std::sync::Arc;
use std::time::Duration;

use domain::condition::Verdict;
use domain::connection::{Connection, ConnectionSpec};
use domain::lifecycle::{Action, Managed, Marker, Setting};
use domain::namespace::Namespace;
use domain::problem::{Problem, Reason};
use domain::resource::{Key, Kind, Resource};
use ports::kubernetes::Store;

use super::Driver;
use super::pass::{Pass, Site};
use crate::reconcile::record::Halt;
use crate::reconcile::sessions::Session;
use crate::reconcile::{Context, faults};

/// A resource's dependencies, as far as Kubernetes knows them.
pub(super) struct Dependencies {
    pub connection: Arc<Resource<Connection>>,
    pub session: Arc<Session>,
    pub temporal_namespace: Option<String>,
}

impl<K: Driver> Pass<'_, K> {
    pub async fn ready_dependencies(&self, spec: &K::Spec) -> Result<Dependencies, Halt> {
        let (context, key, common) = (
            &self.lifecycle.context,
            &self.resource.meta.key,
            K::common(spec),
        );
        let connection = self.connection(spec)?;
        check_ready(
            &connection,
            connection.verdict(),
            Reason::CONNECTION_NOT_READY,
        )?;
        let session = context.connections.session(&connection).await?;
        self.check_address(spec, &connection, &session).await?;
        if let Some(name) = common.namespace {
            let namespace = existing(
                &*context.stores.namespaces,
                key,
                name,
                Reason::NAMESPACE_NOT_FOUND,
            )?;
            let verdict = if namespace.meta.deleting {
                Verdict::NotReady
            } else {
                namespace.verdict()
            };
            check_ready(&namespace, verdict, Reason::NAMESPACE_NOT_READY)?;
        }
        let temporal_namespace = common
            .namespace
            .map(|name| temporal_name(context, key, name));
        Ok(Dependencies {
            connection,
            session,
            temporal_namespace,
        })
    }

    /// A deletion needs a Connection that works, Ready or not, and no Namespace resource.
    pub async fn dependencies_for_deletion(&self, spec: &K::Spec) -> Result<Dependencies, Halt> {
        let context = &self.lifecycle.context;
        let connection = self.connection(spec)?;
        let session = context.connections.session_or_last(&connection).await?;
        self.check_address(spec, &connection, &session).await?;
        let temporal_namespace = recorded_namespace(context, &self.resource, spec);
        Ok(Dependencies {
            connection,
            session,
            temporal_namespace,
        })
    }

    fn connection(&self, spec: &K::Spec) -> Result<Arc<Resource<Connection>>, Problem> {
        let (store, key) = (
            &*self.lifecycle.context.stores.connections,
            &self.resource.meta.key,
        );
        existing(
            store,
            key,
            K::common(spec).connection,
            Reason::CONNECTION_NOT_FOUND,
        )
    }

    /// `age` is how long ago the Service may have been asked who it is.
    pub async fn site(
        &self,
        spec: &K::Spec,
        dependencies: &Dependencies,
        age: Duration,
    ) -> Result<Site, Problem> {
        let Dependencies {
            connection,
            session,
            temporal_namespace,
        } = dependencies;
        let service = (session.facts(age).await)
            .map_err(|error| faults::problem(Action::Describe, "the Service's identity", &error))?;
        let scope = connection
            .spec
            .as_ref()
            .ok()
            .and_then(|spec: &ConnectionSpec| spec.owner_scope.as_deref());
        let ours = Marker::of(&self.resource.meta, scope);
        let mut setting = Setting {
            name: K::object_name(&self.resource.meta, spec).to_owned(),
            temporal_namespace: temporal_namespace.clone(),
            marker: Marker::default(),
            service,
        };
        if !self.status.claim.is_adopted_in::<K>(&setting) {
            setting.marker = ours.clone();
        }
        Ok(Site {
            session: session.clone(),
            object: setting.object_id::<K>(),
            setting,
            ours,
        })
    }
}

/// The Temporal namespace that a resource has recorded, or else the one that it names now.
pub(super) fn recorded_namespace<K: Managed>(
    context: &Context,
    resource: &Resource<K>,
    spec: &K::Spec,
) -> Option<String> {
    let named = || {
        K::common(spec)
            .namespace
            .map(|name| temporal_name(context, &resource.meta.key, name))
    };
    resource
        .status
        .claim
        .temporal_namespace
        .clone()
        .or_else(named)
}

fn temporal_name(context: &Context, beside: &Key, name: &str) -> String {
    declared_name(context, beside, name).unwrap_or_else(|| name.to_owned())
}

/// The Temporal name that a Namespace resource declares, if it exists and can be read.
pub(super) fn declared_name(context: &Context, beside: &Key, name: &str) -> Option<String> {
    let namespace = context.stores.namespaces.get(&beside.sibling(name))?;
    let spec = namespace.spec.as_ref().ok()?;
    Some(Namespace::object_name(&namespace.meta, spec).to_owned())
}

fn existing<D: Kind>(
    store: &dyn Store<D>,
    beside: &Key,
    name: &str,
    reason: Reason,
) -> Result<Arc<Resource<D>>, Problem> {
    store.get(&beside.sibling(name)).ok_or_else(|| {
        let message = format!(
            "{} {name:?} does not exist. Create it in this Kubernetes namespace.",
            D::KIND
        );
        Problem::lasting(reason, message)
    })
}

fn check_ready<D: Kind>(
    dependency: &Resource<D>,
    verdict: Verdict,
    reason: Reason,
) -> Result<(), Halt> {
    match verdict {
        Verdict::Ready => Ok(()),
        Verdict::Awaited => Err(Halt::Awaiting),
        Verdict::NotReady => {
            let name = &dependency.meta.key.name;
            let message = format!(
                "{} {name:?} is not Ready. Its own status says why.",
                D::KIND
            );
            Err(Problem::lasting(reason, message).into())
        }
    }
}
