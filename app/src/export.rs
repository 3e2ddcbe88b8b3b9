//! Reads all that a Service holds, for `export`. A failed read fails it all, so that no export
//! is incomplete in silence. Only a schedule that Temporal refuses to describe is left out, with a
//! warning.

use anyhow::{Context, Result};
use domain::export::{HeldNamespace, Holdings, is_system_namespace};
use domain::lifecycle::ObjectId;
use domain::namespace::LiveNamespace;
use futures::{StreamExt, TryStreamExt, stream};
use ports::temporal::{Fault, Service};

use crate::plan::READS_AT_ONCE;

#[derive(clap::Args)]
pub struct Selection {
    /// A Temporal namespace to export, with the endpoints that lead to it; repeat it for more
    /// [default: all]
    #[arg(
        short,
        long = "namespace",
        value_name = "NAME",
        env = "TEMPORAL_NAMESPACE"
    )]
    namespaces: Vec<String>,
    /// Leave schedules out, where the credentials may not read them
    #[arg(long)]
    no_schedules: bool,
}

/// With a warning for what the credentials may not read.
pub async fn read(
    service: &dyn Service,
    selection: &Selection,
) -> Result<(Holdings, Option<String>)> {
    let facts = service.identify().await?;
    let chosen = selection.namespaces.iter().filter(|name| !name.is_empty());
    let chosen: std::collections::BTreeSet<&str> = chosen
        .map(|name| {
            facts
                .cloud
                .as_ref()
                .map_or(name.as_str(), |account| account.namespace_name(name))
        })
        .collect();
    let mut namespaces = Vec::new();
    if chosen.is_empty() {
        namespaces = (service.namespaces().list().await)
            .context("cannot list the namespaces; --namespace needs no list")?;
        namespaces.retain(|live| !is_system_namespace(&live.name));
    }
    for name in &chosen {
        let found = service.namespaces().find(name).await;
        let found = found.with_context(|| format!("cannot read the namespace {name:?}"))?;
        namespaces.push(found.with_context(|| format!("the Service has no namespace {name:?}"))?);
    }
    let contents = stream::iter(namespaces).map(|live| contents(service, live, selection));
    let namespaces = contents.buffered(READS_AT_ONCE).try_collect().await?;
    let partial = !chosen.is_empty();
    let (endpoints, warning) = match service.endpoints().list().await {
        // Endpoints belong to the whole Service, which a team's own credentials do not cover.
        Err(error) if partial && error.fault == Fault::PermissionDenied => (
            Vec::new(),
            Some("Left out all Nexus endpoints: the credentials may not list them.".into()),
        ),
        listed => (listed.context("cannot list the Nexus endpoints")?, None),
    };
    Ok((
        Holdings {
            service: facts,
            namespaces,
            endpoints,
            partial,
        },
        warning,
    ))
}

async fn contents(
    service: &dyn Service,
    live: LiveNamespace,
    selection: &Selection,
) -> Result<HeldNamespace> {
    let name = &live.name;
    let attributes = service.attributes().list(name).await;
    let attributes =
        attributes.with_context(|| format!("cannot list the search attributes of {name:?}"))?;
    let mut held = HeldNamespace {
        attributes: attributes.unwrap_or_default(),
        ..HeldNamespace::default()
    };
    if !selection.no_schedules {
        let failure =
            || format!("cannot read the schedules of {name:?}; --no-schedules leaves them out");
        for id in service.schedules().list(name).await.with_context(failure)? {
            let object = ObjectId {
                namespace: name.clone(),
                name: id,
            };
            match service.schedules().find(&object).await {
                Err(error) if error.fault == Fault::Refused => {
                    held.undescribed.insert(object.name, error.message);
                }
                found => {
                    // The list trails deletions.
                    let found = found.with_context(failure)?;
                    held.schedules.extend(found.map(|live| (object.name, live)));
                }
            }
        }
    }
    Ok(HeldNamespace { live, ..held })
}
