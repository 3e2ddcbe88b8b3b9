//! The use cases. They see only ports, and keep time only by Tokio's clock and the `Clock` port,
//! so that a simulation runs exactly what production does.

mod batch;
pub mod cadence;
mod children;
pub mod connection;
pub mod deletions;
pub mod drivers;
pub mod faults;
pub mod lifecycle;
pub mod operator;
pub mod pools;
pub mod queue;
pub mod record;
pub mod sessions;
pub mod shared;
pub mod stopwatch;
pub mod templates;
mod wakes;
pub mod workers;

use std::sync::Arc;

use domain::connection::Connection;
use domain::namespace::Namespace;
use ports::kubernetes::{Events, Store};
use ports::{Clock, Telemetry};

use self::cadence::Cadence;
use self::deletions::Deletions;
use self::sessions::Sessions;

/// What every use case shares.
pub struct Context {
    pub clock: Arc<dyn Clock>,
    pub events: Arc<dyn Events>,
    pub telemetry: Arc<dyn Telemetry>,
    pub connections: Arc<dyn Store<Connection>>,
    pub namespaces: Arc<dyn Store<Namespace>>,
    pub sessions: Sessions,
    pub cadence: Cadence,
    pub deletions: Deletions,
}
