//! One channel to a Service, and what the passes that use it share.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use domain::connection::trust::Signer;
use domain::connection::{Server, ServiceFacts, Settings};
use domain::lifecycle::Content;
use domain::namespace::{LiveNamespace, Standing};
use domain::nexus_endpoint::LiveEndpoint;
use domain::problem::Problem;
use domain::reason::Reason;
use domain::search_attribute::{AttributeType, Attributes, ScheduleUses};
use domain::workers::heartbeat::Heartbeats;
use ports::temporal::{self, Connector, Progress, Service, TemporalError};
use tokio::sync::Mutex;

use super::batch::Batch;
use super::shared::{Finder, Listing, PerNamespace, Reader};
use super::workers::{Counts, Parked};

/// A Service that is down must not use up the time of a pass that only wants its certificate.
const HANDSHAKE_WITHIN: Duration = Duration::from_secs(3);

pub struct Session {
    pub service: Arc<dyn Service>,
    pub settings: Settings,
    facts: Reader<temporal::Result<ServiceFacts>>,
    pub(super) server: Reader<temporal::Result<Server>>,
    pub(super) standings: PerNamespace<Reader<temporal::Result<Standing>>>,
    pub(super) namespace_finder: Finder<LiveNamespace, TemporalError>,
    pub(super) namespace_listing: Listing<LiveNamespace>,
    pub(super) endpoint_finder: Finder<LiveEndpoint, TemporalError>,
    pub(super) endpoint_listing: Listing<LiveEndpoint>,
    pub(super) attribute_calls: PerNamespace<SharedAttributeCalls>,
    pub(super) parked: Parked,
    pub(super) heartbeats: PerNamespace<Reader<temporal::Result<Arc<Heartbeats>>>>,
    pub(super) pinned_counts: PerNamespace<Counts>,
}

/// The calls that the attributes of one namespace share.
#[derive(Default)]
pub(super) struct SharedAttributeCalls {
    pub attributes: Reader<temporal::Result<Option<Arc<Attributes>>>>,
    pub namespace_instance: Reader<temporal::Result<Option<String>>>,
    pub running_write: Reader<temporal::Result<Progress>>,
    pub open_workflows: Reader<temporal::Result<Option<Content>>>,
    pub schedule_uses: Reader<temporal::Result<Arc<ScheduleUses>>>,
    pub listing: Listing<Option<AttributeType>>,
    /// Changes take this lock in turn, as concurrent ones in a namespace race for a column.
    pub turn: Mutex<()>,
    pub additions: Batch<AttributeType>,
    pub removals: Batch<()>,
    /// The names that were sent in an operation, and that no read has shown since.
    pub awaited: parking_lot::Mutex<HashSet<String>>,
}

impl Session {
    pub fn open(connector: &dyn Connector, settings: Settings) -> Result<Self, Problem> {
        let service = connector
            .open(&settings)
            .map_err(|error| Problem::persistent(Reason::InvalidConfiguration, error.message))?;
        Ok(Self {
            service,
            settings,
            facts: Reader::default(),
            server: Reader::default(),
            standings: PerNamespace::default(),
            namespace_finder: Finder::default(),
            namespace_listing: Listing::default(),
            endpoint_finder: Finder::default(),
            endpoint_listing: Listing::default(),
            attribute_calls: PerNamespace::default(),
            parked: Parked::default(),
            heartbeats: PerNamespace::default(),
            pinned_counts: PerNamespace::default(),
        })
    }

    pub fn address(&self) -> &str {
        &self.settings.address
    }

    /// Says who signed the server's certificate. It dials only if no handshake has shown that yet.
    pub(super) async fn signer(&self) -> Signer {
        if self.service.signer() == Signer::Unknown {
            // Only the handshake matters, and the pass's own calls report a failure.
            let _ = tokio::time::timeout(HANDSHAKE_WITHIN, self.service.server()).await;
        }
        self.service.signer()
    }

    /// Asks the Service who it is, unless it was asked less than `age` ago.
    pub async fn facts(&self, age: Duration) -> temporal::Result<ServiceFacts> {
        self.facts.no_older_than(age, self.service.identify()).await
    }
}
