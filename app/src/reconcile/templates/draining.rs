//! A template that is deleted along with its worker serves that worker's builds until they have
//! drained, since their pods may need its copies.

use std::sync::Arc;

use domain::resource::{Key, Resource};
use domain::workers::template::{self, WorkerResourceTemplate};
use domain::workers::{FINALIZER, WorkerKind};
use ports::kubernetes::{KubernetesError, Store};

use super::Templates;

type Template = Arc<Resource<WorkerResourceTemplate>>;

impl Templates {
    /// The template as a pass is to treat it: not yet deleted, while its worker drains.
    pub(super) async fn in_force(&self, template: Template) -> Result<Template, KubernetesError> {
        let Some(worker) = template::parent_of(&template).filter(|_| template.meta.deleting) else {
            return Ok(template);
        };
        if is_draining(&*self.workers, &worker).await?
            || is_draining(&*self.older_workers, &worker).await?
        {
            let mut serving = Arc::unwrap_or_clone(template);
            serving.meta.deleting = false;
            return Ok(Arc::new(serving));
        }
        Ok(template)
    }
}

async fn is_draining<K: WorkerKind>(
    workers: &dyn Store<K>,
    key: &Key,
) -> Result<bool, KubernetesError> {
    match workers.get(key) {
        None => Ok(false),
        Some(worker) if worker.meta.deleting => Ok(worker.meta.has_finalizer(FINALIZER)),
        // We may hear of the template's deletion before we hear of the one that caused it.
        Some(worker) if workers.is_current(&worker).await? => Ok(false),
        Some(_) => Err(KubernetesError::Stale),
    }
}
