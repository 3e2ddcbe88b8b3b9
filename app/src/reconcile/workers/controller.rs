//! The controller of both kinds of worker.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain::event::Event;
use domain::problem::Retry;
use domain::reason::Reason;
use domain::resource::{Key, Meta, Resource};
use domain::workers::contest::Ruling;
use domain::workers::{
    FINALIZER, LEAVE_RUNNING, MIGRATION_FINALIZER, SKIP_DRAIN, plan, proof, remedy, template,
};
use parking_lot::Mutex;
use ports::work::WorkClass;

use super::pass::{self, Memory};
use super::worker::{StoredWorker, Worker};
use super::{backups, configuration, copies, leaving};
use crate::reconcile::Context;
use crate::reconcile::connections::triggers::on_any_connection;
use crate::reconcile::queue::{Lane, Trigger};
use crate::reconcile::resync::ResyncSchedule;
use crate::reconcile::runtime::{Cleanup, Controller, Halt, KindHandle, Report, StatusWriter};

/// A deletion under `skip-drain` gives up on Temporal after this long, which leaves the pass time
/// to let the resource go.
const SKIP_DRAIN_LIMIT: (Duration, Reason) =
    (Duration::from_secs(50), Reason::TemporalStateFetchFailed);

pub(crate) struct WorkerController<K> {
    context: Arc<Context>,
    polls: ResyncSchedule,
    memories: Mutex<HashMap<Key, Memory>>,
    kind: PhantomData<K>,
}

#[async_trait]
impl<K: StoredWorker> Controller for WorkerController<K> {
    type Kind = K;

