//! What every controller shares.

use std::sync::Arc;
use std::time::Duration;

use domain::connection::Limits;
use domain::workers::template::rules::Policy;
use ports::children::Children;
use ports::config_maps::ConfigMaps;
use ports::deployments::Deployments;
use ports::kubernetes::{ClusterReader, Events, Secrets};
use ports::temporal::Connector;
use ports::{Clock, Telemetry};

use super::connections::ConnectionResolver;
use super::contests::Contests;
use super::resync::ResyncSchedule;
use super::stores::Stores;

/// Everything outside the process. `run` gives the real adapters, and the simulation gives fakes.
pub struct Ports {
    pub clock: Arc<dyn Clock>,
    pub events: Arc<dyn Events>,
    pub telemetry: Arc<dyn Telemetry>,
    pub stores: Stores,
    pub secrets: Arc<dyn Secrets>,
    pub config_maps: Arc<dyn ConfigMaps>,
    pub deployments: Arc<dyn Deployments>,
    pub cluster: Arc<dyn ClusterReader>,
    pub children: Arc<dyn Children>,
    pub connector: Arc<dyn Connector>,
}

pub struct Options {
    pub resync_period: Duration,
    /// Temporal has no watch, so each worker is described once in this period.
    pub worker_poll_period: Duration,
    /// How often a settled worker's pollers are looked at, and its old builds' workflows counted.
    pub worker_check_period: Duration,
    /// The time between the two reads that must both find an object empty before it is deleted.
    pub between_empty_reads: Duration,
    /// How long a deleted TemporalWorkerDeployment waits for a WorkerDeployment of its name.
    pub heir_wait: Duration,
    /// This replaces the `idleAfter` of every worker.
    pub idle_after: Option<Duration>,
    /// A worker whose status someone else writes is left alone until that has stopped for this long.
    pub contest_quiet_period: Duration,
    pub template_policy: Policy,
    /// Whether only some Kubernetes namespaces are served, so that no ClusterConnection is read.
    pub is_scoped: bool,
    pub limits: Limits,
}

pub struct Context {
    pub clock: Arc<dyn Clock>,
    pub events: Arc<dyn Events>,
    pub telemetry: Arc<dyn Telemetry>,
    pub stores: Stores,
    pub secrets: Arc<dyn Secrets>,
    pub config_maps: Arc<dyn ConfigMaps>,
    pub deployments: Arc<dyn Deployments>,
    pub cluster: Arc<dyn ClusterReader>,
    pub children: Arc<dyn Children>,
    pub connections: ConnectionResolver,
    pub contests: Contests,
    pub resyncs: ResyncSchedule,
    pub options: Options,
}

impl Context {
    pub(super) fn new(ports: Ports, options: Options) -> Self {
        let (stores, secrets) = (ports.stores, ports.secrets);
        let (clock, telemetry) = (ports.clock.clone(), ports.telemetry.clone());
        Self {
            contests: Contests::new(clock, telemetry, options.contest_quiet_period),
            clock: ports.clock,
            events: ports.events,
            telemetry: ports.telemetry,
            connections: ConnectionResolver::new(
                stores.clone(),
                secrets.clone(),
                ports.connector,
                options.is_scoped,
                options.limits.clone(),
            ),
            stores,
            secrets,
            config_maps: ports.config_maps,
            deployments: ports.deployments,
            cluster: ports.cluster,
            children: ports.children,
            resyncs: ResyncSchedule::new(options.resync_period),
            options,
        }
    }
}
