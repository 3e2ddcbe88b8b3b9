//! Lists the objects of each kind.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use domain::connection::pattern::matches;
use domain::export::{Exportable, Objects, Parent};
use domain::lifecycle::ObjectId;
use domain::namespace::Namespace;
use domain::nexus_endpoint::NexusEndpoint;
use domain::schedule::Schedule;
use domain::search_attribute::SearchAttribute;
use domain::task_queue::TaskQueue;
use ports::temporal::{Fault, Service, TemporalError};

pub(crate) struct Reader<'a> {
    pub service: &'a dyn Service,
    /// Only these namespaces are read. If there is none, all are.
    pub namespaces: BTreeSet<&'a str>,
    pub with_schedules: bool,
    pub shows_decoded: bool,
    /// A schedule whose ID matches one of these patterns is not read.
    pub excluded_schedules: &'a [String],
}

impl Reader<'_> {
    /// Whether the failure concerns only what was asked for, and not the whole Service.
    pub(super) async fn can_go_on(&self, error: &TemporalError) -> bool {
        error.fault != Fault::Unauthenticated
            && (!error.is_outage() || self.service.identify().await.is_ok())
    }
}

pub(super) trait Listable: Exportable {
    /// Lists the objects that are not Temporal's own. `parent` is empty unless the kind lives in a
    /// namespace.
    async fn list_all(reader: &Reader<'_>, parent: &Parent) -> Result<Objects<Self>>;
}

impl Listable for Namespace {
    async fn list_all(reader: &Reader<'_>, _: &Parent) -> Result<Objects<Self>> {
        let port = reader.service.namespaces();
        let mut all = Vec::new();
        if reader.namespaces.is_empty() {
            all = (port.list().await)
                .context("cannot list the namespaces; --namespace needs no list")?;
            all.retain(|live| live.name != "temporal-system");
        }
        for name in &reader.namespaces {
            let found = port.find(name).await;
            let found = found.with_context(|| format!("cannot read the namespace {name:?}"))?;
            all.push(found.with_context(|| format!("the Service has no namespace {name:?}"))?);
        }
        Ok(all
            .into_iter()
            .map(|live| (live.name.clone(), Ok(live)))
            .collect())
    }
}

impl Listable for SearchAttribute {
    async fn list_all(_: &Reader<'_>, parent: &Parent) -> Result<Objects<Self>> {
        Ok(parent.live_attributes())
    }
}

impl Listable for NexusEndpoint {
    async fn list_all(reader: &Reader<'_>, _: &Parent) -> Result<Objects<Self>> {
        let all = reader.service.endpoints().list().await;
        let mut all = all.context("cannot list the Nexus endpoints")?;
        all.retain(|live| !live.name.starts_with("__temporal"));
        Ok(all
            .into_iter()
            .map(|live| (live.name.clone(), Ok(live)))
            .collect())
    }
}

impl Listable for Schedule {
    async fn list_all(reader: &Reader<'_>, parent: &Parent) -> Result<Objects<Self>> {
        let mut all = Objects::<Self>::new();
        if !reader.with_schedules {
            return Ok(all);
        }
        let (port, namespace) = (reader.service.schedules(), &parent.live.name);
        let failure = || {
            format!("cannot read the schedules of {namespace:?}; --no-schedules leaves them out")
        };
        for name in port.list(namespace).await.with_context(failure)? {
            let mut patterns = reader.excluded_schedules.iter();
            if patterns.any(|pattern| matches(pattern, &name)) {
                continue;
            }
            let object = ObjectId {
                namespace: namespace.clone(),
                name,
            };
            let found = match port.find(&object).await {
                Err(error) if reader.can_go_on(&error).await => Some(Err(error.message)),
                // The list trails deletions, so a schedule may be gone.
                found => (found.with_context(failure)?)
                    .map(|live| Ok(live.for_export(reader.shows_decoded))),
            };
            all.extend(found.map(|found| (object.name, found)));
        }
        Ok(all)
    }
}

/// Temporal has no call that lists task queues.
impl Listable for TaskQueue {
    async fn list_all(_: &Reader<'_>, _: &Parent) -> Result<Objects<Self>> {
        Ok(Objects::<Self>::new())
    }
}
