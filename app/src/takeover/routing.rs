//! Reaches each worker's Worker Deployment in Temporal, with the worker's own credentials.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::sync::Arc;

use adapters::kubernetes::Cluster;
use anyhow::{Context, Result, anyhow, bail};
use domain::connection::Settings;
use domain::connection::resolve::{AnyConnectionSpec, FoundSecrets};
use domain::resource::{Key, Resource};
use domain::takeover::undo::{Claim, redirect};
use domain::workers::{WorkerKind, naming, plan};
use ports::kubernetes::ClusterReader;
use ports::temporal::{Connector, Fault, Scope, Service, WorkerDeployments};

use super::fleet::Fleet;

/// The conflict token goes stale if the routing changes between our read and our write.
const ATTEMPTS: usize = 3;

/// One Worker Deployment, and the identity that the operator has there.
pub(super) struct Routing {
    service: Arc<dyn Service>,
    namespace: String,
    name: String,
    identity: String,
}

impl Display for Routing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            name, namespace, ..
        } = self;
        write!(
            f,
            "Worker Deployment {name} in Temporal namespace {namespace}"
        )
    }
}

impl Routing {
    fn open(&self) -> Result<(&dyn WorkerDeployments, Scope<'_>)> {
        let temporal = self.service.workers();
        let at = Scope {
            namespace: &self.namespace,
            name: &self.name,
            identity: &self.identity,
        };
        Ok((temporal.context("this Service runs no workers")?, at))
    }

    /// Reads the manager again, because someone may have taken the routing since the plan was shown.
    pub(super) async fn clear_manager(&self) -> Result<()> {
        let (temporal, at) = self.open()?;
        for _ in 0..ATTEMPTS {
            let live = temporal.describe(at).await?;
            let is_ours = Claim::of(live.as_ref(), at.identity, None) == Ok(Claim::Ours);
            let Some(live) = live.filter(|_| is_ours) else {
                return Ok(());
            };
            match temporal.set_manager(at, "", &live.conflict_token).await {
                Err(error) if error.fault == Fault::Stale => {}
                cleared => return Ok(cleared.map(drop)?),
            }
        }
        bail!("someone keeps changing its routing")
    }
}

/// An error says that the Service did not answer. It is not asked again for each of its workers.
type Reached = Result<Arc<dyn Service>, String>;

pub(super) struct Routings<'a> {
    pub fleet: &'a Fleet,
    cluster: &'a Cluster,
    connector: &'a dyn Connector,
    address: Option<&'a str>,
    /// The addresses that the workers' connections name.
    named: BTreeSet<String>,
    services: Vec<(Settings, Reached)>,
}

impl<'a> Routings<'a> {
    pub(super) fn new(
        cluster: &'a Cluster,
        fleet: &'a Fleet,
        connector: &'a dyn Connector,
        address: Option<&'a str>,
    ) -> Self {
        let connections = fleet.families.values().flat_map(|family| {
            let newer = family
                .newer
                .iter()
                .map(|w| fleet.connection_of(&w.resource));
            let older = family
                .older
                .iter()
                .map(|w| fleet.connection_of(&w.resource));
            newer.chain(older).flatten()
        });
        let specs = connections.flat_map(|connection| &connection.spec);
        let named = specs.map(|spec| match spec {
            AnyConnectionSpec::Worker(spec) => spec.host_port.clone(),
            AnyConnectionSpec::Shared(spec) => spec.address.clone(),
        });
        Self {
            fleet,
            cluster,
            connector,
            address,
            named: named.collect(),
            services: Vec::new(),
        }
    }

    pub(super) async fn read<K: WorkerKind>(
        &mut self,
        worker: &Resource<K>,
    ) -> Result<(Routing, Claim)> {
        let key = &worker.meta.key;
        let spec = self.fleet.connection_of(worker)?.spec.as_ref();
        let spec = spec.map_err(|cause| anyhow!("its connection cannot be read: {cause}"))?;
        let settings = self.settings(key, spec).await?;
        let uid = self.cluster.namespace_uid(&key.namespace).await;
        let uid = uid.context("cannot read the Kubernetes namespace")?;
        let options = &worker.usable_spec()?.worker_options;
        let routing = Routing {
            service: self.service(&settings)?,
            namespace: options.temporal_namespace.clone(),
            name: naming::temporal_name(&key.namespace, &key.name),
            identity: plan::identity(&key.namespace, &uid, spec.owner_scope()),
        };
        let (temporal, at) = routing.open()?;
        let live = match temporal.describe(at).await {
            Err(error) if error.is_outage() => {
                let message = format!(
                    "{error} If only the cluster can reach {}, forward a port to it, and give that \
                     as --address.",
                    settings.address
                );
                self.services.insert(0, (settings, Err(message.clone())));
                bail!(message)
            }
            live => live.with_context(|| format!("cannot read {routing}"))?,
        };
        let recorded = worker.status.manager_identity.as_deref();
        let claim = Claim::of(live.as_ref(), at.identity, recorded).map_err(anyhow::Error::msg)?;
        Ok((routing, claim))
    }

    async fn settings(&self, worker: &Key, spec: &AnyConnectionSpec) -> Result<Settings> {
        let mut secrets = FoundSecrets::new();
        for name in spec.secret_names() {
            let found = self.cluster.read_secret(&worker.sibling(name)).await;
            let found = found.with_context(|| format!("cannot read Secret {name}"))?;
            secrets.extend(found.map(|(data, _)| (name.to_owned(), Arc::new(data))));
        }
        let settings = spec.resolve(&secrets)?.settings;
        match self.address {
            Some(address) => redirect(settings, address, &self.named).map_err(anyhow::Error::msg),
            None => Ok(settings),
        }
    }

    fn service(&mut self, settings: &Settings) -> Result<Arc<dyn Service>> {
        if let Some((_, known)) = self.services.iter().find(|(known, _)| known == settings) {
            return known.clone().map_err(anyhow::Error::msg);
        }
        let service = self.connector.open(settings)?;
        self.services.push((settings.clone(), Ok(service.clone())));
        Ok(service)
    }
}
