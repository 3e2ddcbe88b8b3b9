//! What the use cases need from Temporal and Kubernetes, in domain terms. The docs of each
//! trait are the contract that its adapters and fakes are tested against.

pub mod admission;
pub mod children;
pub mod config_maps;
pub mod deployments;
pub mod kubernetes;
pub mod temporal;
pub mod work;

use std::time::Duration;

use domain::reason::Reason;
use domain::resource::Key;
use domain::workers::group::WorkloadId;
use jiff::Timestamp;

/// Tells the time of day. Waits and deadlines use Tokio's clock, which a simulation can drive.
pub trait Clock: Send + Sync {
    /// Returns the wall-clock time, which may step backwards.
    fn now(&self) -> Timestamp;
}

/// What the operator counts about its own work.
pub trait Telemetry: Send + Sync {
    /// `failure` is the reason, if the pass failed. Waiting for a dependency is no failure.
    fn pass_finished(&self, kind: &'static str, took: Duration, failure: Option<Reason>);

    /// Counts an object that had drifted from a spec that it once matched, and was put back.
    fn drift_repaired(&self, kind: &'static str);

    /// Gives the number of workers that are now left alone because someone else writes their status.
    fn workers_contested(&self, count: usize);

    /// Replaces all that was given for this worker before.
    fn worker_load(&self, worker: &Key, versions: Vec<VersionLoad>);
}

/// What was last read of a Deployment that `autoscaling` sizes.
pub struct VersionLoad {
    pub id: WorkloadId,
    pub desired_replicas: i32,
    pub backlog: u64,
    pub used_slots: u64,
}
