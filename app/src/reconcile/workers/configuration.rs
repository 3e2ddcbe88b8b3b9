//! Reads a worker's versioned ConfigMaps, and holds the next build until they are whole and still.

use std::sync::Arc;

use domain::resource::Key;
use domain::workers::configuration::{Configuration, Hold, STILLNESS, lookup};
use domain::workers::desired::DesiredWorker;
use domain::workers::inheritance::Links;
use ports::kubernetes::KubernetesError;
use tokio::time::Instant;

use super::copies;
use super::worker::{StoredWorker, Worker};
use crate::reconcile::Context;
use crate::reconcile::runtime::{Halt, KindHandle, StatusWriter};

/// What a worker's passes have seen of the build that its template and ConfigMaps give.
#[derive(Default)]
pub(super) struct Settling {
    has_looked: bool,
    /// The build, and when it may start.
    next: Option<(String, Instant)>,
}

/// The earlier build that stays the target, and why.
pub(super) struct Held {
    pub build_id: String,
    pub hold: Hold,
}

pub(super) fn triggers<K: StoredWorker>(context: &Arc<Context>, handle: &KindHandle<K>) {
    let workers = handle.clone();
    context.config_maps.listen(Box::new(move |config_map| {
        workers.wake(&lookup(config_map.clone()), |_| true);
    }));

    // The context holds the store, so a strong reference would never be freed.
    let weak = Arc::downgrade(context);
    handle.store.listen(Box::new(move |old, new| {
        let Some(old) = old else { return };
        let is_edited = new.is_none_or(|new| new.meta.generation != old.meta.generation);
        let named_any = (old.spec.iter()).any(|spec| !spec.versioned_config_maps.is_empty());
        if is_edited
            && named_any
            && let Some(context) = weak.upgrade()
        {
            context.config_maps.retain(&|config_map: &Key| {
                let (stores, lookup) = (&context.stores, lookup(config_map.clone()));
                stores.of::<K>().has(&lookup) || stores.of::<K::Twin>().has(&lookup)
            });
        }
    }));
}

impl Settling {
    /// Returns the worker with its configuration, or else as it is held at its earlier target.
    pub(super) async fn configure<'a, K: StoredWorker>(
        &mut self,
        worker: &Worker<'_, K>,
        writer: &mut StatusWriter<K>,
        desired: DesiredWorker<'a>,
    ) -> Result<(DesiredWorker<'a>, Option<Held>), Halt> {
        let names = &worker.resource.usable_spec()?.versioned_config_maps;
        let found = read(worker, names).await?;
        let is_first_look = !std::mem::replace(&mut self.has_looked, true);
        let earlier = self.next.take();
        let hold = match found {
            Ok(_) if names.is_empty() => return Ok((desired, None)),
            Ok(configuration) => {
                let configured = desired.clone().configured(configuration);
                let build_id = Links::default().target(&configured);
                let (now, status) = (Instant::now(), &worker.resource.status);
                let is_target = (status.target_version.iter()).any(|it| it.build_id == build_id);
                // After a crash or a restore, the status may not show a build that has started.
                let has_started = is_first_look
                    && (worker.labelled().versions.iter()).any(|it| it.build_id == build_id);
                let known = earlier.filter(|(seen, _)| *seen == build_id);
                let starts_at = match &known {
                    _ if is_target || has_started => now,
                    Some((_, at)) => *at,
                    None => now + STILLNESS,
                };
                self.next = Some((build_id, starts_at));
                if starts_at <= now {
                    return Ok((configured, None));
                }
                let hold = Hold::Settling(starts_at - now);
                if known.is_none() {
                    // A ConfigMap's edit leaves the generation alone, so until this is saved the
                    // status passes for a verdict on the new content. Temporal may be slow.
                    writer.set_ready(&hold.problem().readiness());
                    writer.save().await?;
                }
                hold
            }
            Err(hold) => hold,
        };
        stay(worker, desired, hold).await
    }
}

async fn read<K: StoredWorker>(
    worker: &Worker<'_, K>,
    names: &[String],
) -> Result<Result<Configuration, Hold>, KubernetesError> {
    let mut configuration = Configuration::default();
    for name in names {
        let (key, name) = (worker.key().sibling(name), name.clone());
        let content = match worker.context.config_maps.content(&key).await {
            Ok(Some(content)) => content,
            Ok(None) => return Ok(Err(Hold::Missing(name))),
            Err(KubernetesError::Refused(why)) => return Ok(Err(Hold::Unreadable { name, why })),
            Err(error) => return Err(error),
        };
        configuration.0.insert(name, content);
    }
    Ok(Ok(configuration))
}

/// Keeps the earlier target. A worker that has none only waits.
async fn stay<'a, K: StoredWorker>(
    worker: &Worker<'_, K>,
    desired: DesiredWorker<'a>,
    hold: Hold,
) -> Result<(DesiredWorker<'a>, Option<Held>), Halt> {
    let Some(target) = &worker.resource.status.target_version else {
        return Err(hold.problem().into());
    };
    let build_id = target.build_id.clone();
    let mut versions = worker.labelled().versions;
    versions.retain(|version| version.build_id == build_id);
    if versions.len() < desired.groups.len() {
        // If the templates are still the build's own, its copies can replace a lost Deployment.
        let configuration = copies::configuration_of(worker, &build_id).await?;
        let as_before = desired.clone().configured(configuration);
        if Links::default().target(&as_before) == build_id {
            return Ok((as_before, Some(Held { build_id, hold })));
        }
    }
    let desired = desired.held_at(target, &versions);
    Ok((desired, Some(Held { build_id, hold })))
}