    const FINALIZER: &'static str = FINALIZER;
    const INHERITED_FINALIZERS: &'static [&'static str] = &[MIGRATION_FINALIZER];
    const TIME_LIMIT: Option<(Duration, Reason)> =
        Some((Duration::from_secs(60), Reason::TemporalStateFetchFailed));
    const WAY_OUT: Option<&'static str> = Some(remedy::WAY_OUT);

    fn new(context: Arc<Context>) -> Self {
        Self {
            polls: ResyncSchedule::new(context.options.worker_poll_period),
            context,
            memories: Mutex::default(),
            kind: PhantomData,
        }
    }

    fn triggers(context: &Arc<Context>, handle: &KindHandle<K>) {
        on_any_connection(context, handle);
        configuration::triggers(context, handle);
        let workers = handle.clone();
        context
            .deployments
            .listen(Box::new(move |worker| workers.wake_key(worker)));

        // Writing our status back at once makes another controller's next write show as a change.
        let (workers, weak) = (handle.clone(), Arc::downgrade(context));
        handle.store.listen(Box::new(move |old, new| {
            if let Some(context) = weak.upgrade()
                && context.contests.observe(old, new)
                && let Some(worker) = new
            {
                workers.wake_key(&worker.meta.key);
            }
        }));

        // A worker learns of its autoscalers from its templates.
        let workers = handle.clone();
        context.stores.templates.listen(Box::new(move |old, new| {
            if let Some(parent) = new.or(old).and_then(template::parent_of) {
                workers.wake_key(&parent);
            }
        }));

        // A twin that comes or goes can decide which of the two may act.
        let workers = handle.clone();
        context
            .stores
            .of::<K::Twin>()
            .listen(Box::new(move |old, new| {
                if let (Some(twin), None) | (None, Some(twin)) = (old, new) {
                    workers.wake_key(&twin.meta.key);
                }
            }));
    }

    fn lane(&self, worker: &Resource<K>) -> Lane {
        let key = &worker.meta.key;
        let Ok(spec) = &worker.spec else {
            return Lane::Namespace(key.namespace.clone());
        };
        let reference = spec.worker_options.connection_ref.key(key);
        self.context.connections.lane::<K>(&reference)
    }

    fn contest(&self, worker: &Resource<K>) -> Ruling {
        self.context.contests.rule(&worker.meta)
    }

    fn temporal_namespace(&self, worker: &Resource<K>) -> Option<String> {
        let spec = worker.spec.as_ref().ok()?;
        Some(spec.worker_options.temporal_namespace.clone())
    }

    fn class(&self, worker: &Resource<K>, trigger: Trigger) -> WorkClass {
        let (meta, status) = (&worker.meta, &worker.status);
        let memories = self.memories.lock();
        let has_deadline = memories.get(&meta.key).is_some_and(|it| it.has_deadline);
        match trigger {
            _ if status.is_mid_rollout() => WorkClass::Deadline,
            Trigger::Changed if status.target_version.is_none() && !meta.deleting => {
                WorkClass::Create
            }
            Trigger::Changed => WorkClass::Edit,
            Trigger::Due if has_deadline => WorkClass::Deadline,
            Trigger::Due => WorkClass::Resync,
        }
    }

    async fn apply(&self, writer: &mut StatusWriter<K>) -> Result<Report, Halt> {
        let worker = Worker::new(&self.context, &writer.resource, self.polls);
        let mut memory = self.recall(&worker.resource.meta);
        let result = pass::converge(&worker, writer, &mut memory).await;
        let absence = &mut memory.connection_absence;
        writer.events.extend(absence.note(result.as_ref().err()));
        let until_warning = absence.until_warning();
        self.remember(worker.key(), memory, result.is_ok());
        match (result, until_warning) {
            (Err(Halt::Problem(problem)), Some(wait)) => Ok(Report {
                ready: problem.readiness(),
                retry: Retry::After(wait.min(worker.until_poll())),
            }),
            (result, _) => result,
        }
    }

    async fn cleanup(&self, writer: &mut StatusWriter<K>) -> Result<Cleanup, Halt> {
        let worker = Worker::new(&self.context, &writer.resource, self.polls);
        if worker.resource.meta.is_switched_on(LEAVE_RUNNING) {
            leaving::spare_copies(&worker).await?;
            leaving::leave_running(&worker, writer, "Cannot leave the versions running").await?;
            return Ok(Cleanup::LeftInPlace(format!(
                "This resource has the annotation {LEAVE_RUNNING}, so the pods keep running. A new \
                 {} of this name takes them back.",
                K::KIND
            )));
        }
        let skip_drain = worker.resource.meta.is_switched_on(SKIP_DRAIN);
        let mut memory = self.recall(&worker.resource.meta);
        let stopwatch = writer.stopwatch.clone();
        let teardown = pass::tear_down(&worker, writer, &mut memory, skip_drain);
        let result = stopwatch
            .within(skip_drain.then_some(SKIP_DRAIN_LIMIT), teardown)
            .await;
        let warning = memory.connection_absence.note(result.as_ref().err());
        writer.events.extend(warning);
        self.remember(worker.key(), memory, result.is_ok());
        let cleanup = match result {
            Err(Halt::Problem(cause)) if skip_drain => {
                copies::discard(&worker, writer).await?;
                Cleanup::LeftInPlace(remedy::left_in_place(&worker.resource, &cause))
            }
            other => other?,
        };
        if matches!(cleanup, Cleanup::Done | Cleanup::LeftInPlace(_)) {
            backups::discard_all(&worker).await?;
        }
        Ok(cleanup)
    }

    /// Our manager identity stays in Temporal. It comes from the Kubernetes namespace, so a new
    /// install has the same one.
    async fn orphan(&self, writer: &mut StatusWriter<K>) -> Result<Cleanup, Halt> {
        let worker = Worker::new(&self.context, &writer.resource, self.polls);
        let doing = "The CRD is being deleted. This resource stays until its children have lost \
                     their owner references, or its pods would go with it";
        leaving::leave_running(&worker, writer, doing).await?;
        Ok(Cleanup::LeftInPlace(format!(
            "The CRD is being deleted, so the pods keep running and Temporal stays as it is. A new \
             {} of this name takes them back.",
            K::KIND
        )))
    }

    fn events(before: &Resource<K>, after: &Resource<K>) -> Vec<Event> {
        let mut events = plan::warnings(&before.status, &after.status);
        events.extend(proof::new_look_alikes(&before.status, &after.status));
        events
    }

    /// Temporal has no watch, so a failure that may pass is tried again at the next poll.
    fn retry_after_halt(&self, key: &Key, retry: Retry) -> Retry {
        match retry {
            Retry::OnChange => retry,
            Retry::After(wait) => Retry::After(wait.min(self.polls.until_next_round(key))),
            _ => Retry::After(self.polls.until_next_round(key)),
        }
    }

    fn forget(&self, key: &Key) {
        self.memories.lock().remove(key);
    }
}

impl<K> WorkerController<K> {
    /// Takes the resource's memory out, so a pass that is abandoned loses it.
    fn recall(&self, worker: &Meta) -> Memory {
        match self.memories.lock().remove(&worker.key) {
            Some(memory) if memory.uid == worker.uid => memory,
            _ => Memory {
                uid: worker.uid.clone(),
                ..Memory::default()
            },
        }
    }

    fn remember(&self, key: &Key, mut memory: Memory, succeeded: bool) {
        if !succeeded {
            memory.survey.forget_namespaces();
            memory.scaler.withdraw_series();
            memory.has_deadline = false;
        }
        self.memories.lock().insert(key.clone(), memory);
    }
}
