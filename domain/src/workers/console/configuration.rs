//! Whether a worker's status is about the present content of its ConfigMaps.

use super::Snapshot;
use crate::reason::Reason;
use crate::workers::configuration::Configuration;
use crate::workers::desired::DesiredWorker;
use crate::workers::inheritance::Links;

impl Snapshot {
    /// Returns the ConfigMaps that the next build is made of, if there can be such a build.
    pub fn versioned_config_maps(&self) -> &[String] {
        match &self.spec {
            Ok(spec) if !self.meta.deleting && self.desired().is_some() => {
                &spec.versioned_config_maps
            }
            _ => &[],
        }
    }

    /// Whether the target is the build of the present template with this content.
    pub fn targets(&self, configuration: Configuration) -> bool {
        let Some(desired) = self.desired() else {
            return false;
        };
        let declared = Links::default().target(&desired.configured(configuration));
        (self.status.target_version.iter()).any(|target| target.build_id == declared)
    }

    /// Whether the target in the status is about to be replaced.
    pub(super) fn is_settling(&self) -> bool {
        (self.status.conditions).has_ready_reason(Reason::WaitingForConfigMaps)
    }

    pub(super) fn lacks_a_config_map(&self) -> bool {
        (self.status.conditions).has_ready_reason(Reason::ConfigMapNotFound)
    }

    pub(super) fn desired(&self) -> Option<DesiredWorker<'_>> {
        DesiredWorker::of(&self.meta.key.name, self.spec.as_ref().ok()?).ok()
    }
}
