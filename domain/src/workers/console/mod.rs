//! What the `rollout` commands make of a worker. They have only the resource to go by.

mod configuration;
mod progress;
mod request;
mod summary;
#[cfg(test)]
mod tests;

pub use self::progress::{Progress, Watch};
pub use self::request::{Change, LEFT_RUNNING, Request};
use super::WorkerKind;
use super::inheritance::Links;
use super::spec::WorkerDeploymentSpec;
use super::status::{CONNECTION_HEALTHY, VersionReport, WorkerDeploymentStatus};
use crate::condition::{Condition, READY, Truth};
use crate::reason::Reason;
use crate::resource::{Meta, Resource};

/// A worker of either kind, as it was read at one moment.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub kind: &'static str,
    pub meta: Meta,
    spec: Result<WorkerDeploymentSpec, String>,
    status: WorkerDeploymentStatus,
}

impl Snapshot {
    pub fn of<K: WorkerKind>(resource: Resource<K>) -> Self {
        Self {
            kind: K::KIND,
            meta: resource.meta,
            spec: resource.spec,
            status: resource.status,
        }
    }

    pub fn to_resource<K: WorkerKind>(&self) -> Resource<K> {
        Resource {
            meta: self.meta.clone(),
            spec: self.spec.clone(),
            status: self.status.clone(),
        }
    }

    /// Of two kinds with one name, returns the one that runs the workers.
    pub fn or_twin(self, twin: Self) -> Self {
        let rank = |worker: &Self| {
            let is_taken = (worker.status.conditions).has_ready_reason(Reason::DeploymentTaken);
            let has_target = worker.status.target_version.is_some();
            (!worker.meta.deleting, !is_taken, has_target)
        };
        if rank(&twin) > rank(&self) {
            twin
        } else {
            self
        }
    }

    /// Whether the operator has said anything about the present generation.
    pub fn is_observed(&self) -> bool {
        self.condition(READY).is_some()
    }

    /// Returns the condition, unless it describes an earlier generation.
    fn condition(&self, kind: &str) -> Option<&Condition> {
        let condition = self.status.conditions.get(kind)?;
        (condition.observed_generation == self.meta.generation).then_some(condition)
    }

    fn holds(&self, kind: &str) -> bool {
        self.condition(kind)
            .is_some_and(|condition| condition.status == Truth::True)
    }

    /// Whether the versions in the status are from a pass over the present generation. A pass that
    /// stops early also sets `observedGeneration`, and leaves the versions of the release before.
    fn is_planned(&self) -> bool {
        self.holds(CONNECTION_HEALTHY)
    }

    /// Whether every pass stops at the spec. If Kubernetes only refuses the Deployment, they go on.
    fn is_stopped_by_its_spec(&self) -> bool {
        let is_invalid = (self.status.conditions).has_ready_reason(Reason::InvalidSpec);
        let stops_early = !self.is_planned() || self.desired().is_none();
        is_invalid && stops_early && self.is_observed() && !self.meta.deleting
    }

    /// Returns the build of the present template, and never that of the release before.
    fn target(&self) -> Option<&VersionReport> {
        let target = self.status.target_version.as_ref()?;
        let has_failed = self.status.failed_release(self.meta.generation).is_some();
        let is_present =
            self.is_planned() || has_failed || self.declared_build()? == target.build_id;
        (is_present && !self.is_settling()).then_some(target)
    }

    /// An inherited build may run the template under another ID, so this can only confirm the status.
    fn declared_build(&self) -> Option<String> {
        if !self.versioned_config_maps().is_empty() {
            return None;
        }
        let desired = self.desired()?;
        Some(Links::of(&self.meta, &desired, &[]).target(&desired))
    }

    /// Returns what `Ready` says of the present generation, and any failed release that it omits.
    pub fn state(&self) -> String {
        let Some(ready) = self.condition(READY) else {
            return "The operator has not yet seen the present spec.".into();
        };
        let state = format!("{}: {}", ready.reason, ready.message);
        match self.status.failed_release(self.meta.generation) {
            Some(failure) if failure.reason != ready.reason => {
                format!("{state} Also {}: {}", failure.reason, failure.message)
            }
            _ => state,
        }
    }
}
