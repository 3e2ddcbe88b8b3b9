//! Finds out whether credentials that are denied Service-wide calls may do anything at all.

use std::collections::BTreeSet;

use domain::connection::verdict::Rights;
use domain::for_each_kind;
use domain::lifecycle::Managed;
use domain::nexus_endpoint::NexusEndpoint;
use domain::resource::{ConnectionId, Lookup};
use ports::temporal::{Fault, Result, Scope, Service};

use crate::reconcile::Context;
use crate::reconcile::lifecycle::{is_granted, temporal_name};

/// A check makes at most this many reads. If more remain after as many denials, nothing is proven.
const MOST_READS: usize = 8;

/// The read without which a dependant can do nothing.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum FirstRead {
    Namespace(String),
    /// An authorizer may allow this, and deny the read of the namespace itself.
    WorkersIn(String),
    Endpoints,
}

pub(super) async fn of_narrow_credentials(
    context: &Context,
    id: &ConnectionId,
    service: &dyn Service,
) -> Rights {
    let reads = first_reads(context, id);
    let mut denial = None;
    for read in reads.iter().take(MOST_READS) {
        match read.send(service).await {
            Err(error) if error.fault == Fault::PermissionDenied => denial = denial.or(Some(error)),
            Err(error) if error.fault != Fault::NotFound => return Rights::Unproven,
            _ => return Rights::Narrow,
        }
    }
    match denial {
        Some(denial) if reads.len() <= MOST_READS => Rights::Denied(denial.message),
        _ => Rights::Unproven,
    }
}

fn first_reads(context: &Context, id: &ConnectionId) -> BTreeSet<FirstRead> {
    let (stores, lookup) = (&context.stores, Lookup::connection(id.key.clone()));
    let mut reads = BTreeSet::new();
    for_each_kind!(K in objects => for resource in stores.of::<K>().find(&lookup) {
        let Ok(spec) = &resource.spec else { continue };
        if !is_granted::<K>(stores, &resource) {
            continue;
        }
        reads.insert(if is_endpoint::<K>() {
            FirstRead::Endpoints
        } else {
            let parent = temporal_name(stores, &resource.meta.key, K::common(spec));
            let own = || K::object_name(&resource.meta, spec).to_owned();
            FirstRead::Namespace(parent.unwrap_or_else(own))
        });
    });
    for_each_kind!(K in workers => if context.connections.means::<K>(id) {
        let workers = stores.of::<K>().find(&lookup);
        let specs = workers.iter().flat_map(|worker| &worker.spec);
        let namespaces = specs.map(|spec| spec.worker_options.temporal_namespace.clone());
        reads.extend(namespaces.map(FirstRead::WorkersIn));
    });
    reads
}

fn is_endpoint<K: Managed>() -> bool {
    K::NOUN == NexusEndpoint::NOUN
}

impl FirstRead {
    async fn send(&self, service: &dyn Service) -> Result<()> {
        match (self, service.workers()) {
            (Self::WorkersIn(namespace), Some(workers)) => {
                // Rights are by namespace, so any name serves.
                let at = Scope {
                    namespace,
                    name: "temporal-resource-operator",
                    identity: "",
                };
                workers.describe(at).await.map(drop)
            }
            (Self::Namespace(name) | Self::WorkersIn(name), _) => {
                service.namespaces().find(name).await.map(drop)
            }
            (Self::Endpoints, _) => service.endpoints().list_some(1).await.map(drop),
        }
    }
}
