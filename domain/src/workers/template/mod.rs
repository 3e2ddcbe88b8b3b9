//! WorkerResourceTemplate: one copy of an object, such as an autoscaler, for each worker version.

pub mod admission;
pub mod copies;
pub mod ownership;
mod points;
pub mod rules;
pub mod spec;
pub mod status;
#[cfg(test)]
mod tests;
mod tokens;

use self::spec::WorkerResourceTemplateSpec;
use self::status::WorkerResourceTemplateStatus;
use super::WorkerDeployment;
use crate::resource::{Key, Kind, Lookup, Resource};

/// A copy belongs to its version's Deployment, so garbage collection would not follow the template.
pub const FINALIZER: &str = "temporal.io/delete-copies";

#[derive(Clone, Debug)]
pub struct WorkerResourceTemplate;

impl Kind for WorkerResourceTemplate {
    const GROUP: &'static str = crate::WORKER_GROUP;
    const VERSION: &'static str = crate::WORKER_VERSION;
    const KIND: &'static str = "WorkerResourceTemplate";
    const PLURAL: &'static str = "workerresourcetemplates";
    type Spec = WorkerResourceTemplateSpec;
    type Status = WorkerResourceTemplateStatus;

    fn lookups(resource: &Resource<Self>) -> Vec<Lookup> {
        parent_of(resource).map(lookup).into_iter().collect()
    }
}

/// Finds the templates of the worker with this key, whichever of its two kinds it is.
pub fn lookup(parent: Key) -> Lookup {
    Lookup::refers_to::<WorkerDeployment>(parent)
}

pub fn parent_of(template: &Resource<WorkerResourceTemplate>) -> Option<Key> {
    Some(
        template
            .meta
            .key
            .sibling(template.spec.as_ref().ok()?.parent()?),
    )
}
