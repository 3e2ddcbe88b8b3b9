//! What every scenario has: the kinds that the operator always serves, and a Service.

use std::sync::Arc;
use std::time::Duration;

use app::reconcile::Context;
use app::reconcile::cadence::Cadence;
use app::reconcile::deletions::Deletions;
use app::reconcile::operator::Operator;
use app::reconcile::sessions::Sessions;
use domain::connection::Connection;
use domain::namespace::Namespace;
use domain::nexus_endpoint::NexusEndpoint;
use domain::schedule::Schedule;
use domain::search_attribute::SearchAttribute;
use it_tests::memory::temporal::{MemoryTemporal, State};
use it_tests::memory::{Chaos, MemorySecrets, Process, Table};
use parking_lot::Mutex;

use crate::engine::RESYNC;

pub const BETWEEN_READS: Duration = Duration::from_secs(5);

pub struct Base {
    pub connections: Arc<Table<Connection>>,
    pub namespaces: Arc<Table<Namespace>>,
    pub attributes: Arc<Table<SearchAttribute>>,
    pub endpoints: Arc<Table<NexusEndpoint>>,
    pub schedules: Arc<Table<Schedule>>,
    pub temporal: Arc<Mutex<State>>,
}

impl Base {
    pub fn new(chaos: &Arc<Chaos>) -> Self {
        Self {
            connections: Table::new(chaos),
            namespaces: Table::new(chaos),
            attributes: Table::new(chaos),
            endpoints: Table::new(chaos),
            schedules: Table::new(chaos),
            temporal: Arc::default(),
        }
    }

    pub fn operator(&self, process: &Process) -> Operator {
        let temporal = MemoryTemporal {
            state: self.temporal.clone(),
            process: process.clone(),
        };
        let context = Context {
            clock: process.chaos.clone(),
            events: Arc::new(process.clone()),
            telemetry: Arc::new(process.clone()),
            connections: self.connections.store(process),
            namespaces: self.namespaces.store(process),
            sessions: Sessions::new(Arc::new(temporal), Arc::new(MemorySecrets::default())),
            cadence: Cadence::new(RESYNC),
            deletions: Deletions::new(BETWEEN_READS),
        };
        Operator::new(
            context,
            self.attributes.store(process),
            self.endpoints.store(process),
            self.schedules.store(process),
        )
    }
}
