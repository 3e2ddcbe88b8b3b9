//! Worker groups: the parts of one build that each run as a Deployment of their own. A worker that
//! declares none has one group, which has no name.

mod desired;
pub(super) mod labels;
pub mod spec;
#[cfg(test)]
mod tests;

use std::fmt::{self, Display};

pub use self::desired::{DeploymentSettings, DesiredGroup};
use super::deployment::Workload;
use super::desired::DesiredWorker;
use crate::problem::Problem;
use crate::reason::Reason;

/// Names one of a worker's Deployments by what it runs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WorkloadId {
    pub build_id: String,
    pub group: Option<String>,
}

impl WorkloadId {
    pub fn new(build_id: &str, group: Option<&str>) -> Self {
        Self {
            build_id: build_id.into(),
            group: group.map(String::from),
        }
    }
}

/// Names the Deployment of a build that has no groups.
impl From<&str> for WorkloadId {
    fn from(build_id: &str) -> Self {
        Self::new(build_id, None)
    }
}

/// Messages put this after the word "build".
impl Display for WorkloadId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.group {
            Some(group) => write!(f, "{} (group {group})", self.build_id),
            None => f.write_str(&self.build_id),
        }
    }
}

/// Refuses a switch to or from groups within one build. A selector cannot change, and one without
/// a group would also select the pods of every group.
pub fn check_switch(desired: &DesiredWorker, versions: &[Workload]) -> Result<(), Problem> {
    let Some(build_id) = desired.custom_build_id else {
        return Ok(());
    };
    let has_groups = desired.group(None).is_none();
    let mut running = versions.iter().filter(|it| it.build_id == build_id);
    if running.all(|version| version.group.is_some() == has_groups) {
        return Ok(());
    }
    let message = format!(
        "The spec is not valid: build {build_id} cannot switch to or from workerGroups in place. \
         Change or remove unsafeCustomBuildID, so that the switch is a new build."
    );
    Err(Problem::until_changed(Reason::InvalidSpec, message))
}
